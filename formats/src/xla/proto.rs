//! `HloModuleProto`, alone or inside an `HloProto` or an `HloSnapshot`. The numbers are those of XLA's `hlo.proto` and
//! `xla_data.proto`.

use hlo_base::{ElementType, Error, Result, Tensor, TensorType, ensure};
use hlo_bridge::SourcePosition;
use hlo_dialect::attributes::ConvDimensionNumbers;
use itertools::Itertools;
use rustc_hash::FxHashMap;

use super::attributes::{Window, labels, quoted};
use super::opcodes::braced;
use super::{Array, Attributes, Computation, Instruction, MOST_DEPTH, Module, Shape, type_name};
use crate::protobuf::{Message, corrupt};

const TUPLE: i64 = 13;
const TOKEN: i64 = 17;

/// Each element type, its `PrimitiveType`, and its field of a `LiteralProto`.
const ELEMENTS: [(ElementType, i64, u32); 30] = {
    use ElementType::*;
    [
        (Bool, 1, 2),
        (I2, 26, 26),
        (I4, 21, 21),
        (I8, 2, 15),
        (I16, 3, 17),
        (I32, 4, 4),
        (I64, 5, 5),
        (U2, 27, 27),
        (U4, 22, 22),
        (U8, 6, 3),
        (U16, 7, 16),
        (U32, 8, 6),
        (U64, 9, 7),
        (F16, 10, 11),
        (BF16, 16, 13),
        (F32, 11, 8),
        (F64, 12, 9),
        (Complex64, 15, 12),
        (Complex128, 18, 18),
        (F4E2M1FN, 32, 32),
        (F6E2M3FN, 36, 36),
        (F6E3M2FN, 35, 35),
        (F8E3M4, 29, 29),
        (F8E4M3, 28, 28),
        (F8E4M3FN, 20, 20),
        (F8E4M3FNUZ, 25, 25),
        (F8E4M3B11FNUZ, 23, 23),
        (F8E5M2, 19, 19),
        (F8E5M2FNUZ, 24, 24),
        (F8E8M0FNU, 33, 33),
    ]
};

#[derive(Clone, Copy)]
enum Field {
    Integer,
    /// An integer that is absent if it is 0.
    Positive,
    Integers,
    Flag,
    Word,
    Text,
    Cases(&'static [&'static str]),
}

/// The attributes that are one field: of the instruction, or of its message with the first number.
const FIELDS: &[(&str, u32, u32, Field)] = &[
    ("number", 0, 9, Field::Integer),
    ("index", 0, 13, Field::Integer),
    ("dimensions", 0, 14, Field::Integers),
    ("exponent_bits", 0, 18, Field::Integer),
    ("mantissa_bits", 0, 19, Field::Integer),
    ("dynamic_slice_sizes", 0, 20, Field::Integers),
    ("distribution", 0, 23, Field::Cases(&["", "rng_uniform", "rng_normal"])),
    ("feature_index", 0, 25, Field::Integer),
    ("channel_id", 0, 26, Field::Positive),
    ("custom_call_target", 0, 28, Field::Text),
    ("lhs_contracting_dims", 30, 1, Field::Integers),
    ("rhs_contracting_dims", 30, 2, Field::Integers),
    ("lhs_batch_dims", 30, 3, Field::Integers),
    ("rhs_batch_dims", 30, 4, Field::Integers),
    ("fft_type", 0, 31, Field::Cases(&["FFT", "IFFT", "RFFT", "IRFFT"])),
    ("fft_length", 0, 32, Field::Integers),
    ("offset_dims", 33, 1, Field::Integers),
    ("collapsed_slice_dims", 33, 2, Field::Integers),
    ("start_index_map", 33, 3, Field::Integers),
    ("index_vector_dim", 33, 4, Field::Integer),
    ("operand_batching_dims", 33, 5, Field::Integers),
    ("start_indices_batching_dims", 33, 6, Field::Integers),
    ("slice_sizes", 0, 34, Field::Integers),
    ("backend_config", 0, 43, Field::Text),
    ("backend_config", 99, 1, Field::Text),
    ("update_window_dims", 48, 1, Field::Integers),
    ("inserted_window_dims", 48, 2, Field::Integers),
    ("scatter_dims_to_operand_dims", 48, 3, Field::Integers),
    ("index_vector_dim", 48, 4, Field::Integer),
    ("input_batching_dims", 48, 5, Field::Integers),
    ("scatter_indices_batching_dims", 48, 6, Field::Integers),
    ("feature_group_count", 0, 50, Field::Positive),
    ("batch_group_count", 0, 58, Field::Positive),
    ("left_side", 59, 1, Field::Flag),
    ("lower", 59, 2, Field::Flag),
    ("unit_diagonal", 59, 3, Field::Flag),
    ("transpose_a", 59, 4, Field::Cases(&["", "NO_TRANSPOSE", "TRANSPOSE", "ADJOINT"])),
    ("is_stable", 0, 60, Field::Flag),
    ("lower", 62, 1, Field::Flag),
    ("direction", 0, 63, Field::Word),
    ("custom_call_has_side_effect", 0, 65, Field::Flag),
    ("indices_are_sorted", 0, 67, Field::Flag),
    ("unique_indices", 0, 69, Field::Flag),
    ("algorithm", 0, 70, Field::Cases(&["rng_default", "rng_three_fry", "rng_philox"])),
    ("use_global_device_ids", 0, 71, Field::Flag),
    ("type", 0, 72, Field::Word),
    (
        "api_version",
        0,
        77,
        Field::Cases(&["", "ORIGINAL", "STATUS_RETURNING", "STATUS_RETURNING_UNIFIED", "TYPED_FFI"]),
    ),
    ("k", 0, 81, Field::Integer),
    ("largest", 0, 85, Field::Flag),
];

