//! Markers for what has no surface to click on: lights, cameras, effects and zones.

use std::collections::{BTreeSet, HashMap};

use eframe::egui::{Color32, Painter, Pos2, Shape, Stroke, vec2};
use glimt::Scene;
use glimt::doc::{Change, Filter, Id, Subscription};
use glimt::glam::{DAffine3, DVec3};
use glimt::scene::ReadScene;

use super::Lens;
use super::handles::Grip;
use super::zones::{Part, parts_of};
use crate::theme;

/// More would only be clutter.
const MOST_MARKERS: usize = 64;
const MOST_INSTANCES: usize = 16;
const REACH: f32 = 9.0;

pub struct Marks {
    changes: [Subscription; 2],
    nodes: BTreeSet<Id>,
    parts: HashMap<Id, Vec<Part>>,
    /// Each effect that is shown, and the pose of its instance.
    instances: Vec<(Id, DAffine3)>,
}

pub fn place_of(scene: &Scene, node: Id) -> Option<DAffine3> {
    scene.graph().world_transform(scene.graph().handle(node)?)
}

impl Marks {
    pub fn new(scene: &mut Scene) -> Self {
        let [nodes, parts] = [&["light", "camera", "effect"][..], &["effect", "group", "emitter", "modifier"]]
            .map(|kinds| kinds.iter().copied().fold(Filter::all(), Filter::kind));
        let first = scene.document().snapshot(&nodes).changes.iter().map(Change::item).collect();
        let changes = [nodes, parts].map(|filter| scene.document_mut().subscribe(filter));
        Self { changes, nodes: first, parts: HashMap::new(), instances: Vec::new() }
    }

    pub fn update(&mut self, scene: &Scene, selection: Id) {
        for change in self.changes[0].take().iter().flat_map(|set| &set.changes) {
            match change {
                Change::Insert { item, .. } => _ = self.nodes.insert(*item),
                Change::Remove { item, .. } => _ = self.nodes.remove(item),
                _ => {}
            }
        }
        if self.changes[1].take().is_some() {
            self.parts.clear();
        }
        // In a scene, only the effect that is selected shows its zones.
        let (document, owner) = (scene.document(), scene.only_effect().or(scene.document().owner(selection)));
        let players =
            owner.into_iter().flat_map(|owner| document.referrers(owner).map(|link| link.from).chain([owner]));
        self.instances.clear();
        for node in players.take(MOST_INSTANCES) {
            let instance = scene.graph().handle(node).and_then(|node| scene.instance(node));
            let running = instance.and_then(|instance| scene.world().effect(scene.world().effect_of(instance)?));
            let effect = document
                .references(node)
                .find(|reference| reference.field == "effect/file")
                .and_then(|reference| reference.target);
            let Some((effect, pose)) = effect.zip(place_of(scene, node)) else { continue };
            let bounds = |file: &str| glimt::SolidShape::Mesh(running?.assets.mesh(file)?.clone()).bounds();
            self.parts.entry(effect).or_insert_with(|| parts_of(document, effect, bounds));
            let (scale, rotation, position) = pose.to_scale_rotation_translation();
            self.instances.push((
                effect,
                DAffine3::from_scale_rotation_translation(
                    DVec3::splat(scale.abs().element_sum() / 3.0),
                    rotation,
                    position,
                ),
            ));
        }
    }

    fn parts(&self) -> impl Iterator<Item = (&Part, DAffine3)> {
        self.instances
            .iter()
            .flat_map(|(effect, pose)| self.parts[effect].iter().map(|part| (part, part.frame.in_world(*pose))))
    }

    fn markers<'a>(&'a self, scene: &'a Scene, with_zones: bool) -> impl Iterator<Item = (Id, DVec3)> {
        let nodes = self.nodes.iter().filter(|_| scene.only_effect().is_none()).take(MOST_MARKERS);
        let parts = self
            .parts()
            .filter(move |_| with_zones)
            .map(|(part, frame)| (part.item, frame.transform_point3(part.position)));
        nodes.filter_map(|&node| Some((node, place_of(scene, node)?.translation))).chain(parts)
    }

    /// The item of the marker nearest to a place. Of several at one point, it is the one after `current`.
    pub fn pick(&self, (scene, lens): (&Scene, &Lens), (place, current): (Pos2, Id), with_zones: bool) -> Option<Id> {
        let near = self
            .markers(scene, with_zones)
            .filter(|marker| lens.place(marker.1).is_some_and(|own| own.distance(place) < REACH));
        let near: Vec<_> = near.map(|marker| marker.0).collect();
        near.iter().skip_while(|&&item| item != current).find(|&&item| item != current).or(near.first()).copied()
    }

    /// What moves an item.
    pub fn grip(&self, scene: &Scene, item: Id) -> Option<Grip> {
        let document = scene.document();
        if document.class(item) == Some("Node") {
            let frame = document.parent(item).and_then(|parent| place_of(scene, parent)).unwrap_or_default();
            return Some(Grip {
                item,
                field: "position",
                frame,
                position: DVec3::from_array(document.read(item, "position").ok()?),
            });
        }
        self.parts().find(|(part, _)| part.item == item).map(|(part, frame)| Grip {
            item,
            field: part.field,
            frame,
            position: part.position,
        })
    }

    pub fn paint(&self, painter: &Painter, (scene, lens): (&Scene, &Lens), selection: Id, with_zones: bool) {
        let color = |item: Id| match item == selection {
            true => Color32::WHITE,
            false => theme::of_class(scene.document().class(item).unwrap_or_default()).gamma_multiply(0.7),
        };
        for (part, frame) in self.parts().filter(|(part, _)| with_zones || part.item == selection) {
            let stroke = Stroke::new(1.0, color(part.item));
            part.lines.iter().for_each(|ends| lens.line(painter, ends.map(|end| frame.transform_point3(end)), stroke));
        }
        for (item, place) in
            self.markers(scene, with_zones).filter_map(|(item, point)| Some((item, lens.place(point)?)))
        {
            let corners =
                [vec2(0.0, -5.0), vec2(5.0, 0.0), vec2(0.0, 5.0), vec2(-5.0, 0.0)].map(|corner| place + corner);
            painter.add(Shape::convex_polygon(corners.into(), Color32::from_black_alpha(120), (1.3, color(item))));
        }
    }
}
