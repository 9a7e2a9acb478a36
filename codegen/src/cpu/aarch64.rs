//! AArch64 with NEON.

use super::{Family, Vectors};

pub(super) static FAMILY: Family = Family {
    prefix: "aarch64-",
    oldest_cpu: "generic",
    wide: None,
    checked: &[
        (0, 0, 0, &[("fullfp16", 10), ("rdm", 12), ("complxnum", 14), ("sha3", 17), ("dotprod", 20), ("fp16fml", 23)]),
        (0, 0, 1, &[("i8mm", 13), ("bf16", 14)]),
    ],
    states: &[],
    unused: "-sve,-sme,-cssc,-mops,-hbc,-cmpbr,-fptoint,-fprcvt,-faminmax,-pauth,-flagm,-lut",
    probe_header: "sys/auxv.h",
    vectors: |_| Vectors {
        bytes: 16,
        registers: 32,
        fuses_multiply_add: true,
        converts_halves: true,
        ..Vectors::default()
    },
};
