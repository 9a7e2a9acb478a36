use hlo::ElementType;
use hlo::ir::Result;

use super::{Step, with};
use crate::generated::generator::{Generator, Known};

pub const STEPS: &[Step] =
    &[transpose, transpose, reverse, reshape, reshape, broadcast, slice, slice, pad, concatenate, dimension_size];

fn transpose(g: &mut Generator<'_>) -> Result<()> {
    let x = g.pick(1)?;
    let order = g.permutation(x.rank());
    g.keep(x.like(g.b.transpose(x.value, &order)?))
}

fn reverse(g: &mut Generator<'_>) -> Result<()> {
    let x = g.pick(1)?;
    let mut axes = g.permutation(x.rank());
    axes.truncate(g.below(3) as usize);
    g.keep(x.like(g.b.reverse(x.value, &axes)?))
}

fn reshape(g: &mut Generator<'_>) -> Result<()> {
    let x = g.pick(0)?;
    let mut shape = vec![x.shape().iter().product::<i64>()];
    if g.one_in(3) {
        shape = x.shape().iter().copied().filter(|&size| size != 1).collect();
        for _ in 0..g.below(3) {
            shape.insert(g.below(shape.len() as i64 + 1) as usize, 1);
        }
    } else {
        for _ in 0..g.below(4) {
            let divisors: Vec<_> = (1..=shape[0].clamp(3, 600)).filter(|divisor| shape[0] % divisor == 0).collect();
            let divisor = g.among(&divisors);
            shape[0] /= divisor;
            shape.push(divisor);
        }
    }
    g.keep(x.like(g.b.reshape(x.value, g.ty(&shape, x.element()))?))
}

fn broadcast(g: &mut Generator<'_>) -> Result<()> {
    let x = g.pick(0)?;
    let (mut sizes, mut room) = (x.shape().to_vec(), 2 * g.limit / x.count());
    sizes.extend(vec![1; g.below(3) as usize]);
    let is_prefix = g.one_in(5);
    for size in sizes.iter_mut().skip(if is_prefix { x.rank() } else { 0 }).filter(|size| **size == 1) {
        *size = g.size(room);
        room /= *size;
    }
    if is_prefix {
        return g.keep(x.like(g.b.broadcast(x.value, &sizes[x.rank()..])?));
    }
    let (mut places, mut shape) = (g.permutation(sizes.len()), sizes.clone());
    if g.one_in(2) {
        places[..x.rank()].sort_unstable();
    }
    places.iter().zip(sizes).for_each(|(&place, size)| shape[place as usize] = size);
    g.keep(x.like(g.b.broadcast_in_dim(x.value, &places[..x.rank()], g.ty(&shape, x.element()))?))
}

fn slice(g: &mut Generator<'_>) -> Result<()> {
    let x = g.pick(1)?;
    let (mut starts, mut limits, mut strides) = (vec![], vec![], vec![]);
    for &size in x.shape() {
        let [start, cut] = [(); 2].map(|()| g.among(&[0, 0, 1, 2, size / 2, size]));
        let least = i64::from(!g.has_empties).min(size);
        let start = start.min(size - least);
        starts.push(start);
        limits.push((size - cut).max(start + least));
        strides.push(g.among(&[1, 1, 1, 1, 1, 2, 3, 5]));
    }
    g.keep(x.like(g.b.slice(x.value, &starts, &limits, &strides)?))
}

fn pad(g: &mut Generator<'_>) -> Result<()> {
    let x = g.pick(1)?;
    let (mut low, mut high, mut interior) = (vec![], vec![], vec![]);
    let most = g.among(&[0, 2, 2, 2]);
    for &size in x.shape() {
        let spare = (size - i64::from(!g.has_empties)).max(0);
        let before = g.among(&[0, 0, 1, 2, -1, -2]).clamp(-spare, most);
        low.push(before);
        high.push(g.among(&[0, 0, 1, 2, -1]).clamp(-(spare + before).min(spare), most));
        interior.push(g.among(&[0, 0, 0, 0, 0, 1, 2]).min(most));
    }
    let filler = g.shaped(&[], x.element())?;
    let mut value = g.b.pad(x.value, filler.value, &low, &high, &interior)?;
    if g.one_in(6) {
        let [low, high] = [high, low].map(|amounts| amounts.into_iter().map(i64::abs).collect::<Vec<_>>());
        value = g.b.pad(value, filler.value, &low, &high, &vec![0; x.rank()])?;
    }
    g.keep(x.mixed(filler, value))
}

fn concatenate(g: &mut Generator<'_>) -> Result<()> {
    let x = g.pick(1)?;
    let (axis, mut parts, mut bound) = (g.axis(x), vec![x.value], x.bound);
    for _ in 0..g.among(&[0, 1, 1, 1, 2, 5]) {
        let size = if g.one_in(2) { x.shape()[axis] } else { g.size(x.shape()[axis]) };
        let size = if g.has_empties && g.one_in(2) { 0 } else { size };
        let part = g.shaped(&with(x.shape(), axis, size), x.element())?;
        parts.insert(g.below(parts.len() as i64 + 1) as usize, part.value);
        bound = bound.max(part.bound);
    }
    g.keep(Known::within(g.b.concatenate(&parts, axis as i64)?, bound))
}

fn dimension_size(g: &mut Generator<'_>) -> Result<()> {
    let x = g.pick(1)?;
    let axis = g.axis(x);
    g.keep(Known::any(g.b.get_dimension_size(x.value, axis as i64)?))?;
    if g.one_in(3) && !g.portable {
        let size = g.splat(&[], ElementType::I32, x.shape()[axis] as f64)?;
        let set = g.b.start(hlo::ir::Kind::SetDimensionSize).operands(&[x.value]).operands(&[size.value]);
        let op = set.attribute("dimension", &(axis as i64)).result_types(&[x.value.ty()]).build()?;
        g.keep(x.like(op.result(0)))?;
    }
    g.keep(x)
}
