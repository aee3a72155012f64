//! The tree of nodes, effects, groups and their parts.

mod rows;

use std::collections::HashSet;

use eframe::egui::{
    self, Align2, Color32, FontId, Key, Rect, Response, Role, Sense, Shape, Stroke, Ui, WidgetInfo, pos2, vec2,
};
use glimt::doc::{Change, Document, Filter, Id, Subscription};
use glimt::{Project, Scene};

use crate::desk::{Desk, name_of};
use crate::{adding, theme};
use rows::{Rows, shown_lists};

const ROW: f32 = 20.0;
const INDENT: f32 = 13.0;
/// Deeper rows are indented no further.
const DEEPEST: usize = 10;

/// An item that is being dragged.
struct Dragged(Id);

pub struct Tree {
    changes: Subscription,
    open: HashSet<Id>,
    rows: Option<Rows>,
    /// The selection that it has last brought into sight.
    revealed: Id,
    /// The rows that were in sight.
    seen: std::ops::Range<usize>,
}

/// A parent, its list, and an index unless it is the end.
type Place = (Id, String, Option<usize>);

/// Where a dragged item would go if it were dropped at some height of a row, and the height of the line that shows that.
fn drop_place(document: &Document, dragged: Id, (target, share): (Id, f32)) -> Option<(Place, Option<f32>)> {
    if std::iter::successors(Some(target), |&item| document.parent(item)).any(|item| item == dragged) {
        return None;
    }
    let inside = adding::lists_of(document, target).into_iter().find(|list| Some(list.1) == document.describe(dragged));
    let beside = document
        .spot(target)
        .filter(|spot| document.class(target) == document.class(dragged) && &*spot.list != "files");
    match (inside, beside) {
        (inside, Some(spot)) if inside.is_none() || !(0.25..0.75).contains(&share) => {
            let own = document
                .spot(dragged)
                .filter(|own| (own.parent, &own.list) == (spot.parent, &spot.list) && own.index < spot.index);
            let index = spot.index + usize::from(share > 0.5) - usize::from(own.is_some());
            Some(((spot.parent, spot.list.to_string(), Some(index)), Some(share.round())))
        }
        (inside, _) => Some(((target, inside?.0.into(), None), None)),
    }
}

fn drag_and_drop(ui: &Ui, response: &Response, (scene, item): (&Scene, Id), desk: &mut Desk) -> Option<()> {
    if adding::is_loose(scene, item) {
        response.dnd_set_drag_payload(Dragged(item));
    }
    let (dragged, rect) = (response.dnd_hover_payload::<Dragged>()?.0, response.rect);
    let share = ((ui.ctx().pointer_interact_pos()?.y - rect.top()) / ROW).clamp(0.0, 1.0);
    let (place, line) = drop_place(scene.document(), dragged, (item, share))?;
    match line {
        Some(share) => ui.painter().hline(rect.x_range(), rect.top() + share * ROW, (2.0, theme::ACCENT)),
        None => ui.painter().rect_stroke(rect, 2.0, (1.5, theme::ACCENT), egui::StrokeKind::Inside),
    };
    response.dnd_release_payload::<Dragged>().map(|_| adding::relocate(scene, desk, dragged, place))
}

impl Tree {
    pub fn new(scene: &mut Scene) -> Self {
        let (top, changes) = (scene.top(), scene.document_mut().subscribe(Filter::all()));
        Self { changes, open: scene.document().items(top, "groups").collect(), rows: None, revealed: top, seen: 0..0 }
    }

    fn toggle(&mut self, item: Id) {
        _ = self.open.remove(&item) || self.open.insert(item);
        self.rows = None;
    }

