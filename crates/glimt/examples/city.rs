//! Builds the plan of a made-up city as a layer, and draws it.
//!
//! Run it with `cargo run --release -p glimt --example city -- city.png`.

use glimt::effect::Color;
use glimt::extend::math::hash_word;
use glimt::glam::DVec2;
use glimt::render::{Camera, Gpu, Offscreen};
use glimt::scene::Look;
use glimt::vector::{Cap, Layer, Shape, Stroke};

/// In UTM metres.
const CENTRE: DVec2 = DVec2::new(448_000.0, 5_411_000.0);

const ROOFS: [u32; 5] = [0xd9b8_9cff, 0xe0c7_adff, 0xcfa5_88ff, 0xd8cc_bcff, 0xc48f_75ff];

type Ring = Vec<DVec2>;

#[derive(Default)]
struct City {
    draws: u32,
    /// Grounds, buildings, trees, the edges of streets, and streets, in paint order.
    sheets: [Vec<Shape>; 5],
}

fn river(x: f64) -> f64 {
    170.0 * (x / 430.0 + 0.6).sin() + 45.0 * (x / 170.0).sin() - 0.16 * x - 90.0
}

/// Bends straight lines a little, and moves them to the city.
fn placed(points: &[DVec2]) -> Vec<[f64; 2]> {
    points
        .iter()
        .map(|&at| (CENTRE + at + DVec2::new((at.y / 190.0).sin(), (at.x / 230.0).cos()) * 26.0).into())
        .collect()
}

fn divided(from: DVec2, to: DVec2, longest: f64) -> impl Iterator<Item = DVec2> {
    let count = (from.distance(to) / longest).ceil().max(1.0);
    (0..count as u32).map(move |step| from.lerp(to, f64::from(step) / count))
}

fn edges(ring: &[DVec2]) -> impl Iterator<Item = (DVec2, DVec2)> {
    ring.iter().copied().zip(ring.iter().copied().cycle().skip(1))
}

/// The part of a convex ring on the left of a line.
fn cut(ring: &[DVec2], through: DVec2, along: DVec2) -> Ring {
    let side = |at: DVec2| along.perp_dot(at - through);
    let kept = |(a, b)| {
        [(side(a) >= 0.0).then_some(a), (side(a) * side(b) < 0.0).then(|| a.lerp(b, side(a) / (side(a) - side(b))))]
    };
    edges(ring).flat_map(kept).flatten().collect()
}

fn inset(ring: &[DVec2], by: f64) -> Ring {
    edges(ring).fold(ring.to_vec(), |rest, (a, b)| cut(&rest, a + (b - a).normalize_or_zero().perp() * by, b - a))
}

fn area(ring: &[DVec2]) -> f64 {
    edges(ring).map(|(a, b)| a.perp_dot(b) / 2.0).sum()
}

fn middle(ring: &[DVec2]) -> DVec2 {
    ring.iter().sum::<DVec2>() / ring.len() as f64
}

fn is_dry(at: DVec2, margin: f64) -> bool {
    (at.y - river(at.x)).abs() > margin
}

impl City {
    fn random(&mut self) -> f64 {
        self.draws += 1;
        f64::from(hash_word(self.draws)) / f64::from(u32::MAX)
    }

    /// Cuts a ring across its longest side, and returns the halves and the ends of the cut.
    fn halve(&mut self, ring: &[DVec2], slant: f64) -> ([Ring; 2], Ring) {
        let (a, b) = edges(ring).max_by(|p, q| p.0.distance(p.1).total_cmp(&q.0.distance(q.1))).unwrap_or_default();
        let through = a.lerp(b, 0.38 + 0.24 * self.random());
        let along = DVec2::from_angle((self.random() - 0.5) * slant).rotate((b - a).normalize().perp());
        let halves = [along, -along].map(|along| cut(ring, through, along));
        let ends = halves[0].iter().copied().filter(|&at| along.perp_dot(at - through).abs() < 1e-6).collect();
        (halves, ends)
    }

    fn street(&mut self, ends: &[DVec2], width: f64) {
        let points: Ring = divided(ends[0], ends[1], 6.0).chain([ends[1]]).collect();
        for run in points.split(|&at| width < 12.0 && !is_dry(at, 62.0)).filter(|run| run.len() > 1) {
            let [edge, inside] = if width < 12.0 { [0xcfc8_bcff, 0xffff_ffff] } else { [0xd4a0_4aff, 0xffdf_8eff] };
            self.sheets[3].push(Shape::line(placed(run), Stroke::metres(width as f32 + 2.0, Color::hex(edge))));
            self.sheets[4].insert(
                if width < 12.0 { 0 } else { self.sheets[4].len() },
                Shape::line(placed(run), Stroke::metres(width as f32, Color::hex(inside))),
            );
        }
    }

    fn district(&mut self, ring: &[DVec2]) {
        let size = area(ring).sqrt();
        if size < 62.0 + middle(ring).length() / 22.0 + 25.0 * self.random() {
            return self.block(&inset(ring, 5.5));
        }
        let (halves, ends) = self.halve(ring, if size > 500.0 { 1.1 } else { 0.1 });
        if ends.len() == 2 {
            self.street(
                &ends,
                if size > 620.0 {
                    13.0
                } else if size > 220.0 {
                    8.0
                } else {
                    4.5
                },
            );
        }
        halves.iter().filter(|half| half.len() > 2).for_each(|half| self.district(half));
    }

