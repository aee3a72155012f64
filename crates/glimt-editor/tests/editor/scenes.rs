//! The tree, the viewport and plans.

use glimt::glam::DVec3;
use glimt_editor::egui::{Key, Modifiers, PointerButton, Pos2, vec2};
use serde_json::{Value, json};

use crate::support::User;

fn place(user: &User, point: [f64; 3]) -> Pos2 {
    user.harness.state().place_of(point.into()).unwrap()
}

#[track_caller]
fn assert_near(value: &Value, expected: &[f64]) {
    let numbers: Vec<_> = value
        .as_array()
        .unwrap()
        .iter()
        .flat_map(|inner| inner.as_array().cloned().unwrap_or(vec![inner.clone()]))
        .collect();
    assert!(
        numbers.len() == expected.len()
            && numbers.iter().zip(expected).all(|(own, expected)| (own.as_f64().unwrap() - expected).abs() < 0.02),
        "{value}"
    );
}

fn two_boxes(folder: &std::path::Path) -> User {
    let nodes = json!([
        { "name": "eye", "position": [2, 4, 14], "camera": { "target": [0, 0, 0] } },
        { "name": "cart", "position": [-2, 0, 0], "rotation": [0, 90, 0], "scale": 2, "mesh": { "type": "box" } },
        { "name": "crate", "position": [1, 0, 0], "mesh": { "type": "box" } },
    ]);
    User::editing(folder, &json!({ "nodes": nodes }).to_string())
}

#[test]
fn a_node_is_picked_given_another_parent_where_it_stands_and_moved_along_the_worlds_axis() {
    let folder = tempfile::tempdir().unwrap();
    let mut user = two_boxes(folder.path());
    user.drag(user.rect("crate").center(), user.rect("cart").center());
    assert_eq!(user.get("nodes/cart/children/crate/position"), json!([0, 0, 1.5]));
    // Nothing goes into its own child.
    user.drag(user.rect("cart").center(), user.rect("crate").center());
    user.drag(user.rect("cart").center(), user.rect("eye").center_top() + vec2(0.0, 2.0));
    assert_eq!((user.get("nodes/0/name"), user.steps()), (json!("cart"), 2));

    user.click_at(place(&user, [1.3, -0.3, 0.5]), PointerButton::Primary, 1);
    assert_eq!(user.harness.state().selection(), user.scene().document().find("nodes/cart/children/crate"));
    user.drag(place(&user, [1.4, 0.0, 0.0]), place(&user, [2.4, 0.0, 0.0]) + vec2(0.0, 1.0));
    let scene = user.scene();
    let moved = scene.graph().world_transform(scene.find("crate").unwrap()).unwrap().translation;
    assert!(moved.abs_diff_eq(DVec3::X * 2.0, 0.02) && user.steps() == 3, "{moved}");

    user.key(Modifiers::COMMAND, Key::D);
    assert!(user.scene().find("crate2").is_some());
    user.key(Modifiers::NONE, Key::Delete);
    assert!(user.scene().find("crate2").is_none());
}

#[test]
fn the_camera_orbits_pans_and_zooms_without_editing() {
    let folder = tempfile::tempdir().unwrap();
    let mut user = two_boxes(folder.path());
    let (corner, places) = (user.rect("Viewport").left_top() + vec2(30.0, 30.0), |user: &User| {
        [[0.0; 3], [1.0, 0.0, 0.0]].map(|point| place(user, point))
    });
    let first = places(&user);
    user.drag(corner, corner + vec2(100.0, 0.0));
    assert!(places(&user)[0].distance(first[0]) < 0.01 && places(&user)[1].distance(first[1]) > 10.0);
    user.click(&["Top"]);
    let top = places(&user);
    user.drag(corner, corner + vec2(100.0, 40.0));
    assert!(places(&user)[1].distance(top[1] + vec2(100.0, 40.0)) < 0.5);
    let panned = places(&user);
    user.hover(panned[0]);
    user.harness.event(glimt_editor::egui::Event::Zoom(2.0));
    user.wait();
    assert!(places(&user)[1].distance(panned[0] + (panned[1] - panned[0]) * 2.0) < 0.5 && user.steps() == 0);
}

