//! A typed view of each op, and `View`, the enum of them all.

use itertools::Itertools;

use super::model::{Group, Op};

pub fn generate(ops: &[Op]) -> String {
    let mut out = String::new();
    let list = ops.iter().map(|op| format!("    {} {:?},", op.name, op.summary.replace('[', "\\["))).join("\n");
    emit!(out, "views! {{\n{list}\n}}\n");
    for op in ops {
        emit!(out, "impl<'c> {}<'c> {{", op.name);
        values(&mut out, &op.operands, "operand");
        values(&mut out, &op.results, "result");
        attributes(&mut out, op);
        regions(&mut out, op);
        emit!(out, "}}\n");
    }
    out
}

/// Accessors of operands or of results, as `role` says.
fn values(out: &mut String, groups: &[Group], role: &str) {
    for (index, group) in groups.iter().enumerate() {
        let (returned, body) = if !group.is_single() {
            ("Vec<Value<'c>>", format!("{role}_group(self.0, {index}).map(|at| self.0.{role}(at)).collect()"))
        } else if groups[..index].iter().all(Group::is_single) {
            ("Value<'c>", format!("self.0.{role}({index})"))
        } else {
            ("Value<'c>", format!("self.0.{role}({role}_group(self.0, {index}).start)"))
        };
        accessor(out, &group.name, role, returned, &body);
    }
}

fn attributes(out: &mut String, op: &Op) {
    for (slot, attribute) in op.attributes.iter().enumerate() {
        let body = if attribute.is_required() {
            format!("required(self.0, {slot})")
        } else {
            format!("optional(self.0, {slot}){}", attribute.defaulting())
        };
        accessor(out, &attribute.name, "attribute", &attribute.returned(), &body);
    }
}

fn regions(out: &mut String, op: &Op) {
    for (index, region) in op.regions.iter().enumerate() {
        if region.variadic {
            accessor(out, &region.name, "regions", "Vec<Region<'c>>", "self.0.regions().collect()");
        } else {
            accessor(out, &region.name, "region", "Region<'c>", &format!("self.0.region({index})"));
        }
    }
}

fn accessor(out: &mut String, name: &str, role: &str, returned: &str, body: &str) {
    emit!(out, "    /// The `{name}` {role}.\n    #[inline]\n    pub fn {name}(self) -> {returned} {{ {body} }}");
}
