//! Prefix scans, which exporters write as `reduce_window` with quadratic work.

use hlo_bridge::{Attr, Value};
use hlo_dialect::Kind;
use hlo_runtime::ElementType;

use super::emit::{Emitter, Scalar, Tensor, signed_of_width, widened};
use super::function::{Lowering, is_straight};
use super::reduction::Reducer;
use super::shape::{Padding, replaced};
use super::window::Slide;

/// Windows that each hold a prefix or a suffix of one dimension, and padding that the reducer ignores.
pub struct Scan<'c> {
    axis: usize,
    reverse: bool,
    /// The op of a reducer that is known to start from its identity.
    operator: Option<Kind>,
    /// Whether the sizes and the initial values make this a scan, which may be known only at run time.
    pub applies: Value<'c>,
}

impl<'c> Scan<'c> {
    /// Shorter windows are folded one by one at little cost, unless a single op can scan whole rows at a time.
    const SHORTEST: i64 = 16;

    pub fn of(b: &Lowering<'c>, reducer: &Reducer<'c>, slides: &[Slide<'c>], shape: &[Value<'c>]) -> Option<Self> {
        let mut moving = slides.iter().enumerate().filter(|(_, slide)| !slide.is_trivial(b));
        let (axis, slide) = moving.next().filter(|_| moving.next().is_none())?;
        let (zero, Padding { low, high, interior }) = (b.index(0), slide.padding);
        let operator = reducer.single_op().filter(|&kind| is_identity(b, kind, reducer.initial[0]));
        let takes_rows = operator.is_some() && axis + 1 < shape.len();
        let is_long = b.known(slide.size).is_none_or(|size| size >= Self::SHORTEST || takes_rows && size > 1);
        (is_long && b.is_single(&[slide.stride, slide.dilation]) && interior == zero).then_some(())?;
        let reverse = high != zero;
        let (edge, other) = if reverse { (high, low) } else { (low, high) };
        let covers =
            b.all([b.equal(other, zero), b.equal(slide.size, shape[axis]), b.equal(b.offset(edge, 1), slide.size)]);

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

    pub fn run(&self, b: &Lowering<'c>, inputs: &[Tensor<'c>], reducer: &Reducer<'c>) -> Vec<Tensor<'c>> {
        let Some(kind) = self.operator else {
            return self.step_by_step(b, inputs, &reducer.initial, |old, new| match self.reverse {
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
            let signed = if wide.is_unsigned() { signed_of_width(wide.bits()) } else { wide };
            b.call_like(
                "hlo.scan",
                &config,
                &[Tensor { element: signed, ..input.clone() }],
                &Tensor { element: signed, ..input },
            )
        } else {
            let initial = [b.convert(reducer.initial[0], wide)];
            self.step_by_step(b, &[input], &initial, |old, new| vec![b.binary(kind, old[0], new[0])]).remove(0)
        };
        vec![b.converted(&Tensor { element: wide, ..scanned }, element)]
    }

    /// Carries a running value along each line of the scanned axis.
    fn step_by_step(
        &self,
        b: &Lowering<'c>,
        inputs: &[Tensor<'c>],
        initial: &[Scalar<'c>],
        combine: impl Fn(&[Scalar<'c>], &[Scalar<'c>]) -> Vec<Scalar<'c>>,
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

/// Whether `x` is a constant that the op leaves every value alone with. For a sum it is +0, as in the kernel.
fn is_identity<'c>(b: &Emitter<'c>, kind: Kind, x: Scalar<'c>) -> bool {
    let element = x.element;
    let is = |value| b.known(b.identical(x, b.number(element, value))) == Some(1);
    match kind {
        Kind::Add | Kind::Or | Kind::Xor => is(0.0),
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
