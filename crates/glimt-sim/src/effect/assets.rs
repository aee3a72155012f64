//! The meshes, fields and particles that an effect names.

use std::collections::BTreeMap;
use std::sync::{Arc, Mutex, OnceLock, PoisonError};

use glimt_doc::Error;
use glimt_spatial::mesh::{Mesh, MeshError, MeshIndex, Volume};

use super::particles::ParticleTable;
use super::{Particles, VectorField};

/// A mesh keeps its index at this many scales that no effect uses any more.
const SPARE_SCALES: usize = 4;

/// What a name in an effect stands for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
pub enum AssetKind {
    /// The `file` of a mesh zone.
    Mesh,
    /// The `file` of a vector field.
    Field,
    /// The `particles` of a group.
    Particles,
}

/// An asset that an effect names and does not have.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct WantedAsset {
    /// The first field that names it.
    pub path: String,
    /// The name.
    pub name: String,
    /// What it must be.
    pub kind: AssetKind,
}

/// Meshes, fields and particles by name. Clones share them.
#[derive(Clone, Debug, Default, PartialEq)]
pub struct Assets {
    meshes: BTreeMap<String, Arc<MeshAsset>>,
    fields: BTreeMap<String, Arc<VectorField>>,
    particles: BTreeMap<String, Arc<ParticleTable>>,
}

#[derive(Debug)]
struct MeshAsset {
    mesh: Arc<Mesh>,
    scaled: Mutex<Vec<Arc<ScaledMesh>>>,
}

impl PartialEq for MeshAsset {
    fn eq(&self, other: &Self) -> bool {
        self.mesh == other.mesh
    }
}

/// A mesh at one scale, ready for queries.
#[derive(Debug)]
pub(crate) struct ScaledMesh {
    pub mesh: Arc<Mesh>,
    pub index: Arc<MeshIndex>,
    scale: [f32; 3],
    volume: OnceLock<Result<Arc<Volume>, MeshError>>,
}

impl ScaledMesh {
    pub fn volume(&self) -> Result<Arc<Volume>, MeshError> {
        self.volume.get_or_init(|| Volume::new(&self.mesh, self.index.clone()).map(Arc::new)).clone()
    }
}

impl Assets {
    /// Adds or replaces the mesh that zones with this `file` have.
    pub fn insert_mesh(&mut self, name: impl Into<String>, mesh: impl Into<Arc<Mesh>>) {
        self.meshes.insert(name.into(), Arc::new(MeshAsset { mesh: mesh.into(), scaled: Mutex::default() }));
    }

    /// Adds or replaces the field that modifiers with this `file` have.
    pub fn insert_field(&mut self, name: impl Into<String>, field: VectorField) {
        self.fields.insert(name.into(), Arc::new(field));
    }

    /// The field of a name.
    pub fn field(&self, name: &str) -> Option<&Arc<VectorField>> {
        self.fields.get(name)
    }

    /// Checks and copies the particles that groups with this `particles` start with.
    pub fn insert_particles(&mut self, name: impl Into<String>, particles: &Particles) -> Result<(), Error> {
        particles.check()?;
        self.particles.insert(name.into(), Arc::new(ParticleTable::new(particles)));
        Ok(())
    }

    /// Shares whatever `other` has under `known_as`, under a name of its own here. Returns whether there was anything.
    pub fn share(&mut self, name: &str, other: &Self, known_as: &str) -> bool {
        let (mesh, particles) = (other.meshes.get(known_as), other.particles.get(known_as));
        self.meshes.extend(mesh.map(|mesh| (name.to_owned(), mesh.clone())));
        self.particles.extend(particles.map(|particles| (name.to_owned(), particles.clone())));
        self.fields.extend(other.field(known_as).map(|field| (name.to_owned(), field.clone())));
        mesh.is_some() || particles.is_some() || other.field(known_as).is_some()
    }

    /// The mesh of a name.
    pub fn mesh(&self, name: &str) -> Option<&Arc<Mesh>> {
        self.meshes.get(name).map(|asset| &asset.mesh)
    }

    /// The particles of a name.
    pub fn particles(&self, name: &str) -> Option<Particles<'_>> {
        self.particles.get(name).map(|table| table.view())
    }

    /// The names of all of them.
    pub fn names(&self) -> impl Iterator<Item = &str> {
        self.meshes.keys().chain(self.fields.keys()).chain(self.particles.keys()).map(String::as_str)
    }

    pub(crate) fn scaled_mesh(&self, name: &str, scale: [f32; 3]) -> Option<Arc<ScaledMesh>> {
        let MeshAsset { mesh, scaled } = &**self.meshes.get(name)?;
        let mut scaled = scaled.lock().unwrap_or_else(PoisonError::into_inner);
        if let Some(known) = scaled.iter().find(|known| known.scale == scale) {
            return Some(known.clone());
        }
        if scaled.iter().filter(|known| Arc::strong_count(known) == 1).count() > SPARE_SCALES {
            scaled.retain(|known| Arc::strong_count(known) > 1);
        }
        let index = Arc::new(MeshIndex::new(mesh, scale.into()));
        scaled.push(Arc::new(ScaledMesh { mesh: mesh.clone(), index, scale, volume: OnceLock::new() }));
        scaled.last().cloned()
    }
}
