// The vocabulary in which ops and attributes are declared. `generate/` reads these records.

class Dialect;
def stablehlo : Dialect;
def mhlo : Dialect;
def chlo : Dialect;
def check : Dialect;
def interpreter : Dialect;
def sdy : Dialect;

//===--- Operands and results ---------------------------------------------===//

// A class of types. Each is a constant of `Classes` in src/definition.rs.
class Class;
// Tensors, by element type.
def boolean : Class;
def signed : Class;
def unsigned : Class;
def float : Class;
def complex : Class;
def quantized : Class;
def per_axis : Class;
def index : Class;
// Everything else.
def token : Class;
def tuple : Class;
def future : Class;
def bundle : Class;
def buffer : Class;
def anything : Class;
// StableHLO refuses unranked tensors unless this is given. The other dialects always take them.
def unranked : Class;
// Tuples, in MHLO only.
def tuple_2020 : Class;

defvar integer = [signed, unsigned];
defvar inexact = [float, complex, quantized];
defvar numeric = integer # inexact;
defvar unquantized = [boolean, signed, unsigned, float, complex];
defvar element = unquantized # [quantized];

class Of<list<Class> accepted> {
  list<Class> classes = accepted;
  int rank = -1;
  // `Any`, `Static`, or `Bounded`: static but for one dimension that has a bound.
  string extent = "Any";
  // `One`, `Variadic`, or `Legacy`: variadic in MHLO, and absent elsewhere.
  string arity = "One";
}
class Like<Of base> : Of<base.classes> {
  let rank = base.rank;
  let extent = base.extent;
}
class Rank<int n, Of base> : Like<base> { let rank = n; }
class Static<Of base> : Like<base> { let extent = "Static"; }
class Bounded<Of base> : Like<base> { let extent = "Bounded"; }
// Several variadic groups of one op have the same length.
class Variadic<Of base> : Like<base> { let arity = "Variadic"; }
class Legacy<Of base> : Like<base> { let arity = "Legacy"; }

def tensor : Of<element>;
def any_tensor : Of<element # [per_axis]>;
def bool_tensor : Of<[boolean]>;
def integer_tensor : Of<integer>;
def real_tensor : Of<[float, quantized]>;
def inexact_tensor : Of<inexact>;
def scalar_index : Rank<0, integer_tensor>;
def shape_tensor : Rank<1, Of<integer # [index]>>;
def token_value : Of<[token]>;
def tensor_or_token : Of<element # [per_axis, token, tuple_2020]>;
def any_value : Of<element # [per_axis, token, tuple, future, buffer, unranked]>;

//===--- Attributes -------------------------------------------------------===//

// `variant` names an `AttrKind`. Views return a `returned`, and the builder takes a `taken`.
class Attr<string variant, string returned, string taken = returned> {
  string kind = variant;
  string rust = returned;
  string argument = taken;
  // `Required`, `Optional`, `Default`, or `Filled`: a default that is stored in the op when absent.
  string presence = "Required";
  // A Rust expression. Empty stands for `Default::default()`.
  string fallback = "";
  string minimum = "";
  // The attribute's name in MHLO of 2020.
  string formerly = "";
  // The dialects in which it is a discardable attribute, and not a property.
  list<Dialect> discardable = [];
  // The dialects that require it, whatever `presence` says.
  list<Dialect> required = [];
}
class Wrap<Attr base> : Attr<base.kind, base.rust, base.argument> {
  let presence = base.presence;
  let fallback = base.fallback;
  let minimum = base.minimum;
  let formerly = base.formerly;
  let discardable = base.discardable;
  let required = base.required;
}
class Optional<Attr base> : Wrap<base> { let presence = "Optional"; }
class Default<Attr base, string value = ""> : Wrap<base> {
  let presence = "Default";
  let fallback = value;
}
class Filled<Attr base> : Wrap<base> { let presence = "Filled"; }
class AtLeast<int n, Attr base> : Wrap<base> { let minimum = !cast<string>(n); }
class Formerly<string old, Attr base> : Wrap<base> { let formerly = old; }
class DiscardableIn<list<Dialect> those, Attr base> : Wrap<base> { let discardable = those; }
class RequiredIn<Dialect that, Attr base> : Optional<base> { let required = [that]; }

def i64 : Attr<"I64", "i64">;
def i32 : Attr<"I32", "i64">;
def ui64 : Attr<"U64", "u64">;
def f32 : Attr<"F32", "f64">;
def f64 : Attr<"F64", "f64">;
def bool : Attr<"Bool", "bool">;
def flag : Default<Attr<"Unit", "bool">>;
def text : Attr<"String", "&'c str", "&'a str">;
def symbol : Attr<"Symbol", "&'c str", "&'a str">;
def type : Attr<"Type", "Type<'c>">;
def axis : AtLeast<0, i64>;
def integers : Attr<"Integers", "Vec<i64>", "&'a [i64]">;
def booleans : Attr<"Booleans", "Vec<bool>", "&'a [bool]">;
def pairs : Attr<"Pairs", "Vec<[i64; 2]>", "&'a [[i64; 2]]">;
def groups : Attr<"Groups", "ReplicaGroups<'c>">;
def elements : Attr<"Elements", "Attr<'c>">;
def dictionary : Attr<"Dictionary", "Attr<'c>">;
def any_attribute : Attr<"Any", "Attr<'c>">;
class ListOf<Attr item>
    : Attr<"List(&AttrKind::" # item.kind # ")", "Vec<" # item.rust # ">", "&'a [" # item.argument # "]">;
