//! A convolution of a dilated input, without its holes.
//!
//! Along a dilated dimension, results a period apart meet the input under the same taps of the kernel. Each such phase
//! is a plain convolution, and neighbouring phases that read the same inputs are one with more features.

use hlo_bridge::{Attr, Type, Value};
use hlo_dialect::attributes::{ConvDimensionNumbers, GatherDimensionNumbers};
use hlo_dialect::{Result, ops};
use hlo_runtime::ElementType;
use itertools::Itertools;

use super::{Site, count, element, shape};

const MAX_DILATION: i64 = 256;
/// The most plain convolutions that one dimension is split into.
const MAX_RUNS: usize = 4;
/// Fewer multiplications take less time than compiling the parts.
const MIN_PRODUCTS: f64 = 32768.0;

/// How the window moves along one dimension.
#[derive(Clone, Copy)]
struct Slide {
    stride: i64,
    padding: [i64; 2],
    holes: i64,
    dilation: i64,
    is_reversed: bool,
    taps: i64,
    results: i64,
}

/// The taps that meet the input for one result, and where the first does.
#[derive(Clone)]
struct Phase {
    taps: Vec<i64>,
    start: i64,
}

impl Slide {
    /// After how many steps of this length the holes repeat, and how far that is in the input.
    fn period(self, step: i64) -> (i64, i64) {
        let steps = (1..self.holes).find(|steps| steps * step % self.holes == 0).unwrap_or(self.holes);
        (steps, steps * step / self.holes)
    }

    fn phase(self, result: i64) -> Phase {
        let place = |tap: i64| result * self.stride + tap * self.dilation - self.padding[0];
        let taps = (0..self.taps).filter(|&tap| place(tap) % self.holes == 0).collect_vec();
        let start = taps.first().map_or(0, |&first| place(first) / self.holes);
        Phase {
            taps: taps.iter().map(|&tap| if self.is_reversed { self.taps - 1 - tap } else { tap }).collect(),
            start,
        }
    }

    /// How many results before the first the periods had best start, and their phases in runs.
    fn runs(self) -> (i64, Vec<Vec<Phase>>) {
        let period = self.period(self.stride).0;
        let phases = (1 - period..period).map(|result| self.phase(result)).collect_vec();
        let are_alike = |a: &Phase, b: &Phase| (a.start, a.taps.len()) == (b.start, b.taps.len());
        let runs = |lead: i64| phases[(period - 1 - lead) as usize..][..period as usize].chunk_by(are_alike);
        let lead = (0..period).min_by_key(|&lead| runs(lead).count()).unwrap_or(0);
        (lead, runs(lead).map(<[Phase]>::to_vec).collect())
    }
}

struct Splitter<'a, 'c> {
    site: &'a Site<'a, 'c>,
    op: ops::Convolution<'c>,
    /// With the kernel as `[spatial…, input, output]` and the result as `[batch, spatial…, output]`.
    numbers: ConvDimensionNumbers,
    batch: i64,
    groups: i64,
}

