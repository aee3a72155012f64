//! Fits the maps of a sun to a view.
//!
//! Each is round a sphere, whose radius is a rung of a fixed ladder and whose middle is a whole number of texels from the
//! world's origin. So the texels stay where they are in the world as the camera moves and turns, and nothing shimmers.

use glam::{DVec3, Vec2, Vec3};

use crate::camera::axes_along;
use crate::view::{Bounds, View, extent};

pub(crate) const MOST_CASCADES: usize = 6;

/// A sphere fills this share of its map. Beyond it, a map fades into the next.
const FILLED: f32 = 0.88;

/// The depths between which a view may see a box.
fn depths_seen(view: &View, bounds @ [low, high]: Bounds) -> [f32; 2] {
    let ([near, far], reach) = (extent(bounds, view.ahead()), view.half_view().length());
    if !view.is_orthographic() {
        return [near.max(Vec3::ZERO.clamp(low, high).length() / reach.hypot(1.0)), far];
    }
    let (a, b) = ((low - reach) / view.ahead(), (high + reach) / view.ahead());
    [near.max(a.min(b).max_element()).max(0.0), far.min(a.max(b).min_element())]
}

fn next_rung(length: f32, rungs_per_doubling: f32) -> f32 {
    ((length.max(1e-12).log2() * rungs_per_doubling).ceil() / rungs_per_doubling).exp2()
}

/// The depth of the middle, and the radius, of spheres that together hold a view between two depths.
fn spheres(view: &View, [near, far]: [f32; 2]) -> Vec<(f32, f32)> {
    let reach = view.half_view().length();
    if view.is_orthographic() {
        let count = ((far - near) / (2.0 * reach)).ceil().clamp(1.0, 4.0);
        let half = (far - near) / count / 2.0;
        return (0..count as u32)
            .map(|slab| (near + half * (2 * slab + 1) as f32, next_rung(reach.hypot(half), 2.0)))
            .collect();
    }
    // Each reaches twice as far as the last. Where those are too many, the ones far from the camera's target go first.
    let last = next_rung(far, 1.0);
    let first = next_rung(1.5 * near, 1.0).clamp(last / 1024.0, last);
    let mut ends: Vec<_> =
        std::iter::successors(Some(first), |end| Some(end * 2.0)).take_while(|&end| end <= last).take(11).collect();
    while ends.len() > MOST_CASCADES {
        let loss = |&index: &usize| {
            (ends[index + 1] / ends[index - 1]).log2() / (1.0 + 0.4 * (ends[index] / view.distance()).log2().abs())
        };
        ends.remove((1..ends.len() - 1).min_by(|a, b| loss(a).total_cmp(&loss(b))).unwrap_or(0));
    }
    let middle = (0.5 + 0.5 * reach * reach).min(1.0);
    ends.into_iter().map(|end| (end * middle, end * reach.hypot(1.0 - middle))).collect()
}

/// From the finest. `receivers` are those that the view sees.
pub(crate) fn fit(
    (view, eye): (&View, DVec3),
    direction: DVec3,
    (casters, receivers): (Bounds, &[Bounds]),
    size: u32,
) -> Vec<View> {
    let depths = receivers.iter().map(|&bounds| depths_seen(view, bounds)).filter(|[near, far]| near <= far);
    let Some(depths) = depths.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]) else { return Vec::new() };
    let axes @ [right, up, ahead] = axes_along(direction, DVec3::Y);
    let [nearest, farthest] = extent(casters, ahead.as_vec3());
    let whole =
        [right, up].map(|axis| extent(casters, axis.as_vec3())).into_iter().map(|[low, high]| (high - low) / 2.0);
    let whole = next_rung(whole.fold(0.0, f32::max), 4.0);

    let map = |middle: Vec3, radius: f32| {
        let (half, margin) = (radius / FILLED, 0.01 * (farthest - nearest + radius));
        let (texel, in_world) = (2.0 * f64::from(half) / f64::from(size), eye + middle.as_dvec3());
        // A veil's texels are four of a map's.
        let snapped =
            |axis: DVec3| axis * ((in_world.dot(axis) / (4.0 * texel)).round() * (4.0 * texel) - eye.dot(axis));
        let mut map = View::new(axes, Vec2::splat(half), [size; 2]);
        (map.origin, map.near, map.range) =
            ((snapped(right) + snapped(up)).as_vec3().into(), nearest - margin, farthest - nearest + 2.0 * margin);
        map
    };
    let (spheres, mut maps) = (spheres(view, depths), Vec::new());
    for (depth, radius) in spheres {
        // No shadow falls outside the casters as the sun sees them.
        if radius >= whole {
            maps.push(map((casters[0] + casters[1]) * 0.5, whole));
            break;
        }
        maps.push(map(view.ahead() * depth, radius));
    }
    maps
}
