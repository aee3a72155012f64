//! Smooth noise on a simplex lattice (Perlin 2001), from hashes alone, so that it needs no table.

use crate::{Float, Uint, Vec3, Word, units};

/// Farther out, a float cannot tell places within a cell apart.
const FARTHEST: f32 = 1e6;
/// After adding this, the last bits of a float are the whole number that it was.
const ROUND: f32 = 12_582_912.0;
/// What a step along each axis of the lattice adds to a corner's key.
const STRIDES: [u32; 3] = [0x9e37_79b1, 0x85eb_ca77, 0xc2b2_ae3d];
/// Takes a word, read as a signed number, to -1..1.
const PER_WORD: f32 = 1.0 / 2_147_483_648.0;

/// One of the four lattice points round a place.
#[derive(Clone, Copy)]
struct Corner<W> {
    /// From it to the place.
    offset: Vec3<W>,
    key: Uint<W>,
}

impl<W: Word> Corner<W> {
    /// Only the high bits are well mixed, so each draw is a product of its own.
    #[inline(always)]
    fn draws(self, factors: [u32; 3]) -> Vec3<W> {
        let key = self.key * 0x7feb_352d;
        let key = key ^ (key >> 15);
        Vec3::new((key * factors[0]).to_float(), (key * factors[1]).to_float(), (key * factors[2]).to_float())
    }

    #[inline(always)]
    fn gradient(self) -> Vec3<W> {
        self.draws([0x846c_a68b, 0x2c1b_3c6d, 0x297a_2d39])
    }

    /// It falls to 0 before the corner stops being one of the four.
    #[inline(always)]
    fn nearness(self) -> Float<W> {
        (0.5 - self.offset.dot(self.offset)).max(0.0)
    }

    #[inline(always)]
    fn value(self) -> Float<W> {
        let square = self.nearness() * self.nearness();
        square * square * self.gradient().dot(self.offset)
    }

    /// The curl of its value times a random vector.
    #[inline(always)]
    fn curl(self) -> Vec3<W> {
        let (nearness, gradient) = (self.nearness(), self.gradient());
        let slope = gradient * nearness - self.offset * (gradient.dot(self.offset) * 8.0);
        slope.cross(self.draws([0xac4c_1b51, 0x3184_8bab, 0xed5a_d4bb])) * (nearness * nearness * nearness)
    }
}

#[inline(always)]
fn corners<W: Word>(place: Vec3<W>) -> [Corner<W>; 4] {
    let place = Vec3::new(
        place.x.clamp(-FARTHEST, FARTHEST),
        place.y.clamp(-FARTHEST, FARTHEST),
        place.z.clamp(-FARTHEST, FARTHEST),
    );
    let skewed = place + Vec3::splat(place.sum() * (1.0 / 3.0));
    let cell = Vec3::new(skewed.x.floor(), skewed.y.floor(), skewed.z.floor());
    let within = skewed - cell;
    let offset = within - Vec3::splat(within.sum() * (1.0 / 6.0));
    let key = (cell.x + ROUND).to_bits() * STRIDES[0]
        + (cell.y + ROUND).to_bits() * STRIDES[1]
        + (cell.z + ROUND).to_bits() * STRIDES[2];
    let (xy, yz, zx) = (within.y.le(within.x), within.z.le(within.y), within.x.lt(within.z));
    [
        Corner { offset, key },
        step(offset, key, [xy & !zx, yz & !xy, zx & !yz], 1.0 / 6.0),
        step(offset, key, [xy | !zx, yz | !xy, zx | !yz], 1.0 / 3.0),
        Corner {
            offset: offset - Vec3::splat(offset.x.constant(0.5)),
            key: key + STRIDES[0].wrapping_add(STRIDES[1]).wrapping_add(STRIDES[2]),
        },
    ]
}

/// The corner that is one further along some axes.
#[inline(always)]
fn step<W: Word>(offset: Vec3<W>, key: Uint<W>, [x, y, z]: [crate::Mask<W>; 3], unskew: f32) -> Corner<W> {
    let (on, off) = (offset.x.constant(unskew - 1.0), offset.x.constant(unskew));
    let key = x.select(key + STRIDES[0], key);
    let key = y.select(key + STRIDES[1], key);
    Corner {
        offset: offset + Vec3::new(x.select(on, off), y.select(on, off), z.select(on, off)),
        key: z.select(key + STRIDES[2], key),
    }
}

units! {
    /// Every unit in this module.
    pub static UNITS;

    /// From -1 to 1, with features about 1 wide.
    pub fn noise(place: Vec3) -> (Float) {
        let [a, b, c, d] = corners(place);
        ((a.value() + b.value() + c.value() + d.value()) * (PER_WORD * 78.0)).clamp(-1.0, 1.0)
    }

    /// A swirling field without sources or sinks (Bridson et al. 2007), whose vectors are about 1 long.
    pub fn curl(place: Vec3) -> (Vec3) {
        let [a, b, c, d] = corners(place);
        (a.curl() + b.curl() + c.curl() + d.curl()) * (PER_WORD * PER_WORD * 48.0)
    }
}

/// [`noise`] along a line that misses the lattice's points. Each `lane` is another line.
pub fn noise_along(x: Float, lane: Float) -> Float {
    noise(Vec3::new(x * 0.83 + 0.31, x * 0.47 + lane * 17.13, x * 0.29 + 0.59))
}
