//! Scenes: a tree of nodes in a document, and all that follows from it.
//!
//! ```text
//! transaction ─> Document ─> change set ─┬─> Graph ─> dirty events
//!                                        ├─> effects and colliders in a World
//!                                        └─> agents, and any other listener
//! ```

pub mod agents;
mod cast;
mod drawing;
mod editing;
mod files;
pub mod format;
mod graph;
mod library;
pub mod model;
mod naming;
mod picking;
pub mod report;
mod saving;
mod scene;

pub use drawing::{Drawing, DrawnLayer, DrawnLight, DrawnMesh, Picked, Viewpoint};
pub use editing::{EditScene, ReadScene};
pub use graph::{Dirty, Event, EventListenerId, Flow, Graph, Handle, RenderState, Transform};
pub use library::{Library, load_assets};
pub use scene::{DocumentMut, Scene, SceneSettings};
