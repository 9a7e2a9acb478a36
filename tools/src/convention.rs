//! A function's inputs and outputs as callers see them: tuples flattened, and tokens left out.

use std::collections::BTreeMap;

use hlo_bridge::{DYNAMIC, Op, Type};
use hlo_dialect::entry::NAME;
use hlo_dialect::types;
use hlo_dialect::upstream::Function;
use hlo_formats::Names;
use hlo_passes::constant;
use hlo_runtime::{Argument, ElementType, Error, Result, Tensor, TensorRef, TensorType, ensure};
use itertools::Itertools;
use serde::{Deserialize, Serialize};

use crate::{Signature, TensorSpec};

/// Translates between a caller's tensors and an engine's. Artifacts store it, but for the weights, through serde.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Convention {
    pub signature: Signature,
    /// Where each of the engine's arguments comes from. Inputs and weights are taken in order.
    sources: Vec<Source>,
    /// The tensors that came with the program, were bound to it, or were computed from those.
    #[serde(skip)]
    pub weights: Vec<Tensor>,
    /// Which of the engine's results are tokens.
    token_outputs: Vec<bool>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
enum Source {
    Token,
    Weight,
    Input {
        /// The limits of its dimensions, if its type has any.
        bounds: Option<Vec<i64>>,
        is_used: bool,
        is_donor: bool,
        /// The engine's result that it should become.
        alias: Option<usize>,
    },
}

