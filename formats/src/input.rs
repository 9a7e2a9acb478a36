//! Reading a program, whose format is told from its content.

use std::ops::Range;
use std::path::{Path, PathBuf};

use hlo_base::file::Content;
use hlo_base::{Error, Result};
use hlo_bridge::stack::roomy;
use hlo_bridge::{Context, Source};
use memchr::memmem;

use crate::bytecode::{self, is_bytecode};
use crate::export::{jax, tensorflow, torch};
use crate::program::{Program, Weights};
use crate::text::booleans;
use crate::{json, others, text, xla};

/// The name of standard input in messages.
pub const STDIN: &str = "<stdin>";

/// How a compiled program starts.
pub const COMPILED: &[u8] = b"\x89HLOX\r\n\x1a";

/// A program whose format is known.
pub enum Input {
    /// MLIR text.
    Text(Source),
    /// Plain bytecode.
    Bytecode(Source),
    /// A portable artifact.
    Artifact(Source),
    /// JSON, as `docs/program.schema.json` describes it.
    Json(Source),
    /// A serialised `jax.export`.
    JaxExport(String, Content),
    /// The folder that PyTorch/XLA saves.
    TorchExport(PathBuf),
    /// The folder of a SavedModel.
    SavedModel(PathBuf),
    /// XLA's HLO as text.
    XlaText(Source),
    /// XLA's HLO as a protocol buffer.
    XlaProto(String, Content),
}

impl Input {
    /// Reads a file or a folder.
    pub fn open(path: &Path) -> Result<Self> {
        match Self::folder(path) {
            Some(folder) if folder.join(tensorflow::FILE).exists() => Ok(Self::SavedModel(folder.into())),
            Some(folder) => Ok(Self::TorchExport(folder.into())),
            None => Self::recognize(&path.display().to_string(), Content::open(path)?),
        }
    }

    /// The folder that a path stands for, if the program is not one file.
    pub fn folder(path: &Path) -> Option<&Path> {
        let around = path.parent().map(|folder| if folder == Path::new("") { Path::new(".") } else { folder });
        if path.is_dir() { Some(path) } else { around.filter(|_| path.ends_with(tensorflow::FILE) && path.exists()) }
    }

    /// Tells the format of a file's content. Errors call it `name`.
    pub fn recognize(name: &str, bytes: Content) -> Result<Self> {
        if bytes.starts_with(COMPILED) {
            let message = "this is a compiled program, which can only be run, from a file whose name ends in .hlox";
            return Err(Error::invalid(message).at(name));
        }
        if is_bytecode(&bytes) {
            return Self::bytecode(name, 0..bytes.len(), bytes);
        }
        if jax::is_export(&bytes) {
            return Ok(Self::JaxExport(name.into(), bytes));
        }
        if xla::is_proto(&bytes) {
            return Ok(Self::XlaProto(name.into(), bytes));
        }
        others::refuse(&bytes).map_err(|error| error.at(name))?;
        let mut bytes = text::clean(bytes.into_vec()).map_err(|error| error.at(name))?;
        if xla::is_text(&bytes) {
            return Ok(Self::XlaText(Source::new(name, bytes)));
        }
        if text::is_json(&bytes) {
            return Ok(Self::Json(Source::new(name, bytes)));
        }
        if let Err((offset, error)) = text::check_depth(&bytes) {
            return Err(error.at(text::Lines::new(&bytes).place(name, offset)));
        }
        booleans::pack(&mut bytes);
        Ok(Self::Text(Source::new(name, bytes)))
    }

    /// Checks the bytecode in a part of a file.
    pub(crate) fn bytecode(name: &str, range: Range<usize>, content: Content) -> Result<Self> {
        let is_artifact = bytecode::check(&content[range.clone()]).map_err(|error| error.at(name))?;
        let source = Source::within(name, content, range, is_artifact);
        Ok(if is_artifact { Self::Artifact(source) } else { Self::Bytecode(source) })
    }

    /// The bytes of the file, if it is one file.
    pub fn content(&self) -> Option<&Content> {
        match self {
            Self::Text(source) | Self::Bytecode(source) | Self::Artifact(source) | Self::Json(source) => {
                Some(source.content())
            }
            Self::XlaText(source) => Some(source.content()),
            Self::JaxExport(_, content) | Self::XlaProto(_, content) => Some(content),
            Self::TorchExport(_) | Self::SavedModel(_) => None,
        }
    }

    /// What MLIR's parser reads as it is. Its verdict on other bytecode may be wrong, if that has one of a few ops.
    pub fn for_mlir(&self) -> Option<&Source> {
        let differs = |bytes| {
            ["collective_broadcast", "scan", "send", "recv"]
                .iter()
                .any(|op| memmem::find(bytes, format!("{op}\0").as_bytes()).is_some())
        };
        match self {
            Self::Text(source) => Some(source),
            Self::Bytecode(source) if bytecode::is_own(source.bytes()) || !differs(source.bytes()) => Some(source),
            _ => None,
        }
    }

    /// Parses and verifies the program.
    pub fn load(self, context: Context<'_>, weights: Weights) -> Result<Program<'_>> {
        let parse = || match self {
            Self::Text(source) => Program::parse(context, &source),
            Self::Bytecode(source) => Program::read(context, &source, false, weights),
            Self::Artifact(source) => Program::read(context, &source, true, weights),
            Self::Json(source) => {
                let program = json::read(context, &source)?;
                program.capture(|| crate::bytecode::check_foreign_ops(program.root())).map(|()| program)
            }
            Self::JaxExport(name, content) => jax::load(context, &name, &content, weights).map_err(|it| it.at(name)),
            Self::XlaText(source) => xla::load_text(context, &source).map_err(|error| error.at(source.name())),
            Self::XlaProto(name, content) => xla::load_proto(context, &name, &content).map_err(|it| it.at(name)),
            Self::SavedModel(folder) => {
                tensorflow::load(context, &folder, weights).map_err(|error| error.at(folder.display().to_string()))
            }
            Self::TorchExport(folder) => {
                torch::load(context, &folder, weights).map_err(|error| error.at(folder.display().to_string()))
            }
        };
        let program = Error::catch(|| roomy(parse))?;
        // MLIR accepts such a symbol, but prints it in a form that it cannot read.
        let nameless = program.root().children().chain([program.root()]).find(|op| op.symbol_name() == Some(""));
        program.capture(|| nameless.map_or(Ok(()), |op| Err(op.error("has an empty name"))))?;
        Ok(program)
    }
}
