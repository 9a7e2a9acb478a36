//! Constant folding and exact identities of the scalar graph, and the ranges of its integers.

use hlo_runtime::ElementType;

use super::math;
use super::scalar::{Binary, Cast, Compare, Graph, Id, Kind, Node, Ty, Unary};

/// Up to this magnitude, `bf16` and `f16` hold every whole number.
const BF16_WHOLE_NUMBERS: i64 = 256;

fn sign_extend(bits: u64, width: u32) -> i64 {
    let unused = 64u32.saturating_sub(width);
    (bits << unused) as i64 >> unused
}

fn full_range(ty: Ty) -> (i64, i64) {
    let unused = 64u32.saturating_sub(ty.bits());
    (i64::MIN >> unused, i64::MAX >> unused)
}

impl Graph {
    pub(super) fn derive_range(&self, node: &Node) -> (i64, i64) {
        let full = full_range(node.ty);
        let of = |at: usize| self.range(node.operands[at]);
        let wide = |(low, high): (i64, i64)| (i128::from(low), i128::from(high));
        let (low, high) = match node.kind {
            _ if node.ty.is_float() || node.ty.bits() > 64 => return full,
            Kind::Constant(bits) => wide((sign_extend(bits, node.ty.bits()), sign_extend(bits, node.ty.bits()))),
            Kind::Loop(_, extent) => (0, i128::from(self.range(extent).1.max(1)) - 1),
            Kind::Lane(lanes) => (0, i128::from(lanes) - 1),
            Kind::Quotient(divisor) => wide((of(0).0.max(0) / divisor, of(0).1.max(0) / divisor)),
            Kind::Linear(ref factors, constant) => {
                factors.iter().enumerate().fold(wide((constant, constant)), |(low, high), (at, &factor)| {
                    let (a, b) = (i128::from(of(at).0) * i128::from(factor), i128::from(of(at).1) * i128::from(factor));
                    (low.saturating_add(a.min(b)), high.saturating_add(a.max(b)))
                })
            }
            Kind::Select => wide((of(1).0.min(of(2).0), of(1).1.max(of(2).1))),
            Kind::Binary(Binary::Min) => wide((of(0).0.min(of(1).0), of(0).1.min(of(1).1))),
            Kind::Binary(Binary::Max) => wide((of(0).0.max(of(1).0), of(0).1.max(of(1).1))),
            Kind::Binary(Binary::Add) => (wide(of(0)).0 + wide(of(1)).0, wide(of(0)).1 + wide(of(1)).1),
            Kind::Binary(Binary::UnsignedMin | Binary::And) if of(1).0 >= 0 => wide((0, of(1).1)),
            Kind::Binary(Binary::Sub) => (wide(of(0)).0 - wide(of(1)).1, wide(of(0)).1 - wide(of(1)).0),
            Kind::Binary(op @ (Binary::ShiftRight | Binary::UnsignedShiftRight)) => {
                let shift = self.as_int(node.operands[1]).filter(|shift| (1..node.ty.bits().into()).contains(shift));
                match shift {
                    Some(shift) if op == Binary::ShiftRight || of(0).0 >= 0 => {
                        wide((of(0).0 >> shift, of(0).1 >> shift))
                    }
                    Some(shift) => wide((0, full.1 >> (shift - 1))),
                    None => return full,
                }
            }
            Kind::Cast(_) if !matches!(self.ty(node.operands[0]), Ty::Int(..=64)) => return full,
            Kind::Cast(cast) if cast == Cast::Signed || of(0).0 >= 0 => wide(of(0)),
            Kind::Cast(Cast::Unsigned) => (0, (1 << self.ty(node.operands[0]).bits()) - 1),
            _ => return full,
        };
        if low >= full.0.into() && high <= full.1.into() { (low as i64, high as i64) } else { full }
    }

