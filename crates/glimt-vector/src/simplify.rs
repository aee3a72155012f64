//! How much each point of a line matters, by Douglas and Peucker's method.

use glam::{DVec2, IVec2};

/// That of a point that is never left out.
pub(crate) const ALWAYS: u8 = 32;

/// Every point this far along is kept, which bounds the time that a zigzag or a spiral can take.
const STRETCH: usize = 512;

/// The least power of two that is at least `length`, as its exponent.
pub(crate) fn magnitude(length: f64) -> u8 {
    (length.ceil() as u64).next_power_of_two().ilog2() as u8
}

/// Gives the squared distance of a point from a segment.
pub(crate) fn distance_from([from, to]: [DVec2; 2]) -> impl Fn(DVec2) -> f64 {
    let (along, per_square) = (to - from, 1.0 / from.distance_squared(to).max(1e-300));
    move |point| (point - from - along * ((point - from).dot(along) * per_square).clamp(0.0, 1.0)).length_squared()
}

/// Adds the [`magnitude`] of the error at which each point can go. A ring has its first point again at its end, and
/// keeps four.
pub(crate) fn weigh(points: &[IVec2], is_ring: bool, weights: &mut Vec<u8>, spans: &mut Vec<(usize, usize, u8, u8)>) {
    let first = weights.len();
    weights.resize(first + points.len(), ALWAYS);
    let last = points.len().saturating_sub(1);
    let forced = if is_ring { 2 } else { 0 };
    spans.extend((0..last).step_by(STRETCH).map(|start| (start, last.min(start + STRETCH), ALWAYS, forced)));
    while let Some((start, end, most, forced)) = spans.pop() {
        if end - start < 2 {
            continue;
        }
        let (distance, middle) = (distance_from([start, end].map(|index| points[index].as_dvec2())), (start + end) / 2);
        let mut farthest = (middle, distance(points[middle].as_dvec2()));
        for (index, point) in points[..end].iter().enumerate().skip(start + 1) {
            let square = distance(point.as_dvec2());
            if square > farthest.1 {
                farthest = (index, square);
            }
        }
        let weight = if forced > 0 { ALWAYS } else { magnitude(farthest.1.sqrt()).min(most) };
        weights[first + farthest.0] = weight;
        spans.extend(
            [(start, farthest.0), (farthest.0, end)].map(|(start, end)| (start, end, weight, forced.saturating_sub(1))),
        );
    }
}
