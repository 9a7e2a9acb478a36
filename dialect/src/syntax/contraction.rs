//! The syntax of the dimension numbers and windows of dots and convolutions.

use hlo_bridge::{Parsed, Parser, Printer};
use itertools::Itertools;

use super::attributes::{integers, one_of, parse_value, print_integers, print_value};
use super::parse::OpParser;
use super::print::OpPrinter;
use crate::Flavor;
use crate::attributes::{AttrKind, ConvDimensionNumbers, DotDimensionNumbers, FromAttr};

const WINDOW_KEYWORDS: [&str; 5] = ["stride", "pad", "lhs_dilate", "rhs_dilate", "reverse"];
pub(super) const WINDOW_ATTRIBUTES: [&str; 5] =
    ["window_strides", "padding", "lhs_dilation", "rhs_dilation", "window_reversal"];

const ACTIVATIONS: [&str; 2] = ["b", "f"];
const KERNEL: [&str; 2] = ["i", "o"];
/// The highest rank that the short form of a convolution's dimensions is written for.
const MOST_DIMENSIONS: i64 = 1 << 10;

impl OpParser<'_, '_> {
    pub fn dot_dimensions(&mut self) -> Parsed<()> {
        let p = self.p;
        let pair = || {
            p.expect("=")?;
            let lhs = integers(p)?;
            p.expect("x")?;
            Ok((lhs, integers(p)?))
        };
        let mut numbers = DotDimensionNumbers::default();
        if p.eat("batching_dims") {
            (numbers.lhs_batching_dimensions, numbers.rhs_batching_dimensions) = pair()?;
            p.expect(",")?;
        }
        p.expect("contracting_dims")?;
        (numbers.lhs_contracting_dimensions, numbers.rhs_contracting_dimensions) = pair()?;
        self.set("dot_dimension_numbers", &numbers);
        Ok(())
    }

    pub fn window(&self) -> Parsed<()> {
        let p = self.p;
        let mut seen = vec![];
        loop {
            let position = p.position();
            let Some(word) = p.optional_keyword() else { return Ok(()) };
            let Some(at) = WINDOW_KEYWORDS.iter().position(|&known| known == word).filter(|at| !seen.contains(at))
            else {
                let known = WINDOW_KEYWORDS.join(", ");
                return Err(p.error_at(position, format_args!("expected each of {known} at most once, but got {word}")));
            };
            seen.push(at);
            p.expect("=")?;
            let declared = self.definition.find(WINDOW_ATTRIBUTES[at]).expect("the op has a window");
            self.set(WINDOW_ATTRIBUTES[at], &parse_value(&self.definition.attributes[declared].kind, self.flavor, p)?);
            if !p.eat(",") {
                return Ok(());
            }
        }
    }
}

impl OpPrinter<'_, '_> {
    pub fn dot_dimensions(&self) {
        let numbers: DotDimensionNumbers = self.get("dot_dimension_numbers").unwrap_or_default();
        let pair = |opening, lhs: &[i64], rhs: &[i64]| {
            self.p.text(opening);
            print_integers(lhs, self.p);
            self.p.text(" x ");
            print_integers(rhs, self.p);
        };
        if !numbers.lhs_batching_dimensions.is_empty() || !numbers.rhs_batching_dimensions.is_empty() {
            pair("batching_dims = ", &numbers.lhs_batching_dimensions, &numbers.rhs_batching_dimensions);
            self.p.text(", ");
        }
        pair("contracting_dims = ", &numbers.lhs_contracting_dimensions, &numbers.rhs_contracting_dimensions);
    }

