//! Sliding windows: `reduce_window`, the prefix scans that are written with it, and `select_and_scatter`.

use hlo_bridge::{Affine, Attr, Value};
use hlo_dialect::{Kind, ops};
use hlo_runtime::ElementType;

use super::emit::{Emitter, Scalar, Tensor, widened};
use super::function::{Lowering, is_straight};
use super::reduction::Reducer;
use super::shape::{Padding, other_axes, padded, replaced};
use super::signature::element_of;

/// How a window moves along one dimension.
#[derive(Clone, Copy)]
pub struct Slide<'c> {
    pub size: Value<'c>,
    pub stride: Value<'c>,
    pub dilation: Value<'c>,
    pub padding: Padding<'c>,
}

/// The lists that describe a window. Each is empty or has an entry for every dimension; `padding` has two.
#[derive(Default)]
pub struct Window<'c> {
    pub sizes: Vec<Value<'c>>,
    pub strides: Vec<Value<'c>>,
    pub base_dilations: Vec<Value<'c>>,
    pub dilations: Vec<Value<'c>>,
    pub padding: Vec<Value<'c>>,
}

/// The entries of an optional attribute.
pub fn entries<'c>(b: &Emitter<'c>, list: Option<Vec<i64>>) -> Vec<Value<'c>> {
    b.indices(&list.unwrap_or_default())
}

pub fn pairs<'c>(b: &Emitter<'c>, list: Option<Vec<[i64; 2]>>) -> Vec<Value<'c>> {
    b.indices(list.unwrap_or_default().as_flattened())
}

