//! The view of the scene: its camera, picking, and all that is drawn over it.

mod drafting;
mod graphics;
mod handles;
mod lens;
mod marks;
mod zones;

use std::sync::Arc;
use std::thread::JoinHandle;

use eframe::egui::{
    self, Align2, Color32, Key, PointerButton, Pos2, Rect, Response, Role, Sense, Ui, WidgetInfo, pos2, vec2,
};
use glimt::doc::{Filter, Id, Subscription};
use glimt::glam::DVec3;
use glimt::render::{Camera, Line, Renderer, Stage};
use glimt::{Project, Scene, Settings};

use crate::desk::Desk;
use crate::theme;
use drafting::{Drafting, Tool};
pub use graphics::Graphics;
use lens::Lens;
use marks::Marks;

/// How many lines of the grid are on each side of its middle.
const GRID: i32 = 60;

enum Drag {
    Camera,
    Grip(handles::Held),
    Shape(drafting::Held),
}

#[derive(Clone, Copy, PartialEq)]
struct Overlays {
    grid: bool,
    zones: bool,
    bounds: bool,
    cells: bool,
}

pub struct Viewport {
    pub lens: Lens,
    /// Any change, and those that concern textures.
    changes: [Subscription; 2],
    overlays: Overlays,
    marks: Marks,
    drafting: Drafting,
    drag: Option<Drag>,
    pointer: Option<Pos2>,
    /// Finds a camera by playing a copy, for as long as the other is kept.
    framing: Option<(JoinHandle<Camera>, Arc<()>)>,
    seed: u64,
    /// What the last picture was drawn with. There is none while textures are still to be loaded.
    drawn: Option<(Lens, Overlays)>,
}

/// The faint lines of a grid on the ground, or in the plane that a plan shows.
fn grid(lens: &Lens) -> Vec<Line> {
    let (camera, step) = (lens.camera, lens.grid_step(lens.camera.target));
    let [a, b] =
        if camera.is_plan() && camera.axes()[2].y == 0.0 { [DVec3::X, DVec3::Y] } else { [DVec3::X, DVec3::Z] };
    let count = if camera.is_plan() {
        2 * GRID
    } else {
        (camera.eye.distance(camera.target) / step).clamp(4.0, GRID.into()) as i32
    };
    let middle = |axis: DVec3| (camera.target.dot(axis) / step).round();
    let lines = |[along, across]: [DVec3; 2]| {
        (-count..=count).map(move |line| {
            let (number, reach) = (middle(across) + f64::from(line), f64::from(count));
            let opacity = if number == 0.0 {
                0.16
            } else if number % 10.0 == 0.0 {
                0.07
            } else {
                0.025
            };
            Line {
                ends: [-reach, reach].map(|end| (across * number + along * (middle(along) + end)) * step),
                color: [0.3, 0.33, 0.4, opacity],
            }
        })
    };
    lines([a, b]).chain(lines([b, a])).collect()
}

impl Viewport {
    pub fn new(scene: &mut Scene, seed: u64) -> Self {
        let (own, rect) = (Camera::of(scene), Rect::from_min_size(Pos2::ZERO, vec2(700.0, 580.0)));
        let is_bare = scene.only_effect().is_some() || scene.graph().is_empty();
        let mut viewport = Self {
            lens: Lens {
                camera: own.unwrap_or(Camera::new(DVec3::new(2.0, 2.6, 7.0), DVec3::new(0.0, 0.6, 0.0), 35.0)),
                rect,
            },
            changes: [Filter::all(), Renderer::texture_changes()].map(|filter| scene.document_mut().subscribe(filter)),
            overlays: Overlays { grid: is_bare, zones: true, bounds: false, cells: false },
            marks: Marks::new(scene),
            drafting: Drafting::new(scene),
            drag: None,
            pointer: None,
            framing: None,
            seed,
            drawn: None,
        };
        if own.is_none() && scene.document().lists(scene.top()).next().is_some() {
            viewport.frame_all(scene);
        }
        viewport
    }

    pub fn reload_textures(&mut self) {
        self.drawn = None;
    }

    fn frame_all(&mut self, scene: &Scene) {
        let (copy, size, seed, wish) = (scene.copier(), self.lens.size(), self.seed, Arc::new(()));
        let wanted = Arc::downgrade(&wish);
        let survey = move || {
            Stage::new(&mut copy(Settings { seed, ..Settings::default() }))
                .survey(0.0, size, |_| wanted.strong_count() > 0)
                .0
        };
        self.framing =
            std::thread::Builder::new().name("framing".into()).spawn(survey).ok().map(|thread| (thread, wish));
    }

