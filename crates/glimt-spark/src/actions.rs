//! Actions, and what they have in common with the emitter attacher.

use glam::DVec4;
use glimt_doc::{Error, Fault};

use crate::MAX_DEPTH;
use glimt_sim::effect::{Action, Emitter, Space, Spawn};

use crate::convert::Converter;
use crate::emitters::{self, PlaceZone};
use crate::objects::Object;
use crate::transforms::Placed;
use crate::values::range;

/// Sets can hold each other many times over, so the walk through them is bounded.
const MAX_VISITS: usize = 1024;

/// Upstream stores the count's bits in the float, and the fork its value.
fn spawn_count(stored: f32) -> u32 {
    if stored.abs() < f32::MIN_POSITIVE { stored.abs().to_bits() } else { stored as u32 }
}

impl<'a> Converter<'a> {
    /// The target group and the emitter of a spawn action or attacher, if it would do anything in SPARK.
    pub fn sub_emitter(&self, object: Object, place_zone: PlaceZone) -> Result<Option<(String, Emitter)>, Error> {
        let Some(group) = object.target("target group").and_then(|group| self.group_name(group)) else {
            return Ok(object.skip("its target group is not in the system"));
        };
        let base = object.target("base emitter");
        let (Some(base), Some(zone)) = (base, base.and_then(|base| base.target("zone"))) else {
            return Ok(object.skip("it has no emitter with a zone of its own"));
        };
        if zone.get("shared", false)? {
            return Ok(object.skip("SPARK does nothing when its emitter's zone is shared"));
        }
        // The system's and the group's transforms do not apply.
        let unturned = Placed { space: Space::World, ..Placed::INSIDE };
        Ok(emitters::emitter(base, unturned, place_zone)?.map(|emitter| (group.to_owned(), emitter)))
    }

    /// The action in an attribute of a group, with its sets flattened into the list at `path`.
    pub fn actions(&mut self, group: Object<'a>, id: &str, path: &str) -> Result<Vec<Action>, Error> {
        let mut actions = Vec::new();
        let mut pending: Vec<_> = group.target(id).map(|action| (action, 0)).into_iter().collect();
        for visits in 0.. {
            let Some((action, depth)) = pending.pop() else { break };
            if depth > MAX_DEPTH || visits + pending.len() > MAX_VISITS {
                return Err(action.error(Fault::TooLarge, "action sets hold each other, or too many actions"));
            }
            match action.class() {
                _ if !action.get("active", true)? => action.ignore(),
                "ActionSet" => {
                    let members: Vec<_> = action.targets("actions").collect();
                    pending.extend(members.into_iter().rev().map(|member| (member, depth + 1)));
                }
                "SpawnParticlesAction" => {
                    let spawn = self.spawn(action)?;
                    self.origins.extend(spawn.as_ref().map(|_| (format!("{path}/{}", actions.len()), action)));
                    actions.extend(spawn.map(Action::Spawn));
                }
                _ => actions.extend(action.skip("it is not an action that SPARK has")),
            }
        }
        Ok(actions)
    }

    fn spawn(&self, action: Object) -> Result<Option<Spawn>, Error> {
        let own_zone = action.target("base emitter").and_then(|base| base.target("zone"));
        // The particle's position replaces the zone's own translation. Another normal zone is never placed.
        let place_zone = |zone: Object| {
            if own_zone.is_none_or(|own| own.index != zone.index) {
                return Ok(Placed::OUTSIDE);
            }
            let mut placed = Placed::INSIDE.then(zone)?;
            placed.matrix.w_axis = DVec4::W;
            Ok(placed)
        };
        let count = range(action.pair("spawning numbers", [1f32; 2])?.map(spawn_count));
        Ok(self.sub_emitter(action, &place_zone)?.map(|(group, emitter)| Spawn {
            limit: emitter.tank.or(emitter.bursts.first().map(|burst| burst.count)),
            ..Spawn::new(group, count, emitter.launch)
        }))
    }
}
