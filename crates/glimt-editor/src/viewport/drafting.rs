//! Drawing, moving and reshaping the shapes of vector layers.

use eframe::egui::{Align2, Color32, Key, Painter, Pos2, Rect, Response, Stroke, vec2};
use glimt::Scene;
use glimt::doc::{Filter, Id, Subscription};
use glimt::glam::{DAffine3, DVec2};
use glimt::scene::ReadScene;
use glimt::vector::Shape;
use serde_json::json;

use super::Lens;
use super::handles::REACH;
use super::marks::place_of;
use crate::desk::Desk;
use crate::theme::{ACCENT, caption, rounded};

/// A shape with more points than this in sight shows none. Zooming in brings them back.
const MOST_POINTS: usize = 2000;

#[derive(Clone, Copy, PartialEq)]
pub enum Tool {
    Select,
    Line,
    Polygon,
    Rectangle,
}

/// The selected shape.
#[derive(Clone)]
struct Selected {
    item: Id,
    /// Its points, and then those of each hole.
    paths: Vec<Vec<[f64; 2]>>,
    is_closed: bool,
}

/// A point, by its path and its index there. One that is new would be put in at that index.
#[derive(Clone, Copy)]
struct Corner {
    path: usize,
    index: usize,
    is_new: bool,
}

/// A shape as it was when it was taken hold of, by a corner or else as a whole.
pub struct Held {
    shape: Selected,
    layer: DAffine3,
    corner: Option<Corner>,
    start: Pos2,
}

pub struct Drafting {
    pub tool: Tool,
    changes: Subscription,
    selected: Option<Selected>,
    /// The node that is drawn on, unless one has yet to be made, and its place.
    layer: (Option<Id>, DAffine3),
    /// Those of the shape that is being drawn.
    points: Vec<DVec2>,
}

/// The point of a layer at a place, without noise in its digits.
fn point_at(lens: &Lens, layer: DAffine3, place: Pos2, snaps: bool) -> Option<DVec2> {
    let point = lens.on_layer(place, layer)?;
    let (world, scale) = (layer.transform_point3(point.extend(0.0)), layer.matrix3.x_axis.length());
    let (step, decimals) = (lens.grid_step(world) / scale, lens.decimals(world) + scale.log10().ceil() as i32);
    Some(if snaps { (point / step).round() * step } else { point }.map(|length| rounded(length, decimals)))
}

fn reshape(desk: &mut Desk, label: &str, item: Id, paths: Vec<Vec<[f64; 2]>>) {
    desk.edit(label, move |edit| {
        edit.set(item, "points", &paths[0])?;
        if paths.len() > 1 { edit.set(item, "holes", &paths[1..]) } else { Ok(()) }
    });
}

impl Held {
    pub fn drag(&self, lens: &Lens, pointer: Pos2, snaps: bool, desk: &mut Desk) -> Option<()> {
        let (mut paths, point) = (self.shape.paths.clone(), point_at(lens, self.layer, pointer, snaps)?);
        match self.corner {
            Some(Corner { path, index, is_new: true }) => paths[path].insert(index, point.into()),
            Some(Corner { path, index, .. }) => paths[path][index] = point.into(),
            None => {
                let way = point - point_at(lens, self.layer, self.start, snaps)?;
                paths
                    .iter_mut()
                    .flatten()
                    .for_each(|own| *own = (DVec2::from(*own) + way).to_array().map(|length| rounded(length, 9)));
            }
        }
        reshape(desk, if self.corner.is_some() { "Reshape" } else { "Move a shape" }, self.shape.item, paths);
        Some(())
    }
}

impl Drafting {
    pub fn new(scene: &mut Scene) -> Self {
        let changes = scene.document_mut().subscribe(Filter::all().kind("vectorshape"));
        Self { tool: Tool::Select, changes, selected: None, layer: Default::default(), points: Vec::new() }
    }

