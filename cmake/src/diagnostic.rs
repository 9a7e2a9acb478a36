//! Reporting errors to MLIR, and collecting the ones that it reports.

use std::ffi::{CString, c_void};
use std::fmt;
use std::sync::Mutex;
use std::sync::atomic::Ordering;

use mlir_sys::{MlirDiagnostic, MlirLogicalResult};

use crate::ffi::{PANIC_PREFIX, PANICS, display};
use crate::{Context, Location, Op, SourcePosition};

/// A failure whose message has already gone to the context's diagnostic handler.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Reported;

/// An error that MLIR reported.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Diagnostic {
    /// Where, if the location names a file.
    pub position: Option<SourcePosition>,
    /// What went wrong.
    pub message: String,
    /// Whether a callback panicked. MLIR may then go on and succeed, with IR that is half rewritten.
    pub is_panic: bool,
}

impl Location<'_> {
    /// Reports an error here.
    pub fn error(self, message: impl fmt::Display) -> Reported {
        let message = CString::new(message.to_string().replace('\0', "\\00")).unwrap_or_default();
        c!(mlirEmitError(self.raw(), message.as_ptr()));
        Reported
    }
}

impl Op<'_> {
    /// Reports an error at this op, as `'NAME' op MESSAGE`.
    pub fn error(self, message: impl fmt::Display) -> Reported {
        self.location().error(format_args!("'{}' op {message}", self.name()))
    }
}

unsafe extern "C" fn collect(diagnostic: MlirDiagnostic, errors: *mut c_void) -> MlirLogicalResult {
    if c!(mlirDiagnosticGetSeverity(diagnostic)) == mlir_sys::MlirDiagnosticSeverity_MlirDiagnosticError {
        let message = fmt::from_fn(|f| display(f, |print, state| c!(mlirDiagnosticPrint(diagnostic, print, state))));
        let position = Location::wrap(c!(mlirDiagnosticGetLocation(diagnostic))).position();
        // SAFETY: `capture_errors` detaches this handler before its list goes out of scope.
        if let Ok(mut errors) = unsafe { &*errors.cast::<Mutex<Vec<Diagnostic>>>() }.lock() {
            errors.push(Diagnostic { position, message: message.to_string(), is_panic: false });
        }
    }
    MlirLogicalResult { value: 1 }
}

impl Context<'_> {
    /// Runs `work`, and returns the errors that it reported instead of letting other handlers see them.
    pub fn capture_errors<T>(self, work: impl FnOnce() -> T) -> (T, Vec<Diagnostic>) {
        struct Attached<'c>(Context<'c>, u64);
        impl Drop for Attached<'_> {
            fn drop(&mut self) {
                c!(mlirContextDetachDiagnosticHandler(self.0.raw(), self.1));
            }
        }
        let errors = Mutex::new(Vec::<Diagnostic>::new());
        let state = (&raw const errors).cast_mut().cast();
        let attached = Attached(self, c!(mlirContextAttachDiagnosticHandler(self.raw(), Some(collect), state, None)));
        let panics = PANICS.load(Ordering::SeqCst);
        let result = work();
        drop(attached);
        // The text alone would not tell, since a message may quote the input.
        let (has_panicked, mut errors) =
            (PANICS.load(Ordering::SeqCst) != panics, errors.into_inner().unwrap_or_default());
        errors.iter_mut().for_each(|error| error.is_panic = has_panicked && error.message.contains(PANIC_PREFIX));
        (result, errors)
    }
}
