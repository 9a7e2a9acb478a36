//! Parses an op by its steps.

use hlo_bridge::{Attr, Operand, Parsed, Parser, Signedness, Type};

use super::{DIRECTIONS, Directive, RANGES, Step, attributes, contraction};
use crate::Flavor;
use crate::attributes::ToAttr;
use crate::constraints::check_minimum;
use crate::definition::Definition;

/// An op that is being parsed.
pub(super) struct OpParser<'p, 'c> {
    pub p: &'p Parser<'c>,
    pub definition: &'static Definition,
    pub flavor: Flavor,
    /// The operands that wait for their types.
    pub operands: Vec<Operand<'c>>,
    /// Whether a comma has been read that belongs to a later step. MLIR's parser cannot look past one.
    comma: bool,
}

pub(crate) fn parse_op(definition: &'static Definition, flavor: Flavor, p: &Parser<'_>) -> Parsed<()> {
    let mut parser = OpParser { p, definition, flavor, operands: vec![], comma: false };
    parser.steps(definition.steps(flavor))?;
    parser.refuse_comma()?;
    // Operands that are left over had no types.
    parser.resolve(&[])
}

impl<'c> OpParser<'_, 'c> {
    fn steps(&mut self, steps: &[Step]) -> Parsed<()> {
        steps.iter().try_for_each(|step| match step {
            Step::Text(_, tokens) => self.tokens(tokens),
            Step::Optional(steps) => self.optional(steps),
            Step::Attribute(at) => {
                self.refuse_comma()?;
                let value = attributes::parse_value(&self.definition.attributes[*at].kind, self.flavor, self.p)?;
                self.set(self.definition.attributes[*at].name, &value);
                Ok(())
            }
            Step::Directive(directive) => self.refuse_comma().and_then(|()| self.directive(*directive)),
        })
    }

    fn refuse_comma(&self) -> Parsed<()> {
        if self.comma { Err(self.p.error("expected an operand or an attribute after ','")) } else { Ok(()) }
    }

    pub fn tokens(&mut self, tokens: &[&str]) -> Parsed<()> {
        tokens.iter().try_for_each(|&token| match token {
            "," if std::mem::take(&mut self.comma) => Ok(()),
            _ => self.refuse_comma().and_then(|()| self.p.expect(token)),
        })
    }

    /// The group is there if its first token is, not counting a comma before a keyword.
    fn optional(&mut self, steps: &[Step]) -> Parsed<()> {
        let [Step::Text(_, tokens), rest @ ..] = steps else { return self.steps(steps) };
        match tokens {
            [",", after @ ..] => {
                self.comma = self.comma || self.p.eat(",");
                if !self.comma || after.first().is_some_and(|keyword| !self.p.eat(keyword)) {
                    return Ok(());
                }
                self.comma = false;
                self.tokens(after.get(1..).unwrap_or_default())?;
            }
            [first, after @ ..] if self.p.eat(first) => self.tokens(after)?,
            [_, ..] => return Ok(()),
            [] => {
                self.operand_list()?;
                return if self.operands.is_empty() { Ok(()) } else { self.steps(&rest[1..]) };
            }
        }
        self.steps(rest)
    }

    /// Sets a declared attribute, in the dialect's spelling.
    pub fn set(&self, name: &str, value: &dyn ToAttr<'c>) {
        let at = self.definition.find(name).expect("the directive suits the op");
        let attr = value.to_attr(&self.definition.attributes[at].kind, self.p.context(), self.flavor);
        match self.definition.slot(self.flavor, at) {
            Some(slot) => self.p.set_slot(slot, attr),
            None => self.p.add_attribute(name, attr),
        }
    }

    pub fn operand_list(&mut self) -> Parsed<()> {
        while let Some(operand) = self.p.optional_operand()? {
            self.operands.push(operand);
            self.comma = self.p.eat(",");
            if !self.comma {
                break;
            }
        }
        Ok(())
    }

    pub fn dictionary(&self, with_keyword: bool) -> Parsed<()> {
        let position = self.p.position();
        for (name, value) in self.p.dictionary(with_keyword)? {
            if let Some(at) = self.definition.find(name) {
                let checked = check_minimum(&self.definition.attributes[at], value);
                checked.map_err(|error| self.p.error_at(position, error))?;
            }
            self.p.add_attribute(name, value);
        }
        Ok(())
    }

    fn directive(&mut self, directive: Directive) -> Parsed<()> {
        let (p, context) = (self.p, self.p.context());
        match directive {
            Directive::Operands => self.operand_list()?,
            Directive::Attributes => self.dictionary(false)?,
            Directive::Signature => self.signature().map(drop)?,
            Directive::SameType => self.same_type()?,
            Directive::ComplexType => self.complex_type()?,
            Directive::SelectType => self.select_type()?,
            Directive::Arrow => self.arrow()?,
            Directive::OperandTypes => self.resolve(&self.types()?)?,
            Directive::ResultTypes => self.types()?.into_iter().for_each(|ty| p.add_result(ty)),
            Directive::TupleType => self.tuple_type()?,
            Directive::Pairwise => self.pairwise()?,
            Directive::StateType => p.add_result(Type::tensor(&[2], Type::integer(context, 64, Signedness::Unsigned))),
            Directive::Constant => self.constant()?,
            Directive::Expected => self.resolve(&[self.tensor_value()?])?,
            Directive::CallTarget | Directive::SymbolName => self.set(directive.attributes()[0], &p.symbol_name()?),
            Directive::FloatFormat => self.float_format()?,
            Directive::Ranges => self.ranges()?,
            Directive::Direction => self.set("allowed_direction", &(attributes::one_of(&DIRECTIONS, p)? as i64)),
            Directive::DotDimensions => self.dot_dimensions()?,
            Directive::ConvDimensions => self.set("dimension_numbers", &contraction::parse_convolution(p)?),
            Directive::Window => self.window()?,
            Directive::Regions => self.regions()?,
            Directive::Body => p.region(&p.list("(", ")", || p.argument(true))?, true).map(drop)?,
            Directive::Reduce => self.reduce()?,
            Directive::While => self.while_loop()?,
            Directive::Scan => self.scan()?,
        }
        Ok(())
    }

    /// Parses the `value` attribute, and gives its type.
    fn tensor_value(&self) -> Parsed<Type<'c>> {
        let position = self.p.position();
        let value = self.p.attribute(None)?;
        self.set("value", &value);
        let ty = Attr::ty(value).filter(|_| value.is_elements());
        ty.ok_or_else(|| self.p.error_at(position, format_args!("expected a tensor such as dense<…>, but got {value}")))
    }

    /// A constant whose type is not that of its value has the generic form after its bare name.
    fn constant(&mut self) -> Parsed<()> {
        if !self.p.eat("(") {
            self.dictionary(false)?;
            self.p.add_result(self.tensor_value()?);
            return Ok(());
        }
        self.generic()
    }

    /// Parses the generic form from its operands' closing parenthesis on.
    pub fn generic(&mut self) -> Parsed<()> {
        self.tokens(&[")"])?;
        if self.p.eat("<") {
            self.dictionary(false)?;
            self.p.expect(">")?;
        }
        self.regions()?;
        self.dictionary(false)?;
        self.p.expect(":")?;
        self.signature().map(drop)
    }

    fn float_format(&self) -> Parsed<()> {
        let position = self.p.position();
        let word = self.p.keyword()?;
        let number = |digits: &str| digits.parse::<i32>().ok().map(i64::from);
        let parts = word.strip_prefix('e').and_then(|rest| rest.split_once('m'));
        let Some((exponent, mantissa)) = parts.and_then(|(exponent, mantissa)| number(exponent).zip(number(mantissa)))
        else {
            return Err(self.p.error_at(position, format_args!("expected a format such as e5m10, but got {word}")));
        };
        self.set("exponent_bits", &exponent);
        self.set("mantissa_bits", &mantissa);
        Ok(())
    }

    fn ranges(&self) -> Parsed<()> {
        let p = self.p;
        let ranges = p.list("[", "]", || {
            let start = p.integer()?;
            p.expect(":")?;
            Ok([start, p.integer()?, if p.eat(":") { p.integer()? } else { 1 }])
        })?;
        for (at, name) in RANGES.into_iter().enumerate() {
            self.set(name, &ranges.iter().map(|range| range[at]).collect::<Vec<_>>());
        }
        Ok(())
    }
}
