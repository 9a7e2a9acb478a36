//! The loop IR as text. `docs/lowering.md` says how to read it.
//!
//! Tensors and variables are numbered as they appear, so the text depends on nothing that was dropped on the way.

use std::cmp::Reverse;

use hlo_runtime::compiled::Action;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::buffers::{Layout, Place};
use super::nest::{Launch, Nest};
use super::program::{Block, Definition, Flow, Fold, Program, Step, TensorId, View};
use super::scalar::{Binary, Buffer, Cast, Id, Kind, Ty};

struct Printer<'p, 'c> {
    program: &'p Program<'c>,
    text: String,
    depth: usize,
    tensors: FxHashMap<TensorId, usize>,
    variables: FxHashMap<u32, usize>,
    /// The subexpressions that the current step has named, because it uses them more than once.
    shared: FxHashMap<Id, usize>,
}

pub fn print(program: &Program<'_>, layout: Option<&Layout>) -> String {
    let (tensors, variables, shared) = Default::default();
    let mut p = Printer { program, text: String::new(), depth: 0, tensors, variables, shared };
    for &tensor in &program.arguments {
        p.using(&[], |p| format!("input {}", p.declared(tensor)));
    }
    p.block(&program.body, "return");
    if let Some(layout) = layout {
        for (tensor, number) in p.tensors.clone().into_iter().sorted_by_key(|entry| entry.1) {
            let place = match layout.places.get(&tensor) {
                Some(&Place::Given(entry)) => p.entry(entry),
                Some(Place::Arena(offset)) => format!("arena+{offset}"),
                Some(Place::Cell(cell, Some(offset))) => format!("cell{cell} from arena+{offset}"),
                Some(Place::Cell(cell, None)) => format!("cell{cell}"),
                None => "scratch".into(),
            };
            p.line(format!("place t{number} in {place}"));
        }
        p.line(format!("arena {} bytes", layout.arena_bytes));
        layout.reuses.iter().for_each(|(input, output)| p.line(format!("reuse in{input} as out{output}")));
    }
    p.text
}

fn type_name(ty: Ty) -> String {
    format!("{}{}", if ty.is_float() { 'f' } else { 'i' }, ty.bits())
}

fn number<K: Eq + std::hash::Hash>(numbers: &mut FxHashMap<K, usize>, key: K) -> usize {
    let next = numbers.len();
    *numbers.entry(key).or_insert(next)
}

/// Names and expressions.
impl Printer<'_, '_> {
    /// An entry of the call's table of buffers.
    fn entry(&self, entry: usize) -> String {
        let (inputs, outputs) = (self.program.inputs.len(), self.program.outputs.len());
        match entry.checked_sub(inputs) {
            None => format!("in{entry}"),
            Some(output) if output < outputs => format!("out{output}"),
            Some(later) => format!("const{}", later - outputs),
        }
    }

    fn tensor(&mut self, tensor: TensorId) -> String {
        match self.program[tensor].definition {
            Definition::Given(entry) => self.entry(entry),
            _ => format!("t{}", number(&mut self.tensors, tensor)),
        }
    }

    fn declared(&mut self, tensor: TensorId) -> String {
        let own = &self.program[tensor];
        format!("{}: {}[{}]", self.tensor(tensor), own.element, self.list(&own.shape))
    }

    fn views(&mut self, views: &[View]) -> String {
        views.iter().map(|view| self.tensor(view.tensor)).join(", ")
    }

    fn flow(&mut self, flow: &Flow, tensor: fn(&mut Self, TensorId) -> String) -> String {
        let scalars = flow.scalars.iter().map(|&id| self.value(id)).collect_vec();
        scalars.into_iter().chain(flow.tensors.iter().map(|view| tensor(self, view.tensor))).join(", ")
    }

    fn buffer(&mut self, buffer: Buffer) -> String {
        if let Buffer::Tensor(tensor) = buffer { self.tensor(tensor) } else { format!("{buffer:?}") }
    }

    fn list(&mut self, ids: &[Id]) -> String {
        ids.iter().map(|&id| self.value(id)).join(", ")
    }

