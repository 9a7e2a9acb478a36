//! XLA's own HLO. Its text and its protocol buffer are both read into a [`Module`], which `import` makes StableHLO of.

mod attributes;
mod import;
mod opcodes;
mod parse;
mod proto;
mod write;

use std::borrow::Cow;

use hlo_base::{ElementType, Error, Result, Tensor};
use hlo_bridge::{Context, Source, SourcePosition};
pub use parse::is_text;
pub use proto::is_proto;
pub use write::write;

use crate::Program;
use crate::text::Lines;

/// How deep tuples may nest, and the computations that are written out inside each other.
const MOST_DEPTH: usize = 200;
const MOST_RANK: usize = 256;

#[derive(Clone, Debug, PartialEq)]
struct Array {
    element: ElementType,
    /// The bound of a dynamic size, which is `DYNAMIC` if it has none.
    sizes: Vec<i64>,
    is_dynamic: Vec<bool>,
    /// The dimensions from minor to major.
    layout: Vec<i64>,
}

#[derive(Clone, Debug, PartialEq)]
enum Shape {
    Array(Array),
    Token,
    /// The members, each with the number of leaves up to its end.
    Tuple(Vec<(Shape, usize)>),
}

/// A value as the text spells it. That of a protocol buffer is put into the same words.
type Attributes<'a> = Vec<(&'a str, Cow<'a, str>)>;

struct Instruction<'a> {
    name: &'a str,
    shape: Shape,
    opcode: &'a str,
    /// Earlier instructions of the computation.
    operands: Vec<usize>,
    /// A parameter's number is among them.
    attributes: Attributes<'a>,
    /// A constant's leaves, each with the layout that its elements lie in.
    literal: Vec<(Tensor, Vec<i64>)>,
    /// The framework's name for it, and the line that made it.
    scope: Cow<'a, str>,
    source: Option<SourcePosition>,
    /// Its place in a text.
    offset: Option<usize>,
}

struct Computation<'a> {
    name: &'a str,
    instructions: Vec<Instruction<'a>>,
    root: usize,
}

struct Module<'a> {
    name: &'a str,
    attributes: Attributes<'a>,
    /// Each follows those that it calls.
    computations: Vec<Computation<'a>>,
    entry: usize,
}

impl Shape {
    fn tuple(members: Vec<Self>) -> Self {
        let mut end = 0;
        let counted = |member: Self| {
            end += member.leaf_count();
            (member, end)
        };
        Self::Tuple(members.into_iter().map(counted).collect())
    }

    fn leaf_count(&self) -> usize {
        if let Self::Tuple(members) = self { members.last().map_or(0, |last| last.1) } else { 1 }
    }

    fn leaves(&self) -> Vec<&Self> {
        if let Self::Tuple(members) = self { members.iter().flat_map(|it| it.0.leaves()).collect() } else { vec![self] }
    }

    fn array(&self) -> Result<&Array> {
        if let Self::Array(array) = self { Ok(array) } else { Err(Error::invalid("an array's shape is needed here")) }
    }
}

impl Array {
    fn new(element: ElementType, sizes: Vec<i64>, is_dynamic: Vec<bool>, layout: Option<Vec<i64>>) -> Result<Self> {
        let rank = sizes.len();
        if rank > MOST_RANK {
            return Err(Error::out_of_resources(format!("a shape has {rank} dimensions; the limit is {MOST_RANK}")));
        }
        let layout = layout.unwrap_or_else(|| (0..rank as i64).rev().collect());
        let names_each = layout.len() == rank && (0..rank as i64).all(|axis| layout.contains(&axis));
        hlo_base::ensure!(names_each, "the layout {layout:?} must name each of {rank} dimensions once");
        let is_size = |(&size, &is_dynamic)| size >= 0 || is_dynamic && size == hlo_bridge::DYNAMIC;
        let count = sizes.iter().try_fold(16i64, |count, &size| count.checked_mul(size.max(1)));
        let are_sizes = is_dynamic.len() == rank && sizes.iter().zip(&is_dynamic).all(is_size) && count.is_some();
        hlo_base::ensure!(are_sizes, "no array can have the sizes {sizes:?}");
        Ok(Self { element, sizes, is_dynamic, layout })
    }
}

/// XLA's name of an element type.
fn type_name(element: ElementType) -> String {
    match element {
        ElementType::Bool => "pred".into(),
        _ if element.is_complex() => format!("c{}", element.bits()),
        _ if element.is_integer() => format!("{}{}", if element.is_signed() { 's' } else { 'u' }, element.bits()),
        _ => element.name().to_lowercase(),
    }
}

pub fn load_text<'c>(context: Context<'c>, source: &Source) -> Result<Program<'c>> {
    let (text, lines) = (String::from_utf8_lossy(source.bytes()), Lines::new(source.bytes()));
    let module = parse::module(&text).map_err(|(offset, error)| error.at(lines.place(source.name(), offset)))?;
    import::import(context, &module, source.name(), &lines)
}

pub fn load_proto<'c>(context: Context<'c>, name: &str, bytes: &[u8]) -> Result<Program<'c>> {
    import::import(context, &proto::module(bytes)?, name, &Lines::new(&[]))
}
