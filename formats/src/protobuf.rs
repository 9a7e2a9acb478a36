//! Protocol buffers, read by field number. XLA's and TensorFlow's messages have hundreds of fields, and few matter here.

use hlo_base::{Error, Result};
use prost::encoding::{WireType, decode_key, decode_varint};

#[derive(Clone, Copy)]
enum Field<'a> {
    Varint(u64),
    /// Of a fixed width, or with a length.
    Bytes(&'a [u8]),
}

/// The fields of one message. An absent one has its default.
#[derive(Clone, Default)]
pub struct Message<'a>(Vec<(u32, Field<'a>)>);

pub fn corrupt() -> Error {
    Error::invalid("this protocol buffer is cut short or corrupt")
}

pub fn varint(bytes: &mut &[u8]) -> Result<u64> {
    decode_varint(bytes).map_err(|_| corrupt())
}

pub fn take<'a>(bytes: &mut &'a [u8], length: u64) -> Result<&'a [u8]> {
    bytes.split_off(..length as usize).ok_or_else(corrupt)
}

impl<'a> Message<'a> {
    pub fn parse(mut bytes: &'a [u8]) -> Result<Self> {
        let mut fields = vec![];
        while !bytes.is_empty() {
            let (number, kind) = decode_key(&mut bytes).map_err(|_| corrupt())?;
            let length = match kind {
                WireType::Varint => None,
                WireType::ThirtyTwoBit => Some(4),
                WireType::SixtyFourBit => Some(8),
                WireType::LengthDelimited => Some(varint(&mut bytes)?),
                WireType::StartGroup | WireType::EndGroup => return Err(corrupt()),
            };
            fields.push(match length {
                None => (number, Field::Varint(varint(&mut bytes)?)),
                Some(length) => (number, Field::Bytes(take(&mut bytes, length)?)),
            });
        }
        Ok(Self(fields))
    }

    fn all(&self, number: u32) -> impl Iterator<Item = Field<'a>> {
        self.0.iter().filter(move |field| field.0 == number).map(|field| field.1)
    }

    pub fn has(&self, number: u32) -> bool {
        self.all(number).next().is_some()
    }

    pub fn int(&self, number: u32) -> i64 {
        if let Some(Field::Varint(value)) = self.all(number).last() { value as i64 } else { 0 }
    }

    /// A repeated integer, packed or not.
    pub fn ints(&self, number: u32) -> Result<Vec<i64>> {
        let mut values = vec![];
        for field in self.all(number) {
            match field {
                Field::Varint(value) => values.push(value as i64),
                Field::Bytes(mut packed) => {
                    while !packed.is_empty() {
                        values.push(varint(&mut packed)? as i64);
                    }
                }
            }
        }
        Ok(values)
    }

    /// Each value of a repeated string or float.
    pub fn blobs(&self, number: u32) -> impl Iterator<Item = &'a [u8]> {
        self.all(number).filter_map(|field| if let Field::Bytes(bytes) = field { Some(bytes) } else { None })
    }

    pub fn bytes(&self, number: u32) -> &'a [u8] {
        self.blobs(number).last().unwrap_or_default()
    }

    pub fn text(&self, number: u32) -> Result<&'a str> {
        str::from_utf8(self.bytes(number)).map_err(|_| corrupt())
    }

    pub fn texts(&self, number: u32) -> Result<Vec<&'a str>> {
        self.blobs(number).map(|bytes| str::from_utf8(bytes).map_err(|_| corrupt())).collect()
    }

    pub fn message(&self, number: u32) -> Result<Self> {
        Self::parse(self.bytes(number))
    }

    pub fn messages(&self, number: u32) -> Result<Vec<Self>> {
        self.blobs(number).map(Self::parse).collect()
    }

    /// The entries of a map from strings, sorted by key. Each value is field 2 of its entry.
    pub fn map(&self, number: u32) -> Result<std::collections::BTreeMap<&'a str, Self>> {
        self.messages(number)?.into_iter().map(|entry| Ok((entry.text(1)?, entry))).collect()
    }
}
