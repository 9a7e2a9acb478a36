//! Loads and stores of vectors: whole where lanes are adjacent, shuffled where they are near, and else lane by lane.

use hlo_bridge::Value;

use super::values::{Emitter, Key, Lanes};
use crate::nest::Store;
use crate::scalar::{Buffer, Id, Kind, Ty, depends};
use crate::schedule::{SHUFFLED_BYTES, SHUFFLED_STRIDE};

/// Where the lanes of a vector lie.
enum Addresses<'c> {
    /// From the first, at a constant stride.
    Strided {
        first: Value<'c>,
        stride: i64,
        count: usize,
    },
    Each(Vec<Value<'c>>),
}

impl<'c> Emitter<'_, 'c> {
    /// The address of a scalar offset. Offsets that differ by a constant share their arithmetic.
    pub(super) fn address(&mut self, buffer: Buffer, ty: Ty, offset: Id) -> Value<'c> {
        let (terms, constant) = self.graph.terms(offset);
        let varying = self.graph.linear(terms, 0);
        let base = self.cached(Key::Address(buffer, ty, varying), |this| {
            let start = match buffer {
                Buffer::Scratch(byte) => this.b.advance_by(this.buffers[&Buffer::Scratch(0)], Ty::Int(8), byte),
                _ => this.buffers[&buffer],
            };
            let count = this.graph.as_int(varying).is_none().then(|| this.scalar(varying));
            count.map_or(start, |count| this.b.advance(start, ty, count)).into()
        });
        self.b.advance_by(base.value, ty, constant)
    }

    fn addresses(&mut self, buffer: Buffer, ty: Ty, offset: Id) -> Addresses<'c> {
        let (terms, constant) = self.graph.terms(offset);
        let (mut uniform, mut scattered, mut ramp) = (vec![], vec![], (0, 1));
        for (term, factor) in terms {
            match self.graph[term].kind {
                Kind::Lane(count) => ramp = (factor, count as usize),
                _ => {
                    let may_vary = self.graph.depends(term) & (depends::LANE | depends::ACCUMULATOR) != 0;
                    if may_vary && self.emit(term).count > 1 { &mut scattered } else { &mut uniform }
                        .push((term, factor));
                }
            }
        }
        let uniform = self.graph.linear(uniform, constant);
        let first = self.address(buffer, ty, uniform);
        if scattered.is_empty() {
            return Addresses::Strided { first, stride: ramp.0, count: ramp.1 };
        }
        let scattered = self.graph.linear(scattered, 0);
        let (offsets, b) = (self.emit(scattered), self.b);
        let address =
            |lane| b.advance_by(b.advance(first, ty, b.extract(offsets.value, lane)), ty, ramp.0 * lane as i64);
        Addresses::Each((0..offsets.count).map(address).collect())
    }

    fn each(&self, addresses: Addresses<'c>, ty: Ty) -> Vec<Value<'c>> {
        match addresses {
            Addresses::Strided { first, stride, count } => {
                (0..count as i64).map(|lane| self.b.advance_by(first, ty, lane * stride)).collect()
            }
            Addresses::Each(each) => each,
        }
    }

    pub(super) fn load(&mut self, buffer: Buffer, ty: Ty, offset: Id) -> Lanes<'c> {
        let b = self.b;
        match self.addresses(buffer, ty, offset) {
            Addresses::Strided { first, stride: 0 | 1, count } => {
                Lanes { value: b.load(first, b.ty(ty, count)), count }
            }
            Addresses::Strided { first, stride, count } if stride.abs() <= SHUFFLED_STRIDE => {
                let reach = (count as i64 - 1) * stride;
                let span = b.load(b.advance_by(first, ty, reach.min(0)), b.ty(ty, reach.unsigned_abs() as usize + 1));
                Lanes {
                    value: b.shuffle(span, span, (0..count as i64).map(|lane| (lane * stride - reach.min(0)) as usize)),
                    count,
                }
            }
            addresses => {
                let lanes: Vec<_> =
                    self.each(addresses, ty).into_iter().map(|address| b.load(address, b.ty(ty, 1))).collect();
                Lanes { value: b.gather(&lanes), count: lanes.len() }
            }
        }
    }

    /// Computes every value before it writes any, so that a nest may update a buffer that it reads.
    pub fn store_all(&mut self, stores: &[Store]) {
        let b = self.b;
        let mut pending = vec![];
        for store in stores {
            let ty = self.graph.ty(store.value);
            let addresses = self.addresses(store.buffer, ty, store.offset);
            let count = match &addresses {
                Addresses::Strided { count, .. } => *count,
                Addresses::Each(each) => each.len(),
            };
            pending.push((store, ty, addresses, Lanes { value: self.vector(store.value, count), count }));
        }
        let mut pending = pending.into_iter().peekable();
        while let Some((store, ty, addresses, lanes)) = pending.next() {
            let successor = self.graph.linear([(store.offset, 1)], 1);
            match addresses {
                Addresses::Strided { first, stride: 0 | 1, .. } => b.store(first, lanes.value),
                // The two parts of complex numbers.
                Addresses::Strided { first, stride: 2, count }
                    if let Some(other) =
                        pending.next_if(|next| next.0.buffer == store.buffer && next.0.offset == successor) =>
                {
                    b.store(
                        first,
                        b.shuffle(lanes.value, other.3.value, (0..2 * count).map(|at| at / 2 + at % 2 * count)),
                    );
                }
                addresses => self
                    .each(addresses, ty)
                    .into_iter()
                    .enumerate()
                    .for_each(|(at, address)| b.store(address, self.lane(lanes, at))),
            }
        }
    }

    /// Transposes a square of vectors whose side is a power of two, by exchanging ever larger blocks across the diagonal.
    /// Short vectors are interleaved instead.
    pub(super) fn transpose(&self, mut rows: Vec<Value<'c>>, ty: Ty) -> Vec<Value<'c>> {
        let (side, half) = (rows.len(), rows.len() / 2);
        if side as i64 * ty.bytes() <= SHUFFLED_BYTES {
            let interleave = |rows: &[Value<'c>], row: usize| {
                let lanes = (0..side).map(|at| row % 2 * half + at / 2 + at % 2 * side);
                self.b.shuffle(rows[row / 2], rows[row / 2 + half], lanes)
            };
            return (0..side.ilog2()).fold(rows, |rows, _| (0..side).map(|row| interleave(&rows, row)).collect());
        }
        for bit in (0..side.ilog2()).map(|level| 1 << level) {
            for top in (0..side).filter(|row| row & bit == 0) {
                let (a, b) = (rows[top], rows[top + bit]);
                rows[top] = self.b.shuffle(a, b, (0..side).map(|at| if at & bit == 0 { at } else { side + at - bit }));
                rows[top + bit] =
                    self.b.shuffle(a, b, (0..side).map(|at| if at & bit == 0 { at + bit } else { side + at }));
            }
        }
        rows
    }
}
