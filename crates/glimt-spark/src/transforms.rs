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
        // One that is as near to a unit as floats come stays as it is, so that saving and opening change nothing.
        let unit = |v: DVec3| if (v.length() - 1.0).abs() < 1e-7 { v } else { v.normalize_or(default) };
        Ok(floats(unit(self.vector(unit(object.get(id, default)?)))))
    }
}

/// Where each object of a system's chain is, and its parent.
pub(crate) struct Chain<'a>(HashMap<usize, (Placed, Option<Object<'a>>)>);

impl<'a> Chain<'a> {
    /// Walks the chain as SPARK does, so that an object with several parents follows the last.
    pub fn new(system: Object<'a>, groups: &[Object<'a>]) -> Result<Self, Error> {
        let top = Placed::INSIDE.then(system)?;
        let mut chain = HashMap::from([(system.index, (top, None))]);
        for &group in groups {
            let parent = top.then(group)?;
            chain.insert(group.index, (parent, Some(system)));
            let mut members = group.distinct_targets("emitters");
            for modifier in group.distinct_targets("modifiers") {
                members.extend(modifier.get("local", false)?.then_some(modifier));
            }
            for member in members {
                let placed = parent.unless_shared(member)?;
                if placed.space == Space::Parent {
                    chain.insert(member.index, (placed, Some(group)));
                    for zone in ["zone", "normal zone"].into_iter().filter_map(|id| member.target(id)) {
                        chain.insert(zone.index, (placed.unless_shared(zone)?, Some(member)));
                    }
                }
            }
        }
        Ok(Self(chain))
    }

    pub fn of(&self, object: Object) -> Placed {
        self.0.get(&object.index).map_or(Placed::OUTSIDE, |found| found.0)
    }

    /// An object and all above it, each with where its parent is, if it is in the chain.
    pub fn lineage(&self, object: Object<'a>) -> impl Iterator<Item = (Object<'a>, Placed)> {
        let parent = |object: &Object| self.0.get(&object.index)?.1;
        let start = Some(object).filter(|&object| self.of(object).space == Space::Parent);
        // A damaged file can make an object its own ancestor.
        let all = std::iter::successors(start, parent).take(4);
        all.map(move |object| (object, parent(&object).map_or(Placed::INSIDE, |parent| self.of(parent))))
    }
}
