//! Instances that move: their origins, and the particles that go with them.

use glam::DVec3;
use glimt_kernel::Block;

use super::group::GroupState;
use super::records::Programs;
use super::runtime::Runtime;
use super::worker::Crew;
use crate::lower::layout::{column, request};

/// An instance that strays this many metres from its origin takes its origin along.
const FARTHEST_FROM_ORIGIN: f64 = 1024.0;
/// The same where local particles are rounded anew in each step that it moves.
const FARTHEST_CARRIED: f64 = 16.0;

impl Runtime {
    pub fn has_local_groups(&self) -> bool {
        !self.compiled.plan.meetings.carriers.is_empty()
    }

    /// Lets a teleport take effect before the next step does so.
    pub fn settle_pose(&mut self, crew: &mut Crew, row: u32) {
        if self.instances[row as usize].moving {
            self.follow_pose(row);
        }
        self.hoist(crew);
        self.carry(crew, &[row]);
    }

    pub fn follow_pose(&mut self, row: u32) {
        let farthest = if self.has_local_groups() { FARTHEST_CARRIED } else { FARTHEST_FROM_ORIGIN };
        let instance = &mut self.instances[row as usize];
        let offset = instance.stepped[1].position - instance.origin;
        if offset.abs().max_element() > farthest {
            instance.origin += offset.round();
            // Local particles keep their numbers, and so their precision, however far it jumps.
            instance.carried.position += offset.round();
            self.shift(row, -offset.round());
        }
        self.write_pose(row);
    }

    pub fn write_pose(&mut self, row: u32) {
        self.uniforms_mut(row);
        let len = self.compiled.plan.tables.uniforms.len();
        self.instances[row as usize].write_pose(&mut self.uniforms[row as usize * len..][..len]);
    }

    /// Moves an instance's particles that are not local, and the births that are asked of their groups.
    fn shift(&mut self, row: u32, offset: DVec3) {
        self.remote.iter_mut().for_each(|remote| remote.change().shift(row, offset.as_vec3()));
        let add = |word: &mut u32, axis| *word = ((f64::from(f32::from_bits(*word)) + offset[axis]) as f32).to_bits();
        let plan = &self.compiled.plan;
        for (GroupState { pool, populations, .. }, _) in
            self.groups.iter_mut().zip(&plan.effect.groups).filter(|(_, group)| !group.local)
        {
            let stride = pool.layout.stride;
            for &page in &populations[row as usize].pages {
                let columns = pool.page_mut(page).1.chunks_exact_mut(stride).skip(column::POSITION);
                columns.zip(0..3).for_each(|(words, axis)| words.iter_mut().for_each(|word| add(word, axis)));
            }
        }
        for (queue, link) in
            self.queues.iter_mut().zip(&plan.tables.links).filter(|(_, link)| !plan.effect.groups[link.target].local)
        {
            let span = queue.span(row);
            for words in queue.words[span].chunks_exact_mut(link.width) {
                (0..3).for_each(|axis| add(&mut words[request::ORIGIN + axis], axis));
            }
        }
    }

    /// Takes some instances' local particles to their poses, which must have been hoisted.
    pub fn carry(&mut self, crew: &mut Crew, rows: &[u32]) {
        let mut remote_rows = Vec::new();
        for &row in rows {
            let instance = &mut self.instances[row as usize];
            if std::mem::replace(&mut instance.carried, instance.stepped[1]) != instance.stepped[1]
                && self.has_local_groups()
            {
                if self.remote.is_some() { remote_rows.push(row) } else { self.carry_here(crew, row) }
            }
        }
        self.remote
            .iter_mut()
            .filter(|_| !remote_rows.is_empty())
            .for_each(|remote| remote.change().carry(&remote_rows));
    }

    fn carry_here(&mut self, crew: &mut Crew, row: u32) {
        let programs = Programs { compiled: &self.compiled, hoisted: &self.hoisted, row };
        for &(group, program) in &self.compiled.plan.meetings.carriers {
            let GroupState { pool, populations, .. } = &mut self.groups[group];
            for &page in &populations[row as usize].pages {
                let (page, words) = pool.page_mut(page);
                programs.run(&mut crew.first().machine, program, Block::new(words, page.len as usize), &mut []);
            }
        }
    }
}