    pub fn window(&self) {
        let present = WINDOW_KEYWORDS.iter().zip(WINDOW_ATTRIBUTES).filter_map(|(word, name)| {
            Some((word, &self.definition.attributes[self.definition.find(name)?].kind, self.get(name)?))
        });
        self.p.separated(present, |(word, kind, value)| {
            write!(self.p, "{word} = ");
            match (kind, self.flavor) {
                (AttrKind::Booleans, Flavor::Mhlo) => {
                    let flags = Vec::<bool>::from_attr(value).unwrap_or_default();
                    print_integers(&flags.into_iter().map(i64::from).collect_vec(), self.p);
                }
                _ => print_value(kind, value, self.p),
            }
        });
    }
}

/// Parses `[b, 0, 1, f]`, and gives the positions of the two letters and of the spatial dimensions.
fn parse_layout(letters: [&str; 2], p: &Parser<'_>) -> Parsed<(i64, i64, Vec<i64>)> {
    let position = p.position();
    let (mut lettered, mut spatial, mut axis) = ([vec![], vec![]], vec![], 0);
    p.list("[", "]", || {
        match p.optional_integer()? {
            Some(number) => spatial.push((number, axis)),
            None if p.eat("?") => {}
            None => lettered[one_of(&letters, p)?].push(axis),
        }
        axis += 1;
        Ok(())
    })?;
    spatial.sort_unstable();
    let (numbers, axes): (Vec<i64>, Vec<i64>) = spatial.into_iter().unzip();
    if !numbers.iter().copied().eq(0..numbers.len() as i64) {
        return Err(p.error_at(position, format_args!("spatial dimensions must count up from 0, but are {numbers:?}")));
    }
    match (&lettered[0][..], &lettered[1][..]) {
        (&[first], &[second]) => Ok((first, second, axes)),
        _ => Err(p.error_at(position, format_args!("expected `{}` and `{}` once each", letters[0], letters[1]))),
    }
}

pub(super) fn parse_convolution(p: &Parser<'_>) -> Parsed<ConvDimensionNumbers> {
    let mut it = ConvDimensionNumbers::default();
    (it.input_batch_dimension, it.input_feature_dimension, it.input_spatial_dimensions) = parse_layout(ACTIVATIONS, p)?;
    p.expect("x")?;
    (it.kernel_input_feature_dimension, it.kernel_output_feature_dimension, it.kernel_spatial_dimensions) =
        parse_layout(KERNEL, p)?;
    p.expect("->")?;
    (it.output_batch_dimension, it.output_feature_dimension, it.output_spatial_dimensions) =
        parse_layout(ACTIVATIONS, p)?;
    Ok(it)
}

fn layout(letters: [&str; 2], lettered: [i64; 2], spatial: &[i64]) -> Option<String> {
    let axes = lettered.iter().chain(spatial);
    (axes.clone().all_unique() && axes.clone().all(|axis| (0..MOST_DIMENSIONS).contains(axis))).then_some(())?;
    let mut names = vec!["?".to_owned(); *axes.clone().max()? as usize + 1];
    let given = letters.into_iter().map(String::from).chain((0..).map(|number: usize| number.to_string()));
    axes.zip(given).for_each(|(&axis, name)| names[axis as usize] = name);
    Some(names.join(", "))
}

/// The short form of the dimensions, unless some are repeated or out of range.
pub(super) fn convolution_text(it: &ConvDimensionNumbers) -> Option<String> {
    let input = [it.input_batch_dimension, it.input_feature_dimension];
    let kernel = [it.kernel_input_feature_dimension, it.kernel_output_feature_dimension];
    let output = [it.output_batch_dimension, it.output_feature_dimension];
    Some(format!(
        "[{}]x[{}]->[{}]",
        layout(ACTIVATIONS, input, &it.input_spatial_dimensions)?,
        layout(KERNEL, kernel, &it.kernel_spatial_dimensions)?,
        layout(ACTIVATIONS, output, &it.output_spatial_dimensions)?
    ))
}

pub(super) fn print_convolution(numbers: &ConvDimensionNumbers, p: &Printer) {
    p.text(&convolution_text(numbers).unwrap_or_default());
}
