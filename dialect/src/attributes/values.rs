//! Conversions between attributes and Rust values.

use hlo_bridge::{Attr, Context, Type};
use itertools::Itertools;

use super::{AttrKind, ReplicaGroupMeshAxes, respell};
use crate::Flavor;

/// A value that can be read from an attribute, in any of its spellings.
pub trait FromAttr<'c>: Sized {
    /// The value, if the attribute holds one.
    fn from_attr(attr: Attr<'c>) -> Option<Self>;

    /// A list of such values.
    fn list_from_attr(attr: Attr<'c>) -> Option<Vec<Self>> {
        attr.as_array()?.iter().map(|&item| Self::from_attr(item)).collect()
    }
}

/// A value that can be written as an attribute.
pub trait ToAttr<'c> {
    /// The value as an attribute of this kind, in a dialect's spelling.
    fn to_attr(&self, kind: &AttrKind, context: Context<'c>, flavor: Flavor) -> Attr<'c>;

    /// A list of such values.
    fn list_to_attr(items: &[Self], kind: &AttrKind, context: Context<'c>, flavor: Flavor) -> Attr<'c>
    where
        Self: Sized,
    {
        let kind = if let AttrKind::List(item) = kind { item } else { &AttrKind::Any };
        Attr::array(context, &items.iter().map(|item| item.to_attr(kind, context, flavor)).collect_vec())
    }
}

/// The groups of processes that take part in a collective together.
#[derive(Clone, Debug, PartialEq)]
pub enum ReplicaGroups<'c> {
    /// One row for each group, as written: -1 pads the shorter rows.
    Lists(Vec<Vec<i64>>),
    /// A [`ReplicaGroupMeshAxes`].
    MeshAxes(Attr<'c>),
}

/// A splat stands for any number of elements, so the lists that are expanded from one need a limit.
const MOST_ELEMENTS: i64 = 1 << 24;

/// The shape of a dense tensor attribute, and its number of elements.
fn extent<'c>(attr: Attr<'c>) -> Option<(&'c [i64], usize)> {
    let shape = attr.is_dense().then(|| attr.ty()?.static_shape())??;
    let count = shape.iter().try_fold(1_i64, |count, &size| count.checked_mul(size))?;
    (count <= MOST_ELEMENTS && shape.iter().all(|&size| size <= MOST_ELEMENTS)).then_some((shape, count as usize))
}

/// The shape and the values of a dense tensor of `i64` or `index`.
fn dense_integers<'c>(attr: Attr<'c>) -> Option<(&'c [i64], Vec<i64>)> {
    let (shape, count) = extent(attr)?;
    let element = attr.ty()?.element();
    (element.is_index() || element.as_integer() == Some((64, hlo_bridge::Signedness::Signless))).then_some(())?;
    let values = attr.raw_bytes()?.as_chunks().0.iter().map(|&bytes| i64::from_ne_bytes(bytes));
    Some((shape, if values.len() == count { values.collect() } else { values.cycle().take(count).collect() }))
}

fn dense<'c>(shape: &[usize], element: Type<'c>, values: &[i64]) -> Attr<'c> {
    let ty = Type::tensor(&shape.iter().map(|&size| size as i64).collect_vec(), element);
    let bytes = values.iter().flat_map(|value| value.to_ne_bytes()).collect_vec();
    Attr::dense(ty, &bytes).expect("there is a value for each element")
}

impl<'c> FromAttr<'c> for i64 {
    fn from_attr(attr: Attr<'c>) -> Option<Self> {
        attr.as_integer()
    }

    fn list_from_attr(attr: Attr<'c>) -> Option<Vec<Self>> {
        attr.as_i64_array().or_else(|| dense_integers(attr).filter(|(shape, _)| shape.len() <= 1).map(|it| it.1))
    }
}

