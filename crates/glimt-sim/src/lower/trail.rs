//! Where a particle has been. That is in its own columns, so it can never join another's trail. Each place is kept as the
//! way from there to the next newer, which no shift of an origin changes.

use glimt_kernel::{Float, Type, Vec3};

use super::frame::Frame;
use super::particle::Particle;
use crate::effect::Form;

/// The age of the newest place.
const SINCE: &str = "trail age";

fn names(leg: usize) -> [String; 3] {
    ["x", "y", "z"].map(|axis| format!("trail {axis} {leg}"))
}

impl Particle<'_> {
    /// The way from each place to the next, from the newest, and the seconds between places.
    fn legs(&self) -> (Vec<Vec3>, f32) {
        let effect = self.scope.effect;
        let (count, steps) = effect.groups[self.group].renderer.trail.sampling(effect.steps_per_second);
        let leg = |leg| names(leg).map(|name| Float(self.word(&name, Type::Float))).into();
        ((0..count).map(leg).collect(), (steps / effect.steps_per_second) as f32)
    }

    fn set_leg(&mut self, index: usize, leg: Vec3) {
        names(index).iter().zip(leg.to_array()).for_each(|(name, part)| self.set_word(name, part.0));
    }

    pub(super) fn turn_trail(&mut self, by: &Frame) {
        if self.scope.effect.groups[self.group].renderer.form == Form::Trail {
            self.legs().0.into_iter().enumerate().for_each(|(index, leg)| self.set_leg(index, by.direction(leg)));
        }
    }

    /// Notes the step that it has just taken. A place is that at the start of a step, since drawing goes back so far.
    pub(super) fn extend_trail(&mut self) {
        if self.scope.effect.groups[self.group].renderer.form != Form::Trail {
            return;
        }
        let ((legs, interval), since) = (self.legs(), Float(self.word(SINCE, Type::Float)));
        let (is_due, nothing) = (since.gt(interval - 0.5 * self.scope.step()), Vec3::from([0.0; 3]));
        for (index, &leg) in legs.iter().enumerate() {
            let leg = match index {
                0 => is_due.select(nothing, leg) + (self.position - self.start),
                _ => is_due.select(legs[index - 1], leg),
            };
            self.set_leg(index, leg);
        }
        self.set_word(SINCE, (is_due.select(0.0.into(), since) + self.dt).0);
    }

    /// The points of its trail as seen from it, each with its share of the way to the end. It has been taken back `dt`
    /// seconds from `stored`.
    pub(super) fn trail(&self, stored: Vec3) -> Vec<(Vec3, Float)> {
        let (legs, interval) = self.legs();
        let duration = self.scope.effect.groups[self.group].renderer.trail.duration;
        let since = (Float(self.word(SINCE, Type::Float)) - self.dt).max(0.0);
        let (mut place, mut last) = (stored - self.position, (Vec3::from([0.0; 3]), Float::from(0.0)));
        let point = |(index, leg): (usize, Vec3)| {
            place = place - leg;
            let age = (since + interval * index as f32).min(self.age);
            let share = age.le(duration).select(1.0.into(), (duration - last.1) / (age - last.1).max(1e-9));
            last = (last.0 + (place - last.0) * share, age.min(duration));
            (last.0, last.1 / duration)
        };
        legs.into_iter().enumerate().map(point).collect()
    }
}
