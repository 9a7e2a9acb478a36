//! Shadows that compute the same in f64, and how far each value is from its shadow.

use hlo_bridge::{Op, Reported, Type, Value};
use hlo_dialect::attributes::ComparisonDirection::Gt;
use hlo_dialect::upstream::Function;
use hlo_dialect::{Builder, Kind, Result, Traits};
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::Place;
use super::shadow::{self, Meaning, is_float, only_moves, report, retyped, shape};

/// What lies below this is a mask. It is left out, since it would hide the error of the other elements.
const MASK: f64 = -1e8;

/// A tensor that is measured. Its report holds the sums of |value − shadow|² and of |shadow|².
#[derive(Clone, Debug, Default)]
pub struct Site {
    /// The op that gives it, unless it comes through a loop or a branch.
    pub place: Option<Place>,
    /// Whether that op does more than move elements.
    pub computes: bool,
    /// Its element type.
    pub element: String,
    /// The sites of the op's operands, but for those that are exact.
    pub operands: Vec<usize>,
    /// The function's results that it is.
    pub results: Vec<usize>,
}

#[derive(Default)]
struct Doubles<'c> {
    sites: Vec<Site>,
    /// The site that tells a value's error, or nothing if it has none.
    known: FxHashMap<Value<'c>, Option<usize>>,
}

/// Makes a function report the error of each op that computes floats, under the op's position in the list.
pub fn instrument(function: Function<'_>) -> std::result::Result<Vec<Site>, Reported> {
    let mut doubles = Doubles::default();
    shadow::cast(function, &mut doubles).map(|()| doubles.sites)
}

/// Whether the op means the same on wider floats.
fn widens(op: Op<'_>) -> bool {
    use Kind::*;
    let is_local = |value: Value| value.block().and_then(|block| block.parent()) == Some(op);
    match Kind::of(op) {
        Some(Reduce | ReduceWindow | Scatter | SelectAndScatter | Sort | Map) => op.children().all(|inner| {
            inner.operands().all(is_local)
                && (Kind::of(inner) == Some(Return) || inner.region_count() == 0 && widens(inner))
        }),
        Some(BitcastConvert | UniformQuantize | UniformDequantize | ChloNextAfter) => false,
        Some(DotGeneral | Convolution) => op.operands().all(|operand| is_float(operand.ty())),
        Some(Iota | Clamp | Fft | Cholesky | TriangularSolve) => true,
        Some(BatchNormInference | BatchNormTraining | BatchNormGrad) => true,
        kind => only_moves(op) || kind.is_some_and(|kind| kind.has(Traits::ELEMENTWISE)),
    }
}

impl<'c> Doubles<'c> {
    fn measure(&mut self, b: &Builder<'c>, value: Value<'c>, shadow: Value<'c>) -> Result<Option<usize>> {
        if let Some(&site) = self.known.get(&value) {
            return Ok(site);
        }
        let (distance, size) = (b.abs(b.subtract(b.convert(value, shadow.ty().element())?, shadow)?)?, b.abs(shadow)?);
        let counts = b.and(b.is_finite(size)?, b.compare(b.real(shadow)?, b.splat(size.ty(), MASK)?, Gt)?)?;
        let squares = |x| {
            let (zero, axes) = (b.splat(size.ty().with_shape(&[]), 0.0)?, (0..shape(x).len() as i64).collect_vec());
            let terms = b.select(counts, b.multiply(x, x)?, b.zeros_like(x)?)?;
            b.reduce(&[terms], &[zero], &axes, |b, x| Ok(vec![b.add(x[0], x[1])?])).map(|sums| sums[0])
        };
        let site = self.sites.len();
        report(b, site, &[squares(distance)?, squares(size)?]);
        self.sites.push(Site { element: value.ty().element().to_string(), ..Site::default() });
        self.known.insert(value, Some(site));
        Ok(Some(site))
    }
}

impl<'c> Meaning<'c> for Doubles<'c> {
    fn element(&self, real: Type<'c>) -> Type<'c> {
        let double = Type::f64(real.context());
        real.as_complex().map_or(double, |_| Type::complex(double))
    }

    fn seed(&mut self, b: &Builder<'c>, value: Value<'c>, _: std::result::Result<Op<'c>, usize>) -> Result<Value<'c>> {
        self.known.insert(value, None);
        b.convert(value, self.element(value.ty().element()))
    }

    fn follow(&mut self, b: &Builder<'c>, op: Op<'c>, operands: &[Value<'c>]) -> Result<Vec<Value<'c>>> {
        if !widens(op) {
            return op.results().map(|it| if is_float(it.ty()) { self.seed(b, it, Ok(op)) } else { Ok(it) }).collect();
        }
        let shadows = match Kind::of(op) {
            Some(Kind::ReducePrecision) => operands.to_vec(),
            _ => {
                let copy = retyped(b, op, operands, |real| self.element(real));
                b.remove_attr(copy, "algorithm");
                copy.results().collect()
            }
        };
        let floats = op.operands().zip(operands).filter(|pair| is_float(pair.0.ty())).collect_vec();
        if only_moves(op) {
            let keeps_all = matches!(Kind::of(op), Some(Kind::BroadcastInDim | Kind::Reshape | Kind::Transpose));
            let known = floats.iter().map(|pair| self.known.get(&pair.0).copied()).all_equal_value().ok().flatten();
            if let Some(site) = known.filter(|site| keeps_all || site.is_none()) {
                self.known.insert(op.result(0), site);
                return Ok(shadows);
            }
        }
        let inputs: Vec<_> =
            floats.into_iter().map(|(value, &shadow)| self.measure(b, value, shadow)).flatten_ok().try_collect()?;
        for (value, &shadow) in op.results().zip(&shadows).filter(|pair| is_float(pair.0.ty())) {
            let site = self.measure(b, value, shadow)?.expect("a new value gets a site");
            let site = &mut self.sites[site];
            (site.place, site.computes, site.operands) = (Some(Place::of(op)), !only_moves(op), inputs.clone());
        }
        Ok(shadows)
    }

    fn end(&mut self, b: &Builder<'c>, port: usize, value: Value<'c>, shadow: Value<'c>) -> Result<()> {
        self.measure(b, value, shadow)?.into_iter().for_each(|site| self.sites[site].results.push(port));
        Ok(())
    }
}
