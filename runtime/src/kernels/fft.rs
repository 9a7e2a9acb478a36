//! Fourier transforms of any length over the last one to three axes.

use std::sync::{Arc, Mutex};

use bytemuck::{Pod, cast_slice, zeroed_vec};
use num_complex::Complex;
use pulp::Arch;
use realfft::RealFftPlanner;
use rustfft::{Fft, FftDirection, FftNum, FftPlanner};

use super::lanes::{Interleaved, Lanes};
use super::{Kernel, arity};
use crate::threads::lock;
use crate::{CustomCall, Element, ElementType, Result, TensorMut, TensorRef, Threads, bail, ensure};

/// The cycles that one element of one pass costs, roughly.
const COST: usize = 6;

/// How many strided lanes are gathered at a time: two cache lines of each row.
const COLUMNS: usize = 16;

/// How many elements of short real rows are transformed at a time, staying in the first cache.
const BATCH: usize = 1024;

#[derive(Clone, Copy, PartialEq)]
enum Kind {
    Complex(FftDirection),
    FromReal,
    ToReal,
}

pub(super) fn fft(call: &CustomCall) -> Result<Kernel> {
    let kind = match call.string("type")? {
        "FFT" => Kind::Complex(FftDirection::Forward),
        "IFFT" => Kind::Complex(FftDirection::Inverse),
        "RFFT" => Kind::FromReal,
        "IRFFT" => Kind::ToReal,
        other => bail!("`hlo.fft` has no type `{other}`"),
    };
    let Some(rank @ 1..) = call.integer("rank") else {
        bail!("`hlo.fft` needs a positive `rank` in its configuration")
    };
    let (single, double) = (Plans::<f32>::default(), Plans::<f64>::default());
    Ok(Box::new(move |threads, inputs, outputs| {
        let ([operand], [result]) = arity("hlo.fft", inputs, outputs)?;
        let (signal, spectrum) =
            if kind == Kind::ToReal { (result.shape(), operand.shape()) } else { (operand.shape(), result.shape()) };
        let bins = |len: usize| if len == 0 || matches!(kind, Kind::Complex(_)) { len } else { len / 2 + 1 };
        ensure!(
            rank as usize <= signal.len()
                && signal.split_last().map(|(&len, rest)| (bins(len), rest))
                    == spectrum.split_last().map(|(&len, rest)| (len, rest)),
            "`hlo.fft` of rank {rank} cannot turn {} into {}",
            operand.ty(),
            result.view().ty()
        );
        match operand.element().real() {
            _ if signal.contains(&0) => Ok(()),
            ElementType::F32 => single.transform(threads, kind, rank, operand, result),
            _ => double.transform(threads, kind, rank, operand, result),
        }
    }))
}

trait Real: FftNum + Element + Pod {
    fn of(value: f64) -> Self;
}

impl Real for f32 {
    fn of(value: f64) -> Self {
        value as f32
    }
}

impl Real for f64 {
    fn of(value: f64) -> Self {
        value
    }
}

/// The plans that one call site has needed so far.
#[derive(Default)]
struct Plans<T: Real> {
    complex: Mutex<Option<FftPlanner<T>>>,
    real: Mutex<Option<RealFftPlanner<T>>>,
    twiddles: Mutex<Arc<[Complex<T>]>>,
}

