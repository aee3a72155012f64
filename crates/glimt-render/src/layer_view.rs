//! How a camera sees a layer. It is worked out in double precision, so that the device only gets small numbers.

use glam::{DAffine3, DMat2, DMat3, DVec2, DVec3, DVec4, Vec4Swizzles};

use crate::Camera;
use crate::view::View;

pub(crate) struct LayerView {
    /// To clip space, from x, y and 1.
    columns: [DVec4; 3],
    /// From x, y and w there to pixels.
    to_pixels: DMat3,
    size: DVec2,
    /// The point of the layer round which its numbers must be the finest.
    pub focus: DVec2,
    /// How many pixels a metre is there.
    pub scale: f64,
    /// The most that it can be where w is 1, and the least w in the picture.
    most_scale: f64,
    least_w: f64,
    /// Its parts are at different depths, with perspective.
    pub recedes: bool,
    /// Its circles are circles in the picture.
    pub keeps_shapes: bool,
    /// Orders parallel layers: that of the camera from its plane.
    pub distance: f64,
}

impl LayerView {
    /// Nothing if it is seen from the edge.
    pub fn new(DAffine3 { matrix3, translation }: DAffine3, camera: &Camera, view: &View) -> Option<Self> {
        let ([right, up, ahead], half_view, size) =
            (camera.axes(), camera.half_view(view.size()), DVec2::from(view.size().map(f64::from)));
        let (x, y, origin) = (matrix3.x_axis, matrix3.y_axis, translation - camera.eye);
        let clip = |vector: DVec3, one: f64| {
            let (across, depth) = (DVec2::new(vector.dot(right), vector.dot(up)) / half_view, vector.dot(ahead));
            let [z, w] = if view.is_orthographic() {
                [one - depth / f64::from(view.range), one]
            } else {
                [one * f64::from(view.near), depth]
            };
            across.extend(z).extend(w)
        };
        let columns = [clip(x, 0.0), clip(y, 0.0), clip(origin, 1.0)];
        let to_pixels = DMat3::from_cols(DVec3::X * size.x * 0.5, DVec3::Y * size.y * -0.5, (size * 0.5).extend(1.0));

        let normal = x.cross(y).try_normalize()?;
        let (height, facing) = (origin.dot(normal), ahead.dot(normal));
        if (if view.is_orthographic() { facing } else { height / origin.length() }).abs() < 1e-12 {
            return None;
        }
        let is_aimed = view.is_orthographic() || (0.0..50.0).contains(&(height.signum() / facing));
        let (seen, depth) =
            if is_aimed { (ahead * (height / facing), height / facing) } else { (normal * height, height.abs()) };
        let focus =
            DVec2::new((seen - origin).cross(y).dot(normal), x.cross(seen - origin).dot(normal)) / x.cross(y).length();

        let [along_x, along_y] = [0, 1].map(|axis| columns[axis].xy() * size * 0.5);
        let (area, squares) = (
            DMat2::from_cols(along_x, along_y).determinant().abs(),
            along_x.length_squared() + along_y.length_squared(),
        );
        let recedes = !view.is_orthographic() && normal.cross(ahead).length() > 1e-7;
        let (per_metre, slant) = (size.y * 0.5 / half_view.y, half_view.length().hypot(1.0));
        Some(Self {
            columns,
            to_pixels,
            size,
            focus,
            scale: per_metre * x.cross(y).length().sqrt() / if view.is_orthographic() { 1.0 } else { depth },
            most_scale: per_metre
                * (x.length_squared().max(y.length_squared()) + x.dot(y).abs()).sqrt()
                * if recedes { slant } else { 1.0 },
            least_w: if view.is_orthographic() { 1.0 } else { height.abs() / slant },
            recedes,
            keeps_shapes: !recedes && squares < 2.0 * area * (1.0 + 1e-8) && facing.abs() > 1.0 - 1e-8,
            distance: if view.is_orthographic() { height / facing } else { height.abs() },
        })
    }

    /// For metres from an anchor: the columns to clip space, those back from pixels, and the stored depth from pixels.
    pub fn from(&self, anchor: DVec2) -> ([DVec4; 3], DMat3, DVec3) {
        let [x, y, origin] = self.columns;
        let columns @ [.., origin] = [x, y, x * anchor.x + y * anchor.y + origin];
        let to_plane = (self.to_pixels * DMat3::from_cols(x.xyw(), y.xyw(), origin.xyw())).inverse();
        (columns, to_plane, to_plane.transpose() * DVec3::new(x.z, y.z, origin.z))
    }

    fn row(&self, of: impl Fn(DVec4) -> f64) -> DVec3 {
        self.columns.map(of).into()
    }

    /// The picture, wider by some pixels, as what must not be below 0 for x, y and 1.
    pub fn sides(&self, margin: f64) -> [DVec3; 5] {
        let (wider, [x, y, z, w]) =
            (1.0 + 2.0 * margin / self.size, [0, 1, 2, 3].map(|index| self.row(|column| column[index])));
        [w * wider.x - x, w * wider.x + x, w * wider.y - y, w * wider.y + y, w - z]
    }

    /// The most pixels that a metre can be within a box.
    pub fn most_scale(&self, bounds: [DVec2; 2]) -> f64 {
        self.most_scale / range_over(self.row(|column| column.w), bounds)[0].max(self.least_w)
    }
}

/// The least and the greatest that a function of x, y and 1 is within a box.
pub(crate) fn range_over(function: DVec3, [low, high]: [DVec2; 2]) -> [f64; 2] {
    let (a, b) = (low * function.truncate(), high * function.truncate());
    [a.min(b), a.max(b)].map(|corner| corner.element_sum() + function.z)
}
