//! Keeps the files that a shared document names within its folder.

use std::path::{Component, Path, PathBuf};

use crate::{Error, Fault};

#[derive(Clone, Debug)]
pub(crate) struct Fence {
    root: PathBuf,
}

impl Fence {
    pub fn new(root: &Path) -> Self {
        Self { root: std::path::absolute(root.join(".")).unwrap_or_else(|_| root.into()) }
    }

    fn refusal() -> Error {
        Error::new(Fault::Unreadable, "", "a shared document can only name files within its own folder")
    }

    /// Goes by the name alone. Even a look at a file can reach another computer, as one in `//host/share` does.
    pub fn check_name(&self, path: &Path) -> Result<(), Error> {
        let descend = |depth: usize, step| match step {
            Component::Normal(_) => Some(depth + 1),
            Component::ParentDir => depth.checked_sub(1),
            Component::CurDir => Some(depth),
            _ => None,
        };
        let path = std::path::absolute(path).map_err(|_| Self::refusal())?;
        let depth = path.strip_prefix(&self.root).ok().and_then(|rest| rest.components().try_fold(0, descend));
        depth.map(drop).ok_or_else(Self::refusal)
    }

    /// Also follows links, and so needs the file to be there.
    pub fn check(&self, path: &Path) -> Result<(), Error> {
        self.check_name(path)?;
        let [root, path] = [&self.root, path].map(|path| path.canonicalize().map_err(crate::read::unreadable));
        if path?.starts_with(root?) { Ok(()) } else { Err(Self::refusal()) }
    }
}
