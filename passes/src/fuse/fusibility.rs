//! An op's answers on what it can be fused with.

use hlo_bridge::{Op, Value};
use hlo_dialect::{Kind, Traits};

/// How an op can take part in a fusion.
#[derive(Clone, Copy, Debug)]
pub enum Fusibility<'c> {
    /// The op computes each result element from the operands' elements at the same index.
    Elementwise(Op<'c>),
    /// The op is a `reduce`, which can end a fusion.
    Reduction(Op<'c>),
}

impl<'c> Fusibility<'c> {
    /// The answers of an op, unless it can be fused with nothing.
    pub fn of(op: Op<'c>) -> Option<Self> {
        match Kind::of(op).filter(|_| op.operands().all(|operand| operand.ty().is_tensor()))? {
            Kind::Reduce => Some(Self::Reduction(op)),
            kind if kind.has(Traits::ELEMENTWISE) => Some(Self::Elementwise(op)),
            _ => None,
        }
    }

    /// Whether the op can be fused with the producer of this operand. A reduction needs its initial values at once.
    pub fn with_operand(self, operand: usize) -> bool {
        match self {
            Self::Elementwise(_) => self.operand_has_result_shape(operand),
            Self::Reduction(op) => operand < op.result_count(),
        }
    }

    /// Whether the op can be fused with the users of its results.
    pub fn with_consumer(self) -> bool {
        matches!(self, Self::Elementwise(_))
    }

    /// Whether two operands have the same shape at run time, whatever their types say.
    pub fn operands_have_same_shape(self, first: usize, second: usize) -> bool {
        first == second || (self.with_operand(first) && self.with_operand(second))
    }

    /// Whether an operand has the shape of the results at run time. `select` and `clamp` may also take scalars.
    pub fn operand_has_result_shape(self, operand: usize) -> bool {
        let Self::Elementwise(op) = self else { return false };
        let may_be_scalar = op.operand(operand).ty().shape().is_none_or(<[i64]>::is_empty);
        let is_limit = matches!((Kind::of(op), operand), (Some(Kind::Select), 0) | (Some(Kind::Clamp), 0 | 2));
        !(is_limit && may_be_scalar)
    }

    /// The value whose shape is that of the op's loops.
    pub fn workload(self) -> Value<'c> {
        match self {
            Self::Elementwise(op) => op.result(0),
            Self::Reduction(op) => op.operand(0),
        }
    }
}
