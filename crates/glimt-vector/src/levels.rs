//! Builds a chunk at each level of detail.

use std::ops::Range;

use glam::IVec2;
use rustc_hash::FxHashMap;

use crate::block::bounds_of;
use crate::chunk::is_usable;
use crate::fill::Filler;
use crate::simplify::{ALWAYS, magnitude, weigh};
use crate::writer::{Path, Writer, stroke_style};
use crate::{Cap, Grid, Level, Shape};

/// No level is made from one with fewer points than this, which costs next to nothing to draw.
const FEWEST_POINTS: usize = 256;

/// The paths of shapes on a grid.
#[derive(Default)]
struct Outlines {
    points: Vec<IVec2>,
    distances: Vec<f32>,
    /// The points of each path, and whether it is a ring.
    paths: Vec<(Range<usize>, bool)>,
}

struct Source<'a> {
    shape: &'a Shape,
    paths: Range<usize>,
    bounds: [IVec2; 2],
    /// At this error it can stand for others like it in the same place.
    speck_from: u8,
}

impl Outlines {
    fn add(&mut self, run: &[[f64; 2]], is_closed: bool, grid: Grid) {
        let (start, mut distance) = (self.points.len(), 0.0);
        for point in run.iter().chain(run.first().filter(|_| is_closed)).map(|&point| grid.snap(point)) {
            let step = self.points[start..].last().map(|last| (point - *last).as_dvec2().length() * grid.unit);
            if step != Some(0.0) {
                distance += step.unwrap_or(0.0);
                self.points.push(point);
                self.distances.push(distance as f32);
            }
        }
        let own = &self.points[start..];
        let is_ring = own.len() > 2 && own.first() == own.last();
        if let [dot] = *own {
            self.points.push(dot);
            self.distances.push(0.0);
        }
        self.paths.push((start..self.points.len(), is_ring));
    }

    fn paths(&self, range: Range<usize>) -> impl Iterator<Item = Path<'_>> + Clone {
        self.paths[range].iter().map(|(own, is_ring)| Path {
            points: &self.points[own.clone()],
            distances: &self.distances[own.clone()],
            is_ring: *is_ring,
        })
    }

    /// Becomes the points of some of another's paths that are `kept`.
    fn take(&mut self, all: &Self, paths: Range<usize>, kept: impl Fn(usize) -> bool) {
        self.points.clear();
        self.distances.clear();
        self.paths.clear();
        for (own, is_ring) in &all.paths[paths] {
            let start = self.points.len();
            for index in own.clone().filter(|&index| kept(index)) {
                self.points.push(all.points[index]);
                self.distances.push(all.distances[index]);
            }
            self.paths.push((start..self.points.len(), *is_ring));
        }
    }

    fn area(&self, paths: Range<usize>) -> f64 {
        let of = |Path { points, .. }: Path| {
            let spoke = |point: IVec2| (point - points[0]).as_dvec2();
            points.windows(2).map(|edge| spoke(edge[0]).perp_dot(spoke(edge[1]))).sum::<f64>() * 0.5
        };
        self.paths(paths).map(of).sum::<f64>().abs()
    }
}

/// For each shape no larger than the error: nothing if a later one that looks the same is in its cell, and otherwise the
/// area that all of them fill.
fn merge_specks(sources: &[Source], outlines: &Outlines, error: u8) -> FxHashMap<usize, Option<f64>> {
    let (mut last, mut specks) = (FxHashMap::default(), FxHashMap::default());
    for (index, source) in sources.iter().enumerate().filter(|(_, source)| source.speck_from <= error) {
        let look = (source.shape.fill.map(|fill| fill.color.0), source.shape.pen().map(stroke_style));
        let earlier = last.insert((source.bounds[0] >> i32::from(error), look), index);
        let area = earlier.and_then(|earlier| specks.insert(earlier, None)).flatten().unwrap_or(0.0);
        specks.insert(index, Some(area + outlines.area(source.paths.clone())));
    }
    specks
}

