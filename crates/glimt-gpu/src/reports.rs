//! Counts, ranges and events on their way to the host. Reports are numbered from 1.
//!
//! Events go round a ring on the device. A report says how far they have come, and only then are they fetched.

use std::collections::VecDeque;
use std::sync::Arc;

use glimt_doc::{Error, Fault};
use glimt_sim::backend::{Ranges, Shown, Step, When};
use wgpu::Buffer;

use crate::Compute;
use crate::commands::Commands;
use crate::context::{Context, Readback, copy, lock};
use crate::draw::RANGES_LEN;
use crate::effect::Effect;
use crate::layout::Layout;

/// Words for each event. The ring's count takes as many before the first.
const EVENT_LEN: usize = 16;
/// The ring holds this many events for each that every particle could have, and at least the second number.
const EVENTS_EACH: usize = 8;
const LEAST_EVENTS: usize = 1 << 16;
/// Bounds that come late are grown by this share of their size.
const LEEWAY: f32 = 0.1;

/// What the host knows of a row.
#[derive(Clone, Default)]
pub(crate) struct Known {
    pub counts: Vec<u32>,
    pub ranges: Vec<Option<Ranges>>,
    /// The report that those are from, or stand for.
    report: u64,
    /// The steps that the effect had taken by then, unless the row has been restored since.
    steps: Option<u64>,
    /// The first reports that are of its present instance, that have all its births, and that have all its changes.
    valid_from: u64,
    births_in: u64,
    changes_in: u64,
}

impl Known {
    pub fn is_current(&self) -> bool {
        self.report >= self.changes_in
    }

    pub fn knows_all_births(&self) -> bool {
        self.report >= self.births_in
    }
}

/// The count of events, the counts of so many rows, and then the ranges of each measured group in each shown row.
struct Report {
    words: Readback,
    number: u64,
    frame: u64,
    steps: u64,
    rows: usize,
    measured: Vec<usize>,
    shown: Vec<Shown>,
    next_stamp: u32,
}

/// The count of events when they were fetched, and then the events from `first` on.
struct Fetched {
    words: Option<Readback>,
    first: u32,
    frame: u64,
    next_stamp: u32,
}

pub(crate) struct Reports {
    context: Arc<Context>,
    delay: u64,
    pub rows: Vec<Known>,
    /// Something has changed since the last one was asked for.
    pub is_outdated: bool,
    pub events: Buffer,
    ring_len: usize,
    /// How many one row could have in a step.
    most_events: usize,
    asked: u64,
    steps: u64,
    frame: u64,
    rewinds: Vec<f32>,
    reports: VecDeque<Report>,
    fetched: VecDeque<Fetched>,
    events_fetched: u32,
    arrived: Vec<u32>,
    /// After those of the last step, and after those whose events have arrived.
    next_stamps: [u32; 2],
}

impl Reports {
    pub fn new(Compute { context, delay }: &Compute, most_events: usize) -> Self {
        let (rows, rewinds, reports, fetched, arrived) = Default::default();
        let (context, delay, events) = (context.clone(), *delay, context.storage(EVENT_LEN));
        let (is_outdated, ring_len, asked, steps, frame, events_fetched, next_stamps) = Default::default();
        Self {
            context,
            delay,
            rows,
            is_outdated,
            events,
            ring_len,
            most_events,
            asked,
            steps,
            frame,
            rewinds,
            reports,
            fetched,
            events_fetched,
            arrived,
            next_stamps,
        }
    }

    pub fn event_mask(&self) -> u32 {
        self.ring_len.saturating_sub(1) as u32
    }

    pub fn resize(&mut self, layout: &Layout, rows: usize) {
        let new = Known {
            counts: vec![0; layout.counts_len],
            ranges: vec![None; layout.groups.len()],
            steps: Some(self.steps),
            ..Known::default()
        };
        self.rows.resize(rows, new);
        let most = 1 << (self.context.most_words / EVENT_LEN - 1).ilog2();
        let len = (EVENTS_EACH * self.most_events * rows).max(LEAST_EVENTS).next_power_of_two().min(most);
        if self.most_events > 0 && len > self.ring_len {
            // The events in the old ring are fetched first.
            let count = self.context.read(&[(&self.events, 0..1)])[0];
            self.receive(layout, When::Now);
            self.fetch(count, self.frame, self.next_stamps[0]);
            self.receive(layout, When::Now);
            (self.events, self.ring_len, self.events_fetched) = (self.context.storage(EVENT_LEN * (1 + len)), len, 0);
        }
    }

    pub fn note_change(&mut self, row: u32) {
        (self.rows[row as usize].changes_in, self.is_outdated) = (self.asked + 1, true);
    }

    /// What is known of a row, and how many steps it can have taken since.
    pub fn age_of(&self, row: u32) -> (&Known, u32) {
        let known = &self.rows[row as usize];
        (known, known.steps.and_then(|steps| (self.steps - steps).try_into().ok()).unwrap_or(u32::MAX))
    }

    pub fn note_step(&mut self, step: &Step) {
        self.steps += 1;
        let asks = step.rows.iter().cycle().zip(step.spans).filter(|(_, span)| !span.is_empty());
        asks.for_each(|(&row, _)| self.rows[row as usize].births_in = self.asked + 1);
        self.next_stamps[0] =
            step.stamp.map_or(self.next_stamps[0], |stamp| stamp.wrapping_add(step.rows.len() as u32));
    }

    /// The host has changed a row, and may know its counts.
    pub fn replace(&mut self, row: u32, counts: Option<Vec<u32>>) {
        let (known, next) = (&mut self.rows[row as usize], self.asked + 1);
        (known.valid_from, known.births_in, known.changes_in, self.is_outdated) = (next, next, next, true);
        known.ranges.fill(None);
        known.steps = counts.as_ref().map(|_| self.steps);
        if let Some(counts) = counts {
            (known.counts, known.births_in, known.changes_in) = (counts, known.report, known.report);
        }
    }

