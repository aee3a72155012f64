//! Effects, their groups and their parameters.

use std::ffi::{c_char, c_void};
use std::mem::MaybeUninit;

use glimt::effect::{Blend, Effect, Form};
use glimt::{EffectId, Error, Fault, Folder, Registry, Tunable};

use crate::status::{GlimtStatus, Outcome, bad, c_text, give, items, stale, text};
use crate::worlds::{GlimtWorld, State, id_of, key_of};

/// An effect in a world.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct GlimtEffect {
    pub(crate) world: GlimtWorld,
    id: u64,
}

/// A parameter or a field of an effect, which each instance can have a value of its own for. It lasts until the effect is reloaded.
#[repr(C)]
#[derive(Clone, Copy)]
pub struct GlimtParameter {
    world: GlimtWorld,
    id: u64,
}

impl GlimtEffect {
    pub(crate) fn of(world: GlimtWorld, effect: EffectId) -> Self {
        Self { world, id: id_of(effect) }
    }

    pub(crate) fn call(self, call: impl FnOnce(&mut State, EffectId) -> Outcome) -> GlimtStatus {
        let effect = key_of(self.id);
        self.world
            .call(|state| if state.world.effect(effect).is_some() { call(state, effect) } else { Err(stale("effect")) })
    }
}

impl State {
    /// Without bytes, they are those of the path.
    fn read_effect(&self, path: &str, bytes: Option<&[u8]>) -> Result<Effect, Error> {
        let (host, registry) = (self.settings, Registry::default());
        let in_file = |error: Error| if error.file.is_some() { error } else { error.in_file(path) };
        let (folder, bytes) = match (host.read_file, bytes) {
            (None, None) => return Ok(glimt::load(path)?.effect),
            (None, Some(bytes)) => (Folder::new(""), Ok(bytes.into())),
            (Some(_), _) => (
                Folder::new("").reading_with(move |path| host.read(path)),
                bytes.map_or_else(|| host.read(path), |bytes| Ok(bytes.into())),
            ),
        };
        let bytes = bytes.map_err(|error| Error::new(Fault::Unreadable, "", error.to_string()).in_file(path))?;
        let mut effect = glimt::parse(&bytes, &registry).map_err(in_file)?.effect;
        glimt::scene::load_assets(&mut effect, path, &folder, &registry).map_err(in_file).map(|()| effect)
    }

    fn add_effect(&mut self, world: GlimtWorld, path: &str, bytes: Option<&[u8]>) -> Outcome<GlimtEffect> {
        Ok(GlimtEffect::of(world, self.world.add_effect(&self.read_effect(path, bytes)?)?))
    }

    fn forget(&mut self, effect: EffectId) {
        self.texts.remove(&effect);
        self.tunables.retain(|_, known| known.0 != effect);
    }

    pub(crate) fn tunable(&self, world: GlimtWorld, parameter: GlimtParameter) -> Outcome<Tunable> {
        let known = self.tunables.get(key_of(parameter.id)).filter(|_| parameter.world == world);
        known.map(|known| known.2).ok_or_else(|| stale("parameter"))
    }
}

/// Reads a Glimt or SPARK effect, with the models and tables that it names.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glimt_effect_load(
    world: GlimtWorld,
    path: *const c_char,
    result: Option<&mut MaybeUninit<GlimtEffect>>,
) -> GlimtStatus {
    // SAFETY: the caller vouches for the pointer.
    world.call(|state| give(result, || state.add_effect(world, unsafe { text(path, "path") }?, None)))
}

/// The same from `count` bytes in memory. `path` is what errors call it, and where the names in it start from.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glimt_effect_parse(
    world: GlimtWorld,
    path: *const c_char,
    bytes: *const c_void,
    count: usize,
    result: Option<&mut MaybeUninit<GlimtEffect>>,
) -> GlimtStatus {
    world.call(|state| {
        // SAFETY: the caller vouches for the pointers.
        let (path, bytes) = unsafe { (text(path, "path")?, items(bytes.cast(), count, "bytes")?) };
        give(result, || state.add_effect(world, path, Some(bytes)))
    })
}

