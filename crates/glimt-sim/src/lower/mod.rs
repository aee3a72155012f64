//! Lowers an effect to kernel graphs: one to step each group, one for each source of births, one to make
//! each group's draw data, and those by which particles meet.

mod attributes;
pub(crate) mod birth;
pub(crate) mod blueprint;
pub(crate) mod bodies;
pub(crate) mod color;
pub(crate) mod contact;
pub(crate) mod control;
pub(crate) mod curve;
pub(crate) mod draw;
pub(crate) mod emitters;
pub(crate) mod fields;
pub(crate) mod floor;
pub(crate) mod frame;
pub(crate) mod given;
mod launch;
pub(crate) mod layout;
mod local;
pub(crate) mod meetings;
pub(crate) mod module;
pub(crate) mod motion;
pub(crate) mod names;
pub(crate) mod pair;
pub(crate) mod particle;
pub(crate) mod rebound;
pub(crate) mod reports;
pub(crate) mod scope;
pub(crate) mod solids;
pub(crate) mod spawn;
mod step;
pub(crate) mod surface;
pub(crate) mod tables;
mod track;
mod trail;
