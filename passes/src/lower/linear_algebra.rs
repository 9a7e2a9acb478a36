//! Cholesky factors and triangular solves: a kernel, or substitution in plain loops. Narrow floats go through `f32`.

use hlo_bridge::{Attr, Value};
use hlo_dialect::attributes::TransposeMode;
use hlo_dialect::{Kind, ops};

use super::emit::{Emitter, Scalar, Tensor, widened};
use super::function::Lowering;

fn wide<'c>(b: &Emitter<'c>, tensor: &Tensor<'c>, shape: &[Value<'c>]) -> Tensor<'c> {
    b.converted(&b.described(tensor, shape), widened(tensor.element))
}

/// The position of an entry of one matrix in a batch, or of its mirror image.
fn entry<'c>(batch: &[Value<'c>], row: Value<'c>, column: Value<'c>, transposed: bool) -> Vec<Value<'c>> {
    [batch, &if transposed { [column, row] } else { [row, column] }].concat()
}

/// start - Σ x·y over the pairs that `factors` gives for `from..to`.
fn minus_products<'c>(
    b: &Emitter<'c>,
    start: Scalar<'c>,
    [from, to]: [Value<'c>; 2],
    factors: impl Fn(Value<'c>) -> [Scalar<'c>; 2],
) -> Scalar<'c> {
    let rest = b.for_range(from, to, &[start.value], |at, rest| {
        let [x, y] = factors(at);
        vec![b.binary(Kind::Subtract, Scalar { value: rest[0], ..start }, b.binary(Kind::Multiply, x, y)).value]
    });
    Scalar { value: rest[0], ..start }
}

/// The other triangle of the result is zero.
pub fn cholesky<'c>(b: &Lowering<'c>, op: ops::Cholesky<'c>) -> Tensor<'c> {
    let operand = b.tensor(op.a());
    let batch = &operand.shape[..operand.rank() - 2];
    let order = b.agree(operand.shape[batch.len()], operand.shape[batch.len() + 1], "the sides of a square matrix");
    let a = wide(b, &operand, &[batch, &[order, order]].concat());
    if b.is_empty(&a.shape) {
        return operand;
    }
    if b.kernels {
        let config = [("lower", Attr::bool(b.context(), op.lower()))];
        return b.converted(&b.call_like("hlo.cholesky", &config, std::slice::from_ref(&a), &a), operand.element);
    }

    // L[i, j] = (A[i, j] - Σ L[i, k] · conj(L[j, k])) / L[j, j]. The upper factor is the same on transposed matrices.
    let factor = b.for_each(&a.shape[..=batch.len()], &[b.zeros(&a.shape, a.element)], &|position, factor| {
        let (matrix, row) = (&position[..batch.len()], position[batch.len()]);
        let at = |row, column| entry(matrix, row, column, !op.lower());
        let filled = b.for_range(b.index(0), b.offset(row, 1), &[factor[0].value], |column, state| {
            let factor = a.with_value(state[0]);
            let factors = |k| [b.read(&factor, &at(row, k)), b.conjugate(b.read(&factor, &at(column, k)))];
            let rest = minus_products(b, b.read(&a, &at(row, column)), [b.index(0), column], factors);
            let diagonal = b.convert(b.unary(Kind::Sqrt, b.real(rest)), a.element);
            let below = b.divide_by_real(rest, b.real(b.read(&factor, &at(column, column))));
            vec![b.write(&factor, &at(row, column), b.select(b.equal(row, column), diagonal, below)).value]
        });
        vec![a.with_value(filled[0])]
    });
    b.converted(&factor[0], operand.element)
}

pub fn triangular_solve<'c>(b: &Lowering<'c>, op: ops::TriangularSolve<'c>) -> Tensor<'c> {
    let (a, given, left) = (b.tensor(op.a()), b.tensor(op.b()), op.left_side());
    let rank = a.rank() - 2;
    let batch = b.agree_all(&a.shape[..rank], &given.shape[..rank], "the batch sizes of a triangular solve");
    let order = b.agree(a.shape[rank], a.shape[rank + 1], "the sides of a square matrix");
    let order = b.agree(order, given.shape[rank + usize::from(!left)], "the sizes of a triangular system's two sides");
    let systems = given.shape[rank + usize::from(left)];
    let (a, sides) =
        (wide(b, &a, &entry(&batch, order, order, false)), wide(b, &given, &entry(&batch, order, systems, !left)));
    if b.is_empty(&sides.shape) {
        return given;
    }
    if b.kernels {
        let flag = |value| Attr::bool(b.context(), value);
        let config = [
            ("left_side", flag(left)),
            ("lower", flag(op.lower())),
            ("transpose", Attr::string(b.context(), op.transpose_a().name())),
            ("unit_diagonal", flag(op.unit_diagonal())),
        ];
        return b.converted(&b.call_like("hlo.triangular_solve", &config, &[a, sides.clone()], &sides), given.element);
    }

    // x · M = b is solved as Mᵀ · xᵀ = bᵀ.
    let transposed = matches!(op.transpose_a(), TransposeMode::Transpose | TransposeMode::Adjoint) == left;
    let forward = op.lower() != transposed;
    let solution = b.for_each(&entry(&batch, systems, order, false), &[sides], &|position, solution| {
        let (matrix, system, step) = (&position[..rank], position[rank], position[rank + 1]);
        let row = if forward { step } else { b.sub(b.offset(order, -1), step) };
        let coefficient = |column| {
            let value = b.read(&a, &entry(matrix, row, column, transposed));
            if op.transpose_a() == TransposeMode::Adjoint { b.conjugate(value) } else { value }
        };
        let unknown = |row| b.read(&solution[0], &entry(matrix, row, system, !left));
        let solved = if forward { [b.index(0), row] } else { [b.offset(row, 1), order] };
        let rest = minus_products(b, unknown(row), solved, |column| [coefficient(column), unknown(column)]);
        let value = if op.unit_diagonal() { rest } else { b.binary(Kind::Divide, rest, coefficient(row)) };
        vec![b.write(&solution[0], &entry(matrix, row, system, !left), value)]
    });
    b.converted(&solution[0], given.element)
}
