//! The far fields of groups that share one tree.

use glimt_sim::backend::{Field, Programs, Step};

use crate::commands::{Commands, Size};
use crate::layout::{Layout, Room};
use crate::records::Records;
use crate::shaders::job;
use crate::tree::Tree;

job! {
    struct GravityJob in ["survey", "tree", "gravity"] with glimt_spatial::print_pulls {
        records: u32,
        width: u32,
        keys: u32,
        order: u32,
        sorted: u32,
        nodes: u32,
        leaves: u32,

        level: u32,
        settings: u32,
    }
}

pub(crate) struct Gravity {
    pub room: Room,
    fields: Vec<Field>,
    bodies: Records,
    tree: Tree,
    job: GravityJob,
}

impl Gravity {
    pub fn new(fields: &[Field], programs: &mut Programs, layout: &Layout) -> Self {
        let mut room = Room::default();
        let bodies = Records::new(&fields[0].loads, programs, layout, &mut room);
        let tree @ Tree { keys, nodes, leaves, .. } = Tree::new(&mut room, bodies.capacity, 6);
        let sorted = room.quads(bodies.capacity);
        let job = GravityJob { records: bodies.at, width: 1, keys, sorted, nodes, leaves, ..GravityJob::default() };
        Self { room, fields: fields.into(), bodies, tree, job }
    }

    pub fn run(&self, commands: &mut Commands, step: &Step) {
        commands.label = "tree";
        commands.begin(&self.bodies.groups, 0, 0);
        self.bodies.load(commands, None);
        commands.run(&self.job, "fit", Size::Planner);
        let order = self.tree.build(commands, |order, level| GravityJob { order, level, ..self.job });
        commands.label = "gravity";
        let mut summed = Vec::new();
        for field in &self.fields {
            let own: Vec<_> =
                step.rows.iter().flat_map(|&row| (step.settings)(field.settings, row).map(f32::to_bits)).collect();
            if own != summed {
                let settings = commands.give(own.iter().copied());
                commands.run(&GravityJob { order, settings, ..self.job }, "attract", Size::ITEMS);
                summed = own;
            }
            self.bodies.store(commands, field.group, &field.columns);
        }
    }
}
