//! The primitives of MLIR's printer, from which custom syntax is written.

use std::ffi::c_void;
use std::fmt;

use crate::ffi::{Slice, Text};
use crate::{Attr, Location, Op, Region, Type, Value};

/// MLIR's printer, in the middle of an op, an attribute or a type. `write!` works on it.
pub struct Printer {
    raw: *mut c_void,
    in_op: bool,
}

unsafe extern "C" {
    safe fn hloPrintText(p: *mut c_void, text: Text);
    safe fn hloPrintString(p: *mut c_void, text: Text);
    safe fn hloPrintSymbolName(p: *mut c_void, name: Text);
    safe fn hloPrintFloat(p: *mut c_void, value: f64);
    safe fn hloPrintType(p: *mut c_void, ty: Type);
    safe fn hloPrintAttribute(p: *mut c_void, attr: Attr, with_type: bool);
    safe fn hloPrintValue(p: *mut c_void, value: Value);
    safe fn hloPrintArgument(p: *mut c_void, value: Value, with_type: bool);
    safe fn hloPrintLocation(p: *mut c_void, location: Location);
    safe fn hloPrintRegion(p: *mut c_void, region: Region, arguments: bool, terminators: bool);
    safe fn hloPrintNewline(p: *mut c_void);
    safe fn hloPrintGeneric(p: *mut c_void, op: Op);
    safe fn hloPrintDictionary(p: *mut c_void, op: Op, properties: bool, elided: Slice<Text>, with_keyword: bool);
}

/// What ops, attributes and types can all print.
impl Printer {
    pub(crate) fn new(raw: *mut c_void, in_op: bool) -> Self {
        Self { raw, in_op }
    }

    /// Prints text as it is.
    pub fn text(&self, text: &str) {
        hloPrintText(self.raw, text.into());
    }

    /// Serves `write!`.
    pub fn write_fmt(&self, arguments: fmt::Arguments<'_>) {
        self.text(&arguments.to_string());
    }

    /// Prints items with `, ` between them.
    pub fn separated<T>(&self, items: impl IntoIterator<Item = T>, mut print: impl FnMut(T)) {
        for (at, item) in items.into_iter().enumerate() {
            if at > 0 {
                self.text(", ");
            }
            print(item);
        }
    }

    /// Prints a string, quoted and escaped.
    pub fn string(&self, bytes: impl AsRef<[u8]>) {
        hloPrintString(self.raw, bytes.as_ref().into());
    }

    /// Prints `@name`, quoted where it needs to be.
    pub fn symbol_name(&self, name: &str) {
        hloPrintSymbolName(self.raw, name.into());
    }

    /// Prints a float so that it reads back exactly.
    pub fn float(&self, value: f64) {
        hloPrintFloat(self.raw, value);
    }

    /// Prints a type.
    pub fn ty(&self, ty: Type<'_>) {
        hloPrintType(self.raw, ty);
    }

    /// Prints an attribute.
    pub fn attribute(&self, attr: Attr<'_>) {
        hloPrintAttribute(self.raw, attr, true);
    }

    /// Prints an attribute without its `: type`.
    pub fn attribute_without_type(&self, attr: Attr<'_>) {
        hloPrintAttribute(self.raw, attr, false);
    }
}

/// What only ops can print. These panic in an attribute or a type.
impl Printer {
    fn op(&self) -> *mut c_void {
        assert!(self.in_op, "only an op has operands and regions");
        self.raw
    }

    /// Prints a value's name.
    pub fn value(&self, value: Value<'_>) {
        hloPrintValue(self.op(), value);
    }

    /// Prints the declaration of a block's argument.
    pub fn argument(&self, argument: Value<'_>, with_type: bool) {
        assert!(argument.op().is_none(), "not a block's argument");
        hloPrintArgument(self.op(), argument, with_type);
    }

    /// Prints ` loc(…)` if locations are being printed.
    pub fn location(&self, location: Location<'_>) {
        hloPrintLocation(self.op(), location);
    }

    /// Prints `{…}`, with or without the entry block's arguments and the terminators.
    pub fn region(&self, region: Region<'_>, arguments: bool, terminators: bool) {
        hloPrintRegion(self.op(), region, arguments, terminators);
    }

    /// Starts a line at the present indentation.
    pub fn newline(&self) {
        hloPrintNewline(self.op());
    }

    /// Prints what follows the op's name in generic form.
    pub fn generic(&self, op: Op<'_>) {
        hloPrintGeneric(self.op(), op);
    }

    /// Prints ` {…}` or ` attributes {…}`, if there is anything in it: the discardable attributes and, if asked, the
    /// properties, but for those in `elided`.
    pub fn dictionary(&self, op: Op<'_>, properties: bool, elided: &[&str], with_keyword: bool) {
        let elided: Vec<Text> = elided.iter().map(|&name| name.into()).collect();
        hloPrintDictionary(self.op(), op, properties, elided[..].into(), with_keyword);
    }
}
