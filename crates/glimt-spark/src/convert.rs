//! The system and its groups.

use std::collections::{HashMap, HashSet};

use glimt_doc::{Error, Fault};
use glimt_sim::effect::{BirthTiming, ColorDraws, ColorSpace, Effect, Group, Integrator, Parameter};

use crate::objects::{Object, Objects};
use crate::transforms::Chain;
use crate::values::range;
use crate::{emitters, interpolators, modifiers, renderers};

/// Shared objects are copied wherever they are used, so a small file could otherwise ask for a vast effect.
const MAX_LIST: usize = 256;

pub(crate) struct Converter<'a> {
    pub system: Object<'a>,
    groups: Vec<Object<'a>>,
    /// A different one for each group.
    names: Vec<String>,
    pub chain: Chain<'a>,
    /// The object that each part of the effect was made from.
    pub origins: Vec<(String, Object<'a>)>,
    /// The group and index of each emitter made so far.
    emitters: HashMap<usize, (usize, usize)>,
}

pub(crate) fn members<'a>(object: Object<'a>, id: &str) -> Result<Vec<Object<'a>>, Error> {
    let members = object.distinct_targets(id);
    match members.len() {
        ..=MAX_LIST => Ok(members),
        _ => Err(object.error(Fault::TooLarge, &format!("it has more than {MAX_LIST} {id}"))),
    }
}

impl<'a> Converter<'a> {
    pub fn new(objects: &'a Objects<'a>) -> Result<Self, Error> {
        let mut systems = objects.iter().filter(|object| object.class() == "System");
        let system = systems.next().ok_or_else(|| objects.error(Fault::Missing, 0, "the file has no System".into()))?;
        if let Some(second) = systems.next() {
            return Err(second.error(Fault::Duplicate, "a file holds only one"));
        }
        let is_group = |object: Object<'a>| {
            if object.class() == "Group" { Some(object) } else { object.skip("it is not a group") }
        };
        let groups: Vec<_> = members(system, "groups")?.into_iter().filter_map(is_group).collect();
        let mut taken = HashSet::new();
        let name = |(group, number): (&Object, usize)| {
            let given = Some(group.name()).filter(|name| !name.is_empty());
            let numbered = (number..).map(|number| format!("{} {number}", given.unwrap_or("group")));
            given
                .map(String::from)
                .into_iter()
                .chain(numbered)
                .find(|name| taken.insert(name.clone()))
                .unwrap_or_default()
        };
        let names = groups.iter().zip(1..).map(name).collect();
        Ok(Self {
            system,
            chain: Chain::new(system, &groups)?,
            groups,
            names,
            origins: Vec::new(),
            emitters: HashMap::new(),
        })
    }

    pub fn group_name(&self, group: Object) -> Option<&str> {
        self.groups.iter().position(|known| known.index == group.index).map(|index| self.names[index].as_str())
    }

    /// Gives an error in the effect the place of the object that its part was made from.
    pub fn locate(&self, error: Error) -> Error {
        let holds = |path: &str| format!("{}/", error.path).starts_with(&format!("{path}/"));
        let origin = self.origins.iter().rfind(|(path, _)| holds(path)).map_or(self.system, |origin| origin.1);
        origin.locate(error)
    }

    pub fn effect(&mut self) -> Result<Effect, Error> {
        let mut groups = Vec::new();
        for (index, object) in self.groups.clone().into_iter().enumerate() {
            self.origins.push((format!("groups/{index}"), object));
            groups.push(self.group(object, index)?);
            self.add_emitters(object, &mut groups)?;
        }
        crate::renderers::keep_order(&mut groups);
        let name = self.system.name().into();
        self.connected(Effect {
            name,
            integrator: Integrator::Euler,
            births: BirthTiming::EndOfStep,
            ..Effect::new(groups)
        })
    }

    fn group(&mut self, object: Object<'a>, index: usize) -> Result<Group, Error> {
        let [radius, collision_radius] = object.pair("radius", [1f32, 0.0])?.map(|radius| radius.max(0.0));
        let [scale, mass, angle, frame, spin] =
            Parameter::ALL.map(|parameter| interpolators::of_parameter(object, parameter));
        let mut group = Group {
            name: self.names[index].clone(),
            capacity: object.get("capacity", 100)?,
            lifetime: range(object.pair("life time", [1f32; 2])?),
            immortal: object.get("immortal", false)?,
            still: object.get("still", false)?,
            radius,
            collision_radius: (collision_radius > 0.0).then_some(collision_radius),
            color: interpolators::of_color(object)?,
            color_space: ColorSpace::Srgb,
            color_draws: ColorDraws::PerChannel,
            scale: scale?,
            mass: mass?,
            angle: angle?,
            frame: frame?,
            spin: spin?,
            on_birth: self.actions(object, "birth action", &format!("groups/{index}/on_birth"))?,
            on_death: self.actions(object, "death action", &format!("groups/{index}/on_death"))?,
            renderer: renderers::renderer(object)?,
            ..Group::default()
        };
        let mut listed = members(object, "modifiers")?;
        listed.sort_by_key(|object| modifiers::priority(object.class()));
        for object in listed {
            if let Some(modifier) = self.modifier(object, &group)? {
                self.origins.push((format!("groups/{index}/modifiers/{}", group.modifiers.len()), object));
                group.modifiers.push(modifier);
            }
        }
        Ok(group)
    }

    /// Adds the emitters of the last of `groups`. One that an earlier group has keeps its single tank.
    fn add_emitters(&mut self, object: Object<'a>, groups: &mut [Group]) -> Result<(), Error> {
        let index = groups.len() - 1;
        for object in members(object, "emitters")? {
            if let Some(&(group, number)) = self.emitters.get(&object.index) {
                let emitter = &mut groups[group].emitters[number];
                // A burst has emptied the tank before a later group gets its turn.
                emitter.also_feeds.extend(emitter.bursts.is_empty().then(|| self.names[index].clone()));
            } else if let Some(emitter) =
                emitters::emitter(object, self.chain.of(object), &|zone| Ok(self.chain.of(zone)))?
            {
                let number = groups[index].emitters.len();
                self.emitters.insert(object.index, (index, number));
                self.origins.push((format!("groups/{index}/emitters/{number}"), object));
                groups[index].emitters.push(emitter);
            }
        }
        Ok(())
    }
}
