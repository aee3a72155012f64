//! Particles as rows of words, and the moves between rows and SIMD lanes.
//!
//! Reading eight particles from anywhere takes eight loads for each four words that lie together, where columns
//! would take 32.

use bytemuck::{Pod, Zeroable};
use fearless_simd::prelude::*;
use fearless_simd::{f32x4, f32x8, u32x8};
use glimt_kernel::{Eight, Float, Mask, Uint, Vec3, prefetch, with_simd};

use crate::Team;

/// Particles in one task of a pass that does little to each.
pub(crate) const STRETCH: usize = 4096;

/// Four words. Those that are not floats are only ever moved.
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
#[repr(C, align(16))]
pub struct Quad(pub [f32; 4]);

impl Quad {
    /// A vector and one more word.
    #[inline]
    pub fn new(vector: glam::Vec3, last: f32) -> Self {
        Self([vector.x, vector.y, vector.z, last])
    }

    /// The first three words.
    #[inline]
    pub fn vector(self) -> glam::Vec3 {
        glam::Vec3::from_slice(&self.0)
    }
}

/// Sets a list's length. New room comes with as much again to spare, so that a count that wavers allocates nothing.
pub fn resize<T: Clone + Default>(list: &mut Vec<T>, len: usize) {
    if list.capacity() < len {
        list.reserve_exact(2 * len - list.len());
    }
    list.resize(len, T::default());
}

/// [`resize`] that never shrinks, and so does not fill the same room twice.
pub(crate) fn grow<T: Clone + Default>(list: &mut Vec<T>, len: usize) {
    if list.len() < len {
        resize(list, len);
    }
}

/// A row of quads for each particle. The first three words are its position.
#[derive(Clone, Debug, Default)]
pub struct Records {
    /// With room for eight rows more.
    quads: Vec<Quad>,
    width: usize,
    len: usize,
}

impl Records {
    /// Makes room for `len` rows of `width` quads, with any contents.
    pub fn reset(&mut self, len: usize, width: usize) {
        grow(&mut self.quads, (len + 8) * width);
        (self.len, self.width) = (len, width);
    }

    /// How many rows.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Quads in a row.
    pub fn width(&self) -> usize {
        self.width
    }

    /// One row.
    #[inline]
    pub fn row(&self, index: usize) -> &[Quad] {
        &self.quads[index * self.width..][..self.width]
    }

    /// Sets the first quad of the row after the last.
    pub(crate) fn set_spare(&mut self, quad: Quad) {
        self.quads[self.len * self.width] = quad;
    }

    /// The quads from a row on.
    pub(crate) fn rows_from(&self, index: usize) -> &[Quad] {
        &self.quads[index * self.width..]
    }

    /// All the rows.
    pub fn rows_mut(&mut self) -> &mut [Quad] {
        &mut self.quads[..self.len * self.width]
    }

    /// Up to `most` rows, evenly spread.
    pub(crate) fn sample(&self, most: usize) -> impl Iterator<Item = &[Quad]> + Clone {
        let count = self.len.min(most);
        // Uneven gaps, or rows that are in the order of a lattice would all come from one of its planes.
        let jitter = move |index: usize| glimt_kernel::math::hash_word(index as u32) as usize % (self.len / count);
        (0..count).map(move |index| self.row((index as u64 * self.len as u64 / count as u64) as usize + jitter(index)))
    }

    /// Becomes the rows of `from` that `order` lists.
    pub(crate) fn permute(&mut self, team: Team, from: &Self, order: &[u32]) {
        self.reset(order.len(), from.width);
        let tasks = self.rows_mut().chunks_mut(STRETCH * from.width).zip(order.chunks(STRETCH));
        team.share(order.len(), tasks, |_, (rows, order)| match from.width {
            1 => copy_rows::<1>(&from.quads, order, rows),
            2 => copy_rows::<2>(&from.quads, order, rows),
            width => {
                let rows = rows.chunks_exact_mut(width).zip(order);
                rows.for_each(|(row, &index)| row.copy_from_slice(from.row(index as usize)));
            }
        });
    }

    /// One quad of the eight rows from `first`, which is below the length.
    #[inline(always)]
    pub(crate) fn read<S: Simd>(&self, simd: S, first: usize, quad: usize) -> Four<S> {
        let rows = &self.quads[first * self.width + quad..][..7 * self.width + 1];
        // SAFETY: the last of these is the last of `rows`.
        let at = inlined!(|lane: usize| unsafe { rows.get_unchecked(lane * self.width) });
        to_lanes(simd, [at(0), at(1), at(2), at(3), at(4), at(5), at(6), at(7)])
    }

