//! HLO as StableHLO. A tuple becomes its leaves, and a layout matters only to `bitcast` and to custom calls.

use std::cell::{Cell, RefCell};

use hlo_base::error::excerpt;
use hlo_base::{Error, Result, bail, ensure};
use hlo_bridge::{Attr, Context, DYNAMIC, InsertionPoint, Location, OwnedOp, Rewriter, Type, Value, capture};
use hlo_dialect::attributes::*;
use hlo_dialect::builder::Draft;
use hlo_dialect::entry::{NAME, mark_from_xla};
use hlo_dialect::upstream::{CALLEE, Upstream};
use hlo_dialect::{Builder, Flavor, Kind, constant, types};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::attributes::{find, integer, malformed, unquoted};
use super::parse::Parser;
use super::{Array, Computation, Instruction, MOST_DEPTH, Module, Shape, opcodes};
use crate::Program;
use crate::text::Lines;

/// How many times a module's instructions may be written out, on average, and how many more there may be.
const MOST_COPIES: usize = 16;
const MOST_EXTRA_INSTRUCTIONS: usize = 100_000;
const API_VERSIONS: [&str; 4] = ["ORIGINAL", "STATUS_RETURNING", "STATUS_RETURNING_UNIFIED", "TYPED_FFI"];

type Leaves<'c> = Vec<Value<'c>>;

struct Importer<'a, 'c> {
    b: Builder<'c>,
    module: &'a Module<'a>,
    file: &'a str,
    lines: &'a Lines,
    numbers: FxHashMap<&'a str, usize>,
    /// The computations that are called as functions.
    functions: RefCell<std::collections::BTreeSet<usize>>,
    budget: Cell<usize>,
    /// The error behind a region that failed, which the builder only knows by its message.
    failure: RefCell<Option<Error>>,
}

/// An instruction, with the leaves of each operand.
struct Site<'a, 'c> {
    it: &'a Instruction<'a>,
    operands: Vec<(&'a Shape, &'a [Value<'c>])>,
    computation: usize,
    depth: usize,
}

impl<'c> Site<'_, 'c> {
    fn leaves(&self) -> Leaves<'c> {
        self.operands.iter().flat_map(|operand| operand.1).copied().collect()
    }

    fn first(&self) -> Result<(&Shape, &[Value<'c>])> {
        self.operands.first().copied().ok_or_else(|| Error::invalid(format!("`{}` needs an operand", self.it.opcode)))
    }

    fn only(&self) -> Result<Value<'c>> {
        self.leaves()
            .into_iter()
            .exactly_one()
            .map_err(|_| Error::invalid(format!("`{}` takes one array", self.it.opcode)))
    }

    fn member(&self, index: i64) -> Result<Leaves<'c>> {
        let (Shape::Tuple(members), leaves) = self.first()? else { bail!("`{}` takes a tuple", self.it.opcode) };
        let Some((member, end)) = members.get(index as usize) else { bail!("the tuple has no member {index}") };
        Ok(leaves[end - member.leaf_count()..*end].into())
    }
}

