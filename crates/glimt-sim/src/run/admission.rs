//! Decides which births happen in a step, and in which pages.

use std::ops::Range;

use glam::DVec3;

use super::births::Run;
use super::clock;
use super::compiled::Source;
use super::group::{GroupState, Population};
use super::pool::Pool;
use super::runtime::Runtime;
use super::schedule::{Due, number};
use crate::backend::Feed;
use crate::effect::BirthTiming;
use crate::lower::layout::{request, uniform};

/// Finds room for one instance's births in one step.
struct Admission<'a> {
    pool: &'a mut Pool,
    population: &'a mut Population,
    owner: u32,
    seed: u32,
    /// How many more may be born.
    room: usize,
    /// How many of those fit the newest page.
    room_in_page: usize,
}

impl Admission<'_> {
    /// Plans the requests in `span` of a source's queue, as far as there is room.
    #[inline]
    fn admit(&mut self, (index, source): (usize, &Source), words: &[u32], span: Range<usize>) {
        let count_at = |word: usize| words[word + request::COUNT];
        let asked: u64 = span.clone().step_by(source.width).map(|word| u64::from(count_at(word))).sum();
        let mut left = asked.min(self.room as u64) as usize;
        self.room -= left;
        self.population.born += left as u64;
        self.population.dropped += asked - left as u64;

        let (mut word, mut skip) = (span.start, 0);
        while left > 0 {
            if self.room_in_page == 0 {
                self.population.add_page(self.pool, self.owner);
                self.room_in_page = self.pool.layout.len;
            }
            let page = *self.population.pages.last().expect("there is room, so there is a page");
            let len = left.min(self.room_in_page);
            self.pool.plan(
                page,
                Run {
                    source: index as u32,
                    page: self.pool.layout.locate(page).1 as u32,
                    len: len as u32,
                    word,
                    skip,
                    seed: self.seed,
                },
            );
            (left, self.room_in_page, skip) = (left - len, self.room_in_page - len, skip + len as u32);
            while left > 0 && skip >= count_at(word) {
                (skip, word) = (skip - count_at(word), word + source.width);
            }
        }
    }
}

impl Runtime {
    /// Tidies an instance's pages and plans its births. Returns how many there will be.
    pub fn plan_births(&mut self, index: usize, row: u32) -> usize {
        let GroupState { pool, populations, .. } = &mut self.groups[index];
        let pages = &mut populations[row as usize].pages;
        let alive = pool.tidy(pages);
        let mut room_in_page = pages.last().map_or(0, |&page| pool.layout.len - pool.len_of(page));
        let vacant = self.compiled.groups[index].capacity.saturating_sub(alive);
        let (mut room, seed) = (vacant, self.uniforms_of(row)[uniform::SEED]);
        for number in 0..self.compiled.groups[index].sources.len() {
            let source = &self.compiled.groups[index].sources[number];
            let span = match source.kind {
                Feed::Link(link) => self.queues[link].span(row),
                Feed::Emitter(emitter) => self.request_births(index, row, emitter, source.queue),
            };
            let (source, state) = (&self.compiled.groups[index].sources[number], &mut self.groups[index]);
            let population = &mut state.populations[row as usize];
            let mut admission = Admission { pool: &mut state.pool, population, owner: row, seed, room, room_in_page };
            admission.admit((number, source), &self.queues[source.queue].words, span);
            (room, room_in_page) = (admission.room, admission.room_in_page);
        }
        self.groups[index].particles += alive + vacant - room;
        vacant - room
    }

    /// Queues what an emitter owes to a group in this step, and returns where that is in the queue.
    pub fn request_births(&mut self, group: usize, row: u32, emitter: usize, queue: usize) -> Range<usize> {
        let step = self.compiled.step_ticks;
        let (plan, instance) = (&self.compiled.plan, &self.instances[row as usize]);
        let (words, population) = (&mut self.queues[queue].words, &mut self.groups[group].populations[row as usize]);
        let (start, capacity) = (words.len(), self.compiled.groups[group].capacity as u64);
        let spread = plan.effect.births == BirthTiming::Spread;
        let mut push = |Due { count, rest, spacing }, end: DVec3, velocity: DVec3| {
            // What could never fit takes no ids, or an absurd flow would use them up in seconds.
            let possible = count.min(capacity) as u32;
            population.dropped += count - u64::from(possible);
            if possible > 0 {
                let rest = if spread { rest } else { 0.0 };
                let (origin, velocity) = ((end - instance.origin - velocity * rest).as_vec3(), velocity.as_vec3());
                let numbers = [
                    rest as f32,
                    spacing.min(1e9) as f32,
                    origin.x,
                    origin.y,
                    origin.z,
                    velocity.x,
                    velocity.y,
                    velocity.z,
                ];
                words.extend([0, possible, population.next_id, 0]);
                words.extend(numbers.map(f32::to_bits));
                population.next_id = population.next_id.wrapping_add(possible);
            }
        };
        let asked = &self.host_bursts[self.host_bursts.partition_point(|burst| burst.row < row)..];
        for burst in asked.iter().take_while(|burst| burst.row == row).filter(|burst| burst.emitter == emitter) {
            push(
                Due { count: burst.count.into(), rest: clock::seconds(step), spacing: 0.0 },
                burst.position,
                DVec3::ZERO,
            );
        }
        if instance.emitting {
            let uniforms = &self.uniforms[row as usize * plan.tables.uniforms.len()..];
            let detail = plan.lod_slot.map_or(1.0, |slot| number(uniforms, slot));
            let [before, now] = instance.stepped.map(|pose| pose.position);
            let velocity = (now - before) * plan.effect.steps_per_second;
            let schedule = &mut self.schedules[row as usize * plan.emitters.len() + emitter];
            schedule.advance(
                (&plan.emitters[emitter], uniforms),
                detail,
                instance.ticks - step..instance.ticks,
                |due| push(due, now, velocity),
            );
        }
        start..words.len()
    }
}
