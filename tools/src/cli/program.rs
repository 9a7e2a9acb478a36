//! What `hlo-run` runs: a program to compile or interpret, an entry of the cache, a `.hlox` file or a library.

use std::cell::LazyCell;
use std::collections::BTreeMap;
use std::path::Path;

use hlo_codegen::cpu;
use hlo_formats::Input;
use hlo_runtime::file::unreadable;
use hlo_runtime::library::{Library, Port};
use hlo_runtime::{Argument, Error, Result, Tensor};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use super::cache::{Cache, Key};
use super::{crash, has_extension, limits};
use crate::{
    Artifact, CallOptions, CompileOptions, Context, ContextOptions, Executable, Feed, Grid, Interpreter, Module,
    Signature, TensorSpec,
};

/// A program of which enough is known to read its inputs.
pub struct Program<'c> {
    /// Its name in messages.
    pub file: String,
    pub outline: Outline,
    form: Form<'c>,
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Outline {
    pub signature: Signature,
    pub grid: Grid,
    /// The inputs on which no result depends, as far as that is known.
    pub unused: Vec<usize>,
    /// The sizes of each input as its export spells them, such as `2*b`. Empty if it does not.
    pub symbols: Vec<Vec<String>>,
    pub warnings: Vec<String>,
}

type Lazy<'c> = LazyCell<Result<Module<'c>>, Box<dyn FnOnce() -> Result<Module<'c>> + 'c>>;

enum Form<'c> {
    /// The module is read only if it is needed, which with a cache it may not be.
    Source(Lazy<'c>, Option<(Cache, Box<Key>)>),
    Artifact(Artifact),
    Library(Library),
}

pub enum Callable<'c> {
    Executable(Executable),
    Interpreter(Interpreter<'c>),
    /// With the inputs that are bound.
    Library(Library, BTreeMap<usize, Tensor>),
}

fn signature_of(library: &Library) -> Signature {
    let spec =
        |(port, Port { name, element, shape }): (usize, Port)| TensorSpec { name, port, element, shape: Some(shape) };
    let [inputs, outputs] =
        [&library.inputs, &library.outputs].map(|ports| ports.iter().cloned().enumerate().map(spec).collect());
    Signature { inputs, outputs }
}

impl<'c> Program<'c> {
    pub fn open(
        context: &'c Context,
        path: &'c Path,
        (accepted, options): (&ContextOptions, &CompileOptions),
        cache: Option<Cache>,
    ) -> Result<Self> {
        let file = path.display().to_string();
        let (signature, grid, unused, form, refusal) = if has_extension(path, "so") {
            let library = Library::open(path).map_err(|error| error.at(&file))?;
            (
                signature_of(&library),
                Grid::SINGLE,
                vec![],
                Form::Library(library),
                "a library runs as one process".into(),
            )
        } else if has_extension(path, "hlox") {
            let artifact = Artifact::open(path)?;
            let (signature, grid) = (artifact.signature().clone(), artifact.grid());
            (
                signature,
                grid,
                artifact.recipe.convention.unused(),
                Form::Artifact(artifact),
                format!("the program was compiled for {grid}"),
            )
        } else {
            return Self::read(context, path, (accepted, options), cache);
        };
        let is_asked_for = |(given, own): (Option<usize>, usize)| given.is_none_or(|given| given == own);
        match [(options.replicas, grid.replicas), (options.partitions, grid.partitions)].into_iter().all(is_asked_for) {
            true => {
                Ok(Self { file, outline: Outline { signature, grid, unused, symbols: vec![], warnings: vec![] }, form })
            }
            false => Err(Error::invalid(refusal).at(file)),
        }
    }