class Sharding<string mnemonic> : Attr<"Sdy(\"" # mnemonic # "\")", "Attr<'c>">;

// The first case is the default. It prints as `#dialect<mnemonic CASE>`, or as
// `#dialect.mnemonic<CASE>` in the dialects listed in `bracketed`.
class Enum<string name, string doc, list<string> names> : Attr<"Enum(&" # NAME # "::DEFINITION)", NAME> {
  string mnemonic = name;
  string summary = doc;
  list<string> cases = names;
  list<Dialect> dialects = [stablehlo, mhlo];
  list<Dialect> bracketed = [];
}

def ins;
def outs;

// Prints as `#dialect.mnemonic<field = value, …>`, without the fields that have their default.
class Struct<string name, string doc, dag members, string lifetime = "">
    : Attr<"Struct(&" # NAME # "::DEFINITION)", NAME # lifetime, "&'a " # NAME # lifetime> {
  string mnemonic = name;
  string summary = doc;
  dag fields = members;
  list<Dialect> dialects = [stablehlo, mhlo];
}
class StructList<Attr item>
    : Attr<"List(&AttrKind::" # item.kind # ")", "Vec<" # item.rust # ">", "&'a [" # item.rust # "]">;

//===--- Regions ----------------------------------------------------------===//

// `variant` names the `Arguments` that the builder gives the block, from the operand group `of`.
class Region<string variant, string of = ""> {
  string rule = variant;
  string source = of;
  bit variadic = 0;
}
def no_arguments : Region<"None">;
def branches : Region<"None"> { let variadic = 1; }
def like_operands : Region<"Operands">;
def like_operands_variadic : Region<"Operands"> { let variadic = 1; }
// A slice of each input, then each initial value.
def scan_step : Region<"ScanStep">;
// (a0, …, an)
class Scalars<string of> : Region<"Scalars", of>;
// (a0, …, an, b0, …, bn)
class Reducer<string of> : Region<"Reducer", of>;
// (a0, b0, …, an, bn)
class Comparator<string of> : Region<"Comparator", of>;
// (a0, b0), whatever the number of operands
class Combiner<string of> : Region<"Combiner", of>;

//===--- Ops --------------------------------------------------------------===//

// The ops that follow a record of this class belong to that family.
class Family<string name> { string family = name; }

// Each is a constant of `Traits` in src/definition.rs, where it is described.
class Trait;
def elementwise : Trait;
def same_type : Trait;
def broadcasting : Trait;
def commutative : Trait;
def constant_like : Trait;
def terminator : Trait;
def isolated : Trait;
def effects : Trait;
def named_results : Trait;
def tupled_results_2020 : Trait;
def many_blocks_2020 : Trait;

// Templates of custom syntax. generate/template.rs describes the notation.
defvar generic_syntax = "";
defvar same_type_syntax = " @operands@attributes : @same_type";
defvar signature_syntax = " @operands@attributes : @signature";
defvar arrow_syntax = " @operands@attributes : @arrow";

// The record's name is the op's name in Rust. In snake case, and without the dialect
// as a prefix, it is also the mnemonic unless one is given.
class Op<string doc, dag inputs, dag outputs = (outs tensor:$result)> {
  string summary = doc;
  string mnemonic = "";
  // The op's name in MHLO of 2020, where it differs.
  string formerly = "";
  list<Dialect> dialects = [stablehlo, mhlo];
  // Operands, attributes and regions.
  dag arguments = inputs;
  dag results = outputs;
  list<Trait> traits = [];
  // Whether the variadic operand groups may differ in length, so that the op stores their sizes.
  bit segmented = 0;
  // How the builder comes by the result types:
  //   Inferred         from operands, attributes and regions
  //   ShapeInferred    likewise, and the caller may choose another element type
  //   ElementDeclared  the first operand's shape, with an element type from the caller
  //   Declared         from the caller
  string typing = "Inferred";
  string syntax = generic_syntax;
  // Unset where MHLO has the same syntax.
  string mhlo_syntax = ?;
}

// Custom syntax in StableHLO, and the generic form in MHLO.
class StablehloSyntax<string template> {
  string syntax = template;
  string mhlo_syntax = generic_syntax;
}
class Syntax<string template> { string syntax = template; }
class Traits<list<Trait> all> { list<Trait> traits = all; }
class Declared { string typing = "Declared"; }
class ShapeInferred { string typing = "ShapeInferred"; }
class ElementDeclared { string typing = "ElementDeclared"; }
class Only<Dialect owner> { list<Dialect> dialects = [owner]; }
