//! A program under construction: its values, what is known of them, and where new ones come from.
//!
//! Engines may sum in any order and approximate math functions. So sums of floats only see small whole numbers, which
//! every order adds exactly, and an approximated value is never used, only returned with its tolerance.

use std::ops::{Deref, DerefMut};

use hlo::ir::attributes::ComparisonDirection;
use hlo::ir::{Attr, Block, Builder, Flavor, Location, Result, Type, Value};
use hlo::{Context, ElementType, Tensor, TensorType};
use hlo_bridge::{InsertionPoint, Op, OwnedOp, PrintOptions, Rewriter};
use hlo_passes::constant::{element_type, mlir_type, to_attr};

use super::chance::{Chance, Data};
use super::compare::Tolerance;

/// The magnitude up to which floats may enter a sum.
pub const TAME: f64 = 8.0;

#[derive(Clone)]
pub struct Program {
    pub text: String,
    pub inputs: Vec<Tensor>,
    /// One for each result.
    pub tolerances: Vec<Tolerance>,
}

/// A value. If `bound` is finite and its elements are floats, they are whole numbers of at most that magnitude.
#[derive(Clone, Copy)]
pub struct Known<'c> {
    pub value: Value<'c>,
    pub bound: f64,
}

/// The magnitude up to which a type holds every whole number.
pub fn exact_range(element: ElementType) -> f64 {
    match element.real().float_format() {
        Some(format) if format.signed => {
            format.decode(format.max_finite()).min(2f64.powi(format.mantissa_bits as i32 + 1))
        }
        Some(_) => -1.0,
        None => f64::INFINITY,
    }
}

impl<'c> Known<'c> {
    pub fn any(value: Value<'c>) -> Self {
        Self { value, bound: f64::INFINITY }
    }

    /// A value that is whole and within `bound`, if its type is wide enough for that.
    pub fn within(value: Value<'c>, bound: f64) -> Self {
        let known = Self::any(value);
        if known.is_inexact() && bound <= exact_range(known.element()) { Self { value, bound } } else { known }
    }

    pub fn element(self) -> ElementType {
        element_type(self.value.ty().element()).unwrap()
    }

    /// Whether its arithmetic rounds.
    pub fn is_inexact(self) -> bool {
        self.element().real().is_float()
    }

    pub fn shape(self) -> &'c [i64] {
        self.value.ty().shape().unwrap()
    }

    pub fn rank(self) -> usize {
        self.shape().len()
    }

    /// The number of elements, or 1 if there are none.
    pub fn count(self) -> i64 {
        self.shape().iter().map(|&size| size.max(1)).product()
    }

    /// Another value that is no larger.
    pub fn like(self, value: Value<'c>) -> Self {
        Self::within(value, self.bound)
    }

    /// A value made of the elements of this one and of `other`.
    pub fn mixed(self, other: Self, value: Value<'c>) -> Self {
        Self::within(value, self.bound.max(other.bound))
    }
}

pub struct Generator<'c> {
    pub b: Builder<'c>,
    /// Where other functions go, before `main`.
    pub module: Block<'c>,
    pub pool: Vec<Known<'c>>,
    /// The most elements in a tensor.
    pub limit: i64,
    /// The number of regions around the insertion point.
    pub depth: usize,
    /// Keep to what XLA computes as the specification says: no subnormals, no narrow types, no exact rounding.
    pub portable: bool,
    /// Whether tensors may have no elements. A step may then be refused, and is left out.
    pub has_empties: bool,
    /// The types that most values have, so that they meet.
    favourites: Vec<ElementType>,
    approximated: Vec<(Value<'c>, Tolerance)>,
    chance: Chance,
    entry: Block<'c>,
    inputs: Vec<Tensor>,
}

impl Deref for Generator<'_> {
    type Target = Chance;

    fn deref(&self) -> &Chance {
        &self.chance
    }
}

impl DerefMut for Generator<'_> {
    fn deref_mut(&mut self) -> &mut Chance {
        &mut self.chance
    }
}

