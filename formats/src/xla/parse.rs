//! HLO's text. The value of an attribute is kept as it is written.

use std::borrow::Cow;

use hlo_base::error::excerpt;
use hlo_base::{ElementType, Error, Result, Tensor, TensorType, bail, ensure};
use hlo_bridge::{DYNAMIC, SourcePosition};
use itertools::Itertools;
use memchr::memmem;
use rustc_hash::FxHashMap;

use super::attributes::{find, integer, integers, unquoted};
use super::{Array, Attributes, Computation, Instruction, MOST_DEPTH, Module, Shape, type_name};
use crate::text::string_end;

pub struct Parser<'a> {
    text: &'a str,
    at: usize,
    /// The rows of the tables that metadata refers to, by the table's name and their number.
    tables: FxHashMap<(&'a str, i64), &'a str>,
}

const TABLES: [&str; 4] = ["FileNames", "FunctionNames", "FileLocations", "StackFrames"];

const MOST_CLUES: usize = 64;

/// Whether clean text is meant as HLO. No line of MLIR starts with `ENTRY`, or has a parameter or a constant after a shape.
pub fn is_text(bytes: &[u8]) -> bool {
    let mut lines = bytes.split(|&byte| byte == b'\n').map(<[u8]>::trim_ascii);
    let first = lines.find(|line| !line.is_empty() && !line.starts_with(b"//")).unwrap_or_default();
    let before = |at: usize| bytes[..at].rsplit(|&byte| byte == b'\n').next().unwrap_or_default().trim_ascii_start();
    let is_instruction =
        |at| !before(at).starts_with(b"//") && !before(at).contains(&b'"') && before(at).contains(&b'[');
    first.starts_with(b"HloModule ")
        || memmem::find_iter(bytes, "ENTRY ").take(MOST_CLUES).any(|at| before(at).is_empty())
        || first.ends_with(b"{")
            && [" parameter(0)", " constant("]
                .iter()
                .any(|clue| memmem::find_iter(bytes, clue).take(MOST_CLUES).any(is_instruction))
}

/// An error comes with its offset.
pub fn module(text: &str) -> Result<Module<'_>, (usize, Error)> {
    let mut parser = Parser::new(text);
    parser.module().map_err(|error| (parser.at, error))
}

impl<'a> Parser<'a> {
    pub fn new(text: &'a str) -> Self {
        Self { text, at: 0, tables: FxHashMap::default() }
    }

