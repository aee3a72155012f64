//! Saving, merging, recovering and sharing files.

use std::fs;
use std::path::{Path, PathBuf};

use glimt::doc::Id;
use glimt::live::{Server, ServerSettings};
use glimt::scene::Library;
use glimt::{Encoding, Folder, Project, Registry, examples};
use serde_json::{Value, json};
use tempfile::TempDir;

const SPARKS: &str = examples::ALL[0].1;

fn example(name: &str) -> (TempDir, PathBuf) {
    let folder = tempfile::tempdir().unwrap();
    let path = folder.path().join(format!("{name}.jsonc"));
    examples::write(examples::ALL.iter().find(|example| example.0 == name).unwrap().1, &path).unwrap();
    (folder, path)
}

fn open(path: &Path) -> Project {
    Project::open(path, Default::default(), Default::default()).unwrap()
}

fn text(path: impl AsRef<Path>) -> String {
    fs::read_to_string(path).unwrap()
}

fn set(project: &mut Project, path: &str, value: impl Into<Value>) {
    let top = project.scene.only_effect().unwrap_or(Id::ROOT);
    project.scene.edit("Set", |edit| edit.set(top, path, value.into())).unwrap();
}

fn get(project: &Project, path: &str) -> Value {
    let (item, field) = project.scene.document().locate(project.scene.only_effect().unwrap_or(Id::ROOT), path);
    project.scene.document().get(item, field).unwrap_or_default()
}

