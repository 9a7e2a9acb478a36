//! Stable sorts by integer keys.
//!
//! Keys are cut into 32-bit words, most significant first. A lane is a list of entries `word << 32 | position`, sorted
//! by the first word; each run of ties is then sorted by the next. The position makes entries distinct, so any sort
//! of them is stable.

use bytemuck::{Pod, cast_slice};

use super::lanes::{Interleaved, Lanes};
use super::{Kernel, arity, axis};
use crate::{ConfigValue, CustomCall, ElementType, Result, TensorRef, Threads, bail, ensure};

/// The lengths from which counting sorts on 8 and on 11 bits repay clearing their tables.
const NARROW_RADIX_FROM: usize = 96;
const WIDE_RADIX_FROM: usize = 4096;

pub(super) fn sort(call: &CustomCall) -> Result<Kernel> {
    let axis = axis(call)?;
    let is_set = |flag: &ConfigValue| matches!(flag, ConfigValue::Bool(true) | ConfigValue::Integer(1));
    let descending: Vec<bool> = match call.config.get("descending") {
        Some(ConfigValue::List(flags)) => flags.iter().map(is_set).collect(),
        Some(ConfigValue::Tensor(flags)) => flags.view().bit_patterns().map(|flag| flag != 0).collect(),
        _ => bail!("`hlo.sort` needs the list `descending` in its configuration"),
    };
    Ok(Box::new(move |threads, inputs, outputs| {
        let keys = descending.len();
        ensure!(
            keys > 0 && inputs.len() == keys + outputs.len(),
            "`hlo.sort` with {keys} keys and {} results cannot take {} operands",
            outputs.len(),
            inputs.len()
        );
        let (keys, payloads) = inputs.split_at(keys);
        let mut moves = Vec::new();
        for (payload, output) in payloads.iter().zip(outputs) {
            let size = payload.element().bytes();
            ensure!(
                payload.shape() == keys[0].shape()
                    && output.shape() == payload.shape()
                    && output.element().bytes() == size,
                "`hlo.sort` cannot sort {} into {} by {}",
                payload.ty(),
                output.view().ty(),
                keys[0].ty()
            );
            let permute =
                [permute::<1>, permute::<2>, permute::<4>, permute::<8>, permute::<16>][size.ilog2() as usize];
            moves.push((permute, payload.bytes(), Interleaved::new(output.bytes_mut())));
        }
        order(threads, keys, &descending, axis, &|lane, entries| {
            // SAFETY: each lane is visited once.
            moves.iter().for_each(|(permute, from, to)| unsafe { permute(from, to, lane, entries) });
        })
    }))
}

pub(super) fn argsort(call: &CustomCall) -> Result<Kernel> {
    let (axis, descending) = (axis(call)?, call.flag("descending"));
    Ok(Box::new(move |threads, inputs, outputs| {
        let ([key], [positions]) = arity("hlo.argsort", inputs, outputs)?;
        let element = positions.element();
        ensure!(
            positions.shape() == key.shape() && element.is_integer() && element.bits() >= 32,
            "`hlo.argsort` of {} cannot give {}",
            key.ty(),
            positions.view().ty()
        );
        let write = if element.bits() == 32 { write_positions::<4> } else { write_positions::<8> };
        let positions = Interleaved::new(positions.bytes_mut());
        // SAFETY: each lane is visited once.
        order(threads, &[key], &[descending], axis, &|lane, entries| unsafe { write(&positions, lane, entries) })
    }))
}

/// Where a lane's elements are.
#[derive(Clone, Copy)]
struct Lane {
    start: usize,
    stride: usize,
}

impl Lane {
    #[inline(always)]
    fn locate(self, entry: u64) -> usize {
        self.start + entry as u32 as usize * self.stride
    }

    /// # Safety
    /// No other thread may use this lane of `to`.
    #[inline(always)]
    unsafe fn fill<const N: usize>(self, to: &Interleaved<u8>, entries: &[u64], value: impl Fn(u64) -> [u8; N]) {
        if self.stride == 1 {
            // SAFETY: these are the lane's elements.
            let (lane, _) = unsafe { to.part(self.start * N, entries.len() * N) }.as_chunks_mut();
            return lane.iter_mut().zip(entries).for_each(|(element, &entry)| *element = value(entry));
        }
        for (rank, &entry) in entries.iter().enumerate() {
            // SAFETY: this is one of the lane's elements.
            unsafe { to.part(self.locate(rank as u64) * N, N) }.copy_from_slice(&value(entry));
        }
    }
}

/// # Safety
/// As for [`Lane::fill`].
unsafe fn permute<const N: usize>(from: &[u8], to: &Interleaved<u8>, lane: Lane, entries: &[u64]) {
    let (from, _) = from.as_chunks::<N>();
    // SAFETY: the caller has the same obligation.
    unsafe { lane.fill(to, entries, |entry| from[lane.locate(entry)]) }
}

