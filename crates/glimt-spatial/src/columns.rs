//! Sorted points as columns, which a search tests eight at a time.

use glimt_kernel::{Eight, Float, Simd, Vec3};

use crate::quad::{Floats, STRETCH, Vectors, grow, splat, splat_vector};
use crate::{Records, Team};

/// A search reads this many points past the last that it wants.
const OVERRUN: usize = 8;

/// The four words of the first quad of some rows, as columns.
#[derive(Debug, Default)]
pub(crate) struct Columns([Vec<f32>; 4]);

impl Columns {
    /// Becomes those of the rows that `order` lists.
    pub fn fill(&mut self, team: Team, rows: &Records, order: &[u32]) {
        self.0.iter_mut().for_each(|column| grow(column, order.len() + OVERRUN));
        let [x, y, z, last] = self.0.each_mut().map(|column| bytemuck::cast_slice_mut(column).chunks_mut(STRETCH));
        let tasks = order.chunks(STRETCH).zip(x.zip(y).zip(z.zip(last)));
        team.share(order.len(), tasks, |_, (order, ((x, y), (z, last)))| rows.spread(team, order, 0, [x, y, z, last]));
    }

    #[inline(always)]
    pub fn view(&self) -> View<'_> {
        let len = self.0.iter().map(Vec::len).min().unwrap_or(0);
        View {
            columns: self.0.each_ref().map(Vec::as_slice),
            last: len.checked_sub(OVERRUN).expect("the columns are filled"),
        }
    }
}

#[derive(Clone, Copy)]
pub(crate) struct View<'a> {
    columns: [&'a [f32]; 4],
    /// The last place that a search may start to read at.
    last: usize,
}

impl View<'_> {
    /// The eight from `first`, which is at most the length.
    #[inline(always)]
    pub fn eight<S: Simd>(self, simd: S, first: usize) -> (Vectors<S>, Floats<S>) {
        assert!(first <= self.last);
        // SAFETY: checked above.
        let column =
            inlined!(|word: usize| Float(unsafe { Eight::load(simd, self.columns[word].as_ptr().add(first).cast()) }));
        (Vec3::new(column(0), column(1), column(2)), column(3))
    }

    /// One point and its last word, in every lane.
    #[inline(always)]
    pub fn ball<S: Simd>(self, simd: S, index: usize) -> (Vectors<S>, Floats<S>) {
        let (point, last) = self.get(index);
        (splat_vector(simd, point), splat(simd, last))
    }

    #[inline(always)]
    pub fn get(self, index: usize) -> (glam::Vec3, f32) {
        assert!(index <= self.last);
        // SAFETY: checked above.
        let word = |word: usize| unsafe { *self.columns[word].get_unchecked(index) };
        (glam::Vec3::new(word(0), word(1), word(2)), word(3))
    }
}
