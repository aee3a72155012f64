//! A document, and all that runs from it.

use std::ops::{Deref, DerefMut};
use std::sync::{Arc, Weak};

use glam::DVec3;
use glimt_doc::{Change, ChangeSet, Document, Error, Filter, Id, Subscription, Transaction};
use glimt_kernel::Isa;
use glimt_sim::effect::Assets;
use glimt_sim::{InstanceId, Settings, World};

use crate::agents::Signal;
use crate::cast::{Cast, Context};
use crate::files::Files;
use crate::format::{Components, Format, owners};
use crate::{Graph, Handle, Library, ReadScene, Transform};

/// How a [`Scene`] runs.
pub struct SceneSettings {
    /// Those of its world, with the modules that its effects can name.
    pub world: Settings,
    /// The application's own components.
    pub components: Components,
    /// Where it gets the files that it names. By default there are none.
    pub library: Arc<dyn Library>,
}

impl Default for SceneSettings {
    fn default() -> Self {
        Self { world: Settings::default(), components: Components::default(), library: Arc::new(Assets::default()) }
    }
}

/// A tree of nodes with their effects running.
///
/// Its [`Document`] is the truth, and is changed by transactions. The [`Graph`] and the [`World`] follow that by
/// themselves, as any other listener does.
pub struct Scene {
    pub(crate) document: Document,
    changes: Subscription,
    pub(crate) graph: Graph,
    pub(crate) world: World,
    pub(crate) cast: Cast,
    pub(crate) files: Files,
    pub(crate) format: Format,
    pub(crate) agents: Vec<Weak<Signal>>,
    isa: Isa,
    time: f64,
    /// The nodes that transactions have moved since the last update. What they carry jumps.
    jumps: rustc_hash::FxHashSet<Id>,
}

impl Default for Scene {
    fn default() -> Self {
        Self::new(SceneSettings::default())
    }
}

/// A scene's document, to change or to listen to. The scene takes in the changes when this is dropped.
pub struct DocumentMut<'a>(&'a mut Scene);

impl Deref for DocumentMut<'_> {
    type Target = Document;

    fn deref(&self) -> &Document {
        &self.0.document
    }
}

impl DerefMut for DocumentMut<'_> {
    fn deref_mut(&mut self) -> &mut Document {
        &mut self.0.document
    }
}

impl Drop for DocumentMut<'_> {
    fn drop(&mut self) {
        self.0.catch_up();
    }
}

impl Scene {
    /// An empty scene.
    pub fn new(SceneSettings { world, components, library }: SceneSettings) -> Self {
        Self::with_format(Format::new(world.registry.clone(), components), world, library)
    }

    pub(crate) fn with_format(format: Format, settings: Settings, library: Arc<dyn Library>) -> Self {
        let (mut document, isa) = (format.document(), settings.isa);
        Self {
            changes: document.subscribe(Filter::all()),
            document,
            graph: Graph::new(),
            world: World::new(settings),
            cast: Cast::default(),
            files: Files::new(library),
            format,
            agents: Vec::new(),
            isa,
            time: 0.0,
            jumps: Default::default(),
        }
    }

    /// What the scene is.
    pub fn document(&self) -> &Document {
        &self.document
    }

