//! Particles as plain vertices, for a renderer that has no shader of its own for them.

use bytemuck::{Pod, Zeroable};
use glam::{DVec3, Vec2, Vec3};

use super::draw::DrawData;
use super::handles::EffectId;
use super::sprites::Sprites;
use super::world::World;
use crate::effect::{Form, Front, Lock, Orientation, Renderer, Up};
use crate::lower::draw::COMMON_COLUMNS;

/// One corner of a quad.
#[repr(C)]
#[derive(Clone, Copy, Debug, Default, PartialEq, Pod, Zeroable)]
pub struct Vertex {
    /// In the world, less the viewer's `origin`.
    pub position: [f32; 3],
    /// In the group's picture, from its top left.
    pub uv: [f32; 2],
    /// Linear light with the group's intensity, multiplied by its opacity.
    pub color: [f32; 4],
}

/// Where quads are seen from.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Viewer {
    /// The camera's place.
    pub eye: DVec3,
    /// The way that it looks.
    pub ahead: Vec3,
    /// What is at the top of its picture.
    pub up: Vec3,
    /// The width of a pixel at one metre, for groups that are sized in `pixels`.
    pub pixel: f32,
    /// What positions are relative to. In a large world, take a point near the eye.
    pub origin: DVec3,
}

impl Viewer {
    /// With y up, about 1,000 pixels to a radian, and positions in the world.
    pub fn new(eye: impl Into<DVec3>, ahead: impl Into<Vec3>) -> Self {
        Self { eye: eye.into(), ahead: ahead.into(), up: Vec3::Y, pixel: 1e-3, origin: DVec3::ZERO }
    }
}

/// Quads that follow each other and have one picture and one blend.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct QuadBatch {
    /// Their effect.
    pub effect: EffectId,
    /// The index of their group in it, whose `renderer` says how they look.
    pub group: usize,
    /// Their numbers.
    pub quads: std::ops::Range<usize>,
}

/// What [`World::quads`] fills. Keep it from frame to frame, so that its memory is reused.
#[derive(Debug, Default)]
pub struct Quads {
    /// Four for each quad, which make the triangles [`Self::INDICES`].
    pub vertices: Vec<Vertex>,
    /// In the order in which to draw them.
    pub batches: Vec<QuadBatch>,
    /// What they were made from. Its spheres and meshes have no quads.
    pub data: DrawData,
}

impl Quads {
    /// The two triangles of the first quad.
    pub const INDICES: [u32; 6] = [0, 1, 2, 2, 1, 3];
}

/// Makes the quads of one group, relative to the eye.
struct Maker<'a> {
    sprites: &'a Sprites,
    look: &'a Renderer,
    viewer: &'a Viewer,
    /// To the right, up and ahead.
    axes: [Vec3; 3],
    atlas: [u32; 2],
}

impl Maker<'_> {
    fn number(&self, column: usize, index: usize) -> f32 {
        f32::from_bits(self.sprites.column(COMMON_COLUMNS + column)[index])
    }

    fn vector(&self, column: usize, index: usize) -> Vec3 {
        Vec3::from([0, 1, 2].map(|axis| self.number(column + axis, index)))
    }

    fn radius(&self, own: f32, point: Vec3) -> f32 {
        self.look
            .pixels
            .filter(|_| own != 0.0)
            .map_or(own, |pixels| (pixels * 0.5 * self.viewer.pixel * point.dot(self.axes[2])).copysign(own))
    }

    fn light(&self, [r, g, b, a]: [f32; 4], share: f32) -> [f32; 4] {
        (Vec3::new(r, g, b) * self.look.intensity).extend(1.0).map(|channel| channel * a * share).into()
    }

    /// The top left of a frame's cell.
    fn cell(&self, frame: f32) -> Vec2 {
        let (columns, count) = (self.atlas[0], i64::from(self.atlas[0] * self.atlas[1]));
        let cell = if self.look.loop_frames {
            (frame.floor() as i64).rem_euclid(count)
        } else {
            (frame as i64).clamp(0, count - 1)
        } as u32;
        Vec2::new((cell % columns) as f32, (cell / columns) as f32)
    }

    fn vertex(&self, point: Vec3, uv: Vec2, color: [f32; 4]) -> Vertex {
        let (position, cells) =
            (point + (self.viewer.eye - self.viewer.origin).as_vec3(), glam::UVec2::from(self.atlas).as_vec2());
        Vertex { position: position.into(), uv: (uv / cells).into(), color }
    }

    /// The side and the top of a sprite.
    fn turn(&self, centre: Vec3, velocity: Vec3) -> [Vec3; 2] {
        let (Orientation { front, front_vector, up, up_vector, lock }, [right, top, ahead]) =
            (self.look.turning(), self.axes);
        let towards = |point: [f32; 3]| (Vec3::from(point).as_dvec3() - self.viewer.eye).as_vec3() - centre;
        let front = match front {
            Front::Screen if up == Up::Screen => return [right, top],
            Front::Screen => -ahead,
            Front::Eye => -centre,
            Front::Axis => front_vector.into(),
            Front::Point => towards(front_vector),
        };
        let up = [top, velocity, up_vector.into(), towards(up_vector)][up as usize].normalize_or(top);
        let front = front.normalize_or(-ahead);
        let side =
            up.cross(front).try_normalize().unwrap_or_else(|| right.reject_from_normalized(front).normalize_or(top));
        [side, if lock == Lock::Up { up } else { front.cross(side) }]
    }

    fn sprite(&self, index: usize, vertices: &mut Vec<Vertex>) {
        let (own, is_sprite) = (self.sprites.get(index), self.look.form == Form::Sprite);
        let velocity =
            if is_sprite && self.look.turning().up == Up::Velocity { self.vector(0, index) } else { Vec3::ZERO };
        let [side, top] = if is_sprite { self.turn(own.position, velocity) } else { [self.axes[0], self.axes[1]] };
        let half = self.radius(own.radius, own.position) * if is_sprite { self.look.size.into() } else { Vec2::ONE };
        let roll = if own.angle == 0.0 { Vec2::X } else { Vec2::from_angle(own.angle) };
        let (cell, color, trail) = (self.cell(own.frame), self.light(own.color, 1.0), velocity * self.look.streak());
        vertices.extend([[-1.0, -1.0], [1.0, -1.0], [-1.0, 1.0], [1.0, 1.0]].map(Vec2::from).map(|corner| {
            let offset = roll.rotate(corner * half);
            let point = own.position + side * offset.x + top * offset.y - trail * (0.5 - 0.5 * corner.y);
            self.vertex(point, cell + corner * Vec2::new(0.5, -0.5) + 0.5, color)
        }));
    }

    /// A point of a line, its share of the way to the end, and the sprite that has its colour and width.
    fn knot(&self, index: usize, place: usize) -> Option<(Vec3, f32, usize)> {
        let at = |index: usize| self.sprites.get(index).position;
        Some(match (self.look.form, place) {
            (Form::Ribbon, _) => {
                let own = if place == 0 { index } else { self.sprites.column(COMMON_COLUMNS + 1)[index] as usize };
                (own < self.sprites.len() && self.sprites.get(own).radius != 0.0)
                    .then(|| (at(own), self.number(2, own), own))?
            }
            (_, 0) => (at(index), 0.0, index),
            (Form::Trail, _) => {
                (at(index) + self.vector(4 * (place - 1), index), self.number(4 * place - 1, index), index)
            }
            _ => (at(index) - self.vector(0, index) * self.look.streak(), 0.0, index),
        })
    }

    fn line(&self, index: usize, vertices: &mut Vec<Vertex>) {
        let (trail, cell) = (&self.look.trail, self.cell(self.sprites.get(index).frame));
        for place in 0..self.sprites.quads_each(self.look.form) {
            let Some((start, end)) = self.knot(index, place).zip(self.knot(index, place + 1)) else { continue };
            let Some(across) = (end.0 - start.0).cross(start.0).try_normalize() else { continue };
            for (point, share, sprite) in [start, end] {
                let own = self.sprites.get(sprite);
                let (half, color) = (
                    self.radius(own.radius, point).abs() * (1.0 - trail.taper * share),
                    self.light(own.color, 1.0 - trail.fade * share),
                );
                vertices.extend([-1.0, 1.0].map(|side| {
                    self.vertex(point + across * half * side, cell + Vec2::new(share, 0.5 + 0.5 * side), color)
                }));
            }
        }
    }
}

