// Builds a function with a loop and a reduction, in a melior context of the caller's.
#![allow(missing_docs, reason = "rustdoc includes this file as an example, where it can have no crate comment")]

use hlo_bridge::{InsertionPoint, Location, OwnedOp, Rewriter, Type};
use hlo_dialect::{Builder, ComparisonDirection, Flavor, Result};

fn main() -> Result<()> {
    let melior = melior::Context::new();
    hlo_dialect::load(&melior);
    let context = (&melior).into();

    let module = OwnedOp::module(Location::unknown(context));
    let b = Builder::new(&Rewriter::new(context), Flavor::Stablehlo);
    b.set_insertion_point(InsertionPoint::End(module.region(0).block()));

    // The row sums of a matrix that has been squared three times.
    let matrix = Type::tensor(&[4, 4], Type::f32(context));
    b.function("main", &[matrix], |b, inputs| {
        let counter = Type::tensor(&[], Type::int(context, 32));
        let state = b.while_(
            &[b.splat(counter, 0.0)?, inputs[0]],
            |b, state| Ok(vec![b.compare(state[0], b.splat(counter, 3.0)?, ComparisonDirection::Lt)?]),
            |b, state| Ok(vec![b.add(state[0], b.splat(counter, 1.0)?)?, b.dot(state[1], state[1])?]),
        )?;

        // An op that breaks a constraint is not built, and the error names the constraint.
        let refusal = b.transpose(state[1], &[0, 0]).unwrap_err();
        assert_eq!(refusal.constraint, "transpose_c2");

        let zero = b.splat(matrix.with_shape(&[]), 0.0)?;
        b.reduce(&[state[1]], &[zero], &[1], |b, pair| Ok(vec![b.add(pair[0], pair[1])?]))
    })?;

    println!("{}", module.op());
    Ok(())
}
