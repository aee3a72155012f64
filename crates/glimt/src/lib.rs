//! A real-time particle and scene engine.
//!
//! ```
//! use glimt::{Pose, World};
//!
//! # std::env::set_current_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../examples")).unwrap();
//! let mut world = World::default();
//! let effect = world.add_effect(&glimt::load("sparks.jsonc")?.effect)?;
//! let sparks = world.spawn(effect, Pose::IDENTITY)?;
//! world.advance(0.5);
//! for particle in world.particles(sparks, 0) {
//!     println!("{}", particle.position);
//! }
//! # Ok::<(), glimt::Error>(())
//! ```
//!
//! An effect can also be written in code:
//!
//! ```
//! use glimt::effect::{Aim, Effect, Emitter, Group, Launch};
//! use glimt::modules::Gravity;
//! use glimt::{Pose, World};
//!
//! let sparks = Effect::new([Group {
//!     lifetime: [1.0, 2.0].into(),
//!     emitters: vec![Emitter::flowing(500.0, Launch::new(Aim::Random, 3.0))],
//!     modifiers: vec![Gravity::default().into()],
//!     ..Group::default()
//! }]);
//!
//! let mut world = World::default();
//! let effect = world.add_effect(&sparks)?;
//! let instance = world.spawn(effect, Pose::at([0.0, 2.0, 0.0]))?;
//! world.advance(0.5);
//! assert_eq!(world.particles(instance, 0).count(), 250);
//! # Ok::<(), glimt::Error>(())
//! ```
//!
//! A [`Scene`] puts effects among meshes and colliders, and comes from [`open`].
//!
//! The feature `gpu` adds simulation with wgpu, `render` drawing with it too, `rayon` the default threads, `write` files that
//! appear whole, and `live` saving and sharing. All are on by default. `tls` lets a client join `wss://` addresses.

mod encode;
pub mod examples;
mod fence;
mod file;
mod folder;
#[cfg(feature = "write")]
mod pending;
#[cfg(feature = "live")]
mod project;
mod read;

pub use encode::{Encoded, Encoding, convert, encode};
pub use file::{Loaded, load, open, open_in, open_with, parse};
pub use folder::Folder;
pub use glam;
pub use glimt_doc::{Error, Fault, Place};
#[cfg(feature = "gpu")]
pub use glimt_gpu as gpu;
pub use glimt_kernel::{Isa, UnknownIsa};
#[cfg(feature = "live")]
pub use glimt_live as live;
#[cfg(feature = "render")]
pub use glimt_render as render;
pub use glimt_scene::{Scene, SceneSettings, agents, model, report};
#[cfg(feature = "rayon")]
pub use glimt_sim::RayonThreads;
pub use glimt_sim::{
    Appearance, Chunk, Clock, Collider, ColliderId, Columns, DrawData, DrawLayer, DrawnSolid, EffectId, EmitterId,
    Found, GroupStats, InstanceId, ParticleEvent, ParticleIndex, ParticleState, Pose, QuadBatch, Quads, Registry,
    Settings, SingleThread, Snapshot, SolidShape, Sprite, Sprites, TICKS_PER_SECOND, Threads, Tunable, Vertex, Viewer,
    World, backend::Backend, controllers, effect, extend, modules,
};
pub use glimt_vector as vector;
#[cfg(feature = "write")]
pub use pending::{Pending, folder_of};
#[cfg(feature = "live")]
pub use project::{News, Project};
pub use read::{load_layer, load_mesh};

/// Neighbours and gravity of plain arrays of points.
pub mod arrays {
    pub use glimt_spatial::Team;
    pub use glimt_spatial::arrays::{Points, Refusal};
}

/// Documents: their transactions, change sets and listeners.
pub mod doc {
    pub use glimt_doc::schema::{Field, Kind};
    pub use glimt_doc::{
        Change, ChangeSet, Difference, Document, Filter, Heard, Id, Json, Limits, Link, ListenerId, Origin, Rank,
        Reference, Schema, Spot, Squash, Subscription, Transaction, path, unknown_name,
    };
    pub use glimt_doc::{Paused, to_text};
}

/// What scenes hold, and the graph that they run as.
pub mod scene {
    pub use glimt_scene::format::*;
    pub use glimt_scene::{
        Dirty, DocumentMut, Drawing, DrawnLayer, DrawnLight, DrawnMesh, EditScene, Event, EventListenerId, Flow, Graph,
        Handle, Library, Picked, ReadScene, RenderState, Transform, Viewpoint, load_assets,
    };
}

/// Runs the code in the manual as tests.
#[cfg(all(doctest, feature = "render"))]
#[doc = include_str!("../../../docs/rust.md")]
struct Manual;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/scenes.md")]
struct Scenes;

#[cfg(all(doctest, feature = "render"))]
#[doc = include_str!("../../../docs/drawing.md")]
struct Drawing;

#[cfg(all(doctest, feature = "render"))]
#[doc = include_str!("../../../docs/gpu.md")]
struct OnAGpu;

#[cfg(all(doctest, feature = "live"))]
#[doc = include_str!("../../../docs/sharing.md")]
struct Sharing;

#[cfg(doctest)]
#[doc = include_str!("../../../docs/vectors.md")]
struct Vectors;
