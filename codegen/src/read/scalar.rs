//! The scalar ops of arith, math and complex.

use hlo_bridge::{Attr, Op, Type};
use hlo_dialect::upstream::{FloatPredicate, IntegerPredicate, Upstream};
use hlo_runtime::ElementType;

use super::{Reader, Result};
use crate::program::parts;
use crate::scalar::{Binary, Cast, Compare, Function, Graph, Id, Ids, Kind, Ty, Unary};

/// The ops that are one node of the graph.
fn node_kind(op: Upstream) -> Option<Kind> {
    Some(match op {
        Upstream::AddF | Upstream::AddI => Kind::Binary(Binary::Add),
        Upstream::SubF | Upstream::SubI => Kind::Binary(Binary::Sub),
        Upstream::MulF | Upstream::MulI => Kind::Binary(Binary::Mul),
        Upstream::DivF | Upstream::DivSI => Kind::Binary(Binary::Div),
        Upstream::RemF | Upstream::RemSI => Kind::Binary(Binary::Rem),
        Upstream::MinimumF | Upstream::MinSI => Kind::Binary(Binary::Min),
        Upstream::MaximumF | Upstream::MaxSI => Kind::Binary(Binary::Max),
        Upstream::DivUI => Kind::Binary(Binary::UnsignedDiv),
        Upstream::RemUI => Kind::Binary(Binary::UnsignedRem),
        Upstream::MinUI => Kind::Binary(Binary::UnsignedMin),
        Upstream::MaxUI => Kind::Binary(Binary::UnsignedMax),
        Upstream::AndI => Kind::Binary(Binary::And),
        Upstream::OrI => Kind::Binary(Binary::Or),
        Upstream::XorI => Kind::Binary(Binary::Xor),
        Upstream::ShlI => Kind::Binary(Binary::ShiftLeft),
        Upstream::ShrSI => Kind::Binary(Binary::ShiftRight),
        Upstream::ShrUI => Kind::Binary(Binary::UnsignedShiftRight),
        Upstream::CopySign => Kind::Binary(Binary::CopySign),
        Upstream::NegF => Kind::Unary(Unary::Neg),
        Upstream::AbsF | Upstream::AbsI => Kind::Unary(Unary::Abs),
        Upstream::Sqrt => Kind::Unary(Unary::Sqrt),
        Upstream::Floor => Kind::Unary(Unary::Floor),
        Upstream::Ceil => Kind::Unary(Unary::Ceil),
        Upstream::Trunc => Kind::Unary(Unary::Trunc),
        Upstream::RoundEven => Kind::Unary(Unary::RoundEven),
        Upstream::Ctlz => Kind::Unary(Unary::LeadingZeros),
        Upstream::Ctpop => Kind::Unary(Unary::CountOnes),
        Upstream::Fma => Kind::Fma,
        Upstream::ExtSI | Upstream::TruncI | Upstream::IndexCast => Kind::Cast(Cast::Signed),
        Upstream::SIToFP | Upstream::FPToSI | Upstream::ExtF | Upstream::TruncF => Kind::Cast(Cast::Signed),
        Upstream::ExtUI | Upstream::IndexCastUI | Upstream::UIToFP | Upstream::FPToUI => Kind::Cast(Cast::Unsigned),
        Upstream::Exp => Kind::Math(Function::Exp),
        Upstream::Expm1 => Kind::Math(Function::Expm1),
        Upstream::Log => Kind::Math(Function::Log),
        Upstream::Log1p => Kind::Math(Function::Log1p),
        Upstream::Tanh => Kind::Math(Function::Tanh),
        Upstream::Sin => Kind::Math(Function::Sin),
        Upstream::Cos => Kind::Math(Function::Cos),
        Upstream::Tan => Kind::Math(Function::Tan),
        Upstream::Atan2 => Kind::Math(Function::Atan2),
        Upstream::PowF => Kind::Math(Function::Pow),
        Upstream::Cbrt => Kind::Math(Function::Cbrt),
        Upstream::Erf => Kind::Math(Function::Erf),
        Upstream::Rsqrt => Kind::Math(Function::Rsqrt),
        Upstream::Round => Kind::Math(Function::Round),
        _ => return None,
    })
}

fn compare_integers(graph: &mut Graph, predicate: IntegerPredicate, a: Id, b: Id) -> Id {
    use IntegerPredicate::*;
    let op = match predicate {
        Eq => Compare::Eq,
        Ne => Compare::Ne,
        Slt | Sgt => Compare::Lt,
        Sle | Sge => Compare::Le,
        Ult | Ugt => Compare::UnsignedLt,
        Ule | Uge => Compare::UnsignedLe,
    };
    if matches!(predicate, Sgt | Sge | Ugt | Uge) { graph.compare(op, b, a) } else { graph.compare(op, a, b) }
}

/// Half of the predicates are the negations of the others.
fn compare_floats(graph: &mut Graph, predicate: FloatPredicate, a: Id, b: Id) -> Id {
    use FloatPredicate::*;
    let mut either = |op, (w, x), (y, z)| {
        let (first, second) = (graph.compare(op, w, x), graph.compare(op, y, z));
        if first == second { first } else { graph.binary(Binary::Or, first, second) }
    };
    let holds = match predicate {
        One | Ueq => either(Compare::Lt, (a, b), (b, a)),
        Uno | Ord => either(Compare::Ne, (a, a), (b, b)),
        False | True => graph.int(Ty::BOOL, 0),
        Oeq => graph.compare(Compare::Eq, a, b),
        Une => graph.compare(Compare::Ne, a, b),
        Ogt | Ule => graph.compare(Compare::Lt, b, a),
        Oge | Ult => graph.compare(Compare::Le, b, a),
        Olt | Uge => graph.compare(Compare::Lt, a, b),
        Ole | Ugt => graph.compare(Compare::Le, a, b),
    };
    if matches!(predicate, Ueq | Ord | True | Ule | Ult | Uge | Ugt) { graph.not(holds) } else { holds }
}

