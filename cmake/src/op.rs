//! Operations.

use std::ops::Deref;

use melior::ir::operation::OperationLike;

use crate::dialect::RawOp;
use crate::ffi::{Sink, Text, lossy, string_ref};
use crate::{Attr, Block, Context, Location, Region, Reported, Source, Type, Value};

handle! {
    /// An operation.
    Op, MlirOperation
}
printed_by!(Op, mlirOperationPrint);

unsafe extern "C" {
    safe fn hloOpDefinition(op: Op) -> Option<&'static RawOp>;
    safe fn hloOpSlots<'c>(op: Op<'c>) -> *mut Option<Attr<'c>>;
    safe fn hloOpPrevious<'c>(op: Op<'c>) -> Option<Op<'c>>;
    safe fn hloOpIsPure(op: Op) -> bool;
    safe fn hloOpIsDead(op: Op) -> bool;
    safe fn hloOpDiscardable<'c>(op: Op<'c>) -> Attr<'c>;
    safe fn hloOpAttributes<'c>(op: Op<'c>) -> Attr<'c>;
    safe fn hloParseModule<'c>(context: Context<'c>, source: Text, name: Text, verify: bool) -> Option<Op<'c>>;
    safe fn hloPrintOp(op: Op, generic: bool, locations: bool, sink: Sink);
    safe fn hloWriteBytecode(op: Op, producer: Text, version: i64, sink: Sink) -> bool;
    safe fn hloDestroyOp(op: Op);
}

/// How to print an op.
#[derive(Clone, Copy, Debug, Default)]
pub struct PrintOptions {
    /// Use the generic form.
    pub generic: bool,
    /// Include locations.
    pub locations: bool,
}

impl<'c> From<&melior::ir::Operation<'c>> for Op<'c> {
    fn from(op: &melior::ir::Operation<'c>) -> Self {
        Self::wrap(op.to_raw())
    }
}

impl<'c> Op<'c> {
    /// The full name, such as `func.call`.
    pub fn name(self) -> &'c str {
        let name = c!(mlirOperationGetName(self.raw()));
        Text::from(c!(mlirIdentifierStr(name))).str()
    }

    /// The tag under which a dialect in Rust registered this op.
    #[inline]
    pub fn tag(self) -> Option<u32> {
        hloOpDefinition(self).map(|definition| definition.tag)
    }

    /// The context that owns the op.
    pub fn context(self) -> Context<'c> {
        Context::wrap(c!(mlirOperationGetContext(self.raw())))
    }

    /// Where the op came from.
    pub fn location(self) -> Location<'c> {
        Location::wrap(c!(mlirOperationGetLocation(self.raw())))
    }

    /// The number of operands.
    #[inline]
    pub fn operand_count(self) -> usize {
        c!(mlirOperationGetNumOperands(self.raw())) as usize
    }

    /// An operand.
    ///
    /// # Panics
    /// If there is none at that position.
    #[inline]
    pub fn operand(self, at: usize) -> Value<'c> {
        assert!(at < self.operand_count(), "{} has no operand {at}", self.name());
        Value::wrap(c!(mlirOperationGetOperand(self.raw(), at as isize)))
    }

    /// The operands.
    pub fn operands(self) -> impl DoubleEndedIterator<Item = Value<'c>> + ExactSizeIterator + Clone {
        (0..self.operand_count()).map(move |at| self.operand(at))
    }

    /// The operands' types.
    pub fn operand_types(self) -> Vec<Type<'c>> {
        self.operands().map(Value::ty).collect()
    }

    /// The number of results.
    #[inline]
    pub fn result_count(self) -> usize {
        c!(mlirOperationGetNumResults(self.raw())) as usize
    }

    /// A result.
    ///
    /// # Panics
    /// If there is none at that position.
    #[inline]
    pub fn result(self, at: usize) -> Value<'c> {
        assert!(at < self.result_count(), "{} has no result {at}", self.name());
        Value::wrap(c!(mlirOperationGetResult(self.raw(), at as isize)))
    }

    /// The results.
    pub fn results(self) -> impl DoubleEndedIterator<Item = Value<'c>> + ExactSizeIterator + Clone {
        (0..self.result_count()).map(move |at| self.result(at))
    }

    /// The results' types.
    pub fn result_types(self) -> Vec<Type<'c>> {
        self.results().map(Value::ty).collect()
    }

    /// The number of regions.
    pub fn region_count(self) -> usize {
        c!(mlirOperationGetNumRegions(self.raw())) as usize
    }

    /// A region.
    ///
    /// # Panics
    /// If there is none at that position.
    pub fn region(self, at: usize) -> Region<'c> {
        assert!(at < self.region_count(), "{} has no region {at}", self.name());
        Region::wrap(c!(mlirOperationGetRegion(self.raw(), at as isize)))
    }

    /// The regions.
    pub fn regions(self) -> impl DoubleEndedIterator<Item = Region<'c>> + ExactSizeIterator + Clone {
        (0..self.region_count()).map(move |at| self.region(at))
    }

    /// The blocks that a terminator may branch to.
    pub fn successors(self) -> impl Iterator<Item = Block<'c>> {
        let count = c!(mlirOperationGetNumSuccessors(self.raw()));
        (0..count).map(move |at| Block::wrap(c!(mlirOperationGetSuccessor(self.raw(), at))))
    }

    /// The property at this position in the definition of an op that is defined in Rust.
    #[inline]
    pub fn slot(self, at: usize) -> Option<Attr<'c>> {
        hloOpDefinition(self)?.properties.get().get(at)?;
        // SAFETY: such an op stores one nullable attribute for each property of its definition.
        unsafe { *hloOpSlots(self).add(at) }
    }

    /// The property or discardable attribute of this name.
    pub fn attr(self, name: &str) -> Option<Attr<'c>> {
        Attr::nullable(c!(mlirOperationGetAttributeByName(self.raw(), string_ref(name))))
    }

    /// The properties and discardable attributes, sorted by name.
    pub fn attrs(self) -> Vec<(&'c str, Attr<'c>)> {
        hloOpAttributes(self).as_dictionary().unwrap_or_default()
    }

    /// The attributes that are not properties, sorted by name.
    pub fn discardable_attrs(self) -> Vec<(&'c str, Attr<'c>)> {
        hloOpDiscardable(self).as_dictionary().unwrap_or_default()
    }

    /// The `sym_name` of a function or another symbol.
    pub fn symbol_name(self) -> Option<&'c str> {
        self.attr("sym_name")?.as_str()
    }

    /// The block that holds this op.
    pub fn block(self) -> Option<Block<'c>> {
        Block::nullable(c!(mlirOperationGetBlock(self.raw())))
    }

    /// The op that holds this op.
    pub fn parent(self) -> Option<Self> {
        Self::nullable(c!(mlirOperationGetParentOperation(self.raw())))
    }

    /// The next op in the block.
    pub fn next(self) -> Option<Self> {
        self.block().and_then(|_| Self::nullable(c!(mlirOperationGetNextInBlock(self.raw()))))
    }

    /// The previous op in the block.
    pub fn previous(self) -> Option<Self> {
        hloOpPrevious(self)
    }

    /// Whether `other` is this op or lies inside it.
    pub fn contains(self, other: Self) -> bool {
        std::iter::successors(Some(other), |op| op.parent()).any(|op| op == self)
    }

    /// The ops directly inside this op's regions.
    pub fn children(self) -> impl Iterator<Item = Self> {
        self.regions().flat_map(Region::blocks).flat_map(Block::ops)
    }

    /// Visits this op and all inside it, each after those that it holds. The visited op may be erased.
    pub fn walk(self, visit: &mut impl FnMut(Self)) {
        self.children().for_each(|child| child.walk(visit));
        visit(self);
    }

    /// Whether neither the op nor any inside it has a side effect.
    pub fn is_pure(self) -> bool {
        hloOpIsPure(self)
    }

    /// Whether the op is unused and may be erased.
    pub fn is_dead(self) -> bool {
        hloOpIsDead(self)
    }

    /// Runs the verifiers of this op and all inside it.
    pub fn verify(self) -> Result<(), Reported> {
        if c!(mlirOperationVerify(self.raw())) { Ok(()) } else { Err(Reported) }
    }

    /// The op as MLIR text.
    pub fn text(self, options: PrintOptions) -> String {
        let mut bytes = vec![];
        hloPrintOp(self, options.generic, options.locations, Sink::new(&mut bytes));
        lossy(bytes)
    }

    /// The op as MLIR bytecode, of the newest version of the format unless one is given.
    pub fn bytecode(self, producer: &str, version: Option<i64>) -> Result<Vec<u8>, Reported> {
        let mut bytes = vec![];
        let written = hloWriteBytecode(self, producer.into(), version.unwrap_or(-1), Sink::new(&mut bytes));
        if written { Ok(bytes) } else { Err(Reported) }
    }

    /// A deep copy that belongs to no block.
    pub fn to_owned_op(self) -> OwnedOp<'c> {
        OwnedOp(Self::wrap(c!(mlirOperationClone(self.raw()))))
    }
}

