//! The bytes of `jax.export.export(…).serialize()`: a FlatBuffer around a portable artifact.
//!
//! The artifact's `main` takes a platform index if there are several platforms, then a token for each ordered effect,
//! then only the arguments that the function uses. It is loaded with the Python function's arguments, for the CPU.

use hlo_base::file::Content;
use hlo_base::{Error, Result, ensure};
use hlo_bridge::{Attr, Context, DYNAMIC, Type};
use hlo_dialect::entry::{entry, mark_from_xla};
use hlo_dialect::upstream::Function;
use itertools::Itertools;

use super::arguments::{Argument, rearrange};
use crate::{Input, Program, Weights, is_bytecode};

// Fields of the table `Exported`.
const IN_TREE: usize = 2;
const IN_AVALS: usize = 3;
const PLATFORMS: usize = 9;
const MODULE: usize = 13;
const KEPT_ARGUMENTS: usize = 15;
const UNIQUE_AVALS: usize = 19;
const IN_AVAL_INDICES: usize = 22;
// Fields of the table `PyTreeDef`, whose kind is 0 for a leaf.
const KIND: usize = 0;
const CHILDREN: usize = 1;
const CHILD_NAMES: usize = 2;
// Fields of the table `AbstractValue`.
const SHAPE: usize = 1;
const DTYPE: usize = 2;

/// The element type for each value of the enum `DType`, and the dimension that a random key adds.
#[rustfmt::skip]
const DTYPES: [(&str, Option<i64>); 30] = [
    ("i1", None), ("i8", None), ("i16", None), ("i32", None), ("i64", None),
    ("ui8", None), ("ui16", None), ("ui32", None), ("ui64", None),
    ("f16", None), ("f32", None), ("f64", None), ("complex<f32>", None), ("complex<f64>", None),
    ("bf16", None), ("i4", None), ("ui4", None),
    ("f8E4M3B11FNUZ", None), ("f8E4M3FN", None), ("f8E4M3FNUZ", None), ("f8E5M2", None), ("f8E5M2FNUZ", None),
    ("i1", None), ("f8E4M3", None), ("f8E3M4", None), ("f8E8M0FNU", None), ("f4E2M1FN", None),
    ("ui32", Some(2)), ("ui32", Some(4)), ("ui32", Some(4)),
];

/// A place in a FlatBuffer. Reading outside the buffer gives `None`.
#[derive(Clone, Copy)]
struct Cursor<'a> {
    buffer: &'a [u8],
    at: usize,
}

impl<'a> Cursor<'a> {
    fn root(buffer: &'a [u8]) -> Option<Self> {
        Self { buffer, at: 0 }.follow()
    }

    fn offset(self, by: isize) -> Option<Self> {
        Some(Self { at: self.at.checked_add_signed(by)?, ..self })
    }

    fn integer(self, bytes: usize) -> Option<usize> {
        Some(self.buffer.get(self.at..)?.get(..bytes)?.iter().rev().fold(0, |value, &byte| value << 8 | byte as usize))
    }

    fn follow(self) -> Option<Self> {
        self.offset(self.integer(4)? as isize)
    }

    /// A field of this table, unless it has its default.
    fn field(self, slot: usize) -> Option<Self> {
        let layout = self.offset(-(self.integer(4)? as i32 as isize))?;
        let entry = Some(4 + 2 * slot).filter(|&entry| Some(entry) < layout.integer(2))?;
        self.offset(layout.offset(entry as isize)?.integer(2).filter(|&offset| offset != 0)? as isize)
    }

    /// The items, each `size` bytes long, of the vector that this refers to.
    fn items(self, size: usize) -> Option<Vec<Self>> {
        let vector = self.follow()?;
        let end = Some(vector.at + 4 + vector.integer(4)? * size).filter(|&end| end <= self.buffer.len())?;
        Some((vector.at + 4..end).step_by(size).map(|at| Self { at, ..self }).collect())
    }

    /// The string or vector of bytes that this refers to.
    fn bytes(self) -> Option<&'a [u8]> {
        let vector = self.follow()?;
        self.buffer.get(vector.at + 4..)?.get(..vector.integer(4)?)
    }

    fn list<T>(self, slot: usize, size: usize, item: impl Fn(Self) -> Option<T>) -> Option<Vec<T>> {
        self.field(slot).map_or(Some(vec![]), |field| field.items(size)?.into_iter().map(item).collect())
    }
}

fn artifact(bytes: &[u8]) -> Option<&[u8]> {
    Cursor::root(bytes)?.field(MODULE)?.bytes().filter(|artifact| is_bytecode(artifact))
}

pub fn is_export(bytes: &[u8]) -> bool {
    artifact(bytes).is_some()
}