    /// One quad of any eight rows.
    ///
    /// # Safety
    /// No index is above the length, and `quad` is below the width.
    #[inline(always)]
    pub(crate) unsafe fn gather<S: Simd>(&self, simd: S, indices: &[u32; 8], quad: usize) -> Four<S> {
        // SAFETY: see above.
        unsafe { gather(simd, (&self.quads, self.width), indices, quad) }
    }

    /// Fills one quad of some rows from columns, which are as long as those rounded up to eight.
    pub fn interleave(team: Team, (rows, width): (&mut [Quad], usize), quad: usize, columns: [&[u32]; 4]) {
        assert!(quad < width);
        with_simd!(team.isa, simd => {
            let (len, [a, b, c, d]) = (rows.len() / width, columns.map(|column| bytemuck::cast_slice::<_, f32>(column).as_chunks::<8>().0));
            for (((rows, a), b), (c, d)) in rows.chunks_mut(8 * width).zip(&a[..len.div_ceil(8)]).zip(b).zip(c.iter().zip(d)) {
                prefetch(rows, 128 * width, 8 * width * usize::from(quad == 0));
                let quads = to_rows([read(simd, a, 0), read(simd, b, 0), read(simd, c, 0), read(simd, d, 0)]);
                if rows.len() == 8 * width {
                    // SAFETY: `quad` is below the width, so these are within eight rows.
                    unrolled!(lane in [0, 1, 2, 3, 4, 5, 6, 7] { unsafe { *rows.get_unchecked_mut(lane * width + quad) = quads[lane] } });
                } else {
                    rows.chunks_exact_mut(width).zip(quads).for_each(|(row, value)| row[quad] = value);
                }
            }
        });
    }

    /// Fills columns with one quad of the rows that `order` lists. Columns
    /// may be empty to be left out, and are otherwise filled up to a multiple of eight.
    pub fn spread(&self, team: Team, order: &[u32], quad: usize, mut columns: [&mut [u32]; 4]) {
        with_simd!(team.isa, simd => {
            assert!(quad < self.width && order.iter().fold(0, |most, &index| index.max(most)) as usize <= self.len);
            let [a, b, c, d] = columns.each_mut().map(|column| bytemuck::cast_slice_mut::<_, f32>(column).as_chunks_mut::<8>().0);
            let mut spread = inlined!(|index: usize, indices: &[u32; 8]| {
                // SAFETY: checked above.
                let words = unsafe { self.gather(simd, indices, quad) };
                let put = inlined!(|column: &mut [[f32; 8]], word| column.get_mut(index).into_iter().for_each(|to| *to = floats(word)));
                put(a, words[0]);
                put(b, words[1]);
                put(c, words[2]);
                put(d, words[3]);
            });
            let (whole, rest) = order.as_chunks();
            for (index, indices) in whole.iter().enumerate() {
                if let Some(later) = whole.get(index + 6) {
                    unrolled!(lane in [0, 2, 4, 6] { prefetch(&self.quads, later[lane] as usize * self.width, 1) });
                }
                spread(index, indices);
            }
            if !rest.is_empty() {
                spread(whole.len(), &std::array::from_fn(|lane| rest[lane.min(rest.len() - 1)]));
            }
        });
    }
}

/// [`Records::gather`] for a caller that knows the width when it is compiled.
///
/// # Safety
/// Each of those quads is in the slice.
#[inline(always)]
pub(crate) unsafe fn gather<S: Simd>(
    simd: S,
    (quads, width): (&[Quad], usize),
    indices: &[u32; 8],
    quad: usize,
) -> Four<S> {
    // In halves of quads, since an address can scale by at most eight bytes.
    let halves = quads.as_ptr().wrapping_add(quad).cast::<u64>();
    // SAFETY: see above.
    let at = inlined!(|lane: usize| unsafe { &*halves.add(indices[lane] as usize * (2 * width)).cast::<Quad>() });
    to_lanes(simd, [at(0), at(1), at(2), at(3), at(4), at(5), at(6), at(7)])
}

fn copy_rows<const WIDTH: usize>(from: &[Quad], order: &[u32], to: &mut [Quad]) {
    let from = from.as_chunks::<WIDTH>().0;
    to.as_chunks_mut().0.iter_mut().zip(order).for_each(|(row, &index)| *row = from[index as usize]);
}

pub(crate) type Floats<S> = Float<Eight<S>>;
pub(crate) type Vectors<S> = Vec3<Eight<S>>;

