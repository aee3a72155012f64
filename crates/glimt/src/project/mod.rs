//! A scene that is being worked on: with its files, or with a server's document.

mod history;
mod save;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

use glimt_doc::{Filter, Origin, Subscription};
use glimt_live::{Client, Connection};

use crate::scene::Components;
use crate::{Error, Folder, Scene, SceneSettings, Settings, folder_of};
use history::History;

/// A scene that can be saved, shared and recovered.
pub struct Project {
    /// Edit it and run it as any other.
    pub scene: Scene,
    path: PathBuf,
    client: Option<Client>,
    history: Option<History>,
    changes: Subscription,
    is_unsaved: bool,
}

/// What [`Project::sync`] has taken in.
#[derive(Clone, Debug, Default)]
pub struct News {
    /// The files that have changed on disk.
    pub files: Vec<String>,
    /// Why the server has refused edits, which have been taken back.
    pub refusals: Vec<Error>,
}

impl Project {
    fn new(mut scene: Scene, path: PathBuf, client: Option<Client>) -> Self {
        let changes = scene.document_mut().subscribe(Filter::all());
        Self { scene, path, client, history: None, changes, is_unsaved: false }
    }

    /// Opens any file that [`open`](crate::open) does.
    pub fn open(path: impl AsRef<Path>, world: Settings, components: Components) -> Result<Self, Error> {
        Ok(Self::new(crate::open_with(&path, world, components)?, path.as_ref().into(), None))
    }

    /// The same for one that others will edit. It reads no file outside its folder, whatever they name.
    pub fn open_to_share(path: impl AsRef<Path>, world: Settings, components: Components) -> Result<Self, Error> {
        let (path, library) = (path.as_ref(), Arc::new(Folder::of(path.as_ref()).0.confined()));
        Ok(Self::new(crate::file::open_in(path, SceneSettings { world, components, library })?, path.into(), None))
    }

    /// Joins a server as the author `name`, with the server's seed. Models, drawings and textures are read from `folder`, and
    /// from nowhere else.
    pub fn join(
        (address, name): (&str, &str),
        folder: impl AsRef<Path>,
        world: Settings,
        components: Components,
    ) -> Result<Self, Error> {
        let ((connection, welcome), mut library) =
            (Connection::open(address, name, None)?, Folder::new(folder.as_ref()).confined());
        library.reads_documents = false;
        let world = Settings { seed: welcome.seed.into(), ..world };
        let mut scene = Scene::new(SceneSettings { world, components, library: Arc::new(library) });
        let client = Client::new(connection, welcome, &mut scene.document_mut())?;
        scene.set_file_name(&client.welcome().name);
        let file = Path::new(&client.welcome().name).file_name().unwrap_or("shared".as_ref());
        Ok(Self::new(scene, folder.as_ref().join(file), Some(client)))
    }

    /// Whether a text is the address of a server rather than the name of a file.
    pub fn is_address(text: &str) -> bool {
        text.starts_with("ws://") || text.starts_with("wss://")
    }

    /// The file that it was opened from or last saved as. For one that has joined a server, that file's name in its own folder.
    pub fn path(&self) -> &Path {
        &self.path
    }

    /// The folder that its names start from.
    pub fn folder(&self) -> &Path {
        folder_of(&self.path)
    }

    /// Its connection, if it has joined a server.
    pub fn client(&self) -> Option<&Client> {
        self.client.as_ref()
    }

    /// Sends its edits to its server, and takes in what has changed there and on disk. Call it in each frame.
    pub fn sync(&mut self) -> Result<News, Error> {
        let mut news = News { files: self.scene.reload_changed(), ..News::default() };
        if let Some(client) = &mut self.client {
            news.refusals = client.sync(&mut self.scene.document_mut(), Duration::ZERO)?;
        }
        self.note_saved(None).map(|()| news)
    }

    /// Whether it has work that is not in its files, or that its server has not confirmed.
    pub fn is_unsaved(&mut self) -> bool {
        match (self.changes.take(), &self.client) {
            (_, Some(client)) => return client.pending() > 0,
            // Comparing takes as long as the scene is large, so it is left for when the answer may well be no.
            (Some(set), _) if set.origin == Origin::EDIT => self.is_unsaved = true,
            (Some(_), _) => self.compare(),
            (None, _) => {}
        }
        self.is_unsaved
    }

    fn files(&self) -> Vec<String> {
        self.scene.saved().keys().filter(|file| self.scene.has_file(file)).cloned().collect()
    }

    fn compare(&mut self) {
        self.changes.take();
        self.is_unsaved = match self.scene.file_name() {
            "" => self.scene.document().history().next().is_some(),
            _ => self.files().iter().any(|file| self.scene.is_unsaved(file)),
        };
    }
}
