//! Cuts a program down to what still shows a fault, by delta debugging over its ops. Every program tried is valid.

use hlo_bridge::pass::run_pipeline;
use hlo_bridge::{Attr, InsertionPoint, Op, OwnedOp, Reported, Type, Value, capture};
use hlo_dialect::entry::{entry, functions};
use hlo_dialect::upstream::Function;
use hlo_dialect::{Builder, Kind, Traits};
use itertools::Itertools;

use crate::walk::ops_where;

/// What takes the place of a value whose op is removed.
#[derive(Clone, Copy, PartialEq)]
enum StandIn {
    /// A new argument. The function then returns what nothing else reads.
    Argument,
    /// An operand of the same type, or else a constant. The signature stays, for tests that depend on it.
    Inside,
}

struct Search<'a, 'c> {
    best: OwnedOp<'c>,
    fails: &'a mut dyn FnMut(Op<'c>) -> bool,
}

/// The smallest program found for which `fails` holds, as it does for `module`.
pub fn reduce<'c>(module: Op<'c>, fails: &mut dyn FnMut(Op<'c>) -> bool) -> OwnedOp<'c> {
    let mut search = Search { best: module.to_owned_op(), fails };
    if functions(module).nth(1).is_some() {
        search.attempt(StandIn::Inside, |module| run_pipeline(module, "inline{default-pipeline=''}"));
    }
    // Without its weights, each later program is written and read in no time.
    search.attempt(StandIn::Argument, |module| {
        let is_weight = |op: &Op| op.results().any(|it| it.constant().is_some_and(|value| !value.is_splat()));
        remove(module, &removable(module).into_iter().filter(is_weight).collect_vec(), StandIn::Argument)
    });
    loop {
        let before = size(search.best.op());
        for stand_in in [StandIn::Argument, StandIn::Inside] {
            search.bisect(stand_in);
        }
        while search.unwrap_one() {}
        if size(search.best.op()) >= before {
            return search.best;
        }
    }
}

/// The number of ops in a program's functions.
pub fn size(module: Op<'_>) -> usize {
    functions(module).map(|function| ops_where(function, |_| true).len() - 1).sum()
}

fn is_control_flow(op: Op<'_>) -> bool {
    matches!(Kind::of(op), Some(Kind::While | Kind::If | Kind::Case))
}

/// The ops of the functions, and those of their branches and loops' bodies, in the order of the text.
fn removable(module: Op<'_>) -> Vec<Op<'_>> {
    fn collect<'c>(holder: Op<'c>, found: &mut Vec<Op<'c>>) {
        let regions = holder.regions().skip(usize::from(Kind::of(holder) == Some(Kind::While)));
        for op in
            regions.flat_map(|region| region.blocks()).flat_map(|block| block.ops()).filter(|op| op.next().is_some())
        {
            found.push(op);
            if is_control_flow(op) {
                collect(op, found);
            }
        }
    }
    let mut found = vec![];
    functions(module).for_each(|function| collect(function, &mut found));
    found
}

fn main_of(module: Op<'_>) -> Result<Function<'_>, Reported> {
    entry(module, None).and_then(|op| Function::of(op).filter(|it| it.single_block().is_some()).ok_or(Reported))
}

/// Removes as many of `ops` as have stand-ins. It fails if that is none.
fn remove<'c>(module: Op<'c>, ops: &[Op<'c>], stand_in: StandIn) -> Result<(), Reported> {
    let (main, mut outcome) = (main_of(module)?, Err(Reported));
    for &op in ops.iter().rev() {
        let b = Builder::before(op);
        let is_constant = Kind::of(op).is_some_and(|kind| kind.has(Traits::CONSTANT_LIKE));
        let other = |value: Value<'c>| match op.operands().find(|operand| operand.ty() == value.ty()) {
            _ if !value.is_used() => Some(value),
            _ if stand_in == StandIn::Argument && main.contains(op) => Some(b.add_argument(main.body()?, value.ty())),
            None if !is_constant && value.ty().static_shape().is_some() => b.splat(value.ty(), 1.0).ok(),
            operand => operand,
        };
        if let Some(values) = op.results().map(other).collect::<Option<Vec<_>>>() {
            op.results().zip(values).filter(|pair| pair.0 != pair.1).for_each(|(from, to)| b.replace_uses(from, to));
            b.erase(op);
            outcome = Ok(());
        }
    }
    outcome
}

/// Puts one region of a branch or a loop in its place.
fn unwrap(op: Op<'_>, region: usize) {
    let (b, block, is_loop) = (Builder::before(op), op.region(region).block(), Kind::of(op) == Some(Kind::While));
    let operands = op.operands().take(block.argument_count()).collect_vec();
    let yielded = b.at(InsertionPoint::Before(op), || b.clone_block(block, &operands));
    b.replace(op, if is_loop && region == 0 { &operands } else { &yielded });
}

/// Makes the entry take what it reads, and give what it computes and does not read.
fn fit_signature(main: Function<'_>) -> Result<(), Reported> {
    let (body, b) = (main.body().ok_or(Reported)?, Builder::before(*main));
    let end = body.last_op().ok_or(Reported)?;
    let unread = body.ops().flat_map(Op::results).filter(|value| !value.is_used() && value.constant().is_none());
    let results = end.operands().filter(|value| value.op().is_some()).unique().chain(unread).collect_vec();
    b.set_operands(end, &results);
    let unused = body.arguments().positions(|argument| !argument.is_used()).collect_vec();
    unused.into_iter().rev().for_each(|at| b.erase_argument(body, at));
    let (inputs, outputs) = (body.arguments().map(Value::ty).collect_vec(), end.operand_types());
    if main.signature() != (inputs.clone(), outputs.clone()) {
        main.set_type(&b, Type::function(b.context(), &inputs, &outputs));
        ["arg_attrs", "res_attrs"].into_iter().for_each(|name| b.remove_attr(*main, name));
    }
    Ok(())
}

impl<'c> Search<'_, 'c> {
    /// Keeps an edit if the program is then valid, and still fails.
    fn attempt(&mut self, stand_in: StandIn, edit: impl FnOnce(Op<'c>) -> Result<(), Reported>) -> bool {
        let copy = self.best.op().to_owned_op();
        let made = capture(copy.context(), "", || {
            edit(copy.op())?;
            let (main, b) = (main_of(copy.op())?, hlo_bridge::Rewriter::new(copy.context()));
            if stand_in == StandIn::Argument {
                fit_signature(main)?;
            }
            for other in functions(copy.op()).filter(|&function| function != *main) {
                b.set_attr(other, "sym_visibility", Attr::string(b.context(), "private"));
            }
            copy.verify().and_then(|()| run_pipeline(copy.op(), "symbol-dce"))
        });
        let is_kept = made.is_ok() && (self.fails)(copy.op());
        if is_kept {
            self.best = copy;
        }
        is_kept
    }

    /// Tries to remove each half of the ops, then each quarter of what is left, and so on.
    fn bisect(&mut self, stand_in: StandIn) {
        let mut length = removable(self.best.op()).len();
        loop {
            length = length.min(removable(self.best.op()).len()).div_ceil(2).max(1);
            let mut end = removable(self.best.op()).len();
            while end > 0 {
                let start = end.saturating_sub(length);
                self.attempt(stand_in, |module| remove(module, &removable(module)[start..end], stand_in));
                end = start.min(removable(self.best.op()).len());
            }
            if length == 1 {
                return;
            }
        }
    }

    fn unwrap_one(&mut self) -> bool {
        let ops = removable(self.best.op()).into_iter().enumerate().filter(|(_, op)| is_control_flow(*op));
        let choices =
            ops.flat_map(|(at, op)| (0..op.region_count()).rev().map(move |region| (at, region))).collect_vec();
        choices.into_iter().cartesian_product([StandIn::Argument, StandIn::Inside]).any(|((at, region), stand_in)| {
            self.attempt(stand_in, |module| {
                unwrap(removable(module)[at], region);
                Ok(())
            })
        })
    }
}
