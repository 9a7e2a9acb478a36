//! Where an op came from.

use std::fmt;

use hlo_base::ErrorKind;

use crate::ffi::Text;
use crate::{Attr, Context};

handle! {
    /// A source location.
    Location, MlirLocation
}
printed_by!(Location, mlirLocationPrint);

/// A failure whose message has already gone to the context's diagnostic handler.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reported;

/// The result of parsing. An error has been reported already.
pub type Parsed<T> = Result<T, Reported>;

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

/// Locations share their parts, so one may be far larger than its file.
const MOST_PARTS: usize = 256;

unsafe extern "C" {
    safe fn hloLocationFirstFused(location: Location<'_>) -> Option<Location<'_>>;
    safe fn hloReport(at: Location, kind: u8, message: Text);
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
        Self::wrap(c!(mlirLocationUnknownGet(context)))
    }

    /// A line and column of a file.
    pub fn new(context: Context<'c>, file: &str, line: u32, column: u32) -> Self {
        Self::wrap(c!(mlirLocationFileLineColGet(context, file, line, column)))
    }

    /// The context that owns this location.
    pub fn context(self) -> Context<'c> {
        Context::wrap(c!(mlirLocationGetContext(self)))
    }

    /// The location as an attribute.
    pub fn attr(self) -> Attr<'c> {
        Attr::wrap(c!(mlirLocationGetAttribute(self)))
    }

    /// The name in `loc("name")`.
    pub fn name(self) -> Option<&'c str> {
        let name = if_kind!(mlirLocationIsAName => mlirLocationNameGetName(self))?;
        Some(Text::from(c!(mlirIdentifierStr(name))).str())
    }

    /// Reports that the input is wrong here.
    pub fn error(self, message: impl fmt::Display) -> Reported {
        self.report(ErrorKind::Invalid, message)
    }

    /// Reports an error of any kind here.
    #[doc(hidden)]
    pub fn report(self, kind: ErrorKind, message: impl fmt::Display) -> Reported {
        hloReport(self, kind as u8, message.to_string().replace('\0', "\\00").as_str().into());
        Reported
    }

    /// This location under a name.
    #[doc(hidden)]
    pub fn named(self, name: &str) -> Self {
        Self::wrap(c!(mlirLocationNameGet(self.context(), name, self)))
    }

    /// The names that a framework has given an op and the calls around it, outermost first.
    fn names(self) -> Vec<&'c str> {
        let (mut open, mut names) = (vec![self], vec![]);
        for _ in 0..MOST_PARTS {
            let Some(location) = open.pop() else { break };
            match location.name() {
                // This is the kind of the op, around its name.
                Some(kind) if kind.ends_with(':') => open.push(Self::wrap(c!(mlirLocationNameGetChildLoc(location)))),
                name => names.extend(name.filter(|name| !name.is_empty())),
            }
            open.extend(if_kind!(mlirLocationIsACallSite => mlirLocationCallSiteGetCallee(location)).map(Self::wrap));
            open.extend(if_kind!(mlirLocationIsACallSite => mlirLocationCallSiteGetCaller(location)).map(Self::wrap));
            open.extend(hloLocationFirstFused(location));
        }
        names
    }

    /// The op's whole name, as in `jit(f)/layer7/mlp/dot_general`.
    #[doc(hidden)]
    pub fn path(self) -> String {
        self.names().join("/")
    }

    /// The parts of that name which the user chose, as in `layer7` and `mlp`.
    #[doc(hidden)]
    pub fn scopes(self) -> Vec<&'c str> {
        let is_chosen = |part: &&str| {
            !["", "while", "body", "cond", "closed_call", "checkpoint"].contains(part)
                && !["jit(", "pjit(", "branch_"].iter().any(|start| part.starts_with(start))
                && !part.contains("->")
        };
        let around = self.names().into_iter().filter_map(|name| Some(name.rsplit_once('/')?.0));
        around.flat_map(|scopes| scopes.split('/')).filter(is_chosen).collect()
    }

    /// The first place in a file that this location mentions, and outside Python's installed packages if one is.
    pub fn position(self) -> Option<SourcePosition> {
        let (mut file, mut line, mut column) = Default::default();
        hloLocationSource(self, &mut file, &mut line, &mut column).then(|| SourcePosition {
            file: file.str().into(),
            line,
            column,
        })
    }
}
