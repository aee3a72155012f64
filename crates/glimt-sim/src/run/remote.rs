//! An effect whose particles are on a device. Its own pages are then empty, but while particles are on their way there or back.

use std::collections::{HashMap, VecDeque};
use std::ops::Range;
use std::sync::OnceLock;

use glam::DVec3;
use glimt_doc::Error;

use super::clock;
use super::compiled::Compiled;
use super::events::{ParticleEvent, Stamp, sort_events};
use super::group::GroupState;
use super::handles::EffectId;
use super::records::Programs;
use super::reload::same_group;
use super::runtime::Runtime;
use super::stepping::Surroundings;
use super::world::World;
use crate::backend::{Backend, Contents, Feed, Resident, Shown, Step, When};
use crate::lower::blueprint::Plan;

pub(super) struct Remote {
    pub resident: Box<dyn Resident>,
    pub rooms: Vec<usize>,
    /// A copy of the particles for hosts to read, from when one asks until they change.
    mirror: OnceLock<Vec<GroupState>>,
    /// Those whose events are still to come, each with the stamp of its step's first row. They count on from `first_stamp`.
    stamps: VecDeque<(u32, Stamp)>,
    first_stamp: u32,
    /// What each row and system of colliding groups remembers, while that is here.
    pub contacts: HashMap<(u32, usize), Vec<u32>>,
    requests: Vec<u32>,
    spans: Vec<Range<usize>>,
    shown: Vec<Shown>,
}

impl Remote {
    /// With room for some rows, and in each for so many particles of each group.
    pub fn new(backend: &dyn Backend, compiled: &Compiled, rows: usize, rooms: Vec<usize>) -> Result<Self, Error> {
        let mut resident = backend.load(compiled.for_device(&rooms))?;
        resident.reserve(rows.max(1))?;
        let (mirror, stamps, first_stamp, contacts, requests, spans, shown) = Default::default();
        Ok(Self { resident, rooms, mirror, stamps, first_stamp, contacts, requests, spans, shown })
    }

    /// For a call that changes the particles.
    pub fn change(&mut self) -> &mut dyn Resident {
        self.mirror.take();
        self.resident.as_mut()
    }
}

impl GroupState {
    /// Adds particles that come as one column after another.
    fn take_in(&mut self, row: u32, words: &[u32]) {
        let (layout, len) = (self.pool.layout, words.len() / self.pool.layout.columns);
        for first in (0..len).step_by(layout.len) {
            let page = self.populations[row as usize].add_page(&mut self.pool, row);
            let (page, to) = self.pool.page_mut(page);
            page.len = layout.len.min(len - first) as u32;
            for (to, from) in to.chunks_exact_mut(layout.stride).zip(words.chunks_exact(len)) {
                to[..page.len as usize].copy_from_slice(&from[first..][..page.len as usize]);
            }
        }
    }

    /// The reverse, which leaves the row no pages.
    fn give_out(&mut self, row: u32) -> Vec<u32> {
        let (pool, population) = (&mut self.pool, &mut self.populations[row as usize]);
        let mut words = Vec::with_capacity(population.len(pool) * pool.layout.columns);
        for start in (0..pool.layout.words()).step_by(pool.layout.stride) {
            population.pages.iter().for_each(|&page| words.extend(&pool.words_of(page)[start..][..pool.len_of(page)]));
        }
        population.pages.drain(..).for_each(|page| pool.give_back(page));
        words
    }
}

impl Runtime {
    pub fn live_rows(&self) -> impl Iterator<Item = u32> {
        self.instances.iter().zip(0..).filter_map(|(instance, row)| instance.alive.then_some(row))
    }

    /// Makes sure that the device has room for one more instance.
    pub fn reserve_row(&mut self) -> Result<(), Error> {
        let rows = self.instances.len() + usize::from(self.free_rows.is_empty());
        self.remote.as_mut().map_or(Ok(()), |remote| remote.resident.reserve(rows))
    }

    /// The groups with their particles, wherever those are kept.
    pub fn readable(&self) -> &[GroupState] {
        let Some(remote) = &self.remote else { return &self.groups };
        remote.mirror.get_or_init(|| {
            let mut groups: Vec<_> = self.compiled.groups.iter().map(GroupState::new).collect();
            groups.iter_mut().for_each(|group| group.populations.resize_with(self.instances.len(), Default::default));
            let rows: Vec<_> = self.live_rows().collect();
            for (&row, contents) in rows.iter().zip(remote.resident.read(&rows, false)) {
                groups.iter_mut().zip(&contents.groups).for_each(|(group, words)| group.take_in(row, words));
            }
            groups
        })
    }

    /// Gives `work` the particles in the effect's own pages, wherever they are kept. It must not change them.
    pub fn with_particles(&mut self, work: impl FnOnce(&mut Self)) {
        self.readable();
        let mirror = self.remote.as_mut().and_then(|remote| remote.mirror.take());
        let own = mirror.map(|mirror| std::mem::replace(&mut self.groups, mirror));
        work(self);
        if let Some((own, remote)) = own.zip(self.remote.as_mut()) {
            remote.mirror = std::mem::replace(&mut self.groups, own).into();
        }
    }

    /// Raises the `rooms` of another effect's groups to what this one's have alive on a device.
    pub fn claim_room(&mut self, (other, rooms): (&Plan, &mut [usize])) {
        self.report(When::Now);
        let Some(remote) = &self.remote else { return };
        for group in 0..self.groups.len() {
            if let Some(same) = same_group(&self.compiled.plan, other, group) {
                rooms[same] =
                    self.live_rows().map(|row| remote.resident.counts(row, group).alive).fold(rooms[same], usize::max);
            }
        }
    }

