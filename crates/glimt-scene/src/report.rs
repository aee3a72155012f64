//! What a scene has, and what it costs to run.

use std::collections::{BTreeMap, VecDeque};
use std::time::Duration;

use glimt_doc::Id;
use glimt_sim::effect::Effect;
use glimt_sim::{EffectId, InstanceId, World};
use serde::Serialize;

use crate::Scene;
use crate::format::Node;
use crate::graph::own_fields;

/// Costs are counted in frames of this many a second.
const FRAME_RATE: usize = 60;

/// What one group of one effect has cost, in all its instances.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct GroupCost {
    /// The effect's file.
    pub effect: String,
    /// The group's index there.
    pub group: usize,
    /// Its name.
    pub name: String,
    /// How many instances have it.
    pub instances: usize,
    /// The most particles that those may hold together.
    pub capacity: u64,
    /// How many are alive now.
    #[serde(skip)]
    pub alive: usize,
    /// The most that were alive at the end of a frame.
    pub peak: usize,
    /// Births.
    pub born: u64,
    /// Births that found it full.
    pub dropped: u64,
    /// The mean time for each 1/60 s.
    pub ms: f64,
    /// The most bytes that held its particles.
    pub peak_bytes: usize,
}

/// What a run has cost.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Cost {
    /// How long it was.
    pub seconds: f64,
    /// The most particles that were alive at the end of a frame.
    pub peak: usize,
    /// Births that found their group full.
    pub dropped: u64,
    /// The mean time for each 1/60 s.
    pub ms: f64,
    /// The same over the busiest second.
    pub busiest_ms: f64,
    /// The most bytes that held particles.
    pub peak_bytes: usize,
    /// By file, and then in order.
    pub groups: Vec<GroupCost>,
}

/// What a scene has.
#[derive(Clone, Debug, Default, PartialEq, Serialize)]
pub struct Contents {
    /// Nodes.
    pub nodes: usize,
    /// The most nodes from the top to any.
    pub depth: usize,
    /// Nodes with meshes.
    pub meshes: usize,
    /// The triangles of those, as often as they are used.
    pub triangles: usize,
    /// Nodes with lights.
    pub lights: usize,
    /// Nodes with cameras.
    pub cameras: usize,
    /// Nodes with effects.
    pub effects: usize,
    /// Nodes with colliders.
    pub colliders: usize,
    /// Nodes with lines.
    pub vector_layers: usize,
    /// How many nodes have each component.
    pub components: BTreeMap<String, usize>,
}

/// The time since the first call. The browser has no clock that a library could read.
fn now() -> Duration {
    static START: std::sync::OnceLock<std::time::Instant> = std::sync::OnceLock::new();
    if cfg!(target_family = "wasm") { Duration::ZERO } else { START.get_or_init(std::time::Instant::now).elapsed() }
}

/// About how many seconds an effect takes to be at its fullest: its last first burst, and then each group's life in turn.
pub fn settling_time(effect: &Effect) -> f64 {
    let emitters = effect.groups.iter().flat_map(|group| &group.emitters);
    let last_burst =
        |emitter: &glimt_sim::effect::Emitter| emitter.bursts.iter().map(|burst| burst.time).fold(0.0, f64::max);
    let start = emitters.map(|emitter| emitter.delay + last_burst(emitter)).fold(0.0, f64::max);
    let lives = effect.groups.iter().map(|group| {
        let flows = group.emitters.iter().filter(|emitter| emitter.flow > 0.0);
        let filling = flows.map(|emitter| {
            f64::from(emitter.tank.map_or(group.capacity, |tank| tank.ends()[1].min(group.capacity)))
                / f64::from(emitter.flow)
        });
        if group.immortal {
            filling.fold(0.0, f64::max)
        } else {
            group.lifetime.values().iter().copied().fold(0.0, f32::max).into()
        }
    });
    (start + lives.sum::<f64>() + 1.0).ceil().clamp(2.0, 60.0)
}

/// Counts what the effects cost that a scene had when it was made.
pub struct Meter {
    cost: Cost,
    /// Each instance, and the row of each of its groups.
    instances: Vec<(InstanceId, Vec<usize>)>,
    /// What each row's groups had taken at the start.
    spent: BTreeMap<(EffectId, usize), (usize, Duration)>,
}

