//! Moves the spheres of one part through the substeps.

use std::ops::Range;

use glam::Vec3;
use glimt_kernel::{Simd, prefetch, with_simd};

use super::law::{self, LOOK_AHEAD, lane, one, plain};
use super::memory::{Load, Memory, Notes};
use super::springs::{Springs, Sums};
use super::{Step, Wall, record, write_probe};
use crate::quad::{Four, floats, join, read, read_vector, resize, splat, split, to_lanes, to_rows, uints, vectors};
use crate::{Quad, Records, Team};

/// A sphere that starts inside a wall comes out by this share of its radius in a step.
pub(super) const WAY_OUT: f32 = 0.02;

/// Eight spheres.
#[derive(Clone, Copy, Debug, Default)]
#[repr(align(32))]
struct Octet {
    position: [[f32; 8]; 3],
    velocity: [[f32; 8]; 3],
    acceleration: [[f32; 8]; 3],
    inverse_mass: [f32; 8],
    /// How many springs press on each.
    contacts: [f32; 8],
    /// Above 0 if any has in this step. The path of any other sphere is the caller's, bent by its impacts.
    pressed: [f32; 8],
    /// A bit for each that a wall has held up.
    rested: u8,
}

#[derive(Clone, Copy)]
pub(super) struct Sphere {
    pub position: Vec3,
    pub velocity: Vec3,
    pub inverse_mass: f32,
}

/// A wall as the substeps see it.
#[derive(Clone, Copy, Debug, Default)]
struct Plane {
    wall: Wall,
    /// Where its sphere starts.
    start: Vec3,
    /// The sphere has reached it freely, and so is left to the caller.
    passed: bool,
}

/// Spheres that are neighbours in the sorted order, and all that acts on them.
#[derive(Clone, Debug, Default)]
pub(super) struct Part {
    pub spheres: Range<usize>,
    pub springs: Springs,
    pub load: Load,
    octets: Vec<Octet>,
    sums: Sums,
    planes: Vec<Plane>,
}

impl Octet {
    #[inline(always)]
    fn write_probes<S: Simd>(&self, simd: S, step: &Step, probes: &mut [Quad]) {
        let velocity = read_vector(simd, &self.velocity);
        let softness = law::softness(read(simd, &self.inverse_mass, 0), read(simd, &self.contacts, 0));
        let ahead = to_rows(join(read_vector(simd, &self.position) + velocity * (step.h * LOOK_AHEAD), softness));
        match step.has_friction {
            true => write_pairs(probes, ahead, to_rows(join(velocity, softness))),
            false => probes.copy_from_slice(&ahead),
        }
    }
}

#[inline(always)]
fn write_pairs(to: &mut [Quad], firsts: [Quad; 8], seconds: [Quad; 8]) {
    (0..8).for_each(|lane| (to[2 * lane], to[2 * lane + 1]) = (firsts[lane], seconds[lane]));
}

impl Part {
    #[inline(always)]
    pub fn begin<S: Simd>(
        &mut self,
        simd: S,
        (step, memory): (&Step, &Memory),
        (records, order): (&Records, &[u32]),
        sorted: &mut [Quad],
        (probes, changes): (&mut [Quad], &mut [Quad]),
    ) {
        resize(&mut self.octets, self.spheres.len().div_ceil(8));
        self.sums.first_row = self.spheres.start as u32;
        self.sums.as_first.clear();
        resize(&mut self.sums.as_first, 8 * self.octets.len() + 1);
        self.sums.as_second.clear();
        resize(&mut self.sums.as_second, 8 * self.octets.len() + 1);
        self.planes.clear();
        self.planes.reserve(3 * self.spheres.len());
        let probes = probes.chunks_exact_mut(if step.has_friction { 16 } else { 8 });
        let (sorted, records) =
            (sorted.as_chunks_mut::<{ record::WIDTH }>().0, records.rows_from(0).as_chunks::<{ record::WIDTH }>().0);
        let outputs = probes.zip(changes.as_chunks_mut::<16>().0).zip(sorted.as_chunks_mut::<8>().0);
        let (inputs, mut later) = (self.spheres.clone().step_by(8).zip(order.chunks(8)), order.chunks(8).skip(4));
        for ((octet, (first, order)), ((probes, changes), rows)) in self.octets.iter_mut().zip(inputs).zip(outputs) {
            later.next().into_iter().flatten().for_each(|&index| prefetch(records, index as usize, 1));
            unrolled!(lane in [0, 1, 2, 3, 4, 5, 6, 7] { rows[lane] = records[order[lane.min(order.len() - 1)] as usize] });
            let quads = inlined!(|quad: usize| split(to_lanes(simd, rows.each_ref().map(|row| &row[quad]))));
            let ((velocity, tags), (acceleration, inverse_mass)) = (quads(record::MOTION), quads(record::PULL));
            (octet.position, octet.velocity) = (vectors(quads(record::PLACE).0), vectors(velocity));
            (octet.acceleration, octet.inverse_mass) = (vectors(acceleration), floats(inverse_mass));
            (octet.contacts, octet.pressed, octet.rested) = (memory.contacts(tags.to_bits()), [0.0; 8], 0);
            octet.write_probes(simd, step, probes);
            let unchanged = |lane| Quad([0.0, 0.0, 0.0, f32::from_bits((first + lane + 1) as u32)]);
            write_pairs(changes, std::array::from_fn(unchanged), [Quad::default(); 8]);
        }
    }

