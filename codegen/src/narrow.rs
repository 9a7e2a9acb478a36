//! Unpacks narrow operands in registers: the fields of an integer, small tables, and products of bytes.

use hlo_runtime::ElementType;
use itertools::Itertools;

use super::nest::Nest;
use super::program::{Fold, Program};
use super::scalar::{Binary, Buffer, Cast, Graph, Id, Ids, Kind, Memo, Ty, depends};
use super::schedule::iterations;

/// The most fields of an integer that are written out.
const MAX_FIELDS: i64 = 8;
/// The most entries of a table that stays in registers.
const MAX_TABLE_ENTRIES: i64 = 16;
/// A smaller nest is not worth the time to rewrite.
const MIN_ITERATIONS: f64 = 1024.0;

/// Rewrites a normalized nest.
pub fn unpack(program: &mut Program<'_>, nest: &mut Nest) {
    if iterations(&program.graph, nest.all_loops()) < MIN_ITERATIONS {
        return;
    }
    if nest.merge.is_some() && nest.stores_at(true).next().is_none() {
        write_out_fields(&mut program.graph, nest);
        rewrite(&mut program.graph, nest, widen_early);
        multiply_fields(&mut program.graph, nest);
    }
    let tensors = &program.tensors;
    rewrite(&mut program.graph, nest, |graph, id| {
        let Buffer::Tensor(tensor) = graph.buffer(id)? else { return None };
        let table =
            Some(&tensors[tensor as usize]).filter(|it| matches!(it.element, ElementType::F32 | ElementType::I32))?;
        pick(graph, id, table.shape.iter().try_fold(1i64, |count, &size| count.checked_mul(graph.as_int(size)?))?)
    });
}

/// Applies `replace` to each node, after its operands.
fn rewrite(graph: &mut Graph, nest: &mut Nest, replace: impl Fn(&mut Graph, Id) -> Option<Id>) {
    let mut memo = Memo::default();
    for id in graph.reachable(nest.expressions(), |id| graph.depends(id) & depends::MEMORY != 0) {
        let mut node = graph[id].clone();
        node.operands.iter_mut().for_each(|operand| *operand = memo.get(operand).copied().unwrap_or(*operand));
        let rebuilt = if node == graph[id] { id } else { graph.simplify(node) };
        memo.insert(id, replace(graph, rebuilt).unwrap_or(rebuilt));
    }
    nest.expressions_mut().for_each(|id| *id = memo.get(id).copied().unwrap_or(*id));
}

/// A load from a small table at an index that was loaded itself, as a choice among lanes.
fn pick(graph: &mut Graph, load: Id, entries: i64) -> Option<Id> {
    let offset = graph[load].operands[0];
    let is_looked_up = graph.depends(offset) & depends::MEMORY != 0 && graph.depends(offset) & depends::LOOPS != 0;
    ((2..=MAX_TABLE_ENTRIES).contains(&entries) && is_looked_up).then_some(())?;
    let (lane, index) =
        (graph.node(Kind::Lane(entries as u32), Ty::I64, &[]), graph.cast(Cast::Signed, offset, Ty::I32));
    let table = graph.node(graph[load].kind.clone(), graph.ty(load), &[lane]);
    Some(graph.node(Kind::Pick, graph.ty(load), &[index, table]))
}

/// Writes out a short loop of the reduction whose steps all read the same integer, so that each knows its field.
fn write_out_fields(graph: &mut Graph, nest: &mut Nest) -> Option<()> {
    let (fold, merge) = (nest.fold.as_mut()?, nest.merge.as_ref()?);
    let all = fold.loops.iter().fold(0, |all, &index| all | graph.depends(index));
    let mut integers = graph.loads(fold.next.iter().copied());
    integers.retain(|&load| !graph.ty(load).is_float());
    let is_field = |&index: &Id| {
        let others = all & !graph.depends(index);
        let is_shared = |&load: &Id| graph.depends(load) & all == others;
        let splits = |&id: &Id| match graph[id].kind {
            Kind::Binary(Binary::And | Binary::ShiftRight | Binary::UnsignedShiftRight) => {
                graph.loads([id]).iter().any(|load| integers.contains(load) && is_shared(load))
            }
            _ => false,
        };
        others != 0
            && graph.is_static(index)
            && graph.trips(index) <= MAX_FIELDS
            && graph
                .reachable(fold.next.iter().copied(), |id| graph.depends(id) & depends::MEMORY != 0)
                .iter()
                .any(splits)
    };
    let field = fold.loops.remove(fold.loops.iter().position(is_field)?);
    fold.next = Fold { loops: Ids::from_slice(&[field]), init: merge.sides[0].clone(), next: fold.next.clone() }
        .written_out(graph);
    while nest.merge_two_loops(graph) {}
    Some(())
}

