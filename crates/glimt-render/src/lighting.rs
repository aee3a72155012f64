//! The lights of a picture, and where their shadow maps go.

use bytemuck::{Pod, Zeroable};
use glam::{DAffine3, DVec3, Vec2, Vec3};
use glimt_scene::DrawnLight;
use glimt_scene::format::{self, LightKind, Look};
use glimt_sim::effect::Color;

use crate::camera::axes_along;
use crate::cascades;
use crate::kit::Kit;
use crate::view::{Bounds, View, extent};

const MOST_LIGHTS: usize = 64;
const MOST_MAPS: usize = 32;
const MOST_LAYERS: u32 = 14;

/// A lamp's map sees this many texels more than it must, for the filter.
const BORDER: f32 = 12.0;

/// A spot is at its full brightness within this share of its angle.
const CORE: f32 = 0.75;

/// `Light` in the shader.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
struct Light {
    vector: [f32; 3],
    kind: u32,
    color: [f32; 3],
    first_map: u32,
    axis: [f32; 3],
    maps: u32,
    cone: [f32; 4],
}

/// `Map` in the shader.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct Map {
    pub view: View,
    pub corner: [f32; 2],
    pub side: f32,
    pub layer: u32,
    veil: [f32; 4],
}

impl Map {
    pub fn has_veil(&self) -> bool {
        self.veil[1] > 0.0
    }
}

/// `Lighting` in the shader.
#[repr(C)]
#[derive(Clone, Copy, Pod, Zeroable)]
pub(crate) struct Uniform {
    sky: [f32; 3],
    count: u32,
    ground: [f32; 4],
    lights: [Light; MOST_LIGHTS],
    maps: [Map; MOST_MAPS],
}

/// What shadows are cast by and fall on.
pub(crate) struct Stage<'a> {
    pub view: &'a View,
    pub eye: DVec3,
    /// Round all that cast any.
    pub casters: Option<Bounds>,
    /// Those that are blended.
    pub veils: Vec<Bounds>,
    /// Those that the view sees.
    pub receivers: Vec<Bounds>,
    /// The side of a layer, in texels.
    pub size: u32,
}

pub(crate) struct Lighting {
    pub uniform: Box<Uniform>,
    maps: usize,
    pub layers: u32,
    /// The layer that lamps are filling, and how many of its quarters they have.
    shared: (u32, u32),
}

/// For a scene that has none: a sun over the left shoulder of the default camera, and a faint light from the real one.
fn stand_ins(view: &View) -> Vec<DrawnLight> {
    let sun = |direction, color, intensity, shadows| DrawnLight {
        light: format::Light {
            kind: LightKind::Directional { direction },
            color: Color::hex(color),
            intensity,
            shadows,
        },
        transform: DAffine3::IDENTITY,
    };
    vec![sun([0.45, -0.9, -0.6], 0xfffa_f0ff, 0.75, true), sun(view.ahead().into(), 0xffff_ffff, 0.1, false)]
}

impl Lighting {
    /// Without `lights`, nothing is lit.
    pub fn new(kit: &Kit, look: &Look, lights: Option<&[DrawnLight]>, stage: &Stage) -> Self {
        let mut own = Self { uniform: bytemuck::zeroed_box(), maps: 0, layers: 0, shared: (0, 4) };
        (own.uniform.sky, own.uniform.ground) =
            (Vec3::from_slice(&look.sky.to_linear()).into(), look.ground.to_linear());
        let lights = lights
            .map(|lights| if lights.is_empty() { stand_ins(stage.view) } else { lights.to_vec() })
            .unwrap_or_default();
        if lights.len() > MOST_LIGHTS {
            kit.warn(format!("only the first {MOST_LIGHTS} lights shine"));
        }
        lights.iter().take(MOST_LIGHTS).for_each(|light| own.add(kit, light, stage));
        own
    }

    pub fn maps(&self) -> &[Map] {
        &self.uniform.maps[..self.maps]
    }

