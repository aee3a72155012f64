//! The buffers that lines and fills are drawn from.
//!
//! A block's words are its primitives, then its styles, then its data. A primitive is one word: where its points are in
//! the data, its style, and the flags below. A point is two integers on its chunk's [`Grid`](crate::Grid). In a dashed
//! line a float follows, which is its distance along the line.

use std::ops::Range;

use glam::IVec2;

/// The most primitives in a block. Each has four vertices, which 16-bit indices can then reach.
pub const MOST_PRIMITIVES: usize = 1 << 14;

/// How many low bits of a primitive say where its points are.
pub const PLACE_BITS: u32 = 17;

/// How many of the next say which style it has.
pub const STYLE_BITS: u32 = 11;

/// It is two triangles, of its four points 0, 1, 2 and 2, 1, 3. Any other is a segment between two.
pub const FILL: u32 = 1 << 28;
/// The point before a segment's first is on the same line.
pub const HAS_PREVIOUS: u32 = 1 << 29;
/// So is the point after its second.
pub const HAS_NEXT: u32 = 1 << 30;
/// The segment is there a second time, for the pixels that it covers only in part.
pub const FRINGE: u32 = 1 << 31;

/// The words of a style.
pub mod style {
    /// sRGB with straight opacity, from the low byte.
    pub const COLOR: usize = 0;
    /// A float.
    pub const HALF_WIDTH: usize = 1;
    /// The flags below, the [`Join`](crate::Join) from bit 4 and the [`Cap`](crate::Cap) from bit 6.
    pub const FLAGS: usize = 2;
    /// A float.
    pub const MITER_LIMIT: usize = 3;
    /// With [`ONCE`], the number in its level of the stroke's first primitive.
    pub const FIRST: usize = 4;
    /// With [`DASHED`], where the data has the count of dashes and gaps, the offset, and the end of each.
    pub const DASHES: usize = 5;
    /// How many there are.
    pub const WORDS: usize = 6;

    /// Its lengths are the layer's, and not pixels.
    pub const METRES: u32 = 1;
    /// It has dashes.
    pub const DASHED: u32 = 2;
    /// It is translucent, and must be blended only once where it overlaps itself.
    pub const ONCE: u32 = 4;
}

/// Primitives that follow each other and are culled together.
#[derive(Clone, Debug)]
pub struct Piece {
    /// In the block.
    pub primitives: Range<u32>,
    /// The box round their points.
    pub bounds: [IVec2; 2],
    /// The index of their shape in the chunk.
    pub(crate) shape: u32,
}

/// What one draw call can draw.
#[derive(Clone, Debug, Default)]
pub struct Block {
    /// See the [module](self).
    pub words: Vec<u32>,
    /// How many primitives it has, which is also where the styles start.
    pub primitives: usize,
    /// Where the data starts.
    pub data: usize,
    /// All its primitives, in paint order.
    pub pieces: Vec<Piece>,
    /// Every flag that any of its primitives or styles has.
    pub flags: u32,
    /// If it has only separate segments of one style, the most that any spans along x or y.
    pub longest: Option<u32>,
}

impl Block {
    /// The style of a primitive.
    pub fn style(&self, primitive: u32) -> &[u32] {
        let index = (primitive >> PLACE_BITS) as usize % (1 << STYLE_BITS);
        &self.words[self.primitives + index * style::WORDS..][..style::WORDS]
    }

    /// One of the points of a primitive.
    pub fn point(&self, primitive: u32, index: usize) -> IVec2 {
        let stride = if self.style(primitive)[style::FLAGS] & style::DASHED == 0 { 2 } else { 3 };
        let words = &self.words[self.data + primitive as usize % (1 << PLACE_BITS) + index * stride..];
        IVec2::new(words[0] as i32, words[1] as i32)
    }
}

pub(crate) fn bounds_of(points: impl IntoIterator<Item = IVec2>) -> [IVec2; 2] {
    points.into_iter().fold([IVec2::MAX, IVec2::MIN], |[low, high], point| [low.min(point), high.max(point)])
}
