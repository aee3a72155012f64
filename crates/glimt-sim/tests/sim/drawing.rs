//! Draw data.

use glam::{DVec3, Vec3};
use glimt_sim::{DrawData, Pose};
use serde_json::json;

use crate::support::{Run, assert_at, assert_near, shot};

#[test]
fn sprites_move_smoothly_between_slow_steps() {
    let modifiers = json!([{ "type": "rotator" }, { "type": "vortex", "angular": true, "speed": 90 }]);
    let group = json!({
        "lifetime": 4, "radius": 1, "scale": { "from": 0, "to": 4 }, "spin": 90, "color": "#808080", "color_space": "srgb",
        "emitters": [shot([1.0, 0.0, 0.0], [0.0, 2.0, 0.0])], "modifiers": modifiers,
    });
    let mut run = Run::new(&json!({ "steps_per_second": 10, "groups": [group] }));
    let mut data = DrawData::default();
    run.world.advance(0.1);
    for frame in 0..200 {
        run.world.draw_data(DVec3::Z, Vec3::Z, &mut data);
        let (sprite, time) = (data.groups()[0].get(0), f64::from(frame) / 144.0);
        let turn = time * std::f64::consts::FRAC_PI_2;
        assert_at(sprite.position.as_dvec3() + DVec3::Z, [turn.cos(), 2.0 * time, -turn.sin()], 1e-4);
        assert_near(sprite.angle, turn, 1e-4);
        assert_near(sprite.radius, time, 1e-4);
        assert_near(sprite.color[0], ((128.0 / 255.0 + 0.055) / 1.055f64).powf(2.4), 1e-4);
        run.world.advance(1.0 / 144.0);
    }
}

#[test]
fn a_particle_is_not_drawn_before_its_birth() {
    let mut run = Run::of_group(json!({ "emitters": [{ "type": "static", "flow": 600 }] }));
    let mut data = DrawData::default();
    run.world.advance(1.55 / 60.0);
    run.world.draw_data(DVec3::ZERO, Vec3::Z, &mut data);
    assert_eq!((0..10).filter(|&index| data.groups()[0].get(index).radius > 0.0).count(), 6);
}

#[test]
fn alpha_sprites_are_sorted_from_the_back_with_stable_ties_across_instances() {
    for count in [1, 255, 256, 257, 3664, 40_000] {
        let emitters = [("box", count), ("point", 9)].map(
            |(shape, count)| json!({ "type": "static", "bursts": [{ "count": count }], "zone": { "type": shape } }),
        );
        let mut run =
            Run::of_group(json!({ "capacity": 50_000, "emitters": emitters, "renderer": { "blend": "alpha" } }));
        run.world.spawn(run.effect, Pose::at([0.0, 0.0, 0.25])).unwrap();
        let mut data = DrawData::default();
        run.steps(2).world.draw_data(DVec3::ZERO, Vec3::NEG_Z, &mut data);
        let sprites = &data.groups()[0];
        let mut expected: Vec<_> = (0..2 * (count + 9)).collect();
        expected.sort_by(|&a, &b| {
            sprites.get(a as usize).position.z.partial_cmp(&sprites.get(b as usize).position.z).unwrap()
        });
        assert_eq!(sprites.order(), expected);
    }
}
