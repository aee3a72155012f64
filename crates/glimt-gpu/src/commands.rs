//! Records the dispatches of one effect, and submits them with the tables that they read.

use std::sync::MutexGuard;

use rustc_hash::FxHashMap;
use wgpu::{BindGroup, Buffer, ComputePipeline};

use crate::context::{Context, Scratch, lock};
use crate::effect::Effect;
use crate::layout::Room;
use crate::shaders::{Job, Program, job};

pub(crate) const WORKGROUP: usize = 256;
/// An axis may have only 65,535. This is far fewer, so that effects of all sizes run on the same path.
pub(crate) const WORKGROUPS_ALONG_X: usize = 256;
pub(crate) const NONE: u32 = u32::MAX;
/// Words for each dispatch in the buffer of jobs, which suits every device's alignment.
pub(crate) const JOB_LEN: usize = 64;
/// A binding that has not been used in this many submissions is dropped, with any buffer that only it holds.
const PATIENCE: u32 = 256;

job! {
    /// Where everything is, for the rows, the group and the program of a dispatch.
    pub(crate) struct Place in ["common"] {
        rows: u32,
        row_count: u32,
        hoisted_quads: u32,
        counts_len: u32,
        kept_first: u32,
        kept_len: u32,
        work_len: u32,
        quads_len: u32,
        tallies_len: u32,
        colliders: u32,
        dt: f32,
        state_len: u32,
        stride: u32,
        columns: u32,
        counts: u32,
        hoisted: u32,
        lookups: u32,
    }
}

job! {
    struct BeginJob in ["begin"] {
        members: u32,
        member_count: u32,
        cleared: u32,
        dispatches: u32,
    }
}

/// How many invocations each row gets.
#[derive(Clone, Copy)]
pub(crate) enum Size {
    /// So many.
    Fixed(usize),
    /// One workgroup, which may size later dispatches.
    Planner,
    /// What earlier kernels have asked for under a number.
    Asked(usize),
}

/// The sizes that [`Commands::begin`] asks for.
impl Size {
    pub const ITEMS: Self = Self::Asked(0);
    pub const SORT_TILES: Self = Self::Asked(1);
    pub const CELLS: Self = Self::Asked(2);
}

struct Dispatch {
    label: &'static str,
    pipeline: ComputePipeline,
    state: Buffer,
    /// Without one, the sizes.
    output: Option<Buffer>,
    workgroups: Result<[u32; 3], usize>,
}

/// What an effect binds, and its bindings so far.
pub(crate) struct Bound {
    pub given: Buffer,
    pub assets: Buffer,
    /// The buffers that all of those have.
    shared: Vec<Buffer>,
    groups: FxHashMap<[Buffer; 2], (BindGroup, u32)>,
}

impl Bound {
    pub fn new(context: &Context) -> Self {
        Self { given: context.storage(4), assets: context.storage(4), shared: Vec::new(), groups: FxHashMap::default() }
    }
}

pub(crate) struct Commands<'a> {
    pub effect: &'a Effect,
    scratch: &'a mut Scratch,
    /// What the next dispatches are timed as.
    pub label: &'static str,
    /// What they write events or sprites to.
    pub output: Buffer,
    /// No row has more items than this, as far as the host knows.
    pub most_items: usize,
    rows: Vec<u32>,
    place: Place,
    state: Buffer,
    tables: Vec<u32>,
    jobs: Vec<u32>,
    dispatches: Vec<Dispatch>,
    sizes: usize,
}

impl<'a> Commands<'a> {
    pub fn new(effect: &'a Effect, scratch: &'a mut Scratch) -> Self {
        let layout = &effect.layout;
        let place = Place {
            hoisted_quads: layout.hoisted_len as u32 / 4,
            counts_len: layout.counts_len as u32,
            kept_first: effect.kept_at(0) as u32,
            kept_len: layout.kept_len as u32,
            colliders: effect.colliders,
            dt: layout.dt,
            ..Place::default()
        };
        let ([state, output], (rows, tables, jobs, dispatches)) = (scratch.blanks.clone(), Default::default());
        Self {
            effect,
            scratch,
            label: "",
            output,
            most_items: 0,
            rows,
            place,
            state,
            tables,
            jobs,
            dispatches,
            sizes: 0,
        }
    }

