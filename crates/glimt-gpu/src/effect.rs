//! One effect on the device. Each row has room for the whole capacity of every group, with its particles at the front.

use std::sync::{Arc, Mutex};

use glam::Vec3;
use glimt_doc::{Error, Fault};
use glimt_sim::backend::{Contents, Counts, ListKind, Packed, Programs, Ranges, Resident, RowCopy, Shown, Step, When};
use wgpu::Buffer;

use crate::Compute;
use crate::cells::Neighbours;
use crate::commands::{Bound, Commands};
use crate::contacts::Contacts;
use crate::context::{Context, lock};
use crate::draw::Look;
use crate::gravity::Gravity;
use crate::layout::{Layout, Room};
use crate::life::{Life, StepJob};
use crate::reports::Reports;
use crate::shaders::Program;

/// A dispatch has no more workgroups than this along y.
const MOST_ROWS: usize = 65_535;

pub(crate) struct Effect {
    pub context: Arc<Context>,
    pub layout: Layout,
    /// How many rows the buffers have room for.
    pub rows: usize,
    /// For each group.
    pub states: Vec<Buffer>,
    pub kept: Buffer,
    pub hoisted: Vec<u32>,
    pub bound: Mutex<Bound>,
    /// Where the colliders are among the assets.
    pub colliders: u32,
    pub looks: Vec<Look>,
    pub reports: Reports,
    packed: Packed,
    room: Room,
    lives: Vec<Life>,
    /// Each local group, and the program that takes it along.
    carriers: Vec<(usize, Program)>,
    neighbours: Vec<Neighbours>,
    gravities: Vec<Gravity>,
    pub contacts: Vec<Contacts>,
}

impl Effect {
    pub fn new(compute: &Compute, mut programs: Programs) -> Self {
        let (context, mut layout, meetings) = (&compute.context, Layout::new(&programs), programs.meetings.clone());
        let neighbours: Vec<_> =
            meetings.sums.iter().map(|sums| Neighbours::new(sums, &mut programs, &layout)).collect();
        let gravities: Vec<_> = meetings.trees().map(|fields| Gravity::new(fields, &mut programs, &layout)).collect();
        let contacts: Vec<_> =
            meetings.systems.iter().map(|system| Contacts::new(system, &mut programs, &mut layout)).collect();
        let Programs { groups, others, mut packed, .. } = programs;
        let lives: Vec<_> = groups.iter().enumerate().map(|group| Life::new(group, &layout, &mut packed)).collect();
        let carrier =
            |&(group, program): &(usize, usize)| (group, Program::new::<StepJob>(&others[program], &mut packed, ""));
        let carriers = meetings.carriers.iter().map(carrier).collect();
        let looks = groups.iter().map(|group| Look::new(group, &mut packed)).collect();
        let rooms = lives.iter().map(|life| life.room).chain(neighbours.iter().map(|own| own.room));
        let rooms = rooms.chain(gravities.iter().map(|own| own.room)).chain(contacts.iter().map(|own| own.room));
        let reported = |lists: &[ListKind]| lists.iter().filter(|list| matches!(list, ListKind::Report(_))).count();
        let most_events = groups.iter().map(|group| group.capacity * reported(&group.lists)).sum();
        Self {
            context: context.clone(),
            rows: 0,
            states: groups.iter().map(|_| context.storage(0)).collect(),
            kept: context.storage(0),
            hoisted: Vec::new(),
            bound: Bound::new(context).into(),
            colliders: 0,
            looks,
            reports: Reports::new(compute, most_events),
            packed,
            room: rooms.fold(Room::default(), Room::max),
            layout,
            lives,
            carriers,
            neighbours,
            gravities,
            contacts,
        }
    }

    /// Where a row's words start among what is kept.
    pub fn kept_at(&self, row: u32) -> usize {
        self.rows * self.layout.counts_len + row as usize * self.layout.kept_len
    }

    /// The most that a group can have before the next step, by what has been reported.
    pub fn most_particles(&self, row: u32, group: usize) -> usize {
        let ((known, unreported), layout) = (self.reports.age_of(row), &self.layout.groups[group]);
        let holds = known.is_current() || (unreported < u32::MAX && !self.lives[group].has_births());
        if holds { known.counts[layout.counts] as usize } else { layout.capacity }
    }

    fn check_rows(&self, rows: usize) -> Result<(), Error> {
        let of_all = |what: &str| if rows == 1 { what.into() } else { format!("{what} in {rows} instances") };
        for (index, group) in self.layout.groups.iter().enumerate() {
            let path = format!("groups/{index}/capacity");
            self.context
                .check_size(rows * group.state_len(), &path, || of_all(&format!("{} particles", group.capacity)))?;
        }
        let layout = &self.layout;
        // As much again as the hoisted values is left for a step's tables.
        let words = (layout.counts_len + layout.kept_len).max(self.room.words()).max(2 * layout.hoisted_len);
        self.context.check_size(rows * words, "", || of_all("what its particles need to meet or to spawn others"))?;
        self.context.check_size(4 * self.packed.quads.len(), "", || "its meshes and fields".into())?;
        let too_many = || {
            Error::new(
                Fault::TooLarge,
                "",
                format!("a graphics device runs at most {MOST_ROWS} instances of one effect"),
            )
        };
        (rows <= MOST_ROWS).then_some(()).ok_or_else(too_many)
    }

