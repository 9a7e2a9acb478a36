//! The scalar graph: what is computed for one element, as hash-consed pure expressions.
//!
//! The emitter turns a graph into vector code at any width, so a formula here is written for one lane. Equal
//! expressions are one node, and constructors fold constants. Floats are `f32` or `f64`; a narrower float is an
//! integer that holds its bits, and a complex number is two nodes. Nothing is contracted or reassociated unless it is
//! written so: use [`Graph::fma`].

use hlo_runtime::ElementType;
use rustc_hash::FxHashMap;
use smallvec::SmallVec;

use crate::cpu::Vectors;

/// A node of a [`Graph`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct Id(u32);

pub type Ids = SmallVec<[Id; 4]>;

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Ty {
    /// An integer of this many bits, with no sign of its own.
    Int(u32),
    F32,
    F64,
}

impl Ty {
    pub const BOOL: Self = Self::Int(1);
    pub const I32: Self = Self::Int(32);
    pub const I64: Self = Self::Int(64);

    pub fn bits(self) -> u32 {
        match self {
            Self::Int(bits) => bits,
            Self::F32 => 32,
            Self::F64 => 64,
        }
    }

    pub fn bytes(self) -> i64 {
        self.bits().div_ceil(8).into()
    }

    pub fn is_float(self) -> bool {
        !matches!(self, Self::Int(_))
    }

    /// The type that holds this one in memory.
    pub fn stored(self) -> Self {
        if self.is_float() { self } else { Self::Int(self.bits().next_multiple_of(8)) }
    }
}

/// `Neg` and `Abs` serve integers too. The last two are for integers only, and the others for floats.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Unary {
    Neg,
    Abs,
    Sqrt,
    Floor,
    Ceil,
    Trunc,
    RoundEven,
    LeadingZeros,
    CountOnes,
}

/// Up to `Max` these serve floats and signed integers; the rest is for one or the other.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Binary {
    Add,
    Sub,
    Mul,
    Div,
    Rem,
    /// For floats: NaN if either is, and -0 is below +0. That takes several instructions on x86.
    Min,
    Max,
    /// `if a < b { a } else { b }` for floats, which is one instruction. A NaN in `b` comes through.
    FastMin,
    /// `if a > b { a } else { b }`, likewise.
    FastMax,
    CopySign,
    UnsignedDiv,
    UnsignedRem,
    UnsignedMin,
    UnsignedMax,
    And,
    Or,
    Xor,
    /// Shifts by the width or more give any value.
    ShiftLeft,
    ShiftRight,
    UnsignedShiftRight,
}

/// Integers compare as signed. For floats `Ne` is true on NaN, and the others are false.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Compare {
    Eq,
    Ne,
    Lt,
    Le,
    UnsignedLt,
    UnsignedLe,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Cast {
    /// The same bits.
    Bits,
    /// Between any two types, reading and writing integers as signed. A float out of range gives any value.
    Signed,
    /// Likewise, with unsigned integers.
    Unsigned,
}

/// The functions that `math::expand` writes out.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum Function {
    Exp,
    Expm1,
    Log,
    Log1p,
    Tanh,
    Sin,
    Cos,
    Tan,
    Atan2,
    Pow,
    Cbrt,
    Erf,
    Rsqrt,
    /// To the nearest integer, with ties away from zero.
    Round,
}

