//! MLIR text, with the dialects' own syntax and verifiers.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| hlo_fuzz::read(bytes));
