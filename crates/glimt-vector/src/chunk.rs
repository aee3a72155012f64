//! Shapes that follow each other, and are built, uploaded and culled together.

use std::sync::OnceLock;
use std::sync::atomic::{AtomicU64, Ordering};

use glam::{DVec2, IVec2};

use crate::block::Block;
use crate::{Shape, Stroke, Units, levels};

/// Points are no farther than this from the middle of their grid, so that their differences from an anchor fit.
const GRID_RADIUS: f64 = (1 << 29) as f64;

/// A coordinate beyond this counts as not finite.
pub(crate) const FARTHEST: f64 = 1e18;

pub(crate) fn is_usable(point: &[f64; 2]) -> bool {
    point.iter().all(|part| part.abs() < FARTHEST)
}

/// Whole numbers in place of coordinates. Their differences are exact, so nothing jitters however far it is from the
/// origin.
#[derive(Clone, Copy, Debug)]
pub struct Grid {
    /// Where 0 is in the layer.
    pub origin: DVec2,
    /// How far apart its points are.
    pub unit: f64,
}

impl Grid {
    pub(crate) fn over([low, high]: [DVec2; 2]) -> Self {
        let half = ((high - low) * 0.5).max_element();
        Self { origin: (low + high) * 0.5, unit: if half > 1e-30 { half } else { 1.0 } / GRID_RADIUS }
    }

    /// The nearest whole number to one that is small enough, in a form that is vectorised.
    #[inline(always)]
    pub(crate) fn round(number: f64) -> i32 {
        (number + (3u64 << 51) as f64).to_bits() as i32
    }

    pub(crate) fn snap(&self, point: [f64; 2]) -> IVec2 {
        ((DVec2::from(point) - self.origin) / self.unit).to_array().map(Self::round).into()
    }

    /// The same for any point, or the nearest that is not too far out to take differences from.
    pub fn anchor(&self, point: DVec2) -> IVec2 {
        ((point - self.origin) / self.unit).clamp(DVec2::splat(-GRID_RADIUS), DVec2::splat(GRID_RADIUS)).as_ivec2()
    }

    /// Where one of its points is in the layer.
    pub fn place(&self, point: IVec2) -> DVec2 {
        self.origin + point.as_dvec2() * self.unit
    }
}

/// A chunk at one level of detail.
#[derive(Clone, Debug, Default)]
pub struct Level {
    /// How far its lines may be from the true ones.
    pub error: f64,
    /// In paint order.
    pub blocks: Vec<Block>,
    /// A fill crosses itself too often, and is left out.
    pub lacks_fill: bool,
}

#[derive(Clone, Debug)]
pub(crate) enum Content {
    Shapes(Vec<Shape>),
    /// They are kept only in the block of its one level.
    Segments(Stroke),
}

/// See the [crate](crate).
#[derive(Clone, Debug)]
pub struct Chunk {
    id: u64,
    pub(crate) content: Content,
    /// Its shapes and their points.
    pub(crate) len: usize,
    pub(crate) points: usize,
    pub(crate) bounds: [DVec2; 2],
    /// In pixels and in metres.
    pub(crate) reach: [f64; 2],
    pub(crate) levels: OnceLock<Vec<Level>>,
}

fn new_id() -> u64 {
    static NEXT: AtomicU64 = AtomicU64::new(0);
    NEXT.fetch_add(1, Ordering::Relaxed)
}

impl Chunk {
    pub(crate) fn new(content: Content) -> Self {
        let bounds = [DVec2::INFINITY, DVec2::NEG_INFINITY];
        Self { id: new_id(), content, len: 0, points: 0, bounds, reach: [0.0; 2], levels: OnceLock::new() }
    }

    pub(crate) fn reach_with(&mut self, stroke: &Stroke) {
        let reach = &mut self.reach[usize::from(stroke.units == Units::Metres)];
        *reach = reach.max(stroke.reach());
    }

    /// It must be one of shapes.
    pub(crate) fn push(&mut self, shape: Shape) {
        for &point in shape.paths().flatten().filter(|point| is_usable(point)) {
            self.bounds = [self.bounds[0].min(point.into()), self.bounds[1].max(point.into())];
        }
        shape.pen().into_iter().for_each(|stroke| self.reach_with(stroke));
        (self.len, self.points) = (self.len + 1, self.points + weight(&shape));
        (self.id, self.levels) = (new_id(), OnceLock::new());
        let Content::Shapes(shapes) = &mut self.content else { unreachable!("segments are added all at once") };
        shapes.push(shape);
    }

    pub(crate) fn shape(&self, index: usize) -> Shape {
        match &self.content {
            Content::Shapes(shapes) => shapes[index].clone(),
            Content::Segments(stroke) => {
                let block = &self.levels()[0].blocks[0];
                Shape::line(
                    [0, 1].map(|end| self.grid().place(block.point(block.words[index], end)).into()),
                    stroke.clone(),
                )
            }
        }
    }

    pub(crate) fn into_shapes(self) -> Vec<Shape> {
        match self.content {
            Content::Shapes(shapes) => shapes,
            Content::Segments(_) => (0..self.len).map(|index| self.shape(index)).collect(),
        }
    }

    /// No chunk with other content has the same.
    pub fn id(&self) -> u64 {
        self.id
    }

    /// The box round its points, if it has any.
    pub fn bounds(&self) -> Option<[DVec2; 2]> {
        self.bounds[0].cmple(self.bounds[1]).all().then_some(self.bounds)
    }

    /// How far its strokes reach beyond those: the ones in pixels, and the ones in metres.
    pub fn reach(&self) -> [f64; 2] {
        self.reach
    }

    /// That of its blocks.
    pub fn grid(&self) -> Grid {
        Grid::over(self.bounds().unwrap_or_default())
    }

    /// From the exact one to the coarsest. They are built on first use.
    pub fn levels(&self) -> &[Level] {
        self.levels.get_or_init(|| match &self.content {
            Content::Shapes(shapes) => levels::build(shapes, self.grid()),
            Content::Segments(_) => unreachable!("those come with theirs"),
        })
    }
}

/// How much of a chunk a shape takes.
pub(crate) fn weight(shape: &Shape) -> usize {
    shape.paths().map(<[_]>::len).sum::<usize>().max(1)
}
