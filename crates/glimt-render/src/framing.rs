//! Finds a camera that shows something well.

use glam::{DAffine3, DVec3, Vec3};
use glimt_scene::{DrawnLayer, DrawnMesh};
use glimt_sim::DrawData;
use glimt_sim::effect::Form;

use crate::lines::corners_of;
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
    /// The box round the layers, and whether any has a page.
    layers: Option<([DVec3; 2], bool)>,
    /// There is more to it than layers that face along z.
    has_depth: bool,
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
        let axes = Camera::default().axes().map(|axis| axis.as_vec3());
        let drawing = subject.draw(DVec3::ZERO, axes[2], &mut self.data);
        let placed = |bounds: [DVec3; 2], by: DAffine3| corners_of(bounds).map(|corner| by.transform_point3(corner));
        let mut corners = Vec::new();
        for solid in self.data.solids() {
            let transform = DAffine3::from_cols_array(&solid.transform.to_cols_array().map(f64::from));
            corners.extend(solid.shape.bounds().map(|bounds| placed(bounds.map(DVec3::from), transform)));
        }
        for DrawnMesh { shape, model, transform, .. } in &drawing.meshes {
            let parts = model.iter().flat_map(|(model, pose)| model.parts().iter().map(|part| part.bounds(pose)));
            let boxes = parts.chain(shape.bounds().filter(|_| model.is_none()));
            corners.extend(boxes.map(|bounds| placed(bounds.map(DVec3::from), *transform)));
        }
        self.has_depth |= !corners.is_empty() || self.data.groups().iter().any(|sprites| !sprites.is_empty());
        for &DrawnLayer { layer, transform } in &drawing.layers {
            let Some(bounds) = layer.page.or_else(|| layer.bounds()) else { continue };
            corners.push(placed(bounds.map(|corner| corner.extend(0.0)), transform));
            self.has_depth |= transform.matrix3.x_axis.z.abs() + transform.matrix3.y_axis.z.abs() > 1e-9;
            for &corner in &corners[corners.len() - 1] {
                let ([low, high], has_page) = self.layers.unwrap_or(([corner; 2], false));
                self.layers = Some(([low.min(corner), high.max(corner)], has_page || layer.page.is_some()));
            }
        }
        let finite = corners.into_iter().flatten().filter(|corner| corner.is_finite());
        self.corners.extend(finite.map(|corner| (axes.map(|axis| axis.dot(corner.as_vec3())).into(), 0.0)));

        let mut visible = 0.0;
        self.latest = self.samples.len();
        for sprites in self.data.groups() {
            let look = drawing
                .world
                .and_then(|world| world.effect(sprites.effect()))
                .map(|effect| &effect.groups[sprites.group()].renderer);
            let size = look.filter(|look| look.form == Form::Sprite).map_or([1.0; 2], |look| look.size);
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
        if let Some(([low, high], has_page)) = self.layers.filter(|_| !self.has_depth) {
            let sides = (high - low) * if has_page { 1.0 } else { 1.06 };
            let height =
                Some(sides.y.max(sides.x * f64::from(size[1]) / f64::from(size[0]))).filter(|&height| height > 0.0);
            let plan @ Camera { eye, target, .. } = Camera::plan(low.midpoint(high).truncate(), height.unwrap_or(1.0));
            return Camera { eye: eye + DVec3::Z * high.z, target: target + DVec3::Z * high.z, ..plan };
        }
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
        let [across, upward] = (camera.half_view(size).as_vec2() / MARGIN).into();
        let ((x, depth_for_x), (y, depth_for_y)) = (fit(0, across), fit(1, upward));
        let eye_depth = depth_for_x.min(depth_for_y);
        // From farther back, what one axis allows is no longer in the middle of the other.
        let centred = |axis: usize, mut place: f32| {
            for _ in 0..if self.samples.is_empty() { 8 } else { 0 } {
                let seen =
                    self.corners.iter().map(|(at, _)| ((at[axis] - place) / (at.z - eye_depth), at.z - eye_depth));
                let [least, most] = [-1.0, 1.0]
                    .map(|side| seen.clone().max_by(|a, b| (side * a.0).total_cmp(&(side * b.0))).unwrap_or_default());
                place += Some((least.0 + most.0) / (1.0 / least.1 + 1.0 / most.1))
                    .filter(|shift| shift.is_finite())
                    .unwrap_or(0.0);
            }
            place
        };
        let (x, y) = (centred(0, x), centred(1, y));
        let all = self.samples.iter().chain(&self.corners);
        let middle = all.clone().map(|(at, _)| f64::from(at.z)).sum::<f64>() / all.count() as f64;

        let [right, up, ahead] = camera.axes();
        let centre = right * f64::from(x) + up * f64::from(y);
        let distance = (middle - f64::from(eye_depth)).max(1e-6);
        Camera { eye: centre + ahead * (middle - distance), target: centre + ahead * middle, ..camera }
    }
}
