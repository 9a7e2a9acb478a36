//! The variables of a SavedModel. `variables.index` is a LevelDB table, which gives each tensor's place in a shard.

use std::path::{Path, PathBuf};

use hlo_base::file::Content;
use hlo_base::{ElementType, Error, Result, Tensor, TensorType, ensure};
use rustc_hash::FxHashMap;

use crate::protobuf::{Message, corrupt, take, varint};

const FOOTER_BYTES: usize = 48;
const MAGIC: [u8; 8] = 0xdb47_7524_8b80_fb57u64.to_le_bytes();

pub struct Checkpoint {
    folder: PathBuf,
    /// A `BundleEntryProto` for each key, and the header for the empty one.
    entries: FxHashMap<Vec<u8>, Vec<u8>>,
}

/// The element type of TensorFlow's `DataType`.
pub fn element(number: i64) -> Result<ElementType> {
    use ElementType::*;
    #[rustfmt::skip]
    const ALL: [(i64, ElementType); 22] = [
        (1, F32), (2, F64), (3, I32), (4, U8), (5, I16), (6, I8), (8, Complex64), (9, I64), (10, Bool), (14, BF16),
        (17, U16), (18, Complex128), (19, F16), (22, U32), (23, U64), (24, F8E5M2), (25, F8E4M3FN), (26, F8E4M3FNUZ),
        (27, F8E4M3B11FNUZ), (28, F8E5M2FNUZ), (29, I4), (30, U4),
    ];
    let unknown = || Error::unsupported(format!("TensorFlow's data type {number} holds no numbers"));
    ALL.iter().find(|entry| entry.0 == number).map(|entry| entry.1).ok_or_else(unknown)
}

/// The sizes of a `TensorShapeProto`, which are negative where they are unknown.
pub fn sizes(shape: &Message<'_>) -> Result<Vec<i64>> {
    Ok(shape.messages(2)?.iter().map(|dimension| dimension.int(1)).collect())
}

/// The type of a message that starts with a data type and a shape.
pub fn tensor_type(message: &Message<'_>) -> Result<TensorType> {
    let sizes = sizes(&message.message(2)?)?.into_iter().map(|size| size.try_into().map_err(|_| corrupt()));
    let ty = TensorType::new(element(message.int(1))?, sizes.collect::<Result<Vec<usize>>>()?);
    ty.byte_size().map(|_| ty)
}

/// The entries of the block that `handle` starts with the place of. A key repeats the start of the one before.
fn block<'a>(table: &'a [u8], mut handle: &[u8]) -> Result<Vec<(Vec<u8>, &'a [u8])>> {
    let (start, length) = (varint(&mut handle)?, varint(&mut handle)?);
    let mut rest = table.get(start as usize..).ok_or_else(corrupt)?;
    let (block, restarts) = take(&mut rest, length)?.split_last_chunk().ok_or_else(corrupt)?;
    ensure!(rest.first() == Some(&0), "the index of the variables is compressed or corrupt");
    let end = block.len().checked_sub(4 * u32::from_le_bytes(*restarts) as usize).ok_or_else(corrupt)?;
    let (mut rest, mut key, mut entries) = (&block[..end], vec![], vec![]);
    while !rest.is_empty() {
        let (shared, own, length) = (varint(&mut rest)?, varint(&mut rest)?, varint(&mut rest)?);
        key.truncate(shared as usize);
        key.extend(take(&mut rest, own)?);
        entries.push((key.clone(), take(&mut rest, length)?));
    }
    Ok(entries)
}

impl Checkpoint {
    pub fn open(folder: &Path) -> Result<Self> {
        let path = folder.join("variables.index");
        let (table, mut entries) = (Content::open(&path)?, FxHashMap::default());
        let mut read = || {
            let mut footer =
                &table.last_chunk::<FOOTER_BYTES>().filter(|it| it.ends_with(&MAGIC)).ok_or_else(corrupt)?[..];
            varint(&mut footer).and_then(|_| varint(&mut footer))?;
            for (_, handle) in block(&table, footer)? {
                entries.extend(block(&table, handle)?.into_iter().map(|(key, value)| (key, value.to_vec())));
            }
            Ok(())
        };
        read().map_err(|error: Error| error.at(path.display().to_string()))?;
        Ok(Self { folder: folder.into(), entries })
    }

    /// A tensor that shares the bytes of its shard.
    pub fn get(&self, key: &str) -> Result<Tensor> {
        let entry = |key: &str| {
            let missing = || Error::invalid(format!("the variables lack `{key}`"));
            Message::parse(self.entries.get(key.as_bytes()).ok_or_else(missing)?)
        };
        let (header, entry) = (entry("")?, entry(key)?);
        ensure!(!entry.has(7), "the variable `{key}` was saved in slices; save it whole");
        let path = self.folder.join(format!("variables.data-{:05}-of-{:05}", entry.int(3), header.int(1)));
        let tensor = Content::open(&path)?.tensor(tensor_type(&entry)?, entry.int(4) as usize);
        tensor.map_err(|error| error.at(path.display().to_string()))
    }
}
