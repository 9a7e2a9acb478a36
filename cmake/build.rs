//! Builds the C++ half of the bridge against the LLVM that mlir-sys links.

use std::{env, path::PathBuf, process::Command};

fn main() {
    println!("cargo:rerun-if-changed=CMakeLists.txt");
    println!("cargo:rerun-if-changed=cpp");
    println!("cargo:rerun-if-env-changed=MLIR_SYS_220_PREFIX");

    let folder = env::var_os("MLIR_SYS_220_PREFIX").map(|prefix| PathBuf::from(prefix).join("bin")).unwrap_or_default();
    let Ok(answer) = Command::new(folder.join("llvm-config")).arg("--includedir").output() else {
        println!("cargo::error=LLVM 22 was not found: install it and set MLIR_SYS_220_PREFIX to its folder");
        return;
    };
    let include = String::from_utf8_lossy(&answer.stdout);
    let built = cmake::Config::new(".").profile("Release").define("LLVM_INCLUDE_DIR", include.trim()).build();
    println!("cargo:rustc-link-search=native={}", built.join("lib").display());
    println!("cargo:rustc-link-lib=static=hlo_bridge");
}