fn write_spark(from: &Path, to: &Path) -> Vec<u8> {
    fs::write(from, r#"{ "groups": [{ "emitters": [{ "type": "random", "flow": 5 }] }] }"#).unwrap();
    let bytes =
        glimt::encode(&glimt::load(from).unwrap().effect, &Registry::default(), Encoding::SparkSpk).unwrap().bytes;
    fs::write(to, &bytes).unwrap();
    bytes
}

#[test]
fn an_edit_to_any_example_is_one_line_and_undoing_it_gives_the_file_back() {
    for (name, original) in examples::ALL {
        let (_folder, path) = example(name);
        let mut project = open(&path);
        let field = if project.scene.only_effect().is_some() { "groups/0/radius" } else { "nodes/0/position" };
        set(&mut project, field, if field.ends_with("radius") { json!(0.0123) } else { json!([1, 2, 3]) });
        assert!(project.is_unsaved() && project.save().unwrap() == [format!("{name}.jsonc")] && !project.is_unsaved());
        assert_eq!(text(&path).lines().filter(|line| !original.lines().any(|own| own == *line)).count(), 1, "{name}");
        project.scene.undo().unwrap();
        project.save().unwrap();
        assert!(open(&path).scene.differences(&open(&example(name).1).scene).unwrap().is_empty());
        assert_eq!(text(&path).matches("//").count(), original.matches("//").count());
    }
}

#[test]
fn a_colour_that_becomes_a_gradient_keeps_its_keys() {
    let (_folder, path) = example("sparks");
    let mut project = open(&path);
    set(&mut project, "groups/0/color", json!({ "keys": [{ "at": 0, "value": "#ff0000" }] }));
    assert_eq!(
        project.scene.document().class(project.scene.document().find("files/0/groups/0/color/keys/0").unwrap()),
        Some("Key_Color")
    );
    project.save().unwrap();
    assert!(
        text(&path).contains(r##""color": { "keys": [{ "at": 0, "value": "#ff0000" }] }, // over each life"##),
        "{}",
        text(&path)
    );
}

#[test]
fn edits_of_the_text_merge_with_unsaved_ones_even_at_the_last_moment() {
    let (_folder, path) = example("sparks");
    let mut project = open(&path);
    set(&mut project, "groups/0/radius", 0.5);
    let edited = SPARKS.replace("1200, // births a second", "77, // fewer now");
    fs::write(&path, &edited).unwrap();
    while project.sync().unwrap().files.is_empty() {}
    assert!(project.is_unsaved());
    assert_eq!([get(&project, "groups/0/radius"), get(&project, "groups/0/emitters/0/flow")], [json!(0.5), json!(77)]);

    let edited = edited.replace("\"rate\": 0.3", "\"rate\": 0.9");
    fs::write(&path, &edited).unwrap();
    project.save().unwrap();
    assert_eq!(text(&path), edited.replace("0.007", "0.5"));
}

#[test]
fn a_file_that_is_broken_or_would_lose_its_accents_is_not_overwritten() {
    let latin = [b"// caf\xe9\n", SPARKS.as_bytes()].concat();
    for (bytes, words) in [(&b"{ \"groups\": [ // half done"[..], "left as it is"), (&latin, "not UTF-8")] {
        let (_folder, path) = example("sparks");
        let mut project = open(&path);
        set(&mut project, "groups/0/radius", 0.5);
        fs::write(&path, bytes).unwrap();
        assert!(
            project.save().unwrap_err().message.contains(words)
                && project.is_unsaved()
                && fs::read(&path).unwrap() == bytes
        );
        project.save_as(path.with_file_name("other.jsonc")).unwrap();
        assert_eq!(get(&open(&path.with_file_name("other.jsonc")), "groups/0/radius"), 0.5);
    }
}

#[test]
fn a_spark_file_is_never_overwritten() {
    let folder = tempfile::tempdir().unwrap();
    let [source, spark, scene] = ["source.jsonc", "old.spk", "scene.jsonc"].map(|name| folder.path().join(name));
    let original = write_spark(&source, &spark);
    let mut project = open(&spark);
    set(&mut project, "groups/0/radius", 0.5);
    assert!(project.needs_name() && project.save().is_err() && project.save_as(&spark).is_err());
    project.save_as(Project::free_name(&spark)).unwrap();
    assert_eq!(get(&open(&spark.with_extension("jsonc")), "groups/0/radius"), 0.5);

    fs::write(&scene, r#"{ "nodes": [{ "effect": { "file": "old.spk" } }] } // mine"#).unwrap();
    let mut project = open(&scene);
    set(&mut project, "files/0/groups/0/radius", 0.25);
    assert_eq!(project.save().unwrap(), ["old-2.jsonc", "scene.jsonc"]);
    assert_eq!(text(&scene), r#"{ "nodes": [{ "effect": { "file": "old-2.jsonc" } }] } // mine"#);
    assert!(get(&open(&scene), "files/0/groups/0/radius") == 0.25 && fs::read(&spark).unwrap() == original);
}

#[test]
fn saving_elsewhere_takes_along_what_it_names_and_leaves_the_originals() {
    let ((old, path), new) = (example("forge"), tempfile::tempdir().unwrap());
    let mut project = open(&path);
    set(&mut project, "files/1/groups/0/radius", 0.5);
    fs::write(new.path().join("fire.jsonc"), "mine").unwrap();
    assert!(project.save_as(new.path().join("copy.spk")).unwrap_err().message.contains("in the way"));
    assert_eq!(fs::read_dir(new.path()).unwrap().count(), 1);

    fs::remove_file(new.path().join("fire.jsonc")).unwrap();
    project.save_as(new.path().join("copy.spk")).unwrap();
    assert_eq!(
        [text(old.path().join("sparks.jsonc")), text(new.path().join("sparks.jsonc"))],
        [SPARKS.into(), SPARKS.replace("0.007", "0.5")]
    );
    assert!(open(&new.path().join("copy.spk")).scene.problems().is_empty() && !project.is_unsaved());
    assert_eq!(project.scene.undo().unwrap().as_deref(), Some("Set"));
}

#[test]
fn logged_work_comes_back_with_what_has_since_changed_in_the_text() {
    let (folder, path) = example("sparks");
    let recovered = || {
        let mut project = open(&path);
        project.keep_history(folder.path().join("log")).unwrap();
        project
    };
    let mut project = recovered();
    set(&mut project, "groups/0/radius", 0.5);
    project.save().unwrap();
    set(&mut project, "groups/0/radius", 0.25);
    drop(project);
    fs::write(
        &path,
        text(&path).replace("{ \"type\": \"gravity\" },", "{ \"type\": \"gravity\" }, { \"type\": \"vortex\" },"),
    )
    .unwrap();
    for _ in 0..2 {
        let mut project = recovered();
        assert!(project.is_unsaved() && get(&project, "groups/0/radius") == 0.25);
        assert_eq!(get(&project, "groups/0/modifiers").as_array().unwrap().len(), 4);
    }
    let mut project = recovered();
    project.restore(folder.path().join("log"), Some(0), "ann").unwrap();
    project.save().unwrap();
    assert_eq!(text(&path), SPARKS);
}

#[test]
fn a_confined_folder_reads_nothing_outside_itself() {
    let (outer, _) = example("foundry");
    let inner = outer.path().join("inner");
    fs::create_dir_all(inner.join("sub")).unwrap();
    fs::write(inner.join("own.jsonc"), SPARKS).unwrap();
    fs::write(outer.path().join("secret.png"), "").unwrap();
    fs::write(outer.path().join("secret.mtl"), "newmtl a").unwrap();
    fs::write(inner.join("sly.obj"), "mtllib ../secret.mtl\nv 0 0 0\nv 1 0 0\nv 0 1 0\nf 1 2 3").unwrap();
    let mut names = ["../foundry.jsonc", "..\\foundry.jsonc", "sub/../../foundry.jsonc"].map(String::from).to_vec();
    names.push(outer.path().join("foundry.jsonc").display().to_string());
    #[cfg(unix)]
    names
        .extend(std::os::unix::fs::symlink(outer.path(), inner.join("link")).map(|()| "link/foundry.jsonc".to_owned()));

    let [free, confined] = [Folder::new(&inner), Folder::new(&inner).confined()];
    for name in &names {
        assert!(
            free.document(name).is_ok()
                && confined.document(name).unwrap_err().message.contains("within its own folder"),
            "{name}"
        );
    }
    assert!(confined.document("sub/../own.jsonc").is_ok());
    assert!(free.has_texture("own.jsonc", "secret.png") && !confined.has_texture("own.jsonc", "secret.png"));
    assert!(confined.model("sly.obj").is_some() && confined.model("../knot.obj").is_none());
    assert!(!confined.paths().iter().any(|path| path.to_string_lossy().contains("secret")));
}

#[test]
fn a_peer_tunes_a_running_scene_but_cannot_reach_or_write_other_files() {
    let (outer, outside) = example("sparks");
    let (path, notes) = (outer.path().join("inner/scene.jsonc"), outer.path().join("inner/notes.txt"));
    fs::create_dir(outer.path().join("inner")).unwrap();
    fs::write(&notes, "mine").unwrap();
    fs::write(path.with_file_name("fx.jsonc"), SPARKS).unwrap();
    fs::write(&path, r#"{ "nodes": [] }"#).unwrap();
    let mut host = Project::open_to_share(&path, Default::default(), Default::default()).unwrap();
    let journal = host.keep_history(Project::history_of(&path)).unwrap();
    let mut server = Server::start(&mut host.scene.document_mut(), journal, ServerSettings::default()).unwrap();
    let address = server.address().to_owned();

    std::thread::scope(|scope| {
        let peer = scope.spawn(|| {
            let mut peer =
                Project::join((&address, "ann"), outer.path().join("inner"), Default::default(), Default::default())
                    .unwrap();
            set(
                &mut peer,
                "nodes",
                json!([{ "effect": { "file": "../sparks.jsonc" } }, { "effect": { "file": "fx.jsonc" } }]),
            );
            while peer.scene.instances().next().is_none() {
                peer.sync().unwrap();
            }
            assert_eq!(peer.scene.document().items(Id::ROOT, "files").count(), 1);
            set(&mut peer, "files/0/groups/0/radius", 0.5);
            for name in ["../sparks.jsonc", "../new.jsonc", "notes.txt"] {
                peer.scene.edit("", |edit| edit.insert(Id::ROOT, "files", None, json!({ "id": name }))).unwrap();
            }
            while peer.sync().map(|_| peer.is_unsaved()).unwrap() {}
        });
        while !peer.is_finished() {
            server.serve(&mut host.scene.document_mut(), std::time::Duration::from_millis(2)).unwrap();
        }
    });
    assert_eq!(host.save().unwrap(), ["fx.jsonc", "scene.jsonc"]);
    assert!(text(outside) == SPARKS && text(notes) == "mine" && !outer.path().join("new.jsonc").exists());
    assert_eq!(text(path.with_file_name("fx.jsonc")), SPARKS.replace("0.007", "0.5"));
}
