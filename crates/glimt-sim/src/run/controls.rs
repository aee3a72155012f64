//! Runs an effect's controllers, and works out the fields that they drive.

use std::cell::Cell;

use glam::DVec3;

use super::clock;
use super::runtime::Runtime;
use super::worker::Crew;
use crate::lower::layout::uniform;
use crate::lower::tables::Field;

impl Runtime {
    /// Runs the stages for the rows that are due. Between steps, controllers keep nothing.
    fn run_stages(&mut self, crew: &mut Crew, is_step: bool) {
        let (machine, len) = (&mut crew.first().machine, self.compiled.plan.tables.uniforms.len());
        let elapsed = if is_step { clock::seconds(self.compiled.step_ticks) as f32 } else { 0.0 };
        let uniforms = Cell::from_mut(&mut self.uniforms[..]).as_slice_of_cells();
        let word = |row: u32, slot: usize| &uniforms[row as usize * len + slot];
        self.due.iter().for_each(|&row| word(row, uniform::ELAPSED).set(elapsed.to_bits()));
        for stage in &self.compiled.stages {
            let store = |row: u32, index: usize, new: u32| {
                let is_output = index < stage.outputs;
                let has_changed = (is_step || is_output) && word(row, stage.slots[index]).replace(new) != new;
                if has_changed && is_output && stage.is_read {
                    let instance = &mut self.instances[row as usize];
                    instance.tuned = true;
                    self.stale_rows.extend((!std::mem::replace(&mut instance.stale, true)).then_some(row));
                }
            };
            machine.hoist(&stage.program, &self.due, |row, slot| word(row, slot).get(), store);
        }
    }

    /// Gives the rows that are due their time and their driven values, for the end of the step that begins.
    pub fn run_controls(&mut self, crew: &mut Crew, viewer: Option<DVec3>) {
        let words = &self.compiled.plan.tables.vocabulary;
        let (reads_time, reads_viewer) = (words.reads_time, words.reads_viewer);
        for index in (0..self.due.len()).filter(|_| reads_time || reads_viewer) {
            let (row, instance) = (self.due[index], &self.instances[self.due[index] as usize]);
            let distance =
                viewer.filter(|_| reads_viewer).map_or(0.0, |viewer| viewer.distance(instance.stepped[1].position));
            let seconds = if reads_time { clock::seconds(instance.ticks) } else { 0.0 };
            for (slot, value) in [(uniform::TIME, seconds), (uniform::VIEWER_DISTANCE, distance.min(1e15))] {
                if self.uniforms_of(row)[slot] != (value as f32).to_bits() {
                    self.uniforms_mut(row)[slot] = (value as f32).to_bits();
                }
            }
        }
        if !self.compiled.stages.is_empty() {
            self.run_stages(crew, true);
        }
    }

    /// Gives new instances the values that they start from. What a host sets before the first step is where things start.
    pub fn settle_controls(&mut self, crew: &mut Crew) {
        if !self.stale_rows.iter().any(|&row| self.instances[row as usize].unsettled) {
            return;
        }
        self.due.clear();
        self.due
            .extend(self.stale_rows.iter().filter(|&&row| std::mem::take(&mut self.instances[row as usize].unsettled)));
        self.run_stages(crew, false);
        while let Some(row) = self.due.pop() {
            self.settle_moves(row);
        }
    }

    /// Ends the moves that have been made by setting or driving fields.
    pub fn settle_moves(&mut self, row: u32) {
        self.instances[row as usize].tuned = false;
        for index in 0..self.compiled.plan.tables.earlier.len() {
            let (Field { slot, len }, earlier) = self.compiled.plan.tables.earlier[index];
            if self.uniforms_of(row)[slot..][..len] != self.uniforms_of(row)[earlier..][..len] {
                self.uniforms_mut(row).copy_within(slot..slot + len, earlier);
            }
        }
    }
}
