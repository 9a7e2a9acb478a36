//! The machine that a library is for, and how the library can tell that it runs on one.

use hlo_bridge::llvm::Target;
use hlo_runtime::{Error, Result, bail};
use itertools::Itertools;

/// A `cpuid` leaf, subleaf and register, and the features that its bits report.
type Word = (u32, u32, u32, &'static [(&'static str, u32)]);

/// The features that LLVM uses without being asked.
const X86: [Word; 7] = [
    (1, 0, 2, &[("sse3", 0), ("pclmul", 1), ("ssse3", 9), ("fma", 12), ("sse4.1", 19), ("sse4.2", 20)]),
    (1, 0, 2, &[("movbe", 22), ("popcnt", 23), ("avx", 28), ("f16c", 29)]),
    (7, 0, 1, &[("bmi", 3), ("avx2", 5), ("bmi2", 8), ("avx512f", 16), ("avx512dq", 17), ("adx", 19)]),
    (7, 0, 1, &[("avx512ifma", 21), ("avx512cd", 28), ("avx512bw", 30), ("avx512vl", 31)]),
    (7, 0, 2, &[("avx512vbmi", 1), ("avx512vbmi2", 6), ("gfni", 8), ("avx512vnni", 11), ("avx512vpopcntdq", 14)]),
    (7, 1, 0, &[("avxvnni", 4)]),
    (0x8000_0001, 0, 2, &[("lzcnt", 5)]),
];

/// The same for AArch64, by the word of `HWCAP`.
const AARCH64: [Word; 2] = [
    (0, 0, 0, &[("fullfp16", 10), ("rdm", 12), ("complxnum", 14), ("sha3", 17), ("dotprod", 20), ("fp16fml", 23)]),
    (0, 0, 1, &[("i8mm", 13), ("bf16", 14)]),
];

/// Features that LLVM would use too, but that gain little here. They are turned off instead of checked.
const X86_UNUSED: &str = "-sse4a,-fma4,-xop,-tbm,-avxifma,-avxneconvert,-avxvnniint8,-avxvnniint16,-vpclmulqdq,\
    -avx512bitalg,-avx512bf16,-avx512fp16,-avx10.1,-avx10.2,-egpr,-ndd,-nf,-ccmp,-cf,-zu,-push2pop2,-ppx";
const AARCH64_UNUSED: &str = "-sve,-sme,-cssc,-mops,-hbc,-cmpbr,-fptoint,-fprcvt,-faminmax,-pauth,-flagm,-lut";

pub fn is_x86(triple: &str) -> bool {
    triple.starts_with("x86_64")
}

/// Whether code for this triple runs on the machine of this process.
pub fn is_native(triple: &str) -> bool {
    triple.starts_with(std::env::consts::ARCH) && triple.ends_with("-gnu") == cfg!(target_env = "gnu")
}

/// By default this very machine, or the oldest CPU of a given triple.
pub fn target(triple: Option<&str>, cpu: Option<&str>) -> Result<Target> {
    let host = Target::host();
    let mut target = match (triple, cpu) {
        (None, None | Some("native")) => host,
        _ => {
            let triple = triple.unwrap_or(&host.triple);
            if !(is_x86(triple) || triple.starts_with("aarch64-")) || !triple.contains("-linux") {
                bail!("cannot compile for `{triple}`: the triple must name Linux on x86_64 or aarch64");
            }
            let cpu = cpu.unwrap_or(if is_x86(triple) { "x86-64" } else { "generic" });
            let unknown = |why| Error::invalid(format!("cannot compile for `{cpu}` on `{triple}`: {why}"));
            let target = Target::named(triple, cpu).map_err(unknown)?;
            if is_x86(triple) && !target.has("64bit") {
                bail!("cannot compile for `{cpu}`, which is no 64-bit CPU");
            }
            target
        }
    };
    target.features += &format!(",{}", if is_x86(&target.triple) { X86_UNUSED } else { AARCH64_UNUSED });
    Ok(target)
}

/// The C table of what to check before the first call.
pub fn features(target: &Target) -> String {
    let table: &[_] = if is_x86(&target.triple) { &X86 } else { &AARCH64 };
    let rows = table.iter().flat_map(|&(leaf, subleaf, word, names)| {
        names.iter().filter(|(name, _)| target.has(name)).map(move |(name, bit)| {
            // The system must save the wide registers too.
            let state = match *name {
                "avx" => 0x06,
                "avx512f" => 0xe6,
                _ => 0,
            };
            format!("{{\"{name}\", {leaf}u, {subleaf}, {word}, {bit}, {state}}}, ")
        })
    });
    format!(
        "typedef struct {{ const char *name; unsigned leaf, subleaf, word, bit, state; }} feature;\n\
         static const feature features[] = {{{}{{0}}}};\n",
        rows.format("")
    )
}