    /// Moves all that some rows have from the device to their own pages and queues.
    pub fn fetch(&mut self, rows: &[u32]) {
        self.report(When::Now);
        let Some(Remote { resident, mirror, contacts, .. }) = &mut self.remote else { return };
        mirror.take();
        contacts.clear();
        for (&row, contents) in rows.iter().zip(resident.read(rows, true)) {
            for (index, (group, words)) in self.groups.iter_mut().zip(&contents.groups).enumerate() {
                group.take_in(row, words);
                let (population, counts) = (&mut group.populations[row as usize], resident.counts(row, index));
                (population.born, population.dropped) =
                    (population.born + counts.born, population.dropped + counts.dropped);
            }
            self.queues.iter_mut().zip(&contents.queues).for_each(|(queue, words)| queue.push(row, words));
            contacts.extend((0..).map(|system| (row, system)).zip(contents.contacts));
            resident.empty(row);
        }
    }

    /// Moves whatever a row has in its own pages and queues to the device.
    pub fn send(&mut self, row: u32) {
        let Some(remote) = &mut self.remote else { return };
        let queues = &mut self.queues[..self.compiled.plan.tables.links.len()];
        let contents = Contents {
            groups: self.groups.iter_mut().map(|group| group.give_out(row)).collect(),
            queues: queues.iter().map(|queue| queue.words[queue.span(row)].to_vec()).collect(),
            contacts: (0..self.contacts.len())
                .map(|system| remote.contacts.remove(&(row, system)).unwrap_or_default())
                .collect(),
        };
        queues.iter_mut().for_each(|queue| queue.retain(|owner| owner != row));
        remote.change().add(row, &contents);
    }

    /// Steps the rows that are due, once their values have been hoisted and their local particles carried.
    pub fn step_remotely(&mut self, around: &Surroundings) {
        let Some(mut remote) = self.remote.take_if(|_| !self.due.is_empty()) else { return };
        remote.requests.clear();
        remote.spans.clear();
        for group in 0..self.groups.len() {
            for source in 0..self.compiled.groups[group].sources.len() {
                let source = &self.compiled.groups[group].sources[source];
                let (Feed::Emitter(emitter), queue) = (source.kind, source.queue) else { continue };
                for due in 0..self.due.len() {
                    let span = self.request_births(group, self.due[due], emitter, queue);
                    remote.spans.push(remote.requests.len() + span.start..remote.requests.len() + span.end);
                }
                remote.requests.append(&mut self.queues[queue].words);
            }
        }
        let is_heard = around.events.is_some() && !self.compiled.plan.tables.reports.is_empty();
        let stamp = is_heard.then(|| remote.first_stamp.wrapping_add(remote.stamps.len() as u32));
        remote.stamps.extend(self.due.iter().filter_map(|&row| Some((stamp?, self.stamp(row)))));
        let settings = &|program, row| {
            Programs { compiled: &self.compiled, hoisted: &self.hoisted, row }.numbers(around.crew, program)
        };
        remote.mirror.take();
        remote.resident.step(&Step {
            rows: &self.due,
            stamp,
            requests: &remote.requests,
            spans: &remote.spans,
            settings,
        });
        self.remote = Some(remote);
    }

    pub fn shown(&self, row: u32) -> Shown {
        let instance = &self.instances[row as usize];
        Shown {
            row,
            rewind: clock::seconds(self.compiled.step_ticks - instance.remainder) as f32,
            origin: instance.origin,
        }
    }

    pub fn report(&mut self, when: When) {
        if let Some(mut remote) = self.remote.take() {
            remote.shown.clear();
            remote.shown.extend(self.live_rows().map(|row| self.shown(row)));
            remote.resident.report(&remote.shown, when);
            self.remote = Some(remote);
        }
    }

    /// Adds the events that have arrived.
    pub fn hear(&mut self, events: &mut Vec<ParticleEvent>, shift: DVec3) {
        let Some(Remote { resident, stamps, first_stamp, .. }) = &mut self.remote else { return };
        let mut arrived = Vec::new();
        let next = resident.take_events(&mut |stamp, report, words| {
            let (step, stamp) = &stamps[stamp.wrapping_sub(*first_stamp) as usize];
            let event = stamp.event(&self.compiled.plan.tables.reports[report], words, shift);
            arrived.push((step.wrapping_sub(*first_stamp), event));
        });
        stamps.drain(..next.wrapping_sub(std::mem::replace(first_stamp, next)) as usize);
        arrived.sort_unstable_by_key(|arrived| arrived.0);
        for step in arrived.chunk_by(|a, b| a.0 == b.0) {
            let first = events.len();
            events.extend(step.iter().map(|arrived| arrived.1));
            sort_events(&mut events[first..]);
        }
    }
}

impl World {
    /// Waits for a device, so that counts, bounds, [events](Self::events) and [finished](Self::finished) instances are those of
    /// this frame. Without one they always are.
    pub fn wait(&mut self) {
        self.end_frame(When::Now);
    }

    pub(super) fn end_frame(&mut self, when: When) {
        self.events.append(&mut self.overdue);
        for runtime in self.effects.values_mut().filter(|runtime| runtime.remote.is_some()) {
            runtime.hoist(&mut self.crew);
            runtime.report(when);
            runtime.hear(&mut self.events, self.shift);
        }
        self.collect_finished();
    }

    /// The device that its particles are on, if it has one.
    pub fn backend(&self) -> Option<&dyn Backend> {
        self.backend.as_deref()
    }

    /// What that keeps of an effect.
    pub fn resident(&self, effect: EffectId) -> Option<&dyn Resident> {
        Some(self.effects.get(effect)?.remote.as_ref()?.resident.as_ref())
    }
}
