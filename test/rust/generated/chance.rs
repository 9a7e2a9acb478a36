//! Seeded choices of numbers, sizes and elements.

use hlo::{ElementType, Tensor, TensorType};
use hlo_runtime::FloatFormat;
use hlo_runtime::random::SplitMix;

/// Sizes on both sides of the widths of vectors and tiles, and of the thresholds for packing, splitting and threads.
const SIZES: [i64; 32] = [
    1, 1, 2, 2, 2, 3, 3, 3, 4, 4, 5, 6, 7, 8, 9, 12, 15, 16, 17, 24, 25, 31, 32, 33, 64, 65, 100, 128, 257, 520, 9001,
    70_001,
];

/// What a new tensor holds.
#[derive(Clone, Copy, PartialEq)]
pub enum Data {
    /// Whole numbers in `low..high`.
    Whole(i64, i64),
    /// Any value, and often one at an edge of its type.
    Edges,
    /// Values that differ from one of those in their lowest bits only, so that no other wins a maximum or a minimum.
    Cluster,
}

pub struct Chance(SplitMix);

impl Chance {
    pub fn new(seed: u64) -> Self {
        Self(SplitMix(SplitMix(seed).next_bits()))
    }

    /// A number in `0..end`, or 0 if there is none.
    pub fn below(&mut self, end: i64) -> i64 {
        (self.0.next_bits() % end.max(1) as u64) as i64
    }

    pub fn one_in(&mut self, odds: i64) -> bool {
        self.below(odds) == 0
    }

    pub fn among<T: Clone>(&mut self, choices: &[T]) -> T {
        choices[self.below(choices.len() as i64) as usize].clone()
    }

    pub fn permutation(&mut self, count: usize) -> Vec<i64> {
        let mut order: Vec<i64> = (0..count as i64).collect();
        (1..count).for_each(|at| order.swap(at, self.below(at as i64 + 1) as usize));
        order
    }

    /// `count` of the numbers in `0..end`, in order.
    pub fn subset(&mut self, count: usize, end: usize) -> Vec<i64> {
        let mut chosen = self.permutation(end);
        chosen.truncate(count);
        chosen.sort_unstable();
        chosen
    }

    /// A size in `1..=most`.
    pub fn size(&mut self, most: i64) -> i64 {
        let count = SIZES.iter().filter(|&&size| size <= most.max(1)).count() as i64;
        SIZES[self.below(count).max(self.below(count)) as usize]
    }

    /// A tensor whose first `distinct` elements repeat.
    pub fn tensor(&mut self, ty: TensorType, data: Data, distinct: usize) -> Tensor {
        let (part, count) = (ty.element.real(), ty.element_count());
        let (mut bytes, centre) = (vec![], self.edge(part));
        for _ in 0..count.min(distinct) * ty.element.bytes() / part.bytes() {
            let bits = match (data, part.float_format()) {
                (Data::Whole(low, high), None) => (low + self.below(high - low)) as u64,
                (Data::Whole(low, high), Some(format)) => format.encode((low + self.below(high - low)) as f64),
                (Data::Edges, _) => self.edge(part),
                (Data::Cluster, _) => centre ^ self.below(4) as u64,
            };
            bytes.extend(&(bits & u64::MAX >> (64 - part.bits())).to_le_bytes()[..part.bytes()]);
        }
        let bytes: Vec<_> = bytes.into_iter().cycle().take(count * ty.element.bytes()).collect();
        Tensor::from_bytes(ty, &bytes).unwrap()
    }

    fn edge(&mut self, element: ElementType) -> u64 {
        match element.float_format() {
            Some(format) => self.float(format),
            None => self.integer(element),
        }
    }

    fn integer(&mut self, element: ElementType) -> u64 {
        let (width, noise, small) = (u64::from(element.bits()), self.0.next_bits(), self.below(9) as u64);
        let top = 1 << (width - 1);
        self.among(&[0, 0, 1, 1, 2, !0, !0, top, top - 1, top + 1, width, width - 1, small, !small, noise, noise >> 40])
    }

    fn float(&mut self, format: FloatFormat) -> u64 {
        let (noise, largest, normal) = (self.0.next_bits(), format.max_finite(), 1 << format.mantissa_bits);
        let limit = 2f64.powi(self.among(&[7, 8, 15, 16, 23, 24, 31, 32, 53, 63, 64]));
        let [any, half] = [self.0.next_unit() * 8.0, self.below(6) as f64 + 0.5];
        let numbers = [0.0, 0.0, 1.0, 1.0, 2.0, 0.5, half, any, any, any, limit].map(|number| format.encode(number));
        let [infinity, nan] = [format.infinity(), format.nan()].map(|bits| bits.unwrap_or(largest));
        let edges = [1, normal - 1, normal, largest, infinity, nan, noise, numbers[10].saturating_sub(1)];
        let magnitude = if self.one_in(3) { self.among(&edges) } else { self.among(&numbers) };
        magnitude | if self.one_in(3) { format.sign_mask() } else { 0 }
    }
}
