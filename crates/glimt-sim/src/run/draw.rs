//! Draw data: particles as sprites, at the host's time between the last two steps.

use glam::{DVec3, Vec3};
use glimt_kernel::{Block, Uniforms};

use super::clock;
use super::handles::EffectId;
use super::read::unpack_color;
use super::runtime::Runtime;
use super::solids::DrawnSolid;
use super::sort::DepthSort;
use super::worker::{Crew, Worker};
use super::world::World;
use crate::effect::{Blend, Form, Renderer};
use crate::lower::draw::{REWIND, sprite_columns};

/// One particle, ready to draw.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Sprite {
    /// Relative to [`DrawData::origin`].
    pub position: Vec3,
    /// Half its width. It is 0 for a particle that is not born yet at the time drawn.
    pub radius: f32,
    /// Linear, with straight opacity.
    pub color: [f32; 4],
    /// In radians.
    pub angle: f32,
    /// Its cell of the atlas.
    pub frame: f32,
}

/// The sprites of one group, from all instances of its effect.
#[derive(Debug)]
pub struct Sprites {
    effect: EffectId,
    group: usize,
    len: usize,
    columns: usize,
    words: Vec<u32>,
    order: Vec<u32>,
}

impl Sprites {
    /// Their effect.
    pub fn effect(&self) -> EffectId {
        self.effect
    }

    /// The index of their group in it.
    pub fn group(&self) -> usize {
        self.group
    }

    /// How many.
    pub fn len(&self) -> usize {
        self.len
    }

    /// Whether there are none.
    pub fn is_empty(&self) -> bool {
        self.len == 0
    }

    /// Columns of [`Self::len`] words each, ready for a GPU buffer: x, y, z, radius, red and green, blue and
    /// opacity, angle, frame, and with `velocity` facing the velocity's x, y and z. Colours are linear, at
    /// 16 bits each from the low end. The rest are floats.
    pub fn words(&self) -> &[u32] {
        &self.words[..self.len * self.columns]
    }

    /// The indices from back to front, or none if the order does not matter.
    pub fn order(&self) -> &[u32] {
        &self.order
    }

    /// The sprite at an index below [`Self::len`].
    pub fn get(&self, index: usize) -> Sprite {
        let word = |column: usize| self.words()[column * self.len..][..self.len][index];
        let [x, y, z, radius, angle, frame] = [0, 1, 2, 3, 6, 7].map(|column| f32::from_bits(word(column)));
        Sprite { position: Vec3::new(x, y, z), radius, color: unpack_color(word(4), word(5)), angle, frame }
    }
}

/// What [`World::draw_data`] fills. Keep it from frame to frame, so that its memory is reused.
#[derive(Debug, Default)]
pub struct DrawData {
    origin: DVec3,
    groups: Vec<Sprites>,
    used: usize,
    solids: Vec<DrawnSolid>,
    sort: DepthSort,
    /// Each page's index, and the row of its instance.
    pages: Vec<(u32, u32)>,
}

impl DrawData {
    /// The point that positions are relative to.
    pub fn origin(&self) -> DVec3 {
        self.origin
    }

    /// The sprites of each visible group, in the order in which to draw them.
    pub fn groups(&self) -> &[Sprites] {
        &self.groups[..self.used]
    }

    /// The zones that are drawn, from all instances.
    pub fn solids(&self) -> &[DrawnSolid] {
        &self.solids
    }

    /// Adds solids to be drawn with those.
    pub fn add_solids(&mut self, solids: impl IntoIterator<Item = DrawnSolid>) {
        self.solids.extend(solids);
    }

