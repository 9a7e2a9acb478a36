//! The memory behind an owned tensor.

use std::alloc::{self, Layout};
use std::ptr::NonNull;

/// The alignment of every owned tensor: a cache line, and the widest vector.
pub const ALIGNMENT: usize = 64;

/// Bytes aligned to [`ALIGNMENT`].
///
/// The alignment comes from padding, since the system allocator hands out lazily zeroed pages only for its own
/// small alignment.
pub(crate) struct Allocation {
    base: NonNull<u8>,
    layout: Layout,
}

// SAFETY: an allocation owns its bytes alone, as a `Box<[u8]>` does.
unsafe impl Send for Allocation {}
// SAFETY: a shared reference only reads.
unsafe impl Sync for Allocation {}

impl Allocation {
    pub(crate) fn zeroed(len: usize) -> Option<Self> {
        let layout = Self::layout(len)?;
        // SAFETY: the padding makes the size non-zero.
        Some(Self { base: NonNull::new(unsafe { alloc::alloc_zeroed(layout) })?, layout })
    }

    /// # Safety
    /// Every byte must be written before it is read.
    pub(crate) unsafe fn uninitialized(len: usize) -> Option<Self> {
        let layout = Self::layout(len)?;
        // SAFETY: the padding makes the size non-zero.
        Some(Self { base: NonNull::new(unsafe { alloc::alloc(layout) })?, layout })
    }

    fn layout(len: usize) -> Option<Layout> {
        Layout::array::<u8>(len.checked_add(ALIGNMENT)?).ok()
    }

    fn aligned(&self) -> *mut [u8] {
        let padding = self.base.addr().get().wrapping_neg() % ALIGNMENT;
        std::ptr::slice_from_raw_parts_mut(self.base.as_ptr().wrapping_add(padding), self.layout.size() - ALIGNMENT)
    }

    pub(crate) fn bytes(&self) -> &[u8] {
        // SAFETY: the padding is under `ALIGNMENT`, so the slice lies within the allocation, which `self` keeps alive.
        unsafe { &*self.aligned() }
    }

    pub(crate) fn bytes_mut(&mut self) -> &mut [u8] {
        // SAFETY: as in `bytes`, and `&mut self` makes the access exclusive.
        unsafe { &mut *self.aligned() }
    }
}

impl Drop for Allocation {
    fn drop(&mut self) {
        // SAFETY: `base` came from the global allocator with this layout.
        unsafe { alloc::dealloc(self.base.as_ptr(), self.layout) }
    }
}
