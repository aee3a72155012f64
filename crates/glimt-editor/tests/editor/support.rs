use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};

use egui_kittest::Harness;
use egui_kittest::kittest::{NodeT, Queryable};
use glimt::Scene;
use glimt::doc::Id;
use glimt_editor::egui::{Event, Key, Modifiers, PointerButton, Pos2, Rect, Role, Vec2};
use glimt_editor::{Editor, Setup, Start};
use serde_json::Value;

pub struct User {
    pub harness: Harness<'static, Editor>,
    folder: PathBuf,
}

impl User {
    pub fn with(setup: Setup, folder: &Path) -> Self {
        let show = |ui: &mut glimt_editor::egui::Ui, editor: &mut Editor| {
            editor.work(&ui.ctx().clone());
            editor.show(ui);
        };
        let editor = Editor::new(Setup { home: folder.join("home"), ..setup });
        let harness =
            Harness::builder().with_size([1280.0, 1100.0]).with_step_dt(1.0 / 60.0).build_ui_state(show, editor);
        Self { harness, folder: folder.into() }
    }

    pub fn new(folder: &Path) -> Self {
        Self::with(Setup::default(), folder)
    }

    /// With a file of some text open.
    pub fn editing(folder: &Path, text: &str) -> Self {
        let mut user = Self::new(folder);
        std::fs::write(user.path("file.jsonc"), text).unwrap();
        user.open(Start::File(user.path("file.jsonc")));
        user
    }

    pub fn open(&mut self, start: Start) {
        self.harness.state_mut().open(start).unwrap();
        self.wait();
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.join(name)
    }

    pub fn scene(&mut self) -> &mut Scene {
        &mut self.harness.state_mut().project().unwrap().scene
    }

    /// The value at a path from the effect or the scene.
    pub fn get(&mut self, path: &str) -> Value {
        let scene = self.scene();
        let (item, field) = scene.document().locate(scene.only_effect().unwrap_or(Id::ROOT), path);
        scene.document().get(item, field).unwrap_or_default()
    }

    pub fn steps(&mut self) -> usize {
        self.scene().document().history().count()
    }

    pub fn wait(&mut self) {
        self.harness.run_steps(4);
    }

    #[track_caller]
    pub fn until(&mut self, mut holds: impl FnMut(&mut Self) -> bool) {
        let start = Instant::now();
        while !holds(self) {
            assert!(start.elapsed() < Duration::from_secs(60), "it never happened");
            std::thread::sleep(Duration::from_millis(2));
            self.harness.step();
        }
    }

    pub fn sees(&self, words: &str) -> bool {
        self.harness.query_all_by_label_contains(words).next().is_some()
    }

    /// That of the control with a name, or of the one on top if there are several.
    #[track_caller]
    pub fn rect(&self, name: &str) -> Rect {
        let nodes = self.harness.get_all_by_label(name);
        nodes.max_by_key(|node| node.accesskit_node().role() != Role::Label).unwrap().rect()
    }

    fn press(&mut self, pos: Pos2, button: PointerButton, pressed: bool) {
        self.harness.event(Event::PointerButton { pos, button, pressed, modifiers: Modifiers::NONE });
        self.harness.step();
    }

    pub fn hover(&mut self, place: Pos2) {
        self.harness.hover_at(place);
        self.harness.step();
    }

    pub fn click_at(&mut self, place: Pos2, button: PointerButton, times: usize) {
        // Long enough after the last not to be a double click.
        self.harness.run_steps(40);
        self.hover(place);
        (0..2 * times).for_each(|count| self.press(place, button, count % 2 == 0));
        self.wait();
    }

    #[track_caller]
    pub fn click(&mut self, names: &[&str]) {
        for name in names {
            self.click_at(self.rect(name).center(), PointerButton::Primary, 1);
        }
    }

    /// `during` is called after each frame in which the pointer has moved.
    pub fn drag_with(&mut self, from: Pos2, way: Vec2, mut during: impl FnMut(&mut Self)) {
        self.hover(from);
        self.press(from, PointerButton::Primary, true);
        for step in 1..=4 {
            self.hover(from + way * step as f32 / 4.0);
            during(self);
        }
        self.harness.step();
        self.press(from + way, PointerButton::Primary, false);
        self.wait();
    }

    pub fn drag(&mut self, from: Pos2, to: Pos2) {
        self.drag_with(from, to - from, |_| {});
    }

    pub fn key(&mut self, modifiers: Modifiers, key: Key) {
        self.harness.key_press_modifiers(modifiers, key);
        self.wait();
    }

    /// Replaces the text of a field, without pressing Enter.
    #[track_caller]
    pub fn fill(&mut self, name: &str, text: &str) {
        self.click(&[name]);
        self.key(Modifiers::COMMAND, Key::A);
        self.harness.event(Event::Text(text.into()));
        self.wait();
    }

    #[track_caller]
    pub fn enter(&mut self, name: &str, text: &str) {
        self.fill(name, text);
        self.key(Modifiers::NONE, Key::Enter);
    }

    /// The id, place and age of every particle of the first group.
    pub fn particles(&mut self) -> Vec<(u64, [f32; 4])> {
        let scene = self.scene();
        let particles = scene.world().particles(scene.instances().next().unwrap().2, 0);
        let mut all: Vec<_> = particles
            .map(|own| (own.id, [own.position.x as f32, own.position.y as f32, own.position.z as f32, own.age]))
            .collect();
        all.sort_by_key(|particle| particle.0);
        all
    }
}
