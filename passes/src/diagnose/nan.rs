//! Shadows that tell, for each element that is NaN or infinite, which element of which op first was.
//!
//! A shadow's element is a [`Trail`]. The least of several is the earliest in the program.

use hlo_bridge::{Op, Reported, Type, Value};
use hlo_dialect::attributes::ComparisonDirection::{Eq, Lt, Ne};
use hlo_dialect::upstream::Function;
use hlo_dialect::{Builder, Kind, Result, Traits, View};
use itertools::Itertools;

use super::Place;
use super::shadow::{self, Meaning, is_float, only_moves, report, retyped, shape};
use crate::tune::places;

/// From its highest bit down: 0, whether the value is [`INTENDED`], a site, and an index into that site's tensor.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Trail(pub i64);

const INDEX_BITS: u32 = 40;
/// An infinity among the inputs or constants is usually a mask. It is blamed only if it arrives as it is, and else the
/// op that makes a NaN of it.
const INTENDED: i64 = 1 << 62;

impl Trail {
    /// That of a finite element.
    pub const NONE: Self = Self(i64::MAX);

    /// A position among what [`instrument`] gives.
    pub fn site(self) -> usize {
        ((self.0 & !INTENDED) >> INDEX_BITS) as usize
    }

    /// The element's position in row-major order.
    pub fn index(self) -> usize {
        (self.0 & ((1 << INDEX_BITS) - 1)) as usize
    }
}

/// A tensor in which a trail may start.
#[derive(Clone, Debug)]
pub struct Site {
    /// The op that gives it.
    pub place: Place,
    /// Or the number of the function's argument that it is.
    pub argument: Option<usize>,
    /// Whether an element depends only on the operands' elements at the same index.
    pub is_elementwise: bool,
}

struct Trails {
    sites: Vec<Site>,
    watched: Option<usize>,
}

/// Makes a function report the least trail of each result, under the result's number. Or else each time that the site
/// `watched` is computed, it reports its trails, its value and its operands.
pub fn instrument(function: Function<'_>, watched: Option<usize>) -> std::result::Result<Vec<Site>, Reported> {
    let mut trails = Trails { sites: vec![], watched };
    shadow::cast(function, &mut trails).map(|()| trails.sites)
}

fn filled<'c>(b: &Builder<'c>, number: i64, sizes: &[i64]) -> Result<Value<'c>> {
    let one = b.integers(&[number])?;
    b.broadcast_in_dim(b.reshape(one, one.ty().with_shape(&[]))?, &[], one.ty().with_shape(sizes))
}

fn least<'c>(b: &Builder<'c>, trails: Value<'c>, axes: &[i64]) -> Result<Value<'c>> {
    Ok(b.reduce(&[trails], &[filled(b, Trail::NONE.0, &[])?], axes, |b, x| Ok(vec![b.minimum(x[0], x[1])?]))?[0])
}

fn least_of_all<'c>(b: &Builder<'c>, trails: Value<'c>) -> Result<Value<'c>> {
    least(b, trails, &(0..shape(trails).len() as i64).collect_vec())
}

fn is_finite<'c>(b: &Builder<'c>, value: Value<'c>) -> Result<Value<'c>> {
    match value.ty().element().as_complex() {
        Some(_) => b.and(b.is_finite(b.real(value)?)?, b.is_finite(b.imag(value)?)?),
        None => b.is_finite(value),
    }
}

fn is_elementwise(op: Op<'_>) -> bool {
    Kind::of(op).is_some_and(|kind| kind.has(Traits::ELEMENTWISE) || matches!(kind, Kind::Select | Kind::Clamp))
}

