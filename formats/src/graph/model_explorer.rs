//! The graph JSON of Model Explorer.

use hlo_bridge::Op;
use itertools::Itertools;
use serde_json::{Value as Json, json};

use super::{Graph, Group, Node};
use crate::Names;

/// The program as a collection with one graph for each function, in which scopes and regions are layers that open.
pub fn model_explorer<'c>(module: Op<'c>, names: &Names<'c>) -> String {
    let graph = Graph::new(module, names);
    let function = |group: &Group<'c>| {
        let mut nodes = vec![];
        add_nodes(&graph, group, "", &mut nodes);
        json!({"id": group.label, "nodes": nodes})
    };
    let graphs = graph.groups.iter().map(function).collect_vec();
    crate::json::pretty(&json!({"label": module.symbol_name().unwrap_or("module"), "graphs": graphs}))
}

fn add_nodes<'c>(graph: &Graph<'c>, group: &Group<'c>, namespace: &str, nodes: &mut Vec<Json>) {
    for node in &group.nodes {
        let namespace =
            [namespace].into_iter().chain(node.scopes.iter().copied()).filter(|it| !it.is_empty()).join("/");
        nodes.push(describe(graph, node, &namespace));
        for region in &node.regions {
            // A slash separates the layers of a namespace.
            let layer = region.label.replace('/', "_");
            add_nodes(graph, region, format!("{namespace}/{layer}").trim_start_matches('/'), nodes);
        }
    }
}

fn describe<'c>(graph: &Graph<'c>, node: &Node<'c>, namespace: &str) -> Json {
    let operands = node.operands.iter().filter_map(|operand| graph.sources.get(operand).copied());
    let region_ends = node.regions.iter().filter_map(|region| Some((region.nodes.last()?.id, 0)));
    let edges = operands.chain(region_ends).enumerate().map(|(input, (source, output))| {
        json!({
            "sourceNodeId": source.to_string(),
            "sourceNodeOutputId": output.to_string(),
            "targetNodeInputId": input.to_string(),
        })
    });
    let outputs = node.results.iter().enumerate().map(
        |(output, ty)| json!({"id": output.to_string(), "attrs": [{"key": "tensor_shape", "value": ty.to_string()}]}),
    );
    let callees = node.callees.iter().filter(|&&callee| graph.groups.iter().any(|group| group.label == callee));
    json!({
        "id": node.id.to_string(),
        "label": node.label,
        "namespace": namespace,
        "attrs": node.attributes.iter().map(|(key, value)| json!({"key": key, "value": value})).collect_vec(),
        "incomingEdges": edges.collect_vec(),
        "outputsMetadata": outputs.collect_vec(),
        "subgraphIds": callees.collect_vec(),
    })
}
