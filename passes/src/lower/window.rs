//! Sliding windows: `reduce_window` and `select_and_scatter`.

use hlo_bridge::{Affine, Value};
use hlo_dialect::{Kind, ops};
use hlo_runtime::ElementType;

use super::emit::{Emitter, Scalar, Tensor};
use super::function::{Lowering, is_straight};
use super::reduction::Reducer;
use super::scan::Scan;
use super::shape::{Padding, other_axes, padded};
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
    pub fn is_trivial(self, b: &Emitter<'c>) -> bool {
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
