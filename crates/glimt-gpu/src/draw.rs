//! Turns particles into sprites and sorts them, without any leaving the device.

use std::any::Any;

use glam::Vec3;
use glimt_doc::{Error, Fault};
use glimt_sim::backend::{GroupPrograms, Packed, Shown};
use glimt_sim::effect::Form;
use glimt_sim::{DrawData, Sprites, World};
use wgpu::{Buffer, BufferUsages};

use crate::Compute;
use crate::commands::{Commands, NONE, Size};
use crate::context::{Scratch, lock};
use crate::effect::Effect;
use crate::layout::{Room, take};
use crate::shaders::{Program, job};
use crate::sort::Sort;

/// Words in the head of a batch or a layer: its count of quads or meshes, and then the arguments of an indexed indirect draw.
pub const HEAD_LEN: usize = 8;
/// Quads are drawn as instances of this many. Those past the count are to be dropped.
pub const QUADS_IN_INSTANCE: usize = 1 << 14;
pub(crate) const RANGES_LEN: usize = 14;

macro_rules! draw_job {
    ($name:ident in $files:tt) => {
        job! {
            struct $name in $files {
                // In quads.
                shown: u32,
                head: u32,
                first: u32,
                sprite_stride: u32,
                quads_each: u32,
                indices: u32,
                id_column: u32,
                // Those of a ribbon.
                keys: u32,
                order: u32,
                // The head of a sorted layer, and where the batch and quad of each of its entries are.
                layer: u32,
                entries: u32,
                batch: u32,
                // How many rows of batches come before in the layer.
                ordinal: u32,
                forward_x: f32,
                forward_y: f32,
                forward_z: f32,
            }
        }
    };
}
draw_job!(SpritesJob in ["sprites"]);
draw_job!(BatchesJob in ["batches"]);

/// What makes one group's sprites.
pub(crate) struct Look {
    program: Program,
    id_column: usize,
    /// Reports have its ranges.
    pub is_measured: bool,
}

fn give_shown(commands: &mut Commands, shown: &[Shown]) -> u32 {
    commands
        .give(shown.iter().flat_map(|shown| shown.origin.as_vec3().extend(shown.rewind).to_array().map(f32::to_bits)))
        / 4
}

impl Look {
    pub fn new(group: &GroupPrograms, packed: &mut Packed) -> Self {
        let program = Program::new::<SpritesJob>(&group.draw, packed, "");
        Self { program, id_column: group.id_column, is_measured: group.needs_bounds }
    }

    /// Leaves each row's ranges in the tallies.
    pub fn measure(&self, commands: &mut Commands, group: usize, shown: &[Shown]) {
        commands.label = "bounds";
        commands.for_rows(shown.iter().map(|shown| shown.row), Room { tallies: RANGES_LEN, ..Room::default() });
        commands.for_group(group);
        commands.begin(&[group], RANGES_LEN, 0);
        let job = SpritesJob { shown: give_shown(commands, shown), ..SpritesJob::default() };
        commands.run_program(&job, (&self.program, "measure"), Size::ITEMS);
    }
}

/// Where the sprites of one of [`DrawData::groups`] are, in words.
#[derive(Clone, Copy, Debug)]
pub struct DeviceBatch {
    /// Its [head](HEAD_LEN).
    pub head: u32,
    /// Its columns, which are those of [`Sprites::words`].
    pub first: u32,
    /// The words between those, which is the most sprites that it could have.
    pub stride: u32,
}

/// The sprites of one picture.
#[derive(Clone, Debug)]
pub struct DeviceSprites {
    /// All of them.
    pub words: Buffer,
    /// For each of [`DrawData::groups`].
    pub batches: Vec<DeviceBatch>,
    /// The head of each of [`DrawData::layers`] that is sorted and has any. After it come a batch and a quad for each, from the back.
    pub layers: Vec<Option<u32>>,
}

