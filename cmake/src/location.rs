//! Where an op came from.

use std::fmt;

use crate::ffi::{Text, string_ref};
use crate::{Attr, Context};

handle! {
    /// A source location.
    Location, MlirLocation
}
printed_by!(Location, mlirLocationPrint);

/// A place in a file, displayed as `FILE:LINE:COLUMN`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct SourcePosition {
    /// The file's name.
    pub file: String,
    /// The line, from 1.
    pub line: u32,
    /// The column, from 1.
    pub column: u32,
}

impl fmt::Display for SourcePosition {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}:{}:{}", self.file, self.line, self.column)
    }
}

unsafe extern "C" {
    safe fn hloLocationSource<'c>(
        location: Location<'c>,
        file: &mut Text<'c>,
        line: &mut u32,
        column: &mut u32,
    ) -> bool;
}

impl<'c> Location<'c> {
    /// The location of an op that has none.
    pub fn unknown(context: Context<'c>) -> Self {
        Self::wrap(c!(mlirLocationUnknownGet(context.raw())))
    }

    /// A line and column of a file.
    pub fn new(context: Context<'c>, file: &str, line: u32, column: u32) -> Self {
        Self::wrap(c!(mlirLocationFileLineColGet(context.raw(), string_ref(file), line, column)))
    }

    /// The context that owns this location.
    pub fn context(self) -> Context<'c> {
        Context::wrap(c!(mlirLocationGetContext(self.raw())))
    }

    /// The location as an attribute.
    pub fn attr(self) -> Attr<'c> {
        Attr::wrap(c!(mlirLocationGetAttribute(self.raw())))
    }

    /// The name in `loc("name")`.
    pub fn name(self) -> Option<&'c str> {
        let name = || Text::from(c!(mlirIdentifierStr(mlir_sys::mlirLocationNameGetName(self.raw())))).str();
        c!(mlirLocationIsAName(self.raw())).then(name)
    }

    /// The first place in a file that this location mentions.
    pub fn position(self) -> Option<SourcePosition> {
        let (mut file, mut line, mut column) = Default::default();
        hloLocationSource(self, &mut file, &mut line, &mut column).then(|| SourcePosition {
            file: file.str().into(),
            line,
            column,
        })
    }
}
