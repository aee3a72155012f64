//! The box round an instance's particles. It is only ever read from them, so it cannot affect them.

use glam::{DVec3, Vec3};

use super::handles::InstanceId;
use super::runtime::Runtime;
use super::world::World;
use crate::backend::{Ranges, When};
use crate::effect::{Effect, Form};
use crate::lower::draw::{COMMON_COLUMNS, sprite_columns};
use crate::lower::layout::column;

/// The least and the greatest of some numbers.
#[inline(always)]
pub(super) fn range(words: &[u32]) -> [f32; 2] {
    let (mut low, mut high) = ([f32::INFINITY; 8], [f32::NEG_INFINITY; 8]);
    let mut take = |lane: usize, word: u32| {
        let number = f32::from_bits(word);
        low[lane] = if number < low[lane] { number } else { low[lane] };
        high[lane] = if number > high[lane] { number } else { high[lane] };
    };
    let (whole, rest) = words.as_chunks::<8>();
    whole.iter().for_each(|words| (0..8).for_each(|lane| take(lane, words[lane])));
    rest.iter().for_each(|&word| take(0, word));
    [low.into_iter().fold(f32::INFINITY, f32::min), high.into_iter().fold(f32::NEG_INFINITY, f32::max)]
}

/// The box round all that is drawn of some sprites, given the range of each of their columns.
pub(super) fn drawn_bounds(effect: &Effect, group: usize, range_of: impl Fn(usize) -> [f32; 2]) -> [Vec3; 2] {
    let look = &effect.groups[group].renderer;
    let corners = |first: usize| {
        let [x, y, z] = [0, 1, 2].map(|axis| range_of(first + axis));
        [0, 1].map(|end| Vec3::new(x[end], y[end], z[end]))
    };
    let reach = match look.form {
        Form::Sphere => 1.0,
        Form::Mesh => {
            let mesh = look.mesh.as_ref().and_then(|name| effect.assets.mesh(name));
            mesh.map_or(Vec3::ONE, |mesh| mesh.bounds()[0].abs().max(mesh.bounds()[1].abs())).length()
        }
        _ => look.size[0].hypot(look.size[1]),
    };
    let mut tail = [Vec3::ZERO; 2];
    let mut grow = |[a, b]: [Vec3; 2]| tail = [tail[0].min(a.min(b)), tail[1].max(a.max(b))];
    if look.form == Form::Trail {
        (COMMON_COLUMNS..sprite_columns(effect, group)).step_by(4).map(corners).for_each(grow);
    } else if look.streak() != 0.0 {
        grow(corners(COMMON_COLUMNS).map(|velocity| velocity * -look.streak()));
    }
    let ([low, high], [least, most]) = (corners(0), range_of(3));
    [low + tail[0] - most.max(-least) * reach, high + tail[1] + most.max(-least) * reach]
}

pub(super) fn union(a: [DVec3; 2], b: [DVec3; 2]) -> [DVec3; 2] {
    [a[0].min(b[0]), a[1].max(b[1])]
}

impl Runtime {
    /// The box round a group's particles on a device, as last reported.
    pub fn reported_bounds(&self, row: u32, group: usize) -> Option<[DVec3; 2]> {
        let Ranges { origin, of } = self.remote.as_ref()?.resident.ranges(row, group)?;
        let range_of = |column: usize| of[if column < COMMON_COLUMNS { column } else { 4 + column % 4 }];
        Some(drawn_bounds(&self.compiled.plan.effect, group, range_of).map(|corner| origin + corner.as_dvec3()))
    }
}

impl World {
    /// The least and the greatest corner of a box that holds an instance's particles, both where they are and as they
    /// are drawn, if it has any.
    pub fn bounds(&mut self, instance: InstanceId) -> Option<[DVec3; 2]> {
        self.prewarm();
        let &(effect, row) = self.instances.get(instance)?;
        let (runtime, isa) = (&mut self.effects[effect], self.crew.team().isa);
        runtime.hoist(&mut self.crew);
        if let Some(remote) = &mut runtime.remote {
            let when = if remote.resident.measure_all() { When::Now } else { When::Later };
            runtime.report(when);
            let boxes = (0..runtime.groups.len()).filter_map(|group| runtime.reported_bounds(row, group));
            return boxes.reduce(union).map(|corners| corners.map(|corner| corner - self.shift));
        }
        let (worker, mut low, mut high) = (self.crew.first(), Vec3::INFINITY, Vec3::NEG_INFINITY);
        for (group, state) in runtime.groups.iter().enumerate() {
            let stride = state.pool.layout.stride;
            for &page in &state.populations[row as usize].pages {
                runtime.make_sprites(worker, group, (page, row));
                let of = |words: &[u32], column: usize| {
                    isa.vectorize(
                        #[inline(always)]
                        || range(&words[column * stride..][..state.pool.len_of(page)]),
                    )
                };
                let drawn = drawn_bounds(&runtime.compiled.plan.effect, group, |column| of(&worker.staging, column));
                for axis in 0..3 {
                    let (now, then) =
                        (of(state.pool.words_of(page), column::POSITION + axis), of(&worker.staging, axis));
                    low[axis] = low[axis].min(drawn[0][axis] + (now[0] - then[0]).min(0.0));
                    high[axis] = high[axis].max(drawn[1][axis] + (now[1] - then[1]).max(0.0));
                }
            }
        }
        low.cmple(high)
            .all()
            .then(|| [low, high].map(|corner| runtime.instances[row as usize].origin - self.shift + corner.as_dvec3()))
    }
}
