//! SSA values.

use melior::ir::ValueLike;

use crate::{Attr, Block, Context, Location, Op, Type};

handle! {
    /// The result of an op or the argument of a block.
    Value, MlirValue
}
printed_by!(Value, mlirValuePrint);

unsafe extern "C" {
    safe fn hloValueConstant<'c>(value: Value<'c>) -> Option<Attr<'c>>;
    safe fn hloValueDefiningOp<'c>(value: Value<'c>) -> Option<Op<'c>>;
    safe fn hloValueBlock<'c>(value: Value<'c>) -> Option<Block<'c>>;
}

impl<'c> From<melior::ir::Value<'c, '_>> for Value<'c> {
    fn from(value: melior::ir::Value<'c, '_>) -> Self {
        Self::wrap(value.to_raw())
    }
}

impl<'c> From<Value<'c>> for melior::ir::Value<'c, '_> {
    fn from(value: Value<'c>) -> Self {
        // SAFETY: the handle is a valid value of a context that lives for 'c.
        unsafe { Self::from_raw(value.raw()) }
    }
}

impl<'c> Value<'c> {
    /// The value's type.
    #[inline]
    pub fn ty(self) -> Type<'c> {
        Type::wrap(c!(mlirValueGetType(self.raw())))
    }

    /// The context that owns the value's type.
    pub fn context(self) -> Context<'c> {
        self.ty().context()
    }

    /// Where the value is defined.
    pub fn location(self) -> Location<'c> {
        Location::wrap(c!(mlirValueGetLocation(self.raw())))
    }

    /// The op whose result this is; nothing for a block's argument.
    #[inline]
    pub fn op(self) -> Option<Op<'c>> {
        hloValueDefiningOp(self)
    }

    /// The block in which the value is defined.
    pub fn block(self) -> Option<Block<'c>> {
        hloValueBlock(self)
    }

    /// The value's position among its op's results or its block's arguments.
    pub fn index(self) -> usize {
        match self.op() {
            Some(_) => c!(mlirOpResultGetResultNumber(self.raw())) as usize,
            None => c!(mlirBlockArgumentGetArgNumber(self.raw())) as usize,
        }
    }

    /// The attribute of the constant op, of any dialect, that defines this value.
    pub fn constant(self) -> Option<Attr<'c>> {
        hloValueConstant(self)
    }

    /// Each op that uses this value, with the operand's position. Collect them before changing any.
    pub fn uses(self) -> impl Iterator<Item = (Op<'c>, usize)> {
        let present = |operand: mlir_sys::MlirOpOperand| (!operand.ptr.is_null()).then_some(operand);
        let first = present(c!(mlirValueGetFirstUse(self.raw())));
        std::iter::successors(first, move |&operand| present(c!(mlirOpOperandGetNextUse(operand)))).map(|operand| {
            (Op::wrap(c!(mlirOpOperandGetOwner(operand))), c!(mlirOpOperandGetOperandNumber(operand)) as usize)
        })
    }

    /// Whether any op uses this value.
    pub fn is_used(self) -> bool {
        self.uses().next().is_some()
    }

    /// Whether exactly one operand is this value.
    pub fn has_one_use(self) -> bool {
        self.uses().take(2).count() == 1
    }
}
