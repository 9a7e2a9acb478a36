//! A SavedModel from jax2tf or Orbax: a TensorFlow graph that hands its inputs and variables to `XlaCallModule`.
//!
//! Each signature becomes a function of its name, with the variables as constants. The numbers of fields are those of
//! TensorFlow's `saved_model.proto` and what it imports.

use std::cell::{Cell, OnceCell, RefCell};
use std::collections::BTreeMap;
use std::path::Path;

use hlo_base::file::Content;
use hlo_base::{Error, Result, Tensor, ensure};
use hlo_bridge::{Attr, Context, DYNAMIC, InsertionPoint, Location, Op, OwnedOp, Rewriter, Type, Value};
use hlo_dialect::entry::{NAME, entry, mark_from_xla};
use hlo_dialect::upstream::{CALLEE, Function, Upstream};
use hlo_dialect::{Builder, Flavor, Kind, constant};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::checkpoint::{self, Checkpoint};
use crate::protobuf::{Message, corrupt};
use crate::{Input, Program, Weights};

pub const FILE: &str = "saved_model.pb";
const DEFAULT_SIGNATURE: &str = "serving_default";
/// The ops whose results are their operands. A variable's handle stands for its value.
const PASSING: [&str; 7] =
    ["Identity", "IdentityN", "PreventGradient", "StopGradient", "EnsureShape", "XlaSharding", "ReadVariableOp"];
const CALLS: [&str; 2] = ["StatefulPartitionedCall", "PartitionedCall"];
const OTHERS: [&str; 4] = ["XlaCallModule", "Const", "Cast", "NoOp"];
const MOST_DEPTH: usize = 200;
const MOST_NODES: usize = 1 << 22;

type Nodes<'a> = FxHashMap<&'a str, Message<'a>>;

/// The nodes of the graph or of one call of a function, and the values of those that have been built.
struct Frame<'a, 'c> {
    nodes: Nodes<'a>,
    values: FxHashMap<&'a str, Vec<Value<'c>>>,
}

struct Loader<'a, 'c> {
    b: Builder<'c>,
    root: Op<'c>,
    folder: &'a Path,
    content: &'a Content,
    weights: Weights,
    functions: Nodes<'a>,
    /// The checkpoint's key for each variable of the graph.
    keys: FxHashMap<&'a str, &'a str>,
    checkpoint: OnceCell<Result<Checkpoint>>,
    /// The `main` of each module that has been taken in.
    mains: RefCell<Vec<(&'a [u8], Function<'c>)>>,
    warnings: RefCell<Vec<String>>,
    visited: Cell<usize>,
}

fn nodes<'a>(all: Vec<Message<'a>>) -> Result<Nodes<'a>> {
    all.into_iter().map(|node| Ok((node.text(1)?, node))).collect()
}

fn attribute<'a>(node: &Message<'a>, name: &str) -> Result<Message<'a>> {
    node.map(5)?.get(name).map_or(Ok(Message::default()), |entry| entry.message(2))
}

/// The node and the number of its result, from `node`, `node:1` or `node:output:1`.
fn split(reference: &str) -> (&str, usize) {
    let mut words = reference.split(':');
    (words.next().unwrap_or_default(), words.next_back().and_then(|last| last.parse().ok()).unwrap_or(0))
}

fn inputs<'a>(node: &Message<'a>) -> Result<Vec<&'a str>> {
    Ok(node.texts(3)?.into_iter().filter(|input| !input.starts_with('^')).collect())
}

/// The names of a function's arguments or results.
fn ports<'a>(function: &Message<'a>, field: u32) -> Result<Vec<&'a str>> {
    function.message(1)?.messages(field)?.iter().map(|port| port.text(1)).collect()
}

fn callee<'f, 'a>(functions: &'f Nodes<'a>, node: &Message<'a>) -> Result<&'f Message<'a>> {
    functions.get(attribute(node, "f")?.message(10)?.text(1)?).ok_or_else(corrupt)
}

fn foreign(op: &str) -> Error {
    Error::unsupported(format!(
        "this SavedModel holds TensorFlow's own ops, such as `{op}`, and only one from jax2tf or Orbax can be read; export \
         it with `tf.function(f, jit_compile=True).experimental_get_compiler_ir(*inputs)(stage=\"hlo\")`"
    ))
}

