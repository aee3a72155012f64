//! Models as they are drawn: triangles with materials, in a tree of joints that animations move.

mod animation;
mod surface;
mod triangles;

use std::sync::Arc;

use glam::{Affine3A, Vec3};
use glimt_doc::{Error, Fault};
use glimt_sim::effect::{MAX_TRIANGLES, Mesh};

pub use animation::{Channel, Clip, Easing, Joint, Property};
pub use surface::{Alpha, Image, Surface, Texture, Wrap};
pub use triangles::{Triangles, Vertex, Weights};

/// Some triangles in a model.
#[derive(Clone, Debug)]
pub struct Part {
    /// Other parts may share them.
    pub triangles: Arc<Triangles>,
    /// Its own material, if it has one.
    pub surface: Option<Arc<Surface>>,
    /// The joint that carries it, unless it has a skin.
    pub joint: usize,
    /// For each bone that its weights name, the joint, and what takes a vertex into that joint's coordinates.
    pub skin: Option<Arc<[(usize, Affine3A)]>>,
}

impl Part {
    /// Where each of its bones is in a pose. Without a skin it has one.
    pub fn bones(&self, pose: &[Affine3A]) -> impl Iterator<Item = Affine3A> {
        let skinned = self.skin.iter().flat_map(|skin| skin.iter()).map(|(joint, inverse)| pose[*joint] * *inverse);
        skinned.chain(self.skin.is_none().then(|| pose[self.joint]))
    }

    /// The box round it in a pose. A vertex is a mean of places that its bones give it, so it is within their boxes.
    pub fn bounds(&self, pose: &[Affine3A]) -> [Vec3; 2] {
        let boxes = self.bones(pose).zip(self.triangles.bone_bounds()).filter(|(_, [low, high])| low.x <= high.x);
        let moved = boxes.map(|(bone, &[low, high])| {
            let (centre, half) = (bone.transform_point3((low + high) * 0.5), bone.matrix3.abs() * ((high - low) * 0.5));
            [centre - half, centre + half]
        });
        moved.fold([Vec3::INFINITY, Vec3::NEG_INFINITY], |a, b| [a[0].min(b[0]), a[1].max(b[1])])
    }
}

/// See the [module](self).
#[derive(Debug)]
pub struct Model {
    joints: Vec<Joint>,
    parts: Vec<Part>,
    clips: Vec<Clip>,
    rest: Vec<Affine3A>,
    mesh: Arc<Mesh>,
}

fn unsound(message: impl ToString) -> Error {
    Error::new(Fault::OutOfRange, "", message.to_string())
}

impl Model {
    /// Each joint must come after its parent.
    pub fn new(joints: Vec<Joint>, parts: Vec<Part>, clips: Vec<Clip>) -> Result<Self, Error> {
        let of_parts = parts
            .iter()
            .flat_map(|part| part.skin.iter().flat_map(|skin| skin.iter().map(|bone| bone.0)).chain([part.joint]));
        let of_clips = clips.iter().flat_map(|clip| &clip.channels).map(|channel| channel.joint);
        if joints.iter().enumerate().any(|(index, joint)| joint.parent >= Some(index))
            || of_parts.chain(of_clips).any(|joint| joint >= joints.len())
            || parts
                .iter()
                .any(|part| part.skin.as_ref().is_some_and(|skin| skin.len() < part.triangles.bone_bounds().len()))
        {
            return Err(unsound("the model names a joint that it does not have"));
        }
        clips.iter().flat_map(|clip| &clip.channels).try_for_each(Channel::check)?;
        let size = |part: &Part| part.triangles.indices().len().max(part.triangles.vertices().len());
        if parts.iter().map(size).sum::<usize>() > 3 * MAX_TRIANGLES {
            let message = format!("the model has more than {MAX_TRIANGLES} triangles, or vertices for as many");
            return Err(Error::new(Fault::TooLarge, "", message));
        }
        let (mut rest, mut positions, mut indices) = (Vec::new(), Vec::new(), Vec::new());
        animation::pose(&joints, None, &mut rest);
        for part in &parts {
            let (bones, first): (Vec<_>, _) = (part.bones(&rest).collect(), positions.len() as u32);
            positions.extend(part.triangles.posed(&bones).map(<[f32; 3]>::from));
            let is_mirrored = part.skin.is_none() && bones[0].matrix3.determinant() < 0.0;
            let corners = |&[a, b, c]: &[u32; 3]| if is_mirrored { [a, c, b] } else { [a, b, c] };
            indices
                .extend(part.triangles.indices().as_chunks().0.iter().flat_map(corners).map(|corner| first + corner));
        }
        Ok(Self { mesh: Arc::new(Mesh::new(&positions, &indices).map_err(unsound)?), joints, parts, clips, rest })
    }

    /// What is drawn.
    pub fn parts(&self) -> &[Part] {
        &self.parts
    }

    /// Its animations.
    pub fn clips(&self) -> &[Clip] {
        &self.clips
    }

    /// All its triangles at rest, which is what particles meet.
    pub fn mesh(&self) -> &Arc<Mesh> {
        &self.mesh
    }

    /// Where each joint is at rest.
    pub fn rest(&self) -> &[Affine3A] {
        &self.rest
    }

    /// Where each is at a time of one of its clips.
    pub fn pose(&self, clip: &Clip, seconds: f32, pose: &mut Vec<Affine3A>) {
        animation::pose(&self.joints, Some((clip, seconds)), pose);
    }
}
