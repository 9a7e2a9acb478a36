//! Programs in JSON.
#![no_main]

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if bytes.starts_with(b"{") {
        hlo_fuzz::read(bytes);
    }
});
