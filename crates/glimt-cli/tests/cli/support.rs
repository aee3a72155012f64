use std::fs;
use std::process::Command;

use tempfile::TempDir;

pub const GLIMT: &str = env!("CARGO_BIN_EXE_glimt");

pub struct Folder(pub TempDir);

impl Folder {
    /// With the starter effect in `fx.jsonc`.
    pub fn new() -> Self {
        let folder = Self(tempfile::tempdir().unwrap());
        folder.succeed("new fx.jsonc");
        folder
    }

    pub fn command(&self, arguments: &str) -> Command {
        let mut command = Command::new(GLIMT);
        command.args(arguments.split(' ')).current_dir(self.0.path());
        command
    }

    #[track_caller]
    pub fn succeed(&self, arguments: &str) -> String {
        let output = self.command(arguments).output().unwrap();
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
        String::from_utf8(output.stdout).unwrap()
    }

    pub fn path(&self, name: &str) -> std::path::PathBuf {
        self.0.path().join(name)
    }

    pub fn write(&self, name: &str, text: &str) {
        fs::write(self.path(name), text).unwrap();
    }

    pub fn text(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    pub fn names(&self) -> Vec<String> {
        let mut names: Vec<_> = fs::read_dir(self.0.path())
            .unwrap()
            .map(|entry| entry.unwrap().file_name().into_string().unwrap())
            .collect();
        names.sort();
        names
    }
}

#[track_caller]
pub fn assert_fails(command: &mut Command, status: i32, words: &str) {
    let output = command.output().unwrap();
    let errors = String::from_utf8_lossy(&output.stderr);
    assert!(output.status.code() == Some(status) && errors.contains(words), "{}: {errors}", output.status);
}
