//! Text as editors, shells and chat windows save it. What is stripped keeps its line breaks, so positions stay true.

pub mod booleans;
mod limits;
pub mod printed;

use encoding_rs::Encoding;
use hlo_base::{Result, ensure};
use hlo_bridge::{Attr, Context, Location, Reported};
pub use limits::{MOST_BRACKETS, check_depth, most_expanded};
use memchr::{memchr, memchr_iter, memchr2, memmem};

/// How far into a file a title or an opening code fence is looked for.
const PREAMBLE_BYTES: usize = 4096;

/// UTF-8 with no byte-order mark, code fence or title.
pub fn clean(mut bytes: Vec<u8>) -> Result<Vec<u8>> {
    if let Some((encoding, _)) = Encoding::for_bom(&bytes) {
        let (text, is_malformed) = encoding.decode_with_bom_removal(&bytes);
        ensure!(!is_malformed, "the file starts as {} text, but is cut short or corrupt", encoding.name());
        bytes = text.trim_start_matches('\u{feff}').into();
    }
    while bytes.pop_if(|last| matches!(last, 0 | 0x1a)).is_some() {}
    ensure!(
        memchr(0, &bytes).is_none(),
        "the file is neither text, MLIR bytecode, a portable artifact nor a whole `jax.export`; it may be cut short. \
         If it is UTF-32, or UTF-16 without a byte-order mark, save it as UTF-8"
    );
    if memchr(b'\n', &bytes).is_none() {
        bytes.iter_mut().filter(|byte| **byte == b'\r').for_each(|byte| *byte = b'\n');
    }
    strip_fence(&mut bytes)?;
    let document = preamble_lines(&bytes).find(|&start| starts_json_object(&bytes[start..]));
    if let Some(start) = document.filter(|_| !is_json(&bytes)) {
        blank(&mut bytes[..start]);
    }
    Ok(bytes)
}

fn preamble_lines(bytes: &[u8]) -> impl Iterator<Item = usize> {
    std::iter::once(0).chain(memchr_iter(b'\n', &bytes[..bytes.len().min(PREAMBLE_BYTES)]).map(|end| end + 1))
}

fn blank(bytes: &mut [u8]) {
    bytes.iter_mut().filter(|byte| **byte != b'\n').for_each(|byte| *byte = b' ');
}

/// No line of MLIR or JSON starts with three backticks, because neither has strings of several lines.
fn strip_fence(bytes: &mut Vec<u8>) -> Result<()> {
    if !preamble_lines(bytes).any(|start| bytes[start..].trim_ascii_start().starts_with(b"```")) {
        return Ok(());
    }
    let starts_line =
        |&at: &usize| bytes[..at].iter().rev().find(|byte| !b" \t".contains(byte)).is_none_or(|b| *b == b'\n');
    let fences: Vec<_> = memmem::find_iter(bytes, "```").filter(starts_line).collect();
    ensure!(fences.len() <= 2, "the file has several fenced code blocks; keep only the one with the program");
    bytes.truncate(fences.get(1).copied().unwrap_or(bytes.len()));
    let Some(&opening) = fences.first() else { return Ok(()) };
    let end = memchr(b'\n', &bytes[opening..]).map_or(bytes.len(), |length| opening + length);
    let is_only_closing = fences.len() == 1 && bytes[end..].trim_ascii().is_empty();
    blank(&mut bytes[if is_only_closing { opening } else { 0 }..end]);
    Ok(())
}

/// Whether the text opens with `{ "key":`, which no MLIR does.
fn starts_json_object(bytes: &[u8]) -> bool {
    let after_key = || {
        let key = bytes.strip_prefix(b"{")?.trim_ascii_start().strip_prefix(b"\"")?;
        key[memchr(b'"', key)? + 1..].trim_ascii_start().first()
    };
    after_key() == Some(&b':')
}

/// Whether clean text is meant as JSON. The only MLIR that starts with a bracket is `{-# … #-}`.
pub fn is_json(bytes: &[u8]) -> bool {
    let start = bytes.trim_ascii_start();
    matches!(start.first(), Some(b'{' | b'[')) && !start.starts_with(b"{-#")
}

/// The offset after the string that opens at `start`.
pub fn string_end(bytes: &[u8], start: usize) -> usize {
    let mut at = start + 1;
    while let Some(length) = bytes.get(at..).and_then(|rest| memchr2(b'"', b'\\', rest)) {
        if bytes[at + length] == b'"' {
            return at + length + 1;
        }
        at += length + 2;
    }
    bytes.len()
}

/// Converts between offsets and lines and columns, which count from 1.
pub struct Lines(Vec<usize>);

impl Lines {
    pub fn new(bytes: &[u8]) -> Self {
        Self(std::iter::once(0).chain(memchr_iter(b'\n', bytes).map(|end| end + 1)).collect())
    }

    pub fn offset(&self, line: u32, column: u32) -> Option<usize> {
        Some(self.0.get(line.checked_sub(1)? as usize)? + column.saturating_sub(1) as usize)
    }

    pub fn position(&self, offset: usize) -> (u32, u32) {
        let line = self.0.partition_point(|&start| start <= offset);
        (line as u32, (offset - self.0[line - 1] + 1) as u32)
    }

    /// `FILE:LINE:COLUMN`
    pub fn place(&self, file: &str, offset: usize) -> String {
        let (line, column) = self.position(offset);
        format!("{file}:{line}:{column}")
    }
}

/// Reads one attribute, whichever way it stores booleans.
pub fn attribute<'c>(context: Context<'c>, text: &str) -> Result<Attr<'c>, Reported> {
    let mut bytes = text.as_bytes().to_vec();
    check_depth(&bytes).map_err(|(_, error)| Location::unknown(context).report(error.kind, error.message))?;
    booleans::pack(&mut bytes);
    Attr::parse(context, &String::from_utf8_lossy(&bytes)).ok_or(Reported)
}
