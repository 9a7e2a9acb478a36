//! Pictures of a program's data flow.

mod dot;
mod model_explorer;

pub use dot::dot;
use hlo_base::error::excerpt;
use hlo_bridge::{Attr, Block, Op, Type, Value};
pub use model_explorer::model_explorer;
use rustc_hash::FxHashMap;

use crate::Names;

/// A function, or a region of an op.
struct Group<'c> {
    label: String,
    nodes: Vec<Node<'c>>,
}

/// An op, or an argument of a block.
struct Node<'c> {
    id: usize,
    label: String,
    role: Role,
    /// The named scopes around it, within those of its group.
    scopes: Vec<&'c str>,
    attributes: Vec<(&'c str, String)>,
    operands: Vec<Value<'c>>,
    results: Vec<Type<'c>>,
    /// The functions that it refers to.
    callees: Vec<&'c str>,
    regions: Vec<Group<'c>>,
}

#[derive(Clone, Copy, PartialEq)]
enum Role {
    Argument,
    Constant,
    Operation,
    /// The last op of a block.
    Terminator,
}

struct Graph<'c> {
    /// One for each function, and one for all other ops of the module.
    groups: Vec<Group<'c>>,
    /// The node that defines each value, and which of its results the value is.
    sources: FxHashMap<Value<'c>, (usize, usize)>,
    node_count: usize,
}

impl<'c> Graph<'c> {
    fn new(module: Op<'c>, names: &Names<'c>) -> Self {
        let mut graph = Self { groups: vec![], sources: FxHashMap::default(), node_count: 0 };
        let mut loose = vec![];
        for op in module.children() {
            match op.symbol_name().filter(|_| op.region_count() == 1) {
                Some(name) => {
                    let group = graph.group(name.into(), op.region(0).blocks(), names);
                    graph.groups.push(group);
                }
                None => loose.push(graph.operation(op, names)),
            }
        }
        graph.groups.extend((!loose.is_empty()).then(|| Group { label: "module".into(), nodes: loose }));
        graph
    }

    fn group(&mut self, label: String, blocks: impl Iterator<Item = Block<'c>>, names: &Names<'c>) -> Group<'c> {
        let mut nodes = vec![];
        for block in blocks {
            for (at, argument) in block.arguments().enumerate() {
                let name = names.of(argument).map_or_else(|| format!("arg{at}"), excerpt);
                nodes.push(self.node(name, Role::Argument, &[argument]));
            }
            nodes.extend(block.ops().map(|op| self.operation(op, names)));
        }
        // What has no scope of its own, such as a weight, goes with its reader.
        let mut readers: FxHashMap<usize, Vec<&str>> = FxHashMap::default();
        for node in nodes.iter_mut().rev() {
            if node.scopes.is_empty() && matches!(node.role, Role::Argument | Role::Constant) {
                node.scopes = readers.remove(&node.id).unwrap_or_default();
            }
            for &(source, _) in node.operands.iter().filter_map(|operand| self.sources.get(operand)) {
                let shared = readers.entry(source).or_insert_with(|| node.scopes.clone());
                shared.truncate(shared.iter().zip(&node.scopes).take_while(|(a, b)| a == b).count());
            }
        }
        Group { label, nodes }
    }

    fn node(&mut self, label: String, role: Role, results: &[Value<'c>]) -> Node<'c> {
        let id = self.node_count;
        self.node_count += 1;
        self.sources.extend(results.iter().enumerate().map(|(at, &value)| (value, (id, at))));
        let results = results.iter().map(|value| value.ty()).collect();
        Node {
            id,
            label,
            role,
            scopes: vec![],
            attributes: vec![],
            operands: vec![],
            results,
            callees: vec![],
            regions: vec![],
        }
    }

    fn operation(&mut self, op: Op<'c>, names: &Names<'c>) -> Node<'c> {
        let results: Vec<_> = op.results().collect();
        let role = match results[..] {
            [result] if result.constant().is_some() => Role::Constant,
            [] if op.next().is_none() => Role::Terminator,
            _ => Role::Operation,
        };
        let node = self.node(op.name().into(), role, &results);
        let regions = op
            .regions()
            .enumerate()
            .map(|(at, region)| self.group(format!("{} {}, region {at}", op.name(), node.id), region.blocks(), names));
        let (mut scopes, around) =
            (op.location().scopes(), op.parent().map(|it| it.location().scopes()).unwrap_or_default());
        scopes.drain(..scopes.iter().zip(&around).take_while(|(a, b)| a == b).count());
        Node {
            scopes,
            attributes: op.attrs().into_iter().map(|(name, value)| (name, summary(value))).collect(),
            operands: op.operands().collect(),
            callees: op.attrs().into_iter().filter_map(|(_, value)| value.as_symbol()).collect(),
            regions: regions.collect(),
            ..node
        }
    }
}

/// An attribute in a few words. A large constant is never printed, which would take longer than all the rest.
fn summary(attr: Attr<'_>) -> String {
    const MOST_BYTES: usize = 64;
    match attr.raw_bytes().zip(attr.ty()) {
        Some((bytes, ty)) if bytes.len() > MOST_BYTES => format!("{ty} ({} bytes)", bytes.len()),
        _ => excerpt(&attr.to_string()),
    }
}
