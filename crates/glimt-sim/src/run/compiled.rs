//! An effect's programs for this processor.

use std::ops::Range;

use glimt_kernel::{Column, Graph, Isa, LINE, Program};
use glimt_spatial::PAIR_STRIDE;

use super::clock;
use super::pool::{PageLayout, STAGING_STRIDE};
use crate::lower::blueprint::{Blocks, Blueprint, Plan, SourceKind};
use crate::lower::draw::sprite_columns;
use crate::lower::layout::{DEATHS, request};

/// A program, and where its hoisted values are in an instance's row.
pub(super) struct Bound {
    pub code: Program,
    pub offset: usize,
}

pub(super) struct Source {
    pub kind: SourceKind,
    pub program: Bound,
    /// The fields of a request that the program reads, besides the index.
    pub fields: Vec<usize>,
    /// Words in a request.
    pub width: usize,
    /// An index into the runtime's queues.
    pub queue: usize,
}

pub(super) struct CompiledGroup {
    pub capacity: usize,
    pub layout: PageLayout,
    pub step: Bound,
    pub draw: Bound,
    pub given: Bound,
    pub sources: Vec<Source>,
    /// The link that each of its lists after [`DEATHS`] feeds, which is also the index of its queue.
    pub links: Vec<usize>,
    /// Words in a row of each of its lists.
    pub list_widths: Vec<usize>,
}

pub(super) struct Compiled {
    pub plan: Plan,
    pub groups: Vec<CompiledGroup>,
    /// The programs that the plan's meetings name by their index.
    pub others: Vec<Bound>,
    /// Words in an instance's row of hoisted values.
    pub hoisted_len: usize,
    pub queues: usize,
    pub step_ticks: u64,
}

impl Compiled {
    pub fn new(Blueprint { plan, groups, others }: Blueprint, isa: Isa) -> Self {
        let (mut hoisted_len, mut queues) = (0, plan.tables.links.len());
        let mut bind = |graph: &Graph, stride| {
            let code = Program::compile(graph, isa, stride);
            hoisted_len += code.hoisted_len();
            Bound { offset: hoisted_len - code.hoisted_len(), code }
        };
        let mut compiled = Vec::<CompiledGroup>::new();
        for (index, graphs) in groups.iter().enumerate() {
            let capacity = plan.effect.groups[index].capacity as usize;
            let layout = PageLayout::new(capacity, plan.tables.columns[index].len());
            let step = bind(&graphs.step, layout.stride);
            let mut source = |(kind, graph): &(SourceKind, Graph)| {
                let (queue, width) = match *kind {
                    SourceKind::Link(link) => (link, plan.tables.links[link].width),
                    SourceKind::Emitter(_) => (post_increment(&mut queues), request::AXES),
                };
                let columns = graph.columns();
                let fields = (request::COUNT..width).filter(|&field| columns.contains(&Column::Input(field))).collect();
                Source { kind: *kind, program: bind(graph, STAGING_STRIDE), fields, width, queue }
            };
            let sources = graphs.sources.iter().map(&mut source).collect();
            let links: Vec<_> =
                (0..plan.tables.links.len()).filter(|&link| plan.tables.links[link].parent == index).collect();
            let widths = links.iter().map(|&link| plan.tables.links[link].width);
            let list_widths = [1; DEATHS + 1].into_iter().chain(widths).collect();
            let (draw, given) = (bind(&graphs.draw, layout.stride), bind(&graphs.given, STAGING_STRIDE));
            compiled.push(CompiledGroup { capacity, layout, step, draw, given, sources, links, list_widths });
        }
        let stride = |blocks| match blocks {
            Blocks::Single => LINE,
            Blocks::Pairs => PAIR_STRIDE,
            Blocks::Pages(group) => compiled[group].layout.stride,
        };
        let others = others.iter().map(|(blocks, graph)| bind(graph, stride(*blocks))).collect();
        let step_ticks = clock::ticks(1.0 / plan.effect.steps_per_second);
        Self { plan, groups: compiled, others, hoisted_len, queues, step_ticks }
    }

    pub fn programs(&self) -> impl Iterator<Item = &Bound> {
        let of_groups = self.groups.iter().flat_map(|group| {
            let births = group.sources.iter().map(|source| &source.program);
            [&group.step, &group.draw, &group.given].into_iter().chain(births)
        });
        of_groups.chain(&self.others)
    }

    pub fn staging_columns(&self) -> usize {
        // A record is at most a group's columns, rounded up to quads.
        let records = self.groups.iter().map(|group| group.layout.columns.next_multiple_of(4));
        records
            .chain((0..self.groups.len()).map(|group| sprite_columns(&self.plan.effect, group) + 1))
            .max()
            .unwrap_or(0)
    }

    /// Where a program's hoisted values are, among the rows of all instances.
    pub fn hoisted(&self, program: &Bound, row: u32) -> Range<usize> {
        let start = row as usize * self.hoisted_len + program.offset;
        start..start + program.code.hoisted_len()
    }
}

fn post_increment(counter: &mut usize) -> usize {
    *counter += 1;
    *counter - 1
}