    /// What follows the blanks and comments.
    fn rest(&mut self) -> &'a str {
        loop {
            let rest = self.text[self.at..].trim_ascii_start();
            self.at = self.text.len() - rest.len();
            let Some((_, end)) = [("//", "\n"), ("/*", "*/")].into_iter().find(|it| rest.starts_with(it.0)) else {
                return rest;
            };
            self.at += rest[2..].find(end).map_or(rest.len(), |length| 2 + length + end.len());
        }
    }

    pub fn eat(&mut self, mark: &str) -> bool {
        let is_next = self.rest().starts_with(mark);
        self.at += if is_next { mark.len() } else { 0 };
        is_next
    }

    fn missing(&mut self, what: impl std::fmt::Display) -> Error {
        Error::invalid(match self.rest().split_ascii_whitespace().next() {
            Some(word) => format!("expected {what}, but found `{}`", excerpt(word)),
            None => format!("expected {what}, but the text ends"),
        })
    }

    pub fn expect(&mut self, mark: &str) -> Result<()> {
        if self.eat(mark) { Ok(()) } else { Err(self.missing(format_args!("`{mark}`"))) }
    }

    fn next_word(&mut self) -> &'a str {
        let rest = self.rest();
        &rest[..rest.bytes().take_while(|it| it.is_ascii_alphanumeric() || b"_.-".contains(it)).count()]
    }

    fn eat_word(&mut self, word: &str) -> bool {
        self.next_word() == word && self.eat(word)
    }

    fn name(&mut self) -> Result<&'a str> {
        self.eat("%");
        let word = self.next_word();
        if word.is_empty() || !self.eat(word) { Err(self.missing("a name")) } else { Ok(word) }
    }

    /// Items with commas between them, up to a closing mark.
    pub fn list<T>(&mut self, end: &str, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = vec![];
        while !self.eat(end) {
            if !items.is_empty() {
                self.expect(",")?;
            }
            items.push(item(self)?);
        }
        Ok(items)
    }

    /// Everything up to a blank, a comma or a closing bracket that is outside brackets and strings.
    pub fn value(&mut self) -> Result<&'a str> {
        let (rest, mut length, mut depth) = (self.rest(), 0, 0);
        while let Some(&byte) = rest.as_bytes().get(length) {
            match byte {
                b'"' => length = string_end(rest.as_bytes(), length) - 1,
                b'(' | b'[' | b'{' => depth += 1,
                b')' | b']' | b'}' if depth > 0 => depth -= 1,
                _ if depth == 0 && (byte.is_ascii_whitespace() || b",)]}".contains(&byte)) => break,
                _ => {}
            }
            length += 1;
        }
        ensure!(depth == 0, "this bracket is never closed");
        self.at += length;
        if length == 0 { Err(self.missing("a value")) } else { Ok(&rest[..length]) }
    }

    fn attribute(&mut self) -> Result<(&'a str, Cow<'a, str>)> {
        let (name, ()) = (self.name()?, self.expect("=")?);
        let (start, value) = (self.rest(), self.value()?);
        // A literal takes two words, and so do replica groups along the axes of a mesh.
        let is_cut =
            (name == "literal" || value.starts_with("mesh[") && self.rest().starts_with('{')) && self.value().is_ok();
        Ok((name, if is_cut { &start[..start.len() - self.text[self.at..].len()] } else { value }.into()))
    }

    fn attributes(&mut self) -> Result<Attributes<'a>> {
        std::iter::from_fn(|| self.eat(",").then(|| self.attribute())).collect()
    }

    /// `{name=value name=value}`
    pub fn fields(text: &'a str) -> Result<Attributes<'a>> {
        let mut parser = Self::new(text);
        parser.expect("{")?;
        std::iter::from_fn(|| (!parser.eat("}")).then(|| parser.attribute().inspect(|_| _ = parser.eat(",")))).collect()
    }

    fn starts_shape(&mut self) -> bool {
        let (word, rest) = (self.next_word(), self.rest());
        rest.starts_with('(') || !word.is_empty() && rest[word.len()..].starts_with('[')
    }

    pub fn shape(&mut self, depth: usize) -> Result<Shape> {
        if depth > MOST_DEPTH {
            return Err(Error::out_of_resources(format!("tuples nest more than {MOST_DEPTH} deep")));
        } else if self.eat("(") {
            return self.list(")", |parser| parser.shape(depth + 1)).map(Shape::tuple);
        } else if self.eat("token[]") {
            return Ok(Shape::Token);
        }
        let word = self.next_word();
        let Some(&element) = ElementType::ALL.iter().find(|&&element| type_name(element) == word) else {
            return Err(self.missing("a shape such as `f32[2,3]`"));
        };
        self.at += word.len();
        self.expect("[")?;
        let size = |parser: &mut Self| match parser.eat("?") {
            true => Ok((DYNAMIC, true)),
            false => {
                let is_bound = parser.eat("<=");
                Ok((integer(parser.value()?)?, is_bound))
            }
        };
        let (sizes, is_dynamic) = self.list("]", size)?.into_iter().unzip();
        // A computation's body follows its result's shape too, but starts with a name.
        let inside = self.rest().strip_prefix('{').map(str::trim_ascii_start);
        let has_layout =
            inside.is_some_and(|it| it.starts_with(|first: char| first.is_ascii_digit() || ":}".contains(first)));
        let order = |layout: &str| integers(layout.split(':').next().unwrap_or(layout));
        Array::new(element, sizes, is_dynamic, has_layout.then(|| order(self.value()?)).transpose()?).map(Shape::Array)
    }

    fn module(&mut self) -> Result<Module<'a>> {
        let has_header = self.eat_word("HloModule");
        let (name, attributes) = if has_header { (self.name()?, self.attributes()?) } else { ("", vec![]) };
        self.eat(":");
        for table in TABLES {
            let is_here = self.eat_word(table);
            while is_here && self.rest().starts_with(|first: char| first.is_ascii_digit()) {
                let (number, row) = (integer(self.value()?)?, self.value()?);
                self.tables.insert((table, number), row);
            }
        }
        let (mut computations, mut entry) = (vec![], None);
        while computations.is_empty() || !self.rest().is_empty() {
            ensure!(self.next_word() != "HloModule", "the file holds several modules; keep only one");
            if self.eat_word("ENTRY") {
                ensure!(entry.replace(computations.len()).is_none(), "a module has only one ENTRY");
            }
            computations.push(self.computation()?);
        }
        Ok(Module { name, attributes, entry: entry.unwrap_or(computations.len() - 1), computations })
    }

    fn computation(&mut self) -> Result<Computation<'a>> {
        let name = self.name()?;
        if self.eat("(") {
            self.list(")", |parser| parser.name().and_then(|_| parser.expect(":")).and_then(|()| parser.shape(0)))?;
            self.expect("->").and_then(|()| self.shape(0))?;
        }
        self.expect("{")?;
        let (mut instructions, mut known, mut root) = (vec![], FxHashMap::default(), None);
        while instructions.is_empty() || !self.eat("}") {
            if self.eat_word("ROOT") {
                ensure!(root.replace(instructions.len()).is_none(), "a computation has only one ROOT");
            }
            let instruction = self.instruction(&known)?;
            if known.insert(instruction.name, instructions.len()).is_some() {
                self.at = instruction.offset.unwrap_or(self.at);
                bail!("`{}` is defined twice", excerpt(instruction.name));
            }
            instructions.push(instruction);
        }
        self.attributes()?;
        Ok(Computation { name, root: root.unwrap_or(instructions.len() - 1), instructions })
    }

    fn operand(&mut self, known: &FxHashMap<&str, usize>) -> Result<usize> {
        if self.starts_shape() {
            self.shape(0)?;
        }
        self.eat("%");
        let word = self.next_word();
        let found = known.get(word).copied().filter(|_| self.eat(word));
        found.ok_or_else(|| self.missing("the name of an earlier instruction"))
    }

    fn instruction(&mut self, known: &FxHashMap<&str, usize>) -> Result<Instruction<'a>> {
        let offset = self.text.len() - self.rest().len();
        let (name, (), shape, opcode) = (self.name()?, self.expect("=")?, self.shape(0)?, self.name()?);
        let (mut operands, mut attributes, mut literal) = (vec![], vec![], vec![]);
        self.expect("(")?;
        match opcode {
            "parameter" => attributes.push(("number", self.value()?.into())),
            "constant" => literal = self.literal(&shape)?,
            _ => operands = self.list(")", |parser| parser.operand(known))?,
        }
        if matches!(opcode, "parameter" | "constant") {
            self.expect(")")?;
        }
        attributes.extend(self.attributes()?);
        let metadata = attributes.iter().find_map(|attribute| match attribute {
            ("metadata", Cow::Borrowed(text)) => Some(Self::fields(text)),
            _ => None,
        });
        let metadata = metadata.transpose()?.unwrap_or_default();
        let scope = find(&metadata, "op_name").map(unquoted).unwrap_or_default().into();
        let (source, offset) = (self.source(&metadata), Some(offset));
        Ok(Instruction { name, shape, opcode, operands, attributes, literal, scope, source, offset })
    }

    fn source(&self, metadata: &Attributes<'_>) -> Option<SourcePosition> {
        let number = |fields: &Attributes<'_>, name| find(fields, name)?.parse::<u32>().ok();
        let row =
            |table, fields: &Attributes<'_>, name| self.tables.get(&(table, number(fields, name)?.into())).copied();
        let position = |file, fields, [line, column]: [&'static str; 2]| {
            let [line, column] = [line, column].map(|name| number(fields, name).unwrap_or(0));
            Some(SourcePosition { file: unquoted(file), line, column })
        };
        if let Some(file) = find(metadata, "source_file") {
            return position(file, metadata, ["source_line", "source_column"]);
        }
        let frame = Self::fields(row("StackFrames", metadata, "stack_frame_id")?).ok()?;
        let place = Self::fields(row("FileLocations", &frame, "file_location_id")?).ok()?;
        position(row("FileNames", &place, "file_name_id")?, &place, ["line", "column"])
    }

    /// The next number of a literal. Its brackets only repeat what the shape says.
    fn number(&mut self, element: ElementType) -> Result<u64> {
        while ["{", "}", "(", ")", ","].iter().any(|mark| self.eat(mark)) {}
        let rest = self.rest();
        let word = &rest[..rest.bytes().take_while(|it| it.is_ascii_alphanumeric() || b"+-.".contains(it)).count()];
        if word == "..." {
            return Err(Error::unsupported(
                "the constant's elements were left out of this text; use the protocol buffer, or print large constants \
                 as `as_text(\"hlo\")` of a lowered function or the flag --xla_dump_large_constants does",
            ));
        }
        let bits = match (element.float_format(), word) {
            (Some(format), _) => word.parse().ok().map(|value| format.encode(value)),
            (None, "true" | "false") => element.is_bool().then_some((word == "true").into()),
            (None, _) => word.parse::<i128>().ok().and_then(|value| {
                let bits = value as u64 & u64::MAX >> (64 - element.bits());
                (element.integer_value(bits) == value || element.is_bool() && value == 1).then_some(bits)
            }),
        };
        let bits = bits.ok_or_else(|| self.missing(format_args!("a number of type {}", type_name(element))))?;
        self.at += word.len();
        let Some(format) = element.float_format().filter(|_| word.ends_with("nan") && self.eat("(0x")) else {
            return Ok(bits);
        };
        let (mask, payload) = ((1 << format.mantissa_bits) - 1, u64::from_str_radix(self.value()?, 16));
        let payload = payload.ok().filter(|payload| (1..=mask).contains(payload));
        self.expect(")")?;
        payload.map(|payload| bits & !mask | payload).ok_or_else(|| Error::invalid("no NaN has this payload"))
    }

    fn literal(&mut self, shape: &Shape) -> Result<Vec<(Tensor, Vec<i64>)>> {
        let (start, whole) = (self.text.len() - self.rest().len(), self.text);
        self.value()?;
        (self.text, self.at) = (&whole[..self.at], start);
        let leaf = |leaf: &Shape| {
            let Array { element, sizes, is_dynamic, .. } = leaf.array()?;
            ensure!(!is_dynamic.contains(&true), "a constant's sizes must be static");
            let ty = TensorType::new(*element, sizes.iter().map(|&size| size as usize).collect_vec());
            let (part, mut bytes) = (element.real(), vec![]);
            for _ in 0..ty.element_count() * element.bytes() / part.bytes() {
                bytes.extend_from_slice(&self.number(part)?.to_le_bytes()[..part.bytes()]);
            }
            Ok((Tensor::from_bytes(ty, &bytes)?, (0..sizes.len() as i64).rev().collect()))
        };
        let leaves = shape.leaves().into_iter().map(leaf).collect::<Result<_>>()?;
        while ["{", "}", "(", ")", ","].iter().any(|mark| self.eat(mark)) {}
        ensure!(self.rest().is_empty(), "the constant has more elements than its shape");
        self.text = whole;
        Ok(leaves)
    }
}
