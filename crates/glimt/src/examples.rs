//! The example effects and scenes, as the text of their files.

pub use glimt_examples::{ALL, FILES};

/// The content of one's file, or of one that they name, for [`Folder::reading_with`](crate::Folder::reading_with).
pub fn read(file: &str) -> std::io::Result<Vec<u8>> {
    let own = ALL.iter().find(|(name, _)| file.strip_suffix(".jsonc") == Some(name)).map(|(_, text)| text.as_bytes());
    let found = own.or_else(|| FILES.iter().find(|(name, _)| *name == file).map(|(_, bytes)| *bytes));
    found.map(Vec::from).ok_or_else(|| std::io::Error::other("there is no such file among the examples"))
}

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
