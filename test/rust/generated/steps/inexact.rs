//! What `--fast-math` looks for, on numbers so plain that its rules change no more than the rounding.

use hlo::ElementType::{F32, F64};
use hlo::ir::Result;

use super::Step;
use super::elementwise::DIRECTIONS;
use crate::generated::chance::Data;
use crate::generated::compare::Tolerance;
use crate::generated::generator::Generator;

pub const STEPS: &[Step] = &[identity];

fn identity(g: &mut Generator<'_>) -> Result<()> {
    let (rank, [element, other]) = (g.below(3) as usize, g.among(&[[F32, F64], [F64, F32]]));
    let shape = g.new_shape(rank);
    let [x, y] =
        [g.fresh(&shape, element, Data::Whole(1, 6))?.value, g.fresh(&shape, element, Data::Whole(1, 6))?.value];
    let [first, second] = [(); 2].map(|()| g.among(&[0.0, -0.0, 1.0, 2.0, 3.0, 0.5, -0.5, -7.0]));
    let (choice, direction, b) = (g.below(16), g.among(&DIRECTIONS), &g.b);
    let (first, second) = (b.splat(x.ty(), first)?, b.splat(x.ty(), second)?);
    let value = match choice {
        0 => b.add(b.add(x, first)?, second)?,
        1 => b.multiply(b.multiply(first, x)?, second)?,
        2 => b.subtract(b.subtract(first, x)?, second)?,
        3 => b.add(b.subtract(x, x)?, y)?,
        4 => b.add(b.subtract(x, y)?, y)?,
        5 => b.subtract(b.add(y, x)?, y)?,
        6 => b.divide(x, b.add(first, b.splat(x.ty(), 9.0)?)?)?,
        7 => b.divide(x, b.sqrt(y)?)?,
        8 | 9 => b.power(x, first)?,
        10 => b.log(b.exponential(x)?)?,
        11 => b.convert(b.convert(x, g.mlir(other))?, g.mlir(element))?,
        12 => b.select(b.compare(x, x, direction)?, x, y)?,
        13 => b.select(b.compare(x, y, direction)?, x, y)?,
        14 => b.convert(b.not(b.compare(x, y, direction)?)?, g.mlir(element))?,
        _ => b.reduce(&[x], &[g.splat(&[], element, 0.0)?.value], &[], |b, v| Ok(vec![b.add(v[0], v[1])?]))?[0],
    };
    g.approximate(value, Tolerance::Real);
    Ok(())
}