struct Batch<'a> {
    effect: &'a Effect,
    sprites: &'a Sprites,
    job: BatchesJob,
    is_ribbon: bool,
}

impl Batch<'_> {
    /// That of each row, and a ribbon's sort. The entries of layers come before all rows' quads.
    fn room(&self, entries: usize) -> (Room, Option<Sort>) {
        let (mut room, capacity) = (Room::default(), self.effect.layout.groups[self.sprites.group()].stride);
        let sort = self.is_ribbon.then(|| Sort::new(&mut room, capacity, 2 * entries as u32));
        (Room { quads: if self.is_ribbon { capacity } else { 0 }, ..room }, sort)
    }

    fn most_quads(&self) -> usize {
        let of_row = |shown: &Shown| self.effect.most_particles(shown.row, self.sprites.group());
        self.sprites.resident().iter().map(of_row).sum::<usize>() * self.job.quads_each as usize
    }

    fn record(&self, commands: &mut Commands, entries: usize) {
        let (group, shown, (room, sort)) = (self.sprites.group(), self.sprites.resident(), self.room(entries));
        commands.label = "sprites";
        commands.for_rows(shown.iter().map(|shown| shown.row), room);
        commands.for_group(group);
        let keys = if self.is_ribbon { 2 * entries as u32 } else { NONE };
        let job = BatchesJob { shown: give_shown(commands, shown), keys, entries: entries as u32, ..self.job };
        commands.begin(&[group], 0, 0);
        commands.run(&job, "place", Size::Fixed(1));
        commands.run_program(
            &bytemuck::cast::<_, SpritesJob>(job),
            (&self.effect.looks[group].program, "draw"),
            Size::ITEMS,
        );
        if let Some(sort) = sort {
            let order = sort.run(commands, &[32, 32]).order;
            commands.run(&BatchesJob { order, ..job }, "link", Size::ITEMS);
        }
    }
}

/// Batches that are made together, and sorted if they have a head.
struct Layer<'a> {
    batches: Vec<Batch<'a>>,
    head: Option<u32>,
    /// The most that it could have.
    entries: usize,
}

impl Layer<'_> {
    fn sort(&self) -> (Room, Sort) {
        let mut room = Room { quads: 2 * self.entries, ..Room::default() };
        let sort = Sort::new(&mut room, self.entries, 0);
        (room, sort)
    }

    fn room(&self) -> Room {
        let of_batch = |batch: &Batch| {
            let room = batch.room(self.entries).0.times(batch.sprites.resident().len());
            Room { quads: room.quads + 2 * self.entries, ..room }
        };
        self.batches.iter().map(of_batch).fold(self.sort().0, Room::max)
    }

    fn submit(&self, scratch: &mut Scratch, words: &Buffer) {
        let mut runs = self.batches.chunk_by(|a, b| std::ptr::eq(a.effect, b.effect)).peekable();
        while let Some(run) = runs.next() {
            let mut commands = Commands::new(run[0].effect, scratch);
            commands.output = words.clone();
            run.iter().for_each(|batch| batch.record(&mut commands, self.entries));
            if let Some(layer) = self.head.filter(|_| runs.peek().is_none()) {
                let rows: usize = self.batches.iter().map(|batch| batch.sprites.resident().len()).sum();
                let (job, (room, sort)) =
                    (BatchesJob { layer, entries: self.entries as u32, ..BatchesJob::default() }, self.sort());
                commands.for_rows(0..1, room);
                commands.run(&job, "count_layer", Size::Fixed(1));
                commands.begin(&[], 0, 0);
                commands.most_items = self.batches.iter().map(Batch::most_quads).sum();
                let order = sort.run(&mut commands, &[32, 32, rows.next_power_of_two().ilog2(), 32]).order;
                commands.run(&BatchesJob { order, ..job }, "write_order", Size::ITEMS);
            }
            commands.submit();
        }
    }
}

