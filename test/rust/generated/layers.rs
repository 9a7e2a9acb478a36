//! Programs in the forms that tuning looks for, which random steps would seldom reach.
//!
//! A line `// $A,$B: 1,2 3,4` of a template lists the choices for its placeholders.

use hlo::{Context, TensorSpec};

use super::chance::{Chance, Data};
use super::compare::Tolerance;
use super::generator::{Program, SMALL};

const TEMPLATES: [&str; 9] = [
    include_str!("layers/attention.in"),
    include_str!("layers/bytes.in"),
    include_str!("layers/cache.in"),
    include_str!("layers/holes.in"),
    include_str!("layers/narrow.in"),
    include_str!("layers/nibbles.in"),
    include_str!("layers/tiles.in"),
    include_str!("layers/updates.in"),
    include_str!("layers/winograd.in"),
];

pub fn generate(context: &Context, seed: u64) -> Program {
    let mut chance = Chance::new(seed);
    let (template, mut pairs) = (chance.among(&TEMPLATES), vec![]);
    for (names, choices) in template.lines().filter_map(|line| line.strip_prefix("// $")?.split_once(": ")) {
        let values = chance.among(&choices.split(' ').collect::<Vec<_>>());
        pairs.extend(names.split(",$").zip(values.split(',')));
    }
    pairs.sort_by_key(|pair| std::cmp::Reverse(pair.0.len()));
    let text = pairs.iter().fold(template.to_owned(), |text, (name, value)| text.replace(&format!("${name}"), value));
    let signature = context.parse("layer.mlir", text.clone()).unwrap().signature(None).unwrap();
    let input = |spec: &TensorSpec| {
        let data = if spec.element.is_integer() && spec.element.bits() <= 8 { Data::Edges } else { SMALL };
        chance.tensor(spec.static_type().unwrap(), data, 1009)
    };
    let tolerance = if template.contains("It rounds.") { Tolerance::Scaled } else { Tolerance::Exact };
    Program {
        text,
        inputs: signature.inputs.iter().map(input).collect(),
        tolerances: vec![tolerance; signature.outputs.len()],
    }
}
