//! Replaces an effect under its running instances.

use glimt_doc::path;

use super::clock;
use super::compiled::Compiled;
use super::instance::{HostBurst, Instance};
use super::remote::Remote;
use super::runtime::Runtime;
use crate::effect::Group;
use crate::lower::birth::FOREVER;
use crate::lower::blueprint::Plan;
use crate::lower::bodies::System;
use crate::lower::layout::{column, uniform};
use crate::lower::particle::first_value;

/// The row that each instance had, and the one that it gets.
type Rows = [[u32; 2]];

/// A group is known by its name. One that has only been renamed is known by its place.
pub(super) fn same_group(before: &Plan, now: &Plan, index: usize) -> Option<usize> {
    let is_renamed = || {
        let (old, new) = (&before.effect.groups[index], now.effect.groups.get(index)?);
        (!before.salts.contains(&now.salts[index]) && *new == Group { name: new.name.clone(), ..old.clone() })
            .then_some(index)
    };
    now.salts.iter().position(|&salt| salt == before.salts[index]).or_else(is_renamed)
}

impl Runtime {
    /// The same instances under another version of the effect. Groups, emitters and fields are matched by
    /// name, or by their order where they have none.
    pub fn reloaded(&self, compiled: (Compiled, Option<Remote>)) -> Self {
        let mut new = Self::new(compiled);
        (new.revision, new.started) = (self.revision + 1, self.started);
        new.remainder = self.remainder.min(new.compiled.step_ticks - 1);
        let rows: Vec<_> = self.instances.iter().map(|_| [new.add_row(); 2]).collect();
        new.free_rows.extend(&self.free_rows);
        new.adopt(self, &rows);
        new
    }

    /// Moves one instance here from another effect in the same way, and returns its new row.
    pub fn take_over(&mut self, old: &mut Self, old_row: u32) -> u32 {
        let was_idle = self.is_idle();
        let row = self.start(old.instances[old_row as usize].framed[1], 0);
        if was_idle {
            self.remainder = old.remainder.min(self.compiled.step_ticks - 1);
        }
        old.fetch(&[old_row]);
        self.adopt(old, &[[old_row, row]]);
        old.remove(old_row);
        row
    }

    /// Copies instances, each from its row in `old` to an empty one here.
    fn adopt(&mut self, old: &Self, rows: &Rows) {
        for &[from, to] in rows {
            let before = &old.instances[from as usize];
            let instance = Instance { remainder: before.remainder.min(self.compiled.step_ticks - 1), ..before.clone() };
            self.reset_row(to, instance, old.uniforms_of(from)[uniform::SEED]);
            self.uniforms_mut(to)[uniform::TIME] = (clock::seconds(before.ticks) as f32).to_bits();
            for (name, &slot) in &old.compiled.plan.tables.kept {
                if let Some(&same) = self.compiled.plan.tables.kept.get(name) {
                    self.uniforms_mut(to)[same] = old.uniforms_of(from)[slot];
                }
            }
        }
        self.keep_tuning(old, rows);
        self.keep_emitters(old, rows);
        self.keep_contacts(old, rows);
        for index in 0..old.groups.len() {
            if let Some(same) = same_group(&old.compiled.plan, &self.compiled.plan, index) {
                self.keep_particles(same, (old, index), rows);
            }
        }
        rows.iter().for_each(|&[_, row]| self.send(row));
    }

    fn keep_tuning(&mut self, old: &Self, rows: &Rows) {
        let plan = &old.compiled.plan;
        for (path, field) in &plan.tables.fields {
            let slots = field.slot..field.slot + field.len;
            let is_tuned =
                |[row, _]: &&[u32; 2]| old.uniforms_of(*row)[slots.clone()] != plan.tables.uniforms[slots.clone()];
            for &[from, row] in rows.iter().filter(is_tuned) {
                let path = path::with_indices(&self.compiled.plan.document, &path::with_names(&plan.document, path));
                if let Some(&same) = self.compiled.plan.tables.fields.get(&path).filter(|same| same.len == field.len) {
                    self.uniforms_mut(row)[same.slot..][..same.len]
                        .copy_from_slice(&old.uniforms_of(from)[slots.clone()]);
                }
            }
        }
    }

    fn keep_emitters(&mut self, old: &Self, rows: &Rows) {
        let (before, now) = (&old.compiled.plan.emitters, &self.compiled.plan.emitters);
        let same = |index: usize| now.iter().position(|plan| plan.site.salt == before[index].site.salt);
        for (index, same) in (0..before.len()).filter_map(|index| Some((index, same(index)?))) {
            for &[from, to] in rows {
                self.schedules[to as usize * now.len() + same] = old.schedules[from as usize * before.len() + index];
            }
        }
        let moved = |burst: &HostBurst| {
            let row = rows[rows.binary_search_by_key(&burst.row, |rows| rows[0]).ok()?][1];
            Some(HostBurst { row, emitter: same(burst.emitter)?, ..*burst })
        };
        self.host_bursts.extend(old.host_bursts.iter().filter_map(moved));
        self.host_bursts.sort_by_key(|burst| burst.row);

        let (before, now) = (&old.compiled.plan.tables.links, &self.compiled.plan.tables.links);
        for (link, queue) in before.iter().zip(&old.queues) {
            if let Some(same) =
                now.iter().position(|other| (other.site.salt, other.width) == (link.site.salt, link.width))
            {
                rows.iter().for_each(|&[from, to]| self.queues[same].push(to, &queue.words[queue.span(from)]));
            }
        }
    }

    /// A pile would sag for a moment without the loads on its springs.
    fn keep_contacts(&mut self, old: &Self, rows: &Rows) {
        let (before, now) = (&old.compiled.plan, &self.compiled.plan);
        let key = |plan: &Plan, system: &System| plan.salts[system.members[0].load.group];
        for (index, (system, memories)) in now.meetings.systems.iter().zip(&mut self.contacts).enumerate() {
            if let Some(same) = before.meetings.systems.iter().position(|other| key(before, other) == key(now, system))
            {
                rows.iter().for_each(|&[from, to]| memories[to as usize].copy_from(&old.contacts[same][from as usize]));
                if let Some((own, old)) = self.remote.as_mut().zip(old.remote.as_ref()) {
                    own.contacts.extend(
                        rows.iter()
                            .filter_map(|&[from, to]| Some(((to, index), old.contacts.get(&(from, same))?.clone()))),
                    );
                }
            }
        }
    }

    fn keep_particles(&mut self, group: usize, (old, old_group): (&Self, usize), rows: &Rows) {
        let (names, old_names) =
            (&self.compiled.plan.tables.columns[group], &old.compiled.plan.tables.columns[old_group]);
        let (state, old_state) = (&mut self.groups[group], &old.groups[old_group]);
        let (settings, old_settings) =
            (&self.compiled.plan.effect.groups[group], &old.compiled.plan.effect.groups[old_group]);
        let (layout, old_stride) = (state.pool.layout, old_state.pool.layout.stride);
        let lifetime = if settings.immortal { FOREVER } else { settings.lifetime.ends()[1] };
        let mut block = vec![0; names.len() * old_stride];

        for &[from, row] in rows {
            let (population, before) = (&mut state.populations[row as usize], &old_state.populations[from as usize]);
            state.particles += before.len(&old_state.pool);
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
    }
}
