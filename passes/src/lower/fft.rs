//! Fourier transforms: a kernel, or the defining sum along one axis after another.

use std::f64::consts::TAU;

use hlo_bridge::{Affine, Attr, Value};
use hlo_dialect::attributes::FftType;
use hlo_dialect::{Kind, ops};
use hlo_runtime::ElementType;

use super::emit::{Emitter, Tensor, picking};
use super::function::Lowering;
use super::shape::{other_axes, replaced};
use super::signature::element_of;

pub fn fft<'c>(b: &Lowering<'c>, op: ops::Fft<'c>) -> Tensor<'c> {
    let (operand, kind, element) = (b.tensor(op.operand()), op.fft_type(), element_of(op.result().ty()));
    let lengths = op.fft_length();
    let (first, last) = (operand.rank() - lengths.len(), operand.rank() - 1);
    // The spectrum of a real signal is symmetric, so half of its last dimension is stored.
    let mut halved = lengths.clone();
    halved[last - first] = if lengths[last - first] == 0 { 0 } else { lengths[last - first] / 2 + 1 };
    let ending = |sizes: &[i64]| [&operand.shape[..first], &b.indices(sizes)].concat();
    let (taken, shape) = match kind {
        FftType::Fft | FftType::Ifft => (operand.shape.clone(), operand.shape.clone()),
        FftType::Rfft => (ending(&lengths), ending(&halved)),
        FftType::Irfft => (ending(&halved), ending(&lengths)),
    };
    let result = b.zeros(&shape, element);
    if b.is_empty(&shape) {
        return result;
    }
    let operand = b.described(&operand, &b.agree_all(&taken, &operand.shape, "the lengths of an FFT and its operand"));
    if b.kernels {
        let context = b.context();
        let config = [("rank", Attr::i64(context, lengths.len() as i64)), ("type", Attr::string(context, kind.name()))];
        return b.call_like("hlo.fft", &config, &[operand], &result);
    }

    let along = |signal: Tensor<'c>, axis: usize| {
        let length = if axis == last && kind == FftType::Irfft { shape[axis] } else { signal.shape[axis] };
        transform(b, &signal, axis, [length, shape[axis]], matches!(kind, FftType::Ifft | FftType::Irfft))
    };
    b.converted(&(first..=last).fold(b.converted(&operand, ElementType::Complex128), along), element)
}

/// The first `count` terms of y[k] = Σ x[j] · exp(∓2πi·jk / length), divided by the length if `inverse`.
///
/// If `signal` is shorter than `length`, it is half of a symmetric spectrum, and only the result's real part counts.
fn transform<'c>(
    b: &Emitter<'c>,
    signal: &Tensor<'c>,
    axis: usize,
    [length, count]: [Value<'c>; 2],
    inverse: bool,
) -> Tensor<'c> {
    let real = |index| b.index_as(index, ElementType::F64);
    let number = |value| b.number(ElementType::F64, value);
    let roots = b.over(&[length]).produce(signal.element, |point| {
        let turn = b.binary(Kind::Divide, real(point.index(0)), real(length));
        let angle = b.binary(Kind::Multiply, turn, number(if inverse { TAU } else { -TAU }));
        let root = b.complex(b.unary(Kind::Cosine, angle), b.unary(Kind::Sine, angle));
        if inverse { b.divide_by_real(root, real(length)) } else { root }
    });

    let (rank, shape) = (signal.rank(), replaced(&signal.shape, axis, count));
    let mut access = picking(0..rank);
    access[axis] = Affine::Dim(rank);
    let nest = b.over(&[&shape[..], &[signal.shape[axis]]].concat()).input(signal, access);
    let sum = nest.fold(&[b.zeros(&shape, signal.element)], &other_axes(rank, &[]), |point, sum| {
        let term = point.index(rank);
        let mut root = b.read(&roots, &[b.rem(b.mul(term, point.index(axis)), length)]);
        if signal.shape[axis] != length {
            let is_own_mirror = b.equal(b.rem(b.add(term, term), length), b.index(0));
            root = b.select(is_own_mirror, root, b.binary(Kind::Add, root, root));
        }
        vec![b.multiply_add(sum[0], point.inputs[0], root)]
    });
    sum[0].clone()
}
