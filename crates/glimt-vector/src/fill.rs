//! Cuts polygons into pairs of triangles.

use glam::{DVec2, IVec2};
use lyon_tessellation::math::{Point, point};
use lyon_tessellation::path::{EndpointId, IdEvent};
use lyon_tessellation::{
    FillGeometryBuilder, FillOptions, FillTessellator, FillVertex, GeometryBuilder, GeometryBuilderError, VertexId,
};

use crate::FillRule;
use crate::block::bounds_of;
use crate::halve::halve;

/// A polygon may cross itself this often, and once more for each of its points.
const MOST_CROSSINGS: usize = 200_000;

/// A polygon with more points than this is cut up first.
const MOST_AT_ONCE: usize = 2000;

/// The tessellator gets a polygon this large, in floats. Its own points come back exact.
const SIZE: f64 = 1000.0;

/// The triangles 0, 1, 2 and 2, 1, 3.
pub(crate) type Quad = [IVec2; 4];

#[derive(Default)]
pub(crate) struct Filler {
    tessellator: FillTessellator,
    positions: Vec<Point>,
    output: Output,
}

#[derive(Default)]
struct Output {
    points: Vec<IVec2>,
    frame: (DVec2, f64),
    vertices: Vec<IVec2>,
    quads: Vec<Quad>,
    /// The last quad has only one triangle so far.
    is_open: bool,
    /// How many more crossings there may be.
    crossings: usize,
}

impl GeometryBuilder for Output {
    fn add_triangle(&mut self, a: VertexId, b: VertexId, c: VertexId) {
        let new = [a, b, c].map(|vertex| self.vertices[vertex.to_usize()]);
        if let Some(last) = self.quads.last_mut().filter(|_| self.is_open) {
            let alone = |own: &[IVec2], other: &[IVec2]| {
                let mut places = (0..3).filter(|&place| !other.contains(&own[place]));
                places.next().filter(|_| places.next().is_none())
            };
            if let Some((old, added)) = alone(&last[..3], &new).zip(alone(&new, &last[..3])) {
                (*last, self.is_open) = ([last[old], last[(old + 1) % 3], last[(old + 2) % 3], new[added]], false);
                return;
            }
        }
        self.quads.push([new[0], new[1], new[2], new[2]]);
        self.is_open = true;
    }
}

impl FillGeometryBuilder for Output {
    fn add_fill_vertex(&mut self, vertex: FillVertex) -> Result<VertexId, GeometryBuilderError> {
        if vertex.as_endpoint_id().is_none() {
            self.crossings = self.crossings.checked_sub(1).ok_or(GeometryBuilderError::TooManyVertices)?;
        }
        let crossing = || (self.frame.0 + DVec2::from(vertex.position().to_f64().to_array()) * self.frame.1).as_ivec2();
        self.vertices.push(vertex.as_endpoint_id().map_or_else(crossing, |own| self.points[own.to_usize()]));
        Ok(VertexId::from_usize(self.vertices.len() - 1))
    }
}

/// Whether a ring bends only one way, and goes round only once.
fn is_convex(ring: &[IVec2]) -> bool {
    let edge = |index: usize| (ring[(index + 1) % ring.len()] - ring[index % ring.len()]).as_i64vec2();
    let turns = (0..ring.len()).map(|index| edge(index).perp_dot(edge(index + 1)).signum());
    let rises = |index| (edge(index).y, edge(index).x) > (0, 0);
    turns.sum::<i64>().unsigned_abs() == ring.len() as u64
        && (0..ring.len()).filter(|&index| rises(index) != rises(index + 1)).count() == 2
}

impl Filler {
    /// Nothing if the rings cross too often. None has its first point again at its end.
    pub fn fill<'a>(&mut self, rings: impl Iterator<Item = &'a [IVec2]> + Clone, rule: FillRule) -> Option<&[Quad]> {
        let rings = rings.filter(|ring| ring.len() > 2);
        self.output.quads.clear();
        self.output.crossings = MOST_CROSSINGS + rings.clone().map(<[_]>::len).sum::<usize>();
        self.add(&rings.collect::<Vec<_>>(), rule).map(|()| &self.output.quads[..])
    }

    fn add(&mut self, rings: &[&[IVec2]], rule: FillRule) -> Option<()> {
        let is_large = rings.iter().map(|ring| ring.len()).sum::<usize>() > MOST_AT_ONCE;
        if let Some(halves) = is_large.then(|| halve(rings)).flatten() {
            return halves
                .into_iter()
                .try_for_each(|half| self.add(&half.iter().map(Vec::as_slice).collect::<Vec<_>>(), rule));
        }
        let (output, rings) = (&mut self.output, rings.iter().copied());
        output.points.clear();
        output.points.extend(rings.clone().flatten());
        let points = &output.points;
        if points.is_empty() || (rings.clone().count() == 1 && is_convex(points)) {
            let last = points.len().saturating_sub(1);
            let strip =
                (0..last / 2).map(|step| [step, last - step, step + 1, last - step - 1].map(|index| points[index]));
            output.quads.extend(strip);
            return Some(());
        }

        let [low, high] = bounds_of(points.iter().copied()).map(|corner| corner.as_dvec2());
        let (middle, scale) = ((low + high) * 0.5, (high - low).max_element().max(1.0) / SIZE);
        self.positions.clear();
        self.positions
            .extend(points.iter().map(|at| ((at.as_dvec2() - middle) / scale).as_vec2()).map(|at| point(at.x, at.y)));
        (output.frame, output.is_open) = ((middle, scale), false);
        output.vertices.clear();
        let mut end = 0;
        let events = rings.flat_map(|ring| {
            let (start, id) = (end, EndpointId::from_usize);
            end += ring.len();
            let lines = (start + 1..end).map(move |to| IdEvent::Line { from: id(to - 1), to: id(to) });
            let close = IdEvent::End { last: id(end - 1), first: id(start), close: true };
            [IdEvent::Begin { at: id(start) }].into_iter().chain(lines).chain([close])
        });
        let options = if rule == FillRule::EvenOdd { FillOptions::even_odd() } else { FillOptions::non_zero() };
        let positions: (&[Point], &[Point]) = (&self.positions, &[]);
        self.tessellator.tessellate_with_ids(events, &positions, None, &options.with_tolerance(1e-3), output).ok()
    }
}
