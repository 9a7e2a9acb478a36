//! x86-64: SSE, AVX and AVX-512.

use hlo_bridge::llvm::Target;

use super::{Family, Intrinsic, Vectors};

pub(super) static FAMILY: Family = Family {
    prefix: "x86_64",
    oldest_cpu: "x86-64",
    wide: Some("64bit"),
    checked: &[
        (1, 0, 2, &[("sse3", 0), ("pclmul", 1), ("ssse3", 9), ("fma", 12), ("sse4.1", 19), ("sse4.2", 20)]),
        (1, 0, 2, &[("movbe", 22), ("popcnt", 23), ("avx", 28), ("f16c", 29)]),
        (7, 0, 1, &[("bmi", 3), ("avx2", 5), ("bmi2", 8), ("avx512f", 16), ("avx512dq", 17), ("adx", 19)]),
        (7, 0, 1, &[("avx512ifma", 21), ("avx512cd", 28), ("avx512bw", 30), ("avx512vl", 31)]),
        (7, 0, 2, &[("avx512vbmi", 1), ("avx512vbmi2", 6), ("gfni", 8), ("avx512vnni", 11), ("avx512vpopcntdq", 14)]),
        (7, 1, 0, &[("avxvnni", 4)]),
        (0x8000_0001, 0, 2, &[("lzcnt", 5)]),
    ],
    states: &[("avx", 0x06), ("avx512f", 0xe6)],
    unused: "-sse4a,-fma4,-xop,-tbm,-avxifma,-avxneconvert,-avxvnniint8,-avxvnniint16,-vpclmulqdq,\
        -avx512bitalg,-avx512bf16,-avx512fp16,-avx10.1,-avx10.2,-egpr,-ndd,-nf,-ccmp,-cf,-zu,-push2pop2,-ppx",
    probe_header: "cpuid.h",
    vectors,
};

static PAIR_PRODUCTS: [Intrinsic; 3] =
    [(4, "llvm.x86.sse2.pmadd.wd"), (8, "llvm.x86.avx2.pmadd.wd"), (16, "llvm.x86.avx512.pmaddw.d.512")];
static QUAD_PRODUCTS: [Intrinsic; 3] =
    [(4, "llvm.x86.avx512.vpdpbusd.128"), (8, "llvm.x86.avx512.vpdpbusd.256"), (16, "llvm.x86.avx512.vpdpbusd.512")];

fn vectors(target: &Target) -> Vectors {
    let (bytes, registers) = match (target.has("avx512f"), target.has("avx")) {
        (true, _) => (64, 32),
        (_, true) => (32, 16),
        _ => (16, 16),
    };
    let widths = 1 + usize::from(target.has("avx2")) + usize::from(target.has("avx512bw"));
    let quads = match target.has("avx512vnni") && target.has("avx512vl") {
        true => widths,
        false => 2 * usize::from(target.has("avxvnni")),
    };
    Vectors {
        bytes,
        registers,
        fuses_multiply_add: target.has("fma"),
        converts_halves: target.has("f16c"),
        pair_products: &PAIR_PRODUCTS[..widths],
        quad_products: &QUAD_PRODUCTS[..quads],
    }
}