    pub fn update(&mut self, scene: &Scene, lens: &Lens, selection: Id) {
        let document = scene.document();
        if self.changes.take().is_some() || self.selected.as_ref().map(|shape| shape.item) != Some(selection) {
            let shape = (document.class(selection) == Some("VectorShape"))
                .then(|| document.read::<Shape>(selection, "").ok())
                .flatten();
            self.selected = shape.map(|shape| Selected {
                item: selection,
                is_closed: shape.closed || shape.fill.is_some(),
                paths: shape.paths().map(Vec::from).collect(),
            });
        }
        if self.tool == Tool::Select {
            self.points.clear();
        }
        if self.points.is_empty() {
            // A new layer lies on the ground, unless that is seen edge on.
            let ahead = lens.camera.axes()[2];
            let new =
                if ahead.y.abs() < 1e-3 { DAffine3::IDENTITY } else { DAffine3::from_rotation_x(-90f64.to_radians()) };
            let is_layer =
                |node: &Id| document.fields(*node).is_some_and(|fields| fields.as_str().contains("\"vectors\":{"));
            let faces = |node: Id| {
                Some((
                    Some(node),
                    place_of(scene, node).filter(|place| {
                        self.selected.is_some() || place.matrix3.z_axis.normalize().dot(ahead).abs() > 1e-3
                    })?,
                ))
            };
            let nodes = document.owner(selection).into_iter().chain(document.items(Id::ROOT, "nodes").take(64));
            self.layer = nodes.filter(is_layer).find_map(faces).unwrap_or((None, new));
        }
    }

    fn place(&self, lens: &Lens, point: impl Into<DVec2>) -> Option<Pos2> {
        lens.place(self.layer.1.transform_point3(point.into().extend(0.0)))
    }

    /// The points of the selected shape that are in sight, and the middles of its longer sides.
    fn corners(&self, lens: &Lens) -> Vec<(Corner, Pos2)> {
        let (Some(shape), mut corners) = (&self.selected, Vec::new()) else { return Vec::new() };
        for (path, points) in shape.paths.iter().enumerate() {
            for (index, place) in
                points.iter().enumerate().filter_map(|(index, &point)| Some((index, self.place(lens, point)?)))
            {
                let next = points
                    .get(index + 1)
                    .or(points.first().filter(|_| shape.is_closed))
                    .and_then(|&next| self.place(lens, next));
                let middle = next
                    .filter(|next| next.distance(place) > 4.0 * REACH)
                    .map(|next| (Corner { path, index: index + 1, is_new: true }, place.lerp(next, 0.5)));
                corners.extend(
                    [(Corner { path, index, is_new: false }, place)]
                        .into_iter()
                        .chain(middle)
                        .filter(|corner| lens.rect.contains(corner.1)),
                );
                if corners.len() > MOST_POINTS {
                    return Vec::new();
                }
            }
        }
        corners
    }

    fn corner_at(&self, lens: &Lens, place: Pos2) -> Option<Corner> {
        let near = self.corners(lens).into_iter().filter(|corner| corner.1.distance(place) < REACH);
        near.min_by(|a, b| a.1.distance(place).total_cmp(&b.1.distance(place))).map(|corner| corner.0)
    }

    /// `picked` is the item under the pointer.
    pub fn hold(&self, lens: &Lens, start: Pos2, picked: impl FnOnce() -> Option<Id>) -> Option<Held> {
        let (shape, corner) = (self.selected.as_ref()?, self.corner_at(lens, start));
        (corner.is_some() || picked() == Some(shape.item)).then(|| Held {
            shape: shape.clone(),
            layer: self.layer.1,
            corner,
            start,
        })
    }

    pub fn remove_point(&self, lens: &Lens, place: Pos2, desk: &mut Desk) {
        if let Some((shape, Corner { path, index, is_new: false })) =
            self.selected.clone().zip(self.corner_at(lens, place))
            && shape.paths[path].len() > 2
        {
            let mut paths = shape.paths;
            paths[path].remove(index);
            reshape(desk, "Remove a point", shape.item, paths);
        }
    }

    /// The points so far, with the next.
    fn outline(&self, next: Option<DVec2>) -> Vec<DVec2> {
        let mut points: Vec<_> = self.points.iter().copied().chain(next).collect();
        points.dedup();
        match (self.tool, &points[..]) {
            (Tool::Rectangle, &[a, b, ..]) => vec![a, DVec2::new(b.x, a.y), b, DVec2::new(a.x, b.y)],
            _ => points,
        }
    }

