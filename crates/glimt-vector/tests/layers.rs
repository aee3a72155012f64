//! Layers against brute force.

use glam::DVec2;
use glimt_sim::effect::Color;
use glimt_vector::block::FILL;
use glimt_vector::{Fill, FillRule, Layer, Level, Shape, Stroke};
use proptest::prelude::*;

const RED: Color = Color::hex(0xff00_00ff);

fn seeded(cases: u32) -> ProptestConfig {
    ProptestConfig {
        cases,
        rng_seed: prop::test_runner::RngSeed::Fixed(1),
        failure_persistence: None,
        ..Default::default()
    }
}

fn winding(shape: &Shape, [x, y]: [f64; 2]) -> i32 {
    let edges = shape.paths().flat_map(|ring| ring.iter().zip(ring.iter().cycle().skip(1)));
    let crossed =
        edges.filter(|(a, b)| (a[1] > y) != (b[1] > y) && a[0] + (y - a[1]) / (b[1] - a[1]) * (b[0] - a[0]) > x);
    crossed.map(|(a, b)| if b[1] > a[1] { 1 } else { -1 }).sum()
}

fn distance(point: DVec2, [a, b]: [DVec2; 2]) -> f64 {
    point.distance(a.lerp(b, ((point - a).dot(b - a) / a.distance_squared(b).max(1e-300)).clamp(0.0, 1.0)))
}

fn wave(count: usize, offset: f64) -> Vec<[f64; 2]> {
    (0..count).map(|index| index as f64).map(|x| [x, offset + 40.0 * (x / 90.0).sin() + (x * 1.7).sin()]).collect()
}

fn primitives(level: &Level) -> usize {
    level.blocks.iter().map(|block| block.primitives).sum()
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn the_top_fill_is_picked_by_either_rule(
        polygons in prop::collection::vec((prop::collection::vec(prop::collection::vec([0..20u8, 0..20], 0..9), 1..3), any::<bool>()), 1..4),
        probes in prop::collection::vec([0.0..20f64, 0.0..20f64], 60),
    ) {
        let shape = |(rings, is_odd): &(Vec<Vec<[u8; 2]>>, bool)| {
            let mut holes: Vec<Vec<_>> = rings.iter().map(|ring| ring.iter().map(|point| point.map(f64::from)).collect()).collect();
            let fill = Some(Fill { color: RED, rule: if *is_odd { FillRule::EvenOdd } else { FillRule::NonZero } });
            Shape { points: holes.remove(0), holes, fill, ..Shape::default() }
        };
        let (shapes, layer): (Vec<_>, Layer) = (polygons.iter().map(shape).collect(), polygons.iter().map(shape).collect());
        for probe in probes {
            let is_inside = |&index: &usize| if polygons[index].1 { winding(&shapes[index], probe) % 2 } else { winding(&shapes[index], probe) } != 0;
            prop_assert_eq!(layer.pick(probe, 1.0, 0.0), (0..shapes.len()).rfind(is_inside));
        }
    }

    #[test]
    fn edits_equal_those_of_a_list(edits in prop::collection::vec((0..99usize, 0..3usize, prop::collection::vec(0..9000usize, 0..4)), 1..14)) {
        let (mut layer, mut list) = (Layer::default(), Vec::new());
        for (start, removed, sizes) in edits {
            let start = start % (list.len() + 1);
            let (range, added) = (start..list.len().min(start + removed), sizes.iter().map(|&size| Shape::line(vec![[1.0; 2]; size], Stroke::default())));
            layer.splice(range.clone(), added.clone());
            list.splice(range, added);
        }
        prop_assert_eq!((0..).map_while(|index| layer.get(index)).collect::<Vec<_>>(), list);
    }
}

#[test]
fn each_level_stays_within_its_error_and_halves_the_last() {
    let points = wave(3000, 5e6);
    let layer = Layer::from_iter([Shape::line(points.clone(), Stroke::default())]);
    let chunk = layer.chunks().next().unwrap();
    assert!(
        chunk.levels().len() > 2
            && chunk.levels().windows(2).all(|pair| primitives(&pair[1]) * 2 <= primitives(&pair[0]))
    );
    for Level { error, blocks, .. } in chunk.levels() {
        let ends = |&primitive: &u32| [0, 1].map(|end| chunk.grid().place(blocks[0].point(primitive, end)));
        let segments: Vec<_> = blocks[0].words[..blocks[0].primitives].iter().map(ends).collect();
        assert!(points.iter().all(|&point| segments.iter().any(|&ends| distance(point.into(), ends) <= error + 1e-5)));
    }
}