    /// Gives kernels some words, which start a quad. Returns their place in words.
    pub fn give(&mut self, words: impl IntoIterator<Item = u32>) -> u32 {
        let place = self.effect.hoisted.len() + self.tables.len();
        self.tables.extend(words);
        self.tables.resize(self.tables.len().next_multiple_of(4), 0);
        place as u32
    }

    /// The next dispatches are over these rows, which each get so much scratch memory.
    pub fn for_rows(&mut self, rows: impl Iterator<Item = u32>, room: Room) {
        self.rows = rows.collect();
        let (count, place) = (self.rows.len(), self.place);
        let [work_len, quads_len, tallies_len] = [room.work, room.quads, room.tallies].map(|len| len as u32);
        self.place = Place {
            rows: self.give(self.rows.clone()),
            row_count: count as u32,
            work_len,
            quads_len,
            tallies_len,
            ..place
        };
        self.scratch.make_room(&self.effect.context, room.times(count));
    }

    /// And over this group.
    pub fn for_group(&mut self, index: usize) {
        let group = &self.effect.layout.groups[index];
        (self.place.stride, self.place.columns) = (group.stride as u32, group.columns as u32);
        (self.place.state_len, self.place.counts) = (group.state_len() as u32, group.counts as u32);
        self.state = self.effect.states[index].clone();
    }

    /// The table by which kernels know some groups.
    pub fn members(&mut self, groups: impl IntoIterator<Item = usize>) -> u32 {
        let layout = &self.effect.layout;
        self.give(groups.into_iter().map(|group| layout.groups[group].counts as u32))
    }

    /// Takes the particles of some groups as each row's items, or else what its work says. Clears the first tallies, and so many
    /// sizes after the three that it asks for.
    pub fn begin(&mut self, groups: &[usize], cleared: usize, sizes: usize) {
        let job = BeginJob {
            members: self.members(groups.iter().copied()),
            member_count: groups.len() as u32,
            cleared: cleared as u32,
            dispatches: 3 + sizes as u32,
        };
        let of_row = |&row: &u32| groups.iter().map(|&group| self.effect.most_particles(row, group)).sum();
        self.most_items = self.rows.iter().map(of_row).max().unwrap_or(0);
        self.sizes = self.sizes.max(3 + sizes);
        self.run(&job, "begin", Size::Fixed(cleared.max(1)));
        self.dispatches.last_mut().expect("it was just added").output = None;
    }

    pub fn run<J: Job>(&mut self, job: &J, entry: &'static str, size: Size) {
        self.add(job, self.effect.context.shaders.fixed::<J>(entry), size);
    }

    pub fn run_program(&mut self, job: &impl Job, (program, entry): (&Program, &'static str), size: Size) {
        (self.place.hoisted, self.place.lookups) = (program.hoisted, self.give(program.lookups.iter().copied()));
        self.add(job, self.effect.context.shaders.of_program(program, entry), size);
    }

    fn add(&mut self, job: &impl Job, pipeline: ComputePipeline, size: Size) {
        let end = self.jobs.len() + JOB_LEN;
        self.jobs.extend(bytemuck::cast_slice::<_, u32>(&[self.place]));
        self.jobs.extend(bytemuck::cast_slice::<_, u32>(&[*job]));
        self.jobs.resize(end, 0);
        let fixed = |invocations: usize| {
            let workgroups = invocations.div_ceil(WORKGROUP);
            [
                workgroups.min(WORKGROUPS_ALONG_X) as u32,
                self.place.row_count,
                workgroups.div_ceil(WORKGROUPS_ALONG_X) as u32,
            ]
        };
        let (workgroups, output) = match size {
            Size::Fixed(invocations) => (Ok(fixed(invocations)), Some(self.output.clone())),
            Size::Planner => (Ok(fixed(1)), None),
            Size::Asked(number) => (Err(number), Some(self.output.clone())),
        };
        self.dispatches.push(Dispatch { label: self.label, pipeline, state: self.state.clone(), output, workgroups });
    }

    /// Writes the jobs and the tables, and returns the bindings that go with their buffers.
    fn upload(&mut self) -> MutexGuard<'a, Bound> {
        let (effect, scratch) = (self.effect, &mut *self.scratch);
        let (context, mut bound) = (&effect.context, lock(&effect.bound));
        context.grow(&mut scratch.jobs, self.jobs.len());
        context.grow(&mut scratch.sizes, 3 * self.sizes);
        if context.grow(&mut bound.given, effect.hoisted.len() + self.tables.len()) {
            context.write(&bound.given, 0, &effect.hoisted);
        }
        context.write(&bound.given, effect.hoisted.len(), &self.tables);
        context.write(&scratch.jobs, 0, &self.jobs);
        let shared =
            [&scratch.jobs, &bound.given, &bound.assets, &effect.kept, &scratch.work, &scratch.quads, &scratch.tallies];
        if !bound.shared.iter().eq(shared) {
            bound.shared = shared.map(Buffer::clone).into();
            bound.groups.clear();
        }
        bound.groups.retain(|_, (_, idle)| {
            *idle += 1;
            *idle < PATIENCE
        });
        bound
    }