impl<'c> Splitter<'_, 'c> {
    fn result_type(&self, slides: &[Slide], features: &[i64]) -> Type<'c> {
        let sizes = [self.batch].into_iter().chain(slides.iter().map(|it| it.results)).chain(features.iter().copied());
        self.op.result().ty().with_shape(&sizes.collect_vec())
    }

    fn plain(&self, kernel: Value<'c>, slides: &[Slide]) -> Result<Value<'c>> {
        let list = |field: fn(&Slide) -> i64| slides.iter().map(field).collect_vec();
        let draft = (self.site.like(*self.op).without("lhs_dilation"))
            .attribute("dimension_numbers", &self.numbers)
            .attribute("window_strides", &list(|it| it.stride))
            .attribute("rhs_dilation", &list(|it| it.dilation))
            .attribute("padding", &slides.iter().map(|it| it.padding).collect_vec())
            .attribute("window_reversal", &slides.iter().map(|it| it.is_reversed).collect_vec());
        let ty = self.result_type(slides, &shape(kernel)[slides.len() + 1..]);
        Ok(draft.operands(&[self.op.lhs(), kernel]).result_types(&[ty]).build()?.result(0))
    }

    fn table(&self, rows: usize, entries: impl Iterator<Item = i64>) -> Result<Value<'c>> {
        let entries = entries.collect_vec();
        let ty = Type::tensor(&[rows as i64, (entries.len() / rows) as i64], Type::int(self.site.context(), 64));
        self.site.constant(Attr::dense(ty, bytemuck::cast_slice(&entries)).expect("a number for each element"))
    }

    /// The kernel of a run, whose outputs are ordered by group, phase and feature.
    fn kernel_of(&self, kernel: Value<'c>, axis: usize, run: &[Phase]) -> Result<Value<'c>> {
        let (site, last) = (self.site, shape(kernel).len() as i64 - 1);
        let mut sizes =
            [&shape(kernel)[..last as usize], &[self.groups, shape(kernel)[last as usize] / self.groups]].concat();
        let taps =
            self.table(run[0].taps.len(), (0..run[0].taps.len()).flat_map(|at| run.iter().map(move |it| it.taps[at])))?;
        let numbers = GatherDimensionNumbers {
            offset_dims: (0..last + 3).filter(|&at| at != axis as i64 && at != last + 1).collect(),
            collapsed_slice_dims: vec![axis as i64],
            start_index_map: vec![axis as i64],
            index_vector_dim: 2,
            ..Default::default()
        };
        let grouped = site.shaped(kernel, &sizes)?;
        sizes[axis] = 1;
        let picked = site.gather(grouped, taps, &numbers, &sizes)?;
        let (outer, features) = shape(picked).split_at(last as usize);
        site.shaped(picked, &[outer, &[features.iter().product()]].concat())
    }

    /// For each phase and output, what the holes would have added: 0, or NaN if they meet a weight that is not finite.
    fn without_holes(&self, kernel: Value<'c>, axis: usize, phases: &[Phase]) -> Result<Value<'c>> {
        let (site, sizes) = (self.site, shape(kernel));
        let sum = |terms: Value<'c>, axes: &[i64]| {
            let zero = site.splat(terms.ty().with_shape(&[]), 0.0)?;
            Ok(site.reduce(&[terms], &[zero], axes, |b, x| Ok(vec![b.add(x[0], x[1])?]))?[0])
        };
        let wide = site.convert(site.multiply(kernel, site.zeros_like(kernel)?)?, self.op.result().ty().element())?;
        let each_tap = sum(wide, &(0..sizes.len() as i64 - 1).filter(|&at| at != axis as i64).collect_vec())?;
        let meets = phases.iter().flat_map(|phase| (0..sizes[axis]).map(|tap| phase.taps.contains(&tap).into()));
        let meets = site.converted(self.table(phases.len(), meets)?, ElementType::Bool)?;
        let all = [phases.len() as i64, sizes[axis], sizes[sizes.len() - 1]];
        let terms = site.spread(each_tap, &[1, 2], &all)?;
        sum(site.select(site.spread(meets, &[0, 1], &all)?, site.zeros_like(terms)?, terms)?, &[1])
    }

    fn split(&self, kernel: Value<'c>, slides: &[Slide]) -> Result<Value<'c>> {
        let Some(axis) = slides.iter().rposition(|slide| slide.holes > 1) else { return self.plain(kernel, slides) };
        let (site, slide, last) = (self.site, slides[axis], slides.len() as i64 + 1);
        let ((lead, runs), (period, stride)) = (slide.runs(), slide.period(slide.stride));
        let (dilation, results) = (slide.period(slide.dilation).1, (lead + slide.results + period - 1) / period);
        let (outputs, mut slides) = (shape(kernel)[last as usize], slides.to_vec());
        let inputs = shape(self.op.lhs())[self.numbers.input_spatial_dimensions[axis] as usize];
        let mut parts = vec![];
        for run in &runs {
            let (taps, start) = (run[0].taps.len() as i64, run[0].start);
            let padding = [-start, start + (results - 1) * stride + (taps - 1) * dilation + 1 - inputs];
            slides[axis] = Slide { stride, padding, holes: 1, dilation, is_reversed: false, taps, results };
            let ty = self.result_type(&slides, &[self.groups, run.len() as i64, outputs / self.groups]);
            let part = match taps {
                0 => site.splat(ty, 0.0)?,
                _ => site.reshape(self.split(self.kernel_of(kernel, axis, run)?, &slides)?, ty)?,
            };
            let order = (0..axis as i64 + 2).chain([last + 1]).chain(axis as i64 + 2..=last).chain([last + 2]);
            let part = site.transpose(part, &order.collect_vec())?;
            parts.push(site.shaped(part, &[&shape(part)[..=last as usize], &[outputs]].concat())?);
        }
        let mut all = if let [only] = parts[..] { only } else { site.concatenate(&parts, axis as i64 + 2)? };
        if element(kernel).is_some_and(|it| it.real().is_float()) {
            let missing = self.without_holes(kernel, axis, &runs.concat())?;
            all = site.add(all, site.spread(missing, &[axis as i64 + 2, last + 1], shape(all))?)?;
        }
        slides[axis].results *= period;
        let all = site.reshape(all, self.result_type(&slides, &[outputs]))?;
        let (mut starts, mut limits) = (vec![0; shape(all).len()], shape(all).to_vec());
        (starts[axis + 1], limits[axis + 1]) = (lead, lead + slide.results);
        site.slice(all, &starts, &limits, &vec![1; limits.len()])
    }
}

pub fn convolve<'c>(op: ops::Convolution<'c>, site: &Site<'_, 'c>) -> Result<Option<Value<'c>>> {
    let (old, sizes) = (op.dimension_numbers(), shape(op.result()));
    let entry = |list: Option<Vec<i64>>, at: usize| list.and_then(|list| list.get(at).copied()).unwrap_or(1);
    let slide = |at: usize| Slide {
        stride: entry(op.window_strides(), at),
        padding: op.padding().and_then(|pairs| pairs.get(at).copied()).unwrap_or_default(),
        holes: entry(op.lhs_dilation(), at),
        dilation: entry(op.rhs_dilation(), at),
        is_reversed: op.window_reversal().is_some_and(|list| list.get(at) == Some(&true)),
        taps: shape(op.rhs())[old.kernel_spatial_dimensions[at] as usize],
        results: sizes[old.output_spatial_dimensions[at] as usize],
    };
    let slides = (0..old.input_spatial_dimensions.len()).map(slide).collect_vec();
    let products =
        count(op.result()) as f64 * count(op.rhs()) as f64 / sizes[old.output_feature_dimension as usize] as f64;
    let is_small = |slide: &Slide| [slide.holes, slide.stride, slide.dilation].iter().all(|&it| it <= MAX_DILATION);
    let is_plain = |value| element(value).is_some_and(|it| it.bits() >= if it.is_float() { 16 } else { 8 });
    if slides.iter().all(|slide| slide.holes == 1)
        || products < MIN_PRODUCTS
        || count(op.result()) == 0
        || !op.operands().chain(op.results()).all(is_plain)
        || !slides.iter().all(|slide| is_small(slide) && slide.runs().1.len() <= MAX_RUNS)
    {
        return Ok(None);
    }
    let last = slides.len() as i64 + 1;
    let numbers = ConvDimensionNumbers {
        kernel_spatial_dimensions: (0..last - 1).collect(),
        kernel_input_feature_dimension: last - 1,
        kernel_output_feature_dimension: last,
        output_batch_dimension: 0,
        output_spatial_dimensions: (1..last).collect(),
        output_feature_dimension: last,
        ..old.clone()
    };
    let features = [old.kernel_input_feature_dimension, old.kernel_output_feature_dimension];
    let kernel = site.transpose(op.rhs(), &[&old.kernel_spatial_dimensions[..], &features].concat())?;
    let (batch, groups) =
        (sizes[old.output_batch_dimension as usize], op.feature_group_count() * op.batch_group_count());
    let result = Splitter { site, op, numbers, batch, groups }.split(kernel, &slides)?;
    let places =
        [&[old.output_batch_dimension], &old.output_spatial_dimensions[..], &[old.output_feature_dimension]].concat();
    site.transpose(result, &(0..=last).sorted_by_key(|&at| places[at as usize]).collect_vec()).map(Some)
}
