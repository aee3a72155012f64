//! Playing, and scrubbing both ways.

use eframe::egui::{self, Align2, Color32, Context, DragValue, FontId, Key, Sense, Ui, WidgetInfo, pos2, remap, vec2};
use glimt::Scene;
use glimt::doc::{Filter, Subscription};
use glimt::render::{is_finished, steps};
use glimt_export::Scrub;

use crate::desk::Desk;
use crate::theme::{ACCENT, rounded};

/// One frame plays at most this many seconds, so that a heavy effect slows down rather than the editor.
const LONGEST_FRAME: f64 = 0.1;

pub struct Timeline {
    changes: Subscription,
    is_playing: bool,
    is_looping: bool,
    /// In seconds.
    length: f64,
    speed: f64,
    scrub: Scrub,
    /// It is paused, and the particles are not those that the document would give at this time.
    is_stale: bool,
    /// The last seek took no more than one frame.
    is_quick: bool,
    /// The particles have changed in this frame.
    pub has_moved: bool,
}

impl Timeline {
    pub fn new(scene: &mut Scene) -> Self {
        let (changes, scrub) = (scene.document_mut().subscribe(Filter::all()), Scrub::default());
        Self {
            changes,
            is_playing: true,
            is_looping: true,
            length: 12.0,
            speed: 1.0,
            scrub,
            is_stale: false,
            is_quick: true,
            has_moved: true,
        }
    }

    fn time(&self, scene: &Scene) -> f64 {
        self.scrub.goal().unwrap_or(scene.time())
    }

    /// The time at which it is paused, if it is.
    pub fn playhead(&self, scene: &Scene) -> Option<f64> {
        (!self.is_playing).then(|| self.time(scene))
    }

    pub fn go_to(&mut self, time: f64) {
        self.is_playing = false;
        self.scrub.go_to(Some(time));
    }

    fn ruler(&mut self, ui: &mut Ui, scene: &Scene, step: f64) {
        let (rect, response) = ui.allocate_exact_size(vec2(ui.available_width(), 26.0), Sense::CLICK | Sense::DRAG);
        response.widget_info(|| WidgetInfo::slider(true, scene.time(), "Timeline"));
        let (track, painter) = (rect.shrink2(vec2(8.0, 0.0)).x_range(), ui.painter_at(rect));
        let x_of = |time: f64| egui::lerp(track, (time / self.length) as f32);
        painter.rect_filled(rect, 3.0, ui.visuals().extreme_bg_color);
        painter.rect_filled(rect.with_max_x(x_of(scene.time())), 3.0, ACCENT.gamma_multiply(0.14));
        let least = self.length * 44.0 / f64::from(track.span().max(44.0));
        let tick = [1.0, 2.0, 5.0, 10.0]
            .map(|factor| factor * 10f64.powf(least.log10().floor()))
            .into_iter()
            .find(|&tick| tick >= least)
            .unwrap_or(least);
        for time in (0..=(self.length / tick) as u32).map(|count| f64::from(count) * tick) {
            painter.vline(x_of(time), rect.bottom() - 7.0..=rect.bottom(), (1.0, Color32::from_gray(90)));
            painter.text(
                pos2(x_of(time), rect.top() + 3.0),
                Align2::CENTER_TOP,
                rounded(time, 3),
                FontId::proportional(10.0),
                ui.visuals().weak_text_color(),
            );
        }
        painter.vline(x_of(self.time(scene)), rect.y_range(), (2.0, ACCENT));
        if let Some(pointer) = response.interact_pointer_pos() {
            let time = f64::from(remap(track.clamp(pointer.x), track, 0.0..=1.0)) * self.length;
            self.go_to((time / step).round() * step);
        }
    }

    pub fn show(&mut self, ui: &mut Ui, scene: &mut Scene) {
        let (step, mut time) = (steps(scene).next().unwrap_or(1.0 / 60.0), self.time(scene));
        let hears_keys = ui.memory(|memory| memory.focused().is_none() && memory.top_modal_layer().is_none());
        let button = |ui: &mut Ui, [label, name]: [&str; 2], key: Key, width: f32| {
            let response = ui
                .add(egui::Button::new(label).min_size(vec2(width, 0.0)))
                .accessible_name(name)
                .on_hover_text(format!("{name} ({})", key.name()));
            response.clicked() || (hears_keys && ui.input(|input| input.key_pressed(key) && input.modifiers.is_none()))
        };
        ui.add_space(2.0);
        ui.horizontal(|ui| {
            if button(ui, [if self.is_playing { "Pause" } else { "Play" }; 2], Key::Space, 52.0) {
                self.is_playing ^= true;
            }
            if button(ui, ["Restart"; 2], Key::R, 0.0) {
                scene.restart();
                self.scrub.go_to(Some(0.0));
            }
            for (labels, key, steps) in
                [(["<", "One step back"], Key::ArrowLeft, -1.0), ([">", "One step on"], Key::ArrowRight, 1.0)]
            {
                if button(ui, labels, key, 22.0) {
                    self.go_to(((time / step).round() + steps) * step);
                }
            }
            let clock = DragValue::new(&mut time)
                .speed(step)
                .range(0.0..=3600.0)
                .clamp_existing_to_range(false)
                .fixed_decimals(2)
                .suffix(" s");
            if ui
                .add(clock.update_while_editing(false).min_size(vec2(56.0, 18.0)))
                .accessible_name("Playhead")
                .changed()
            {
                self.go_to(time);
            }
            ui.label("of");
            let length = DragValue::new(&mut self.length)
                .speed(0.1)
                .range(0.1..=3600.0)
                .max_decimals(1)
                .suffix(" s")
                .update_while_editing(false);
            ui.add(length).accessible_name("Length");
            ui.checkbox(&mut self.is_looping, "Loop");
            ui.add(DragValue::new(&mut self.speed).speed(0.01).range(0.01..=4.0).max_decimals(2).suffix("×"))
                .accessible_name("Speed")
                .on_hover_text("Speed");
            self.scrub.goal().map(|_| ui.weak("Seeking…"));
        });
        self.ruler(ui, scene, step);
    }

    /// Plays or seeks for one frame, and returns the seconds that it has played.
    pub fn run(&mut self, scene: &mut Scene, context: &Context, desk: &mut Desk) -> f64 {
        if self.changes.take().is_some() {
            self.scrub.forget();
            self.is_stale = !self.is_playing;
        }
        // A paused picture shows what an edit would have made of this moment. If that takes long, it waits for the drag to end.
        if self.is_stale && (self.is_quick || !context.input(|input| input.pointer.any_down())) {
            self.is_stale = false;
            self.scrub.go_to(self.playhead(scene));
        }
        self.has_moved = self.is_playing || self.scrub.goal().is_some();
        if self.has_moved {
            context.request_repaint();
        }
        self.length = self.length.max(if self.is_playing && self.is_looping { 0.0 } else { self.time(scene) });
        if self.scrub.goal().is_some() {
            self.scrub.work(scene).unwrap_or_else(|error| desk.complain(error.to_string()));
            self.is_quick = self.scrub.goal().is_none();
            return 0.0;
        }
        if self.is_playing
            && self.is_looping
            && (scene.time() >= self.length || (is_finished(scene) && scene.time() > 1.0))
        {
            scene.restart();
        }
        let seconds = if self.is_playing {
            f64::from(context.input(|input| input.stable_dt)).min(LONGEST_FRAME) * self.speed
        } else {
            0.0
        };
        if self.is_playing {
            scene.advance(seconds)
        } else {
            scene.update()
        }
        seconds
    }
}