/// A conversion of a narrow integer to 32 bits, made right after the load. Vectors lack most instructions for bytes.
fn widen_early(graph: &mut Graph, id: Id) -> Option<Id> {
    let Kind::Cast(cast @ (Cast::Signed | Cast::Unsigned)) = graph[id].kind else { return None };
    let source = graph[id].operands[0];
    (graph.ty(id).bits() >= 32 && matches!(graph.ty(source), Ty::Int(2..32))).then_some(())?;
    let wide = extended(graph, source, cast);
    Some(graph.cast(Cast::Signed, wide, graph.ty(id)))
}

/// An `i32` whose low bits are those of `id`.
fn low_bits(graph: &mut Graph, id: Id) -> Id {
    let operands = graph[id].operands.clone();
    let constant = operands.last().and_then(|&last| graph.as_int(last));
    let is_shift = constant.is_some_and(|shift| (0..graph.ty(id).bits().into()).contains(&shift));
    let (op, value) = match graph[id].kind {
        Kind::Binary(op @ Binary::ShiftRight) if is_shift => (op, extended(graph, operands[0], Cast::Signed)),
        Kind::Binary(op @ Binary::UnsignedShiftRight) if is_shift => (op, extended(graph, operands[0], Cast::Unsigned)),
        Kind::Binary(op @ Binary::ShiftLeft) if is_shift => (op, low_bits(graph, operands[0])),
        Kind::Binary(op @ (Binary::And | Binary::Xor | Binary::Add | Binary::Sub)) if constant.is_some() => {
            (op, low_bits(graph, operands[0]))
        }
        Kind::Cast(cast) if let Ty::Int(from @ 2..=32) = graph.ty(operands[0]) => {
            return if from < graph.ty(id).bits() {
                extended(graph, operands[0], cast)
            } else {
                low_bits(graph, operands[0])
            };
        }
        _ => return graph.cast(Cast::Unsigned, id, Ty::I32),
    };
    let constant = graph.int(Ty::I32, constant.expect("the guards have checked"));
    graph.binary(op, value, constant)
}

/// `id` as an `i32`.
fn extended(graph: &mut Graph, id: Id, cast: Cast) -> Id {
    let (bits, wide) = (i64::from(graph.ty(id).bits()), low_bits(graph, id));
    let (least, (low, high)) = (if cast == Cast::Signed { -(1 << (bits - 1)) } else { 0 }, graph.range(wide));
    if bits == 32 || low >= least && high < least + (1 << bits) {
        wide
    } else if wide == graph.cast(Cast::Unsigned, id, Ty::I32) {
        graph.cast(cast, id, Ty::I32)
    } else if cast == Cast::Signed {
        let unused = graph.int(Ty::I32, 32 - bits);
        let top = graph.binary(Binary::ShiftLeft, wide, unused);
        graph.binary(Binary::ShiftRight, top, unused)
    } else {
        let mask = graph.int(Ty::I32, (1 << bits) - 1);
        graph.binary(Binary::And, wide, mask)
    }
}

/// Makes each step of a sum of small integers' products take two or four of them.
fn multiply_fields(graph: &mut Graph, nest: &mut Nest) -> Option<()> {
    let (&[next], sum) = (&nest.fold.as_ref()?.next[..], nest.merge.as_ref()?.sides[0][0]) else { return None };
    let product = *graph[next].operands.iter().filter(|&&operand| operand != sum).exactly_one().ok()?;
    let kinds = [next, product].map(|id| graph[id].kind.clone());
    let is_plain = graph[next].operands.contains(&sum) && graph.ty(next) == Ty::I32;
    (is_plain && kinds == [Kind::Binary(Binary::Add), Kind::Binary(Binary::Mul)]).then_some(())?;
    let mut factors = [graph[product].operands[0], graph[product].operands[1]];
    factors.sort_by_key(|&factor| std::cmp::Reverse(graph.range(factor)));
    let lies_in =
        |at: usize, low: i64, high: i64| graph.range(factors[at]).0 >= low && graph.range(factors[at]).1 <= high;
    let may_take = |fields| match fields {
        4 => !graph.vectors.quad_products.is_empty() && lies_in(0, 0, 255) && lies_in(1, -128, 127),
        _ => !graph.vectors.pair_products.is_empty() && (0..2).all(|at| lies_in(at, i16::MIN.into(), i16::MAX.into())),
    };
    // A word that has to be put together must be used again.
    let is_cheap = |factor: Id, step: Id| {
        let is_reused = nest.loops.iter().any(|&index| graph.depends(factor) & graph.depends(index) == 0);
        is_reused || adjacent(graph, factor, step).is_some()
    };
    let suits = |&(fields, step): &(i64, Id)| {
        let divides = graph.is_static(step) && graph.trips(step) % fields == 0 && graph.trips(step) > fields;
        may_take(fields) && divides && factors.iter().all(|&factor| is_cheap(factor, step))
    };
    let (fields, step) = [4, 2].into_iter().cartesian_product(nest.reduced().iter().rev().copied()).find(suits)?;
    let [coarse] = nest.fresh_loops(graph, [graph.trips(step) / fields]);
    let [a, b] = factors.map(|factor| word(graph, factor, (step, coarse), fields));
    nest.fold.as_mut()?.next[0] = graph.node(Kind::Dot(fields as u32), Ty::I32, &[sum, a, b]);
    nest.replace_loops(&[step], &[coarse]);
    Some(())
}