/// The abstract value of each argument of the Python function. Newer exports keep equal ones once.
fn abstract_values(export: Cursor<'_>) -> Option<Vec<Cursor<'_>>> {
    let unique = export.list(UNIQUE_AVALS, 4, Cursor::follow)?;
    match unique.is_empty() {
        true => export.list(IN_AVALS, 4, Cursor::follow),
        false => export.list(IN_AVAL_INDICES, 4, |index| unique.get(index.integer(4)?).copied()),
    }
}

/// The path to each flattened argument in `(args, kwargs)`, such as `[0][1]['bias']`.
fn paths(export: Cursor<'_>) -> Option<Vec<String>> {
    let (mut leaves, mut pending) = (vec![], vec![(export.field(IN_TREE)?.follow()?, String::new())]);
    // A corrupt tree may share its nodes, and so be far larger than the file.
    let mut budget = export.buffer.len().saturating_mul(64);
    while let Some((node, path)) = pending.pop() {
        let names = node.list(CHILD_NAMES, 4, |name| Some(String::from_utf8_lossy(name.bytes()?)))?;
        for (at, child) in node.list(CHILDREN, 4, Cursor::follow)?.into_iter().enumerate().rev() {
            let path = names.get(at).map_or_else(|| format!("{path}[{at}]"), |name| format!("{path}['{name}']"));
            budget = budget.checked_sub(path.len())?;
            pending.push((child, path));
        }
        leaves.extend(node.field(KIND).is_none_or(|kind| kind.integer(1) == Some(0)).then_some(path));
    }
    Some(leaves)
}

/// The name of an argument that the artifact lacks, so that a weights file can still bind it: `arg1['bias']` or a
/// keyword. A positional argument that is no container gets none.
fn dropped_name(path: &str) -> Option<String> {
    match path.strip_prefix("[0][") {
        Some(rest) => rest.split_once("][").map(|(position, rest)| format!("arg{position}[{rest}")),
        None => Some(path.strip_prefix("[1]['")?.replacen("']", "", 1)),
    }
}

fn tensor_type<'c>(context: Context<'c>, value: Cursor<'_>) -> Option<Type<'c>> {
    let size = |size: Cursor| Some(str::from_utf8(size.bytes()?).ok()?.parse::<u32>().map_or(DYNAMIC, i64::from));
    let mut shape = value.list(SHAPE, 4, size)?;
    let (element, key) = *DTYPES.get(value.field(DTYPE).map_or(Some(0), |dtype| dtype.integer(1))?)?;
    shape.extend(key);
    Some(Type::tensor(&shape, Type::parse(context, element)?))
}

pub fn load<'c>(context: Context<'c>, name: &str, content: &Content, weights: Weights) -> Result<Program<'c>> {
    let corrupt = || Error::invalid("this `jax.export` file is cut short or corrupt");
    let export = Cursor::root(content).ok_or_else(corrupt)?;
    let platforms = export.list(PLATFORMS, 4, |name| str::from_utf8(name.bytes()?).ok()).ok_or_else(corrupt)?;
    let kept = export.list(KEPT_ARGUMENTS, 2, |index| index.integer(2)).ok_or_else(corrupt)?;
    let values = abstract_values(export).ok_or_else(corrupt)?;

    let (start, length) =
        artifact(content).and_then(|it| Some((content.offset_of(it)?, it.len()))).ok_or_else(corrupt)?;
    let mut module = Input::bytecode(name, start..start + length, content.clone())?.load(context, weights)?;
    mark_from_xla(module.root());
    let sizes = |value: &Cursor| value.list(SHAPE, 4, |size| Some(str::from_utf8(size.bytes()?).ok()?.into()));
    module.symbols = values.iter().map(sizes).collect::<Option<_>>().ok_or_else(corrupt)?;
    let cpu = platforms.iter().position(|&platform| platform == "cpu");
    if let (None, [first, ..]) = (cpu, &platforms[..]) {
        module.warnings.push(format!(
            "the program was exported for {}, so it takes the branches for {first}; to run those for the CPU, export it \
             with `platforms=[\"cpu\"]`",
            platforms.join(" and ")
        ));
    }
    let function = module.capture(|| entry(module.root(), None))?;
    let types = Function::like(function).map(Function::signature).unwrap_or_default().0;
    let has_index = platforms.len() > 1;
    let first_kept = types.len().checked_sub(kept.len()).filter(|&first| first >= has_index.into());
    let is_ordered = kept.is_sorted_by(|a, b| a < b) && kept.last().is_none_or(|&last| last < values.len());
    let first_kept = first_kept.filter(|_| is_ordered).ok_or_else(corrupt)?;
    if !has_index && kept.len() == values.len() {
        return Ok(module);
    }

    let mut constants = vec![];
    if has_index {
        ensure!(types[0].element().as_integer().is_some(), "the platform index has type {}", types[0]);
        constants.push((
            0,
            Attr::splat(types[0], Attr::integer(types[0].element(), cpu.unwrap_or(0) as i64)).ok_or_else(corrupt)?,
        ));
    }
    let present = |at: usize| Argument { ty: types[at], replaces: vec![at], name: None };
    let mut arguments = (has_index.into()..first_kept).map(present).collect_vec();
    let paths = paths(export).filter(|paths| paths.len() == values.len()).unwrap_or_default();
    for (position, &value) in values.iter().enumerate() {
        arguments.push(match kept.binary_search(&position) {
            Ok(rank) => present(first_kept + rank),
            Err(_) => Argument {
                ty: tensor_type(context, value).ok_or_else(corrupt)?,
                replaces: vec![],
                name: paths.get(position).and_then(|path| dropped_name(path)),
            },
        });
    }
    rearrange(function, &arguments, &constants);
    module.verified()
}
