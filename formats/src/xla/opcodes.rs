//! The instructions that are one op with the same operands, and the attributes that only change their names. Reading and
//! writing both follow this table.

use hlo_base::Result;
use hlo_bridge::Op;
use hlo_dialect::attributes::*;
use hlo_dialect::builder::Draft;
use hlo_dialect::{Flavor, Kind, Traits};
use itertools::Itertools;

use super::Instruction;
use super::attributes::{integers, malformed};

#[derive(Clone, Copy)]
pub enum Form {
    Integer,
    /// One integer in braces.
    Braced,
    Integers,
    Pairs,
    Flag,
    Float,
    Groups,
    Channel,
    Direction,
    Order,
    Fft,
    Transpose,
    Distribution,
    Algorithm,
}

/// HLO's name of an attribute, StableHLO's, and its form.
type Renamed = (&'static str, &'static str, Form);

pub struct Opcode {
    pub name: &'static str,
    pub kind: Kind,
    pub attributes: &'static [Renamed],
    /// The attributes that name the computations of its regions.
    pub regions: &'static [&'static str],
}

const GROUPS: Renamed = ("replica_groups", "replica_groups", Form::Groups);
const CHANNEL: Renamed = ("channel_id", "channel_handle", Form::Channel);
const GLOBAL: Renamed = ("use_global_device_ids", "use_global_device_ids", Form::Flag);
const SORTED: Renamed = ("indices_are_sorted", "indices_are_sorted", Form::Flag);
const DIMENSION: Renamed = ("dimensions", "dimension", Form::Braced);
const DIMENSIONS: Renamed = ("dimensions", "dimensions", Form::Integers);
const NORMALIZATION: &[Renamed] =
    &[("epsilon", "epsilon", Form::Float), ("feature_index", "feature_index", Form::Integer)];
const APPLIED: &[&str] = &["to_apply"];

macro_rules! opcodes {
    ($($name:literal $kind:ident $attributes:expr $(, $regions:expr)?;)*) => {
        &[$(Opcode { name: $name, kind: Kind::$kind, attributes: $attributes, regions: [$($regions,)? &[]][0] },)*]
    };
}

static OPCODES: &[Opcode] = opcodes! {
    "after-all" AfterAll &[];
    "all-gather" AllGather &[("dimensions", "all_gather_dim", Form::Braced), GROUPS, CHANNEL, GLOBAL];
    "all-reduce" AllReduce &[GROUPS, CHANNEL, GLOBAL], APPLIED;
    "batch-norm-grad" BatchNormGrad NORMALIZATION;
    "batch-norm-inference" BatchNormInference NORMALIZATION;
    "batch-norm-training" BatchNormTraining NORMALIZATION;
    "bitcast-convert" BitcastConvert &[];
    "broadcast" BroadcastInDim &[("dimensions", "broadcast_dimensions", Form::Integers)];
    "cholesky" Cholesky &[("lower", "lower", Form::Flag)];
    "clamp" Clamp &[];
    "collective-broadcast" CollectiveBroadcast &[GROUPS, CHANNEL];
    "collective-permute" CollectivePermute &[("source_target_pairs", "source_target_pairs", Form::Pairs), CHANNEL];
    "compare" Compare &[("direction", "comparison_direction", Form::Direction), ("type", "compare_type", Form::Order)];
    "concatenate" Concatenate &[DIMENSION];
    "convolution" Convolution &[];
    "dot" DotGeneral &[];
    "dynamic-slice" DynamicSlice &[("dynamic_slice_sizes", "slice_sizes", Form::Integers)];
    "dynamic-update-slice" DynamicUpdateSlice &[];
    "fft" Fft &[("fft_type", "fft_type", Form::Fft), ("fft_length", "fft_length", Form::Integers)];
    "gather" Gather &[("slice_sizes", "slice_sizes", Form::Integers), SORTED];
    "get-dimension-size" GetDimensionSize &[DIMENSION];
    "iota" Iota &[("iota_dimension", "iota_dimension", Form::Integer)];
    "map" Map &[DIMENSIONS], APPLIED;
    "pad" Pad &[];
    "partition-id" PartitionId &[];
    "reduce" Reduce &[DIMENSIONS], APPLIED;
    "reduce-precision" ReducePrecision
        &[("exponent_bits", "exponent_bits", Form::Integer), ("mantissa_bits", "mantissa_bits", Form::Integer)];
    "reduce-scatter" ReduceScatter &[("dimensions", "scatter_dimension", Form::Braced), GROUPS, CHANNEL, GLOBAL], APPLIED;
    "reduce-window" ReduceWindow &[], APPLIED;
    "replica-id" ReplicaId &[];
    "reshape" Reshape &[];
    "reverse" Reverse &[DIMENSIONS];
    "rng" Rng &[("distribution", "rng_distribution", Form::Distribution)];
    "rng-bit-generator" RngBitGenerator &[("algorithm", "rng_algorithm", Form::Algorithm)];
    "scatter" Scatter &[SORTED, ("unique_indices", "unique_indices", Form::Flag)], APPLIED;
    "select" Select &[];
    "select-and-scatter" SelectAndScatter &[], &["select", "scatter"] as &[&str];
    "set-dimension-size" SetDimensionSize &[DIMENSION];
    "slice" Slice &[];
    "sort" Sort &[DIMENSION, ("is_stable", "is_stable", Form::Flag)], APPLIED;
    "stochastic-convert" StochasticConvert &[];
    "transpose" Transpose &[("dimensions", "permutation", Form::Integers)];
    "triangular-solve" TriangularSolve &[
        ("left_side", "left_side", Form::Flag),
        ("lower", "lower", Form::Flag),
        ("unit_diagonal", "unit_diagonal", Form::Flag),
        ("transpose_a", "transpose_a", Form::Transpose),
    ];
};

