//! The order of the stages from a verified module to linalg.

use std::cell::Cell;
use std::path::PathBuf;

use hlo_bridge::pass::run_pipeline;
use hlo_bridge::{Attr, Op, PrintOptions, Reported, Rewriter, Type};
pub use hlo_dialect::entry::entry;
use hlo_dialect::entry::functions;
use hlo_dialect::upstream::Function;
use hlo_dialect::{Flavor, types};
use itertools::Itertools;

use crate::distribute::{Grid, distribute};
use crate::fold::{self, Budget};
use crate::tune::{Tuning, tune};
use crate::{canonicalize, channels, convert, import, limits, lower, shapes};

/// The stages for one entry function.
#[derive(Debug)]
pub struct Pipeline {
    /// The function's name.
    pub entry: String,
    fold: bool,
    /// A folder for the IR after each stage.
    pub dump: Option<PathBuf>,
    dumped: Cell<usize>,
}

impl Pipeline {
    /// Without `fold`, nothing but shapes is evaluated. `dump` is a folder for the IR after each stage.
    pub fn new(entry: Op<'_>, fold: bool, dump: Option<PathBuf>) -> Self {
        Self { entry: entry.symbol_name().unwrap_or_default().into(), fold, dump, dumped: Cell::new(0) }
    }

    /// Leaves the entry and what it calls, in StableHLO and CHLO, with the shapes that follow from `arguments`, if any.
    /// Both engines start from this.
    pub fn prepare<'c>(&self, module: Op<'c>, arguments: &[Type<'c>]) -> Result<(), Reported> {
        self.stage(module, "input", || self.keep_reachable(module))?;
        let is_imported = import::convert(module)?;
        self.stage(module, "stablehlo", || convert::to_stablehlo(module))?;
        self.stage(module, "shapes", || {
            // The caller took these from the function as it was before the conversion.
            let types = arguments.iter().map(|&ty| if is_imported { import::tensor_type(ty) } else { ty });
            let types = types.map(|ty| types::respell(ty, Flavor::Stablehlo)).collect_vec();
            let entry = entry(module, Some(&self.entry))?;
            if !types.is_empty() && Function::of(entry).is_some_and(|entry| entry.signature().0 != types) {
                shapes::refine_arguments(entry, &types)?;
            }
            shapes::refine(module)?;
            shapes::canonicalize_dynamism(module)?;
            shapes::check_assertions(module)?;
            convert::follow_xla(module)
        })
    }

    /// Readies a prepared module for a grid of processes, and tells whether they communicate.
    pub fn distribute(&self, module: Op<'_>, grid: Grid) -> Result<bool, Reported> {
        let communicates = distribute(entry(module, Some(&self.entry))?, grid)?;
        if communicates {
            self.stage(module, "distributed", || Ok(()))?;
        }
        Ok(communicates)
    }

    /// Inlines the calls of a prepared module.
    pub fn inline(&self, module: Op<'_>) -> Result<(), Reported> {
        limits::check(module, entry(module, Some(&self.entry))?)?;
        if functions(module).nth(1).is_some() { run_pipeline(module, "inline{default-pipeline=''}") } else { Ok(()) }
    }

    /// Inlines a prepared module, and simplifies it.
    pub fn simplify(&self, module: Op<'_>) -> Result<(), Reported> {
        self.stage(module, "simplified", || {
            self.inline(module)?;
            if self.fold {
                let settings = canonicalize::Settings { fold: true, fast_math: false };
                let simplify =
                    || fold::with_budget(module, Budget::COMPILE, || canonicalize::simplify(module, settings));
                simplify()?;
                if channels::features_last(module)? {
                    simplify()?;
                }
            }
            run_pipeline(module, "cse")
        })
    }

    /// Gives the products and convolutions of a simplified module their fastest forms.
    pub fn tune(&self, module: Op<'_>, tuning: &Tuning) -> Result<(), Reported> {
        if self.fold && tune(entry(module, Some(&self.entry))?, tuning)? {
            self.stage(module, "tuned", || run_pipeline(module, "cse"))?;
        }
        Ok(())
    }

    /// Lowers a simplified module to linalg. Without `kernels`, loops take the place of the runtime's.
    pub fn lower(&self, module: Op<'_>, kernels: bool) -> Result<(), Reported> {
        self.stage(module, "linalg", || lower::to_linalg(module, kernels))
    }

    /// Other functions may hold what cannot run, and would take time to compile.
    fn keep_reachable(&self, module: Op<'_>) -> Result<(), Reported> {
        let rewriter = Rewriter::new(module.context());
        for function in functions(module) {
            let visibility = if function.symbol_name() == Some(&self.entry) { "public" } else { "private" };
            rewriter.set_attr(function, "sym_visibility", Attr::string(module.context(), visibility));
        }
        if functions(module).nth(1).is_some() { run_pipeline(module, "symbol-dce") } else { Ok(()) }
    }

    /// Does some work on a module, and writes the module under that name if there is a folder for that.
    pub fn stage(
        &self,
        module: Op<'_>,
        name: &str,
        work: impl FnOnce() -> Result<(), Reported>,
    ) -> Result<(), Reported> {
        work()?;
        self.dump(module, &format!("{name}.mlir"), || module.text(PrintOptions::default()))
    }

    /// Writes a file whose name is the next number and `name`, if there is a folder for that.
    pub fn dump(&self, module: Op<'_>, name: &str, text: impl FnOnce() -> String) -> Result<(), Reported> {
        let Some(folder) = &self.dump else { return Ok(()) };
        let path = folder.join(format!("{}-{name}", self.dumped.replace(self.dumped.get() + 1)));
        let written = std::fs::create_dir_all(folder).and_then(|()| std::fs::write(&path, text()));
        written.map_err(|error| module.location().error(format_args!("cannot write {}: {error}", path.display())))
    }
}