    fn fetch(&mut self, count: u32, frame: u64, next_stamp: u32) {
        let first = std::mem::replace(&mut self.events_fetched, count);
        let (start, len) =
            ((first & self.event_mask()) as usize, (count.wrapping_sub(first) as usize).min(self.ring_len));
        let ring = |start: usize, end: usize| (&self.events, EVENT_LEN * (1 + start)..EVENT_LEN * (1 + end));
        let (end, wrapped) = ((start + len).min(self.ring_len), (start + len).saturating_sub(self.ring_len));
        let words =
            (len > 0).then(|| self.context.start_reading(&[(&self.events, 0..1), ring(start, end), ring(0, wrapped)]));
        self.fetched.push_back(Fetched { words, first, frame, next_stamp });
    }

    fn take_in(&mut self, layout: &Layout, report: Report) {
        let words = self.context.finish_reading(report.words);
        let (counts, ranges) = words[1..].split_at(report.rows * layout.counts_len);
        for (known, counts) in self.rows.iter_mut().zip(counts.chunks_exact(layout.counts_len.max(1))) {
            if known.valid_from <= report.number {
                known.counts.copy_from_slice(counts);
                (known.report, known.steps) = (report.number, Some(report.steps));
            }
        }
        let whose = report.measured.iter().flat_map(|&group| report.shown.iter().map(move |shown| (group, shown)));
        for ((group, shown), words) in whose.zip(ranges.chunks_exact(RANGES_LEN)) {
            let number = |word: u32| f32::from_bits(if word >> 31 == 1 { word ^ 1 << 31 } else { !word });
            let of = std::array::from_fn(|range| {
                let [low, high] = [-number(words[2 * range]), number(words[2 * range + 1])];
                let leeway = if self.delay > 1 && range < 3 { LEEWAY * (high - low) } else { 0.0 };
                [low - leeway, high + leeway]
            });
            if self.rows[shown.row as usize].valid_from <= report.number {
                self.rows[shown.row as usize].ranges[group] =
                    (words[0] != 0).then_some(Ranges { origin: shown.origin, of });
            }
        }
        self.fetch(words[0], report.frame, report.next_stamp);
    }

    /// Takes in what is due.
    pub fn receive(&mut self, layout: &Layout, when: When) {
        let now = self.frame;
        let is_due = |frame: u64, delay: u64| {
            when == When::Now || delay == 0 || (when == When::EndOfFrame && frame + delay <= now)
        };
        let delay = self.delay;
        while let Some(report) = self.reports.pop_front_if(|report| is_due(report.frame, delay.saturating_sub(1))) {
            self.take_in(layout, report);
        }
        while let Some(Fetched { words, first, next_stamp, .. }) =
            self.fetched.pop_front_if(|events| is_due(events.frame, delay))
        {
            let words = words.map_or_else(|| vec![first], |words| self.context.finish_reading(words));
            if words[0].wrapping_sub(first) as usize > self.ring_len {
                let message = format!(
                    "more than {} events were on their way from the graphics device, and some are lost",
                    self.ring_len
                );
                _ = self.context.failure.set(Error::new(Fault::TooLarge, "", message));
            } else {
                self.arrived.extend(&words[1..]);
            }
            self.next_stamps[1] = next_stamp;
        }
        self.frame += u64::from(when == When::EndOfFrame);
    }

    pub fn take_events(&mut self, take: &mut dyn FnMut(u32, usize, &[u32])) -> u32 {
        if self.context.failure.get().is_none() {
            self.arrived.chunks_exact(EVENT_LEN).for_each(|event| take(event[0], event[1] as usize, &event[2..]));
        }
        self.arrived.clear();
        self.next_stamps[1]
    }
}

impl Effect {
    /// Unless the last would say the same.
    pub fn ask_for_report(&mut self, shown: &[Shown]) {
        let measured: Vec<_> =
            (0..self.looks.len()).filter(|&group| self.looks[group].is_measured && !shown.is_empty()).collect();
        let rewinds = shown.iter().map(|shown| shown.rewind).filter(|_| !measured.is_empty());
        if !std::mem::take(&mut self.reports.is_outdated) && rewinds.clone().eq(self.reports.rewinds.iter().copied()) {
            return;
        }
        self.reports.rewinds = rewinds.collect();
        let (context, each, first) = (&self.context, RANGES_LEN * shown.len(), 1 + self.kept_at(0));
        let len = first + measured.len() * each;
        let (buffer, mut encoder) = (context.readback_buffer(len), context.encoder());
        for (&group, at) in measured.iter().zip((first..).step_by(each.max(1))) {
            let scratch = &mut *lock(&context.scratch);
            let mut commands = Commands::new(self, scratch);
            self.looks[group].measure(&mut commands, group, shown);
            commands.submit_with(|encoder, scratch| copy(encoder, (&scratch.tallies, 0..each), (&buffer, at)));
        }
        copy(&mut encoder, (&self.reports.events, 0..1), (&buffer, 0));
        copy(&mut encoder, (&self.kept, 0..first - 1), (&buffer, 1));
        let (words, reports) = (context.send_back(encoder, buffer, len), &mut self.reports);
        reports.asked += 1;
        let (number, frame, next_stamp) = (reports.asked, reports.frame, reports.next_stamps[0]);
        reports.reports.push_back(Report {
            words,
            number,
            frame,
            steps: reports.steps,
            rows: self.rows,
            measured,
            shown: shown.into(),
            next_stamp,
        });
    }
}