/// The message of the module. Each wrapper has what it wraps as its first field, where the module has its name.
fn unwrapped(bytes: &[u8]) -> Option<Message<'_>> {
    let is_module = |message: &Message| {
        let first = message.messages(3).ok()?.first()?.messages(2).ok()?.into_iter().next()?;
        Some(first.has(2) && first.has(3) && message.has(4))
    };
    let nested = std::iter::successors(Message::parse(bytes).ok(), |outer| outer.message(1).ok());
    nested.take(3).find(|message| is_module(message) == Some(true))
}

pub fn is_proto(bytes: &[u8]) -> bool {
    unwrapped(bytes).is_some()
}

fn element(shape: &Message<'_>) -> Result<(ElementType, u32)> {
    let found = ELEMENTS.iter().find(|entry| entry.1 == shape.int(2)).map(|entry| (entry.0, entry.2));
    found.ok_or_else(|| Error::unsupported(format!("XLA's element type {} cannot be read", shape.int(2))))
}

fn shape(message: &Message<'_>, depth: usize) -> Result<Shape> {
    ensure!(depth <= MOST_DEPTH, "tuples nest more than {MOST_DEPTH} deep");
    Ok(match message.int(2) {
        TOKEN => Shape::Token,
        TUPLE => Shape::tuple(message.messages(4)?.iter().map(|member| shape(member, depth + 1)).try_collect()?),
        _ => {
            let sizes = message.ints(3)?;
            let is_dynamic = message.ints(6)?.into_iter().map(|it| it != 0).pad_using(sizes.len(), |_| false).collect();
            let layout = Some(message.message(5)?.ints(1)?).filter(|layout| !layout.is_empty());
            Shape::Array(Array::new(element(message)?.0, sizes, is_dynamic, layout)?)
        }
    })
}

/// The elements lie in the order of the literal's layout.
fn literal(message: &Message<'_>, depth: usize) -> Result<Vec<(Tensor, Vec<i64>)>> {
    let Shape::Array(Array { sizes, layout, is_dynamic, .. }) = shape(&message.message(1)?, depth)? else {
        return message.messages(10)?.iter().map(|member| literal(member, depth + 1)).flatten_ok().collect();
    };
    ensure!(!is_dynamic.contains(&true), "a constant's sizes must be static");
    let (element, field) = element(&message.message(1)?)?;
    let bytes = match element.is_bool() || element.is_integer() && element.bits() >= 32 {
        true => message.ints(field)?.iter().flat_map(|it| it.to_le_bytes().into_iter().take(element.bytes())).collect(),
        false => message.blobs(field).collect_vec().concat(),
    };
    let sizes = layout.iter().rev().map(|&axis| sizes[axis as usize] as usize).collect_vec();
    Ok(vec![(Tensor::from_bytes(TensorType::new(element, sizes), &bytes)?.normalized()?, layout)])
}

