//! GeoJSON, with the colours and widths of its simplestyle properties.

use geojson::{Feature, GeoJson, Geometry, GeometryValue, JsonObject, JsonValue, Position};

use super::{Reading, malformed};
use crate::effect::Color;
use crate::vector::{Fill, Layer, Shape, Stroke};
use crate::{Error, Place};

/// That of Web Mercator, in metres.
const EARTH_RADIUS: f64 = 6_378_137.0;

/// Where its square ends, in degrees.
const MOST_LATITUDE: f64 = 85.051_128_78;

/// How a `crs` says that it has longitudes and latitudes: WGS 84 in two ways, ETRS89 and NAD83.
const GEOGRAPHIC: [&str; 4] = ["CRS84", ":4326", ":4258", ":4269"];

struct Style {
    line: Stroke,
    fill: Fill,
    dot: Stroke,
}

impl Style {
    fn of(properties: Option<&JsonObject>, reading: &mut Reading) -> Self {
        let get = |name: &str| properties?.get(name).filter(|value| !value.is_null());
        let number =
            |name: &str| get(name).and_then(|value| value.as_f64().or_else(|| value.as_str()?.trim().parse().ok()));
        let mut color = |name: &str, plain: u32, opacity: f64| {
            let own = get(name).map(|value| {
                Color::try_from(format!("#{}", value.as_str().unwrap_or_default().trim().trim_start_matches('#')))
            });
            let warned =
                own.and_then(|own| own.inspect_err(|_| reading.leave_out("colours that are not like #rrggbb")).ok());
            let Color([r, g, b, a]) = warned.unwrap_or(Color::hex(plain));
            Color([r, g, b, (f64::from(a) * number(&format!("{name}-opacity")).unwrap_or(opacity)).round() as u8])
        };
        let size = match get("marker-size").and_then(JsonValue::as_str) {
            Some("small") => 4.0,
            Some("large") => 10.0,
            _ => 6.0,
        };
        Self {
            line: Stroke::pixels(
                number("stroke-width").unwrap_or(1.0).clamp(0.0, 1000.0) as f32,
                color("stroke", 0x3347_5bff, 1.0),
            ),
            fill: Fill { color: color("fill", 0x7fa3_c7ff, 0.6), ..Fill::default() },
            dot: Stroke::pixels(size, color("marker-color", 0xc840_30ff, 1.0)),
        }
    }
}

fn add(geometry: &Geometry, style: &Style, shapes: &mut Vec<Shape>) {
    let point = |position: &Position| position.as_slice().first_chunk().copied().unwrap_or([f64::NAN; 2]);
    let path = |positions: &Vec<Position>| positions.iter().map(point).collect::<Vec<_>>();
    let of_paths = |paths: &mut dyn Iterator<Item = Vec<[f64; 2]>>, stroke: &Stroke, fill: Option<Fill>| Shape {
        points: paths.next().unwrap_or_default(),
        holes: paths.collect(),
        closed: fill.is_some(),
        stroke: Some(stroke.clone()),
        fill,
    };
    shapes.push(match &geometry.value {
        GeometryValue::Point { coordinates } => Shape::line([point(coordinates)], style.dot.clone()),
        GeometryValue::MultiPoint { coordinates } => {
            of_paths(&mut coordinates.iter().map(|own| vec![point(own)]), &style.dot, None)
        }
        GeometryValue::LineString { coordinates } => Shape::line(path(coordinates), style.line.clone()),
        GeometryValue::MultiLineString { coordinates } => {
            of_paths(&mut coordinates.iter().map(path), &style.line, None)
        }
        GeometryValue::Polygon { coordinates } => {
            of_paths(&mut coordinates.iter().map(path), &style.line, Some(style.fill))
        }
        GeometryValue::MultiPolygon { coordinates } => {
            of_paths(&mut coordinates.iter().flatten().map(path), &style.line, Some(style.fill))
        }
        GeometryValue::GeometryCollection { geometries } => {
            return geometries.iter().for_each(|inner| add(inner, style, shapes));
        }
    });
}

fn mercator([longitude, latitude]: [f64; 2]) -> [f64; 2] {
    [longitude.to_radians(), latitude.clamp(-MOST_LATITUDE, MOST_LATITUDE).to_radians().tan().asinh()]
        .map(|part| part * EARTH_RADIUS)
}

/// Longitudes and latitudes become Web Mercator. Coordinates that cannot be those, or whose `crs` is another, stay as they are.
pub(super) fn read(text: &str, reading: &mut Reading) -> Result<Layer, Error> {
    let syntax = |error: serde_json::Error| {
        let message = error.to_string();
        malformed(message.rsplit_once(" at line ").map_or(&*message, |parts| parts.0))
            .at(Place { line: error.line().max(1), column: error.column().max(1) })
    };
    let (members, features) = match serde_json::from_str(text).map_err(syntax)? {
        GeoJson::FeatureCollection(all) => (all.foreign_members, all.features),
        GeoJson::Feature(feature) => (feature.foreign_members.clone(), vec![feature]),
        GeoJson::Geometry(geometry) => (geometry.foreign_members.clone(), vec![Feature::from(geometry)]),
    };
    let mut shapes = Vec::new();
    for Feature { geometry, properties, .. } in features {
        geometry.inspect(|geometry| add(geometry, &Style::of(properties.as_ref(), reading), &mut shapes));
    }
    let crs = members.as_ref().and_then(|members| members.get("crs")?["properties"]["name"].as_str());
    let is_beyond = |&[x, y]: &[f64; 2]| x.abs() > 360.0 || y.abs() > 90.001;
    if crs.is_none_or(|crs| GEOGRAPHIC.iter().any(|end| crs.ends_with(end)))
        && !shapes.iter().flat_map(Shape::paths).flatten().any(is_beyond)
    {
        let points = shapes.iter_mut().flat_map(|shape| shape.holes.iter_mut().flatten().chain(&mut shape.points));
        points.for_each(|point| *point = mercator(*point));
    }
    Ok(shapes.into_iter().collect())
}
