//! The example effects and scenes, as the text of their files.

macro_rules! examples {
    ($($name:literal),+) => {
        /// The name and text of each. The first is the one to start from.
        pub const ALL: &[(&str, &str)] = &[$(($name, include_str!(concat!("../../../examples/", $name, ".jsonc")))),+];
    };
}
examples!(
    "sparks",
    "fire",
    "fireworks",
    "fountain",
    "rain",
    "ball_pit",
    "murmuration",
    "galaxies",
    "foundry",
    "circles",
    "forge"
);

/// The name and text of each file that they name.
pub const FILES: &[(&str, &str)] =
    &[("knot.obj", include_str!("../../../examples/knot.obj")), ("sparks.jsonc", ALL[0].1), ("fire.jsonc", ALL[1].1)];
