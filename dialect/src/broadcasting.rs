//! What CHLO's broadcasting ops do once their operands have one shape.

use crate::Kind;

impl Kind {
    /// The op that means the same on operands of one shape. An op that does not broadcast gives itself.
    pub fn without_broadcast(self) -> Self {
        match self {
            Self::ChloBroadcastAdd => Self::Add,
            Self::ChloBroadcastAnd => Self::And,
            Self::ChloBroadcastAtan2 => Self::Atan2,
            Self::ChloBroadcastComplex => Self::Complex,
            Self::ChloBroadcastDivide => Self::Divide,
            Self::ChloBroadcastMaximum => Self::Maximum,
            Self::ChloBroadcastMinimum => Self::Minimum,
            Self::ChloBroadcastMultiply => Self::Multiply,
            Self::ChloBroadcastNextAfter => Self::ChloNextAfter,
            Self::ChloBroadcastOr => Self::Or,
            Self::ChloBroadcastPolygamma => Self::ChloPolygamma,
            Self::ChloBroadcastPower => Self::Power,
            Self::ChloBroadcastRemainder => Self::Remainder,
            Self::ChloBroadcastSelect => Self::Select,
            Self::ChloBroadcastShiftLeft => Self::ShiftLeft,
            Self::ChloBroadcastShiftRightArithmetic => Self::ShiftRightArithmetic,
            Self::ChloBroadcastShiftRightLogical => Self::ShiftRightLogical,
            Self::ChloBroadcastSubtract => Self::Subtract,
            Self::ChloBroadcastXor => Self::Xor,
            Self::ChloBroadcastZeta => Self::ChloZeta,
            Self::ChloBroadcastCompare => Self::Compare,
            other => other,
        }
    }
}
