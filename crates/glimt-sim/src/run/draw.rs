//! Draw data: particles as sprites, at the host's time between the last two steps.

use std::ops::Range;

use glam::{DVec3, Vec3};
use glimt_kernel::{Block, LINE, Uniforms};

use super::bounds::union;
use super::group::GroupState;
use super::handles::EffectId;
use super::runtime::Runtime;
use super::solids::DrawnSolid;
use super::sort::{Ordering, Who};
use super::sprites::{Appearance, Sprites};
use super::worker::{Crew, Worker};
use super::world::World;
use crate::backend::{Shown, When};
use crate::effect::{Blend, Form};
use crate::lower::draw::sprite_columns;
use crate::lower::layout::column;

/// Groups that are blended together, after those of earlier layers.
#[derive(Clone, Debug)]
pub struct DrawLayer<'a> {
    /// Their indices in [`DrawData::groups`].
    pub groups: Range<usize>,
    /// Such an index, and that of a sprite, for each from back to front. Of two at one depth, that of the earlier effect,
    /// group, instance or birth is first. It is empty where all only add light, so that their order does not matter.
    pub order: &'a [[u32; 2]],
    /// Some of them cover others, so that their order matters.
    pub is_sorted: bool,
}

/// A group that is to be drawn.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
struct Queued {
    /// None for what is solid.
    layer: Option<i32>,
    effect: EffectId,
    group: usize,
    covers: bool,
}

/// What [`World::draw_data`] fills. Keep it from frame to frame, so that its memory is reused.
#[derive(Debug, Default)]
pub struct DrawData {
    origin: DVec3,
    groups: Vec<Sprites>,
    used: usize,
    /// The groups of each, and its part of the order.
    layers: Vec<([Range<usize>; 2], bool)>,
    leaves_on_device: bool,
    solids: Vec<DrawnSolid>,
    ordering: Ordering,
    queue: Vec<Queued>,
    /// Each page's index, and the row of its instance.
    pages: Vec<(u32, u32)>,
}

impl DrawData {
    /// The point that positions are relative to.
    pub fn origin(&self) -> DVec3 {
        self.origin
    }

    /// The sprites of each visible group: first spheres and meshes, and then the rest by their layers.
    pub fn groups(&self) -> &[Sprites] {
        &self.groups[..self.used]
    }

    /// The layers of those that are blended, in the order in which to draw them.
    pub fn layers(&self) -> impl Iterator<Item = DrawLayer<'_>> {
        self.layers.iter().cloned().map(|([groups, order], is_sorted)| DrawLayer {
            groups,
            is_sorted,
            order: &self.ordering.order[order],
        })
    }

    /// The zones that are drawn, from all instances.
    pub fn solids(&self) -> &[DrawnSolid] {
        &self.solids
    }

    /// Says that the particles of a world with a device will be drawn there. Otherwise filling this waits for that, and copies them.
    pub fn leave_on_device(&mut self, leaves: bool) {
        self.leaves_on_device = leaves;
    }

    /// Leaves nothing to draw.
    pub fn clear(&mut self, origin: DVec3) {
        (self.origin, self.used) = (origin, 0);
        self.solids.clear();
        self.layers.clear();
        self.ordering.clear();
    }

    /// With `forward`, its sprites are also given to the ordering.
    fn add_group(
        &mut self,
        crew: &mut Crew,
        runtime: &Runtime,
        (queued, appearance): (Queued, Appearance),
        forward: Option<Vec3>,
    ) {
        let (Queued { effect, group, .. }, plan) = (queued, &runtime.compiled.plan);
        self.used += 1;
        self.groups.resize_with(self.used.max(self.groups.len()), Sprites::default);
        let sprites = &mut self.groups[self.used - 1];
        (sprites.effect, sprites.group, sprites.appearance) = (effect, group, appearance);
        (sprites.len, sprites.columns, sprites.reported) = (0, sprite_columns(&plan.effect, group), None);
        sprites.resident.clear();
        if self.leaves_on_device && runtime.remote.is_some() {
            return runtime.list_resident(self.origin, sprites);
        }
        let GroupState { pool, populations, .. } = &runtime.readable()[group];
        let room = (runtime.instances.len() * runtime.compiled.groups[group].capacity)
            .min(pool.reserved_pages() * pool.layout.len);
        self.pages.clear();
        self.pages.reserve(pool.reserved_pages());
        for ((population, instance), row) in populations.iter().zip(&runtime.instances).zip(0..) {
            if instance.appearance == appearance {
                self.pages.extend(population.pages.iter().map(|&page| (page, row)));
            }
        }
        let (len, columns) = (self.pages.iter().map(|&(page, _)| pool.len_of(page)).sum(), sprites.columns);
        sprites.len = len;
        if sprites.words.len() < room.max(len) * columns {
            sprites.words = vec![0; room.max(len) * columns];
        }
        write_sprites(crew, runtime, &self.pages, self.origin, sprites);

        let ids = plan.tables.find_column(group, column::ID[0]).expect("every group has ids");
        let whose = self.pages.iter().flat_map(|&(page, row)| {
            let [ids, ages] = [ids, column::AGE].map(|column| &pool.words_of(page)[column * pool.layout.stride..]);
            ids[..pool.len_of(page)].iter().zip(ages).map(move |(&id, &age)| Who { row, youth: !age, id })
        });
        if plan.effect.groups[group].renderer.form == Form::Ribbon {
            self.ordering.link(sprites, whose.clone(), room);
        }
        if let Some(forward) = forward {
            self.ordering.add((self.used - 1, sprites), whose, forward, room);
        }
    }
}

