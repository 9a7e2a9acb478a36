//! Builds the C++ half of the bridge against the LLVM that mlir-sys links.

fn main() {
    println!("cargo:rerun-if-changed=CMakeLists.txt");
    println!("cargo:rerun-if-changed=cpp");
    let built =
        cmake::Config::new(".").profile("Release").define("LLVM_INCLUDE_DIR", hlo_llvm_probe::INCLUDE_DIR).build();
    println!("cargo:rustc-link-search=native={}", built.join("lib").display());
    println!("cargo:rustc-link-lib=static=hlo_bridge");
}