impl<'c> Window<'c> {
    pub fn slides(&self, b: &Emitter<'c>, rank: usize) -> Vec<Slide<'c>> {
        let entry = |list: &[Value<'c>], at: usize, default| list.get(at).copied().unwrap_or_else(|| b.index(default));
        let slide = |axis| {
            let interior = b.offset(entry(&self.base_dilations, axis, 1), -1);
            let [low, high] = [0, 1].map(|edge| entry(&self.padding, 2 * axis + edge, 0));
            let [size, stride, dilation] = [&self.sizes, &self.strides, &self.dilations].map(|it| entry(it, axis, 1));
            Slide { size, stride, dilation, padding: Padding { low, high, interior } }
        };
        let slides: Vec<_> = (0..rank).map(slide).collect();
        slides.iter().for_each(|slide| slide.padding.check(b));
        slides
    }
}

impl<'c> Slide<'c> {
    /// The size of the padded dimension, and the number of places that the window takes in it.
    pub fn extents(self, b: &Emitter<'c>, size: Value<'c>) -> (Value<'c>, Value<'c>) {
        let zero = b.index(0);
        let padded = self.padding.applied_to(b, size);
        let may_crop = [self.padding.low, self.padding.high].iter().any(|&edge| b.known(edge).is_none_or(|it| it < 0));
        let padded = if may_crop { b.max(padded, zero) } else { padded };
        if self.size == b.index(1) && self.stride == self.size {
            return (padded, padded);
        }
        let span = b.max(b.offset(b.mul(b.offset(self.size, -1), self.dilation), 1), zero);
        let fits = b.both(b.less(zero, padded), b.at_most(span, padded));
        (padded, b.choose(fits, b.offset(b.div(b.max(b.sub(padded, span), zero), self.stride), 1), zero))
    }

    /// The position in the padded dimension, from the loops over the places and within the window, if it is affine.
    pub fn access(self, b: &Emitter<'c>, place: usize, within: Option<usize>) -> Option<Affine> {
        let start = Affine::Dim(place) * b.known(self.stride)?;
        within.map_or(Some(start.clone()), |within| Some(start + Affine::Dim(within) * b.known(self.dilation)?))
    }

    fn position(self, b: &Emitter<'c>, place: Value<'c>, within: Value<'c>) -> Value<'c> {
        b.add(b.mul(place, self.stride), b.mul(within, self.dilation))
    }

    /// Whether each window is the one element at its own position.
    fn is_trivial(self, b: &Emitter<'c>) -> bool {
        let Padding { low, high, interior } = self.padding;
        b.is_single(&[self.size, self.stride]) && [low, high, interior] == [b.index(0); 3]
    }
}

pub fn reduce_window<'c>(b: &Lowering<'c>, op: ops::ReduceWindow<'c>) -> Vec<Tensor<'c>> {
    let window = Window {
        sizes: b.indices(&op.window_dimensions()),
        strides: entries(b, op.window_strides()),
        base_dilations: entries(b, op.base_dilations()),
        dilations: entries(b, op.window_dilations()),
        padding: pairs(b, op.padding()),
    };
    reduce_windows(b, &b.tensors(op.inputs()), &Reducer::new(b, op.body().block(), op.init_values()), &window)
}

pub fn reduce_windows<'c>(
    b: &Lowering<'c>,
    inputs: &[Tensor<'c>],
    reducer: &Reducer<'c>,
    window: &Window<'c>,
) -> Vec<Tensor<'c>> {
    let shape = b.common_shape(inputs);
    let slides = window.slides(b, shape.len());
    let promoted = |(input, initial): (_, &Scalar<'c>)| b.converted(&b.described(input, &shape), initial.element);
    let inputs: Vec<_> = inputs.iter().zip(&reducer.initial).map(promoted).collect();
    let Some(scan) = Scan::of(b, reducer, &slides, &shape) else { return fold_windows(b, &inputs, reducer, &slides) };
    if b.known(scan.applies) == Some(1) {
        return scan.run(b, &inputs, reducer);
    }
    let sizes: Vec<_> = slides.iter().zip(&shape).map(|(slide, &size)| slide.extents(b, size).1).collect();
    let types: Vec<_> = inputs.iter().map(|input| b.tensor_type(&sizes, input.element)).collect();
    let yielded = |results: Vec<Tensor<'c>>| results.iter().map(|it| b.whole(&b.described(it, &sizes))).collect();
    let scanned = || yielded(scan.run(b, &inputs, reducer));
    let results = b.if_else(scan.applies, &types, scanned, || yielded(fold_windows(b, &inputs, reducer, &slides)));
    results.into_iter().zip(&inputs).map(|(value, input)| b.shaped(value, input.element, sizes.clone())).collect()
}

fn fold_windows<'c>(
    b: &Lowering<'c>,
    inputs: &[Tensor<'c>],
    reducer: &Reducer<'c>,
    slides: &[Slide<'c>],
) -> Vec<Tensor<'c>> {
    let rank = slides.len();
    let (padded_shape, shape): (Vec<_>, Vec<_>) =
        slides.iter().zip(&inputs[0].shape).map(|(slide, &size)| slide.extents(b, size)).unzip();
    let padding: Vec<_> = slides.iter().map(|slide| slide.padding).collect();
    let pad = |(input, &initial)| padded(b, input, initial, &padding, &padded_shape);
    let inputs: Vec<_> = inputs.iter().zip(&reducer.initial).map(pad).collect();

    // Only the dimensions in which the window is larger than 1 get a loop of their own.
    let mut extents = shape.clone();
    let mut add_loop = |slide: &Slide<'c>| {
        (!b.is_single(&[slide.size])).then(|| {
            extents.push(slide.size);
            extents.len() - 1
        })
    };
    let within: Vec<_> = slides.iter().map(&mut add_loop).collect();
    let (nest, kept) = (b.over(&extents), other_axes(rank, &[]));
    match (0..rank).map(|axis| slides[axis].access(b, axis, within[axis])).collect::<Option<Vec<_>>>() {
        Some(access) => reducer.run(b, nest.inputs(&inputs, &access), &shape, &kept, |point| point.inputs.clone()),
        None => reducer.run(b, nest, &shape, &kept, |point| {
            let inner = |axis: usize| within[axis].map_or(b.index(0), |at| point.index(at));
            let position: Vec<_> =
                (0..rank).map(|axis| slides[axis].position(b, point.index(axis), inner(axis))).collect();
            inputs.iter().map(|input| b.read(input, &position)).collect()
        }),
    }
}

/// Windows that each hold a prefix or a suffix of one dimension, and padding that the reducer ignores.
struct Scan<'c> {
    axis: usize,
    reverse: bool,
    /// The op of a reducer that is known to start from its identity.
    operator: Option<Kind>,
    /// Whether the sizes and the initial values make this a scan, which may be known only at run time.
    applies: Value<'c>,
}

impl<'c> Scan<'c> {
    /// Shorter windows are folded one by one at little cost.
    const SHORTEST: i64 = 8;

