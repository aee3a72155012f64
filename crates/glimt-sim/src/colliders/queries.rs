//! Answers programs' questions about the colliders. Each starts with the row of the particle's instance.

use glam::{DVec3, Vec3};
use glimt_kernel::{Float, Isa, Lookup, Rows, Simd, with_simd};
use glimt_spatial::BoxSearch;
use glimt_spatial::mesh::{Faces, Hit, Nearest, Sweep, Sweeper};

use super::near::{self, Legs};
use super::view::{Placed, SharedView, View};
use crate::zones::mesh_lookups::{YES, each_row};
use crate::zones::sweep::ball_span;
use crate::zones::walls::{NO_WALL, WALLS};
use crate::zones::{SKIN, TOLERANCE};

#[derive(Clone, Copy, Debug)]
pub(super) enum Question {
    /// From a start, end and radius to a mask.
    Near,
    /// From the same to a mask, time and normal, how far the collider carries the start along, and its material.
    Sweep { opens_step: bool },
    /// From a point and reach to the distance, normal and material of each wall.
    Walls,
}

#[derive(Debug)]
pub(super) struct ColliderLookup {
    pub view: SharedView,
    pub question: Question,
    pub steps_per_second: f32,
}

/// The restitution, the friction, the size of the coordinates, and the velocity.
type Material = [f32; 6];

/// What one thread searches with.
struct Search<'a> {
    view: &'a View,
    boxes: BoxSearch,
    /// It starts with the first mesh that is needed.
    sweeper: Option<Sweeper<'a>>,
    steps_per_second: f32,
}

/// A particle as a collider sees it.
struct Seen {
    point: Vec3,
    /// How large the coordinates are, and so their rounding errors.
    size: f32,
}

impl Placed {
    #[inline(always)]
    fn see(&self, end: usize, origin: DVec3, point: Vec3) -> Seen {
        let local = self.stances[end].local(origin + point.as_dvec3());
        Seen { point: local, size: point.abs().element_sum() + local.abs().element_sum() + self.extent + 1.0 }
    }

    /// How far one of its points goes in the step.
    #[inline(always)]
    fn carry(&self, local: Vec3) -> Vec3 {
        let [before, now] = &self.stances;
        if self.moves { (now.origin - before.origin).as_vec3() + (now.axes - before.axes) * local } else { Vec3::ZERO }
    }

    #[inline(always)]
    fn is_outside_ball(&self, seen: &Seen) -> bool {
        self.body.is_ball() && seen.point.length() - self.scale >= -seen.size * TOLERANCE
    }
}

fn lanes(v: Vec3) -> glimt_kernel::Vec3<u32> {
    let [x, y, z] = v.to_array().map(|part| Float(part.to_bits()));
    glimt_kernel::Vec3::new(x, y, z)
}

impl<'a> Search<'a> {
    #[inline(always)]
    fn each_near<S: Simd>(
        &mut self,
        simd: S,
        (origin, leg, radius): (DVec3, [Vec3; 2], f32),
        mut visit: impl FnMut(&'a Placed, &mut Option<Sweeper<'a>>),
    ) {
        for layer in self.view.layers() {
            for plane in &layer.planes {
                visit(plane, &mut self.sweeper);
            }
            self.boxes.overlapping(
                simd,
                &layer.index,
                near::bounds(layer, origin, leg, radius),
                #[inline(always)]
                |index| {
                    visit(&layer.bounded[index], &mut self.sweeper);
                    true
                },
            );
        }
    }

    #[inline(always)]
    fn material(&self, placed: &Placed, seen: &Seen) -> Material {
        let velocity = placed.carry(seen.point) * self.steps_per_second;
        [placed.body.restitution, placed.body.friction, seen.size, velocity.x, velocity.y, velocity.z]
    }

