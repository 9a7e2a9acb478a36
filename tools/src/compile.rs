//! From a function to an artifact.

use std::path::PathBuf;
use std::sync::Arc;

use hlo_bridge::llvm::Target;
use hlo_bridge::stack::roomy;
use hlo_bridge::{Op, OwnedOp, Source, capture};
use hlo_codegen::{self as codegen, cpu};
use hlo_dialect::upstream::Function;
use hlo_passes::pipeline::{self, Pipeline};
use hlo_passes::tune::Tuning;
use hlo_passes::{custom_call, hoist};
use hlo_runtime::compiled::Program;
use hlo_runtime::{Error, Result, Tensor, Threads};
use itertools::Itertools;

use crate::artifact::Recipe;
use crate::convention::{Convention, Origin};
use crate::launch::{Company, Launcher};
use crate::{Artifact, CallOptions, CompileOptions, ContextOptions, Grid};

/// A copy of a program in StableHLO, with the shapes that its inputs have. Both engines start from this.
pub struct Prepared<'c> {
    pub module: OwnedOp<'c>,
    /// The input's name in messages.
    pub file: String,
    pub pipeline: Pipeline,
    pub convention: Convention,
    pub company: Company,
}

pub fn function(entry: Op<'_>) -> Function<'_> {
    Function::of(entry).expect("an entry is a function")
}

impl<'c> Prepared<'c> {
    pub fn new(
        entry: Op<'c>,
        file: &str,
        convention: Convention,
        grid: Grid,
        options: &CompileOptions,
    ) -> Result<Self> {
        let pipeline = Pipeline::new(entry, options.fold, options.dump_ir.clone());
        let module = capture(entry.context(), file, || OwnedOp::private_copy(entry.parent().unwrap_or(entry)))?;
        let communicates = capture(entry.context(), file, || {
            pipeline.prepare(module.op(), &convention.argument_types(function(entry)))?;
            pipeline.distribute(module.op(), grid)
        })?;
        Ok(Self { module, file: file.into(), pipeline, convention, company: Company { grid, communicates } })
    }

    pub fn compile(self, options: &CompileOptions) -> Result<Artifact> {
        let Self { module, file, pipeline, convention, company } = self;
        let launcher = Launcher::new(&options.device, options, company)?;
        let target = cpu::target(options.triple.as_deref(), options.cpu.as_deref())?;
        let recipe = Recipe {
            file,
            entry: pipeline.entry.clone(),
            fold: options.fold,
            plain_arithmetic: options.plain_arithmetic,
            threads: launcher.threads,
            profile: options.profile,
            kernels: true,
            observed: true,
            company,
            convention,
            packed: vec![],
        };
        let dump = options.dump_ir.as_ref().map(|folder| folder.join("setup"));
        let setup = (options.fold || !options.bound.is_empty()).then_some((&launcher, dump));
        finish(module.op(), &pipeline, recipe, target, setup)
    }
}

/// Compiles the source that an artifact keeps, by a changed recipe. With a `launcher`, work on weights is done now.
pub fn again(
    artifact: &Artifact,
    launcher: Option<&Launcher>,
    change: impl FnOnce(&mut Recipe) -> Result<()>,
) -> Result<Artifact> {
    let mut recipe = Recipe::clone(&artifact.recipe);
    for packed in std::mem::take(&mut recipe.packed) {
        let weight = recipe.convention.weight_at(packed.input);
        *weight = packed.unpack(weight)?;
    }
    change(&mut recipe)?;
    roomy(|| {
        let context = ContextOptions::EVERYTHING.context();
        let context = (&context).into();
        let (module, pipeline) = capture(context, &recipe.file, || {
            let source = Source::new(&recipe.file, artifact.source.bytes().to_vec());
            let module = OwnedOp::parse(context, &source, true)?;
            let entry = pipeline::entry(module.op(), Some(&recipe.entry))?;
            let pipeline = Pipeline::new(entry, recipe.fold, None);
            pipeline.prepare(module.op(), &recipe.convention.argument_types(function(entry)))?;
            Ok((module, pipeline))
        })?;
        finish(module.op(), &pipeline, recipe, codegen::target_of(&artifact.binary), launcher.map(|it| (it, None)))
    })
}

/// A weight is in memory twice while it is packed, so a large one must be at most one in so many parts of all.
const LARGE_BYTES: usize = 16 << 20;
const PARTS_OF_WEIGHTS: usize = 6;

/// The engine's arguments that are weights which may be packed.
fn packable(convention: &Convention) -> Vec<usize> {
    let total: usize = convention.weights.iter().map(|weight| weight.bytes().len()).sum();
    let most = LARGE_BYTES.max(total / PARTS_OF_WEIGHTS);
    convention.origins().positions(|it| matches!(it, Origin::Weight(weight) if weight.bytes().len() <= most)).collect()
}

fn finish(
    module: Op<'_>,
    pipeline: &Pipeline,
    mut recipe: Recipe,
    target: Target,
    setup: Option<(&Launcher, Option<PathBuf>)>,
) -> Result<Artifact> {
    let (context, file) = (module.context(), &recipe.file);
    let weight = |origin| if let Origin::Weight(tensor) = origin { Some(tensor) } else { None };
    let fixed = recipe.convention.origins().map(weight).collect_vec();
    let entry = capture(context, file, || {
        let entry = function(pipeline::entry(module, Some(&recipe.entry))?);
        hoist::flatten_arguments(entry);
        if !recipe.observed {
            custom_call::drop_observers(module);
        }
        pipeline.simplify(module)?;
        let tuning = Tuning {
            plain_arithmetic: recipe.plain_arithmetic,
            multiplies_bytes: cpu::multiplies_bytes(&target),
            has_tiles: recipe.kernels && cpu::has_tiles(&target),
            fixed: fixed.iter().positions(Option::is_some).collect(),
        };
        pipeline.tune(module, &tuning).map(|()| entry)
    })?;
    let setup = setup.map(|(launcher, dump)| Setup { launcher, dump, file });
    let weights = Error::catch(|| hoist::hoist(entry, &fixed, setup.as_ref().map(|it| it as _)));
    recipe.convention.replace_weights(weights.map_err(|error| error.at(file))?);

    let (threads, profile, donors) = (recipe.threads, recipe.profile, recipe.convention.donors());
    let weights = packable(&recipe.convention);
    let options = codegen::Options { threads, profile, donors, weights, ..codegen::Options::new(pipeline, target) };
    let (source, (binary, packed)) = capture(context, file, || {
        if !recipe.convention.weights.is_empty() {
            pipeline.stage(module, "hoisted", || Ok(()))?;
        }
        let source = module.bytecode("hlo", None)?;
        pipeline.lower(module, recipe.kernels)?;
        Ok((source, codegen::compile(module, &options)?))
    })?;
    let workers =
        setup.map_or_else(|| Threads::new(1), |setup| setup.launcher.services(&CallOptions::default()).threads);
    for packed in &packed {
        let weight = recipe.convention.weight_at(packed.input);
        let panels = packed.pack(weight, &workers)?;
        std::mem::replace(weight, panels).release_pages();
    }
    recipe.packed = packed;
    Ok(Artifact { binary: binary.into(), recipe: recipe.into(), source: Tensor::from_slice([source.len()], &source)? })
}

/// Compiles the work on weights for this machine, whatever the target is, and runs it once.
struct Setup<'a> {
    launcher: &'a Launcher,
    dump: Option<PathBuf>,
    file: &'a str,
}

impl hoist::Setup for Setup<'_> {
    fn serves(&self, target: &str) -> bool {
        hlo_lapack::serves(target) && !self.launcher.handlers.0.contains_key(target)
    }

    fn run(&self, module: Op<'_>, arguments: &[Tensor]) -> Result<Vec<Tensor>> {
        let target = cpu::target(None, None)?;
        let (binary, _) = capture(module.context(), self.file, || {
            let pipeline = Pipeline::new(pipeline::entry(module, None)?, false, self.dump.clone());
            pipeline.stage(module, "input", || Ok(()))?;
            pipeline.lower(module, true)?;
            let options = codegen::Options::new(&pipeline, target);
            codegen::compile(module, &codegen::Options { threads: self.launcher.threads, ..options })
        })?;
        let services = self.launcher.services(&CallOptions::default());
        let mut arguments = arguments.iter().map(Into::into).collect_vec();
        Program::load(&self.launcher.device.0, Arc::new(binary))?.call(&mut arguments, &services.threads, &services)
    }
}
