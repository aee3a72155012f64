//! Sets memory aside when an instance is added, so that stepping allocates nothing.

use super::group::Population;
use super::instance::Instance;
use super::runtime::Runtime;
use super::schedule::Schedule;
use crate::backend::Feed;
use crate::lower::layout::DEATHS;

/// A group sets aside room for all that its instances can hold, up to this many particles. Beyond that it
/// allocates as it grows, so that a generous capacity does not use up address space.
const MOST_PARTICLES: usize = 2_000_000;

/// That number is less in an effect whose groups would together set aside more than about this.
const MOST_BYTES: usize = 1 << 30;

impl Runtime {
    fn reserved_particles(&self) -> usize {
        // Pages can be half empty, and a request has room twice over in each of those and in its queue.
        let columns: usize = self.compiled.groups.iter().map(|group| group.layout.columns).sum();
        let requests: usize = self.compiled.groups.iter().flat_map(|group| &group.list_widths[DEATHS + 1..]).sum();
        (MOST_BYTES / (4 * (2 * columns + 6 * requests)).max(1)).min(MOST_PARTICLES)
    }

    /// Adds a row, and all the memory that an instance in it could need.
    pub fn add_row(&mut self) -> u32 {
        let (rows, plan) = (self.instances.len() + 1, &self.compiled.plan);
        let reserved = self.reserved_particles();
        self.instances.push(Instance::default());
        self.uniforms.resize(rows * plan.tables.uniforms.len(), 0);
        self.hoisted.resize(rows * self.compiled.hoisted_len, 0);
        self.schedules.resize(rows * plan.emitters.len(), Schedule::default());
        self.contacts.iter_mut().for_each(|memories| memories.push(Default::default()));
        self.free_rows.reserve(rows);
        self.stale_rows.reserve(rows);
        self.due.reserve(rows);
        for (state, group) in self.groups.iter_mut().zip(&self.compiled.groups) {
            let pages = |particles: usize| group.layout.pages_for(particles.min(reserved));
            state
                .populations
                .push(Population { pages: Vec::with_capacity(pages(group.capacity)), ..Population::default() });
            state.pool.reserve((rows * pages(group.capacity)).min(pages(reserved)));
            self.parcels.reserve(state.pool.reserved_pages() * group.queues.len() * (1 + group.sources.len()));
            for (&queue, width) in group.queues.iter().zip(&group.list_widths[DEATHS + 1..]) {
                let requests = 2 * (rows * group.capacity).min(reserved);
                self.queues[queue].reserve(requests * width, rows);
            }
            for source in &group.sources {
                let Feed::Emitter(emitter) = source.kind else { continue };
                let repeats = |interval: f64| (1.0 / (plan.effect.steps_per_second * interval)) as usize + 1;
                let loops = plan.emitters[emitter].emitter.period().map_or(1, |period| repeats(period) + 1);
                let bursts: usize =
                    plan.emitters[emitter].emitter.bursts.iter().map(|burst| burst.interval.map_or(1, repeats)).sum();
                self.queues[source.queue]
                    .reserve((rows * loops * (bursts + 1) + self.host_bursts.capacity()) * source.width, 0);
            }
        }
        rows as u32 - 1
    }
}