/// What a node does with its operands.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub enum Kind {
    /// These bits, zero-extended.
    Constant(u64),
    Unary(Unary),
    Binary(Binary),
    Compare(Compare),
    Cast(Cast),
    /// `a * b + c`, rounded once where the target has the instruction, and twice where it has not.
    Fma,
    /// `condition, if true, if false`
    Select,
    Math(Function),
    /// The `f32` that the bits of this narrower float stand for.
    Decode(ElementType),
    /// The bits of the nearest number of this narrower float.
    Encode(ElementType),
    /// `sum, a, b`: adds the products of so many fields of two `i32`, which are two `i16`, or four `u8` and `i8`.
    Dot(u32),
    /// The two bytes of an `i16`, each extended to half of an `i32`.
    Spread(Cast),
    /// `index, table`: a lane of a table, which is a vector as long as it needs to be.
    Pick,
    /// The C library's function of this name, called for each lane.
    Libm(&'static str),
    /// `condition, otherwise, arguments…`: the C library's function in the rare lanes where the condition holds. It
    /// costs one well-predicted branch when it holds in none.
    Fallback(&'static str),
    /// An index: the sum of the operands, each times its factor, plus a constant.
    Linear(SmallVec<[i64; 4]>, i64),
    /// An index that is not negative, divided by a positive number.
    Quotient(i64),
    /// The index of the loop with this number, which runs from 0 up to the extent.
    Loop(u32, Id),
    /// The number of the lane, from 0, in a vector of this many.
    Lane(u32),
    /// A value that the host function has computed: an argument's size, a loop's state, or something it read.
    Variable(u32),
    /// A word of a kernel's arguments.
    Argument(u32),
    /// An accumulator of the reduction: its state inside the reduction's loops, and its result after them.
    Accumulator(u32),
    /// A part (0, or 1 for the imaginary one) of an element of a tensor, at the operands as indices.
    Element(u32, u32),
    /// What a buffer holds at an offset that counts values of the node's type.
    Load(Buffer),
}

/// Memory that a kernel reads or writes.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub enum Buffer {
    Tensor(u32),
    /// The address in a word of the kernel's arguments.
    Argument(u32),
    /// The thread's scratch memory from this byte on.
    Scratch(i64),
}

#[derive(Clone, Debug, PartialEq, Eq, Hash)]
pub struct Node {
    pub kind: Kind,
    pub ty: Ty,
    pub operands: Ids,
}

/// What a node depends on: a bit for each loop's number, and these.
pub mod depends {
    pub const MAX_LOOPS: usize = 60;
    /// The most loops of a nest before scheduling, which needs numbers for loops of its own.
    pub const MAX_READ_LOOPS: usize = MAX_LOOPS - 8;
    pub const LOOPS: u64 = (1 << MAX_LOOPS) - 1;
    pub const MEMORY: u64 = 1 << 61;
    pub const ACCUMULATOR: u64 = 1 << 62;
    pub const LANE: u64 = 1 << 63;
}

// What slow operations cost, in plain instructions.
const FLOAT_DIVISION_INSTRUCTIONS: u32 = 6;
const ROOT_INSTRUCTIONS: u32 = 10;
const MATH_INSTRUCTIONS: u32 = 20;
const DECODE_INSTRUCTIONS: u32 = 8;
const ENCODE_INSTRUCTIONS: u32 = 16;
const BF16_ENCODE_INSTRUCTIONS: u32 = 6;
const DIVISION_INSTRUCTIONS: u32 = 40;
const LIBM_INSTRUCTIONS: u32 = 200;

struct Entry {
    node: Node,
    depends: u64,
    depth: u32,
    range: (i64, i64),
}

#[derive(Default)]
pub struct Graph {
    entries: Vec<Entry>,
    known: FxHashMap<Node, Id>,
    pub vectors: Vectors,
    /// The inputs that never change, and that may be given in another order.
    pub weights: rustc_hash::FxHashSet<u32>,
}

impl std::ops::Index<Id> for Graph {
    type Output = Node;
    fn index(&self, id: Id) -> &Node {
        &self.entries[id.0 as usize].node
    }
}

/// The replacements that a rewrite has made so far.
pub type Memo = FxHashMap<Id, Id>;

