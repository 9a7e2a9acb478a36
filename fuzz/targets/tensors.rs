//! Tensor files, literals and tensor specs.
#![no_main]

use std::io::Write;

use hlo::{ElementType, TensorFile, TensorSpec};

libfuzzer_sys::fuzz_target!(init: hlo::set_memory_limit(64 << 20), |bytes: &[u8]| {
    let mut file = tempfile::NamedTempFile::new().unwrap();
    file.write_all(bytes).unwrap();
    if let Ok(file) = TensorFile::open(&file) {
        for (name, expected) in file.names().flat_map(|name| [(name, None), (name, Some(ElementType::BF16))]) {
            if let Ok(tensor) = file.get(name, expected) {
                drop(TensorFile::write_npy(std::io::sink(), tensor.view()));
            }
        }
    } else if let Ok(spec) = serde_json::from_slice::<TensorSpec>(bytes) {
        drop(spec.read(&bytes[..16]));
    } else if let Some(text) = str::from_utf8(bytes).ok().filter(|text| text.contains("tensor<")) {
        hlo_fuzz::with_context(|context| {
            if let Some(tensor) = context.parse_tensor(text).ok().filter(|tensor| tensor.element_count() < 1000) {
                assert_eq!(context.parse_tensor(&tensor.to_string()).unwrap(), tensor);
            }
        });
    }
});
