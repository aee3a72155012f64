//! The workloads in which particles meet each other or a mesh, as effects with their assets.

use std::f64::consts::{PI, TAU};

use glimt::effect::{Effect, Mesh, Particles};
use glimt::extend::math::hash_word;
use glimt::glam::DVec3;
use glimt::{Error, Registry};
use serde_json::{Value, json};

/// The name of the particles that a workload starts with, or of its mesh.
pub const ASSET: &str = "workload";

pub const TERRAIN_TRIANGLES: usize = 100_000;

/// Half the width of the terrain, in metres.
const TERRAIN_HALF: f64 = 10.0;

/// Repeatable draws.
struct Draws(u32);

impl Draws {
    fn share(&mut self) -> f64 {
        self.0 += 1;
        (f64::from(hash_word(hash_word(self.0))) + 0.5) / 4_294_967_296.0
    }

    fn in_cube(&mut self, side: f64) -> DVec3 {
        DVec3::new(self.share(), self.share(), self.share()) * side
    }

    fn either_way(&mut self, most: f64) -> DVec3 {
        self.in_cube(2.0 * most) - most
    }

    fn direction(&mut self) -> DVec3 {
        let (height, bearing) = (2.0 * self.share() - 1.0, TAU * self.share());
        let across = (1.0 - height * height).sqrt();
        DVec3::new(across * bearing.cos(), height, across * bearing.sin())
    }
}

fn effect(group: Value) -> Result<Effect, Error> {
    Effect::from_jsonc(&json!({ "groups": [group] }).to_string(), &Registry::default())
}

/// A group that starts with `count` particles, given the position and velocity of each, in a shuffled order.
fn starting_with(
    mut group: Value,
    count: usize,
    mut particle: impl FnMut(&mut Draws, usize) -> [DVec3; 2],
) -> Result<Effect, Error> {
    (group["capacity"], group["immortal"], group["particles"]) = (count.into(), true.into(), ASSET.into());
    let (mut effect, draws) = (effect(group)?, &mut Draws(0));
    let mut all: Vec<_> =
        (0..count).map(|index| particle(draws, index).map(|vector| vector.as_vec3().to_array())).collect();
    (1..count).for_each(|last| all.swap(last, (draws.share() * (last + 1) as f64) as usize));
    let (positions, velocities): (Vec<_>, Vec<_>) = all.into_iter().map(<(_, _)>::from).unzip();
    effect.assets.insert_particles(
        ASSET,
        &Particles { positions: &positions, velocities: &velocities, ..Particles::default() },
    )?;
    Ok(effect)
}

/// Spheres of diameter 1 in a closed box with a corner at the origin.
pub struct Boxed {
    pub size: DVec3,
    pub gravity: f64,
    pub restitution: f64,
    pub drag: f64,
    row: usize,
    spacing: f64,
    jitter: f64,
    speed: f64,
}

impl Boxed {
    pub fn gas(count: usize) -> Self {
        let (side, row) = ((count as f64 * PI / 0.3).cbrt(), ((count as f64).cbrt() - 1e-9).ceil() as usize);
        let spacing = side / row as f64;
        let jitter = (0.5 * (spacing - 1.0)).clamp(0.0, 0.5);
        Self { size: DVec3::splat(side), gravity: 0.01, restitution: 1.0, drag: 0.0, row, spacing, jitter, speed: 5.0 }
    }

    pub fn pile(count: usize) -> Self {
        let row = (count as f64 / 25.0).sqrt().ceil() as usize;
        let size = DVec3::new(1.1 * row as f64, 40.0, 1.1 * row as f64);
        Self { size, gravity: 9.81, restitution: 0.3, drag: 0.2, row, spacing: 1.1, jitter: 0.04, speed: 0.5 }
    }

    pub fn effect(&self, count: usize) -> Result<Effect, Error> {
        let zone = json!({ "type": "box", "size": self.size.to_array(), "position": (self.size / 2.0).to_array() });
        let modifiers = json!([
            { "type": "gravity", "acceleration": [0, -self.gravity, 0] },
            { "type": "friction", "rate": self.drag, "active": self.drag > 0.0 },
            { "type": "collide", "restitution": self.restitution, "friction": 0 },
            { "type": "obstacle", "zone": zone, "test": "leave", "restitution": self.restitution, "friction": 0 },
        ]);
        starting_with(json!({ "radius": 0.5, "modifiers": modifiers }), count, |draws, index| {
            let place = DVec3::from(
                [index % self.row, index / (self.row * self.row), index / self.row % self.row].map(|at| at as f64),
            );
            [(place + 0.5) * self.spacing + draws.either_way(self.jitter), draws.either_way(self.speed)]
        })
    }
}

pub const GALAXY_SOFTENING: f64 = 0.01;

