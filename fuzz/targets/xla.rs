//! XLA's HLO, as text and as a protocol buffer.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| hlo_fuzz::read(bytes));