    /// `then` may add copies from the scratch memory.
    pub fn submit_with(mut self, then: impl FnOnce(&mut wgpu::CommandEncoder, &Scratch)) {
        let (context, mut bound) = (&self.effect.context, self.upload());
        let (Bound { shared, groups, .. }, scratch, mut encoder) = (&mut *bound, self.scratch, context.encoder());
        let bind = |[state, output]: &[Buffer; 2]| {
            let size = wgpu::BufferSize::new(4 * JOB_LEN as u64);
            let jobs = wgpu::BindingResource::Buffer(wgpu::BufferBinding { buffer: &shared[0], offset: 0, size });
            let rest =
                shared[1..3].iter().chain([state]).chain(&shared[3..]).chain([output]).map(Buffer::as_entire_binding);
            let all = [jobs].into_iter().chain(rest).zip(0..);
            let entries =
                &all.map(|(resource, binding)| wgpu::BindGroupEntry { binding, resource }).collect::<Vec<_>>();
            let layout = &context.shaders.bindings;
            (context.device.create_bind_group(&wgpu::BindGroupDescriptor { label: None, layout, entries }), 0)
        };
        let (is_timed, mut offsets) = (scratch.timer.is_some(), (0..).step_by(4 * JOB_LEN));
        for run in self.dispatches.chunk_by(|a, b| !is_timed || a.label == b.label) {
            let timestamp_writes = scratch.timer.as_mut().and_then(|timer| timer.next_pass(run[0].label, run.len()));
            let mut pass = encoder.begin_compute_pass(&wgpu::ComputePassDescriptor { label: None, timestamp_writes });
            for (dispatch, offset) in run.iter().zip(&mut offsets) {
                let own = [dispatch.state.clone(), dispatch.output.as_ref().unwrap_or(&scratch.sizes).clone()];
                let (group, idle) = groups.entry(own).or_insert_with_key(bind);
                *idle = 0;
                pass.set_pipeline(&dispatch.pipeline);
                pass.set_bind_group(0, &*group, &[offset]);
                match dispatch.workgroups {
                    Ok([x, y, z]) => pass.dispatch_workgroups(x, y, z),
                    Err(number) => pass.dispatch_workgroups_indirect(&scratch.sizes, 12 * number as u64),
                }
            }
        }
        then(&mut encoder, scratch);
        context.submit(scratch, encoder);
        scratch.timer.iter_mut().for_each(|timer| timer.collect_if_full(context));
    }

    pub fn submit(self) {
        self.submit_with(|_, _| {});
    }
}

impl Scratch {
    /// What it held is lost if it grows.
    pub fn make_room(&mut self, context: &Context, room: Room) {
        context.grow(&mut self.work, room.work);
        context.grow(&mut self.quads, 4 * room.quads);
        context.grow(&mut self.tallies, room.tallies);
    }
}