    fn frame(&mut self, scene: &mut Scene, item: Id) {
        let node = glimt::scene::ReadScene::owner(scene.document(), item).and_then(|owner| scene.graph().handle(owner));
        let all = self.lens.camera.is_plan().then(|| scene.graph().root());
        let Some([low, high]) = node.or(all).and_then(|node| scene.bounds(node)) else { return self.frame_all(scene) };
        let (camera, radius) = (self.lens.camera, (low.distance(high) / 2.0).max(0.05));
        let (target, half) = ((low + high) / 2.0, Camera { height: None, ..camera }.half_view(self.lens.size()));
        let distance = 1.15 * radius / half.min_element();
        self.look(Camera {
            eye: target - camera.axes()[2] * distance,
            target,
            height: camera.height.map(|_| 2.0 * half.y * distance),
            ..camera
        });
    }

    fn look(&mut self, camera: Camera) {
        (self.lens.camera, self.framing) = (camera, None);
    }

    /// Turns to look along an axis without perspective, or back to perspective. It shows about as much as before.
    fn turn(&mut self, along: Option<[DVec3; 2]>) {
        let (camera @ Camera { target, .. }, size) = (self.lens.camera, self.lens.size());
        let height = camera.pixel(size, target) * f64::from(size[1]);
        let distance = height / 2.0 / Camera { height: None, ..camera }.half_view(size).y;
        self.look(match along {
            // From far off, so that nothing tall is behind the eye.
            Some([ahead, up]) => Camera { eye: target - ahead * (distance * 20.0), up, height: Some(height), ..camera },
            None => Camera::new(target + DVec3::new(0.3, 0.4, 0.87) * distance, target, camera.field_of_view),
        });
    }

    fn toolbar(&mut self, ui: &mut Ui, scene: &mut Scene, desk: &Desk) {
        let camera = self.lens.camera;
        let views =
            [("3D", None), ("Top", Some([DVec3::NEG_Y, DVec3::NEG_Z])), ("Front", Some([DVec3::NEG_Z, DVec3::Y]))];
        for (name, along) in views {
            let is_current =
                along.map_or(!camera.is_plan(), |[ahead, _]| camera.is_plan() && camera.axes()[2].dot(ahead) > 0.9);
            if ui.selectable_label(is_current, name).clicked() && !is_current {
                self.turn(along);
                self.overlays.grid |= along.is_some();
            }
        }
        if scene.graph().cameras().next().is_some()
            && ui.button("Camera").on_hover_text("Look through the scene's camera").clicked()
        {
            Camera::of(scene).into_iter().for_each(|camera| self.look(camera));
        }
        let is_pressed =
            !ui.ctx().text_edit_focused() && ui.input(|input| input.key_pressed(Key::F) && input.modifiers.is_none());
        if ui.button("Frame").on_hover_text("Frame the selection, or everything (F)").clicked() || is_pressed {
            self.frame(scene, desk.selection);
        }
        ui.separator();
        let Overlays { grid, zones, bounds, cells } = &mut self.overlays;
        let stays_open =
            egui::containers::menu::MenuConfig::new().close_behavior(egui::PopupCloseBehavior::CloseOnClickOutside);
        egui::containers::menu::MenuButton::new("Show…").config(stays_open).ui(ui, |ui| {
            for (is_on, name) in
                [(grid, "Grid"), (zones, "Zones"), (bounds, "Bounds"), (cells, "Cells of spatial indices")]
            {
                ui.checkbox(is_on, name);
            }
        });
        if scene.only_effect().is_none() {
            ui.separator();
            for (tool, name) in [
                (Tool::Select, "Select"),
                (Tool::Line, "Line"),
                (Tool::Polygon, "Polygon"),
                (Tool::Rectangle, "Rectangle"),
            ] {
                ui.selectable_value(&mut self.drafting.tool, tool, name);
            }
        }
    }

