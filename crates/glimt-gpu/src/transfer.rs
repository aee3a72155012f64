//! Copies rows: to and from the host, into larger buffers, and aside for later.

use std::any::Any;
use std::ops::Range;

use glimt_sim::backend::{Contents, RowCopy, When, request};
use wgpu::Buffer;

use crate::commands::WORKGROUP;
use crate::contacts::Contacts;
use crate::context::{Stretch, copy, lock};
use crate::effect::Effect;

/// A buffer for each of a row's stretches.
#[derive(Debug)]
struct Copied(Vec<Buffer>);

impl RowCopy for Copied {
    fn bytes(&self) -> usize {
        self.0.iter().map(|buffer| buffer.size() as usize).sum()
    }
}

impl Effect {
    fn counts_of(&self, row: u32) -> Stretch<'_> {
        let start = row as usize * self.layout.counts_len;
        (&self.kept, start..start + self.layout.counts_len)
    }

    /// All that a row has.
    pub fn stretches(&self, row: u32) -> Vec<Stretch<'_>> {
        let states = self.states.iter().zip(&self.layout.groups);
        let states = states
            .map(|(state, group)| (state, row as usize * group.state_len()..(row as usize + 1) * group.state_len()));
        states.chain([self.counts_of(row), (&self.kept, self.kept_at(row)..self.kept_at(row + 1))]).collect()
    }

    pub fn resize(&mut self, rows: usize) {
        let (context, layout, mut encoder) = (&self.context, &self.layout, self.context.encoder());
        for (state, group) in self.states.iter_mut().zip(&layout.groups) {
            let old = std::mem::replace(state, context.storage(rows * group.state_len()));
            copy(&mut encoder, (&old, 0..self.rows * group.state_len()), (state, 0));
        }
        let kept = context.storage(rows * (layout.counts_len + layout.kept_len));
        copy(&mut encoder, (&self.kept, 0..self.kept_at(0)), (&kept, 0));
        copy(
            &mut encoder,
            (&self.kept, self.kept_at(0)..self.kept_at(self.rows as u32)),
            (&kept, rows * layout.counts_len),
        );
        context.queue.submit([encoder.finish()]);
        (self.kept, self.rows) = (kept, rows);
        self.hoisted.resize(rows * layout.hoisted_len, 0);
        let given = &mut lock(&self.bound).given;
        context.grow(given, self.hoisted.len());
        context.write(given, 0, &self.hoisted);
        self.reports.resize(layout, rows);
    }

    pub fn set_counts(&mut self, row: u32, counts: Vec<u32>) {
        self.context.write(&self.kept, self.counts_of(row).1.start, &counts);
        self.reports.replace(row, Some(counts));
    }

    pub fn append(&mut self, row: u32, Contents { groups, queues, contacts }: &Contents) {
        if groups.iter().chain(queues).all(Vec::is_empty) {
            return;
        }
        if !self.reports.rows[row as usize].is_current() {
            self.ask_for_report(&[]);
            self.reports.receive(&self.layout, When::Now);
        }
        let mut counts = self.reports.rows[row as usize].counts.clone();
        for ((words, group), state) in groups.iter().zip(&self.layout.groups).zip(&self.states) {
            let (len, alive) = (words.len() / group.columns, counts[group.counts] as usize);
            let taken = len.min(group.capacity - alive);
            for (column, words) in words.chunks_exact(len.max(1)).enumerate() {
                self.context.write(
                    state,
                    row as usize * group.state_len() + column * group.stride + alive,
                    &words[..taken],
                );
            }
            counts[group.counts] += taken as u32;
        }
        for (words, link) in queues.iter().zip(&self.layout.links).filter(|(words, _)| !words.is_empty()) {
            let mut words = words[..words.len().min(link.room * link.plan.width)].to_vec();
            let number = |tile: &mut [u32]| {
                tile.chunks_exact_mut(link.plan.width).fold(0u32, |before, words| {
                    words[request::INDEX] = before;
                    before.saturating_add(words[request::COUNT])
                })
            };
            let tiles: Vec<_> = words.chunks_mut(WORKGROUP * link.plan.width).map(number).collect();
            self.context.write(&self.kept, self.kept_at(row) + link.queue, &words);
            self.context.write(&self.kept, self.kept_at(row) + link.tiles, &tiles);
            counts[link.queued] = (words.len() / link.plan.width) as u32;
        }
        for (words, system) in contacts.iter().zip(&self.contacts).filter(|(words, _)| !words.is_empty()) {
            let memory = system.kept(&counts).0;
            let (own, mut notes) = words.split_at(memory.len());
            counts[memory.clone()].copy_from_slice(own);
            if system.kept(&counts).1.map(|column| column.len()).sum::<usize>() < notes.len() {
                // They do not fit a smaller capacity.
                counts[memory].fill(0);
            }
            for column in system.kept(&counts).1 {
                self.context.write(
                    &self.kept,
                    self.kept_at(row) + column.start,
                    notes.split_off(..column.len()).expect("they fit"),
                );
            }
        }
        self.set_counts(row, counts);
    }

    pub fn contents(&self, rows: &[u32], systems: &[Contacts]) -> Vec<Contents> {
        let (layout, counts) = (&self.layout, self.context.read(&[(&self.kept, 0..self.kept_at(0))]));
        let (mut stretches, mut lens) = (Vec::new(), Vec::new());
        for &row in rows {
            let counts = &counts[self.counts_of(row).1];
            for (group, state) in layout.groups.iter().zip(&self.states) {
                let (len, first) = (counts[group.counts] as usize, row as usize * group.state_len());
                stretches.extend(
                    (first..).step_by(group.stride).take(group.columns).map(|start| (state, start..start + len)),
                );
                lens.push(len * group.columns);
            }
            for link in &layout.links {
                let (start, len) =
                    (self.kept_at(row) + link.queue, link.room.min(counts[link.queued] as usize) * link.plan.width);
                stretches.push((&self.kept, start..start + len));
                lens.push(len);
            }
            for (memory, notes) in systems.iter().map(|system| system.kept(counts)) {
                let (first, moved) =
                    (stretches.len(), |words: Range<usize>, by: usize| (&self.kept, words.start + by..words.end + by));
                stretches.push(moved(memory, self.counts_of(row).1.start));
                stretches.extend(notes.map(|column| moved(column, self.kept_at(row))));
                lens.push(stretches[first..].iter().map(|stretch| stretch.1.len()).sum());
            }
        }
        let words = self.context.read(&stretches);
        let mut rest = &words[..];
        let mut parts = lens.into_iter().map(|len| rest.split_off(..len).expect("all were read").to_vec());
        let mut next = |count: usize| parts.by_ref().take(count).collect();
        rows.iter()
            .map(|_| Contents {
                groups: next(layout.groups.len()),
                queues: next(layout.links.len()),
                contacts: next(systems.len()),
            })
            .collect()
    }

    pub fn copy_out(&self, row: u32, to: &mut Option<Box<dyn RowCopy>>) {
        let spare = to.take().and_then(|old| (old as Box<dyn Any>).downcast::<Copied>().ok());
        let (mut spare, mut encoder) = (spare.into_iter().flat_map(|old| old.0), self.context.encoder());
        let saved = |stretch: Stretch| {
            let fits = |old: &Buffer| old.size() == 4 * stretch.1.len().max(1).next_multiple_of(4) as u64;
            let buffer = spare.next().filter(fits).unwrap_or_else(|| self.context.storage(stretch.1.len()));
            copy(&mut encoder, stretch, (&buffer, 0));
            buffer
        };
        *to = Some(Box::new(Copied(self.stretches(row).into_iter().map(saved).collect())));
        self.context.queue.submit([encoder.finish()]);
    }

    pub fn copy_in(&mut self, row: u32, from: &dyn RowCopy) {
        let Copied(buffers) = (from as &dyn Any).downcast_ref().expect("a copy is of the same programs");
        let mut encoder = self.context.encoder();
        for (from, (to, words)) in buffers.iter().zip(self.stretches(row)) {
            copy(&mut encoder, (from, 0..words.len()), (to, words.start));
        }
        self.context.queue.submit([encoder.finish()]);
        self.reports.replace(row, None);
    }
}
