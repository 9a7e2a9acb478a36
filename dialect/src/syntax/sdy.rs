//! Shardy's attributes. Nothing here depends on what they mean, so each holds its text, with Shardy's spacing.

use hlo_bridge::{Attr, Custom, Parsed, Parser, Printer};

use crate::attributes::sdy_attribute;

const BRACKETS: [(&str, &str); 4] = [("<", ">"), ("[", "]"), ("{", "}"), ("(", ")")];
const PUNCTUATION: [&str; 6] = [",", "->", ":", "=", "?", "*"];
/// The attribute whose angle brackets an op's syntax leaves out.
const PER_VALUE: &str = "sharding_per_value";

/// Parses a bracketed group of tokens.
fn group(p: &Parser<'_>) -> Parsed<String> {
    let (mut text, mut closers) = (String::new(), vec![]);
    loop {
        let token = if let Some((open, close)) = BRACKETS.into_iter().find(|(open, _)| p.eat(open)) {
            closers.push(close);
            open.into()
        } else {
            let close = *closers.last().ok_or_else(|| p.error("expected the brackets of a Shardy attribute"))?;
            closers.pop_if(|_| p.eat(close)).map_or_else(|| atom(close, p), |close| Ok(close.into()))?
        };
        if is_spaced(&text, &token) {
            text.push(' ');
        }
        text += &token;
        if closers.is_empty() {
            return Ok(text);
        }
    }
}

fn atom(close: &str, p: &Parser<'_>) -> Parsed<String> {
    if let Some(token) = PUNCTUATION.into_iter().find(|token| p.eat(token)).or_else(|| p.optional_keyword()) {
        Ok(token.into())
    } else if let Some(string) = p.optional_string() {
        Ok(string.to_string())
    } else if let Some(name) = p.optional_symbol_name().and_then(Attr::as_str) {
        Ok(Attr::symbol(p.context(), name).to_string())
    } else {
        p.optional_integer()?
            .map(|number| number.to_string())
            .ok_or_else(|| p.error(format_args!("expected '{close}'")))
    }
}

/// Whether a space goes between the text so far and the next token.
fn is_spaced(text: &str, token: &str) -> bool {
    let is_priority = token.strip_prefix('p').is_some_and(|digits| digits.parse::<u64>().is_ok());
    let opens_clause = token == "{" || (token.starts_with(char::is_alphabetic) && !is_priority);
    let joins_words = text.ends_with(char::is_alphanumeric) && token.starts_with(char::is_alphanumeric);
    text.ends_with(',') || text.ends_with("}:") || (text.ends_with([')', '}']) && opens_clause) || joins_words
}

pub(super) fn parse<'c>(mnemonic: &str, p: &Parser<'c>) -> Parsed<Attr<'c>> {
    Ok(sdy_attribute(p.context(), mnemonic, &group(p)?))
}

pub(super) fn parse_stripped<'c>(mnemonic: &str, p: &Parser<'c>) -> Parsed<Attr<'c>> {
    let text = group(p)?;
    Ok(sdy_attribute(p.context(), mnemonic, &if mnemonic == PER_VALUE { format!("<{text}>") } else { text }))
}

pub(super) fn print(attr: Custom<'_>, p: &Printer) {
    write!(p, "{}{}", attr.kind, attr.payload.as_str().unwrap_or_default());
}

pub(super) fn print_stripped(attr: Custom<'_>, p: &Printer) {
    let text = attr.payload.as_str().unwrap_or_default();
    let inner = text.strip_prefix('<').and_then(|rest| rest.strip_suffix('>')).filter(|_| attr.kind == PER_VALUE);
    p.text(inner.unwrap_or(text));
}
