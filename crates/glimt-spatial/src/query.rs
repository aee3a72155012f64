//! Questions about spheres: which are near a point, and which a ray meets.

use glam::Vec3;
use glimt_kernel::{Isa, with_simd};

use crate::columns::Columns;
use crate::octree::Octree;
use crate::quad::{first_lanes, floats, set_bits, splat_vector};
use crate::walk::{Beam, Stack};
use crate::{Records, Team};

/// Spheres in an octree. Queries name them by their index in the records.
#[derive(Debug, Default)]
pub struct SphereIndex {
    pub(crate) tree: Octree,
    pub(crate) columns: Columns,
}

impl SphereIndex {
    /// Takes in spheres whose fourth word is the radius.
    pub fn build(&mut self, team: Team, spheres: &Records) {
        self.tree.sort(spheres.len(), &|index| spheres.row(index)[0].vector());
        self.columns.fill(team, spheres, &self.tree.order);
        let view = self.columns.view();
        self.tree.fit(|place| {
            let (centre, radius) = view.get(place);
            [centre - radius, centre + radius]
        });
    }

    /// Gives `visit` each sphere whose centre is within `radius` of a point, and the square of that distance.
    pub fn within(&self, isa: Isa, point: Vec3, radius: f32, mut visit: impl FnMut(u32, f32)) {
        self.search(isa, point, radius * radius.abs(), &mut |index, square| {
            visit(index, square);
            radius * radius
        });
    }

    /// Fills `found` with the `count` nearest centres, from the nearest. `make` gets the index and the squared distance
    /// of each, and `square_of` gives the latter back.
    pub fn nearest<T>(
        &self,
        isa: Isa,
        (point, count): (Vec3, usize),
        found: &mut Vec<T>,
        (make, square_of): (impl Fn(u32, f32) -> T, impl Fn(&T) -> f32),
    ) {
        let keep_nearest = |found: &mut Vec<T>| {
            found.sort_unstable_by_key(|item| square_of(item).to_bits());
            found.truncate(count);
        };
        let mut limit = if count == 0 { -1.0 } else { f32::INFINITY };
        found.clear();
        self.search(isa, point, limit, &mut |index, square| {
            found.push(make(index, square));
            // Sorting only each time that the list has doubled keeps a large count quick.
            if found.len() >= if limit.is_finite() { 2 * count } else { count } {
                keep_nearest(found);
                // Among many at one distance, any will do.
                limit = square_of(&found[count - 1]).next_down();
            }
            limit
        });
        keep_nearest(found);
    }

    /// `visit` returns the greatest squared distance that is still wanted.
    fn search(&self, isa: Isa, point: Vec3, mut limit: f32, visit: &mut dyn FnMut(u32, f32) -> f32) {
        with_simd!(isa, simd => {
            let (view, point) = (self.columns.view(), splat_vector(simd, point));
            Stack::default().walk_nearest(
                simd,
                (&self.tree.nodes, limit),
                #[inline(always)]
                |node| node.distances_squared(simd, point),
                #[inline(always)]
                |node, cell| {
                    let first = node.first[cell] as usize;
                    let offset = view.eight(simd, first).0 - point;
                    let squares = offset.dot(offset);
                    for lane in set_bits(squares.le(limit).0.bits() & first_lanes::<8>(node.count[cell])) {
                        limit = visit(self.tree.order[first + lane], floats(squares)[lane]);
                    }
                    limit
                },
            );
        });
    }

    /// The first sphere that a ray along a unit vector meets within `length`, and how far along. One that it starts
    /// in is met at once.
    pub fn ray(&self, isa: Isa, start: Vec3, direction: Vec3, length: f32) -> Option<(u32, f32)> {
        let (mut first_hit, mut limit) = (None, length);
        with_simd!(isa, simd => {
            let (view, beam) = (self.columns.view(), Beam::new(simd, start, direction, 0.0));
            let (start, direction) = (splat_vector(simd, start), splat_vector(simd, direction));
            Stack::default().walk_nearest(
                simd,
                (&self.tree.nodes, limit),
                #[inline(always)]
                |node| beam.entries(simd, node),
                #[inline(always)]
                |node, cell| {
                    let first = node.first[cell] as usize;
                    let (centres, radius) = view.eight(simd, first);
                    let offset = centres - start;
                    let along = offset.dot(direction);
                    let across = offset - direction * along;
                    let half_chord = (radius * radius - across.dot(across)).sqrt();
                    let met = (along + half_chord).ge(0.0).0.bits() & first_lanes::<8>(node.count[cell]);
                    let distances = floats((along - half_chord).max(0.0));
                    for lane in set_bits(met) {
                        if distances[lane] <= limit {
                            (first_hit, limit) = (Some(self.tree.order[first + lane]), distances[lane]);
                        }
                    }
                    limit
                },
            );
        });
        first_hit.map(|index| (index, limit))
    }
}
