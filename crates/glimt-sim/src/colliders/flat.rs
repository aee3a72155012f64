//! The colliders for a GPU. A double is two floats, of which the second is what the first leaves over.

use glam::DVec3;
use glimt_spatial::{FlatQuad, flat_quad};

use super::view::{Layer, Placed, SharedView};
use crate::backend::Packed;

fn wide(point: DVec3, words: [u32; 2]) -> [FlatQuad; 2] {
    let high = point.as_vec3();
    [flat_quad(high, words[0]), flat_quad((point - high.as_dvec3()).as_vec3(), words[1])]
}

impl Placed {
    fn mesh(&self, packed: &mut Packed) -> u32 {
        packed.leaf(&self.body.baked, |to| self.body.baked.index.flatten(to))
    }

    /// Its origin and axes at the start and at the end of the step. The spare words have the rest.
    fn pack(&self, packed: &mut Packed) {
        let kind = if self.body.is_plane() { 1 } else { 2 * u32::from(self.body.is_ball()) };
        let numbers = [self.scale, self.extent, self.body.restitution, self.body.friction].map(f32::to_bits);
        let spare = [[kind, self.mesh(packed), self.moves.into(), 0], numbers];
        for (stance, [a, b, c, d]) in self.stances.iter().zip(spare) {
            packed.quads.extend(wide(stance.origin, [a, b]));
            let axes = [(stance.axes.x_axis, c), (stance.axes.y_axis, d), (stance.axes.z_axis, 0)];
            packed.quads.extend(axes.map(|(axis, word)| flat_quad(axis, word)));
        }
    }
}

impl Layer {
    fn pack_meshes(&self, packed: &mut Packed) {
        self.planes.iter().chain(&self.bounded).for_each(|placed| _ = placed.mesh(packed));
    }

    /// Its anchor with the counts of the planes and of all, then those, and then the tree of the rest.
    fn pack(&self, packed: &mut Packed) -> usize {
        self.pack_meshes(packed);
        let (place, planes) = (packed.quads.len(), self.planes.len());
        packed.quads.extend(wide(self.anchor, [planes as u32, (planes + self.bounded.len()) as u32]));
        self.planes.iter().chain(&self.bounded).for_each(|placed| placed.pack(packed));
        self.index.flatten(&mut packed.quads);
        place
    }
}

impl SharedView {
    /// Packs what later steps can use too, and returns the place of the layer at rest.
    pub fn pack_lasting(&self, packed: &mut Packed) -> u32 {
        let view = self.read();
        view.moving.pack_meshes(packed);
        packed.place(&view.resting, |packed| view.resting.pack(packed))
    }

    /// Returns the place of a quad with those of the two layers, after which come the rows' origins.
    pub fn pack_step(&self, packed: &mut Packed, resting: u32) -> u32 {
        let view = self.read();
        let (moving, place) = (view.moving.pack(packed) as u32, packed.quads.len());
        packed.quads.push([resting, moving, 0, 0]);
        packed.quads.extend(view.origins.iter().flat_map(|&origin| wide(origin, [0; 2])));
        place as u32
    }
}
