//! What differs between CPU families. Nothing outside this folder names a family or a feature.

mod aarch64;
mod x86;

use hlo_bridge::llvm::Target;
use hlo_runtime::{Error, Result, bail};

/// The vector unit of a CPU.
#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Vectors {
    pub bytes: i64,
    pub registers: i64,
    pub fuses_multiply_add: bool,
    /// Whether one instruction converts between `f16` and `f32`.
    pub converts_halves: bool,
    /// Instructions that give the sum of two products of `i16` in each `i32`.
    pub pair_products: &'static [Intrinsic],
    /// Instructions that add four products of `u8` and `i8` to each `i32`.
    pub quad_products: &'static [Intrinsic],
}

/// The lanes of an instruction's result, and LLVM's name for it. A list of them starts with the narrowest.
pub(super) type Intrinsic = (usize, &'static str);

/// A feature that code needs, and where a machine says that it has it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Feature {
    /// LLVM's name for it.
    pub name: &'static str,
    /// The leaf of `cpuid`; 0 on AArch64.
    pub leaf: u32,
    /// The subleaf of `cpuid`; 0 on AArch64.
    pub subleaf: u32,
    /// `eax` to `edx` as 0 to 3, or `AT_HWCAP` and `AT_HWCAP2` as 0 and 1.
    pub word: u32,
    /// The bit in that word.
    pub bit: u32,
    /// The bits of `XCR0` that must be set too, which say that the system saves the feature's registers.
    pub state: u32,
}

/// A leaf, subleaf and word, and the features that its bits report.
type Word = (u32, u32, u32, &'static [(&'static str, u32)]);

struct Family {
    /// How its triples start.
    prefix: &'static str,
    oldest_cpu: &'static str,
    /// The feature of its 64-bit CPUs, if it has others.
    wide: Option<&'static str>,
    /// The features that LLVM uses without being asked.
    checked: &'static [Word],
    /// [`Feature::state`], where it is not 0.
    states: &'static [(&'static str, u32)],
    /// Features that LLVM would use too, but that gain little here. They are turned off instead of checked.
    unused: &'static str,
    probe_header: &'static str,
    vectors: fn(&Target) -> Vectors,
}

fn named_family(triple: &str) -> Option<&'static Family> {
    [&x86::FAMILY, &aarch64::FAMILY].into_iter().find(|family| triple.starts_with(family.prefix))
}

fn family(target: &Target) -> &'static Family {
    named_family(&target.triple).unwrap_or(&aarch64::FAMILY)
}

/// By default this very machine, or the oldest CPU of a given triple.
pub fn target(triple: Option<&str>, cpu: Option<&str>) -> Result<Target> {
    let mut target = Target::host();
    if !matches!((triple, cpu), (None, None | Some("native"))) {
        let triple = triple.unwrap_or(&target.triple);
        let Some(family) = named_family(triple).filter(|_| triple.contains("-linux")) else {
            bail!("cannot compile for `{triple}`: the triple must name Linux on x86_64 or aarch64");
        };
        let cpu = cpu.unwrap_or(family.oldest_cpu);
        let unknown = |why| Error::invalid(format!("cannot compile for `{cpu}` on `{triple}`: {why}"));
        target = Target::named(triple, cpu).map_err(unknown)?;
        if family.wide.is_some_and(|feature| !target.has(feature)) {
            bail!("cannot compile for `{cpu}`, which is no 64-bit CPU");
        }
    }
    target.features += &format!(",{}", family(&target).unused);
    Ok(target)
}

/// What a machine must have to run code for a target that [`target`] gave.
pub fn features(target: &Target) -> Vec<Feature> {
    let Family { checked, states, .. } = family(target);
    let all = checked.iter().flat_map(|&(leaf, subleaf, word, names)| {
        names.iter().map(move |&(name, bit)| {
            let state = states.iter().find(|state| state.0 == name).map_or(0, |state| state.1);
            Feature { name, leaf, subleaf, word, bit, state }
        })
    });
    all.filter(|feature| target.has(feature.name)).collect()
}

/// The C header that declares how to read the words of [`features`].
pub fn probe_header(target: &Target) -> &'static str {
    family(target).probe_header
}

pub(super) fn vectors(target: &Target) -> Vectors {
    (family(target).vectors)(target)
}

/// Whether a processor multiplies unsigned bytes by signed ones faster than others.
pub fn multiplies_bytes(target: &Target) -> bool {
    !vectors(target).quad_products.is_empty()
}

/// Whether a processor has a matrix unit for `bf16` and bytes. Only this machine's is known to be usable.
pub fn has_tiles(target: &Target) -> bool {
    ["amx-bf16", "amx-int8"].iter().all(|feature| target.has(feature)) && hlo_runtime::kernels::has_tiles()
}
