//! One triangle and one ball. Corners are as seen from where the ball starts.

use glimt_kernel::wgsl::Shader;
use glimt_kernel::{Float, Mask, Vec3, Word};

/// A time after any that matters.
const NEVER: f32 = 1e30;
/// A ball that starts nearer to an edge than this share of its radius is already past it.
const PAST_AN_EDGE: f32 = 0.9;

/// A time, and the direction to the ball's centre then.
type Touch<W> = (Float<W>, Vec3<W>);

/// Whether a ball meets the face and when, given its `height` over that and by how much it `fall`s.
#[inline(always)]
pub(super) fn meet_face<W: Word>(
    (corners, outward): ([Vec3<W>; 3], Vec3<W>),
    (travel, height, fall): (Vec3<W>, Float<W>, Float<W>),
    (radius, noise): (Float<W>, Float<W>),
) -> (Mask<W>, Float<W>) {
    let per_fall = 1.0 / fall.max(1e-30);
    let (mut enter, mut leave) = (((height - radius) * per_fall).max(0.0), ((height + noise) * per_fall).min(1.0));
    for edge in 0..3 {
        let (from, along) = (corners[edge], corners[(edge + 1) % 3] - corners[edge]);
        let inward = outward.cross(along);
        // How far inside the edge it is at the start, and how fast that grows, both times the edge's length.
        let (inside, rate) = (along.abs().sum() * noise - from.dot(inward), travel.dot(inward));
        let time = -inside / rate.abs().max(1e-30);
        let entering = rate.ge(0.0);
        (enter, leave) = (entering.select(enter.max(time), enter), entering.select(leave, leave.min(-time)));
    }
    (fall.gt(0.0) & enter.le(leave), enter)
}

#[inline(always)]
pub(super) fn meet_point<W: Word>(point: Vec3<W>, travel: Vec3<W>, radius: Float<W>) -> Touch<W> {
    let per_square = 1.0 / travel.dot(travel).max(1e-30);
    let nearest_time = point.dot(travel) * per_square;
    let passing = travel * nearest_time - point;
    let (room, least) = (radius * radius - passing.dot(passing), radius * PAST_AN_EDGE);
    let meets = room.gt(0.0) & nearest_time.gt(0.0) & point.dot(point).gt(least * least);
    if !meets.may_be_set() {
        return (radius.constant(NEVER), point);
    }
    let time = (nearest_time - (room.max(0.0) * per_square).sqrt()).max(0.0);
    let normal = travel * time - point;
    (meets.select(time, radius.constant(NEVER)), normal * (1.0 / normal.length().max(1e-30)))
}

#[inline(always)]
pub(super) fn meet_edge<W: Word>((from, to): (Vec3<W>, Vec3<W>), travel: Vec3<W>, radius: Float<W>) -> Touch<W> {
    let along = to - from;
    let per_square = 1.0 / along.dot(along).max(1e-30);
    let (share, rate) = (-from.dot(along) * per_square, travel.dot(along) * per_square);
    let (time, normal) = meet_point(from + along * share, travel - along * rate, radius);
    let share = share + rate * time;
    ((share.ge(0.0) & share.le(1.0)).select(time, radius.constant(NEVER)), normal)
}

#[inline(always)]
pub(super) fn nearest_point<W: Word>(corners: [Vec3<W>; 3], normal: Vec3<W>) -> Vec3<W> {
    let (mut nearest, mut over_face) = (corners[0], normal.x.le(2.0));
    for edge in 0..3 {
        let (from, along) = (corners[edge], corners[(edge + 1) % 3] - corners[edge]);
        let on_edge = from + along * (-from.dot(along) / along.dot(along).max(1e-30)).clamp(0.0, 1.0);
        nearest = on_edge.dot(on_edge).lt(nearest.dot(nearest)).select(on_edge, nearest);
        over_face = over_face & from.dot(normal.cross(along)).le(0.0);
    }
    over_face.select(normal * corners[0].dot(normal), nearest)
}

/// Adds all of these to a shader.
pub fn print_triangle(shader: &mut Shader) {
    let (touch, triangle) = ("time: f32, normal: vec3f", "a: vec3f, b: vec3f, c: vec3f, normal: vec3f");
    let parameters = format!("{triangle}, travel: vec3f, height: f32, fall: f32, radius: f32, noise: f32");
    shader.formula(("meet_face", &parameters, "meets: bool, time: f32"), |((a, b, c, normal), path, ball)| {
        meet_face(([a, b, c], normal), path, ball)
    });
    shader.formula(("meet_point", "point: vec3f, travel: vec3f, radius: f32", touch), |(a, b, c)| meet_point(a, b, c));
    shader.formula(("meet_edge", "a: vec3f, b: vec3f, travel: vec3f, radius: f32", touch), |(a, b, c)| {
        meet_edge(a, b, c)
    });
    shader.formula(("nearest_point", triangle, "point: vec3f"), |(a, b, c, normal)| nearest_point([a, b, c], normal));
}
