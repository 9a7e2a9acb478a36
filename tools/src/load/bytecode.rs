//! A check of MLIR bytecode that MLIR lacks. Its reader trusts the counts in the table of attributes and types, so
//! wrong ones make it allocate without limit or write out of bounds.

const MAGIC: &[u8] = b"ML\xefR";
const TABLE_SECTION: u8 = 3;
const IS_ALIGNED: u8 = 0x80;

pub fn is_bytecode(bytes: &[u8]) -> bool {
    bytes.starts_with(MAGIC)
}

/// Whether the file has a table whose counts disagree. Other faults are left to MLIR, which names them.
pub fn has_corrupt_table(bytes: &[u8]) -> bool {
    table(bytes).is_some_and(|table| read_table(table).is_none())
}

fn table(bytes: &[u8]) -> Option<&[u8]> {
    let mut rest = bytes.strip_prefix(MAGIC)?;
    let _version = number(&mut rest)?;
    let producer = rest.iter().position(|&byte| byte == 0)?;
    rest.split_off(..=producer)?;
    loop {
        let (id, length) = (*rest.split_off_first()?, number(&mut rest)?);
        if id & IS_ALIGNED != 0 {
            let (alignment, offset) = (number(&mut rest)?, bytes.len() - rest.len());
            rest.split_off(..offset.checked_next_multiple_of(alignment)? - offset)?;
        }
        let section = rest.split_off(..length)?;
        if id & !IS_ALIGNED == TABLE_SECTION {
            return Some(section);
        }
    }
}

/// The numbers of attributes and of types, then for each the runs of entries that belong to one dialect.
fn read_table(mut rest: &[u8]) -> Option<()> {
    for mut left in [number(&mut rest)?, number(&mut rest)?] {
        while left > 0 {
            let (_dialect, count) = (number(&mut rest)?, number(&mut rest)?);
            left = left.checked_sub(count)?;
            (0..count).try_for_each(|_| number(&mut rest).map(drop))?;
        }
    }
    Some(())
}

/// The trailing zeros of the first byte count the bytes that follow it.
fn number(rest: &mut &[u8]) -> Option<usize> {
    let extra = rest.first()?.trailing_zeros() as usize;
    let bits = rest.split_off(..=extra)?.iter().rfold(0, |bits, &byte| bits << 8 | u128::from(byte));
    (bits >> (extra + 1).min(8)).try_into().ok()
}
