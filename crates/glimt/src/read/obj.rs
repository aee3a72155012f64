//! Wavefront OBJ, with its MTL files.

use std::cell::RefCell;
use std::collections::HashMap;
use std::sync::Arc;

use super::{Reading, malformed};
use crate::model::{Alpha, Image, Joint, Model, Part, Surface, Texture, Triangles, Vertex};
use crate::{Error, Fault};

/// The most corners of one face.
const MOST_CORNERS: usize = 10_000;

/// Three indices for each triangle.
fn triangulate(mesh: &tobj::Mesh) -> Result<Vec<u32>, Error> {
    let (mut earcut, mut flat, mut corners, mut indices) =
        (earcut::Earcut::new(), Vec::new(), Vec::<u32>::new(), Vec::new());
    let (positions, mut rest, mut arities) =
        (mesh.positions.as_chunks::<3>().0, &mesh.indices[..], mesh.face_arities.iter());
    while let Some(face) = rest.split_off(..arities.next().map_or(3, |&arity| arity as usize)) {
        if face.len() > MOST_CORNERS {
            return Err(Error::new(Fault::TooLarge, "", format!("a face has more than {MOST_CORNERS} corners")));
        }
        // A fan would cover the notches of a face that is not convex.
        corners.clear();
        if face.len() > 3 {
            let outline: Vec<_> = face.iter().map(|&vertex| positions[vertex as usize].map(f64::from)).collect();
            if earcut::utils3d::project3d_to_2d(&outline, outline.len(), &mut flat) {
                earcut.earcut(flat.iter().copied(), &[], &mut corners);
            }
        }
        if corners.is_empty() {
            corners.extend((2..face.len() as u32).flat_map(|last| [0, last - 1, last]));
        }
        indices.extend(corners.iter().map(|&corner| face[corner as usize]));
    }
    Ok(indices)
}

fn triangles(mesh: &tobj::Mesh) -> Result<Triangles, Error> {
    /// Values that only some faces have would be out of step.
    fn each<const N: usize>(numbers: &[f32], count: usize) -> &[[f32; N]] {
        if numbers.len() == N * count { numbers.as_chunks().0 } else { &[] }
    }
    let mut vertices: Vec<_> = mesh.positions.as_chunks().0.iter().copied().map(Vertex::at).collect();
    let (count, indices) = (vertices.len(), triangulate(mesh)?);
    vertices.iter_mut().zip(each(&mesh.texcoords, count)).for_each(|(vertex, &[u, v])| vertex.uv = [u, 1.0 - v]);
    for (vertex, &[r, g, b]) in vertices.iter_mut().zip(each(&mesh.vertex_color, count)) {
        let color = crate::effect::Color([r, g, b, 1.0].map(|channel| (channel * 255.0 + 0.5) as u8));
        vertex.color = color.to_linear().map(|channel| (channel * 65_535.0) as u16);
    }
    let normals = each(&mesh.normals, count);
    vertices.iter_mut().zip(normals).for_each(|(vertex, &normal)| vertex.normal = normal);
    if normals.is_empty() {
        Triangles::smoothed(&vertices, &indices)
    } else {
        Triangles::new(vertices, Vec::new(), indices)
    }
}

/// As Blender writes it: colours are linear, and the shininess follows from the roughness.
fn surface(material: &tobj::Material, mut image: impl FnMut(&str) -> Option<Arc<Image>>) -> Arc<Surface> {
    let image = material.diffuse_texture.as_deref().and_then(&mut image);
    let ([r, g, b], opacity) =
        (material.diffuse.unwrap_or([if image.is_some() { 1.0 } else { 0.8 }; 3]), material.dissolve.unwrap_or(1.0));
    let texture = image.map(|image| Texture { image, wrap: Default::default(), is_blocky: false });
    Arc::new(Surface {
        color: [r, g, b, opacity],
        metallic: 0.0,
        roughness: material.shininess.map_or(0.6, |shininess| 1.0 - (shininess / 1000.0).clamp(0.0, 1.0).sqrt()),
        emission: [0.0; 3],
        alpha: if opacity < 1.0 { Alpha::Blend } else { Alpha::Opaque },
        is_unlit: false,
        is_two_sided: true,
        textures: [texture, None, None, None, None],
    })
}

pub(super) fn read(text: &str, reading: &mut Reading) -> Result<Model, Error> {
    let (options, reading) = (
        tobj::LoadOptions { single_index: true, ignore_points: true, ignore_lines: true, ..Default::default() },
        RefCell::new(reading),
    );
    let beside = |name: &str| {
        let found = reading.borrow_mut().beside(name);
        found.map_err(|error| reading.borrow_mut().warn(error)).ok()
    };
    let library = |name: &std::path::Path| {
        let bytes = beside(&name.to_string_lossy()).ok_or(tobj::LoadError::OpenFileFailed)?;
        let read = tobj::load_mtl_buf(&mut glimt_doc::decode_any_size(&bytes).replace('\r', "\n").as_bytes());
        read.inspect_err(|error| reading.borrow_mut().warn(malformed(format!("its file {name:?}: {error}"))))
    };
    let (models, materials) =
        tobj::load_obj_buf(&mut text.replace('\r', "\n").as_bytes(), &options, library).map_err(malformed)?;
    let mut images = HashMap::new();
    let mut image = |name: &str| {
        images
            .entry(name.to_owned())
            .or_insert_with(|| Some(Arc::new(Image { name: name.into(), bytes: beside(name)? })))
            .clone()
    };
    let surfaces: Vec<_> = materials.unwrap_or_default().iter().map(|material| surface(material, &mut image)).collect();
    let part = |tobj::Model { mesh, .. }: &tobj::Model| {
        let surface = mesh.material_id.and_then(|index| surfaces.get(index).cloned());
        Ok(Part { triangles: Arc::new(triangles(mesh)?), surface, joint: 0, skin: None })
    };
    let parts = models.iter().filter(|model| model.mesh.indices.len() > 2).map(part).collect::<Result<_, Error>>()?;
    Model::new(vec![Joint::default()], parts, Vec::new())
}
