//! A whole world at one moment, for rolling back.

use glam::DVec3;
use glimt_doc::{Error, Fault};
use slotmap::SlotMap;

use super::handles::{EffectId, InstanceId};
use super::runtime::Runtime;
use super::saved::Saved;
use super::world::World;
use crate::backend::When;
use crate::colliders::{SavedColliders, SavedView};

/// What [`World::snapshot`] fills. Keep it, so that its memory is reused.
#[derive(Debug, Default)]
pub struct Snapshot {
    effects: Vec<SavedEffect>,
    instances: SlotMap<InstanceId, (EffectId, u32)>,
    colliders: SavedColliders,
    shift: DVec3,
    viewer: Option<DVec3>,
}

#[derive(Debug, Default)]
struct SavedEffect {
    id: EffectId,
    serial: u64,
    started: u64,
    remainder: u64,
    free_rows: Vec<u32>,
    rows: Vec<Saved>,
    view: SavedView,
}

impl Snapshot {
    /// The memory that it holds.
    pub fn bytes(&self) -> usize {
        self.effects.iter().flat_map(|effect| &effect.rows).map(Saved::bytes).sum()
    }
}

impl Runtime {
    fn snapshot(&self, saved: &mut SavedEffect) {
        (saved.serial, saved.started, saved.remainder) = (self.compiled.serial, self.started, self.remainder);
        saved.free_rows.clone_from(&self.free_rows);
        saved.rows.resize_with(self.instances.len(), Saved::default);
        for ((saved, instance), row) in saved.rows.iter_mut().zip(&self.instances).zip(0..) {
            if instance.alive { self.save(row, saved) } else { saved.instance.alive = false }
        }
        self.compiled.plan.tables.colliders.iter().for_each(|view| view.save(&mut saved.view));
    }

    fn roll_back(&mut self, saved: &SavedEffect) {
        for row in 0..self.instances.len() as u32 {
            match saved.rows.get(row as usize).filter(|saved| saved.instance.alive) {
                Some(saved) => self.restore(row, saved),
                None => {
                    self.instances[row as usize].alive = false;
                    self.empty(row);
                }
            }
        }
        (self.started, self.remainder) = (saved.started, saved.remainder);
        // Rows are given out in the order that they were the first time.
        self.free_rows.clear();
        self.free_rows.extend(
            (saved.rows.len() as u32..self.instances.len() as u32).rev().chain(saved.free_rows.iter().copied()),
        );
        self.compiled.plan.tables.colliders.iter().for_each(|view| view.restore(&saved.view));
    }
}

impl World {
    /// Copies all instances and colliders into `snapshot`.
    pub fn snapshot(&self, snapshot: &mut Snapshot) {
        snapshot.effects.resize_with(self.effects.len(), SavedEffect::default);
        for (saved, (id, runtime)) in snapshot.effects.iter_mut().zip(&self.effects) {
            saved.id = id;
            runtime.snapshot(saved);
        }
        snapshot.instances.clone_from(&self.instances);
        self.colliders.save(&mut snapshot.colliders);
        (snapshot.shift, snapshot.viewer) = (self.shift, self.viewer);
    }

    /// Goes back to a snapshot of this world. The same calls then give the same bits and the same handles again.
    ///
    /// Instances and colliders that have come since are gone, and their handles must be dropped. It is an error if an effect
    /// has been reloaded or removed since, and then nothing has changed.
    pub fn restore(&mut self, snapshot: &Snapshot) -> Result<(), Error> {
        let fits = |saved: &SavedEffect| {
            self.effects.get(saved.id).is_some_and(|runtime| runtime.compiled.serial == saved.serial)
        };
        if !snapshot.effects.iter().all(fits) {
            let message = "the snapshot is of another world, or from before an effect was reloaded or removed";
            return Err(Error::new(Fault::Missing, "", message));
        }
        for (id, runtime) in &mut self.effects {
            match snapshot.effects.iter().find(|saved| saved.id == id) {
                Some(saved) => runtime.roll_back(saved),
                None => runtime.roll_back(&SavedEffect::default()),
            }
        }
        self.instances.clone_from(&snapshot.instances);
        self.colliders.restore(&snapshot.colliders);
        (self.shift, self.viewer, self.has_cold) = (snapshot.shift, snapshot.viewer, true);
        self.checkpoints.retain(|_| false);
        for runtime in self.effects.values_mut().filter(|runtime| runtime.remote.is_some()) {
            runtime.hoist(&mut self.crew);
            runtime.report(When::Later);
        }
        self.events.clear();
        self.finished.clear();
        Ok(())
    }
}
