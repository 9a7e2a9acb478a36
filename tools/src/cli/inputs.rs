//! Binding the values on `hlo-run`'s command line to a function's inputs or outputs.

use std::collections::BTreeSet;
use std::path::Path;

use hlo_formats::{TensorFile, json};
use hlo_runtime::error::excerpt;
use hlo_runtime::file::unreadable;
use hlo_runtime::{ElementType, Error, Result, Tensor, TensorType, bail, ensure};
use itertools::Itertools;
use serde::Deserialize;

use super::feedback;
use crate::spec::words;
use crate::{Context, TensorSpec};

/// The values that have been given for a list of specs.
pub struct Binding<'a> {
    context: &'a Context,
    /// `--input` or `--expect`, for messages.
    flag: &'static str,
    specs: &'a [TensorSpec],
    /// Each with the position of the argument that gave it.
    values: Vec<Option<(usize, Tensor)>>,
    /// The position of the argument that is being bound.
    current: usize,
}

/// Where one value comes from.
enum Source<'a> {
    Literal(&'a str),
    Entry(TensorFile, String),
    /// Several tensors, or one that has a name.
    Archive(TensorFile),
    /// What an earlier run wrote, with a spec for each of its tensors.
    Results(TensorFile, Vec<TensorSpec>),
    Raw(&'a Path),
}

/// Reads the inputs of `hlo-translate --mlir-to-tensor-spec`, a list of specs, or one.
pub fn read_specs(path: &Path) -> Result<Vec<TensorSpec>> {
    #[derive(Deserialize)]
    struct Signature {
        inputs: Vec<TensorSpec>,
    }
    match json::read_file::<serde_json::Value>(path)? {
        list if list.is_array() => json::read_file(path),
        object if object.get("inputs").is_some() => Ok(json::read_file::<Signature>(path)?.inputs),
        _ => Ok(vec![json::read_file(path)?]),
    }
}

/// The tensors that `value` stands for: one, or all of an archive in order.
pub fn read_all(context: &Context, flag: &str, value: &str) -> Result<Vec<Tensor>> {
    match Source::open(value, false)? {
        Source::Entry(file, name) => Ok(vec![file.get(&name, None)?]),
        Source::Archive(file) => {
            file.names().sorted_by_key(|name| position_in(name)).map(|name| file.get(name, None)).collect()
        }
        _ => Ok(vec![context.parse_tensor(value).map_err(|error| error.at(flag))?]),
    }
}

/// The position in `arr_3`, as `numpy.savez` names arrays that have no name, or in `3`.
fn position_in(name: &str) -> Option<usize> {
    name.strip_prefix("arr_").unwrap_or(name).parse().ok()
}

/// The specs of the tensors in a file, if `hlo-run` wrote them as results. A folder has no names, so it takes those of
/// the program's own `outputs` if it fits them.
fn results_in(file: &TensorFile, path: &str, outputs: &[TensorSpec]) -> Option<Vec<TensorSpec>> {
    let is_folder = Path::new(path).is_dir();
    let is_result = |(at, key): (usize, &str)| match is_folder {
        true => key.parse() == Ok(at),
        false => key.starts_with("result") || outputs.get(at).is_some_and(|output| output.name == key),
    };
    file.names().enumerate().all(is_result).then_some(())?;
    let spec =
        |(at, key)| Some(TensorSpec::new(key, at, file.get(key, outputs.get(at).map(|it| it.element)).ok()?.ty()));
    let mut results: Vec<_> = file.names().enumerate().map(spec).collect::<Option<_>>()?;
    let fits = |(result, output): (&TensorSpec, &TensorSpec)| {
        result.static_type().is_some_and(|it| output.accepts(it.element, &it.shape))
    };
    if is_folder && results.len() == outputs.len() && results.iter().zip(outputs).all(fits) {
        results.iter_mut().zip(outputs).for_each(|(result, output)| result.name.clone_from(&output.name));
    }
    Some(results)
}

fn names(specs: &[TensorSpec]) -> String {
    excerpt(&specs.iter().map(|spec| &spec.name).join(", "))
}

/// The port that a flag means by `name`.
pub fn port_named(specs: &[TensorSpec], flag: &str, name: &str) -> Result<usize> {
    let mut matching = specs.iter().positions(|spec| spec.is_named(name)).collect_vec();
    let numbered =
        name.strip_prefix("arg").and_then(|port| port.parse().ok()).filter(|&port: &usize| port < specs.len());
    matching.extend(numbered.filter(|_| matching.is_empty()));
    let matching = matching.into_iter();
    let unclear = |_| Error::invalid(format!("{flag} names `{name}`, which is not exactly one of: {}", names(specs)));
    matching.exactly_one().map_err(unclear)
}

impl<'a> Binding<'a> {
    /// Binds named values first, then the others in order. With `raw`, files are buffers that those specs describe.
    /// Each value comes with the position of the argument that gave it. With `outputs`, results of a run feed back.
    pub fn bind(
        context: &'a Context,
        flag: &'static str,
        (specs, unused): (&'a [TensorSpec], &[usize]),
        arguments: &[String],
        raw: Option<&[TensorSpec]>,
        outputs: Option<&[TensorSpec]>,
    ) -> Result<Vec<Option<(usize, Tensor)>>> {
        let mut binding = Self { context, flag, specs, values: vec![None; specs.len()], current: 0 };
        let (mut unnamed, mut archives, mut fed) = (vec![], vec![], vec![]);
        for (at, argument) in arguments.iter().enumerate() {
            binding.current = at;
            let (port, value) = binding.split_name(argument)?;
            match (port, Source::open(value, raw.is_some())?) {
                (Some(port), source) => binding.set(port, &source, raw)?,
                (None, Source::Archive(file)) if binding.set_by_name(&file)? => archives.push(at),
                (None, Source::Archive(file))
                    if let Some(results) = outputs.and_then(|it| results_in(&file, value, it)) =>
                {
                    fed.push((at, file, results));
                }
                (None, source) => unnamed.push((at, source)),
            }
        }
        for (at, file, results) in fed {
            binding.current = at;
            if !binding.feed(&file, &results, feedback::by_tree)? {
                unnamed.push((at, Source::Results(file, results)));
            }
        }
        unnamed.sort_by_key(|source| source.0);
        let count =
            |(_, source): &(usize, Source)| if let Source::Archive(file) = source { file.names().len() } else { 1 };
        let (doubtful, count) = (binding.doubtful(unused, &archives), unnamed.iter().map(count).sum());
        if let Some(&archive) = archives.first() {
            binding.current = archive;
            binding.pass_over(unused, count)?;
        }
        for (at, source) in unnamed {
            binding.current = at;
            match &source {
                Source::Results(file, results) => {
                    ensure!(
                        binding.feed(file, results, feedback::in_order)?,
                        "none of the results in `{}` fits `{}`; pick each with {flag} NAME=FILE#KEY",
                        arguments[at],
                        specs[binding.next()?].name
                    );
                }
                Source::Archive(file) if file.names().len() != 1 => binding.set_in_order(file)?,
                source => binding.set(binding.next()?, source, raw)?,
            }
        }
        let is_positional = |at: &usize| !archives.contains(at);
        let given = doubtful
            .iter()
            .filter_map(|&port| Some((port, binding.values[port].as_ref().filter(|it| is_positional(&it.0))?)));
        let left = binding.open().filter(|port| !doubtful.contains(port)).map(|port| &specs[port]).collect_vec();
        for (port, (at, value)) in given {
            if let Some(other) = left.iter().find(|spec| spec.accepts(value.element(), value.shape())) {
                let why = if unused.contains(&port) { "is never used" } else { "is missing from the archive" };
                let (value, first, other) = (excerpt(&arguments[*at]), &specs[port].name, &other.name);
                bail!("`{value}` could be meant for `{first}`, which {why}, or for `{other}`; write {flag} NAME=VALUE");
            }
        }
        Ok(binding.values)
    }

    fn open(&self) -> impl Iterator<Item = usize> {
        self.values.iter().positions(Option::is_none)
    }

    /// The open places that a user may not think of when giving values in order: those that are never used, and members
    /// of a container, such as `p.b` of `p`, which one of the `archives` was meant to fill.
    fn doubtful(&self, unused: &[usize], archives: &[usize]) -> BTreeSet<usize> {
        let container =
            |port: usize| words(&self.specs[port].name).split_first().filter(|it| !it.1.is_empty()).map(|it| *it.0);
        let is_from_archive =
            |value: &Option<(usize, Tensor)>| value.as_ref().is_some_and(|it| archives.contains(&it.0));
        let filled: BTreeSet<_> = self.values.iter().positions(is_from_archive).filter_map(container).collect();
        // An export calls what it has dropped by position, as in `arg0[1]`, so its container cannot be told.
        let may_be_filled = |name: &str| filled.contains(name) || !archives.is_empty() && name.starts_with("arg");
        self.open().filter(|port| unused.contains(port) || container(*port).is_some_and(may_be_filled)).collect()
    }

    /// An archive cannot name the members that an export has dropped. They get zeros, unless so many values need them.
    fn pass_over(&mut self, unused: &[usize], count: usize) -> Result<()> {
        let dropped =
            self.open().filter(|port| unused.contains(port) && words(&self.specs[*port].name).len() > 1).collect_vec();
        if count + dropped.len() > self.open().count() {
            return Ok(());
        }
        dropped.into_iter().try_for_each(|port| {
            let TensorSpec { element, shape, .. } = &self.specs[port];
            let sizes = shape.iter().flatten().map(|size| size.unwrap_or(1)).collect_vec();
            self.store(port, |_| Tensor::zeros(TensorType::new(*element, sizes)))
        })
    }

    fn split_name<'t>(&self, argument: &'t str) -> Result<(Option<usize>, &'t str)> {
        let is_plain = Source::is_literal(argument) || Path::new(argument).exists();
        let Some((name, value)) = argument.split_once('=').filter(|_| !is_plain) else { return Ok((None, argument)) };
        Ok((Some(port_named(self.specs, self.flag, name)?), value))
    }

    fn next(&self) -> Result<usize> {
        let surplus = || format!("{} gives more values than the {} that the function has", self.flag, self.specs.len());
        self.open().next().ok_or_else(|| Error::invalid(surplus()))
    }

    fn store(&mut self, port: usize, read: impl FnOnce(Option<ElementType>) -> Result<Tensor>) -> Result<()> {
        ensure!(self.values[port].is_none(), "{} gives `{}` twice", self.flag, self.specs[port].name);
        self.values[port] = Some((self.current, read(Some(self.specs[port].element))?));
        Ok(())
    }

    fn set(&mut self, port: usize, source: &Source<'_>, raw: Option<&[TensorSpec]>) -> Result<()> {
        let (context, flag, name) = (self.context, self.flag, &self.specs[port].name);
        self.store(port, |element| match source {
            Source::Literal(text) => context.parse_tensor(text).map_err(|error| error.at(flag)),
            Source::Entry(file, name) => file.get(name, element),
            Source::Archive(file) | Source::Results(file, _) => file.only(element),
            Source::Raw(path) => {
                let specs = raw.unwrap_or_default();
                let spec = specs.iter().find(|spec| spec.name == *name).or(specs.get(port));
                let spec = spec.ok_or_else(|| Error::invalid(format!("--input-spec has nothing for `{name}`")))?;
                let buffer = std::fs::read(path).map_err(|error| unreadable(path, error))?;
                spec.read(&buffer).map_err(|error| error.at(path.display().to_string()))
            }
        })
    }

    /// Binds the tensors whose names match, and tells whether any did. The first word of a spec's name may be left out,
    /// since it is the Python parameter that held the weights.
    fn set_by_name(&mut self, file: &TensorFile) -> Result<bool> {
        let keys = file.names().map(|name| (words(name), name)).into_group_map();
        let mut taken = std::collections::HashMap::new();
        for (port, spec) in self.specs.iter().enumerate() {
            let path = words(&spec.name);
            let tail = path.get(1..).filter(|tail| !tail.is_empty() && position_in(&tail.concat()).is_none());
            let Some(found) = keys.get(&path).or_else(|| keys.get(tail?)) else { continue };
            let [key] = found[..] else { bail!("`{}` could be any of {}", spec.name, found.join(", ")) };
            if let Some(other) = taken.insert(key, &spec.name) {
                bail!("the tensor `{key}` could be `{other}` or `{}`; write {} NAME=FILE#KEY", spec.name, self.flag);
            }
            self.store(port, |element| file.get(key, element))?;
        }
        Ok(!taken.is_empty())
    }

    /// Binds the results that `pairs` finds a place for, and tells whether there are any.
    fn feed(
        &mut self,
        file: &TensorFile,
        results: &[TensorSpec],
        pairs: impl Fn(&[TensorSpec], &[&TensorSpec]) -> Vec<(usize, usize)>,
    ) -> Result<bool> {
        let (pairs, keys) = (
            pairs(results, &self.specs.iter().filter(|it| self.values[it.port].is_none()).collect_vec()),
            file.names().collect_vec(),
        );
        pairs.iter().try_for_each(|&(result, port)| self.store(port, |element| file.get(keys[result], element)))?;
        Ok(!pairs.is_empty())
    }

    fn set_in_order(&mut self, file: &TensorFile) -> Result<()> {
        ensure!(
            file.names().all(|name| position_in(name).is_some()),
            "no name in the file is one of {}. It has {}. Pick each with {} FILE#KEY",
            names(self.specs),
            file.summary(),
            self.flag
        );
        let mut names = file.names().sorted_by_key(|name| position_in(name));
        names.try_for_each(|name| self.store(self.next()?, |element| file.get(name, element)))
    }
}

impl<'a> Source<'a> {
    fn is_literal(value: &str) -> bool {
        ["dense", "sparse"]
            .iter()
            .any(|word| value.trim_start().strip_prefix(word).is_some_and(|rest| rest.starts_with('<')))
    }

    fn open(value: &'a str, is_raw: bool) -> Result<Self> {
        let path = Path::new(value);
        Ok(match value.rsplit_once('#').filter(|_| !path.exists()) {
            _ if Self::is_literal(value) => Self::Literal(value),
            _ if is_raw => Self::Raw(path),
            Some((path, key)) => Self::Entry(TensorFile::open(path)?, key.into()),
            None if !path.exists() && (value.starts_with('[') || value.parse::<f64>().is_ok()) => {
                bail!("`{}` is no file; write a literal as in `dense<[1, 2]> : tensor<2xi32>`", excerpt(value))
            }
            None => Self::Archive(TensorFile::open(path)?),
        })
    }
}
