//! The syntax of ops that have regions.

use hlo_bridge::{Argument, Attr, InsertionPoint, Op, Parsed, Region, Rewriter, Type, Value};
use itertools::Itertools;

use super::attributes::{integers, print_integers};
use super::parse::OpParser;
use super::print::OpPrinter;
use crate::definition::SEGMENT_SIZES;
use crate::{Flavor, Kind, Traits};

impl<'c> OpParser<'_, 'c> {
    pub fn regions(&self) -> Parsed<()> {
        if !self.p.eat("(") {
            return Ok(());
        }
        loop {
            self.p.region(&[], false)?;
            if !self.p.eat(",") {
                return self.p.expect(")");
            }
        }
    }

    pub fn reduce(&mut self) -> Parsed<()> {
        let p = self.p;
        let mut initial = vec![];
        while p.eat("(") {
            self.operands.push(p.operand()?);
            self.tokens(&["init", ":"])?;
            initial.push(p.operand()?);
            p.expect(")")?;
            p.eat(",");
        }
        self.operands.extend(initial);
        let position = p.position();
        let applied = p.eat("applies").then(|| p.keyword()).transpose()?;
        self.tokens(&["across", "dimensions", "="])?;
        self.set("dimensions", &integers(p)?);
        self.dictionary(false)?;
        p.expect(":")?;
        let types = self.signature()?;
        let Some(name) = applied else { return self.reducer() };

        let is_binary = |kind: Kind| kind.has(Traits::COMMUTATIVE);
        let mnemonic = name.strip_prefix(self.flavor.name()).and_then(|rest| rest.strip_prefix('.'));
        if !Kind::all().any(|kind| Some(kind.mnemonic()) == mnemonic && kind.exists_in(self.flavor) && is_binary(kind))
        {
            let dialect = self.flavor.name();
            return Err(p.error_at(
                position,
                format_args!("`applies` needs a commutative binary op of {dialect}, but got {name}"),
            ));
        }
        match types[..] {
            [input, _] if input.is_tensor() => self.apply(name, input.with_shape(&[])),
            _ => {
                return Err(p.error_at(
                    position,
                    format_args!("`applies` needs one tensor and one initial value, but got {types:?}"),
                ));
            }
        }
        Ok(())
    }

    /// Gives a `reduce` the region that applies one op to its two arguments.
    fn apply(&self, name: &str, scalar: Type<'c>) {
        let rewriter = Rewriter::new(self.p.context());
        rewriter.set_location(self.p.location_at(self.p.name_position()));
        let block = rewriter.add_block(self.p.add_region(), &[scalar, scalar]);
        rewriter.set_insertion_point(InsertionPoint::End(block));
        let result = rewriter.value(name, &block.arguments().collect_vec(), scalar, &[]);
        rewriter.op(&format!("{}.return", self.flavor.name()), &[result], &[], &[]);
    }

    fn reducer(&self) -> Parsed<()> {
        let p = self.p;
        p.expect("reducer")?;
        let (mut left, mut right) = (vec![], vec![]);
        while p.eat("(") {
            left.push(p.argument(true)?);
            p.expect(",")?;
            right.push(p.argument(true)?);
            p.expect(")")?;
        }
        p.region(&[left, right].concat(), false).map(drop)
    }

    pub fn while_loop(&mut self) -> Parsed<()> {
        let p = self.p;
        let mut names = vec![];
        p.expect("(")?;
        while let Some(name) = p.optional_operand()? {
            if names.is_empty() && !p.eat("=") {
                self.operands.push(name);
                return if p.eat(",") { self.operand_list() } else { Ok(()) }.and_then(|()| self.generic());
            } else if !names.is_empty() {
                p.expect("=")?;
            }
            names.push(name);
            self.operands.push(p.operand()?);
            if !p.eat(",") {
                break;
            }
        }
        p.expect(")")?;
        let types = if names.is_empty() { vec![] } else { p.expect(":").and_then(|()| self.types())? };
        self.assign(&types, &types)?;
        self.dictionary(true)?;
        let arguments = names.into_iter().zip(types).map(|(name, ty)| Argument { name, ty: Some(ty), location: None });
        let arguments = arguments.collect_vec();
        ["cond", "do"]
            .into_iter()
            .try_for_each(|word| p.expect(word).and_then(|()| p.region(&arguments, false).map(drop)))
    }

    pub fn scan(&mut self) -> Parsed<()> {
        let p = self.p;
        let inputs = p.list("(", ")", || p.operand())?;
        p.expect("inits")?;
        let inits = p.list("(", ")", || p.operand())?;
        self.tokens(&["dimension", "="])?;
        self.set("dimension", &p.integer()?);
        self.dictionary(true)?;
        p.add_attribute(SEGMENT_SIZES, Attr::i32_array(p.context(), &[inputs.len() as i32, inits.len() as i32]));
        self.operands = [inputs, inits].concat();
        p.region(&[], true)?;
        p.expect(":")?;
        self.signature().map(drop)
    }
}

