//! What can be wrong with a scene as a whole.

use glam::DVec3;
use glimt_doc::{Filter, Id};
use glimt_sim::effect::Budget;
use glimt_sim::{Settings, SingleThread, SolidShape};

use super::effects::over_budget;
use super::{Finding, Fix, Review, Severity};
use crate::Scene;
use crate::drawing::{Viewpoint, viewpoint};
use crate::format::{EFFECTS, FILES};
use crate::graph::Corners;

/// A view is taken to be this many times as wide as it is high.
const WIDEST: f64 = 16.0 / 9.0;

/// How many times effects are looked at, a tenth of a second apart, before they count as out of view.
const GLANCES: u32 = 50;

pub(super) fn review(review: &mut Review) {
    let mut findings = Vec::from_iter(sees_nothing(review));
    if let Ok(budget) = review.document.read::<Budget>(Id::ROOT, "budget") {
        let cost = copy(review).measure(budget.seconds, |_| {});
        let finding =
            |(field, message)| Finding::new("budget", Severity::Error, (Id::ROOT, &format!("budget/{field}")), message);
        findings.extend(over_budget(&budget, &cost).map(finding));
    }
    review.report(Id::ROOT, findings);
}

/// The scene, running on one thread.
fn copy(review: &Review) -> Scene {
    let settings =
        Settings { threads: Box::new(SingleThread), registry: review.format.registry().clone(), ..Settings::default() };
    let mut scene = Scene::with_format(review.format.clone(), settings, review.library.clone());
    scene.document_mut().follow(&review.document.snapshot(&Filter::all())).expect("it is a copy of a valid scene");
    scene
}

/// Whether no side of the view has all of a box beyond it.
fn may_see(view: &Viewpoint, [low, high]: Corners) -> bool {
    let (right, slope) = (
        view.ahead.cross(view.up).normalize_or(DVec3::X),
        (f64::from(view.camera.field_of_view).to_radians() / 2.0).tan(),
    );
    let (slope, slack) = view.camera.height.map_or((slope, 0.0), |height| (0.0, height / 2.0));
    let sides = [right / WIDEST, right.cross(view.ahead)].into_iter().flat_map(|side| [side, -side]);
    let mut planes = sides.map(|side| (view.ahead * slope + side, slack)).chain([(view.ahead, 0.0)]);
    planes.all(|(inward, slack)| (DVec3::select(inward.cmpgt(DVec3::ZERO), high, low) - view.eye).dot(inward) > -slack)
}

fn sees_nothing(review: &Review) -> Option<Finding> {
    let Review { document, graph, .. } = *review;
    let players = [EFFECTS, FILES]
        .into_iter()
        .flat_map(|list| document.items(Id::ROOT, list))
        .flat_map(|effect| document.referrers(effect));
    let shown = players
        .filter_map(|link| graph.handle(link.from))
        .filter(|&node| graph.render_state(node).is_some_and(|state| state.visible));
    let mut origins =
        shown.filter_map(|node| graph.world_transform(node)).map(|transform| [transform.translation; 2]).peekable();
    let has_effects = origins.peek().is_some();
    if !has_effects && graph.drawn().next().is_none() {
        return Some(Finding::new(
            "never-seen",
            Severity::Warning,
            (Id::ROOT, "nodes"),
            "no visible node has a mesh, lines or an effect that runs",
        ));
    }

    let view = viewpoint(document, graph)?;
    let is_endless = |content: &crate::graph::Content| {
        content.figure.as_ref().is_some_and(|figure| matches!(figure.solid, Some((SolidShape::Plane, _))))
    };
    let mut first = None;
    let mut is_seen = |corners: Corners| {
        first.get_or_insert((corners[0] + corners[1]) * 0.5);
        may_see(&view, corners)
    };
    if origins.any(&mut is_seen) || graph.drawn().filter_map(|(node, ..)| graph.content_bounds(node)).any(&mut is_seen)
    {
        return None;
    }
    if has_effects && sees_particles(&mut copy(review), &view) {
        return None;
    }
    let message = match graph.drawn().any(|(_, content, _)| is_endless(content)) {
        true => "nothing is in the camera's view, unless it is an endless plane",
        false => "nothing is in the camera's view",
    };
    let fix = Fix::set("Aim it at something", (view.node, "camera/target"), first?.to_array().to_vec());
    Some(Finding::new("never-seen", Severity::Warning, (view.node, "camera"), message).with_fix(fix))
}

fn sees_particles(scene: &mut Scene, view: &Viewpoint) -> bool {
    let is_shown = |node| scene.graph.render_state(node).is_some_and(|state| state.visible);
    let instances: Vec<_> =
        scene.instances().filter(|&(node, ..)| is_shown(node)).map(|(.., instance)| instance).collect();
    (0..GLANCES).any(|_| {
        scene.advance(0.1);
        instances.iter().filter_map(|&instance| scene.world.bounds(instance)).any(|corners| may_see(view, corners))
    })
}