    fn finish(&mut self, scene: &Scene, desk: &mut Desk) {
        let (points, is_closed, (node, place)) = (self.outline(None), self.tool != Tool::Line, self.layer);
        self.points.clear();
        if points.len() < if is_closed { 3 } else { 2 } {
            return;
        }
        let is_on_light = scene.look().is_some_and(|look| look.background.to_floats()[1] > 0.5);
        let mut shape = json!({ "points": Vec::from_iter(points.iter().map(DVec2::to_array)) });
        if is_closed {
            (shape["closed"], shape["fill"]) = (true.into(), json!({ "color": "#4f8fd966" }));
        }
        shape["stroke"] = json!({ "color": if is_on_light { "#20242c" } else { "#e8ecf2" }, "width": 2 });
        desk.make("Draw a shape", move |edit| {
            let layer = if place == DAffine3::IDENTITY {
                json!({ "name": "plan" })
            } else {
                json!({ "name": "plan", "rotation": [-90, 0, 0] })
            };
            let node = node.map_or_else(|| edit.insert(Id::ROOT, "nodes", None, layer), Ok)?;
            edit.insert(node, "vectors/shapes", None, shape)
        });
    }

    /// Takes the clicks and keys of a drawing tool.
    pub fn draw(&mut self, response: &Response, (scene, lens): (&Scene, &Lens), snaps: bool, desk: &mut Desk) {
        let [is_done, is_cancelled] = [Key::Enter, Key::Escape]
            .map(|key| !response.ctx.text_edit_focused() && response.ctx.input(|input| input.key_pressed(key)));
        if is_cancelled && std::mem::take(&mut self.points).is_empty() {
            self.tool = Tool::Select;
        }
        let is_dragged_out =
            self.tool == Tool::Rectangle && response.drag_started_by(eframe::egui::PointerButton::Primary);
        let is_put = response.clicked()
            || (self.tool == Tool::Rectangle && response.drag_stopped_by(eframe::egui::PointerButton::Primary));
        let place = if is_dragged_out {
            response.ctx.input(|input| input.pointer.press_origin())
        } else {
            response.interact_pointer_pos().filter(|_| is_put)
        };
        let is_at = |point: Option<&DVec2>| {
            point.and_then(|&point| self.place(lens, point)).zip(place).is_some_and(|(a, b)| a.distance(b) < REACH)
        };
        // The second click of a double click is on the last point.
        let is_ended = is_at(self.points.last()) || (self.tool == Tool::Polygon && is_at(self.points.first()));
        self.points.extend(place.filter(|_| !is_ended).and_then(|place| point_at(lens, self.layer.1, place, snaps)));
        if is_done
            || is_ended
            || response.secondary_clicked()
            || (self.tool == Tool::Rectangle && self.points.len() == 2)
        {
            self.finish(scene, desk);
        }
    }

    pub fn paint(&self, painter: &Painter, lens: &Lens, pointer: Option<Pos2>, snaps: bool) {
        if self.tool == Tool::Select {
            for (corner, place) in self.corners(lens) {
                match corner.is_new {
                    true => painter.circle(place, 3.0, Color32::from_black_alpha(160), (1.0, ACCENT)),
                    false => painter.rect(
                        Rect::from_center_size(place, vec2(7.0, 7.0)),
                        0.0,
                        ACCENT,
                        (1.0, Color32::BLACK),
                        eframe::egui::StrokeKind::Outside,
                    ),
                };
            }
            return;
        }
        let next = pointer.and_then(|pointer| point_at(lens, self.layer.1, pointer, snaps));
        let mut places: Vec<_> = self.outline(next).into_iter().filter_map(|point| self.place(lens, point)).collect();
        places.iter().for_each(|&place| _ = painter.circle_filled(place, 3.0, ACCENT));
        places.extend(places.first().copied().filter(|_| self.tool != Tool::Line));
        painter.line(places, Stroke::new(1.5, ACCENT));
        if let Some((next, pointer)) = next.zip(pointer) {
            let text = match self.points.last().map(|&last| (next - last).abs()) {
                Some(way) if self.tool == Tool::Rectangle => format!("{} × {}", rounded(way.x, 6), rounded(way.y, 6)),
                Some(way) => format!("{} long", rounded(way.length(), 3)),
                None => format!("{}, {}", next.x, next.y),
            };
            caption(painter, (pointer + vec2(18.0, 18.0), Align2::LEFT_TOP), text, ACCENT);
        }
    }
}
