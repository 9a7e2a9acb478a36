//! Portable artifacts and plain bytecode.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if bytes.starts_with(b"ML\xefR") {
        hlo_fuzz::read(bytes);
    }
});