/// Follows the function that restores the variables, in which each is assigned a tensor of the checkpoint.
fn keys<'a>(restore: &Message<'a>, functions: &Nodes<'a>) -> Result<FxHashMap<&'a str, &'a str>> {
    let function = callee(functions, restore)?;
    let (variables, all) = (ports(function, 2)?.into_iter().zip(inputs(restore)?), nodes(function.messages(3)?)?);
    let (variables, mut keys, mut lists) =
        (FxHashMap::from_iter(variables), FxHashMap::default(), FxHashMap::default());
    let input = |node: &Message<'a>, at: usize| inputs(node)?.get(at).map(|&it| split(it)).ok_or_else(corrupt);
    let node = |name: &str| all.get(name).ok_or_else(corrupt);
    for assignment in all.values().filter(|node| node.bytes(2) == b"AssignVariableOp") {
        let (reader, at) = input(node(input(assignment, 1)?.0)?, 0)?;
        if !lists.contains_key(reader) {
            lists.insert(reader, attribute(node(input(node(reader)?, 1)?.0)?, "value")?.message(8)?.texts(8)?);
        }
        keys.extend(variables.get(input(assignment, 0)?.0).copied().zip(lists[reader].get(at).copied()));
    }
    Ok(keys)
}

/// A `TensorProto`: its bytes, or a list of which the last element repeats.
fn tensor(message: &Message<'_>) -> Result<Tensor> {
    let ty = checkpoint::tensor_type(message)?;
    let width = ty.element.bytes();
    let mut listed = [4, 5, 6, 9, 12, 18].into_iter().flat_map(|field| message.blobs(field)).collect_vec().concat();
    for field in [7, 10, 11, 13, 16, 17] {
        listed.extend(message.ints(field)?.iter().flat_map(|it| it.to_le_bytes().into_iter().take(width)));
    }
    let mut tensor = Tensor::zeros(ty)?;
    let values = listed.chunks_exact(width);
    let values = values.clone().chain(values.last().into_iter().cycle());
    tensor.bytes_mut()?.chunks_mut(width).zip(values).for_each(|(to, from)| to.copy_from_slice(from));
    tensor.normalized()
}

