//! Arithmetic on sizes, positions and conditions, folded where the operands are known.

use std::fmt::Display;

use hlo_bridge::{Attr, DYNAMIC, Type, Value};
use hlo_dialect::upstream::{IntegerPredicate, Upstream};
use hlo_runtime::{ElementType, ErrorKind};

use super::{Emitter, Scalar};

impl<'c> Emitter<'c> {
    pub fn index(&self, value: i64) -> Value<'c> {
        self.constant(Attr::integer(Type::index(self.context()), value))
    }

    pub fn indices(&self, values: &[i64]) -> Vec<Value<'c>> {
        values.iter().map(|&value| self.index(value)).collect()
    }

    /// `count` times the same index.
    pub fn repeated(&self, value: i64, count: usize) -> Vec<Value<'c>> {
        vec![self.index(value); count]
    }

    pub fn flag(&self, value: bool) -> Value<'c> {
        self.constant(Attr::bool(self.context(), value))
    }

    /// The value of a constant index, or the zero-extended bits of another scalar constant.
    pub fn known(&self, value: Value<'c>) -> Option<i64> {
        self.facts.borrow().bits.get(&value).copied()
    }

    pub fn all_known(&self, values: &[Value<'c>]) -> Option<Vec<i64>> {
        values.iter().map(|&value| self.known(value)).collect()
    }

    /// Sizes as a type spells them.
    pub fn static_sizes(&self, sizes: &[Value<'c>]) -> Vec<i64> {
        sizes.iter().map(|&size| self.known(size).unwrap_or(DYNAMIC)).collect()
    }

    /// The sizes that a type spells `?`.
    pub fn dynamic_sizes(&self, sizes: &[Value<'c>]) -> Vec<Value<'c>> {
        sizes.iter().copied().filter(|&size| self.known(size).is_none()).collect()
    }

    fn folded(&self, op: Upstream, a: Value<'c>, b: Value<'c>, fold: fn(i64, i64) -> i64) -> Value<'c> {
        match self.known(a).zip(self.known(b)) {
            Some((a, b)) => self.index(fold(a, b)),
            None => self.apply(op, &[a, b]),
        }
    }

    pub fn add(&self, a: Value<'c>, b: Value<'c>) -> Value<'c> {
        match (self.known(a), self.known(b)) {
            (Some(0), _) => b,
            (_, Some(0)) => a,
            _ => self.folded(Upstream::AddI, a, b, i64::saturating_add),
        }
    }

    pub fn offset(&self, a: Value<'c>, by: i64) -> Value<'c> {
        self.add(a, self.index(by))
    }

    pub fn sub(&self, a: Value<'c>, b: Value<'c>) -> Value<'c> {
        match self.known(b) {
            _ if a == b => self.index(0),
            Some(0) => a,
            _ => self.folded(Upstream::SubI, a, b, i64::saturating_sub),
        }
    }

    pub fn mul(&self, a: Value<'c>, b: Value<'c>) -> Value<'c> {
        match (self.known(a), self.known(b)) {
            (Some(1), _) | (_, Some(0)) => b,
            (_, Some(1)) | (Some(0), _) => a,
            _ => self.folded(Upstream::MulI, a, b, i64::saturating_mul),
        }
    }

    /// The quotient of a size by a positive one.
    pub fn div(&self, a: Value<'c>, b: Value<'c>) -> Value<'c> {
        if self.known(b) == Some(1) { a } else { self.folded(Upstream::DivUI, a, b, |a, b| a / b.max(1)) }
    }

    pub fn ceil_div(&self, a: Value<'c>, b: Value<'c>) -> Value<'c> {
        self.div(self.add(a, self.offset(b, -1)), b)
    }

    pub fn rem(&self, a: Value<'c>, b: Value<'c>) -> Value<'c> {
        if self.known(b) == Some(1) { self.index(0) } else { self.folded(Upstream::RemUI, a, b, |a, b| a % b.max(1)) }
    }

    pub fn min(&self, a: Value<'c>, b: Value<'c>) -> Value<'c> {
        if a == b { a } else { self.folded(Upstream::MinSI, a, b, i64::min) }
    }

    pub fn max(&self, a: Value<'c>, b: Value<'c>) -> Value<'c> {
        if a == b { a } else { self.folded(Upstream::MaxSI, a, b, i64::max) }
    }

    /// `position` limited to `0..=last`.
    pub fn clamp(&self, position: Value<'c>, last: Value<'c>) -> Value<'c> {
        let zero = self.index(0);
        if position == zero || last == zero { zero } else { self.min(self.max(position, zero), last) }
    }

    pub fn product(&self, sizes: &[Value<'c>]) -> Value<'c> {
        sizes.iter().fold(self.index(1), |product, &size| self.mul(product, size))
    }

    /// The position of an element in row-major order.
    pub fn linear(&self, position: &[Value<'c>], shape: &[Value<'c>]) -> Value<'c> {
        position.iter().zip(shape).fold(self.index(0), |outer, (&at, &size)| self.add(self.mul(outer, size), at))
    }

    pub(super) fn cmpi(&self, predicate: IntegerPredicate, a: Value<'c>, b: Value<'c>) -> Value<'c> {
        self.comparison(Upstream::CmpI, predicate.attribute(self.context()), a, b)
    }

    pub(super) fn comparison(
        &self,
        op: Upstream,
        predicate: (&str, Attr<'c>),
        a: Value<'c>,
        b: Value<'c>,
    ) -> Value<'c> {
        self.rewriter.value(op.name(), &[a, b], Type::int(self.context(), 1), &[predicate])
    }

    fn relation(
        &self,
        predicate: IntegerPredicate,
        a: Value<'c>,
        b: Value<'c>,
        holds: fn(i64, i64) -> bool,
    ) -> Value<'c> {
        match self.known(a).zip(self.known(b)) {
            Some((a, b)) => self.flag(holds(a, b)),
            None if a == b => self.flag(holds(0, 0)),
            None => self.cmpi(predicate, a, b),
        }
    }

    pub fn equal(&self, a: Value<'c>, b: Value<'c>) -> Value<'c> {
        self.relation(IntegerPredicate::Eq, a, b, |a, b| a == b)
    }

    pub fn less(&self, a: Value<'c>, b: Value<'c>) -> Value<'c> {
        self.relation(IntegerPredicate::Slt, a, b, |a, b| a < b)
    }

    pub fn at_most(&self, a: Value<'c>, b: Value<'c>) -> Value<'c> {
        self.relation(IntegerPredicate::Sle, a, b, |a, b| a <= b)
    }

    /// `0 <= position < size`
    pub fn within(&self, position: Value<'c>, size: Value<'c>) -> Value<'c> {
        // What this guards would not even verify with a negative constant.
        if self.known(position).is_some_and(|position| position < 0) {
            return self.flag(false);
        }
        self.relation(IntegerPredicate::Ult, position, size, |position, size| (0..size).contains(&position))
    }

    pub fn both(&self, a: Value<'c>, b: Value<'c>) -> Value<'c> {
        match (self.known(a), self.known(b)) {
            (Some(1), _) | (_, Some(0)) => b,
            (_, Some(1)) | (Some(0), _) => a,
            _ => self.apply(Upstream::AndI, &[a, b]),
        }
    }

    pub fn either(&self, a: Value<'c>, b: Value<'c>) -> Value<'c> {
        match (self.known(a), self.known(b)) {
            (Some(0), _) | (_, Some(1)) => b,
            (_, Some(0)) | (Some(1), _) => a,
            _ => self.apply(Upstream::OrI, &[a, b]),
        }
    }

    pub fn all(&self, conditions: impl IntoIterator<Item = Value<'c>>) -> Value<'c> {
        conditions.into_iter().fold(self.flag(true), |all, condition| self.both(all, condition))
    }

    pub fn choose(&self, condition: Value<'c>, yes: Value<'c>, no: Value<'c>) -> Value<'c> {
        match self.known(condition) {
            Some(0) => no,
            None if yes != no => self.apply(Upstream::Select, &[condition, yes, no]),
            _ => yes,
        }
    }

    /// Stops the program unless `condition` holds.
    pub fn assert(&self, condition: Value<'c>, message: impl Display) {
        if self.known(condition) != Some(1) {
            let message = Attr::string(self.context(), message.to_string());
            self.rewriter.op(Upstream::Assert.name(), &[condition], &[], &[("msg", message)]);
        }
    }

    /// Checks a constraint on shapes: now if they are known, and otherwise when the program runs.
    pub fn require(&self, condition: Value<'c>, message: impl Display) {
        if self.known(condition) == Some(0) {
            self.fail(ErrorKind::Invalid, message)
        } else {
            self.assert(condition, message)
        }
    }

    /// The better known of two sizes that must be equal.
    pub fn agree(&self, a: Value<'c>, b: Value<'c>, what: &str) -> Value<'c> {
        match (self.known(a), self.known(b)) {
            _ if a == b => {}
            (Some(a), Some(b)) => self.fail(ErrorKind::Invalid, format_args!("{what} must agree, but {a} is not {b}")),
            (Some(size), None) | (None, Some(size)) => {
                self.assert(self.equal(a, b), format_args!("{what} must agree, but only one is {size}"));
            }
            (None, None) => self.assert(self.equal(a, b), format_args!("{what} must agree, but differ")),
        }
        if self.known(a).is_none() && self.known(b).is_some() { b } else { a }
    }

    pub fn agree_all(&self, a: &[Value<'c>], b: &[Value<'c>], what: &str) -> Vec<Value<'c>> {
        a.iter().zip(b).map(|(&a, &b)| self.agree(a, b, what)).collect()
    }

    /// An integer as an index. Unsigned values beyond the range of an index saturate.
    pub fn to_index(&self, x: Scalar<'c>) -> Value<'c> {
        if let Some(value) = self.known_integer(x) {
            return self.index(value.min(i64::MAX.into()) as i64);
        }
        if let Some(&size) = self.facts.borrow().sizes.get(&x.value) {
            return size;
        }
        let cast = |op, value| self.value(op, &[value], Type::index(self.context()));
        match x.element {
            ElementType::U64 => {
                let largest = self.integer(x.element, i64::MAX).value;
                cast(Upstream::IndexCast, self.apply(Upstream::MinUI, &[x.value, largest]))
            }
            element if element.is_signed() => cast(Upstream::IndexCast, x.value),
            _ => cast(Upstream::IndexCastUI, x.value),
        }
    }

    /// An index as a number of any type.
    pub fn index_as(&self, index: Value<'c>, element: ElementType) -> Scalar<'c> {
        let integer = if element.is_integer() { element } else { ElementType::I64 };
        let cast = || self.value(Upstream::IndexCast, &[index], self.scalar_type(integer));
        let value = self.known(index).map_or_else(cast, |known| self.integer(integer, known).value);
        self.convert(Scalar { value, element: integer }, element)
    }

    /// The size of a dimension as an integer, which [`Self::to_index`] turns back into the same value.
    pub fn size_as(&self, size: Value<'c>, element: ElementType) -> Scalar<'c> {
        let integer = self.index_as(size, element);
        self.facts.borrow_mut().sizes.insert(integer.value, size);
        integer
    }
}
