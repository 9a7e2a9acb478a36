//! The scalar ops of arith, math and complex.

use hlo_bridge::{Attr, Op, Type};
use hlo_runtime::FloatFormat;

use super::{Reader, Result};
use crate::codegen::math;
use crate::codegen::program::parts;
use crate::codegen::scalar::{Binary, Cast, Compare, Function, Graph, Id, Ids, Kind, Ty, Unary};

/// The ops that are one node of the graph.
fn node_kind(name: &str) -> Option<Kind> {
    Some(match name {
        "arith.addf" | "arith.addi" => Kind::Binary(Binary::Add),
        "arith.subf" | "arith.subi" => Kind::Binary(Binary::Sub),
        "arith.mulf" | "arith.muli" => Kind::Binary(Binary::Mul),
        "arith.divf" | "arith.divsi" => Kind::Binary(Binary::Div),
        "arith.remf" | "arith.remsi" => Kind::Binary(Binary::Rem),
        "arith.minimumf" | "arith.minsi" => Kind::Binary(Binary::Min),
        "arith.maximumf" | "arith.maxsi" => Kind::Binary(Binary::Max),
        "arith.divui" => Kind::Binary(Binary::UnsignedDiv),
        "arith.remui" => Kind::Binary(Binary::UnsignedRem),
        "arith.minui" => Kind::Binary(Binary::UnsignedMin),
        "arith.maxui" => Kind::Binary(Binary::UnsignedMax),
        "arith.andi" => Kind::Binary(Binary::And),
        "arith.ori" => Kind::Binary(Binary::Or),
        "arith.xori" => Kind::Binary(Binary::Xor),
        "arith.shli" => Kind::Binary(Binary::ShiftLeft),
        "arith.shrsi" => Kind::Binary(Binary::ShiftRight),
        "arith.shrui" => Kind::Binary(Binary::UnsignedShiftRight),
        "math.copysign" => Kind::Binary(Binary::CopySign),
        "arith.negf" => Kind::Unary(Unary::Neg),
        "math.absf" | "math.absi" => Kind::Unary(Unary::Abs),
        "math.sqrt" => Kind::Unary(Unary::Sqrt),
        "math.floor" => Kind::Unary(Unary::Floor),
        "math.ceil" => Kind::Unary(Unary::Ceil),
        "math.trunc" => Kind::Unary(Unary::Trunc),
        "math.roundeven" => Kind::Unary(Unary::RoundEven),
        "math.ctlz" => Kind::Unary(Unary::LeadingZeros),
        "math.ctpop" => Kind::Unary(Unary::CountOnes),
        "math.fma" => Kind::Fma,
        "arith.extsi" | "arith.trunci" | "arith.index_cast" | "arith.sitofp" | "arith.fptosi" => {
            Kind::Cast(Cast::Signed)
        }
        "arith.extf" | "arith.truncf" => Kind::Cast(Cast::Signed),
        "arith.extui" | "arith.index_castui" | "arith.uitofp" | "arith.fptoui" => Kind::Cast(Cast::Unsigned),
        "math.exp" => Kind::Math(Function::Exp),
        "math.expm1" => Kind::Math(Function::Expm1),
        "math.log" => Kind::Math(Function::Log),
        "math.log1p" => Kind::Math(Function::Log1p),
        "math.tanh" => Kind::Math(Function::Tanh),
        "math.sin" => Kind::Math(Function::Sin),
        "math.cos" => Kind::Math(Function::Cos),
        "math.tan" => Kind::Math(Function::Tan),
        "math.atan2" => Kind::Math(Function::Atan2),
        "math.powf" => Kind::Math(Function::Pow),
        "math.cbrt" => Kind::Math(Function::Cbrt),
        "math.erf" => Kind::Math(Function::Erf),
        "math.rsqrt" => Kind::Math(Function::Rsqrt),
        "math.round" => Kind::Math(Function::Round),
        _ => return None,
    })
}

/// `arith.cmpi`, by the number of its predicate.
fn compare_integers(graph: &mut Graph, predicate: i64, a: Id, b: Id) -> Id {
    use Compare::{Eq, Le, Lt, Ne, UnsignedLe, UnsignedLt};
    let op = [Eq, Ne, Lt, Le, Lt, Le, UnsignedLt, UnsignedLe, UnsignedLt, UnsignedLe][predicate as usize];
    if matches!(predicate, 4 | 5 | 8 | 9) { graph.compare(op, b, a) } else { graph.compare(op, a, b) }
}

/// `arith.cmpf`, by the number of its predicate: false, oeq, ogt, oge, olt, ole, one, ord, then those true on NaN.
fn compare_floats(graph: &mut Graph, predicate: i64, a: Id, b: Id) -> Id {
    let mut either = |op, (w, x), (y, z)| {
        let (first, second) = (graph.compare(op, w, x), graph.compare(op, y, z));
        if first == second { first } else { graph.binary(Binary::Or, first, second) }
    };
    match predicate {
        6 => either(Compare::Lt, (a, b), (b, a)),
        14 => either(Compare::Ne, (a, a), (b, b)),
        0 => graph.int(Ty::BOOL, 0),
        1 => graph.compare(Compare::Eq, a, b),
        2 => graph.compare(Compare::Lt, b, a),
        3 => graph.compare(Compare::Le, b, a),
        4 => graph.compare(Compare::Lt, a, b),
        5 => graph.compare(Compare::Le, a, b),
        13 => graph.compare(Compare::Ne, a, b),
        _ => {
            let opposite = compare_floats(
                graph,
                if predicate == 15 {
                    0
                } else if predicate == 7 {
                    14
                } else {
                    14 - predicate
                },
                a,
                b,
            );
            graph.not(opposite)
        }
    }
}