    fn read(
        context: &'c Context,
        path: &'c Path,
        (accepted, options): (&ContextOptions, &CompileOptions),
        cache: Option<Cache>,
    ) -> Result<Self> {
        let content = crash::read_bytes(path)?;
        let file = content.as_ref().map_or_else(|| path.display().to_string(), |content| content.0.clone());
        let keyed = |cache| {
            let CompileOptions { entry, replicas, partitions, .. } = options;
            // Messages quote the name.
            let key = Key::new().with(format!("{:?}", (&file, accepted, entry, replicas, partitions)));
            let key = match &content {
                Some((_, bytes)) => key.with(&bytes[..]),
                None => key.with_folder(path).map_err(|error| unreadable(path, error))?,
            };
            Ok::<_, Error>((cache, Box::new(key)))
        };
        let cache = cache.map(keyed).transpose()?;
        let load = move || {
            limits::begin("reading");
            context.read(content.map_or_else(|| Input::open(path), |(name, bytes)| Input::recognize(&name, bytes))?)
        };
        let stored = |path: &Path| serde_json::from_slice(&std::fs::read(path).ok()?).ok();
        if let Some(outline) = cache.as_ref().and_then(|(cache, key)| cache.get(key, "json", stored)) {
            return Ok(Self { file, outline, form: Form::Source(Lazy::new(Box::new(load)), cache) });
        }
        let module = load()?;
        let (convention, warnings) = (module.convention(options.entry.as_deref())?, module.warnings().into());
        let (unused, grid) = (convention.unused(), module.grid(options)?);
        let symbols =
            if options.entry.as_deref().is_none_or(|it| it == "main") { module.0.symbols.clone() } else { vec![] };
        let outline = Outline { signature: convention.signature, grid, unused, symbols, warnings };
        if let Some((cache, key)) = &cache {
            cache.put(key, "json", |sink| Ok(serde_json::to_writer(sink, &outline)?));
        }
        Ok(Self { file, outline, form: Form::Source(Lazy::new(Box::new(|| Ok(module))), cache) })
    }

    pub fn module(&self) -> Result<&Module<'c>> {
        match &self.form {
            Form::Source(module, _) => read(module),
            _ => {
                Err(Error::invalid("this is compiled already; only the program that it was made from can be examined"))
            }
        }
    }

    /// Does all that is done once. Unless `is_compiled`, a source is interpreted.
    pub fn ready(self, options: &CompileOptions, is_compiled: bool) -> Result<Callable<'c>> {
        let load = |artifact: &Artifact| options.device.load_with(artifact, options);

        Ok(Callable::Executable(match self.form {
            Form::Library(library) => {
                library.set_threads(options.threads);
                return Ok(Callable::Library(library, options.bound.clone()));
            }
            Form::Artifact(artifact) if options.bound.is_empty() => load(&artifact)?,
            Form::Artifact(artifact) => load(&artifact)?.bind(options.bound.clone())?,
            Form::Source(module, _) if !is_compiled => {
                return Ok(Callable::Interpreter(read(&module)?.interpreter(options)?));
            }
            Form::Source(module, None) => read(&module)?.compile_with(options)?,
            Form::Source(module, Some((cache, key))) => {
                let key = compilation_key(*key, options)?;
                match cache.get(&key, "hlox", |path| load(&Artifact::open(path).ok()?).ok()) {
                    Some(executable) => executable,
                    None => {
                        let executable = read(&module)?.compile_with(options)?;
                        cache.put(&key, "hlox", |sink| executable.artifact().write(sink));
                        executable
                    }
                }
            }
        }))
    }
}

fn read<'a, 'c>(module: &'a Lazy<'c>) -> Result<&'a Module<'c>> {
    module.as_ref().map_err(Error::clone).inspect(|_| limits::begin("compiling"))
}

/// Adds all that shapes the code to the key of its source.
fn compilation_key(source: Key, options: &CompileOptions) -> Result<Key> {
    let CompileOptions { input_types, fold, threads, profile, transport, device, donated, bound, .. } = options;
    let (target, transport) = (cpu::target(None, None)?, std::mem::discriminant(transport));
    let arithmetic = (fold, options.plain_arithmetic);
    let key =
        source.with(format!("{:?}", (target, input_types, arithmetic, threads, profile, transport, device, donated)));
    Ok(bound.iter().fold(key, |key, (port, value)| key.with(format!("{port} {}", value.ty())).with(value.bytes())))
}

impl Callable<'_> {
    /// Makes one call, with a list of inputs for each team.
    pub fn call(&self, inputs: Vec<Vec<Argument<'_>>>, feeds: Vec<Feed>) -> Result<Vec<Vec<Tensor>>> {
        match self {
            Self::Executable(executable) => executable.call_each_with(inputs, feeds, &CallOptions::default()),
            Self::Interpreter(interpreter) => interpreter.call_each_with(inputs, feeds, &CallOptions::default()),
            Self::Library(library, bound) => {
                let mut all = inputs[0].iter().map(Argument::view).collect_vec();
                bound.iter().for_each(|(&port, value)| all.insert(port, value.view()));
                Ok(vec![library.call(&all)?])
            }
        }
    }
}
