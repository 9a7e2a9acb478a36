//! The types that cross between Rust and C++. Each has a twin in `cpp/Bridge.h`.

use std::any::Any;
use std::ffi::c_void;
use std::fmt;
use std::marker::PhantomData;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::sync::atomic::{AtomicUsize, Ordering};

use mlir_sys::{MlirStringCallback, MlirStringRef};

use crate::{Attr, Custom};

/// Calls MLIR's C API.
macro_rules! c {
    ($function:ident($($argument:expr),* $(,)?)) => {
        // SAFETY: handles are non-null and live as long as their context; each caller has checked kinds and indices.
        unsafe { mlir_sys::$function($($argument),*) }
    };
}

/// Declares a non-null handle with the layout of the C API's and C++'s.
macro_rules! handle {
    ($(#[$doc:meta])* $name:ident, $raw:ident) => {
        $(#[$doc])*
        #[derive(Clone, Copy, PartialEq, Eq, Hash)]
        #[repr(transparent)]
        pub struct $name<'c>(std::ptr::NonNull<std::ffi::c_void>, std::marker::PhantomData<&'c ()>);

        #[allow(dead_code, reason = "not every handle needs every conversion")]
        impl $name<'_> {
            #[inline]
            pub(crate) fn raw(self) -> mlir_sys::$raw {
                mlir_sys::$raw { ptr: self.0.as_ptr() as _ }
            }

            #[inline]
            pub(crate) fn nullable(raw: mlir_sys::$raw) -> Option<Self> {
                std::ptr::NonNull::new(raw.ptr as *mut std::ffi::c_void).map(|ptr| Self(ptr, std::marker::PhantomData))
            }

            #[inline]
            pub(crate) fn wrap(raw: mlir_sys::$raw) -> Self {
                Self::nullable(raw).expect(concat!("MLIR gave a null ", stringify!($name)))
            }

            /// The length and address of a list, as the C API takes them.
            #[inline]
            pub(crate) fn list(all: &[Self]) -> (isize, *const mlir_sys::$raw) {
                (all.len() as isize, all.as_ptr().cast())
            }
        }
    };
}

/// Implements `Display` and `Debug` through a print function of the C API.
macro_rules! printed_by {
    ($name:ident, $print:ident) => {
        impl std::fmt::Display for $name<'_> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                crate::ffi::display(f, |callback, state| c!($print(self.raw(), callback, state)))
            }
        }

        impl std::fmt::Debug for $name<'_> {
            fn fmt(&self, f: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
                std::fmt::Display::fmt(self, f)
            }
        }
    };
}

#[repr(C)]
pub(crate) struct Slice<'a, T> {
    data: *const T,
    size: usize,
    borrowed: PhantomData<&'a [T]>,
}

pub(crate) type Text<'a> = Slice<'a, u8>;

impl<T> Clone for Slice<'_, T> {
    fn clone(&self) -> Self {
        *self
    }
}

impl<T> Copy for Slice<'_, T> {}

impl<T> Default for Slice<'_, T> {
    fn default() -> Self {
        Self::EMPTY
    }
}

impl<'a, T> From<&'a [T]> for Slice<'a, T> {
    fn from(items: &'a [T]) -> Self {
        Self { data: items.as_ptr(), size: items.len(), borrowed: PhantomData }
    }
}

impl<'a> From<&'a str> for Text<'a> {
    fn from(text: &'a str) -> Self {
        text.as_bytes().into()
    }
}

impl From<MlirStringRef> for Text<'_> {
    fn from(text: MlirStringRef) -> Self {
        Self { data: text.data.cast(), size: text.length, borrowed: PhantomData }
    }
}

impl<'a, T> Slice<'a, T> {
    pub const EMPTY: Self = Self { data: std::ptr::null(), size: 0, borrowed: PhantomData };

    #[inline]
    pub fn get(self) -> &'a [T] {
        if self.size == 0 {
            return &[];
        }
        // SAFETY: both sides only make a `Slice` of `size` initialised items that live for 'a.
        unsafe { std::slice::from_raw_parts(self.data, self.size) }
    }
}

impl<'a> Text<'a> {
    /// The text up to its first byte that is not UTF-8.
    pub fn str(self) -> &'a str {
        let bytes = self.get();
        str::from_utf8(bytes).unwrap_or_else(|_| bytes.utf8_chunks().next().map_or("", |chunk| chunk.valid()))
    }
}

pub(crate) fn string_ref(text: &(impl AsRef<[u8]> + ?Sized)) -> MlirStringRef {
    MlirStringRef { data: text.as_ref().as_ptr().cast(), length: text.as_ref().len() }
}

/// A buffer that C++ appends bytes to.
#[repr(C)]
pub(crate) struct Sink<'a> {
    state: &'a mut Vec<u8>,
    write: extern "C" fn(&mut Vec<u8>, Text<'_>),
}

impl<'a> Sink<'a> {
    pub fn new(state: &'a mut Vec<u8>) -> Self {
        extern "C" fn write(buffer: &mut Vec<u8>, bytes: Text<'_>) {
            buffer.extend_from_slice(bytes.get());
        }
        Self { state, write }
    }
}

#[repr(C)]
#[derive(Default)]
pub(crate) struct Parts<'c> {
    dialect: Text<'c>,
    kind: Text<'c>,
    payload: Option<Attr<'c>>,
}

impl<'c> Parts<'c> {
    pub fn custom(self) -> Option<Custom<'c>> {
        let payload = self.payload?;
        Some(Custom { dialect: self.dialect.str(), kind: self.kind.str(), payload })
    }
}

pub(crate) fn lossy(bytes: Vec<u8>) -> String {
    String::from_utf8(bytes).unwrap_or_else(|error| String::from_utf8_lossy(error.as_bytes()).into_owned())
}

pub(crate) fn display(f: &mut fmt::Formatter<'_>, print: impl FnOnce(MlirStringCallback, *mut c_void)) -> fmt::Result {
    unsafe extern "C" fn append(text: MlirStringRef, buffer: *mut c_void) {
        // SAFETY: `display` passes its own vector, which outlives the call.
        unsafe { &mut *buffer.cast::<Vec<u8>>() }.extend_from_slice(Text::from(text).get());
    }
    let mut bytes = Vec::<u8>::new();
    print(Some(append), (&raw mut bytes).cast());
    f.pad(&lossy(bytes))
}

/// How the message of a caught panic starts, and how many have been caught in this process.
pub(crate) const PANIC_PREFIX: &str = "internal error: ";
pub(crate) static PANICS: AtomicUsize = AtomicUsize::new(0);

/// Runs a callback from C++. A panic must not unwind through MLIR, so it becomes a message.
pub(crate) fn guard<T>(callback: impl FnOnce() -> T) -> Result<T, String> {
    catch_unwind(AssertUnwindSafe(callback)).map_err(|panic: Box<dyn Any + Send>| {
        let text = panic.downcast_ref::<String>().map(String::as_str).or(panic.downcast_ref::<&str>().copied());
        PANICS.fetch_add(1, Ordering::SeqCst);
        format!("{PANIC_PREFIX}{}", text.unwrap_or("a callback panicked"))
    })
}
