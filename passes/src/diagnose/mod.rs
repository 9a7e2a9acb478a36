//! Finding where a program goes wrong. Each analysis takes an entry function into which all calls are inlined.

pub mod nan;
pub mod precision;
pub mod reduce;
mod shadow;
pub mod summary;

use std::fmt;

use hlo_bridge::{Location, Op};
pub use shadow::REPORT;

/// An op as its user knows it.
#[derive(Clone, Debug, Default, PartialEq, Eq, serde::Serialize)]
#[non_exhaustive]
pub struct Place {
    /// Its name, such as `stablehlo.log`.
    pub op: String,
    /// `FILE:LINE:COLUMN` of the source that made it.
    pub location: Option<String>,
    /// The named scopes around it, such as `layer7/mlp`.
    pub scope: String,
}

impl Place {
    fn new(op: &str, location: Location<'_>) -> Self {
        Self {
            op: op.into(),
            location: location.position().map(|it| it.to_string()),
            scope: location.scopes().join("/"),
        }
    }

    fn of(op: Op<'_>) -> Self {
        Self::new(op.name(), op.location())
    }
}

impl fmt::Display for Place {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.op)?;
        if !self.scope.is_empty() {
            write!(f, " in {}", self.scope)?;
        }
        self.location.iter().try_for_each(|location| write!(f, " at {location}"))
    }
}
