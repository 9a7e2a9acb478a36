//! Index arithmetic in a normal form, so that reshapes cancel and strides can be read off.
//!
//! An index is a sum of terms with constant factors. A remainder is written `x - n * (x / n)`, so putting the digits of
//! an index together again gives back the index itself.

use smallvec::SmallVec;

use super::scalar::{Binary, Graph, Id, Ids, Kind, Node, Ty};

pub type Terms = SmallVec<[(Id, i64); 4]>;

/// The elements assumed of a dynamic size, unless it is known to have fewer than `MAX_BOUND`.
const GUESSED_SIZE: i64 = 256;
const MAX_BOUND: i64 = 1 << 30;

impl Graph {
    pub fn index(&mut self, value: i64) -> Id {
        self.int(Ty::I64, value)
    }

    /// The terms and the constant of an index.
    pub fn terms(&self, id: Id) -> (Terms, i64) {
        match &self[id].kind {
            Kind::Constant(bits) => (Terms::new(), *bits as i64),
            Kind::Linear(factors, constant) => {
                (self[id].operands.iter().copied().zip(factors.iter().copied()).collect(), *constant)
            }
            _ => (Terms::from_slice(&[(id, 1)]), 0),
        }
    }

    pub fn linear(&mut self, parts: impl IntoIterator<Item = (Id, i64)>, mut constant: i64) -> Id {
        let mut sum = Terms::new();
        for (part, scale) in parts {
            let (terms, offset) = self.terms(part);
            constant = constant.wrapping_add(offset.wrapping_mul(scale));
            for (term, factor) in terms {
                match sum.iter_mut().find(|known| known.0 == term) {
                    Some(known) => known.1 = known.1.wrapping_add(factor.wrapping_mul(scale)),
                    None => sum.push((term, factor.wrapping_mul(scale))),
                }
            }
        }
        sum.retain(|term| term.1 != 0);
        sum.sort_unstable();
        match sum[..] {
            [] => self.index(constant),
            [(term, 1)] if constant == 0 => term,
            _ => {
                let (operands, factors) = sum.into_iter().unzip();
                self.intern(Node { kind: Kind::Linear(factors, constant), ty: Ty::I64, operands })
            }
        }
    }

    pub fn sum(&mut self, a: Id, b: Id) -> Id {
        self.linear([(a, 1), (b, 1)], 0)
    }

    pub fn product(&mut self, a: Id, b: Id) -> Id {
        match (self.as_int(a), self.as_int(b)) {
            (Some(factor), _) => self.linear([(b, factor)], 0),
            (_, Some(factor)) => self.linear([(a, factor)], 0),
            _ => self.binary(Binary::Mul, a, b),
        }
    }

    /// The number of elements in a shape.
    pub fn volume(&mut self, shape: &[Id]) -> Id {
        let one = self.index(1);
        shape.iter().fold(one, |all, &size| self.product(all, size))
    }

    /// `id / divisor`, for an index that is not negative and a positive divisor.
    pub fn quotient(&mut self, id: Id, divisor: i64) -> Id {
        if divisor == 1 {
            return id;
        }
        if let Kind::Quotient(inner) = self[id].kind {
            return self.quotient(self[id].operands[0], inner.saturating_mul(divisor));
        }
        // (divisor * whole + rest) / divisor = whole + rest / divisor, provided that rest is not negative.
        let (terms, constant) = self.terms(id);
        let (whole, rest): (Terms, Terms) = terms.into_iter().partition(|term| term.1 % divisor == 0);
        let whole =
            self.linear(whole.into_iter().map(|(term, factor)| (term, factor / divisor)), constant.div_euclid(divisor));
        let rest = self.linear(rest, constant.rem_euclid(divisor));
        let (low, high) = self.range(rest);
        if low.div_euclid(divisor) == high.div_euclid(divisor) {
            return self.linear([(whole, 1)], low.div_euclid(divisor));
        }
        if low < 0 {
            return self.intern(Node { kind: Kind::Quotient(divisor), ty: Ty::I64, operands: Ids::from_slice(&[id]) });
        }
        // (step * coarse + fine) / (step * n) = coarse / n, provided that 0 <= fine < step.
        let (terms, constant) = self.terms(rest);
        let steps = terms.iter().map(|term| term.1).filter(|&step| step > 1 && divisor % step == 0);
        for step in steps.collect::<SmallVec<[i64; 4]>>() {
            let (coarse, fine): (Terms, Terms) = terms.iter().copied().partition(|term| term.1 % step == 0);
            let fine = self.linear(fine, constant % step);
            if self.range(fine).0 >= 0 && self.range(fine).1 < step {
                let coarse =
                    self.linear(coarse.into_iter().map(|(term, factor)| (term, factor / step)), constant / step);
                let part = self.quotient(coarse, divisor / step);
                return self.sum(whole, part);
            }
        }
        let part = self.intern(Node { kind: Kind::Quotient(divisor), ty: Ty::I64, operands: Ids::from_slice(&[rest]) });
        self.sum(whole, part)
    }

