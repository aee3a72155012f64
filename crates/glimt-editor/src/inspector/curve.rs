//! Curves and gradients: keys that are dragged, added with a double click and removed with a right click.

use eframe::egui::{
    self, Align2, Color32, FontId, Pos2, Rangef, Rect, Response, RichText, Role, Sense, Shape, Ui, WidgetInfo,
    color_picker, pos2, remap, vec2,
};
use glimt::doc::{Id, path};
use glimt::effect::Color;
use glimt::extend::Curve;
use serde_json::{Value, json};

use super::values::{color_of, color_text};
use super::{Sheet, Slot};
use crate::theme::{ACCENT, rounded};

const SAMPLES: usize = 96;
const GRIP: f32 = 14.0;

struct Key {
    item: Id,
    at: f32,
    value: Value,
}

/// The part of a curve that is in sight.
#[derive(Clone, Copy)]
struct Window {
    rect: Rect,
    spans: [Rangef; 2],
}

impl Window {
    fn place(&self, at: f32, value: f32) -> Pos2 {
        pos2(remap(at, self.spans[0], self.rect.x_range()), remap(value, self.spans[1], self.rect.y_range().flipped()))
    }

    /// To about a pixel.
    fn read(&self, place: Pos2) -> [f64; 2] {
        let exact = [
            remap(place.x, self.rect.x_range(), self.spans[0]),
            remap(place.y, self.rect.y_range().flipped(), self.spans[1]),
        ];
        [0, 1].map(|axis| rounded(exact[axis].into(), 2 - self.spans[axis].span().log10().floor() as i32))
    }
}

/// The least and the greatest draw of a key.
fn end(value: &Value, end: usize) -> &Value {
    value.as_array().filter(|ends| ends.len() == 2).map_or(value, |ends| &ends[end])
}

/// From 0 or the least, to 1 or the greatest.
fn span(numbers: impl Iterator<Item = f32>, least_top: f32) -> Rangef {
    let span = numbers
        .fold(Rangef::new(0.0, least_top), |span, number| Rangef::new(span.min.min(number), span.max.max(number)));
    if span.span() > 0.0 { span } else { Rangef::new(0.0, 1.0) }
}

struct Graph {
    keys: Vec<Key>,
    is_smooth: bool,
    is_gradient: bool,
    mixes_as_light: bool,
}

impl Graph {
    fn sample(&self, inputs: &[f32], channel: impl Fn(&Value) -> Option<f32>) -> Vec<f32> {
        let keys: Vec<_> = self.keys.iter().filter_map(|key| Some([key.at, channel(&key.value)?])).collect();
        Curve::preview(&keys, self.is_smooth, inputs)
    }

    fn numbers(&self, inputs: &[f32], which: usize) -> Vec<f32> {
        self.sample(inputs, |value| Some(end(value, which).as_f64()? as f32))
    }

    fn colors(&self, inputs: &[f32], which: usize) -> Vec<[u8; 4]> {
        let channels = |value: &Value| {
            color_of(end(value, which)).map(Color).map(if self.mixes_as_light {
                Color::to_linear
            } else {
                Color::to_floats
            })
        };
        let [r, g, b, a] = [0, 1, 2, 3].map(|channel| self.sample(inputs, |value| Some(channels(value)?[channel])));
        let byte = |share: f32| (share * 255.0).round() as u8;
        let level =
            |light: f32| if self.mixes_as_light { egui::ecolor::gamma_u8_from_linear_f32(light) } else { byte(light) };
        (0..r.len()).map(|index| [level(r[index]), level(g[index]), level(b[index]), byte(a[index])]).collect()
    }

