//! A method of `Builder` for each op, and a `_with` variant that takes what is optional.

use itertools::Itertools;

use super::model::{Attribute, Op};
use super::names::{identifier, snake_case};

const YIELDED: &str = "Result<Vec<Value<'c>>>";

/// A parameter of a method or a field of its options, and the call that hands it to the `Draft`.
struct Input {
    name: String,
    rust: String,
    call: String,
}

impl Input {
    fn new(name: &str, rust: &str, call: String) -> Self {
        Self { name: name.into(), rust: rust.into(), call }
    }
}

pub fn generate(ops: &[Op]) -> String {
    let mut out = String::new();
    for op in ops {
        let method = snake_case(&op.name);
        let (required, optional) = (required_inputs(op), optional_inputs(op));
        let options = options_type(&mut out, op, &optional);
        let mut parameters = required.iter().map(|input| format!(", {}: {}", input.name, input.rust)).join("");
        parameters = parameters.replace("&'a ", "&");
        let calls = |inputs: &[Input]| inputs.iter().map(|input| input.call.as_str()).join("");
        let (returned, ending) = returned(op);
        let start = format!("self.start(Kind::{}){}", op.name, calls(&required));

        emit!(out, "impl<'c> Builder<'c> {{\n    /// {}\n    #[inline]", op.summary.replace('[', "\\["));
        emit!(out, "    pub fn {}(&self{parameters}) -> Result<{returned}> {{", identifier(&method));
        emit!(out, "        {start}.build(){ending}\n    }}");
        if let Some(options) = options {
            emit!(out, "    /// [`Self::{}`] with its optional parts.\n    #[inline]", identifier(&method));
            emit!(out, "    pub fn {method}_with(&self{parameters}, options: {options}) -> Result<{returned}> {{");
            emit!(out, "        {start}{}.build(){ending}\n    }}", calls(&optional));
        }
        emit!(out, "}}\n");
    }
    out
}

fn has_one_result(op: &Op) -> bool {
    matches!(op.results.as_slice(), [result] if result.is_single())
}

/// What the method returns, and the call that makes it from the built op.
fn returned(op: &Op) -> (String, &'static str) {
    match op.results.as_slice() {
        [] => ("Op<'c>".into(), ""),
        [result] if result.is_single() => ("Value<'c>".into(), ".map(|op| op.result(0))"),
        [_] => ("Vec<Value<'c>>".into(), ".map(|op| op.results().collect())"),
        all => (format!("[Value<'c>; {}]", all.len()), ".map(|op| std::array::from_fn(|at| op.result(at)))"),
    }
}

/// Operands, required attributes, declared result types and regions, in that order.
fn required_inputs(op: &Op) -> Vec<Input> {
    let mut inputs = vec![];
    for group in op.operands.iter().filter(|group| group.arity != "Legacy") {
        let name = &group.name;
        inputs.push(match group.is_single() {
            true => Input::new(name, "Value<'c>", format!(".operands(&[{name}])")),
            false => Input::new(name, "&[Value<'c>]", format!(".operands({name})")),
        });
    }
    for (slot, Attribute { name, argument, .. }) in op.attributes.iter().enumerate().filter(|(_, a)| a.is_required()) {
        inputs.push(Input::new(name, argument, format!(".set({slot}, &{name})")));
    }
    match op.typing.as_str() {
        "Declared" if has_one_result(op) => {
            inputs.push(Input::new("result_type", "Type<'c>", ".result_types(&[result_type])".into()));
        }
        "Declared" => inputs.push(Input::new("result_types", "&[Type<'c>]", ".result_types(result_types)".into())),
        "ElementDeclared" => inputs.push(Input::new("element_type", "Type<'c>", ".element_type(element_type)".into())),
        _ => {}
    }
    for region in &op.regions {
        let name = &region.name;
        match (region.variadic, region.rule == "None") {
            (true, true) => {
                inputs.push(Input::new("count", "usize", String::new()));
                let closure = format!("impl Fn(&Self, usize) -> {YIELDED}");
                inputs.push(Input::new(name, &closure, format!(".branches(count, &{name})")));
            }
            (true, false) => {}
            (false, true) => {
                let closure = format!("impl FnOnce(&Self) -> {YIELDED}");
                inputs.push(Input::new(name, &closure, format!(".region(|b, _| {name}(b))")));
            }
            (false, false) => {
                let closure = format!("impl FnOnce(&Self, &[Value<'c>]) -> {YIELDED}");
                inputs.push(Input::new(name, &closure, format!(".region({name})")));
            }
        }
    }
    inputs
}

fn optional_inputs(op: &Op) -> Vec<Input> {
    let mut inputs = vec![];
    let mut add = |name: &str, rust: &str, call: &str| {
        let call = format!(".optional(options.{name}, |draft, value| draft.{call})");
        inputs.push(Input::new(name, &format!("Option<{rust}>"), call));
    };
    for (slot, attribute) in op.attributes.iter().enumerate().filter(|(_, attribute)| !attribute.is_required()) {
        add(&attribute.name, &attribute.argument, &format!("set({slot}, &value)"));
    }
    if op.typing == "ShapeInferred" {
        add("element_type", "Type<'c>", "element_type(value)");
    }
    if op.typing != "Declared" && has_one_result(op) {
        add("result_type", "Type<'c>", "result_types(&[value])");
    } else if op.typing != "Declared" && !op.results.is_empty() {
        add("result_types", "&'a [Type<'c>]", "result_types(value)");
    }
    inputs
}

/// Declares the op's options, if it has any, and gives their type as a parameter spells it.
fn options_type(out: &mut String, op: &Op, fields: &[Input]) -> Option<String> {
    let lifetimes = ["'a", "'c"].into_iter().filter(|name| fields.iter().any(|field| field.rust.contains(name)));
    let name = format!("{}Options<{}>", op.name, lifetimes.format(", ")).replace("<>", "");
    let doc = format!("/// The optional parts of [`Builder::{}_with`].", snake_case(&op.name));
    match fields {
        [] => return None,
        [only] if only.name == "result_type" => emit!(out, "{doc}\npub type {name} = ResultOptions<'c>;"),
        _ => {
            emit!(out, "{doc}\n#[derive(Default)]\npub struct {name} {{");
            for field in fields {
                emit!(out, "    /// `{0}`\n    pub {0}: {1},", field.name, field.rust);
            }
            emit!(out, "}}");
        }
    }
    Some(name.replace("'a", "'_"))
}
