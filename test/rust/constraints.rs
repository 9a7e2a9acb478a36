//! What the verifier says about the ill-formed programs of the lit suite, and about worse ones made from them.

use std::fs;
use std::path::Path;

use hlo_bridge::{Context, OwnedOp, Source};

const FAMILIES: [&str; 10] = [
    "collective",
    "contraction",
    "control_flow",
    "elementwise",
    "indexing",
    "linear_algebra",
    "quantized",
    "random",
    "reduction",
    "shape",
];

fn programs(family: &str) -> Vec<String> {
    let path = Path::new(env!("CARGO_MANIFEST_DIR")).join(format!("hlo-opt/verify/{family}.mlir"));
    fs::read_to_string(path).unwrap().split("// -----").map(String::from).collect()
}

fn errors(context: &melior::Context, program: &str) -> Vec<String> {
    let context = Context::from(context);
    let (_, errors) = context.capture_errors(|| OwnedOp::parse(context, &Source::new("test", program), true).is_ok());
    errors.into_iter().map(|error| error.message).collect()
}

fn context() -> melior::Context {
    let context = melior::Context::new();
    hlo_dialect::load(&context);
    context
}

#[test]
fn messages_give_the_values_and_the_constraint() {
    let context = context();
    for family in FAMILIES {
        let messages: Vec<_> = programs(family).iter().flat_map(|program| errors(&context, program)).collect();
        insta::assert_snapshot!(family, messages.join("\n"));
    }
}

/// The program with one of the integers in its attributes replaced, for each of them.
fn mutations(program: &str, extreme: i64) -> impl Iterator<Item = String> {
    program.match_indices(|letter: char| letter.is_ascii_digit()).filter_map(move |(start, _)| {
        let (before, rest) = program.split_at(start);
        let after = rest.trim_start_matches(|letter: char| letter.is_ascii_digit());
        let stands_alone = before.ends_with([' ', '[']) && after.starts_with([',', ']', '>', '}', ' ']);
        stands_alone.then(|| format!("{before}{extreme}{after}"))
    })
}

#[test]
fn extreme_attributes_never_panic() {
    let (context, mut tried) = (context(), 0);
    for program in FAMILIES.into_iter().flat_map(programs) {
        for mutant in [i64::MIN, -1, 0, 1, 2, i64::MAX].into_iter().flat_map(|extreme| mutations(&program, extreme)) {
            let messages = errors(&context, &mutant);
            assert!(messages.iter().all(|message| !message.contains("internal error")), "{messages:?} from {mutant}");
            tried += 1;
        }
    }
    assert!(tried > 1000, "only {tried} programs were tried");
}
