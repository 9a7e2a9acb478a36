//! Graphviz's language.

use hlo_bridge::Op;

use itertools::Itertools;

use super::{Graph, Node, Role};
use crate::Names;

/// Scopes inside so many others get no cluster.
const MAX_DEPTH: usize = 16;

const PREAMBLE: &str = r##"digraph program {
  graph [fontname = "Helvetica", labeljust = l, style = rounded, color = "#999999"];
  node [fontname = "Helvetica", fontsize = 11, shape = box, style = "rounded,filled"];
  edge [fontname = "Helvetica", fontsize = 9];"##;

/// The program as a graph, with a cluster for each function, scope and region, and types on the edges.
pub fn dot<'c>(module: Op<'c>, names: &Names<'c>) -> String {
    let graph = Graph::new(module, names);
    let mut writer = Writer { graph: &graph, lines: vec![PREAMBLE.into()], edges: vec![] };
    graph.groups.iter().for_each(|group| writer.cluster(&group.label, group.nodes.iter().collect(), 0, "  "));
    [writer.lines, writer.edges].concat().join("\n") + "\n}\n"
}

struct Writer<'a, 'c> {
    graph: &'a Graph<'c>,
    lines: Vec<String>,
    /// They follow all clusters, because naming a node inside a cluster would move it there.
    edges: Vec<String>,
}

impl<'c> Writer<'_, 'c> {
    /// `nodes` share their first `depth` scopes.
    fn cluster(&mut self, label: &str, nodes: Vec<&Node<'c>>, depth: usize, indent: &str) {
        self.lines.push(format!("{indent}subgraph cluster_{} {{", self.lines.len()));
        self.lines.push(format!("{indent}  label = \"{}\";", escape(label)));
        let mut scopes =
            nodes.into_iter().into_group_map_by(|node| node.scopes.get(depth).filter(|_| depth < MAX_DEPTH));
        let own = scopes.remove(&None).unwrap_or_default();
        for (name, nodes) in scopes.into_iter().sorted_by_key(|(_, nodes)| nodes[0].id) {
            self.cluster(name.unwrap_or(&""), nodes, depth + 1, &format!("{indent}  "));
        }
        for node in own {
            let details = node.attributes.iter().map(|(name, value)| escape(&format!("{name} = {value}")) + "\\l");
            let label = format!("{}\\n{}", escape(&node.label), details.collect::<String>());
            let color = match node.role {
                Role::Argument => "#d6e8fa",
                Role::Constant => "#eeeeee",
                Role::Operation => "#ffffff",
                Role::Terminator => "#d9f0d3",
            };
            self.lines.push(format!("{indent}  n{} [label = \"{label}\", fillcolor = \"{color}\"];", node.id));
            for operand in &node.operands {
                let Some((source, _)) = self.graph.sources.get(operand) else { continue };
                let ty = operand.ty().to_string();
                let shape = ty.strip_prefix("tensor<").and_then(|rest| rest.strip_suffix('>')).unwrap_or(&ty);
                self.edges.push(format!("  n{source} -> n{} [label = \" {}\"];", node.id, escape(shape)));
            }
            for region in &node.regions {
                self.cluster(&region.label, region.nodes.iter().collect(), 0, &format!("{indent}  "));
                let end = region.nodes.last();
                self.edges.extend(end.map(|end| format!("  n{} -> n{} [style = dashed];", end.id, node.id)));
            }
        }
        self.lines.push(format!("{indent}}}"));
    }
}

/// Text that shows as itself inside a quoted label, where Graphviz also expands HTML entities.
fn escape(text: &str) -> String {
    text.replace('\\', "\\\\").replace('"', "\\\"").replace('&', "&amp;").replace(char::is_control, " ")
}