/// How a factor is extended and from which load, if its steps are neighbours in memory.
fn adjacent(graph: &Graph, factor: Id, step: Id) -> Option<(Cast, Id)> {
    let Kind::Cast(cast) = graph[factor].kind else { return None };
    let load = Some(graph[factor].operands[0]).filter(|&load| matches!(graph.ty(load), Ty::Int(8 | 16)))?;
    (graph.buffer(load).is_some() && graph.stride(graph[load].operands[0], step) == Some(1)).then_some((cast, load))
}

/// So many steps of a factor, as the fields of an `i32`.
fn word(graph: &mut Graph, factor: Id, (step, coarse): (Id, Id), fields: i64) -> Id {
    let at_field = |graph: &mut Graph, id: Id, field: i64| {
        let index = graph.linear([(coarse, fields)], field);
        graph.substitute(&[id], [(step, index)])[0]
    };
    if let Some((cast, load)) = adjacent(graph, factor, step) {
        let first = at_field(graph, graph[load].operands[0], 0);
        let ((terms, constant), ty) = (graph.terms(first), Ty::Int(graph.ty(load).bits() * fields as u32));
        if ty.bits() <= 32 && constant % fields == 0 && terms.iter().all(|term| term.1 % fields == 0) {
            let offset =
                graph.linear(terms.into_iter().map(|(term, stride)| (term, stride / fields)), constant / fields);
            let whole = graph.node(graph[load].kind.clone(), ty, &[offset]);
            return if ty == Ty::I32 { whole } else { graph.node(Kind::Spread(cast), Ty::I32, &[whole]) };
        }
    }
    let (mut word, width) = (graph.int(Ty::I32, 0), 32 / fields);
    for field in 0..fields {
        let (mask, shift) = (graph.int(Ty::I32, (1 << width) - 1), graph.int(Ty::I32, field * width));
        let value = at_field(graph, factor, field);
        let value = if field + 1 < fields { graph.binary(Binary::And, value, mask) } else { value };
        let value = if field > 0 { graph.binary(Binary::ShiftLeft, value, shift) } else { value };
        word = graph.binary(Binary::Or, word, value);
    }
    word
}

/// In a scheduled reduction along vectors of 16 lanes, turns what is computed from a 4-bit field into a choice among
/// its 16 values. Those are computed once for all lanes, and for all fields that share a scale.
pub fn tabulate_fields(graph: &mut Graph, nest: &mut Nest) {
    let is_due = |&(vector, lanes, _): &(Id, i64, i64)| lanes == MAX_TABLE_ENTRIES && nest.reduced().contains(&vector);
    let Some((vector, ..)) = nest.tile.vector.filter(is_due) else { return };
    let varies = |graph: &Graph, id: Id| graph.depends(id) & (graph.depends(vector) | depends::ACCUMULATOR) != 0;
    let is_field = |graph: &Graph, id: Id| {
        let (low, high) = graph.range(id);
        graph.ty(id) == Ty::I32 && graph.depends(id) & depends::MEMORY != 0 && low >= 0 && high < MAX_TABLE_ENTRIES
    };
    let mut pairs = vec![];
    for id in graph.reachable(nest.level(true), |id| varies(graph, id)) {
        for factor in graph[id].operands.clone().into_iter().take(if graph[id].kind == Kind::Fma { 2 } else { 0 }) {
            let inside = graph.reachable([factor], |id| varies(graph, id) && !is_field(graph, id));
            let operands = inside.iter().flat_map(|&id| graph[id].operands.iter().copied());
            let fields = operands.filter(|&id| varies(graph, id) && is_field(graph, id)).unique().exactly_one().ok();
            let is_plain = |&id: &Id| matches!(graph[id].kind, Kind::Cast(_) | Kind::Binary(_) | Kind::Pick);
            let Some(field) =
                fields.filter(|_| graph.ty(factor) == Ty::F32 && inside.len() > 1 && inside.iter().all(is_plain))
            else {
                continue;
            };
            let lane = graph.node(Kind::Lane(MAX_TABLE_ENTRIES as u32), Ty::I64, &[]);
            let entries = graph.cast(Cast::Signed, lane, Ty::I32);
            let table = graph.substitute(&[factor], [(field, entries)])[0];
            pairs.push((factor, graph.node(Kind::Pick, Ty::F32, &[field, table])));
        }
    }
    nest.substitute(graph, pairs);
}
