//! Storage for the particles of one group, shared by all instances of its effect.
//!
//! Particles live in *pages*: short columns side by side, all of one instance. Births fill the newest
//! page, a death moves the last particle of its page into the gap, and neighbouring pages merge as they
//! thin out. So there is no pass to compact the whole, and a page holds particles of like age, which tend
//! to take the same branches. Pages are allocated in *shards*, the unit of work for a thread.

use glimt_kernel::{LINE, Words};

use super::births::Run;
use super::requests::Outbox;

/// The most particles in a page. The processor only fetches ahead well along columns of several kilobytes.
pub(super) const PAGE_LEN: usize = 4096;

/// The stride of columns in a worker's staging block.
pub(super) const STAGING_STRIDE: usize = PAGE_LEN + LINE;

/// About how many particles a shard has room for.
const SHARD_LEN: usize = 8192;

#[derive(Clone, Copy, Debug)]
pub(super) struct PageLayout {
    /// The most particles in a page.
    pub len: usize,
    /// Words between columns. The extra line keeps columns from sharing cache sets, and lets short copies
    /// move a whole line.
    pub stride: usize,
    pub columns: usize,
    shard_shift: u32,
}

impl PageLayout {
    pub fn new(capacity: usize, columns: usize) -> Self {
        // Enough pages that the half-empty ones waste little, and that each holds a narrow range of ages.
        let longest = (capacity / 32).next_power_of_two().clamp(512, PAGE_LEN);
        let len = capacity.clamp(1, longest).next_multiple_of(LINE);
        Self { len, stride: len + LINE, columns, shard_shift: (SHARD_LEN / len).ilog2().min(5) }
    }

    pub fn shard_pages(&self) -> usize {
        1 << self.shard_shift
    }

    /// The shard of a page, and its place there.
    pub fn locate(&self, page: u32) -> (usize, usize) {
        (page as usize >> self.shard_shift, page as usize & (self.shard_pages() - 1))
    }

    pub fn words(&self) -> usize {
        self.stride * self.columns
    }

    /// The most pages that `particles` can take up. Any two neighbours hold more than one page does.
    pub fn pages_for(&self, particles: usize) -> usize {
        if particles <= self.len { 1 } else { 2 * particles / self.len + 2 }
    }

    /// Removes the particles at `dead`, which is in ascending order.
    #[inline]
    pub fn remove(
        &self,
        words: &mut [u32],
        len: &mut u32,
        dead: impl DoubleEndedIterator<Item = usize> + ExactSizeIterator + Clone,
    ) {
        if dead.len() == 0 {
            return;
        }
        // A column at a time, so that the cache misses in one that the step did not touch overlap.
        for column in words.chunks_exact_mut(self.stride) {
            dead.clone().rev().zip(1..).for_each(|(to, back)| column[to] = column[*len as usize - back]);
        }
        *len -= dead.len() as u32;
    }

    /// Appends particles `start..start + count` of another block, whose columns are `stride` apart.
    #[inline]
    pub fn append(
        &self,
        words: &mut [u32],
        len: &mut u32,
        (from, stride): (&[u32], usize),
        start: usize,
        count: usize,
    ) {
        for (to, from) in words.chunks_exact_mut(self.stride).zip(from.chunks_exact(stride)) {
            let (to, from) = (&mut to[*len as usize..], &from[start..]);
            match count {
                ..=4 => to[..4].copy_from_slice(&from[..4]),
                5..=LINE => to[..LINE].copy_from_slice(&from[..LINE]),
                _ => to[..count].copy_from_slice(&from[..count]),
            }
        }
        *len += count as u32;
    }
}

#[derive(Clone, Copy, Debug, Default)]
pub(super) struct Page {
    /// The row of its instance.
    pub owner: u32,
    /// Its particles. A free page has none.
    pub len: u32,
    /// Orders the pages of one instance, whatever their place in the pool.
    pub serial: u64,
    /// How many particles are in the instance's earlier pages, while particles meet.
    pub first: u32,
}

pub(super) struct Shard {
    pub words: Words,
    pub pages: Vec<Page>,
    /// The births that are planned into its pages.
    pub runs: Vec<Run>,
    pub outbox: Outbox,
}

pub(super) struct Pool {
    pub layout: PageLayout,
    shards: Vec<Shard>,
    /// Pages that were used before.
    free: Vec<u32>,
    /// Pages from this one on have never been used.
    untouched: usize,
    sources: usize,
    list_widths: Vec<usize>,
}

