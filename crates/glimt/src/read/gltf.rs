//! glTF 2, as text or binary.

use std::path::Path;

use base64::Engine;
use glam::{DMat4, DVec3, Mat4};
use gltf::accessor::{DataType, Dimensions};
use gltf::mesh::Mode;
use gltf::{Accessor, Document, Gltf, Primitive, Semantic};

use super::{MAX_ASSET_BYTES, asset_bytes, beside, malformed};
use crate::effect::MAX_TRIANGLES;
use crate::{Error, Fault};

/// Extensions that change how triangles are stored or placed. The rest are about looks.
const GEOMETRY_EXTENSIONS: [&str; 5] = [
    "KHR_draco_mesh_compression",
    "KHR_mesh_quantization",
    "EXT_meshopt_compression",
    "KHR_meshopt_compression",
    "EXT_mesh_gpu_instancing",
];

fn too_large() -> Error {
    Error::new(
        Fault::TooLarge,
        "",
        format!("the model has more than {MAX_TRIANGLES} triangles, or vertices for as many"),
    )
}

fn parse(bytes: &[u8]) -> Result<(Document, Option<Vec<u8>>), Error> {
    let text = (!bytes.starts_with(b"glTF")).then(|| glimt_doc::decode_any_size(bytes));
    let Gltf { document, blob } =
        Gltf::from_slice_without_validation(text.as_ref().map_or(bytes, |text| text.as_bytes())).map_err(malformed)?;
    let mut root = document.into_json();
    if let Some(name) = root.extensions_required.drain(..).find(|name| GEOMETRY_EXTENSIONS.contains(&name.as_str())) {
        return Err(Error::new(Fault::Unsupported, "", format!("the model needs {name}; export it without that")));
    }
    // The library's own check takes these for granted.
    let mut accessors =
        root.meshes.iter().flat_map(|mesh| &mesh.primitives).flat_map(|primitive| primitive.attributes.values());
    if accessors.any(|accessor| accessor.value() >= root.accessors.len()) {
        return Err(malformed("a mesh names an accessor that the file does not have"));
    }
    root.textures.clear();
    root.materials.clear();
    root.meshes.iter_mut().flat_map(|mesh| &mut mesh.primitives).for_each(|primitive| primitive.material = None);
    Ok((Document::from_json(root).map_err(malformed)?, blob))
}

fn buffers(document: &Document, mut blob: Option<Vec<u8>>, folder: &Path) -> Result<Vec<Vec<u8>>, Error> {
    let mut total = 0;
    let read = |buffer: gltf::Buffer| {
        let bytes = match buffer.source() {
            gltf::buffer::Source::Bin => blob.take().ok_or_else(|| malformed("a buffer has no data"))?,
            gltf::buffer::Source::Uri(uri) => {
                match uri.strip_prefix("data:").and_then(|data| data.split_once(";base64,")) {
                    Some((_, data)) => base64::engine::general_purpose::STANDARD.decode(data).map_err(malformed)?,
                    None => {
                        let name = percent_encoding::percent_decode_str(uri).decode_utf8_lossy();
                        let named = |error: Error| Error {
                            message: format!("its buffer {name:.200?}: {}", error.message),
                            ..error
                        };
                        asset_bytes(&beside(folder, &name)).map_err(named)?
                    }
                }
            }
        };
        total += bytes.len();
        let message = || format!("its buffers are larger than {} MiB", MAX_ASSET_BYTES >> 20);
        if total > MAX_ASSET_BYTES { Err(Error::new(Fault::TooLarge, "", message())) } else { Ok(bytes) }
    };
    document.buffers().map(read).collect()
}

/// Refuses what the library would misread or stop at.
fn check(accessor: &Accessor, dimensions: Dimensions, types: &[DataType]) -> Result<(), Error> {
    let sparse = accessor.sparse();
    let counts = [Some(accessor.count()), sparse.as_ref().map(|sparse| sparse.count())];
    let offsets = sparse
        .iter()
        .flat_map(|sparse| [sparse.indices().offset(), sparse.values().offset()])
        .chain([accessor.offset()]);
    let views =
        sparse.iter().flat_map(|sparse| [sparse.indices().view(), sparse.values().view()]).chain(accessor.view());
    let is_sound = accessor.dimensions() == dimensions
        && types.contains(&accessor.data_type())
        && !counts.contains(&Some(0))
        && offsets
            .chain(views.clone().flat_map(|view| [view.offset(), view.length()]))
            .all(|bytes| bytes <= MAX_ASSET_BYTES)
        && { views }.all(|view| view.stride().is_none_or(|stride| stride >= accessor.size()));
    if counts.into_iter().flatten().any(|count| count > 3 * MAX_TRIANGLES) {
        return Err(too_large());
    }
    if is_sound { Ok(()) } else { Err(malformed(format!("accessor {} does not suit a mesh", accessor.index()))) }
}

