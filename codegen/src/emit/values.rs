//! Emits the nodes of the scalar graph, as scalars or as vectors, each once in a scope.

use hlo_bridge::{Attr, Value};
use rustc_hash::FxHashMap;

use super::builder::Builder;
use super::ops::Llvm;
use crate::math;
use crate::scalar::{Binary, Buffer, Cast, Compare, Graph, Id, Kind, Node, Ty, Unary, depends};

/// A scalar if it has one lane. A scalar stands for every lane of a vector that it meets.
#[derive(Clone, Copy)]
pub struct Lanes<'c> {
    pub value: Value<'c>,
    pub count: usize,
}

impl<'c> From<Value<'c>> for Lanes<'c> {
    fn from(value: Value<'c>) -> Self {
        Self { value, count: 1 }
    }
}

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) enum Key {
    Node(Id),
    Splat(Id, usize),
    /// The address of an offset in a buffer.
    Address(Buffer, Ty, Id),
}

pub struct Emitter<'a, 'c> {
    pub graph: &'a mut Graph,
    pub b: &'a Builder<'c>,
    pub buffers: FxHashMap<Buffer, Value<'c>>,
    known: FxHashMap<Key, Lanes<'c>>,
    /// What each entry of `known` was before it was set.
    undo: Vec<(Key, Option<Lanes<'c>>)>,
}

impl<'a, 'c> Emitter<'a, 'c> {
    pub fn new(graph: &'a mut Graph, b: &'a Builder<'c>) -> Self {
        Self { graph, b, buffers: FxHashMap::default(), known: FxHashMap::default(), undo: vec![] }
    }

    /// Marks the start of code that does not dominate what follows it.
    pub fn mark(&self) -> usize {
        self.undo.len()
    }

    /// Forgets the values that were emitted since a mark.
    pub fn forget(&mut self, mark: usize) {
        for (key, before) in self.undo.drain(mark..).rev() {
            match before {
                Some(before) => self.known.insert(key, before),
                None => self.known.remove(&key),
            };
        }
    }

    pub fn bind(&mut self, id: Id, value: impl Into<Lanes<'c>>) {
        self.undo.push((Key::Node(id), self.known.insert(Key::Node(id), value.into())));
    }

    pub(super) fn cached(&mut self, key: Key, build: impl FnOnce(&mut Self) -> Lanes<'c>) -> Lanes<'c> {
        if let Some(&known) = self.known.get(&key) {
            return known;
        }
        let built = build(self);
        self.undo.push((key, self.known.insert(key, built)));
        built
    }

    pub fn emit(&mut self, id: Id) -> Lanes<'c> {
        self.cached(Key::Node(id), |this| this.node(id))
    }

    pub fn scalar(&mut self, id: Id) -> Value<'c> {
        self.emit(id).value
    }

