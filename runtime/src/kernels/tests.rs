//! Each kernel against its definition, on lengths either side of every change of method.

use std::f64::consts::TAU;

use num_complex::Complex64;

use super::prepare;
use crate::ConfigValue::{self, Bool, Integer, List};
use crate::random::SplitMix;
use crate::{CustomCall, Element, ElementType, Result, Tensor, TensorType, Threads};

fn text(value: &str) -> ConfigValue {
    ConfigValue::String(value.into())
}

fn run(
    target: &str,
    config: &[(&str, ConfigValue)],
    inputs: &[&Tensor],
    results: &[TensorType],
) -> Result<Vec<Tensor>> {
    let config = config.iter().map(|(key, value)| (key.to_string(), value.clone())).collect();
    let kernel = prepare(&CustomCall { target: target.into(), config, ..CustomCall::default() })?.unwrap();
    let junk = |ty: &TensorType| Tensor::from_bytes(ty.clone(), &vec![0x7F; ty.byte_size()?]);
    let mut outputs = results.iter().map(junk).collect::<Result<Vec<_>>>()?;
    let mut views = outputs.iter_mut().map(Tensor::view_mut).collect::<Result<Vec<_>>>()?;
    kernel(&Threads::new(3), &inputs.iter().map(|input| input.view()).collect::<Vec<_>>(), &mut views)?;
    Ok(outputs)
}

fn random<T: Element>(shape: &[usize], value: impl Fn(u64) -> T) -> Tensor {
    let mut generator = SplitMix(size_of::<T>() as u64);
    let values: Vec<T> = (0..shape.iter().product()).map(|_| value(generator.next_bits())).collect();
    Tensor::from_slice(shape, &values).unwrap()
}

/// The positions of each lane along the middle axis.
fn lanes([outer, len, inner]: [usize; 3]) -> impl Iterator<Item = Vec<usize>> {
    (0..outer * inner).map(move |lane| (0..len).map(|at| (lane / inner * len + at) * inner + lane % inner).collect())
}

const SHAPES: [[usize; 3]; 8] =
    [[2, 0, 3], [3, 1, 1], [5, 7, 1], [4, 29, 3], [40, 300, 1], [2, 500, 37], [3, 5001, 1], [1, 140_003, 1]];

#[test]
fn sort_is_stable_and_lexicographic() -> Result<()> {
    for shape in SHAPES {
        let (major, minor) =
            (random(&shape, |bits| bits as i8 >> 6), random(&shape, |bits| bits as i64 >> (bits % 64)));
        let payload = random(&shape, |bits| bits as u16);
        let config = [("axis", Integer(1)), ("descending", List(vec![Bool(true), Bool(false)]))];
        let sorted = run("hlo.sort", &config, &[&major, &minor, &payload], &[payload.ty().clone()])?;
        let (major, minor) = (major.as_slice::<i8>()?, minor.as_slice::<i64>()?);
        let (before, after) = (payload.as_slice::<u16>()?, sorted[0].as_slice::<u16>()?);
        for lane in lanes(shape) {
            let mut order = lane.clone();
            order.sort_by_key(|&at| (!major[at], minor[at]));
            assert!(lane.iter().zip(order).all(|(&to, from)| after[to] == before[from]), "{shape:?}");
        }
    }
    Ok(())
}

#[test]
fn argsort_keeps_ties_in_order() -> Result<()> {
    for (shape, element) in SHAPES.into_iter().zip([ElementType::I32, ElementType::I64].repeat(4)) {
        let key = random(&shape, |bits| bits as i32 >> (bits >> 59));
        let config = [("axis", Integer(1)), ("descending", Bool(true))];
        let positions = run("hlo.argsort", &config, &[&key], &[TensorType::new(element, shape)])?;
        let (key, positions) = (key.as_slice::<i32>()?, positions[0].view().bit_patterns().collect::<Vec<_>>());
        for lane in lanes(shape) {
            let mut order: Vec<usize> = (0..lane.len()).collect();
            order.sort_by_key(|&at| !key[lane[at]]);
            assert!(lane.iter().map(|&at| positions[at] as usize).eq(order), "{shape:?}");
        }
    }
    Ok(())
}

fn check_top_k<T: Element>(value: impl Fn(u64) -> T, unsigned: bool, order: impl Fn(&T, &T) -> std::cmp::Ordering) {
    for (len, k) in [(1, 1), (9, 2), (9, 9), (70, 2), (333, 4), (1000, 100), (5003, 7), (30_001, 40)] {
        let operand = random(&[3, len], &value);
        let results = [T::TYPE, ElementType::I32].map(|element| TensorType::new(element, [3, k]));
        let top = run("hlo.top_k", &[("unsigned", Bool(unsigned))], &[&operand], &results).unwrap();
        let (mut values, mut indices) = (Vec::new(), Vec::new());
        for row in operand.as_slice::<T>().unwrap().chunks(len) {
            let mut ranked: Vec<usize> = (0..len).collect();
            ranked.sort_by(|&a, &b| order(&row[b], &row[a]));
            values.extend(ranked[..k].iter().map(|&at| row[at]));
            indices.extend(ranked[..k].iter().map(|&at| at as i32));
        }
        assert_eq!(top, [Tensor::from_slice([3, k], &values).unwrap(), Tensor::from_slice([3, k], &indices).unwrap()]);
    }
}

