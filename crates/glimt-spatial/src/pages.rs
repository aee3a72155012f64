//! Room for results of many megabytes.

/// Makes room for `more` items. In pages of the usual size, first touching that can take as long as the search that fills it,
/// so Linux is asked for huge ones, as NumPy does.
pub(crate) fn reserve<T>(list: &mut Vec<T>, more: usize) {
    list.reserve_exact(more);
    #[cfg(target_os = "linux")]
    {
        const HUGE_PAGE: usize = 2 << 20;
        let spare = list.spare_capacity_mut().as_mut_ptr_range();
        let (start, end) = (spare.start.addr().next_multiple_of(HUGE_PAGE), spare.end.addr() / HUGE_PAGE * HUGE_PAGE);
        if start < end {
            // SAFETY: the pages are the list's own, and this advice changes no contents. If it is refused, they are only slower.
            unsafe { libc::madvise(spare.start.with_addr(start).cast(), end - start, libc::MADV_HUGEPAGE) };
        }
    }
}