    pub fn scalars(&mut self, ids: &[Id]) -> Vec<Value<'c>> {
        ids.iter().map(|&id| self.scalar(id)).collect()
    }

    /// A node with exactly this many lanes.
    pub fn vector(&mut self, id: Id, count: usize) -> Value<'c> {
        if let Kind::Constant(bits) = self.graph[id].kind {
            return self.b.constant(self.graph.ty(id), count, bits);
        }
        match self.emit(id) {
            own if own.count == count => own.value,
            own => {
                self.cached(Key::Splat(id, count), |this| Lanes { value: this.b.splat(own.value, count), count }).value
            }
        }
    }

    /// Emits the parts of `roots` that depend on nothing but the loops in `bound`, ahead of the loops that use them.
    pub fn hoist(&mut self, roots: impl IntoIterator<Item = Id>, bound: u64) {
        let mut ready = vec![];
        self.graph.reachable(roots, |id| {
            let is_ready = self.graph.depends(id) & !(bound | depends::LANE) == 0;
            if is_ready && !matches!(self.graph[id].kind, Kind::Linear(..) | Kind::Lane(_) | Kind::Constant(_)) {
                ready.push(id);
                return false;
            }
            true
        });
        ready.into_iter().for_each(|id| _ = self.emit(id));
    }

    /// The operands, all with as many lanes as the widest.
    fn operands(&mut self, ids: &[Id]) -> (Vec<Value<'c>>, usize) {
        let varying: Vec<_> =
            ids.iter().copied().filter(|&id| !matches!(self.graph[id].kind, Kind::Constant(_))).collect();
        let count = varying.into_iter().map(|id| self.emit(id).count).max().unwrap_or(1);
        (ids.iter().map(|&id| self.vector(id, count)).collect(), count)
    }

    fn node(&mut self, id: Id) -> Lanes<'c> {
        let (Node { kind, ty, operands }, b) = (self.graph[id].clone(), self.b);
        match kind {
            Kind::Constant(bits) => return b.constant(ty, 1, bits).into(),
            Kind::Lane(count) => return Lanes { value: b.ramp(ty, count as usize, 1), count: count as usize },
            Kind::Linear(..) => return self.linear(id, ty),
            // Vectors of 64-bit indices are slow, so an index is cut down before it is spread over lanes.
            Kind::Cast(_)
                if matches!(ty, Ty::Int(8 | 16 | 32)) && matches!(self.graph[operands[0]].kind, Kind::Linear(..)) =>
            {
                return self.linear(operands[0], ty);
            }
            Kind::Load(buffer) => return self.load(buffer, ty, operands[0]),
            Kind::Math(function) => {
                let expanded = math::expand(self.graph, function, &operands);
                return self.emit(expanded);
            }
            Kind::Decode(element) | Kind::Encode(element) => return self.recode(&kind, element, operands[0]),
            Kind::Pick => return self.pick(operands[0], operands[1]),
            _ => {}
        }
        let (values, count) = self.operands(&operands);
        let (result, from) = (b.ty(ty, count), operands.first().map_or(ty, |&first| self.graph.ty(first)));
        let value = match kind {
            Kind::Unary(op) => self.unary(op, ty, count, values[0]),
            Kind::Binary(op) => self.binary(op, ty, count, values[0], values[1]),
            Kind::Compare(op) => b.compare(op, from, count, &values),
            Kind::Cast(cast) => b.value(cast_op(cast, from, ty), &values, result, &[]),
            Kind::Fma => b.alike(Llvm::FMulAdd, &values),
            Kind::Dot(fields) => self.dot(fields as usize, &values, count),
            Kind::Spread(cast) => self.spread(cast, values[0], count),
            Kind::Select => b.value(Llvm::Select, &values, result, &[]),
            Kind::Quotient(divisor) => b.alike(Llvm::UDiv, &[values[0], b.constant(ty, count, divisor as u64)]),
            Kind::Libm(name) => self.libm(name, &values, count),
            Kind::Fallback(name) => self.fallback(name, &values, count),
            unbound => unreachable!("{unbound:?} has no value here"),
        };
        Lanes { value, count }
    }

    /// A sum of indices, in the integer type `ty`. The terms that are the same in each lane are added as scalars.
    fn linear(&mut self, id: Id, ty: Ty) -> Lanes<'c> {
        let ((terms, constant), b) = (self.graph.terms(id), self.b);
        let (mut uniform, mut vectors) = ((constant != 0).then(|| b.constant(ty, 1, constant as u64)), vec![]);
        for (term, factor) in terms {
            if let Kind::Lane(count) = self.graph[term].kind {
                vectors.push(Lanes { value: b.ramp(ty, count as usize, factor), count: count as usize });
                continue;
            }
            let narrowed = self.graph.cast(Cast::Signed, term, ty);
            let Lanes { mut value, count } = self.emit(narrowed);
            if factor != 1 {
                value = b.alike(Llvm::Mul, &[value, b.constant(ty, count, factor as u64)]);
            }
            match count {
                1 => uniform = Some(uniform.map_or(value, |sum| b.alike(Llvm::Add, &[value, sum]))),
                _ => vectors.push(Lanes { value, count }),
            }
        }
        let count = vectors.first().map_or(1, |vector| vector.count);
        let uniform = uniform.map(|sum| if count == 1 { sum } else { b.splat(sum, count) });
        let sum =
            vectors.into_iter().map(|vector| vector.value).chain(uniform).reduce(|x, y| b.alike(Llvm::Add, &[x, y]));
        Lanes { value: sum.expect("a sum has terms"), count }
    }

    fn unary(&self, op: Unary, ty: Ty, count: usize, a: Value<'c>) -> Value<'c> {
        let b = self.b;
        let defined = |name, flag| b.value(name, &[a], a.ty(), &[(flag, Attr::bool(b.context(), false))]);
        let name = match op {
            Unary::Neg if !ty.is_float() => return b.alike(Llvm::Sub, &[b.constant(ty, count, 0), a]),
            Unary::Abs if !ty.is_float() => return defined(Llvm::Abs, "is_int_min_poison"),
            Unary::LeadingZeros => return defined(Llvm::Ctlz, "is_zero_poison"),
            Unary::CountOnes => Llvm::CtPop,
            Unary::Neg => Llvm::FNeg,
            Unary::Abs => Llvm::FAbs,
            Unary::Sqrt => Llvm::Sqrt,
            Unary::Floor => Llvm::Floor,
            Unary::Ceil => Llvm::Ceil,
            Unary::Trunc => Llvm::FTrunc,
            Unary::RoundEven => Llvm::RoundEven,
        };
        b.alike(name, &[a])
    }

    fn binary(&self, op: Binary, ty: Ty, count: usize, x: Value<'c>, y: Value<'c>) -> Value<'c> {
        let b = self.b;
        let pick = |float, integer| if ty.is_float() { float } else { integer };
        let select = |order: [Value<'c>; 2]| {
            b.value(Llvm::Select, &[b.compare(Compare::Lt, ty, count, &order), x, y], x.ty(), &[])
        };
        let name = match op {
            Binary::FastMin => return select([x, y]),
            Binary::FastMax => return select([y, x]),
            Binary::Add => pick(Llvm::FAdd, Llvm::Add),
            Binary::Sub => pick(Llvm::FSub, Llvm::Sub),
            Binary::Mul => pick(Llvm::FMul, Llvm::Mul),
            Binary::Div => pick(Llvm::FDiv, Llvm::SDiv),
            Binary::Rem => pick(Llvm::FRem, Llvm::SRem),
            Binary::Min => pick(Llvm::Minimum, Llvm::SMin),
            Binary::Max => pick(Llvm::Maximum, Llvm::SMax),
            Binary::CopySign => Llvm::CopySign,
            Binary::UnsignedDiv => Llvm::UDiv,
            Binary::UnsignedRem => Llvm::URem,
            Binary::UnsignedMin => Llvm::UMin,
            Binary::UnsignedMax => Llvm::UMax,
            Binary::And => Llvm::And,
            Binary::Or => Llvm::Or,
            Binary::Xor => Llvm::Xor,
            Binary::ShiftLeft => Llvm::Shl,
            Binary::ShiftRight => Llvm::AShr,
            Binary::UnsignedShiftRight => Llvm::LShr,
        };
        b.alike(name, &[x, y])
    }

    pub(super) fn lane(&self, Lanes { value, count }: Lanes<'c>, lane: usize) -> Value<'c> {
        if count == 1 { value } else { self.b.extract(value, lane) }
    }

    fn libm(&self, name: &str, arguments: &[Value<'c>], count: usize) -> Value<'c> {
        let ty = arguments[0].ty().element();
        self.b.declare(name, &vec![ty; arguments.len()], Some(ty));
        let call = |lane| {
            let scalars: Vec<_> = arguments.iter().map(|&value| self.lane(Lanes { value, count }, lane)).collect();
            self.b.call(Some(name), &scalars, Some(ty)).result(0)
        };
        self.b.gather(&(0..count).map(call).collect::<Vec<_>>())
    }

    fn fallback(&self, name: &str, values: &[Value<'c>], count: usize) -> Value<'c> {
        let (b, condition, otherwise) = (self.b, values[0], values[1]);
        let any = if count == 1 { condition } else { b.value(Llvm::ReduceOr, &[condition], b.ty(Ty::BOOL, 1), &[]) };
        let (slow, join) = (b.block([]), b.block([otherwise]));
        b.branch(any, [slow, join], &[otherwise], true);
        b.enter(slow);
        let exact = self.libm(name, &values[2..], count);
        b.jump(join, &[b.value(Llvm::Select, &[condition, exact, otherwise], otherwise.ty(), &[])]);
        b.enter(join)[0]
    }
}

fn cast_op(cast: Cast, from: Ty, to: Ty) -> Llvm {
    let (is_signed, widens) = (cast == Cast::Signed, to.bits() > from.bits());
    match (from.is_float(), to.is_float()) {
        _ if cast == Cast::Bits => Llvm::Bitcast,
        (true, true) if widens => Llvm::FpExt,
        (true, true) => Llvm::FpTrunc,
        (true, false) if is_signed => Llvm::FpToSi,
        (true, false) => Llvm::FpToUi,
        (false, true) if is_signed => Llvm::SiToFp,
        (false, true) => Llvm::UiToFp,
        _ if !widens => Llvm::Trunc,
        _ if is_signed => Llvm::SExt,
        _ => Llvm::ZExt,
    }
}