    fn paint(&self, ui: &Ui, window @ &Window { rect, spans }: &Window) {
        let inputs: Vec<_> =
            (0..SAMPLES).map(|index| egui::lerp(spans[0], index as f32 / (SAMPLES - 1) as f32)).collect();
        let (painter, weak) = (ui.painter(), ui.visuals().weak_text_color());
        if self.is_gradient {
            let bar = rect.with_max_y(rect.bottom() - 8.0);
            color_picker::show_color_at(painter, Color32::TRANSPARENT, bar);
            // The colour alone is above, since a faint one hardly shows over the checks.
            let ends = [0, 1].map(|which| self.colors(&inputs, which));
            for (heights, least_opacity) in [([bar.top(), bar.center().y], 255), ([bar.center().y, bar.bottom()], 0)] {
                let mut mesh = egui::Mesh::default();
                for (index, &at) in inputs.iter().enumerate().take(ends[0].len().min(ends[1].len())) {
                    let (x, first) = (window.place(at, 0.0).x, mesh.vertices.len() as u32);
                    for (y, [r, g, b, a]) in heights.into_iter().zip([ends[0][index], ends[1][index]]) {
                        mesh.colored_vertex(pos2(x, y), Color32::from_rgba_unmultiplied(r, g, b, a.max(least_opacity)));
                    }
                    mesh.indices.extend(
                        first
                            .checked_sub(2)
                            .into_iter()
                            .flat_map(|last| [last, last + 1, first, last + 1, first + 1, first]),
                    );
                }
                painter.add(mesh);
            }
            return;
        }
        painter.rect_filled(rect.expand(GRIP / 2.0), 3.0, ui.visuals().extreme_bg_color);
        for share in [0.0, 0.25, 0.5, 0.75, 1.0] {
            painter.vline(egui::lerp(rect.x_range(), share), rect.y_range(), (1.0, Color32::from_gray(42)));
            painter.hline(rect.x_range(), egui::lerp(rect.y_range(), share), (1.0, Color32::from_gray(42)));
        }
        let labels = [
            (Align2::LEFT_TOP, spans[1].max),
            (Align2::LEFT_BOTTOM, spans[1].min),
            (Align2::RIGHT_BOTTOM, spans[0].max),
        ];
        for (corner, number) in labels {
            painter.text(
                corner.pos_in_rect(&rect.shrink(4.0)),
                corner,
                rounded(number.into(), 3),
                FontId::proportional(10.0),
                weak,
            );
        }
        for which in [0, 1] {
            let points = inputs.iter().zip(self.numbers(&inputs, which)).map(|(&at, value)| window.place(at, value));
            painter.add(Shape::line(points.collect(), (1.5, ACCENT)));
        }
    }
}

