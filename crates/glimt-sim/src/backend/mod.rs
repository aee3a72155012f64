//! What a world needs of a device that keeps and steps its particles.
//!
//! The world keeps all that is once for each instance: clocks, controllers, emitters' schedules and hoisted values. An instance
//! is a *row* of its effect.

mod packed;
mod programs;

use std::any::Any;
use std::ops::Range;

use glam::{DVec3, Vec3};
use glimt_doc::Error;

pub use crate::lower::bodies::{Member, System};
pub use crate::lower::layout::{column, request};
pub use crate::lower::meetings::{Field, Load, Meetings};
pub use crate::lower::pair::{DISTANCE_SQUARED, Sums};
pub use crate::zones::walls::NO_WALL;
pub use packed::{Packed, print_lookup_formulas};
pub use programs::{Feed, GroupPrograms, Kernel, LinkPlan, ListKind, Programs};

/// A device that effects run on. The world's [`Settings`](crate::Settings) name it.
pub trait Backend: Any + Send + Sync {
    /// Takes in an effect, with no rows yet.
    fn load(&self, programs: Programs) -> Result<Box<dyn Resident>, Error>;
}

/// An effect on a device. Only the calls that say so wait for that.
pub trait Resident: Any + Send + Sync {
    /// Makes room for so many rows, or says why there is none.
    fn reserve(&mut self, rows: usize) -> Result<(), Error>;
    /// Takes the hoisted values of the rows from `first` on.
    fn set_hoisted(&mut self, first: u32, words: &[u32]);
    /// Drops all that a row has.
    fn empty(&mut self, row: u32);
    /// Adds to what a row has, which must have room. It waits unless the row's counts are up to date.
    fn add(&mut self, row: u32, contents: &Contents);
    /// Waits, and gives what each of some rows has.
    fn read(&self, rows: &[u32], with_contacts: bool) -> Vec<Contents>;
    /// Takes the particles of local groups to their instances' poses.
    fn carry(&mut self, rows: &[u32]);
    /// Moves all other particles of a row, and the births that are asked of their groups.
    fn shift(&mut self, row: u32, offset: Vec3);
    /// Takes one step.
    fn step(&mut self, step: &Step);
    /// Copies a row on the device, reusing `copy` if it can.
    fn save(&self, row: u32, copy: &mut Option<Box<dyn RowCopy>>);
    /// The memory that such a copy takes.
    fn saved_bytes(&self) -> usize;
    /// Puts a copy back.
    fn restore(&mut self, row: u32, copy: &dyn RowCopy);
    /// From now on reports have the ranges of all groups, and not only of those whose drawing needs them. Tells whether that is new.
    fn measure_all(&mut self) -> bool;
    /// Asks for counts, ranges and events as they are now, and takes in those that are due.
    fn report(&mut self, shown: &[Shown], when: When);
    /// The rows of the events that have arrived: the stamp, the index of the report, and the words after a row's first. Returns
    /// the first stamp that is still to come.
    fn take_events(&mut self, take: &mut dyn FnMut(u32, usize, &[u32])) -> u32;
    /// As last reported.
    fn counts(&self, row: u32, group: usize) -> Counts;
    /// As last reported, unless the group was empty or not measured.
    fn ranges(&self, row: u32, group: usize) -> Option<Ranges>;
    /// Whether a row is known to have neither particles nor births to come.
    fn is_empty(&self, row: u32) -> bool;
}

/// A row's particles, on the device.
pub trait RowCopy: Any + Send + Sync + std::fmt::Debug {
    /// The memory that it holds.
    fn bytes(&self) -> usize;
}

/// A row's particles, on the host.
#[derive(Clone, Debug, Default)]
pub struct Contents {
    /// For each group, one column after another.
    pub groups: Vec<Vec<u32>>,
    /// The requests of each link.
    pub queues: Vec<Vec<u32>>,
    /// What each system of colliding groups remembers, if that is asked for.
    pub contacts: Vec<Vec<u32>>,
}

/// When a report is wanted.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum When {
    /// With this frame's.
    Later,
    /// The same, and this frame is over.
    EndOfFrame,
    /// It waits.
    Now,
}

/// What the device has counted of one group in one row.
#[derive(Clone, Copy, Debug, Default)]
pub struct Counts {
    /// Its particles.
    pub alive: usize,
    /// Births from emitters and links.
    pub born: u64,
    /// Those that found no room.
    pub dropped: u64,
}

/// The least and greatest of some sprites' numbers.
#[derive(Clone, Copy, Debug)]
pub struct Ranges {
    /// What positions are relative to.
    pub origin: DVec3,
    /// Of x, y and z both drawn and stored, of the radius, and of each axis of all their further vectors.
    pub of: [[f32; 2]; 7],
}

/// A row as it is drawn.
#[derive(Clone, Copy, Debug)]
pub struct Shown {
    /// Which.
    pub row: u32,
    /// The seconds to go back from its last step.
    pub rewind: f32,
    /// What its positions are relative to.
    pub origin: DVec3,
}

/// One step of some rows.
pub struct Step<'a> {
    /// In ascending order.
    pub rows: &'a [u32],
    /// That of the first row's events. The rest count on from it. Without one, events are dropped.
    pub stamp: Option<u32>,
    /// The requests of emitters.
    pub requests: &'a [u32],
    /// Where those of each row are, for each emitter of each group in turn.
    pub spans: &'a [Range<usize>],
    /// What a program that is the same for a whole instance gives in a row.
    pub settings: &'a dyn Fn(usize, u32) -> [f32; 2],
}
