//! The materials and animations of models.

#![cfg(feature = "render")]

use std::f32::consts::FRAC_1_SQRT_2;
use std::sync::LazyLock;

use glimt::Scene;
use glimt::glam::DVec3;
use glimt::render::image::RgbaImage;
use glimt::render::{Camera, Gpu, Offscreen, Show};
use serde_json::{Value, json};

static GPU: LazyLock<Gpu> = LazyLock::new(|| Gpu::headless().unwrap());

struct Builder {
    document: Value,
    bytes: Vec<u8>,
    folder: tempfile::TempDir,
}

impl Builder {
    /// With a strip from (0, 0) to (1, 2) in the plane z = 0, on its only node.
    fn strip() -> Self {
        let document = json!({ "asset": { "version": "2.0" }, "scenes": [{ "nodes": [0] }], "nodes": [{ "mesh": 0 }], "accessors": [], "bufferViews": [] });
        let mut own = Self { document, bytes: Vec::new(), folder: tempfile::tempdir().unwrap() };
        let corners = (0..6).map(|index| [(index % 2) as f32, (index / 2) as f32]);
        let positions = own.add("VEC3", &corners.clone().flat_map(|[x, y]| [x, y, 0.0]).collect::<Vec<_>>());
        (own.document["accessors"][0]["min"], own.document["accessors"][0]["max"]) =
            (json!([0, 0, 0]), json!([1, 2, 0]));
        let places = own.add("VEC2", &corners.flat_map(|[x, y]| [x, 1.0 - y / 2.0]).collect::<Vec<_>>());
        own.document["meshes"] =
            json!([{ "primitives": [{ "attributes": { "POSITION": positions, "TEXCOORD_0": places }, "mode": 5 }] }]);
        own
    }

    fn add_bytes(&mut self, (kind, component, size): (&str, u32, usize), bytes: &[u8]) -> usize {
        let width = match kind {
            "SCALAR" => 1,
            "MAT4" => 16,
            _ => kind[3..].parse().unwrap(),
        };
        let index = self.document["accessors"].as_array().unwrap().len();
        self.document["bufferViews"]
            .as_array_mut()
            .unwrap()
            .push(json!({ "buffer": 0, "byteOffset": self.bytes.len(), "byteLength": bytes.len() }));
        let accessor = json!({ "bufferView": index, "componentType": component, "type": kind, "count": bytes.len() / size / width });
        self.document["accessors"].as_array_mut().unwrap().push(accessor);
        self.bytes.extend(bytes);
        index
    }

    fn add(&mut self, kind: &str, numbers: &[f32]) -> usize {
        self.add_bytes((kind, 5126, 4), &numbers.iter().flat_map(|number| number.to_le_bytes()).collect::<Vec<_>>())
    }

    /// From 0 to 2 seconds.
    fn animate(&mut self, (node, path): (usize, &str), interpolation: &str, values: &[f32]) {
        let (input, output) =
            (self.add("SCALAR", &[0.0, 2.0]), self.add(if path == "rotation" { "VEC4" } else { "VEC3" }, values));
        let (channels, samplers) = (
            json!([{ "sampler": 0, "target": { "node": node, "path": path } }]),
            json!([{ "input": input, "output": output, "interpolation": interpolation }]),
        );
        self.document["animations"] = json!([{ "name": "Wave", "channels": channels, "samplers": samplers }]);
    }

    /// A scene of some nodes, the first of which gets the model.
    fn open(&mut self, mut nodes: Value) -> Scene {
        self.document["buffers"] = json!([{ "uri": "a.bin", "byteLength": self.bytes.len() }]);
        nodes[0]["mesh"] = json!({ "type": "mesh", "file": "a.gltf" });
        let scene =
            json!({ "look": { "background": "#000", "sky": "#000", "ground": "#000", "bloom": 0 }, "nodes": nodes });
        for (name, bytes) in [
            ("a.bin", self.bytes.clone()),
            ("a.gltf", self.document.to_string().into()),
            ("a.jsonc", scene.to_string().into()),
        ] {
            std::fs::write(self.folder.path().join(name), bytes).unwrap();
        }
        glimt::open(self.folder.path().join("a.jsonc")).unwrap()
    }
}

/// The colours at some points of the plane z = 0, and the warnings.
fn colors<const N: usize>(scene: &mut Scene, show: Show, points: [[f32; 2]; N]) -> ([[u8; 3]; N], Vec<String>) {
    let mut offscreen = Offscreen::new(&GPU, [120; 2]).unwrap();
    (offscreen.renderer.show, offscreen.renderer.dither, offscreen.renderer.shadow_size) = (show, false, 512);
    let image = offscreen.capture(scene, &Camera::plan([0.0; 2], 6.0)).unwrap();
    let at = |[x, y]: [f32; 2]| *image[((60.0 + 20.0 * x) as u32, (60.0 - 20.0 * y) as u32)].0.first_chunk().unwrap();
    (points.map(at), offscreen.renderer.take_warnings())
}

