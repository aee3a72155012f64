//! Joints and their keyframes, as glTF defines them.

use glam::{Affine3A, Quat, Vec3, Vec4};
use glimt_doc::Error;

/// A node within a model.
#[derive(Clone, Copy, Debug)]
pub struct Joint {
    /// The index of the one that carries it.
    pub parent: Option<usize>,
    /// At rest.
    pub position: Vec3,
    /// At rest.
    pub rotation: Quat,
    /// At rest.
    pub scale: Vec3,
}

impl Default for Joint {
    fn default() -> Self {
        Self { parent: None, position: Vec3::ZERO, rotation: Quat::IDENTITY, scale: Vec3::ONE }
    }
}

/// An animation.
#[derive(Clone, Debug)]
pub struct Clip {
    /// It may be empty.
    pub name: String,
    /// What it moves.
    pub channels: Vec<Channel>,
}

impl Clip {
    /// The time of its last key.
    pub fn duration(&self) -> f32 {
        self.channels.iter().filter_map(|channel| channel.times.last()).fold(0.0, |most, &time| time.max(most))
    }
}

/// A field of a [`Joint`].
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[expect(missing_docs, reason = "they are named as the fields are")]
pub enum Property {
    Position,
    Rotation,
    Scale,
}

/// How a value gets from one key to the next.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Easing {
    /// At once.
    Step,
    /// Evenly.
    Linear,
    /// Along a cubic. Each key has three values: its slope before, itself, and its slope after.
    Spline,
}

/// The keys of one field of one joint.
#[derive(Clone, Debug)]
pub struct Channel {
    /// Its index.
    pub joint: usize,
    /// The field.
    pub property: Property,
    /// Between keys.
    pub easing: Easing,
    /// In rising order, in seconds.
    pub times: Vec<f32>,
    /// Quaternions, or vectors in their first three.
    pub values: Vec<Vec4>,
}

impl Channel {
    fn per_key(&self) -> usize {
        if self.easing == Easing::Spline { 3 } else { 1 }
    }

    pub(super) fn check(&self) -> Result<(), Error> {
        let is_finite =
            self.times.iter().all(|time| time.is_finite()) && self.values.iter().all(|value| value.is_finite());
        match is_finite
            && !self.times.is_empty()
            && self.times.is_sorted()
            && self.values.len() == self.times.len() * self.per_key()
        {
            true => Ok(()),
            false => Err(super::unsound("an animation needs a finite value for each of its times, and those in order")),
        }
    }

    fn at(&self, seconds: f32) -> Vec4 {
        let (next, value) = (self.times.partition_point(|&time| time <= seconds), |key| {
            self.values[key * self.per_key() + self.per_key() / 2]
        });
        if next == 0 || next == self.times.len() || self.easing == Easing::Step {
            return value(next.saturating_sub(1));
        }
        let (span, from, to) = (self.times[next] - self.times[next - 1], value(next - 1), value(next));
        let t = (seconds - self.times[next - 1]) / span;
        match (self.easing, self.property) {
            (Easing::Spline, _) => {
                let slopes = self.values[3 * next - 1] * (1.0 - t) - self.values[3 * next] * t;
                from.lerp(to, t * t * (3.0 - 2.0 * t)) + slopes * (span * t * (1.0 - t))
            }
            (_, Property::Rotation) => rotation(from).slerp(rotation(to), t).into(),
            _ => from.lerp(to, t),
        }
    }
}

fn rotation(value: Vec4) -> Quat {
    Quat::from_vec4(value.normalize_or(Vec4::W))
}

pub(super) fn pose(joints: &[Joint], moment: Option<(&Clip, f32)>, pose: &mut Vec<Affine3A>) {
    let mut joints = joints.to_vec();
    for (channel, seconds) in
        moment.iter().flat_map(|(clip, seconds)| clip.channels.iter().map(move |channel| (channel, *seconds)))
    {
        let (joint, value) = (&mut joints[channel.joint], channel.at(seconds));
        match channel.property {
            Property::Position => joint.position = value.truncate(),
            Property::Rotation => joint.rotation = Quat::from_vec4(value),
            Property::Scale => joint.scale = value.truncate(),
        }
    }
    pose.clear();
    for joint in joints {
        let own =
            Affine3A::from_scale_rotation_translation(joint.scale, rotation(joint.rotation.into()), joint.position);
        pose.push(joint.parent.map_or(own, |parent| pose[parent] * own));
    }
}