    /// A value beside an infix operator.
    fn operand(&mut self, id: Id) -> String {
        use Binary::{Add, Div, Mul, Sub};
        let kind = &self.program.graph[id].kind;
        let is_infix = matches!(kind, Kind::Linear(..) | Kind::Quotient(_) | Kind::Binary(Add | Sub | Mul | Div));
        if is_infix && !self.shared.contains_key(&id) { format!("({})", self.value(id)) } else { self.value(id) }
    }

    fn value(&mut self, id: Id) -> String {
        if let Some(number) = self.shared.get(&id) {
            return format!("%{number}");
        }
        let graph = &self.program.graph;
        let (ty, operands) = (graph.ty(id), &graph[id].operands);
        let mut infix = |sign| format!("{} {sign} {}", self.operand(operands[0]), self.operand(operands[1]));
        let function = match graph[id].kind {
            Kind::Constant(bits) if ty == Ty::F32 => return format!("{:?}", f32::from_bits(bits as u32)),
            Kind::Constant(bits) if ty == Ty::F64 => return format!("{:?}", f64::from_bits(bits)),
            Kind::Constant(bits) if ty == Ty::BOOL => return (bits != 0).to_string(),
            Kind::Constant(bits) => return graph.as_int(id).unwrap_or(bits as i64).to_string(),
            Kind::Binary(Binary::Add) => return infix('+'),
            Kind::Binary(Binary::Sub) => return infix('-'),
            Kind::Binary(Binary::Mul) => return infix('*'),
            Kind::Binary(Binary::Div) => return infix('/'),
            Kind::Linear(..) => return self.linear(id),
            Kind::Quotient(divisor) => return format!("{} / {divisor}", self.operand(operands[0])),
            Kind::Loop(number, _) => return format!("i{number}"),
            Kind::Variable(own) => return format!("v{}", number(&mut self.variables, own)),
            Kind::Accumulator(number) => return format!("acc{number}"),
            Kind::Element(tensor, part) => {
                let suffix = if self.program[tensor].element.is_complex() { [".re", ".im"][part as usize] } else { "" };
                return format!("{}({}){suffix}", self.tensor(tensor), self.list(operands));
            }
            Kind::Load(buffer) => return format!("{}[{}]", self.buffer(buffer), self.list(operands)),
            Kind::Cast(Cast::Signed) => type_name(ty),
            Kind::Cast(cast) => format!("{cast:?}_{}", type_name(ty)),
            Kind::Unary(op) => format!("{op:?}"),
            Kind::Binary(op) => format!("{op:?}"),
            Kind::Compare(op) => format!("{op:?}"),
            Kind::Math(function) => format!("{function:?}"),
            Kind::Libm(name) | Kind::Fallback(name) => name.into(),
            Kind::Decode(element) => format!("from_{element}"),
            Kind::Encode(element) => element.to_string(),
            Kind::Dot(fields) => format!("dot{fields}"),
            Kind::Spread(cast) => format!("spread_{cast:?}"),
            ref kind @ (Kind::Fma | Kind::Select | Kind::Pick | Kind::Lane(_) | Kind::Argument(_)) => {
                format!("{kind:?}")
            }
        };
        format!("{}({})", function.to_lowercase(), self.list(operands))
    }

    fn linear(&mut self, id: Id) -> String {
        let (mut terms, constant) = self.program.graph.terms(id);
        terms.sort_by_key(|term| Reverse(term.1));
        let terms = terms.into_iter().map(|(term, factor)| match factor {
            1 => self.operand(term),
            -1 => format!("-{}", self.operand(term)),
            _ => format!("{factor}*{}", self.operand(term)),
        });
        terms.chain((constant != 0).then(|| constant.to_string())).join(" + ").replace("+ -", "- ")
    }