    /// Takes a wall whose sphere is named by its row.
    pub fn add_wall(&mut self, step: &Step, wall: Wall, row: &[Quad]) {
        let place = row[record::PLACE];
        let (gap, friction) = (wall.gap.max(-WAY_OUT * place.0[3]), wall.friction.max(step.kind(row).friction));
        self.planes.push(Plane { wall: Wall { gap, friction, ..wall }, start: place.vector(), passed: false });
    }

    #[inline]
    pub fn get(&self, sphere: usize) -> Sphere {
        let (octet, lane) = (&self.octets[(sphere - self.spheres.start) / 8], sphere % 8);
        let vector = |[x, y, z]: &[[f32; 8]; 3]| Vec3::new(x[lane], y[lane], z[lane]);
        Sphere {
            position: vector(&octet.position),
            velocity: vector(&octet.velocity),
            inverse_mass: octet.inverse_mass[lane],
        }
    }

    /// Returns its octet.
    #[inline]
    fn set(
        &mut self,
        step: &Step,
        sphere: usize,
        (position, velocity): (Vec3, Vec3),
        probe: &mut [Quad],
    ) -> &mut Octet {
        let (octet, lane) = (&mut self.octets[(sphere - self.spheres.start) / 8], sphere % 8);
        for axis in 0..3 {
            (octet.position[axis][lane], octet.velocity[axis][lane]) = (position[axis], velocity[axis]);
        }
        write_probe(probe, Quad::new(position + velocity * (step.h * LOOK_AHEAD), probe[0].0[3]), velocity);
        octet
    }

    /// Changes a sphere's velocity as of `since` seconds ago.
    pub fn strike(&mut self, step: &Step, sphere: usize, kick: Vec3, since: f32, probe: &mut [Quad]) {
        let Sphere { position, velocity, .. } = self.get(sphere);
        let octet = self.set(step, sphere, (position + kick * since, velocity + kick), probe);
        octet.pressed[sphere % 8] += f32::from(octet.rested >> (sphere % 8) & 1);
    }

    /// Reads the probes of all spheres, and writes the next ones of its own.
    pub fn substep(&mut self, team: Team, step: &Step, substep: u32, probes: &Records, next: &mut [Quad]) {
        let (springs, sums, probes) = (&mut self.springs, &mut self.sums, probes.rows_from(0));
        match step.has_friction {
            true => with_simd!(team.isa, simd => springs.push::<_, true>(simd, step, probes, sums)),
            false => with_simd!(team.isa, simd => springs.push::<_, false>(simd, step, probes, sums)),
        }
        with_simd!(team.isa, simd => self.integrate(simd, step, next));
        self.hold_at_walls(step, step.h * substep as f32, next);
    }

