//! A module, with what its file says beside the IR.

use hlo_base::{Result, Tensor};
use hlo_bridge::bytecode::{Reader, Reading};
use hlo_bridge::stack::{Deep, roomy};
use hlo_bridge::{Context, Op, OwnedOp, PrintOptions, Reported, Source, capture};
use hlo_dialect::vhlo;

use crate::names::{self, Names};
use crate::text::printed;
use crate::{bytecode, weights};

/// What every reader gives.
#[derive(Debug)]
pub struct Program<'c> {
    /// The `builtin.module`.
    pub op: Deep<OwnedOp<'c>>,
    /// The input's name in messages.
    pub file: String,
    /// What the file calls the arguments.
    pub names: Names<'c>,
    /// Values of the last arguments of the default entry function.
    pub weights: Vec<Tensor>,
    /// The sizes of each of that function's inputs as an export spells them, such as `2*b`. Empty if it does not.
    pub symbols: Vec<Vec<String>>,
    /// What its user should know, though it runs.
    pub warnings: Vec<String>,
}

/// Where the large constants of bytecode go.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Weights {
    /// Into dense attributes.
    Copied,
    /// Nowhere: they become resources that share the file's bytes.
    Mapped,
}

impl<'c> Program<'c> {
    /// A module that comes with nothing else.
    pub fn new(op: OwnedOp<'c>, file: &str) -> Self {
        Self {
            op: Deep::new(op),
            file: file.into(),
            names: Names::default(),
            weights: vec![],
            symbols: vec![],
            warnings: vec![],
        }
    }

    /// Reads text that is known to be within the limits.
    pub(crate) fn parse(context: Context<'c>, source: &Source) -> Result<Self> {
        let module = capture(context, source.name(), || OwnedOp::parse(context, source, true))?;
        Ok(Self { names: names::written(module.op(), source), ..Self::new(module, source.name()) })
    }

    /// Reads bytecode that has been checked.
    pub(crate) fn read(context: Context<'c>, source: &Source, is_artifact: bool, weights: Weights) -> Result<Self> {
        let in_place = |dialect: &str, r: &Reader<'c>| weights::read(source.content(), dialect, r);
        let attributes = (weights == Weights::Mapped).then_some(&in_place as _);
        let read = |is_upstream| {
            let how = Reading { is_upstream, attributes };
            capture(context, source.name(), || match is_artifact {
                true => vhlo::deserialize_with(context, source, how),
                false => OwnedOp::read(context, source, how).and_then(|module| module.verify().map(|()| module)),
            })
        };
        // A producer may have any name, and newer ones agree with this project on some of the properties.
        let module = match is_artifact || bytecode::is_own(source.bytes()) {
            true => read(false)?,
            false => read(true).or_else(|error| read(false).map_err(|_| error))?,
        };
        let program = Self::new(module, source.name());
        program.capture(|| bytecode::check_printable(program.root()))?;
        if weights == Weights::Mapped {
            weights::share_resources(source.content(), program.root());
        }
        Ok(program)
    }

    /// The same program, if it is valid.
    pub fn verified(self) -> Result<Self> {
        self.capture(|| self.op.verify())?;
        Ok(self)
    }

    /// Runs `work`, and turns its failure into the first error that it reported.
    pub fn capture<T>(&self, work: impl FnOnce() -> Result<T, Reported>) -> Result<T> {
        capture(self.op.context(), &self.file, work)
    }

    /// The module. The handle must not outlive the program.
    pub fn root(&self) -> Op<'c> {
        self.op.op()
    }

    /// The module as MLIR text.
    pub fn text(&self, options: PrintOptions) -> String {
        printed::respell(roomy(|| self.op.text(options)))
    }
}