    /// Whether divisions nest more than so deep in an index.
    pub fn divides_deeper(&self, id: Id, depth: u32) -> bool {
        let left = match self[id].kind {
            Kind::Quotient(_) | Kind::Binary(Binary::UnsignedDiv) => depth.checked_sub(1),
            Kind::Linear(..) => Some(depth),
            _ => return false,
        };
        left.is_none_or(|left| self[id].operands.iter().any(|&operand| self.divides_deeper(operand, left)))
    }

    /// The position of an element in row-major order.
    pub fn flatten(&mut self, indices: &[Id], shape: &[Id]) -> Id {
        let zero = self.index(0);
        indices.iter().zip(shape).fold(zero, |outer, (&index, &size)| {
            let scaled = self.product(outer, size);
            self.sum(scaled, index)
        })
    }

    /// The indices of the element at a position in row-major order.
    pub fn unflatten(&mut self, mut position: Id, shape: &[Id]) -> Ids {
        let mut indices = Ids::from_elem(position, shape.len());
        for (at, &size) in shape.iter().enumerate().skip(1).rev() {
            let outer = match self.as_int(size) {
                Some(size) => self.quotient(position, size.max(1)),
                None => {
                    let one = self.index(1);
                    let divisor = self.binary(Binary::Max, size, one);
                    self.binary(Binary::UnsignedDiv, position, divisor)
                }
            };
            let scaled = self.product(outer, size);
            indices[at] = self.linear([(position, 1), (scaled, -1)], 0);
            position = outer;
        }
        if let Some(first) = indices.first_mut() {
            *first = position;
        }
        indices
    }

    /// `offset + index * stride` for each dimension.
    pub fn place(&mut self, indices: &[Id], offsets: &[Id], strides: &[Id]) -> Ids {
        let mut placed = |(&index, (&offset, &stride))| {
            let scaled = self.product(index, stride);
            self.sum(offset, scaled)
        };
        indices.iter().zip(offsets.iter().zip(strides)).map(&mut placed).collect()
    }

    pub fn loop_index(&mut self, number: usize, extent: Id) -> Id {
        self.node(Kind::Loop(number as u32, extent), Ty::I64, &[])
    }

    /// An index for each size, numbered from `first`. A size of 1 needs no loop, so its index is 0.
    pub fn loops(&mut self, first: usize, shape: &[Id]) -> Ids {
        let mut numbers = first..;
        let mut index = |&size| match self.as_int(size) {
            Some(1) => self.index(0),
            _ => self.loop_index(numbers.next().unwrap_or_default(), size),
        };
        shape.iter().map(&mut index).collect()
    }

    pub fn is_loop(&self, id: Id) -> bool {
        matches!(self[id].kind, Kind::Loop(..))
    }

    /// The number of iterations of a loop.
    pub fn extent(&self, index: Id) -> Id {
        let Kind::Loop(_, extent) = self[index].kind else { unreachable!("only a loop has an extent") };
        extent
    }

    /// The number of iterations of a loop, or a guess where that is not known until the program runs.
    pub fn trips(&self, index: Id) -> i64 {
        self.estimate(self.extent(index))
    }

    /// Whether the number of trips of a loop is known.
    pub fn is_static(&self, index: Id) -> bool {
        self.as_int(self.extent(index)).is_some()
    }

    pub fn are_static(&self, loops: impl IntoIterator<Item = Id>) -> bool {
        loops.into_iter().all(|index| self.is_static(index))
    }

    pub fn estimate(&self, size: Id) -> i64 {
        self.as_int(size)
            .unwrap_or_else(|| Some(self.range(size).1).filter(|&most| most < MAX_BOUND).unwrap_or(GUESSED_SIZE))
    }

    /// By how much `id` grows with each step of `index`, if that is a constant.
    pub fn stride(&self, id: Id, index: Id) -> Option<i64> {
        let mask = self.depends(index);
        let mut varying = self.terms(id).0.into_iter().filter(|term| self.depends(term.0) & mask != 0);
        varying.try_fold(0, |_, (term, factor)| (term == index).then_some(factor))
    }
}

pub fn gcd(a: i64, b: i64) -> i64 {
    if b == 0 { a } else { gcd(b, a % b) }
}
