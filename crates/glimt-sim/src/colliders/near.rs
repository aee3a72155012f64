//! The quick test: which particles of a block come near any collider at all.

use glam::{DVec3, Vec3};
use glimt_kernel::Simd;
use glimt_spatial::{Bounds, BoxSearch};

use super::view::{Layer, Placed, SLACK};

/// With no more colliders than this near a block, testing each against all its particles beats a search for each.
const FEW: usize = 24;

/// Particles are tested in runs of this many, whose boxes stay in the first cache.
const RUN: usize = 128;

/// The legs of some particles of one instance, as columns.
#[derive(Clone, Copy)]
pub(super) struct Legs<'a> {
    pub origin: DVec3,
    pub from: [&'a [f32]; 3],
    pub to: [&'a [f32]; 3],
    pub radius: &'a [f32],
}

// These give what the processor's own instructions do, so that loops of them are vectorised.
#[inline(always)]
fn least(a: f32, b: f32) -> f32 {
    if a < b { a } else { b }
}

#[inline(always)]
fn most(a: f32, b: f32) -> f32 {
    if a > b { a } else { b }
}

#[inline(always)]
fn mask(is_set: bool) -> u32 {
    u32::from(is_set).wrapping_neg()
}

/// The box round a leg along one axis, given where the particles' origin is from the layer's anchor.
#[inline(always)]
fn span(from: f32, to: f32, radius: f32, offset: f32) -> [f32; 2] {
    let reach = radius + (from.abs() + to.abs() + offset.abs()) * SLACK;
    [least(from, to) + offset - reach, most(from, to) + offset + reach]
}

/// The same on all three.
#[inline(always)]
pub(super) fn bounds(layer: &Layer, origin: DVec3, [from, to]: [Vec3; 2], radius: f32) -> Bounds {
    let offset = (origin - layer.anchor).as_vec3();
    let [x, y, z] = [
        span(from.x, to.x, radius, offset.x),
        span(from.y, to.y, radius, offset.y),
        span(from.z, to.z, radius, offset.z),
    ];
    [Vec3::new(x[0], y[0], z[0]), Vec3::new(x[1], y[1], z[1])]
}

impl Legs<'_> {
    /// Sets the mask of each that is near a collider of a layer.
    #[inline(always)]
    pub fn mark<S: Simd>(&self, simd: S, search: &mut BoxSearch, layer: &Layer, masks: &mut [u32]) {
        layer.planes.iter().for_each(
            #[inline(always)]
            |plane| self.mark_plane(plane, masks),
        );
        if !layer.bounded.is_empty() {
            for (run, masks) in masks.chunks_mut(RUN).enumerate() {
                self.mark_boxes(simd, search, layer, (run * RUN, masks));
            }
        }
    }

    #[inline(always)]
    fn mark_plane(&self, plane: &Placed, masks: &mut [u32]) {
        let len = masks.len();
        let [before, now] = plane.stances.map(|stance| (stance.axes.y_axis, (self.origin - stance.origin).as_vec3()));
        let (heights, size) = ([before.0.dot(before.1), now.0.dot(now.1)], now.1.abs().element_sum() + 1.0);
        let ([x, y, z], [to_x, to_y, to_z]) =
            (self.from.map(|column| &column[..len]), self.to.map(|column| &column[..len]));
        for (index, (near, radius)) in masks.iter_mut().zip(&self.radius[..len]).enumerate() {
            let (from, to) =
                (Vec3::new(x[index], y[index], z[index]), Vec3::new(to_x[index], to_y[index], to_z[index]));
            let reach = radius + (from.abs().element_sum() + size) * SLACK;
            let (start, end) = (from.dot(before.0) + heights[0], to.dot(now.0) + heights[1]);
            // A leg that starts the step is measured from where the plane was, and any other from where it is.
            let later = from.dot(now.0) + heights[1];
            *near |= mask((least(least(start, later), end) < reach) & (most(most(start, later), end) > -reach));
        }
    }

    #[inline(always)]
    fn mark_boxes<S: Simd>(&self, simd: S, search: &mut BoxSearch, layer: &Layer, (first, masks): (usize, &mut [u32])) {
        let (len, offset) = (masks.len().min(RUN), (self.origin - layer.anchor).as_vec3());
        let (mut low, mut high) = ([[f32::INFINITY; RUN]; 3], [[f32::NEG_INFINITY; RUN]; 3]);
        let mut whole = [Vec3::ZERO; 2];
        for axis in 0..3 {
            let [from, to, radius] =
                [self.from[axis], self.to[axis], self.radius].map(|column| &column[first..][..len]);
            for index in 0..len {
                [low[axis][index], high[axis][index]] = span(from[index], to[index], radius[index], offset[axis]);
            }
            (whole[0][axis], whole[1][axis]) =
                (fold(&low[axis], f32::INFINITY, least), fold(&high[axis], f32::NEG_INFINITY, most));
        }
        let (mut few, mut count) = ([0; FEW + 1], 0);
        search.overlapping(simd, &layer.index, whole, |collider| {
            (few[count], count) = (collider, count + 1);
            count <= FEW
        });
        if count > FEW {
            for (index, near) in masks.iter_mut().enumerate() {
                let own = [&low, &high].map(|corner| Vec3::new(corner[0][index], corner[1][index], corner[2][index]));
                search.overlapping(simd, &layer.index, own, |_| {
                    *near = u32::MAX;
                    false
                });
            }
            return;
        }
        for &collider in &few[..count] {
            let [from, to] = layer.boxes[collider];
            for (index, near) in masks[..len].iter_mut().enumerate() {
                let overlaps = |axis: usize| (low[axis][index] <= to[axis]) & (from[axis] <= high[axis][index]);
                *near |= mask(overlaps(0) & overlaps(1) & overlaps(2));
            }
        }
    }
}

/// `pick` gets each value first, so that it passes over NaN.
#[inline(always)]
fn fold(values: &[f32; RUN], start: f32, pick: impl Fn(f32, f32) -> f32) -> f32 {
    let mut lanes = [start; 8];
    for values in values.as_chunks::<8>().0 {
        (0..8).for_each(|lane| lanes[lane] = pick(values[lane], lanes[lane]));
    }
    lanes.into_iter().fold(start, pick)
}