impl<'c> Reader<'c> {
    fn scalar_type(&self, ty: Type<'c>) -> Result<Ty> {
        match ty.as_integer() {
            Some((bits @ 1..=128, _)) => Ok(Ty::Int(bits)),
            _ => Ok(parts(self.element(ty)?).0),
        }
    }

    /// The format of a float type that the graph holds as bits.
    fn narrow_format(&self, ty: Type<'c>) -> Option<FloatFormat> {
        ty.is_float().then(|| self.element(ty).ok()?.float_format())?.filter(|format| format.bits() < 32)
    }

    /// The results of an op. `loops` are the indices of the generic around it.
    pub(super) fn scalar_op(&mut self, op: Op<'c>, loops: &[Id]) -> Result<Vec<Ids>> {
        let number = |name| op.attr(name).and_then(Attr::as_integer).unwrap_or(0);
        let single = match op.name() {
            "linalg.index" => loops[number("dim") as usize],
            "tensor.dim" => self.dimension(op)?,
            "tensor.extract" => {
                let (view, indices) = (self.view(op.operand(0))?, self.scalars(op.operands().skip(1))?);
                return Ok(vec![self.program.element(&view, &indices)]);
            }
            "complex.create" => return Ok(vec![self.scalars(op.operands())?]),
            "complex.re" => self.parts(op.operand(0))?[0],
            "complex.im" => self.parts(op.operand(0))?[1],
            "arith.select" => {
                let (condition, a, b) =
                    (self.scalar(op.operand(0))?, self.parts(op.operand(1))?, self.parts(op.operand(2))?);
                return Ok(vec![
                    a.into_iter().zip(b).map(|(a, b)| self.program.graph.select(condition, a, b)).collect(),
                ]);
            }
            "arith.constant" | "complex.constant" => {
                let (ty, value) = (self.scalar_type(op.result(0).ty())?, op.attr("value").expect("verified"));
                let parts = value.as_array().map_or_else(|| vec![value], <[Attr]>::to_vec);
                return Ok(vec![
                    parts.iter().map(|part| self.program.graph.bits(ty, part.scalar_bits().unwrap_or(0))).collect(),
                ]);
            }
            "arith.bitcast" => {
                let (value, ty) = (self.scalar(op.operand(0))?, self.scalar_type(op.result(0).ty())?);
                self.program.graph.cast(Cast::Bits, value, ty)
            }
            name @ ("arith.mului_extended" | "arith.mulsi_extended") => {
                let cast = if name == "arith.mului_extended" { Cast::Unsigned } else { Cast::Signed };
                let (factors, graph) = (self.scalars(op.operands())?, &mut self.program.graph);
                let ty = graph.ty(factors[0]);
                let wide = Ty::Int(2 * ty.bits());
                let [a, b] = [0, 1].map(|at| graph.cast(cast, factors[at], wide));
                let (product, width) = (graph.binary(Binary::Mul, a, b), graph.int(wide, ty.bits().into()));
                let high = graph.binary(Binary::UnsignedShiftRight, product, width);
                return Ok([product, high].map(|half| Ids::from_slice(&[graph.cast(Cast::Unsigned, half, ty)])).into());
            }
            name => self.arithmetic(op, name, number("predicate"))?,
        };
        Ok(vec![Ids::from_slice(&[single])])
    }

    /// An op on numbers. Narrow floats are widened on the way in, and rounded on the way out.
    fn arithmetic(&mut self, op: Op<'c>, name: &str, predicate: i64) -> Result<Id> {
        let kind = node_kind(name);
        if kind.is_none() && !matches!(name, "arith.cmpi" | "arith.cmpf") {
            return self.fail(format_args!("cannot compile '{name}'"));
        }
        let mut operands = self.scalars(op.operands())?;
        for (operand, value) in operands.iter_mut().zip(op.operands()) {
            if let Some(format) = self.narrow_format(value.ty()) {
                *operand = math::widen(&mut self.program.graph, *operand, format);
            }
        }
        let (ty, narrow) = (self.scalar_type(op.result(0).ty())?, self.narrow_format(op.result(0).ty()));
        let graph = &mut self.program.graph;
        Ok(match (kind, narrow) {
            (Some(kind), None) => graph.node(kind, ty, &operands),
            (Some(kind), Some(format)) => {
                let wide = Some(graph.ty(operands[0])).filter(|ty| ty.is_float()).unwrap_or(Ty::F64);
                let exact = graph.node(kind, wide, &operands);
                math::narrow(graph, exact, format)
            }
            _ if name == "arith.cmpi" => compare_integers(graph, predicate, operands[0], operands[1]),
            _ => compare_floats(graph, predicate, operands[0], operands[1]),
        })
    }
}
