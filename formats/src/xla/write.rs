//! StableHLO as HLO's text. A computation sees nothing outside it, so loops and branches get that in their tuples.

use std::fmt::Write;

use hlo_base::{ElementType, ErrorKind, Tensor};
use hlo_bridge::{Attr, Block, DYNAMIC, Op, Reported, Type, Value};
use hlo_dialect::attributes::{FromAttr, Precision};
use hlo_dialect::upstream::{self, Function, Upstream};
use hlo_dialect::{Kind, View, constant, types};
use itertools::{Itertools, izip};
use rustc_hash::FxHashMap;

use super::attributes::{Window, labels, quoted};
use super::opcodes::{self, braced};
use super::type_name;

type Result<T> = std::result::Result<T, Reported>;
type Attributes = Vec<(&'static str, String)>;

#[derive(Default)]
struct Writer<'c> {
    text: String,
    count: usize,
    /// The computation of each function, once it is written.
    functions: FxHashMap<&'c str, Option<String>>,
}

/// A computation that is being written.
#[derive(Default)]
struct Scope<'c> {
    lines: String,
    names: FxHashMap<Value<'c>, String>,
}

/// The text of a function of plain StableHLO, and of those that it calls.
pub fn write(entry: Op<'_>) -> Result<String> {
    let mut writer = Writer::default();
    let (module, body) = (entry.parent().unwrap_or(entry), body_of(entry)?);
    let word = |letter: char| if letter.is_ascii_alphanumeric() { letter } else { '_' };
    writer.text = format!("HloModule m_{}", module.symbol_name().unwrap_or("main").chars().map(word).join(""));
    for (own, name) in [("replica_count", "mhlo.num_replicas"), ("num_partitions", "mhlo.num_partitions")] {
        let count = module.attr(name).and_then(Attr::as_integer).filter(|&count| count > 1);
        writer.text.extend(count.map(|count| format!(", {own}={count}")));
    }
    writer.text += "\n";
    writer.separate(entry, body, "ENTRY ")?;
    Ok(writer.text)
}

fn refuse(op: Op<'_>, why: &str) -> Reported {
    op.report(ErrorKind::Unsupported, format_args!("cannot be written as HLO{why}"))
}

fn body_of(function: Op<'_>) -> Result<Block<'_>> {
    function.region(0).blocks().exactly_one().map_err(|_| refuse(function, ", since it is not one block"))
}

fn shape(ty: Type<'_>, at: Op<'_>) -> Result<String> {
    if let Some(members) = ty.as_tuple() {
        return tuple(members, at);
    } else if types::is_token(ty) {
        return Ok("token[]".into());
    }
    let element = constant::element_type(ty).filter(|_| !ty.element().is_quantized());
    let (element, sizes) =
        element.zip(ty.shape()).ok_or_else(|| refuse(at, &format!(", which lacks the type {ty}")))?;
    let size = |(&size, limit)| match (size, limit) {
        (DYNAMIC, DYNAMIC) => "?".into(),
        (DYNAMIC, _) => format!("<={limit}"),
        _ => size.to_string(),
    };
    Ok(format!("{}[{}]", type_name(element), sizes.iter().zip(types::limits(ty)).map(size).join(",")))
}

fn tuple<'c>(members: impl IntoIterator<Item = Type<'c>>, at: Op<'_>) -> Result<String> {
    Ok(format!("({})", members.into_iter().map(|ty| shape(ty, at)).collect::<Result<Vec<_>>>()?.join(", ")))
}

fn number(element: ElementType, bits: u64) -> String {
    let Some(format) = element.float_format() else {
        return if element.is_bool() { (bits != 0).to_string() } else { element.integer_value(bits).to_string() };
    };
    let (value, short) = (format.decode(bits), format!("{:?}", format.decode(bits) as f32));
    match short.parse() {
        _ if value.is_nan() => {
            if bits & format.sign_mask() == 0 || format.infinity().is_none() { "nan" } else { "-nan" }.into()
        }
        Ok(read) if format.encode(read) == bits => short,
        _ => format!("{value:?}"),
    }
}

fn literal(tensor: &Tensor) -> String {
    let parts = tensor.view().bit_patterns().map(|bits| number(tensor.element().real(), bits));
    let mut items = match tensor.element().is_complex() {
        true => parts.tuples().map(|(real, imaginary)| format!("({real}, {imaginary})")).collect_vec(),
        false => parts.collect(),
    };
    for &size in tensor.shape().iter().rev() {
        items = items.chunks(size).map(braced).collect();
    }
    items.concat()
}

