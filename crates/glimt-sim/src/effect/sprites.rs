//! The built-in sprites, painted from formulas.

use std::f32::consts::TAU;

use glam::{Vec2, Vec3, Vec4};
use glimt_kernel::math::hash_word;

use super::BuiltinSprite;

const CELL: u32 = 128;

/// The picture of a [`BuiltinSprite`].
#[derive(Clone, Debug)]
pub struct SpritePicture {
    /// The pixels along each side.
    pub side: u32,
    /// The cells along each side.
    pub cells: u32,
    /// From the top left, in linear light that is multiplied by its opacity.
    pub pixels: Vec<[f32; 4]>,
}

impl BuiltinSprite {
    /// The cells along each side of its picture.
    pub fn cells(self) -> u32 {
        if matches!(self, Self::Smoke | Self::Flame) { 4 } else { 1 }
    }

    /// Paints it, for a host with a renderer of its own.
    pub fn paint(self) -> SpritePicture {
        let texel: fn(Vec2, f32) -> Vec4 = match self {
            Self::Glow => |at, _| Vec4::splat(0.6 * glow(at, 16.0) + 0.4 * glow(at, 5.0)),
            Self::Disc => |at, _| Vec4::splat(smoothstep(1.0, 0.93, at.length())),
            Self::Square => |_, _| Vec4::ONE,
            Self::Ring => |at, _| Vec4::splat(smoothstep(0.1, 0.0, (at.length() - 0.88).abs())),
            Self::Star => |at, _| Vec4::splat(star(at)),
            Self::Bubble => |at, _| bubble(at),
            Self::Smoke => smoke,
            Self::Flame => flame,
        };
        let (cells, side) = (self.cells(), self.cells() * CELL);
        let pixel = |(x, y): (u32, u32)| {
            let within = (Vec2::new((x % CELL) as f32, (y % CELL) as f32) + 0.5) / CELL as f32;
            let phase = (y / CELL * cells + x / CELL) as f32 / (cells * cells) as f32;
            texel(Vec2::new(within.x * 2.0 - 1.0, 1.0 - within.y * 2.0), phase).into()
        };
        SpritePicture {
            side,
            cells,
            pixels: (0..side * side).map(|index| (index % side, index / side)).map(pixel).collect(),
        }
    }
}

fn smoothstep(from: f32, to: f32, x: f32) -> f32 {
    let t = ((x - from) / (to - from)).clamp(0.0, 1.0);
    t * t * (3.0 - 2.0 * t)
}

/// A bell that reaches 0 at the edge of the cell.
fn glow(at: Vec2, sharpness: f32) -> f32 {
    (-sharpness * at.length_squared()).exp() * smoothstep(1.0, 0.6, at.length())
}

fn star(at: Vec2) -> f32 {
    let ray = |along: f32, across: f32| (1.0 - along.abs()).powi(3) * (-across.abs() * 32.0).exp();
    (glow(at, 45.0) + 0.12 * glow(at, 13.0) + ray(at.x, at.y) + ray(at.y, at.x)).min(1.0)
}

fn bubble(at: Vec2) -> Vec4 {
    let film = (0.04 + 0.7 * at.length().powi(10)) * smoothstep(1.0, 0.95, at.length());
    let tint = Vec3::new(0.0, 2.1, 4.2).map(|shift| 0.75 + 0.25 * (at.y * 4.0 + at.x * 2.0 + shift).cos());
    let highlight = glow((at - Vec2::new(-0.38, 0.45)) * 3.5, 3.0);
    ((tint * film).extend(film) + highlight).min(Vec4::ONE)
}

/// Value noise in 0..1 that repeats every `period` along y.
fn noise(at: Vec2, period: i32) -> f32 {
    let (cell, t) = (at.floor().as_ivec2(), (at - at.floor()).map(|t| smoothstep(0.0, 1.0, t)));
    let corner = |x: i32, y: i32| {
        hash_word(hash_word((cell.x + x) as u32) ^ (cell.y + y).rem_euclid(period) as u32) as f32 / u32::MAX as f32
    };
    let row = |y| corner(0, y) + (corner(1, y) - corner(0, y)) * t.x;
    row(0) + (row(1) - row(0)) * t.y
}

fn turbulence(at: Vec2, period: i32) -> f32 {
    let octave = |index: i32| {
        noise(at * (1 << index) as f32 + Vec2::X * (17 * index) as f32, period << index) / (1 << index) as f32
    };
    (0..4).map(octave).sum::<f32>() / 1.875
}

fn smoke(at: Vec2, phase: f32) -> Vec4 {
    let drift = Vec2::from_angle(phase * TAU) * 0.35;
    let billow = turbulence(at * 2.2 + drift + 9.0, 64);
    let density = smoothstep(0.95, 0.1, at.length() + (0.5 - billow) * 0.8) * smoothstep(1.0, 0.75, at.length());
    let alpha = density * (0.35 + 0.65 * billow);
    Vec3::splat(alpha * (0.55 + 0.45 * turbulence(at * 3.0 - drift + 31.0, 64))).extend(alpha)
}

fn flame(at: Vec2, phase: f32) -> Vec4 {
    let height = (at.y + 1.0) / 2.0;
    // The noise rises by its whole period over the frames, so they loop.
    let rising = |scale: f32, lane: f32| turbulence(Vec2::new(at.x * scale + lane, at.y * 1.3 - phase * 3.0), 3) - 0.5;
    let x = at.x + rising(1.6, 5.0) * 0.9 * height;
    let y = at.y + 0.42 + rising(3.5, 40.0) * (0.25 + 1.5 * height);
    let (width, length) = (0.62 * (1.0 - 0.62 * height), if y < 0.0 { 0.5 } else { 1.2 });
    let edge = smoothstep(1.0, 0.85, at.abs().max_element());
    let heat = smoothstep(1.1, 0.0, Vec2::new(x / width, y / length).length()) * edge;
    let alpha = smoothstep(0.0, 0.55, heat);
    (Vec3::new(1.0, 0.06 + 0.7 * heat * heat, 0.3 * heat.powi(6)) * alpha).extend(alpha)
}