impl World {
    /// Turns all blended particles into quads, sorted where their order matters. Lines, trails and ribbons are strips that face the eye.
    /// Nothing is lit, and no edge is softened.
    ///
    /// ```
    /// use glimt_sim::{Pose, Quads, Viewer, World, effect::Effect};
    ///
    /// let text = r#"{ "groups": [{ "emitters": [{ "type": "random", "bursts": [{ "count": 10 }] }] }] }"#;
    /// let (mut world, mut quads) = (World::default(), Quads::default());
    /// let effect = world.add_effect(&Effect::from_jsonc(text, &Default::default())?)?;
    /// world.spawn(effect, Pose::IDENTITY)?;
    /// world.advance(0.1);
    /// world.quads(&Viewer::new([0.0, 0.0, 5.0], [0.0, 0.0, -1.0]), &mut quads);
    /// assert_eq!(quads.vertices.len(), 40);
    /// # Ok::<(), Box<dyn std::error::Error>>(())
    /// ```
    pub fn quads(&mut self, viewer: &Viewer, Quads { vertices, batches, data }: &mut Quads) {
        let ahead = viewer.ahead.normalize_or(Vec3::NEG_Z);
        let right = ahead.cross(viewer.up).try_normalize().unwrap_or_else(|| ahead.any_orthonormal_vector());
        self.draw_data(viewer.eye, ahead, data);
        vertices.clear();
        batches.clear();
        let mut add = |group: usize, indices: std::ops::Range<usize>| {
            let (sprites, first) = (&data.groups()[group], vertices.len() / 4);
            let Some(look) = self.effect(sprites.effect()).map(|effect| &effect.groups[sprites.group()].renderer)
            else {
                return;
            };
            let atlas = if look.texture.is_some() { look.atlas } else { [look.builtin().cells(); 2] };
            let maker = Maker { sprites, look, viewer, axes: [right, right.cross(ahead), ahead], atlas };
            for index in indices.filter(|&index| f32::from_bits(sprites.column(3)[index]) != 0.0) {
                if matches!(look.form, Form::Sprite | Form::Point) {
                    maker.sprite(index, vertices)
                } else {
                    maker.line(index, vertices)
                }
            }
            let batch =
                QuadBatch { effect: sprites.effect(), group: sprites.group(), quads: first..vertices.len() / 4 };
            match batches.last_mut() {
                Some(last) if (last.effect, last.group) == (batch.effect, batch.group) => {
                    last.quads.end = batch.quads.end
                }
                _ => batches.extend((!batch.quads.is_empty()).then_some(batch)),
            }
        };
        for layer in data.layers() {
            layer.order.iter().for_each(|&[group, index]| add(group as usize, index as usize..index as usize + 1));
            layer.groups.filter(|_| !layer.is_sorted).for_each(|group| add(group, 0..data.groups()[group].len()));
        }
    }
}
