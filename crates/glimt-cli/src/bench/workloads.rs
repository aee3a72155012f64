//! The workloads: ordinary effects, scaled to a count.

use anyhow::Result;
use clap::ValueEnum;
use glimt::Registry;
use glimt::effect::Effect;

use super::crowds::{self, Boxed, TERRAIN_TRIANGLES, Terrain};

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
    /// The fountain, with its gravity and drag as expressions over each particle
    FountainTyped,
    /// Curl noise, two curves, a force by an expression, and splashes at each contact
    Storm,
    /// Elastic spheres in a box
    Gas,
    /// Spheres that settle in a box
    Pile,
    /// Mutual gravity in a Plummer sphere
    Galaxy,
    /// Counts the 30 neighbours of each point, and sums their squared distances
    Neighbours,
    /// Boids, as dense as those points
    Flock,
    /// FLAME GPU's benchmark, as a pair rule
    Circles,
    /// Drops that fall on a terrain of 100,000 triangles
    Rain,
    /// Saves and restores the storm, beside a plain copy of as many bytes, and seeks in it
    Snapshot,
    /// Loads the example effects from JSONC and from SPK
    Load,
    /// World transforms of a tree, with all, 1% and none of its nodes moved
    Transforms,
    /// Transactions of one field, with 1,000 listeners on other subtrees
    Commits,
    /// Draws short segments that are replaced in every frame
    Lines,
    /// Flies over a map of long lines and polygons
    Map,
    /// Draws small additive billboards
    Sprites,
    /// Draws meshes with shadows and outlines, and tells the share of each
    Passes,
    /// Edits through a server and its log: commits a second, and the delay to a peer
    Serve,
    /// Lays out the editor's panels, while it is idle, a value is dragged and nodes are added
    Panels,
}

/// How a workload is timed.
pub struct Timing {
    pub warm_up_steps: u32,
    pub timed_steps: u32,
    /// It is run this often from the start, and the median reported.
    pub rounds: u64,
}

impl Workload {
    pub fn name(self) -> String {
        self.to_possible_value().map(|value| value.get_name().to_owned()).unwrap_or_default()
    }

    /// The counts that it is run at when no workload is named. The first is its default.
    pub fn counts(self) -> &'static [usize] {
        match self {
            Self::Fountain => &[100_000, 1_000_000],
            Self::FountainSpark | Self::FountainTyped | Self::Sprites => &[100_000],
            Self::Swarm => &[1000 * SWARM_MEMBER],
            Self::Firework | Self::Storm | Self::Snapshot => &[500_000],
            Self::Load => &[100],
            Self::Gas | Self::Pile => &[100_000, 15_000],
            Self::Galaxy | Self::Neighbours | Self::Flock | Self::Circles | Self::Rain => &[100_000],
            Self::Transforms | Self::Lines => &[1_000_000],
            Self::Map => &[5_000_000],
            Self::Passes => &[400],
            Self::Serve => &[20_000],
            Self::Panels => &[100_000, 100],
            Self::Commits => &[1_000_000, 1000],
        }
    }

    pub fn timing(self) -> Timing {
        let (warm_up_steps, timed_steps, rounds) = match self {
            Self::Gas => (120, 30, 3),
            Self::Pile => (300, 30, 1),
            Self::Galaxy => (1, 3, 3),
            Self::Neighbours | Self::Flock => (1, 10, 5),
            Self::Circles => (0, 200, 1),
            Self::Rain => (180, 30, 3),
            _ => (240, 200, 5),
        };
        Timing { warm_up_steps, timed_steps, rounds }
    }

    /// Whether its particles are on their own, so that the memory floor is a fair measure.
    pub fn has_floor(self) -> bool {
        matches!(
            self,
            Self::Fountain | Self::FountainSpark | Self::FountainTyped | Self::Swarm | Self::Firework | Self::Storm
        )
    }

    /// The effect and the number of its instances that together keep about `count` particles alive.
    pub fn build(self, count: usize) -> Result<(Effect, usize)> {
        let effect = match self {
            Self::Fountain | Self::Swarm => {
                return self.scale(include_str!("effects/fountain.jsonc"), 100_000.0, count);
            }
            Self::FountainSpark => return self.scale(include_str!("effects/fountain.xml"), 100_000.0, count),
            Self::Firework => return self.scale(include_str!("effects/firework.xml"), 700.0, count),
            Self::FountainTyped => return self.scale(include_str!("effects/fountain_typed.jsonc"), 100_000.0, count),
            Self::Storm => return self.scale(include_str!("effects/storm.jsonc"), 500_000.0, count),
            Self::Gas => Boxed::gas(count).effect(count),
            Self::Pile => Boxed::pile(count).effect(count),
            Self::Galaxy => crowds::galaxy(count),
            Self::Neighbours => crowds::neighbours(count),
            Self::Flock => crowds::flock(count),
            Self::Circles => crowds::circles(count),
            Self::Rain => Terrain::new(TERRAIN_TRIANGLES).rain(count),
            _ => anyhow::bail!("this workload has no particles to step"),
        };
        Ok((effect?, 1))
    }

    fn scale(self, text: &str, particles_in_file: f64, count: usize) -> Result<(Effect, usize)> {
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
