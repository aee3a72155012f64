//! The transcendental functions and hashes against double precision and statistics.

use glimt_kernel::{Float, Uint, Vec3, math, noise};

fn lane(x: f32) -> Float<u32> {
    Float(x.to_bits())
}

fn number(x: Float<u32>) -> f64 {
    f32::from_bits(x.0).into()
}

fn sweep(low: f32, high: f32) -> impl Iterator<Item = f32> {
    (0..=20_000).map(move |step| low + (high - low) * step as f32 / 20_000.0)
}

#[test]
fn sine_and_cosine_are_within_3e_7() {
    for turns in sweep(-3.0, 3.0).chain(sweep(1000.0, 1001.0)) {
        let (sine, cosine) = math::sin_cos_turns(lane(turns));
        let (true_sine, true_cosine) = (f64::from(turns) * std::f64::consts::TAU).sin_cos();
        assert!((number(sine) - true_sine).abs() < 3e-7, "sine of {turns}");
        assert!((number(cosine) - true_cosine).abs() < 3e-7, "cosine of {turns}");
    }
}

#[test]
fn exp2_and_log2_are_accurate() {
    for x in sweep(-120.0, 120.0) {
        let power = math::exp2(lane(x));
        assert!((number(power) / f64::from(x).exp2() - 1.0).abs() < 3e-7, "2^{x}");
        let exact = number(power).log2();
        assert!((number(math::log2(power)) - exact).abs() < 2e-7 * exact.abs().max(1.0), "log2 of 2^{x}");
    }
}

#[test]
fn draws_for_consecutive_ids_are_uniform_and_independent() {
    let mut cells = [0.0f64; 256];
    for id in 0..256_000 {
        let [a, b] = [1, 2].map(|salt| number(math::random(math::hash(Uint(id)), Uint(math::hash_word(salt)))));
        cells[(a * 16.0) as usize * 16 + (b * 16.0) as usize] += 1.0;
    }
    let chi_square: f64 = cells.iter().map(|count| (count - 1000.0).powi(2) / 1000.0).sum();
    // 255 degrees of freedom: the mean is 255 and the deviation 22.6.
    assert!((170.0..350.0).contains(&chi_square), "{chi_square}");
}

/// Places that fall evenly into the cells of the noise.
fn places() -> impl Iterator<Item = [f32; 3]> {
    (0..100_000).map(|id| {
        [1, 2, 3]
            .map(|salt| (number(math::random(math::hash(Uint(id)), Uint(math::hash_word(salt)))) * 40.0 - 20.0) as f32)
    })
}

fn vector([x, y, z]: [f32; 3]) -> Vec3<u32> {
    Vec3::new(lane(x), lane(y), lane(z))
}

#[test]
fn noise_is_centred_and_fills_its_range_without_being_cut_off() {
    let values: Vec<_> = places().map(|place| number(noise::noise(vector(place)))).collect();
    let share = |least: f64| values.iter().filter(|value| value.abs() >= least).count() as f64 / 1e5;
    assert!((values.iter().sum::<f64>() / 1e5).abs() < 0.01);
    assert!(share(1.0) < 1e-3 && share(0.5) > 0.05, "{} {}", share(1.0), share(0.5));
}

#[test]
fn curl_is_about_1_long_and_has_no_divergence() {
    let curl = |place| {
        let Vec3 { x, y, z } = noise::curl(vector(place));
        [x, y, z].map(number)
    };
    let length = (places().flat_map(curl).map(|part| part * part).sum::<f64>() / 1e5).sqrt();
    assert!((0.9..1.1).contains(&length), "{length}");
    for place in places().take(5000) {
        let slopes = [0, 1, 2].map(|axis| {
            let moved =
                |by: f32| curl(std::array::from_fn(|other| place[other] + if other == axis { by } else { 0.0 }))[axis];
            (moved(1.0 / 256.0) - moved(-1.0 / 256.0)) * 128.0
        });
        assert!(slopes.iter().sum::<f64>().abs() < 0.02, "{slopes:?} at {place:?}");
    }
}
