//! glTF 2, as text or binary.

mod animation;
mod materials;
mod primitives;

use std::collections::HashMap;
use std::sync::Arc;

use base64::Engine;
use glam::{Affine3A, Mat4, Quat};
use gltf::accessor::{DataType, Dimensions};
use gltf::json::validation::Checked;
use gltf::{Accessor, Document, Gltf};

use super::{MAX_ASSET_BYTES, Reading, malformed};
use crate::effect::MAX_TRIANGLES;
use crate::model::{Joint, Model, Part};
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
    // Applications' own attributes, and channels that move what is not a node, say nothing that is drawn.
    for primitive in root.meshes.iter_mut().flat_map(|mesh| &mut mesh.primitives) {
        primitive.attributes.remove(&Checked::Invalid);
    }
    for animation in &mut root.animations {
        animation.channels.retain(|channel| {
            channel.target.node.value() < root.nodes.len() && channel.target.path != Checked::Invalid
        });
    }
    Ok((Document::from_json(root).map_err(malformed)?, blob))
}

/// The bytes that a URI holds or names.
fn fetch(uri: &str, reading: &mut Reading) -> Result<Vec<u8>, Error> {
    match uri.strip_prefix("data:").and_then(|data| data.split_once(";base64,")) {
        Some((_, data)) => base64::engine::general_purpose::STANDARD.decode(data).map_err(malformed),
        None => reading.beside(&percent_encoding::percent_decode_str(uri).decode_utf8_lossy()),
    }
}

/// Those of a file.
struct Buffers(Vec<Vec<u8>>);

impl Buffers {
    fn read(document: &Document, mut blob: Option<Vec<u8>>, reading: &mut Reading) -> Result<Self, Error> {
        let read = |buffer: gltf::Buffer| match buffer.source() {
            gltf::buffer::Source::Bin => blob.take().ok_or_else(|| malformed("a buffer has no data")),
            gltf::buffer::Source::Uri(uri) => fetch(uri, reading),
        };
        document.buffers().map(read).collect::<Result<_, _>>().map(Self)
    }

    fn getter<'a>(&'a self) -> impl Fn(gltf::Buffer) -> Option<&'a [u8]> + Clone {
        |buffer| self.0.get(buffer.index()).map(Vec::as_slice)
    }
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
    if is_sound { Ok(()) } else { Err(malformed(format!("accessor {} does not suit its use", accessor.index()))) }
}

/// All the values of an accessor that has been checked.
fn whole<T>(accessor: &Accessor, values: Option<impl Iterator<Item = T>>) -> Result<Vec<T>, Error> {
    let values = values.map(|values| values.take(accessor.count()).collect::<Vec<_>>());
    let short = || malformed(format!("accessor {} runs past the end of its buffer", accessor.index()));
    values.filter(|values| values.len() == accessor.count()).ok_or_else(short)
}

/// Every node with each after its parent, and the joint of each node.
fn joints(document: &Document) -> Result<(Vec<Joint>, Vec<usize>), Error> {
    let mut is_child = vec![false; document.nodes().len()];
    if let Some(node) = document
        .nodes()
        .flat_map(|node| node.children())
        .find(|child| std::mem::replace(&mut is_child[child.index()], true))
    {
        return Err(malformed(format!("node {} is in the scene more than once", node.index())));
    }
    let mut waiting: Vec<_> =
        document.nodes().filter(|node| !is_child[node.index()]).map(|node| (node, None)).collect();
    let (mut joints, mut places) = (Vec::new(), vec![usize::MAX; is_child.len()]);
    while let Some((node, parent)) = waiting.pop() {
        let (scale, rotation, position) = match node.transform() {
            gltf::scene::Transform::Matrix { matrix } => Some(Mat4::from_cols_array_2d(&matrix))
                .filter(|matrix| matrix.determinant() != 0.0)
                .map_or_else(Default::default, |matrix| matrix.to_scale_rotation_translation()),
            gltf::scene::Transform::Decomposed { translation, rotation, scale } => {
                (scale.into(), Quat::from_array(rotation), translation.into())
            }
        };
        places[node.index()] = joints.len();
        waiting.extend(node.children().map(|child| (child, Some(joints.len()))));
        joints.push(Joint { parent, position, rotation, scale });
    }
    match places.iter().position(|&place| place == usize::MAX) {
        Some(node) => Err(malformed(format!("node {node} is in the scene more than once"))),
        None => Ok((joints, places)),
    }
}

fn bones(skin: &gltf::Skin, buffers: &Buffers, places: &[usize]) -> Result<Arc<[(usize, Affine3A)]>, Error> {
    let read = |accessor| {
        check(&accessor, Dimensions::Mat4, &[DataType::F32])?;
        whole(&accessor, skin.reader(buffers.getter()).read_inverse_bind_matrices())
    };
    let matrices = skin.inverse_bind_matrices().map(read).transpose()?.unwrap_or_default();
    let inverse = |bone: usize| {
        matrices.get(bone).map_or(Affine3A::IDENTITY, |matrix| Affine3A::from_mat4(Mat4::from_cols_array_2d(matrix)))
    };
    Ok(skin.joints().enumerate().map(|(bone, node)| (places[node.index()], inverse(bone))).collect())
}

/// The default scene, with its materials and animations.
pub(super) fn read(bytes: &[u8], reading: &mut Reading) -> Result<Model, Error> {
    let (document, blob) = parse(bytes)?;
    let (buffers, (mut joints, places)) = (Buffers::read(&document, blob, reading)?, joints(&document)?);
    let surfaces = materials::read(&document, &buffers, reading);
    let skins = document.skins().map(|skin| bones(&skin, &buffers, &places)).collect::<Result<Vec<_>, _>>()?;

    let mut uses = Vec::new();
    match document.default_scene().or_else(|| document.scenes().next()) {
        None => {
            uses.extend(document.meshes().map(|mesh| (mesh, joints.len(), None)));
            joints.push(Joint::default());
        }
        Some(scene) => {
            let (mut waiting, mut seen): (Vec<_>, _) = (scene.nodes().collect(), vec![false; places.len()]);
            while let Some(node) = waiting.pop() {
                if std::mem::replace(&mut seen[node.index()], true) {
                    return Err(malformed(format!("node {} is in the scene more than once", node.index())));
                }
                uses.extend(
                    node.mesh()
                        .map(|mesh| (mesh, places[node.index()], node.skin().map(|skin| skins[skin.index()].clone()))),
                );
                waiting.extend(node.children());
            }
        }
    }
    let (mut parts, mut known, mut size) = (Vec::new(), HashMap::new(), 0);
    for (mesh, joint, skin) in uses {
        for primitive in mesh.primitives() {
            let key = (mesh.index(), primitive.index());
            let triangles = known.remove(&key).map_or_else(|| primitives::read(&primitive, &buffers, reading), Ok)?;
            known.insert(key, triangles.clone());
            let Some(triangles) = triangles else { continue };
            size += triangles.indices().len().max(triangles.vertices().len());
            if size > 3 * MAX_TRIANGLES {
                return Err(too_large());
            }
            let (surface, skin) = (
                primitive.material().index().map(|index| surfaces[index].clone()),
                skin.clone().filter(|_| !triangles.weights().is_empty()),
            );
            parts.push(Part { triangles, surface, joint, skin });
        }
    }
    Model::new(joints, parts, animation::read(&document, &buffers, &places)?)
}
