//! A serialised `jax.export`, or the description in a PyTorch/XLA folder.
#![no_main]

use std::fs;

const FORWARD: &str = "func.func @main(%a: tensor<2xi32>, %b: tensor<2xi32>, %c: tensor<2xi32>, %d: tensor<2xi32>)
    -> tensor<2xi32> { return %a : tensor<2xi32> }";

libfuzzer_sys::fuzz_target!(|bytes: &[u8]| {
    if !bytes.starts_with(b"{") {
        return hlo_fuzz::read(bytes);
    }
    let folder = tempfile::tempdir().unwrap();
    let functions = folder.path().join("functions");
    fs::create_dir(&functions).unwrap();
    fs::write(functions.join("forward.bytecode"), FORWARD).unwrap();
    fs::write(functions.join("forward.meta"), bytes).unwrap();
    hlo_fuzz::with_context(|context| {
        if let Ok(module) = context.load(&folder) {
            hlo_fuzz::write(context, &module);
        }
    });
});
