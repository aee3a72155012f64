//! SPARK's transform chain, resolved. Positions and directions are baked, because SPARK never scales sizes
//! or speeds, and its matrices may shear.

use std::collections::HashMap;

use glam::{DMat4, DVec3};
use glimt_doc::Error;
use glimt_sim::effect::Space;

use crate::objects::Object;
use crate::values::floats;

/// An object's world matrix, with the host's transform left out.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Placed {
    pub matrix: DMat4,
    pub space: Space,
}

impl Placed {
    /// Whatever is outside the chain ignores even its own matrix.
    pub const OUTSIDE: Self = Self { matrix: DMat4::IDENTITY, space: Space::World };

    /// At whatever holds it.
    pub const INSIDE: Self = Self { matrix: DMat4::IDENTITY, space: Space::Parent };

    /// A child that is in the chain.
    pub fn then(self, child: Object) -> Result<Self, Error> {
        let local = child.array("transform", DMat4::IDENTITY.as_mat4().to_cols_array())?;
        Ok(Self { matrix: self.matrix * DMat4::from_cols_array(&local.map(f64::from)), ..self })
    }

    /// A child that is in the chain unless it is shared.
    pub fn unless_shared(self, child: Object) -> Result<Self, Error> {
        if child.get("shared", false)? { Ok(Self::OUTSIDE) } else { self.then(child) }
    }

    pub fn point(&self, object: Object, id: &str) -> Result<[f32; 3], Error> {
        let local = object.get(id, DVec3::ZERO)?;
        Ok(floats((self.matrix * local.extend(1.0)).truncate()))
    }

    pub fn vector(&self, local: DVec3) -> DVec3 {
        (self.matrix * local.extend(0.0)).truncate()
    }

    /// A unit direction. A null one gives way to the default.
    pub fn direction(&self, object: Object, id: &str, default: DVec3) -> Result<[f32; 3], Error> {
        let local = object.get(id, default)?.normalize_or(default);
        Ok(floats(self.vector(local).normalize_or(default)))
    }
}

/// Where each object of a system's chain is.
pub(crate) struct Chain(HashMap<usize, Placed>);

impl Chain {
    /// Walks the chain as SPARK does, so that an object with several parents follows the last.
    pub fn new(system: Object, groups: &[Object]) -> Result<Self, Error> {
        let (mut chain, top) = (HashMap::new(), Placed::INSIDE.then(system)?);
        for &group in groups {
            let parent = top.then(group)?;
            let mut members = group.distinct_targets("emitters");
            for modifier in group.distinct_targets("modifiers") {
                members.extend(modifier.get("local", false)?.then_some(modifier));
            }
            for member in members {
                let placed = parent.unless_shared(member)?;
                if placed.space == Space::Parent {
                    chain.insert(member.index, placed);
                    for zone in ["zone", "normal zone"].into_iter().filter_map(|id| member.target(id)) {
                        chain.insert(zone.index, placed.unless_shared(zone)?);
                    }
                }
            }
        }
        Ok(Self(chain))
    }

    pub fn of(&self, object: Object) -> Placed {
        self.0.get(&object.index).copied().unwrap_or(Placed::OUTSIDE)
    }
}