    /// Names what `roots` compute more than once, which keeps the text as small as the graph.
    fn share(&mut self, roots: impl IntoIterator<Item = Id, IntoIter: Clone>) {
        let (graph, roots) = (&self.program.graph, roots.into_iter());
        let nodes = graph.reachable(roots.clone(), |id| !graph[id].operands.is_empty());
        let uses = nodes.iter().flat_map(|&id| graph[id].operands.clone()).chain(roots).counts();
        let is_short = |id: Id| matches!(graph[id].kind, Kind::Linear(..)) && graph.depth(id) <= 2;
        for id in nodes.into_iter().filter(|&id| uses[&id] > 1 && !is_short(id)) {
            let value = self.value(id);
            let name = number(&mut self.shared, id);
            self.line(format!("%{name} = {value}"));
        }
    }
}

/// Steps.
impl Printer<'_, '_> {
    fn line(&mut self, line: String) {
        self.text += &format!("{}{}\n", "  ".repeat(self.depth), line.trim_end());
    }

    /// A line, and what `inside` prints below it.
    fn under(&mut self, line: String, inside: impl FnOnce(&mut Self)) {
        self.line(line);
        self.shared.clear();
        self.depth += 1;
        inside(self);
        self.depth -= 1;
        self.shared.clear();
    }

    /// The line that `line` makes of these values.
    fn using(&mut self, values: &[Id], line: impl FnOnce(&mut Self) -> String) {
        self.share(values.iter().copied());
        let line = line(self);
        self.under(line, |_| {});
    }

    fn block(&mut self, block: &Block, verb: &str) {
        block.steps.iter().for_each(|step| self.step(step));
        if !block.yielded.scalars.is_empty() || !block.yielded.tensors.is_empty() {
            self.using(&block.yielded.scalars, |p| format!("{verb} {}", p.flow(&block.yielded, Self::tensor)));
        }
    }

    fn step(&mut self, step: &Step) {
        match step {
            Step::Define(tensor) => self.define(*tensor),
            Step::Read { variable, value } => {
                self.using(&[*value], |p| format!("{} = {}", p.value(*variable), p.value(*value)));
            }
            Step::Call { site, inputs, outputs } => {
                let (inputs, outputs) =
                    (self.views(inputs), outputs.iter().map(|view| self.declared(view.tensor)).join(", "));
                let call = match &self.program.sites[*site].action {
                    Action::Kernel(call) => format!("call {} {inputs}", call.target),
                    Action::Copy(None) => format!("copy {inputs}"),
                    Action::Copy(Some(hole)) => format!("copy {inputs} around {:?} at {:?}", hole.sizes, hole.offsets),
                    Action::Output(at) => format!("out{at} = copy {inputs}"),
                    other => format!("{other:?} {inputs}"),
                };
                self.line(if outputs.is_empty() { call } else { format!("{outputs} = {call}") });
            }
            Step::Assert { condition, .. } => self.using(&[*condition], |p| format!("assert {}", p.value(*condition))),
            Step::Launch(launch) => self.launch(launch),
            Step::Loop(looped) => {
                self.share(looped.init.scalars.iter().copied());
                let (state, init) = (self.flow(&looped.state, Self::declared), self.flow(&looped.init, Self::tensor));
                self.under(format!("loop {state} from {init}"), |p| {
                    looped.head.iter().for_each(|step| p.step(step));
                    p.using(&[looped.condition], |p| format!("while {}", p.value(looped.condition)));
                    p.block(&looped.body, "next");
                });
            }
            Step::Branch(branch) => {
                let results = |p: &mut Self| p.flow(&branch.results, Self::declared);
                self.using(&[branch.selector], |p| format!("branch {} on {}", results(p), p.value(branch.selector)));
                for (at, block) in branch.blocks.iter().enumerate() {
                    let case = match branch.cases.get(at) {
                        Some(&case) if self.program.graph.ty(branch.selector) == Ty::BOOL => {
                            format!("case {}", case != 0)
                        }
                        Some(case) => format!("case {case}"),
                        None => "else".into(),
                    };
                    self.under(case, |p| p.block(block, "yield"));
                }
            }
            Step::Allocate(tensor) => self.using(&[], |p| format!("{} = empty", p.declared(*tensor))),
            Step::Swap(a, b) => self.using(&[], |p| format!("swap {}, {}", p.tensor(*a), p.tensor(*b))),
        }
    }