impl Sheet<'_> {
    fn graph(&mut self, Slot { item, path, .. }: Slot) -> Graph {
        let document = self.document;
        let read = |item| {
            let fields = self.fields_of(item);
            Some(Key { item, at: fields["at"].as_f64()? as f32, value: fields["value"].clone() })
        };
        let keys: Vec<_> = document.items(item, path).filter_map(read).collect();
        let outer = path.rsplit_once('/').map_or("", |(outer, _)| outer);
        let fields = self.fields_of(item);
        let smooth = fields.pointer(&format!("/{}", path::join(outer, "smooth")));
        let is_gradient = keys.iter().any(|key| color_of(end(&key.value, 0)).is_some());
        Graph {
            keys,
            is_smooth: smooth == Some(&json!(true)),
            is_gradient,
            mixes_as_light: fields["color_space"] != "srgb",
        }
    }

    /// A key cannot pass its neighbours, since keys must stay in order.
    fn drag_key(&mut self, graph: &Graph, (index, which): (usize, usize), [at, number]: [f64; 2], slot: Slot) {
        let own = |index: usize| graph.keys.get(index).map(|key| rounded(key.at.into(), 6));
        let at = at
            .min(own(index + 1).unwrap_or(f64::MAX))
            .max(index.checked_sub(1).and_then(own).unwrap_or(own(0).unwrap_or(0.0).min(0.0)));
        let (item, mut value) = (graph.keys[index].item, graph.keys[index].value.clone());
        let limits = slot.field.items().field("value").map_or(glimt::doc::Limits::DEFAULT, |field| field.limits());
        match &mut value {
            Value::Array(ends) if ends.len() == 2 && ends[which].is_number() => {
                ends[which] = json!(number.clamp(limits.min, limits.max))
            }
            Value::Number(_) => value = json!(number.clamp(limits.min, limits.max)),
            _ => {}
        }
        self.desk
            .edit("Move a key", move |edit| edit.set(item, "at", at).and_then(|()| edit.set(item, "value", value)));
    }

    fn add_key(&mut self, graph: &Graph, [at, number]: [f64; 2], Slot { item, path, .. }: Slot) {
        let next = graph.keys.iter().find(|key| f64::from(key.at) > at);
        let value = match graph.colors(&[at as f32], 0).first() {
            Some(&color) => json!(color_text(color)),
            None if graph.numbers(&[0.0], 0).is_empty() => {
                next.or(graph.keys.last()).map_or(json!(number), |key| key.value.clone())
            }
            None => json!(number),
        };
        let (index, list) = (next.and_then(|key| self.document.spot(key.item)).map(|spot| spot.index), path.to_owned());
        self.desk.edit("Add a key", move |edit| {
            edit.insert(item, &list, index, json!({ "at": at, "value": value })).map(drop)
        });
    }

    fn grip(ui: &Ui, (id, name): (egui::Id, String), place: Pos2, fill: Color32, is_selected: bool) -> Response {
        let response = ui.interact(Rect::from_center_size(place, vec2(GRIP, GRIP)), id, Sense::click_and_drag());
        response.widget_info(|| WidgetInfo::labeled(Role::Button, true, &name));
        let stroke = if is_selected || response.hovered() { (2.0, Color32::WHITE) } else { (1.0, Color32::GRAY) };
        ui.painter().circle(place, 5.0, fill, stroke);
        response.on_hover_cursor(egui::CursorIcon::Grab)
    }

    pub(super) fn curve(&mut self, ui: &mut Ui, slot: Slot) {
        let (graph, id) = (self.graph(slot), ui.make_persistent_id("curve"));
        let size = vec2(ui.available_width(), if graph.is_gradient { 56.0 } else { 124.0 });
        let (rect, area) = ui.allocate_exact_size(size, Sense::CLICK);
        area.widget_info(|| WidgetInfo::labeled(Role::Canvas, true, slot.path));
        let numbers = graph
            .keys
            .iter()
            .flat_map(|key| [0, 1].map(|which| end(&key.value, which).as_f64()))
            .flatten()
            .map(|number| number as f32);
        let fitted = [span(graph.keys.iter().map(|key| key.at), 1.0), span(numbers.map(|number| number * 1.25), 0.0)];
        // It stays as it was during a drag, or the key would run away from the pointer.
        let spans =
            ui.data(|data| data.get_temp(id)).filter(|_| ui.input(|input| input.pointer.any_down())).unwrap_or(fitted);
        ui.data_mut(|data| data.insert_temp(id, spans));
        let window = Window { rect: rect.shrink(GRIP / 2.0), spans };
        graph.paint(ui, &window);

        let mut selected = ui.data(|data| data.get_temp::<usize>(id)).unwrap_or(0);
        for (index, key) in graph.keys.iter().enumerate() {
            for which in 0..if graph.is_gradient || !key.value.is_array() { 1 } else { 2 } {
                let own = end(&key.value, which);
                let fill = color_of(own).map_or(ACCENT, |[r, g, b, _]| Color32::from_rgb(r, g, b));
                let place = window.place(key.at, own.as_f64().map_or(spans[1].min, |number| number as f32));
                let name = format!("{} {}{}", slot.path, index + 1, ["", " upper"][which]);
                let response = Self::grip(ui, (id.with((key.item, which)), name), place, fill, index == selected);
                selected = if response.is_pointer_button_down_on() || response.clicked() { index } else { selected };
                if let Some(pointer) =
                    response.interact_pointer_pos().filter(|_| response.dragged_by(egui::PointerButton::Primary))
                {
                    self.drag_key(
                        &graph,
                        (index, which),
                        window.read(pos2(window.rect.x_range().clamp(pointer.x), pointer.y)),
                        slot,
                    );
                }
                if let (true, item) = (response.secondary_clicked() && graph.keys.len() > 1, key.item) {
                    self.desk.edit("Remove a key", move |edit| edit.remove(item));
                }
            }
        }
        if let Some(pointer) = area.interact_pointer_pos().filter(|_| area.double_clicked()) {
            let place = window.read(window.rect.clamp(pointer));
            selected = graph.keys.partition_point(|key| f64::from(key.at) <= place[0]);
            self.add_key(&graph, place, slot);
        }
        area.on_hover_text("Drag a key, double-click to add one, and right-click to remove one");
        ui.data_mut(|data| data.insert_temp(id, selected));

        // Keys whose place is an expression cannot be drawn, so they always have their rows.
        let chosen = graph.keys.get(selected).or(graph.keys.last()).map(|key| key.item);
        let is_shown = |item: &Id| Some(*item) == chosen || graph.keys.iter().all(|key| key.item != *item);
        for (index, item) in self.document.items(slot.item, slot.path).enumerate().filter(|(_, item)| is_shown(item)) {
            ui.label(RichText::new(format!("Key {}", index + 1)).small().weak());
            self.item(ui, item);
        }
        ui.separator();
    }
}