/// The words of eight quads.
pub(crate) type Four<S> = [Floats<S>; 4];

#[inline(always)]
pub(crate) fn splat<S: Simd>(simd: S, value: f32) -> Floats<S> {
    Eight::splat(simd, value)
}

#[inline(always)]
pub(crate) fn splat_vector<S: Simd>(simd: S, v: glam::Vec3) -> Vectors<S> {
    Vec3::new(splat(simd, v.x), splat(simd, v.y), splat(simd, v.z))
}

#[inline(always)]
pub(crate) fn read<S: Simd>(simd: S, column: &[f32], first: usize) -> Floats<S> {
    Eight::read(simd, &column[first..])
}

#[inline(always)]
pub(crate) fn read_vector<S: Simd>(simd: S, [x, y, z]: &[[f32; 8]; 3]) -> Vectors<S> {
    Vec3::new(Eight::read(simd, x), Eight::read(simd, y), Eight::read(simd, z))
}

#[inline(always)]
pub(crate) fn floats<S: Simd>(lanes: Floats<S>) -> [f32; 8] {
    lanes.0.float().to_array()
}

#[inline(always)]
pub(crate) fn vectors<S: Simd>(v: Vectors<S>) -> [[f32; 8]; 3] {
    [floats(v.x), floats(v.y), floats(v.z)]
}

#[inline(always)]
pub(crate) fn uints<S: Simd>(simd: S, words: &[u32; 8]) -> Uint<Eight<S>> {
    Uint(Eight(u32x8::load_array_ref(simd, words)))
}

#[inline(always)]
pub(crate) fn split<S: Simd>([x, y, z, last]: Four<S>) -> (Vectors<S>, Floats<S>) {
    (Vec3::new(x, y, z), last)
}

#[inline(always)]
pub(crate) fn join<S: Simd>(v: Vectors<S>, last: Floats<S>) -> Four<S> {
    [v.x, v.y, v.z, last]
}

/// The value where the mask is set, and 0 elsewhere even beside NaN.
#[inline(always)]
pub(crate) fn masked<S: Simd>(mask: Mask<Eight<S>>, value: Floats<S>) -> Floats<S> {
    (value.to_bits() & Uint(mask.0)).bits_as_float()
}

/// The sum of the lanes, from the first.
#[inline(always)]
pub(crate) fn total<S: Simd>(lanes: Floats<S>) -> f32 {
    floats(lanes).into_iter().sum()
}

/// A bit for each of the first `count` lanes, or for all of `LANES`.
#[inline(always)]
pub(crate) fn first_lanes<const LANES: u32>(count: u32) -> u32 {
    (1 << count.min(LANES)) - 1
}

/// The places of the set bits, from the lowest.
#[inline(always)]
pub(crate) fn set_bits(mut bits: u32) -> impl Iterator<Item = usize> {
    std::iter::from_fn(move || {
        let place = (bits != 0).then(|| bits.trailing_zeros() as usize);
        bits &= bits.wrapping_sub(1);
        place
    })
}

/// Turns each half of four vectors from rows to columns.
#[inline(always)]
pub(crate) fn transpose<S: Simd>([a, b, c, d]: [f32x8<S>; 4]) -> [f32x8<S>; 4] {
    // The portable shuffles all cross the halves, which takes twice as many.
    #[cfg(target_arch = "x86_64")]
    if a.token().level().as_avx2().is_some() {
        use std::arch::x86_64::{_mm256_shuffle_ps, _mm256_unpackhi_ps, _mm256_unpacklo_ps};
        // SAFETY: the token shows that the processor has AVX.
        unsafe {
            let (simd, a, b, c, d) = (a.token(), a.into(), b.into(), c.into(), d.into());
            let (ab_low, ab_high) = (_mm256_unpacklo_ps(a, b), _mm256_unpackhi_ps(a, b));
            let (cd_low, cd_high) = (_mm256_unpacklo_ps(c, d), _mm256_unpackhi_ps(c, d));
            return [
                _mm256_shuffle_ps::<0x44>(ab_low, cd_low).simd_into(simd),
                _mm256_shuffle_ps::<0xee>(ab_low, cd_low).simd_into(simd),
                _mm256_shuffle_ps::<0x44>(ab_high, cd_high).simd_into(simd),
                _mm256_shuffle_ps::<0xee>(ab_high, cd_high).simd_into(simd),
            ];
        }
    }
    let half = inlined!(|a: f32x4<S>, b, c: f32x4<S>, d: f32x4<S>| {
        let (ac, bd) = (a.interleave(c), f32x4::interleave(b, d));
        (ac.0.interleave(bd.0), ac.1.interleave(bd.1))
    });
    let (a, b, c, d) = (a.split(), b.split(), c.split(), d.split());
    let (low, high) = (half(a.0, b.0, c.0, d.0), half(a.1, b.1, c.1, d.1));
    [low.0.0.combine(high.0.0), low.0.1.combine(high.0.1), low.1.0.combine(high.1.0), low.1.1.combine(high.1.1)]
}

