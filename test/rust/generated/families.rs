//! The steps that a generated program is made of.

use hlo::ir::attributes::{
    ComparisonDirection, ConvDimensionNumbers, DotDimensionNumbers, GatherDimensionNumbers, ScatterDimensionNumbers,
};
use hlo::ir::builder::{ConvolutionOptions, ReduceWindowOptions, SortOptions};
use hlo::ir::{Builder, Result, Type, Value};

use super::generator::{Generator, Known};

type Step<'c> = fn(&mut Generator<'c>) -> Result<Known<'c>>;

/// The sum, the maximum or the minimum.
fn combine<'c>(op: i64) -> impl Fn(&Builder<'c>, &[Value<'c>]) -> Result<Vec<Value<'c>>> {
    move |b, pair| Ok(vec![[Builder::add, Builder::maximum, Builder::minimum][op as usize](b, pair[0], pair[1])?])
}

fn with(shape: &[i64], axis: usize, size: i64) -> Vec<i64> {
    let mut shape = shape.to_vec();
    shape[axis] = size;
    shape
}

impl<'c> Generator<'c> {
    pub fn step(&mut self) -> Result<()> {
        let steps: [Step<'c>; 22] = [
            Self::elementwise,
            Self::elementwise,
            Self::elementwise,
            Self::elementwise,
            Self::transpose,
            Self::reshape,
            Self::slice,
            Self::pad,
            Self::concatenate,
            Self::update,
            Self::gather,
            Self::scatter,
            Self::reduce,
            Self::normalize,
            Self::arg_extreme,
            Self::window,
            Self::sort,
            Self::dot,
            Self::dot,
            Self::convolution,
            Self::looping,
            Self::branch,
        ];
        let choices = steps.len() - if self.depth < 2 { 0 } else { 2 };
        let made = steps[self.below(choices as i64) as usize](self)?;
        self.pool.push(made);
        Ok(())
    }

    fn axis(&mut self, x: Known<'c>) -> usize {
        self.below(x.shape().len() as i64) as usize
    }

    fn zero(&self) -> Result<Value<'c>> {
        self.b.splat(self.tensor(&[]), 0.0)
    }

    fn elementwise(&mut self) -> Result<Known<'c>> {
        let x = self.pick_tamed()?;
        let (y, choice) = (self.shaped_tamed(x.shape())?.value, self.below(6));
        let (b, x) = (&self.b, x.value);
        let value = match choice {
            0 => b.multiply(x, y)?,
            1 => b.subtract(x, y)?,
            2 => b.select(b.compare(x, y, ComparisonDirection::Lt)?, b.negate(x)?, y)?,
            _ => combine(choice - 3)(b, &[x, y])?[0],
        };
        Ok(Known { value, bound: if choice < 4 { 64.0 } else { 8.0 } })
    }

    fn transpose(&mut self) -> Result<Known<'c>> {
        let x = self.pick()?;
        let order = self.permutation(x.shape().len());
        Ok(x.like(if self.one_in(4) {
            self.b.reverse(x.value, &order[..1])?
        } else {
            self.b.transpose(x.value, &order)?
        }))
    }

    fn reshape(&mut self) -> Result<Known<'c>> {
        let x = self.pick()?;
        let mut shape = vec![x.count()];
        for _ in 0..self.below(4) {
            let divisors: Vec<_> = (1..=shape[0].min(600)).filter(|divisor| shape[0] % divisor == 0).collect();
            let divisor = divisors[self.below(divisors.len() as i64) as usize];
            shape[0] /= divisor;
            shape.push(divisor);
        }
        Ok(x.like(self.b.reshape(x.value, self.tensor(&shape))?))
    }

    fn slice(&mut self) -> Result<Known<'c>> {
        let x = self.pick()?;
        let starts: Vec<_> = x.shape().iter().map(|&size| self.below(size.min(3))).collect();
        let strides: Vec<_> = starts.iter().map(|_| [1, 1, 1, 2, 3, 5][self.below(6) as usize]).collect();
        if self.one_in(2) {
            return Ok(x.like(self.b.slice(x.value, &starts, x.shape(), &strides)?));
        }
        let sizes: Vec<_> = x.shape().iter().zip(&starts).map(|(size, start)| size - start).collect();
        let starts: Vec<_> = starts.iter().map(|&most| self.indices(&[], most + 1)).collect();
        Ok(x.like(self.b.dynamic_slice(x.value, &starts, &sizes)?))
    }

    fn pad(&mut self) -> Result<Known<'c>> {
        let x = self.pick()?;
        let low: Vec<_> = x.shape().iter().map(|&size| self.below(3) - i64::from(size > 1)).collect();
        let (high, interior): (Vec<_>, Vec<_>) = low.iter().map(|_| (self.below(2), i64::from(self.one_in(6)))).unzip();
        let value = if self.one_in(2) { self.b.splat(self.tensor(&[]), 2.0)? } else { self.shaped_tamed(&[])?.value };
        Ok(Known { value: self.b.pad(x.value, value, &low, &high, &interior)?, bound: x.bound.max(8.0) })
    }

    fn concatenate(&mut self) -> Result<Known<'c>> {
        let x = self.pick()?;
        let axis = self.axis(x);
        let size = if self.one_in(2) { x.shape()[axis] } else { self.size(x.shape()[axis]) };
        let y = self.shaped(&with(x.shape(), axis, size))?;
        let parts = &[y.value, x.value, y.value][self.below(2) as usize..];
        Ok(Known { value: self.b.concatenate(parts, axis as i64)?, bound: x.bound.max(y.bound) })
    }

    fn updated(&mut self, x: Known<'c>) -> Result<Known<'c>> {
        let sizes: Vec<_> =
            x.shape().iter().map(|&size| if self.one_in(2) { size } else { 1 + self.below(size) }).collect();
        // Reading the tensor that is updated is what makes an update in place go wrong.
        let y = match self.one_in(2) {
            true => x.like(self.b.slice(x.value, &vec![0; sizes.len()], &sizes, &vec![1; sizes.len()])?),
            false => self.shaped(&sizes)?,
        };
        let mut starts = vec![];
        for (size, part) in x.shape().iter().zip(&sizes) {
            let start = self.indices(&[], size - part + 1);
            starts.push(if self.one_in(2) { start } else { self.b.splat(start.ty(), 1.0)? });
        }
        Ok(Known { value: self.b.dynamic_update_slice(x.value, y.value, &starts)?, bound: x.bound.max(y.bound) })
    }

    fn update(&mut self) -> Result<Known<'c>> {
        let x = self.pick()?;
        self.updated(x)
    }

    /// An axis of `x`, indices along it, and the shape of one slice for each of them.
    fn rows(&mut self, x: Known<'c>) -> (i64, Value<'c>, Vec<i64>) {
        let axis = self.axis(x);
        let count = self.size(self.limit / x.count() * x.shape()[axis]);
        (axis as i64, self.indices(&[count, 1], x.shape()[axis]), with(x.shape(), axis, count))
    }

    fn gather(&mut self) -> Result<Known<'c>> {
        let x = self.pick()?;
        let (axis, indices, shape) = self.rows(x);
        let numbers = GatherDimensionNumbers {
            offset_dims: (0..shape.len() as i64).filter(|&other| other != axis).collect(),
            collapsed_slice_dims: vec![axis],
            start_index_map: vec![axis],
            index_vector_dim: 1,
            ..Default::default()
        };
        Ok(x.like(self.b.gather(x.value, indices, &numbers, &with(&shape, axis as usize, 1))?))
    }

    fn scatter(&mut self) -> Result<Known<'c>> {
        let x = self.pick_tamed()?;
        let (axis, indices, shape) = self.rows(x);
        let numbers = ScatterDimensionNumbers {
            update_window_dims: (0..shape.len() as i64).filter(|&other| other != axis).collect(),
            inserted_window_dims: vec![axis],
            scatter_dims_to_operand_dims: vec![axis],
            index_vector_dim: 1,
            ..Default::default()
        };
        let (updates, op) = (self.shaped_tamed(&shape)?, self.below(3));
        Ok(Known {
            value: self.b.scatter(&[x.value], indices, &[updates.value], &numbers, combine(op))?[0],
            bound: 1e6,
        })
    }

    /// A reduction of `x`, and the axes that it keeps.
    fn reduced(&mut self, x: Known<'c>) -> Result<(Known<'c>, Vec<i64>)> {
        let (axis, op) = (self.axis(x) as i64, self.below(5) % 3);
        let (gone, kept): (Vec<i64>, Vec<i64>) =
            (0..x.shape().len() as i64).partition(|&other| other == axis || self.one_in(4));
        Ok((Known { value: self.b.reduce(&[x.value], &[self.zero()?], &gone, combine(op))?[0], bound: 1e7 }, kept))
    }

    fn reduce(&mut self) -> Result<Known<'c>> {
        let x = self.pick_tamed()?;
        Ok(self.reduced(x)?.0)
    }

    /// The shape of a softmax or a layer norm.
    fn normalize(&mut self) -> Result<Known<'c>> {
        let x = self.pick_tamed()?;
        let (total, kept) = self.reduced(x)?;
        Ok(total.like(self.b.subtract(x.value, self.b.broadcast_in_dim(total.value, &kept, x.value.ty())?)?))
    }

    fn arg_extreme(&mut self) -> Result<Known<'c>> {
        use ComparisonDirection::{Eq, Gt, Lt, Ne};
        let x = self.pick()?;
        let (axis, better) = (self.axis(x) as i64, if self.one_in(2) { Gt } else { Lt });
        let (b, position) = (&self.b, Type::int(self.b.context(), 32));
        let inputs = [x.value, b.iota(axis, Type::tensor(x.shape(), position))?];
        let best =
            b.reduce(&inputs, &[self.zero()?, b.splat(Type::tensor(&[], position), 0.0)?], &[axis], |b, v| {
                let keeps = b.or(b.compare(v[0], v[2], better)?, b.compare(v[0], v[0], Ne)?)?;
                let is_earlier = b.and(b.compare(v[0], v[2], Eq)?, b.compare(v[1], v[3], Lt)?)?;
                Ok(vec![b.select(keeps, v[0], v[2])?, b.select(b.or(keeps, is_earlier)?, v[1], v[3])?])
            })?;
        Ok(Known { value: b.convert(best[1], self.element)?, bound: 1e6 })
    }

    fn window(&mut self) -> Result<Known<'c>> {
        let x = self.pick_tamed()?;
        let (axis, op) = (self.axis(x), self.below(3));
        let (mut sizes, mut strides, mut padding) = (vec![], vec![], vec![]);
        let is_scan = self.one_in(3) && x.count() * x.shape()[axis] < 4 * self.limit;
        for (at, &size) in x.shape().iter().enumerate() {
            let window = if is_scan { if at == axis { size } else { 1 } } else { 1 + self.below(size.min(3)) };
            sizes.push(window);
            strides.push(if is_scan { 1 } else { 1 + self.below(2) });
            padding.push([if is_scan { window - 1 } else { self.below(window) }, 0]);
        }
        let options =
            ReduceWindowOptions { window_strides: Some(&strides), padding: Some(&padding), ..Default::default() };
        Ok(Known {
            value: self.b.reduce_window_with(&[x.value], &[self.zero()?], &sizes, combine(op), options)?[0],
            bound: 1e6,
        })
    }

    fn sort(&mut self) -> Result<Known<'c>> {
        let keys = self.pick()?;
        let (payload, direction) =
            (self.shaped(keys.shape())?, [ComparisonDirection::Lt, ComparisonDirection::Gt][self.below(2) as usize]);
        let options =
            SortOptions { dimension: Some(self.axis(keys) as i64), is_stable: Some(true), ..Default::default() };
        let sorted = self.b.sort_with(
            &[keys.value, payload.value],
            |b, v| Ok(vec![b.compare(v[0], v[1], direction)?]),
            options,
        )?;
        Ok(payload.like(sorted[1]))
    }

    fn dot(&mut self) -> Result<Known<'c>> {
        let x = self.pick_tamed()?;
        let mut shared = self.permutation(x.shape().len());
        shared.truncate(1 + self.below(shared.len() as i64).min(self.below(3)) as usize);
        let (contracted, mut sizes) = (
            1 + self.below(shared.len() as i64) as usize,
            shared.iter().map(|&axis| x.shape()[axis as usize]).collect::<Vec<_>>(),
        );
        let largest = sizes.iter().product::<i64>().max(x.count() / sizes[..contracted].iter().product::<i64>());
        sizes.push(self.size((self.limit / largest).min(20_000_000 / x.count())));
        let places = self.permutation(sizes.len());
        let mut shape = sizes.clone();
        places.iter().zip(sizes).for_each(|(&place, size)| shape[place as usize] = size);
        let numbers = DotDimensionNumbers {
            lhs_contracting_dimensions: shared[..contracted].into(),
            rhs_contracting_dimensions: places[..contracted].into(),
            lhs_batching_dimensions: shared[contracted..].into(),
            rhs_batching_dimensions: places[contracted..shared.len()].into(),
        };
        let y = self.shaped_tamed(&shape)?;
        Ok(Known { value: self.b.dot_general(x.value, y.value, &numbers)?, bound: 1e7 })
    }

    fn convolution(&mut self) -> Result<Known<'c>> {
        let x = self.pick_tamed()?;
        if x.shape().len() < 3 {
            return self.reshape();
        }
        let [input, kernel, output] = [(); 3].map(|()| self.permutation(x.shape().len()));
        let features = x.shape()[input[1] as usize];
        let groups = if self.one_in(3) { features } else { 1 };
        let mut shape = vec![0; kernel.len()];
        shape[kernel[0] as usize] = features / groups;
        shape[kernel[1] as usize] = groups
            * self.size(
                (self.limit / x.count() * features / groups).min(2_000_000 / x.count()).min(self.limit / features),
            );
        let (mut strides, mut padding) = (vec![], vec![]);
        for &axis in &kernel[2..] {
            shape[axis as usize] = if kernel.len() > 4 { 1 + self.below(2) } else { 1 + self.below(3) };
            strides.push(1 + self.below(2));
            padding.push([shape[axis as usize] / 2, (shape[axis as usize] - 1) / 2]);
        }
        let numbers = ConvDimensionNumbers {
            input_batch_dimension: input[0],
            input_feature_dimension: input[1],
            input_spatial_dimensions: input[2..].into(),
            kernel_input_feature_dimension: kernel[0],
            kernel_output_feature_dimension: kernel[1],
            kernel_spatial_dimensions: kernel[2..].into(),
            output_batch_dimension: output[0],
            output_feature_dimension: output[1],
            output_spatial_dimensions: output[2..].into(),
        };
        let weights = self.shaped_tamed(&shape)?;
        let options =
            ConvolutionOptions { window_strides: Some(&strides), padding: Some(&padding), ..Default::default() };
        Ok(Known { value: self.b.convolution_with(x.value, weights.value, &numbers, groups, 1, options)?, bound: 1e7 })
    }

    /// The body of a region: a few steps, then two values of this shape, which may be old, new, updated or the same.
    fn region(&mut self, shape: &[i64], state: &[Value<'c>]) -> Result<Vec<Value<'c>>> {
        let outer = self.pool.len();
        self.depth += 1;
        self.pool.extend(state.iter().map(|&value| Known { value, bound: 8.0 }));
        (0..self.below(4)).try_for_each(|_| self.step())?;
        let mut yielded = vec![];
        for _ in 0..2 {
            let mut next = self.shaped_tamed(shape)?;
            if self.one_in(3) {
                next = self.updated(next)?;
            } else if self.one_in(2) {
                let other = self.shaped_tamed(shape)?;
                next = Known { value: self.b.add(next.value, other.value)?, bound: 16.0 };
            }
            next = self.tamed(next)?;
            self.pool.push(next);
            yielded.push(next.value);
        }
        self.depth -= 1;
        self.pool.truncate(outer);
        Ok(yielded)
    }

    fn both(&mut self, results: &[Value<'c>]) -> Known<'c> {
        self.pool.push(Known { value: results[0], bound: 8.0 });
        Known { value: results[1], bound: 8.0 }
    }

    fn looping(&mut self) -> Result<Known<'c>> {
        let x = self.pick_tamed()?;
        let (y, mut trips) = (self.shaped_tamed(x.shape())?, self.indices(&[], 4));
        let b = self.b.with_flavor(self.b.flavor());
        if self.one_in(2) {
            trips = b.splat(trips.ty(), self.below(4) as f64)?;
        }
        let results = b.while_(
            &[x.value, y.value, b.zeros_like(trips)?],
            |b, state| Ok(vec![b.compare(state[2], trips, ComparisonDirection::Lt)?]),
            |b, state| {
                Ok([self.region(x.shape(), &state[..2])?, vec![b.add(state[2], b.splat(trips.ty(), 1.0)?)?]].concat())
            },
        )?;
        Ok(self.both(&results))
    }

    fn branch(&mut self) -> Result<Known<'c>> {
        let (shape, index, b) = (self.pick()?.shape(), self.indices(&[], 3), self.b.with_flavor(self.b.flavor()));
        let (count, generator) = (2 + self.below(2) as usize, std::cell::RefCell::new(self));
        let results = b.case(index, count, |_, _| generator.borrow_mut().region(shape, &[]))?;
        Ok(generator.into_inner().both(&results))
    }
}
