//! Tensor types as inference sees them: every dimension is fixed, bounded or unknown, and the rank may be unknown.

use std::fmt;

use hlo_bridge::{Attr, DYNAMIC, Type, Value};
use smallvec::SmallVec;

use super::list::{Result, is_axis};
use crate::{Flavor, ensure, types};

/// What is known of the size of a dimension.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(super) enum Dim {
    Fixed(i64),
    AtMost(i64),
    Unknown,
}

pub(super) type Dims = SmallVec<[Dim; 6]>;

impl Dim {
    pub fn size(self) -> Option<i64> {
        if let Self::Fixed(size) = self { Some(size) } else { None }
    }

    /// The largest size that the dimension can have.
    pub fn limit(self) -> Option<i64> {
        if let Self::Fixed(limit) | Self::AtMost(limit) = self { Some(limit) } else { None }
    }

    /// Whether a run of `length` elements can lie within the dimension.
    pub fn holds(self, length: i64) -> bool {
        length >= 0 && self.limit().is_none_or(|limit| length <= limit)
    }

    /// What is known of a size that both describe, unless there is none.
    pub fn meet(self, other: Self) -> Option<Self> {
        match (self, other) {
            (Self::Unknown, known) | (known, Self::Unknown) => Some(known),
            (Self::AtMost(a), Self::AtMost(b)) => Some(Self::AtMost(a.min(b))),
            (Self::Fixed(a), Self::Fixed(b)) => (a == b).then_some(self),
            (Self::Fixed(size), Self::AtMost(bound)) | (Self::AtMost(bound), Self::Fixed(size)) => {
                (size <= bound).then_some(Self::Fixed(size))
            }
        }
    }

    /// What is known of a size that one of the two describes.
    pub fn join(self, other: Self) -> Self {
        match self.limit().zip(other.limit()) {
            _ if self == other => self,
            Some((a, b)) => Self::AtMost(a.max(b)),
            None => Self::Unknown,
        }
    }

    pub fn fits(self, other: Self) -> bool {
        self.meet(other).is_some()
    }

    /// Applies a monotonic function to the size or the bound. It computes in 128 bits, where a product of two sizes
    /// and a few sums cannot overflow.
    pub fn map(self, constraint: &str, function: impl FnOnce(i128) -> i128) -> Result<Self> {
        let Some(limit) = self.limit() else { return Ok(self) };
        let size = function(limit.into());
        ensure!((0..=i64::MAX.into()).contains(&size), constraint, "a dimension of size {self} would get size {size}");
        Ok(if self.size().is_some() { Self::Fixed(size as i64) } else { Self::AtMost(size as i64) })
    }
}

impl fmt::Display for Dim {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        match self {
            Self::Fixed(size) => write!(f, "{size}"),
            Self::AtMost(bound) => write!(f, "<={bound}"),
            Self::Unknown => f.write_str("?"),
        }
    }
}

#[derive(Clone)]
pub(super) struct Tensor<'c> {
    /// Empty if the rank is unknown.
    pub dims: Dims,
    pub ranked: bool,
    pub element: Type<'c>,
    /// The dialect in which bounds are spelled.
    pub flavor: Flavor,
    /// An encoding other than bounds, such as sparsity, which holds only as long as the rank does.
    encoding: Option<Attr<'c>>,
}

impl<'c> From<Type<'c>> for Tensor<'c> {
    fn from(ty: Type<'c>) -> Self {
        let (shape, encoding, bounds) = (ty.shape(), ty.encoding(), types::bounds(ty));
        let dim = |(axis, &size): (usize, &i64)| match bounds.as_ref().and_then(|bounds| bounds.get(axis)) {
            _ if size != DYNAMIC => Dim::Fixed(size),
            Some(&bound) if bound >= 0 => Dim::AtMost(bound),
            _ => Dim::Unknown,
        };
        let in_mhlo = encoding.and_then(Attr::as_custom).is_some_and(|custom| custom.dialect == "mhlo");
        Self {
            dims: shape.unwrap_or_default().iter().enumerate().map(dim).collect(),
            ranked: shape.is_some(),
            element: ty.element(),
            flavor: if in_mhlo { Flavor::Mhlo } else { Flavor::Stablehlo },
            encoding: encoding.filter(|_| bounds.is_none()),
        }
    }
}

