//! The workloads: ordinary effects, scaled to a count.

use anyhow::Result;
use clap::ValueEnum;
use glimt::Registry;
use glimt::effect::Effect;

/// Particles in each instance of the swarm.
const SWARM_MEMBER: usize = 200;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub enum Workload {
    /// Gravity, drag and a floor, with colour and scale over life
    Fountain,
    /// The same fountain, imported from a SPARK file
    FountainSpark,
    /// Many instances of the fountain, with 200 particles each
    Swarm,
    /// A SPARK file whose shells spawn particles as they are born and as they die
    Firework,
}

impl Workload {
    pub fn name(self) -> String {
        self.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
    }

    /// The counts that it is run at when no workload is named. The first is its default.
    pub fn counts(self) -> &'static [usize] {
        match self {
            Self::Fountain => &[100_000, 1_000_000],
            Self::FountainSpark => &[100_000],
            Self::Swarm => &[1000 * SWARM_MEMBER],
            Self::Firework => &[500_000],
        }
    }

    /// The effect and the number of its instances that together keep about `count` particles alive.
    pub fn build(self, count: usize) -> Result<(Effect, usize)> {
        let (text, particles_in_file) = match self {
            Self::Fountain | Self::Swarm => (include_str!("effects/fountain.jsonc"), 100_000.0),
            Self::FountainSpark => (include_str!("effects/fountain.xml"), 100_000.0),
            Self::Firework => (include_str!("effects/firework.xml"), 700.0),
        };
        let instances = if self == Self::Swarm { count.div_ceil(SWARM_MEMBER) } else { 1 };
        let factor = count as f64 / instances as f64 / particles_in_file;
        let mut effect = glimt::parse(text.as_bytes(), &Registry::default())?.effect;
        for group in &mut effect.groups {
            group.capacity = (f64::from(group.capacity) * factor).ceil() as u32;
            group.emitters.iter_mut().for_each(|emitter| emitter.flow *= factor as f32);
        }
        Ok((effect, instances))
    }
}
