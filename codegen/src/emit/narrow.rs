//! The nodes that treat a lane as several fields, or a vector as a table.

use hlo_bridge::{Type, Value};
use hlo_runtime::ElementType;
use itertools::Itertools;

use super::ops::Llvm;
use super::values::{Emitter, Lanes};
use crate::math;
use crate::scalar::{Cast, Compare, Id, Kind, Ty};

impl<'c> Emitter<'_, 'c> {
    fn reinterpreted(&self, value: Value<'c>, ty: Type<'c>) -> Value<'c> {
        if value.ty() == ty { value } else { self.b.value(Llvm::Bitcast, &[value], ty, &[]) }
    }

    /// So many lanes of a vector from `first` on. Those beyond its `count` repeat the last.
    fn lanes_from(&self, Lanes { value, count }: Lanes<'c>, first: usize, wanted: usize) -> Value<'c> {
        match count {
            _ if first == 0 && wanted == count => value,
            1 => self.b.splat(value, wanted),
            _ if wanted == 1 => self.b.extract(value, first),
            _ => self.b.shuffle(value, value, (first..first + wanted).map(|lane| lane.min(count - 1))),
        }
    }

    pub(super) fn recode(&mut self, kind: &Kind, element: ElementType, operand: Id) -> Lanes<'c> {
        let (b, from) = (self.b, self.graph.ty(operand));
        if element != ElementType::F16 || !self.graph.vectors.converts_halves || from == Ty::F64 {
            let expanded = math::recode(self.graph, kind, operand);
            return self.emit(expanded);
        }
        let (Lanes { value, count }, half) = (self.emit(operand), Type::parse(b.context(), "f16").expect("a type"));
        let halves = if count == 1 { half } else { Type::vector(count, half) };
        let value = match from {
            Ty::F32 => self.reinterpreted(b.value(Llvm::FpTrunc, &[value], halves, &[]), b.ty(Ty::Int(16), count)),
            _ => b.value(Llvm::FpExt, &[self.reinterpreted(value, halves)], b.ty(Ty::F32, count), &[]),
        };
        Lanes { value, count }
    }

    pub(super) fn spread(&self, cast: Cast, pairs: Value<'c>, count: usize) -> Value<'c> {
        let (b, extend) = (self.b, if cast == Cast::Signed { Llvm::SExt } else { Llvm::ZExt });
        let bytes = self.reinterpreted(pairs, b.ty(Ty::Int(8), 2 * count));
        self.reinterpreted(b.value(extend, &[bytes], b.ty(Ty::Int(16), 2 * count), &[]), b.ty(Ty::I32, count))
    }

    pub(super) fn dot(&self, fields: usize, operands: &[Value<'c>], count: usize) -> Value<'c> {
        let (b, vectors) = (self.b, self.graph.vectors);
        let all = if fields == 4 { vectors.quad_products } else { vectors.pair_products };
        let &(lanes, name) = all.iter().find_or_last(|it| it.0 >= count).expect("the node needs an instruction");
        let (words, split) = (b.ty(Ty::I32, lanes), b.ty(Ty::Int(32 / fields as u32), lanes * fields));
        let part = |first: usize| {
            let [sum, x, y] = [0, 1, 2].map(|at| self.lanes_from(Lanes { value: operands[at], count }, first, lanes));
            let arguments = [sum, self.reinterpreted(x, split), self.reinterpreted(y, split)];
            let arguments = &arguments[usize::from(fields == 2)..];
            b.declare(name, &arguments.iter().map(|it| it.ty()).collect_vec(), Some(words));
            let result = b.call(Some(name), arguments, Some(words)).result(0);
            Lanes { value: if fields == 2 { b.alike(Llvm::Add, &[sum, result]) } else { result }, count: lanes }
        };
        let join = |low: Lanes<'c>, high: Lanes<'c>| Lanes {
            value: b.shuffle(low.value, self.lanes_from(high, 0, low.count), 0..low.count + lanes),
            count: low.count + lanes,
        };
        self.lanes_from((0..count).step_by(lanes).map(part).reduce(join).expect("a vector has lanes"), 0, count)
    }

    /// LLVM turns each vector of extracted lanes into one permutation.
    pub(super) fn pick(&mut self, index: Id, table: Id) -> Lanes<'c> {
        let (b, Lanes { value: indices, count }, table) = (self.b, self.emit(index), self.emit(table));
        let width = if count.is_power_of_two() && count >= 4 { count } else { table.count.next_power_of_two() };
        let number = |value: usize| b.constant(Ty::I32, count, value as u64);
        let within = Lanes { value: b.alike(Llvm::And, &[indices, number(width - 1)]), count };
        let from = |first: usize| {
            let part = self.lanes_from(table, first, width);
            let each = |lane| b.value(Llvm::ExtractElement, &[part, self.lane(within, lane)], part.ty().element(), &[]);
            b.gather(&(0..count).map(each).collect_vec())
        };
        let value = (width..table.count).step_by(width).fold(from(0), |lower, first| {
            let is_higher = b.compare(Compare::Lt, Ty::I32, count, &[number(first - 1), indices]);
            b.value(Llvm::Select, &[is_higher, from(first), lower], lower.ty(), &[])
        });
        Lanes { value, count }
    }
}
