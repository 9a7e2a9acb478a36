//! `hlo-run --dim`: the sizes of inputs that are not given.

use std::collections::BTreeMap;

use hlo_runtime::{Error, Result, TensorType, ensure};
use itertools::Itertools;

use super::program::Outline;
use crate::TensorSpec;

/// What is known of a program's symbolic sizes.
pub struct Dimensions<'a> {
    symbols: &'a [Vec<String>],
    values: BTreeMap<&'a str, usize>,
}

pub fn parse(text: &str) -> Result<(String, usize), &'static str> {
    let pair = text.split_once('=').and_then(|(name, size)| Some((name.trim().into(), size.trim().parse().ok()?)));
    pair.ok_or("write a name and a size, as in b=8")
}

fn is_name(text: &str) -> bool {
    text.starts_with(|it: char| it.is_alphabetic() || it == '_')
        && text.chars().all(|it| it.is_alphanumeric() || it == '_')
}

fn names_in(size: &str) -> impl Iterator<Item = &str> {
    size.split([' ', '+', '-', '*', '^', '(', ')', ',']).filter(|word| is_name(word))
}

impl<'a> Dimensions<'a> {
    pub fn new(flags: &'a [(String, usize)], outline: &'a Outline) -> Result<Self> {
        let names = outline.symbols.iter().flatten().flat_map(|size| names_in(size)).unique().collect_vec();
        let values: BTreeMap<_, _> = flags.iter().map(|(name, size)| (name.as_str(), *size)).collect();
        if let Some(name) = values.keys().next().filter(|_| names.is_empty()) {
            let is_open = outline.signature.inputs.iter().any(|spec| spec.static_type().is_none());
            ensure!(is_open, "--dim sets `{name}`, but all sizes of the program's inputs are fixed");
            ensure!(values.len() == 1, "the program does not name its sizes, so it takes one --dim, for every `?`");
        } else if let Some(name) = values.keys().find(|name| !names.contains(name)) {
            return Err(Error::invalid(format!(
                "--dim sets `{name}`, but the program's sizes are: {}",
                names.join(", ")
            )));
        }
        Ok(Self { symbols: &outline.symbols, values })
    }

    /// Takes the sizes that have a name from an input that is given.
    pub fn learn(&mut self, spec: &TensorSpec, shape: &[usize]) -> Result<()> {
        let named = self.symbols.get(spec.port).into_iter().flatten().zip(shape).filter(|pair| is_name(pair.0));
        for (name, &size) in named {
            let known = *self.values.entry(name).or_insert(size);
            ensure!(
                known == size,
                "the size `{name}` is {known}, but in input {} (`{}`) it is {size}",
                spec.port,
                spec.name
            );
        }
        Ok(())
    }

    /// The value of a sum of products of powers, as JAX prints it.
    fn evaluate(&self, size: &str) -> Option<usize> {
        let power = |factor: &str| {
            let (base, exponent) = factor.split_once('^').unwrap_or((factor, "1"));
            let base = base.parse().ok().or_else(|| i64::try_from(*self.values.get(base)?).ok())?;
            base.checked_pow(exponent.parse().ok()?)
        };
        let product = |term: &str| term.split('*').try_fold(1i64, |all, factor| all.checked_mul(power(factor)?));
        let sum = size.replace(' ', "").replace('-', "+-1*");
        sum.split('+')
            .filter(|term| !term.is_empty())
            .try_fold(0i64, |all, term| all.checked_add(product(term)?))?
            .try_into()
            .ok()
    }

    pub fn ty(&self, spec: &TensorSpec) -> Result<TensorType> {
        let unknown = |advice: String| {
            let (port, name) = (spec.port, &spec.name);
            Error::invalid(format!(
                "input {port} (`{name}`), a {spec}, has no value; pass --input, from which its sizes follow{advice}"
            ))
        };
        let size = |(axis, size): (usize, &Option<usize>)| match (
            size,
            self.symbols.get(spec.port).and_then(|it| it.get(axis)),
        ) {
            (Some(size), _) => Ok(*size),
            (None, Some(size)) => self.evaluate(size).ok_or_else(|| {
                let missing =
                    names_in(size).find(|name| !self.values.contains_key(name)).filter(|_| !size.contains('('));
                unknown(
                    missing.map_or(format!(", since `{size}` gives none"), |name| format!(", or --dim {name}=SIZE")),
                )
            }),
            (None, None) => self.values.values().next().copied().ok_or_else(|| unknown(", or --dim NAME=SIZE".into())),
        };
        let sizes = spec.shape.as_ref().ok_or_else(|| unknown(String::new()))?;
        Ok(TensorType::new(spec.element, sizes.iter().enumerate().map(size).collect::<Result<Vec<_>>>()?))
    }
}
