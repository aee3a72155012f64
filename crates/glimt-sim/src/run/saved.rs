//! All that one instance is, copied out. Pages keep their lengths and their order, since the order of births follows from those.

use glimt_spatial::contacts::Memory;

use super::group::GroupState;
use super::instance::{HostBurst, Instance};
use super::runtime::Runtime;
use super::schedule::Schedule;
use crate::backend::RowCopy;

/// A population without its pages.
#[derive(Clone, Copy, Debug)]
struct Counts {
    pages: usize,
    next_serial: u64,
    next_id: u32,
    born: u64,
    dropped: u64,
}

#[derive(Debug, Default)]
pub(super) struct Saved {
    pub instance: Instance,
    /// Its uniforms, each column of each page, and each queue's length and requests.
    words: Vec<u32>,
    populations: Vec<Counts>,
    /// The length and serial of each.
    pages: Vec<(u32, u64)>,
    schedules: Vec<Schedule>,
    bursts: Vec<HostBurst>,
    contacts: Vec<Memory>,
    remote: Option<Box<dyn RowCopy>>,
}

impl Saved {
    pub fn bytes(&self) -> usize {
        let contacts: usize = self.contacts.iter().map(Memory::bytes).sum();
        size_of::<Self>()
            + 4 * self.words.capacity()
            + 16 * self.pages.capacity()
            + contacts
            + self.remote.as_ref().map_or(0, |copy| copy.bytes())
    }
}

impl Runtime {
    fn saved_words(&self, row: u32) -> usize {
        let pages = self
            .groups
            .iter()
            .map(|group| group.populations[row as usize].len(&group.pool) * group.pool.layout.columns);
        let requests = self.queues.iter().map(|queue| 1 + queue.span(row).len());
        pages.chain(requests).sum::<usize>() + self.uniforms_of(row).len()
    }

    /// About what [`Saved::bytes`] would be.
    pub fn saved_bytes(&self, row: u32) -> usize {
        let pages: usize = self.groups.iter().map(|group| group.populations[row as usize].pages.len()).sum();
        let contacts: usize = self.contacts.iter().map(|memories| memories[row as usize].bytes()).sum();
        size_of::<Saved>()
            + 4 * self.saved_words(row)
            + 16 * (2 * pages + 4)
            + contacts
            + self.remote.as_ref().map_or(0, |remote| remote.resident.saved_bytes())
    }

    /// Overwrites `saved`, and reuses its memory.
    pub fn save(&self, row: u32, saved: &mut Saved) {
        let (index, emitters) = (row as usize, self.compiled.plan.emitters.len());
        let Saved { instance, words, populations, pages, schedules, bursts, contacts, remote } = saved;
        self.remote.iter().for_each(|own| own.resident.save(row, remote));
        instance.clone_from(&self.instances[index]);
        words.clear();
        words.reserve(self.saved_words(row));
        words.extend_from_slice(self.uniforms_of(row));
        populations.clear();
        pages.clear();
        for GroupState { pool, populations: all, .. } in &self.groups {
            let own = &all[index];
            let (next_serial, next_id, born, dropped) = (own.next_serial, own.next_id, own.born, own.dropped);
            populations.push(Counts { pages: own.pages.len(), next_serial, next_id, born, dropped });
            for &page in &own.pages {
                let (len, serial) = (pool.page(page).len, pool.page(page).serial);
                pages.push((len, serial));
                pool.words_of(page)
                    .chunks_exact(pool.layout.stride)
                    .for_each(|column| words.extend_from_slice(&column[..len as usize]));
            }
        }
        for queue in &self.queues {
            words.push(queue.span(row).len() as u32);
            words.extend_from_slice(&queue.words[queue.span(row)]);
        }
        self.schedules[index * emitters..][..emitters].clone_into(schedules);
        bursts.clear();
        bursts.extend(self.host_bursts.iter().filter(|burst| burst.row == row));
        contacts.resize_with(self.contacts.len(), Memory::default);
        contacts.iter_mut().zip(&self.contacts).for_each(|(to, memories)| to.copy_from(&memories[index]));
    }

    /// Puts an instance back in the row that it was saved from, under the same programs.
    pub fn restore(&mut self, row: u32, saved: &Saved) {
        let (index, mut words, mut pages) = (row as usize, &saved.words[..], saved.pages.iter());
        let mut take = |len: usize| words.split_off(..len).expect("they are read as they were written");
        self.empty(row);
        self.instances[index] = Instance { stale: self.instances[index].stale, ..saved.instance.clone() };
        let uniforms = self.uniforms_mut(row);
        uniforms.copy_from_slice(take(uniforms.len()));
        for (GroupState { pool, populations, particles }, counts) in self.groups.iter_mut().zip(&saved.populations) {
            let (own, stride) = (&mut populations[index], pool.layout.stride);
            (own.next_serial, own.next_id, own.born, own.dropped) =
                (counts.next_serial, counts.next_id, counts.born, counts.dropped);
            for &(len, serial) in pages.by_ref().take(counts.pages) {
                own.pages.push(pool.take_page(row, serial));
                let (page, columns) = pool.page_mut(own.pages[own.pages.len() - 1]);
                columns
                    .chunks_exact_mut(stride)
                    .for_each(|column| column[..len as usize].copy_from_slice(take(len as usize)));
                page.len = len;
            }
            *particles = own.len(pool).max(*particles);
        }
        for queue in &mut self.queues {
            let len = take(1)[0];
            queue.push(row, take(len as usize));
        }
        self.schedules[index * saved.schedules.len()..][..saved.schedules.len()].copy_from_slice(&saved.schedules);
        let place = self.host_bursts.partition_point(|burst| burst.row < row);
        self.host_bursts.splice(place..place, saved.bursts.iter().copied());
        self.contacts.iter_mut().zip(&saved.contacts).for_each(|(memories, from)| memories[index].copy_from(from));
        self.remote.iter_mut().zip(&saved.remote).for_each(|(own, copy)| own.change().restore(row, copy.as_ref()));
    }
}
