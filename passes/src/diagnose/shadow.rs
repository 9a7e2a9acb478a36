//! Gives every float tensor of a function a second value, its shadow, which is computed beside it.
//!
//! Any other value is its own shadow. So the shadows take the same branches and read at the same indices.

use hlo_bridge::{Attr, Block, InsertionPoint, Op, Reported, Type, Value};
use hlo_dialect::upstream::Function;
use hlo_dialect::{Builder, Error, Flavor, Kind, Result, types};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use crate::custom_call::TYPED_CONFIG;

/// The custom call through which shadows reach the host. Its setting `site` tells the calls apart.
pub const REPORT: &str = "hlo.report";

/// What the shadows are.
pub trait Meaning<'c> {
    /// The element type of a tensor's shadow.
    fn element(&self, real: Type<'c>) -> Type<'c>;
    /// The shadow of a tensor with no history. It is the function's argument of this number, or a part of `op`'s result.
    fn seed(
        &mut self,
        b: &Builder<'c>,
        value: Value<'c>,
        from: std::result::Result<Op<'c>, usize>,
    ) -> Result<Value<'c>>;
    /// The shadow of each result, given that of each operand. What stands for a result that is no float is ignored.
    fn follow(&mut self, b: &Builder<'c>, op: Op<'c>, operands: &[Value<'c>]) -> Result<Vec<Value<'c>>>;
    /// Sees each tensor that the function gives with its shadow, and its number among those.
    fn end(&mut self, b: &Builder<'c>, port: usize, value: Value<'c>, shadow: Value<'c>) -> Result<()>;
}

pub fn is_float(ty: Type<'_>) -> bool {
    ty.is_tensor() && (ty.element().is_float() || ty.element().as_complex().is_some())
}

fn has_float(ty: Type<'_>) -> bool {
    types::leaves(&[ty]).into_iter().any(is_float)
}

pub fn shape<'c>(value: Value<'c>) -> &'c [i64] {
    value.ty().static_shape().unwrap_or_default()
}

/// Whether each element of the result is an element of an operand.
pub fn only_moves(op: Op<'_>) -> bool {
    use Kind::*;
    matches!(
        Kind::of(op),
        Some(BroadcastInDim | Reshape | Transpose | Reverse | Slice | DynamicSlice | DynamicUpdateSlice)
            | Some(Concatenate | Pad | Gather | Select)
    )
}

/// A copy of `op` on other operands, with `element` applied to the types of all floats in it.
pub fn retyped<'c>(
    b: &Builder<'c>,
    op: Op<'c>,
    operands: &[Value<'c>],
    element: impl Fn(Type<'c>) -> Type<'c>,
) -> Op<'c> {
    let copy = b.clone_op(op, &op.operands().collect_vec(), operands);
    copy.walk(&mut |inner| {
        let arguments = inner.regions().flat_map(|region| region.blocks()).flat_map(Block::arguments);
        for value in inner.results().chain(arguments).filter(|value| is_float(value.ty())) {
            b.set_type(value, value.ty().with_element(element(value.ty().element())));
        }
    });
    copy
}

pub fn report<'c>(b: &Builder<'c>, site: usize, values: &[Value<'c>]) {
    let config = Attr::dictionary(b.context(), &[("site", Attr::i64(b.context(), site as i64))]);
    let call = b.start(Kind::CustomCall).operands(values).result_types(&[]).attribute(TYPED_CONFIG, &config);
    call.attribute("call_target_name", &REPORT).attribute("has_side_effect", &true).build_unchecked();
}

/// The tensors and tokens in a value.
fn leaves<'c>(b: &Builder<'c>, value: Value<'c>) -> Result<Vec<Value<'c>>> {
    let Some(members) = value.ty().as_tuple() else { return Ok(vec![value]) };
    (0..members.len()).map(|at| leaves(b, b.get_tuple_element(value, at as _)?)).flatten_ok().collect()
}

struct Caster<'a, 'c, M> {
    meaning: &'a mut M,
    shadows: FxHashMap<Value<'c>, Value<'c>>,
    b: Builder<'c>,
}

/// Adds the shadows to a function that takes no tuples.
pub fn cast<'c>(function: Function<'c>, meaning: &mut impl Meaning<'c>) -> std::result::Result<(), Reported> {
    let body = function.single_block().ok_or_else(|| function.error("only a function of one block can be examined"))?;
    let b = Builder::before(*function).with_flavor(Flavor::Stablehlo);
    let (ops, mut caster) = (body.ops().collect_vec(), Caster { meaning, shadows: <_>::default(), b });
    let located = |op: Op<'c>| move |error: Error| op.report(error.kind, error.message);
    caster.b.move_before(ops[0]);
    for argument in body.arguments().filter(|argument| argument.is_used()) {
        let shadow = caster.seed(argument, Err(argument.index())).map_err(located(*function))?;
        caster.shadows.insert(argument, shadow);
    }
    ops.iter().try_for_each(|&op| caster.op(op))?;
    let end = ops[ops.len() - 1];
    caster.end(end).map_err(located(end))
}

