//! Many separate segments, written straight into a block.

use glam::{DVec2, IVec2};
use glimt_kernel::Isa;

use crate::block::{Block, Piece, style};
use crate::chunk::{Content, FARTHEST};
use crate::writer::{PIECE, stroke_style};
use crate::{Chunk, Grid, Level, Stroke};

/// With fewer than this, they share a chunk with other shapes.
const FEWEST: usize = 64;

/// Lanes for the least or greatest of x and y in turn.
const LANES: usize = 16;

/// The least and the greatest x and y among coordinates.
#[inline(always)]
fn extremes<T: Copy + PartialOrd>(numbers: &[T]) -> [[T; 2]; 2] {
    let first: [T; LANES] = std::array::from_fn(|lane| numbers[lane % 2]);
    let ((whole, rest), mut low, mut high) = (numbers.as_chunks::<LANES>(), first, first);
    let last: [T; LANES] = std::array::from_fn(|lane| rest.get(lane).copied().unwrap_or(first[lane]));
    let (least, most) = (|a, b| if a < b { a } else { b }, |a, b| if a > b { a } else { b });
    let mut take = |numbers: &[T; LANES]| {
        low = std::array::from_fn(|lane| least(numbers[lane], low[lane]));
        high = std::array::from_fn(|lane| most(numbers[lane], high[lane]));
    };
    whole.iter().for_each(&mut take);
    take(&last);
    let of = |lanes: [T; LANES], axis: usize| lanes.into_iter().skip(axis).step_by(2);
    [[0, 1].map(|axis| of(low, axis).fold(low[axis], least)), [0, 1].map(|axis| of(high, axis).fold(high[axis], most))]
}

/// Nothing if they are few, dashed or not all finite, which takes the way of any other shape.
pub(crate) fn chunk(ends: &[[[f64; 2]; 2]], stroke: &Stroke, spare: &mut Vec<Vec<u32>>) -> Option<Chunk> {
    if ends.len() < FEWEST || stroke.is_dashed() {
        return None;
    }
    Isa::best().vectorize(
        #[inline(always)]
        || {
            let numbers = ends.as_flattened().as_flattened();
            let mut chunk = Chunk::new(Content::Segments(stroke.clone()));
            (chunk.len, chunk.points, chunk.bounds) = (ends.len(), 2 * ends.len(), extremes(numbers).map(DVec2::from));
            if !numbers.iter().fold(true, |all, number| all & (number.abs() < FARTHEST)) {
                return None;
            }
            chunk.reach_with(stroke);
            let (own, mut words) = (stroke_style(stroke), spare.pop().unwrap_or_default());
            words.resize(5 * ends.len() + style::WORDS, 0);
            let (primitives, rest) = words.split_at_mut(ends.len());
            let (styles, data) = rest.split_at_mut(style::WORDS);
            primitives.iter_mut().zip(0..).for_each(|(primitive, index)| *primitive = 4 * index);
            styles.copy_from_slice(&own);

            let (Grid { origin, unit }, mut pieces) = (chunk.grid(), Vec::with_capacity(ends.len().div_ceil(PIECE)));
            let (origin, scale, mut longest) = ([origin.x, origin.y, origin.x, origin.y], 1.0 / unit, 0);
            for ((to, from), first) in
                data.chunks_mut(4 * PIECE).zip(numbers.chunks(4 * PIECE)).zip((0..).step_by(PIECE))
            {
                for (to, from) in to.as_chunks_mut::<4>().0.iter_mut().zip(from.as_chunks::<4>().0) {
                    *to = std::array::from_fn(|lane| Grid::round((from[lane] - origin[lane]) * scale) as u32);
                }
                let spans =
                    to.as_chunks().0.iter().map(|&[x, y, to_x, to_y]| [to_x.wrapping_sub(x), to_y.wrapping_sub(y)]);
                longest = spans.flatten().map(|span| span.cast_signed().unsigned_abs()).fold(longest, u32::max);
                let bounds = extremes::<i32>(bytemuck::cast_slice(to)).map(IVec2::from);
                pieces.push(Piece { primitives: first..first + to.len() as u32 / 4, bounds, shape: first });
            }
            let (primitives, flags) = (ends.len(), own[style::FLAGS] & style::METRES);
            let blocks = vec![Block {
                words,
                primitives,
                data: primitives + style::WORDS,
                pieces,
                flags,
                longest: Some(longest),
            }];
            chunk.levels = vec![Level { blocks, ..Level::default() }].into();
            Some(chunk)
        },
    )
}