pub fn import<'c>(context: Context<'c>, module: &Module<'_>, file: &str, lines: &Lines) -> Result<Program<'c>> {
    ["stablehlo", "func"].into_iter().for_each(|dialect| _ = context.load_dialect(dialect));
    let (root, rewriter) = (OwnedOp::module(Location::new(context, file, 1, 1)), Rewriter::new(context));
    let count: usize = module.computations.iter().map(|computation| computation.instructions.len()).sum();
    let importer = Importer {
        b: Builder::new(&rewriter, Flavor::Stablehlo),
        module,
        file,
        lines,
        numbers: module.computations.iter().enumerate().map(|(at, computation)| (computation.name, at)).collect(),
        functions: RefCell::new([module.entry].into()),
        budget: Cell::new(MOST_COPIES * count + MOST_EXTRA_INSTRUCTIONS),
        failure: RefCell::default(),
    };
    ensure!(importer.numbers.len() == module.computations.len(), "two computations have the same name");
    rewriter.set_insertion_point(InsertionPoint::End(root.region(0).block()));
    // Callers come last, so each function is made after all that ask for it.
    std::iter::from_fn(|| importer.functions.borrow_mut().pop_last()).try_for_each(|at| importer.function(at))?;
    for (own, name) in [("replica_count", "mhlo.num_replicas"), ("num_partitions", "mhlo.num_partitions")] {
        if let Some(text) = find(&module.attributes, own) {
            let count = integer(text)?.try_into().map_err(|_| malformed(text, "a count of processes"))?;
            rewriter.set_attr(root.op(), name, Attr::i32(context, count));
        }
    }
    if !module.name.is_empty() {
        rewriter.set_attr(root.op(), "sym_name", Attr::string(context, module.name));
    }
    mark_from_xla(root.op());
    Program::new(root, file).verified()
}

fn parameters<'a>(computation: &'a Computation<'a>) -> Result<Vec<&'a Instruction<'a>>> {
    let all = computation.instructions.iter().filter(|it| it.opcode == "parameter");
    let mut all: Vec<_> = all.map(|it| Ok((it.integer("number")?, it))).collect::<Result<_>>()?;
    all.sort_by_key(|parameter| parameter.0);
    let are_numbered = all.iter().map(|parameter| parameter.0).eq(0..all.len() as i64);
    ensure!(are_numbered, "the parameters of `{}` must be numbered from 0, each once", excerpt(computation.name));
    Ok(all.into_iter().map(|parameter| parameter.1).collect())
}

/// The dimensions of a layout from major to minor, and where each dimension comes in that order.
fn physical(layout: &[i64]) -> (Vec<i64>, Vec<i64>) {
    let order = layout.iter().rev().copied().collect_vec();
    let places = (0..order.len() as i64).sorted_by_key(|&at| order[at as usize]).collect();
    (order, places)
}

