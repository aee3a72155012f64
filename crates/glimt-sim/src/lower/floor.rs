//! A group whose only obstacle is a plane, which is most groups that have one.
//!
//! A single plane can be met only once in a step, so the test is part of the instruction that moves the
//! particle, and nothing else needs to know where the step began.

use glimt_kernel::{Float, Mask, Vec3, Word, units, when};

use super::contact::Contact;
use super::motion::{Forces, Moved, Stride, stride};
use super::particle::Particle;
use super::rebound::{Bounce, Material, rebound};
use super::spawn::Event;
use super::surface::ZoneSurface;
use crate::zones::normal::{Normal, Up};
use crate::zones::plane::{Gaps, Plane, Sheet};

impl Particle<'_> {
    /// Ages and moves the particle, and bounces it off the plane. Tells whether it has expired.
    pub(super) fn move_over(&mut self, (surface, plane): (&ZoneSurface, &Plane), forces: Forces) -> (Mask, Contact) {
        let (sheet, material) = (plane.sheet(surface.sides, true), surface.finish().material(self.scope.step()));
        let (radius, by, tilted) = (self.radius(), self.stride_under(forces), sheet.may_be_tilted(self.dt));
        let (moved, from, touches) =
            advance_over_plane(self.start, self.velocity, self.age, self.lifetime, by, radius, sheet, tilted);
        let expired = self.take(moved);

        let free = (self.position, self.velocity, Contact::none(self.event_now()));
        let contact;
        (self.position, self.velocity, contact) = when(touches, free, || {
            let Bounce { position, velocity, since, arrived, speed } =
                bounce_off_plane(free.0, free.1, from, forces.acceleration, self.dt, radius, sheet, material, tilted);
            // The way back along the plane is straight. The height is the one that a contact has.
            let rough = position - velocity * since;
            let gaps = Gaps::new(sheet, from, rough.dot(sheet.normal), radius);
            let normal = sheet.normal * gaps.side.turn(1.0.into());
            let skin = normal.skin(rough, material.size);
            let event = Event { position: normal.raise(rough, skin - gaps.depth()), rest: since, normal };
            (position, velocity, Contact { mask: arrived, event, speed })
        });
        self.corner = Some(contact.event.position);
        (expired, contact)
    }
}

#[inline(always)]
fn off_plane<W: Word>(
    motion: (Vec3<W>, Vec3<W>, Vec3<W>),
    (from, radius, dt): (Float<W>, Float<W>, Float<W>),
    (sheet, material): (Sheet<W>, Material<W>),
    normal: impl Normal<W>,
) -> Bounce<W> {
    let gaps = Gaps::new(sheet, from, normal.along(motion.0), radius);
    rebound(motion, ((normal, gaps.side), gaps.depth()), dt, material)
}

units! {
    pub(crate) static UNITS;

    /// Also gives the dot product of the start with the plane's normal, and whether it meets the plane.
    fn advance_over_plane(
        position: Vec3, velocity: Vec3, age: Float, lifetime: Float;
        by: Stride, radius: Float;
        sheet: Sheet, tilted: Mask
    ) -> (Moved, Float, Mask) {
        let moved = stride(position, velocity, age, lifetime, by);
        let (from, to) = match tilted.may_be_set() {
            true => (sheet.normal_before.along(position), sheet.normal.along(moved.position)),
            false => (Up.along(position), Up.along(moved.position)),
        };
        (moved, from, sheet.stops(&Gaps::new(sheet, from, to, radius)))
    }

    fn bounce_off_plane(
        position: Vec3, velocity: Vec3, from: Float;
        acceleration: Vec3, dt: Float, radius: Float;
        sheet: Sheet, material: Material, tilted: Mask
    ) -> (Bounce) {
        let (motion, ball) = ((position, velocity, acceleration), (from, radius, dt));
        match tilted.may_be_set() {
            true => off_plane(motion, ball, (sheet, material), sheet.normal),
            false => off_plane(motion, ball, (sheet, material), Up),
        }
    }
}
