//! The folder that PyTorch/XLA's `save` writes: `functions/forward.bytecode` and `forward.meta`, with a NumPy file for
//! each parameter in `data/` and for each constant in `constants/`.
//!
//! The function is loaded with the model's own inputs first, then any weights that were not saved, then the saved ones.

use std::collections::BTreeMap;
use std::path::{Component, Path, PathBuf};

use hlo_base::file::unreadable;
use hlo_base::{ElementType, Error, Result, Tensor, ensure};
use hlo_bridge::{Context, DYNAMIC, Type};
use hlo_dialect::constant;
use hlo_dialect::entry::{entry, mark_from_xla};
use hlo_dialect::upstream::Function;
use itertools::Itertools;
use serde::Deserialize;

use super::arguments::{Argument, rearrange};
use crate::{Input, Program, TensorFile, Weights, json};

#[derive(Deserialize)]
struct Meta {
    input_locations: Vec<Origin>,
    #[serde(default)]
    unused_inputs: Vec<(Origin, Unused)>,
    /// The containers of the model's inputs, as JSON.
    input_pytree_spec: Option<String>,
}

#[derive(Deserialize)]
struct Tree {
    #[serde(rename = "type")]
    kind: Option<String>,
    /// For a dictionary, its keys as JSON.
    context: serde_json::Value,
    children_spec: Vec<Tree>,
}

impl Tree {
    /// For each leaf, the keys that lead to it from the first dictionary on. The file has no other names of inputs.
    fn keys(&self, path: &str) -> Vec<String> {
        let keys: Vec<String> = self.context.as_str().and_then(|it| serde_json::from_str(it).ok()).unwrap_or_default();
        let inside = |(at, child): (usize, &Tree)| match keys.get(at) {
            None if path.is_empty() => child.keys(path),
            key => child.keys(format!("{path}.{}", key.unwrap_or(&at.to_string())).trim_start_matches('.')),
        };
        if self.kind.is_some() {
            self.children_spec.iter().enumerate().flat_map(inside).collect()
        } else {
            vec![path.into()]
        }
    }
}

/// Where the value of an argument comes from.
#[derive(Deserialize)]
#[serde(tag = "type_", rename_all = "snake_case")]
enum Origin {
    InputArg { position: usize },
    Parameter { name: String },
    Constant { position: usize },
}

#[derive(Deserialize)]
struct Unused {
    shape: Vec<u32>,
    dtype: String,
    #[serde(default)]
    dynamic_dims: Vec<usize>,
}

impl Unused {
    /// Nothing for an input that is no tensor, such as a Python flag.
    fn ty<'c>(&self, context: Context<'c>) -> Option<Type<'c>> {
        let element = match self.dtype.as_str() {
            "bool" => ElementType::Bool,
            "complex64" => ElementType::F32.complex()?,
            "complex128" => ElementType::F64.complex()?,
            name => name.replace("float", "f").replace("int", "i").parse().ok()?,
        };
        let size = |(axis, &size)| if self.dynamic_dims.contains(&axis) { DYNAMIC } else { i64::from(size) };
        Some(Type::tensor(
            &self.shape.iter().enumerate().map(size).collect_vec(),
            constant::mlir_type(context, element),
        ))
    }
}

/// The file `name` in a subfolder, if it exists. Neither the name nor a link may lead out of `folder`.
fn find(folder: &Path, subfolder: &str, name: &str) -> Result<Option<PathBuf>> {
    let is_plain = Path::new(name).components().all(|part| matches!(part, Component::Normal(_)));
    ensure!(is_plain, "the name `{name}` in forward.meta leads outside the export's folder");
    let path = folder.join(subfolder).join(name);
    let Ok(target) = path.canonicalize() else { return Ok(None) };
    let root = folder.canonicalize().map_err(|error| unreadable(folder, error))?;
    ensure!(target.starts_with(root), "{subfolder}/{name} is a link that leads outside the export's folder");
    ensure!(target.is_file(), "{subfolder}/{name} is not a file");
    Ok(Some(path))
}

fn weight(path: &Path, ty: Type<'_>) -> Result<Tensor> {
    let element = constant::element_type(ty.element());
    let tensor = TensorFile::open(path)?.only(element)?;
    let sizes = tensor.shape().iter().map(|&size| size as i64);
    if element == Some(tensor.element()) && ty.shape().is_some_and(|shape| sizes.eq(shape.iter().copied())) {
        return Ok(tensor);
    }
    let message = format!("the file holds a {}, but the program takes a {ty}", tensor.ty());
    Err(Error::invalid(message).at(path.display().to_string()))
}

pub fn load<'c>(context: Context<'c>, folder: &Path, weights: Weights) -> Result<Program<'c>> {
    let required = |name: &str| {
        let absent = || {
            Error::invalid(format!(
                "a folder must be a SavedModel or a PyTorch/XLA export, but this has no saved_model.pb and no functions/{name}"
            ))
        };
        find(folder, "functions", name)?.ok_or_else(absent)
    };
    let mut module = Input::open(&required("forward.bytecode")?)?.load(context, weights)?;
    mark_from_xla(module.root());
    let meta: Meta = json::read_file(&required("forward.meta")?)?;
    let function = module.capture(|| entry(module.root(), None))?;
    let types = Function::like(function).map(Function::signature).unwrap_or_default().0;
    let (listed, count) = (meta.input_locations.len(), types.len());
    ensure!(listed == count, "forward.meta has {listed} `input_locations`, but the function takes {count} arguments");

    let mut inputs = BTreeMap::new();
    let (mut unsaved, mut saved) = (vec![], vec![]);
    for (at, (origin, &ty)) in meta.input_locations.iter().zip(&types).enumerate() {
        let (name, path) = match origin {
            Origin::InputArg { position } => {
                inputs.entry(*position).or_insert(Argument { ty, replaces: vec![], name: None }).replaces.push(at);
                continue;
            }
            Origin::Parameter { name } => (name.clone(), find(folder, "data", name)?),
            Origin::Constant { position } => {
                (format!("constant{position}"), find(folder, "constants", &position.to_string())?)
            }
        };
        module.weights.extend(path.as_ref().map(|path| weight(path, ty)).transpose()?);
        let group = if path.is_some() { &mut saved } else { &mut unsaved };
        group.push(Argument { ty, replaces: vec![at], name: Some(name) });
    }
    for (origin, unused) in &meta.unused_inputs {
        if let (Origin::InputArg { position }, Some(ty)) = (origin, unused.ty(context)) {
            inputs.entry(*position).or_insert(Argument { ty, replaces: vec![], name: None });
        }
    }
    let tree = meta.input_pytree_spec.and_then(|text| serde_json::from_str::<(u32, Tree)>(&text).ok());
    let keys = tree.map(|tree| tree.1.keys("")).unwrap_or_default();
    let named = |(position, input): (usize, _)| {
        let key = keys.get(position).filter(|key| !key.is_empty()).cloned();
        Argument { name: key.or_else(|| Some(format!("arg{position}"))), ..input }
    };
    rearrange(function, &inputs.into_iter().map(named).chain(unsaved).chain(saved).collect_vec(), &[]);
    module.verified()
}
