//! Render state, which nodes inherit.

use std::sync::Arc;

use glimt_sim::Appearance;

use super::{Graph, Handle, children, flag};
use crate::format::{Material, Node};

/// How a node is drawn, after all that it inherits.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct RenderState {
    /// Neither it nor any node above it is hidden.
    pub visible: bool,
    /// The nearest material, from the node upwards.
    pub material: Option<Material>,
    /// It casts shadows.
    pub casts_shadows: bool,
    /// Shadows fall on it.
    pub receives_shadows: bool,
    /// Its edges are outlined.
    pub outline: bool,
}

impl Default for RenderState {
    fn default() -> Self {
        Self { visible: true, material: None, casts_shadows: true, receives_shadows: true, outline: false }
    }
}

impl From<&RenderState> for Appearance {
    fn from(&RenderState { visible, casts_shadows, receives_shadows, outline, .. }: &RenderState) -> Self {
        Self { visible, casts_shadows, receives_shadows, outline }
    }
}

/// What a node itself says of that.
#[derive(Clone, Copy, Debug, Default, PartialEq)]
pub(super) struct Look {
    hidden: bool,
    pub material: Option<Material>,
    casts_shadows: Option<bool>,
    receives_shadows: Option<bool>,
    outline: Option<bool>,
}

impl Look {
    pub fn of(&Node { visible, material, casts_shadows, receives_shadows, outline, .. }: &Node) -> Self {
        Self { hidden: !visible, material, casts_shadows, receives_shadows, outline }
    }

    fn under(&self, parent: &RenderState) -> RenderState {
        RenderState {
            visible: parent.visible && !self.hidden,
            material: self.material.or(parent.material),
            casts_shadows: self.casts_shadows.unwrap_or(parent.casts_shadows),
            receives_shadows: self.receives_shadows.unwrap_or(parent.receives_shadows),
            outline: self.outline.unwrap_or(parent.outline),
        }
    }
}

impl Graph {
    /// How a node is drawn.
    pub fn render_state(&self, node: Handle) -> Option<&RenderState> {
        self.slot(node).map(|slot| &*self.states[slot])
    }

    /// Works out the state of some nodes again, and of those under them as far as it changes.
    pub(super) fn inherit(&mut self, mut tops: Vec<u32>) {
        tops.sort_unstable_by_key(|&slot| std::cmp::Reverse(self.depths[slot as usize]));
        while let Some(slot) = tops.pop() {
            let (index, parent) = (slot as usize, &self.states[self.locals[slot as usize].parent as usize]);
            let state = self.contents[index].as_ref().map_or(**parent, |content| content.look.under(parent));
            if state != *self.states[index] {
                let shared = if state == **parent { parent.clone() } else { Arc::new(state) };
                self.states[index] = shared;
                if self.has(slot, flag::CARRIES) {
                    self.restyled.push(self.handle_at(slot));
                }
                tops.extend(children(&self.kin, slot));
            }
        }
    }
}