    #[inline(always)]
    fn sweep<S: Simd>(
        &mut self,
        simd: S,
        (origin, leg, radius): (DVec3, [Vec3; 2], f32),
        opens_step: bool,
    ) -> Option<[f32; 14]> {
        let mut first = None::<(Hit, &Placed, Seen, Vec3)>;
        self.each_near(
            simd,
            (origin, leg, radius),
            #[inline(always)]
            |placed, sweeper| {
                let start = placed.see(usize::from(!opens_step), origin, leg[0]);
                let carry = if opens_step { placed.carry(start.point) } else { Vec3::ZERO };
                let travel = placed.stances[1].axes.transpose_mul_vec3(leg[1] - leg[0] - carry);
                let hit = sweep_one(simd, (placed, sweeper), &start, travel, radius);
                if let Some(hit) = hit.filter(|hit| first.as_ref().is_none_or(|first| hit.time < first.0.time)) {
                    first = Some((hit, placed, Seen { point: start.point + travel * hit.time, ..start }, carry));
                }
            },
        );
        let (hit, placed, seen, carry) = first?;
        let (normal, [restitution, friction, size, x, y, z]) =
            (placed.stances[1].axes * hit.normal, self.material(placed, &seen));
        Some([
            YES,
            hit.time,
            normal.x,
            normal.y,
            normal.z,
            carry.x,
            carry.y,
            carry.z,
            restitution,
            friction,
            size,
            x,
            y,
            z,
        ])
    }

    #[inline(always)]
    fn walls<S: Simd>(&mut self, simd: S, origin: DVec3, point: Vec3, reach: f32) -> [[f32; 10]; WALLS] {
        let mut nearest = [(NO_WALL, None); WALLS];
        self.each_near(
            simd,
            (origin, [point; 2], reach),
            #[inline(always)]
            |placed, sweeper| {
                for (distance, normal) in walls_of_one(simd, (placed, sweeper), &placed.see(0, origin, point), reach) {
                    if let Some(place) = nearest.iter().position(|wall| distance < wall.0 && distance < reach) {
                        nearest[place..].rotate_right(1);
                        nearest[place] = (distance, Some((placed, placed.stances[0].axes * normal)));
                    }
                }
            },
        );
        nearest.map(|(distance, wall)| {
            let of_wall =
                |(placed, normal): (&Placed, Vec3)| (normal, self.material(placed, &placed.see(0, origin, point)));
            let (normal, [restitution, friction, size, x, y, z]) = wall.map(of_wall).unwrap_or_default();
            [distance, normal.x, normal.y, normal.z, restitution, friction, size, x, y, z]
        })
    }
}

#[inline(always)]
fn aimed<'a, 'b>(sweeper: &'b mut Option<Sweeper<'a>>, placed: &'a Placed) -> &'b mut Sweeper<'a> {
    let index = &placed.body.baked.index;
    sweeper.get_or_insert_with(|| index.sweeper(Faces::Both)).aim_at(index)
}

/// The side of a plane that a point is on. One on it is in front.
#[inline(always)]
fn side(seen: &Seen) -> f32 {
    if seen.point.y < -seen.size * TOLERANCE { -1.0 } else { 1.0 }
}

#[inline(always)]
fn sweep_one<'a, S: Simd>(
    simd: S,
    (placed, sweeper): (&'a Placed, &mut Option<Sweeper<'a>>),
    start: &Seen,
    travel: Vec3,
    radius: f32,
) -> Option<Hit> {
    if placed.body.is_plane() {
        let (height, fall) = (start.point.y * side(start), -travel.y * side(start));
        return (fall > 0.0 && height - fall < radius)
            .then(|| Hit { time: ((height - radius) / fall).max(0.0), normal: Vec3::Y * side(start) });
    }
    let noise = (travel.length() + start.size) * (2.0 * TOLERANCE);
    if placed.is_outside_ball(start) {
        let span = ball_span(lanes(start.point), lanes(travel), Float((placed.scale + radius.max(noise)).to_bits()));
        let time = f32::from_bits(span.enter.0).max(0.0);
        let normal = (start.point + travel * time).normalize_or(Vec3::Y);
        return (span.is_ahead().0 != 0 && time <= 1.0 && normal.dot(travel) < 0.0).then_some(Hit { time, normal });
    }
    let per_metre = 1.0 / placed.scale;
    let sweep = Sweep {
        start: start.point * per_metre,
        travel: travel * per_metre,
        radius: radius.max(noise) * per_metre,
        noise: noise * per_metre,
    };
    aimed(sweeper, placed).sweep(simd, sweep)
}