impl<'c, M: Meaning<'c>> Caster<'_, 'c, M> {
    fn of(&self, value: Value<'c>) -> Value<'c> {
        self.shadows.get(&value).copied().unwrap_or(value)
    }

    fn ty(&self, ty: Type<'c>) -> Type<'c> {
        match ty.as_tuple() {
            Some(members) => Type::tuple(ty.context(), &members.into_iter().map(|it| self.ty(it)).collect_vec()),
            None if is_float(ty) => ty.with_element(self.meaning.element(ty.element())),
            None => ty,
        }
    }

    fn seed(&mut self, value: Value<'c>, from: std::result::Result<Op<'c>, usize>) -> Result<Value<'c>> {
        match value.ty().as_tuple() {
            Some(members) => {
                let member = |at: usize| self.seed(self.b.get_tuple_element(value, at as _)?, from);
                let members: Vec<_> = (0..members.len()).map(member).try_collect()?;
                self.b.tuple(&members)
            }
            None if is_float(value.ty()) => self.meaning.seed(&self.b, value, from),
            None => Ok(value),
        }
    }

    fn end(&mut self, end: Op<'c>) -> Result<()> {
        self.b.move_before(end);
        let all = |values: Vec<Value<'c>>| values.into_iter().map(|it| leaves(&self.b, it)).flatten_ok().collect();
        let values: Result<Vec<_>> = all(end.operands().collect());
        let shadows: Result<Vec<_>> = all(end.operands().map(|value| self.of(value)).collect());
        let pairs = values?.into_iter().zip(shadows?).filter(|pair| !types::is_token(pair.0.ty())).enumerate();
        let mut floats = pairs.filter(|(_, pair)| is_float(pair.0.ty()));
        floats.try_for_each(|(port, (value, shadow))| self.meaning.end(&self.b, port, value, shadow))
    }

    fn op(&mut self, op: Op<'c>) -> std::result::Result<(), Reported> {
        let unsized_ = |ty: &Type| is_float(*ty) && ty.static_shape().is_none();
        if let Some(ty) = types::leaves(&[op.operand_types(), op.result_types()].concat()).into_iter().find(unsized_) {
            let message = format!("only values whose sizes follow from the inputs can be examined, and a {ty} is none");
            return Err(op.report(hlo_runtime::ErrorKind::Unsupported, message));
        }
        if matches!(Kind::of(op), Some(Kind::While | Kind::If | Kind::Case)) {
            return self.control_flow(op);
        }
        if op.results().any(|result| has_float(result.ty())) {
            self.b.move_before(op);
            self.b.set_insertion_point(InsertionPoint::after(op));
            let shadows = self.follow(op).map_err(|error| op.report(error.kind, error.message))?;
            self.shadows.extend(op.results().zip(shadows).filter(|pair| has_float(pair.0.ty())));
        }
        Ok(())
    }

    fn follow(&mut self, op: Op<'c>) -> Result<Vec<Value<'c>>> {
        let operands = op.operands().map(|value| self.of(value)).collect_vec();
        if matches!(Kind::of(op), Some(Kind::Tuple | Kind::GetTupleElement | Kind::OptimizationBarrier)) {
            let types = op.results().map(|result| self.ty(result.ty())).collect_vec();
            return Ok(self.b.rebuild(op, &operands, Some(&types))?.results().collect());
        }
        if op.operands().chain(op.results()).any(|value| value.ty().as_tuple().is_some()) {
            return op.results().map(|result| self.seed(result, Ok(op))).collect();
        }
        self.meaning.follow(&self.b, op, &operands)
    }

    /// The op gives way to one that carries the shadows too.
    fn control_flow(&mut self, op: Op<'c>) -> std::result::Result<(), Reported> {
        let (is_loop, count) = (Kind::of(op) == Some(Kind::While), op.result_count());
        let floats = op.results().positions(|result| has_float(result.ty())).collect_vec();
        let added = floats.iter().map(|&at| self.ty(op.result(at).ty())).collect_vec();
        let first = floats.iter().filter(|_| is_loop).map(|&at| self.of(op.operand(at)));
        let (operands, b) = (op.operands().chain(first).collect_vec(), Builder::before(op));
        let longer = b.insert(b.draft(
            op.name(),
            &operands,
            &[op.result_types(), added.clone()].concat(),
            &[],
            op.region_count(),
        ));
        op.regions().zip(longer.regions()).for_each(|(from, to)| b.move_region(from, to));
        b.replace(op, &longer.results().take(count).collect_vec());
        for (number, block) in longer.regions().map(|region| region.block()).enumerate() {
            for (&at, &ty) in floats.iter().zip(&added).filter(|_| is_loop) {
                self.shadows.insert(block.argument(at), b.add_argument(block, ty));
            }
            block.ops().collect_vec().into_iter().try_for_each(|inner| self.op(inner))?;
            if !is_loop || number == 1 {
                let (end, mut yielded) = (block.last_op().expect("a block ends"), block.yielded());
                yielded.extend(floats.iter().map(|&at| self.of(end.operand(at))));
                b.set_operands(end, &yielded);
            }
        }
        self.shadows.extend(floats.iter().map(|&at| longer.result(at)).zip(longer.results().skip(count)));
        Ok(())
    }
}