/// For each element of a result, the least trail among the elements of this operand that it may depend on.
fn reaching<'c>(b: &Builder<'c>, op: Op<'c>, at: usize, trails: Value<'c>, sizes: &[i64]) -> Result<Value<'c>> {
    let ty = trails.ty().with_shape(sizes);
    match View::of(op) {
        _ if is_elementwise(op) && shape(trails) == sizes => Ok(trails),
        Some(View::Reduce(sum)) if at < op.result_count() => least(b, trails, &sum.dimensions()),
        Some(View::DotGeneral(dot)) => {
            let places = places(&dot.dot_dimension_numbers(), at, [0, 1].map(|side| shape(op.operand(side)).len()));
            let summed = places.iter().positions(Option::is_none).map(|axis| axis as i64).collect_vec();
            b.broadcast_in_dim(least(b, trails, &summed)?, &places.into_iter().flatten().collect_vec(), ty)
        }
        _ => b.broadcast_in_dim(least_of_all(b, trails)?, &[], ty),
    }
}

impl Trails {
    /// The trails of a tensor, which go on from those that reach it, or else start here.
    fn start<'c>(
        &mut self,
        b: &Builder<'c>,
        value: Value<'c>,
        from: std::result::Result<Op<'c>, usize>,
        reached: Option<Value<'c>>,
    ) -> Result<Value<'c>> {
        let (site, sizes) = (self.sites.len(), shape(value));
        let place = from.map_or_else(|_| Place::new("an input", value.location()), Place::of);
        self.sites.push(Site { place, argument: from.err(), is_elementwise: from.is_ok_and(is_elementwise) });
        let (none, intended) = (filled(b, Trail::NONE.0, sizes)?, filled(b, INTENDED, sizes)?);
        let mut own = filled(b, (site as i64) << INDEX_BITS, sizes)?;
        for axis in 0..sizes.len() {
            let stride = filled(b, sizes[axis + 1..].iter().product(), sizes)?;
            own = b.add(own, b.multiply(b.iota(axis as i64, own.ty())?, stride)?)?;
        }
        let is_nan = b.compare(value, value, Ne)?;
        let trails = match reached {
            Some(reached) => {
                let starts = b.or(is_nan, b.compare(reached, none, Eq)?)?;
                b.select(b.compare(reached, intended, Lt)?, reached, b.select(starts, own, reached)?)?
            }
            // A NaN that fills a constant is blamed on the op that picks it.
            None if value.constant().is_some_and(|attr| attr.is_splat()) => b.or(own, intended)?,
            None if from.is_err() || value.constant().is_some() => b.select(is_nan, own, b.or(own, intended)?)?,
            None => own,
        };
        let trails = b.select(is_finite(b, value)?, none, trails)?;
        if self.watched == Some(site) {
            let operands = from.into_iter().flat_map(Op::operands).filter(|operand| operand.ty().is_tensor());
            report(b, site, &[trails, value].into_iter().chain(operands).collect_vec());
        }
        Ok(trails)
    }
}

impl<'c> Meaning<'c> for Trails {
    fn element(&self, real: Type<'c>) -> Type<'c> {
        Type::int(real.context(), 64)
    }

    fn seed(
        &mut self,
        b: &Builder<'c>,
        value: Value<'c>,
        from: std::result::Result<Op<'c>, usize>,
    ) -> Result<Value<'c>> {
        self.start(b, value, from, None)
    }

    fn follow(&mut self, b: &Builder<'c>, op: Op<'c>, operands: &[Value<'c>]) -> Result<Vec<Value<'c>>> {
        if only_moves(op) {
            let moved = retyped(b, op, operands, |real| self.element(real)).result(0);
            let picks = Kind::of(op) == Some(Kind::Select);
            return Ok(vec![if picks { self.start(b, op.result(0), Ok(op), Some(moved))? } else { moved }]);
        }
        let trails = |result: Value<'c>| {
            if !is_float(result.ty()) {
                return Ok(result);
            }
            let mut reached = None;
            for at in op.operands().positions(|operand| is_float(operand.ty())) {
                let more = reaching(b, op, at, operands[at], shape(result))?;
                reached = Some(reached.map_or(Ok(more), |so_far| b.minimum(so_far, more))?);
            }
            self.start(b, result, Ok(op), reached)
        };
        op.results().map(trails).collect()
    }

    fn end(&mut self, b: &Builder<'c>, port: usize, _: Value<'c>, shadow: Value<'c>) -> Result<()> {
        if self.watched.is_none() {
            report(b, port, &[least_of_all(b, shadow)?]);
        }
        Ok(())
    }
}
