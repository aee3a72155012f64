//! The attributes of the controller family, under the names and in the forms that version 0 has.

use glam::{DMat4, DVec3};

use crate::classes::INTERPOLATORS;
use crate::objects::{Attribute, Connection, Objects, Record};
use crate::values::FromText;

/// A field of a structure, and the index of its item.
pub(super) type Item = (usize, Attribute);

fn renamed<'a>(class: &str, id: &'a str) -> &'a str {
    match (id, class.ends_with("GraphInterpolator")) {
        ("parameter", true) => "interpolation param",
        ("loop", true) => "looping enabled",
        ("scale", true) => "scale variation",
        ("offset", true) => "offset variation",
        ("interpolationType", _) => "interpolation type",
        ("fullzone", _) => "full",
        ("zoneTest", _) => "zone test",
        ("renderingOptions", _) => "rendering options",
        ("lifeTime", _) => "life time",
        ("computeDistances", _) => "distance computation enabled",
        ("sortParticles", _) => "sorting enabled",
        ("colorInterpolator", _) => "color interpolator",
        ("scaleInterpolator", _) => INTERPOLATORS[0],
        ("massInterpolator", _) => INTERPOLATORS[1],
        ("angleInterpolator", _) => INTERPOLATORS[2],
        ("textureIndexInterpolator", _) => INTERPOLATORS[3],
        ("rotationSpeedInterpolator", _) => INTERPOLATORS[4],
        ("birthAction", _) => "birth action",
        ("deathAction", _) => "death action",
        ("normalZone", _) => "normal zone",
        ("inverted", _) => "inverted normals",
        ("bouncingRatio", _) => "bouncing ratio",
        ("rotationSpeed", _) => "rotation speed",
        ("attractionSpeed", _) => "attraction speed",
        ("angularRotationSpeed", _) => "angular speed enabled",
        ("linearAttractionSpeed", _) => "linear speed enabled",
        ("eyeRadius", _) => "eye radius",
        ("killParticles", _) => "killing particles enabled",
        ("baseEmitter" | "emitter", _) => "base emitter",
        ("targetGroup", _) => "target group",
        ("enableOrientation", _) => "orientation enabled",
        ("enableRotation", _) => "rotation enabled",
        ("periods", _) => "period",
        ("relative", _) => "relative value",
        ("useSquaredSpeed", _) => "squared speed",
        ("factor", _) => "factor type",
        ("quantity", _) => "spawning numbers",
        _ => id,
    }
}

/// A list for each field of a graph. Any other structure is left to be warned of.
pub(super) fn structure(id: &str, mut items: Vec<Item>, offset: usize) -> Vec<Attribute> {
    items.sort_by_key(|item| item.0);
    let list = |(field, name): (&str, &str)| {
        let texts: Vec<_> = items.iter().filter(|item| item.1.id == field).map(|item| item.1.text.as_str()).collect();
        Attribute::new(name, texts.join(";"), offset)
    };
    match id {
        "graph" => [("x", "graph keys"), ("y0", "graph values"), ("y1", "graph values 2")].map(list).into(),
        _ => vec![Attribute::new(id, String::new(), offset)],
    }
}

/// The text of a matrix, or of whichever vector cannot be read, so that it is reported.
fn matrix(texts: [String; 3]) -> String {
    let [position, look, up] = match texts.each_ref().map(|text| DVec3::from_text(text.trim()).ok_or(text)) {
        [Ok(position), Ok(look), Ok(up)] => [position, look, up],
        [Err(text), ..] | [_, Err(text), _] | [.., Err(text)] => return text.clone(),
    };
    let z = look.normalize_or(DVec3::Z);
    let x = up.cross(z).normalize_or(z.any_orthonormal_vector());
    let matrix = DMat4::from_cols(x.extend(0.0), z.cross(x).extend(0.0), z.extend(0.0), position.extend(1.0));
    matrix.as_mat4().to_cols_array().map(|number| number.to_string()).join(";")
}

pub(super) fn record(class: &str, mut attributes: Vec<Attribute>, offset: usize) -> Record {
    let mut take = |id: &str, default: &str| {
        attributes
            .extract_if(.., |attribute| attribute.id == id)
            .last()
            .map_or(default.to_owned(), |attribute| attribute.text)
    };
    let place = [take("positionVector", "(0,0,0)"), take("lookLHVector", "(0,0,1)"), take("upVector", "(0,1,0)")];
    let mut merged = vec![("transform", matrix(place))];
    match class {
        "Group" => merged.push(("radius", format!("{};{}", take("graphicalRadius", "1"), take("physicalRadius", "1")))),
        "Box" => {
            merged.extend(["front", "up"].into_iter().zip(take("axis", "(0,0,1);(0,1,0)").split(';').map(String::from)))
        }
        _ => {}
    }
    attributes.iter_mut().for_each(|attribute| attribute.id = renamed(class, &attribute.id).into());
    attributes.extend(merged.into_iter().map(|(id, text)| Attribute::new(id, text, offset)));
    Record::new(class, attributes, offset)
}

impl Objects<'_> {
    pub(super) fn connect(&mut self, connection: Connection) {
        let class = connection.receiver.map_or("", |receiver| &self.records[receiver].class);
        self.connections.push(Connection { attribute: renamed(class, &connection.attribute).into(), ..connection });
    }
}
