//! Looks for LLVM as `mlir-sys` and `tblgen` will.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

const ADVICE: [&str; 4] = [
    "On Debian and Ubuntu: apt-get install libmlir-22-dev mlir-22-tools llvm-22-dev libpolly-22-dev libclang-22-dev \
     clang-22 libzstd-dev cmake g++",
    "Then put its llvm-config first on PATH: PATH=/usr/lib/llvm-22/bin:$PATH cargo …",
    "Or set both MLIR_SYS_220_PREFIX and TABLEGEN_220_PREFIX to its folder.",
    "In a checkout, `make build` does all of this.",
];

fn include_folder(variable: &str) -> Result<String, String> {
    println!("cargo::rerun-if-env-changed={variable}");
    let tool =
        env::var_os(variable).map(|prefix| PathBuf::from(prefix).join("bin")).unwrap_or_default().join("llvm-config");
    let answer = Command::new(&tool).args(["--version", "--includedir"]).output();
    let answer = answer.map_err(|error| format!("cannot run {}: {error}", tool.display()))?.stdout;
    let answer = String::from_utf8_lossy(&answer);
    match answer.trim().split_once('\n').unwrap_or_default() {
        (version, _) if !version.starts_with("22.") => Err(format!("{} is that of LLVM {version}", tool.display())),
        (_, folder) if !Path::new(folder).join("mlir-c/IR.h").exists() => Err(format!("{folder} has no MLIR")),
        (_, folder) => Ok(folder.into()),
    }
}

fn main() {
    match include_folder("TABLEGEN_220_PREFIX").and(include_folder("MLIR_SYS_220_PREFIX")) {
        Ok(folder) => println!("cargo::rustc-env=LLVM_INCLUDE_DIR={folder}"),
        Err(problem) => {
            println!("cargo::error=LLVM 22 with MLIR is needed, but {problem}.");
            ADVICE.iter().for_each(|line| println!("cargo::error={line}"));
        }
    }
}