#[test]
fn a_segment_takes_at_most_20_bytes_and_an_edit_changes_one_chunk() {
    let mut layer: Layer =
        (0..60).map(|row| Shape::line(wave(1001, f64::from(row) * 100.0), Stroke::default())).collect();
    let bytes = |layer: &Layer| {
        4 * layer.chunks().flat_map(|chunk| &chunk.levels()[0].blocks).map(|block| block.words.len()).sum::<usize>()
    };
    assert!(bytes(&layer) < 13 * 60_000);
    let before: Vec<_> = layer.chunks().map(|chunk| chunk.id()).collect();
    layer.set(31, Shape::line(wave(1200, 0.0), Stroke::default()));
    assert_eq!((before.len(), layer.chunks().filter(|chunk| !before.contains(&chunk.id())).count()), (4, 1));

    let ends: Vec<_> = wave(100_000, 0.0).as_chunks().0.to_vec();
    layer.clear();
    layer.add_segments(&ends, &Stroke::default());
    assert_eq!(bytes(&layer) / ends.len(), 20);
}

#[test]
fn segments_are_shapes_like_any_other() {
    let mut ends: Vec<_> = (0..40_000).map(f64::from).map(|x| [[x, 0.0], [x, 1.0]]).collect();
    ends[20_000][1][0] = f64::NAN;
    let mut layer = Layer::default();
    layer.add_segments(&ends, &Stroke::metres(0.2, RED));
    assert_eq!(
        [7.09, 7.11, 20_000.0, 20_001.0, 39_999.0].map(|x| layer.pick([x, 0.5], 1.0, 0.0)),
        [Some(7), None, None, Some(20_001), Some(39_999)]
    );
    assert_eq!(layer.pick([7.3, 0.5], 0.1, 2.5), Some(7));
    layer.splice(0..5, []);
    assert_eq!((layer.len(), layer.pick([7.0, 0.5], 1.0, 0.0)), (39_995, Some(2)));
}

#[test]
fn specks_merge_and_keep_their_area() {
    let corner = |index: u32| DVec2::new(f64::from(index % 60), f64::from(index / 60)) * 10.0;
    let square = |index| {
        Shape::polygon([DVec2::ZERO, DVec2::X, DVec2::ONE, DVec2::Y].map(|step| (corner(index) + step).into()), RED)
    };
    let layer: Layer = (0..3600).map(square).collect();
    let chunk = layer.chunks().next().unwrap();
    assert!(primitives(chunk.levels().last().unwrap()) < 100);
    for block in chunk.levels().iter().map(|level| &level.blocks[0]) {
        let fills = block.words[..block.primitives].iter().filter(|&primitive| primitive & FILL != 0);
        let area = |&primitive: &u32| {
            let [a, b, c, _] = [0, 1, 2, 3].map(|index| chunk.grid().place(block.point(primitive, index)));
            (b - a).perp_dot(c - a).abs()
        };
        assert!((fills.map(area).sum::<f64>() - 3600.0).abs() < 0.1);
    }
}

#[test]
fn a_polygon_that_is_filled_in_parts_keeps_its_inside() {
    let rose = |turns: f64, radius: f64| {
        let point = |share: f64| {
            DVec2::from_angle(share * turns * std::f64::consts::TAU) * radius * (1.0 + 0.3 * (share * 911.0).sin())
        };
        (0..9000).map(|step| point(f64::from(step) / 9000.0).to_array()).collect::<Vec<_>>()
    };
    for rule in [FillRule::EvenOdd, FillRule::NonZero] {
        let shape = Shape {
            points: rose(2.0, 10.0),
            holes: vec![rose(-1.0, 4.0)],
            fill: Some(Fill { color: RED, rule }),
            ..Shape::default()
        };
        let layer = Layer::from_iter([shape.clone()]);
        for probe in (0..900).map(|index| [index % 30, index / 30].map(|step| f64::from(step) * 0.8731 - 13.0)) {
            let is_inside =
                if rule == FillRule::EvenOdd { winding(&shape, probe) % 2 } else { winding(&shape, probe) } != 0;
            assert_eq!(layer.pick(probe, 1.0, 0.0).is_some(), is_inside, "{probe:?}");
        }
    }
}
