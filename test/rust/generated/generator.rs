//! The state of a program under construction: its values, its arguments and its source of chance.

use hlo::ir::{Attr, Block, Builder, Flavor, Location, Result, Type, Value};
use hlo::{Context, ElementType, Tensor, TensorType};
use hlo_bridge::{InsertionPoint, OwnedOp, PrintOptions, Rewriter};
use hlo_runtime::random::SplitMix;

/// Sizes on both sides of the widths of vectors and tiles, and of the thresholds for packing, splitting and threads.
const SIZES: [i64; 26] =
    [1, 1, 2, 2, 3, 3, 4, 5, 6, 7, 8, 9, 12, 16, 17, 24, 25, 32, 33, 64, 65, 100, 128, 257, 520, 9001];
const ELEMENTS: [ElementType; 8] = {
    use ElementType::{F32, F64, I8, I16, I32, I64};
    [F32, F32, F32, F64, I32, I64, I16, I8]
};

pub struct Program {
    pub text: String,
    pub inputs: Vec<Tensor>,
}

/// A value, and a bound on its magnitude.
#[derive(Clone, Copy)]
pub struct Known<'c> {
    pub value: Value<'c>,
    pub bound: f64,
}

impl<'c> Known<'c> {
    pub fn shape(self) -> &'c [i64] {
        self.value.ty().shape().unwrap()
    }

    pub fn count(self) -> i64 {
        self.shape().iter().product()
    }

    /// Another value that is no larger.
    pub fn like(self, value: Value<'c>) -> Self {
        Self { value, ..self }
    }
}

pub struct Generator<'c> {
    pub b: Builder<'c>,
    pub element: Type<'c>,
    pub pool: Vec<Known<'c>>,
    /// The most elements in a tensor.
    pub limit: i64,
    /// The number of regions around the insertion point.
    pub depth: usize,
    chance: SplitMix,
    entry: Block<'c>,
    inputs: Vec<Tensor>,
}

pub fn generate(context: &Context, seed: u64, steps: usize) -> Program {
    let handle = hlo_bridge::Context::from(context.as_melior());
    handle.load_dialect("stablehlo");
    let (module, rewriter, mut chance) =
        (OwnedOp::module(Location::unknown(handle)), Rewriter::new(handle), SplitMix(seed));
    rewriter.set_insertion_point(InsertionPoint::start(module.region(0).block()));
    let element = hlo_passes::constant::mlir_type(handle, ELEMENTS[chance.next_bits() as usize % ELEMENTS.len()]);
    let limit = [40, 2000, 40_000, 300_000][chance.next_bits() as usize % 4];
    let mut inputs = vec![];
    let built = Builder::new(&rewriter, Flavor::Stablehlo).function("main", &[], |b, _| {
        let InsertionPoint::End(entry) = b.insertion_point() else { panic!("a function starts empty") };
        let b = b.with_flavor(Flavor::Stablehlo);
        let mut generator = Generator { b, element, pool: vec![], limit, depth: 0, chance, entry, inputs: vec![] };
        (0..steps).try_for_each(|_| generator.step())?;
        let mut results: Vec<_> = generator.pool.iter().map(|known| known.value).collect();
        results.retain(|value| !value.is_used() || generator.one_in(12));
        inputs = generator.inputs;
        Ok(results)
    });
    built.unwrap_or_else(|error| panic!("seed {seed} made an invalid op: {error}"));
    let function = module.children().next().unwrap();
    let block = function.region(0).block();
    let types = [block.arguments().collect(), block.yielded()]
        .map(|values: Vec<_>| values.into_iter().map(Value::ty).collect::<Vec<_>>());
    rewriter.set_attr(function, "function_type", Attr::of_type(Type::function(handle, &types[0], &types[1])));
    Program { text: module.text(PrintOptions::default()), inputs }
}

impl<'c> Generator<'c> {
    pub fn below(&mut self, end: i64) -> i64 {
        (self.chance.next_bits() % end as u64) as i64
    }

    pub fn one_in(&mut self, odds: i64) -> bool {
        self.below(odds) == 0
    }

    pub fn permutation(&mut self, count: usize) -> Vec<i64> {
        let mut order: Vec<i64> = (0..count as i64).collect();
        (1..count).for_each(|at| order.swap(at, self.below(at as i64 + 1) as usize));
        order
    }