    fn add(&mut self, kit: &Kit, &DrawnLight { light, transform }: &DrawnLight, stage: &Stage) {
        let turned =
            |direction: [f32; 3]| transform.transform_vector3(Vec3::from(direction).into()).normalize_or(DVec3::NEG_Y);
        let (position, color) = (
            (transform.translation - stage.eye).as_vec3(),
            Vec3::from_slice(&light.color.to_linear()) * light.intensity,
        );
        let mut own =
            Light { vector: position.into(), color: color.into(), cone: [-3.0, -2.0, 0.0, 0.0], ..Light::zeroed() };
        let casters = stage.casters.filter(|_| light.shadows && color != Vec3::ZERO && !stage.receivers.is_empty());
        let lamp = |ahead: DVec3, slope: f32| {
            let (size, [low, high]) = (stage.size / 2, casters?);
            let mut view = View::new(
                axes_along(ahead, DVec3::Y),
                Vec2::splat(slope * (1.0 + 2.0 * BORDER / size as f32)),
                [size; 2],
            );
            (view.origin, view.near) = (position.into(), (low.distance(high) * 1e-5).max(1e-12));
            Some(view)
        };
        let views: Vec<_> = match light.kind {
            LightKind::Directional { direction } => {
                own.vector = (-turned(direction)).as_vec3().into();
                let fit = |casters| {
                    cascades::fit((stage.view, stage.eye), turned(direction), (casters, &stage.receivers), stage.size)
                };
                casters.map(fit).unwrap_or_default()
            }
            LightKind::Point => {
                own.kind = 1;
                DVec3::AXES.into_iter().flat_map(|axis| [axis, -axis]).filter_map(|ahead| lamp(ahead, 1.0)).collect()
            }
            LightKind::Spot { direction, angle } => {
                let angle = angle.to_radians();
                (own.kind, own.axis, own.cone) =
                    (2, turned(direction).as_vec3().into(), [angle.cos(), (CORE * angle).cos(), 0.0, 0.0]);
                Vec::from_iter(lamp(turned(direction), angle.tan()))
            }
        };
        let count = views.len() as u32;
        let layers = if own.kind == 0 { count } else { count.saturating_sub(4 - self.shared.1).div_ceil(4) };
        if self.maps + views.len() > MOST_MAPS || self.layers + layers > MOST_LAYERS {
            kit.warn("there is no room for the shadows of all lights, so the later ones cast none");
        } else {
            (own.first_map, own.maps) = (self.maps as u32, count);
            views.into_iter().for_each(|view| self.add_map(view, stage));
        }
        self.uniform.lights[self.uniform.count as usize] = own;
        self.uniform.count += 1;
    }

    fn add_map(&mut self, mut view: View, stage: &Stage) {
        view.map = self.maps as u32;
        let mut map = Map { view, corner: [0.0; 2], side: 1.0, layer: self.layers, veil: [0.0; 4] };
        if !view.is_orthographic() {
            self.shared = if self.shared.1 == 4 { (self.layers, 1) } else { (self.shared.0, self.shared.1 + 1) };
            let (layer, quarter) = (self.shared.0, self.shared.1 - 1);
            (map.layer, map.side, map.corner) = (layer, 0.5, [quarter % 2, quarter / 2].map(|half| half as f32 * 0.5));
        }
        let (sees, start) = (view.culler(), view.ahead().dot(view.origin.into()));
        let depths = stage.veils.iter().filter(|&&bounds| sees(bounds)).map(|&bounds| extent(bounds, view.ahead()));
        if let Some([near, far]) = depths.reduce(|a, b| [a[0].min(b[0]), a[1].max(b[1])]) {
            map.veil = [(near + far) / 2.0 - start, 2.0 / (far - near).max(1e-12), 0.0, 0.0];
        }
        self.uniform.maps[self.maps] = map;
        (self.maps, self.layers) = (self.maps + 1, self.layers.max(map.layer + 1));
    }
}
