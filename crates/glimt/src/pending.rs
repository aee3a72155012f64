//! Files that appear whole or not at all.

use std::fmt::Display;
use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use tempfile::TempPath;

use crate::{Error, Fault};

/// The folder that a file is in, which is `.` for a bare name.
pub fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// A file that is written under another name until it is complete, and deleted if it never is.
pub struct Pending {
    partial: TempPath,
    destination: PathBuf,
}

fn cannot_write(destination: &Path, why: impl Display) -> Error {
    Error::new(Fault::Unreadable, "", format!("cannot write {}: {why}", destination.display()))
}

impl Pending {
    /// An empty one.
    pub fn new(destination: &Path) -> Result<Self, Error> {
        let fail = |error: std::io::Error| cannot_write(destination, std::io::Error::from(error.kind()));
        // The rename would put a plain file in the place of a link, a device or a pipe.
        let is_there = destination.symlink_metadata().is_ok();
        if is_there && !destination.is_file() {
            return Err(cannot_write(destination, "it is not a plain file"));
        }
        let earlier = destination.metadata().ok().map(|found| found.permissions());
        if earlier.as_ref().is_some_and(|permissions| permissions.readonly()) {
            return Err(cannot_write(destination, "it is read-only"));
        }
        let destination = if is_there { destination.canonicalize().map_err(fail)? } else { destination.to_owned() };
        let mut builder = tempfile::Builder::new();
        // Less the umask, as for any new file. Temporary files are private by default.
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        let file = builder.prefix(".glimt-").suffix(".partial").tempfile_in(folder_of(&destination)).map_err(fail)?;
        // Some file systems have no permissions to keep.
        _ = earlier.map(|permissions| file.as_file().set_permissions(permissions));
        Ok(Self { partial: file.into_temp_path(), destination })
    }

    /// One with what `write` writes, ready to be put in place.
    pub fn with(
        destination: &Path,
        write: impl FnOnce(&mut dyn Write) -> Result<(), Box<dyn std::error::Error + Send + Sync>>,
    ) -> Result<Self, Error> {
        let pending = Self::new(destination)?;
        let fill = || -> Result<(), Box<dyn std::error::Error + Send + Sync>> {
            let mut file = BufWriter::with_capacity(1 << 16, std::fs::File::create(&pending.partial)?);
            write(&mut file)?;
            // Or a crash could leave the new name without the content.
            Ok(file.into_inner()?.sync_data()?)
        };
        fill().map_err(|error| cannot_write(destination, error))?;
        Ok(pending)
    }

    /// One with these bytes.
    pub fn of(destination: &Path, bytes: impl AsRef<[u8]>) -> Result<Self, Error> {
        Self::with(destination, |file| Ok(file.write_all(bytes.as_ref())?))
    }

    /// Where to write it for now.
    pub fn path(&self) -> &Path {
        &self.partial
    }

    /// Puts it in place.
    pub fn finish(self) -> Result<(), Error> {
        self.partial.persist(&self.destination).map_err(|error| cannot_write(&self.destination, error.error))
    }
}
