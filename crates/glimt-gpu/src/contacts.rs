//! Groups that collide with each other.

use std::ops::Range;

use glimt_sim::backend::{Member, Programs, Step, System};
use glimt_spatial::contacts::print_laws;

use crate::commands::{Commands, Size};
use crate::layout::{Layout, Room, take};
use crate::records::Records;
use crate::shaders::job;
use crate::tree::Tree;

/// The most pairs that belong to one sphere, which only one deep inside others has.
pub(crate) const MOST_PAIRS: usize = 16;
pub(crate) const MOST_SUBSTEPS: u32 = 48;
/// The most that substeps rise by in a step, so that the host knows how many to record.
pub(crate) const MORE_SUBSTEPS: u32 = 2;
/// The words of a system among the counts, of which the first is its substeps and the third its spheres.
const MEMORY_LEN: usize = 5;
/// The most walls that hold one up.
pub(crate) const MOST_WALLS: usize = 4;

job! {
    struct ContactsJob in ["survey", "tree", "spheres", "pairs", "springs", "impacts"] with print_laws {
        records: u32,
        width: u32,
        keys: u32,
        order: u32,
        nodes: u32,
        leaves: u32,

        level: u32,
        capacity: u32,
        sorted: u32,
        probes: u32,
        walls: u32,
        wall_counts: u32,
        flags: u32,
        springs: u32,
        spring_counts: u32,
        waiting: u32,
        memory: u32,
        notes: u32,
        /// In quads: for each row and kind the friction, the restitution and the kinds that it meets.
        settings: u32,
        kinds: u32,
        lead: f32,
        /// From 1.
        substep: u32,
    }
}

pub(crate) struct Contacts {
    pub room: Room,
    members: Vec<Member>,
    spheres: Records,
    tree: Tree,
    job: ContactsJob,
}

impl Contacts {
    /// Adds what it keeps to the layout.
    pub fn new(System { members }: &System, programs: &mut Programs, layout: &mut Layout) -> Self {
        let (mut room, loads): (_, Vec<_>) = (Room::default(), members.iter().map(|member| member.load).collect());
        let spheres = Records::new(&loads, programs, layout, &mut room);
        let capacity = spheres.capacity;
        room.tallies(8 + 8 * capacity);
        let tree @ Tree { keys, nodes, leaves, .. } = Tree::new(&mut room, capacity, 2);
        let job = ContactsJob {
            records: spheres.at,
            width: spheres.width as u32,
            keys,
            nodes,
            leaves,
            capacity: capacity as u32,
            sorted: room.quads(9 * capacity),
            probes: {
                // A probe and its shape share a line of the cache.
                room.quads(room.quads % 2);
                room.quads(2 * capacity)
            },
            walls: room.quads(2 * MOST_WALLS * capacity),
            wall_counts: room.work(capacity),
            flags: room.work(capacity),
            springs: room.work(5 * MOST_PAIRS * capacity),
            spring_counts: room.work(capacity),
            waiting: room.work(2 * capacity),
            memory: take(&mut layout.counts_len, MEMORY_LEN) as u32,
            notes: take(&mut layout.kept_len, (6 * MOST_PAIRS + 2) * capacity) as u32,
            kinds: members.len() as u32,
            lead: programs.lead,
            ..ContactsJob::default()
        };
        Self { room, members: members.clone(), spheres, tree, job }
    }

    /// Where its memory is among a row's counts, and its notes of so many spheres among what is kept.
    pub fn kept(&self, counts: &[u32]) -> (Range<usize>, impl Iterator<Item = Range<usize>> + use<>) {
        let (memory, capacity, notes) = (self.job.memory as usize, self.job.capacity as usize, self.job.notes as usize);
        let len = (counts[memory + 2] as usize).min(capacity);
        let column = move |column: usize| {
            let start = notes + column * capacity;
            start..start + if column == 6 * MOST_PAIRS { 2 * len } else { len }
        };
        (memory..memory + MEMORY_LEN, (0..=6 * MOST_PAIRS).map(column))
    }

    pub fn run(&self, commands: &mut Commands, step: &Step) {
        let kind = |member: &Member, row| {
            let [restitution, friction] = member.material.map_or([0.0; 2], |program| (step.settings)(program, row));
            [friction.to_bits(), restitution.to_bits(), member.meets, 0]
        };
        let kinds = step.rows.iter().flat_map(|&row| self.members.iter().flat_map(move |member| kind(member, row)));
        let job = ContactsJob { settings: commands.give(kinds) / 4, ..self.job };
        let needed = |&row: &u32| {
            let (known, unreported) = commands.effect.reports.age_of(row);
            known.counts[job.memory as usize].max(1).saturating_add(unreported.saturating_mul(MORE_SUBSTEPS))
        };
        let substeps = step.rows.iter().map(needed).max().unwrap_or(0).min(MOST_SUBSTEPS);
        commands.label = "tree";
        commands.begin(&self.spheres.groups, 8, MOST_SUBSTEPS as usize);
        self.spheres.load(commands, Some([job.walls, job.wall_counts]));
        commands.run(&job, "plan", Size::Planner);
        let job =
            ContactsJob { order: self.tree.build(commands, |order, level| ContactsJob { order, level, ..job }), ..job };

        commands.label = "pairs";
        commands.run(&job, "find_pairs", Size::ITEMS);
        commands.label = "springs";
        commands.run(&job, "set_springs", Size::ITEMS);
        // Only the device knows how many are needed. The rest have no workgroups.
        commands.label = "substeps";
        for substep in 1..=substeps {
            let (job, size) = (ContactsJob { substep, ..job }, Size::Asked(2 + substep as usize));
            ["push", "integrate", "strike"].into_iter().for_each(|entry| commands.run(&job, entry, size));
            commands.run(&job, "strike_rest", Size::Fixed(1));
        }
        commands.label = "springs";
        commands.run(&job, "finish", Size::ITEMS);
        self.members.iter().for_each(|member| self.spheres.store(commands, member.load.group, &member.columns));
    }
}