/// The op that is all that the body of a `reduce` does, if the short form would bring the same body back.
fn applied_op<'c>(reduce: Op<'c>) -> Option<Op<'c>> {
    let block = reduce.region(0).block();
    let [op, end] = block.ops().collect_array()?;
    let scalar = reduce.operands().next()?.ty().with_shape(&[]);
    let is_plain =
        Kind::of(op)?.has(Traits::COMMUTATIVE) && op.attrs().is_empty() && Kind::of(end) == Some(Kind::Return);
    let is_wired = op.operands().eq(block.arguments()) && end.operands().eq(op.results());
    let is_scalar = op.operands().chain(op.results()).all(|value| value.ty() == scalar);
    let is_native = [op, end].iter().all(|&inner| Flavor::of(inner) == Flavor::of(reduce));
    (is_plain && is_wired && is_scalar && is_native && reduce.operand_count() == 2).then_some(op)
}

impl<'c> OpPrinter<'_, 'c> {
    pub fn regions(&self) {
        if self.op.region_count() > 0 {
            self.p.text(" (");
            self.p.separated(self.op.regions(), |region| self.p.region(region, true, true));
            self.p.text(")");
        }
    }

    fn arguments(&self, arguments: impl IntoIterator<Item = Value<'c>>) {
        self.p.text("(");
        self.p.separated(arguments, |argument| self.p.argument(argument, true));
        self.p.text(") ");
    }

    fn bare_region(&self, before: &str, region: Region<'c>) {
        self.p.text(before);
        self.p.region(region, false, true);
    }

    pub fn body(&self) {
        self.arguments(self.op.region(0).block().arguments());
        self.bare_region("", self.op.region(0));
    }

    pub fn reduce(&self) {
        let (p, op) = (self.p, self.op);
        let count = op.operand_count() / 2;
        p.separated(0..count, |at| {
            p.text("(");
            p.value(op.operand(at));
            p.text(" init: ");
            p.value(op.operand(count + at));
            p.text(")");
        });
        let applied = applied_op(op);
        if let Some(applied) = applied {
            write!(p, " applies {}", applied.name());
        }
        p.text(" across dimensions = ");
        print_integers(&self.get::<Vec<i64>>("dimensions").unwrap_or_default(), p);
        self.dictionary(false);
        p.text(" : ");
        self.signature();
        if applied.is_none() {
            p.newline();
            p.text(" reducer");
            let block = op.region(0).block();
            let pairs = block.argument_count() / 2;
            (0..pairs).for_each(|at| self.arguments([block.argument(at), block.argument(pairs + at)]));
            self.bare_region(" ", op.region(0));
        }
    }

    /// The short form states each type once, so a loop whose types differ has the generic form after its bare name.
    pub fn while_loop(&self) {
        let (p, op) = (self.p, self.op);
        let types = op.operand_types();
        let takes_operands = |region: Region<'c>| region.block().arguments().map(Value::ty).eq(types.iter().copied());
        if types != op.result_types() || !op.regions().all(takes_operands) {
            return p.generic(op);
        }
        p.text("(");
        p.separated(op.region(1).block().arguments().zip(op.operands()), |(argument, operand)| {
            p.value(argument);
            p.text(" = ");
            p.value(operand);
        });
        p.text(")");
        if op.operand_count() > 0 {
            p.text(" : ");
            self.types(&types);
        }
        self.dictionary(true);
        p.newline();
        self.bare_region("cond ", op.region(0));
        self.bare_region(" do ", op.region(1));
    }

    pub fn scan(&self) {
        let (p, op) = (self.p, self.op);
        for (group, opening) in ["(", ") inits ("].into_iter().enumerate() {
            p.text(opening);
            p.separated(self.definition.operand_range(op, group), |at| p.value(op.operand(at)));
        }
        write!(p, ") dimension={} ", self.get::<i64>("dimension").unwrap_or_default());
        self.dictionary(true);
        p.text(" ");
        p.region(op.region(0), true, true);
        p.text(" : ");
        self.signature();
    }
}
