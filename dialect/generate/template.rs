//! Compiles a template of custom syntax into the `Step`s that the parser and the printer interpret.
//!
//! A template is the text that follows the op's name, exactly as it prints, with these holes:
//!
//! | Hole | Stands for |
//! |---|---|
//! | `$name` | the attribute of that name, without its type or its dialect prefix |
//! | `@name` | a `Directive`, which is written in Rust |
//! | `<? … ?>` | a part that is left out when its first hole is absent, empty or has its default |

use itertools::Itertools;

use super::model::Op;
use super::names::camel_case;

/// A Rust expression of type `&[Step]`.
pub fn compile(op: &Op, template: &str) -> String {
    let mut steps = vec![];
    let mut rest = template;
    while !rest.is_empty() {
        if let Some(inner) = rest.strip_prefix("<?") {
            let (group, after) = inner.split_once("?>").unwrap_or_else(|| panic!("{}: `<?` is not closed", op.name));
            steps.push(format!("Step::Optional({})", compile(op, group)));
            rest = after;
        } else if let Some(hole) = rest.strip_prefix('$') {
            let (name, after) = split_word(hole);
            let slot = op.attributes.iter().position(|attribute| attribute.name == name);
            let slot = slot.unwrap_or_else(|| panic!("{} has no attribute `{name}`", op.name));
            steps.push(format!("Step::Attribute({slot})"));
            rest = after;
        } else if let Some(hole) = rest.strip_prefix('@') {
            let (name, after) = split_word(hole);
            steps.push(format!("Step::Directive(Directive::{})", camel_case(name)));
            rest = after;
        } else {
            let end = ["<?", "$", "@"].iter().filter_map(|mark| rest.find(mark)).min().unwrap_or(rest.len());
            let (text, after) = rest.split_at(end);
            steps.push(format!("Step::Text({text:?}, &{:?})", tokens(text)));
            rest = after;
        }
    }
    format!("&[{}]", steps.iter().join(", "))
}

fn split_word(text: &str) -> (&str, &str) {
    text.split_at(text.find(|letter: char| !letter.is_alphanumeric() && letter != '_').unwrap_or(text.len()))
}

fn tokens(text: &str) -> Vec<&str> {
    let mut tokens = vec![];
    let mut rest = text.trim_start();
    while !rest.is_empty() {
        let length = if rest.starts_with("->") { 2 } else { split_word(rest).0.len().max(1) };
        tokens.push(&rest[..length]);
        rest = rest[length..].trim_start();
    }
    tokens
}
