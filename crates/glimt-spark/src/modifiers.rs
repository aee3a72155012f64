//! Modifiers.

use glam::DVec3;
use glimt_doc::{Error, Fault};
use glimt_sim::effect::{Align, Emitter, Group, Modifier, Normals, Parameter, Zone, ZoneTest};
use glimt_sim::modules::{
    Collide, Destroyer, EmitterAttacher, Factor, ForceMode, Friction, Gravity, LinearForce, Obstacle, PointMass,
    RandomForce, Response, Rotator, Vortex,
};

use crate::classes::{FACTORS, ZONE_TESTS};
use crate::convert::Converter;
use crate::objects::Object;
use crate::transforms::Placed;
use crate::values::{floats, range};
use crate::{interpolators, zones};

/// SPARK runs modifiers in rising order of this.
pub(crate) fn priority(class: &str) -> u8 {
    match class {
        "Rotator" | "Vortex" => 10,
        "Obstacle" | "Destroyer" | "Collider" => 30,
        "Friction" => 40,
        "EmitterAttacher" => 50,
        _ => 20,
    }
}

/// In the order of SPARK's names.
pub(crate) const TESTS: [ZoneTest; 5] =
    [ZoneTest::Inside, ZoneTest::Outside, ZoneTest::Cross, ZoneTest::Enter, ZoneTest::Leave];

/// A zone test, or nothing for SPARK's "always".
fn zone_test(object: Object, default: ZoneTest) -> Option<ZoneTest> {
    object.choice("zone test", &ZONE_TESTS).map_or(Some(default), |index| TESTS.get(index).copied())
}

impl Converter<'_> {
    pub fn modifier(&self, object: Object, group: &Group) -> Result<Option<Modifier>, Error> {
        let placed = self.chain.of(object);
        let test = |default| zone_test(object, default).unwrap_or(ZoneTest::Inside);
        let module: Option<Modifier> = match object.class() {
            "Gravity" => {
                Some(Gravity { acceleration: floats(placed.vector(object.get("value", DVec3::ZERO)?)) }.into())
            }
            "Friction" => Some(Friction { rate: object.get("value", 0.0)? }.into()),
            "Rotator" => (group.angle.is_some() && group.spin.is_some()).then(|| Rotator {}.into()),
            "Vortex" => Some(vortex(object, placed)?.into()),
            "PointMass" => Some(point_mass(object, placed)?.into()),
            "RandomForce" => Some(random_force(object, placed)?.into()),
            "LinearForce" => Some(self.linear_force(object, placed, group)?.into()),
            "Destroyer" => Some(Destroyer { zone: self.zone_of(object)?, test: test(ZoneTest::Inside) }.into()),
            "Obstacle" => Some(Modifier::from(Obstacle {
                zone: self.zone_of(object)?,
                test: test(ZoneTest::Cross),
                restitution: object.get("bouncing ratio", 1.0)?,
                friction: 1.0 - object.get("friction", 1f32)?,
                response: Response::Rewind,
                ..Obstacle::default()
            })),
            "EmitterAttacher" => self.attacher(object, group)?.map(Modifier::from),
            "Collider" => {
                let elasticity = object.get("elasticity", 1f32)?;
                let restitution = if elasticity < 0.0 { 1.0 } else { elasticity.min(Collide::MOST_RESTITUTION) };
                // Without a physical radius SPARK's particles never touch.
                group.collision_radius.map(|_| Collide { restitution, friction: 0.0, ..Collide::default() }.into())
            }
            _ => object.skip("it is not a modifier that SPARK has"),
        };
        let active = object.get("active", true)?;
        Ok(module.map(|module| Modifier { name: object.name().into(), active, space: placed.space, ..module }))
    }

    fn zone_of(&self, modifier: Object) -> Result<Zone, Error> {
        let zone = modifier.target("zone").map(|zone| zones::zone(zone, self.chain.of(zone))).transpose()?;
        Ok(Zone { normals: Normals::Outward, ..zone.unwrap_or_else(zones::missing) })
    }

    fn linear_force(&self, object: Object, placed: Placed, group: &Group) -> Result<LinearForce, Error> {
        let parameter = interpolators::parameter(object, "parameter");
        let power = object.choice("factor type", &FACTORS).unwrap_or(parameter.is_some().into()) as u8;
        let parameter = parameter.unwrap_or(Parameter::Scale);
        let radius = if parameter == Parameter::Scale { group.collision_radius.unwrap_or(0.0) } else { 1.0 };
        if !object.has("zone") && !object.has("zone test") {
            let message =
                "it has no zone, so it does nothing; set its \"zone test\" to ZONE_TEST_ALWAYS to act everywhere";
            object.warn(Fault::Missing, message);
        }
        let (test, zone) = (zone_test(object, ZoneTest::Inside), self.zone_of(object)?);
        Ok(LinearForce {
            value: floats(placed.vector(object.get("value", DVec3::ZERO)?)),
            mode: match (object.get("relative value", false)?, object.get("squared speed", false)?) {
                (false, _) => ForceMode::Push,
                (true, false) => ForceMode::Wind,
                (true, true) => ForceMode::SquaredWind,
            },
            strength: (0..power).fold(object.get("coefficient", 1f32)?, |strength, _| strength * radius),
            factor: (power > 0 && group.interpolator(parameter).is_some()).then_some(Factor { parameter, power }),
            zone: test.map(|_| zone),
            test: test.filter(|&test| test == ZoneTest::Outside).unwrap_or(ZoneTest::Inside),
        })
    }

    fn attacher(&self, object: Object, group: &Group) -> Result<Option<EmitterAttacher>, Error> {
        let align = if object.get("orientation enabled", false)? { Align::Velocity } else { Align::None };
        let roll = object.get("rotation enabled", false)? && group.angle.is_some();
        let found = self.sub_emitter(object, &|zone| Placed::INSIDE.unless_shared(zone))?;
        Ok(found.map(|(group, emitter)| EmitterAttacher {
            group,
            emitter: Emitter { active: true, ..emitter },
            align,
            roll,
        }))
    }
}

fn vortex(object: Object, placed: Placed) -> Result<Vortex, Error> {
    let (speed, angular) = (object.get("rotation speed", 1f32)?, object.get("angular speed enabled", false)?);
    Ok(Vortex {
        position: placed.point(object, "position")?,
        axis: placed.direction(object, "direction", DVec3::Y)?,
        speed: if angular { speed.to_degrees() } else { speed },
        angular,
        attraction: object.get("attraction speed", 0.0)?,
        proportional: object.get("linear speed enabled", false)?,
        eye_radius: object.get("eye radius", 0f32)?.abs(),
        kill_in_eye: object.get("killing particles enabled", false)?,
    })
}

fn point_mass(object: Object, placed: Placed) -> Result<PointMass, Error> {
    let offset = object.get("offset", 0.01f32)?;
    Ok(PointMass {
        position: placed.point(object, "position")?,
        strength: object.get("mass", 1.0)?,
        softening: if offset > 0.0 { offset.max(2e-6) } else { 0.01 },
        falloff: 1,
    })
}

/// SPARK transforms the two corners and draws from the upright box between them.
fn random_force(object: Object, placed: Placed) -> Result<RandomForce, Error> {
    let [a, b] = object.pair("values", [DVec3::ZERO; 2])?.map(|corner| placed.vector(corner));
    Ok(RandomForce { min: floats(a.min(b)), max: floats(a.max(b)), period: range(object.pair("period", [1f32; 2])?) })
}
