//! What rules and fast paths look for, and chance alone would seldom make. Many are near misses.

use hlo::ElementType::{self, *};
use hlo::ir::attributes::{DotDimensionNumbers, GatherDimensionNumbers, ScatterDimensionNumbers};
use hlo::ir::{Attr, Flavor, Kind, Result};

use super::elementwise::DIRECTIONS;
use super::{Step, others, with};
use crate::generated::chance::Data;
use crate::generated::generator::{Generator, Known};

pub const STEPS: &[Step] = &[
    algebra,
    algebra,
    algebra,
    constants,
    parts,
    booleans,
    rejoin,
    one_slice,
    overwrite,
    outer_reducer,
    cut_of,
    cut_of,
    repeated,
    repeated,
    moved_dot,
    rare,
];

fn algebra(g: &mut Generator<'_>) -> Result<()> {
    let x = g.pick_as(0, |element| !element.is_bool())?;
    let y = g.shaped(x.shape(), x.element())?;
    let (choice, b, x, y) = (g.below(8), &g.b, x.value, y.value);
    let value = match choice {
        0 => b.add(x, b.negate(y)?)?,
        1 => b.add(b.negate(y)?, x)?,
        2 => b.subtract(x, b.negate(y)?)?,
        3 => b.subtract(b.zeros_like(x)?, x)?,
        4 => b.add(b.subtract(x, y)?, y)?,
        5 => b.subtract(b.add(x, y)?, y)?,
        6 => b.subtract(b.add(y, x)?, y)?,
        _ => b.negate(b.negate(x)?)?,
    };
    g.keep(Known::any(value))
}

fn constants(g: &mut Generator<'_>) -> Result<()> {
    let x = g.pick_as(0, |element| element.is_integer() || element.is_float())?;
    if g.portable && x.is_inexact() {
        return Ok(());
    }
    let [first, second] = [(); 2].map(|()| g.among(&[-1.0, 0.0, 1.0, 2.0, 3.0, 4.0, 0.25, 7.0, 128.0]));
    let (first, second) =
        (g.splat(x.shape(), x.element(), first)?.value, g.splat(x.shape(), x.element(), second)?.value);
    let (choice, b) = (g.below(8), &g.b);
    let value = match choice {
        0 => b.add(b.add(x.value, first)?, second)?,
        1 => b.multiply(second, b.multiply(x.value, first)?)?,
        2 => b.divide(x.value, first)?,
        3 => b.remainder(x.value, first)?,
        5 if x.element().is_integer() => b.xor(x.value, b.splat(first.ty(), -1.0)?)?,
        6 => b.remainder(x.value, b.splat(first.ty(), 1.0)?)?,
        4 => b.maximum(b.minimum(x.value, first)?, second)?,
        _ => b.add(x.value, b.chlo_constant_like(x.value, one(g, x.element()))?)?,
    };
    g.keep(Known::any(value))
}

fn one<'c>(g: &Generator<'c>, element: ElementType) -> Attr<'c> {
    if element.is_float() { Attr::float(g.mlir(element), 1.0) } else { Attr::integer(g.mlir(element), 1) }
}

fn parts(g: &mut Generator<'_>) -> Result<()> {
    let z = g.pick_as(0, ElementType::is_complex)?;
    let (real, imaginary) = (g.b.real(z.value)?, g.b.imag(z.value)?);
    let joined = if g.one_in(2) { g.b.complex(real, imaginary)? } else { g.b.complex(imaginary, real)? };
    let value = g.among(&[0, 1, 2]);
    g.keep(z.like([joined, g.b.real(joined)?, g.b.imag(joined)?][value]))
}

fn booleans(g: &mut Generator<'_>) -> Result<()> {
    let p = g.pick_as(0, ElementType::is_bool)?;
    let [first, second] = [(); 2].map(|()| g.below(2) as f64);
    let (first, second) = (g.splat(p.shape(), Bool, first)?.value, g.splat(p.shape(), Bool, second)?.value);
    let direction = g.among(&DIRECTIONS);
    let value = if g.one_in(2) { g.b.select(p.value, first, second)? } else { g.b.compare(p.value, first, direction)? };
    g.keep(Known::any(value))
}