    pub(super) fn simplify(&mut self, mut node: Node) -> Id {
        use Binary::{Add, And, Max, Min, Mul, Or, Xor};
        if let Kind::Binary(Add | Mul | Min | Max | And | Or | Xor) = node.kind
            && matches!(self[node.operands[0]].kind, Kind::Constant(_))
        {
            node.operands.swap(0, 1);
        }
        let is_wide = |ty: Ty| ty.bits() > 64;
        if is_wide(node.ty) || node.operands.iter().any(|&operand| is_wide(self.ty(operand))) {
            return self.intern(node);
        }
        let simpler = self.fold_integers(&node).or_else(|| self.fold_floats(&node)).or_else(|| self.identity(&node));
        simpler.unwrap_or_else(|| self.intern(node))
    }

    fn fold_integers(&mut self, node: &Node) -> Option<Id> {
        let (&first, &last) = (node.operands.first()?, node.operands.last()?);
        let (a, b, width) = (self.as_int(first)?, self.as_int(last)?, self.ty(first).bits());
        let unsigned = |value: i64| value as u64 & (u64::MAX >> (64 - width));
        let (x, y) = (unsigned(a), unsigned(b));
        let value = match node.kind {
            Kind::Unary(Unary::Neg) => a.wrapping_neg(),
            Kind::Unary(Unary::Abs) => a.wrapping_abs(),
            Kind::Binary(op) => match op {
                Binary::Add => a.wrapping_add(b),
                Binary::Sub => a.wrapping_sub(b),
                Binary::Mul => a.wrapping_mul(b),
                Binary::Div => a.checked_div(b)?,
                Binary::Rem => a.checked_rem(b)?,
                Binary::Min => a.min(b),
                Binary::Max => a.max(b),
                Binary::UnsignedDiv => x.checked_div(y)? as i64,
                Binary::UnsignedRem => x.checked_rem(y)? as i64,
                Binary::UnsignedMin => x.min(y) as i64,
                Binary::UnsignedMax => x.max(y) as i64,
                Binary::And => a & b,
                Binary::Or => a | b,
                Binary::Xor => a ^ b,
                Binary::ShiftLeft => a << y.min(63),
                Binary::ShiftRight => a >> y.min(63),
                Binary::UnsignedShiftRight => (x >> y.min(63)) as i64,
                Binary::FastMin | Binary::FastMax | Binary::CopySign => return None,
            },
            Kind::Compare(op) => i64::from(match op {
                Compare::Eq => a == b,
                Compare::Ne => a != b,
                Compare::Lt => a < b,
                Compare::Le => a <= b,
                Compare::UnsignedLt => x < y,
                Compare::UnsignedLe => x <= y,
            }),
            // Small integers are exact in f64, so that they are rounded only once.
            Kind::Cast(Cast::Signed) if node.ty.is_float() => {
                return Some(self.float(node.ty, i32::try_from(a).ok()?.into()));
            }
            Kind::Cast(Cast::Unsigned) if node.ty.is_float() => return None,
            Kind::Cast(Cast::Signed) => a,
            Kind::Cast(_) => x as i64,
            _ => return None,
        };
        Some(self.int(node.ty, value))
    }

    /// An `f32` sum, product or quotient that is computed in `f64` and then rounded is rounded correctly.
    fn fold_floats(&mut self, node: &Node) -> Option<Id> {
        let (&first, &last) = (node.operands.first()?, node.operands.last()?);
        let (a, b) = (self.as_float(first)?, self.as_float(last)?);
        let value = match (&node.kind, &self[first].kind) {
            (Kind::Cast(Cast::Bits), &Kind::Constant(bits)) => return Some(self.bits(node.ty, bits)),
            (Kind::Compare(Compare::Eq), _) => return Some(self.int(Ty::BOOL, (a == b).into())),
            (Kind::Compare(Compare::Ne), _) => return Some(self.int(Ty::BOOL, (a != b).into())),
            (Kind::Compare(Compare::Lt), _) => return Some(self.int(Ty::BOOL, (a < b).into())),
            (Kind::Compare(Compare::Le), _) => return Some(self.int(Ty::BOOL, (a <= b).into())),
            (Kind::Cast(_), _) if node.ty.is_float() => a,
            (Kind::Unary(Unary::Neg), _) => -a,
            (Kind::Unary(Unary::Abs), _) => a.abs(),
            (Kind::Binary(Binary::Add), _) => a + b,
            (Kind::Binary(Binary::Sub), _) => a - b,
            (Kind::Binary(Binary::Mul), _) => a * b,
            (Kind::Binary(Binary::Div), _) => a / b,
            _ => return None,
        };
        (!value.is_nan()).then(|| self.float(node.ty, value))
    }