    /// The shape or the mesh at a place, whichever is nearer.
    fn pick_surface(&self, scene: &Scene, place: Pos2) -> Option<Id> {
        let ray = self.lens.ray(place);
        let mesh = scene.pick_mesh(ray).and_then(|(node, distance)| Some((scene.graph().id(node)?, distance)));
        let shape = scene.pick(ray, |point| self.lens.pixel(point), 5.0).and_then(|picked| {
            let point = scene.graph().world_transform(picked.node)?.transform_point3(picked.point.extend(0.0));
            // A plan that lies on the ground is over it.
            Some((picked.item.or(scene.graph().id(picked.node))?, point.distance(ray[0]) * (1.0 - 1e-6)))
        });
        shape.into_iter().chain(mesh).min_by(|a, b| a.1.total_cmp(&b.1)).map(|nearest| nearest.0)
    }

    fn start_drag(&self, response: &Response, scene: &Scene, selection: Id) -> Option<Drag> {
        let start = response.ctx.input(|input| input.pointer.press_origin())?;
        if !response.dragged_by(PointerButton::Primary) {
            return Some(Drag::Camera);
        }
        match self.drafting.tool {
            Tool::Rectangle => None,
            Tool::Line | Tool::Polygon => Some(Drag::Camera),
            Tool::Select => {
                let grip =
                    self.marks.grip(scene, selection).and_then(|grip| grip.hold(&self.lens, start)).map(Drag::Grip);
                grip.or_else(|| {
                    self.drafting.hold(&self.lens, start, || self.pick_surface(scene, start)).map(Drag::Shape)
                })
                .or(Some(Drag::Camera))
            }
        }
    }

    /// Takes the pointer and the keys.
    pub fn handle(&mut self, ui: &mut Ui, scene: &mut Scene, desk: &mut Desk) {
        egui::Panel::top("toolbar").show(ui, |ui| ui.horizontal_wrapped(|ui| self.toolbar(ui, scene, desk)));
        let (rect, response) = ui.allocate_exact_size(ui.available_size(), Sense::CLICK | Sense::DRAG);
        response.widget_info(|| WidgetInfo::labeled(Role::Canvas, true, "Viewport"));
        (self.lens.rect, self.pointer) = (rect, response.hover_pos());
        if let Some(Ok(camera)) =
            self.framing.take_if(|framing| framing.0.is_finished()).map(|framing| framing.0.join())
        {
            self.lens.camera = camera;
        }
        self.marks.update(scene, desk.selection);
        self.drafting.update(scene, &self.lens, desk.selection);

        if response.drag_started() {
            self.drag = self.start_drag(&response, scene, desk.selection);
        }
        let (modifiers, scroll, pinch) =
            ui.input(|input| (input.modifiers, input.smooth_scroll_delta.y, input.zoom_delta()));
        let (lens @ Lens { camera, .. }, way) =
            (self.lens, [response.drag_delta().x, response.drag_delta().y].map(f64::from));
        match (&self.drag, response.interact_pointer_pos().filter(|_| response.dragged())) {
            (_, None) => self.drag = None,
            (Some(Drag::Grip(held)), Some(pointer)) => _ = held.drag(&lens, pointer, modifiers.command, desk),
            (Some(Drag::Shape(held)), Some(pointer)) => _ = held.drag(&lens, pointer, modifiers.command, desk),
            (Some(Drag::Camera), _) => self.look(camera.dragged(
                lens.size(),
                way,
                modifiers.shift || !response.dragged_by(PointerButton::Primary),
            )),
            (None, _) => {}
        }
        if let Some(pointer) = self.pointer.filter(|_| scroll != 0.0 || pinch != 1.0) {
            self.look(self.lens.camera.zoomed(
                lens.size(),
                lens.within(pointer),
                f64::from((-scroll * 0.004).exp() / pinch),
            ));
        }
        match response.interact_pointer_pos() {
            _ if self.drafting.tool != Tool::Select => {
                self.drafting.draw(&response, (scene, &lens), modifiers.command, desk)
            }
            Some(place) if response.secondary_clicked() => self.drafting.remove_point(&lens, place, desk),
            Some(place) if response.clicked() => {
                let marker = self.marks.pick((scene, &lens), (place, desk.selection), self.overlays.zones);
                desk.selection = marker.or_else(|| self.pick_surface(scene, place)).unwrap_or(scene.top());
            }
            _ => {}
        }
    }