impl Pool {
    pub fn new(layout: PageLayout, sources: usize, list_widths: Vec<usize>) -> Self {
        Self { layout, shards: Vec::new(), free: Vec::new(), untouched: 0, sources, list_widths }
    }

    /// Makes sure that this many pages can be in use without allocating.
    pub fn reserve(&mut self, pages: usize) {
        while self.shards.len() * self.layout.shard_pages() < pages {
            self.shards.push(Shard {
                words: Words::zeroed(self.layout.shard_pages() * self.layout.words()),
                pages: vec![Page::default(); self.layout.shard_pages()],
                runs: Vec::with_capacity(self.layout.shard_pages() * self.sources),
                outbox: Outbox::new(&self.list_widths, self.layout.shard_pages(), self.layout.len, self.sources),
            });
        }
        self.free.reserve(self.shards.len() * self.layout.shard_pages() - self.free.len());
    }

    pub fn reserved_pages(&self) -> usize {
        self.shards.len() * self.layout.shard_pages()
    }

    /// The shards that have ever held a particle.
    pub fn shards_mut(&mut self) -> &mut [Shard] {
        &mut self.shards[..self.untouched.div_ceil(self.layout.shard_pages())]
    }

    pub fn take_page(&mut self, owner: u32, serial: u64) -> u32 {
        let page = self.free.pop().unwrap_or_else(|| {
            self.untouched += 1;
            self.reserve(self.untouched);
            self.untouched as u32 - 1
        });
        *self.page_mut(page).0 = Page { owner, len: 0, serial, first: 0 };
        page
    }

    pub fn give_back(&mut self, page: u32) {
        self.page_mut(page).0.len = 0;
        self.free.push(page);
    }

    pub fn page(&self, page: u32) -> &Page {
        let (shard, index) = self.layout.locate(page);
        &self.shards[shard].pages[index]
    }

    pub fn len_of(&self, page: u32) -> usize {
        self.page(page).len as usize
    }

    pub fn words_of(&self, page: u32) -> &[u32] {
        let ((shard, index), size) = (self.layout.locate(page), self.layout.words());
        &self.shards[shard].words[index * size..][..size]
    }

    pub fn page_mut(&mut self, page: u32) -> (&mut Page, &mut [u32]) {
        let ((shard, index), size) = (self.layout.locate(page), self.layout.words());
        let shard = &mut self.shards[shard];
        (&mut shard.pages[index], &mut shard.words[index * size..][..size])
    }

    pub fn plan(&mut self, page: u32, run: Run) {
        self.shards[self.layout.locate(page).0].runs.push(run);
    }

    /// Moves all the particles of one page to the end of another, and frees it.
    fn pour(&mut self, from: u32, to: u32) {
        let (layout, size, count) = (self.layout, self.layout.words(), self.len_of(from));
        let ((from_shard, from_index), (to_shard, to_index)) = (self.layout.locate(from), self.layout.locate(to));
        let ranges = [from_index, to_index].map(|index| index * size..(index + 1) * size);
        let (source, words, page) = match self.shards.get_disjoint_mut([from_shard, to_shard]) {
            Ok([source, Shard { words, pages, .. }]) => {
                let [from, to] = ranges;
                (&mut source.words[from], &mut words[to], &mut pages[to_index])
            }
            Err(_) => {
                let Shard { words, pages, .. } = &mut self.shards[to_shard];
                let [source, words] = words.get_disjoint_mut(ranges).expect("two different pages");
                (source, words, &mut pages[to_index])
            }
        };
        layout.append(words, &mut page.len, (source, layout.stride), 0, count);
        self.give_back(from);
    }

    /// Merges the neighbours in `pages` that fit one page, and returns how many particles they all hold.
    #[inline]
    pub fn tidy(&mut self, pages: &mut Vec<u32>) -> usize {
        let (mut kept, mut total, mut last_len) = (0, 0, 0);
        for index in 0..pages.len() {
            let (page, len) = (pages[index], self.len_of(pages[index]));
            total += len;
            if len == 0 {
                self.give_back(page);
            } else if kept > 0 && last_len + len <= self.layout.len {
                let (smaller, larger) = if len <= last_len { (page, pages[kept - 1]) } else { (pages[kept - 1], page) };
                self.pour(smaller, larger);
                (pages[kept - 1], last_len) = (larger, last_len + len);
            } else {
                (pages[kept], last_len) = (page, len);
                kept += 1;
            }
        }
        pages.truncate(kept);
        total
    }
}