fn fields<'a>(it: &Message<'a>) -> Result<Attributes<'a>> {
    let mut attributes = Attributes::new();
    for &(name, part, number, form) in FIELDS.iter().filter(|field| field.1 == 0 || it.has(field.1)) {
        let inner = it.message(part)?;
        let from = if part == 0 { it } else { &inner };
        let text = match form {
            Field::Positive | Field::Integers | Field::Word | Field::Text if !from.has(number) => continue,
            Field::Integer | Field::Positive => from.int(number).to_string().into(),
            Field::Integers => braced(from.ints(number)?).into(),
            Field::Flag => if from.int(number) == 0 { "false" } else { "true" }.into(),
            Field::Word => from.text(number)?.into(),
            Field::Text => quoted(from.bytes(number)).into(),
            Field::Cases(cases) => cases.get(from.int(number) as usize).copied().unwrap_or("?").into(),
        };
        attributes.push((name, text));
    }
    Ok(attributes)
}

/// The attributes that are made of several fields.
fn compounds(it: &Message<'_>) -> Result<Vec<(&'static str, String)>> {
    let column = |rows: &[Message], number| rows.iter().map(|row| row.int(number)).collect_vec();
    let table = |rows: Vec<Message>, inside, between| {
        rows.iter().map(|row| (1..=3).map(|number| row.int(number)).join(inside)).join(between)
    };
    let (axes, numbers) = (it.message(15)?.messages(1)?, it.message(16)?);
    let window = Window {
        size: column(&axes, 1),
        stride: column(&axes, 2),
        pad: axes.iter().map(|axis| [axis.int(3), axis.int(4)]).collect(),
        rhs_dilate: column(&axes, 5),
        lhs_dilate: column(&axes, 6),
        rhs_reversal: column(&axes, 7).into_iter().map(|it| it != 0).collect(),
    };
    let numbers = ConvDimensionNumbers {
        kernel_input_feature_dimension: numbers.int(3),
        kernel_output_feature_dimension: numbers.int(4),
        kernel_spatial_dimensions: numbers.ints(6)?,
        input_batch_dimension: numbers.int(7),
        input_feature_dimension: numbers.int(8),
        output_batch_dimension: numbers.int(9),
        output_feature_dimension: numbers.int(10),
        input_spatial_dimensions: numbers.ints(11)?,
        output_spatial_dimensions: numbers.ints(12)?,
    };
    let (list, groups) =
        (it.message(87)?, |all: Vec<Message>| all.iter().map(|it| it.ints(1).map(braced)).try_collect());
    let rule = if it.has(92) { it.message(92)? } else { list.message(2)? };
    let groups: Vec<_> = groups([it.messages(49)?, list.messages(1)?].concat())?;
    let groups = match rule.has(1) {
        _ if it.has(93) => "mesh".into(),
        true => format!("[{},{}]<={}T{}", rule.int(1), rule.int(2), braced(rule.ints(3)?), braced(rule.ints(4)?)),
        false => braced(groups),
    };
    let mut all = vec![
        ("window", window.text()),
        ("dim_labels", labels(&numbers)),
        ("slice", table(it.messages(17)?, ":", ",")),
        ("padding", table(it.message(21)?.messages(1)?, "_", "x")),
        ("epsilon", it.bytes(24).try_into().map_or(0.0, |bytes| f64::from(f32::from_le_bytes(bytes))).to_string()),
        ("iota_dimension", it.ints(14)?.first().unwrap_or(&0).to_string()),
        ("replica_groups", groups),
        ("source_target_pairs", braced(it.messages(52)?.iter().map(|pair| braced([pair.int(1), pair.int(2)])))),
    ];
    all.extend(it.message(51)?.ints(1)?.iter().any(|&it| it > 0).then(|| ("operand_precision", "highest".into())));
    if it.int(56) != 0 {
        let text = |leaf: &Shape| match leaf {
            Shape::Array(it) => {
                format!("{}[{}]{}", type_name(it.element), it.sizes.iter().join(","), braced(&it.layout))
            }
            _ => "token[]".into(),
        };
        let shapes = Shape::tuple(it.messages(57)?.iter().map(|each| shape(each, 0)).try_collect()?);
        all.push(("operand_layout_constraints", braced(shapes.leaves().into_iter().map(text))));
    }
    Ok(all)
}

