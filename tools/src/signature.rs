//! A function's inputs and outputs as callers see them: tuples flattened, and tokens left out.

use hlo_bridge::{DYNAMIC, Op, Type};
use hlo_dialect::types;
use hlo_passes::constant;
use hlo_runtime::{ElementType, Error, Result, Tensor, TensorRef, TensorType, ensure};
use itertools::Itertools;
use serde::Serialize;

use crate::TensorSpec;
use crate::load::Names;

/// The attribute of an argument or a result that holds its name.
pub const NAME: &str = "hlo.name";

/// What a function takes and gives. Each member of a tuple counts by itself, and tokens do not count.
#[derive(Clone, Debug, PartialEq, Eq, Serialize)]
#[non_exhaustive]
pub struct Signature {
    /// The tensors that a call takes.
    pub inputs: Vec<TensorSpec>,
    /// The tensors that it gives.
    pub outputs: Vec<TensorSpec>,
}

/// Translates between a caller's tensors and an engine's.
#[derive(Debug)]
pub struct Convention {
    pub signature: Signature,
    /// The limits of each input's dimensions, where its type has any.
    bounds: Vec<Option<Vec<i64>>>,
    /// The last inputs, which came with the program and are not in the signature.
    weights: Vec<Tensor>,
    /// Which of the engine's arguments are tokens.
    token_inputs: Vec<bool>,
    /// Which of the engine's results are tokens.
    token_outputs: Vec<bool>,
}

/// Where one of an engine's arguments comes from.
pub enum Origin<'a> {
    Token,
    Input { port: usize, bounds: Option<&'a [i64]> },
    Weight(&'a Tensor),
}

/// The types of a function's arguments and results.
pub fn function_type(function: Op<'_>) -> (Vec<Type<'_>>, Vec<Type<'_>>) {
    function.attr("function_type").and_then(|attr| attr.as_type()?.as_function()).unwrap_or_default()
}

/// Each type that is no tuple, under `name` followed by its indices in the tuples around it.
fn leaves<'c>(name: String, ty: Type<'c>) -> Vec<(String, Type<'c>)> {
    match ty.as_tuple() {
        Some(members) => members.iter().enumerate().flat_map(|(at, &ty)| leaves(format!("{name}[{at}]"), ty)).collect(),
        None => vec![(name, ty)],
    }
}