fn sources<'a>(shapes: &'a [Shape], grid: Grid, outlines: &mut Outlines) -> Vec<Source<'a>> {
    let source = |shape: &'a Shape| {
        let (first_path, first_point) = (outlines.paths.len(), outlines.points.len());
        let runs = shape.paths().flat_map(|path| path.split(|point| !is_usable(point))).filter(|run| !run.is_empty());
        runs.for_each(|run| outlines.add(run, shape.closed || shape.pen().is_none(), grid));
        let bounds = bounds_of(outlines.points[first_point..].iter().copied());
        // Such strokes cover the same pixels, be there one or many.
        let merges = shape
            .pen()
            .is_none_or(|pen| pen.color.0[3] == 255 && (pen.cap != Cap::Butt || shape.closed) && !pen.is_dashed());
        let size = bounds[1].as_dvec2().distance(bounds[0].as_dvec2());
        Source {
            shape,
            paths: first_path..outlines.paths.len(),
            bounds,
            speck_from: if merges { magnitude(size) } else { ALWAYS },
        }
    };
    shapes.iter().map(source).collect()
}

/// Each level has at most half the points of the last, so all together take at most twice the memory of the first.
pub(crate) fn build(shapes: &[Shape], grid: Grid) -> Vec<Level> {
    let (mut all, mut weights, mut spans) = (Outlines::default(), Vec::new(), Vec::new());
    let sources = sources(shapes, grid, &mut all);
    all.paths(0..all.paths.len()).for_each(|path| weigh(path.points, path.is_ring, &mut weights, &mut spans));
    let mut counts = [0; ALWAYS as usize + 1];
    weights.iter().for_each(|&weight| counts[usize::from(weight)] += 1);

    let (mut writer, mut filler, mut own) = (Writer::default(), Filler::default(), Outlines::default());
    let mut level = |error: Option<u8>, specks: &FxHashMap<usize, Option<f64>>| {
        let (mut lacks_fill, cell) = (false, error.map_or(0.0, |error| f64::from(1u32 << error)));
        for (index, Source { shape, paths, bounds, .. }) in sources.iter().enumerate() {
            let speck = specks.get(&index).copied();
            if speck == Some(None) {
                continue;
            }
            own.take(&all, paths.clone(), |point| Some(weights[point]) > error);
            let paths = own.paths(0..own.paths.len());
            if let Some(fill) = shape.fill.filter(|fill| fill.color.0[3] > 0) {
                let square = speck.flatten().map(|area| {
                    let (half, middle) = ((area.sqrt().min(cell) * 0.5) as i32, (bounds[0] + bounds[1]) / 2);
                    [[[-1, -1], [1, -1], [-1, 1], [1, 1]].map(|corner| middle + IVec2::from(corner) * half)]
                });
                let rings = paths.clone().map(|path| &path.points[usize::from(path.is_ring)..]);
                match square.as_ref().map(|square| &square[..]).or_else(|| filler.fill(rings, fill.rule)) {
                    Some(quads) => writer.fill(index as u32, quads, fill.color),
                    None => lacks_fill = true,
                }
            }
            if let Some(pen) = shape.pen().filter(|pen| pen.color.0[3] > 0 && pen.width > 0.0) {
                writer.stroke(index as u32, paths, pen);
            }
        }
        Level { error: cell * grid.unit, blocks: writer.finish(), lacks_fill }
    };

    let (mut levels, mut last) = (vec![level(None, &FxHashMap::default())], weights.len());
    for error in 0..ALWAYS - 1 {
        if last < FEWEST_POINTS {
            break;
        }
        let specks = merge_specks(&sources, &all, error);
        let merged = specks
            .iter()
            .filter(|speck| speck.1.is_none())
            .flat_map(|speck| &all.paths[sources[*speck.0].paths.clone()]);
        let dropped = merged.flat_map(|path| &weights[path.0.clone()]).filter(|&&weight| weight > error).count();
        let points = counts[usize::from(error) + 1..].iter().sum::<usize>() - dropped;
        if 2 * points <= last {
            levels.push(level(Some(error), &specks));
            last = points;
        }
    }
    levels
}