    fn send_assets(&mut self) {
        let (assets, packed) = (&mut lock(&self.bound).assets, &mut self.packed);
        if let Err(error) = self.context.check_size(4 * packed.quads.len(), "", || "the colliders".into()) {
            _ = self.context.failure.set(error);
            return;
        }
        let sent = if self.context.grow(assets, 4 * packed.quads.len()) { 0 } else { packed.sent };
        self.context.write(assets, 4 * sent, packed.quads[sent..].as_flattened());
        packed.sent = packed.quads.len();
    }

    /// Records and submits dispatches over some rows.
    fn run(&mut self, rows: &[u32], record: impl FnOnce(&Self, &mut Commands)) {
        let scratch = &mut *lock(&self.context.scratch);
        let mut commands = Commands::new(self, scratch);
        commands.for_rows(rows.iter().copied(), self.room);
        record(self, &mut commands);
        commands.submit();
        rows.iter().for_each(|&row| self.reports.note_change(row));
    }
}

impl Resident for Effect {
    fn reserve(&mut self, rows: usize) -> Result<(), Error> {
        if rows > self.rows {
            self.check_rows(rows)?;
            let roomy = [2 * self.rows, self.rows + self.rows / 8]
                .into_iter()
                .find(|&more| more > rows && self.check_rows(more).is_ok());
            self.resize(roomy.unwrap_or(rows));
            self.send_assets();
            // So that the first frame does not wait for the compiler.
            self.lives
                .iter()
                .flat_map(Life::programs)
                .for_each(|(program, entry)| _ = self.context.shaders.of_program(program, entry));
        }
        Ok(())
    }

    fn set_hoisted(&mut self, first: u32, words: &[u32]) {
        let at = first as usize * self.layout.hoisted_len;
        self.hoisted[at..][..words.len()].copy_from_slice(words);
        self.context.write(&lock(&self.bound).given, at, words);
        self.reports.is_outdated = true;
    }

    fn empty(&mut self, row: u32) {
        self.set_counts(row, vec![0; self.layout.counts_len]);
    }

    fn add(&mut self, row: u32, contents: &Contents) {
        self.append(row, contents);
    }

    fn read(&self, rows: &[u32], with_contacts: bool) -> Vec<Contents> {
        self.contents(rows, if with_contacts { &self.contacts } else { &[] })
    }

    fn carry(&mut self, rows: &[u32]) {
        self.run(rows, |own, commands| {
            commands.label = "carry";
            own.carriers.iter().for_each(|(group, program)| own.lives[*group].change(commands, program));
        });
    }

    fn shift(&mut self, row: u32, offset: Vec3) {
        self.run(&[row], |own, commands| {
            commands.label = "carry";
            let free =
                own.lives.iter().enumerate().filter(|(group, _)| own.carriers.iter().all(|local| local.0 != *group));
            free.for_each(|(_, life)| life.shift(commands, offset));
        });
    }

    fn step(&mut self, step: &Step) {
        if let Some(place) = self.packed.colliders() {
            self.colliders = place;
            self.send_assets();
        }
        self.run(step.rows, |own, commands| {
            own.neighbours.iter().for_each(|neighbours| neighbours.run(commands, step));
            own.gravities.iter().for_each(|gravity| gravity.run(commands, step));
            own.contacts.iter().for_each(|contacts| contacts.run(commands, step));
            let mut spans = step.spans;
            commands.output = own.reports.events.clone();
            own.lives.iter().for_each(|life| life.step(commands, step, &mut spans, own.reports.event_mask()));
        });
        self.reports.note_step(step);
    }

    fn save(&self, row: u32, copy: &mut Option<Box<dyn RowCopy>>) {
        self.copy_out(row, copy);
    }

    fn saved_bytes(&self) -> usize {
        4 * self.stretches(0).iter().map(|stretch| stretch.1.len()).sum::<usize>()
    }

    fn restore(&mut self, row: u32, copy: &dyn RowCopy) {
        self.copy_in(row, copy);
    }

    fn measure_all(&mut self) -> bool {
        let is_new = self.looks.iter().any(|look| !look.is_measured);
        self.looks.iter_mut().for_each(|look| look.is_measured = true);
        self.reports.is_outdated |= is_new;
        is_new
    }

    fn report(&mut self, shown: &[Shown], when: When) {
        self.ask_for_report(shown);
        self.reports.receive(&self.layout, when);
    }

    fn take_events(&mut self, take: &mut dyn FnMut(u32, usize, &[u32])) -> u32 {
        self.reports.take_events(take)
    }

    fn counts(&self, row: u32, group: usize) -> Counts {
        let words = &self.reports.rows[row as usize].counts[self.layout.groups[group].counts..];
        let wide = |at: usize| u64::from(words[at + 1]) << 32 | u64::from(words[at]);
        Counts { alive: words[0] as usize, born: wide(1), dropped: wide(3) }
    }

    fn ranges(&self, row: u32, group: usize) -> Option<Ranges> {
        self.reports.rows[row as usize].ranges[group]
    }

    fn is_empty(&self, row: u32) -> bool {
        let (known, layout) = (&self.reports.rows[row as usize], &self.layout);
        let mut counts =
            layout.groups.iter().map(|group| group.counts).chain(layout.links.iter().map(|link| link.queued));
        known.knows_all_births() && counts.all(|at| known.counts[at] == 0)
    }
}
