//! Result types, and the constraints that go beyond what `td/` declares.

use hlo_bridge::dialect::SymbolTables;
use hlo_bridge::{Op, Type};

use crate::Result;

/// The result types that an op's operands, attributes and regions imply.
pub fn infer(op: Op<'_>) -> Result<Vec<Type<'_>>> {
    Ok(op.result_types())
}

pub(crate) fn verify(_: Op<'_>) -> Result<()> {
    Ok(())
}

pub(crate) fn verify_symbols(_: Op<'_>, _: &SymbolTables) -> Result<()> {
    Ok(())
}