/// A Plummer sphere of mass 1. It is held still, so that its velocities sum the accelerations at known places.
pub fn galaxy(count: usize) -> Result<Effect, Error> {
    let group = json!({ "still": true, "mass": 1.0 / count as f64, "modifiers": [{ "type": "nbody", "softening": GALAXY_SOFTENING, "accuracy": 0.003 }] });
    starting_with(group, count, |draws, _| {
        let radius = ((0.99 * draws.share()).powf(-2.0 / 3.0) - 1.0).powf(-0.5);
        [draws.direction() * radius, DVec3::ZERO]
    })
}

/// The radius within which points of the unit cube have 30 neighbours, allowing for those near its faces.
pub fn neighbour_radius(count: usize) -> f64 {
    let endless = (30.0 / (count as f64 * 4.0 / 3.0 * PI)).cbrt();
    (0..8).fold(endless, |radius, _| endless / (1.0 - 1.125 * radius).max(0.5).cbrt())
}

pub fn neighbours(count: usize) -> Result<Effect, Error> {
    let set = json!({ "neighbours": "count", "squares": "sum(distance_squared)" });
    let group =
        json!({ "still": true, "modifiers": [{ "type": "pair_rule", "radius": neighbour_radius(count), "set": set }] });
    starting_with(group, count, |draws, _| [draws.in_cube(1.0), DVec3::ZERO])
}

/// Boids with the default rules and a radius of 1, at the density of [`neighbours`].
pub fn flock(count: usize) -> Result<Effect, Error> {
    let side = 1.0 / neighbour_radius(count);
    starting_with(json!({ "modifiers": [{ "type": "flock" }] }), count, |draws, _| {
        [draws.in_cube(side), draws.direction() * 2.0]
    })
}

pub fn circles(count: usize) -> Result<Effect, Error> {
    let displace = "mean(0.05 * sin(-pi * distance) * direction)";
    let rule =
        json!({ "type": "pair_rule", "radius": 2, "where": "distance > 0 && distance < 2", "displace": displace });
    starting_with(json!({ "modifiers": [rule] }), count, |draws, _| [draws.in_cube((count as f64).cbrt()), DVec3::ZERO])
}

/// Rolling hills, as a square of two triangles to a cell.
pub struct Terrain {
    cells: usize,
}

impl Terrain {
    pub fn new(triangles: usize) -> Self {
        Self { cells: (triangles as f64 / 2.0).sqrt().ceil() as usize }
    }

    fn vertex(&self, column: usize, row: usize) -> DVec3 {
        let [x, z] = [column, row].map(|at| (2.0 * at as f64 / self.cells as f64 - 1.0) * TERRAIN_HALF);
        DVec3::new(x, (0.7 * x).sin() * (0.5 * z).cos() + 0.15 * (3.1 * x + 2.3 * z).sin(), z)
    }

    /// Of the triangles themselves, or nothing near the edge and beyond.
    pub fn height(&self, point: DVec3) -> Option<f64> {
        let [u, v] = [point.x, point.z].map(|at| (at / TERRAIN_HALF + 1.0) / 2.0 * self.cells as f64);
        let corner = |right: usize, down: usize| self.vertex(u as usize + right, v as usize + down).y;
        let (along, across, side) = if u.fract() > v.fract() {
            (u.fract(), v.fract(), corner(1, 0))
        } else {
            (v.fract(), u.fract(), corner(0, 1))
        };
        (point.x.abs().max(point.z.abs()) < 0.9 * TERRAIN_HALF)
            .then(|| corner(0, 0) + (side - corner(0, 0)) * along + (corner(1, 1) - side) * across)
    }

    /// Drops that fall for about half of their lives, and bounce and slide for the rest.
    pub fn rain(&self, count: usize) -> Result<Effect, Error> {
        let cloud =
            json!({ "type": "box", "position": [0, 9, 0], "size": [1.6 * TERRAIN_HALF, 0, 1.6 * TERRAIN_HALF] });
        let mut effect = effect(json!({
            "capacity": count + count / 4, "lifetime": [1.5, 2.5],
            "emitters": [{ "type": "straight", "direction": [0, -1, 0], "speed": [2, 4], "flow": count / 2, "zone": cloud }],
            "modifiers": [{ "type": "gravity" }, { "type": "obstacle", "zone": { "type": "mesh", "file": ASSET }, "restitution": 0.3 }],
        }))?;
        let side = self.cells + 1;
        let positions: Vec<_> =
            (0..side * side).map(|index| self.vertex(index % side, index / side).as_vec3().to_array()).collect();
        let cells = (0..self.cells * self.cells).map(|cell| cell + cell / self.cells);
        let indices: Vec<_> =
            cells.flat_map(|first| [0, side + 1, 1, 0, side, side + 1].map(|offset| (first + offset) as u32)).collect();
        effect.assets.insert_mesh(ASSET, Mesh::new(&positions, &indices).expect("the terrain is sound"));
        Ok(effect)
    }
}