impl fmt::Display for Tensor<'_> {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        self.ty().fmt(f)
    }
}

pub(super) fn tensor(value: Value) -> Tensor {
    value.ty().into()
}

pub(super) fn tensors(values: Vec<Value>) -> Vec<Tensor> {
    values.into_iter().map(tensor).collect()
}

impl<'c> Tensor<'c> {
    pub fn scalar(element: Type<'c>) -> Self {
        Self { dims: Dims::new(), ranked: true, element, flavor: Flavor::Stablehlo, encoding: None }
    }

    pub fn ty(&self) -> Type<'c> {
        if !self.ranked {
            return Type::unranked_tensor(self.element);
        }
        let shape: SmallVec<[i64; 6]> = self.dims.iter().map(|dim| dim.size().unwrap_or(DYNAMIC)).collect();
        let bound = |dim: &Dim| if let Dim::AtMost(bound) = *dim { bound } else { DYNAMIC };
        let bounds: SmallVec<[i64; 6]> = self.dims.iter().map(bound).collect();
        let is_bounded = bounds.iter().any(|&bound| bound != DYNAMIC);
        match is_bounded {
            true => types::bounded(&shape, self.element, &bounds, self.flavor),
            false => Type::encoded_tensor(&shape, self.element, self.encoding),
        }
    }

    pub fn rank(&self) -> usize {
        self.dims.len()
    }

    pub fn may_have_rank(&self, rank: usize) -> bool {
        !self.ranked || self.rank() == rank
    }

    pub fn is_scalar(&self) -> bool {
        self.ranked && self.dims.is_empty()
    }

    /// Nothing is known of a dimension that is not there, so no attribute can index out of range.
    pub fn dim(&self, axis: i64) -> Dim {
        usize::try_from(axis).ok().and_then(|axis| self.dims.get(axis)).copied().unwrap_or(Dim::Unknown)
    }

    pub fn dims_at(&self, axes: &[i64]) -> Dims {
        axes.iter().map(|&axis| self.dim(axis)).collect()
    }

    pub fn dims_except(&self, axes: &[i64]) -> Dims {
        (0..).zip(&self.dims).filter(|(axis, _)| !axes.contains(axis)).map(|(_, &dim)| dim).collect()
    }

    /// The number of elements of a static shape. Counts too large for 128 bits all compare equal.
    pub fn count(&self) -> Option<i128> {
        self.ranked.then(|| product(&self.dims))?
    }

    pub fn has_axis(&self, constraint: &str, name: &str, axis: i64) -> Result {
        let present = if self.ranked { is_axis(axis, self.rank()) } else { axis >= 0 };
        ensure!(present, constraint, "{name} {axis} must be a dimension of {self}");
        Ok(())
    }

    /// This tensor, with the rank that an attribute implies if it has none of its own.
    pub fn or_rank(&self, rank: usize) -> Self {
        if self.ranked { self.clone() } else { self.with_dims(std::iter::repeat_n(Dim::Unknown, rank)) }
    }

    pub fn unranked(&self) -> Self {
        Self { dims: Dims::new(), ranked: false, encoding: None, ..*self }
    }

    pub fn with_dims(&self, dims: impl IntoIterator<Item = Dim>) -> Self {
        Self { dims: dims.into_iter().collect(), ranked: true, encoding: None, ..*self }
    }

    pub fn with_sizes(&self, sizes: &[i64]) -> Self {
        self.with_dims(sizes.iter().map(|&size| Dim::Fixed(size)))
    }

    pub fn with_dim(&self, axis: i64, dim: Dim) -> Self {
        let dims = (0..).zip(&self.dims).map(|(at, &old)| if at == axis { dim } else { old }).collect();
        Self { dims, ..*self }
    }

    pub fn with_element(&self, element: Type<'c>) -> Self {
        Self { dims: self.dims.clone(), element, ..*self }
    }

    /// This tensor with all that either shape says, unless they contradict each other.
    pub fn meet(&self, other: &Self) -> Option<Self> {
        if !(self.ranked && other.ranked) {
            return Some(if self.ranked { self.clone() } else { other.with_element(self.element) });
        }
        let dims = self.dims.iter().zip(&other.dims).map(|(a, &b)| a.meet(b)).collect::<Option<_>>()?;
        (self.rank() == other.rank()).then_some(Self { dims, flavor: self.flavor_with(other), ..*self })
    }

    /// This tensor with only what both shapes say.
    pub fn join(&self, other: &Self) -> Self {
        if !(self.ranked && other.ranked && self.rank() == other.rank()) {
            return self.unranked();
        }
        let dims = self.dims.iter().zip(&other.dims).map(|(a, &b)| a.join(b)).collect();
        Self { dims, flavor: self.flavor_with(other), ..*self }
    }

    fn flavor_with(&self, other: &Self) -> Flavor {
        if self.flavor == Flavor::Mhlo { self.flavor } else { other.flavor }
    }

    pub fn fits(&self, other: &Self) -> bool {
        self.meet(other).is_some()
    }

    /// [`Self::meet`], as a constraint.
    pub fn same_shape(&self, constraint: &str, other: &Self) -> Result<Self> {
        self.meet(other).ok_or_else(|| violation!(constraint, "{self} and {other} must have the same shape"))
    }

    pub fn same_element(&self, constraint: &str, other: &Self) -> Result {
        let same = compatible_elements(self.element, other.element);
        ensure!(same, constraint, "{self} and {other} must have the same element type");
        Ok(())
    }

    pub fn same_type(&self, constraint: &str, other: &Self) -> Result<Self> {
        self.same_element(constraint, other)?;
        self.same_shape(constraint, other)
    }
}

