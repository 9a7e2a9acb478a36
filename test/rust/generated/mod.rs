//! Seeded random programs, on which the evaluator, the rules, the formats and compiled code must agree.
//!
//! `HLO_SEEDS=1000..5000` chooses other programs than the usual ones. A failure is cut down to the ops that show it,
//! and saved as an MLIR file with its inputs. `HLO_EXPORT=FOLDER` keeps to programs that XLA can check, and saves each
//! for `test/against_xla.py`.

mod chance;
mod compare;
mod generator;
mod layers;
mod loosen;
mod shrink;
mod steps;
mod ways;

use std::fs::{self, File};
use std::ops::Range;
use std::path::Path;

use hlo::{Context, Tensor, TensorFile};

use self::generator::{Program, generate};

const MOST_FAILURES: usize = 30;
const LAYER_EVERY: u64 = 17;

fn seeds() -> Range<u64> {
    let given = std::env::var("HLO_SEEDS").unwrap_or("0..1000".into());
    let (first, end) = given.split_once("..").expect("HLO_SEEDS has the form FIRST..END");
    first.parse().unwrap()..end.parse().unwrap()
}

fn save(path: &Path, tensors: &[Tensor]) {
    let keys: Vec<_> = (0..tensors.len()).map(|at| at.to_string()).collect();
    let named: Vec<_> = keys.iter().map(String::as_str).zip(tensors.iter().map(Tensor::view)).collect();
    TensorFile::write_npz(File::create(path).unwrap(), &named).unwrap();
}

fn export(context: &Context, program: &Program, stem: &Path) {
    let module = context.parse("generated.mlir", program.text.clone()).unwrap();
    fs::write(stem.with_extension("mlir"), format!("// {:?}\n{module}", program.tolerances)).unwrap();
    save(&stem.with_extension("npz"), &program.inputs);
    save(&stem.with_extension("results.npz"), &ways::evaluate(&module, &program.inputs).unwrap());
}

fn failure(context: &Context, seed: u64, folder: Option<&Path>) -> Option<String> {
    let is_layer = seed.is_multiple_of(LAYER_EVERY) && folder.is_none();
    let program = if is_layer { layers::generate(context, seed) } else { generate(context, seed, folder.is_some()) };
    let Some(first) = ways::check(context, &program, seed, None) else {
        export(context, &program, &folder?.join(seed.to_string()));
        return None;
    };
    let way = first.way;
    let again = |program: &Program| ways::check(context, program, seed, Some(way)).filter(|again| again.way == way);
    let small = shrink::shrink(context, program, |program| again(program).is_some());
    let (found, stem) = (again(&small).unwrap_or(first), Path::new(env!("CARGO_TARGET_TMPDIR")).join(seed.to_string()));
    fs::write(stem.with_extension("mlir"), format!("// {way}: {}\n{}", found.problem, found.text)).unwrap();
    save(&stem.with_extension("npz"), &small.inputs);
    Some(format!("{}.mlir: {way}: {}", stem.display(), found.problem))
}

#[test]
fn every_engine_agrees() {
    let folder = std::env::var_os("HLO_EXPORT").inspect(|folder| fs::create_dir_all(folder).unwrap());
    // A crash ends the process, and then this file names the seed.
    let progress = Path::new(env!("CARGO_TARGET_TMPDIR")).join(format!("running-{}", seeds().start));
    let mut context = Context::new();
    let failures = seeds().filter_map(|seed| {
        if seed.is_multiple_of(100) {
            context = Context::new();
        }
        fs::write(&progress, seed.to_string()).unwrap();
        failure(&context, seed, folder.as_deref().map(Path::new))
    });
    let failures: Vec<_> = failures.take(MOST_FAILURES).collect();
    assert!(failures.is_empty(), "{}", failures.join("\n"));
}