#[derive(Default)]
struct Triangles {
    positions: Vec<[f32; 3]>,
    indices: Vec<u32>,
}

impl Triangles {
    fn add(&mut self, primitive: &Primitive, buffers: &[Vec<u8>], transform: DMat4) -> Result<(), Error> {
        let is_surface = matches!(primitive.mode(), Mode::Triangles | Mode::TriangleStrip | Mode::TriangleFan);
        let Some(vertices) = primitive.get(&Semantic::Positions).filter(|_| is_surface) else { return Ok(()) };
        check(&vertices, Dimensions::Vec3, &[DataType::F32])?;
        let short =
            |accessor: &Accessor| malformed(format!("accessor {} runs past the end of its buffer", accessor.index()));
        let reader = primitive.reader(|buffer| buffers.get(buffer.index()).map(Vec::as_slice));
        let corners: Vec<_> = match primitive.indices() {
            Some(indices) => {
                check(&indices, Dimensions::Scalar, &[DataType::U8, DataType::U16, DataType::U32])?;
                reader.read_indices().ok_or_else(|| short(&indices))?.into_u32().take(indices.count()).collect()
            }
            None => (0..vertices.count() as u32).collect(),
        };
        if corners.iter().any(|&corner| corner as usize >= vertices.count()) {
            return Err(malformed("a triangle uses a vertex that its mesh does not have"));
        }
        let triangle = |index: usize| match primitive.mode() {
            Mode::TriangleStrip => [index, index + 1 + index % 2, index + 2 - index % 2],
            Mode::TriangleFan => [index + 1, index + 2, 0],
            _ => [3 * index, 3 * index + 1, 3 * index + 2],
        };
        let count =
            if primitive.mode() == Mode::Triangles { corners.len() / 3 } else { corners.len().saturating_sub(2) };
        if (self.indices.len() + 3 * count).max(self.positions.len() + vertices.count()) > 3 * MAX_TRIANGLES {
            return Err(too_large());
        }
        let (first, is_mirrored) = (self.positions.len() as u32, transform.determinant() < 0.0);
        for [a, b, c] in (0..count).map(triangle) {
            self.indices.extend(if is_mirrored { [a, c, b] } else { [a, b, c] }.map(|corner| first + corners[corner]));
        }
        let placed =
            |position: [f32; 3]| transform.transform_point3(DVec3::from(position.map(f64::from))).as_vec3().to_array();
        self.positions
            .extend(reader.read_positions().ok_or_else(|| short(&vertices))?.take(vertices.count()).map(placed));
        Ok(())
    }
}

/// The vertices of the default scene, and three indices for each triangle. Skins and morphs are left at rest.
pub(super) fn read(bytes: &[u8], folder: &Path) -> Result<(Vec<[f32; 3]>, Vec<u32>), Error> {
    let (document, blob) = parse(bytes)?;
    let (buffers, mut triangles) = (buffers(&document, blob, folder)?, Triangles::default());
    let mut add = |mesh: gltf::Mesh, transform| {
        mesh.primitives().try_for_each(|primitive| triangles.add(&primitive, &buffers, transform))
    };
    match document.default_scene().or_else(|| document.scenes().next()) {
        None => document.meshes().try_for_each(|mesh| add(mesh, DMat4::IDENTITY))?,
        Some(scene) => {
            let (mut waiting, mut seen): (Vec<_>, _) =
                (scene.nodes().map(|node| (node, DMat4::IDENTITY)).collect(), vec![false; document.nodes().len()]);
            while let Some((node, outer)) = waiting.pop() {
                if std::mem::replace(&mut seen[node.index()], true) {
                    return Err(malformed(format!("node {} is in the scene more than once", node.index())));
                }
                let transform = outer * Mat4::from_cols_array_2d(&node.transform().matrix()).as_dmat4();
                // The place of a skinned mesh comes from its joints, not from its node.
                let place = if node.skin().is_some() { DMat4::IDENTITY } else { transform };
                node.mesh().map_or(Ok(()), |mesh| add(mesh, place))?;
                waiting.extend(node.children().map(|child| (child, transform)));
            }
        }
    }
    Ok((triangles.positions, triangles.indices))
}
