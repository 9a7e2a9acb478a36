//! Dialects whose ops, attributes and types are defined in Rust.

mod hooks;

use std::ffi::c_void;

use melior::dialect::DialectRegistry;
use mlir_sys::MlirDialectRegistry;

use crate::bytecode::{Reader, Writer};
use crate::ffi::{Slice, Text};
use crate::{Attr, Custom, Op, Parsed, Parser, Printer, Rewriter, Type, Value};

/// The most properties that an op may have.
pub const MAX_PROPERTIES: usize = 24;

/// The traits and interfaces of MLIR that an op can have. Combine them with `|`.
pub mod traits {
    /// Ends a block.
    pub const TERMINATOR: u32 = 1 << 0;
    /// Folds to its attribute.
    pub const CONSTANT_LIKE: u32 = 1 << 1;
    /// Its operands may be swapped.
    pub const COMMUTATIVE: u32 = 1 << 2;
    /// Its regions use no outer value.
    pub const ISOLATED: u32 = 1 << 3;
    /// Has the side effects of the ops in its regions, and no others.
    pub const RECURSIVE_EFFECTS: u32 = 1 << 4;
    /// Acts on each index separately.
    pub const ELEMENTWISE: u32 = 1 << 5;
    /// Defines the symbol in its `sym_name`.
    pub const SYMBOL: u32 = 1 << 6;
    /// Refers to symbols, which [`super::Dialect::verify_symbols`] checks.
    pub const SYMBOL_USER: u32 = 1 << 7;
    /// Has `InferTypeOpInterface`, through [`super::Dialect::infer`].
    pub const INFERS_TYPES: u32 = 1 << 8;
    /// Is written in generic form only.
    pub const NO_CUSTOM_SYNTAX: u32 = 1 << 9;
}

/// What MLIR needs to know of an op.
#[derive(Clone, Debug)]
pub struct OpDefinition {
    /// The full name, with the dialect's prefix.
    pub name: String,
    /// What [`Op::tag`] answers.
    pub tag: u32,
    /// A union of [`traits`].
    pub traits: u32,
    /// The properties, in the order of their slots.
    pub properties: Vec<Property>,
}

/// An attribute that is stored in the op itself.
#[derive(Clone, Debug)]
pub struct Property {
    /// Its name.
    pub name: String,
    /// Whether bytecode records its presence.
    pub optional: bool,
    /// The text of an attribute that is stored when none is given, or nothing.
    pub default: String,
}