    pub fn size(&mut self, most: i64) -> i64 {
        let count = SIZES.iter().filter(|&&size| size <= most.max(1)).count() as i64;
        SIZES[self.below(count).max(self.below(count)) as usize]
    }

    pub fn tensor(&self, shape: &[i64]) -> Type<'c> {
        Type::tensor(shape, self.element)
    }

    /// A new argument with values in `low..high`.
    pub fn argument(&mut self, ty: Type<'c>, low: i64, high: i64) -> Value<'c> {
        let own: TensorType = hlo_passes::constant::tensor_type(ty).unwrap();
        let (element, mut bytes) = (own.element, vec![]);
        for _ in 0..own.element_count() {
            let number = low + self.below(high - low);
            let bits = element.float_format().map_or(number as u64, |format| format.encode(number as f64));
            bytes.extend(&bits.to_le_bytes()[..element.bytes()]);
        }
        self.inputs.push(Tensor::from_bytes(own, &bytes).unwrap());
        self.b.add_argument(self.entry, ty)
    }

    /// Indices that are mostly within `0..size`.
    pub fn indices(&mut self, shape: &[i64], size: i64) -> Value<'c> {
        self.argument(Type::tensor(shape, Type::int(self.b.context(), 32)), -1, size + 1)
    }

    /// A value of this shape: one that exists, a broadcast, an iota, or a new argument.
    pub fn shaped(&mut self, shape: &[i64]) -> Result<Known<'c>> {
        let alike: Vec<_> = self.pool.iter().copied().filter(|known| known.shape() == shape).collect();
        if !alike.is_empty() && !self.one_in(4) {
            return Ok(alike[self.below(alike.len() as i64) as usize]);
        }
        let ty = self.tensor(shape);
        match self.below(8) {
            0..2 if !shape.is_empty() => {
                let kept: Vec<i64> = (0..shape.len() as i64).filter(|_| self.one_in(2)).take(shape.len() - 1).collect();
                let part = self.shaped(&kept.iter().map(|&axis| shape[axis as usize]).collect::<Vec<_>>())?;
                Ok(part.like(self.b.broadcast_in_dim(part.value, &kept, ty)?))
            }
            2 if shape.last().is_some_and(|&size| size < 128) => {
                Ok(Known { value: self.b.iota(shape.len() as i64 - 1, ty)?, bound: 128.0 })
            }
            _ => Ok(Known { value: self.argument(ty, -3, 4), bound: 3.0 }),
        }
    }

    /// A value of at least rank 1, most often a recent one.
    pub fn pick(&mut self) -> Result<Known<'c>> {
        let ranked: Vec<_> = self
            .pool
            .iter()
            .copied()
            .filter(|known| !known.shape().is_empty() && known.count() <= self.limit)
            .collect();
        if !ranked.is_empty() && !self.one_in(10) {
            let count = ranked.len() as i64;
            return Ok(ranked[if self.one_in(2) { count - 1 } else { self.below(count) } as usize]);
        }
        let mut shape = vec![];
        for _ in 0..=self.below(4) {
            let size = self.size(self.limit / shape.iter().product::<i64>());
            let at = self.below(shape.len() as i64 + 1);
            shape.insert(at as usize, size);
        }
        self.shaped(&shape)
    }

    /// The value, or its low bits if a float might be too large for the arithmetic ahead to be exact.
    pub fn tamed(&mut self, known: Known<'c>) -> Result<Known<'c>> {
        if known.bound <= 8.0 || !self.element.is_float() {
            return Ok(known);
        }
        let b = &self.b;
        let integer = b.convert(known.value, Type::int(b.context(), 32))?;
        let low = b.and(integer, b.splat(integer.ty(), 7.0)?)?;
        Ok(Known { value: b.convert(low, self.element)?, bound: 7.0 })
    }

    pub fn pick_tamed(&mut self) -> Result<Known<'c>> {
        let known = self.pick()?;
        self.tamed(known)
    }

    pub fn shaped_tamed(&mut self, shape: &[i64]) -> Result<Known<'c>> {
        let known = self.shaped(shape)?;
        self.tamed(known)
    }
}
