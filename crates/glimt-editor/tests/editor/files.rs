//! Losing nothing, exporting, and working with others.

use std::fs;
use std::sync::atomic::{AtomicBool, Ordering};

use glimt::live::{Server, ServerSettings};
use glimt::{Encoding, Project};
use glimt_editor::egui::{Key, Modifiers, ViewportEvent, ViewportId};
use glimt_editor::{Setup, Start};

use crate::effects::SPARKS;
use crate::support::User;

fn close(user: &mut User) {
    user.harness.input_mut().viewports.entry(ViewportId::ROOT).or_default().events.push(ViewportEvent::Close);
    user.wait();
}

#[test]
fn closing_asks_first_and_a_save_keeps_the_text_and_what_was_typed_there() {
    let folder = tempfile::tempdir().unwrap();
    let mut user = User::editing(folder.path(), SPARKS);
    user.enter("radius", "0.02");
    fs::write(user.path("file.jsonc"), SPARKS.replace("1200", "50")).unwrap();
    user.until(|user| user.get("groups/0/emitters/0/flow") == 50);
    close(&mut user);
    user.click(&["Cancel"]);
    assert_eq!(user.get("groups/0/radius"), 0.02);

    // What is still being typed is saved too.
    user.fill("name", "embers");
    user.key(Modifiers::COMMAND, Key::S);
    let expected = SPARKS.replace("1200", "50").replace("0.007", "0.02").replace("\"sparks\"", "\"embers\"");
    assert_eq!(fs::read_to_string(user.path("file.jsonc")).unwrap(), expected);
    user.enter("radius", "0.03");
    close(&mut user);
    user.click(&["Save"]);
    assert_eq!(fs::read_to_string(user.path("file.jsonc")).unwrap(), expected.replace("0.02,", "0.03,"));
    assert!(
        user.harness.state_mut().project().is_none()
            && fs::read_dir(user.path("home/recovery")).unwrap().next().is_none()
    );
}

#[test]
fn work_on_a_file_or_a_draft_survives_a_crash_until_it_is_thrown_away() {
    let folder = tempfile::tempdir().unwrap();
    User::editing(folder.path(), SPARKS).enter("radius", "0.02");
    let mut user = User::new(folder.path());
    user.open(Start::File(user.path("file.jsonc")));
    assert!(user.sees("Recovered") && user.get("groups/0/radius") == 0.02);
    user.click(&["File", "Examples", "Don't save", "Fire"]);
    user.enter("radius", "0.75");
    drop(user);

    let mut user = User::new(folder.path());
    assert!(user.sees("while fire.jsonc was open") && !user.sees("file.jsonc"));
    user.click(&["Recover"]);
    assert_eq!(
        (user.get("groups/0/radius"), fs::read_to_string(user.path("file.jsonc")).unwrap()),
        (0.75.into(), SPARKS.into())
    );
}

#[test]
fn a_spark_file_is_saved_beside_itself() {
    let folder = tempfile::tempdir().unwrap();
    let mut user = User::new(folder.path());
    let effect = glimt::parse(br#"{ "groups": [{}] }"#, &Default::default()).unwrap().effect;
    let original = glimt::encode(&effect, &Default::default(), Encoding::SparkXml).unwrap().bytes;
    fs::write(user.path("old.xml"), &original).unwrap();
    user.open(Start::File(user.path("old.xml")));
    user.enter("radius", "0.5");
    user.key(Modifiers::COMMAND, Key::S);
    user.click(&["Save"]);
    assert!(
        fs::read(user.path("old.xml")).unwrap() == original
            && glimt::load(user.path("old.jsonc")).unwrap().effect.groups[0].radius == 0.5
    );
}

#[test]
fn exports_show_the_work_as_it_is() {
    let folder = tempfile::tempdir().unwrap();
    let mut user = User::editing(
        folder.path(),
        r##"{ "groups": [{ "color": "#ff0000", "emitters": [{ "type": "random", "flow": 100 }] }] }"##,
    );
    user.enter("color", "#00ff00");
    for (kind, name, size) in [
        ("Picture", "file.png", Some([64, 48])),
        ("Flipbook", "sheet.png", Some([128, 96])),
        ("Video", "file.mp4", None),
    ] {
        user.key(Modifiers::COMMAND, Key::E);
        user.click(&[kind]);
        user.enter("Path", &user.path(name).to_string_lossy());
        let more: &[_] = if kind == "Flipbook" { &[("Columns", "2"), ("Rows", "2"), ("For", "1")] } else { &[] };
        [("Width", "64"), ("Height", "48")].iter().chain(more).for_each(|(name, text)| user.enter(name, text));
        user.click(&["Write"]);
        user.until(|user| user.sees(&format!("{name}.")));
        let bytes = fs::read(user.path(name)).unwrap();
        let Some(size) = size else { return assert_eq!(&bytes[4..8], b"ftyp") };
        let picture = glimt::render::image::load_from_memory(&bytes).unwrap().into_rgba8();
        assert!(
            [picture.width(), picture.height()] == size
                && picture.pixels().any(|pixel| pixel[1] > 150 && pixel[0] < 100)
        );
    }
}

#[test]
fn two_editors_see_each_others_edits_and_undo_only_their_own() {
    let (folder, is_done, (sender, address)) =
        (tempfile::tempdir().unwrap(), AtomicBool::new(false), std::sync::mpsc::channel());
    let path = folder.path().join("shared.jsonc");
    fs::write(&path, SPARKS).unwrap();
    let serve = || {
        let mut project = Project::open_to_share(&path, Default::default(), Default::default()).unwrap();
        let (journal, settings) = (
            project.keep_history(Project::history_of(&path)).unwrap(),
            ServerSettings { name: "shared.jsonc".into(), ..Default::default() },
        );
        let mut server = Server::start(&mut project.scene.document_mut(), journal, settings).unwrap();
        sender.send(server.address().to_owned()).unwrap();
        while !is_done.load(Ordering::Relaxed) {
            server.serve(&mut project.scene.document_mut(), std::time::Duration::from_millis(5)).unwrap();
        }
    };
    let edit = || {
        let address = address.recv().unwrap();
        let [mut ann, mut bob] = ["ann", "bob"].map(|name| {
            let mut user = User::with(Setup { author: name.into(), ..Setup::default() }, folder.path());
            user.click(&["Join a server…"]);
            user.enter("Address", &address);
            user
        });
        ann.enter("radius", "0.02");
        bob.click(&["Friction"]);
        bob.enter("rate", "2");
        ann.until(|ann| ann.get("groups/0/modifiers/1/rate") == 2);
        bob.until(|bob| bob.get("groups/0/radius") == 0.02);
        ann.key(Modifiers::COMMAND, Key::Z);
        bob.until(|bob| bob.get("groups/0/radius") == 0.007);
        ann.click(&["bob"]);
        assert!(
            ann.harness.state().selection() == bob.harness.state().selection()
                && bob.get("groups/0/modifiers/1/rate") == 2
        );
    };
    std::thread::scope(|scope| {
        scope.spawn(serve);
        let outcome = std::panic::catch_unwind(std::panic::AssertUnwindSafe(edit));
        is_done.store(true, Ordering::Relaxed);
        outcome.unwrap();
    });
}
