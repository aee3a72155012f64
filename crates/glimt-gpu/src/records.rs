//! Moves particles between their columns and the records that spatial indices work on.

use glimt_sim::backend::{Load, Programs};

use crate::commands::{Commands, NONE, Size};
use crate::layout::{Layout, Room};
use crate::shaders::{Program, job};

job! {
    struct LoadJob in ["records"] {
        records: u32,
        members: u32,
        member: u32,
        walls: u32,
        wall_counts: u32,
    }
}

job! {
    struct ResultsJob in ["results"] {
        records: u32,
        width: u32,
        members: u32,
        member: u32,
        results: u32,
        result_count: u32,
    }
}

/// The records of some groups, one after another.
pub(crate) struct Records {
    pub groups: Vec<usize>,
    /// That of them all.
    pub capacity: usize,
    /// Among the quads.
    pub at: u32,
    pub width: usize,
    programs: Vec<Program>,
}

impl Records {
    pub fn new(loads: &[Load], programs: &mut Programs, layout: &Layout, room: &mut Room) -> Self {
        let (groups, width): (Vec<_>, _) = (loads.iter().map(|load| load.group).collect(), loads[0].width);
        let (capacity, printed) = (layout.capacity(&groups), format!("const RECORD_WIDTH = {width}u;\n"));
        let program =
            |load: &Load| Program::new::<LoadJob>(&programs.others[load.program], &mut programs.packed, &printed);
        Self {
            groups,
            capacity,
            at: room.quads(capacity * width),
            width,
            programs: loads.iter().map(program).collect(),
        }
    }

    /// They must be the items. Spheres have places for their `walls` and for the counts of those.
    pub fn load(&self, commands: &mut Commands, walls: Option<[u32; 2]>) {
        let (members, [walls, wall_counts]) =
            (commands.members(self.groups.iter().copied()), walls.unwrap_or([NONE; 2]));
        for ((&group, program), member) in self.groups.iter().zip(&self.programs).zip(0..) {
            commands.for_group(group);
            commands.run_program(
                &LoadJob { records: self.at, members, member, walls, wall_counts },
                (program, "load"),
                Size::ITEMS,
            );
        }
    }

    /// Writes the words that are now in place of one group's records to some of its columns.
    pub fn store(&self, commands: &mut Commands, group: usize, columns: &[usize]) {
        let job = ResultsJob {
            records: self.at,
            width: self.width as u32,
            members: commands.members(self.groups.iter().copied()),
            member: self.groups.iter().take_while(|&&other| other != group).count() as u32,
            results: commands.give(columns.iter().map(|&column| column as u32)),
            result_count: columns.len() as u32,
        };
        commands.for_group(group);
        commands.run(&job, "store_results", Size::ITEMS);
    }
}