impl<'c> ToAttr<'c> for i64 {
    fn to_attr(&self, kind: &AttrKind, context: Context<'c>, _: Flavor) -> Attr<'c> {
        let ty = kind.number_type(context).filter(|ty| !ty.is_float());
        // A value that does not fit keeps its 64 bits, so that the verifier refuses it.
        let narrow = ty.map(|ty| Attr::integer(ty, *self)).filter(|attr| attr.as_integer() == Some(*self));
        narrow.unwrap_or_else(|| Attr::i64(context, *self))
    }

    fn list_to_attr(items: &[Self], kind: &AttrKind, context: Context<'c>, flavor: Flavor) -> Attr<'c> {
        match (kind, flavor) {
            (AttrKind::Layout, _) => dense(&[items.len()], Type::index(context), items),
            (_, Flavor::Mhlo) => dense(&[items.len()], Type::int(context, 64), items),
            _ => Attr::i64_array(context, items),
        }
    }
}

impl<'c> FromAttr<'c> for bool {
    fn from_attr(attr: Attr<'c>) -> Option<Self> {
        attr.as_bool().or(attr.is_unit().then_some(true))
    }

    fn list_from_attr(attr: Attr<'c>) -> Option<Vec<Self>> {
        attr.as_bool_array().or_else(|| {
            let (shape, count) = extent(attr)?;
            let bytes =
                attr.raw_bytes().filter(|_| shape.len() <= 1 && attr.ty().is_some_and(|ty| ty.element().is_bool()))?;
            let bits = bytes.iter().flat_map(|byte| (0..8).map(move |bit| byte >> bit & 1 == 1));
            Some(bits.take(if attr.is_splat() { 1 } else { count }).cycle().take(count).collect())
        })
    }
}

impl<'c> ToAttr<'c> for bool {
    /// A flag that is not set becomes `false`, which whoever stores it leaves out.
    fn to_attr(&self, kind: &AttrKind, context: Context<'c>, _: Flavor) -> Attr<'c> {
        if *self && matches!(kind, AttrKind::Unit) { Attr::unit(context) } else { Attr::bool(context, *self) }
    }

    fn list_to_attr(items: &[Self], _: &AttrKind, context: Context<'c>, flavor: Flavor) -> Attr<'c> {
        if flavor != Flavor::Mhlo {
            return Attr::bool_array(context, items);
        }
        let ty = Type::tensor(&[items.len() as i64], Type::int(context, 1));
        let pack = |bits: &[bool]| bits.iter().rev().fold(0, |byte, &bit| byte << 1 | u8::from(bit));
        let packed = match items.iter().all_equal_value() {
            Ok(&all) => Attr::splat(ty, Attr::bool(context, all)),
            Err(_) => Attr::dense(ty, &items.chunks(8).map(pack).collect_vec()),
        };
        packed.expect("there is a bit for each element")
    }
}

impl<'c> FromAttr<'c> for [i64; 2] {
    fn from_attr(attr: Attr<'c>) -> Option<Self> {
        i64::list_from_attr(attr)?.try_into().ok()
    }

    fn list_from_attr(attr: Attr<'c>) -> Option<Vec<Self>> {
        let (shape, values) = dense_integers(attr)?;
        matches!(shape, [_, 2] | [0] | [0, 0]).then(|| values.as_chunks().0.to_vec())
    }
}

impl<'c> ToAttr<'c> for [i64; 2] {
    fn to_attr(&self, kind: &AttrKind, context: Context<'c>, flavor: Flavor) -> Attr<'c> {
        self[..].to_attr(kind, context, flavor)
    }

    fn list_to_attr(items: &[Self], _: &AttrKind, context: Context<'c>, _: Flavor) -> Attr<'c> {
        dense(&[items.len(), 2], Type::int(context, 64), items.as_flattened())
    }
}

impl<'c> FromAttr<'c> for ReplicaGroups<'c> {
    fn from_attr(attr: Attr<'c>) -> Option<Self> {
        match dense_integers(attr) {
            Some((&[rows, 0], _)) => Some(Self::Lists(vec![vec![]; rows as usize])),
            Some((&[_, width], ids)) => Some(Self::Lists(ids.chunks(width as usize).map(Vec::from).collect())),
            Some(_) => None,
            None => attr.as_custom().and(ReplicaGroupMeshAxes::from_attr(attr)).map(|_| Self::MeshAxes(attr)),
        }
    }
}

impl<'c> ToAttr<'c> for ReplicaGroups<'c> {
    fn to_attr(&self, _: &AttrKind, context: Context<'c>, flavor: Flavor) -> Attr<'c> {
        match self {
            Self::MeshAxes(attr) => respell(*attr, flavor),
            Self::Lists(rows) => {
                let width = rows.iter().map(Vec::len).max().unwrap_or(0);
                let ids = rows.iter().flat_map(|row| row.iter().copied().pad_using(width, |_| -1));
                dense(&[rows.len(), width], Type::int(context, 64), &ids.collect_vec())
            }
        }
    }
}

impl<'c> FromAttr<'c> for u64 {
    fn from_attr(attr: Attr<'c>) -> Option<Self> {
        attr.as_integer().map(i64::cast_unsigned)
    }
}

impl<'c> ToAttr<'c> for u64 {
    fn to_attr(&self, kind: &AttrKind, context: Context<'c>, flavor: Flavor) -> Attr<'c> {
        self.cast_signed().to_attr(kind, context, flavor)
    }
}

impl<'c> FromAttr<'c> for f64 {
    fn from_attr(attr: Attr<'c>) -> Option<Self> {
        attr.as_float()
    }
}

impl<'c> ToAttr<'c> for f64 {
    fn to_attr(&self, kind: &AttrKind, context: Context<'c>, _: Flavor) -> Attr<'c> {
        Attr::float(if matches!(kind, AttrKind::F32) { Type::f32(context) } else { Type::f64(context) }, *self)
    }
}

impl<'c> FromAttr<'c> for &'c str {
    fn from_attr(attr: Attr<'c>) -> Option<Self> {
        attr.as_str().or_else(|| attr.as_symbol())
    }
}

impl<'c> ToAttr<'c> for str {
    fn to_attr(&self, kind: &AttrKind, context: Context<'c>, _: Flavor) -> Attr<'c> {
        if matches!(kind, AttrKind::Symbol) { Attr::symbol(context, self) } else { Attr::string(context, self) }
    }
}

impl<'c> FromAttr<'c> for Type<'c> {
    fn from_attr(attr: Attr<'c>) -> Option<Self> {
        attr.as_type()
    }
}

impl<'c> ToAttr<'c> for Type<'c> {
    fn to_attr(&self, _: &AttrKind, _: Context<'c>, _: Flavor) -> Attr<'c> {
        Attr::of_type(*self)
    }
}

impl<'c> FromAttr<'c> for Attr<'c> {
    fn from_attr(attr: Attr<'c>) -> Option<Self> {
        Some(attr)
    }
}

impl<'c> ToAttr<'c> for Attr<'c> {
    fn to_attr(&self, kind: &AttrKind, _: Context<'c>, flavor: Flavor) -> Attr<'c> {
        kind.respell(*self, flavor).unwrap_or(*self)
    }
}

impl<'c, T: FromAttr<'c>> FromAttr<'c> for Vec<T> {
    fn from_attr(attr: Attr<'c>) -> Option<Self> {
        T::list_from_attr(attr)
    }
}

impl<'c, T: ToAttr<'c>> ToAttr<'c> for [T] {
    fn to_attr(&self, kind: &AttrKind, context: Context<'c>, flavor: Flavor) -> Attr<'c> {
        T::list_to_attr(self, kind, context, flavor)
    }
}

impl<'c, T: ToAttr<'c>> ToAttr<'c> for Vec<T> {
    fn to_attr(&self, kind: &AttrKind, context: Context<'c>, flavor: Flavor) -> Attr<'c> {
        T::list_to_attr(self, kind, context, flavor)
    }
}

impl<'c, T: ToAttr<'c> + ?Sized> ToAttr<'c> for &T {
    fn to_attr(&self, kind: &AttrKind, context: Context<'c>, flavor: Flavor) -> Attr<'c> {
        T::to_attr(self, kind, context, flavor)
    }
}