/// Where one of an engine's arguments comes from.
pub enum Origin<'a> {
    Token,
    Input { port: usize, bounds: Option<&'a [i64]> },
    Weight(&'a Tensor),
}

/// The name of each leaf of a type: `name`, followed by its indices in the tuples around it.
fn paths(name: String, ty: Type<'_>) -> Vec<String> {
    let Some(members) = ty.as_tuple() else { return vec![name] };
    members.into_iter().enumerate().flat_map(|(at, ty)| paths(format!("{name}[{at}]"), ty)).collect()
}

fn specs(types: &[Type<'_>], name: impl Fn(usize) -> String) -> Result<Vec<TensorSpec>> {
    let spec = |(port, (name, ty)): (usize, (String, Type))| {
        let element =
            constant::element_type(ty.element()).filter(|_| ty.is_tensor() || ty.element() == ty).ok_or_else(|| {
                Error::invalid(format!(
                    "`{name}` has type {ty}, but only tensors, numbers, tuples and tokens can be passed"
                ))
            })?;
        let shape = if ty.is_tensor() { ty.shape() } else { Some(&[][..]) };
        let shape = shape.map(|shape| shape.iter().map(|&size| size.try_into().ok()).collect());
        Ok(TensorSpec { name, port, element, shape })
    };
    let names = types.iter().enumerate().flat_map(|(at, &ty)| paths(name(at), ty));
    names.zip(types::leaves(types)).filter(|leaf| !types::is_token(leaf.1)).enumerate().map(spec).collect()
}

impl Convention {
    /// `weights` are the values of the last arguments.
    pub fn of<'c>(function: Op<'c>, names: &Names<'c>, weights: &[Tensor]) -> Result<Self> {
        let attribute = |list: &str, at: usize, key: &str| function.attr(list)?.as_array()?.get(at)?.get(key);
        let stated = |list, at, key| {
            [NAME, key].iter().find_map(|key| attribute(list, at, key)?.as_str()).filter(|name| !name.is_empty())
        };
        let input_name = |at| {
            let argument = function.region(0).entry().map(|block| block.argument(at));
            let name = stated("arg_attrs", at, "jax.arg_info").or_else(|| names.of(argument?));
            name.map_or_else(|| format!("arg{at}"), String::from)
        };
        // TensorFlow calls all arguments alike.
        let uses = (0..function.region(0).entry().map_or(0, |block| block.argument_count())).map(input_name).counts();
        let input_name = |at| {
            Some(input_name(at))
                .filter(|name| uses.get(name).is_none_or(|&count| count == 1))
                .unwrap_or_else(|| format!("arg{at}"))
        };
        let output_name =
            |at| stated("res_attrs", at, "jax.result_info").map_or_else(|| format!("result{at}"), String::from);
        let (inputs, outputs) = Function::like(function).map(Function::signature).unwrap_or_default();
        let signature = Signature { inputs: specs(&inputs, input_name)?, outputs: specs(&outputs, output_name)? };
        let token_outputs = types::leaves(&outputs).into_iter().map(types::is_token).collect_vec();

        let sources = |(at, &ty): (usize, &Type<'c>)| {
            let alias = attribute("arg_attrs", at, "tf.aliasing_output").and_then(|it| it.as_integer());
            let is_donor = attribute("arg_attrs", at, "jax.buffer_donor").and_then(|it| it.as_bool()) == Some(true);
            let (is_donor, alias) = (is_donor || alias.is_some(), alias.and_then(|it| usize::try_from(it).ok()));
            let alias = alias.filter(|&result| result < token_outputs.len());
            let is_used = function.region(0).entry().is_none_or(|block| block.argument(at).is_used());
            types::leaves(&[ty]).into_iter().map(move |leaf| match types::is_token(leaf) {
                true => Source::Token,
                false => Source::Input { bounds: types::bounds(leaf), is_used, is_donor, alias },
            })
        };
        let sources = inputs.iter().enumerate().flat_map(sources).collect();
        let mut convention = Self { signature, sources, weights: vec![], token_outputs };
        let first = convention.signature.inputs.len().saturating_sub(weights.len());
        let stale =
            |_| Error::invalid("the function's last arguments no longer fit the weights that were loaded with it");
        convention.bind(&(first..).zip(weights.iter().cloned()).collect()).map_err(stale)?;
        Ok(convention)
    }

    /// The ports of the inputs that the function never reads.
    pub fn unused(&self) -> Vec<usize> {
        let inputs = self.sources.iter().filter(|source| matches!(source, Source::Input { .. }));
        inputs.positions(|source| matches!(source, Source::Input { is_used: false, .. })).collect()
    }

    fn input(&self, port: usize) -> Result<&TensorSpec> {
        let inputs = &self.signature.inputs;
        inputs
            .get(port)
            .ok_or_else(|| Error::invalid(format!("there is no input {port}; the function takes {}", inputs.len())))
    }

    /// Checks the types that `given` has for some of the inputs.
    fn check<'a>(&self, given: impl Fn(usize) -> Option<(ElementType, &'a [usize])>) -> Result<()> {
        for origin in self.origins() {
            let Origin::Input { port, bounds } = origin else { continue };
            let Some((element, shape)) = given(port) else { continue };
            let (spec @ TensorSpec { name, .. }, ty) = (self.input(port)?, || TensorType::new(element, shape));
            ensure!(spec.accepts(element, shape), "input {port} (`{name}`) must be a {spec}, but is a {}", ty());
            for (axis, (&bound, &size)) in bounds.into_iter().flatten().zip(shape).enumerate() {
                ensure!(
                    bound == DYNAMIC || size as i64 <= bound,
                    "input {port} (`{name}`) is a {}, but its dimension {axis} is bounded by {bound}",
                    ty()
                );
            }
        }
        Ok(())
    }

    fn check_count(&self, given: usize) -> Result<()> {
        let count = self.signature.inputs.len();
        ensure!(given == count, "the function takes {count} inputs, but got {given}");
        Ok(())
    }

    /// Narrows the inputs to `given`.
    pub fn specialize(&mut self, given: &[TensorType]) -> Result<()> {
        self.check_count(given.len())?;
        self.check(|port| Some((given[port].element, &given[port].shape)))?;
        for (spec, ty) in self.signature.inputs.iter_mut().zip(given) {
            *spec = TensorSpec::new(&spec.name, spec.port, ty);
        }
        Ok(())
    }

    /// Lets the input at `port` be donated, for the output at `output` if that is given.
    pub fn donate(&mut self, port: usize, output: Option<usize>) -> Result<()> {
        let result = output.map(|output| {
            let found = self.output_ports().into_iter().position(|port| port == Some(output));
            found.ok_or_else(|| Error::invalid(format!("there is no output {output} to donate input {port} to")))
        });
        let (_, result) = (self.input(port)?, result.transpose()?);
        let mut inputs = self.sources.iter_mut().filter(|source| matches!(source, Source::Input { .. }));
        if let Some(Source::Input { is_donor, alias, .. }) = inputs.nth(port) {
            (*is_donor, *alias) = (true, result.or(*alias));
        }
        Ok(())
    }

    /// The engine's arguments that may be donated, each with the result that it should become.
    pub fn donors(&self) -> Vec<(usize, Option<usize>)> {
        let donor = |(at, source): (usize, &Source)| match *source {
            Source::Input { is_donor: true, alias, .. } => Some((at, alias)),
            _ => None,
        };
        self.sources.iter().enumerate().filter_map(donor).collect()
    }

    /// Makes weights of the inputs at these ports. The others move up.
    pub fn bind(&mut self, values: &BTreeMap<usize, Tensor>) -> Result<()> {
        values.keys().try_for_each(|&port| self.input(port).map(drop))?;
        self.check(|port| values.get(&port).map(|value| (value.element(), value.shape())))?;
        let weight = |origin| match origin {
            Origin::Token => None,
            Origin::Input { port, .. } => values.get(&port).cloned(),
            Origin::Weight(tensor) => Some(tensor.clone()),
        };
        let weights = self.origins().map(weight).collect_vec();
        self.sources.iter_mut().zip(&weights).filter(|it| it.1.is_some()).for_each(|it| *it.0 = Source::Weight);
        self.weights = weights.into_iter().flatten().collect();
        self.signature.inputs.retain(|spec| !values.contains_key(&spec.port));
        self.signature.inputs.iter_mut().enumerate().for_each(|(port, spec)| spec.port = port);
        Ok(())
    }

    /// Follows a function that has lost the arguments of its weights, and gained these at the end.
    pub fn replace_weights(&mut self, weights: Vec<Tensor>) {
        self.sources.retain(|source| !matches!(source, Source::Weight));
        self.sources.extend(weights.iter().map(|_| Source::Weight));
        self.weights = weights;
    }

    /// The weight that is this argument of the engine.
    pub fn weight_at(&mut self, argument: usize) -> &mut Tensor {
        &mut self.weights[self.sources[..argument].iter().filter(|source| matches!(source, Source::Weight)).count()]
    }

    /// The types of the arguments of `function`, with the sizes that are known of the inputs and weights.
    pub fn argument_types<'c>(&self, function: Function<'c>) -> Vec<Type<'c>> {
        fn sized<'c>(ty: Type<'c>, known: &mut impl Iterator<Item = Option<TensorType>>) -> Type<'c> {
            if let Some(members) = ty.as_tuple() {
                return Type::tuple(ty.context(), &members.into_iter().map(|ty| sized(ty, known)).collect_vec());
            }
            match known.next().flatten().filter(|_| ty.is_tensor() && ty.static_shape().is_none()) {
                Some(known) => ty.with_shape(&known.shape.iter().map(|&size| size as i64).collect_vec()),
                None => ty,
            }
        }
        let mut known = self.origins().map(|origin| match origin {
            Origin::Token => None,
            Origin::Input { port, .. } => self.signature.inputs[port].static_type(),
            Origin::Weight(tensor) => Some(tensor.ty().clone()),
        });
        function.signature().0.into_iter().map(|ty| sized(ty, &mut known)).collect()
    }

    pub fn origins(&self) -> impl Iterator<Item = Origin<'_>> {
        let (mut ports, mut weights) = (0.., self.weights.iter());
        self.sources.iter().filter_map(move |source| match source {
            Source::Token => Some(Origin::Token),
            Source::Weight => weights.next().map(Origin::Weight),
            Source::Input { bounds, .. } => Some(Origin::Input { port: ports.next()?, bounds: bounds.as_deref() }),
        })
    }

    /// For each of an engine's results, its place among the outputs.
    pub fn output_ports(&self) -> Vec<Option<usize>> {
        let mut ports = 0..;
        self.token_outputs.iter().map(|&is_token| if is_token { None } else { ports.next() }).collect()
    }

    /// Checks a caller's inputs, and adds the weights and tokens.
    pub fn arguments<'a>(&'a self, inputs: Vec<Argument<'a>>) -> Result<Vec<Argument<'a>>> {
        self.check_count(inputs.len())?;
        self.check(|port| Some(inputs[port].view()).map(|input| (input.element(), input.shape())))?;
        let (token, mut inputs) = (TensorRef::new(ElementType::Bool, &[0], &[])?, inputs.into_iter());
        let argument = |origin| match origin {
            Origin::Token => Some(token.into()),
            Origin::Input { .. } => inputs.next(),
            Origin::Weight(tensor) => Some(tensor.into()),
        };
        Ok(self.origins().filter_map(argument).collect())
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
