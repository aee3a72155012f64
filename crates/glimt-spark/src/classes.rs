//! SPARK's classes and enumerations, as version 0 stores them.

use glimt_doc::spk::Base::{Bool, Color, Float, Int, Ref, Text, Uint, Vector};
use glimt_doc::spk::Type::{self, Many, One};

pub(crate) type Attributes = &'static [(Type, &'static str)];

pub(crate) const ZONE_TESTS: [&str; 6] = [
    "ZONE_TEST_INSIDE",
    "ZONE_TEST_OUTSIDE",
    "ZONE_TEST_INTERSECT",
    "ZONE_TEST_ENTER",
    "ZONE_TEST_LEAVE",
    "ZONE_TEST_ALWAYS",
];
pub(crate) const PARAMETERS: [&str; 5] =
    ["PARAM_SCALE", "PARAM_MASS", "PARAM_ANGLE", "PARAM_TEXTURE_INDEX", "PARAM_ROTATION_SPEED"];
pub(crate) const FACTORS: [&str; 4] = ["FACTOR_CONSTANT", "FACTOR_LINEAR", "FACTOR_QUADRATIC", "FACTOR_CUBIC"];
pub(crate) const INPUTS: [&str; 4] =
    ["INTERPOLATOR_LIFETIME", "INTERPOLATOR_AGE", "INTERPOLATOR_PARAM", "INTERPOLATOR_VELOCITY"];
/// The attribute of a group for each parameter.
pub(crate) const INTERPOLATORS: [&str; 5] = [
    "scale interpolator",
    "mass interpolator",
    "angle interpolator",
    "texture index interpolator",
    "rotation speed interpolator",
];

/// The attributes that the early layout has as numbers.
const ENUMERATIONS: [&str; 5] = ["zone test", "parameter", "factor type", "interpolation type", "interpolation param"];
const TRANSFORM: (Type, &str) = (Many(Float), "transform");
const ACTIVE: (Type, &str) = (One(Bool), "active");

#[rustfmt::skip]
const GRAPH: Attributes = &[
    (One(Text), "interpolation type"), (One(Text), "interpolation param"), (One(Bool), "looping enabled"),
    (One(Float), "scale variation"), (One(Float), "offset variation"),
];