    /// Draws the scene again if anything has changed.
    fn draw(&mut self, ui: &Ui, project: &mut Project, (graphics, has_moved): (&mut Graphics, bool), desk: &mut Desk) {
        let [has_changed, is_retextured] = self.changes.each_ref().map(|changes| changes.take().is_some());
        if is_retextured || self.drawn.is_none() {
            let warnings = graphics.renderer.load_scene_textures(&project.scene, project.folder());
            warnings.iter().for_each(|(_, warning)| desk.complain(warning.to_string()));
        }
        if self.drawn.replace((self.lens, self.overlays)) != Some((self.lens, self.overlays))
            || has_changed
            || has_moved
        {
            graphics.renderer.show_cells = self.overlays.cells;
            graphics.renderer.lines = if self.overlays.grid { grid(&self.lens) } else { Vec::new() };
            let size = self.lens.size().map(|side| (side as f32 * ui.pixels_per_point()).round() as u32);
            let failure =
                graphics.draw(&mut project.scene, &self.lens.camera, size).err().map(|error| error.to_string());
            graphics.renderer.take_warnings().into_iter().chain(failure).for_each(|complaint| desk.complain(complaint));
        }
        if let Some(picture) = graphics.picture() {
            ui.painter().image(picture, self.lens.rect, Rect::from_min_max(Pos2::ZERO, pos2(1.0, 1.0)), Color32::WHITE);
        }
    }

    pub fn paint(
        &mut self,
        ui: &Ui,
        project: &mut Project,
        (graphics, has_moved): (Option<&mut Graphics>, bool),
        desk: &mut Desk,
    ) {
        let (painter, lens, selection) = (&ui.painter_at(self.lens.rect), &{ self.lens }, desk.selection);
        painter.rect_filled(lens.rect, 0.0, ui.visuals().extreme_bg_color);
        graphics.into_iter().for_each(|graphics| self.draw(ui, project, (graphics, has_moved), desk));
        self.marks.update(&project.scene, selection);
        self.drafting.update(&project.scene, lens, selection);

        let peers = project.client().into_iter().flat_map(|client| client.peers());
        let theirs = peers.filter_map(|peer| {
            Some((*peer.presence.selection.first()?, theme::of_peer(peer.client), peer.name.clone()))
        });
        let boxed: Vec<_> = theirs.chain([(selection, theme::ACCENT, String::new())]).collect();
        let scene = &mut project.scene;
        let solids =
            boxed.iter().filter(|(item, ..)| self.overlays.bounds || scene.document().get(*item, "mesh").is_some());
        let mut boxes: Vec<_> =
            solids.filter_map(|(item, color, _)| Some((scene.graph().handle(*item)?, *color))).collect();
        boxes.extend(self.overlays.bounds.then(|| (scene.graph().root(), Color32::GRAY)));
        for (node, color) in boxes {
            scene
                .bounds(node)
                .into_iter()
                .flat_map(Line::edges_of)
                .for_each(|ends| lens.line(painter, ends, (1.0, color.gamma_multiply(0.7))));
        }
        self.marks.paint(painter, (scene, lens), selection, self.overlays.zones);
        for (item, color, name) in boxed.iter().filter(|(.., name)| !name.is_empty()) {
            if let Some(place) = self.marks.grip(scene, *item).and_then(|grip| lens.place(grip.point())) {
                painter.circle_stroke(place, 9.0, (1.5, *color));
                theme::caption(painter, (place + vec2(14.0, -8.0), Align2::LEFT_BOTTOM), format!("{name:.16}"), *color);
            }
        }
        if let Some(grip) = self.marks.grip(scene, selection).filter(|_| self.drafting.tool == Tool::Select) {
            grip.paint(painter, lens, self.pointer);
        }
        self.drafting.paint(painter, lens, self.pointer, ui.input(|input| input.modifiers.command));
        let hint = match self.drafting.tool {
            Tool::Select if self.framing.is_some() => "Framing…".into(),
            Tool::Select if self.overlays.grid => format!("Grid: {} m", lens.grid_step(lens.camera.target)),
            Tool::Select => String::new(),
            Tool::Rectangle => "Drag out a rectangle. Ctrl snaps to the grid, and Esc leaves.".into(),
            _ => "Click each point, and the last one twice. Ctrl snaps to the grid, and Esc leaves.".into(),
        };
        theme::caption(
            painter,
            (lens.rect.left_bottom() + vec2(8.0, -6.0), Align2::LEFT_BOTTOM),
            hint,
            Color32::LIGHT_GRAY,
        );
    }
}
