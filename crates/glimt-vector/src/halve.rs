//! Cuts a large polygon in two. A sweep takes time for each edge that it is crossing, so two halves are quicker than the whole.

use glam::IVec2;

/// A cut must leave each half with no more than this share of the points, or cuts would multiply those.
const MOST_KEPT: f64 = 0.65;

pub(crate) type Rings = Vec<Vec<IVec2>>;

/// The part on one side of a line across an axis. Every point there is gone round as often as before.
fn clip(ring: &[IVec2], (axis, at): (usize, i32), side: i32) -> Vec<IVec2> {
    let (mut kept, depth) = (Vec::<IVec2>::new(), |point: IVec2| (point[axis] - at) * side);
    for (&from, &to) in ring.iter().zip(ring.iter().cycle().skip(1)) {
        let crossing = (depth(from).signum() * depth(to).signum() < 0).then(|| {
            let share = f64::from(at - from[axis]) / f64::from(to[axis] - from[axis]);
            let mut point = from.as_dvec2().lerp(to.as_dvec2(), share).round().as_ivec2();
            point[axis] = at;
            point
        });
        for point in (depth(from) >= 0).then_some(from).into_iter().chain(crossing) {
            // Along the cut, only the ends of a run matter.
            if kept.last_chunk().is_some_and(|&[a, b]| [a, b, point].map(depth) == [0; 3]) {
                kept.pop();
            }
            kept.push(point);
        }
    }
    kept
}

/// Along whichever axis adds fewer points, unless that would gain little.
pub(crate) fn halve(rings: &[&[IVec2]]) -> Option<[Rings; 2]> {
    let mut points: Vec<_> = rings.concat();
    let (count, size) = (points.len(), |half: &Rings| half.iter().map(Vec::len).sum::<usize>());
    let cuts = [0, 1].map(|axis| {
        let at = points.select_nth_unstable_by_key(count / 2, |point| point[axis]).1[axis];
        [-1, 1]
            .map(|side| rings.iter().map(|ring| clip(ring, (axis, at), side)).filter(|ring| ring.len() > 2).collect())
    });
    let best = cuts.into_iter().min_by_key(|[a, b]| size(a).max(size(b)))?;
    best.iter().all(|half| size(half) as f64 <= MOST_KEPT * count as f64).then_some(best)
}
