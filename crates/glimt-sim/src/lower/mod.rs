//! Lowers an effect to kernel graphs: one to step each group, one for each source of births, and one to
//! make each group's draw data.

pub(crate) mod birth;
pub(crate) mod blueprint;
pub(crate) mod color;
pub(crate) mod contact;
pub(crate) mod draw;
pub(crate) mod floor;
pub(crate) mod frame;
mod launch;
pub(crate) mod layout;
pub(crate) mod module;
pub(crate) mod motion;
pub(crate) mod particle;
pub(crate) mod rebound;
pub(crate) mod scope;
pub(crate) mod spawn;
mod step;
pub(crate) mod track;