impl<'a, 'c> Loader<'a, 'c> {
    fn constant(&self, tensor: Tensor) -> Result<Value<'c>> {
        const LEAST_MAPPED_BYTES: usize = 16 << 10;
        let sizes = tensor.shape().iter().map(|&size| size as i64).collect_vec();
        let ty = Type::tensor(&sizes, constant::mlir_type(self.b.context(), tensor.element()));
        let is_mapped = self.weights == Weights::Mapped && tensor.bytes().len() >= LEAST_MAPPED_BYTES;
        let mapped = (is_mapped && tensor.element().bits() >= 8).then(|| Attr::of_tensor(ty, tensor.clone())).flatten();
        Ok(self.b.constant(mapped.unwrap_or_else(|| constant::to_attr(tensor.view(), ty)))?)
    }

    fn value(&self, frame: &mut Frame<'a, 'c>, reference: &'a str, depth: usize) -> Result<Value<'c>> {
        let (name, at) = split(reference);
        if !frame.values.contains_key(name) {
            self.visited.set(self.visited.get() + 1);
            ensure!(depth <= MOST_DEPTH && self.visited.get() <= MOST_NODES, "the graph is too deep or has a cycle");
            let node = frame.nodes.get(name).ok_or_else(corrupt)?.clone();
            let operands: Vec<_> =
                inputs(&node)?.into_iter().map(|it| self.value(frame, it, depth + 1)).try_collect()?;
            frame.values.insert(name, self.node(&node, operands, depth + 1)?);
        }
        frame.values[name].get(at).copied().ok_or_else(corrupt)
    }

    fn node(&self, node: &Message<'a>, operands: Vec<Value<'c>>, depth: usize) -> Result<Vec<Value<'c>>> {
        Ok(match (node.text(2)?, &operands[..]) {
            (op, _) if PASSING.contains(&op) => operands,
            (op, _) if CALLS.contains(&op) => self.call(callee(&self.functions, node)?, operands, depth)?,
            ("XlaCallModule", _) => self.call_module(node, operands)?,
            ("Const", _) => vec![self.constant(tensor(&attribute(node, "value")?.message(8)?)?)?],
            ("Cast", &[operand]) => {
                let element = checkpoint::element(attribute(node, "DstT")?.int(6))?;
                vec![self.b.convert(operand, constant::mlir_type(self.b.context(), element))?]
            }
            ("VarHandleOp", _) => {
                let unsaved = || Error::invalid("a variable of the graph was not saved");
                let checkpoint = self.checkpoint.get_or_init(|| Checkpoint::open(&self.folder.join("variables")));
                let key = self.keys.get(node.text(1)?).ok_or_else(unsaved)?;
                vec![self.constant(checkpoint.as_ref().map_err(Error::clone)?.get(key)?)?]
            }
            (op, _) => return Err(foreign(op)),
        })
    }

    fn call(&self, function: &Message<'a>, operands: Vec<Value<'c>>, depth: usize) -> Result<Vec<Value<'c>>> {
        // A node that no result needs may still change a variable.
        let all = function.messages(3)?;
        let is_known = |op: &&str| PASSING.contains(op) || CALLS.contains(op) || OTHERS.contains(op);
        if let Some(op) = all.iter().filter_map(|node| node.text(2).ok()).find(|op| !is_known(op)) {
            return Err(foreign(op));
        }
        let values = ports(function, 2)?.into_iter().zip(operands).map(|(name, value)| (name, vec![value])).collect();
        let (mut frame, results) = (Frame { nodes: nodes(all)?, values }, function.map(4)?);
        let result = |name| self.value(&mut frame, results.get(name).ok_or_else(corrupt)?.text(2)?, depth);
        ports(function, 3)?.into_iter().map(result).collect()
    }

    /// Moves the functions of a serialised module into this one, under names of their own.
    fn take_in(&self, bytes: &'a [u8]) -> Result<Function<'c>> {
        if let Some(known) = self.mains.borrow().iter().find(|known| known.0 == bytes) {
            return Ok(known.1);
        }
        let (b, context, start) = (&self.b, self.b.context(), self.content.offset_of(bytes).ok_or_else(corrupt)?);
        let name = self.folder.join(FILE).display().to_string();
        let inner =
            Input::bytecode(&name, start..start + bytes.len(), self.content.clone())?.load(context, self.weights)?;
        let (main, number) = (inner.capture(|| entry(inner.root(), None))?, self.mains.borrow().len());
        let renamed = |name: &str| format!("{name}${number}");
        let symbol = |attr: Attr<'c>| attr.as_symbol().map_or(attr, |name| Attr::symbol(context, &renamed(name)));
        inner.root().walk(&mut |op| {
            for (name, attr) in
                op.attrs().into_iter().filter(|it| [CALLEE, "decomposition", "called_computations"].contains(&it.0))
            {
                let list = attr.as_array().map(|all| all.iter().copied().map(symbol).collect_vec());
                b.set_attr(op, name, list.map_or_else(|| symbol(attr), |list| Attr::array(context, &list)));
            }
        });
        let mut found = None;
        for op in inner.root().children() {
            let name = op.symbol_name().unwrap_or_default();
            if Function::of(op).is_some() {
                b.set_attr(op, "sym_name", Attr::string(context, renamed(name)));
                b.set_attr(op, "sym_visibility", Attr::string(context, "private"));
            } else if self.root.children().any(|known| known.symbol_name() == Some(name)) {
                continue;
            }
            let copy = b.at(InsertionPoint::End(self.root.region(0).block()), || b.clone_op(op, &[], &[]));
            found = found.or(Function::of(copy).filter(|_| op == main));
        }
        let main = found.ok_or_else(corrupt)?;
        self.mains.borrow_mut().push((bytes, main));
        Ok(main)
    }

    fn call_module(&self, node: &Message<'a>, mut operands: Vec<Value<'c>>) -> Result<Vec<Value<'c>>> {
        let (b, main) = (&self.b, self.take_in(attribute(node, "module")?.bytes(2))?);
        let ((types, results), platforms) = (main.signature(), attribute(node, "platforms")?.message(1)?.texts(2)?);
        let cpu = platforms.iter().position(|&platform| platform == "CPU");
        if let (None, [first, ..]) = (cpu, &platforms[..]) {
            let warning =
                format!("the model was exported for {}, so it takes the branches for {first}", platforms.join(" and "));
            self.warnings.borrow_mut().push(warning);
        }
        if let Some(&index) = types.first().filter(|_| platforms.len() > 1) {
            operands.insert(0, b.splat(index, cpu.unwrap_or(0) as f64)?);
        }
        ensure!(
            types.len() == operands.len(),
            "XlaCallModule passes {} values to a function of {}",
            operands.len(),
            types.len()
        );
        let cast = |(value, ty): (Value<'c>, Type<'c>)| match value.ty() == ty {
            true => Ok(value),
            false => b.start(Kind::Convert).operands(&[value]).result_types(&[ty]).build().map(|op| op.result(0)),
        };
        let operands: Vec<_> = operands.into_iter().zip(types).map(cast).try_collect()?;
        let callee = (CALLEE, Attr::symbol(b.context(), main.symbol()));
        Ok(b.op(Upstream::Call.name(), &operands, &results, &[callee]).results().collect())
    }

    /// Inputs and outputs come in the order of their names.
    fn signature(&self, name: &str, signature: &Message<'a>, graph: &Nodes<'a>) -> Result<()> {
        let (context, inputs, outputs) = (self.b.context(), signature.map(1)?, signature.map(2)?);
        let ty = |entry: &Message<'a>| {
            let (info, shape) = (entry.message(2)?, entry.message(2)?.message(3)?);
            ensure!(
                shape.int(3) == 0 && info.has(1),
                "the input `{}` must be a dense tensor of known rank",
                entry.text(1)?
            );
            let sizes = checkpoint::sizes(&shape)?.into_iter().map(|size| if size < 0 { DYNAMIC } else { size });
            Ok(Type::tensor(&sizes.collect_vec(), constant::mlir_type(context, checkpoint::element(info.int(2))?)))
        };
        let build = |arguments: &[Value<'c>]| -> Result<Vec<Value<'c>>> {
            let given =
                inputs.values().zip(arguments).map(|(it, &value)| Ok((split(it.message(2)?.text(1)?).0, vec![value])));
            let mut frame = Frame { nodes: graph.clone(), values: given.collect::<Result<_>>()? };
            outputs.values().map(|entry| self.value(&mut frame, entry.message(2)?.text(1)?, 0)).collect()
        };
        let mut failure = None;
        let function =
            self.b.function(name, &inputs.values().map(ty).collect::<Result<Vec<_>>>()?, |_, arguments| {
                Ok(build(arguments).map_err(|error| failure = Some(error)).unwrap_or_default())
            })?;
        let names = |ports: &BTreeMap<&str, Message>| {
            let named = |name| Attr::dictionary(context, &[(NAME, Attr::string(context, name))]);
            Attr::array(context, &ports.keys().map(named).collect_vec())
        };
        self.b.set_attr(function, "arg_attrs", names(&inputs));
        self.b.set_attr(function, "res_attrs", names(&outputs));
        failure.map_or(Ok(()), Err)
    }
}

