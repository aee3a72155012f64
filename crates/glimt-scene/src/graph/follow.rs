//! Keeps the graph equal to its document.

use glimt_doc::{Change, ChangeSet, Document, Id};
use glimt_kernel::prefetch_item;
use rustc_hash::FxHashSet;

use super::{Dirty, Flow, Graph, Handle, NONE, ROOT, Transform, children};
use crate::Library;
use crate::format::{Node, owners};

/// What a set has changed of one node.
#[derive(Clone, Copy, Default)]
struct Edit {
    is_new: bool,
    transform: bool,
    other_fields: bool,
    shapes: bool,
}

/// A node's own fields, without the shapes of its lines.
pub(crate) fn own_fields(document: &Document, node: Id) -> Option<Node> {
    serde_json::from_str(document.fields(node)?.as_str()).ok()
}

impl Graph {
    /// Takes in a set that `document` has been through. `edited` gets each node whose fields have changed, and nothing
    /// for each that is gone.
    pub(crate) fn follow(
        &mut self,
        (document, set): (&Document, &ChangeSet),
        library: &dyn Library,
        mut edited: impl FnMut(Id, Option<(Handle, &Node)>),
    ) {
        let (mut leaving, mut arriving, mut edits) = (Vec::new(), Vec::new(), Vec::<(Id, Edit)>::new());
        let mut parts = Vec::new();
        for change in &set.changes {
            let (item, slot) = (change.item(), self.slots.get(change.item()).filter(|&slot| slot != ROOT));
            match (change, slot) {
                (Change::Remove { .. }, Some(slot)) => leaving.push(slot),
                (Change::Move { from, to, .. }, Some(slot)) if from.parent != to.parent => {
                    leaving.push(slot);
                    arriving.push((item, to.parent));
                }
                (Change::Insert { to, .. }, None) if document.class(item) == Some("Node") => {
                    arriving.push((item, to.parent));
                    edits.push((item, Edit { is_new: true, transform: true, other_fields: true, shapes: true }));
                }
                (Change::Set { field, .. }, Some(slot)) => {
                    // It arrives while the node's fields are read.
                    prefetch_item(&raw const self.locals[slot as usize]);
                    let transform = matches!(&**field, "position" | "rotation" | "scale");
                    edits.push((item, Edit { transform, other_fields: !transform, ..Edit::default() }));
                }
                (_, None) => {
                    parts.extend(matches!(change, Change::Set { .. }).then_some(item));
                    let nodes = owners(document, change).filter(|owner| self.slots.get(*owner).is_some());
                    edits.extend(nodes.map(|node| (node, Edit { shapes: true, ..Edit::default() })));
                }
                _ => {}
            }
        }
        self.detach(document, &leaving, |node| edited(node, None));
        let attached = self.attach(&arriving);

        parts.sort_unstable();
        edits.sort_by_key(|edit| edit.0);
        let (mut restyled, mut inheriting) = (Vec::new(), Vec::new());
        for edits in edits.chunk_by(|a, b| a.0 == b.0) {
            let (id, any) = (edits[0].0, |has: fn(Edit) -> bool| edits.iter().any(|edit| has(edit.1)));
            let (slot, Some(node)) = (self.slot_of(id), own_fields(document, id)) else { continue };
            if any(|edit| edit.transform) {
                let transform = Transform::of(&node);
                self.pose(slot, transform, transform.rotation_factor().expect("the document has checked it"));
            }
            if !any(|edit| edit.other_fields || edit.shapes) {
                continue;
            }
            let shapes = (any(|edit| edit.shapes) || node.vectors.is_none()).then_some(&parts[..]);
            if self.take_content((slot, &node), (document, shapes), library) {
                inheriting.push(slot);
                restyled.extend((!any(|edit| edit.is_new)).then_some(slot));
            }
            _ = if node.camera.is_some() { self.cameras.insert(id) } else { self.cameras.remove(&id) };
            edited(id, Some((self.handle_at(slot), &node)));
        }
        inheriting.extend(arriving.iter().map(|(node, _)| self.slot_of(*node)));
        self.inherit(inheriting);
        self.tell_all(Dirty::Attached, &attached);
        self.tell_all(Dirty::RenderState, &restyled);
    }

    /// Takes nodes from their parents, and discards those that the document no longer has.
    fn detach(&mut self, document: &Document, leaving: &[u32], mut gone: impl FnMut(Id)) {
        let is_gone = |graph: &Self, slot: u32| !document.contains(graph.ids[slot as usize]);
        let event = |&slot: &u32| {
            let parent = self.locals[slot as usize].parent;
            let flow = if is_gone(self, slot) && is_gone(self, parent) { Flow::Stop } else { Flow::Bubble };
            (slot, Dirty::Detached { former_parent: self.handle_at(parent) }, flow)
        };
        let events: Vec<_> = leaving.iter().filter(|_| self.ears.are_open()).map(event).collect();
        self.tell(events.into_iter());
        for &slot in leaving {
            self.outdate_parent(slot);
            self.unlink(slot);
        }
        for &slot in leaving {
            if is_gone(self, slot) {
                gone(self.ids[slot as usize]);
                self.discard(slot);
            }
        }
    }

    /// Puts nodes under their parents, adding those that are new. Returns those that have not simply come with a new parent.
    fn attach(&mut self, arriving: &[(Id, Id)]) -> Vec<u32> {
        let new: FxHashSet<_> =
            arriving.iter().map(|arrival| arrival.0).filter(|node| self.slots.get(*node).is_none()).collect();
        arriving.iter().filter(|arrival| new.contains(&arrival.0)).for_each(|&(node, _)| _ = self.add(node));
        // Backwards, since each becomes the first child, and children are best visited in the order of their slots.
        for (node, parent) in arriving.iter().rev() {
            let (slot, parent) = (self.slot_of(*node), self.slots.get(*parent).unwrap_or(ROOT));
            self.link(slot, parent);
            self.outdate_parent(slot);
            self.mark_posed(slot);
        }
        self.set_depths(arriving.iter().map(|(node, _)| self.slot_of(*node)).collect());
        arriving
            .iter()
            .filter(|(node, parent)| !(new.contains(node) && new.contains(parent)))
            .map(|(node, _)| self.slot_of(*node))
            .collect()
    }

    /// Works out the depths of some nodes and of all under them, each once.
    fn set_depths(&mut self, mut waiting: Vec<u32>) {
        let mut unknown = Vec::new();
        while let Some(slot) = waiting.pop() {
            if std::mem::replace(&mut self.depths[slot as usize], NONE) != NONE {
                unknown.push(slot);
                waiting.extend(children(&self.kin, slot));
            }
        }
        for slot in unknown {
            let line = std::iter::successors(Some(slot), |&slot| self.parent_of(slot));
            waiting.extend(line.take_while(|&slot| self.depths[slot as usize] == NONE));
            while let Some(slot) = waiting.pop() {
                self.depths[slot as usize] = self.depths[self.locals[slot as usize].parent as usize] + 1;
            }
        }
    }
}