impl<'a, 'c> Importer<'a, 'c> {
    fn types(&self, shape: &Shape) -> Vec<Type<'c>> {
        let ty = |leaf: &Shape| {
            let Shape::Array(Array { element, sizes, is_dynamic, .. }) = leaf else {
                return types::token(self.b.context(), Flavor::Stablehlo);
            };
            let those =
                |wanted| sizes.iter().zip(is_dynamic).map(move |it| if *it.1 == wanted { *it.0 } else { DYNAMIC });
            let element = constant::mlir_type(self.b.context(), *element);
            types::bounded(&those(false).collect_vec(), element, &those(true).collect_vec(), Flavor::Stablehlo)
        };
        shape.leaves().into_iter().map(ty).collect()
    }

    fn parameter_types(&self, at: usize) -> Result<Vec<Type<'c>>> {
        Ok(parameters(&self.module.computations[at])?.into_iter().flat_map(|it| self.types(&it.shape)).collect())
    }

    fn symbol(&self, at: usize) -> &'a str {
        match self.module.computations[at].name {
            _ if at == self.module.entry => "main",
            "main" => "main$",
            name => name,
        }
    }

    fn function(&self, at: usize) -> Result<()> {
        let (context, computation) = (self.b.context(), &self.module.computations[at]);
        self.b.set_location(self.location(&computation.instructions[computation.root]));
        let body = |_: &Builder<'c>, arguments: &[Value<'c>]| self.relayed(self.body(at, arguments, 0));
        let function = self.b.function(self.symbol(at), &self.parameter_types(at)?, body);
        let function = function.map_err(|error| self.failure.take().unwrap_or_else(|| error.into()))?;
        if at != self.module.entry {
            self.b.set_attr(function, "sym_visibility", Attr::string(context, "private"));
            return Ok(());
        }
        let names = parameters(computation)?.into_iter().flat_map(|it| {
            let stem = it.name.rsplit_once('.').filter(|it| it.1.parse::<u64>().is_ok()).map_or(it.name, |it| it.0);
            let (name, count) = (if it.scope.is_empty() { stem } else { &it.scope }, it.shape.leaf_count());
            (0..count).map(move |at| if it.shape.array().is_ok() { name.into() } else { format!("{name}[{at}]") })
        });
        let named = |name: String| Attr::dictionary(context, &[(NAME, Attr::string(context, name))]);
        self.b.set_attr(function, "arg_attrs", Attr::array(context, &names.map(named).collect_vec()));
        Ok(())
    }

    fn relayed<T>(&self, outcome: Result<T>) -> hlo_dialect::Result<T> {
        outcome
            .map_err(|error| hlo_dialect::Error::new("import", &self.failure.borrow_mut().get_or_insert(error).message))
    }

    fn location(&self, it: &Instruction<'_>) -> Location<'c> {
        let (context, (line, column)) = (self.b.context(), it.offset.map_or((0, 0), |at| self.lines.position(at)));
        let place = match &it.source {
            Some(source) => Location::new(context, &source.file, source.line, source.column),
            None if it.offset.is_none() => Location::unknown(context),
            None => Location::new(context, self.file, line, column),
        };
        place.named(if it.scope.is_empty() { it.name } else { &it.scope })
    }

    /// Builds a computation's ops on the leaves of its parameters.
    fn body(&self, at: usize, mut arguments: &[Value<'c>], depth: usize) -> Result<Leaves<'c>> {
        let (computation, outside) = (&self.module.computations[at], self.b.location());
        let left = self.budget.get().checked_sub(computation.instructions.len()).filter(|_| depth <= MOST_DEPTH);
        self.budget
            .set(left.ok_or_else(|| Error::out_of_resources("computations are nested too deeply or too often"))?);
        let counts = parameters(computation)?.into_iter().map(|it| it.shape.leaf_count()).collect_vec();
        let (wanted, name) = (counts.iter().sum::<usize>(), excerpt(computation.name));
        ensure!(wanted == arguments.len(), "`{name}` takes {wanted} arrays, but gets {}", arguments.len());
        let given = counts.into_iter().filter_map(|count| arguments.split_off(..count)).collect_vec();
        let mut values: Vec<Leaves<'c>> = vec![];
        for it in &computation.instructions {
            self.b.set_location(self.location(it));
            let operands =
                it.operands.iter().map(|&at| (&computation.instructions[at].shape, &values[at][..])).collect();
            let made = match it.opcode {
                "parameter" => it.integer("number").map(|number| given[number as usize].into()),
                _ => self.instruction(&Site { it, operands, computation: at, depth: depth + 1 }),
            };
            let checked = made.and_then(|leaves| self.conform(leaves, &it.shape));
            values.push(checked.map_err(|error| match (self.failure.take(), it.offset) {
                (Some(inner), _) => inner,
                (_, Some(offset)) => error.at(self.lines.place(self.file, offset)),
                (_, None) => Error::new(error.kind, format!("{}: {}", it.name, error.message)).at(self.file),
            })?);
        }
        self.b.set_location(outside);
        Ok(values.swap_remove(computation.root))
    }

    /// Values under the types that a shape declares, which may know more or less about their sizes.
    fn conform(&self, leaves: Leaves<'c>, shape: &Shape) -> Result<Leaves<'c>> {
        let types = self.types(shape);
        ensure!(types.len() == leaves.len(), "the shape has {} arrays, but there are {}", types.len(), leaves.len());
        let each = |(value, ty): (Value<'c>, Type<'c>)| {
            let is_static = ty.static_shape().and(value.ty().static_shape()).is_some();
            match value.ty() {
                own if own == ty => Ok(value),
                own if is_static || own.element() != ty.element() => bail!("this is a {own}, but is declared a {ty}"),
                _ => Ok(self.b.start(Kind::Convert).operands(&[value]).result_types(&[ty]).build()?.result(0)),
            }
        };
        leaves.into_iter().zip(types).map(each).collect()
    }

    /// The computations that an attribute names.
    fn callees(&self, site: &Site<'_, 'c>, attribute: &str) -> Result<Vec<usize>> {
        let names = site.it.get(attribute)?.split(['{', '}', ',', '%', ' ', '\n']).filter(|name| !name.is_empty());
        let earlier =
            |name| self.numbers.get(name).copied().filter(|&at| at < site.computation && at != self.module.entry);
        names.map(|name| earlier(name).ok_or_else(|| malformed(name, "the name of an earlier computation"))).collect()
    }

    fn callee(&self, site: &Site<'_, 'c>, attribute: &str) -> Result<usize> {
        let unclear = |_| Error::invalid(format!("`{attribute}` must name one computation"));
        self.callees(site, attribute)?.into_iter().exactly_one().map_err(unclear)
    }

    fn with_region<'b>(&self, draft: Draft<'b, 'c>, site: &Site<'_, 'c>, attribute: &str) -> Result<Draft<'b, 'c>> {
        let at = self.callee(site, attribute)?;
        Ok(draft.region_with(&self.parameter_types(at)?, |_, values| self.relayed(self.body(at, values, site.depth))))
    }

    fn finish(&self, draft: Draft<'_, 'c>, shape: &Shape) -> Result<Leaves<'c>> {
        Ok(draft.result_types(&self.types(shape)).build()?.results().collect())
    }

    fn arranged(&self, value: Value<'c>, order: &[i64]) -> Result<Value<'c>> {
        Ok(if order.is_sorted() { value } else { self.b.transpose(value, order)? })
    }

    fn instruction(&self, site: &Site<'_, 'c>) -> Result<Leaves<'c>> {
        let (b, it, context) = (&self.b, site.it, self.b.context());
        match it.opcode {
            "tuple" | "copy" | "domain" | "opt-barrier" | "all-reduce-done" | "async-update" => Ok(site.leaves()),
            "add-dependency" => Ok(site.first()?.1.into()),
            "get-tuple-element" => site.member(it.integer("index")?),
            "copy-done" => site.member(0),
            "all-gather-done" | "collective-permute-done" | "async-done" => site.member(1),
            "copy-start" | "all-gather-start" | "collective-permute-start" | "async-start" => self.started(site),
            "all-reduce-start" => self.plain(site, "all-reduce", &it.shape),
            "after-all" if site.operands.is_empty() => Ok(vec![b.create_token()?]),
            "constant" => {
                let leaf = |(tensor, layout): &(hlo_base::Tensor, Vec<i64>)| {
                    let sizes = tensor.shape().iter().map(|&size| size as i64).collect_vec();
                    let ty = Type::tensor(&sizes, constant::mlir_type(context, tensor.element()));
                    self.arranged(b.constant(constant::to_attr(tensor.view(), ty))?, &physical(layout).1)
                };
                it.literal.iter().map(leaf).collect()
            }
            "bitcast" => self.bitcast(site).map(|value| vec![value]),
            "fusion" => self.body(self.callee(site, "calls")?, &site.leaves(), site.depth),
            "call" => {
                let at = self.callee(site, "to_apply")?;
                self.functions.borrow_mut().insert(at);
                let (callee, operands) = ((CALLEE, Attr::symbol(context, self.symbol(at))), site.leaves());
                Ok(b.op(Upstream::Call.name(), &operands, &self.types(&it.shape), &[callee]).results().collect())
            }
            "while" => {
                let draft = self.with_region(b.start(Kind::While).operands(&site.leaves()), site, "condition")?;
                self.finish(self.with_region(draft, site, "body")?, &it.shape)
            }
            "conditional" => self.conditional(site),
            "custom-call" => self.custom_call(site),
            "topk" => {
                let is_largest = it.find("largest").is_none() || it.flag("largest")?;
                let draft = b.start(if is_largest { Kind::ChloTopK } else { Kind::Topk }).operands(&[site.only()?]);
                let draft = draft.optional((!is_largest).then_some(false), |draft, no| draft.attribute("largest", &no));
                self.finish(draft.attribute("k", &it.integer("k")?), &it.shape)
            }
            "all-to-all" => self.all_to_all(site),
            opcode => self.plain(site, opcode, &it.shape),
        }
    }

    /// Does at once what an instruction starts, and gives that between its operands and its context.
    fn started(&self, site: &Site<'_, 'c>) -> Result<Leaves<'c>> {
        let Shape::Tuple(members) = &site.it.shape else { bail!("`{}` gives a tuple", site.it.opcode) };
        let Some((result, end)) = members.get(1) else { bail!("`{}` gives its operands and a result", site.it.opcode) };
        let made = match site.it.opcode.trim_end_matches("-start") {
            "copy" => site.leaves(),
            "async" => self.body(self.callee(site, "calls")?, &site.leaves(), site.depth)?,
            opcode => self.plain(site, opcode, result)?,
        };
        let context = self.types(&site.it.shape).into_iter().skip(*end).map(|ty| Ok(self.b.splat(ty, 0.0)?));
        site.leaves().into_iter().chain(made).map(Ok).chain(context).collect()
    }

    /// The same bytes in memory, under another shape and layout.
    fn bitcast(&self, site: &Site<'_, 'c>) -> Result<Value<'c>> {
        let (b, from, to) = (&self.b, site.first()?.0.array()?, site.it.shape.array()?);
        let (order, places) = physical(&to.layout);
        let (sizes, ty) =
            (order.iter().map(|&axis| to.sizes[axis as usize]).collect_vec(), self.types(&site.it.shape)[0]);
        let mut value = self.arranged(site.only()?, &physical(&from.layout).0)?;
        if from.element != to.element {
            let (own, wanted) = (i64::from(from.element.bits()), i64::from(to.element.bits()));
            let (count, parts) =
                (from.sizes.iter().product::<i64>().min(sizes.iter().product()), own.max(wanted) / own.min(wanted));
            let split = |is_narrower| if is_narrower { vec![count, parts] } else { vec![count] };
            value = b.reshape(value, value.ty().with_shape(&split(own < wanted)))?;
            value = b.bitcast_convert(value, ty.with_shape(&split(wanted < own)))?;
        }
        self.arranged(b.reshape(value, ty.with_shape(&sizes))?, &places)
    }

    fn conditional(&self, site: &Site<'_, 'c>) -> Result<Leaves<'c>> {
        let branches = match site.it.find("branch_computations") {
            Some(_) => self.callees(site, "branch_computations")?,
            None => vec![self.callee(site, "true_computation")?, self.callee(site, "false_computation")?],
        };
        let selector = site.first()?.1;
        ensure!(site.operands.len() == 1 + branches.len(), "`conditional` needs an operand for each branch");
        let is_flag = selector.iter().all(|value| value.ty().element().is_bool());
        let draft = self.b.start(if is_flag { Kind::If } else { Kind::Case }).operands(selector);
        let branch = |draft, (&at, operand): (&usize, &(_, &[Value<'c>]))| {
            Draft::region_with(draft, &[], |_, _| self.relayed(self.body(at, operand.1, site.depth)))
        };
        self.finish(branches.iter().zip(&site.operands[1..]).fold(draft, branch), &site.it.shape)
    }

    /// Without a dimension, it exchanges its operands whole.
    fn all_to_all(&self, site: &Site<'_, 'c>) -> Result<Leaves<'c>> {
        let (it, groups) = (site.it, site.it.replica_groups()?);
        let mut draft = self.b.start(Kind::AllToAll).operands(&site.leaves());
        let many = self.b.with_flavor(Flavor::Mhlo);
        if let [axis] = it.integers("dimensions")?[..] {
            let all = find(&self.module.attributes, "replica_count").map_or(Ok(1), integer)?;
            let count = groups.first().map_or(all, |group| group.len() as i64);
            draft = draft
                .attribute("split_dimension", &axis)
                .attribute("concat_dimension", &axis)
                .attribute("split_count", &count);
        } else {
            draft = many.start(Kind::AllToAll).operands(&site.leaves());
        }
        let (_, permute) = opcodes::named("collective-broadcast").expect("it is in the table");
        self.finish(
            permute.attributes.iter().try_fold(draft, |draft, entry| opcodes::read(draft, it, entry))?,
            &it.shape,
        )
    }

    fn custom_call(&self, site: &Site<'_, 'c>) -> Result<Leaves<'c>> {
        let (it, context) = (site.it, self.b.context());
        let version = it.find("api_version").map(|text| text.trim_start_matches("API_VERSION_"));
        let version = API_VERSIONS.iter().position(|&name| Some(name) == version).unwrap_or(0) as i64 + 1;
        let config = unquoted(it.find("backend_config").unwrap_or_default());
        let config = match version {
            4 if config.is_empty() => Attr::dictionary(context, &[]),
            4 => capture(context, self.file, || crate::attribute(context, &config))
                .map_err(|_| malformed(&config, "a dictionary of attributes"))?,
            _ => Attr::string(context, config),
        };
        let called = it.find("called_computations").map(|_| self.callees(site, "called_computations")).transpose()?;
        self.functions.borrow_mut().extend(called.iter().flatten());
        let layouts = |shape: &Shape| {
            shape.leaves().into_iter().map(|leaf| leaf.array().map_or(vec![], |it| it.layout.clone())).collect_vec()
        };
        let mut draft = (self.b.start(Kind::CustomCall).operands(&site.leaves()))
            .attribute("call_target_name", &*unquoted(it.get("custom_call_target")?))
            .attribute("has_side_effect", &it.flag("custom_call_has_side_effect")?)
            .attribute("backend_config", &config)
            .attribute("api_version", &version)
            .optional(it.find("sharding"), |draft, text| draft.attribute("mhlo.sharding", text))
            .optional(called, |draft, all| {
                draft.attribute("called_computations", &all.into_iter().map(|at| self.symbol(at)).collect_vec())
            });
        if let Some(text) = it.find("operand_layout_constraints") {
            let mut parser = Parser::new(text);
            let shapes = parser.expect("{").and_then(|()| parser.list("}", |parser| parser.shape(0)))?;
            draft = draft.attribute("operand_layouts", &layouts(&Shape::tuple(shapes)));
            draft = draft.attribute("result_layouts", &layouts(&it.shape));
        }
        self.finish(draft, &it.shape)
    }

    fn plain(&self, site: &Site<'_, 'c>, opcode: &str, shape: &Shape) -> Result<Leaves<'c>> {
        let unknown = || Error::unsupported(format!("the instruction `{}` cannot be read", excerpt(opcode)));
        let (b, it, (kind, entry)) = (&self.b, site.it, opcodes::named(opcode).ok_or_else(unknown)?);
        let mut operands = site.leaves();
        if matches!(kind, Kind::DotGeneral | Kind::Convolution)
            && !operands.iter().map(|it| it.ty().element()).all_equal()
        {
            let element = constant::mlir_type(b.context(), shape.array()?.element);
            operands = operands.into_iter().map(|value| b.convert(value, element)).try_collect()?;
        } else if kind == Kind::Rng {
            operands.push(b.integers(&shape.array()?.sizes)?);
        }
        let mut draft = b.start(kind).operands(&operands);
        draft = entry.attributes.iter().try_fold(draft, |draft, attribute| opcodes::read(draft, it, attribute))?;
        draft = entry.regions.iter().try_fold(draft, |draft, region| self.with_region(draft, site, region))?;
        self.finish(particulars(draft, kind, it)?, shape)
    }
}

