//! The colliders as traced values: one surface, whose material depends on where it is met.

use std::sync::Arc;

use glimt_kernel::{Bundle, Float, Mask, Traced, Uint, Vec3, look_up, when};

use super::queries::{ColliderLookup, Question};
use super::view::SharedView;
use crate::extend::Scope;
use crate::lower::layout::uniform;
use crate::lower::surface::{Finish, Wall};
use crate::zones::walls::{NO_WALL, WALLS, room_for};
use crate::zones::{Crossing, Leg, SKIN};

pub(crate) struct ColliderSurface {
    view: SharedView,
    steps_per_second: f32,
    /// The program covers a whole step, and so sees them move.
    moves: bool,
}

impl ColliderSurface {
    pub fn new(scope: &Scope) -> Self {
        let view = scope.tables.borrow_mut().colliders.get_or_insert_default().clone();
        Self { view, steps_per_second: scope.effect.steps_per_second as f32, moves: scope.root.moves }
    }

    fn ask<R: Bundle<Traced>>(&self, question: Question, arguments: impl Bundle<Traced>) -> R {
        let lookup = ColliderLookup { view: self.view.clone(), question, steps_per_second: self.steps_per_second };
        look_up(Arc::new(lookup), (Uint::uniform(uniform::ROW), arguments))
    }

    pub fn may_cross(&self, leg: Leg) -> Mask {
        self.ask(Question::Near, (leg.from, leg.to, leg.radius))
    }

    pub fn cross(&self, leg: Leg) -> (Crossing, Finish) {
        let question = Question::Sweep { opens_step: leg.opens_step && self.moves };
        let (mask, share, normal, carry, finish): (Mask, Float, Vec3, Vec3, Finish) =
            self.ask(question, (leg.from, leg.to, leg.radius));
        let (start, travel) = (leg.from + carry, leg.to - leg.from - carry);
        let fall = (-normal.dot(travel)).max(1e-20);
        let position = start + travel * (share - finish.size * SKIN / fall).max(0.0);
        (Crossing { mask, share, position, normal, depth: fall * (share - 1.0), from_inside: false.into() }, finish)
    }

    pub fn walls(&self, point: Vec3, (radius, reach): (Float, Float)) -> [Wall; WALLS] {
        let zero = Float::from(0.0);
        let nothing = (
            Float::from(NO_WALL),
            Vec3::from([0.0; 3]),
            Finish { restitution: zero, friction: zero, size: zero, velocity: [0.0; 3].into() },
        );
        let near = self.may_cross(Leg { from: point, to: point, radius: reach, opens_step: true });
        let walls = when(near, (nothing, nothing, nothing), || self.ask(Question::Walls, (point, reach)));
        <[_; WALLS]>::from(walls).map(|(distance, normal, finish)| Wall {
            gap: distance - room_for(radius, finish.size),
            normal,
            finish,
        })
    }
}
