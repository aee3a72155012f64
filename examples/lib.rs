//! The example effects and scenes, as the text of their files.

macro_rules! examples {
    ($($name:literal),+) => {
        /// The name and text of each. The first is the one to start from.
        pub const ALL: &[(&str, &str)] = &[$(($name, include_str!(concat!($name, ".jsonc")))),+];
    };
}
examples!(
    "sparks",
    "fire",
    "fireworks",
    "fountain",
    "rain",
    "explosion",
    "portal",
    "snow",
    "magic_trail",
    "ball_pit",
    "murmuration",
    "galaxies",
    "foundry",
    "circles",
    "forge",
    "campfire",
    "gearbox",
    "comets"
);

macro_rules! files {
    ($($name:literal),+) => {
        /// The name and content of each file that they name.
        pub const FILES: &[(&str, &[u8])] = &[$(($name, include_bytes!($name))),+];
    };
}
files!("knot.obj", "sparks.jsonc", "fire.jsonc", "camp.glb", "walker.glb", "gearbox.glb");