    fn row(&mut self, ui: &mut Ui, project: &Project, (item, depth): (Id, usize), desk: &mut Desk) {
        let (document, rect) = (project.scene.document(), ui.allocate_space(vec2(ui.available_width(), ROW)).1);
        let (response, name) =
            (ui.interact(rect, ui.make_persistent_id(item), Sense::click_and_drag()), name_of(document, item));
        response.widget_info(|| WidgetInfo::selected(Role::TreeItem, true, desk.selection == item, &name));
        let (painter, visuals) = (ui.painter_at(rect), ui.visuals());
        let hovered = if response.hovered() { visuals.widgets.inactive.weak_bg_fill } else { Color32::TRANSPARENT };
        painter.rect_filled(rect, 2.0, if desk.selection == item { visuals.selection.bg_fill } else { hovered });

        let start = pos2(rect.left() + INDENT * depth.min(DEEPEST) as f32 - 5.0, rect.center().y);
        if depth > 0 && !shown_lists(document, item).is_empty() {
            let corners = if self.open.contains(&item) {
                [[-4.0, -2.0], [4.0, -2.0], [0.0, 3.0]]
            } else {
                [[-2.0, -4.0], [3.0, 0.0], [-2.0, 4.0]]
            };
            painter.add(Shape::convex_polygon(
                corners.map(|corner| start + corner.into()).into(),
                visuals.text_color(),
                Stroke::NONE,
            ));
            let arrow =
                ui.interact(Rect::from_center_size(start, vec2(16.0, ROW)), response.id.with("open"), Sense::CLICK);
            arrow.widget_info(|| WidgetInfo::labeled(Role::DisclosureTriangle, true, format!("Contents of {name}")));
            if arrow.clicked() || response.double_clicked() {
                self.toggle(item);
            }
        }
        let fields = document.fields(item).map_or("", |fields| fields.as_str());
        let is_off = fields.contains("\"active\":false") || fields.contains("\"visible\":false");
        painter.circle_filled(start + vec2(12.0, 0.0), 3.0, theme::of_class(document.class(item).unwrap_or_default()));
        let color = if is_off { visuals.weak_text_color() } else { visuals.text_color() };
        painter.text(
            start + vec2(20.0, 0.0),
            Align2::LEFT_CENTER,
            format!("{name:.80}"),
            FontId::proportional(13.0),
            color,
        );
        let peers = project
            .client()
            .into_iter()
            .flat_map(|client| client.peers())
            .filter(|peer| peer.presence.selection.contains(&item));
        let mut end = rect.right_center() - vec2(14.0, 0.0);
        for peer in peers {
            end.x = painter
                .text(
                    end,
                    Align2::RIGHT_CENTER,
                    format!("{:.8}", peer.name),
                    FontId::proportional(11.0),
                    theme::of_peer(peer.client),
                )
                .left()
                - 4.0;
            painter.rect_stroke(rect, 2.0, (1.0, theme::of_peer(peer.client)), egui::StrokeKind::Inside);
        }

        if response.clicked() || response.secondary_clicked() {
            (desk.selection, self.revealed) = (item, item);
        }
        drag_and_drop(ui, &response, (&project.scene, item), desk);
        response.context_menu(|ui| {
            ui.menu_button("Add", |ui| adding::menu(ui, &project.scene, item, desk));
            for (label, act) in [("Duplicate", adding::duplicate as fn(&mut Desk, Id)), ("Delete", adding::delete)] {
                if ui.add_enabled(adding::is_loose(&project.scene, item), egui::Button::new(label)).clicked() {
                    act(desk, item);
                }
            }
        });
    }

    pub fn show(&mut self, ui: &mut Ui, project: &Project, desk: &mut Desk) {
        let (scene, document, top) = (&project.scene, project.scene.document(), project.scene.top());
        if self.changes.take().is_some_and(|set| set.changes.iter().any(|change| !matches!(change, Change::Set { .. })))
        {
            self.open.retain(|&item| document.contains(item));
            self.rows = None;
        }
        ui.horizontal(|ui| {
            ui.menu_button("+ Add", |ui| adding::menu(ui, scene, desk.selection, desk));
            (document.lists(top).next().is_none()).then(|| ui.colored_label(theme::ACCENT, "Start here"));
        });
        ui.separator();

        let is_new = std::mem::replace(&mut self.revealed, desk.selection) != desk.selection;
        if is_new {
            let first = Some(desk.selection)
                .filter(|&item| matches!(document.class(item), Some("Group" | "Effect")))
                .or(document.parent(desk.selection));
            self.open.extend(std::iter::successors(first, |&item| document.parent(item)));
            self.rows = None;
        }
        let rows = self.rows.get_or_insert_with(|| Rows::new(document, top, &self.open));
        let (mut area, selected) =
            (egui::ScrollArea::vertical().auto_shrink(false), rows.row_of(document, desk.selection));
        if let Some(row) = selected.filter(|row| is_new && !self.seen.contains(row)) {
            area = area.vertical_scroll_offset((row as f32 * ROW - ui.available_height() / 2.0).max(0.0));
        }
        if let Some(row) = selected.filter(|_| ui.memory(|memory| memory.focused().is_none())) {
            let [up, down] = [Key::ArrowUp, Key::ArrowDown].map(|key| ui.input(|input| input.num_presses(key)));
            desk.selection = rows.get(document, (row + down).saturating_sub(up)).map_or(desk.selection, |next| next.0);
        }
        ui.spacing_mut().item_spacing.y = 0.0;
        area.show_rows(ui, ROW, rows.len(), |ui, range| {
            let shown: Vec<_> = range.clone().filter_map(|row| self.rows.as_ref()?.get(document, row)).collect();
            self.seen = range;
            shown.into_iter().for_each(|row| self.row(ui, project, row, desk));
        });
    }
}
