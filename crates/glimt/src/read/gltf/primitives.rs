//! The triangles of glTF meshes.

use std::sync::Arc;

use glam::{Affine2, Vec2};
use gltf::accessor::DataType::{F32, U8, U16, U32};
use gltf::accessor::{DataType, Dimensions};
use gltf::mesh::Mode;
use gltf::{Primitive, Semantic};

use super::{Buffers, check, materials, whole};
use crate::Error;
use crate::model::{Triangles, Vertex, Weights};
use crate::read::{Reading, malformed};

/// Nothing for points and lines.
pub(super) fn read(
    primitive: &Primitive,
    buffers: &Buffers,
    reading: &mut Reading,
) -> Result<Option<Arc<Triangles>>, Error> {
    let (mode, reader) = (primitive.mode(), primitive.reader(buffers.getter()));
    let Some(positions) = primitive.get(&Semantic::Positions) else { return Ok(None) };
    if !matches!(mode, Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan) {
        reading.leave_out("points and lines");
        return Ok(None);
    }
    if primitive.morph_targets().len() > 0 {
        reading.leave_out("morph targets");
    }
    let attribute = |semantic, dimensions, types: &[DataType]| {
        let checked = |accessor| check(&accessor, dimensions, types).map(|()| accessor);
        primitive.get(&semantic).map(checked).transpose()
    };
    check(&positions, Dimensions::Vec3, &[F32])?;
    let mut vertices: Vec<_> = whole(&positions, reader.read_positions())?.into_iter().map(Vertex::at).collect();
    if let Some(accessor) = attribute(Semantic::Normals, Dimensions::Vec3, &[F32])? {
        vertices
            .iter_mut()
            .zip(whole(&accessor, reader.read_normals())?)
            .for_each(|(vertex, normal)| vertex.normal = normal);
    }
    let (set, placing) = materials::mapping(&primitive.material()).unwrap_or((0, Affine2::IDENTITY));
    if let Some(accessor) = attribute(Semantic::TexCoords(set), Dimensions::Vec2, &[U8, U16, F32])? {
        let places = whole(&accessor, reader.read_tex_coords(set).map(|places| places.into_f32()))?;
        vertices
            .iter_mut()
            .zip(places)
            .for_each(|(vertex, uv)| vertex.uv = placing.transform_point2(Vec2::from(uv)).into());
    }
    let has_opacity =
        primitive.get(&Semantic::Colors(0)).is_some_and(|accessor| accessor.dimensions() == Dimensions::Vec4);
    if let Some(accessor) =
        attribute(Semantic::Colors(0), if has_opacity { Dimensions::Vec4 } else { Dimensions::Vec3 }, &[U8, U16, F32])?
    {
        let colors = whole(&accessor, reader.read_colors(0).map(|colors| colors.into_rgba_u16()))?;
        vertices.iter_mut().zip(colors).for_each(|(vertex, color)| vertex.color = color);
    }
    let mut weights = Vec::new();
    let skin = [
        attribute(Semantic::Joints(0), Dimensions::Vec4, &[U8, U16])?,
        attribute(Semantic::Weights(0), Dimensions::Vec4, &[U8, U16, F32])?,
    ];
    if let [Some(bones), Some(shares)] = skin {
        let bones = whole(&bones, reader.read_joints(0).map(|bones| bones.into_u16()))?;
        let shares = whole(&shares, reader.read_weights(0).map(|shares| shares.into_f32()))?;
        weights.extend(bones.into_iter().zip(shares).map(|(bones, shares)| Weights { bones, shares }));
    }
    if primitive.get(&Semantic::Joints(1)).is_some() {
        reading.leave_out("bones past the first four of a vertex");
    }

    let corners = match primitive.indices() {
        Some(indices) => {
            check(&indices, Dimensions::Scalar, &[U8, U16, U32])?;
            whole(&indices, reader.read_indices().map(|indices| indices.into_u32()))?
        }
        None => (0..vertices.len() as u32).collect(),
    };
    if corners.iter().any(|&corner| corner as usize >= vertices.len()) {
        return Err(malformed("a triangle uses a vertex that its mesh does not have"));
    }
    let triangle = |index: usize| match mode {
        Mode::TriangleStrip => [index, index + 1 + index % 2, index + 2 - index % 2],
        Mode::TriangleFan => [index + 1, index + 2, 0],
        _ => [3 * index, 3 * index + 1, 3 * index + 2],
    };
    let count = if mode == Mode::Triangles { corners.len() / 3 } else { corners.len().saturating_sub(2) };
    let indices = (0..count).flat_map(triangle).map(|corner| corners[corner]).collect();
    (count > 0).then(|| Triangles::new(vertices, weights, indices).map(Arc::new)).transpose()
}