#[test]
fn keys_are_eased_as_gltf_says_and_a_clip_loops_or_holds() {
    // With a slope of 3 at the start, a spline from 0 to 4 is at 2 + 2 * 3 / 8 halfway.
    let spline = [[0.0; 3], [0.0; 3], [3.0, 0.0, 0.0], [0.0; 3], [4.0, 0.0, 0.0], [0.0; 3]];
    let line = [spline[1], spline[4]];
    let cases = [
        ("LINEAR", &line[..], json!({}), 2.5, 1.0),
        ("LINEAR", &line, json!({ "clip": "Wave", "looping": false }), 2.5, 4.0),
        ("LINEAR", &line, json!({ "clip": "0", "speed": -2, "offset": 0.5 }), 0.5, 3.0),
        ("STEP", &line, json!({}), 1.9, 0.0),
        ("CUBICSPLINE", &spline, json!({}), 1.0, 2.75),
    ];
    for (interpolation, values, animation, time, expected) in cases {
        let mut builder = Builder::strip();
        builder.animate((0, "translation"), interpolation, values.as_flattened());
        let mut scene = builder.open(json!([{ "animation": animation }]));
        scene.advance(time);
        assert!(
            (scene.bounds(scene.graph().root()).unwrap()[0].x - expected).abs() < 1e-5,
            "{interpolation}, {animation}"
        );
        let problems = builder.open(json!([{ "animation": { "clip": "Wav" } }])).problems();
        assert!(problems[0].message.contains("did you mean \"Wave\""), "{problems:?}");
    }
}

#[test]
fn a_skin_bends_and_its_shadow_with_it() {
    let mut builder = Builder::strip();
    let joints = builder.add_bytes(("VEC4", 5121, 1), &[0, 1, 0, 0].repeat(6));
    let weights =
        builder.add("VEC4", &[0.0, 0.0, 0.0, 0.0, 1.0, 1.0].map(|upper| [1.0 - upper, upper, 0.0, 0.0]).concat());
    let inverses =
        [DVec3::ZERO, DVec3::NEG_Y].map(|shift| glimt::glam::Mat4::from_translation(shift.as_vec3()).to_cols_array());
    let inverses = builder.add("MAT4", inverses.as_flattened());
    let attributes = &mut builder.document["meshes"][0]["primitives"][0]["attributes"];
    (attributes["JOINTS_0"], attributes["WEIGHTS_0"]) = (joints.into(), weights.into());
    // The place of a skinned mesh's own node is ignored.
    builder.document["nodes"] =
        json!([{ "mesh": 0, "skin": 0, "translation": [50, 0, 0] }, { "children": [2] }, { "translation": [0, 1, 0] }]);
    builder.document["skins"] = json!([{ "joints": [1, 2], "inverseBindMatrices": inverses }]);
    builder.animate((2, "rotation"), "LINEAR", &[0.0, 0.0, 0.0, 1.0, 0.0, 0.0, FRAC_1_SQRT_2, FRAC_1_SQRT_2]);
    let wall = json!({ "position": [0, 0, -1.5], "mesh": { "type": "box", "size": [20, 20, 1] } });
    let sun = json!({ "light": { "type": "directional", "direction": [0, -3, -1] } });
    let mut scene = builder.open(json!([{ "animation": { "looping": false } }, wall, sun]));

    // The top edge turns from (0, 2)-(1, 2) to (-1, 1)-(-1, 2), and its shadow falls 3 lower.
    for (time, expected) in [(0.0, [true, false]), (2.0, [false, true])] {
        scene.set_time(time);
        let shadow = colors(&mut scene, Show::Shadow, [[0.7, -1.3], [-0.8, -1.4]]).0;
        let depth = colors(&mut scene, Show::Depth, [[0.7, 1.7], [-0.8, 1.6]]).0;
        assert_eq!([shadow.map(|color| color[0] < 20), depth.map(|color| color[0] > 220)], [expected; 2]);
    }
}