    /// The same, to change or to listen to.
    pub fn document_mut(&mut self) -> DocumentMut<'_> {
        DocumentMut(self)
    }

    /// Its nodes as they run.
    pub fn graph(&self) -> &Graph {
        &self.graph
    }

    /// The same, to pose or to listen to.
    pub fn graph_mut(&mut self) -> &mut Graph {
        &mut self.graph
    }

    /// Its particles.
    pub fn world(&self) -> &World {
        &self.world
    }

    /// The same, for bursts, queries and effects that are on no node.
    pub fn world_mut(&mut self) -> &mut World {
        &mut self.world
    }

    /// The modules and components that it knows.
    pub fn format(&self) -> &Format {
        &self.format
    }

    /// Runs `edit` in a transaction. If that or the commit fails, nothing has changed and nobody has heard anything.
    pub fn edit<T>(
        &mut self,
        label: impl Into<String>,
        edit: impl FnOnce(&mut Transaction) -> Result<T, Error>,
    ) -> Result<T, Error> {
        self.document_mut().edit(label, edit)
    }

    /// See [`Document::undo`].
    pub fn undo(&mut self) -> Result<Option<String>, Error> {
        self.document_mut().undo()
    }

    /// See [`Document::redo`].
    pub fn redo(&mut self) -> Result<Option<String>, Error> {
        self.document_mut().redo()
    }

    /// The node with this `id` or `name`, if there is just one.
    pub fn find(&self, name: &str) -> Option<Handle> {
        self.graph.handle(self.document.node_named(name)?)
    }

    /// See [`Graph::set_pose`]. The node's effects and colliders travel there during the next [`Self::advance`].
    #[inline(always)]
    pub fn set_pose(&mut self, node: Handle, pose: Transform) {
        self.graph.set_pose(node, pose);
    }

    /// The same without travelling, so that effects leave no streak and colliders strike nothing.
    pub fn teleport(&mut self, node: Handle, pose: Transform) {
        self.graph.set_pose(node, pose);
        self.jumps.extend(self.graph.id(node));
    }

    /// The running effect of a node.
    pub fn instance(&self, node: Handle) -> Option<InstanceId> {
        self.cast.effects.instance(self.graph.id(node)?)
    }

    /// Every running effect, with its node and the name of its file, from the oldest node.
    pub fn instances(&self) -> impl Iterator<Item = (Handle, &str, InstanceId)> {
        self.cast.effects.players().filter_map(|(_, node, file, instance)| Some((node, file, instance?)))
    }

    /// The seconds that have passed, which is what animations go by.
    pub fn time(&self) -> f64 {
        self.time
    }

    /// Takes animations to another time. Effects stay as they are.
    pub fn set_time(&mut self, seconds: f64) {
        self.time = if seconds.is_finite() { seconds } else { self.time };
    }

    /// Takes every effect and animation to a time, forwards or back. See [`World::seek`].
    pub fn seek(&mut self, seconds: f64) -> Result<(), Error> {
        self.update_transforms();
        for (_, node, _, instance) in self.cast.effects.players() {
            let Some(instance) = instance else { continue };
            let scale = self
                .world
                .effect_of(instance)
                .and_then(|effect| self.world.effect(effect))
                .map_or(1.0, |effect| effect.time_scale);
            self.world.seek(instance, seconds * scale)?;
            self.graph.outdate_particles(node);
        }
        self.set_time(seconds.max(0.0));
        Ok(())
    }

    /// Starts every effect and animation again, with the same random draws.
    pub fn restart(&mut self) {
        self.time = 0.0;
        self.cast.effects.restart(&mut self.world);
        self.catch_up();
    }

    /// Works out the world transforms that are out of date, and tells the graph's listeners.
    pub fn update(&mut self) {
        self.update_transforms();
        if self.graph.are_bounds_heard() {
            self.update_bounds();
        }
    }

    /// Updates, and lets time pass.
    pub fn advance(&mut self, seconds: f64) {
        self.set_time(self.time + seconds.max(0.0));
        self.pass(|world| world.advance(seconds));
    }

    /// Updates, and takes exactly one step of every effect. Animations go on by 1/60 s.
    pub fn step(&mut self) {
        self.time += 1.0 / 60.0;
        self.pass(World::step);
    }

    fn pass(&mut self, time: impl FnOnce(&mut World)) {
        self.update_transforms();
        time(&mut self.world);
        self.cast.effects.players().for_each(|(_, node, ..)| self.graph.outdate_particles(node));
        if self.graph.are_bounds_heard() {
            self.update_bounds();
        }
    }

    /// The least and the greatest corner of the box in the world round the meshes, lines and particles of a node and of
    /// all under it, hidden or not. An endless plane adds nothing.
    pub fn bounds(&mut self, node: Handle) -> Option<[DVec3; 2]> {
        self.settle_transforms();
        self.update_bounds();
        self.graph.bounds(node)
    }

    fn update_bounds(&mut self) {
        self.graph.animate(self.time);
        let (effects, world) = (&self.cast.effects, &mut self.world);
        self.graph.update_bounds(|node| world.bounds(effects.instance(node)?));
    }

    /// Updates them if any is out of date, and so leaves [`Graph::moved`] alone otherwise.
    pub(crate) fn settle_transforms(&mut self) {
        if self.graph.has_moves() {
            self.update_transforms();
        }
    }

    fn update_transforms(&mut self) {
        self.graph.update_transforms(self.world.threads(), self.isa);
        let (graph, mut nearest) = (&self.graph, glimt_doc::Nearest::default());
        for &node in &graph.carriers {
            let has_jumped = |node| graph.id(node).is_some_and(|id| self.jumps.contains(&id));
            let jumps = !self.jumps.is_empty() && nearest.first(node, |node| graph.parent(node), has_jumped).is_some();
            self.cast.follow(graph, &mut self.world, node, jumps);
        }
        self.graph.carriers.clear();
        if !self.jumps.is_empty() {
            self.jumps = Default::default();
        }
    }

    /// Takes in what has changed in the document.
    pub(crate) fn catch_up(&mut self) {
        while let Some(set) = self.changes.take() {
            self.follow(&set);
            self.load_wanted_files();
        }
        if self.cast.is_outdated() {
            self.settle_transforms();
            let context = Context {
                document: &self.document,
                graph: &self.graph,
                library: &*self.files.library,
                format: &self.format,
            };
            self.cast.update(&context, &mut self.world);
        }
    }

    fn follow(&mut self, set: &ChangeSet) {
        self.graph.follow((&self.document, set), &*self.files.library, |id, node| self.cast.note(id, node));
        self.files.is_edited |= set.origin != glimt_doc::Origin::FILE;
        let mut effects = std::collections::BTreeSet::new();
        for change in &set.changes {
            match change {
                Change::Link(link) | Change::Unlink(link) if &*link.field == "effect/file" => {
                    self.cast.effects.outdate_node(link.from)
                }
                Change::Set { item, field, .. }
                    if matches!(&**field, "position" | "rotation" | "scale") && self.graph.handle(*item).is_some() =>
                {
                    _ = self.jumps.insert(*item)
                }
                Change::Move { item, from, to } if from.parent != to.parent && self.graph.handle(*item).is_some() => {
                    _ = self.jumps.insert(*item)
                }
                _ if self.graph.handle(change.item()).is_some() => {}
                _ => effects.extend(
                    owners(&self.document, change).filter(|&owner| self.document.class(owner) == Some("Effect")),
                ),
            }
        }
        effects.into_iter().for_each(|effect| self.cast.effects.outdate_effect(&self.document, effect));
        for node in self.graph.restyled.split_off(0) {
            if let Some((instance, state)) = self.instance(node).zip(self.graph.render_state(node)) {
                self.world.set_appearance(instance, state.into());
            }
        }
    }
}
