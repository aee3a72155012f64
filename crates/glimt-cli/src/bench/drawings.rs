//! What the workloads of drawing have, which the peers share.

use glimt::glam::DVec2;

use super::tree::Picks;

pub const SIZE: [u32; 2] = [1280, 720];

/// In pixels.
pub const LINE_WIDTH: f32 = 1.5;
pub const SPRITE_WIDTH: f32 = 4.0;

/// The corner and the side of the map, in UTM metres.
pub const MAP_CORNER: DVec2 = DVec2::new(500_000.0, 5_400_000.0);
const MAP_SIDE: f64 = 20_000.0;

const ROAD_SEGMENTS: usize = 1000;

fn share(picks: &mut Picks) -> f64 {
    picks.below(1 << 30) as f64 / f64::from(1 << 30)
}

fn direction(picks: &mut Picks) -> DVec2 {
    DVec2::from_angle(share(picks) * std::f64::consts::TAU)
}

/// Anywhere in the picture, in pixels.
pub fn place(picks: &mut Picks) -> DVec2 {
    DVec2::new(share(picks), share(picks)) * DVec2::from(SIZE.map(f64::from))
}

/// Each 8 pixels long.
pub fn segments(count: usize, picks: &mut Picks) -> Vec<[[f64; 2]; 2]> {
    let segment = |_| {
        let (middle, half) = (place(picks), direction(picks) * 4.0);
        [(middle - half).into(), (middle + half).into()]
    };
    (0..count).map(segment).collect()
}

/// Winding roads with this many segments in all, and a polygon for each hundred of those. Both are in no order of place.
pub fn map(count: usize) -> [Vec<Vec<[f64; 2]>>; 2] {
    let picks = &mut Picks::default();
    let anywhere = |picks: &mut Picks| MAP_CORNER + DVec2::new(share(picks), share(picks)) * MAP_SIDE;
    let road = |_| {
        let (mut at, mut way, mut bend) = (anywhere(picks), direction(picks), 0.0);
        let point = |_| {
            bend = 0.9 * bend + (share(picks) - 0.5) * 0.05;
            way = DVec2::from_angle(bend).rotate(way);
            at += way * 3.0;
            at.into()
        };
        (0..=ROAD_SEGMENTS.min(count)).map(point).collect()
    };
    let roads = (0..count.div_ceil(ROAD_SEGMENTS)).map(road).collect();
    let polygon = |_| {
        let (middle, corners) = (anywhere(picks), 5 + picks.below(12));
        let corner = |index: usize| DVec2::from_angle(index as f64 / corners as f64 * std::f64::consts::TAU);
        (0..corners).map(|index| (middle + corner(index) * (15.0 + 30.0 * share(picks))).into()).collect()
    };
    [roads, (0..count / 100).map(polygon).collect()]
}

/// The middle and the height of each view, from the whole map down to a hundred metres while panning.
pub fn flight() -> impl Iterator<Item = (DVec2, f64)> {
    (0..24).map(|frame| f64::from(frame) / 23.0).map(|share| {
        let height = MAP_SIDE * (100.0 / MAP_SIDE).powf(share);
        (MAP_CORNER + MAP_SIDE * (0.5 + DVec2::new(0.2, -0.1) * share), height)
    })
}