    fn block(&mut self, ring: &[DVec2]) {
        if ring.len() < 3 {
            return;
        }
        let at = middle(ring);
        if self.random() > 0.06 && (at - DVec2::new(-520.0, 260.0)).length() > 150.0 {
            return self.lots(ring, &inset(ring, 13.0));
        }
        let outline: Ring = edges(ring).flat_map(|(a, b)| divided(a, b, 10.0)).collect();
        self.sheets[0].push(Shape::polygon(placed(&outline), Color::hex(0xc5df_a8ff)));
        for _ in 0..(area(ring) / 130.0) as u32 {
            let corner = outline[(self.random() * outline.len() as f64) as usize % outline.len()];
            let (tree, width) = (at.lerp(corner, 0.95 * self.random().sqrt()), 4.0 + 5.0 * self.random());
            self.sheets[2].extend(
                is_dry(tree, 70.0)
                    .then(|| Shape::line(placed(&[tree]), Stroke::metres(width as f32, Color::hex(0x6fa8_5ab0)))),
            );
        }
    }

    /// Houses stand along the street, round a yard.
    fn lots(&mut self, ring: &[DVec2], yard: &[DVec2]) {
        if area(ring) > 150.0 + 160.0 * self.random() {
            return self.halve(ring, 0.0).0.iter().filter(|half| half.len() > 2).for_each(|half| self.lots(half, yard));
        }
        let is_in_yard = yard.len() > 2 && edges(yard).all(|(a, b)| (b - a).perp_dot(middle(ring) - a) > 0.0);
        if (!is_in_yard || self.random() < 0.15) && ring.iter().all(|&at| is_dry(at, 76.0)) {
            let roof = Color::hex(ROOFS[(self.random() * 4.999) as usize]);
            self.sheets[1].push(Shape {
                stroke: Some(Stroke::pixels(0.5, Color::hex(0x8a6a_55ff))),
                ..Shape::polygon(placed(ring), roof)
            });
        }
    }
}

fn plan() -> Layer {
    let (mut city, mut layer) = (City::default(), Layer::default());
    city.district(&[[-1.0, -0.7], [1.0, -0.7], [1.0, 0.7], [-1.0, 0.7]].map(|corner| DVec2::from(corner) * 2000.0));
    let bank = |offset: f64| {
        (-250..=250).map(|step| f64::from(step) * 8.0).map(|x| DVec2::new(x, river(x) + offset)).collect::<Ring>()
    };
    let [grounds, buildings, trees, street_edges, streets] = city.sheets;
    layer.extend(grounds);
    let water = placed(&[bank(50.0), bank(-50.0).into_iter().rev().collect()].concat());
    layer.push(Shape {
        stroke: Some(Stroke::pixels(1.2, Color::hex(0x6fa3_c4ff))),
        ..Shape::polygon(water, Color::hex(0xa6d0_e8ff))
    });
    layer.push(Shape::line(
        placed(&bank(0.0)),
        Stroke { dashes: vec![9.0, 6.0], cap: Cap::Butt, ..Stroke::pixels(1.0, Color::hex(0x4f86_adff)) },
    ));
    layer.extend([buildings, trees, street_edges].into_iter().flatten());
    for quay in [62.0, -62.0].map(|offset| placed(&bank(offset))) {
        layer.extend(
            [(10.0, 0xcfc8_bcff), (8.0, 0xffff_ffff)]
                .map(|(width, color)| Shape::line(quay.clone(), Stroke::metres(width, Color::hex(color)))),
        );
    }
    layer.extend(streets);
    // A translucent route, which is no darker where it bends or crosses itself.
    let tram = (0..=400).map(|step| f64::from(step) / 400.0 * std::f64::consts::TAU);
    let tram: Ring = tram
        .map(|angle| DVec2::new(760.0 * angle.cos() + 60.0, 330.0 * (2.0 * angle).sin() + 90.0 * angle.cos()))
        .collect();
    layer.push(Shape::line(placed(&tram), Stroke::pixels(7.0, Color::hex(0xc820_5a90))));
    for stop in tram.into_iter().step_by(20).map(|stop| placed(&[stop])) {
        layer.extend(
            [(13.0, 0xa010_48ff), (8.0, 0xffff_ffff)]
                .map(|(width, color)| Shape::line(stop.clone(), Stroke::pixels(width, Color::hex(color)))),
        );
    }
    layer
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let (mut layer, path) = (plan(), std::env::args().nth(1).unwrap_or_else(|| "city.png".into()));
    let mut offscreen = Offscreen::new(&Gpu::headless()?, [1280, 720])?;
    offscreen.renderer.look = Some(Look { background: Color::hex(0xf3ef_e6ff), ..Look::default() });
    offscreen.capture(&mut layer, &Camera::plan(CENTRE, 1150.0))?.save(&path)?;
    println!("Drew {} shapes in {} calls to {path}", layer.len(), offscreen.renderer.stats().draws);
    Ok(())
}