pub(super) fn product(dims: &[Dim]) -> Option<i128> {
    dims.iter().try_fold(1i128, |count, dim| Some(count.saturating_mul(dim.size()?.into())))
}

/// The shape that all of one or more tensors share. `nonempty` names the constraint that there is one.
pub(super) fn common_shape<'c>(nonempty: &str, constraint: &str, all: &[Tensor<'c>]) -> Result<Tensor<'c>> {
    let (first, rest) = all.split_first().ok_or_else(|| violation!(nonempty, "there must be at least one input"))?;
    rest.iter().try_fold(first.clone(), |shape, next| shape.same_shape(constraint, next))
}

/// Equality of the specification's `baseline_element_type`, which leaves out scales and zero points.
pub(super) fn compatible_elements(a: Type, b: Type) -> bool {
    let baseline = |ty: Type<'_>| {
        ty.as_quantized()
            .map(|q| (q.storage.bits(), q.signed, q.min, q.max, q.expressed.float_name(), q.axis.is_some()))
    };
    a == b || baseline(a).is_some_and(|first| Some(first) == baseline(b))
}

/// Whether some value could have both types, leaving aside the scales and zero points of quantized types.
pub fn compatible<'c>(a: Type<'c>, b: Type<'c>) -> bool {
    a == b || most_specific(a, b).is_some()
}

pub(super) fn all_compatible<'c>(a: &[Type<'c>], b: &[Type<'c>]) -> bool {
    a.len() == b.len() && a.iter().zip(b).all(|(&a, &b)| compatible(a, b))
}

/// `a`, with all that `b` says of its shapes, if the two are [`compatible`].
pub fn most_specific<'c>(a: Type<'c>, b: Type<'c>) -> Option<Type<'c>> {
    combine(a, b, Tensor::meet)
}

/// The type of a value that is either an `a` or a `b`, if they differ only in shapes.
pub fn least_specific<'c>(a: Type<'c>, b: Type<'c>) -> Option<Type<'c>> {
    combine(a, b, |a, b| Some(a.join(b)))
}

fn combine<'c>(
    a: Type<'c>,
    b: Type<'c>,
    shapes: fn(&Tensor<'c>, &Tensor<'c>) -> Option<Tensor<'c>>,
) -> Option<Type<'c>> {
    if a == b {
        return Some(a);
    }
    if a.is_tensor() && b.is_tensor() {
        return compatible_elements(a.element(), b.element())
            .then(|| shapes(&a.into(), &b.into()))?
            .map(|both| both.ty());
    }
    let (left, right) = a.as_tuple().zip(b.as_tuple()).filter(|(left, right)| left.len() == right.len())?;
    let members: Option<Vec<_>> = left.into_iter().zip(right).map(|(a, b)| combine(a, b, shapes)).collect();
    Some(Type::tuple(a.context(), &members?))
}
