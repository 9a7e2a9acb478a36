//! `Kind`, and the table of `Definition`s that registration, verification and syntax interpret.

use itertools::Itertools;

use super::model::{Attribute, Group, Op, Region};
use super::names::camel_case;
use super::template;

pub fn generate(ops: &[Op]) -> String {
    let mut out = String::new();
    emit!(out, "/// What an op means. StableHLO and MHLO share the kinds of the ops that they both have.");
    emit!(
        out,
        "#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]\n#[non_exhaustive]\npub enum Kind {{"
    );
    for op in ops {
        emit!(out, "    /// {}\n    {},", op.summary.replace('[', "\\["), op.name);
    }
    emit!(out, "}}\n\npub(crate) static DEFINITIONS: [Definition; {}] = [", ops.len());
    for op in ops {
        definition(&mut out, op);
    }
    emit!(out, "];");
    out
}

fn definition(out: &mut String, op: &Op) {
    emit!(out, "    Definition {{");
    emit!(out, "        kind: Kind::{},", op.name);
    emit!(out, "        mnemonic: {:?},\n        formerly: {:?},", op.mnemonic, op.formerly);
    emit!(out, "        flavors: {},", flavors(&op.dialects));
    emit!(out, "        operands: &[{}],", op.operands.iter().map(group).join(", "));
    emit!(out, "        results: &[{}],", op.results.iter().map(group).join(", "));
    emit!(out, "        attributes: {},", attributes(&op.attributes));
    emit!(out, "        regions: &[{}],", op.regions.iter().map(|each| region(op, each)).join(", "));
    emit!(out, "        traits: {},", union("Traits", &op.traits));
    emit!(out, "        segmented: {},\n        typing: Typing::{},", op.segmented, op.typing);
    emit!(out, "        syntax: {},", template::compile(op, &op.syntax));
    emit!(out, "        mhlo_syntax: {},", template::compile(op, &op.mhlo_syntax));
    emit!(out, "    }},");
}

pub fn flavors(dialects: &[String]) -> String {
    format!("&[{}]", dialects.iter().map(|dialect| format!("Flavor::{}", camel_case(dialect))).join(", "))
}

pub fn attributes(attributes: &[Attribute]) -> String {
    format!("&[{}]", attributes.iter().map(attribute).join(", "))
}

fn attribute(attribute: &Attribute) -> String {
    let Attribute { name, kind, presence, minimum, formerly, .. } = attribute;
    let rust = attribute.rust.replace("'c", "'_");
    let is_default = match &attribute.fallback {
        Some(value) => format!("|attr| <{rust}>::from_attr(attr) == Some({value})"),
        None if attribute.has_default() => format!("|attr| <{rust}>::from_attr(attr) == Some(Default::default())"),
        None => "never".into(),
    };
    let (discardable, required) = (flavors(&attribute.discardable), flavors(&attribute.required));
    format!(
        "AttrDefinition {{ name: {name:?}, kind: AttrKind::{kind}, presence: Presence::{presence}, \
         minimum: {minimum:?}, formerly: {formerly:?}, discardable: {discardable}, required: {required}, \
         is_default: {is_default} }}"
    )
}

fn group(Group { name, classes, rank, extent, arity }: &Group) -> String {
    let classes = union("Classes", classes);
    format!(
        "Group {{ name: {name:?}, classes: {classes}, rank: {rank:?}, extent: Extent::{extent}, arity: Arity::{arity} }}"
    )
}

fn region(op: &Op, Region { name, rule, source, variadic }: &Region) -> String {
    let source = source.as_ref().map_or(String::new(), |source| {
        let group = op.operands.iter().position(|group| group.name == *source);
        format!("({})", group.unwrap_or_else(|| panic!("{} has no operand `{source}`", op.name)))
    });
    format!("RegionDefinition {{ name: {name:?}, arguments: Arguments::{rule}{source}, variadic: {variadic} }}")
}

fn union(set: &str, members: &[String]) -> String {
    if members.is_empty() {
        return format!("{set}(0)");
    }
    format!("{set}({})", members.iter().map(|member| format!("{set}::{}.0", member.to_uppercase())).join(" | "))
}