/// Gives a function the type of its arguments and of what it returns.
pub fn retype(function: Op<'_>) {
    let block = function.region(0).block();
    let [inputs, results] = [block.arguments().collect(), block.yielded()]
        .map(|values: Vec<_>| values.into_iter().map(Value::ty).collect::<Vec<_>>());
    let ty = Attr::of_type(Type::function(function.context(), &inputs, &results));
    Rewriter::new(function.context()).set_attr(function, "function_type", ty);
}

pub fn generate(context: &Context, seed: u64, portable: bool) -> Program {
    let handle = hlo_bridge::Context::from(context.as_melior());
    let (module, rewriter) = (OwnedOp::module(Location::unknown(handle)), Rewriter::new(handle));
    rewriter.set_insertion_point(InsertionPoint::start(module.region(0).block()));
    let (mut chance, mut inputs, mut tolerances) = (Chance::new(seed), vec![], vec![]);
    let limit = chance.among(&[6, 12, 12, 40, 40, 40, 40, 200, 200, 200, 2000, 2000, 2000, 30_000]);
    let limit = if chance.one_in(60) { 300_000 } else { limit };
    let built = Builder::new(&rewriter, Flavor::Stablehlo).function("main", &[], |b, _| {
        let InsertionPoint::End(entry) = b.insertion_point() else { panic!("a function starts empty") };
        let has_empties = chance.one_in(10);
        let (pool, favourites, approximated) = Default::default();
        let b = b.clone();
        let mut g = Generator {
            b,
            module: module.region(0).block(),
            pool,
            limit,
            depth: 0,
            portable,
            has_empties,
            favourites,
            approximated,
            chance,
            entry,
            inputs: vec![],
        };
        g.favourites = (0..=g.below(2)).map(|_| g.any_element()).collect();
        let count = if g.one_in(25) { 14 } else { 1 + g.below(5) };
        g.steps(count)?;
        let mut results: Vec<_> = g.pool.iter().map(|known| (known.value, Tolerance::Exact)).collect();
        results.retain(|(value, _)| !value.is_used() || g.chance.one_in(12));
        results.extend(g.approximated);
        let values;
        (inputs, (values, tolerances)) = (g.inputs, results.into_iter().unzip());
        Ok(values)
    });
    retype(built.unwrap_or_else(|error| panic!("seed {seed} made an invalid op: {error}")));
    Program { text: module.text(PrintOptions::default()), inputs, tolerances }
}

impl<'c> Generator<'c> {
    fn any_element(&mut self) -> ElementType {
        use ElementType::*;
        match self.below(8) {
            0..2 => F32,
            2 => I32,
            3..5 => self.among(&[F64, I64, U32, U8, I8, Bool, Complex64]),
            _ if self.portable => self.among(&[F32, F64, I8, I16, I64, U8, U16, U32, U64, Complex128]),
            5 => self.among(&[F16, BF16]),
            _ => self.among(ElementType::ALL),
        }
    }

    /// An element type that is `wanted`.
    pub fn element(&mut self, wanted: fn(ElementType) -> bool) -> ElementType {
        let favourite = self.chance.among(&self.favourites);
        if wanted(favourite) && !self.one_in(6) {
            return favourite;
        }
        std::iter::repeat_with(|| self.any_element()).find(|&element| wanted(element)).unwrap()
    }