    fn define(&mut self, tensor: TensorId) {
        let program = self.program;
        if matches!(program[tensor].definition, Definition::Empty) {
            return;
        }
        let name = self.declared(tensor);
        match &program[tensor].definition {
            Definition::Map(body) => self.using(body, |p| format!("{name} = {}", p.list(body))),
            Definition::Reduced { reduction, accumulator: 0 } => self.under(format!("{name} = acc0"), |p| {
                let fold = &program.reductions[*reduction].fold;
                p.share(fold.init.iter().chain(&fold.next).copied());
                p.fold(fold, &Nest::default());
            }),
            Definition::Reduced { accumulator, .. } => self.line(format!("{name} = acc{accumulator}")),
            Definition::Insert(insert) => self.using(&[&insert.offsets[..], &insert.strides].concat(), |p| {
                let is_void = matches!(program[insert.into.tensor].definition, Definition::Empty);
                let into = if is_void { "empty".into() } else { p.tensor(insert.into.tensor) };
                let source = p.tensor(insert.source.tensor);
                format!(
                    "{name} = {into} with {source} at [{}] by [{}]",
                    p.list(&insert.offsets),
                    p.list(&insert.strides)
                )
            }),
            Definition::Empty | Definition::Given(_) | Definition::Produced => {}
        }
    }

    fn launch(&mut self, launch: &Launch) {
        let written = launch.nests.iter().flat_map(Nest::written).unique();
        let mut line = format!("launch {}", written.map(|tensor| self.declared(tensor)).join(", "));
        line.extend(launch.base.iter().map(|base| format!(" into {}", self.tensor(base.view.tensor))));
        if let Some(rows) = &launch.rows {
            line += &format!(" by {} of {} rows", rows.block, rows.count);
            line.extend(rows.local.iter().map(|&tensor| format!(", local {}", self.tensor(tensor))));
        }
        self.under(line, |p| launch.nests.iter().for_each(|nest| p.nest(nest)));
    }

    fn loops(&mut self, loops: &[Id], nest: &Nest) -> String {
        let each = |&index: &Id| {
            let manner = match (nest.tile.vector, nest.tile.unrolled) {
                (Some((vector, lanes, count)), _) if vector == index => format!(" vector {count}x{lanes}"),
                (_, Some((unrolled, count))) if unrolled == index => format!(" unroll {count}"),
                _ if nest.serial == Some(index) => " serial".into(),
                _ => String::new(),
            };
            format!("{} < {}{manner}", self.value(index), self.value(self.program.graph.extent(index)))
        };
        loops.iter().map(each).join(", ")
    }

    fn nest(&mut self, nest: &Nest) {
        let line = if nest.loops.is_empty() { "once".into() } else { format!("for {}", self.loops(&nest.loops, nest)) };
        self.under(line, |p| {
            p.share(nest.level(true).chain(nest.level(false)));
            for &packed in &nest.tile.packed {
                let packed = p.value(packed);
                p.line(format!("{} {packed}", if nest.tile.panel.is_some() { "panels" } else { "pack" }));
            }
            nest.fold.iter().for_each(|fold| p.fold(fold, nest));
            p.stores(nest, false);
        });
    }

    fn fold(&mut self, fold: &Fold, nest: &Nest) {
        let (loops, init) = (self.loops(&fold.loops, nest), self.list(&fold.init));
        self.line(format!("fold {loops} from {init}{}", if nest.merge.is_some() { " in any order" } else { "" }));
        self.depth += 1;
        for (at, &next) in fold.next.iter().enumerate() {
            let next = self.value(next);
            self.line(format!("acc{at} = {next}"));
        }
        self.stores(nest, true);
        self.depth -= 1;
    }

    fn stores(&mut self, nest: &Nest, inner: bool) {
        for store in nest.stores_at(inner) {
            let line =
                format!("{}[{}] = {}", self.buffer(store.buffer), self.value(store.offset), self.value(store.value));
            self.line(line);
        }
    }
}
