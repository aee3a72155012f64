//! Wavefront OBJ.

use super::malformed;
use crate::{Error, Fault};

/// The most corners of one face.
const MOST_CORNERS: usize = 10_000;

/// The vertices, and three indices for each triangle.
pub(super) fn read(text: &str) -> Result<(Vec<[f32; 3]>, Vec<u32>), Error> {
    let options = tobj::LoadOptions { ignore_points: true, ignore_lines: true, ..Default::default() };
    let no_materials = |_: &_| Err(tobj::LoadError::OpenFileFailed);
    let text = text.replace('\r', "\n");
    let (models, _) = tobj::load_obj_buf(&mut text.as_bytes(), &options, no_materials).map_err(malformed)?;
    let (mut positions, mut indices) = (Vec::new(), Vec::new());
    let (mut earcut, mut flat, mut corners) = (earcut::Earcut::new(), Vec::new(), Vec::<u32>::new());
    for tobj::Model { mesh, .. } in models {
        let (first, own) = (positions.len() as u32, mesh.positions.as_chunks::<3>().0);
        let (mut rest, mut arities) = (&mesh.indices[..], mesh.face_arities.iter());
        while let Some(face) = rest.split_off(..arities.next().map_or(3, |&arity| arity as usize)) {
            if face.len() > MOST_CORNERS {
                return Err(Error::new(Fault::TooLarge, "", format!("a face has more than {MOST_CORNERS} corners")));
            }
            // A fan would cover the notches of a face that is not convex.
            corners.clear();
            if face.len() > 3 {
                let outline: Vec<_> = face.iter().map(|&vertex| own[vertex as usize].map(f64::from)).collect();
                if earcut::utils3d::project3d_to_2d(&outline, outline.len(), &mut flat) {
                    earcut.earcut(flat.iter().copied(), &[], &mut corners);
                }
            }
            if corners.is_empty() {
                corners.extend((2..face.len() as u32).flat_map(|last| [0, last - 1, last]));
            }
            indices.extend(corners.iter().map(|&corner| first + face[corner as usize]));
        }
        positions.extend(own);
    }
    Ok((positions, indices))
}