/// # Safety
/// As for [`Lane::fill`].
unsafe fn write_positions<const N: usize>(to: &Interleaved<u8>, lane: Lane, entries: &[u64]) {
    let position = |entry: u64| std::array::from_fn::<u8, N, _>(|byte| u64::from(entry as u32).to_le_bytes()[byte]);
    // SAFETY: the caller has the same obligation.
    unsafe { lane.fill(to, entries, position) }
}

/// Up to 32 bits of a key.
struct Word<'a> {
    key: &'a [u8],
    load: fn(&Self, Lane, &mut [u64]),
    shift: u32,
    /// The bits to invert, so that unsigned ascending order is the order wanted.
    flip: u32,
}

impl<'a> Word<'a> {
    fn of(key: TensorRef<'a>, descending: bool) -> Result<impl Iterator<Item = Self>> {
        let load = match key.element() {
            ElementType::I8 => Self::load::<u8>,
            ElementType::I16 => Self::load::<u16>,
            ElementType::I32 => Self::load::<u32>,
            ElementType::I64 => Self::load::<u64>,
            other => bail!("a sort key must be a signed integer of 8 to 64 bits, not {other}"),
        };
        let sign = 1u64 << (key.element().bits() - 1);
        let flip = if descending { !sign } else { sign };
        let shifts = (0..key.element().bits()).step_by(32).rev();
        Ok(shifts.map(move |shift| Self { key: key.bytes(), load, shift, flip: (flip >> shift) as u32 }))
    }

    fn load<T: Pod + Into<u64>>(&self, lane: Lane, entries: &mut [u64]) {
        let key = cast_slice::<u8, T>(self.key);
        for entry in entries {
            let word = (key[lane.locate(*entry)].into() >> self.shift) as u32 ^ self.flip;
            *entry = u64::from(word) << 32 | u64::from(*entry as u32);
        }
    }
}

/// Calls `sorted` once for each lane, with entries whose low halves are its positions in order.
fn order(
    threads: &Threads,
    keys: &[TensorRef<'_>],
    descending: &[bool],
    axis: i64,
    sorted: &(dyn Fn(Lane, &[u64]) + Sync),
) -> Result<()> {
    let lanes = Lanes::along(keys[0].shape(), axis)?;
    ensure!(u32::try_from(lanes.len).is_ok(), "cannot sort along a dimension of {}, which is over 2^32 - 1", lanes.len);
    let mut words = Vec::new();
    for (&key, &descending) in keys.iter().zip(descending) {
        ensure!(key.shape() == keys[0].shape(), "the sort keys {} and {} differ in shape", keys[0].ty(), key.ty());
        words.extend(Word::of(key, descending)?);
    }
    if lanes.is_empty() {
        return Ok(());
    }
    lanes.distribute(threads, 16, &|range| {
        let (mut entries, mut spare) = (Vec::with_capacity(lanes.len), vec![0; lanes.len]);
        for lane in range {
            let lane = Lane { start: lanes.start(lane), stride: lanes.inner };
            entries.clear();
            entries.extend(0..lanes.len as u64);
            refine(&words, lane, &mut entries, &mut spare);
            sorted(lane, &entries);
        }
    });
    Ok(())
}

/// Sorts entries whose positions ascend.
fn refine(words: &[Word<'_>], lane: Lane, entries: &mut [u64], spare: &mut [u64]) {
    let [word, rest @ ..] = words else { return };
    (word.load)(word, lane, entries);
    match entries.len() {
        ..NARROW_RADIX_FROM => entries.sort_unstable(),
        NARROW_RADIX_FROM..WIDE_RADIX_FROM => radix_sort::<{ 1 << 8 }, 4>(entries, spare),
        _ => radix_sort::<{ 1 << 11 }, 3>(entries, spare),
    }
    if !rest.is_empty() {
        let ties = entries.chunk_by_mut(|a, b| a >> 32 == b >> 32).filter(|ties| ties.len() > 1);
        ties.for_each(|ties| refine(rest, lane, ties, spare));
    }
}

/// A stable sort by the upper 32 bits, least significant digit first.
fn radix_sort<const RADIX: usize, const DIGITS: usize>(entries: &mut [u64], spare: &mut [u64]) {
    let digit = |entry: u64, place: usize| (entry >> (32 + place as u32 * RADIX.ilog2())) as usize % RADIX;
    let mut counts = [[0u32; RADIX]; DIGITS];
    for &entry in &*entries {
        counts.iter_mut().enumerate().for_each(|(place, counts)| counts[digit(entry, place)] += 1);
    }
    let (mut to, mut from, mut swapped) = (&mut spare[..entries.len()], entries, false);
    for (place, counts) in counts.iter_mut().enumerate() {
        if counts[digit(from[0], place)] as usize == from.len() {
            continue;
        }
        let mut total = 0;
        counts.iter_mut().for_each(|count| total += std::mem::replace(count, total));
        for &entry in &*from {
            let next = &mut counts[digit(entry, place)];
            let slot = *next;
            *next = slot + 1;
            to[slot as usize] = entry;
        }
        (from, to, swapped) = (to, from, !swapped);
    }
    if swapped {
        to.copy_from_slice(from);
    }
}
