//! What hosts change while an effect runs.

use glam::DVec3;
use glimt_doc::{Error, Fault, Limits, path, unknown_name};

use super::handles::{EffectId, EmitterId, InstanceId, Tunable};
use super::instance::HostBurst;
use super::runtime::Runtime;
use super::world::{World, gone};
use crate::lower::blueprint::Plan;
use crate::lower::tables::Field;

fn not_found<'a>(plan: &Plan, what: &str, path: &str, known: impl Iterator<Item = &'a String>) -> Error {
    let mut known: Vec<_> = known.map(|path| path::with_names(&plan.document, path)).collect();
    known.sort();
    Error::new(Fault::UnknownName, "", unknown_name(what, path, known.iter().map(String::as_str)))
}

impl Tunable {
    /// Finds whether [`World::set`] would take these numbers.
    pub fn check(&self, values: &[f32]) -> Result<(), Error> {
        if !self.field.len.is_multiple_of(values.len()) {
            let message = format!("the field has {} numbers, but {} were given", self.field.len, values.len());
            return Err(Error::new(Fault::WrongType, "", message));
        }
        values.iter().try_for_each(|&value| self.limits.check(value.into(), ""))
    }
}

impl World {
    /// Finds a field that [`Self::set`] can change. An item of a list goes by its name or its index, as in
    /// `groups/sparks/emitters/0/flow`.
    ///
    /// Numbers, vectors, colours and ranges can be tuned, and an emitter's `active`. What changes the shape
    /// of the programs, such as a capacity or a field that is absent, takes [`Self::reload`].
    pub fn tunable(&self, effect: EffectId, path: &str) -> Result<Tunable, Error> {
        let runtime = self.effects.get(effect).ok_or_else(|| gone("effect"))?;
        let plan = &runtime.compiled.plan;
        let key = path::with_indices(&plan.document, path);
        let fields = &plan.tables.fields;
        let &field = fields.get(&key).ok_or_else(|| not_found(plan, "tunable field", path, fields.keys()))?;
        let numeric = plan.tables.limits.get(&key).or_else(|| plan.tables.limits.get(&path::join(&key, 0)));
        // Anything else is a colour or a switch.
        let limits = numeric.copied().unwrap_or(Limits { min: 0.0, max: 1.0 });
        Ok(Tunable { effect, revision: runtime.revision, field, limits })
    }

    /// Finds one of an effect's `parameters`, for [`Self::set`].
    pub fn parameter(&self, effect: EffectId, name: &str) -> Result<Tunable, Error> {
        let known = &self.effect(effect).ok_or_else(|| gone("effect"))?.parameters;
        match known.contains_key(name) {
            true => self.tunable(effect, &path::join("parameters", name)),
            false => Err(Error::new(
                Fault::UnknownName,
                "",
                unknown_name("parameter", name, known.keys().map(String::as_str)),
            )),
        }
    }

    /// Finds an emitter for [`Self::burst`], by a path such as `groups/sparks/emitters/0`.
    pub fn emitter(&self, effect: EffectId, path: &str) -> Result<EmitterId, Error> {
        let runtime = self.effects.get(effect).ok_or_else(|| gone("effect"))?;
        let plan = &runtime.compiled.plan;
        let (key, paths) = (path::with_indices(&plan.document, path), plan.emitters.iter().map(|plan| &plan.site.path));
        let index =
            paths.clone().position(|path| *path == key).ok_or_else(|| not_found(plan, "emitter", path, paths))?;
        Ok(EmitterId { effect, revision: runtime.revision, index })
    }

    fn matching(
        &mut self,
        instance: InstanceId,
        effect: EffectId,
        revision: u32,
    ) -> Result<(&mut Runtime, u32), Error> {
        let &(own, row) = self.instances.get(instance).ok_or_else(|| gone("instance"))?;
        let runtime = Some(&mut self.effects[own]).filter(|runtime| (own, runtime.revision) == (effect, revision));
        let message = "the handle is for another effect, or from before a reload";
        Ok((runtime.ok_or_else(|| Error::new(Fault::Missing, "", message))?, row))
    }

    /// Changes a field of one instance from the next step on, without compiling or allocating.
    ///
    /// A colour is four numbers from 0 to 1, in sRGB, and a switch is 0 or 1. Fewer numbers than the field
    /// has are repeated, so one sets both ends of a range. A field that is only read at birth changes the
    /// particles born from now on. A zone travels to a new position or rotation during that step, and sweeps
    /// particles along.
    pub fn set(&mut self, instance: InstanceId, tunable: Tunable, values: &[f32]) -> Result<(), Error> {
        tunable.check(values)?;
        let Tunable { effect, revision, field, .. } = tunable;
        let (runtime, row) = self.matching(instance, effect, revision)?;
        runtime.instances[row as usize].note_tuning();
        let words = &mut runtime.uniforms_mut(row)[field.slot..][..field.len];
        words.iter_mut().zip(values.iter().cycle()).for_each(|(word, value)| *word = value.to_bits());
        Ok(())
    }

    /// Gives every field of an instance the effect's own value again.
    pub fn reset(&mut self, instance: InstanceId) {
        let Some(&(effect, row)) = self.instances.get(instance) else { return };
        let runtime = &mut self.effects[effect];
        runtime.instances[row as usize].note_tuning();
        runtime.uniforms_mut(row);
        let tables = &runtime.compiled.plan.tables;
        for &Field { slot, len } in tables.fields.values() {
            runtime.uniforms[row as usize * tables.uniforms.len() + slot..][..len]
                .copy_from_slice(&tables.uniforms[slot..][..len]);
        }
    }

    /// Emits `count` particles at the start of the next step, as if the instance were at `position`.
    ///
    /// It needs no flow, takes nothing from the tank, and works while the emitter is not active.
    pub fn burst(
        &mut self,
        instance: InstanceId,
        emitter: EmitterId,
        count: u32,
        position: DVec3,
    ) -> Result<(), Error> {
        if !position.is_finite() {
            return Err(Error::new(Fault::OutOfRange, "", "the position of a burst must be finite"));
        }
        let position = position + self.shift;
        let (runtime, row) = self.matching(instance, emitter.effect, emitter.revision)?;
        let place = runtime.host_bursts.partition_point(|burst| burst.row <= row);
        runtime.host_bursts.insert(place, HostBurst { row, emitter: emitter.index, count, position });
        Ok(())
    }
}
