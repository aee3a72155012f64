//! The animations of glTF.

use glam::{Vec3, Vec4};
use gltf::accessor::DataType::{F32, I8, I16, U8, U16};
use gltf::accessor::Dimensions;
use gltf::animation::util::ReadOutputs;
use gltf::animation::{self, Interpolation};

use super::{Buffers, check, whole};
use crate::model::{Channel, Clip, Easing, Property};
use crate::{Error, Fault};

/// The most keys of all animations together.
const MOST_KEYS: usize = 20_000_000;

/// Nothing for morph targets.
fn channel(channel: &animation::Channel, buffers: &Buffers, places: &[usize]) -> Result<Option<Channel>, Error> {
    let (sampler, reader) = (channel.sampler(), channel.reader(buffers.getter()));
    let (property, dimensions, types) = match channel.target().property() {
        animation::Property::Translation => (Property::Position, Dimensions::Vec3, &[F32][..]),
        animation::Property::Rotation => (Property::Rotation, Dimensions::Vec4, &[F32, I8, U8, I16, U16][..]),
        animation::Property::Scale => (Property::Scale, Dimensions::Vec3, &[F32][..]),
        animation::Property::MorphTargetWeights => return Ok(None),
    };
    check(&sampler.input(), Dimensions::Scalar, &[F32])?;
    check(&sampler.output(), dimensions, types)?;
    let values = reader.read_outputs().map(|outputs| -> Box<dyn Iterator<Item = Vec4>> {
        match outputs {
            ReadOutputs::Translations(vectors) | ReadOutputs::Scales(vectors) => {
                Box::new(vectors.map(|vector| Vec3::from(vector).extend(0.0)))
            }
            ReadOutputs::Rotations(rotations) => Box::new(rotations.into_f32().map(Vec4::from)),
            ReadOutputs::MorphTargetWeights(_) => Box::new(std::iter::empty()),
        }
    });
    let easing = match sampler.interpolation() {
        Interpolation::Step => Easing::Step,
        Interpolation::Linear => Easing::Linear,
        Interpolation::CubicSpline => Easing::Spline,
    };
    let (times, values) = (whole(&sampler.input(), reader.read_inputs())?, whole(&sampler.output(), values)?);
    Ok(Some(Channel { joint: places[channel.target().node().index()], property, easing, times, values }))
}

/// `places` has the joint of each node.
pub(super) fn read(document: &gltf::Document, buffers: &Buffers, places: &[usize]) -> Result<Vec<Clip>, Error> {
    let samplers = document.animations().flat_map(|animation| animation.channels()).map(|channel| channel.sampler());
    if samplers.map(|sampler| sampler.input().count().max(sampler.output().count())).fold(0, usize::saturating_add)
        > MOST_KEYS
    {
        return Err(Error::new(Fault::TooLarge, "", format!("the animations have more than {MOST_KEYS} keys")));
    }
    let clip = |animation: gltf::Animation| {
        let channels = animation.channels().filter_map(|own| channel(&own, buffers, places).transpose());
        Ok(Clip { name: animation.name().unwrap_or_default().into(), channels: channels.collect::<Result<_, _>>()? })
    };
    document.animations().map(clip).collect()
}