/// What a result folds to.
#[derive(Clone, Copy, Debug)]
pub enum Folded<'c> {
    /// A constant, which [`Dialect::materialize`] turns into an op.
    Constant(Attr<'c>),
    /// A value that exists already, and has the result's type.
    Value(Value<'c>),
}

/// MLIR's cache of symbol tables.
#[derive(Clone, Copy)]
#[repr(transparent)]
pub struct SymbolTables(*mut c_void);

impl SymbolTables {
    /// The op that `symbol` means when `from` refers to it.
    pub fn look_up<'c>(&self, from: Op<'c>, symbol: Attr<'c>) -> Option<Op<'c>> {
        hloLookUpSymbol(*self, from, symbol)
    }
}

/// The behaviour of a dialect. An `Err(String)` is reported at the op. MLIR may call from several threads at once.
#[allow(unused_variables)]
pub trait Dialect: Send + Sync + 'static {
    /// Checks an op. The ops in its regions have not been checked yet, and its operands' definitions may not have been.
    fn verify(&self, op: Op<'_>) -> Result<(), String>;

    /// Checks the symbols that an op refers to.
    fn verify_symbols(&self, op: Op<'_>, tables: &SymbolTables) -> Result<(), String> {
        Ok(())
    }

    /// Checks an attribute whose name has the dialect's prefix, on any op or on an argument of a function.
    fn verify_attribute(&self, op: Op<'_>, argument: Option<usize>, name: &str, value: Attr<'_>) -> Result<(), String> {
        Ok(())
    }

    /// Checks one of the dialect's attributes as the encoding of a tensor type that is being parsed.
    fn verify_encoding(&self, encoding: Custom<'_>, shape: &[i64]) -> Result<(), String> {
        Ok(())
    }

    /// The result types of an op that has not been verified and has no results.
    fn infer<'c>(&self, op: Op<'c>) -> Result<Vec<Type<'c>>, String> {
        Err("cannot infer its result types".into())
    }

    /// Parses what follows the name of the op with this tag.
    fn parse(&self, tag: u32, parser: &Parser<'_>) -> Parsed<()> {
        Err(parser.error("expected the generic form"))
    }

    /// Prints what follows a verified op's name.
    fn print(&self, op: Op<'_>, printer: &Printer) {
        printer.generic(op);
    }

    /// Whether an op without [`traits::RECURSIVE_EFFECTS`] has side effects.
    fn has_effects(&self, op: Op<'_>) -> bool {
        true
    }

    /// Whether an op may run when it otherwise would not.
    fn is_speculatable(&self, op: Op<'_>) -> bool {
        false
    }

    /// The name that a result is printed under.
    fn result_name(&self, op: Op<'_>, result: usize) -> Option<&'static str> {
        None
    }

    /// The name that a region's argument is printed under.
    fn argument_name(&self, op: Op<'_>, region: usize, argument: usize) -> Option<&'static str> {
        None
    }

    /// What each result of `op` equals, given the operands that are known constants. Builds nothing.
    fn fold<'c>(&self, op: Op<'c>, constants: &[Option<Attr<'c>>]) -> Option<Vec<Folded<'c>>> {
        None
    }

    /// Applies a rewrite at `op`, and tells whether the IR changed. The rewriter builds before `op`.
    fn canonicalize<'c>(&self, op: Op<'c>, rewriter: &Rewriter<'c>) -> bool {
        false
    }

    /// Builds the constant op for a folded result.
    fn materialize<'c>(&self, rewriter: &Rewriter<'c>, value: Attr<'c>, ty: Type<'c>) -> Option<Op<'c>> {
        None
    }

    /// Parses what follows `#dialect.` or `#dialect<`.
    fn parse_attribute<'c>(&self, parser: &Parser<'c>) -> Parsed<Attr<'c>> {
        Err(parser.error("this dialect has no attributes in text"))
    }

    /// Prints what [`Self::parse_attribute`] parses.
    fn print_attribute(&self, attr: Custom<'_>, printer: &Printer) {
        write!(printer, "{}<{}>", attr.kind, attr.payload);
    }

    /// Parses what follows `!dialect.`.
    fn parse_type<'c>(&self, parser: &Parser<'c>) -> Parsed<Type<'c>> {
        Err(parser.error("this dialect has no types in text"))
    }

    /// Prints what [`Self::parse_type`] parses.
    fn print_type(&self, ty: Custom<'_>, printer: &Printer) {
        write!(printer, "{}<{}>", ty.kind, ty.payload);
    }

    /// Reads an attribute that bytecode holds in the dialect's own encoding.
    fn read_attribute<'c>(&self, reader: &Reader<'c>) -> Parsed<Attr<'c>> {
        Err(reader.error("this dialect has no binary encoding of attributes"))
    }

    /// Writes an attribute in the dialect's own encoding, or returns false to have it stored as text.
    fn write_attribute<'c>(&self, attr: Custom<'c>, writer: &Writer<'c>) -> bool {
        false
    }

    /// Reads a type that bytecode holds in the dialect's own encoding.
    fn read_type<'c>(&self, reader: &Reader<'c>) -> Parsed<Type<'c>> {
        Err(reader.error("this dialect has no binary encoding of types"))
    }

    /// Writes a type in the dialect's own encoding, or returns false to have it stored as text.
    fn write_type<'c>(&self, ty: Custom<'c>, writer: &Writer<'c>) -> bool {
        false
    }
}

#[repr(C)]
pub(crate) struct RawProperty {
    name: Text<'static>,
    optional: bool,
    default: Text<'static>,
}

#[repr(C)]
pub(crate) struct RawOp {
    /// Handed back to the parse hook.
    rust: &'static u32,
    name: Text<'static>,
    pub tag: u32,
    traits: u32,
    pub properties: Slice<'static, RawProperty>,
}