impl Meter {
    fn new<'a>(world: &World, instances: impl Iterator<Item = (&'a str, InstanceId)>) -> Self {
        let (mut meter, mut rows) =
            (Self { cost: Cost::default(), instances: Vec::new(), spent: BTreeMap::new() }, BTreeMap::new());
        for (file, instance) in instances {
            let Some((id, effect)) = world.effect_of(instance).and_then(|id| Some((id, world.effect(id)?))) else {
                continue;
            };
            let row_of = |(group, own): (usize, &glimt_sim::effect::Group)| {
                let row = *rows.entry((file, group)).or_insert_with(|| {
                    meter.cost.groups.push(GroupCost {
                        effect: file.into(),
                        group,
                        name: own.name.clone(),
                        ..GroupCost::default()
                    });
                    meter.cost.groups.len() - 1
                });
                meter.cost.groups[row].instances += 1;
                meter.cost.groups[row].capacity += u64::from(own.capacity);
                meter.spent.insert((id, group), (row, world.time_spent(id, group).unwrap_or_default()));
                row
            };
            let own = effect.groups.iter().enumerate().map(row_of).collect();
            meter.instances.push((instance, own));
        }
        meter
    }

    /// Counts what is alive now.
    fn read(&mut self, world: &World) {
        let mut sums = vec![(0, 0); self.cost.groups.len()];
        self.cost.groups.iter_mut().for_each(|group| (group.born, group.dropped) = (0, 0));
        for (instance, rows) in &self.instances {
            for (stats, &row) in
                rows.iter().enumerate().filter_map(|(group, row)| Some((world.stats(*instance, group)?, row)))
            {
                sums[row] = (sums[row].0 + stats.alive, sums[row].1 + stats.bytes);
                self.cost.groups[row].born += stats.born;
                self.cost.groups[row].dropped += stats.dropped;
            }
        }
        for (group, &(alive, bytes)) in self.cost.groups.iter_mut().zip(&sums) {
            group.alive = alive;
            (group.peak, group.peak_bytes) = (group.peak.max(alive), group.peak_bytes.max(bytes));
        }
        self.cost.peak = self.cost.peak.max(sums.iter().map(|sum| sum.0).sum());
        self.cost.peak_bytes = self.cost.peak_bytes.max(sums.iter().map(|sum| sum.1).sum());
    }

    /// Looks at a scene after some seconds of it have passed. The times are those of these seconds alone.
    pub fn look(&mut self, scene: &Scene, seconds: f64) -> &Cost {
        self.read(&scene.world);
        if seconds > 0.0 {
            self.take_times(&scene.world, seconds * FRAME_RATE as f64);
        }
        &self.cost
    }

    /// Shares the time that each group has taken since the last call among some frames.
    fn take_times(&mut self, world: &World, frames: f64) {
        self.cost.groups.iter_mut().for_each(|group| group.ms = 0.0);
        for (&(effect, group), (row, before)) in &mut self.spent {
            let now = world.time_spent(effect, group).unwrap_or(*before);
            self.cost.groups[*row].ms +=
                now.saturating_sub(std::mem::replace(before, now)).as_secs_f64() * 1e3 / frames;
        }
    }

    fn run(mut self, world: &mut World, seconds: Option<f64>, mut after_frame: impl FnMut(usize)) -> Cost {
        let effects = self.spent.keys().filter(|key| key.1 == 0).filter_map(|key| world.effect(key.0));
        let seconds = seconds.unwrap_or_else(|| effects.map(settling_time).fold(0.0, f64::max));
        let (frames, mut last_second) = (((seconds * FRAME_RATE as f64).ceil() as usize).max(1), VecDeque::new());
        let ms_each = |time: Duration, frames: usize| time.as_secs_f64() * 1e3 / frames as f64;
        world.time_groups(Some(now));
        self.read(world);
        for frame in 1..=frames {
            let start = now();
            world.advance(1.0 / FRAME_RATE as f64);
            last_second.push_front(now() - start);
            last_second.truncate(FRAME_RATE);
            self.cost.ms += ms_each(last_second[0], frames);
            if frame >= FRAME_RATE.min(frames) {
                self.cost.busiest_ms = self.cost.busiest_ms.max(ms_each(last_second.iter().sum(), last_second.len()));
            }
            self.read(world);
            after_frame(frames);
        }
        world.time_groups(None);
        self.take_times(world, frames as f64);
        self.cost.groups.sort_by(|a, b| (&a.effect, a.group).cmp(&(&b.effect, b.group)));
        Cost { seconds, dropped: self.cost.groups.iter().map(|group| group.dropped).sum(), ..self.cost }
    }
}

pub(crate) fn measure_effect((world, instance): (&mut World, InstanceId), seconds: Option<f64>) -> Cost {
    Meter::new(world, [("", instance)].into_iter()).run(world, seconds, |_| {})
}

impl Scene {
    /// Runs on for some seconds, or until its effects have been at their fullest, and counts what that costs.
    /// `after_frame` is told how many frames there are in all.
    pub fn measure(&mut self, seconds: Option<f64>, after_frame: impl FnMut(usize)) -> Cost {
        self.update();
        let cost = self.meter().run(&mut self.world, seconds, after_frame);
        self.advance(0.0);
        cost
    }

    /// Starts to time its groups, for a host that lets it run.
    pub fn meter(&mut self) -> Meter {
        self.world.time_groups(Some(now));
        Meter::new(&self.world, self.instances().map(|(_, file, instance)| (file, instance)))
    }

    /// Counts what it has.
    pub fn contents(&self) -> Contents {
        let (mut contents, mut triangles, mut waiting) = (Contents::default(), BTreeMap::new(), vec![(Id::ROOT, 0)]);
        while let Some((id, depth)) = waiting.pop() {
            waiting.extend(crate::ReadScene::children(&self.document, id).into_iter().map(|child| (child, depth + 1)));
            let Some(node): Option<Node> = own_fields(&self.document, id).filter(|_| id != Id::ROOT) else { continue };
            let Contents { nodes, meshes, lights, cameras, effects, colliders, vector_layers, .. } = &mut contents;
            let has = [
                true,
                node.mesh.is_some(),
                node.light.is_some(),
                node.camera.is_some(),
                node.effect.is_some(),
                node.collider.is_some(),
                node.vectors.is_some(),
            ];
            [nodes, meshes, lights, cameras, effects, colliders, vector_layers]
                .into_iter()
                .zip(has)
                .for_each(|(count, has)| *count += usize::from(has));
            if let Some((shape, _)) = node.mesh.and_then(|mesh| mesh.resolve(&*self.files.library).ok()) {
                contents.triangles +=
                    *triangles.entry(shape.key()).or_insert_with(|| shape.triangles().triangles().len());
            }
            node.components.into_iter().for_each(|(name, _)| *contents.components.entry(name).or_default() += 1);
            contents.depth = contents.depth.max(depth);
        }
        contents
    }
}
