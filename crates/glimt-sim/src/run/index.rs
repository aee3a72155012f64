//! Hosts' questions about where particles are.

use glam::{DVec3, Vec3};
use glimt_kernel::Isa;
use glimt_spatial::{Records, SphereIndex};

use super::handles::InstanceId;
use super::records::Programs;
use super::world::World;

/// A particle that a query found.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Found {
    /// Its id.
    pub id: u64,
    /// Its centre, in the world.
    pub position: DVec3,
    /// How far its centre is from the point, or how far along the ray it is met.
    pub distance: f32,
}

/// The particles of one group in an octree, as they were when [`World::index`] last filled it. Keep it from frame to
/// frame, so that its memory is reused. Any number of threads can query it at once.
#[derive(Debug)]
pub struct ParticleIndex {
    isa: Isa,
    origin: DVec3,
    spheres: Records,
    ids: Vec<u64>,
    tree: SphereIndex,
}

impl Default for ParticleIndex {
    fn default() -> Self {
        let (spheres, ids, tree) = Default::default();
        Self { isa: Isa::best(), origin: DVec3::ZERO, spheres, ids, tree }
    }
}

impl ParticleIndex {
    /// How many particles it has.
    pub fn len(&self) -> usize {
        self.ids.len()
    }

    /// Whether it has none.
    pub fn is_empty(&self) -> bool {
        self.ids.is_empty()
    }

    fn found(&self, index: u32, distance: f32) -> Found {
        let position = self.origin + self.spheres.row(index as usize)[0].vector().as_dvec3();
        Found { id: self.ids[index as usize], position, distance }
    }

    /// Nothing for a point that is not finite, or if there is nothing to find.
    fn local(&self, point: DVec3) -> Option<Vec3> {
        Some((point - self.origin).as_vec3()).filter(|point| point.is_finite() && !self.is_empty())
    }

    /// Overwrites `found` with the particles whose centres are within `radius` of a point, in no particular order.
    pub fn within(&self, point: DVec3, radius: f32, found: &mut Vec<Found>) {
        found.clear();
        if let Some(point) = self.local(point).filter(|_| radius >= 0.0) {
            self.tree.within(self.isa, point, radius, |index, square| found.push(self.found(index, square.sqrt())));
        }
    }

    /// Overwrites `found` with the `count` particles whose centres are nearest to a point, from the nearest.
    pub fn nearest(&self, point: DVec3, count: usize, found: &mut Vec<Found>) {
        found.clear();
        if let Some(point) = self.local(point) {
            let entries = (|index, square| self.found(index, square), |found: &Found| found.distance);
            self.tree.nearest(self.isa, (point, count), found, entries);
            found.iter_mut().for_each(|found| found.distance = found.distance.sqrt());
        }
    }

    /// The first particle that a ray meets within `length`. Each is a ball of its collision radius, or else of the
    /// radius that it is drawn with.
    pub fn ray(&self, start: DVec3, direction: Vec3, length: f32) -> Option<Found> {
        let (start, direction) = (self.local(start).filter(|_| length >= 0.0)?, direction.try_normalize()?);
        self.tree.ray(self.isa, start, direction, length).map(|(index, distance)| self.found(index, distance))
    }
}

impl World {
    /// Fills `index` with the particles of an instance's group. Any group can be queried, whatever its modifiers.
    pub fn index(&mut self, instance: InstanceId, group: usize, index: &mut ParticleIndex) {
        index.ids.clear();
        index
            .ids
            .extend(self.chunks(instance, group).flat_map(|chunk| (0..chunk.len()).map(move |index| chunk.id(index))));
        let Some(&(effect, row)) = self.instances.get(instance).filter(|_| !index.is_empty()) else { return };
        let runtime = &mut self.effects[effect];
        runtime.hoist(&mut self.crew);
        let (programs, team) =
            (Programs { compiled: &runtime.compiled, hoisted: &runtime.hoisted, row }, self.crew.team());
        let load = &runtime.compiled.plan.meetings.spheres[group];
        programs.load(&self.crew, runtime.readable(), ([load].into_iter(), 1), &mut index.spheres);
        index.tree.build(team, &index.spheres);
        (index.isa, index.origin) = (team.isa, runtime.instances[row as usize].origin - self.shift);
    }

    /// Overwrites `cells` with the least and greatest corners of the occupied cells of every spatial index that
    /// modifiers keep, for drawing.
    pub fn cells(&mut self, cells: &mut Vec<[DVec3; 2]>) {
        let mut own = Vec::new();
        cells.clear();
        for &(effect, row) in self.instances.values() {
            let runtime = &mut self.effects[effect];
            runtime.with_particles(|runtime| runtime.outline(&mut self.crew, row, &mut own));
            let origin = runtime.instances[row as usize].origin - self.shift;
            cells.extend(own.drain(..).map(|corners| corners.map(|corner| origin + corner.as_dvec3())));
        }
    }
}
