//! Replaces an effect under its running instances.

use glimt_doc::path;

use super::compiled::Compiled;
use super::instance::HostBurst;
use super::runtime::Runtime;
use crate::lower::birth::FOREVER;
use crate::lower::blueprint::Plan;
use crate::lower::bodies::System;
use crate::lower::layout::{column, uniform};
use crate::lower::particle::first_value;

impl Runtime {
    /// The same instances under another version of the effect. Groups, emitters and fields are matched by
    /// name, or by their order where they have none.
    pub fn reloaded(&self, compiled: Compiled) -> Self {
        let mut new = Self::new(compiled);
        (new.revision, new.started) = (self.revision + 1, self.started);
        new.remainder = self.remainder.min(new.compiled.step_ticks - 1);
        for (instance, row) in self.instances.iter().zip(0..) {
            new.add_row();
            new.reset_row(row, instance.clone(), self.uniforms_of(row)[uniform::SEED]);
        }
        new.free_rows.extend(&self.free_rows);
        new.keep_tuning(self);
        (0..new.instances.len() as u32).for_each(|row| new.settle_moves(row));
        new.keep_emitters(self);
        new.keep_contacts(self);
        for (index, salt) in self.compiled.plan.salts.iter().enumerate() {
            if let Some(same) = new.compiled.plan.salts.iter().position(|other| other == salt) {
                new.keep_particles(same, self, index);
            }
        }
        new
    }

    fn keep_tuning(&mut self, old: &Self) {
        let plan = &old.compiled.plan;
        for (path, field) in &plan.tables.fields {
            let slots = field.slot..field.slot + field.len;
            let is_tuned = |row: &u32| old.uniforms_of(*row)[slots.clone()] != plan.tables.uniforms[slots.clone()];
            for row in (0..old.instances.len() as u32).filter(is_tuned) {
                let path = path::with_indices(&self.compiled.plan.document, &path::with_names(&plan.document, path));
                if let Some(&same) = self.compiled.plan.tables.fields.get(&path).filter(|same| same.len == field.len) {
                    self.uniforms_mut(row)[same.slot..][..same.len]
                        .copy_from_slice(&old.uniforms_of(row)[slots.clone()]);
                }
            }
        }
    }

    fn keep_emitters(&mut self, old: &Self) {
        let (before, now) = (&old.compiled.plan.emitters, &self.compiled.plan.emitters);
        let same = |index: usize| now.iter().position(|plan| plan.site.salt == before[index].site.salt);
        for (index, same) in (0..before.len()).filter_map(|index| Some((index, same(index)?))) {
            for row in 0..old.instances.len() {
                self.schedules[row * now.len() + same] = old.schedules[row * before.len() + index];
            }
        }
        let kept =
            old.host_bursts.iter().filter_map(|&burst| Some(HostBurst { emitter: same(burst.emitter)?, ..burst }));
        self.host_bursts.extend(kept);

        let (before, now) = (&old.compiled.plan.tables.links, &self.compiled.plan.tables.links);
        for (link, queue) in before.iter().zip(&old.queues) {
            if let Some(same) =
                now.iter().position(|other| (other.site.salt, other.width) == (link.site.salt, link.width))
            {
                for row in 0..old.instances.len() as u32 {
                    self.queues[same].push(row, &queue.words[queue.span(row)]);
                }
            }
        }
    }

    /// A pile would sag for a moment without the loads on its springs.
    fn keep_contacts(&mut self, old: &Self) {
        let (before, now) = (&old.compiled.plan, &self.compiled.plan);
        let key = |plan: &Plan, system: &System| plan.salts[system.members[0].load.group];
        for (system, memories) in now.meetings.systems.iter().zip(&mut self.contacts) {
            if let Some(same) = before.meetings.systems.iter().position(|other| key(before, other) == key(now, system))
            {
                memories.clone_from(&old.contacts[same]);
            }
        }
    }

    fn keep_particles(&mut self, group: usize, old: &Self, old_group: usize) {
        let (names, old_names) =
            (&self.compiled.plan.tables.columns[group], &old.compiled.plan.tables.columns[old_group]);
        let (state, old_state) = (&mut self.groups[group], &old.groups[old_group]);
        let (settings, old_settings) =
            (&self.compiled.plan.effect.groups[group], &old.compiled.plan.effect.groups[old_group]);
        let (layout, old_stride) = (state.pool.layout, old_state.pool.layout.stride);
        let lifetime = if settings.immortal { FOREVER } else { settings.lifetime.ends()[1] };
        let mut block = vec![0; names.len() * old_stride];

        for ((population, before), row) in state.populations.iter_mut().zip(&old_state.populations).zip(0..) {
            (population.next_id, population.born, population.dropped) = (before.next_id, before.born, before.dropped);
            for &page in &before.pages {
                for (name, to) in names.iter().zip(block.chunks_exact_mut(old_stride)) {
                    match old_names.iter().position(|old| old == name) {
                        Some(column::LIFETIME) if settings.immortal != old_settings.immortal => {
                            to.fill(lifetime.to_bits())
                        }
                        Some(index) => {
                            to.copy_from_slice(&old_state.pool.words_of(page)[index * old_stride..][..old_stride])
                        }
                        None => to.fill(first_value(name)),
                    }
                }
                let len = old_state.pool.len_of(page);
                for start in (0..len).step_by(layout.len) {
                    let page = population.add_page(&mut state.pool, row);
                    let (page, words) = state.pool.page_mut(page);
                    layout.append(words, &mut page.len, (&block, old_stride), start, layout.len.min(len - start));
                }
            }
        }
        state.particles = old_state.particles;
    }
}
