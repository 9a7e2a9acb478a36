//! The table through which C++ calls a [`Dialect`]. No panic gets past it.

#![allow(clippy::borrowed_box, reason = "C++ holds a thin pointer")]

use std::ffi::c_void;

use mlir_sys::MlirRewriterBase;

use super::{Dialect, Folded, SymbolTables};
use crate::bytecode::{Reader, Writer};
use crate::ffi::{Slice, Text, guard};
use crate::{Attr, Location, Op, Parsed, Parser, Printer, Rewriter, Type, Value};

unsafe extern "C" {
    safe fn hloEmitError(emit: *mut c_void, message: Text);
    safe fn hloPushType(types: *mut c_void, ty: Type);
    safe fn hloPushFolded(results: *mut c_void, constant: Option<Attr>, value: Option<Value>);
}

/// Declares `Hooks` and its one instance from a list of functions, in the order of the C++ struct.
macro_rules! hooks {
    ($(fn $name:ident<$c:lifetime>($dialect:ident $(, $parameter:ident: $ty:ty)*) $(-> $returned:ty)? $body:block)*) => {
        #[repr(C)]
        pub(super) struct Hooks {
            $($name: for<$c> extern "C" fn(&Box<dyn Dialect> $(, $ty)*) $(-> $returned)?,)*
        }
        pub(super) static HOOKS: Hooks = Hooks { $($name),* };
        $(extern "C" fn $name<$c>($dialect: &Box<dyn Dialect> $(, $parameter: $ty)*) $(-> $returned)? $body)*
    };
}

/// Runs a hook about `op`, and reports its error or panic there.
fn at<T>(op: Op<'_>, hook: impl FnOnce() -> Result<T, String>) -> Option<T> {
    guard(hook).flatten().map_err(|message| op.error(message)).ok()
}

fn parsing<T>(parser: &Parser<'_>, hook: impl FnOnce() -> Parsed<T>) -> Option<T> {
    guard(hook).map_err(|message| parser.error(message)).flatten().ok()
}

fn reading<T>(reader: Reader<'_>, hook: impl FnOnce() -> Parsed<T>) -> Option<T> {
    guard(hook).map_err(|message| reader.error(message)).flatten().ok()
}

fn printing(raw: *mut c_void, in_op: bool, hook: impl FnOnce(&Printer)) {
    let printer = Printer::new(raw, in_op);
    if let Err(message) = guard(|| hook(&printer)) {
        write!(printer, "<<{message}>>");
    }
}

fn name(hook: impl FnOnce() -> Option<&'static str>) -> Text<'static> {
    guard(hook).ok().flatten().unwrap_or_default().into()
}

hooks! {
    fn verify<'c>(dialect, op: Op<'c>) -> bool {
        at(op, || dialect.verify(op)).is_some()
    }
    fn verify_symbols<'c>(dialect, op: Op<'c>, tables: SymbolTables) -> bool {
        at(op, || dialect.verify_symbols(op, &tables)).is_some()
    }
    fn infer<'c>(dialect, op: Op<'c>, types: *mut c_void) -> bool {
        at(op, || dialect.infer(op)).map(|all| all.into_iter().for_each(|ty| hloPushType(types, ty))).is_some()
    }
    fn parse<'c>(dialect, tag: &u32, parser: &Parser<'c>) -> bool {
        parsing(parser, || dialect.parse(*tag, parser)).is_some()
    }
    fn print<'c>(dialect, op: Op<'c>, printer: *mut c_void) {
        printing(printer, true, |printer| dialect.print(op, printer));
    }
    fn has_effects<'c>(dialect, op: Op<'c>) -> bool {
        guard(|| dialect.has_effects(op)).unwrap_or(true)
    }
    fn is_speculatable<'c>(dialect, op: Op<'c>) -> bool {
        guard(|| dialect.is_speculatable(op)).unwrap_or(false)
    }
    fn result_name<'c>(dialect, op: Op<'c>, result: usize) -> Text<'static> {
        name(|| dialect.result_name(op, result))
    }
    fn argument_name<'c>(dialect, op: Op<'c>, region: usize, argument: usize) -> Text<'static> {
        name(|| dialect.argument_name(op, region, argument))
    }
    fn fold<'c>(dialect, op: Op<'c>, constants: Slice<Option<Attr<'c>>>, results: *mut c_void) -> bool {
        let folded = at(op, || Ok(dialect.fold(op, constants.get()))).flatten();
        // MLIR would read an empty list as a change in place, and fold again for ever.
        let Some(folded) = folded.filter(|all| !all.is_empty() && all.len() == op.result_count()) else { return false };
        for result in folded {
            match result {
                Folded::Constant(constant) => hloPushFolded(results, Some(constant), None),
                Folded::Value(value) => hloPushFolded(results, None, Some(value)),
            }
        }
        true
    }
    fn canonicalize<'c>(dialect, op: Op<'c>, rewriter: MlirRewriterBase) -> bool {
        let location = op.location();
        let changed = guard(|| dialect.canonicalize(op, &Rewriter::borrowed(rewriter, location)));
        changed.map_err(|message| location.error(message)).unwrap_or(false)
    }
    fn materialize<'c>(dialect, rewriter: MlirRewriterBase, value: Attr<'c>, ty: Type<'c>, at: Location<'c>) -> Option<Op<'c>> {
        guard(|| dialect.materialize(&Rewriter::borrowed(rewriter, at), value, ty)).ok().flatten()
    }
    fn parse_attribute<'c>(dialect, parser: &Parser<'c>) -> Option<Attr<'c>> {
        parsing(parser, || dialect.parse_attribute(parser))
    }
    fn print_attribute<'c>(dialect, attr: Attr<'c>, printer: *mut c_void) {
        printing(printer, false, |printer| dialect.print_attribute(attr.as_custom().expect("our own"), printer));
    }
    fn parse_type<'c>(dialect, parser: &Parser<'c>) -> Option<Type<'c>> {
        parsing(parser, || dialect.parse_type(parser))
    }
    fn print_type<'c>(dialect, ty: Type<'c>, printer: *mut c_void) {
        printing(printer, false, |printer| dialect.print_type(ty.as_custom().expect("our own"), printer));
    }
    fn read_attribute<'c>(dialect, reader: Reader<'c>) -> Option<Attr<'c>> {
        reading(reader, || dialect.read_attribute(&reader))
    }
    fn write_attribute<'c>(dialect, attr: Attr<'c>, writer: Writer<'c>) -> bool {
        guard(|| attr.as_custom().is_some_and(|attr| dialect.write_attribute(attr, &writer))).unwrap_or(false)
    }
    fn read_type<'c>(dialect, reader: Reader<'c>) -> Option<Type<'c>> {
        reading(reader, || dialect.read_type(&reader))
    }
    fn write_type<'c>(dialect, ty: Type<'c>, writer: Writer<'c>) -> bool {
        guard(|| ty.as_custom().is_some_and(|ty| dialect.write_type(ty, &writer))).unwrap_or(false)
    }
    fn verify_attribute<'c>(dialect, op: Op<'c>, argument: isize, name: Text<'c>, value: Attr<'c>) -> bool {
        at(op, || dialect.verify_attribute(op, argument.try_into().ok(), name.str(), value)).is_some()
    }
    fn verify_encoding<'c>(dialect, attr: Attr<'c>, shape: Slice<i64>, emit: *mut c_void) -> bool {
        let outcome = guard(|| dialect.verify_encoding(attr.as_custom().expect("our own"), shape.get())).flatten();
        outcome.map_err(|message| hloEmitError(emit, message.as_str().into())).is_ok()
    }
}
