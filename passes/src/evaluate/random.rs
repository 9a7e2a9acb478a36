//! Random numbers. The bit generators give the same bits as XLA's.

use std::cell::Cell;
use std::f64::consts::TAU;

use hlo_dialect::attributes::{RngAlgorithm, RngDistribution};
use hlo_runtime::random::SplitMix;
use hlo_runtime::{ElementType, Result, Tensor, ensure};

use super::convert::from_integer;
use super::layout::{element_count, sizes};
use super::scalar::{Bits, from_real, integer, integers, mask, only, real, tabulate};

/// What the stateful ops of one run share.
pub struct State {
    /// Gives each `rng` that is executed its seed.
    seeds: Cell<u64>,
    global: Cell<u128>,
}

impl Default for State {
    fn default() -> Self {
        // XLA starts its global state here.
        Self { seeds: Cell::new(0), global: Cell::new(0x701_2395) }
    }
}

impl State {
    /// `operands` are the distribution's two parameters, and the shape.
    pub fn sample(&self, distribution: RngDistribution, operands: &[Tensor]) -> Result<Tensor> {
        let (element, a, b) = (operands[0].element(), only(&operands[0])?, only(&operands[1])?);
        let mut seeds = SplitMix(self.seeds.get());
        let mut generator = SplitMix(seeds.next_bits());
        self.seeds.set(seeds.0);
        tabulate(element, &sizes(&integers(&operands[2])?)?, &mut |_| {
            let Some(format) = element.float_format() else {
                let (a, b) = (integer(element, a), integer(element, b));
                return from_integer(element, a + i128::from(generator.next_bits()) % (b - a).max(1));
            };
            let (x, y, unit) = (real(format, a), real(format, b), generator.next_unit());
            if distribution == RngDistribution::Normal {
                let radius = (-2.0 * libm::log(1.0 - unit)).sqrt();
                return from_real(format, x + y * radius * libm::cos(TAU * generator.next_unit()));
            }
            let sample = from_real(format, x + (y - x) * unit);
            if real(format, sample) >= y { a } else { sample }
        })
    }

    /// The global state, which then advances.
    pub fn advance(&self, delta: i64) -> Result<Tensor> {
        let state = self.global.replace(self.global.get().wrapping_add_signed(delta.into()));
        Tensor::from_slice([2], &[state as u64, (state >> 64) as u64])
    }
}

/// Threefry-2x32 with 20 rounds, from Salmon et al., "Parallel random numbers: as easy as 1, 2, 3".
fn threefry(key: u64, counter: u64) -> u64 {
    const ROTATIONS: [[u32; 4]; 2] = [[13, 15, 26, 6], [17, 29, 16, 24]];
    let (k0, k1) = (key as u32, (key >> 32) as u32);
    let keys = [k0, k1, k0 ^ k1 ^ 0x1BD1_1BDA];
    let (mut a, mut b) = ((counter as u32).wrapping_add(k0), ((counter >> 32) as u32).wrapping_add(k1));
    for group in 1..=5 {
        for rotation in ROTATIONS[(group - 1) % 2] {
            a = a.wrapping_add(b);
            b = b.rotate_left(rotation) ^ a;
        }
        a = a.wrapping_add(keys[group % 3]);
        b = b.wrapping_add(keys[(group + 1) % 3]).wrapping_add(group as u32);
    }
    u64::from(a) | u64::from(b) << 32
}

/// Philox-4x32 with 10 rounds, from the same paper.
fn philox(key: u64, counter: u128) -> u128 {
    let (mut k0, mut k1) = (key as u32, (key >> 32) as u32);
    let mut x = [0, 32, 64, 96].map(|shift| (counter >> shift) as u32);
    for _ in 0..10 {
        let (p, q) = (u64::from(x[0]) * 0xD251_1F53, u64::from(x[2]) * 0xCD9E_8D57);
        x = [(q >> 32) as u32 ^ x[1] ^ k0, q as u32, (p >> 32) as u32 ^ x[3] ^ k1, p as u32];
        (k0, k1) = (k0.wrapping_add(0x9E37_79B9), k1.wrapping_add(0xBB67_AE85));
    }
    x.iter().rfold(0, |bits, &word| bits << 32 | u128::from(word))
}

/// The state is a 64-bit key followed by a counter. Elements narrower than 32 bits are the low bits of a word.
pub fn bit_generator(
    algorithm: RngAlgorithm,
    state: &Tensor,
    element: ElementType,
    shape: &[usize],
) -> Result<Vec<Tensor>> {
    let mut next = state.clone();
    let (words, rest) = next.bytes_mut()?.as_chunks_mut::<8>();
    let is_valid = matches!(words.len(), 2 | 3) && rest.is_empty() && state.element().bits() >= 8;
    ensure!(is_valid, "the state must hold two or three 64-bit words, but is {}", state.ty());
    let (key, low) = (u64::from_le_bytes(words[0]), u64::from_le_bytes(words[1]));
    let (count, width, keep) = (element_count(shape), element.bits().max(32) as usize, mask(element.bits()));
    let output = if algorithm == RngAlgorithm::ThreeFry {
        // Neighbours along one dimension share a block: the first of even size, or else the first largest.
        let largest = (0..shape.len()).rev().max_by_key(|&axis| shape[axis]);
        let axis = shape.iter().position(|size| size % 2 == 0).or(largest);
        let (size, inner) = axis.map_or((1, 1), |axis| (shape[axis], element_count(&shape[axis + 1..])));
        let block = |at: usize| (at / inner / size * size.div_ceil(2) + at / inner % size / 2) * inner + at % inner;
        let blocks = if width == 64 { count } else { count / size.max(1) * size.div_ceil(2) };
        words[1] = low.wrapping_add(blocks as u64).to_le_bytes();
        tabulate(element, shape, &mut |at| {
            let (block, shift) = if width == 64 { (at, 0) } else { (block(at), at / inner % size % 2 * 32) };
            Bits::from(threefry(key, low.wrapping_add(block as u64)) >> shift) & keep
        })?
    } else {
        // A state of two words lends its key as the counter's upper half.
        let counter = u128::from(low) | u128::from(words.get(2).map_or(key, |&high| u64::from_le_bytes(high))) << 64;
        let per_block = 128 / width;
        let advanced = counter.wrapping_add(count.div_ceil(per_block) as u128).to_le_bytes();
        words[1..].iter_mut().zip(advanced.as_chunks().0).for_each(|(word, half)| *word = *half);
        tabulate(element, shape, &mut |at| {
            philox(key, counter.wrapping_add((at / per_block) as u128)) >> (at % per_block * width) & keep
        })?
    };
    Ok(vec![next, output])
}
