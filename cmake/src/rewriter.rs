//! Building and changing IR.

use std::cell::Cell;
use std::rc::Rc;

use mlir_sys::{MlirBlock, MlirOperationState, MlirRewriterBase};

use crate::ffi::{Slice, Text, string_ref};
use crate::{Attr, Block, Context, Location, Op, OwnedOp, Region, Type, Value};

#[repr(C)]
struct Named<'a, 'c> {
    name: Text<'a>,
    value: Attr<'c>,
}

unsafe extern "C" {
    safe fn hloBuildOp<'c>(
        rewriter: MlirRewriterBase,
        name: Text,
        location: Location<'c>,
        operands: Slice<Value<'c>>,
        results: Slice<Type<'c>>,
        attributes: Slice<Named<'_, 'c>>,
        regions: usize,
    ) -> Op<'c>;
    safe fn hloModify(rewriter: MlirRewriterBase, op: Op, starting: bool);
    safe fn hloSetInsertionPoint(rewriter: MlirRewriterBase, block: Option<Block>, before: Option<Op>);
    safe fn hloInsertionOp<'c>(rewriter: MlirRewriterBase) -> Option<Op<'c>>;
    safe fn hloCloneOp<'c>(rewriter: MlirRewriterBase, op: Op<'c>, from: Slice<Value>, to: Slice<Value>) -> Op<'c>;
    safe fn hloCloneRegion(from: Region, to: Region);
    fn hloCloneBlock<'c>(
        rewriter: MlirRewriterBase,
        block: Block<'c>,
        arguments: Slice<Value>,
        yielded: *mut Value<'c>,
    );
}

/// Where a [`Rewriter`] puts new ops.
#[derive(Clone, Copy, PartialEq, Eq)]
pub enum InsertionPoint<'c> {
    /// New ops belong to no block.
    Nowhere,
    /// Before this op.
    Before(Op<'c>),
    /// At the end of this block.
    End(Block<'c>),
}

impl<'c> InsertionPoint<'c> {
    /// Right after `op`.
    pub fn after(op: Op<'c>) -> Self {
        op.next().map(Self::Before).or(op.block().map(Self::End)).unwrap_or(Self::Nowhere)
    }

    /// Before everything in `block`.
    pub fn start(block: Block<'c>) -> Self {
        block.first_op().map_or(Self::End(block), Self::Before)
    }
}

/// Builds ops at an insertion point and a current location, and tells MLIR's drivers of each change.
/// Clones share both.
#[derive(Clone)]
pub struct Rewriter<'c> {
    raw: MlirRewriterBase,
    shared: Rc<Shared<'c>>,
}

struct Shared<'c> {
    raw: MlirRewriterBase,
    owned: bool,
    location: Cell<Location<'c>>,
}

impl Drop for Shared<'_> {
    fn drop(&mut self) {
        if self.owned {
            c!(mlirIRRewriterDestroy(self.raw));
        }
    }
}

/// Position.
impl<'c> Rewriter<'c> {
    /// A rewriter with no insertion point.
    pub fn new(context: Context<'c>) -> Self {
        let raw = c!(mlirIRRewriterCreate(context.raw()));
        Self { raw, shared: Rc::new(Shared { raw, owned: true, location: Location::unknown(context).into() }) }
    }

    /// A rewriter that builds before `op`, with its location.
    pub fn before(op: Op<'c>) -> Self {
        let rewriter = Self::new(op.context());
        rewriter.move_before(op);
        rewriter
    }

    /// Wraps the rewriter of a driver, for the length of a callback.
    pub(crate) fn borrowed(raw: MlirRewriterBase, location: Location<'c>) -> Self {
        Self { raw, shared: Rc::new(Shared { raw, owned: false, location: location.into() }) }
    }

    /// The context in which ops are built.
    pub fn context(&self) -> Context<'c> {
        Context::wrap(c!(mlirRewriterBaseGetContext(self.raw)))
    }

    /// The location that new ops get.
    pub fn location(&self) -> Location<'c> {
        self.shared.location.get()
    }

    /// Sets the location that new ops get.
    pub fn set_location(&self, location: Location<'c>) {
        self.shared.location.set(location);
    }

    /// Where new ops go.
    pub fn insertion_point(&self) -> InsertionPoint<'c> {
        let block = || Block::nullable(c!(mlirRewriterBaseGetInsertionBlock(self.raw))).map(InsertionPoint::End);
        hloInsertionOp(self.raw).map(InsertionPoint::Before).or_else(block).unwrap_or(InsertionPoint::Nowhere)
    }

    /// Sets where new ops go.
    pub fn set_insertion_point(&self, point: InsertionPoint<'c>) {
        match point {
            InsertionPoint::Nowhere => hloSetInsertionPoint(self.raw, None, None),
            InsertionPoint::Before(op) => hloSetInsertionPoint(self.raw, op.block(), Some(op)),
            InsertionPoint::End(block) => hloSetInsertionPoint(self.raw, Some(block), None),
        }
    }

    /// Builds before `op` from now on, with its location.
    pub fn move_before(&self, op: Op<'c>) {
        self.set_insertion_point(InsertionPoint::Before(op));
        self.set_location(op.location());
    }

    /// Runs `build` at `point`, then returns to the present insertion point and location.
    pub fn at<T>(&self, point: InsertionPoint<'c>, build: impl FnOnce() -> T) -> T {
        let (saved, location) = (self.insertion_point(), self.location());
        self.set_insertion_point(point);
        let result = build();
        self.set_insertion_point(saved);
        self.set_location(location);
        result
    }
}

