//! The declarations of `td/` as plain data. `td/base.td` describes each field.

use std::error::Error;

use tblgen::TableGenParser;
use tblgen::record::Record;

use super::names::snake_case;

type Result<T> = std::result::Result<T, Box<dyn Error>>;

pub struct Declarations {
    pub ops: Vec<Op>,
    pub enums: Vec<Enum>,
    pub structs: Vec<Struct>,
}

pub struct Op {
    pub name: String,
    pub family: String,
    pub summary: String,
    pub mnemonic: String,
    pub formerly: Option<String>,
    pub dialects: Vec<String>,
    pub operands: Vec<Group>,
    pub results: Vec<Group>,
    pub attributes: Vec<Attribute>,
    pub regions: Vec<Region>,
    pub traits: Vec<String>,
    pub segmented: bool,
    pub typing: String,
    pub syntax: String,
    pub mhlo_syntax: String,
}

/// One operand or result, or a variadic run of them.
pub struct Group {
    pub name: String,
    pub classes: Vec<String>,
    pub rank: Option<usize>,
    pub extent: String,
    pub arity: String,
}

/// An attribute of an op, or a field of a structure.
pub struct Attribute {
    pub name: String,
    pub kind: String,
    pub rust: String,
    pub argument: String,
    pub presence: String,
    pub fallback: Option<String>,
    pub minimum: Option<i64>,
    pub discardable: Vec<String>,
    pub required: Vec<String>,
    pub formerly: Option<String>,
}

pub struct Region {
    pub name: String,
    pub rule: String,
    pub source: Option<String>,
    pub variadic: bool,
}

pub struct Enum {
    pub name: String,
    pub mnemonic: String,
    pub summary: String,
    pub cases: Vec<String>,
    pub dialects: Vec<String>,
    pub bracketed: Vec<String>,
}

pub struct Struct {
    pub name: String,
    /// The name with its lifetime, if it has one.
    pub rust: String,
    pub mnemonic: String,
    pub summary: String,
    pub fields: Vec<Attribute>,
    pub dialects: Vec<String>,
}

impl Group {
    pub fn is_single(&self) -> bool {
        self.arity == "One"
    }
}

impl Attribute {
    pub fn is_required(&self) -> bool {
        self.presence == "Required"
    }

    pub fn has_default(&self) -> bool {
        matches!(self.presence.as_str(), "Default" | "Filled")
    }

    /// The call that turns an `Option` of the attribute's value into what a view returns.
    pub fn defaulting(&self) -> String {
        match &self.fallback {
            Some(value) => format!(".unwrap_or({value})"),
            None if self.has_default() => ".unwrap_or_default()".into(),
            None => String::new(),
        }
    }

    pub fn returned(&self) -> String {
        if self.presence == "Optional" { format!("Option<{}>", self.rust) } else { self.rust.clone() }
    }
}

/// Reads `all.td` in `directory`. Records keep the order in which they are declared.
pub fn read(directory: &str) -> Result<Declarations> {
    let keeper = TableGenParser::new().add_include_directory(directory).add_source("include \"all.td\"")?.parse()?;
    let mut records: Vec<Record> = keeper.defs().map(|(_, record)| record).collect();
    records.sort_by_key(|record| record.id());
    let mut all = Declarations { ops: vec![], enums: vec![], structs: vec![] };
    let mut family = String::new();
    for record in records {
        if record.subclass_of("Family") {
            family = text(record, "family")?;
        } else if record.subclass_of("Op") {
            all.ops.push(op(record, &family)?);
        } else if record.subclass_of("Enum") {
            all.enums.push(enumeration(record)?);
        } else if record.subclass_of("Struct") {
            all.structs.push(structure(record)?);
        }
    }
    Ok(all)
}

fn op(record: Record, family: &str) -> Result<Op> {
    let name = record.name()?.to_owned();
    let dialects = names(record, "dialects")?;
    let snake = snake_case(&name);
    let unprefixed = snake.strip_prefix(&format!("{}_", dialects[0])).unwrap_or(&snake);
    let syntax = text(record, "syntax")?;
    Ok(Op {
        family: family.into(),
        summary: text(record, "summary")?,
        mnemonic: non_empty(record, "mnemonic")?.unwrap_or(unprefixed.into()),
        formerly: non_empty(record, "formerly")?,
        operands: members(record, "arguments", "Of", group)?,
        results: members(record, "results", "Of", group)?,
        attributes: members(record, "arguments", "Attr", attribute)?,
        regions: members(record, "arguments", "Region", region)?,
        traits: names(record, "traits")?,
        segmented: record.bit_value("segmented")?,
        typing: text(record, "typing")?,
        mhlo_syntax: if record.is_value_unset("mhlo_syntax") { syntax.clone() } else { text(record, "mhlo_syntax")? },
        syntax,
        dialects,
        name,
    })
}

fn group(name: String, record: Record) -> Result<Group> {
    Ok(Group {
        name,
        classes: names(record, "classes")?,
        rank: record.int_value("rank")?.try_into().ok(),
        extent: text(record, "extent")?,
        arity: text(record, "arity")?,
    })
}

fn attribute(name: String, record: Record) -> Result<Attribute> {
    Ok(Attribute {
        name,
        kind: text(record, "kind")?,
        rust: text(record, "rust")?,
        argument: text(record, "argument")?,
        presence: text(record, "presence")?,
        fallback: non_empty(record, "fallback")?,
        minimum: text(record, "minimum")?.parse().ok(),
        discardable: names(record, "discardable")?,
        required: names(record, "required")?,
        formerly: non_empty(record, "formerly")?,
    })
}

fn region(name: String, record: Record) -> Result<Region> {
    let variadic = record.bit_value("variadic")?;
    Ok(Region { name, rule: text(record, "rule")?, source: non_empty(record, "source")?, variadic })
}

fn enumeration(record: Record) -> Result<Enum> {
    Ok(Enum {
        name: record.name()?.into(),
        mnemonic: text(record, "mnemonic")?,
        summary: text(record, "summary")?,
        cases: record.list_of_strings_value("cases")?.into_iter().map(String::from).collect(),
        dialects: names(record, "dialects")?,
        bracketed: names(record, "bracketed")?,
    })
}

fn structure(record: Record) -> Result<Struct> {
    Ok(Struct {
        name: record.name()?.into(),
        rust: text(record, "rust")?,
        mnemonic: text(record, "mnemonic")?,
        summary: text(record, "summary")?,
        fields: members(record, "fields", "Attr", attribute)?,
        dialects: names(record, "dialects")?,
    })
}

/// The arguments of a dag that belong to `class`.
fn members<T>(record: Record, field: &str, class: &str, read: fn(String, Record) -> Result<T>) -> Result<Vec<T>> {
    let dag = record.dag_value(field)?;
    let mut members = vec![];
    for index in 0..dag.num_args() {
        let unnamed = || format!("argument {index} of {}.{field} needs a name", record.name().unwrap_or_default());
        let (name, value) = dag.name(index).zip(dag.get(index)).ok_or_else(unnamed)?;
        let member = Record::try_from(value)?;
        if member.subclass_of(class) {
            members.push(read(name.into(), member)?);
        }
    }
    Ok(members)
}

fn text(record: Record, field: &str) -> Result<String> {
    Ok(record.str_value(field)?.into())
}

fn non_empty(record: Record, field: &str) -> Result<Option<String>> {
    Ok(Some(text(record, field)?).filter(|text| !text.is_empty()))
}

fn names(record: Record, field: &str) -> Result<Vec<String>> {
    record.list_of_defs_value(field)?.into_iter().map(|item| Ok(item.name()?.into())).collect()
}
