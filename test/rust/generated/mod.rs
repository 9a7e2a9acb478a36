//! Seeded random programs, on which the evaluator, the rules and compiled code must agree.
//!
//! `HLO_SEEDS=1000..5000` chooses other programs than the usual ones. A failure is cut down to the fewest steps that
//! show it, and saved as an MLIR file.

mod families;
mod generator;

use std::ops::Range;

use hlo::{CompileOptions, Context, Module, Tensor};

use self::generator::{Program, generate};

const STEPS: usize = 12;

/// A way to run a program.
type Way<'a> = &'a dyn Fn() -> hlo::Result<Vec<Tensor>>;

fn seeds() -> Range<u64> {
    let given = std::env::var("HLO_SEEDS").unwrap_or("0..200".into());
    let (first, end) = given.split_once("..").expect("HLO_SEEDS has the form FIRST..END");
    first.parse().unwrap()..end.parse().unwrap()
}

fn options(threads: usize, fold: bool) -> CompileOptions {
    let mut options = CompileOptions::default();
    (options.threads, options.fold) = (threads, fold);
    options
}

/// All values are whole numbers that their type holds exactly, so every order of summation gives the same.
fn check(context: &Context, program: &Program) -> Result<(), String> {
    let inputs: Vec<_> = program.inputs.iter().map(Tensor::view).collect();
    let parse = |content: Vec<u8>| context.parse("generated.mlir", content);
    let evaluate = |module: &Module| module.interpreter(&options(1, false))?.call(&inputs);
    let module = parse(program.text.clone().into()).map_err(|error| error.to_string())?;
    let expected = evaluate(&module).map_err(|error| error.to_string())?;
    let transformed = || {
        let mut module = parse(module.to_json().into())?;
        module.run_passes("stablehlo-legalize-to-hlo,canonicalize,hlo-legalize-to-stablehlo")?;
        evaluate(&parse(module.to_bytecode()?)?)
    };
    let compiled = |threads, fold| module.compile_with(&options(threads, fold))?.call(&inputs);
    let ways: [(&str, Way); 3] = [
        ("compiled as it is, on one thread", &|| compiled(1, false)),
        ("simplified and compiled, on three threads", &|| compiled(3, true)),
        ("after JSON, MHLO, --canonicalize and bytecode", &transformed),
    ];
    for (way, run) in ways {
        let outcome =
            std::panic::catch_unwind(std::panic::AssertUnwindSafe(run)).map_err(|_| format!("{way}: panicked"))?;
        for (at, (actual, expected)) in
            outcome.map_err(|error| format!("{way}: {error}"))?.iter().zip(&expected).enumerate()
        {
            if actual.bytes() != expected.bytes() || actual.ty() != expected.ty() {
                hlo_runtime::Check::Equal
                    .apply(actual.view(), expected.view())
                    .map_err(|error| format!("{way}: result {at}: {error}"))?;
            }
        }
    }
    Ok(())
}

#[test]
fn every_engine_agrees() {
    let failures = seeds().filter_map(|seed| {
        let context = Context::new();
        let fails = |steps| {
            let program = generate(&context, seed, steps);
            check(&context, &program).err().map(|problem| (program.text, problem))
        };
        fails(STEPS)?;
        let (text, problem) = (1..=STEPS).find_map(fails)?;
        let path = format!("{}/seed{seed}.mlir", env!("CARGO_TARGET_TMPDIR"));
        std::fs::write(&path, text).unwrap();
        Some(format!("{path}: {problem}"))
    });
    let failures: Vec<_> = failures.take(10).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
