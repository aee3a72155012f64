//! Groups, their actions and their renderers.

use glimt_doc::spk::Scalar;
use glimt_sim::effect::{Action, Align, Emitter, Form, Group, Parameter, Renderer, Space};

use super::emitters::Use;
use super::{Exporter, Frame, Object};
use crate::classes::INTERPOLATORS;
use crate::renderers::plain;

impl Exporter<'_> {
    pub(super) fn groups(&mut self, top: Frame) {
        let groups = &self.effect.groups;
        let mut emitters = vec![Vec::new(); groups.len()];
        for (index, group) in groups.iter().enumerate() {
            let (at, frame) = (format!("groups/{index}"), top.then(Space::Parent, group.transform));
            self.objects[1 + index] = self.group(&at, group, frame);
            for (number, emitter) in group.emitters.iter().enumerate() {
                let own = self.emitters(&format!("{at}/emitters/{number}"), emitter, (group, frame), Use::Own);
                let fed = groups
                    .iter()
                    .enumerate()
                    .filter(|(other, fed)| *other == index || emitter.also_feeds.contains(&fed.name));
                fed.for_each(|(other, _)| emitters[other].extend(own.clone()));
            }
        }
        for (object, emitters) in self.objects[1..].iter_mut().zip(emitters) {
            *object = std::mem::take(object).with("emitters", emitters);
        }
    }

    fn group(&mut self, at: &str, group: &Group, frame: Frame) -> Object {
        self.lacks(
            at,
            &[
                (group.local, "local", "particles that move with their effect"),
                (group.particles.is_some(), "particles", "given particles"),
                (!group.attributes.is_empty(), "attributes", "attributes of your own"),
                (!group.immortal && group.lifetime.values().contains(&0.0), "lifetime", "lifetime of 0"),
            ],
        );
        self.differs(at, &[(!group.events.is_empty(), "events", "the program is told of no events")]);
        let collides = group.modifiers.iter().any(|modifier| modifier.kind == "collide");
        let physical = group.collision_radius.unwrap_or(if collides { group.radius } else { 0.0 }) * frame.scale;
        let mut object = Object::new("Group")
            .named(&group.name)
            .with("capacity", group.capacity)
            .with("life time", group.lifetime.ends().map(|end| if end > 0.0 { end } else { 1.0 }))
            .with("immortal", group.immortal)
            .with("still", group.still)
            .with("radius", [group.radius * frame.scale, physical])
            .with("color interpolator", self.color(at, group));
        for parameter in Parameter::ALL {
            object = object.with(INTERPOLATORS[parameter as usize], self.parameter(at, group, parameter));
        }
        object
            .with("modifiers", self.modifiers(at, group, (frame, physical)))
            .with("birth action", self.actions(&format!("{at}/on_birth"), &group.on_birth, frame))
            .with("death action", self.actions(&format!("{at}/on_death"), &group.on_death, frame))
            .with("renderer", self.renderer(at, &group.renderer))
    }

    fn actions(&mut self, list: &str, actions: &[Action], frame: Frame) -> Option<Scalar> {
        let mut members: Vec<_> = actions
            .iter()
            .enumerate()
            .filter_map(|(index, action)| self.action(&format!("{list}/{index}"), action, frame))
            .collect();
        if members.len() > 1 {
            Some(self.add(Object::new("ActionSet").with("actions", members)))
        } else {
            members.pop()
        }
    }

    fn action(&mut self, at: &str, action: &Action, frame: Frame) -> Option<Scalar> {
        let Action::Spawn(spawn) = action else {
            self.lacks(at, &[(true, "", "action that kills")]);
            return None;
        };
        self.lacks(at, &[(spawn.align == Align::Velocity, "align", "action that turns its emitter")]);
        let target = self.effect.groups.iter().find(|group| group.name == spawn.group)?;
        let emitter = Emitter {
            flow: 1.0,
            tank: spawn.limit,
            random_start: true,
            launch: spawn.emitter.clone(),
            ..Emitter::default()
        };
        let base = self.emitters(&format!("{at}/emitter"), &emitter, (target, frame), Use::Carried).pop();
        // SPARK keeps the bits of each count in a float.
        let [a, b] = spawn.count.ends().map(|count| count.min((1 << 23) - 1));
        let object =
            Object::new("SpawnParticlesAction").with("spawning numbers", [a.min(b), a.max(b)].map(f32::from_bits));
        Some(self.add(object.with("base emitter", base).with("target group", self.group_named(&spawn.group))))
    }

    fn renderer(&mut self, at: &str, look: &Renderer) -> Option<Scalar> {
        if *look == Renderer::default() {
            return None;
        }
        let class = match look.form {
            Form::Point => "GLPointRenderer",
            Form::Line => "GLLineRenderer",
            Form::Trail | Form::Ribbon => "GLLineTrailRenderer",
            Form::Sprite | Form::Sphere | Form::Mesh => "GLQuadRenderer",
        };
        let is_lost =
            *look != Renderer { visible: look.visible, layer: look.layer, ..plain(class, crate::renderers::stock()) };
        self.differs(
            at,
            &[(is_lost, "renderer", "a file holds only the kind of renderer, and the program sets its looks")],
        );
        Some(self.add(Object::new(class).with("active", (!look.visible).then_some(false))))
    }
}