/// Two ops in a row that may be one, or none.
fn repeated(g: &mut Generator<'_>) -> Result<()> {
    let mut x = g.pick_as(0, |element| element.is_integer() || element.is_float())?;
    for _ in 0..2 {
        let is_signed = !x.element().is_unsigned();
        let kind = match g.below(3) {
            0 if x.is_inexact() => g.among(&[Kind::Floor, Kind::Ceil, Kind::RoundNearestAfz, Kind::RoundNearestEven]),
            1 if is_signed => g.among(&[Kind::Abs, Kind::Negate]),
            _ => {
                // The same width with the other sign, or the next wider one.
                let (bits, signed) = (x.element().bits() << g.below(2), g.one_in(2));
                let element = ElementType::integer(bits, signed).filter(|_| x.element().is_integer());
                let element =
                    element.unwrap_or_else(|| g.element(|element| !element.is_complex() && !element.is_bool()));
                x = g.converted(x, element)?;
                continue;
            }
        };
        x = x.like(g.b.start(kind).operands(&[x.value]).build()?.result(0));
    }
    g.keep(x)
}

fn moved_dot(g: &mut Generator<'_>) -> Result<()> {
    let (element, shape) = (g.among(&[F32, I32]), [(); 3].map(|()| g.size(5)));
    let mut operand = || {
        let (order, x) = (g.permutation(3), g.shaped_tamed(&shape, element)?);
        let place = |axis| order.iter().position(|&from| from == axis).unwrap() as i64;
        Ok((g.b.transpose(x.value, &order)?, place(0), place(1)))
    };
    let ((x, x_batch, x_sum), (y, y_batch, y_sum)) = (operand()?, operand()?);
    let batched = g.below(2) as usize;
    let numbers = DotDimensionNumbers {
        lhs_batching_dimensions: vec![x_batch; batched],
        rhs_batching_dimensions: vec![y_batch; batched],
        lhs_contracting_dimensions: vec![x_sum],
        rhs_contracting_dimensions: vec![y_sum],
    };
    g.keep(Known::any(g.b.dot_general(x, y, &numbers)?))
}

/// Ops that exporters seldom write.
fn rare(g: &mut Generator<'_>) -> Result<()> {
    let x = g.pick_tamed(1, |element| matches!(element, F32 | I32))?;
    let (choice, b, ty) = (if g.portable { 0 } else { g.below(6) }, &g.b, x.value.ty());
    let value = match choice {
        0 => {
            b.while_(&[x.value], |b, _| Ok(vec![b.splat(g.ty(&[], Bool), 0.0)?]), |b, v| Ok(vec![b.negate(v[0])?]))?[0]
        }
        1 => b.copy(x.value)?,
        2 => b.add_dependency(
            x.value,
            b.with_flavor(Flavor::Mhlo).after_all(&[b.with_flavor(Flavor::Mhlo).create_token()?])?,
        )?,
        3 => {
            let letters = &"abcde"[..x.rank()];
            b.unary_einsum(x.value, &format!("{letters}->{}", &letters[1..]), ty.with_shape(&x.shape()[1..]))?
        }
        4 => b.bitcast(x.value, ty)?,
        _ => {
            let sizes = b.integers(x.shape())?;
            b.dynamic_broadcast_in_dim(b.dynamic_reshape(x.value, sizes, ty)?, sizes, &others(x.rank(), &[]), ty)?
        }
    };
    g.keep(Known::any(value))
}