/// Replaces an effect under its live particles. After a failure it runs on as it was.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glimt_effect_reload(effect: GlimtEffect, path: *const c_char) -> GlimtStatus {
    effect.call(|state, effect| {
        // SAFETY: the caller vouches for the pointer.
        state.world.reload(effect, &state.read_effect(unsafe { text(path, "path") }?, None)?)?;
        state.forget(effect);
        Ok(())
    })
}

/// Removes an effect and its instances.
#[unsafe(no_mangle)]
pub extern "C" fn glimt_effect_remove(effect: GlimtEffect) -> GlimtStatus {
    effect.call(|state, effect| {
        state.world.remove_effect(effect);
        state.forget(effect);
        Ok(())
    })
}

/// Finds one of an effect's `parameters` by its name, or else a field by its path, such as "groups/sparks/emitters/0/flow".
#[unsafe(no_mangle)]
pub unsafe extern "C" fn glimt_effect_parameter(
    effect: GlimtEffect,
    name: *const c_char,
    result: Option<&mut MaybeUninit<GlimtParameter>>,
) -> GlimtStatus {
    effect.call(|State { world, tunables, .. }, id| {
        // SAFETY: the caller vouches for the pointer.
        let name = unsafe { text(name, "name") }?;
        let tunable = if name.contains('/') { world.tunable(id, name) } else { world.parameter(id, name) }?;
        let known = tunables.iter().find(|(_, known)| (known.0, &*known.1) == (id, name)).map(|(key, _)| key);
        let key = known.unwrap_or_else(|| tunables.insert((id, name.into(), tunable)));
        tunables[key].2 = tunable;
        give(result, || Ok(GlimtParameter { world: effect.world, id: id_of(key) }))
    })
}

/// How many groups an effect has.
#[unsafe(no_mangle)]
pub extern "C" fn glimt_effect_group_count(effect: GlimtEffect, result: Option<&mut MaybeUninit<u32>>) -> GlimtStatus {
    effect.call(|state, effect| {
        give(result, || Ok(state.world.effect(effect).map_or(0, |effect| effect.groups.len() as u32)))
    })
}

/// What a renderer needs to know of a group. The texts last until the effect is reloaded or removed.
#[repr(C)]
pub struct GlimtGroup {
    /// It may be empty.
    pub name: *const c_char,
    /// Its texture, relative to the effect's file. If that is empty, glimt_group_picture() paints it.
    pub texture: *const c_char,
    /// Blend it with ONE, ONE. Otherwise with ONE, ONE_MINUS_SRC_ALPHA.
    pub is_additive: bool,
    /// It is spheres or meshes, which have no quads.
    pub is_solid: bool,
    /// The most particles of one instance.
    pub capacity: u32,
    /// A particle's radius is this times its scale.
    pub radius: f32,
}

pub(crate) fn group_of(world: &glimt::World, effect: EffectId, group: u32) -> Outcome<&glimt::effect::Group> {
    world
        .effect(effect)
        .and_then(|effect| effect.groups.get(group as usize))
        .ok_or_else(|| bad(format!("the effect has no group {group}")))
}

/// Describes the group at an index.
#[unsafe(no_mangle)]
pub extern "C" fn glimt_effect_group(
    effect: GlimtEffect,
    group: u32,
    result: Option<&mut MaybeUninit<GlimtGroup>>,
) -> GlimtStatus {
    effect.call(|State { world, texts, .. }, effect| {
        let (own, all) =
            (group_of(world, effect, group)?, world.effect(effect).into_iter().flat_map(|effect| &effect.groups));
        let all = all.map(|group| [&group.name, group.renderer.texture.as_deref().unwrap_or_default()].map(c_text));
        let [name, texture] =
            texts.entry(effect).or_insert_with(|| all.collect())[group as usize].each_ref().map(|text| text.as_ptr());
        let (is_additive, is_solid) =
            (own.renderer.blend == Blend::Add, matches!(own.renderer.form, Form::Sphere | Form::Mesh));
        give(result, || {
            Ok(GlimtGroup { name, texture, is_additive, is_solid, capacity: own.capacity, radius: own.radius })
        })
    })
}