#[test]
fn top_k_follows_the_total_order() {
    check_top_k(|bits| f32::from_bits(bits as u32), false, f32::total_cmp);
    check_top_k(|bits| [-0.0, 0.0, -1.0, -f64::NAN][bits as usize % 4], false, f64::total_cmp);
    check_top_k(|bits| bits as i8, false, i8::cmp);
    check_top_k(|bits| bits as i16, true, |&a, &b| (a as u16).cmp(&(b as u16)));
    check_top_k(|bits| bits % 999 == 0, false, bool::cmp);
}

fn check_scan<T: Element>(op: &str, value: impl Fn(u64) -> T, apply: impl Fn(T, T) -> T, same: impl Fn(T, T) -> bool) {
    for (shape, reverse) in SHAPES.into_iter().flat_map(|shape| [(shape, false), (shape, true)]) {
        let operand = random(&shape, &value);
        let config = [("axis", Integer(1)), ("reverse", Bool(reverse)), ("op", text(op))];
        let result = run("hlo.scan", &config, &[&operand], &[operand.ty().clone()]).unwrap();
        let mut expected = operand.as_slice::<T>().unwrap().to_vec();
        for mut lane in lanes(shape) {
            if reverse {
                lane.reverse();
            }
            lane.windows(2).for_each(|pair| expected[pair[1]] = apply(expected[pair[0]], expected[pair[1]]));
        }
        let actual = result[0].as_slice::<T>().unwrap();
        assert!(actual.iter().zip(expected).all(|(&a, b)| same(a, b)), "{op} {shape:?} {reverse}");
    }
}

#[test]
fn scans_match_a_running_total() {
    check_scan("add", |bits| (bits % 5) as f32 - 2.0, |a, b| a + b, |a, b| a == b);
    check_scan("add", |_| -0.0f64, |a, b| a + b, |actual, _| actual.to_bits() == 0);
    check_scan("multiply", |bits| bits as i64 | 1, i64::wrapping_mul, |a, b| a == b);
    check_scan("minimum", |bits| bits as i32, i32::min, |a, b| a == b);
    check_scan(
        "maximum",
        |bits| [f32::NAN, 0.0, -0.0, -0.0].get(bits as usize % 16).copied().unwrap_or(-((bits >> 60) as f32)),
        |a, b| if a.is_nan() || b.is_nan() { f32::NAN } else { std::cmp::max_by(a, b, f32::total_cmp) },
        |a, b| a.to_bits() == b.to_bits() || (a.is_nan() && b.is_nan()),
    );
}

#[test]
fn transforms_match_the_definition_and_invert() -> Result<()> {
    let transform = |kind, operand: &Tensor, element, shape: [usize; 3]| {
        let config = [("type", text(kind)), ("rank", Integer(2))];
        run("hlo.fft", &config, &[operand], &[TensorType::new(element, shape)]).map(|mut results| results.remove(0))
    };
    let close = |a: &Tensor, b: &Tensor| crate::Check::Absolute { tolerance: 1e-10 }.apply(a.view(), b.view());
    for shape @ [batch, rows, len] in [[1, 1, 1], [2, 3, 2], [2, 5, 7], [3, 6, 40], [1, 2, 101], [0, 2, 2]] {
        let real = random(&shape, |bits| bits as f64 / u64::MAX as f64);
        let values = real.as_slice::<f64>()?;
        let spectrum = |bins: usize| {
            let bin = |at: usize| -> Complex64 {
                let (plane, u, v) = (at / bins / rows, at / bins % rows, at % bins);
                let turns = |at: usize| (at / len * u) as f64 / rows as f64 + (at % len * v) as f64 / len as f64;
                (0..rows * len).map(|at| Complex64::from_polar(values[plane * rows * len + at], -TAU * turns(at))).sum()
            };
            Tensor::from_slice([batch, rows, bins], &(0..batch * rows * bins).map(bin).collect::<Vec<_>>())
        };
        let (half, whole) = (spectrum(len / 2 + 1)?, spectrum(len)?);
        let complex = Tensor::from_slice(shape, &values.iter().map(Complex64::from).collect::<Vec<_>>())?;
        close(&transform("RFFT", &real, ElementType::Complex128, [batch, rows, len / 2 + 1])?, &half)?;
        close(&transform("IRFFT", &half, ElementType::F64, shape)?, &real)?;
        close(&transform("FFT", &complex, ElementType::Complex128, shape)?, &whole)?;
        close(&transform("IFFT", &whole, ElementType::Complex128, shape)?, &complex)?;
    }
    Ok(())
}

#[test]
fn a_mismatched_call_is_an_error() {
    let operand = random(&[4], |bits| bits as i32);
    let results = [5, 5].map(|k| TensorType::new(ElementType::I32, [k]));
    let error = run("hlo.top_k", &[], &[&operand], &results).unwrap_err();
    assert_eq!(error.message, "`hlo.top_k` cannot take tensor<5xi32> and tensor<5xi32> from tensor<4xi32>");
}