    fn identity(&mut self, node: &Node) -> Option<Id> {
        let (&a, &b) = (node.operands.first()?, node.operands.last()?);
        match node.kind {
            Kind::Linear(ref factors, constant) => {
                Some(self.linear(node.operands.iter().copied().zip(factors.iter().copied()), constant))
            }
            Kind::Quotient(divisor) => Some(self.quotient(a, divisor)),
            Kind::Select if node.operands[1] == b => Some(b),
            Kind::Select => self.as_int(a).map(|condition| if condition == 0 { b } else { node.operands[1] }),
            Kind::Decode(_) | Kind::Encode(_) if matches!(self[a].kind, Kind::Constant(_)) => {
                Some(math::recode(self, &node.kind, a))
            }
            Kind::Decode(element) if self[a].kind == Kind::Encode(element) => {
                Some(self[a].operands[0]).filter(|&value| self.is_whole(value, element))
            }
            Kind::Cast(_) if self.ty(a) == node.ty => Some(a),
            Kind::Cast(cast) => self.merge_casts(cast, a, node.ty),
            Kind::Binary(op) if node.ty.is_float() => self.float_identity(op, a, b),
            Kind::Binary(op) => self.integer_identity(op, a, b),
            Kind::Compare(op) if !self.ty(a).is_float() => {
                self.decide(op, a, b).map(|holds| self.int(Ty::BOOL, holds.into()))
            }
            _ => None,
        }
    }

    /// Whether an `f32` is an integer that a narrower float holds exactly.
    fn is_whole(&self, value: Id, element: ElementType) -> bool {
        let (Kind::Cast(cast @ (Cast::Signed | Cast::Unsigned)), Ty::F32) = (&self[value].kind, self.ty(value)) else {
            return false;
        };
        let (source, limit) = (self[value].operands[0], BF16_WHOLE_NUMBERS);
        let (low, high) = self.range(source);
        let is_small = matches!(self.ty(source), Ty::Int(..=8))
            || matches!(self.ty(source), Ty::Int(..=64))
                && high <= limit
                && low >= if *cast == Cast::Signed { -limit } else { 0 };
        is_small && matches!(element, ElementType::F16 | ElementType::BF16)
    }

    fn merge_casts(&mut self, outer: Cast, a: Id, to: Ty) -> Option<Id> {
        let Kind::Cast(inner) = self[a].kind else { return None };
        let source = self[a].operands[0];
        if (outer, inner) == (Cast::Bits, Cast::Bits) {
            return Some(self.cast(Cast::Bits, source, to));
        }
        let (Ty::Int(from @ ..=64), Ty::Int(middle), Ty::Int(last)) = (self.ty(source), self.ty(a), to) else {
            return None;
        };
        let (low, high) = self.range(source);
        let survives =
            high <= full_range(self.ty(a)).1 && low >= if outer == Cast::Signed { full_range(self.ty(a)).0 } else { 0 };
        if last <= middle {
            Some(self.cast(inner, source, to))
        } else {
            (from > middle && survives).then(|| self.cast(Cast::Signed, source, to))
        }
    }