impl Compute {
    /// That of a world, if it has one.
    pub fn of(world: &World) -> Option<&Self> {
        (world.backend()? as &dyn Any).downcast_ref()
    }

    /// Makes the sprites of draw data that a world of this back end has [left on it](DrawData::leave_on_device), for a camera that
    /// looks along `forward`. `indices` has for each group those of its mesh, or 0 for quads. The buffer is `kept` from picture to
    /// picture, and its first `reserved` words are the caller's.
    pub fn draw(
        &self,
        (world, data): (&World, &DrawData),
        (forward, indices): (Vec3, &[u32]),
        (kept, reserved): (&mut Option<Buffer>, usize),
    ) -> Result<DeviceSprites, Error> {
        let (mut end, mut places) = (reserved, Vec::new());
        let solids = 0..data.layers().next().map_or(data.groups().len(), |layer| layer.groups.start);
        let mut layers = Vec::new();
        for (groups, is_sorted) in
            [(solids, false)].into_iter().chain(data.layers().map(|layer| (layer.groups, layer.is_sorted)))
        {
            let (mut layer, mut ordinal) = (Layer { batches: Vec::new(), head: None, entries: 0 }, 0);
            for (index, sprites) in groups.clone().zip(&data.groups()[groups]) {
                let resident =
                    world.resident(sprites.effect()).and_then(|own| (own as &dyn Any).downcast_ref::<Effect>());
                let (effect, settings) = resident
                    .zip(world.effect(sprites.effect()))
                    .ok_or_else(|| Error::new(Fault::Missing, "", "the draw data is not of a world on this device"))?;
                let (form, rows) = (settings.groups[sprites.group()].renderer.form, sprites.resident().len());
                let stride = rows * effect.layout.groups[sprites.group()].stride;
                let (head, first) =
                    (take(&mut end, HEAD_LEN) as u32, take(&mut end, stride * sprites.columns()) as u32);
                places.push(DeviceBatch { head, first, stride: stride as u32 });
                let job = BatchesJob {
                    head,
                    first,
                    sprite_stride: stride as u32,
                    quads_each: sprites.quads_each(form) as u32,
                    indices: indices[index],
                    id_column: effect.looks[sprites.group()].id_column as u32,
                    batch: index as u32,
                    ordinal: take(&mut ordinal, rows) as u32,
                    forward_x: forward.x,
                    forward_y: forward.y,
                    forward_z: forward.z,
                    ..BatchesJob::default()
                };
                layer.entries += usize::from(is_sorted) * stride * job.quads_each as usize;
                layer.batches.extend((rows > 0).then_some(Batch {
                    effect,
                    sprites,
                    job,
                    is_ribbon: form == Form::Ribbon,
                }));
            }
            layer.head = (layer.entries > 0).then(|| take(&mut end, HEAD_LEN + 2 * layer.entries) as u32);
            layer.batches.iter_mut().for_each(|batch| batch.job.layer = layer.head.unwrap_or(NONE));
            layers.push(layer);
        }

        let (context, room) = (&self.context, layers.iter().map(Layer::room).fold(Room::default(), Room::max));
        context.check_size(end.max(room.words()), "", || "drawing all that the instances have room for".into())?;
        let usage = BufferUsages::STORAGE | BufferUsages::INDIRECT | BufferUsages::COPY_DST;
        let new = || {
            context.device.create_buffer(&wgpu::BufferDescriptor {
                label: None,
                size: 16,
                usage,
                mapped_at_creation: false,
            })
        };
        let (words, scratch) = (kept.get_or_insert_with(new), &mut *lock(&context.scratch));
        context.grow(words, end);
        scratch.make_room(context, room);
        layers.iter().for_each(|layer| layer.submit(scratch, words));
        Ok(DeviceSprites {
            words: words.clone(),
            batches: places,
            layers: layers[1..].iter().map(|layer| layer.head).collect(),
        })
    }
}
