//! Emitters.

use std::f32::consts::TAU;

use glam::DVec3;
use glimt_doc::{Error, Fault};
use glimt_sim::effect::{Aim, Burst, Emitter, Launch, Range};

use crate::objects::Object;
use crate::transforms::Placed;
use crate::values::range;
use crate::zones;

/// Says where the zone in an attribute of an emitter is.
pub(crate) type PlaceZone<'a> = &'a dyn Fn(Object) -> Result<Placed, Error>;

fn launch(object: Object, placed: Placed, place_zone: PlaceZone) -> Result<Option<Launch>, Error> {
    let zone = |id| object.target(id).map(|zone| zones::zone(zone, place_zone(zone)?)).transpose();
    let direction = || placed.direction(object, "direction", DVec3::NEG_Z);
    let aim = match object.class() {
        "StaticEmitter" => Aim::Static,
        "RandomEmitter" => Aim::Random,
        "StraightEmitter" if object.get("direction", DVec3::NEG_Z)? == DVec3::ZERO => Aim::Static,
        "StraightEmitter" => Aim::Straight { direction: direction()? },
        "SphericEmitter" => {
            let apertures = object.array("angles", [0f32; 2])?;
            Aim::Spheric {
                direction: direction()?,
                angles: apertures.map(|full| (full.clamp(0.0, TAU) / 2.0).to_degrees().min(180.0)),
            }
        }
        "NormalEmitter" => {
            Aim::Normal { normal_zone: zone("normal zone")?, inverted: object.get("inverted normals", false)? }
        }
        _ => return Ok(object.skip("it is not an emitter that SPARK has")),
    };
    Ok(Some(Launch {
        zone: zone("zone")?.unwrap_or_else(zones::missing),
        surface: !object.get("full", true)?,
        divide_by_mass: true,
        space: placed.space,
        ..Launch::new(aim, range(object.pair("force", [1f32; 2])?))
    }))
}

/// SPARK's whole-number draws truncate, so they never reach the top of their range.
fn tank(object: Object) -> Result<Option<Range<u32>>, Error> {
    let [a, b] = object.pair("tank", [-1i64; 2])?;
    let (least, most) = (a.min(b), a.max(b));
    Ok((least >= 0).then(|| range([least, least.max(most - 1)].map(|count| count.try_into().unwrap_or(u32::MAX)))))
}

/// A negative flow becomes a burst.
pub(crate) fn emitter(object: Object, placed: Placed, place_zone: PlaceZone) -> Result<Option<Emitter>, Error> {
    let Some(launch) = launch(object, placed, place_zone)? else { return Ok(None) };
    let emitter =
        Emitter { name: object.name().into(), active: object.get("active", true)?, launch, ..Emitter::default() };
    Ok(Some(match (object.get("flow", 1f32)?, tank(object)?) {
        (flow @ 0.0.., tank) => Emitter { flow, tank, random_start: true, ..emitter },
        (_, Some(count)) => Emitter { bursts: vec![Burst { count, ..Burst::default() }], ..emitter },
        (_, None) => return Err(object.error(Fault::OutOfRange, "the flow and the tank cannot both be endless")),
    }))
}
