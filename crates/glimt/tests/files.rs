//! Models and tables of particles, as tools and people save them.

use std::fs;
use std::path::Path;

use base64::Engine;
use glimt::glam::Vec3;
use glimt::{Error, Fault, Loaded};
use serde_json::{Value, json};

fn with_file<T>(name: &str, bytes: impl AsRef<[u8]>, read: impl FnOnce(&Path) -> T) -> T {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join(name), bytes).unwrap();
    read(&folder.path().join(name))
}

fn start_from(csv: impl AsRef<[u8]>) -> Result<Loaded, Error> {
    with_file("stärt 1.csv", csv, |path| {
        fs::write(path.with_file_name("fx.jsonc"), r#"{ "groups": [{ "particles": ".\\stärt 1.csv" }] }"#).unwrap();
        glimt::load(path.with_file_name("fx.jsonc"))
    })
}

#[test]
fn a_table_reads_the_same_however_it_was_saved() {
    let clean = "id,x,y,z,vy,mass\n4,1.5,2,3,0.25,7\n9,-1,0,1e3,0,8\n";
    let expected = start_from(clean).unwrap().effect;
    let particles = expected.assets.particles(".\\stärt 1.csv").unwrap();
    assert_eq!(
        (particles.ids, particles.positions[1], particles.velocities[0], particles.masses),
        (&[4, 9][..], [-1.0, 0.0, 1e3], [0.0, 0.25, 0.0], &[7.0, 8.0][..])
    );
    let windows = format!("\u{feff}{}", clean.replace('\n', "\r\n"));
    let variants = [
        windows.encode_utf16().flat_map(u16::to_le_bytes).collect(),
        windows.into_bytes(),
        clean.replace(',', ";").replace('.', ",").into(),
        clean.replace(',', "\t").into(),
        b"My stars\n\n\"Mass\", VY ,Z,Y,X,ID,\n7,0.25,3,2,1.5,4.0,\n,,,,,,\n8,0,1000,0,-1,9".to_vec(),
        format!("# {clean}").into(),
    ];
    variants
        .into_iter()
        .for_each(|bytes: Vec<u8>| assert!(start_from(&bytes).unwrap().effect == expected, "{bytes:?}"));
    assert!(start_from("x,y,mas\n1,2,3").unwrap().warnings[0].message.contains("did you mean \"mass\""));
}

#[test]
fn a_bad_table_is_refused_with_its_place() {
    let cases = [
        ("1,2,3\n", Fault::Missing, "header row"),
        ("x,y\n1,2\n3,oops\n", Fault::WrongType, "csv:3:1: y: expected a number, found \"oops\""),
        ("x,y,z\n1,2\n", Fault::WrongType, "z: expected a number"),
        ("x,y\n1,5,2,5\n", Fault::Syntax, "4 cells"),
        ("x;y\n1,5;1.234\n", Fault::WrongType, "decimal mark"),
        ("x,y\nnan,1\n", Fault::WrongType, "expected a number"),
        ("x,y,id\n1,2,3\n1,2,3\n", Fault::Duplicate, "the id 3"),
        ("step,x,y\n1,0,0\n2,0,0\n", Fault::Duplicate, "more than one step"),
        ("x,y,r,g,b\n0,0,255,0,0\n", Fault::OutOfRange, "from 0 to 1"),
    ];
    for (csv, fault, words) in cases {
        let error = start_from(csv).unwrap_err();
        assert!(
            error.fault == fault
                && error.path == "groups/0/particles"
                && error.place.is_some()
                && error.message.contains(words),
            "{error}"
        );
    }
}

/// Twice the area of each triangle along its normal, summed and by size.
fn areas(path: &Path) -> (Vec3, f32) {
    let mesh = glimt::load_mesh(path).unwrap();
    mesh.corners()
        .map(|[a, b, c]| (b - a).cross(c - a))
        .fold((Vec3::ZERO, 0.0), |(sum, size), area| (sum + area, size + area.length()))
}

#[test]
fn an_obj_face_with_a_notch_keeps_it() {
    let obj = "\u{feff}mtllib gone.mtl\r\no L\r\nv 2 1 0\r\nv 1 1 0\r\nv 1 2 0\r\nv 0 2 0\r\nv 0 0 0\r\nv 2 0 0\r\nvn 0 0 1\r\nusemtl x\r\n";
    assert_eq!(
        with_file("L.OBJ", format!("{obj}f 1//1 2//1 3//1 4//1 5//1 6//1\r\nl 1 2\r\n"), areas),
        (Vec3::Z * 6.0, 6.0)
    );
    assert_eq!(
        with_file("l.obj", format!("{obj}f -1 -2 -3 -4 -5 -6\r\ng other\r\nf 5 6 4"), areas),
        (Vec3::Z * -2.0, 10.0)
    );
    for (broken, fault) in [("f 1 2 9", Fault::Syntax), ("f 1 2 2", Fault::OutOfRange), ("", Fault::OutOfRange)] {
        assert_eq!(
            with_file("l.obj", format!("{obj}{broken}"), |path| glimt::load_mesh(path)).unwrap_err().fault,
            fault
        );
    }
}

/// The unit square in the plane z = 0 as a strip, under a node that stretches and mirrors it.
fn square(uri: Option<&str>) -> (Value, Vec<u8>) {
    let vertices = [0f32, 0.0, 0.0, 1.0, 0.0, 0.0, 0.0, 1.0, 0.0, 1.0, 1.0, 0.0];
    let document = json!({
        "asset": { "version": "2.0" }, "extensionsRequired": ["KHR_texture_transform"], "scenes": [{ "nodes": [0] }],
        "nodes": [{ "translation": [0, 0, 5], "children": [1] }, { "scale": [-3, 2, 1], "mesh": 0 }],
        "meshes": [{ "primitives": [{ "attributes": { "POSITION": 0 }, "mode": 5 }, { "attributes": { "POSITION": 0, "_OWN": 0 }, "mode": 1 }] }],
        "accessors": [{ "bufferView": 0, "componentType": 5126, "type": "VEC3", "count": 4, "min": [0, 0, 0], "max": [1, 1, 0] }],
        "bufferViews": [{ "buffer": 0, "byteLength": 48 }], "buffers": [{ "byteLength": 48, "uri": uri }],
    });
    (document, vertices.into_iter().flat_map(f32::to_le_bytes).collect())
}

fn embedded() -> Value {
    square(Some(&format!(
        "data:application/octet-stream;base64,{}",
        base64::engine::general_purpose::STANDARD.encode(square(None).1)
    )))
    .0
}

#[test]
fn gltf_is_read_in_all_three_forms_with_its_transforms() {
    let check = |path: &Path| {
        assert_eq!(areas(path), (Vec3::Z * 12.0, 12.0));
        assert_eq!(glimt::load_mesh(path).unwrap().bounds(), [Vec3::new(-3.0, 0.0, 5.0), Vec3::new(0.0, 2.0, 5.0)]);
    };
    with_file("a.gltf", format!("\u{feff}{}", embedded()), check);

    let (document, data) = square(Some("my%20data.bin"));
    with_file("a.gltf", document.to_string(), |path| {
        assert!(glimt::load_mesh(path).unwrap_err().message.contains("my data.bin"));
        fs::write(path.with_file_name("my data.bin"), &data).unwrap();
        check(path);
    });

    let text = format!("{:1024}", square(None).0.to_string());
    let length = |len: usize| (len as u32).to_le_bytes();
    let glb = [
        b"glTF",
        &length(2)[..],
        &length(28 + 1024 + 48),
        &length(1024),
        b"JSON",
        text.as_bytes(),
        &length(48),
        b"BIN\0",
        &data,
    ]
    .concat();
    with_file("a.GLB", &glb, check);
    (0..glb.len())
        .step_by(7)
        .for_each(|len| drop(with_file("cut.glb", &glb[..len], |path| glimt::load_mesh(path)).unwrap_err()));
}

#[test]
fn broken_gltf_is_refused() {
    let cases = [
        ("/accessors/0/count", json!(5), Fault::Syntax),
        ("/accessors/0/count", json!(0), Fault::Syntax),
        ("/accessors/0/count", json!(4_000_000_000u32), Fault::TooLarge),
        ("/accessors/0/type", json!("VEC2"), Fault::Syntax),
        ("/meshes/0/primitives/0/attributes/POSITION", json!(3), Fault::Syntax),
        ("/nodes/0/children/0", json!(0), Fault::Syntax),
        ("/extensionsRequired/0", json!("KHR_draco_mesh_compression"), Fault::Unsupported),
    ];
    for (pointer, value, fault) in cases {
        let mut document = embedded();
        *document.pointer_mut(pointer).unwrap() = value;
        assert_eq!(
            with_file("a.gltf", document.to_string(), |path| glimt::load_mesh(path)).unwrap_err().fault,
            fault,
            "{pointer}"
        );
    }
}

#[test]
fn a_folder_notices_saves_of_a_scene_and_of_all_that_it_names() {
    let folder = tempfile::tempdir().unwrap();
    // As editors do, by renaming a new file over the old one.
    let save = |name: &str, text: &str| {
        std::fs::write(folder.path().join("new"), text).unwrap();
        std::fs::rename(folder.path().join("new"), folder.path().join(name)).unwrap();
    };
    let text =
        r#"{ "nodes": [{ "effect": { "file": "fx.jsonc" } }, { "mesh": { "type": "mesh", "file": "a.obj" } }] }"#;
    save("scene.jsonc", text);
    let mut scene = glimt::open(folder.path().join("scene.jsonc")).unwrap();
    let saves = [
        ("fx.jsonc", r#"{ "groups": [] }"#, 1),
        ("a.obj", "v 0 0 0\rv 2 0 0\rv 0 3 0\rf 1 2 3\r", 0),
        ("a.obj", "f 1 2 3", 1),
        ("scene.jsonc", "{ nodes", 2),
        ("scene.jsonc", text, 1),
    ];
    for (name, text, problems) in saves {
        save(name, text);
        let mut looks = std::iter::repeat_with(|| scene.reload_changed())
            .inspect(|_| std::thread::sleep(std::time::Duration::from_millis(10)));
        assert_eq!(looks.by_ref().take(3000).find(|names| !names.is_empty()).unwrap(), [name]);
        assert_eq!(scene.problems().len(), problems);
    }
    assert_eq!(scene.bounds(scene.graph().root()).unwrap()[1].to_array(), [2.0, 3.0, 0.0]);
}

#[test]
fn the_effects_in_the_manual_are_sound() {
    let pages = [include_str!("../../../docs/tutorial.md"), include_str!("../../../docs/expressions.md")].concat();
    let blocks = pages.split("```jsonc").skip(1).filter_map(|rest| rest.split("```").next());
    let errors: Vec<_> = blocks.map(|text| glimt::parse(text.as_bytes(), &glimt::Registry::default()).err()).collect();
    assert_eq!(errors, [None, None, None, None]);
}

#[test]
fn a_vector_field_is_read_from_fga_or_refused_at_its_place() {
    let folder = tempfile::tempdir().unwrap();
    let (effect, field) = (folder.path().join("a.jsonc"), folder.path().join("wind.fga"));
    std::fs::write(&effect, r#"{ "groups": [{ "modifiers": [{ "type": "vector_field", "file": "wind.fga" }] }] }"#)
        .unwrap();
    let load = |text: &str| std::fs::write(&field, text).map(|()| glimt::load(&effect)).unwrap();
    for text in
        ["2,1,1,\n-1,-1,-1,\n1,1,1,\n0,0,4,\n2,0,0,\n", "\u{feff}2.0, 1.0, 1.0,\r\n0 0 0 1 1 1\r\n0,0,4e0,2,0,0"]
    {
        let wind = load(text).unwrap().effect.assets.field("wind.fga").unwrap().sample(glimt::glam::Vec3::splat(0.25));
        assert_eq!(wind.to_array(), [0.5, 0.0, 3.0]);
    }
    for (text, words) in [
        ("2,1,1,\n0,0,0,1,1,x", "2:11"),
        ("9e9,9e9,9e9,0,0,0,1,1,1", "points"),
        ("2,1,1,0,0,0,1,1,1,0,0,0", "1 vectors"),
    ] {
        let error = load(text).unwrap_err().to_string();
        assert!(error.contains(words), "{error}");
    }
}
