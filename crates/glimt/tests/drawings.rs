//! SVG against resvg, and GeoJSON against its projection.

#![cfg(feature = "render")]

use glimt::effect::Color;
use glimt::render::{Framing, Gpu, Offscreen};
use glimt::scene::Look;
use glimt::vector::Layer;
use glimt::{Error, Fault};
use serde_json::json;

fn load(name: &str, text: impl AsRef<[u8]>) -> Result<(Layer, Vec<Error>), Error> {
    let folder = tempfile::tempdir().unwrap();
    std::fs::write(folder.path().join(name), text).unwrap();
    glimt::load_layer(folder.path().join(name))
}

fn svg(body: &str) -> String {
    format!(r#"<svg xmlns="http://www.w3.org/2000/svg" width="300" height="300" viewBox="0 0 100 100">{body}</svg>"#)
}

const DRAWINGS: [&str; 5] = [
    // Fills, by both rules.
    r##"<path d="M25 2 39 46 2 19h46L11 46z" fill="#c33"/><path d="M75 2 89 46 52 19h46L61 46z" fill="#36c" fill-rule="evenodd"/>
        <path d="M5 55h40v40H5zM15 65v20h20V65z" fill="green"/><circle cx="60" cy="75" r="20" fill="#fa0" fill-opacity=".6"/>
        <ellipse cx="78" cy="70" rx="19" ry="9" opacity=".5" transform="rotate(20 78 70)"/>"##,
    // Joins and caps.
    r##"<g fill="none" stroke="#223" stroke-width="7"><path d="M8 25 25 8l9 22 12-20"/>
        <path d="M55 25 72 8l9 22 12-20" stroke-linejoin="round" stroke-linecap="round"/>
        <path d="M8 60 25 43l9 22 12-20" stroke-linejoin="bevel" stroke-linecap="square"/><path d="M55 62 90 52 55 44" stroke-miterlimit="2"/>
        <path d="M10 88C30 60 50 110 70 80S90 90 92 76" stroke="#c03" stroke-opacity=".5"/></g>"##,
    // Dashes.
    r##"<g fill="none" stroke="#036" stroke-width="3"><rect x="8" y="8" width="50" height="30" stroke-dasharray="9 4 2 4"/>
        <circle cx="75" cy="65" r="18" stroke-dasharray="0 7" stroke-linecap="round"/>
        <path d="M8 55q20-15 40 10T12 92" stroke-dasharray="8" stroke-dashoffset="3" stroke-linecap="square"/></g>"##,
    // Transforms, uses, markers and the order of painting.
    r##"<defs><marker id="m" overflow="visible" orient="auto" refY="1.5"><path d="m0 0 3 1.5L0 3z"/></marker></defs>
        <rect id="r" x="6" y="6" width="24" height="18" rx="5" fill="#9cf" stroke="#036" stroke-width="4"/>
        <use href="#r" transform="translate(35 0) skewX(25) scale(1.2 2)"/><use href="#r" y="35" paint-order="stroke"/>
        <path d="M10 85 75 70" stroke="red" stroke-width="3" marker-end="url(#m)"/>"##,
    // Hairlines.
    r##"<g fill="none" stroke="#000" stroke-width=".4"><circle cx="50" cy="50" r="45"/><path d="M3 10 97 30 20 97 60 2"/></g>"##,
];

#[test]
fn svg_agrees_with_resvg() {
    let mut offscreen = Offscreen::new(&Gpu::headless().unwrap(), [300; 2]).unwrap();
    offscreen.renderer.look = Some(Look { background: Color([255; 4]), ..Look::default() });
    for (index, text) in DRAWINGS.map(svg).into_iter().enumerate() {
        let ((mut layer, warnings), mut framing) = (load("a.svg", &text).unwrap(), Framing::default());
        framing.observe(&mut layer);
        let ours = offscreen.capture(&mut layer, &framing.camera([300; 2])).unwrap();
        let mut theirs = resvg::tiny_skia::Pixmap::new(300, 300).unwrap();
        theirs.fill(resvg::tiny_skia::Color::WHITE);
        resvg::render(
            &usvg::Tree::from_str(&text, &Default::default(), &Default::default()).unwrap(),
            Default::default(),
            &mut theirs.as_mut(),
        );
        let differences: Vec<_> = ours
            .pixels()
            .zip(theirs.data().chunks(4))
            .map(|(a, b)| (0..3).map(|channel| a[channel].abs_diff(b[channel])).max().unwrap())
            .collect();
        let mean = differences.iter().map(|&difference| f64::from(difference)).sum::<f64>() / 90_000.0;
        let far = differences.iter().filter(|&&difference| difference > 96).count();
        assert!(
            warnings.is_empty() && mean < 1.0 && far <= 90,
            "drawing {index}: {mean} on average, and {far} pixels far off"
        );
    }
}

#[test]
fn whatever_of_an_svg_is_not_drawn_is_named() {
    let body = r##"<linearGradient id="g"><stop stop-color="red"/><stop offset="1" stop-color="blue"/></linearGradient>
        <clipPath id="c"><circle r="9"/></clipPath><filter id="f"><feGaussianBlur stdDeviation="2"/></filter>
        <rect width="9" height="9" fill="url(#g)" clip-path="url(#c)" filter="url(#f)"/><text>Hi</text><image href="a.png"/>"##;
    let (layer, warnings) = load("a.svg", svg(body)).unwrap();
    assert_eq!(layer.get(0).unwrap().fill.unwrap().color, Color([128, 0, 128, 255]));
    for word in ["gradients", "clip paths", "filters", "texts", "images"] {
        assert_eq!(warnings.iter().filter(|warning| warning.message.contains(word)).count(), 1, "{word}");
    }
}

#[test]
fn svg_from_drawing_programs_opens_and_broken_or_absurd_svg_is_refused() {
    let entity = |value: &str| {
        format!(
            "\u{feff}<?xml version=\"1.0\"?>\r\n<!DOCTYPE svg [\r\n<!ENTITY st0 \"{value}\">\r\n]>\r\n{}",
            svg(r#"<rect width="9" height="9" style="&st0;"/>"#)
        )
    };
    let utf16: Vec<_> = entity("fill:red;").encode_utf16().flat_map(u16::to_le_bytes).collect();
    assert_eq!(load("a.svg", utf16).unwrap().0.get(0).unwrap().fill.unwrap().color, Color([255, 0, 0, 255]));
    for (text, fault) in [
        (svg("<g>"), Fault::Syntax),
        (svg(&"<g>".repeat(100_000)), Fault::TooLarge),
        (entity("<g/>"), Fault::Unsupported),
    ] {
        assert_eq!(load("a.svg", text).unwrap_err().fault, fault);
    }
}

#[test]
fn geojson_is_projected_unless_it_is_in_metres_and_keeps_its_holes_and_styles() {
    let line = |coordinates: serde_json::Value| json!({ "type": "LineString", "coordinates": coordinates });
    let points =
        |geometry: serde_json::Value| load("a.geojson", geometry.to_string()).unwrap().0.get(0).unwrap().points;
    let [[x, y], [edge, _]] = points(line(json!([[10, 45, 300], [180, 0]])))[..] else { panic!() };
    assert!(
        (x - 1_113_194.908).abs() < 1e-3 && (y - 5_621_521.486).abs() < 1e-3 && (edge - 20_037_508.343).abs() < 1e-3
    );
    assert_eq!(points(line(json!([[448_000.125, 5_411_000], [1, 2]]))), [[448_000.125, 5_411_000.0], [1.0, 2.0]]);

    let rings = json!([[[0, 0], [9, 0], [9, 9], [0, 9], [0, 0]], [[2, 2], [4, 2], [4, 4], [2, 4], [2, 2]]]);
    let features = json!([
        { "type": "Feature", "properties": { "fill": "#f00", "fill-opacity": 1, "stroke": "blue" }, "geometry": { "type": "MultiPolygon", "coordinates": [rings] } },
        { "type": "Feature", "properties": null, "geometry": null },
        { "type": "Feature", "properties": {}, "geometry": { "type": "GeometryCollection", "geometries": [{ "type": "Point", "coordinates": [20, 20] }] } },
    ]);
    let crs = json!({ "type": "name", "properties": { "name": "urn:ogc:def:crs:EPSG::27700" } });
    let (layer, warnings) =
        load("a.json", json!({ "type": "FeatureCollection", "crs": crs, "features": features }).to_string()).unwrap();
    assert_eq!(
        [[1.0, 1.0], [3.0, 3.0], [20.0, 20.0]].map(|point| layer.pick(point, 0.01, 0.0)),
        [Some(0), None, Some(1)]
    );
    assert!(
        layer.get(0).unwrap().fill.unwrap().color == Color([255, 0, 0, 255]) && warnings[0].message.contains("colours")
    );
    assert_eq!(load("a.geojson", "{\n\"type\": \"Blob\" }").unwrap_err().fault, Fault::Syntax);
}
