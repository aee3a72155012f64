//! An effect's programs for this processor.

use std::ops::Range;
use std::sync::Arc;
use std::sync::atomic::{AtomicU64, Ordering};

use glimt_kernel::{Column, Graph, Isa, LINE, Program};
use glimt_spatial::PAIR_STRIDE;

use super::clock;
use super::pool::{PageLayout, STAGING_STRIDE};
use crate::backend::{Feed, GroupPrograms, Kernel, LinkPlan, ListKind, Packed, Programs};
use crate::effect::{Group, Integrator};
use crate::lower::blueprint::{Blocks, Blueprint, Plan};
use crate::lower::control::Stage;
use crate::lower::draw::sprite_columns;
use crate::lower::layout::{DEATHS, column, request};
use crate::lower::reports::REPORT_WIDTH;
use crate::lower::spawn::Link;

/// A program, and where its hoisted values are in an instance's row.
pub(super) struct Bound {
    pub code: Program,
    pub graph: Arc<Graph>,
    pub offset: usize,
}

pub(super) struct Source {
    pub kind: Feed,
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
    /// The queue that each of its lists after [`DEATHS`] feeds. Those of the links come first, and then those of the reports.
    pub queues: Vec<usize>,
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
    pub stages: Vec<Stage<Program>>,
    /// Tells it from every other, so that no state is restored into programs that it does not fit.
    pub serial: u64,
}

impl Compiled {
    pub fn new(Blueprint { plan, groups, others, stages }: Blueprint, isa: Isa) -> Self {
        // The first quad of a row has the seed.
        let (mut hoisted_len, mut queues) = (4, plan.tables.links.len() + plan.tables.reports.len());
        let mut bind = |graph: &Graph, stride| {
            let code = Program::compile(graph, isa, stride);
            let offset = hoisted_len;
            hoisted_len += code.hoisted_len().next_multiple_of(4);
            Bound { code, graph: Arc::new(graph.clone()), offset }
        };
        let mut compiled = Vec::<CompiledGroup>::new();
        for (index, graphs) in groups.iter().enumerate() {
            let capacity = plan.effect.groups[index].capacity as usize;
            let layout = PageLayout::new(capacity, plan.tables.columns[index].len());
            let step = bind(&graphs.step, layout.stride);
            let mut source = |(kind, graph): &(Feed, Graph)| {
                let (queue, width) = match *kind {
                    Feed::Link(link) => (link, plan.tables.links[link].width),
                    Feed::Emitter(_) => (post_increment(&mut queues), request::AXES),
                };
                let columns = graph.columns();
                let fields = (request::COUNT..width).filter(|&field| columns.contains(&Column::Input(field))).collect();
                Source { kind: *kind, program: bind(graph, STAGING_STRIDE), fields, width, queue }
            };
            let sources = graphs.sources.iter().map(&mut source).collect();
            let links = plan.tables.links.iter().map(|link| (link.parent, link.list, link.width));
            let all = links.chain(plan.tables.reports.iter().map(|report| (report.group, report.list, REPORT_WIDTH)));
            let mut lists: Vec<_> = all.zip(0..).filter(|((group, ..), _)| *group == index).collect();
            lists.sort_unstable();
            let list_widths = [1; DEATHS + 1].into_iter().chain(lists.iter().map(|&((.., width), _)| width)).collect();
            let queues = lists.iter().map(|list| list.1).collect();
            let (draw, given) = (bind(&graphs.draw, layout.stride), bind(&graphs.given, STAGING_STRIDE));
            compiled.push(CompiledGroup { capacity, layout, step, draw, given, sources, queues, list_widths });
        }
        let stride = |blocks| match blocks {
            Blocks::Single => LINE,
            Blocks::Pairs => PAIR_STRIDE,
            Blocks::Pages(group) => compiled[group].layout.stride,
        };
        let others = others.iter().map(|(blocks, graph)| bind(graph, stride(*blocks))).collect();
        let step_ticks = clock::ticks(1.0 / plan.effect.steps_per_second);
        let stage = |Stage { program, slots, outputs, is_read }: Stage| Stage {
            program: Program::of_instances(&program, isa),
            slots,
            outputs,
            is_read,
        };
        static COMPILED: AtomicU64 = AtomicU64::new(0);
        let (stages, serial) = (stages.into_iter().map(stage).collect(), COMPILED.fetch_add(1, Ordering::Relaxed));
        Self { plan, groups: compiled, others, hoisted_len, queues, step_ticks, stages, serial }
    }

    /// The seconds in a step, and what a lone particle moves by as a share of its acceleration times their square.
    pub fn dt_and_lead(&self) -> (f32, f32) {
        let effect = &self.plan.effect;
        ((1.0 / effect.steps_per_second) as f32, if effect.integrator == Integrator::Exact { 0.5 } else { 0.0 })
    }

    pub fn for_device(&self, rooms: &[usize]) -> Programs {
        let (plan, links) = (&self.plan, &self.plan.tables.links);
        let kernel = |bound: &Bound| Kernel { graph: bound.graph.clone(), offset: bound.offset };
        let list = |&queue: &usize| queue.checked_sub(links.len()).map_or(ListKind::Link(queue), ListKind::Report);
        let group = |(index, (group, settings)): (usize, (&CompiledGroup, &Group))| GroupPrograms {
            capacity: group.capacity,
            room: rooms[index],
            columns: group.layout.columns,
            id_column: plan.tables.find_column(index, column::ID[0]).expect("every group has ids"),

            needs_bounds: settings.renderer.visible && settings.renderer.needs_bounds(),
            step: kernel(&group.step),
            draw: kernel(&group.draw),

            sources: group.sources.iter().map(|source| (source.kind, kernel(&source.program))).collect(),
            lists: group.queues.iter().map(list).collect(),
        };
        let (dt, lead) = self.dt_and_lead();
        Programs {
            groups: self.groups.iter().zip(&plan.effect.groups).enumerate().map(group).collect(),
            links: links.iter().map(|&Link { parent, target, width, .. }| LinkPlan { parent, target, width }).collect(),
            meetings: plan.meetings.clone(),
            others: self.others.iter().map(kernel).collect(),
            hoisted_len: self.hoisted_len,
            dt,
            lead,
            packed: Packed::new(plan.tables.colliders.clone()),
        }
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
