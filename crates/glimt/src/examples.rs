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
        pub const FILES: &[(&str, &[u8])] = &[$(($name, include_bytes!(concat!("../../../examples/", $name)))),+];
    };
}
files!("knot.obj", "sparks.jsonc", "fire.jsonc", "camp.glb", "walker.glb", "gearbox.glb");

/// The name that their `$schema` gives.
pub const SCHEMA_FILE: &str = "glimt.schema.json";

/// The text of that file.
pub fn schema() -> String {
    format!("{:#}\n", crate::scene::Format::default().json_schema())
}

/// Writes one's text to a new file, with the files that it names and the schema beside it.
#[cfg(feature = "write")]
pub fn write(text: &str, path: &std::path::Path) -> Result<(), crate::Error> {
    use crate::{Error, Fault, Pending, folder_of};

    let in_the_way = |message| Err(Error::new(Fault::InUse, "", message));
    if path.exists() {
        return in_the_way(format!("{} already exists; choose another name, or delete it first", path.display()));
    }
    let example = Pending::of(path, text)?;
    for (name, content) in FILES.iter().filter(|(name, _)| text.contains(&format!("{name:?}"))) {
        match folder_of(path).join(name) {
            other if !other.exists() => Pending::of(&other, content)?.finish()?,
            other if std::fs::read(&other).is_ok_and(|found| found == *content) => {}
            other => {
                return in_the_way(format!(
                    "the example needs {}, and another file of that name is in the way",
                    other.display()
                ));
            }
        }
    }
    Pending::of(&folder_of(path).join(SCHEMA_FILE), schema())?.finish()?;
    example.finish()
}
