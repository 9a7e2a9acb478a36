//! Versions of StableHLO.

use std::fmt;
use std::str::FromStr;

use itertools::Itertools;

/// A version that this crate can read and write. It parses from `MAJOR.MINOR.PATCH`, `current` or `minimum`.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Version(u32, u32, u32);

impl Version {
    /// The first version with a stable format.
    pub const MINIMUM: Self = Self::new(0, 9);
    /// The newest version that is known.
    pub const CURRENT: Self = Self::new(1, 20);
    /// The first version in which attributes and ops of other dialects may appear.
    pub(super) const MIXED: Self = Self::new(1, 11);

    pub(super) const fn new(major: u32, minor: u32) -> Self {
        Self(major, minor, 0)
    }

    /// The newest format of MLIR bytecode that readers of this version know.
    pub(super) fn bytecode_format(self) -> i64 {
        match (self.0, self.1) {
            (0, ..=9) => 0,
            (0, 10..=11) => 1,
            (0, 12..=13) => 3,
            (0, 14) => 4,
            _ => 6,
        }
    }
}

impl FromStr for Version {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let (first, last) = (Self::MINIMUM, Self::CURRENT);
        match (text, text.split('.').map(str::parse).collect_tuple()) {
            ("current", _) => Ok(last),
            ("minimum", _) => Ok(first),
            // A patch does not change the format.
            (_, Some((Ok(major), Ok(minor), Ok(patch)))) => match Self::new(major, minor) {
                version if version > last => Err(format!("version {text} is newer than {last}, the newest one known")),
                version if version < first => {
                    Err(format!("version {text} is older than {first}, the first stable one"))
                }
                _ => Ok(Self(major, minor, patch)),
            },
            _ => Err(format!("{text:?} is not a version such as {last}")),
        }
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}.{}", self.0, self.1, self.2)
    }
}

/// Fails unless `target` has something that came with the version `since`.
pub(super) fn require(since: Version, target: Version, what: impl fmt::Display) -> Result<(), String> {
    if since <= target { Ok(()) } else { Err(format!("{what} needs version {since} or later")) }
}
