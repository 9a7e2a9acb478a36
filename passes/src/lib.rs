//! Evaluation, simplification, conversion and lowering of StableHLO programs.

pub mod canonicalize;
mod cast;
mod channels;
pub mod convert;
pub mod custom_call;
pub mod diagnose;
pub mod distribute;
pub mod evaluate;
pub mod expand;
pub mod fold;
#[doc(hidden)]
pub mod formula;
pub mod fuse;
pub mod hoist;
pub mod import;
pub mod limits;
pub mod lower;
pub mod pipeline;
pub mod shapes;
mod sizes;
mod stock;
pub mod tune;
pub mod vhlo;
mod walk;

use std::sync::{LazyLock, Once};

use hlo_bridge::pass::Pass;
pub use hlo_dialect::constant;
use hlo_dialect::{Dialects, Rewrites};
use melior::dialect::DialectRegistry;

/// The passes of each folder.
#[rustfmt::skip]
static PASSES: &[&[Pass]] = &[
    canonicalize::PASSES,
    channels::PASSES,
    convert::PASSES,
    expand::PASSES,
    fold::PASSES,
    fuse::PASSES,
    import::PASSES,
    lower::PASSES,
    shapes::PASSES,
    stock::PASSES,
    tune::PASSES,
];

/// Makes the project's passes known to MLIR's pipelines and flags.
pub fn register_passes() {
    static REGISTERED: Once = Once::new();
    REGISTERED.call_once(|| PASSES.iter().copied().flatten().for_each(Pass::register));
}

/// Adds the project's dialects to a registry, with their folds and canonicalisation patterns.
pub fn register_dialects(registry: &DialectRegistry) {
    static DIALECTS: LazyLock<Dialects> =
        LazyLock::new(|| Dialects::new(Rewrites { fold: fold::fold, canonicalize: canonicalize::canonicalize }));
    // The stand-ins for MLIR's passes must be there before anything registers those.
    register_passes();
    DIALECTS.register(registry);
}
