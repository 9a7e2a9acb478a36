//! Refinement through loops and branches.

use hlo_bridge::{Op, Reported, Type, Value};
use hlo_dialect::verify::{constant_integers, least_specific};
use hlo_dialect::{Kind, infer};

use super::refine::{Refiner, cast_operands, is_shape_like, merged};
use super::truth;

fn terminator(op: Op, region: usize) -> Op {
    op.region(region).block().last_op().expect("a verified region ends with an op")
}

impl<'c> Refiner<'c> {
    /// A loop may change the shapes that it carries, so their types are a fixpoint. A copy of the loop is refined as if
    /// the operands' types held in every iteration, and those that its body does not return are widened.
    pub fn while_(&mut self, op: Op<'c>) -> Result<(), Reported> {
        self.forward_invariants(op);
        let declared: Vec<_> = op.region(1).block().arguments().map(Value::ty).collect();
        let assumed = declared.iter().zip(op.operands()).map(|(&ty, operand)| merged(ty, operand.ty()));
        let mut assumed = assumed.collect::<Result<Vec<_>, _>>().map_err(|error| self.report(op, error))?;
        while assumed != declared {
            self.rewriter.move_before(op);
            let copy = self.rewriter.clone_op(op, &[], &[]);
            self.functions.copies += 1;
            let returned = self.iterate(copy, &assumed);
            self.functions.copies -= 1;
            let widened: Vec<_> = (returned?.into_iter().zip(&assumed).zip(&declared))
                .map(|((returned, &assumed), &declared)| widen(assumed, returned, declared))
                .collect();
            if widened == assumed {
                self.carry(copy, &assumed)?;
                return self.replace(op, &copy.results().collect::<Vec<_>>()).map_err(|error| self.report(op, error));
            }
            self.erase(copy);
            assumed = widened;
        }
        self.iterate(op, &declared)?;
        self.carry(op, &declared)
    }

    /// Lets both regions see the constant sizes that a loop only hands on.
    fn forward_invariants(&self, op: Op<'c>) {
        let body = op.region(1).block();
        for (at, (operand, returned)) in op.operands().zip(body.yielded()).enumerate() {
            if returned == body.argument(at)
                && is_shape_like(returned.ty())
                && operand.ty() == returned.ty()
                && operand.constant().is_some()
            {
                op.regions().for_each(|region| self.rewriter.replace_uses(region.block().argument(at), operand));
                self.rewriter.set_operand(terminator(op, 1), at, returned);
                self.rewriter.replace_uses(op.result(at), operand);
            }
        }
    }

    /// Refines both regions for these types, and gives the types that the body returns.
    fn iterate(&mut self, op: Op<'c>, types: &[Type<'c>]) -> Result<Vec<Type<'c>>, Reported> {
        for block in op.regions().map(|region| region.block()) {
            block.arguments().zip(types).for_each(|(argument, &ty)| self.retype(argument, ty));
            self.block(block)?;
        }
        Ok(terminator(op, 1).operand_types())
    }

    /// Makes a loop's operands, returned values and results agree on these types.
    fn carry(&mut self, op: Op<'c>, types: &[Type<'c>]) -> Result<(), Reported> {
        let cast = cast_operands(op, types).and_then(|()| cast_operands(terminator(op, 1), types));
        cast.and_then(|()| self.refine_all(op.results(), types)).map_err(|error| self.report(op, error))
    }

    /// A branch that is never taken need not make sense for these shapes, so a constant choice is made first.
    pub fn branches(&mut self, op: Op<'c>) -> Result<(), Reported> {
        if let Some(taken) = taken_branch(op) {
            let block = op.region(taken).block();
            self.block(block)?;
            let values = self.rewriter.inline_block(block, op, &[]);
            return self.replace(op, &values).map_err(|error| self.report(op, error));
        }
        op.regions().try_for_each(|region| self.block(region.block()))?;
        let mut joined = terminator(op, 0).operand_types();
        for region in 1..op.region_count() {
            let returned = terminator(op, region).operand_types().into_iter().zip(op.result_types());
            joined.iter_mut().zip(returned).for_each(|(ty, (other, declared))| *ty = widen(*ty, other, declared));
        }
        let refined = self.refine_all(op.results(), &joined);
        let agree = |()| {
            (0..op.region_count()).try_for_each(|region| cast_operands(terminator(op, region), &op.result_types()))
        };
        refined.and_then(agree).and_then(|()| infer(op).map(drop)).map_err(|error| self.report(op, error))
    }

    /// The body of a scan takes a slice of each input, and then the carries.
    pub fn scan_arguments(&mut self, op: Op<'c>, inputs: usize, dimension: i64) -> Result<(), Reported> {
        let argument = |(at, ty): (usize, Type<'c>)| match ty.shape().filter(|_| at < inputs) {
            Some(shape) => ty.with_shape(&super::calls::without(shape, &[dimension as usize])),
            None => ty,
        };
        let types: Vec<_> = op.operand_types().into_iter().enumerate().map(argument).collect();
        self.refine_all(op.region(0).block().arguments(), &types).map_err(|error| self.report(op, error))
    }

    /// An op whose one region takes its operands and returns its results.
    pub fn inline_region(&mut self, op: Op<'c>) -> Result<(), Reported> {
        let block = op.region(0).block();
        self.refine_all(block.arguments(), &op.operand_types()).map_err(|error| self.report(op, error))?;
        self.block(block)?;
        self.refine_all(op.results(), &terminator(op, 0).operand_types()).map_err(|error| self.report(op, error))
    }
}

/// A type for both `a` and `b` that says no less than `declared`. Sizes that differ are dropped rather than bounded,
/// so that a loop whose values grow reaches its fixpoint at once.
fn widen<'c>(a: Type<'c>, b: Type<'c>, declared: Type<'c>) -> Type<'c> {
    if merged(b, a).is_ok_and(|both| both == b) {
        return a;
    }
    let either = least_specific(a, b).filter(|ty| ty.as_tuple().is_none());
    let unbounded = either.map(|ty| ty.shape().map_or(ty, |shape| ty.with_shape(shape)));
    unbounded.and_then(|ty| merged(declared, ty).ok()).filter(|&ty| ty != a).unwrap_or(declared)
}

fn taken_branch(op: Op) -> Option<usize> {
    if Kind::of(op) == Some(Kind::If) {
        return truth(op.operand(0)).map(|holds| usize::from(!holds));
    }
    let last = op.region_count() - 1;
    Some(usize::try_from(*constant_integers(op.operand(0))?.first()?).map_or(last, |index| index.min(last)))
}