    fn of(b: &Lowering<'c>, reducer: &Reducer<'c>, slides: &[Slide<'c>], shape: &[Value<'c>]) -> Option<Self> {
        let mut moving = slides.iter().enumerate().filter(|(_, slide)| !slide.is_trivial(b));
        let (axis, slide) = moving.next().filter(|_| moving.next().is_none())?;
        let (zero, Padding { low, high, interior }) = (b.index(0), slide.padding);
        let is_long = b.known(slide.size).is_none_or(|size| size >= Self::SHORTEST);
        (is_long && b.is_single(&[slide.stride, slide.dilation]) && interior == zero).then_some(())?;
        let reverse = high != zero;
        let (edge, other) = if reverse { (high, low) } else { (low, high) };
        let covers =
            b.all([b.equal(other, zero), b.equal(slide.size, shape[axis]), b.equal(b.offset(edge, 1), slide.size)]);
        let operator = reducer.single_op().filter(|&kind| is_identity(b, kind, reducer.initial[0]));

        // Leading padding drops out if f(initial, initial) = initial. A reversed scan would also regroup the elements,
        // which the spec allows, and its trailing padding is folded in first.
        let applies = match operator {
            Some(_) => covers,
            None if b.known(covers) == Some(0) || !is_straight(reducer.body) => return None,
            None => {
                let twice = b.accumulate(reducer.body, &reducer.initial, &reducer.initial);
                b.both(covers, b.all(twice.into_iter().zip(&reducer.initial).map(|(x, &y)| b.identical(x, y))))
            }
        };
        (b.known(applies) != Some(0) && !b.is_empty(shape)).then_some(Self { axis, reverse, operator, applies })
    }

    fn run(&self, b: &Lowering<'c>, inputs: &[Tensor<'c>], reducer: &Reducer<'c>) -> Vec<Tensor<'c>> {
        let Some(kind) = self.operator else {
            return self.step_by_step(b, inputs, &reducer.initial, &|old, new| match self.reverse {
                true => b.accumulate(reducer.body, new, old),
                false => b.accumulate(reducer.body, old, new),
            });
        };
        let element = inputs[0].element;
        let wide = match kind {
            Kind::Multiply if element.is_float() => element,
            _ if element.is_integer() && element.bits() < 32 => ElementType::I32,
            _ => widened(element),
        };
        let input = b.converted(&inputs[0], wide);
        let is_served = match kind {
            Kind::Add | Kind::Multiply => wide.bits() >= 32 && !wide.is_complex(),
            Kind::Maximum | Kind::Minimum => wide.is_float() || wide.is_signed(),
            _ => false,
        };
        let scanned = if b.kernels && is_served {
            let context = b.context();
            let config = [
                ("axis", Attr::i64(context, self.axis as i64)),
                ("op", Attr::string(context, kind.mnemonic())),
                ("reverse", Attr::bool(context, self.reverse)),
            ];
            let signed = if wide.is_unsigned() { super::emit::signed_of_width(wide.bits()) } else { wide };
            b.call_like(
                "hlo.scan",
                &config,
                &[Tensor { element: signed, ..input.clone() }],
                &Tensor { element: signed, ..input },
            )
        } else {
            let initial = [b.convert(reducer.initial[0], wide)];
            self.step_by_step(b, &[input], &initial, &|old, new| vec![b.binary(kind, old[0], new[0])]).remove(0)
        };
        vec![b.converted(&Tensor { element: wide, ..scanned }, element)]
    }