/// A dialect that is ready to be registered. MLIR identifies it by its address, so make one for the whole process.
#[repr(C)]
pub struct Definition {
    #[allow(clippy::borrowed_box, reason = "C++ holds a thin pointer")]
    rust: &'static Box<dyn Dialect>,
    hooks: &'static hooks::Hooks,
    name: Text<'static>,
    dependencies: Slice<'static, Text<'static>>,
    ops: Slice<'static, RawOp>,
}

// SAFETY: a definition only points at leaked data that is never written, and at a `Sync` dialect.
unsafe impl Sync for Definition {}

unsafe extern "C" {
    safe fn hloRegisterDialect(registry: MlirDialectRegistry, definition: &'static Definition);
    safe fn hloLookUpSymbol<'c>(tables: SymbolTables, from: Op<'c>, symbol: Attr<'c>) -> Option<Op<'c>>;
}

pub(crate) fn leak<T>(items: impl IntoIterator<Item = T>) -> Slice<'static, T> {
    (&*Vec::from_iter(items).leak()).into()
}

impl Definition {
    /// Leaks a dialect. `dependencies` are loaded along with it.
    pub fn new(
        name: &'static str,
        dependencies: &[&'static str],
        ops: impl IntoIterator<Item = OpDefinition>,
        dialect: impl Dialect,
    ) -> &'static Self {
        let text = |text: String| Text::from(&*text.leak());
        let ops = ops.into_iter().map(|OpDefinition { name, tag, traits, properties }| {
            assert!(properties.len() <= MAX_PROPERTIES, "{name} has too many properties");
            let raw = |p: Property| RawProperty { name: text(p.name), optional: p.optional, default: text(p.default) };
            let properties = leak(properties.into_iter().map(raw));
            RawOp { rust: Box::leak(tag.into()), name: text(name), tag, traits, properties }
        });
        Box::leak(Box::new(Self {
            rust: Box::leak(Box::new(Box::new(dialect) as Box<dyn Dialect>)),
            hooks: &hooks::HOOKS,
            name: name.into(),
            dependencies: leak(dependencies.iter().map(|&name| name.into())),
            ops: leak(ops),
        }))
    }

    /// Adds the dialect to a registry.
    pub fn register(&'static self, registry: &DialectRegistry) {
        hloRegisterDialect(registry.to_raw(), self);
    }
}

/// The upstream dialects that can be registered one by one, which is much faster than registering all.
#[derive(Clone, Copy, Debug)]
#[allow(missing_docs)]
pub enum Upstream {
    Arith,
    ControlFlow,
    Func,
    Linalg,
    Llvm,
    Math,
    Quant,
    Scf,
    Shape,
    Tensor,
}

impl Upstream {
    /// Adds the dialect to a registry, with what inlining and translation to LLVM need of it.
    pub fn register(self, registry: &DialectRegistry) {
        unsafe extern "C" {
            safe fn hloRegisterFuncInliner(registry: MlirDialectRegistry);
            safe fn hloRegisterLlvmTranslation(registry: MlirDialectRegistry);
        }
        let handle = match self {
            Self::Arith => c!(mlirGetDialectHandle__arith__()),
            Self::ControlFlow => c!(mlirGetDialectHandle__cf__()),
            Self::Func => c!(mlirGetDialectHandle__func__()),
            Self::Linalg => c!(mlirGetDialectHandle__linalg__()),
            Self::Llvm => c!(mlirGetDialectHandle__llvm__()),
            Self::Math => c!(mlirGetDialectHandle__math__()),
            Self::Quant => c!(mlirGetDialectHandle__quant__()),
            Self::Scf => c!(mlirGetDialectHandle__scf__()),
            Self::Shape => c!(mlirGetDialectHandle__shape__()),
            Self::Tensor => c!(mlirGetDialectHandle__tensor__()),
        };
        c!(mlirDialectHandleInsertDialect(handle, registry.to_raw()));
        match self {
            Self::Func => hloRegisterFuncInliner(registry.to_raw()),
            Self::Llvm => hloRegisterLlvmTranslation(registry.to_raw()),
            _ => {}
        }
    }
}
