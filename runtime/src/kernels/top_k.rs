//! The k largest elements of each row, earlier ones first among equals.
//!
//! They all lie in the k blocks with the largest maxima, so one vectorised pass over a long row leaves only those
//! blocks to look at, whatever the order of the data.

use bytemuck::{Pod, cast_slice, cast_slice_mut};
use pulp::Arch;

use super::lanes::Lanes;
use super::{Kernel, arity};
use crate::{CustomCall, ElementClass, ElementType, Threads, ensure};

pub(super) fn top_k(call: &CustomCall) -> Kernel {
    let unsigned = call.flag("unsigned");
    Box::new(move |threads, inputs, outputs| {
        let ([operand], [values, indices]) = arity("hlo.top_k", inputs, outputs)?;
        let (from, to) = (Lanes::along(operand.shape(), -1)?, Lanes::along(values.shape(), -1)?);
        let element = operand.element();
        ensure!(
            from.outer == to.outer
                && to.len <= from.len
                && i32::try_from(from.len).is_ok()
                && indices.shape() == values.shape()
                && !element.is_complex()
                && values.element().bytes() == element.bytes(),
            "`hlo.top_k` cannot take {} and {} from {}",
            values.view().ty(),
            indices.view().ty(),
            operand.ty()
        );
        if !to.is_empty() {
            let run = [rows::<i8>, rows::<i16>, rows::<i32>, rows::<i64>][element.bytes().ilog2() as usize];
            let order = Order::of(element, unsigned);
            run(threads, order, [from.len, to.len], operand.bytes(), values.bytes_mut(), indices.as_mut_slice()?);
        }
        Ok(())
    })
}

/// How stored bits become a signed integer in the same total order.
#[derive(Clone, Copy)]
struct Order {
    /// The unused high bits of a sub-byte type.
    padding: u32,
    unsigned: bool,
    sign_magnitude: bool,
}

impl Order {
    fn of(element: ElementType, unsigned: bool) -> Self {
        let (unsigned, sign_magnitude) = match element.class() {
            ElementClass::Float(format) => (!format.signed, format.signed),
            class => (unsigned || class != ElementClass::Signed, false),
        };
        Self { padding: 8 * element.bytes() as u32 - element.bits(), unsigned, sign_magnitude }
    }
}

trait Stored: Pod + Ord + Send + Sync {
    /// A key and a position in one integer, which is smaller for a better element.
    type Entry: Copy + Ord;
    const LEAST: Self;
    const WORST: Self::Entry;
    fn key(self, order: Order) -> Self;
    fn entry(key: Self, position: usize) -> Self::Entry;
    fn position(entry: Self::Entry) -> usize;
}

macro_rules! stored {
    ($($stored:ty => $entry:ty),*) => {$(
        impl Stored for $stored {
            type Entry = $entry;
            const LEAST: Self = Self::MIN;
            const WORST: $entry = <$entry>::MAX;

            #[inline(always)]
            fn key(self, order: Order) -> Self {
                let bits = if Self::BITS == 8 { self << order.padding } else { self };
                let flip = if order.unsigned { Self::MIN } else { 0 };
                let flip_if_negative = if order.sign_magnitude { Self::MAX } else { 0 };
                bits ^ flip ^ (bits >> (Self::BITS - 1) & flip_if_negative)
            }

            #[inline(always)]
            fn entry(key: Self, position: usize) -> $entry {
                <$entry>::from(!key) << 32 | position as $entry
            }

            #[inline(always)]
            fn position(entry: $entry) -> usize {
                entry as u32 as usize
            }
        }
    )*};
}
stored!(i8 => i64, i16 => i64, i32 => i64, i64 => i128);