pub fn load<'c>(context: Context<'c>, folder: &Path, weights: Weights) -> Result<Program<'c>> {
    let (content, file) = (Content::open(&folder.join(FILE))?, folder.display().to_string());
    let meta = Message::parse(&content)?.messages(2)?.into_iter().next().ok_or_else(corrupt)?;
    let (graph, library) = (nodes(meta.message(2)?.messages(1)?)?, meta.message(2)?.message(2)?.messages(1)?);
    let functions = library.into_iter().map(|it| Ok((it.message(1)?.text(1)?, it))).collect::<Result<Nodes>>()?;
    let restore = graph.get(meta.message(3)?.text(3)?).filter(|node| node.text(2).is_ok_and(|op| CALLS.contains(&op)));
    let keys = restore.map(|restore| keys(restore, &functions)).transpose()?.unwrap_or_default();

    ["stablehlo", "func"].into_iter().for_each(|dialect| _ = context.load_dialect(dialect));
    let (root, rewriter) = (OwnedOp::module(Location::unknown(context)), Rewriter::new(context));
    rewriter.set_insertion_point(InsertionPoint::End(root.region(0).block()));
    let (b, (checkpoint, mains, warnings, visited)) = (Builder::new(&rewriter, Flavor::Stablehlo), Default::default());
    let content = &content;
    let loader =
        Loader { b, root: root.op(), folder, content, weights, functions, keys, checkpoint, mains, warnings, visited };
    let mut signatures = meta.map(5)?;
    signatures.retain(|name, _| !name.starts_with("__"));
    ensure!(!signatures.is_empty(), "this SavedModel has no signature; save it with `signatures=`");
    for (&name, entry) in &signatures {
        loader.signature(name, &entry.message(2)?, &graph)?;
        if name == DEFAULT_SIGNATURE && signatures.len() > 1 && !signatures.contains_key("main") {
            loader.signature("main", &entry.message(2)?, &graph)?;
        }
    }
    mark_from_xla(root.op());
    let warnings = loader.warnings.take().into_iter().unique().collect();
    Program { warnings, ..Program::new(root, &file) }.verified()
}
