//! The dialects, and the tag by which an op tells its dialect and kind.

use hlo_bridge::Op;

use crate::Kind;
use crate::definition::DEFINITIONS;

/// One of the dialects of this crate.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Flavor {
    /// `stablehlo`
    Stablehlo,
    /// `mhlo`, of today or of 2020.
    Mhlo,
    /// `chlo`
    Chlo,
    /// `check`: the expectations of test programs.
    Check,
    /// `interpreter`: what else test programs need.
    Interpreter,
    /// `sdy`: Shardy's annotations.
    Sdy,
}

impl Flavor {
    /// Every dialect.
    pub const ALL: [Self; 6] = [Self::Stablehlo, Self::Mhlo, Self::Chlo, Self::Check, Self::Interpreter, Self::Sdy];

    /// The dialect of an op, if it is one of these.
    #[inline]
    pub fn of(op: Op<'_>) -> Option<Self> {
        Some(identify(op)?.0)
    }

    /// The prefix of the dialect's ops.
    pub fn name(self) -> &'static str {
        ["stablehlo", "mhlo", "chlo", "check", "interpreter", "sdy"][self as usize]
    }

    /// The dialect with this prefix.
    pub fn named(name: &str) -> Option<Self> {
        Self::ALL.into_iter().find(|flavor| flavor.name() == name)
    }

    /// The dialect whose constants, terminators and types go with this one's ops.
    pub(crate) fn base(self) -> Self {
        if self == Self::Mhlo { self } else { Self::Stablehlo }
    }
}

/// The upper byte sets these tags apart from those of other dialects that are defined in Rust.
const FIRST_FLAVOR: u32 = 0x4800;

pub(crate) fn tag(flavor: Flavor, kind: Kind) -> u32 {
    (FIRST_FLAVOR + flavor as u32) << 16 | kind as u32
}

#[inline]
pub(crate) fn untag(tag: u32) -> Option<(Flavor, Kind)> {
    let flavor = Flavor::ALL.get((tag >> 16).wrapping_sub(FIRST_FLAVOR) as usize)?;
    Some((*flavor, DEFINITIONS.get(tag as u16 as usize)?.kind))
}

#[inline]
pub(crate) fn identify(op: Op<'_>) -> Option<(Flavor, Kind)> {
    untag(op.tag()?)
}