/// Slices of one tensor, side by side again.
fn rejoin(g: &mut Generator<'_>) -> Result<()> {
    let x = g.pick(1)?;
    let axis = g.axis(x);
    let (size, zeros, ones) = (x.shape()[axis], vec![0; x.rank()], vec![1; x.rank()]);
    let cut = 1 + g.below(size - 1);
    if size < 2 {
        return Ok(());
    }
    let resumed = cut - i64::from(g.one_in(4));
    let mut pieces = [
        g.b.slice(x.value, &zeros, &with(x.shape(), axis, cut), &ones)?,
        g.b.slice(x.value, &with(&zeros, axis, resumed), x.shape(), &ones)?,
    ];
    if g.one_in(4) {
        pieces.reverse();
    }
    g.keep(x.like(g.b.concatenate(&pieces, axis as i64)?))
}

/// A slice of a concatenation, a pad, a broadcast or a slice.
fn cut_of(g: &mut Generator<'_>) -> Result<()> {
    let x = g.pick(1)?;
    let (axis, y, filler) = (g.axis(x), g.shaped(x.shape(), x.element())?, g.shaped(&[], x.element())?);
    let edge = with(&vec![0; x.rank()], axis, 3);
    let (zeros, ones) = (vec![0; x.rank()], vec![1; x.rank()]);
    let whole = Known::any(match g.below(5) {
        3 => g.b.slice(x.value, &zeros, x.shape(), &with(&ones, axis, 2))?,
        4 => g.b.concatenate(&[g.b.concatenate(&[y.value, x.value], axis as i64)?, y.value], axis as i64)?,
        0 => g.b.concatenate(&[x.value, y.value, x.value], axis as i64)?,
        1 => g.b.pad(x.value, filler.value, &edge, &edge, &vec![0; x.rank()])?,
        _ => g.b.broadcast_in_dim(filler.value, &[], x.value.ty())?,
    });
    let size = whole.shape()[axis];
    let start = g.below(size);
    let (limit, stride) = ((start + 1 + g.below(size - start)).min(size), g.among(&[1, 1, 2]));
    let [starts, strides] = [(0, start), (1, stride)].map(|(rest, own)| with(&vec![rest; x.rank()], axis, own));
    g.keep(Known::any(g.b.slice(whole.value, &starts, &with(whole.shape(), axis, limit), &strides)?))
}

fn one_slice(g: &mut Generator<'_>) -> Result<()> {
    let x = g.pick(1)?;
    let (axis, start) = (g.axis(x), g.below(6) - 1);
    let numbers = GatherDimensionNumbers {
        offset_dims: others(x.rank(), &[]),
        start_index_map: vec![axis as i64],
        ..Default::default()
    };
    let sizes = with(x.shape(), axis, g.size(x.shape()[axis]));
    g.keep(x.like(g.b.gather(x.value, g.splat(&[1], I32, start as f64)?.value, &numbers, &sizes)?))
}

/// A scatter of one window as large as the tensor.
fn overwrite(g: &mut Generator<'_>) -> Result<()> {
    let x = g.pick(1)?;
    let (y, start, kept) = (g.shaped(x.shape(), x.element())?, g.one_in(4) && !g.portable, g.among(&[1, 1, 1, 0]));
    let numbers = ScatterDimensionNumbers {
        update_window_dims: others(x.rank(), &[]),
        scatter_dims_to_operand_dims: vec![0],
        ..Default::default()
    };
    let index = g.splat(&[1], I32, f64::from(start))?.value;
    g.keep(x.mixed(y, g.b.scatter(&[x.value], index, &[y.value], &numbers, |_, v| Ok(vec![v[kept]]))?[0]))
}

/// A reduction whose body ignores its arguments.
fn outer_reducer(g: &mut Generator<'_>) -> Result<()> {
    let x = g.pick(1)?;
    let (axis, value) = (g.axis(x) as i64, g.fresh(&[], x.element(), Data::Edges)?);
    if g.portable {
        return Ok(());
    }
    g.keep(Known::any(g.b.reduce(&[x.value], &[value.value], &[axis], |_, _| Ok(vec![value.value]))?[0]))
}
