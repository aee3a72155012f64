//! Adds given particles to a group.

use std::collections::HashSet;

use glimt_doc::{Error, Fault};
use glimt_kernel::{Block, Uniforms};

use super::group::GroupState;
use super::handles::InstanceId;
use super::pool::STAGING_STRIDE;
use super::runtime::Runtime;
use super::worker::{Crew, Worker};
use super::world::{World, gone};
use crate::backend::When;
use crate::effect::Particles;
use crate::lower::given::{FIRST_NUMBER, GivenColumn, needed_columns};

impl Runtime {
    /// Gives a new instance the particles that its groups start with.
    pub fn give_first_particles(&mut self, crew: &mut Crew, row: u32) {
        if self.compiled.plan.effect.groups.iter().any(|group| group.particles.is_some()) {
            self.hoist(crew);
        }
        let (effect, hoisted) = (&self.compiled.plan.effect, &self.hoisted);
        for (index, group) in effect.groups.iter().enumerate() {
            if let Some(particles) = group.particles.as_ref().and_then(|name| effect.assets.particles(name)) {
                give(crew.first(), (&self.compiled, hoisted, row), (index, &mut self.groups[index]), &particles);
            }
        }
        self.send(row);
    }
}

fn give(
    Worker { machine, staging, inputs, list }: &mut Worker,
    (compiled, hoisted, row): (&super::compiled::Compiled, &[u32], u32),
    (group, state): (usize, &mut GroupState),
    particles: &Particles,
) {
    let (program, layout) = (&compiled.groups[group].given, state.pool.layout);
    let population = &mut state.populations[row as usize];
    for first in (0..particles.len()).step_by(layout.len) {
        let len = layout.len.min(particles.len() - first);
        for lane in 0..len {
            let counted = population.next_id.wrapping_add((first + lane) as u32);
            let id = particles.ids.get(first + lane).copied().unwrap_or(counted.into());
            (inputs[lane], inputs[STAGING_STRIDE + lane]) = (id as u32, (id >> 32) as u32);
        }
        let parts = particles
            .numbers()
            .into_iter()
            .flat_map(|(_, numbers, each)| (0..each).map(move |part| (numbers, each, part)));
        for (column, (numbers, each, part)) in inputs.chunks_exact_mut(STAGING_STRIDE).skip(FIRST_NUMBER).zip(parts) {
            for (word, index) in column[..len].iter_mut().zip(first..) {
                *word = numbers.get(index * each + part).copied().unwrap_or(f32::NAN).to_bits();
            }
        }
        list[0].clear();
        let uniforms = Uniforms::Shared(&hoisted[compiled.hoisted(program, row)]);
        machine.run(&program.code, uniforms, Block { inputs, ..Block::new(staging, len) }, list);
        let page = population.add_page(&mut state.pool, row);
        let (page, words) = state.pool.page_mut(page);
        layout.append(words, &mut page.len, (staging, STAGING_STRIDE), 0, len);
        layout.remove(words, &mut page.len, list[0].iter().map(|&lane| lane as usize));
    }
    let after_ids = particles.ids.iter().filter_map(|&id| u32::try_from(id + 1).ok()).max();
    population.next_id = match particles.ids {
        [] => population.next_id.wrapping_add(particles.len() as u32),
        _ => population.next_id.max(after_ids.unwrap_or(0)),
    };
    population.born += particles.len() as u64;
    state.pool.tidy(&mut population.pages);
    state.particles += particles.len();
}

impl World {
    /// Adds particles to an instance's group at once, and returns the id of the first. After an error nothing has
    /// changed.
    ///
    /// They take no birth actions. The first time that they have a colour or parameter that the group lacks, the
    /// effect is compiled again with room for it, which leaves all handles valid.
    pub fn add_particles(&mut self, instance: InstanceId, group: usize, particles: &Particles) -> Result<u64, Error> {
        let &(effect, row) = self.instances.get(instance).ok_or_else(|| gone("instance"))?;
        self.effects[effect].report(When::Now);
        let alive = self
            .stats(instance, group)
            .ok_or_else(|| Error::new(Fault::Missing, "", format!("there is no group {group}")))?
            .alive;
        particles.check()?;
        let (plan, capacity) =
            (&self.effects[effect].compiled.plan, self.effects[effect].compiled.groups[group].capacity);
        if alive + particles.len() > capacity {
            let message = format!("{} more particles do not fit beside the {alive} that are alive", particles.len());
            return Err(Error::new(Fault::TooLarge, format!("groups/{group}/capacity"), message));
        }
        if alive > 0 && !particles.ids.is_empty() {
            let given: HashSet<_> = particles.ids.iter().collect();
            let ids = self.chunks(instance, group).flat_map(|chunk| (0..chunk.len()).map(move |index| chunk.id(index)));
            if let Some(id) = { ids }.find(|id| given.contains(id)) {
                return Err(Error::new(Fault::Duplicate, "", format!("a particle with the id {id} is already alive")));
            }
        }
        let lacking = needed_columns(particles).filter(|name| plan.tables.find_column(group, name).is_none());
        let lacking: Vec<_> = lacking.map(|name| GivenColumn { group_salt: plan.salts[group], name }).collect();
        if !lacking.is_empty() {
            self.enlarge(effect, &lacking, &[])?;
        }

        let runtime = &mut self.effects[effect];
        runtime.settle_pose(&mut self.crew, row);
        let first =
            particles.ids.first().copied().unwrap_or(runtime.groups[group].populations[row as usize].next_id.into());
        give(
            self.crew.first(),
            (&runtime.compiled, &runtime.hoisted, row),
            (group, &mut runtime.groups[group]),
            particles,
        );
        runtime.send(row);
        Ok(first)
    }
}