#[test]
fn textures_factors_and_masks_are_drawn_and_a_broken_texture_is_named() {
    let mut builder = Builder::strip();
    let texels = [[200, 0, 0, 255], [0, 200, 0, 255], [0, 0, 200, 255], [200, 200, 200, 0]];
    RgbaImage::from_raw(2, 2, texels.concat()).unwrap().save(builder.folder.path().join("é 1.png")).unwrap();
    builder.document["images"] = json!([{ "uri": "%C3%A9%201.png" }]);
    (builder.document["samplers"], builder.document["textures"]) =
        (json!([{ "magFilter": 9728 }]), json!([{ "source": 0, "sampler": 0 }]));
    builder.document["meshes"][0]["primitives"][0]["material"] = 0.into();
    let metal = json!({ "baseColorTexture": { "index": 0 }, "baseColorFactor": [1, 0.5, 1, 1], "metallicFactor": 0 });
    builder.document["materials"] = json!([{ "pbrMetallicRoughness": metal, "alphaMode": "MASK" }]);
    let (nodes, quarters) = (
        json!([{}, { "light": { "type": "directional", "direction": [0, 0, -1] } }]),
        [[0.25, 1.5], [0.75, 1.5], [0.25, 0.5], [0.75, 0.5]],
    );
    // A rough surface also mirrors a hundredth of the light.
    let is_near = |found: [[u8; 3]; 4], expected: [[u8; 3]; 4]| {
        found.concat().iter().zip(expected.concat()).all(|(a, b)| a.abs_diff(b) <= 3)
    };
    let found = colors(&mut builder.open(nodes.clone()), Show::Final, quarters).0;
    assert!(is_near(found, [[201, 25, 25], [25, 149, 25], [25, 25, 201], [0; 3]]), "{found:?}");

    // Rough metal mirrors a quarter, in its own colour, and scatters nothing.
    builder.document["materials"][0]["pbrMetallicRoughness"]["metallicFactor"] = 1.into();
    let found = colors(&mut builder.open(nodes.clone()), Show::Final, quarters).0;
    assert!(is_near(found, [[106, 0, 0], [0, 76, 0], [0, 0, 106], [0; 3]]), "{found:?}");

    std::fs::write(builder.folder.path().join("é 1.png"), "not a picture").unwrap();
    let (found, warnings) = colors(&mut builder.open(nodes), Show::Final, quarters);
    assert!(found[3][0] > 100 && warnings.len() == 1 && warnings[0].contains("1.png"), "{warnings:?}");
}

#[test]
fn a_normal_map_tilts_towards_the_right_and_the_top_of_its_picture() {
    for (texel, expected) in [([218, 128, 218, 255], [218, 128, 218]), ([128, 218, 218, 255], [128, 218, 218])] {
        let mut builder = Builder::strip();
        RgbaImage::from_pixel(1, 1, texel.into()).save(builder.folder.path().join("n.png")).unwrap();
        (builder.document["images"], builder.document["textures"]) =
            (json!([{ "uri": "n.png" }]), json!([{ "source": 0 }]));
        builder.document["materials"] = json!([{ "normalTexture": { "index": 0 } }]);
        builder.document["meshes"][0]["primitives"][0]["material"] = 0.into();
        let [found] = colors(&mut builder.open(json!([{}])), Show::Normals, [[0.5, 1.0]]).0;
        assert!((0..3).all(|axis| found[axis].abs_diff(expected[axis]) <= 1), "{found:?}");
    }
}

#[test]
fn an_obj_has_the_colours_of_its_mtl() {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(
        folder.path().join("a.obj"),
        "mtllib my paints.mtl\nv 0 0 0\nv 2 0 0\nv 0 2 0\nusemtl red\nf 1 2 3\n",
    )
    .unwrap();
    assert!(
        glimt::open(folder.path().join("a.obj")).unwrap().library().warnings()[0].message.contains("my paints.mtl")
    );
    std::fs::write(folder.path().join("my paints.mtl"), "\u{feff}newmtl red\r\nKd 1 0 0\r\n").unwrap();
    let [[red, green, _]] = colors(&mut glimt::open(folder.path().join("a.obj")).unwrap(), Show::Flat, [[0.5, 0.5]]).0;
    assert!(red > 200 && green == 0);
}

#[test]
fn the_back_of_a_material_is_only_drawn_if_it_says_so_and_a_mirror_keeps_its_front() {
    for (node, is_two_sided, is_seen) in [
        (json!({ "rotation": [0, 180, 0] }), false, false),
        (json!({ "rotation": [0, 180, 0] }), true, true),
        (json!({ "scale": [-1, 1, 1] }), false, true),
    ] {
        let mut builder = Builder::strip();
        builder.document["materials"] = json!([{ "doubleSided": is_two_sided }]);
        builder.document["meshes"][0]["primitives"][0]["material"] = 0.into();
        assert_eq!(
            colors(&mut builder.open(json!([node])), Show::Normals, [[-0.5, 1.0]]).0[0][2] == 255,
            is_seen,
            "{node}"
        );
    }
}
