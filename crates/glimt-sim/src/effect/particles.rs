//! Particles that are given, not emitted.

use glimt_doc::{Error, Fault};

use super::Parameter;

/// The greatest size of any number.
const GREATEST: f32 = 1e15;

/// Defines the slices and their owned copy from one list of fields.
macro_rules! particles {
    ($($(#[$meta:meta])* $field:ident: $item:ty,)+) => {
        /// Particles as slices of one length. What is empty comes from the group, as for any birth.
        #[derive(Clone, Copy, Debug, Default, PartialEq)]
        pub struct Particles<'a> {
            $($(#[$meta])* pub $field: &'a [$item],)+
        }

        #[derive(Debug, PartialEq)]
        pub(super) struct ParticleTable {
            $($field: Vec<$item>,)+
        }

        impl ParticleTable {
            pub fn new(particles: &Particles) -> Self {
                Self { $($field: particles.$field.to_vec(),)+ }
            }

            pub fn view(&self) -> Particles<'_> {
                Particles { $($field: &self.$field,)+ }
            }
        }

        impl Particles<'_> {
            fn lengths(&self) -> impl Iterator<Item = (&'static str, usize)> {
                [$((stringify!($field), self.$field.len())),+].into_iter()
            }
        }
    };
}

particles! {
    /// In metres, placed by the group's transform and the instance's pose.
    positions: [f32; 3],
    /// In metres a second, placed likewise. Without them particles are at rest.
    velocities: [f32; 3],
    /// All different, and below 2^53. Without them particles are numbered on from the group's last.
    ids: u64,
    /// From 0 to 1, in sRGB with straight opacity.
    colors: [f32; 4],
    /// Multiply the group's radius.
    scales: f32,
    /// Their masses.
    masses: f32,
    /// In radians.
    angles: f32,
    /// Their cells of the atlas.
    frames: f32,
    /// In radians a second.
    spins: f32,
    /// Seconds since birth.
    ages: f32,
    /// The ages at which they die, unless the group is immortal.
    lifetimes: f32,
}

impl<'a> Particles<'a> {
    /// How many.
    pub fn len(&self) -> usize {
        self.positions.len()
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.positions.is_empty()
    }

    pub(crate) fn parameter(&self, parameter: Parameter) -> &'a [f32] {
        [self.scales, self.masses, self.angles, self.frames, self.spins][parameter as usize]
    }

    /// The name, the numbers and the numbers for each particle of every field but the ids.
    pub(crate) fn numbers(&self) -> [(&'static str, &'a [f32], usize); 10] {
        let [scale, mass, angle, frame, spin] =
            Parameter::ALL.map(|parameter| (parameter.name(), self.parameter(parameter), 1));
        let vectors = |name, vectors: &'a [[f32; 3]]| (name, vectors.as_flattened(), 3);
        let (position, velocity) = (vectors("position", self.positions), vectors("velocity", self.velocities));
        let color = ("colour", self.colors.as_flattened(), 4);
        [
            position,
            velocity,
            color,
            scale,
            mass,
            angle,
            frame,
            spin,
            ("age", self.ages, 1),
            ("lifetime", self.lifetimes, 1),
        ]
    }

    pub(crate) fn check(&self) -> Result<(), Error> {
        let refuse = |fault, message: String| Err(Error::new(fault, "", message));
        if let Some((name, len)) = self.lengths().find(|&(_, len)| len != 0 && len != self.len()) {
            return refuse(Fault::WrongType, format!("there are {} positions, but {len} {name}", self.len()));
        }
        for (name, numbers, each) in self.numbers() {
            let range = match name {
                "colour" => 0.0..=1.0,
                "mass" | "age" | "lifetime" => 0.0..=GREATEST,
                _ => -GREATEST..=GREATEST,
            };
            if let Some(index) = numbers.iter().position(|number| !range.contains(number)) {
                let (particle, found, (least, most)) = (index / each + 1, numbers[index], range.into_inner());
                return refuse(
                    Fault::OutOfRange,
                    format!("particle {particle} has {found} as a {name}, which must be from {least:e} to {most:e}")
                        .replace("e0", ""),
                );
            }
        }
        if let Some(id) = self.ids.iter().find(|&&id| id >= 1 << 53) {
            return refuse(Fault::OutOfRange, format!("the id {id} is not below 2^53"));
        }
        first_repeated(self.ids)
            .map_or(Ok(()), |id| refuse(Fault::Duplicate, format!("two particles have the id {id}")))
    }
}

fn first_repeated(ids: &[u64]) -> Option<u64> {
    if ids.is_sorted_by(|a, b| a < b) {
        return None;
    }
    let mut sorted = ids.to_vec();
    sorted.sort_unstable();
    sorted.windows(2).find(|pair| pair[0] == pair[1]).map(|pair| pair[0])
}