/// The other elementwise ops have the same names in both, but for the hyphens.
static ELEMENTWISE: Opcode = Opcode { name: "", kind: Kind::Add, attributes: &[], regions: &[] };

pub fn named(name: &str) -> Option<(Kind, &'static Opcode)> {
    let elementwise = |flavor| {
        let is_named = |kind: &Kind| kind.mnemonic().split('_').eq(name.split('-'));
        Kind::all().filter(|kind| kind.has(Traits::ELEMENTWISE) && kind.exists_in(flavor)).find(is_named)
    };
    let listed = OPCODES.iter().find(|opcode| opcode.name == name).map(|opcode| (opcode.kind, opcode));
    listed.or_else(|| Some(([Flavor::Stablehlo, Flavor::Chlo].into_iter().find_map(elementwise)?, &ELEMENTWISE)))
}

pub fn of_kind(kind: Kind) -> Option<(String, &'static Opcode)> {
    let listed = OPCODES.iter().find(|opcode| opcode.kind == kind).map(|opcode| (opcode.name.into(), opcode));
    let is_plain = kind.has(Traits::ELEMENTWISE) && kind.exists_in(Flavor::Stablehlo);
    listed.or_else(|| is_plain.then(|| (kind.mnemonic().replace('_', "-"), &ELEMENTWISE)))
}

pub fn braced(items: impl IntoIterator<Item: std::fmt::Display>) -> String {
    format!("{{{}}}", items.into_iter().join(","))
}

/// Gives a draft an attribute of an instruction. One that is absent is left to the verifier.
pub fn read<'b, 'c>(
    draft: Draft<'b, 'c>,
    from: &Instruction<'_>,
    &(own, name, form): &Renamed,
) -> Result<Draft<'b, 'c>> {
    macro_rules! one_of {
        ($cases:ident, $text:expr) => {{
            let word = $text.strip_prefix("rng_").unwrap_or($text);
            let case = $cases::ALL.iter().find(|case| case.name().eq_ignore_ascii_case(word));
            draft.attribute(name, case.ok_or_else(|| malformed($text, &format!("a value of `{own}`")))?)
        }};
    }
    Ok(match (form, from.find(own)) {
        (Form::Integers, _) => draft.attribute(name, &from.integers(own)?),
        (Form::Flag, _) => draft.attribute(name, &from.flag(own)?),
        (Form::Groups, _) => draft.attribute(name, &ReplicaGroups::Lists(from.replica_groups()?)),
        (Form::Transpose, None) => draft.attribute(name, &TransposeMode::NoTranspose),
        (_, None) => draft,
        (Form::Integer | Form::Braced, Some(text)) => match integers(text)?[..] {
            [only] => draft.attribute(name, &only),
            _ => return Err(malformed(text, "one integer")),
        },
        (Form::Pairs, Some(text)) => draft.attribute(name, integers(text)?.as_chunks::<2>().0),
        (Form::Float, Some(text)) => {
            draft.attribute(name, &text.parse::<f64>().map_err(|_| malformed(text, "a number"))?)
        }
        (Form::Channel, _) => draft.attribute(name, &ChannelHandle { handle: from.integer(own)?, type_: 1 }),
        (Form::Direction, Some(text)) => one_of!(ComparisonDirection, text),
        (Form::Order, Some(text)) => one_of!(ComparisonType, text),
        (Form::Fft, Some(text)) => one_of!(FftType, text),
        (Form::Transpose, Some(text)) => one_of!(TransposeMode, text),
        (Form::Distribution, Some(text)) => one_of!(RngDistribution, text),
        (Form::Algorithm, Some(text)) => one_of!(RngAlgorithm, text),
    })
}

/// The text of an op's attribute, unless XLA needs none.
pub fn written(op: Op<'_>, &(_, name, form): &Renamed) -> Option<String> {
    let (attr, random) = (op.attr(name)?, |name: &str| format!("rng_{}", name.to_lowercase()));
    Some(match form {
        Form::Integer => i64::from_attr(attr)?.to_string(),
        Form::Braced => braced([i64::from_attr(attr)?]),
        Form::Integers => braced(Vec::<i64>::from_attr(attr)?),
        Form::Pairs => braced(Vec::<[i64; 2]>::from_attr(attr)?.into_iter().map(braced)),
        Form::Flag => bool::from_attr(attr)?.then_some("true")?.into(),
        Form::Float => format!("{:?}", f64::from_attr(attr)?),
        Form::Groups => match ReplicaGroups::from_attr(attr)? {
            ReplicaGroups::Lists(all) => braced(all.iter().map(|group| braced(group.iter().filter(|&&id| id >= 0)))),
            _ => attr.to_string(),
        },
        Form::Channel => Some(ChannelHandle::from_attr(attr)?.handle).filter(|&id| id > 0)?.to_string(),
        Form::Direction => ComparisonDirection::from_attr(attr)?.name().into(),
        Form::Order => Some(ComparisonType::from_attr(attr)?.name()).filter(|&it| it == "TOTALORDER")?.into(),
        Form::Fft => FftType::from_attr(attr)?.name().into(),
        Form::Transpose => TransposeMode::from_attr(attr)?.name().into(),
        Form::Distribution => random(RngDistribution::from_attr(attr)?.name()),
        Form::Algorithm => random(RngAlgorithm::from_attr(attr)?.name()),
    })
}
