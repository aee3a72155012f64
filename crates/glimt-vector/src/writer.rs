//! Writes fills and strokes into blocks.

use glam::IVec2;
use glimt_sim::effect::Color;
use rustc_hash::FxHashMap;

use crate::block::{self, Block, MOST_PRIMITIVES, PLACE_BITS, Piece, STYLE_BITS, bounds_of, style};
use crate::fill::Quad;
use crate::{MOST_DASHES, Stroke, Units};

/// The most primitives in a piece.
pub(crate) const PIECE: usize = 128;

/// The most words of data that one can add.
const PIECE_WORDS: usize = 8 * PIECE + 2 * MOST_DASHES;

type Style = [u32; style::WORDS];

/// Some points of a line, each with its distance along it.
#[derive(Clone, Copy)]
pub(crate) struct Path<'a> {
    pub points: &'a [IVec2],
    pub distances: &'a [f32],
    /// Its last point is its first.
    pub is_ring: bool,
}

pub(crate) fn stroke_style(stroke: &Stroke) -> Style {
    let mut words = [0; style::WORDS];
    words[style::COLOR] = u32::from_le_bytes(stroke.color.0);
    words[style::HALF_WIDTH] = (stroke.width * 0.5).max(0.0).to_bits();
    words[style::FLAGS] = (u32::from(stroke.units == Units::Metres) * style::METRES)
        | (u32::from(stroke.is_dashed()) * style::DASHED)
        | (stroke.join as u32) << 4
        | (stroke.cap as u32) << 6;
    words[style::MITER_LIMIT] = stroke.miter_limit.to_bits();
    words
}

#[derive(Default)]
pub(crate) struct Writer {
    blocks: Vec<Block>,
    /// The primitives in those.
    written: usize,
    open: Block,
    styles: Vec<Style>,
    known: FxHashMap<Style, u32>,
    data: Vec<u32>,
    /// The last pattern of dashes in that, and where it is.
    dashes: Option<(Vec<f32>, f32, u32)>,
    /// The pieces of the stroke that is being written that still need their fringes.
    unfringed: Vec<Piece>,
}

impl Writer {
    pub fn finish(&mut self) -> Vec<Block> {
        self.close_block();
        self.written = 0;
        std::mem::take(&mut self.blocks)
    }

    fn close_block(&mut self) {
        self.add_fringes();
        let mut block = std::mem::take(&mut self.open);
        (block.primitives, block.data) = (block.words.len(), block.words.len() + self.styles.len() * style::WORDS);
        block.words.reserve_exact(self.styles.len() * style::WORDS + self.data.len());
        block.words.extend(self.styles.drain(..).flatten());
        block.words.append(&mut self.data);
        block.pieces.shrink_to_fit();
        self.known.clear();
        (self.dashes, self.written) = (None, self.written + block.primitives);
        self.blocks.extend((block.primitives > 0).then_some(block));
    }

    fn make_room(&mut self) {
        let waiting = self.unfringed.first().map_or(0, |first| self.open.words.len() - first.primitives.start as usize);
        if self.open.words.len() + waiting + 2 * PIECE > MOST_PRIMITIVES
            || self.data.len() + PIECE_WORDS > 1 << PLACE_BITS
            || self.styles.len() == 1 << STYLE_BITS
        {
            self.close_block();
        }
    }

    /// Its bits in a primitive.
    fn style(&mut self, words: Style) -> u32 {
        self.open.flags |= words[style::FLAGS] & (style::METRES | style::DASHED | style::ONCE);
        *self.known.entry(words).or_insert_with(|| {
            self.styles.push(words);
            (self.styles.len() as u32 - 1) << PLACE_BITS
        })
    }

    fn add_piece(&mut self, shape: u32, bounds: [IVec2; 2], primitives: impl Iterator<Item = u32>) {
        let start = self.open.words.len() as u32;
        self.open.words.extend(primitives.inspect(|primitive| self.open.flags |= primitive >> 28 << 28));
        self.open.pieces.push(Piece { primitives: start..self.open.words.len() as u32, bounds, shape });
    }