/// Adds the attributes that are laid out differently.
fn particulars<'b, 'c>(mut draft: Draft<'b, 'c>, kind: Kind, it: &Instruction<'_>) -> Result<Draft<'b, 'c>> {
    let lists = |draft, names: &[&'static str], lists: &[Vec<i64>], keeps_empty: bool| {
        let given = names.iter().zip(lists).filter(|(_, list)| keeps_empty || !list.is_empty());
        given.fold(draft, |draft, (name, list)| Draft::attribute(draft, name, list))
    };
    let window = it.window()?;
    if !window.pad.is_empty() {
        draft = draft.attribute("padding", &window.pad);
    }
    if it.find("operand_precision").is_some_and(|text| text.to_lowercase().contains("high")) {
        draft = draft.attribute("precision_config", &vec![Precision::Highest; 2]);
    }
    let steps = [window.stride, window.lhs_dilate, window.rhs_dilate];
    Ok(match kind {
        Kind::Slice => {
            lists(draft, &["start_indices", "limit_indices", "strides"], &it.triples("slice", ',', 1)?, true)
        }
        Kind::Pad => lists(
            draft,
            &["edge_padding_low", "edge_padding_high", "interior_padding"],
            &it.triples("padding", 'x', 0)?,
            true,
        ),
        Kind::Map if it.integers("dimensions")?.is_empty() => {
            draft.attribute("dimensions", &(0..it.shape.array()?.sizes.len() as i64).collect_vec())
        }
        Kind::ReduceWindow | Kind::SelectAndScatter => {
            lists(draft, &["window_strides", "base_dilations", "window_dilations"], &steps, false)
                .attribute("window_dimensions", &window.size)
        }
        Kind::Convolution => lists(draft, &["window_strides", "lhs_dilation", "rhs_dilation"], &steps, false)
            .optional(Some(window.rhs_reversal).filter(|it| !it.is_empty()), |it, list| {
                it.attribute("window_reversal", &list)
            })
            .attribute("dimension_numbers", &it.convolution_dimensions()?)
            .attribute("feature_group_count", &it.integer_or("feature_group_count", 1)?)
            .attribute("batch_group_count", &it.integer_or("batch_group_count", 1)?),
        Kind::DotGeneral => {
            let numbers = DotDimensionNumbers {
                lhs_batching_dimensions: it.integers("lhs_batch_dims")?,
                rhs_batching_dimensions: it.integers("rhs_batch_dims")?,
                lhs_contracting_dimensions: it.integers("lhs_contracting_dims")?,
                rhs_contracting_dimensions: it.integers("rhs_contracting_dims")?,
            };
            draft.attribute("dot_dimension_numbers", &numbers)
        }
        Kind::Gather => {
            let numbers = GatherDimensionNumbers {
                offset_dims: it.integers("offset_dims")?,
                collapsed_slice_dims: it.integers("collapsed_slice_dims")?,
                operand_batching_dims: it.integers("operand_batching_dims")?,
                start_indices_batching_dims: it.integers("start_indices_batching_dims")?,
                start_index_map: it.integers("start_index_map")?,
                index_vector_dim: it.integer("index_vector_dim")?,
            };
            draft.attribute("dimension_numbers", &numbers)
        }
        Kind::Scatter => {
            let numbers = ScatterDimensionNumbers {
                update_window_dims: it.integers("update_window_dims")?,
                inserted_window_dims: it.integers("inserted_window_dims")?,
                input_batching_dims: it.integers("input_batching_dims")?,
                scatter_indices_batching_dims: it.integers("scatter_indices_batching_dims")?,
                scatter_dims_to_operand_dims: it.integers("scatter_dims_to_operand_dims")?,
                index_vector_dim: it.integer("index_vector_dim")?,
            };
            draft.attribute("scatter_dimension_numbers", &numbers)
        }
        _ => draft,
    })
}
