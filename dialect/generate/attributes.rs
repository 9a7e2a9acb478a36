//! A Rust enum or struct for each dialect attribute.

use itertools::Itertools;

use super::model::{Declarations, Enum, Struct};
use super::names::{camel_case, identifier};
use super::tables;

pub fn generate(all: &Declarations) -> String {
    let mut out = String::new();
    all.enums.iter().for_each(|each| enumeration(&mut out, each));
    all.structs.iter().for_each(|each| structure(&mut out, each));
    let table = |names: Vec<&String>| names.iter().map(|name| format!("&{name}::DEFINITION")).join(", ");
    let enums = table(all.enums.iter().map(|each| &each.name).collect());
    let structs = table(all.structs.iter().map(|each| &each.name).collect());
    emit!(out, "pub(crate) static ENUMS: &[&EnumDefinition] = &[{enums}];");
    emit!(out, "pub(crate) static STRUCTS: &[&StructDefinition] = &[{structs}];");
    out
}

fn enumeration(out: &mut String, Enum { name, mnemonic, summary, cases, dialects, bracketed }: &Enum) {
    let (flavors, bracketed) = (tables::flavors(dialects), tables::flavors(bracketed));
    let cases = cases.iter().map(|case| format!("{} {case:?}", camel_case(case))).join(", ");
    emit!(out, "enumeration!({name}, {summary:?}, {mnemonic:?}, {flavors}, {bracketed}, {cases});");
}

fn structure(out: &mut String, Struct { name, rust, mnemonic, summary, fields, dialects }: &Struct) {
    let (generics, default) = if name == rust { ("", ", Default") } else { ("<'c>", "") };
    emit!(out, "/// {summary}\n#[derive(Clone, Debug, PartialEq{default})]\npub struct {rust} {{");
    for field in fields {
        emit!(out, "    /// `{}`\n    pub {}: {},", field.name, identifier(&field.name), field.returned());
    }
    emit!(out, "}}\n\nimpl{generics} {rust} {{");
    emit!(out, "    pub(crate) const DEFINITION: StructDefinition = StructDefinition {{");
    emit!(out, "        mnemonic: {mnemonic:?},\n        flavors: {},", tables::flavors(dialects));
    emit!(out, "        fields: {},\n    }};\n}}\n", tables::attributes(fields));

    emit!(out, "impl<'c> FromAttr<'c> for {rust} {{\n    fn from_attr(attr: Attr<'c>) -> Option<Self> {{");
    emit!(out, "        let fields = Self::DEFINITION.fields_of(attr)?;\n        Some(Self {{");
    for field in fields {
        let ending = if field.is_required() { "?".into() } else { field.defaulting() };
        emit!(out, "            {}: field(fields, {:?}){ending},", identifier(&field.name), field.name);
    }
    emit!(out, "        }})\n    }}\n}}\n");

    let values = fields.iter().map(|field| match field.presence.as_str() {
        "Optional" => format!("self.{}.as_ref().map(|value| value as _)", identifier(&field.name)),
        _ => format!("Some(&self.{})", identifier(&field.name)),
    });
    emit!(out, "impl<'c> ToAttr<'c> for {rust} {{");
    emit!(out, "    fn to_attr(&self, _: &AttrKind, context: Context<'c>, flavor: Flavor) -> Attr<'c> {{");
    emit!(out, "        Self::DEFINITION.write(context, flavor, &[{}])\n    }}\n}}\n", values.format(", "));
}
