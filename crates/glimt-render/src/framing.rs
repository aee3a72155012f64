//! Finds a camera that shows an effect well.

use glam::{DVec3, Vec3};
use glimt_sim::DrawData;

use crate::{Camera, Drawable};

/// Enough for steady percentiles.
const SAMPLES_PER_GROUP: usize = 400;

/// This share of the sprites may fall outside the picture, so that strays do not shrink the rest.
const STRAYS: f32 = 0.004;

const MARGIN: f32 = 1.15;

/// Collects where sprites and solids have been, and frames them.
#[derive(Debug, Default)]
pub struct Framing {
    data: DrawData,
    /// Along the default camera's axes, with the radius.
    samples: Vec<(Vec3, f32)>,
    /// Where those of the last moment start. An effect that grows must fit then too.
    latest: usize,
    /// Samples of the corners of the boxes round solids, none of which may be cut off.
    corners: Vec<(Vec3, f32)>,
}

/// The value that all but the strays are at or below.
fn high(values: impl Iterator<Item = f32>) -> f32 {
    let mut values: Vec<_> = values.collect();
    let Some(rank) = values.len().checked_sub(1 + (values.len() as f32 * STRAYS) as usize) else { return f32::MIN };
    *values.select_nth_unstable_by(rank, f32::total_cmp).1
}

impl Framing {
    /// Notes what a world or a scene has now. Returns how much there is to see, for comparing moments.
    pub fn observe(&mut self, subject: &mut impl Drawable) -> f32 {
        let axes = Camera::default().axes();
        subject.draw(DVec3::ZERO, axes[2], &mut self.data);
        let mut lines = Vec::new();
        subject.add_lines(&mut lines);
        let ends =
            lines.iter().flat_map(|line| line.ends).map(|end| [end; 2]).reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]);
        let corners = ends.into_iter().flat_map(crate::lines::corners_of);
        self.corners.extend(corners.map(|corner| (axes.map(|axis| axis.dot(corner.as_vec3())).into(), 0.0)));
        let world = subject.host_world();
        for solid in self.data.solids() {
            let corners = solid
                .shape
                .bounds()
                .map(|corners| corners.map(DVec3::from))
                .into_iter()
                .flat_map(crate::lines::corners_of);
            let placed = corners.map(|corner| solid.transform.transform_point3(corner.as_vec3()));
            self.corners.extend(placed.map(|corner| (axes.map(|axis| axis.dot(corner)).into(), 0.0)));
        }
        let mut visible = 0.0;
        self.latest = self.samples.len();
        for sprites in self.data.groups() {
            let size =
                world.effect(sprites.effect()).map_or([1.0; 2], |effect| effect.groups[sprites.group()].renderer.size);
            let stride = sprites.len().div_ceil(SAMPLES_PER_GROUP).max(1);
            for sprite in (0..sprites.len()).step_by(stride).map(|index| sprites.get(index)) {
                let radius = sprite.radius.abs() * size[0].abs().max(size[1].abs());
                if radius > 0.0 && sprite.color[3] > 0.02 && sprite.position.is_finite() {
                    self.samples.push((axes.map(|axis| axis.dot(sprite.position)).into(), radius));
                    visible += sprite.color[3] * stride as f32;
                }
            }
        }
        visible
    }

    /// A camera that fills a picture of this size with what was noted.
    pub fn camera(&self, size: [u32; 2]) -> Camera {
        let camera = Camera::default();
        if self.samples.is_empty() && self.corners.is_empty() {
            return camera;
        }
        // The sides of the view are planes. Each is pushed in until it touches the sprites, and where two
        // opposite ones then meet is where the eye must be on that axis.
        let fit = |axis: usize, slope: f32| {
            let [plus, minus] = [1.0, -1.0].map(|side| {
                let reach = |(at, radius): &(Vec3, f32)| side * at[axis] + radius - slope * at.z;
                let sprites = [0, self.latest].map(|first| high(self.samples[first..].iter().map(reach)));
                self.corners.iter().map(reach).chain(sprites).fold(f32::MIN, f32::max)
            });
            ((plus - minus) / 2.0, -(plus + minus) / (2.0 * slope))
        };
        let [across, upward] = camera.half_view(size).map(|half| half / MARGIN);
        let ((x, depth_for_x), (y, depth_for_y)) = (fit(0, across), fit(1, upward));
        let eye_depth = depth_for_x.min(depth_for_y);
        let all = self.samples.iter().chain(&self.corners);
        let middle = all.clone().map(|(at, _)| f64::from(at.z)).sum::<f64>() / all.count() as f64;

        let [right, up, ahead] = camera.axes().map(Vec3::as_dvec3);
        let centre = right * f64::from(x) + up * f64::from(y);
        let distance = (middle - f64::from(eye_depth)).max(1e-6);
        Camera { eye: centre + ahead * (middle - distance), target: centre + ahead * middle, ..camera }
    }
}