fn specs(leaves: &[(String, Type<'_>)]) -> Result<Vec<TensorSpec>> {
    let spec = |(port, (name, ty)): (usize, &(String, Type))| {
        let element = constant::element_type(ty.element()).filter(|_| ty.is_tensor()).ok_or_else(|| {
            Error::invalid(format!("`{name}` has type {ty}, but only tensors, tuples and tokens can be passed"))
        })?;
        let shape = ty.shape().map(|shape| shape.iter().map(|&size| size.try_into().ok()).collect());
        Ok(TensorSpec { name: name.clone(), port, element, shape })
    };
    leaves.iter().filter(|leaf| !types::is_token(leaf.1)).enumerate().map(spec).collect()
}

impl Convention {
    pub fn of<'c>(function: Op<'c>, names: &Names<'c>, weights: &[Tensor]) -> Result<Self> {
        let stated = |list: &str, at: usize, key: &str| {
            let attributes = function.attr(list)?.as_array()?.get(at)?;
            [NAME, key].iter().find_map(|key| attributes.get(key)?.as_str()).filter(|name| !name.is_empty())
        };
        let input = |(at, ty)| {
            let argument = function.region(0).entry().map(|block| block.argument(at));
            let name = stated("arg_attrs", at, "jax.arg_info").or_else(|| names.of(argument?));
            leaves(name.map_or_else(|| format!("arg{at}"), String::from), ty)
        };
        let output = |(at, ty)| {
            leaves(stated("res_attrs", at, "jax.result_info").map_or_else(|| format!("result{at}"), String::from), ty)
        };
        let (inputs, outputs) = function_type(function);
        let inputs = inputs.into_iter().enumerate().flat_map(input).collect_vec();
        let outputs = outputs.into_iter().enumerate().flat_map(output).collect_vec();

        let mut signature = Signature { inputs: specs(&inputs)?, outputs: specs(&outputs)? };
        let stored = signature.inputs.split_off(signature.inputs.len().saturating_sub(weights.len()));
        let fits = |(spec, weight): (&TensorSpec, &Tensor)| spec.accepts(weight.element(), weight.shape());
        ensure!(
            stored.len() == weights.len() && stored.iter().zip(weights).all(fits),
            "the function's last arguments no longer fit the weights that were loaded with it"
        );
        let tokens = |leaves: &[(String, Type)]| leaves.iter().map(|leaf| types::is_token(leaf.1)).collect();
        Ok(Self {
            signature,
            bounds: inputs.iter().filter(|leaf| !types::is_token(leaf.1)).map(|leaf| types::bounds(leaf.1)).collect(),
            weights: weights.to_vec(),
            token_inputs: tokens(&inputs),
            token_outputs: tokens(&outputs),
        })
    }

    fn check<'a>(&self, given: impl ExactSizeIterator<Item = (ElementType, &'a [usize])>) -> Result<()> {
        let inputs = &self.signature.inputs;
        ensure!(given.len() == inputs.len(), "the function takes {} inputs, but got {}", inputs.len(), given.len());
        for ((spec, bounds), (element, shape)) in inputs.iter().zip(&self.bounds).zip(given) {
            let (TensorSpec { name, port, .. }, ty) = (spec, || TensorType::new(element, shape));
            ensure!(spec.accepts(element, shape), "input {port} (`{name}`) must be a {spec}, but is a {}", ty());
            for (axis, (&bound, &size)) in bounds.iter().flatten().zip(shape).enumerate() {
                ensure!(
                    bound == DYNAMIC || size as i64 <= bound,
                    "input {port} (`{name}`) is a {}, but its dimension {axis} is bounded by {bound}",
                    ty()
                );
            }
        }
        Ok(())
    }

    /// Narrows the inputs to `given`, and returns the types that the arguments of `function` then have.
    pub fn specialize<'c>(&mut self, function: Op<'c>, given: &[TensorType]) -> Result<Vec<Type<'c>>> {
        fn sized<'c, 'a>(ty: Type<'c>, given: &mut impl Iterator<Item = &'a TensorType>) -> Type<'c> {
            if let Some(members) = ty.as_tuple() {
                return Type::tuple(ty.context(), &members.into_iter().map(|ty| sized(ty, given)).collect_vec());
            }
            match ty.is_tensor().then(|| given.next()).flatten().filter(|_| ty.static_shape().is_none()) {
                Some(given) => ty.with_shape(&given.shape.iter().map(|&size| size as i64).collect_vec()),
                None => ty,
            }
        }
        self.check(given.iter().map(|ty| (ty.element, &ty.shape[..])))?;
        for (spec, ty) in self.signature.inputs.iter_mut().zip(given) {
            *spec = TensorSpec::new(&spec.name, spec.port, ty);
        }
        let mut given = given.iter().chain(self.weights.iter().map(Tensor::ty));
        Ok(function_type(function).0.into_iter().map(|ty| sized(ty, &mut given)).collect())
    }

    pub fn origins(&self) -> impl Iterator<Item = Origin<'_>> {
        let input = |port: usize| Origin::Input { port, bounds: self.bounds[port].as_deref() };
        let mut tensors = (0..self.signature.inputs.len()).map(input).chain(self.weights.iter().map(Origin::Weight));
        self.token_inputs
            .iter()
            .filter_map(move |&is_token| if is_token { Some(Origin::Token) } else { tensors.next() })
    }

    /// For each of an engine's results, its place among the outputs.
    pub fn output_ports(&self) -> Vec<Option<usize>> {
        let mut ports = 0..;
        self.token_outputs.iter().map(|&is_token| if is_token { None } else { ports.next() }).collect()
    }

    /// Checks a caller's inputs, and adds the weights and tokens.
    pub fn arguments<'a>(&'a self, inputs: &[TensorRef<'a>]) -> Result<Vec<TensorRef<'a>>> {
        self.check(inputs.iter().map(|input| (input.element(), input.shape())))?;
        let token = TensorRef::new(ElementType::Bool, &[0], &[])?;
        let argument = |origin| match origin {
            Origin::Token => token,
            Origin::Input { port, .. } => inputs[port],
            Origin::Weight(tensor) => tensor.view(),
        };
        Ok(self.origins().map(argument).collect())
    }

    /// Drops the tokens among an engine's results, and gives integers the signedness that lowering took from them.
    pub fn results(&self, results: Vec<Tensor>) -> Result<Vec<Tensor>> {
        let tensors = results.into_iter().zip(&self.token_outputs).filter(|(_, is_token)| !**is_token);
        let typed = |((tensor, _), spec): ((Tensor, _), &TensorSpec)| match tensor.element() == spec.element {
            true => Ok(tensor),
            false => {
                let ty = TensorType::new(spec.element, tensor.shape());
                tensor.reinterpret(ty)
            }
        };
        tensors.zip(&self.signature.outputs).map(typed).collect()
    }
}
