//! Groups that move with their instance. Their particles are stored like any others, and taken along before each step, so
//! that all else can treat them alike.

use glimt_doc::Error;
use glimt_kernel::{Column, Vec3, trace};

use super::blueprint::{Blocks, Lowering};
use super::frame::Frame;
use super::layout::uniform;
use super::particle::Particle;

impl Particle<'_> {
    /// Takes it from the pose in one uniform to that in another, and returns what does the same to a point.
    pub(super) fn carry(&mut self, from: usize, to: usize) -> impl Fn(Vec3) -> Vec3 + use<> {
        let (from, to) = (Frame::pose(from), Frame::pose(to));
        let axes = Frame::at(to.origin).axes.map(|axis| to.vector(from.local_vector(axis)));
        let change = Frame { axes, ..Frame::at(to.origin) };
        let point = move |point| change.unscaled_point(point - from.origin);
        (self.position, self.velocity) = (point(self.position), change.direction(self.velocity));
        self.turn_trail(&change);
        point
    }
}

impl Lowering<'_> {
    /// Each local group, and the program that takes it to its instance's pose.
    pub(super) fn carriers(&mut self) -> Result<Vec<(usize, usize)>, Error> {
        let effect = self.effect;
        let carrier = |group| {
            let (graph, ()) = trace(|| {
                let mut particle = Particle::load(self.scope(group, false), group, Column::State);
                _ = particle.carry(uniform::CARRIED_POSE, uniform::POSE);
                particle.store();
            });
            Ok((group, self.add_other(group, Blocks::Pages(group), graph)?))
        };
        (0..effect.groups.len()).filter(|&group| effect.groups[group].local).map(carrier).collect()
    }
}