/// An op that belongs to no block, such as a module. Dropping it destroys it.
#[derive(Debug)]
pub struct OwnedOp<'c>(pub(crate) Op<'c>);

impl<'c> OwnedOp<'c> {
    /// An empty module.
    pub fn module(location: Location<'c>) -> Self {
        let module = c!(mlirModuleCreateEmpty(location.raw()));
        Self(Op::wrap(c!(mlirModuleGetOperation(module))))
    }

    /// Reads a module from MLIR text or bytecode, and verifies it if asked.
    pub fn parse(context: Context<'c>, source: &Source, verify: bool) -> Result<Self, Reported> {
        hloParseModule(context, source.bytes().into(), source.name().into(), verify).map(Self).ok_or(Reported)
    }

    /// A handle to the op.
    pub fn op(&self) -> Op<'c> {
        self.0
    }

    /// Gives up ownership, to a block that the op is about to join.
    pub(crate) fn release(self) -> Op<'c> {
        std::mem::ManuallyDrop::new(self).0
    }

    /// Hands a module over to melior; nothing if the op is no module.
    pub fn into_melior(self) -> Option<melior::ir::Module<'c>> {
        // SAFETY: the op is a module, and `release` passes on its ownership.
        (self.name() == "builtin.module")
            .then(|| unsafe { melior::ir::Module::from_raw(mlir_sys::mlirModuleFromOperation(self.release().raw())) })
    }
}

impl<'c> From<melior::ir::Module<'c>> for OwnedOp<'c> {
    fn from(module: melior::ir::Module<'c>) -> Self {
        let raw = std::mem::ManuallyDrop::new(module).to_raw();
        Self(Op::wrap(c!(mlirModuleGetOperation(raw))))
    }
}

impl<'c> Deref for OwnedOp<'c> {
    type Target = Op<'c>;
    fn deref(&self) -> &Op<'c> {
        &self.0
    }
}

impl Drop for OwnedOp<'_> {
    fn drop(&mut self) {
        hloDestroyOp(self.0);
    }
}
