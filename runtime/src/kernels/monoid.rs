//! The operations that scans and collectives reduce with.

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use pulp::Arch;

use crate::{CustomCall, ElementType, Result, bail};

/// How many elements are folded at a time, staying in the first cache.
const BLOCK: usize = 1024;

/// Sets the second argument to the sources, combined element by element from first to last.
pub(crate) type Fold = fn(&[&[u8]], &mut [u8]);

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub(crate) enum Operation {
    Add,
    Multiply,
    Maximum,
    Minimum,
}

impl Operation {
    /// The call's `op`.
    pub fn of(call: &CustomCall) -> Result<Self> {
        Ok(match call.string("op")? {
            "add" => Self::Add,
            "multiply" => Self::Multiply,
            "maximum" => Self::Maximum,
            "minimum" => Self::Minimum,
            other => bail!("`{}` has no op `{other}`", call.target),
        })
    }

    pub fn fold(self, element: ElementType) -> Result<Fold> {
        fn of<T: Pod>(operation: Operation) -> Fold
        where
            Add: Monoid<T>,
            Multiply: Monoid<T>,
            Maximum: Monoid<T>,
            Minimum: Monoid<T>,
        {
            match operation {
                Operation::Add => fold::<T, Add>,
                Operation::Multiply => fold::<T, Multiply>,
                Operation::Maximum => fold::<T, Maximum>,
                Operation::Minimum => fold::<T, Minimum>,
            }
        }
        Ok(match element {
            ElementType::F32 => of::<f32>(self),
            ElementType::F64 => of::<f64>(self),
            ElementType::I32 => of::<i32>(self),
            ElementType::I64 => of::<i64>(self),
            other => bail!("the runtime does not reduce {other}"),
        })
    }
}

fn fold<T: Pod, M: Monoid<T>>(sources: &[&[u8]], result: &mut [u8]) {
    let step = BLOCK * size_of::<T>();
    Arch::new().dispatch(
        #[inline(always)]
        || {
            for (block, result) in result.chunks_mut(step).enumerate() {
                result.copy_from_slice(&sources[0][block * step..][..result.len()]);
                for source in &sources[1..] {
                    let values = cast_slice::<u8, T>(&source[block * step..][..result.len()]);
                    for (total, &value) in cast_slice_mut::<u8, T>(result).iter_mut().zip(values) {
                        *total = M::apply(*total, value);
                    }
                }
            }
        },
    );
}

/// An associative and commutative operation on `T`.
pub(super) trait Monoid<T> {
    const IDENTITY: T;
    fn apply(a: T, b: T) -> T;
}

pub(super) struct Add;
pub(super) struct Multiply;
pub(super) struct Maximum;
pub(super) struct Minimum;

macro_rules! monoid {
    ($op:ident for $($ty:ty),+: $identity:expr, |$a:ident, $b:ident| $body:expr) => {$(const _: () = {
        type T = $ty;
        impl Monoid<T> for $op {
            const IDENTITY: T = $identity;
            #[inline(always)]
            fn apply($a: T, $b: T) -> T {
                $body
            }
        }
    };)+};
}
monoid!(Add for i32, i64: 0, |a, b| a.wrapping_add(b));
monoid!(Multiply for i32, i64: 1, |a, b| a.wrapping_mul(b));
monoid!(Maximum for i32, i64: T::MIN, |a, b| a.max(b));
monoid!(Minimum for i32, i64: T::MAX, |a, b| a.min(b));
// A scan starts from +0, as exporters write it, so that a leading -0 gives +0.
monoid!(Add for f32, f64: 0.0, |a, b| a + b);
monoid!(Multiply for f32, f64: 1.0, |a, b| a * b);
monoid!(Maximum for f32, f64: T::NEG_INFINITY, |a, b| -Minimum::apply(-a, -b));
// The two selections differ only on a pair of zeros, where their union is -0, and on NaN, where it is a NaN.
monoid!(Minimum for f32, f64: T::INFINITY, |a, b| {
    T::from_bits((if a < b { a } else { b }).to_bits() | (if b < a { b } else { a }).to_bits())
});
