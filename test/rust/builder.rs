//! The typed builder, and the views of what it builds.

use hlo_bridge::{InsertionPoint, Location, OwnedOp, Rewriter, Type, Value};
use hlo_dialect::builder::{AllReduceOptions, DotOptions, SortOptions};
use hlo_dialect::{Builder, ComparisonDirection, Flavor, Kind, Precision, ReplicaGroups, Result, ops};

/// The text of a verified function of a 2x3 matrix.
fn build(flavor: Flavor, body: impl for<'c> FnOnce(&Builder<'c>, Value<'c>) -> Result<Vec<Value<'c>>>) -> String {
    let melior = melior::Context::new();
    hlo_dialect::load(&melior);
    let context = (&melior).into();
    let module = OwnedOp::module(Location::unknown(context));
    let b = Builder::new(&Rewriter::new(context), flavor);
    b.set_insertion_point(InsertionPoint::End(module.region(0).block()));
    b.function("main", &[Type::tensor(&[2, 3], Type::f32(context))], |b, inputs| body(b, inputs[0])).unwrap();
    module.verify().unwrap();
    module.to_string()
}

fn contraction<'c>(b: &Builder<'c>, x: Value<'c>) -> Result<Vec<Value<'c>>> {
    let options = DotOptions {
        precision_config: Some(&[Precision::Highest, Precision::Default]),
        element_type: Some(Type::f64(b.context())),
        ..Default::default()
    };
    let product = b.dot_with(x, b.transpose(x, &[1, 0])?, options)?;
    Ok(vec![b.chlo_erf(b.convert(product, x.ty().element())?)?])
}

#[test]
fn spells_attributes_in_each_dialect() {
    insta::assert_snapshot!(build(Flavor::Stablehlo, contraction) + &build(Flavor::Mhlo, contraction));
}

#[test]
fn gives_regions_their_arguments() {
    insta::assert_snapshot!(build(Flavor::Stablehlo, |b, x| {
        let index = b.splat(Type::tensor(&[], Type::int(b.context(), 32)), 1.0)?;
        let positions = b.iota(1, x.ty().with_element(index.ty().element()))?;
        let sorted = b.sort_with(
            &[x, positions],
            |b, pairs| Ok(vec![b.compare(pairs[0], pairs[1], ComparisonDirection::Gt)?]),
            SortOptions { is_stable: Some(true), ..Default::default() },
        )?;
        let chosen = b.case(index, 2, |b, branch| Ok(vec![if branch == 0 { x } else { b.negate(sorted[0])? }]))?;
        let carry = b.splat(x.ty().with_shape(&[3]), 0.0)?;
        let sums = b.chlo_scan(&chosen, &[carry], 0, |b, step| Ok(vec![b.add(step[0], step[1])?; 2]))?;
        b.all_reduce_with(
            &sums[..1],
            ReplicaGroups::Lists(vec![vec![0, 1], vec![2]]),
            |b, pair| Ok(vec![b.maximum(pair[0], pair[1])?]),
            AllReduceOptions { use_global_device_ids: Some(false), ..Default::default() },
        )
    }));
}

#[test]
fn a_refused_op_leaves_nothing_behind() {
    let mut refusals = String::new();
    let text = build(Flavor::Stablehlo, |b, x| {
        let outcomes = [
            b.transpose(x, &[0, 2]).map(drop),
            b.not(x).map(drop),
            b.concatenate(&[x, x], -1).map(drop),
            b.reduce_precision(x, 1 << 40, 2).map(drop),
            b.map(&[x], &[0, 1], |b, scalars| Ok(vec![b.popcnt(b.negate(scalars[0])?)?])).map(drop),
            b.start(Kind::Transpose).operands(&[x]).build().map(drop),
            b.splat(Type::unranked_tensor(x.ty().element()), 0.0).map(drop),
        ];
        refusals = outcomes.map(|outcome| format!("{}\n", outcome.unwrap_err())).concat();
        Ok(vec![x])
    });
    assert!(!text.contains("stablehlo."), "{text}");
    insta::assert_snapshot!(refusals);
}

#[test]
fn views_read_the_same_after_a_change_of_dialect() {
    build(Flavor::Mhlo, |b, x| {
        let old = ops::Slice::defined_by(b.slice(x, &[0, 1], &[2, 3], &[1, 2])?).unwrap();
        let new = ops::Slice::of(b.with_flavor(Flavor::Stablehlo).rebuild(old.op(), &[x], None)?).unwrap();
        assert_eq!([old.name(), new.name()], ["mhlo.slice", "stablehlo.slice"]);
        assert!(old.attr("strides").unwrap().is_dense() && !new.attr("strides").unwrap().is_dense());
        assert_eq!([old.strides(), new.strides()], [[1, 2]; 2]);
        assert_eq!(new.result().ty().shape(), Some(&[2, 1][..]));
        Ok(vec![new.result()])
    });
}

#[test]
fn a_context_without_the_dialects_is_refused() {
    let melior = melior::Context::new();
    let b = Builder::new(&Rewriter::new((&melior).into()), Flavor::Stablehlo);
    assert_eq!(b.replica_id().unwrap_err().constraint, "dialect");
}
