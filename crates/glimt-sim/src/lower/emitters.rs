//! What the runtime needs to schedule the births of a group's own emitters.

use glimt_doc::Fault;
use glimt_kernel::{Float, trace};

use super::blueprint::Lowering;
use super::control::Stage;
use super::scope::{Scope, Site};
use super::tables::Field;
use crate::effect::{Emitter, Lod, Range};
use crate::zones::PlacedZone;

pub(crate) struct EmitterPlan {
    pub emitter: Emitter,
    pub site: Site,
    /// Its own group, then the others that it feeds.
    pub groups: Vec<usize>,
    /// The uniforms of `flow` and `active`.
    pub flow: usize,
    pub active: usize,
    /// The uniform of the births a second that its travel adds.
    pub travel: Option<usize>,
    /// The uniforms of its tank and then of each burst's count, where those are driven.
    counts: Vec<Option<Field>>,
    /// Whether an expression decides `flow`, and `active`.
    pub is_driven: [bool; 2],
}

impl EmitterPlan {
    fn count(&self, index: usize, plain: Range<u32>, uniforms: &[u32]) -> Range<u32> {
        let ends =
            |Field { slot, len }| [slot, slot + len - 1].map(|slot| f32::from_bits(uniforms[slot]) as u32).into();
        self.counts[index].map_or(plain, ends)
    }

    pub fn tank(&self, uniforms: &[u32]) -> Option<Range<u32>> {
        self.emitter.tank.map(|tank| self.count(0, tank, uniforms))
    }

    pub fn burst(&self, index: usize, uniforms: &[u32]) -> Range<u32> {
        self.count(1 + index, self.emitter.bursts[index].count, uniforms)
    }
}

/// Refuses timing that would mean nothing.
pub(crate) fn check_timing(scope: &Scope, emitter: &Emitter) {
    if emitter.looping && emitter.duration.is_none() {
        scope.reject("looping", Fault::Missing, "an emitter that loops needs a \"duration\"");
    }
}

fn plan(scope: &Scope, group: usize, emitter: &Emitter) -> EmitterPlan {
    check_timing(scope, emitter);
    let counts = emitter.bursts.iter().enumerate().map(|(index, burst)| (format!("bursts/{index}/count"), burst.count));
    let counts = [("tank".into(), emitter.tank.unwrap_or(0.into()))].into_iter().chain(counts).map(|(field, range)| {
        scope
            .is_driven(&field)
            .then(|| scope.uniforms(&field, &range.values().iter().map(|&end| end as f32).collect::<Vec<_>>(), false))
    });
    let travel = emitter.per_metre.map(|_| scope.tables.borrow_mut().scratch(1).slot);
    EmitterPlan {
        emitter: emitter.clone(),
        site: scope.site.clone(),
        groups: [group].into_iter().chain(scope.groups("also_feeds", &emitter.also_feeds)).collect(),
        flow: scope.uniforms("flow", &[emitter.flow], false).slot,
        active: scope.uniforms("active", &[emitter.active.into()], true).slot,
        travel,
        counts: counts.collect(),
        is_driven: ["flow", "active"].map(|field| scope.is_driven(field)),
    }
}

fn travel(scope: &Scope, emitter: &Emitter, per_metre: f32) -> Float {
    let placement = match scope.differs_between_particles("zone") {
        true => scope.placement(),
        false => PlacedZone::new(scope, "zone", &emitter.launch.zone).placement,
    };
    let speed = (placement.frame().origin - placement.frame_before().origin).length() / scope.step();
    (speed / placement.scale() * scope.number("per_metre", per_metre)).min(1e9)
}

fn detail(scope: &Scope, Lod { near, far, share }: Lod) -> Float {
    let (near, far) = (scope.number("near", near), scope.number("far", far));
    let beyond = ((scope.viewer_distance() - near) / (far - near).max(1e-9)).clamp(0.0, 1.0);
    Float::from(1.0).lerp(scope.number("share", share), beyond)
}

impl Lowering<'_> {
    pub(super) fn emitters(&self) -> Vec<EmitterPlan> {
        let mut plans = Vec::new();
        for (index, group) in self.effect.groups.iter().enumerate() {
            let sites =
                self.groups[index].0.items("emitters", group.emitters.iter().map(|emitter| (&*emitter.name, "")));
            for (emitter, site) in group.emitters.iter().zip(sites) {
                let site = site.placed(emitter.launch.space, emitter.launch.transform);
                plans.push(trace(|| plan(&self.top_scope(false).at(site), index, emitter)).1);
            }
        }
        plans
    }

    /// Traces what emitters gain by travelling, and the share of births that distance leaves, which goes to `lod_slot`.
    pub(super) fn rates(&self, emitters: &[EmitterPlan], lod_slot: Option<usize>) -> Option<Stage> {
        Stage::trace(false, || {
            let top = self.top_scope(true);
            let travels = emitters.iter().filter_map(|plan| {
                Some((plan.travel?, travel(&top.at(plan.site.clone()), &plan.emitter, plan.emitter.per_metre?)))
            });
            let share = lod_slot.zip(self.effect.lod).map(|(slot, lod)| (slot, detail(&top.child("lod"), lod)));
            [travels.chain(share).collect(), Vec::new()]
        })
    }
}
