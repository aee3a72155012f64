//! What lookups search, as quads for a GPU's buffer. Places count quads.

use std::any::Any;
use std::collections::HashMap;
use std::sync::Arc;

use glimt_kernel::Lookup;
use glimt_kernel::wgsl::Shader;
use glimt_spatial::FlatQuad;

use crate::colliders::SharedView;
use crate::effect::VectorField;
use crate::zones::mesh_lookups::{MeshLookup, Question};
use crate::zones::sweep::ball_span;
use crate::zones::{SKIN, TOLERANCE};

/// What colliders have left behind is dropped when it is more than what they use, and more than this.
const LEAST_WASTE: usize = 1 << 16;

/// The meshes, fields and colliders of one effect.
#[derive(Default)]
pub struct Packed {
    /// All of them.
    pub quads: Vec<FlatQuad>,
    /// How many the device has. This lowers it when any of those change.
    pub sent: usize,
    /// By address. Each is held, so that no other gets that.
    known: HashMap<usize, (u32, Arc<dyn Any + Send + Sync>)>,
    colliders: Option<SharedView>,
    /// Where those of the lookups end, where the colliders' ended when they were last packed afresh, and where they end now.
    ends: [usize; 3],
}

impl Packed {
    pub(crate) fn new(colliders: Option<SharedView>) -> Self {
        Self { colliders, ..Self::default() }
    }

    /// The place of something, which `add` packs if it is new. That returns its place.
    pub(crate) fn place<T: Any + Send + Sync>(&mut self, of: &Arc<T>, add: impl FnOnce(&mut Self) -> usize) -> u32 {
        let address = Arc::as_ptr(of).addr();
        if !self.known.contains_key(&address) {
            let place = add(self) as u32;
            self.known.insert(address, (place, of.clone()));
        }
        self.known[&address].0
    }

    /// The same where `add` only appends.
    pub(crate) fn leaf<T: Any + Send + Sync>(&mut self, of: &Arc<T>, add: impl FnOnce(&mut Vec<FlatQuad>)) -> u32 {
        self.place(of, |packed| {
            let place = packed.quads.len();
            add(&mut packed.quads);
            place
        })
    }

    /// The place of what a lookup searches, and for a mesh its solid [faces](glimt_spatial::mesh::Faces). All must be asked for before
    /// the first [`Self::colliders`].
    pub fn lookup(&mut self, lookup: &Arc<dyn Lookup>) -> [u32; 2] {
        let lookup: Arc<dyn Any + Send + Sync> = lookup.clone();
        let found = if let Some(MeshLookup { mesh, question }) = lookup.downcast_ref() {
            let place = self.leaf(&mesh.index, |to| mesh.index.flatten(to));
            match question {
                Question::Sweep(faces) | Question::Walls(faces) => [place, *faces as u32],
                Question::InVolume(volume) | Question::Contains(volume) => {
                    [self.leaf(volume, |to| volume.flatten(place, to)), 0]
                }
                Question::Nearest | Question::OnSurface => [place, 0],
            }
        } else {
            [lookup.downcast::<VectorField>().map_or(0, |field| self.leaf(&field, |to| field.flatten(to))), 0]
        };
        self.ends = [self.quads.len(); 3];
        found
    }

    /// Packs the colliders as the effect now sees them, if it looks, and returns their place.
    pub fn colliders(&mut self) -> Option<u32> {
        let (view, [fixed, fresh, lasting]) = (self.colliders.clone()?, self.ends);
        let end = if lasting - fixed > 2 * (fresh - fixed) + LEAST_WASTE { fixed } else { lasting };
        if end < lasting {
            self.known.retain(|_, known| (known.0 as usize) < end);
        }
        self.quads.truncate(end);
        self.sent = self.sent.min(end);
        let resting = view.pack_lasting(self);
        self.ends = [fixed, if end == fixed { self.quads.len() } else { fresh }, self.quads.len()];
        Some(view.pack_step(self, resting))
    }
}

/// Adds what a GPU's lookups share with the processor's.
pub fn print_lookup_formulas(shader: &mut Shader) {
    glimt_spatial::mesh::print_triangle(shader);
    shader.constant("SKIN", SKIN);
    shader.constant("TOLERANCE", TOLERANCE);
    shader.formula(
        ("meet_ball", "start: vec3f, travel: vec3f, radius: f32", "meets: bool, time: f32"),
        |(start, travel, radius)| {
            let span = ball_span(start, travel, radius);
            (span.is_ahead(), span.enter.max(0.0))
        },
    );
}