/// The values other than constants that an op's regions take from outside.
fn captured(op: Op<'_>) -> Vec<Value<'_>> {
    let mut used = vec![];
    op.children().for_each(|child| child.walk(&mut |inner| used.extend(inner.operands())));
    let is_outside = |value: &Value| value.block().and_then(Block::parent).is_some_and(|parent| !op.contains(parent));
    used.into_iter().filter(|value| is_outside(value) && value.constant().is_none()).unique().collect()
}

impl<'c> Writer<'c> {
    fn line(&mut self, scope: &mut Scope<'c>, shape: &str, call: std::fmt::Arguments<'_>) -> String {
        self.count += 1;
        _ = writeln!(scope.lines, "  v{} = {shape} {call}", self.count);
        format!("v{}", self.count)
    }

    fn name(&mut self, scope: &mut Scope<'c>, value: Value<'c>, user: Op<'c>) -> Result<String> {
        if let Some(name) = scope.names.get(&value) {
            return Ok(name.clone());
        }
        let attr = value.constant().ok_or_else(|| refuse(user, ", since its region uses a value from outside"))?;
        let (ty, is_empty) = (shape(value.ty(), user)?, value.ty().shape().is_some_and(|sizes| sizes.contains(&0)));
        let element = constant::element_type(value.ty()).filter(|_| is_empty);
        let zero = element.and_then(|element| Tensor::zeros(hlo_base::TensorType::new(element, [])).ok());
        let name = match zero.or_else(|| constant::splat_value(attr)).filter(|_| value.ty().shape() != Some(&[])) {
            Some(one) => {
                let own = format!("{}[]", type_name(one.element()));
                let one = self.line(scope, &own, format_args!("constant({})", literal(&one)));
                self.line(scope, &ty, format_args!("broadcast({one}), dimensions={{}}"))
            }
            None => {
                let tensor = constant::to_tensor(attr).map_err(|error| user.report(error.kind, error.message))?;
                self.line(scope, &ty, format_args!("constant({})", literal(&tensor)))
            }
        };
        Ok(scope.names.entry(value).or_insert(name).clone())
    }

    fn names(&mut self, scope: &mut Scope<'c>, values: &[Value<'c>], user: Op<'c>) -> Result<Vec<String>> {
        values.iter().map(|&value| self.name(scope, value, user)).collect()
    }

    fn pack(&mut self, scope: &mut Scope<'c>, values: &[Value<'c>], user: Op<'c>) -> Result<String> {
        let (ty, members) = (tuple(values.iter().map(|it| it.ty()), user)?, self.names(scope, values, user)?);
        Ok(self.line(scope, &ty, format_args!("tuple({})", members.join(", "))))
    }

    fn unpack(&mut self, scope: &mut Scope<'c>, whole: &str, values: &[Value<'c>], user: Op<'c>) -> Result<()> {
        for (at, &value) in values.iter().enumerate() {
            let name =
                self.line(scope, &shape(value.ty(), user)?, format_args!("get-tuple-element({whole}), index={at}"));
            scope.names.insert(value, name);
        }
        Ok(())
    }

    /// Writes a block's ops. The root is the tuple of what it yields and of `more`, or else the only value.
    fn close(
        &mut self,
        mut scope: Scope<'c>,
        block: Block<'c>,
        more: Option<&[Value<'c>]>,
        mark: &str,
    ) -> Result<String> {
        let end = block.last_op().expect("a block ends");
        block.ops().filter(|&op| op != end).try_for_each(|op| self.op(&mut scope, op))?;
        let root = match (&block.yielded()[..], more) {
            (&[only], None) => self.name(&mut scope, only, end)?,
            (all, _) => self.pack(&mut scope, &[all, more.unwrap_or_default()].concat(), end)?,
        };
        self.count += 1;
        let lines = scope.lines.replacen(&format!("  {root} = "), &format!("  ROOT {root} = "), 1);
        _ = write!(self.text, "\n{mark}f_{} {{\n{lines}}}\n", self.count);
        Ok(format!("f_{}", self.count))
    }

    /// A computation with a parameter for each argument.
    fn separate(&mut self, op: Op<'c>, block: Block<'c>, mark: &str) -> Result<String> {
        let mut scope = Scope::default();
        for (at, argument) in block.arguments().enumerate() {
            let name = self.line(&mut scope, &shape(argument.ty(), op)?, format_args!("parameter({at})"));
            scope.names.insert(argument, name);
        }
        self.close(scope, block, None, mark)
    }

    /// A computation that takes one tuple, of its arguments and what it captures.
    fn packed(
        &mut self,
        op: Op<'c>,
        block: Block<'c>,
        outer: &[Value<'c>],
        more: Option<&[Value<'c>]>,
    ) -> Result<String> {
        let (mut scope, members) = (Scope::default(), block.arguments().chain(outer.iter().copied()).collect_vec());
        let whole = self.line(&mut scope, &tuple(members.iter().map(|it| it.ty()), op)?, format_args!("parameter(0)"));
        self.unpack(&mut scope, &whole, &members, op)?;
        self.close(scope, block, more, "")
    }

    fn function(&mut self, caller: Op<'c>, name: &'c str) -> Result<String> {
        if let Some(known) = self.functions.get(name) {
            return known.clone().ok_or_else(|| refuse(caller, ", which has no recursion"));
        }
        self.functions.insert(name, None);
        let function = Function::named(caller, name).ok_or_else(|| refuse(caller, ", since its callee is missing"))?;
        let written = self.separate(*function, body_of(*function)?, "")?;
        self.functions.insert(name, Some(written.clone()));
        Ok(written)
    }

    fn control_flow(&mut self, scope: &mut Scope<'c>, op: Op<'c>) -> Result<()> {
        let (outer, blocks) = (captured(op), op.regions().map(|region| region.block()).collect_vec());
        let whole = if Kind::of(op) == Some(Kind::While) {
            let (test, body) =
                (self.packed(op, blocks[0], &outer, None)?, self.packed(op, blocks[1], &outer, Some(&outer))?);
            let state = op.operands().chain(outer).collect_vec();
            let (first, ty) = (self.pack(scope, &state, op)?, tuple(state.iter().map(|it| it.ty()), op)?);
            self.line(scope, &ty, format_args!("while({first}), condition={test}, body={body}"))
        } else {
            let branches: Vec<_> =
                blocks.iter().map(|&block| self.packed(op, block, &outer, Some(&[]))).try_collect()?;
            let (selector, given) = (self.name(scope, op.operand(0), op)?, self.pack(scope, &outer, op)?);
            let (operands, ty) = (vec![given; blocks.len()].join(", "), tuple(op.result_types(), op)?);
            let called = match Kind::of(op) {
                Some(Kind::If) => format!("true_computation={}, false_computation={}", branches[0], branches[1]),
                _ => format!("branch_computations={}", braced(branches)),
            };
            self.line(scope, &ty, format_args!("conditional({selector}, {operands}), {called}"))
        };
        self.unpack(scope, &whole, &op.results().collect_vec(), op)
    }

    /// HLO repeats nothing unasked: not a size of 1, not a scalar beside an array.
    fn operands(&mut self, scope: &mut Scope<'c>, op: Op<'c>, attributes: &mut Attributes) -> Result<Vec<String>> {
        let mut names = self.names(scope, &op.operands().collect_vec(), op)?;
        match View::of(op) {
            Some(View::Rng(_)) => names.truncate(2),
            Some(View::Select(_) | View::Clamp(_)) => {
                let sizes = op.result(0).ty().shape().unwrap_or_default();
                for (name, value) in names.iter_mut().zip(op.operands()).filter(|it| it.1.ty().shape() != Some(sizes)) {
                    let ty = shape(value.ty().with_shape(sizes), op)?;
                    *name = self.line(scope, &ty, format_args!("broadcast({name}), dimensions={{}}"));
                }
            }
            Some(View::BroadcastInDim(it)) => {
                let ([from, to], axes) = (
                    [it.operand(), it.result()].map(|it| it.ty().shape().unwrap_or_default()),
                    it.broadcast_dimensions(),
                );
                let kept = (0..from.len()).filter(|&at| from[at] == to[axes[at] as usize]).collect_vec();
                let order = (0..kept.len()).sorted_by_key(|&at| axes[kept[at]]).collect_vec();
                let typed = |axes: &[usize]| {
                    shape(it.operand().ty().with_shape(&axes.iter().map(|&at| from[at]).collect_vec()), op)
                };
                let sorted = order.iter().map(|&at| kept[at]).collect_vec();
                if kept.len() < from.len() {
                    names[0] = self.line(scope, &typed(&kept)?, format_args!("reshape({})", names[0]));
                }
                if sorted != kept {
                    names[0] = self.line(
                        scope,
                        &typed(&sorted)?,
                        format_args!("transpose({}), dimensions={}", names[0], braced(order)),
                    );
                }
                *attributes = vec![("dimensions", braced(sorted.iter().map(|&at| axes[at])))];
            }
            _ => {}
        }
        Ok(names)
    }

    fn op(&mut self, scope: &mut Scope<'c>, op: Op<'c>) -> Result<()> {
        let mut attributes = Attributes::new();
        let mut layouts: Vec<Vec<i64>> = vec![];
        let opcode = match View::of(op) {
            Some(View::Constant(_)) => return Ok(()),
            Some(View::While(_) | View::If(_) | View::Case(_)) => return self.control_flow(scope, op),
            Some(View::OptimizationBarrier(_)) => {
                let (given, ty) = (self.pack(scope, &op.operands().collect_vec(), op)?, tuple(op.result_types(), op)?);
                let whole = self.line(scope, &ty, format_args!("opt-barrier({given})"));
                return self.unpack(scope, &whole, &op.results().collect_vec(), op);
            }
            Some(View::CreateToken(_)) => "after-all".into(),
            Some(View::Tuple(_)) => "tuple".into(),
            Some(View::GetTupleElement(it)) => {
                attributes.push(("index", it.index().to_string()));
                "get-tuple-element".into()
            }
            Some(View::CustomCall(call)) => {
                let called: Vec<_> =
                    call.called_computations().into_iter().map(|it| self.function(op, it)).try_collect()?;
                attributes = custom_call(call, &called)?;
                layouts = call.result_layouts().unwrap_or_default();
                "custom-call".into()
            }
            None if Upstream::of(op) == Some(Upstream::Call) => {
                attributes.push(("to_apply", self.function(op, upstream::callee(op).unwrap_or_default())?));
                "call".into()
            }
            view => {
                let (name, entry) = Kind::of(op).and_then(opcodes::of_kind).ok_or_else(|| refuse(op, ""))?;
                attributes.extend(entry.attributes.iter().filter_map(|it| Some((it.0, opcodes::written(op, it)?))));
                for (&role, region) in entry.regions.iter().zip(op.regions()) {
                    attributes.push((role, self.separate(op, region.block(), "")?));
                }
                view.into_iter().for_each(|view| particulars(view, &mut attributes));
                name
            }
        };
        let operands = self.operands(scope, op, &mut attributes)?.join(", ");
        let (scope_name, source) = (op.location().path(), op.location().position());
        let source = source.map(|it| format!(" source_file={} source_line={}", quoted(it.file.as_bytes()), it.line));
        attributes
            .push(("metadata", format!("{{op_name={}{}}}", quoted(scope_name.as_bytes()), source.unwrap_or_default())));
        let attributes = attributes.iter().map(|(name, text)| format!(", {name}={text}")).join("");
        let laid_out = |(at, ty): (usize, _)| {
            Ok(shape(ty, op)? + &layouts.get(at).filter(|it| !it.is_empty()).map(braced).unwrap_or_default())
        };
        let types: Vec<_> = op.result_types().into_iter().enumerate().map(laid_out).collect::<Result<_>>()?;
        if let [only] = &types[..] {
            let name = self.line(scope, only, format_args!("{opcode}({operands}){attributes}"));
            scope.names.insert(op.result(0), name);
            return Ok(());
        }
        let whole =
            self.line(scope, &format!("({})", types.join(", ")), format_args!("{opcode}({operands}){attributes}"));
        self.unpack(scope, &whole, &op.results().collect_vec(), op)
    }
}

fn custom_call(call: hlo_dialect::ops::CustomCall<'_>, called: &[String]) -> Result<Attributes> {
    let mut attributes = vec![("custom_call_target", quoted(call.call_target_name().as_bytes()))];
    attributes.extend(call.has_side_effect().then(|| ("custom_call_has_side_effect", "true".into())));
    attributes.extend((!called.is_empty()).then(|| ("called_computations", braced(called))));
    match call.attr("mhlo.backend_config").or(call.backend_config()) {
        Some(typed) if typed.is_dictionary() => attributes.extend([
            ("api_version", "API_VERSION_TYPED_FFI".into()),
            ("backend_config", quoted(typed.to_string().as_bytes())),
        ]),
        config => attributes.extend(config.and_then(Attr::as_bytes).map(|bytes| ("backend_config", quoted(bytes)))),
    }
    if let Some(layouts) = call.operand_layouts() {
        let laid_out = |(ty, layout): (Type, Vec<i64>)| {
            Ok(shape(ty, *call)? + &if layout.is_empty() { String::new() } else { braced(layout) })
        };
        let shapes: Vec<_> = call.operand_types().into_iter().zip(layouts).map(laid_out).collect::<Result<_>>()?;
        attributes.push(("operand_layout_constraints", braced(shapes)));
    }
    Ok(attributes)
}

/// Adds the attributes that are laid out differently.
fn particulars(view: View<'_>, attributes: &mut Attributes) {
    let window = |op: Op<'_>, size: Vec<i64>, dilations: [&str; 2]| {
        let list = |name| op.attr(name).and_then(Vec::from_attr).unwrap_or_default();
        let (pad, rhs_reversal) =
            (op.attr("padding").and_then(Vec::from_attr), op.attr("window_reversal").and_then(Vec::from_attr));
        let (stride, [lhs_dilate, rhs_dilate]) = (list("window_strides"), dilations.map(list));
        let (pad, rhs_reversal) = (pad.unwrap_or_default(), rhs_reversal.unwrap_or_default());
        ("window", Window { size, stride, pad, lhs_dilate, rhs_dilate, rhs_reversal }.text())
    };
    let precision = |list: Option<Vec<Precision>>| {
        list.filter(|it| it.len() == 2)
            .map(|it| ("operand_precision", braced(it.iter().map(|it| it.name().to_lowercase()))))
    };
    match view {
        View::Slice(op) => {
            let ranges = izip!(op.start_indices(), op.limit_indices(), op.strides());
            attributes
                .push(("slice", braced(ranges.map(|(start, limit, stride)| format!("[{start}:{limit}:{stride}]")))));
        }
        View::Pad(op) => {
            let amounts = izip!(op.edge_padding_low(), op.edge_padding_high(), op.interior_padding());
            attributes
                .push(("padding", amounts.map(|(low, high, interior)| format!("{low}_{high}_{interior}")).join("x")));
        }
        View::Sort(op) => {
            let rank = op.operand(0).ty().shape().map_or(1, <[i64]>::len) as i64;
            attributes.retain(|attribute| attribute.0 != "dimensions");
            attributes.push(("dimensions", braced([op.dimension().rem_euclid(rank)])));
        }
        View::ReduceWindow(op) => {
            attributes.push(window(*op, op.window_dimensions(), ["base_dilations", "window_dilations"]))
        }
        View::SelectAndScatter(op) => {
            attributes.push(window(*op, op.window_dimensions().unwrap_or_default(), ["", ""]))
        }
        View::Convolution(op) => {
            let (numbers, sizes) = (op.dimension_numbers(), op.rhs().ty().shape().unwrap_or_default());
            let size = numbers.kernel_spatial_dimensions.iter().map(|&axis| sizes[axis as usize]).collect();
            attributes.extend([
                window(*op, size, ["lhs_dilation", "rhs_dilation"]),
                ("dim_labels", labels(&numbers)),
                ("feature_group_count", op.feature_group_count().to_string()),
                ("batch_group_count", op.batch_group_count().to_string()),
            ]);
            attributes.extend(precision(op.precision_config()));
        }
        View::DotGeneral(op) => {
            let it = op.dot_dimension_numbers();
            attributes.extend([
                ("lhs_batch_dims", braced(it.lhs_batching_dimensions)),
                ("rhs_batch_dims", braced(it.rhs_batching_dimensions)),
                ("lhs_contracting_dims", braced(it.lhs_contracting_dimensions)),
                ("rhs_contracting_dims", braced(it.rhs_contracting_dimensions)),
            ]);
            attributes.extend(precision(op.precision_config()));
        }
        View::Gather(op) => {
            let it = op.dimension_numbers();
            attributes.extend([
                ("offset_dims", braced(it.offset_dims)),
                ("collapsed_slice_dims", braced(it.collapsed_slice_dims)),
                ("operand_batching_dims", braced(it.operand_batching_dims)),
                ("start_indices_batching_dims", braced(it.start_indices_batching_dims)),
                ("start_index_map", braced(it.start_index_map)),
                ("index_vector_dim", it.index_vector_dim.to_string()),
            ]);
        }
        View::Scatter(op) => {
            let it = op.scatter_dimension_numbers();
            attributes.extend([
                ("update_window_dims", braced(it.update_window_dims)),
                ("inserted_window_dims", braced(it.inserted_window_dims)),
                ("input_batching_dims", braced(it.input_batching_dims)),
                ("scatter_indices_batching_dims", braced(it.scatter_indices_batching_dims)),
                ("scatter_dims_to_operand_dims", braced(it.scatter_dims_to_operand_dims)),
                ("index_vector_dim", it.index_vector_dim.to_string()),
            ]);
        }
        _ => {}
    }
}