impl Runtime {
    /// Leaves the columns of a page's sprites in the worker's staging, relative to their instance's origin.
    pub fn make_sprites(&self, worker: &mut Worker, group: usize, (page, row): (u32, u32)) {
        let (pool, program) = (&self.readable()[group].pool, &self.compiled.groups[group].draw);
        let rewind = self.shown(row).rewind;
        let column = sprite_columns(&self.compiled.plan.effect, group) * pool.layout.stride;
        worker.staging[column..][..pool.len_of(page).next_multiple_of(LINE)].fill(rewind.to_bits());
        let block = Block { inputs: pool.words_of(page), ..Block::new(&mut worker.staging, pool.len_of(page)) };
        worker.machine.run(
            &program.code,
            Uniforms::Shared(&self.hoisted[self.compiled.hoisted(program, row)]),
            block,
            &mut [],
        );
    }

    fn list_resident(&self, origin: DVec3, sprites: &mut Sprites) {
        let rows = || self.live_rows().filter(|&row| self.instances[row as usize].appearance == sprites.appearance);
        sprites
            .resident
            .extend(rows().map(|row| self.shown(row)).map(|shown| Shown { origin: shown.origin - origin, ..shown }));
        // Particles that have not been reported yet are taken to be at their instance.
        let near = |row: u32| [-1.0, 1.0].map(|side| self.instances[row as usize].stepped[1].position + side);
        let reported = rows().filter_map(|row| self.reported_bounds(row, sprites.group)).reduce(union);
        let bounds = reported.or_else(|| rows().map(near).reduce(union));
        sprites.reported = bounds.map(|corners| corners.map(|corner| (corner - origin).as_vec3()));
    }

    /// Each that a visible instance has, and always the default.
    fn appearances(&self) -> impl Iterator<Item = Appearance> {
        let mut seen = [None; 8];
        let shown = self.instances.iter().filter(|instance| instance.alive).map(|instance| instance.appearance);
        for own in shown.filter(|own| own.visible).chain([Appearance::default()]) {
            seen[usize::from(!own.casts_shadows)
                + 2 * usize::from(!own.receives_shadows)
                + 4 * usize::from(own.outline)] = Some(own);
        }
        seen.into_iter().flatten()
    }
}

/// The words of some sprites, for threads that write different ones.
struct Columns(*mut u32);

// SAFETY: see its use.
unsafe impl Sync for Columns {}

fn write_sprites(crew: &mut Crew, runtime: &Runtime, pages: &[(u32, u32)], origin: DVec3, sprites: &mut Sprites) {
    let (group, pool, total, columns) =
        (sprites.group, &runtime.readable()[sprites.group].pool, sprites.len, sprites.columns);
    let (words, mut end) = (&Columns(sprites.words[..total * columns].as_mut_ptr()), 0);
    let tasks = pages.chunks(pool.layout.shard_pages()).map(|pages| {
        let start = end;
        end += pages.iter().map(|&(page, _)| pool.len_of(page)).sum::<usize>();
        (pages, start)
    });
    crew.share(total, tasks, |worker, (pages, mut start)| {
        for &(page, row) in pages {
            let len = pool.len_of(page);
            runtime.make_sprites(worker, group, (page, row));
            let offset = (runtime.instances[row as usize].origin - origin).as_vec3();
            for (index, from) in worker.staging.chunks_exact(pool.layout.stride).take(columns).enumerate() {
                // SAFETY: the pages' lengths add up to a column's, so each has a stretch of it to itself.
                let to = unsafe { std::slice::from_raw_parts_mut(words.0.add(index * total + start), len) };
                match offset.to_array().get(index) {
                    Some(offset) => {
                        to.iter_mut().zip(from).for_each(|(to, &from)| *to = (f32::from_bits(from) + offset).to_bits())
                    }
                    None => to.copy_from_slice(&from[..len]),
                }
            }
            start += len;
        }
    });
}

impl World {
    /// Makes the sprites of every visible group, for a camera at `eye` that looks along `forward`.
    ///
    /// They show the moment one step before the host's time, which lies between the last two steps. So
    /// motion is smooth at any frame rate. Positions are relative to `eye`, which keeps them precise.
    pub fn draw_data(&mut self, eye: DVec3, forward: Vec3, data: &mut DrawData) {
        self.prewarm();
        data.clear(eye + self.shift);
        let mut queue = std::mem::take(&mut data.queue);
        queue.clear();
        for (effect, runtime) in &mut self.effects {
            runtime.hoist(&mut self.crew);
            runtime.report(When::Later);
            runtime.add_solids(&self.crew, data.origin, &mut data.solids);
            let looks = runtime.compiled.plan.effect.groups.iter().map(|group| &group.renderer);
            queue.extend(looks.enumerate().filter(|(_, look)| look.visible).map(|(group, look)| {
                let layer = (!look.form.is_solid()).then_some(look.layer);
                Queued { layer, effect, group, covers: layer.is_some() && look.blend == Blend::Alpha }
            }));
        }
        queue.sort_unstable();
        for layer in queue.chunk_by(|a, b| a.layer == b.layer) {
            let (first, forward) = (data.used, layer.iter().any(|queued| queued.covers).then_some(forward));
            for &queued in layer {
                let runtime = &self.effects[queued.effect];
                runtime.appearances().for_each(|own| data.add_group(&mut self.crew, runtime, (queued, own), forward));
            }
            data.layers
                .extend(layer[0].layer.map(|_| ([first..data.used, data.ordering.finish_layer()], forward.is_some())));
        }
        (data.queue, data.origin) = (queue, eye);
    }
}