impl<'c> Reader<'c> {
    fn scalar_type(&self, ty: Type<'c>) -> Result<Ty> {
        match ty.as_integer() {
            Some((bits @ 1..=128, _)) => Ok(Ty::Int(bits)),
            _ => Ok(parts(self.element(ty)?).0),
        }
    }

    /// A float type that the graph holds as bits.
    fn narrow_float(&self, ty: Type<'c>) -> Option<ElementType> {
        ty.is_float().then(|| self.element(ty).ok())?.filter(|element| element.bits() < 32)
    }

    /// The results of an op. `loops` are the indices of the generic around it.
    pub(super) fn scalar_op(&mut self, op: Op<'c>, loops: &[Id]) -> Result<Vec<Ids>> {
        let Some(kind) = Upstream::of(op) else { return self.refuse(op) };
        let single = match kind {
            Upstream::LinalgIndex => loops[op.attr("dim").and_then(Attr::as_integer).expect("verified") as usize],
            Upstream::Dim => self.dimension(op)?,
            Upstream::Extract => {
                let (view, indices) = (self.view(op.operand(0))?, self.scalars(op.operands().skip(1))?);
                return Ok(vec![self.program.element(&view, &indices)]);
            }
            Upstream::Complex => return Ok(vec![self.scalars(op.operands())?]),
            Upstream::Re => self.parts(op.operand(0))?[0],
            Upstream::Im => self.parts(op.operand(0))?[1],
            Upstream::Select => {
                let (condition, a, b) =
                    (self.scalar(op.operand(0))?, self.parts(op.operand(1))?, self.parts(op.operand(2))?);
                return Ok(vec![
                    a.into_iter().zip(b).map(|(a, b)| self.program.graph.select(condition, a, b)).collect(),
                ]);
            }
            Upstream::Constant | Upstream::ComplexConstant => {
                let (ty, value) = (self.scalar_type(op.result(0).ty())?, op.attr("value").expect("verified"));
                let parts = value.as_array().map_or_else(|| vec![value], <[Attr]>::to_vec);
                return Ok(vec![
                    parts.iter().map(|part| self.program.graph.bits(ty, part.scalar_bits().unwrap_or(0))).collect(),
                ]);
            }
            Upstream::Bitcast => {
                let (value, ty) = (self.scalar(op.operand(0))?, self.scalar_type(op.result(0).ty())?);
                self.program.graph.cast(Cast::Bits, value, ty)
            }
            Upstream::MulUIExtended | Upstream::MulSIExtended => {
                let cast = if kind == Upstream::MulUIExtended { Cast::Unsigned } else { Cast::Signed };
                let (factors, graph) = (self.scalars(op.operands())?, &mut self.program.graph);
                let ty = graph.ty(factors[0]);
                let wide = Ty::Int(2 * ty.bits());
                let [a, b] = [0, 1].map(|at| graph.cast(cast, factors[at], wide));
                let (product, width) = (graph.binary(Binary::Mul, a, b), graph.int(wide, ty.bits().into()));
                let high = graph.binary(Binary::UnsignedShiftRight, product, width);
                return Ok([product, high].map(|half| Ids::from_slice(&[graph.cast(Cast::Unsigned, half, ty)])).into());
            }
            _ => self.arithmetic(op, kind)?,
        };
        Ok(vec![Ids::from_slice(&[single])])
    }

    /// An op on numbers. Narrow floats are widened on the way in, and rounded on the way out.
    fn arithmetic(&mut self, op: Op<'c>, name: Upstream) -> Result<Id> {
        let kind = node_kind(name);
        if kind.is_none() && !matches!(name, Upstream::CmpI | Upstream::CmpF) {
            return self.refuse(op);
        }
        let mut operands = self.scalars(op.operands())?;
        for (operand, value) in operands.iter_mut().zip(op.operands()) {
            if let Some(element) = self.narrow_float(value.ty()) {
                *operand = self.program.graph.node(Kind::Decode(element), Ty::F32, &[*operand]);
            }
        }
        let (ty, narrow) = (self.scalar_type(op.result(0).ty())?, self.narrow_float(op.result(0).ty()));
        let graph = &mut self.program.graph;
        Ok(match (kind, narrow) {
            (Some(kind), None) => graph.node(kind, ty, &operands),
            (Some(kind), Some(element)) => {
                let wide = match graph.ty(operands[0]) {
                    Ty::Int(..=16) | Ty::F32 => Ty::F32,
                    _ => Ty::F64,
                };
                let exact = graph.node(kind, wide, &operands);
                graph.node(Kind::Encode(element), ty, &[exact])
            }
            _ if name == Upstream::CmpI => {
                compare_integers(graph, IntegerPredicate::of(op).expect("verified"), operands[0], operands[1])
            }
            _ => compare_floats(graph, FloatPredicate::of(op).expect("verified"), operands[0], operands[1]),
        })
    }
}