#[test]
fn a_zone_is_moved_in_the_frame_of_its_group() {
    let folder = tempfile::tempdir().unwrap();
    let group = json!({ "transform": { "position": [1, 0, 0], "rotation": [0, 0, 90], "scale": 2 }, "emitters": [{ "type": "static", "flow": 60, "zone": { "type": "point", "position": [0.25, 0, 0] } }] });
    let mut user = User::editing(folder.path(), &json!({ "groups": [group] }).to_string());
    user.click(&["Front"]);
    // The marker is where the simulation puts the particles.
    let [x, y, z, _] = user.particles()[0].1.map(f64::from);
    user.click_at(place(&user, [x, y, z]), PointerButton::Primary, 1);
    let way = (place(&user, [x, y, z]) - place(&user, [x + 1.0, y, z])).length();
    user.drag(place(&user, [x, y, z]), place(&user, [x, y, z]) + vec2(0.0, -80.0));
    assert_near(&user.get("groups/0/emitters/0/zone/position"), &[0.25 + 40.0 / f64::from(way), 0.0, 0.0]);
}

#[test]
fn shapes_are_drawn_moved_and_reshaped_from_above() {
    let folder = tempfile::tempdir().unwrap();
    let mut user = User::new(folder.path());
    user.click(&["New scene", "Top", "Rectangle"]);
    let at = |user: &User, [x, y]: [f64; 2]| place(user, [x, 0.0, -y]);
    user.drag(at(&user, [-1.0, 0.0]), at(&user, [0.0, 1.0]));
    user.click(&["Polygon"]);
    for point in [[0.5, 0.0], [1.2, 0.0], [1.2, -1.0], [0.5, 0.0]] {
        user.click_at(at(&user, point), PointerButton::Primary, 1);
    }
    assert_near(&user.get("nodes/plan/vectors/shapes/1/points"), &[0.5, 0.0, 1.2, 0.0, 1.2, -1.0]);

    user.key(Modifiers::NONE, Key::Escape);
    user.click_at(at(&user, [-0.5, 0.5]), PointerButton::Primary, 1);
    user.drag(at(&user, [-0.5, 0.5]), at(&user, [-0.5, 1.0]));
    user.drag(at(&user, [0.0, 1.5]), at(&user, [0.5, 1.5]));
    user.drag(at(&user, [-0.5, 0.5]), at(&user, [-0.5, 0.0]));
    user.click_at(at(&user, [-1.0, 1.5]), PointerButton::Secondary, 1);
    assert_near(&user.get("nodes/plan/vectors/shapes/0/points"), &[-1.0, 0.5, -0.5, 0.0, 0.0, 0.5, 0.5, 1.5]);
    assert_eq!(user.steps(), 6);
}

#[test]
fn the_tree_finds_any_row_of_a_long_list() {
    let folder = tempfile::tempdir().unwrap();
    let nodes =
        (0..3000).map(|index| json!({ "name": format!("n{index}"), "children": [{ "name": format!("c{index}") }] }));
    let mut user = User::editing(folder.path(), &json!({ "nodes": Vec::from_iter(nodes) }).to_string());
    for index in [1500, 2999, 1499] {
        let child = user.scene().document().find(&format!("nodes/{index}/children/0")).unwrap();
        user.harness.state_mut().select(child);
        user.wait();
        assert_eq!(user.rect(&format!("c{index}")).top(), user.rect(&format!("n{index}")).bottom());
    }
    user.key(Modifiers::NONE, Key::ArrowDown);
    user.key(Modifiers::NONE, Key::ArrowDown);
    assert!(
        user.harness.state().selection() == user.scene().document().find("nodes/n1500/children/0") && !user.sees("n10")
    );
}
