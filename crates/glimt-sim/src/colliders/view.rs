//! The colliders as one effect sees them in one step.

use std::sync::{Arc, PoisonError, RwLock, RwLockReadGuard};

use glam::{DMat3, DVec3, Mat3, Vec3};
use glimt_spatial::{Bounds, BoxIndex};
use slotmap::SecondaryMap;

use super::body::Body;
use super::{ColliderId, ColliderSet};
use crate::Pose;

/// A box is grown by this share of its coordinates, which is well above their rounding.
pub(super) const SLACK: f32 = 1e-5;

/// An origin and unit axes.
#[derive(Clone, Copy, Debug)]
pub(super) struct Stance {
    pub origin: DVec3,
    pub axes: Mat3,
}

impl Stance {
    fn new(pose: &Pose) -> Self {
        Self { origin: pose.position, axes: DMat3::from_quat(pose.rotation.as_dquat().normalize()).as_mat3() }
    }

    /// A point of the world on its axes.
    #[inline(always)]
    pub fn local(&self, point: DVec3) -> Vec3 {
        self.axes.transpose_mul_vec3((point - self.origin).as_vec3())
    }
}

#[derive(Debug)]
pub(super) struct Placed {
    pub body: Body,
    /// At the start and the end of the step.
    pub stances: [Stance; 2],
    pub moves: bool,
    pub scale: f32,
    /// Roughly its radius.
    pub extent: f32,
}

impl Placed {
    /// Round all that it passes through in the step, as seen from `anchor`.
    fn bounds(&self, anchor: DVec3) -> Bounds {
        let [low, high] = self.body.baked.index.bounds().map(|corner| corner * self.scale);
        let [before, now] = self.stances.map(|Stance { origin, axes }| {
            let centre = (origin - anchor).as_vec3() + axes * ((low + high) * 0.5);
            let half = if self.body.is_ball() { Vec3::splat(self.scale) } else { axes.abs() * ((high - low) * 0.5) };
            [centre - half, centre + half]
        });
        let [low, high] = [before[0].min(now[0]), before[1].max(now[1])];
        // A corner that turns leaves the straight line between its two places.
        let turn = self.stances[1].axes - self.stances[0].axes;
        let bulge =
            (turn.x_axis.length_squared() + turn.y_axis.length_squared() + turn.z_axis.length_squared()) * self.extent;
        let slack = (low.abs().max(high.abs()).element_sum() + self.extent + 1.0) * SLACK + bulge;
        [low - slack, high + slack]
    }
}

#[derive(Debug, Default)]
pub(super) struct Layer {
    pub planes: Vec<Placed>,
    /// The rest, with their boxes as seen from the anchor.
    pub bounded: Vec<Placed>,
    pub boxes: Vec<Bounds>,
    pub index: BoxIndex,
    pub anchor: DVec3,
}

impl Layer {
    pub fn fill<'a>(&mut self, bodies: impl Iterator<Item = (&'a Body, [Pose; 2])>) {
        self.planes.clear();
        self.bounded.clear();
        for (body, poses) in bodies {
            let ([low, high], scale) = (body.baked.index.bounds(), poses[1].scale);
            let extent = if body.is_plane() { 0.0 } else { low.abs().max(high.abs()).element_sum() * scale };
            let placed = Placed {
                body: body.clone(),
                stances: poses.each_ref().map(Stance::new),
                moves: poses[0] != poses[1],
                scale,
                extent,
            };
            if body.is_plane() { self.planes.push(placed) } else { self.bounded.push(placed) }
        }
        self.anchor = self.bounded.get(self.bounded.len() / 2).map_or(DVec3::ZERO, |middle| middle.stances[1].origin);
        self.boxes.clear();
        self.boxes.extend(self.bounded.iter().map(|placed| placed.bounds(self.anchor)));
        self.index.build(&self.boxes);
    }
}

pub(crate) type SavedView = SecondaryMap<ColliderId, Pose>;

#[derive(Debug, Default)]
pub(super) struct View {
    pub resting: Arc<Layer>,
    pub moving: Layer,
    /// What each instance's particles are relative to, by its row.
    pub origins: Vec<DVec3>,
    /// Where the moving ones were at the end of the last step.
    stepped: SavedView,
    /// The set's revision, once all of those have come to rest.
    settled_at: Option<u64>,
}

impl View {
    pub fn layers(&self) -> [&Layer; 2] {
        [&self.resting, &self.moving]
    }
}

/// An effect's runtime writes it between steps, and its programs read it.
#[derive(Clone, Debug, Default)]
pub(crate) struct SharedView(Arc<RwLock<View>>);

impl SharedView {
    pub(super) fn read(&self) -> RwLockReadGuard<'_, View> {
        self.0.read().unwrap_or_else(PoisonError::into_inner)
    }

    /// Forgets the last step, after a time without any.
    pub fn restart(&self) {
        self.0.write().unwrap_or_else(PoisonError::into_inner).stepped.clear();
    }

    pub fn save(&self, saved: &mut SavedView) {
        saved.clone_from(&self.read().stepped);
    }

    pub fn restore(&self, saved: &SavedView) {
        self.0.write().unwrap_or_else(PoisonError::into_inner).stepped.clone_from(saved);
    }

    /// Takes the colliders on to the end of a step, which is `share` of the way through the host's frame. Without one they
    /// stand where the host last put them, for this step only.
    pub fn step(&self, set: &ColliderSet, share: Option<f64>, origins: impl Iterator<Item = DVec3>) {
        let view = &mut *self.0.write().unwrap_or_else(PoisonError::into_inner);
        view.origins.clear();
        view.origins.extend(origins);
        set.resting.iter().for_each(|resting| view.resting.clone_from(resting));
        if view.settled_at == Some(set.revision) {
            return;
        }
        let mut is_settled = share.is_some();
        view.moving.fill(set.moving.iter().map(|&id| {
            let (entry, [from, goal]) = (&set.entries[id], set.entries[id].framed);
            let Some(share) = share else { return (&entry.body, [goal; 2]) };
            let now = from.towards(&goal, share);
            let before = view.stepped.insert(id, now).unwrap_or(from);
            is_settled &= [before, now] == [goal; 2];
            (&entry.body, [before, now])
        }));
        view.settled_at = is_settled.then_some(set.revision);
    }
}
