//! What must hold for any bytes: a reader refuses them, or gives a program that can be written and read back.

use std::cell::{Cell, RefCell};
use std::ffi::{c_char, c_int};

use hlo::{Context, Module, Version};

/// A context takes longer to make than an input to read, but its memory only grows.
const INPUTS_PER_CONTEXT: usize = 200;

pub fn with_context(work: impl FnOnce(&Context)) {
    thread_local! {
        static CONTEXT: RefCell<Context> = RefCell::default();
        static USES: Cell<usize> = const { Cell::new(0) };
    }
    if USES.replace(USES.get() + 1).is_multiple_of(INPUTS_PER_CONTEXT) {
        CONTEXT.take();
    }
    CONTEXT.with_borrow(work);
}

pub fn read(bytes: &[u8]) {
    with_context(|context| {
        if let Ok(module) = context.parse("input", bytes) {
            write(context, &module);
        }
    });
}

pub fn write(context: &Context, module: &Module<'_>) {
    let text = module.to_string();
    if let Err(error) = context.parse("printed", text.clone()) {
        panic!("{error}\n{text}");
    }
    drop((module.signature(None), module.to_json(), module.to_artifact(Version::CURRENT)));
}

type TestOneInput = unsafe extern "C" fn(*const u8, usize) -> c_int;

unsafe extern "C" {
    fn LLVMFuzzerTestOneInput(data: *const u8, size: usize) -> c_int;
    fn LLVMFuzzerRunDriver(count: &mut c_int, words: &mut *mut *mut c_char, test: TestOneInput) -> c_int;
}

/// One of MLIR's libraries defines `main` too, and the linker would take that one before libFuzzer's.
#[unsafe(no_mangle)]
unsafe extern "C" fn main(mut count: c_int, mut words: *mut *mut c_char) -> c_int {
    // SAFETY: these are the process's arguments.
    unsafe { LLVMFuzzerRunDriver(&mut count, &mut words, LLVMFuzzerTestOneInput) }
}
