//! Aligned storage for columns.

use std::ops::{Deref, DerefMut};

/// Words in a cache line, which is also the widest vector. Columns are whole lines long.
pub const LINE: usize = 16;

/// Zeroed words that start on a cache line.
///
/// Asking the allocator for the alignment would make it write the zeros. This way the system hands
/// out memory only as it is touched.
#[derive(Debug, Default)]
pub struct Words {
    padded: Vec<u32>,
    start: usize,
    len: usize,
}

impl Words {
    /// Allocates `len` words.
    pub fn zeroed(len: usize) -> Self {
        let padded = vec![0u32; len + LINE];
        let start = padded.as_ptr().addr().wrapping_neg() % (LINE * 4) / 4;
        Self { padded, start, len }
    }

    /// Makes room for at least `len` words. If that takes a new allocation, the contents are lost.
    pub fn ensure(&mut self, len: usize) {
        if self.len < len {
            *self = Self::zeroed(len);
        }
    }
}

impl Deref for Words {
    type Target = [u32];

    #[inline]
    fn deref(&self) -> &[u32] {
        &self.padded[self.start..][..self.len]
    }
}

impl DerefMut for Words {
    #[inline]
    fn deref_mut(&mut self) -> &mut [u32] {
        &mut self.padded[self.start..][..self.len]
    }
}

/// Starts to bring `count` items from `first` into the cache, on processors where stable Rust can. They may be past
/// the end.
#[inline(always)]
pub fn prefetch<T>(items: &[T], first: usize, count: usize) {
    let words = items.as_ptr().wrapping_add(first).cast::<u32>();
    for line in 0..(count * size_of::<T>()).div_ceil(4 * LINE) {
        prefetch_item(words.wrapping_add(line * LINE));
    }
}

/// The same for the cache line at any address.
#[inline(always)]
pub fn prefetch_item<T>(_item: *const T) {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: every x86-64 has SSE, and a prefetch of any address is harmless.
    unsafe {
        std::arch::x86_64::_mm_prefetch::<{ std::arch::x86_64::_MM_HINT_T1 }>(_item.cast());
    }
}
