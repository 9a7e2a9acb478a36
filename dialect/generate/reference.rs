//! `docs/ops.md`.

use itertools::Itertools;

use super::model::{Attribute, Declarations, Group, Op};
use super::names::{identifier, snake_case};

const INTRODUCTION: &str = "\
# Op reference

This page is generated from `dialect/td/`. To refresh it, run `UPDATE_DOCS=1 cargo test -p hlo-test reference`.

An operand or result is a tensor with one of the listed classes of element, or a value of one of the other listed
classes. `…` marks a variadic group. Attributes are shown with the Rust type that a view returns. In a syntax template,
`$name` is an attribute, `@name` a directive, and `<? … ?>` an optional part. An op without one has the generic form.
";

pub fn generate(all: &Declarations) -> String {
    let mut out = String::from(INTRODUCTION);
    for (family, ops) in &all.ops.iter().chunk_by(|op| &op.family) {
        emit!(out, "\n## {family}");
        ops.sorted_by_key(|op| &op.mnemonic).for_each(|op| entry(&mut out, op));
    }
    emit!(out, "\n## Attributes\n\n| Mnemonic | Dialects | Meaning | Cases or fields |\n|---|---|---|---|");
    for each in &all.enums {
        let cases = each.cases.iter().map(|case| format!("`{case}`")).join(", ");
        emit!(out, "| `{}` | {} | {} | {cases} |", each.mnemonic, each.dialects.join(", "), each.summary);
    }
    for each in &all.structs {
        let fields = each.fields.iter().map(|field| format!("`{}`", field.name)).join(", ");
        emit!(out, "| `{}` | {} | {} | {fields} |", each.mnemonic, each.dialects.join(", "), each.summary);
    }
    out
}

fn entry(out: &mut String, op: &Op) {
    let names = op.dialects.iter().map(|dialect| format!("{dialect}.{}", op.mnemonic)).join(", ");
    emit!(out, "\n### {names}\n\n{}\n", op.summary);
    let mut item = |label: &str, text: String| {
        if !text.is_empty() {
            emit!(out, "- {label}: {text}");
        }
    };
    item("Name in 2020", op.formerly.iter().map(|name| format!("`mhlo.{name}`")).join(""));
    item("Operands", op.operands.iter().map(group).join("; "));
    item("Attributes", op.attributes.iter().map(attribute).join("; "));
    item("Regions", op.regions.iter().map(|region| name(&region.name, region.variadic)).join(", "));
    item("Results", op.results.iter().map(group).join("; "));
    item("Traits", op.traits.join(", "));
    if !op.syntax.is_empty() {
        let label = if op.syntax == op.mhlo_syntax { "Syntax" } else { "Syntax in StableHLO" };
        item(label, format!("`{}`", op.syntax.trim()));
    }
    item("Rust", format!("`ops::{}`, `Builder::{}`", op.name, identifier(&snake_case(&op.name))));
}

fn name(name: &str, variadic: bool) -> String {
    format!("`{name}`{}", if variadic { "…" } else { "" })
}

fn group(group: &Group) -> String {
    let notes = [
        group.rank.map(|rank| format!("rank {rank}")),
        (group.extent != "Any").then(|| format!("{} shape", group.extent.to_lowercase())),
        (group.arity == "Legacy").then(|| "in MHLO of 2020 only".into()),
    ];
    let notes = notes.iter().flatten().map(|note| format!(" ({note})")).join("");
    format!("{} {}{notes}", name(&group.name, !group.is_single()), group.classes.join(", "))
}

fn attribute(attribute: &Attribute) -> String {
    let note = match &attribute.fallback {
        Some(value) => format!(" ({value} by default)"),
        None if attribute.has_default() => " (has a default)".into(),
        None => String::new(),
    };
    format!("`{}: {}`{note}", attribute.name, attribute.returned().replace("<'c>", "").replace("'c ", ""))
}