impl Graph {
    /// The node as it is given, without simplification.
    pub(super) fn intern(&mut self, node: Node) -> Id {
        if let Some(&id) = self.known.get(&node) {
            return id;
        }
        let own = match node.kind {
            Kind::Loop(number, _) => 1 << number,
            Kind::Lane(_) => depends::LANE,
            Kind::Accumulator(_) => depends::ACCUMULATOR,
            Kind::Element(..) | Kind::Load(_) => depends::MEMORY,
            _ => 0,
        };
        let depends = node.operands.iter().fold(own, |all, &operand| all | self.depends(operand));
        let depth = 1 + node.operands.iter().map(|&operand| self.depth(operand)).max().unwrap_or(0);
        let id = Id(self.entries.len() as u32);
        self.entries.push(Entry { range: self.derive_range(&node), node: node.clone(), depends, depth });
        self.known.insert(node, id);
        id
    }

    pub fn node(&mut self, kind: Kind, ty: Ty, operands: &[Id]) -> Id {
        self.simplify(Node { kind, ty, operands: operands.into() })
    }

    pub fn ty(&self, id: Id) -> Ty {
        self[id].ty
    }

    pub fn depends(&self, id: Id) -> u64 {
        self.entries[id.0 as usize].depends
    }

    /// The length of the longest chain of nodes that ends here.
    pub fn depth(&self, id: Id) -> u32 {
        self.entries[id.0 as usize].depth
    }

    /// The least and greatest value of an integer, read as signed.
    pub fn range(&self, id: Id) -> (i64, i64) {
        self.entries[id.0 as usize].range
    }

    /// The constant with these low bits.
    pub fn bits(&mut self, ty: Ty, bits: u64) -> Id {
        let kind = Kind::Constant(bits & (u64::MAX >> 64u32.saturating_sub(ty.bits())));
        self.intern(Node { kind, ty, operands: Ids::new() })
    }

    pub fn int(&mut self, ty: Ty, value: i64) -> Id {
        self.bits(ty, value as u64)
    }

    pub fn float(&mut self, ty: Ty, value: f64) -> Id {
        self.bits(ty, if ty == Ty::F32 { (value as f32).to_bits().into() } else { value.to_bits() })
    }

    /// The value of an integer constant, read as signed.
    pub fn as_int(&self, id: Id) -> Option<i64> {
        matches!(self[id], Node { kind: Kind::Constant(_), ty: Ty::Int(..=64), .. }).then(|| self.range(id).0)
    }

    pub fn as_float(&self, id: Id) -> Option<f64> {
        match self[id] {
            Node { kind: Kind::Constant(bits), ty: Ty::F32, .. } => Some(f32::from_bits(bits as u32).into()),
            Node { kind: Kind::Constant(bits), ty: Ty::F64, .. } => Some(f64::from_bits(bits)),
            _ => None,
        }
    }

    pub fn binary(&mut self, op: Binary, a: Id, b: Id) -> Id {
        self.node(Kind::Binary(op), self.ty(a), &[a, b])
    }

    pub fn compare(&mut self, op: Compare, a: Id, b: Id) -> Id {
        self.node(Kind::Compare(op), Ty::BOOL, &[a, b])
    }

    pub fn cast(&mut self, op: Cast, a: Id, to: Ty) -> Id {
        self.node(Kind::Cast(op), to, &[a])
    }

    pub fn fma(&mut self, a: Id, b: Id, c: Id) -> Id {
        self.node(Kind::Fma, self.ty(a), &[a, b, c])
    }

    pub fn select(&mut self, condition: Id, if_true: Id, if_false: Id) -> Id {
        self.node(Kind::Select, self.ty(if_true), &[condition, if_true, if_false])
    }

    pub fn not(&mut self, a: Id) -> Id {
        let ones = self.int(self.ty(a), -1);
        self.binary(Binary::Xor, a, ones)
    }

    /// Rebuilds `id` from its leaves up. `replace` sees each node first, and what it gives is taken as it is.
    pub fn rewrite(&mut self, id: Id, memo: &mut Memo, replace: &mut dyn FnMut(&mut Self, Id) -> Option<Id>) -> Id {
        if let Some(&done) = memo.get(&id) {
            return done;
        }
        let new = replace(self, id).unwrap_or_else(|| {
            let mut node = self[id].clone();
            node.operands.iter_mut().for_each(|operand| *operand = self.rewrite(*operand, memo, replace));
            if node == self[id] { id } else { self.simplify(node) }
        });
        memo.insert(id, new);
        new
    }

