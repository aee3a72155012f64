//! Shapes in paint order.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use glam::DVec2;
use glimt_kernel::Threads;

use crate::block::MOST_PRIMITIVES;
use crate::chunk::{Content, weight};
use crate::{Chunk, Shape, Stroke, segments};

/// A chunk is full with this many points. A larger shape has one to itself.
const CHUNK_POINTS: usize = 16_000;

/// A list of shapes in a plane, each drawn over those before it. Clones share whatever neither changes.
#[derive(Debug, Default)]
pub struct Layer {
    /// The part that is meant to be seen, such as the page of a drawing.
    pub page: Option<[DVec2; 2]>,
    chunks: Vec<Arc<Chunk>>,
    /// The memory of segments that were cleared, since those are often replaced in every frame.
    spare: Vec<Vec<u32>>,
}

impl Clone for Layer {
    fn clone(&self) -> Self {
        Self { page: self.page, chunks: self.chunks.clone(), spare: Vec::new() }
    }
}

impl Extend<Shape> for Layer {
    fn extend<I: IntoIterator<Item = Shape>>(&mut self, shapes: I) {
        shapes.into_iter().for_each(|shape| self.push(shape));
    }
}

impl FromIterator<Shape> for Layer {
    fn from_iter<I: IntoIterator<Item = Shape>>(shapes: I) -> Self {
        let mut layer = Self::default();
        layer.extend(shapes);
        layer
    }
}

impl Layer {
    /// How many shapes it has.
    pub fn len(&self) -> usize {
        self.chunks.iter().map(|chunk| chunk.len).sum()
    }

    /// Whether it has none.
    pub fn is_empty(&self) -> bool {
        self.chunks.is_empty()
    }

    /// Adds a shape on top.
    pub fn push(&mut self, shape: Shape) {
        self.push_within(shape, CHUNK_POINTS);
    }

    fn push_within(&mut self, shape: Shape, most: usize) {
        let has_room =
            |chunk: &Arc<Chunk>| matches!(chunk.content, Content::Shapes(_)) && chunk.points + weight(&shape) <= most;
        if !self.chunks.last().is_some_and(has_room) {
            self.chunks.push(Arc::new(Chunk::new(Content::Shapes(Vec::new()))));
        }
        Arc::make_mut(self.chunks.last_mut().expect("there is one")).push(shape);
    }

    /// Adds a line of two points for each. For many, it is far quicker than pushing those.
    pub fn add_segments(&mut self, ends: &[[[f64; 2]; 2]], stroke: &Stroke) {
        for ends in ends.chunks(MOST_PRIMITIVES) {
            match segments::chunk(ends, stroke, &mut self.spare) {
                Some(chunk) => self.chunks.push(Arc::new(chunk)),
                None => self.extend(ends.iter().map(|&ends| Shape::line(ends, stroke.clone()))),
            }
        }
    }

    /// Removes all shapes.
    pub fn clear(&mut self) {
        let own = self.chunks.drain(..).filter_map(Arc::into_inner);
        let levels = own
            .filter(|chunk| matches!(chunk.content, Content::Segments(_)))
            .filter_map(|chunk| chunk.levels.into_inner());
        self.spare = levels.flatten().flat_map(|level| level.blocks).map(|block| block.words).collect();
    }

    /// Each chunk with the index of its first shape.
    pub(crate) fn numbered(&self) -> impl Iterator<Item = (usize, &Chunk)> {
        self.chunks.iter().scan(0, |next, chunk| Some((std::mem::replace(next, *next + chunk.len), &**chunk)))
    }

    /// A copy of a shape.
    pub fn get(&self, index: usize) -> Option<Shape> {
        self.numbered()
            .find(|(first, chunk)| index < first + chunk.len)
            .map(|(first, chunk)| chunk.shape(index - first))
    }

    /// Replaces a shape.
    ///
    /// # Panics
    /// If there is none at that index.
    pub fn set(&mut self, index: usize, shape: Shape) {
        self.splice(index..index + 1, [shape]);
    }

    /// Replaces some shapes by any number of others. Only the chunks that they are in are built and uploaded again.
    ///
    /// # Panics
    /// If the range reaches past the last.
    pub fn splice(&mut self, range: Range<usize>, shapes: impl IntoIterator<Item = Shape>) {
        assert!(range.start <= range.end && range.end <= self.len(), "the layer has no shapes at {range:?}");
        let before = |&(first, chunk): &(usize, &Chunk)| first + chunk.len <= range.start;
        let (start, first) = self
            .numbered()
            .take_while(before)
            .fold((0, 0), |(count, _), (first, chunk)| (count + 1, first + chunk.len));
        if start == self.chunks.len() {
            return self.extend(shapes);
        }
        let end = self.numbered().take_while(|(first, _)| *first < range.end).count().max(start + 1);
        let mut own: Vec<_> =
            self.chunks.drain(start..end).flat_map(|chunk| Arc::unwrap_or_clone(chunk).into_shapes()).collect();
        own.splice(range.start - first..range.end - first, shapes);
        // A chunk may grow for a while, so that repeated insertions do not leave a trail of tiny ones.
        let points: usize = own.iter().map(weight).sum();
        let mut part = Self::default();
        own.into_iter()
            .for_each(|shape| part.push_within(shape, if points > 2 * CHUNK_POINTS { CHUNK_POINTS } else { points }));
        self.chunks.splice(start..start, part.chunks);
    }

    /// The box round its shapes, with the widths that are in metres.
    pub fn bounds(&self) -> Option<[DVec2; 2]> {
        let grown = |chunk: &Chunk| chunk.bounds().map(|[low, high]| [low - chunk.reach[1], high + chunk.reach[1]]);
        self.chunks().filter_map(grown).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])])
    }

    /// Its chunks, in paint order.
    pub fn chunks(&self) -> impl DoubleEndedIterator<Item = &Chunk> {
        self.chunks.iter().map(Arc::as_ref)
    }

    /// Builds the levels of the chunks that have none yet, on some threads.
    pub fn build(&self, threads: &dyn Threads) {
        let (waiting, next): (Vec<_>, _) =
            (self.chunks().filter(|chunk| chunk.levels.get().is_none()).collect(), AtomicUsize::new(0));
        let work = |_| {
            std::iter::from_fn(|| waiting.get(next.fetch_add(1, Ordering::Relaxed)))
                .for_each(|chunk| _ = chunk.levels())
        };
        if waiting.len() > 1 { threads.run(threads.count().clamp(1, waiting.len()), &work) } else { work(0) }
    }
}
