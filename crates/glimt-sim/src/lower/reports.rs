//! The events that hosts are told of.

use glimt_kernel::{Bundle, Float, Mask, append};

use super::particle::Particle;
use super::spawn::Event;
use crate::effect::EventKind;

/// A row is the lane, the id, the seconds to the end of the step, the place, the normal, the velocity and the speed.
pub(crate) const REPORT_WIDTH: usize = 14;

/// One kind of event in one group.
#[derive(Clone, Copy, Debug)]
pub(crate) struct Report {
    pub group: usize,
    pub kind: EventKind,
    pub modifier: Option<usize>,
    /// The list of the group's programs that the rows go to.
    pub list: usize,
}

impl Particle<'_> {
    /// Reports an event and its speed of impact where `mask` is set, if the group asks for those of its kind.
    pub(super) fn tell_host(
        &self,
        kind: EventKind,
        modifier: Option<usize>,
        mask: Mask,
        what: impl FnOnce() -> (Event, Float),
    ) {
        if !self.scope.effect.groups[self.group].events.contains(&kind) {
            return;
        }
        let list = {
            let tables = &mut *self.scope.tables.borrow_mut();
            let known = tables
                .reports
                .iter()
                .find(|known| (known.group, known.kind, known.modifier) == (self.group, kind, modifier));
            known.map(|known| known.list).unwrap_or_else(|| {
                let list = tables.next_list(self.group);
                tables.reports.push(Report { group: self.group, kind, modifier, list });
                list
            })
        };
        append(list, mask & self.present, || {
            let (Event { position, rest, normal }, speed) = what();
            ((self.id[0], self.id[1], rest), position, normal, self.velocity, speed).to_words()
        });
    }
}