    /// Replaces loop indices and accumulators, all at once.
    pub fn substitute(&mut self, roots: &[Id], pairs: impl IntoIterator<Item = (Id, Id)>) -> Ids {
        let mut memo: Memo = pairs.into_iter().filter(|(from, to)| from != to).collect();
        let changed = memo.keys().fold(0, |all, &from| all | self.depends(from));
        let mut keep = |graph: &mut Self, id| (graph.depends(id) & changed == 0).then_some(id);
        roots.iter().map(|&root| self.rewrite(root, &mut memo, &mut keep)).collect()
    }

    /// The nodes that `roots` need, each once and after its operands. `enter` says whether a node is of interest at
    /// all: if not, neither it nor its operands are listed on its account.
    pub fn reachable(&self, roots: impl IntoIterator<Item = Id>, mut enter: impl FnMut(Id) -> bool) -> Vec<Id> {
        let (mut seen, mut order) = (rustc_hash::FxHashSet::default(), vec![]);
        let mut stack: Vec<_> = roots.into_iter().map(|root| (root, false)).collect();
        stack.reverse();
        while let Some((id, finished)) = stack.pop() {
            if finished {
                order.push(id);
            } else if seen.insert(id) && enter(id) {
                stack.push((id, true));
                stack.extend(self[id].operands.iter().rev().map(|&operand| (operand, false)));
            }
        }
        order
    }

    /// What a load reads.
    pub fn buffer(&self, load: Id) -> Option<Buffer> {
        if let Kind::Load(buffer) = self[load].kind { Some(buffer) } else { None }
    }

    /// The nodes under `roots` that read memory themselves.
    pub fn loads(&self, roots: impl IntoIterator<Item = Id>) -> Vec<Id> {
        let mut nodes = self.reachable(roots, |id| self.depends(id) & depends::MEMORY != 0);
        nodes.retain(|&id| matches!(self[id].kind, Kind::Element(..) | Kind::Load(_)));
        nodes
    }

    /// About how many instructions `roots` take, beyond loads and what the host function computes.
    pub fn total_cost(&self, roots: impl IntoIterator<Item = Id>) -> u32 {
        self.reachable(roots, |id| self.depends(id) != 0).into_iter().map(|id| self.cost(id)).sum()
    }

    /// About how many instructions a node takes.
    pub fn cost(&self, id: Id) -> u32 {
        match self[id].kind {
            Kind::Math(Function::Rsqrt | Function::Round) | Kind::Unary(Unary::Sqrt) => ROOT_INSTRUCTIONS,
            Kind::Math(_) | Kind::Fallback(_) => MATH_INSTRUCTIONS,
            Kind::Libm(_) => LIBM_INSTRUCTIONS,
            Kind::Binary(Binary::Div) if self.ty(id).is_float() => FLOAT_DIVISION_INSTRUCTIONS,
            Kind::Binary(Binary::Div | Binary::Rem | Binary::UnsignedDiv | Binary::UnsignedRem) => {
                DIVISION_INSTRUCTIONS
            }
            Kind::Decode(ElementType::F16) | Kind::Encode(ElementType::F16) if self.vectors.converts_halves => 1,
            Kind::Decode(ElementType::BF16) | Kind::Dot(2) | Kind::Pick => 2,
            Kind::Encode(ElementType::BF16) => BF16_ENCODE_INSTRUCTIONS,
            Kind::Decode(_) => DECODE_INSTRUCTIONS,
            Kind::Encode(_) => ENCODE_INSTRUCTIONS,
            Kind::Dot(_) | Kind::Spread(_) => 1,
            Kind::Cast(Cast::Bits) => 0,
            Kind::Unary(_) | Kind::Binary(_) | Kind::Compare(_) | Kind::Cast(_) | Kind::Fma | Kind::Select => 1,
            _ => 0,
        }
    }
}
