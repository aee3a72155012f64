//! Sums over neighbours, in sorted cells.

use glimt_sim::backend::{Programs, Step, Sums};

use crate::commands::{Commands, Size};
use crate::layout::{Layout, Room};
use crate::records::Records;
use crate::shaders::{Program, job};
use crate::sort::Sort;

macro_rules! cells_job {
    ($name:ident in $files:tt) => {
        job! {
            struct $name in $files {
                settings: u32,
                records: u32,
                width: u32,
                keys: u32,
                sorted_keys: u32,
                order: u32,
                starts: u32,
                sorted: u32,
                targets: u32,
                target_width: u32,
                crowd: u32,
                source_counts: u32,
            }
        }
    };
}
cells_job!(CellsJob in ["survey", "grid", "cells"]);
cells_job!(SumsJob in ["grid", "sums"]);

pub(crate) struct Neighbours {
    pub room: Room,
    group: usize,
    radius: usize,
    sources: Records,
    targets: Option<Records>,
    sort: Sort,

    job: CellsJob,
    program: Program,
}

/// The functions that take a pair's words from its records, and put the sums in their columns.
fn print_moves(Sums { layout, columns, .. }: &Sums) -> String {
    let own = layout
        .own
        .iter()
        .map(|(word, input)| format!("inputs[{input}] = bits(record + {}u)[{}];\n", word / 4, word % 4));
    let other = layout.other.as_flattened().iter().enumerate().map(|(word, input)| match word / 4 {
        0 => format!("inputs[{input}] = first[{word}];\n"),
        quad => format!("inputs[{input}] = bits(record + {quad}u)[{}];\n", word % 4),
    });
    let sums = columns
        .iter()
        .enumerate()
        .map(|(sum, column)| format!("state[state_at({column}u, slot)] = bitcast<u32>(sums[{sum}] * weight);\n"));
    format!(
        "const INPUTS = {}u;\nconst SUMS = {}u;\nfn take_own(record: u32) {{\n{}}}\nfn take_other(record: u32, first: vec4u) {{\n{}}}\n\
         fn give_sums(slot: u32, weight: f32) {{\n{}}}\n",
        layout.inputs,
        layout.sums.max(1),
        own.collect::<String>(),
        other.collect::<String>(),
        sums.collect::<String>(),
    )
}

/// As `table_len` in the shaders.
fn cells_for(points: usize) -> usize {
    (2 * points).max(1024).next_power_of_two()
}

impl Neighbours {
    pub fn new(sums: &Sums, programs: &mut Programs, layout: &Layout) -> Self {
        let mut room = Room::default();
        let sources = Records::new(&[sums.sources], programs, layout, &mut room);
        let targets = sums.targets.map(|load| Records::new(&[load], programs, layout, &mut room));
        let (capacity, cells) = (sources.capacity, cells_for(sources.capacity));
        let (keys, sorted) = (room.quads(capacity), room.quads(capacity * sources.width));
        let job = CellsJob {
            records: sources.at,
            width: sources.width as u32,
            keys,
            starts: room.work(cells + 16),
            sorted,
            targets: targets.as_ref().map_or(sorted, |targets| targets.at),
            target_width: targets.as_ref().unwrap_or(&sources).width as u32,
            crowd: sums.crowd,
            ..CellsJob::default()
        };
        let sort = Sort::new(&mut room, capacity, keys);
        let program = Program::new::<SumsJob>(&programs.others[sums.program], &mut programs.packed, &print_moves(sums));
        Self { room, group: sums.group, radius: sums.radius, sources, targets, sort, job, program }
    }

    pub fn run(&self, commands: &mut Commands, step: &Step) {
        let settings =
            commands.give(step.rows.iter().flat_map(|&row| (step.settings)(self.radius, row).map(f32::to_bits)));
        let source_counts = commands.effect.layout.groups[self.sources.groups[0]].counts as u32;
        let job = CellsJob { settings, source_counts, ..self.job };
        commands.label = "cells";
        commands.begin(&self.sources.groups, 0, 0);
        self.sources.load(commands, None);
        commands.run(&job, "fit", Size::Planner);
        commands.run(&job, "find_keys", Size::ITEMS);
        let sorted = self.sort.run(commands, &[cells_for(commands.most_items).ilog2()]);
        let job = CellsJob { sorted_keys: sorted.keys, order: sorted.order, ..job };
        commands.run(&job, "arrange", Size::CELLS);
        commands.label = "sums";
        if let Some(targets) = &self.targets {
            commands.begin(&targets.groups, 0, 0);
            targets.load(commands, None);
        }
        commands.for_group(self.group);
        commands.run_program(&bytemuck::cast::<_, SumsJob>(job), (&self.program, "sum"), Size::ITEMS);
    }
}
