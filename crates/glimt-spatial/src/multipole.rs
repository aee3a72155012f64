//! The pull of a point mass, and of a cloud of them as far as its quadrupole. The gravitational constant is 1.

use glam::DVec3;
use glimt_kernel::{Float, Vec3, Word};

#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Moments {
    pub mass: f64,
    pub centre: DVec3,
    /// No mass is farther from the centre.
    pub reach: f64,
    /// The sums of each mass times xx, yy and zz from the centre, and times xy, yz and zx.
    squares: DVec3,
    products: DVec3,
}

/// A cloud's second moments, as [`pull_of_cloud`] takes them.
pub(crate) type Spread<T = f32> = [T; 7];

impl Moments {
    pub fn point(centre: DVec3, mass: f64) -> Self {
        Self { mass, centre, ..Self::default() }
    }

    pub fn of(parts: impl Iterator<Item = Self> + Clone) -> Self {
        let mass: f64 = parts.clone().map(|part| part.mass).sum();
        // From the first, so that the centre of a single point is that very point.
        let origin = parts.clone().find(|part| part.mass > 0.0).unwrap_or_default().centre;
        let centre =
            origin + parts.clone().map(|part| (part.centre - origin) * part.mass).sum::<DVec3>() / mass.max(1e-300);
        parts.filter(|part| part.mass > 0.0).fold(Self::point(centre, mass), |sum, part| {
            let offset = part.centre - centre;
            let moment = offset * part.mass;
            Self {
                reach: sum.reach.max(offset.length() + part.reach),
                squares: sum.squares + part.squares + moment * offset,
                products: sum.products + part.products + moment * DVec3::new(offset.y, offset.z, offset.x),
                ..sum
            }
        })
    }

    /// The sum of each mass times its squared distance from the centre.
    pub fn inertia(&self) -> f64 {
        self.squares.element_sum()
    }

    pub fn spread(&self) -> Spread {
        let ([xx, yy, zz], [xy, yz, zx]) = (self.squares.to_array(), self.products.to_array());
        [xx, yy, zz, xy, yz, zx, 0.5 * self.inertia()].map(|moment| (3.0 * moment) as f32)
    }
}

#[inline(always)]
fn softened_square<W: Word>(offset: Vec3<W>, softening_squared: Float<W>) -> Float<W> {
    (offset.x * offset.x + softening_squared) + (offset.y * offset.y + offset.z * offset.z)
}

#[inline(always)]
pub(crate) fn pull<W: Word>(offset: Vec3<W>, mass: Float<W>, softening_squared: Float<W>) -> Vec3<W> {
    let square = softened_square(offset, softening_squared);
    offset * (mass / (square * square.sqrt()))
}

/// Taylor's series of [`pull`] about the centre of mass, to the second order.
#[inline(always)]
pub(crate) fn pull_of_cloud<W: Word>(
    offset: Vec3<W>,
    (mass, [xx, yy, zz, xy, yz, zx, half_trace]): (Float<W>, Spread<Float<W>>),
    softening_squared: Float<W>,
) -> Vec3<W> {
    let per_square = 1.0 / softened_square(offset, softening_squared);
    let way = offset * per_square;
    let bent =
        Vec3::new(way.dot(Vec3::new(xx, xy, zx)), way.dot(Vec3::new(xy, yy, yz)), way.dot(Vec3::new(zx, yz, zz)));
    (offset * ((mass - half_trace * per_square) + way.dot(bent) * 2.5) - bent) * (per_square * per_square.sqrt())
}

/// Adds both to a shader, with the numbers that say when a cell is taken whole.
pub fn print_pulls(shader: &mut glimt_kernel::wgsl::Shader) {
    shader.constant("BOUND_PER_CELL", crate::gravity::BOUND_PER_CELL);
    shader.constant("LEAST_NET_SHARE", crate::gravity::LEAST_NET_SHARE);
    shader.constant("FEW", crate::gravity::FEW as f32);
    shader.formula(("pull", "offset: vec3f, mass: f32, softening_squared: f32", "pull: vec3f"), |(a, b, c)| {
        pull(a, b, c)
    });
    shader.formula(
        (
            "pull_of_cloud",
            "offset: vec3f, mass: f32, squares: vec3f, products: vec3f, softening_squared: f32",
            "pull: vec3f",
        ),
        |(offset, mass, squares, products, softening_squared): (_, _, Vec3, Vec3, _)| {
            let spread = [squares.x, squares.y, squares.z, products.x, products.y, products.z, squares.sum() * 0.5];
            pull_of_cloud(offset, (mass, spread), softening_squared)
        },
    );
}
