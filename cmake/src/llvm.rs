//! From the LLVM dialect to machine code, and machine code into the running process.

use std::ffi::c_void;
use std::ptr::NonNull;

use crate::ffi::{Sink, Slice, Text, lossy};
use crate::{Op, Reported};

/// The machine that code is generated for.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Target {
    /// LLVM's target triple.
    pub triple: String,
    /// LLVM's name of the CPU.
    pub cpu: String,
    /// Its features, as in `+avx2,-avx512f`.
    pub features: String,
}

/// What to generate.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[repr(i32)]
pub enum Output {
    /// An object file.
    Object,
    /// Assembly text.
    Assembly,
    /// LLVM IR as text.
    Ir,
}

#[repr(C)]
struct Address<'a> {
    name: Text<'a>,
    address: *const c_void,
}

unsafe extern "C" {
    safe fn hloHostTarget(triple: Sink, cpu: Sink, features: Sink);
    safe fn hloNamedTarget(triple: Text, cpu: Text, normalized: Sink, features: Sink) -> bool;
    safe fn hloLlvmVersion() -> Text<'static>;
    safe fn hloUnitExportOnly(unit: NonNull<c_void>, name: Text, exported: Text);
    safe fn hloUnitTranslate(module: Op) -> Option<NonNull<c_void>>;
    fn hloUnitDestroy(unit: NonNull<c_void>);
    safe fn hloUnitEmit(
        unit: NonNull<c_void>,
        triple: Text,
        cpu: Text,
        features: Text,
        passes: Text,
        optimize: bool,
        output: Output,
        sink: Sink,
    ) -> bool;
    safe fn hloJitLink(
        objects: Slice<Text>,
        addresses: Slice<Address>,
        entry: Text,
        found: &mut *const c_void,
        errors: Sink,
    ) -> Option<NonNull<c_void>>;
    fn hloJitDestroy(jit: NonNull<c_void>);
}

/// The version of LLVM, as in `22.1.0`.
pub fn version() -> &'static str {
    hloLlvmVersion().str()
}

impl Target {
    /// The machine that this process runs on.
    pub fn host() -> Self {
        let (mut triple, mut cpu, mut features) = Default::default();
        hloHostTarget(Sink::new(&mut triple), Sink::new(&mut cpu), Sink::new(&mut features));
        Self { triple: lossy(triple), cpu: lossy(cpu), features: lossy(features) }
    }

    /// A machine with all the features that LLVM knows its CPU to have.
    pub fn named(triple: &str, cpu: &str) -> Result<Self, String> {
        let (mut normalized, mut features) = Default::default();
        match hloNamedTarget(triple.into(), cpu.into(), Sink::new(&mut normalized), Sink::new(&mut features)) {
            true => Ok(Self { triple: lossy(normalized), cpu: cpu.into(), features: lossy(features) }),
            false => Err(lossy(features)),
        }
    }

    /// Whether a feature such as `avx2` is on.
    pub fn has(&self, feature: &str) -> bool {
        self.features.split(',').any(|entry| entry.strip_prefix('+') == Some(feature))
    }
}

/// A module of LLVM IR with an LLVM context of its own, so that several can be compiled at once.
pub struct Unit(NonNull<c_void>);

// SAFETY: a unit shares nothing with MLIR or with other units.
unsafe impl Send for Unit {}

impl Unit {
    /// Translates a module in the LLVM dialect.
    pub fn translate(module: Op<'_>) -> Result<Self, Reported> {
        hloUnitTranslate(module).map(Self).ok_or(Reported)
    }

    /// Renames the function `name` to `exported`, and makes all others local.
    pub fn export_only(&mut self, name: &str, exported: &str) {
        hloUnitExportOnly(self.0, name.into(), exported.into());
    }

    /// Runs LLVM's `passes`, given as a textual pipeline, and generates `output`. `optimize` is for the back end.
    pub fn emit(self, target: &Target, passes: &str, optimize: bool, output: Output) -> Result<Vec<u8>, String> {
        let [triple, cpu, features] = [&target.triple, &target.cpu, &target.features].map(|text| text.as_str().into());
        let mut bytes = vec![];
        match hloUnitEmit(self.0, triple, cpu, features, passes.into(), optimize, output, Sink::new(&mut bytes)) {
            true => Ok(bytes),
            false => Err(lossy(bytes)),
        }
    }
}

impl Drop for Unit {
    fn drop(&mut self) {
        // SAFETY: the unit is owned, and destroyed once.
        unsafe { hloUnitDestroy(self.0) };
    }
}

/// Object files linked into this process. Dropping it unmaps their code.
pub struct Jit {
    raw: NonNull<c_void>,
    entry: *const c_void,
}

// SAFETY: once linked, the JIT is only read, and LLVM allows it to be destroyed on any thread.
unsafe impl Send for Jit {}
// SAFETY: as above.
unsafe impl Sync for Jit {}

impl Jit {
    /// Links `objects` against `symbols` and the process's own, and finds the symbol `entry` in them.
    pub fn link(objects: &[Vec<u8>], symbols: &[(&str, *const c_void)], entry: &str) -> Result<Self, String> {
        let objects: Vec<Text> = objects.iter().map(|object| object[..].into()).collect();
        let symbols: Vec<_> = symbols.iter().map(|&(name, address)| Address { name: name.into(), address }).collect();
        let (mut found, mut errors) = (std::ptr::null(), vec![]);
        let raw = hloJitLink(objects[..].into(), symbols[..].into(), entry.into(), &mut found, Sink::new(&mut errors));
        raw.map(|raw| Self { raw, entry: found }).ok_or_else(|| lossy(errors))
    }

    /// The address of the entry symbol, valid while `self` lives.
    pub fn entry(&self) -> *const c_void {
        self.entry
    }
}

impl Drop for Jit {
    fn drop(&mut self) {
        // SAFETY: the JIT is owned, and destroyed once.
        unsafe { hloJitDestroy(self.raw) };
    }
}