fn rows<T: Stored>(
    threads: &Threads,
    order: Order,
    [len, k]: [usize; 2],
    operand: &[u8],
    values: &mut [u8],
    indices: &mut [i32],
) {
    let (operand, values) = (cast_slice::<u8, T>(operand), cast_slice_mut::<u8, T>(values));
    let share = threads.share(operand.len() / len, len / 4 + 64 * k);
    let tasks = operand.chunks(share * len).zip(values.chunks_mut(share * k)).zip(indices.chunks_mut(share * k));
    threads.for_each(tasks, |((operand, values), indices)| {
        let (mut blocks, mut entries) = (Vec::new(), Vec::new());
        let rows = operand.chunks_exact(len).zip(values.chunks_exact_mut(k)).zip(indices.chunks_exact_mut(k));
        for ((row, values), indices) in rows {
            Arch::new().dispatch(
                #[inline(always)]
                || match len / k {
                    512.. => shortlist::<T, 64>(row, order, k, &mut blocks, &mut entries),
                    32.. => shortlist::<T, 16>(row, order, k, &mut blocks, &mut entries),
                    _ => list::<T>(row.iter().map(|value| value.key(order)), &mut entries),
                },
            );
            keep_best(&mut entries, k, T::WORST);
            entries.sort_unstable();
            for ((&entry, value), index) in entries.iter().zip(values).zip(indices) {
                (*value, *index) = (row[T::position(entry)], T::position(entry) as i32);
            }
        }
    });
}

#[inline(always)]
fn list<T: Stored>(keys: impl ExactSizeIterator<Item = T>, entries: &mut Vec<T::Entry>) {
    // `extend` would not be inlined, and so not compiled for the host's vectors.
    entries.resize(keys.len(), T::WORST);
    for (position, (entry, key)) in entries.iter_mut().zip(keys).enumerate() {
        *entry = T::entry(key, position);
    }
}

/// Fills `entries` with a few elements of `row` that include its k best. The row has at least k whole blocks.
#[inline(always)]
fn shortlist<T: Stored, const BLOCK: usize>(
    row: &[T],
    order: Order,
    k: usize,
    blocks: &mut Vec<T::Entry>,
    entries: &mut Vec<T::Entry>,
) {
    let (whole, rest) = row.as_chunks::<BLOCK>();
    let maxima = whole.iter().map(
        #[inline(always)]
        |block| block.iter().fold(T::LEAST, |most, value| most.max(value.key(order))),
    );
    list(maxima, blocks);
    keep_best(blocks, k, T::WORST);
    let weakest = blocks.iter().max().map_or(0, |&block| T::position(block));
    let threshold = whole[weakest].iter().fold(T::LEAST, |most, value| most.max(value.key(order)));
    entries.clear();
    let starts = blocks.iter().map(|&block| T::position(block) * BLOCK);
    for start in starts {
        let mut passing = 0u64;
        for (offset, value) in whole[start / BLOCK].iter().enumerate() {
            passing |= u64::from(value.key(order) >= threshold) << offset;
        }
        while passing != 0 {
            let position = start + passing.trailing_zeros() as usize;
            entries.push(T::entry(row[position].key(order), position));
            passing &= passing - 1;
        }
    }
    let rest = rest.iter().map(|value| value.key(order)).zip(whole.len() * BLOCK..);
    entries.extend(rest.filter(|&(key, _)| key > threshold).map(|(key, position)| T::entry(key, position)));
}

/// Keeps the k smallest entries, in any order.
fn keep_best<E: Copy + Ord>(entries: &mut Vec<E>, k: usize, worst: E) {
    /// Passes each entry down a sorted list, without a branch.
    fn sift<E: Copy + Ord, const K: usize>(entries: &mut [E], worst: E) {
        let mut best = [worst; K];
        for mut entry in entries.iter().copied() {
            best.iter_mut().for_each(|kept| (*kept, entry) = (entry.min(*kept), entry.max(*kept)));
        }
        entries.iter_mut().zip(best).for_each(|(entry, kept)| *entry = kept);
    }
    match k {
        _ if entries.len() <= k => {}
        ..=2 => sift::<E, 2>(entries, worst),
        3..=5 => sift::<E, 5>(entries, worst),
        _ => _ = entries.select_nth_unstable(k),
    }
    entries.truncate(k);
}
