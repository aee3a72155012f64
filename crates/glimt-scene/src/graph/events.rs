//! Dirty events, which go from a node up through its ancestors.

use std::collections::BTreeMap;

use glimt_doc::Nearest;
use rustc_hash::FxHashMap;

use super::{Graph, Handle, flag};

/// What has happened to a node.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dirty {
    /// It has been added or has a new parent. What came with it has no event of its own.
    Attached,
    /// It is about to be removed, or to leave its parent. The graph still shows it there.
    Detached {
        /// The parent that it leaves.
        former_parent: Handle,
    },
    /// It has moved within its parent, or with a new one. What it carries has no event of its own.
    Transform,
    /// The box round what it has itself has changed, or the box round all under it as a child came or went.
    Bounds,
    /// Its own material, visibility, shadows or outline have changed.
    RenderState,
}

/// A change, as one listener hears it.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Event {
    /// What has happened.
    pub dirty: Dirty,
    /// The node that it has happened to.
    pub node: Handle,
    /// The node where the listener is listening: that one, or one above it.
    pub at: Handle,
}

/// Whether an event goes on to the nodes above.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Flow {
    /// It does.
    Bubble,
    /// Only the other listeners at the same node still hear it.
    Stop,
}

/// A listener of a [`Graph`].
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, PartialOrd, Ord)]
pub struct EventListenerId(u64);

type Listener = Box<dyn FnMut(&Event, &Graph) -> Flow + Send>;

#[derive(Default)]
pub(super) struct Ears {
    listeners: BTreeMap<EventListenerId, Listener>,
    by_slot: FxHashMap<u32, Vec<EventListenerId>>,
    added: u64,
}

impl Ears {
    pub fn are_open(&self) -> bool {
        !self.by_slot.is_empty()
    }

    pub fn forget(&mut self, slot: u32) {
        self.by_slot.remove(&slot);
    }
}

impl Graph {
    /// Adds a listener, which hears nothing until it is put [at](Self::listen_at) some nodes.
    pub fn add_listener(&mut self, listener: impl FnMut(&Event, &Graph) -> Flow + Send + 'static) -> EventListenerId {
        self.ears.added += 1;
        self.ears.listeners.insert(EventListenerId(self.ears.added), Box::new(listener));
        EventListenerId(self.ears.added)
    }

    /// Has a listener hear of a node and all under it, for as long as the node exists.
    pub fn listen_at(&mut self, node: Handle, listener: EventListenerId) {
        if self.slot(node).is_some() && self.ears.listeners.contains_key(&listener) {
            let here = self.ears.by_slot.entry(node.slot).or_default();
            here.extend((!here.contains(&listener)).then_some(listener));
            self.mark(node.slot, flag::HEARD, true);
        }
    }

    /// Takes a listener away from one node.
    pub fn stop_listening_at(&mut self, node: Handle, listener: EventListenerId) {
        let Some(here) = self.slot(node).and_then(|_| self.ears.by_slot.get_mut(&node.slot)) else { return };
        here.retain(|&other| other != listener);
        if here.is_empty() {
            self.ears.forget(node.slot);
            self.mark(node.slot, flag::HEARD, false);
        }
    }

    /// Removes a listener.
    pub fn remove_listener(&mut self, listener: EventListenerId) {
        self.ears.listeners.remove(&listener);
        let nodes: Vec<_> = self.ears.by_slot.keys().map(|&slot| self.handle_at(slot)).collect();
        nodes.into_iter().for_each(|node| self.stop_listening_at(node, listener));
    }

    pub(super) fn tell_all(&mut self, dirty: Dirty, slots: &[u32]) {
        self.tell(slots.iter().map(|&slot| (slot, dirty, Flow::Bubble)));
    }

    /// Sends events on their way. Those that start with [`Flow::Stop`] are only heard at their own node.
    pub(super) fn tell(&mut self, events: impl Iterator<Item = (u32, Dirty, Flow)>) {
        if !self.ears.are_open() {
            return;
        }
        let (mut listeners, mut nearest) = (std::mem::take(&mut self.ears.listeners), Nearest::default());
        let mut next = |from| nearest.first(from, |slot| self.parent_of(slot), |slot| self.has(slot, flag::HEARD));
        for (slot, dirty, mut flow) in events {
            let mut here = next(slot).filter(|&heard| flow == Flow::Bubble || heard == slot);
            while let Some(heard) = here {
                let event = Event { dirty, node: self.handle_at(slot), at: self.handle_at(heard) };
                for id in &self.ears.by_slot[&heard] {
                    if listeners.get_mut(id).is_some_and(|listener| listener(&event, self) == Flow::Stop) {
                        flow = Flow::Stop;
                    }
                }
                here = self.parent_of(heard).filter(|_| flow == Flow::Bubble).and_then(&mut next);
            }
        }
        self.ears.listeners = listeners;
    }
}
