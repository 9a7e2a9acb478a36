//! Signless integers at the borders of functions.
//!
//! StableHLO's ops take their meaning from the sign of their types, so they keep it, behind a `bitcast_convert`.

use hlo_bridge::{Attr, InsertionPoint, Op, Reported, Rewriter, Signedness, Type, Value};

use super::signature::signature_of;

pub fn convert(module: Op<'_>) -> Result<(), Reported> {
    let rewriter = Rewriter::new(module.context());
    module.walk(&mut |op| match op.name() {
        "func.func" => convert_function(&rewriter, op),
        "func.call" | "func.return" => {
            rewriter.move_before(op);
            let operands: Vec<_> = op.operands().map(|it| cast(&rewriter, it, signless(it.ty()))).collect();
            rewriter.set_operands(op, &operands);
            rewriter.set_insertion_point(InsertionPoint::after(op));
            op.results().for_each(|result| retype(&rewriter, result));
        }
        _ => {}
    });
    Ok(())
}

fn signless(ty: Type<'_>) -> Type<'_> {
    match ty.element().as_integer() {
        Some((bits, Signedness::Signed | Signedness::Unsigned)) if ty.is_tensor() => {
            ty.with_element(Type::int(ty.context(), bits))
        }
        _ => ty,
    }
}

fn cast<'c>(rewriter: &Rewriter<'c>, value: Value<'c>, ty: Type<'c>) -> Value<'c> {
    if value.ty() == ty { value } else { rewriter.value("stablehlo.bitcast_convert", &[value], ty, &[]) }
}

/// Makes a value signless, and gives its users a cast back.
fn retype<'c>(rewriter: &Rewriter<'c>, value: Value<'c>) {
    let (ty, users) = (value.ty(), value.uses().collect::<Vec<_>>());
    rewriter.set_type(value, signless(ty));
    if !users.is_empty() {
        let restored = cast(rewriter, value, ty);
        users.into_iter().for_each(|(user, at)| rewriter.set_operand(user, at, restored));
    }
}

fn convert_function<'c>(rewriter: &Rewriter<'c>, function: Op<'c>) {
    let Some(signature) = signature_of(function) else { return };
    let [inputs, results] = signature.map(|types| types.into_iter().map(signless).collect::<Vec<_>>());
    rewriter.set_attr(function, "function_type", Attr::of_type(Type::function(function.context(), &inputs, &results)));
    if let Some(entry) = function.region(0).entry() {
        rewriter.set_location(function.location());
        rewriter.set_insertion_point(InsertionPoint::start(entry));
        entry.arguments().for_each(|argument| retype(rewriter, argument));
    }
}
