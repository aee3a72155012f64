//! Vectors on a grid.

use glam::{Vec3, Vec3A};
use glimt_doc::{Error, Fault};
use glimt_kernel::{Isa, Lookup, Rows};

/// The most points in a field.
const MAX_POINTS: usize = 1 << 24;

/// Vectors at the points of a regular grid, for a [`vector_field`](crate::modules::VectorField).
#[derive(Debug, PartialEq)]
pub struct VectorField {
    points: [usize; 3],
    vectors: Vec<Vec3A>,
}

impl VectorField {
    /// From the number of points along each axis, and their vectors with x changing fastest and z slowest.
    pub fn new(points: [usize; 3], vectors: &[[f32; 3]]) -> Result<Self, Error> {
        let count = points.iter().fold(1usize, |count, &side| count.saturating_mul(side));
        let (fault, message) = match () {
            () if !(1..=MAX_POINTS).contains(&count) => {
                (Fault::TooLarge, format!("a field has from 1 to {MAX_POINTS} points"))
            }
            () if count != vectors.len() => (
                Fault::WrongType,
                format!("a grid of {points:?} has {count} points, but there are {} vectors", vectors.len()),
            ),
            () if !vectors.as_flattened().iter().all(|part| part.abs() <= 1e9) => {
                (Fault::OutOfRange, "the numbers of a field must be from -1e9 to 1e9".into())
            }
            () => return Ok(Self { points, vectors: vectors.iter().map(|&vector| vector.into()).collect() }),
        };
        Err(Error::new(fault, "", message))
    }

    /// Adds the points along each axis, and then the vectors.
    pub(crate) fn flatten(&self, to: &mut Vec<glimt_spatial::FlatQuad>) {
        to.push([self.points[0] as u32, self.points[1] as u32, self.points[2] as u32, 0]);
        to.extend(self.vectors.iter().map(|&vector| glimt_spatial::flat_quad(vector.into(), 0)));
    }

    /// The vector at shares of the way across, mixed from the eight points round it.
    #[inline]
    pub fn sample(&self, shares: Vec3) -> Vec3 {
        let [nx, ny, _] = self.points;
        let [x, y, z] = [(0, 1), (1, nx), (2, nx * ny)].map(|(axis, stride)| {
            let last = self.points[axis] - 1;
            let place = if shares[axis] > 0.0 { shares[axis].min(1.0) * last as f32 } else { 0.0 };
            let below = (place as usize).min(last);
            (below * stride, (below + 1).min(last) * stride, place - below as f32)
        });
        let mix = |a: Vec3A, b: Vec3A, share: f32| (b - a) * share + a;
        let row = |start: usize| mix(self.vectors[start + x.0], self.vectors[start + x.1], x.2);
        let sheet = |start: usize| mix(row(start + y.0), row(start + y.1), y.2);
        mix(sheet(z.0), sheet(z.1), z.2).into()
    }
}

impl Lookup for VectorField {
    fn name(&self) -> &'static str {
        "sample_field"
    }

    fn run(&self, _: Isa, Rows { len, arguments, results }: Rows) {
        for row in 0..len {
            let vector = self.sample([0, 1, 2].map(|axis| f32::from_bits(arguments[axis][row])).into());
            (0..3).for_each(|axis| results[axis][row] = vector[axis].to_bits());
        }
    }
}