    /// Carries a running value along each line of the scanned axis.
    fn step_by_step(
        &self,
        b: &Lowering<'c>,
        inputs: &[Tensor<'c>],
        initial: &[Scalar<'c>],
        combine: &dyn Fn(&[Scalar<'c>], &[Scalar<'c>]) -> Vec<Scalar<'c>>,
    ) -> Vec<Tensor<'c>> {
        let (shape, count) = (&inputs[0].shape, inputs.len());
        let length = shape[self.axis];
        let results: Vec<_> = inputs.iter().map(|input| b.empty(shape, input.element)).collect();
        b.for_each(&replaced(shape, self.axis, b.index(1)), &results, &|line, results| {
            let state: Vec<_> = results.iter().map(|it| it.value).chain(initial.iter().map(|it| it.value)).collect();
            let state = b.for_range(b.index(0), length, &state, |step, state| {
                let at = replaced(line, self.axis, if self.reverse { b.sub(b.offset(length, -1), step) } else { step });
                let old: Vec<_> =
                    initial.iter().zip(&state[count..]).map(|(it, &value)| Scalar { value, ..*it }).collect();
                let new = combine(&old, &inputs.iter().map(|input| b.read(input, &at)).collect::<Vec<_>>());
                let written =
                    (0..count).map(|each| b.write(&results[each].with_value(state[each]), &at, new[each]).value);
                written.chain(new.iter().map(|it| it.value)).collect()
            });
            results.iter().zip(state).map(|(result, value)| result.with_value(value)).collect()
        })
    }
}

/// Whether `x` is a constant that the op leaves every value alone with. Either zero counts for a sum.
fn is_identity<'c>(b: &Emitter<'c>, kind: Kind, x: Scalar<'c>) -> bool {
    let element = x.element;
    let is = |value| b.known(b.identical(x, b.number(element, value))) == Some(1);
    match kind {
        Kind::Add | Kind::Or | Kind::Xor => is(0.0) || is(-0.0),
        Kind::Multiply => is(1.0),
        Kind::And => x.value == b.integer(element, -1).value,
        _ if element.is_complex() => false,
        Kind::Maximum | Kind::Minimum if element.is_float() => {
            let has_infinity = element.float_format().is_some_and(|format| format.infinity().is_some());
            has_infinity && is(if kind == Kind::Maximum { f64::NEG_INFINITY } else { f64::INFINITY })
        }
        Kind::Maximum | Kind::Minimum => x.value == b.limits(element)[usize::from(kind == Kind::Minimum)].value,
        _ => false,
    }
}

/// A generic finds the element that each window selects, and a loop then scatters to those.
pub fn select_and_scatter<'c>(b: &Lowering<'c>, op: ops::SelectAndScatter<'c>) -> Tensor<'c> {
    let (operand, source) = (b.tensor(op.operand()), b.tensor(op.source()));
    let (sizes, strides) = (entries(b, op.window_dimensions()), entries(b, op.window_strides()));
    let slides =
        Window { sizes, strides, padding: pairs(b, op.padding()), ..Window::default() }.slides(b, operand.rank());
    let places: Vec<_> = slides.iter().zip(&operand.shape).map(|(slide, &size)| slide.extents(b, size).1).collect();
    let places = b.agree_all(&places, &source.shape, "the numbers of windows and of source elements");
    let initial = b.convert(b.scalar(op.init_value()), element_of(op.result().ty()));

    let count = b.product(&operand.shape);
    let result = [Tensor::splat(initial, &[count])];
    let result = b.when(b.less(b.index(0), count), &result, || {
        let selected = select(b, op, &operand, &slides, &places);
        b.for_each(&places, &result, &|place, result| {
            let at = [b.to_index(b.read(&selected, place))];
            b.when(b.at_most(b.index(0), at[0]), result, || {
                let new = b.accumulate(op.scatter().block(), &[b.read(&result[0], &at)], &[b.read(&source, place)]);
                vec![b.write(&result[0], &at, new[0])]
            })
        })
    });
    b.reshape(&result[0], &operand.shape)
}

/// The row-major position that each window selects in a non-empty operand, or -1 if it holds only padding.
fn select<'c>(
    b: &Lowering<'c>,
    op: ops::SelectAndScatter<'c>,
    operand: &Tensor<'c>,
    slides: &[Slide<'c>],
    places: &[Value<'c>],
) -> Tensor<'c> {
    let (rank, body) = (operand.rank(), op.select().block());
    let extents: Vec<_> = places.iter().copied().chain(slides.iter().map(|slide| slide.size)).collect();
    let fits_i32 = b.known(b.product(&operand.shape)).is_some_and(|count| count <= i32::MAX.into());
    let none = b.integer(if fits_i32 { ElementType::I32 } else { ElementType::I64 }, -1);
    let start = [b.zeros(places, operand.element), Tensor::splat(none, places)];
    let best = b.over(&extents).straight(is_straight(body)).fold(&start, &other_axes(rank, &[]), |point, best| {
        let (mut position, mut is_inside) = (Vec::new(), b.flag(true));
        for (axis, (slide, &size)) in slides.iter().zip(&operand.shape).enumerate() {
            let Padding { low, high, .. } = slide.padding;
            let mut at = b.sub(slide.position(b, point.index(axis), point.index(rank + axis)), low);
            if [low, high].iter().any(|&edge| b.known(edge) > Some(0)) {
                is_inside = b.both(is_inside, b.within(at, size));
                at = b.clamp(at, b.offset(size, -1));
            }
            position.push(at);
        }
        let candidate = [b.read(operand, &position), b.index_as(b.linear(&position, &operand.shape), none.element)];
        let loses = b.unary(Kind::Not, b.compute(body, &[best[0], candidate[0]])[0]);
        let takes = b.both(is_inside, b.either(b.equal(best[1].value, none.value), loses.value));
        candidate.iter().zip(best).map(|(&new, &old)| b.select(takes, new, old)).collect()
    });
    best[1].clone()
}