/// The tables that metadata refers to, by numbers from 1.
struct Frames<'a> {
    files: Vec<&'a str>,
    places: Vec<Message<'a>>,
    frames: Vec<Message<'a>>,
}

impl Frames<'_> {
    fn source(&self, metadata: &Message<'_>) -> Option<SourcePosition> {
        let index = |number: i64| (number as usize).wrapping_sub(1);
        let (file, line, column) = match self.frames.get(index(metadata.int(15))) {
            Some(frame) => {
                let place = self.places.get(index(frame.int(1)))?;
                (*self.files.get(index(place.int(1)))?, place.int(3), place.int(4))
            }
            None => (metadata.text(3).ok().filter(|file| !file.is_empty())?, metadata.int(4), metadata.int(18)),
        };
        Some(SourcePosition { file: file.into(), line: line as u32, column: column as u32 })
    }
}

fn computation<'a>(
    message: &Message<'a>,
    names: &FxHashMap<i64, &'a str>,
    frames: &Frames<'_>,
) -> Result<Computation<'a>> {
    // The upper half of an instruction's number is that of its computation, which operands may leave out.
    let (mut instructions, mut known) = (vec![], FxHashMap::<u32, usize>::default());
    let earlier = |known: &FxHashMap<u32, usize>, id: i64| known.get(&(id as u32)).copied().ok_or_else(corrupt);
    for it in message.messages(2)? {
        let (opcode, metadata, mut attributes) = (it.text(2)?, it.message(7)?, fields(&it)?);
        attributes.extend(compounds(&it)?.into_iter().map(|(name, text)| (name, text.into())));
        let called: Vec<_> = it.ints(38)?.iter().map(|id| names.get(id).copied().ok_or_else(corrupt)).try_collect()?;
        let roles: &[&str] = match opcode {
            "while" => &["body", "condition"],
            "select-and-scatter" => &["select", "scatter"],
            "fusion" | "async-start" => &["calls"],
            "conditional" => &["branch_computations"],
            "custom-call" => &["called_computations"],
            _ => &["to_apply"],
        };
        let shares = called.chunks(called.len().div_ceil(roles.len()).max(1)).map(|names| braced(names).into());
        attributes.extend(roles.iter().copied().zip(shares));
        instructions.push(Instruction {
            name: it.text(1)?,
            shape: shape(&it.message(3)?, 0)?,
            opcode,
            operands: it.ints(36)?.into_iter().map(|id| earlier(&known, id)).try_collect()?,
            attributes,
            literal: if opcode == "constant" { literal(&it.message(8)?, 0)? } else { vec![] },
            scope: metadata.text(2)?.into(),
            source: frames.source(&metadata),
            offset: None,
        });
        known.insert(it.int(35) as u32, instructions.len() - 1);
    }
    Ok(Computation { name: message.text(1)?, root: earlier(&known, message.int(6))?, instructions })
}

pub fn module(bytes: &[u8]) -> Result<Module<'_>> {
    let message = unwrapped(bytes).ok_or_else(corrupt)?;
    let (all, tables) = (message.messages(3)?, message.message(17)?);
    let frames = Frames { files: tables.texts(1)?, places: tables.messages(3)?, frames: tables.messages(4)? };
    let names = all.iter().map(|it| Ok((it.int(5), it.text(1)?))).collect::<Result<_>>()?;
    Ok(Module {
        name: message.text(1)?,
        attributes: vec![],
        entry: all.iter().position(|it| it.int(5) == message.int(6)).ok_or_else(corrupt)?,
        computations: all.iter().map(|it| computation(it, &names, &frames)).try_collect()?,
    })
}
