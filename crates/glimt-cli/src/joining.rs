//! The options of commands that can join a server.

use std::path::PathBuf;

use clap::Args;

#[derive(Args)]
pub struct Joining {
    /// With an address: where the document's models, drawings and textures are on this computer
    #[arg(long, value_name = "DIR", default_value = ".")]
    pub folder: PathBuf,
    /// With an address: what the others and the log call you [default: your user name]
    #[arg(long)]
    name: Option<String>,
}

pub fn user_name() -> String {
    ["USER", "USERNAME"].into_iter().find_map(|name| std::env::var(name).ok()).unwrap_or_else(|| "someone".into())
}

impl Joining {
    pub fn name(&self) -> String {
        self.name.clone().unwrap_or_else(user_name)
    }
}