    pub fn mlir(&self, element: ElementType) -> Type<'c> {
        mlir_type(self.b.context(), element)
    }

    pub fn ty(&self, shape: &[i64], element: ElementType) -> Type<'c> {
        Type::tensor(shape, self.mlir(element))
    }

    pub fn splat(&self, shape: &[i64], element: ElementType, number: f64) -> Result<Known<'c>> {
        let bound = if number.fract() == 0.0 { number.abs() } else { f64::INFINITY };
        Ok(Known::within(self.b.splat(self.ty(shape, element), number)?, bound))
    }

    /// A constant integer with the low bits of `bits`.
    pub fn integer(&self, element: ElementType, bits: u64) -> Result<Value<'c>> {
        let bytes = (bits & u64::MAX >> (64 - element.bits())).to_le_bytes();
        let tensor = Tensor::from_bytes(TensorType::new(element, []), &bytes[..element.bytes()]).unwrap();
        self.b.constant(to_attr(tensor.view(), self.ty(&[], element)))
    }

    pub fn axis(&mut self, x: Known<'c>) -> usize {
        self.below(x.rank() as i64) as usize
    }

    /// Returns a value that the engines compute only approximately, unless it is inside a region.
    pub fn approximate(&mut self, value: Value<'c>, tolerance: Tolerance) {
        if self.depth == 0 {
            self.approximated.push((value, tolerance));
        }
    }

    /// A new argument, constant or splat.
    pub fn fresh(&mut self, shape: &[i64], element: ElementType, data: Data) -> Result<Known<'c>> {
        let data = match data {
            Data::Edges | Data::Cluster if self.portable && element.real().is_float() => SMALL,
            Data::Edges if self.one_in(6) => Data::Cluster,
            _ => data,
        };
        let sizes: Vec<_> = shape.iter().map(|&size| size as usize).collect();
        let (own, ty, form) = (TensorType::new(element, sizes), self.ty(shape, element), self.below(6));
        let tensor = self.tensor(own, data, if form == 0 { 1 } else { 4099 });
        let value = if form == 0 || form == 1 && tensor.element_count() < 300 {
            self.b.constant(to_attr(tensor.view(), ty))?
        } else {
            self.argument(tensor, ty)
        };
        Ok(match data {
            Data::Whole(low, high) => Known::within(value, high.max(-low) as f64),
            Data::Edges | Data::Cluster => Known::any(value),
        })
    }

    pub fn argument(&mut self, tensor: Tensor, ty: Type<'c>) -> Value<'c> {
        self.inputs.push(tensor);
        self.b.add_argument(self.entry, ty)
    }

    /// Indices that are mostly within `0..size`.
    pub fn indices(&mut self, shape: &[i64], element: ElementType, size: i64) -> Result<Value<'c>> {
        let data = if self.one_in(8) && !self.portable { Data::Edges } else { Data::Whole(-1, size + 1) };
        let data = if self.portable && element.is_unsigned() { Data::Whole(0, size + 1) } else { data };
        Ok(self.fresh(shape, element, data)?.value)
    }

    pub fn index_element(&mut self) -> ElementType {
        use ElementType::*;
        if self.portable { self.among(&[I32, I64, U32]) } else { self.among(&[I32, I32, I32, I64, U32, U64, I8, U8]) }
    }

    /// A value of this type: one that exists, a broadcast, an iota, a number that rules look for, or a new one.
    pub fn shaped(&mut self, shape: &[i64], element: ElementType) -> Result<Known<'c>> {
        let ty = self.ty(shape, element);
        let alike: Vec<_> = self.pool.iter().copied().filter(|known| known.value.ty() == ty).collect();
        if !alike.is_empty() && self.one_in(2) {
            return Ok(self.among(&alike));
        }
        let rank = shape.len() as i64;
        match self.below(10) {
            0..2 if rank > 0 => {
                let count = self.below(rank) as usize;
                let kept = self.subset(count, shape.len());
                let part = self.shaped(&kept.iter().map(|&axis| shape[axis as usize]).collect::<Vec<_>>(), element)?;
                Ok(part.like(self.b.broadcast_in_dim(part.value, &kept, ty)?))
            }
            2 if rank > 0 && !element.is_bool() => {
                let axis = self.below(rank);
                Ok(Known::within(self.b.iota(axis, ty)?, shape[axis as usize] as f64))
            }
            3 | 4 => {
                let number = self.among(&[0.0, 0.0, 1.0, 1.0, -1.0, 2.0, -0.0, 0.5]);
                self.splat(shape, element, number)
            }
            5..8 => self.fresh(shape, element, Data::Edges),
            _ => self.fresh(shape, element, SMALL),
        }
    }

    pub fn new_shape(&mut self, rank: usize) -> Vec<i64> {
        let (mut shape, mut room) = (vec![], self.limit);
        for _ in 0..rank {
            let size = self.size(room);
            room /= size;
            let at = self.below(shape.len() as i64 + 1);
            shape.insert(at as usize, if self.has_empties && self.one_in(5) { 0 } else { size });
        }
        shape
    }

    /// A value of at least this rank whose elements are `wanted`, most often a recent one.
    pub fn pick_as(&mut self, rank: usize, wanted: fn(ElementType) -> bool) -> Result<Known<'c>> {
        let fits = |known: &Known| known.rank() >= rank && known.rank() < 6 && known.count() <= self.limit;
        let fitting: Vec<_> = self.pool.iter().copied().filter(fits).collect();
        if let Some(&last) = fitting.last().filter(|_| !self.one_in(8)) {
            let known = if self.one_in(3) { self.among(&fitting) } else { last };
            if wanted(known.element()) {
                return Ok(known);
            }
            let element = self.element(wanted);
            return self.converted(known, element);
        }
        let rank = rank.max(self.among(&[0, 1, 1, 2, 2, 2, 3, 3, 4]));
        let (shape, element) = (self.new_shape(rank), self.element(wanted));
        let data = self.among(&[Data::Edges, Data::Edges, SMALL]);
        if self.one_in(3) { self.shaped(&shape, element) } else { self.fresh(&shape, element, data) }
    }

    pub fn pick(&mut self, rank: usize) -> Result<Known<'c>> {
        self.pick_as(rank, |_| true)
    }

    pub fn converted(&mut self, x: Known<'c>, element: ElementType) -> Result<Known<'c>> {
        // XLA leaves a float that is out of an integer's range to the processor.
        let x = if self.portable && element.is_integer() { self.natural(x)? } else { x };
        Ok(x.like(self.b.convert(x.value, self.mlir(element))?))
    }

    /// The low bits of a float's whole part.
    fn natural(&mut self, x: Known<'c>) -> Result<Known<'c>> {
        if !x.is_inexact() {
            return Ok(x);
        }
        let b = &self.b;
        let low = |part: Value<'c>| {
            let integer = b.convert(part, self.mlir(ElementType::I32))?;
            b.convert(b.and(integer, b.splat(integer.ty(), 3.0)?)?, part.ty().element())
        };
        let value = match x.element().is_complex() {
            true => b.complex(low(b.real(x.value)?)?, low(b.imag(x.value)?)?)?,
            false => low(x.value)?,
        };
        Ok(Known::within(value, 3.0))
    }

    /// The value, or a small one made from it if sums of it might round.
    pub fn tamed(&mut self, x: Known<'c>) -> Result<Known<'c>> {
        if x.bound <= TAME { Ok(x) } else { self.natural(x) }
    }

    /// The value without NaNs that arithmetic made, whose sign and payload are open.
    pub fn settled(&mut self, x: Known<'c>) -> Result<Known<'c>> {
        if self.portable {
            return self.natural(x);
        }
        if x.value.op().is_none() && x.value.block() == Some(self.entry) { Ok(x) } else { self.without_nan(x) }
    }

    pub fn without_nan(&mut self, x: Known<'c>) -> Result<Known<'c>> {
        if !x.is_inexact() || x.bound.is_finite() {
            return Ok(x);
        }
        let is_nan = self.b.compare(x.value, x.value, ComparisonDirection::Ne)?;
        Ok(Known::any(self.b.select(is_nan, self.b.splat(x.value.ty(), 1.0)?, x.value)?))
    }

    pub fn pick_tamed(&mut self, rank: usize, wanted: fn(ElementType) -> bool) -> Result<Known<'c>> {
        let known = self.pick_as(rank, wanted)?;
        self.tamed(known)
    }

    pub fn shaped_tamed(&mut self, shape: &[i64], element: ElementType) -> Result<Known<'c>> {
        let known = self.shaped(shape, element)?;
        self.tamed(known)
    }

    pub fn keep(&mut self, known: Known<'c>) -> Result<()> {
        self.pool.push(known);
        Ok(())
    }
}

pub const SMALL: Data = Data::Whole(-3, 4);