#[inline(always)]
pub(crate) fn to_lanes<S: Simd>(simd: S, rows: [&Quad; 8]) -> Four<S> {
    let pair = inlined!(|lane: usize| f32x4::load_array_ref(simd, &rows[lane].0)
        .combine(f32x4::load_array_ref(simd, &rows[lane + 4].0)));
    let [a, b, c, d] = transpose([pair(0), pair(1), pair(2), pair(3)]);
    [Float(Eight::of_float(a)), Float(Eight::of_float(b)), Float(Eight::of_float(c)), Float(Eight::of_float(d))]
}

#[inline(always)]
pub(crate) fn to_rows<S: Simd>([a, b, c, d]: Four<S>) -> [Quad; 8] {
    let [a, b, c, d] = transpose([a.0.float(), b.0.float(), c.0.float(), d.0.float()]);
    let (a, b, c, d) = (a.split(), b.split(), c.split(), d.split());
    let quad = inlined!(|half: f32x4<S>| Quad(half.to_array()));
    [quad(a.0), quad(b.0), quad(c.0), quad(d.0), quad(a.1), quad(b.1), quad(c.1), quad(d.1)]
}

/// For each byte, the places of its set bits.
#[repr(align(32))]
struct PlacesOfBytes([[u32; 8]; 256]);

static PLACES: PlacesOfBytes = {
    let (mut table, mut entry) = ([[0; 8]; 256], 0usize);
    while entry < 256 * 8 {
        let (byte, bit) = (entry / 8, entry % 8);
        table[byte][(byte & ((1 << bit) - 1)).count_ones() as usize] = bit as u32;
        entry += 1;
    }
    PlacesOfBytes(table)
};

/// A list of indices that grows by up to eight at a time, without a branch.
pub(crate) struct Places<'a> {
    words: &'a mut [u32],
    pub len: usize,
}

impl<'a> Places<'a> {
    #[inline(always)]
    pub fn new(words: &'a mut [u32]) -> Self {
        Self { words, len: 0 }
    }

    #[inline(always)]
    pub fn after(words: &'a mut [u32], len: usize) -> Self {
        Self { words, len }
    }

    #[inline(always)]
    pub fn has_room(&self, more: usize) -> bool {
        self.len + more + 8 <= self.words.len()
    }

    /// Appends `first` plus the place of each set bit of a byte.
    #[inline(always)]
    pub fn push<S: Simd>(&mut self, simd: S, first: u32, bits: u32) {
        assert!(self.has_room(0));
        // SAFETY: checked above.
        unsafe { self.push_unchecked(simd, first, bits) }
    }

    /// # Safety
    /// [`Self::has_room`] has promised room for all that were pushed since.
    #[inline(always)]
    pub unsafe fn push_unchecked<S: Simd>(&mut self, simd: S, first: u32, bits: u32) {
        let places = u32x8::load_array_ref(simd, &PLACES.0[bits as usize & 255]) + first;
        // SAFETY: see above.
        unsafe { Eight(places).store(self.words.as_mut_ptr().add(self.len)) };
        self.len += (bits & 255).count_ones() as usize;
    }

    /// The same for the sixteen bits that are all there is.
    ///
    /// # Safety
    /// As for [`Self::push_unchecked`].
    #[inline(always)]
    pub unsafe fn push_sixteen<S: Simd>(&mut self, simd: S, first: u32, bits: u32) {
        let (first, low) = (u32x8::splat(simd, first), bits & 255);
        let places = inlined!(|byte: u32| u32x8::load_array_ref(simd, &PLACES.0[byte as usize & 255]) + first);
        // SAFETY: see above.
        unsafe {
            let end = self.words.as_mut_ptr().add(self.len);
            Eight(places(low)).store(end);
            Eight(places(bits >> 8) + 8).store(end.add(low.count_ones() as usize));
        }
        self.len += bits.count_ones() as usize;
    }

    /// Fills the last eight up with one index.
    #[inline(always)]
    pub fn pad(&mut self, index: u32) {
        self.words[self.len..][..8].fill(index);
        self.len = self.len.next_multiple_of(8);
    }
}