impl<T: Real> Plans<T>
where
    Complex<T>: Element,
{
    fn complex(&self, len: usize, direction: FftDirection) -> Arc<dyn Fft<T>> {
        lock(&self.complex).get_or_insert_with(FftPlanner::new).plan_fft(len, direction)
    }

    /// `-i/2 · exp(-iπk / half)` for each k below `half`.
    fn twiddles(&self, half: usize) -> Arc<[Complex<T>]> {
        let mut twiddles = lock(&self.twiddles);
        if twiddles.len() != half {
            let angles = (0..half).map(|k| (std::f64::consts::PI * k as f64 / half as f64).sin_cos());
            *twiddles = angles.map(|(sin, cos)| Complex::new(T::of(-0.5 * sin), T::of(-0.5 * cos))).collect();
        }
        Arc::clone(&twiddles)
    }

    fn transform(
        &self,
        threads: &Threads,
        kind: Kind,
        rank: i64,
        operand: TensorRef<'_>,
        result: &mut TensorMut<'_>,
    ) -> Result<()> {
        let signal = if kind == Kind::ToReal { result.shape() } else { operand.shape() };
        let len = signal[signal.len() - 1];
        let scale = T::of(1.0 / signal.iter().rev().take(rank as usize).product::<usize>() as f64);
        let leading = |direction, spectrum: &mut TensorMut<'_>| {
            (-rank..-1).try_for_each(|axis| {
                let lanes = Lanes::along(spectrum.shape(), axis)?;
                columns(threads, &*self.complex(lanes.len, direction), lanes, spectrum.as_mut_slice()?);
                Ok(())
            })
        };
        match kind {
            Kind::Complex(direction) => {
                let scale = (direction == FftDirection::Inverse).then_some(scale);
                rows(threads, &*self.complex(len, direction), scale, operand.as_slice()?, result.as_mut_slice()?);
                leading(direction, result)
            }
            Kind::FromReal => {
                self.forward_real(threads, len, operand.as_slice()?, result.as_mut_slice()?);
                leading(FftDirection::Forward, result)
            }
            Kind::ToReal => {
                let mut copy = if rank > 1 { Some(operand.to_tensor()?) } else { None };
                if let Some(copy) = &mut copy {
                    leading(FftDirection::Inverse, &mut copy.view_mut()?)?;
                }
                let spectrum = copy.as_ref().map_or(operand, |copy| copy.view());
                self.inverse_real(threads, len, scale, spectrum.as_slice()?, result.as_mut_slice()?);
                Ok(())
            }
        }
    }

    /// A row of even length is transformed where it lies, as half as many complex numbers, and then untangled.
    fn forward_real(&self, threads: &Threads, len: usize, from: &[T], to: &mut [Complex<T>]) {
        let (half, even) = (len / 2, len.is_multiple_of(2));
        let plan = self.complex(if even { half } else { len }, FftDirection::Forward);
        let twiddles = self.twiddles(if even { half } else { 0 });
        let share = threads.share(from.len() / len, len * COST / 2);
        let batch = (BATCH / plan.len()).clamp(1, share);
        threads.for_each(from.chunks(share * len).zip(to.chunks_mut(share * (half + 1))), |(from, to)| {
            let mut buffer = zeroed_vec(batch * plan.len());
            let mut scratch = zeroed_vec(plan.get_immutable_scratch_len().max(plan.get_inplace_scratch_len()));
            for (from, to) in from.chunks(batch * len).zip(to.chunks_mut(batch * (half + 1))) {
                let buffer = &mut buffer[..from.len() / len * plan.len()];
                if even {
                    plan.process_immutable_with_scratch(cast_slice(from), buffer, &mut scratch);
                } else {
                    buffer.iter_mut().zip(from).for_each(|(z, &x)| *z = Complex::new(x, T::zeroed()));
                    plan.process_with_scratch(buffer, &mut scratch);
                }
                for (row, to) in buffer.chunks_exact(plan.len()).zip(to.chunks_exact_mut(half + 1)) {
                    if even {
                        Arch::new().dispatch(
                            #[inline(always)]
                            || untangle(row, &twiddles, to),
                        );
                    } else {
                        to.copy_from_slice(&row[..=half]);
                        to[0].im = T::zeroed();
                    }
                }
            }
        });
    }

    fn inverse_real(&self, threads: &Threads, len: usize, scale: T, from: &[Complex<T>], to: &mut [T]) {
        let plan = lock(&self.real).get_or_insert_with(RealFftPlanner::new).plan_fft_inverse(len);
        let (bins, share) = (len / 2 + 1, threads.share(to.len() / len, len * COST / 2));
        threads.for_each(from.chunks(share * bins).zip(to.chunks_mut(share * len)), |(from, to)| {
            let (mut row, mut scratch) = (plan.make_input_vec(), plan.make_scratch_vec());
            for (from, to) in from.chunks_exact(bins).zip(to.chunks_exact_mut(len)) {
                row.iter_mut().zip(from).for_each(|(scaled, z)| *scaled = z.scale(scale));
                // A bin that is its own mirror image contributes only its real part.
                row[0].im = T::zeroed();
                if len.is_multiple_of(2) {
                    row[bins - 1].im = T::zeroed();
                }
                plan.process_with_scratch(&mut row, to, &mut scratch).expect("the buffers are the plan's own sizes");
            }
        });
    }
}

/// X[k] = (Z[k] + Z*[h - k]) / 2 + twiddle[k] · (Z[k] - Z*[h - k])
#[inline(always)]
fn untangle<T: Real>(z: &[Complex<T>], twiddles: &[Complex<T>], x: &mut [Complex<T>]) {
    let half = z.len();
    let (twiddles, x) = (&twiddles[..half], &mut x[..=half]);
    x[0] = Complex::new(z[0].re + z[0].im, T::zeroed());
    x[half] = Complex::new(z[0].re - z[0].im, T::zeroed());
    for (((x, &twiddle), &a), b) in x[1..].iter_mut().zip(&twiddles[1..]).zip(&z[1..]).zip(z[1..].iter().rev()) {
        *x = (a + b.conj()).scale(T::of(0.5)) + twiddle * (a - b.conj());
    }
}

fn rows<T: Real>(threads: &Threads, plan: &dyn Fft<T>, scale: Option<T>, from: &[Complex<T>], to: &mut [Complex<T>]) {
    let share = threads.share(from.len() / plan.len(), plan.len() * COST) * plan.len();
    threads.for_each(from.chunks(share).zip(to.chunks_mut(share)), |(from, to)| {
        plan.process_immutable_with_scratch(from, to, &mut zeroed_vec(plan.get_immutable_scratch_len()));
        if let Some(scale) = scale {
            to.iter_mut().for_each(|z| *z = z.scale(scale));
        }
    });
}

/// Transforms strided lanes in place, a few at a time through a contiguous buffer.
fn columns<T: Real>(threads: &Threads, plan: &dyn Fft<T>, lanes: Lanes, data: &mut [Complex<T>]) {
    // The padding keeps lanes whose length is a power of two out of each other's cache sets.
    let (data, pitch) = (Interleaved::new(data), lanes.len + 8);
    lanes.distribute(threads, COST, &|range| {
        let mut buffer: Vec<Complex<T>> = zeroed_vec(COLUMNS.min(lanes.inner) * pitch);
        let mut scratch = zeroed_vec(plan.get_inplace_scratch_len());
        for (start, width) in lanes.runs(range, COLUMNS) {
            // SAFETY: these lanes belong to this task, which uses one part at a time.
            let part = |step| unsafe { data.part(start + step * lanes.inner, width) };
            for step in 0..lanes.len {
                part(step).iter().enumerate().for_each(|(lane, &z)| buffer[lane * pitch + step] = z);
            }
            for lane in buffer.chunks_exact_mut(pitch).take(width) {
                plan.process_with_scratch(&mut lane[..lanes.len], &mut scratch);
            }
            for step in 0..lanes.len {
                part(step).iter_mut().enumerate().for_each(|(lane, z)| *z = buffer[lane * pitch + step]);
            }
        }
    });
}