/// Building.
impl<'c> Rewriter<'c> {
    /// An op with empty regions that is not inserted yet. Attributes that name a property become that property.
    pub fn draft(
        &self,
        name: &str,
        operands: &[Value<'c>],
        results: &[Type<'c>],
        attributes: &[(&str, Attr<'c>)],
        regions: usize,
    ) -> OwnedOp<'c> {
        let named: Vec<_> = attributes.iter().map(|&(name, value)| Named { name: name.into(), value }).collect();
        let location = self.location();
        OwnedOp(hloBuildOp(self.raw, name.into(), location, operands.into(), results.into(), named[..].into(), regions))
    }

    /// Inserts an op. Without an insertion point, the op is leaked.
    pub fn insert(&self, op: OwnedOp<'c>) -> Op<'c> {
        Op::wrap(c!(mlirRewriterBaseInsert(self.raw, op.release().raw())))
    }

    /// Builds and inserts an op without regions.
    pub fn op(&self, name: &str, operands: &[Value<'c>], results: &[Type<'c>], attrs: &[(&str, Attr<'c>)]) -> Op<'c> {
        self.insert(self.draft(name, operands, results, attrs, 0))
    }

    /// Builds and inserts an op with one result and no regions.
    pub fn value(&self, name: &str, operands: &[Value<'c>], result: Type<'c>, attrs: &[(&str, Attr<'c>)]) -> Value<'c> {
        self.op(name, operands, &[result], attrs).result(0)
    }

    /// Builds and inserts a terminator with successors, whose dialect is already loaded.
    pub fn branch(&self, name: &str, operands: &[Value<'c>], to: &[Block<'c>], attrs: &[(&str, Attr<'c>)]) -> Op<'c> {
        let op = self.draft_branch(name, operands, &[], to, 0);
        attrs.iter().for_each(|&(name, value)| self.set_attr(op.op(), name, value));
        self.insert(op)
    }

    /// As [`Self::draft`], with successors instead of attributes. The op's dialect is already loaded.
    pub fn draft_branch(
        &self,
        name: &str,
        operands: &[Value<'c>],
        results: &[Type<'c>],
        to: &[Block<'c>],
        regions: usize,
    ) -> OwnedOp<'c> {
        let mut state: MlirOperationState = c!(mlirOperationStateGet(string_ref(name), self.location().raw()));
        let (operands, results, to) = (Value::list(operands), Type::list(results), Block::list(to));
        c!(mlirOperationStateAddOperands(&mut state, operands.0, operands.1));
        c!(mlirOperationStateAddResults(&mut state, results.0, results.1));
        c!(mlirOperationStateAddSuccessors(&mut state, to.0, to.1));
        for region in (0..regions).map(|_| c!(mlirRegionCreate())) {
            c!(mlirOperationStateAddOwnedRegions(&mut state, 1, &region));
        }
        OwnedOp(Op::wrap(c!(mlirOperationCreate(&mut state))))
    }

    /// Appends a block to a region. The insertion point stays.
    pub fn add_block(&self, region: Region<'c>, arguments: &[Type<'c>]) -> Block<'c> {
        let locations = vec![self.location(); arguments.len()];
        let (count, types) = Type::list(arguments);
        let block: MlirBlock = c!(mlirBlockCreate(count, types, Location::list(&locations).1));
        c!(mlirRegionAppendOwnedBlock(region.raw(), block));
        Block::wrap(block)
    }

    /// Appends an argument to a block.
    pub fn add_argument(&self, block: Block<'c>, ty: Type<'c>) -> Value<'c> {
        Value::wrap(c!(mlirBlockAddArgument(block.raw(), ty.raw(), self.location().raw())))
    }

    /// Inserts a deep copy of `op`, in which each value of `from` is replaced by its partner in `to`.
    pub fn clone_op(&self, op: Op<'c>, from: &[Value<'c>], to: &[Value<'c>]) -> Op<'c> {
        assert_eq!(from.len(), to.len());
        hloCloneOp(self.raw, op, from.into(), to.into())
    }

    /// Appends copies of the blocks of `from` to `to`.
    pub fn clone_region(&self, from: Region<'c>, to: Region<'c>) {
        hloCloneRegion(from, to);
    }

    /// Inserts a copy of a block's ops but the last, on these arguments, and gives the values that the last one yields.
    pub fn clone_block(&self, block: Block<'c>, arguments: &[Value<'c>]) -> Vec<Value<'c>> {
        assert!(block.argument_count() == arguments.len() && block.last_op().is_some());
        let mut yielded = block.yielded();
        // SAFETY: the block has a last op, and `yielded` has room for each of its operands.
        unsafe { hloCloneBlock(self.raw, block, arguments.into(), yielded.as_mut_ptr()) };
        yielded
    }
}

/// Changing.
impl<'c> Rewriter<'c> {
    /// Replaces every use of `op`'s results, and erases it.
    pub fn replace(&self, op: Op<'c>, values: &[Value<'c>]) {
        assert_eq!(op.result_count(), values.len(), "{} is replaced by the wrong number of values", op.name());
        self.step_past(op);
        let (count, values) = Value::list(values);
        c!(mlirRewriterBaseReplaceOpWithValues(self.raw, op.raw(), count, values));
    }

    /// Erases an op whose results are unused.
    pub fn erase(&self, op: Op<'c>) {
        assert!(!op.results().any(Value::is_used), "{} is erased while in use", op.name());
        self.step_past(op);
        c!(mlirRewriterBaseEraseOp(self.raw, op.raw()));
    }

    /// Keeps the insertion point valid when `op` leaves its place.
    fn step_past(&self, op: Op<'c>) {
        if hloInsertionOp(self.raw) == Some(op) {
            self.set_insertion_point(InsertionPoint::after(op));
        }
    }

    /// Makes every user of `from` use `to`.
    pub fn replace_uses(&self, from: Value<'c>, to: Value<'c>) {
        c!(mlirRewriterBaseReplaceAllUsesWith(self.raw, from.raw(), to.raw()));
    }

    fn modify(&self, op: Op<'c>, change: impl FnOnce()) {
        hloModify(self.raw, op, true);
        change();
        hloModify(self.raw, op, false);
    }

    /// Changes one operand.
    pub fn set_operand(&self, op: Op<'c>, at: usize, value: Value<'c>) {
        assert!(at < op.operand_count(), "{} has no operand {at}", op.name());
        self.modify(op, || c!(mlirOperationSetOperand(op.raw(), at as isize, value.raw())));
    }

    /// Changes all operands.
    pub fn set_operands(&self, op: Op<'c>, values: &[Value<'c>]) {
        let (count, values) = Value::list(values);
        self.modify(op, || c!(mlirOperationSetOperands(op.raw(), count, values)));
    }

    /// Sets a property or a discardable attribute.
    pub fn set_attr(&self, op: Op<'c>, name: &str, value: Attr<'c>) {
        self.modify(op, || c!(mlirOperationSetAttributeByName(op.raw(), string_ref(name), value.raw())));
    }

    /// Removes a property or a discardable attribute.
    pub fn remove_attr(&self, op: Op<'c>, name: &str) {
        self.modify(op, || _ = c!(mlirOperationRemoveAttributeByName(op.raw(), string_ref(name))));
    }

    /// Gives an op another location.
    pub fn relocate(&self, op: Op<'c>, location: Location<'c>) {
        c!(mlirOperationSetLocation(op.raw(), location.raw()));
    }

    /// Changes the type of a value. The caller keeps its users valid.
    pub fn set_type(&self, value: Value<'c>, ty: Type<'c>) {
        let change = || c!(mlirValueSetType(value.raw(), ty.raw()));
        match value.op().or_else(|| value.block()?.parent()) {
            Some(op) => self.modify(op, change),
            None => change(),
        }
    }

    /// Removes an unused argument from a block.
    pub fn erase_argument(&self, block: Block<'c>, at: usize) {
        assert!(!block.argument(at).is_used(), "argument {at} is erased while in use");
        c!(mlirBlockEraseArgument(block.raw(), at as u32));
    }

    /// Moves the blocks of `from` into the empty region `to`.
    pub fn move_region(&self, from: Region<'c>, to: Region<'c>) {
        c!(mlirRegionTakeBody(to.raw(), from.raw()));
    }

    /// Moves a block's ops but the last before `anchor`, on these arguments. Erases the block, and gives the values
    /// that its last op yielded.
    pub fn inline_block(&self, block: Block<'c>, anchor: Op<'c>, arguments: &[Value<'c>]) -> Vec<Value<'c>> {
        assert_eq!(block.argument_count(), arguments.len());
        let last = block.last_op().expect("the block has a terminator");
        let (count, arguments) = Value::list(arguments);
        c!(mlirRewriterBaseInlineBlockBefore(self.raw, block.raw(), anchor.raw(), count, arguments));
        let yielded = last.operands().collect();
        self.erase(last);
        yielded
    }
}