    fn float_identity(&mut self, op: Binary, a: Id, b: Id) -> Option<Id> {
        let (constant, ty) = (self.as_float(b)?, self.ty(a));
        let is_power_of_two = constant.to_bits() << 12 == 0 && (1e-30..1e30).contains(&constant.abs());
        match op {
            Binary::Div if is_power_of_two => {
                let inverse = self.float(ty, 1.0 / constant);
                Some(self.binary(Binary::Mul, a, inverse))
            }
            // Without a zero or a NaN on the left, the one-instruction forms are exact.
            Binary::Max | Binary::Min if constant.abs() > 0.0 => {
                Some(self.binary(if op == Binary::Max { Binary::FastMax } else { Binary::FastMin }, b, a))
            }
            // Adding +0 turns a -0 that came through into +0, and changes nothing else.
            Binary::Max if constant.to_bits() == 0 => {
                let larger = self.binary(Binary::FastMax, b, a);
                Some(self.binary(Binary::Add, larger, b))
            }
            _ => None,
        }
    }

    fn integer_identity(&mut self, op: Binary, a: Id, b: Id) -> Option<Id> {
        let (ty, constant, (left, right)) = (self.ty(a), self.as_int(b), (self.range(a), self.range(b)));
        let is_index =
            |id| ty == Ty::I64 && matches!(self[id].kind, Kind::Linear(..) | Kind::Loop(..) | Kind::Quotient(_));
        let (indices, natural) = (is_index(a) || is_index(b), left.0 >= 0 && right.0 >= 0);
        match (op, constant) {
            (Binary::Add, _) if indices => Some(self.linear([(a, 1), (b, 1)], 0)),
            (Binary::Sub, _) if indices => Some(self.linear([(a, 1), (b, -1)], 0)),
            (Binary::Mul, Some(factor)) if indices => Some(self.linear([(a, factor)], 0)),
            (Binary::Div | Binary::UnsignedDiv, Some(divisor @ 1..)) if indices && natural => {
                Some(self.quotient(a, divisor))
            }
            (Binary::Rem | Binary::UnsignedRem, Some(divisor @ 1..)) if indices && natural => {
                let quotient = self.quotient(a, divisor);
                Some(self.linear([(a, 1), (quotient, -divisor)], 0))
            }
            (Binary::UnsignedShiftRight, Some(shift @ 0..64)) if natural && left.1 >> shift == 0 => {
                Some(self.int(ty, 0))
            }
            (Binary::Add | Binary::Sub | Binary::Or | Binary::Xor, Some(0)) | (Binary::And, Some(-1)) => Some(a),
            (Binary::Mul | Binary::Div, Some(1)) => Some(a),
            (Binary::Mul | Binary::And, Some(0)) | (Binary::Or, Some(-1)) => Some(b),
            (Binary::UnsignedMin | Binary::UnsignedMax, _) if !natural => None,
            (Binary::Min | Binary::UnsignedMin, _) if left.1 <= right.0 || a == b => Some(a),
            (Binary::Min | Binary::UnsignedMin, _) if right.1 <= left.0 => Some(b),
            (Binary::Max | Binary::UnsignedMax, _) if left.0 >= right.1 || a == b => Some(a),
            (Binary::Max | Binary::UnsignedMax, _) if right.0 >= left.1 => Some(b),
            _ => None,
        }
    }

    /// The outcome of an integer comparison, if the ranges settle it.
    fn decide(&self, op: Compare, a: Id, b: Id) -> Option<bool> {
        let (left, right) = if a == b { ((0, 0), (0, 0)) } else { (self.range(a), self.range(b)) };
        let (always, never) = match op {
            Compare::UnsignedLt | Compare::UnsignedLe if left.0 < 0 || right.0 < 0 => return None,
            Compare::Eq => (a == b, left.1 < right.0 || right.1 < left.0),
            Compare::Ne => (left.1 < right.0 || right.1 < left.0, a == b),
            Compare::Lt | Compare::UnsignedLt => (left.1 < right.0, left.0 >= right.1),
            Compare::Le | Compare::UnsignedLe => (left.1 <= right.0, left.0 > right.1),
        };
        (always || never).then_some(always)
    }
}