#[inline(always)]
fn walls_of_one<'a, S: Simd>(
    simd: S,
    (placed, sweeper): (&'a Placed, &mut Option<Sweeper<'a>>),
    seen: &Seen,
    reach: f32,
) -> [(f32, Vec3); WALLS] {
    let mut walls = [(NO_WALL, Vec3::ZERO); WALLS];
    if placed.body.is_plane() {
        walls[0] = (seen.point.y * side(seen), Vec3::Y * side(seen));
    } else if placed.is_outside_ball(seen) {
        walls[0] = (seen.point.length() - placed.scale, seen.point.normalize_or(Vec3::Y));
    } else {
        let limits = (reach / placed.scale, seen.size * SKIN / placed.scale);
        let found = aimed(sweeper, placed).walls::<S, WALLS>(simd, seen.point / placed.scale, limits);
        for (wall, Nearest { distance, direction, .. }) in walls.iter_mut().zip(found.into_iter().flatten()) {
            *wall = (distance * placed.scale, direction);
        }
    }
    walls
}

impl Lookup for ColliderLookup {
    fn name(&self) -> &'static str {
        match self.question {
            Question::Near => "near_colliders",
            Question::Sweep { opens_step: true } => "sweep_moving_colliders",
            Question::Sweep { opens_step: false } => "sweep_colliders",
            Question::Walls => "walls_of_colliders",
        }
    }

    fn run(&self, isa: Isa, rows: Rows) {
        let view = &*self.view.read();
        let origin = |row: f32| view.origins.get(row.to_bits() as usize).copied();
        let search =
            &mut Search { view, boxes: BoxSearch::default(), sweeper: None, steps_per_second: self.steps_per_second };
        match self.question {
            Question::Near => with_simd!(isa, simd => {
                let mut first = 0;
                for run in rows.arguments[0][..rows.len].chunk_by(|a, b| a == b) {
                    let column = |index: usize| bytemuck::cast_slice(&rows.arguments[index][first..][..run.len()]);
                    if let Some(origin) = origin(f32::from_bits(run[0])) {
                        let legs = Legs { origin, from: [1, 2, 3].map(column), to: [4, 5, 6].map(column), radius: column(7) };
                        for layer in view.layers() {
                            legs.mark(simd, &mut search.boxes, layer, &mut rows.results[0][first..][..run.len()]);
                        }
                    }
                    first += run.len();
                }
            }),
            Question::Sweep { opens_step } => {
                with_simd!(isa, simd => each_row(rows, #[inline(always)] |row: [f32; 8], results| {
                    let (Some(origin), leg) = (origin(row[0]), [Vec3::from_slice(&row[1..]), Vec3::from_slice(&row[4..])]) else { return false };
                    search.sweep(simd, (origin, leg, row[7]), opens_step).map(|found| *results = found).is_some()
                }))
            }
            Question::Walls => {
                with_simd!(isa, simd => each_row(rows, #[inline(always)] |row: [f32; 5], results: &mut [f32; 10 * WALLS]| {
                    let point = Vec3::from_slice(&row[1..]);
                    results.copy_from_slice(search.walls(simd, origin(row[0]).unwrap_or(DVec3::NAN), point, row[4]).as_flattened());
                    true
                }))
            }
        }
    }
}