    fn add_fringes(&mut self) {
        for Piece { primitives, bounds, shape } in std::mem::take(&mut self.unfringed) {
            let inner = self.open.words[primitives.start as usize..primitives.end as usize].to_vec();
            self.add_piece(shape, bounds, inner.into_iter().map(|primitive| primitive | block::FRINGE));
        }
    }

    pub fn fill(&mut self, shape: u32, quads: &[Quad], color: Color) {
        for quads in quads.chunks(PIECE) {
            self.make_room();
            let mut words = Style::default();
            words[style::COLOR] = u32::from_le_bytes(color.0);
            let (first, points) = (self.data.len() as u32 | self.style(words) | block::FILL, quads.as_flattened());
            self.data.extend(points.iter().flat_map(|point| point.as_uvec2().to_array()));
            self.add_piece(shape, bounds_of(points.iter().copied()), (first..).step_by(8).take(quads.len()));
        }
    }

    fn dashes(&mut self, stroke: &Stroke) -> u32 {
        let is_same = |known: &&(Vec<f32>, f32, u32)| (&known.0, known.1) == (&stroke.dashes, stroke.dash_offset);
        if let Some(known) = self.dashes.as_ref().filter(is_same) {
            return known.2;
        }
        let (place, lengths) = (self.data.len() as u32, &stroke.dashes[..stroke.dashes.len().min(MOST_DASHES)]);
        let count = lengths.len() << (lengths.len() % 2);
        let ends = lengths.iter().cycle().take(count).scan(0.0, |end, length| {
            *end += length;
            Some(f32::to_bits(*end))
        });
        self.data.extend([count as u32, stroke.dash_offset.to_bits()].into_iter().chain(ends));
        self.dashes.insert((stroke.dashes.clone(), stroke.dash_offset, place)).2
    }

    /// Each path has at least two points.
    pub fn stroke<'a>(&mut self, shape: u32, paths: impl Iterator<Item = Path<'a>> + Clone, stroke: &Stroke) {
        let (mut words, is_dashed) = (stroke_style(stroke), stroke.is_dashed());
        let is_once = stroke.color.0[3] < 255 && paths.clone().flat_map(|path| path.points).nth(2).is_some();
        if is_once {
            words[style::FLAGS] |= style::ONCE;
            words[style::FIRST] = (self.written + self.open.words.len()) as u32;
        }
        for Path { points, distances, is_ring } in paths {
            let segments = points.len() - 1;
            for (start, end) in (0..segments).step_by(PIECE).map(|start| (start, segments.min(start + PIECE))) {
                self.make_room();
                if is_dashed {
                    words[style::DASHES] = self.dashes(stroke);
                }
                let before = start.checked_sub(1).or(is_ring.then_some(segments - 1));
                let after = (end < segments).then_some(end + 1).or(is_ring.then_some(1));
                let stride = 2 + usize::from(is_dashed);
                let first = (self.data.len() + stride * usize::from(before.is_some())) as u32 | self.style(words);
                for index in before.into_iter().chain(start..=end).chain(after) {
                    self.data.extend(points[index].as_uvec2().to_array());
                    self.data.extend(is_dashed.then(|| distances[index].to_bits()));
                }
                let primitive = |index: usize| {
                    (first + ((index - start) * stride) as u32)
                        | (u32::from(index > 0 || is_ring) * block::HAS_PREVIOUS)
                        | (u32::from(index + 1 < segments || is_ring) * block::HAS_NEXT)
                };
                self.add_piece(shape, bounds_of(points[start..=end].iter().copied()), (start..end).map(primitive));
                self.unfringed.extend(self.open.pieces.last().filter(|_| is_once).cloned());
            }
        }
        self.add_fringes();
    }
}
