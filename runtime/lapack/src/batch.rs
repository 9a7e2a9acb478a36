//! Checking a call's signature, and sharing its batch among threads.

use std::mem::take;

use hlo_runtime::{
    CustomCall, Element, ElementType, Error, Result, TensorMut, TensorRef, TensorType, Threads, bail, ensure,
};

/// The most operands or results that a routine has.
const MOST: usize = 6;

/// The element type and the dimensions that a tensor has after the batch.
pub type Slot<'a> = (ElementType, &'a [usize]);

/// LAPACK's status result: 0 on success.
pub const INFO: Slot<'static> = (ElementType::I32, &[]);

pub struct Call<'a, 'o> {
    pub spec: &'a CustomCall,
    pub inputs: &'a [TensorRef<'a>],
    pub outputs: &'a mut [TensorMut<'o>],
    pub threads: &'a Threads,
}

impl Call<'_, '_> {
    /// The last `N` dimensions of an operand.
    pub fn dims<const N: usize>(&self, operand: usize) -> Result<[usize; N]> {
        self.inputs.get(operand).and_then(|input| input.shape().last_chunk().copied()).ok_or_else(|| {
            Error::invalid(format!("`{}` needs an operand {operand} of rank {N} or more", self.spec.target))
        })
    }

    /// An option that is one of the letters in `allowed`.
    pub fn letter(&self, key: &str, allowed: &str) -> Result<char> {
        let code = self.spec.integer(key);
        allowed.chars().find(|&letter| code == Some(letter as i64)).ok_or_else(|| {
            let found = code.map_or("missing".into(), |code| code.to_string());
            let target = &self.spec.target;
            Error::invalid(format!(
                "`{key}` of `{target}` must be the code of a letter in \"{allowed}\", but is {found}"
            ))
        })
    }

    /// Checks the signature, and has `body` work through the batch, whose items cost about `flops` each.
    pub fn run(
        self,
        operands: &[Slot<'_>],
        results: &[Slot<'_>],
        flops: usize,
        body: &(dyn Fn(&Threads, Items<'_>) + Sync),
    ) -> Result<()> {
        let count = self.check(operands, results)?;
        let mut all = Items { count, inputs: Default::default(), outputs: Default::default() };
        for (slot, input) in all.inputs.iter_mut().zip(self.inputs) {
            *slot = (input.bytes().len() / count.max(1), input.bytes());
        }
        for (slot, output) in all.outputs.iter_mut().zip(self.outputs) {
            *slot = (output.bytes_mut().len() / count.max(1), output.bytes_mut());
        }
        if all.outputs.iter().all(|(_, bytes)| bytes.is_empty()) {
            return Ok(());
        }
        // A few large matrices each get the whole pool.
        if count == 1 || (count < self.threads.count() && flops > 1 << 24) {
            body(self.threads, all);
        } else {
            let share = self.threads.share(count, flops / 4 + 100);
            let tasks = (0..count.div_ceil(share)).map(|_| all.split_off(share));
            self.threads.for_each(tasks, |items| body(&Threads::serial(), items));
        }
        Ok(())
    }

    /// Returns the size of the batch.
    fn check(&self, operands: &[Slot<'_>], results: &[Slot<'_>]) -> Result<usize> {
        let (target, first) = (&self.spec.target, self.inputs[0].shape());
        let batch = &first[..first.len().saturating_sub(operands[0].1.len())];
        ensure!(
            (self.inputs.len(), self.outputs.len()) == (operands.len(), results.len()),
            "`{target}` takes {} operands and gives {} results, not {} and {}",
            operands.len(),
            results.len(),
            self.inputs.len(),
            self.outputs.len()
        );
        let check =
            |role, position: usize, tensor: TensorRef<'_>, (element, dims): Slot<'_>, layouts: &[Vec<usize>]| {
                if tensor.element() != element || !tensor.shape().iter().eq(batch.iter().chain(dims)) {
                    let expected = TensorType::new(element, [batch, dims].concat());
                    bail!("{role} {position} of `{target}` must be {expected}, not {}", tensor.ty());
                }
                // In any other layout LAPACK would have read the elements as a different matrix.
                let column_major = (batch.len()..batch.len() + dims.len()).chain((0..batch.len()).rev());
                match layouts.get(position) {
                    Some(layout) if !column_major.clone().eq(layout.iter().copied()) => bail!(
                        "{role} {position} of `{target}` must have the column-major layout {:?}, not {layout:?}",
                        column_major.collect::<Vec<_>>()
                    ),
                    _ => Ok::<_, Error>(()),
                }
            };
        for (position, (&input, &slot)) in self.inputs.iter().zip(operands).enumerate() {
            check("operand", position, input, slot, &self.spec.operand_layouts)?;
        }
        for (position, (output, &slot)) in self.outputs.iter().zip(results).enumerate() {
            check("result", position, output.view(), slot, &self.spec.result_layouts)?;
        }
        Ok(batch.iter().product())
    }
}

/// Consecutive items of a batch. Each tensor is the size of one item in bytes, and the bytes of all of them.
pub struct Items<'a> {
    count: usize,
    inputs: [(usize, &'a [u8]); MOST],
    outputs: [(usize, &'a mut [u8]); MOST],
}

impl<'a> Items<'a> {
    fn split_off(&mut self, count: usize) -> Self {
        let count = count.min(self.count);
        self.count -= count;
        let (inputs, outputs) = (self.inputs.each_mut(), self.outputs.each_mut());
        Self {
            count,
            inputs: inputs.map(|(size, all)| (*size, all.split_off(..*size * count).unwrap_or_default())),
            outputs: outputs.map(|(size, all)| (*size, all.split_off_mut(..*size * count).unwrap_or_default())),
        }
    }

    /// Moves to the next item, if there is one. Every tensor must be taken once for each item, or never.
    pub fn advance(&mut self) -> bool {
        self.count.checked_sub(1).map(|count| self.count = count).is_some()
    }

    /// Takes the current item's part of an operand.
    pub fn input<T: Element>(&mut self, position: usize) -> &'a [T] {
        let (size, all) = &mut self.inputs[position];
        all.split_off(..*size).and_then(T::from_bytes).expect("the signature was checked")
    }

    /// Takes the current item's part of a result.
    pub fn output<T: Element>(&mut self, position: usize) -> &'a mut [T] {
        let (size, all) = &mut self.outputs[position];
        let part;
        (part, *all) = take(all).split_at_mut(*size);
        T::from_bytes_mut(part).expect("the signature was checked")
    }

    /// Sets the current item's `info`.
    pub fn report(&mut self, position: usize, info: usize) {
        self.output(position)[0] = info as i32;
    }
}
