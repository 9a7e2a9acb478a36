//! Recognises the comparators that order by keys: `f(a) < f(b)`, and lexicographic chains of such.

use hlo_bridge::{Block, Value};
use hlo_dialect::attributes::ComparisonDirection;
use hlo_dialect::{Kind, Traits, View, ops};
use rustc_hash::FxHashMap;

use super::elementwise::order_of;
use super::emit::Order;
use super::function::is_straight;

/// One key of a comparator.
#[derive(Clone, Copy)]
pub struct Key<'c> {
    /// The value in the comparator that is the key of the left element.
    pub value: Value<'c>,
    /// Which operand of the sort it is, if it is simply one of them.
    pub operand: Option<usize>,
    pub order: Order,
    pub descending: bool,
}

/// The keys, most significant first.
pub fn keys_of(comparator: Block<'_>) -> Option<Vec<Key<'_>>> {
    is_straight(comparator).then_some(())?;
    let mut matcher = Matcher { comparator, related: FxHashMap::default() };
    let (mut keys, mut verdict) = (Vec::new(), *comparator.yielded().first()?);
    while let Some((key, tie_break)) = matcher.chain(verdict) {
        keys.push(key);
        verdict = tie_break;
    }
    keys.push(matcher.strict(verdict)?);
    Some(keys)
}

/// How a second expression is obtained from one that reads the left element only.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
enum Relation {
    /// It is the same expression.
    Same,
    /// It reads the right element instead.
    Mirrored,
}

struct Matcher<'c> {
    comparator: Block<'c>,
    /// Expressions share their operands, so each pair is judged once.
    related: FxHashMap<(Relation, Value<'c>, Value<'c>), bool>,
}

impl<'c> Matcher<'c> {
    /// `less or (equal and rest)`, `select(equal, rest, less)` or `select(unequal, less, rest)`, as the key and the rest.
    fn chain(&mut self, verdict: Value<'c>) -> Option<(Key<'c>, Value<'c>)> {
        let both_ways = |x, y| [(x, y), (y, x)].into_iter();
        let forms: Vec<_> = match View::of(verdict.op()?)? {
            View::Or(or) => both_ways(or.lhs(), or.rhs())
                .filter_map(|(less, tie)| Some((less, ops::And::defined_by(tie)?)))
                .flat_map(|(less, tie)| both_ways(tie.lhs(), tie.rhs()).map(move |(equal, rest)| (less, equal, rest)))
                .map(|(less, equal, rest)| (less, equal, ComparisonDirection::Eq, rest))
                .collect(),
            View::Select(select) => vec![
                (select.on_false(), select.pred(), ComparisonDirection::Eq, select.on_true()),
                (select.on_true(), select.pred(), ComparisonDirection::Ne, select.on_false()),
            ],
            _ => return None,
        };
        forms.into_iter().find_map(|(less, test, expected, rest)| {
            let (key, (tested, direction)) = (self.strict(less)?, self.comparison(test)?);
            let is_tie = direction == expected && tested.order == key.order;
            (is_tie && self.relates(Relation::Same, key.value, tested.value)).then_some((key, rest))
        })
    }

    fn strict(&mut self, verdict: Value<'c>) -> Option<Key<'c>> {
        let (key, direction) = self.comparison(verdict)?;
        matches!(direction, ComparisonDirection::Lt | ComparisonDirection::Gt).then_some(key)
    }

    /// A comparison of the two elements' keys.
    fn comparison(&mut self, verdict: Value<'c>) -> Option<(Key<'c>, ComparisonDirection)> {
        let compare = ops::Compare::defined_by(verdict).filter(|op| op.lhs().ty().element().as_complex().is_none())?;
        let (direction, order) = (compare.comparison_direction(), order_of(compare));
        let sides = [(compare.lhs(), compare.rhs(), false), (compare.rhs(), compare.lhs(), true)];
        let (value, _, swapped) = sides.into_iter().find(|&(x, y, _)| self.relates(Relation::Mirrored, x, y))?;
        let operand = self.comparator.arguments().position(|argument| argument == value).map(|at| at / 2);
        Some((Key { value, operand, order, descending: (direction == ComparisonDirection::Gt) != swapped }, direction))
    }

    fn relates(&mut self, relation: Relation, x: Value<'c>, y: Value<'c>) -> bool {
        if let Some(&known) = self.related.get(&(relation, x, y)) {
            return known;
        }
        let is_inside = |value: Value<'c>| value.block() == Some(self.comparator);
        let holds = match (x.op(), y.op()) {
            _ if x.constant().is_some() => x.constant() == y.constant(),
            _ if !is_inside(x) || !is_inside(y) => x == y,
            (None, None) => {
                x.index().is_multiple_of(2) && y.index() == x.index() + usize::from(relation == Relation::Mirrored)
            }
            (Some(first), Some(second)) => {
                let is_scalar_op =
                    Kind::of(first).is_some_and(|it| it.has(Traits::ELEMENTWISE) || it == Kind::BitcastConvert);
                let is_alike =
                    Kind::of(first) == Kind::of(second) && x.ty() == y.ty() && first.attrs() == second.attrs();
                is_scalar_op
                    && is_alike
                    && first.operands().zip(second.operands()).all(|(x, y)| self.relates(relation, x, y))
            }
            _ => false,
        };
        self.related.insert((relation, x, y), holds);
        holds
    }
}
