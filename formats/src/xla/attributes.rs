//! The values of HLO's attributes, from their text.

use hlo_base::error::excerpt;
use hlo_base::{Error, Result, ensure};
use hlo_dialect::attributes::ConvDimensionNumbers;
use itertools::Itertools;

use super::parse::Parser;
use super::{Attributes, Instruction};

/// The most processes in replica groups that are given by a rule.
const MOST_PROCESSES: i64 = 1 << 16;

pub fn find<'a>(attributes: &'a Attributes<'_>, name: &str) -> Option<&'a str> {
    attributes.iter().find(|attribute| attribute.0 == name).map(|attribute| &*attribute.1)
}

pub fn malformed(text: &str, what: &str) -> Error {
    Error::invalid(format!("`{}` is not {what}", excerpt(text)))
}

pub fn integer(text: &str) -> Result<i64> {
    text.parse().map_err(|_| malformed(text, "an integer"))
}

/// The numbers of a value, whatever marks group them.
pub fn integers(text: &str) -> Result<Vec<i64>> {
    let is_mark = |letter: char| letter.is_ascii_whitespace() || "{}[](),:x_".contains(letter);
    text.split(is_mark).filter(|word| !word.is_empty()).map(integer).collect()
}

/// A string without its quotes and C's escapes. Any other value stays as it is.
pub fn unquoted(text: &str) -> String {
    let Some(mut rest) = text.strip_prefix('"').and_then(|it| it.strip_suffix('"')).map(str::as_bytes) else {
        return text.into();
    };
    let mut bytes = vec![];
    while let Some(&first) = rest.first() {
        let (byte, length) = match *rest {
            [b'\\', a @ b'0'..=b'3', b @ b'0'..=b'7', c @ b'0'..=b'7', ..] => ((a & 7) << 6 | (b & 7) << 3 | c & 7, 4),
            [b'\\', b'n', ..] => (b'\n', 2),
            [b'\\', b'r', ..] => (b'\r', 2),
            [b'\\', b't', ..] => (b'\t', 2),
            [b'\\', other, ..] => (other, 2),
            _ => (first, 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
    String::from_utf8_lossy(&bytes).into()
}

pub fn quoted(bytes: &[u8]) -> String {
    let escape = |&byte: &u8| match byte {
        b'"' | b'\\' => format!("\\{}", char::from(byte)),
        b' '..=b'~' => char::from(byte).into(),
        _ => format!("\\{byte:03o}"),
    };
    format!("\"{}\"", bytes.iter().map(escape).join(""))
}

/// A window. A list that is left out is empty.
#[derive(Default)]
pub struct Window {
    pub size: Vec<i64>,
    pub stride: Vec<i64>,
    pub pad: Vec<[i64; 2]>,
    pub lhs_dilate: Vec<i64>,
    pub rhs_dilate: Vec<i64>,
    pub rhs_reversal: Vec<bool>,
}

impl Window {
    pub fn text(&self) -> String {
        let lists = [("size", &self.size), ("stride", &self.stride), ("lhs_dilate", &self.lhs_dilate)];
        let lists = lists.into_iter().chain([("rhs_dilate", &self.rhs_dilate)]).map(|it| (it.0, it.1.iter().join("x")));
        let pad = ("pad", self.pad.iter().map(|pair| pair.iter().join("_")).join("x"));
        let fields = lists.chain([pad, ("rhs_reversal", self.rhs_reversal.iter().map(|&it| u8::from(it)).join("x"))]);
        format!("{{{}}}", fields.filter(|it| !it.1.is_empty()).map(|(name, list)| format!("{name}={list}")).join(" "))
    }
}

/// The dimensions of the input, the kernel and the result: those of their two letters, then the spatial ones.
fn roles(it: &ConvDimensionNumbers) -> [Vec<i64>; 3] {
    [
        [&[it.input_batch_dimension, it.input_feature_dimension], &it.input_spatial_dimensions[..]].concat(),
        [&[it.kernel_input_feature_dimension, it.kernel_output_feature_dimension], &it.kernel_spatial_dimensions[..]]
            .concat(),
        [&[it.output_batch_dimension, it.output_feature_dimension], &it.output_spatial_dimensions[..]].concat(),
    ]
}

const LABELS: [&str; 3] = ["bf0123456789", "io0123456789", "bf0123456789"];

/// `b01f_01io->b01f`
pub fn labels(numbers: &ConvDimensionNumbers) -> String {
    let word = |(axes, letters): (Vec<i64>, &str)| axes.iter().zip(letters.chars()).sorted().map(|it| it.1).join("");
    let words = roles(numbers).into_iter().zip(LABELS).map(word).collect_vec();
    format!("{}_{}->{}", words[0], words[1], words[2])
}

impl Instruction<'_> {
    pub fn find(&self, name: &str) -> Option<&str> {
        find(&self.attributes, name)
    }

    pub fn get(&self, name: &str) -> Result<&str> {
        self.find(name).ok_or_else(|| Error::invalid(format!("`{}` needs the attribute `{name}`", self.opcode)))
    }

    pub fn integer(&self, name: &str) -> Result<i64> {
        integer(self.get(name)?)
    }

    pub fn integer_or(&self, name: &str, default: i64) -> Result<i64> {
        self.find(name).map_or(Ok(default), integer)
    }

    pub fn integers(&self, name: &str) -> Result<Vec<i64>> {
        integers(self.find(name).unwrap_or_default())
    }

    pub fn flag(&self, name: &str) -> Result<bool> {
        self.find(name).map_or(Ok(false), |text| text.parse().map_err(|_| malformed(text, "`true` or `false`")))
    }

    /// The three numbers for each dimension of a slice or a padding, of which the last may be left out.
    pub fn triples(&self, name: &str, separator: char, last: i64) -> Result<[Vec<i64>; 3]> {
        let mut lists = [vec![], vec![], vec![]];
        for part in self.find(name).unwrap_or_default().split(separator) {
            let triple = match integers(part)?[..] {
                [] => continue,
                [first, second] => [first, second, last],
                [first, second, third] => [first, second, third],
                _ => return Err(malformed(part, "two or three integers")),
            };
            lists.iter_mut().zip(triple).for_each(|(list, number)| list.push(number));
        }
        Ok(lists)
    }

    pub fn window(&self) -> Result<Window> {
        let mut window = Window::default();
        for (name, text) in Parser::fields(self.find("window").unwrap_or("{}"))? {
            let list = integers(&text)?;
            match name {
                "size" => window.size = list,
                "stride" => window.stride = list,
                "pad" if list.len() % 2 == 0 => window.pad = list.as_chunks().0.into(),
                "lhs_dilate" => window.lhs_dilate = list,
                "rhs_dilate" => window.rhs_dilate = list,
                "rhs_reversal" => window.rhs_reversal = list.iter().map(|&it| it != 0).collect(),
                _ => return Err(malformed(&format!("{name}={text}"), "a part of a window")),
            }
        }
        Ok(window)
    }

    pub fn convolution_dimensions(&self) -> Result<ConvDimensionNumbers> {
        let text = self.get("dim_labels")?;
        let axes = |(word, letters): (&str, &str)| {
            let axes = letters.chars().take(word.len().max(2)).map(|letter| Some(word.find(letter)? as i64));
            axes.collect::<Option<Vec<_>>>()
        };
        let words = text.split('_').flat_map(|part| part.split("->")).collect_array::<3>();
        let found = words.and_then(|words| words.into_iter().zip(LABELS).map(axes).collect::<Option<Vec<_>>>());
        let found = found.ok_or_else(|| malformed(text, "a labelling such as `b01f_01io->b01f`"))?;
        Ok(ConvDimensionNumbers {
            input_batch_dimension: found[0][0],
            input_feature_dimension: found[0][1],
            input_spatial_dimensions: found[0][2..].into(),
            kernel_input_feature_dimension: found[1][0],
            kernel_output_feature_dimension: found[1][1],
            kernel_spatial_dimensions: found[1][2..].into(),
            output_batch_dimension: found[2][0],
            output_feature_dimension: found[2][1],
            output_spatial_dimensions: found[2][2..].into(),
        })
    }

    /// Lists such as `{{0,1},{2,3}}`, or the rule `[2,2]<=[2,2]T(1,0)`: the numbers from 0 in the second shape,
    /// transposed, and cut into the first.
    pub fn replica_groups(&self) -> Result<Vec<Vec<i64>>> {
        let text = self.find("replica_groups").unwrap_or_default();
        if text.starts_with("mesh") {
            return Err(Error::unsupported("replica groups along the axes of a mesh cannot be read; list them"));
        }
        let Some((groups, rule)) = text.split_once("<=") else {
            return text.split('}').map(integers).filter_ok(|group| !group.is_empty()).collect();
        };
        let (sizes, order) = rule.split_once('T').unwrap_or((rule, ""));
        let (groups, sizes, mut order) = (integers(groups)?, integers(sizes)?, integers(order)?);
        order.extend((0..sizes.len() as i64).filter(|_| !rule.contains('T')));
        let count = |sizes: &[i64]| {
            sizes
                .iter()
                .try_fold(1i64, |all, &size| all.checked_mul(size).filter(|it| (1..=MOST_PROCESSES).contains(it)))
        };
        let is_order = order.iter().copied().sorted().eq(0..sizes.len() as i64);
        let agree = groups.len() == 2 && count(&groups).is_some() && count(&groups) == count(&sizes);
        ensure!(is_order && agree, "`{}` gives no replica groups", excerpt(text));
        let steps = order.iter().map(|&axis| {
            let stride: i64 = sizes[axis as usize + 1..].iter().product();
            (0..sizes[axis as usize]).map(move |at| at * stride)
        });
        let all = steps.multi_cartesian_product().map(|steps| steps.iter().sum()).collect_vec();
        Ok(all.chunks(groups[1] as usize).map(Vec::from).collect())
    }
}