    #[inline(always)]
    fn integrate<S: Simd>(&mut self, simd: S, step: &Step, probes: &mut [Quad]) {
        let probes = probes.chunks_exact_mut(if step.has_friction { 16 } else { 8 });
        let sums = self.sums.as_first.as_chunks::<8>().0.iter().zip(self.sums.as_second.as_chunks_mut::<8>().0);
        for ((octet, (as_first, as_second)), probes) in self.octets.iter_mut().zip(sums).zip(probes) {
            prefetch(std::slice::from_ref(octet), 8, 1);
            let (given, taken) =
                (split(to_lanes(simd, as_first.each_ref())), split(to_lanes(simd, as_second.each_ref())));
            let (force, contacts) = (taken.0 - given.0, taken.1 + given.1);
            *as_second = [Quad::default(); 8];
            let acceleration = read_vector(simd, &octet.acceleration) + force * read(simd, &octet.inverse_mass, 0);
            let velocity = read_vector(simd, &octet.velocity) + acceleration * step.h;
            (octet.position, octet.velocity) =
                (vectors(read_vector(simd, &octet.position) + velocity * step.h), vectors(velocity));
            (octet.contacts, octet.pressed) = (floats(contacts), floats(read(simd, &octet.pressed, 0) + contacts));
            octet.write_probes(simd, step, probes);
        }
    }

    fn hold_at_walls(&mut self, step: &Step, now: f32, probes: &mut [Quad]) {
        let width = 1 + usize::from(step.has_friction);
        for index in 0..self.planes.len() {
            let Plane { wall, start, passed } = self.planes[index];
            let (sphere, local) = (wall.sphere as usize, wall.sphere as usize - self.spheres.start);
            let Sphere { position, velocity, inverse_mass } = self.get(sphere);
            let gap = wall.gap + (position - start - wall.velocity * now).dot(wall.normal);
            if gap >= 0.0 || passed || inverse_mass == 0.0 {
                continue;
            }
            let closing = (wall.velocity - velocity).dot(wall.normal);
            if closing > step.resting_speed && self.octets[local / 8].pressed[local % 8] == 0.0 {
                self.planes[index].passed = true;
                continue;
            }
            let rebound =
                || plain(law::rebound(lane(wall.normal), lane(velocity - wall.velocity), one(0.0), one(wall.friction)));
            let kick = if wall.friction > 0.0 && closing > 0.0 { rebound() } else { wall.normal * closing.max(0.0) };
            let position = position + kick * step.h - wall.normal * (gap + kick.dot(wall.normal) * step.h);
            self.set(step, sphere, (position, velocity + kick), &mut probes[local * width..][..width]).rested |=
                1 << (local % 8);
        }
    }

    /// Gives the spheres that were pressed their whole change, and notes what the next step needs.
    #[inline(always)]
    pub fn finish<S: Simd>(&mut self, simd: S, step: &Step, sorted: &Records, changes: &mut [Quad], notes: Notes) {
        let octets = self.octets.iter().zip(self.spheres.clone().step_by(8));
        for ((octet, first), changes) in octets.zip(changes.as_chunks_mut::<16>().0) {
            let pressed = read(simd, &octet.pressed, 0).gt(0.0);
            if !pressed.may_be_set() {
                continue;
            }
            let (start, velocity) =
                (split(sorted.read(simd, first, record::PLACE)).0, split(sorted.read(simd, first, record::MOTION)).0);
            let gain = read_vector(simd, &octet.acceleration) * step.dt;
            let shift = read_vector(simd, &octet.position) - start - (velocity + gain * step.lead) * step.dt;
            let kick = read_vector(simd, &octet.velocity) - velocity - gain;
            let struck = inlined!(|quad: usize| -> Four<S> {
                to_lanes(simd, std::array::from_fn(|lane| &changes[2 * lane + quad]))
            });
            let (shift, kick) = (pressed.select(shift, split(struck(0)).0), pressed.select(kick, split(struck(1)).0));
            let tags = (uints(simd, &[1, 2, 3, 4, 5, 6, 7, 8]) + first as u32).bits_as_float();
            write_pairs(changes, to_rows(join(shift, tags)), to_rows(join(kick, splat(simd, 0.0))));
        }
        notes
            .contacts
            .as_chunks_mut()
            .0
            .iter_mut()
            .zip(&self.octets)
            .for_each(|(noted, octet)| *noted = octet.contacts);
        let rows = (self.spheres.start, sorted.len());
        self.load = match step.has_friction {
            true => self.springs.note::<_, true>(simd, rows, notes),
            false => self.springs.note::<_, false>(simd, rows, notes),
        };
    }
}
