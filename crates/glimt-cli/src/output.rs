//! Output files, which appear whole or not at all.

use std::io::{BufWriter, Write};
use std::path::{Path, PathBuf};

use anyhow::{Context, Result};
use tempfile::TempPath;

pub fn folder_of(file: &Path) -> &Path {
    file.parent().filter(|folder| !folder.as_os_str().is_empty()).unwrap_or(Path::new("."))
}

/// Refuses an output that would replace the file that it is made from.
pub fn protect_input(input: &Path, output: &Path) {
    if input.canonicalize().is_ok_and(|input| output.canonicalize().is_ok_and(|output| input == output)) {
        crate::usage_error(&format!("the output would overwrite {}, which it is made from", input.display()));
    }
}

/// A file that is written under another name until it is complete, and deleted if it never is.
pub struct Pending {
    partial: TempPath,
    destination: PathBuf,
}

fn cannot_write(destination: &Path) -> String {
    format!("cannot write {}", destination.display())
}

impl Pending {
    pub fn new(destination: &Path) -> Result<Self> {
        // The rename would put a plain file in the place of a link, a device or a pipe.
        let is_there = destination.symlink_metadata().is_ok();
        anyhow::ensure!(!is_there || destination.is_file(), "{}: it is not a plain file", cannot_write(destination));
        let destination = &if is_there { destination.canonicalize()? } else { destination.to_owned() };
        let mut builder = tempfile::Builder::new();
        // Less the umask, as for any new file. Temporary files are private by default.
        #[cfg(unix)]
        builder.permissions(std::os::unix::fs::PermissionsExt::from_mode(0o666));
        let file = builder.prefix(".glimt-").suffix(".partial").tempfile_in(folder_of(destination));
        let file =
            file.map_err(|error| std::io::Error::from(error.kind())).with_context(|| cannot_write(destination))?;
        Ok(Self { partial: file.into_temp_path(), destination: destination.to_owned() })
    }

    /// A file with what `write` writes, ready to be put in place.
    pub fn with(destination: &Path, write: impl FnOnce(&mut dyn Write) -> Result<()>) -> Result<Self> {
        let pending = Self::new(destination)?;
        let fill = || {
            let mut file = BufWriter::with_capacity(1 << 16, std::fs::File::create(&pending.partial)?);
            write(&mut file)?;
            // Or a crash could leave the new name without the content.
            anyhow::Ok(file.into_inner()?.sync_data()?)
        };
        fill().with_context(|| cannot_write(destination))?;
        Ok(pending)
    }

    /// Where to write it for now.
    pub fn path(&self) -> &Path {
        &self.partial
    }

    pub fn finish(self) -> Result<()> {
        self.partial
            .persist(&self.destination)
            .map_err(|error| error.error)
            .with_context(|| cannot_write(&self.destination))
    }
}
