//! One group's step: its particles move and die, others are born, and births are asked of other groups.

use std::ops::Range;

use glam::Vec3;
use glimt_sim::backend::{Feed, GroupPrograms, ListKind, Packed, Step, request};

use crate::commands::{Commands, NONE, Size};
use crate::layout::{Layout, Room};
use crate::shaders::{Program, job};

const FILL: Size = Size::Asked(3);
const BIRTHS: usize = 4;
const REPORT: u32 = 1 << 31;

macro_rules! life_job {
    ($name:ident in $files:tt) => {
        job! {
            pub(crate) struct $name in $files {
                capacity: u32,
                slots: u32,
                holes: u32,
                admitted: u32,
                // In quads.
                links: u32,
                sources: u32,
                source_count: u32,
                lists: u32,
                list_count: u32,
                // A source, a link or an offset.
                chosen: u32,
                is_heard: u32,
                stamp: u32,
                event_mask: u32,
            }
        }
    };
}
life_job!(BooksJob in ["marks", "life"]);
life_job!(StepJob in ["marks", "step"]);

pub(crate) struct Life {
    group: usize,
    job: BooksJob,
    pub room: Room,
    /// The tallies that must start as zeros.
    cleared: usize,
    step: Program,
    /// With the place where a link's tiles are summed.
    sources: Vec<(Feed, u32, Program)>,
    lists: Vec<ListKind>,
    /// See `Link` in the shaders.
    links: Vec<[u32; 8]>,
}

/// The tallies of a set of slots.
fn marks_len(slots: usize) -> usize {
    slots / 32 + slots / 1024 + slots.div_ceil(32_768)
}

impl Life {
    pub fn new((group, programs): (usize, &GroupPrograms), layout: &Layout, packed: &mut Packed) -> Self {
        let (mut room, slots) = (Room::default(), layout.groups[group].slots());
        let [_, holes] = [(); 2].map(|()| room.tallies(marks_len(slots)));
        let mut links = Vec::new();
        for link in &layout.links {
            let asks = usize::from(link.plan.parent == group);
            let (marks, requests) =
                (room.tallies(asks * marks_len(2 * slots)), room.work(asks * 2 * slots * link.plan.width));
            let [queued, queue, tiles, width, held] =
                [link.queued, link.queue, link.tiles, link.plan.width, link.room].map(|at| at as u32);
            links.push([queued, queue, tiles, width, held, marks, requests, 0]);
        }
        let (cleared, mut sources) = (room.tallies, Vec::new());
        for (feed, kernel) in &programs.sources {
            let tiles = if let Feed::Link(link) = *feed { layout.links[link].tile_count } else { 0 };
            sources.push((*feed, room.tallies(tiles), Program::new::<StepJob>(kernel, packed, "")));
        }
        let job = BooksJob {
            capacity: programs.capacity as u32,
            slots: slots as u32,
            holes,
            admitted: room.work(3 * sources.len()),
            source_count: sources.len() as u32,
            list_count: programs.lists.len() as u32,
            ..BooksJob::default()
        };
        let step = Program::new::<StepJob>(&programs.step, packed, "");
        Self { group, job, room, cleared, step, sources, lists: programs.lists.clone(), links }
    }

    pub fn has_births(&self) -> bool {
        !self.sources.is_empty()
    }

    /// Each with its entry point.
    pub fn programs(&self) -> impl Iterator<Item = (&Program, &'static str)> {
        self.sources.iter().map(|source| (&source.2, "bear")).chain([(&self.step, "advance")])
    }

    /// `spans` has the table of each emitter's requests.
    fn job(&self, commands: &mut Commands, mut spans: impl Iterator<Item = u32>) -> BooksJob {
        let sources = self.sources.iter().flat_map(|&(feed, tiles, _)| match feed {
            Feed::Link(link) => [link as u32, tiles],
            Feed::Emitter(_) => [NONE, spans.next().unwrap_or(0)],
        });
        let lists = self.lists.iter().map(|&list| match list {
            ListKind::Link(link) => link as u32,
            ListKind::Report(report) => REPORT + report as u32,
        });
        commands.for_group(self.group);
        BooksJob {
            links: commands.give(self.links.as_flattened().iter().copied()) / 4,
            sources: commands.give(sources),
            lists: commands.give(lists),
            ..self.job
        }
    }

    /// Takes its own emitters' spans off `spans`.
    pub fn step(&self, commands: &mut Commands, step: &Step, spans: &mut &[Range<usize>], event_mask: u32) {
        let (mut tables, mut is_asked) = (Vec::new(), Vec::new());
        for &(feed, ..) in &self.sources {
            let Feed::Emitter(_) = feed else {
                is_asked.push(true);
                continue;
            };
            let own = spans.split_off(..step.rows.len()).expect("each emitter has a span for each row");
            is_asked.push(own.iter().any(|span| !span.is_empty()));
            tables.push(give_requests(commands, step.requests, own));
        }
        let (is_heard, stamp) = (step.stamp.is_some().into(), step.stamp.unwrap_or(0));
        let job = BooksJob { is_heard, stamp, event_mask, ..self.job(commands, tables.into_iter()) };
        let choosing = |chosen: usize| BooksJob { chosen: chosen as u32, ..job };

        commands.label = "step";
        commands.begin(&[self.group], self.cleared, 1 + self.sources.len() + self.lists.len());
        commands.run_program(&bytemuck::cast::<_, StepJob>(job), (&self.step, "advance"), Size::ITEMS);
        commands.label = "births";
        if is_asked.contains(&true) {
            commands.run(&job, "admit", Size::Planner);
        }
        for (index, (.., program)) in self.sources.iter().enumerate().filter(|&(index, _)| is_asked[index]) {
            commands.run_program(
                &bytemuck::cast::<_, StepJob>(choosing(index)),
                (program, "bear"),
                Size::Asked(BIRTHS + index),
            );
        }
        commands.label = "deaths";
        commands.run(&job, "count_holes", Size::Planner);
        commands.run(&job, "fill", FILL);
        commands.label = "requests";
        for (index, &list) in self.lists.iter().enumerate() {
            if let ListKind::Link(link) = list {
                commands.run(&choosing(link), "deliver", Size::Asked(BIRTHS + self.sources.len() + index));
            }
        }
    }

    /// Runs a program that only changes its particles.
    pub fn change(&self, commands: &mut Commands, program: &Program) {
        let job = self.job(commands, [].into_iter());
        commands.begin(&[self.group], 0, 0);
        commands.run_program(&bytemuck::cast::<_, StepJob>(job), (program, "advance"), Size::ITEMS);
    }

    pub fn shift(&self, commands: &mut Commands, offset: Vec3) {
        let job = BooksJob {
            chosen: commands.give(offset.to_array().map(f32::to_bits)),
            ..self.job(commands, [].into_iter())
        };
        commands.run(&job, "shift", Size::Fixed(job.slots as usize));
    }
}

/// Gives one emitter's requests, each with the births before it as its first word. Returns the table of where each row's
/// start, how many there are and how many births they ask for.
fn give_requests(commands: &mut Commands, requests: &[u32], spans: &[Range<usize>]) -> u32 {
    let mut table = Vec::with_capacity(3 * spans.len());
    for span in spans {
        let (own, mut asked) = (requests[span.clone()].as_chunks::<{ request::AXES }>().0, 0u32);
        let numbered = own.iter().flat_map(|&(mut words)| {
            (words[request::INDEX], asked) = (asked, asked.saturating_add(words[request::COUNT]));
            words
        });
        table.extend([commands.give(numbered), own.len() as u32, asked]);
    }
    commands.give(table)
}
