//! Turns a static program into one with dynamic shapes, as an exporter with symbolic sizes writes it.

use hlo::ir::{Builder, DYNAMIC, Flavor, Kind, Op, Result, Type, Value, View, types};
use hlo::{Context, Tensor};
use hlo_bridge::{InsertionPoint, PrintOptions};

use super::chance::Chance;
use super::generator::{Program, retype};

/// The size that becomes `?`, and a value that holds it.
struct Symbol<'c> {
    size: i64,
    /// The most that the types say it can be, or [`DYNAMIC`].
    bound: i64,
    value: Value<'c>,
}

/// The program with `?` for one of the sizes of its inputs, wherever that occurs. Nothing if an op cannot have one.
pub fn loosen(context: &Context, program: &Program, chance: &mut Chance) -> Option<String> {
    let places = |(at, input): (usize, &Tensor)| (0..input.rank()).map(move |axis| (at, axis));
    let places: Vec<_> = program.inputs.iter().enumerate().flat_map(places).collect();
    let (at, axis) = (!places.is_empty()).then(|| chance.among(&places))?;
    let module = context.parse("static.mlir", program.text.clone()).unwrap();
    let function = module.op().children().last().unwrap();
    let (block, mut ops) = (function.region(0).block(), vec![]);
    module.op().children().for_each(|function| function.walk(&mut |op| ops.push(op)));
    // Nothing but their result types gives these ops their sizes.
    if ops.iter().any(|&op| matches!(Kind::of(op), Some(Kind::RngBitGenerator | Kind::Bitcast))) {
        return None;
    }

    let b = Builder::before(function);
    b.set_insertion_point(InsertionPoint::start(block));
    let size = b.get_dimension_size(block.argument(at), axis as i64).ok()?;
    let size = b.convert(size, Type::int(b.context(), 64)).unwrap();
    let value = b.reshape(size, size.ty().with_shape(&[1])).unwrap();
    let size = program.inputs[at].shape()[axis] as i64;
    let symbol = Symbol { size, bound: chance.among(&[DYNAMIC, DYNAMIC, DYNAMIC, size, size + 3]), value };

    let mut values: Vec<Value> = vec![];
    for op in ops {
        values.extend(op.regions().flat_map(|region| region.block().arguments()));
        match symbol.dynamic_form(op, chance.one_in(2)).ok()? {
            Some(value) => {
                values.push(value);
                b.replace(op, &[value]);
            }
            None if Kind::of(op) == Some(Kind::Constant) => {}
            None => values.extend(op.results()),
        }
    }
    values.into_iter().for_each(|value| b.set_type(value, symbol.loose(value.ty())));
    module.op().children().for_each(retype);
    let text = module.op().text(PrintOptions { generic: true, locations: false });
    context.parse("dynamic.mlir", text).ok().map(|module| module.to_string())
}

impl<'c> Symbol<'c> {
    fn loose(&self, ty: Type<'c>) -> Type<'c> {
        if let Some(members) = ty.as_tuple() {
            return Type::tuple(ty.context(), &members.into_iter().map(|ty| self.loose(ty)).collect::<Vec<_>>());
        }
        let Some(shape) = ty.shape() else { return ty };
        let sizes = shape.iter().map(|&size| if size == self.size { DYNAMIC } else { size });
        let bounds = shape.iter().map(|&size| if size == self.size { self.bound } else { DYNAMIC });
        types::bounded(&sizes.collect::<Vec<_>>(), ty.element(), &bounds.collect::<Vec<_>>(), Flavor::Stablehlo)
    }

    fn list(&self, b: &Builder<'c>, numbers: &[i64]) -> Result<Value<'c>> {
        let part = |&number: &i64| if number == self.size { Ok(self.value) } else { b.integers(&[number]) };
        match numbers.contains(&self.size) {
            true => b.concatenate(&numbers.iter().map(part).collect::<Result<Vec<_>>>()?, 0),
            false => b.integers(numbers),
        }
    }

    /// The op with its sizes as operands, if it needs that, or if it allows that and is `eager`.
    fn dynamic_form(&self, op: Op<'c>, eager: bool) -> Result<Option<Value<'c>>> {
        let (Some(view), Some(result)) = (View::of(op), op.results().next()) else { return Ok(None) };
        let (b, ty) = (Builder::before(op), result.ty());
        let is_loose = |value: Value<'c>| self.loose(value.ty()) != value.ty();
        let sizes = || self.list(&b, ty.shape().unwrap());
        let must = is_loose(result) || eager;
        Ok(Some(match view {
            View::Constant(_) if is_loose(result) => {
                b.dynamic_reshape(b.clone_op(op, &[], &[]).result(0), sizes()?, ty)?
            }
            View::Reshape(op) if must => b.dynamic_reshape(op.operand(), sizes()?, ty)?,
            View::Iota(op) if must => b.dynamic_iota(sizes()?, op.iota_dimension(), ty)?,
            View::BroadcastInDim(op) if must => {
                b.dynamic_broadcast_in_dim(op.operand(), sizes()?, &op.broadcast_dimensions(), ty)?
            }
            View::Slice(op) if eager => {
                let [starts, limits, strides] =
                    [op.start_indices(), op.limit_indices(), op.strides()].map(|numbers| self.list(&b, &numbers));
                b.real_dynamic_slice(op.operand(), starts?, limits?, strides?, ty)?
            }
            View::Pad(op) if eager => {
                let amounts = [op.edge_padding_low(), op.edge_padding_high(), op.interior_padding()];
                let [low, high, interior] = amounts.map(|numbers| self.list(&b, &numbers));
                b.dynamic_pad(op.operand(), op.padding_value(), low?, high?, interior?, ty)?
            }
            View::Convolution(convolution) if eager => {
                let pairs: Vec<i64> = convolution.padding().into_iter().flatten().flatten().collect();
                if pairs.is_empty() {
                    return Ok(None);
                }
                let list = b.integers(&pairs)?;
                let padding = b.reshape(list, list.ty().with_shape(&[pairs.len() as i64 / 2, 2]))?;
                let draft = b.like(op).kind(Kind::DynamicConv).without("padding").result_types(&[ty]);
                draft.operands(&[convolution.lhs(), convolution.rhs(), padding]).build()?.result(0)
            }
            View::Gather(gather) if eager => {
                let draft = b.like(op).kind(Kind::DynamicGather).without("slice_sizes").result_types(&[ty]);
                let operands = [gather.operand(), gather.start_indices(), self.list(&b, &gather.slice_sizes())?];
                draft.operands(&operands).build()?.result(0)
            }
            _ => return Ok(None),
        }))
    }
}
