//! The box round an instance's particles. It is only ever read from them, so it cannot affect them.

use glam::{DVec3, Vec3};

use super::handles::InstanceId;
use super::world::World;
use crate::effect::{Facing, Form};
use crate::lower::layout::column;

/// The least and the greatest of some numbers.
#[inline(always)]
fn range(words: &[u32]) -> [f32; 2] {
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

impl World {
    /// The least and the greatest corner of a box that holds an instance's particles, both where they are and as they
    /// are drawn, if it has any.
    pub fn bounds(&mut self, instance: InstanceId) -> Option<[DVec3; 2]> {
        let &(effect, row) = self.instances.get(instance)?;
        let (runtime, isa) = (&mut self.effects[effect], self.crew.team().isa);
        runtime.hoist(&mut self.crew);
        let (worker, mut low, mut high) = (self.crew.first(), Vec3::INFINITY, Vec3::NEG_INFINITY);
        for (group, state) in runtime.groups.iter().enumerate() {
            let (look, stride) = (&runtime.compiled.plan.effect.groups[group].renderer, state.pool.layout.stride);
            let reach = if look.form == Form::Sphere { 1.0 } else { look.size[0].hypot(look.size[1]) };
            runtime.prepare_sprites(worker, group);
            for &page in &state.populations[row as usize].pages {
                runtime.make_sprites(worker, group, (page, row));
                let of = |words: &[u32], column: usize| {
                    isa.vectorize(
                        #[inline(always)]
                        || range(&words[column * stride..][..state.pool.len_of(page)]),
                    )
                };
                let (stored, [least, most]) = (state.pool.words_of(page), of(&worker.staging, 3));
                for axis in 0..3 {
                    let (now, drawn) = (of(stored, column::POSITION + axis), of(&worker.staging, axis));
                    let is_stretched = look.facing == Facing::Velocity && look.stretch > 0.0;
                    let trail = if is_stretched {
                        of(stored, column::VELOCITY + axis).map(|speed| speed * look.stretch)
                    } else {
                        [0.0; 2]
                    };
                    let radius = most.max(-least) * reach;
                    low[axis] = low[axis].min(now[0].min(drawn[0] - trail[1].max(0.0)) - radius);
                    high[axis] = high[axis].max(now[1].max(drawn[1] - trail[0].min(0.0)) + radius);
                }
            }
        }
        low.cmple(high)
            .all()
            .then(|| [low, high].map(|corner| runtime.instances[row as usize].origin + corner.as_dvec3()))
    }
}