    fn add_group(&mut self, crew: &mut Crew, (effect, runtime): (EffectId, &Runtime), group: usize, forward: Vec3) {
        let (state, renderer): (_, &Renderer) =
            (&runtime.groups[group], &runtime.compiled.plan.effect.groups[group].renderer);
        let room = (runtime.instances.len() * runtime.compiled.groups[group].capacity)
            .min(state.pool.reserved_pages() * state.pool.layout.len);
        self.pages.clear();
        self.pages.reserve(state.pool.reserved_pages());
        for (population, row) in
            state.populations.iter().zip(0..).filter(|&(_, row)| !runtime.instances[row as usize].hidden)
        {
            self.pages.extend(population.pages.iter().map(|&page| (page, row)));
        }
        if self.used == self.groups.len() {
            self.groups.push(Sprites { effect, group, len: 0, columns: 0, words: Vec::new(), order: Vec::new() });
        }
        let sprites = &mut self.groups[self.used];
        self.used += 1;
        let len = self.pages.iter().map(|&(page, _)| state.pool.len_of(page)).sum();
        (sprites.effect, sprites.group, sprites.len, sprites.columns) = (effect, group, len, sprite_columns(renderer));
        if sprites.words.len() < room.max(len) * sprites.columns {
            sprites.words = vec![0; room.max(len) * sprites.columns];
        }
        write_sprites(crew, runtime, &self.pages, self.origin, sprites);

        sprites.order.clear();
        if (renderer.form, renderer.blend) == (Form::Sprite, Blend::Alpha) {
            sprites.order.reserve(room);
            self.sort.reserve(room);
            let [x, y, z] = [0, 1, 2].map(|axis| bytemuck::cast_slice::<_, f32>(&sprites.words[axis * len..][..len]));
            let depths = x.iter().zip(y).zip(z).map(|((x, y), z)| x * forward.x + y * forward.y + z * forward.z);
            self.sort.sort(depths, &mut sprites.order);
        }
    }
}

impl Runtime {
    /// Tells a worker how far back to draw, for the pages of a group that follow.
    pub fn prepare_sprites(&self, worker: &mut Worker, group: usize) {
        let (stride, rewind) =
            (self.groups[group].pool.layout.stride, clock::seconds(self.compiled.step_ticks - self.remainder));
        worker.staging[REWIND * stride..][..stride].fill((rewind as f32).to_bits());
    }

    /// Leaves the columns of a page's sprites in the worker's staging, relative to their instance's origin.
    pub fn make_sprites(&self, worker: &mut Worker, group: usize, (page, row): (u32, u32)) {
        let (pool, program) = (&self.groups[group].pool, &self.compiled.groups[group].draw);
        let block = Block { inputs: pool.words_of(page), ..Block::new(&mut worker.staging, pool.len_of(page)) };
        worker.machine.run(
            &program.code,
            Uniforms::Shared(&self.hoisted[self.compiled.hoisted(program, row)]),
            block,
            &mut [],
        );
    }
}

fn write_sprites(crew: &mut Crew, runtime: &Runtime, pages: &[(u32, u32)], origin: DVec3, sprites: &mut Sprites) {
    let (group, pool) = (sprites.group, &runtime.groups[sprites.group].pool);
    let (stride, columns) = (pool.layout.stride, sprites.columns);
    let mut whole = sprites.words.chunks_exact_mut(sprites.len.max(1)).take(columns);
    let mut rest: [&mut [u32]; REWIND] = std::array::from_fn(|_| whole.next().unwrap_or_default());
    let tasks = pages.chunks(pool.layout.shard_pages()).map(|pages| {
        let len = pages.iter().map(|&(page, _)| pool.len_of(page)).sum();
        (pages, rest.each_mut().map(|column| column.split_off_mut(..len).unwrap_or_default()))
    });
    crew.share(sprites.len, tasks, |worker, (pages, mut outputs)| {
        runtime.prepare_sprites(worker, group);
        let mut start = 0;
        for &(page, row) in pages {
            let len = pool.len_of(page);
            runtime.make_sprites(worker, group, (page, row));
            let offset = (runtime.instances[row as usize].origin - origin).as_vec3();
            for (index, (to, from)) in
                outputs[..columns].iter_mut().zip(worker.staging.chunks_exact(stride)).enumerate()
            {
                let (to, from) = (&mut to[start..][..len], &from[..len]);
                match offset.to_array().get(index) {
                    Some(offset) => {
                        to.iter_mut().zip(from).for_each(|(to, &from)| *to = (f32::from_bits(from) + offset).to_bits())
                    }
                    None => to.copy_from_slice(from),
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
        (data.origin, data.used) = (eye, 0);
        data.solids.clear();
        for (id, runtime) in &mut self.effects {
            runtime.hoist(&mut self.crew);
            runtime.add_solids(&self.crew, eye, &mut data.solids);
            for (index, group) in runtime.compiled.plan.effect.groups.iter().enumerate() {
                if group.renderer.visible {
                    data.add_group(&mut self.crew, (id, runtime), index, forward);
                }
            }
        }
    }
}
