//! The ways in which an op spells the types of its operands and results.

use hlo_bridge::{Parsed, Type, Value};
use itertools::Itertools;

use super::parse::OpParser;
use super::print::OpPrinter;

impl<'c> OpParser<'_, 'c> {
    /// Gives the waiting operands their types.
    pub fn resolve(&mut self, types: &[Type<'c>]) -> Parsed<()> {
        let (operands, count) = (self.operands.len(), types.len());
        if operands != count {
            return Err(self
                .p
                .error_at(self.p.name_position(), format_args!("has {operands} operands but {count} operand types")));
        }
        self.operands.drain(..).zip(types).try_for_each(|(operand, &ty)| self.p.add_operand(&operand, ty))
    }

    pub fn assign(&mut self, operands: &[Type<'c>], results: &[Type<'c>]) -> Parsed<()> {
        results.iter().for_each(|&ty| self.p.add_result(ty));
        self.resolve(operands)
    }

    /// One type or more.
    pub fn types(&self) -> Parsed<Vec<Type<'c>>> {
        let mut types = vec![self.p.ty()?];
        while self.p.eat(",") {
            types.push(self.p.ty()?);
        }
        Ok(types)
    }

    /// Parses `(A, B) -> C`, and gives the operands' types.
    pub fn signature(&mut self) -> Parsed<Vec<Type<'c>>> {
        self.signature_or("a function type", |_, _| Ok(None))
    }

    /// A signature, or a short form from whose first type `expand` makes the operands' and the results' types.
    fn signature_or(
        &mut self,
        expected: &str,
        expand: impl FnOnce(&Self, Type<'c>) -> Parsed<Option<(Vec<Type<'c>>, Vec<Type<'c>>)>>,
    ) -> Parsed<Vec<Type<'c>>> {
        let position = self.p.position();
        let ty = self.p.ty()?;
        let types = ty.as_function().map_or_else(|| expand(self, ty), |types| Ok(Some(types)))?;
        let refusal = || self.p.error_at(position, format_args!("expected {expected}, but got {ty}"));
        let (operands, results) = types.ok_or_else(refusal)?;
        self.assign(&operands, &results).map(|()| operands)
    }

    pub fn same_type(&mut self) -> Parsed<()> {
        let expand = |it: &Self, ty| Ok(Some((vec![ty; it.operands.len()], vec![ty; it.definition.results.len()])));
        self.signature_or("a type", expand).map(drop)
    }

    pub fn complex_type(&mut self) -> Parsed<()> {
        let expand = |_: &Self, ty: Type<'c>| Ok(parts_of(ty).map(|part| (vec![part; 2], vec![ty])));
        self.signature_or("a tensor of complex numbers or a function type", expand).map(drop)
    }

    pub fn select_type(&mut self) -> Parsed<()> {
        let expand = |it: &Self, pred| {
            let ty = it.p.eat(",").then(|| it.p.ty()).transpose()?;
            Ok(ty.map(|ty| (vec![pred, ty, ty], vec![ty])))
        };
        self.signature_or("two types or a function type", expand).map(drop)
    }

    pub fn tuple_type(&mut self) -> Parsed<()> {
        self.signature_or("a tuple type", |_, ty| Ok(ty.as_tuple().map(|members| (members, vec![ty])))).map(drop)
    }

    pub fn arrow(&mut self) -> Parsed<()> {
        let (p, operands) = (self.p, self.types()?);
        if let [only] = operands[..]
            && let Some((operands, results)) = only.as_function()
        {
            return self.assign(&operands, &results);
        }
        p.expect("->")?;
        let results = if self.definition.results.len() > 1 { p.list("(", ")", || p.ty())? } else { vec![p.ty()?] };
        self.assign(&operands, &results)
    }

    pub fn pairwise(&mut self) -> Parsed<()> {
        if self.p.eat("(") {
            return self.p.expect(")");
        }
        self.operand_list()?;
        self.tokens(&[":"])?;
        let types = self.types()?;
        match types[..] {
            [only] if let Some((operands, results)) = only.as_function() => self.assign(&operands, &results),
            _ => self.assign(&types, &types),
        }
    }
}

/// The type of the real and imaginary parts of a complex tensor.
fn parts_of(ty: Type<'_>) -> Option<Type<'_>> {
    ty.element().as_complex().filter(|_| ty.is_tensor()).map(|part| ty.with_element(part))
}

impl<'c> OpPrinter<'_, 'c> {
    pub fn types(&self, types: &[Type<'c>]) {
        self.p.separated(types, |&ty| self.p.ty(ty));
    }

    pub fn signature(&self) {
        self.p.text("(");
        self.types(&self.op.operand_types());
        self.p.text(")");
        self.results();
    }

    fn results(&self) {
        let results = self.op.result_types();
        let (open, close) = if results.len() == 1 { (" -> ", "") } else { (" -> (", ")") };
        self.p.text(open);
        self.types(&results);
        self.p.text(close);
    }

    pub fn same_type(&self) {
        match self.op.operands().chain(self.op.results()).map(Value::ty).all_equal_value() {
            Ok(ty) => self.p.ty(ty),
            Err(_) => self.signature(),
        }
    }

    pub fn complex_type(&self) {
        let result = self.op.result(0).ty();
        let is_implied = self.op.operands().all(|operand| Some(operand.ty()) == parts_of(result));
        if is_implied { self.p.ty(result) } else { self.signature() }
    }

    pub fn select_type(&self) {
        let result = self.op.result(0).ty();
        let is_implied = self.op.operands().skip(1).all(|operand| operand.ty() == result);
        if is_implied { self.types(&[self.op.operand(0).ty(), result]) } else { self.signature() }
    }

    pub fn arrow(&self) {
        self.types(&self.op.operand_types());
        self.results();
    }

    pub fn pairwise(&self) {
        let types = self.op.operand_types();
        if types.is_empty() {
            return self.p.text("()");
        }
        self.p.text(" ");
        self.operands();
        self.p.text(" : ");
        if types == self.op.result_types() { self.types(&types) } else { self.signature() }
    }
}