/// A class's parent and its own attributes, in the late layout.
#[rustfmt::skip]
fn own(class: &str) -> Option<(&'static str, Attributes)> {
    Some(match class {
        "SPKObject" => ("", &[(One(Text), "name"), (One(Bool), "shared")]),
        "Transformable" => ("SPKObject", &[TRANSFORM]),
        "System" => ("Transformable", &[(Many(Ref), "groups")]),
        "Group" => ("Transformable", &[
            (One(Uint), "capacity"), (Many(Float), "life time"), (One(Bool), "immortal"), (One(Bool), "still"),
            (One(Bool), "distance computation enabled"), (One(Bool), "sorting enabled"), (Many(Float), "radius"),
            (One(Ref), "color interpolator"), (One(Ref), INTERPOLATORS[0]), (One(Ref), INTERPOLATORS[1]),
            (One(Ref), INTERPOLATORS[2]), (One(Ref), INTERPOLATORS[3]), (One(Ref), INTERPOLATORS[4]), (Many(Ref), "emitters"),
            (Many(Ref), "modifiers"), (One(Ref), "birth action"), (One(Ref), "death action"), (One(Ref), "renderer"),
        ]),
        "Point" => ("Transformable", &[(One(Vector), "position")]),
        "Sphere" => ("Point", &[(One(Float), "radius")]),
        "Plane" => ("Point", &[(One(Vector), "normal")]),
        "Ring" => ("Plane", &[(Many(Float), "radius")]),
        "Box" => ("Point", &[(One(Vector), "dimensions"), (One(Vector), "up"), (One(Vector), "front")]),
        "Cylinder" => ("Point", &[(One(Float), "height"), (One(Float), "radius"), (One(Vector), "axis")]),
        "StaticEmitter" | "RandomEmitter" => ("Transformable", &[
            ACTIVE, (Many(Int), "tank"), (One(Float), "flow"), (Many(Float), "force"), (One(Ref), "zone"), (One(Bool), "full"),
        ]),
        "StraightEmitter" => ("StaticEmitter", &[(One(Vector), "direction")]),
        "SphericEmitter" => ("StraightEmitter", &[(Many(Float), "angles")]),
        "NormalEmitter" => ("StaticEmitter", &[(One(Ref), "normal zone"), (One(Bool), "inverted normals")]),
        "Rotator" => ("Transformable", &[ACTIVE, (One(Bool), "local")]),
        "Destroyer" => ("Rotator", &[(One(Ref), "zone"), (One(Text), "zone test")]),
        "Gravity" => ("Rotator", &[(One(Vector), "value")]),
        "Friction" => ("Rotator", &[(One(Float), "value")]),
        "Obstacle" => ("Destroyer", &[(One(Float), "bouncing ratio"), (One(Float), "friction")]),
        "Collider" => ("Rotator", &[(One(Float), "elasticity")]),
        "Vortex" => ("Rotator", &[
            (One(Vector), "position"), (One(Vector), "direction"), (One(Float), "rotation speed"), (One(Float), "attraction speed"),
            (One(Bool), "angular speed enabled"), (One(Bool), "linear speed enabled"), (One(Float), "eye radius"),
            (One(Bool), "killing particles enabled"),
        ]),
        "EmitterAttacher" => ("Rotator", &[
            (One(Ref), "base emitter"), (One(Bool), "orientation enabled"), (One(Bool), "rotation enabled"), (One(Ref), "target group"),
        ]),
        "PointMass" => ("Rotator", &[(One(Vector), "position"), (One(Float), "mass"), (One(Float), "offset")]),
        "RandomForce" => ("Rotator", &[(Many(Vector), "values"), (Many(Float), "period")]),
        "LinearForce" => ("Destroyer", &[
            (One(Vector), "value"), (One(Bool), "relative value"), (One(Bool), "squared speed"), (One(Text), "parameter"),
            (One(Text), "factor type"), (One(Float), "coefficient"),
        ]),
        "ActionSet" => ("SPKObject", &[ACTIVE, (Many(Ref), "actions")]),
        "SpawnParticlesAction" => ("SPKObject", &[
            ACTIVE, (Many(Float), "spawning numbers"), (One(Ref), "base emitter"), (One(Ref), "target group"),
        ]),
        "FloatDefaultInitializer" => ("SPKObject", &[(One(Float), "value")]),
        "ColorDefaultInitializer" => ("SPKObject", &[(One(Color), "value")]),
        "FloatRandomInitializer" | "FloatSimpleInterpolator" | "FloatRandomInterpolator" => ("SPKObject", &[(Many(Float), "values")]),
        "ColorRandomInitializer" | "ColorSimpleInterpolator" | "ColorRandomInterpolator" => ("SPKObject", &[(Many(Color), "values")]),
        "FloatGraph" => ("SPKObject", &[(Many(Float), "graph keys"), (Many(Float), "graph values"), (Many(Float), "graph values 2")]),
        "ColorGraph" => ("SPKObject", &[(Many(Float), "graph keys"), (Many(Color), "graph values"), (Many(Color), "graph values 2")]),
        "FloatGraphInterpolator" => ("FloatGraph", GRAPH),
        "ColorGraphInterpolator" => ("ColorGraph", GRAPH),
        "Urho3DQuadRenderer" | "SparkQuadRenderer" => ("GLQuadRenderer", &[
            (One(Text), "material"), (One(Text), "texture"), (Many(Float), "scale"), (Many(Uint), "atlasdim"),
        ]),
        _ if is_stock_renderer(class) => ("SPKObject", &[ACTIVE, (One(Int), "rendering options"), (One(Float), "alpha threshold")]),
        "FOnline System" => ("System", &[(Many(Float), "bounds")]),
        "FOnline SparkQuadRenderer" => ("SPKObject", &[
            ACTIVE, (One(Bool), "alpha test"), (One(Bool), "depth write"), (One(Float), "alpha threshold"), (One(Bool), "draw in scene"),
            (One(Text), "effect"), (One(Text), "blend mode"), (One(Text), "texture"), (Many(Float), "scale"),
            (Many(Uint), "atlas dimensions"), (One(Text), "look orientation"), (One(Text), "up orientation"),
            (One(Text), "locked axis"), (One(Vector), "locked look vector"), (One(Vector), "locked up vector"),
        ]),
        _ => return None,
    })
}

fn is_stock_renderer(class: &str) -> bool {
    let kind = ["GL", "DX9", "IRR"].iter().find_map(|prefix| class.strip_prefix(prefix)?.strip_suffix("Renderer"));
    matches!(kind, Some("Quad" | "Point" | "Line" | "LineTrail"))
}

/// All the attributes of a class in the late layout, or none if it is unknown.
pub(crate) fn late(class: &str) -> Vec<(Type, &'static str)> {
    own(class).map_or_else(Vec::new, |(parent, own)| [&late(parent), own].concat())
}

/// Each list that a class has had.
pub(crate) fn layouts(class: &str) -> impl Iterator<Item = Vec<(Type, &'static str)>> {
    let late_list = late(class);
    let as_number =
        |&(ty, name): &(Type, &'static str)| (if ENUMERATIONS.contains(&name) { One(Uint) } else { ty }, name);
    let mut early: Vec<_> = late_list.iter().filter(|&&own| own != TRANSFORM).map(as_number).collect();
    if !early.is_empty() {
        early.insert(1, TRANSFORM);
    }
    [late_list, early, late(&format!("FOnline {class}"))].into_iter().filter(|list| !list.is_empty())
}
