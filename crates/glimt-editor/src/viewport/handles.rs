//! Arrows that move the selection along an axis, and a dot that moves it across the view.

use eframe::egui::{Color32, Painter, Pos2, Shape, Stroke};
use glimt::doc::Id;
use glimt::glam::{DAffine3, DVec3};
use serde_json::json;

use super::Lens;
use crate::desk::Desk;
use crate::theme::{AXES, rounded};

const LENGTH: f64 = 70.0;
pub const REACH: f32 = 8.0;

/// A position in the document, and the frame that it is in.
#[derive(Clone, Copy)]
pub struct Grip {
    pub item: Id,
    pub field: &'static str,
    pub frame: DAffine3,
    pub position: DVec3,
}

/// A grip as it was when it was taken hold of.
pub struct Held {
    grip: Grip,
    axis: Option<usize>,
    start: Pos2,
}

fn distance_to_line(place: Pos2, [from, to]: [Pos2; 2]) -> f32 {
    place.distance(from.lerp(to, ((place - from).dot(to - from) / (to - from).length_sq()).clamp(0.0, 1.0)))
}

impl Grip {
    pub fn point(&self) -> DVec3 {
        self.frame.transform_point3(self.position)
    }

    /// Those that do not point at the eye.
    fn arrows(&self, lens: &Lens) -> impl Iterator<Item = (usize, [Pos2; 2])> {
        let (from, length) = (self.point(), LENGTH * lens.pixel(self.point()));
        let ends = move |axis: usize| Some((axis, [lens.place(from)?, lens.place(from + DVec3::AXES[axis] * length)?]));
        (0..3).filter_map(ends).filter(|(_, [from, to])| from.distance(*to) > 12.0)
    }

    pub fn hold(&self, lens: &Lens, start: Pos2) -> Option<Held> {
        let near = self
            .arrows(lens)
            .map(|(axis, ends)| (distance_to_line(start, ends), axis))
            .min_by(|a, b| a.0.total_cmp(&b.0));
        let axis = if lens.place(self.point())?.distance(start) < REACH {
            None
        } else {
            Some(near.filter(|near| near.0 < REACH)?.1)
        };
        Some(Held { grip: *self, axis, start })
    }

    pub fn paint(&self, painter: &Painter, lens: &Lens, pointer: Option<Pos2>) {
        let hovered = pointer.and_then(|pointer| self.hold(lens, pointer)).map(|held| held.axis);
        for (axis, [from, to]) in self.arrows(lens) {
            let (color, along) =
                (if hovered == Some(Some(axis)) { Color32::WHITE } else { AXES[axis] }, (to - from).normalized());
            painter.line_segment([from, to - along * 8.0], (2.0, color));
            painter.add(Shape::convex_polygon(
                vec![
                    to + along * 2.0,
                    to - along * 10.0 + along.rot90() * 5.0,
                    to - along * 10.0 - along.rot90() * 5.0,
                ],
                color,
                Stroke::NONE,
            ));
        }
        if let Some(middle) = lens.place(self.point()) {
            painter.circle(
                middle,
                if hovered == Some(None) { 6.0 } else { 4.5 },
                Color32::WHITE,
                (1.0, Color32::BLACK),
            );
        }
    }
}

impl Held {
    pub fn drag(&self, lens: &Lens, pointer: Pos2, snaps: bool, desk: &mut Desk) -> Option<()> {
        let (Grip { item, field, frame, position }, point) = (self.grip, self.grip.point());
        let (axis, ahead) = (self.axis.map(|axis| DVec3::AXES[axis]), lens.ray(self.start)[1]);
        // Of the planes that hold the axis, the one that most faces the eye.
        let normal = axis.map_or(lens.camera.axes()[2], |axis| ahead.reject_from(axis).normalize_or(ahead));
        let way = lens.on_plane(pointer, [point, normal])? - lens.on_plane(self.start, [point, normal])?;
        let way = frame.inverse().transform_vector3(axis.map_or(way, |axis| way.project_onto(axis)));
        let (step, decimals) = (
            lens.grid_step(point),
            lens.decimals(point) + frame.matrix3.x_axis.length().log10().ceil().max(0.0) as i32,
        );
        let part = |axis: usize| match position[axis] + way[axis] {
            _ if way[axis].abs() < 1e-9 * step => position[axis],
            moved => rounded(if snaps { (moved / step).round() * step } else { moved }, decimals),
        };
        let moved = way.is_finite().then(|| json!([0, 1, 2].map(part)))?;
        desk.edit("Move", move |edit| edit.set(item, field, moved));
        Some(())
    }
}
