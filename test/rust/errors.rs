//! Each refusal reaches a user of the library with its kind. `faults` has the bugs.

use hlo::ErrorKind::{self, CheckFailed, Invalid, OutOfResources, Unsupported};
use hlo::{CompileOptions, Context, ElementType, Error, Result};

fn compiled(text: &str) -> Result<()> {
    Context::new().parse("a.mlir", text)?.compile()?.call(&[]).map(drop)
}

fn interpreted(text: &str) -> Result<()> {
    Context::new().parse("a.mlir", text)?.interpreter(&CompileOptions::default())?.call(&[]).map(drop)
}

#[track_caller]
fn expect(outcome: Result<()>, kind: ErrorKind, words: &str) {
    let error = outcome.unwrap_err();
    assert!(error.kind == kind && error.message.contains(words) && error.location.is_some(), "{error:?}");
}

fn main_of(body: &str) -> String {
    format!("func.func @main() {{ %x = stablehlo.constant dense<1.0> : tensor<2xf32>\n{body}\nreturn }}")
}

#[track_caller]
fn expect_of_both(body: &str, kind: ErrorKind, words: &str) {
    expect(compiled(&main_of(body)), kind, words);
    expect(interpreted(&main_of(body)), kind, words);
}

#[test]
fn wrong_programs_are_invalid() {
    expect_of_both("%y = stablehlo.negate", Invalid, "");
    expect_of_both("%y = stablehlo.reverse %x, dims = [1] : tensor<2xf32>", Invalid, "reverse_c3");
    let misuse = "stablehlo.custom_call @check.eq(%x) {has_side_effect = true} : (tensor<2xf32>) -> ()";
    expect_of_both(misuse, Invalid, "do not fit `check.eq`");
}

#[test]
fn valid_programs_that_cannot_run_are_unsupported() {
    let unknown = "stablehlo.custom_call @mine() {has_side_effect = true} : () -> ()";
    expect_of_both(unknown, Unsupported, "unknown custom call");
    let serialized = r#"check.expect_serialized_eq %x, probe_id = "probe" : tensor<2xf32>"#;
    expect(compiled(&main_of(serialized)), Unsupported, "has no lowering");
    expect(interpreted(&main_of(serialized)), Unsupported, "cannot be run");
    expect(compiled(&main_of("call @main() : () -> ()")), Unsupported, "is recursive");
    let unranked = "func.func @main(%x: tensor<*xf32>) -> tensor<*xf32> { return %x : tensor<*xf32> }";
    expect(compiled(unranked), Unsupported, "rank is unknown");
    expect(compiled(r#"{"version": 99, "functions": []}"#), Unsupported, "version 99");
    expect(compiled("GGUF"), Unsupported, "holds weights and no program");
    expect(Context::new().parse("a", b"ML\xefR\x0dStableHLO_v9.0.0\0").map(drop), Unsupported, "is newer");
}

#[test]
fn a_kind_survives_the_pass_manager() -> Result<()> {
    let context = Context::new();
    let mut module = context.parse("a.mlir", main_of("call @main() : () -> ()"))?;
    expect(module.run_passes("hlo-to-llvm"), Unsupported, "is recursive");
    Ok(())
}

#[test]
fn a_stated_limit_is_out_of_resources() {
    expect(interpreted(&main_of("call @main() : () -> ()")), OutOfResources, "calls nest more than");
    let doubling = (0..30).map(|at| {
        format!("func.func private @f{}() {{ call @f{at}() : () -> () call @f{at}() : () -> () return }}\n", at + 1)
    });
    let text = main_of("call @f30() : () -> ()") + "func.func private @f0() { return }" + &String::from_iter(doubling);
    expect(compiled(&text), OutOfResources, "once its calls are inlined");
    expect(compiled(&"(".repeat(100_000)), OutOfResources, "brackets nest");
    let ty = format!("tensor<{}f32>", "2x".repeat(31));
    expect(compiled(&format!("func.func @main(%x: {ty}) {{ return }}")), OutOfResources, "sizes are not 1");
    expect(
        compiled(&format!("module attributes {{mhlo.num_replicas = 5000}} {{ {} }}", main_of(""))),
        OutOfResources,
        "4096",
    );
}

#[test]
fn a_false_check_has_its_own_kind() {
    expect_of_both("check.expect_eq_const %x, dense<2.0> : tensor<2xf32>", CheckFailed, "got 1");
}

#[test]
fn the_error_of_a_builder_converts() {
    let context = Context::new();
    let mut broken = None;
    let built = context.build("main", [context.tensor_type(ElementType::F32, &[2])], |b, [x]| {
        Ok([b.reverse(x, &[1]).inspect_err(|error| broken = Some(error.clone()))?])
    });
    let convert = |outcome: hlo::ir::Result<()>| -> Result<(), Error> { Ok(outcome?) };
    let error = convert(Err(broken.unwrap())).unwrap_err();
    assert_eq!((error.kind, &error.message), (Invalid, &built.unwrap_err().message));
}
