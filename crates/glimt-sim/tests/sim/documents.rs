//! Reading, checking and writing effect files.

use glimt_doc::{Error, Fault, Place};
use glimt_sim::effect::{Effect, Group, Interpolator, Modifier};
use glimt_sim::modules::Friction;
use glimt_sim::{Registry, World};
use proptest::prelude::*;

use crate::support::{EXAMPLES, seeded};

fn read(text: &str) -> Result<Effect, Error> {
    Effect::from_jsonc(text, &Registry::default())
}

/// `^` marks where the error should point.
#[track_caller]
fn assert_refused(group: &str, fault: Fault, words: &str) {
    let text = format!("// é\n{{ \"groups\": [{{\n{}\n}}] }}", group.replace('^', ""));
    let error = read(&text).unwrap_err();
    assert_eq!(
        (error.fault, error.place),
        (fault, Some(Place { line: 3, column: group.find('^').unwrap() + 1 })),
        "{error}"
    );
    assert!(error.message.contains(words), "{error}");
}

#[test]
fn a_misspelt_name_gets_its_place_and_the_nearest_name() {
    assert_refused(r#""radius": 1, ^"lifetme": 2"#, Fault::UnknownField, r#"did you mean "lifetime""#);
    assert_refused(r#""modifiers": [{ "type": ^"gravty" }]"#, Fault::UnknownName, r#"did you mean "gravity""#);
    assert_refused(
        r#""modifiers": [{ "type": "obstacle", ^"restitutoin": 1 }]"#,
        Fault::UnknownField,
        r#""restitution""#,
    );
    assert_refused(
        r#""emitters": [{ "type": "static", "zone": { "type": "box", ^"radius": 1 } }]"#,
        Fault::UnknownField,
        "size",
    );
    assert_refused(r#""renderer": { "blend": ^"Alpha" }"#, Fault::UnknownName, r#"did you mean "alpha""#);
    assert_refused(r#""scale": { "from": 1, ^"too": 2 }"#, Fault::UnknownField, r#"did you mean "to""#);
    assert_refused(
        r#""name": "stars", "on_death": [{ "type": "spawn", "group": ^"star" }]"#,
        Fault::Dangling,
        r#""stars""#,
    );
}

#[test]
fn absurd_values_are_refused_where_they_stand() {
    assert_refused(r#""lifetime": [1, ^-2]"#, Fault::OutOfRange, "the least is 0");
    assert_refused(r#""capacity": ^4000000000"#, Fault::OutOfRange, "the most is 50000000");
    assert_refused(r#""capacity": ^2.5"#, Fault::WrongType, "a whole number");
    assert_refused(r#""radius": ^NaN"#, Fault::OutOfRange, "not a finite number");
    assert_refused(r#""radius": ^1e999"#, Fault::OutOfRange, "not a finite number");
    assert_refused(r#""mass": ^1e39"#, Fault::OutOfRange, "too large");
    assert_refused(r#""capacity": ^"1""#, Fault::WrongType, "expected a whole number, found text");
    assert_refused(r#""radius": 1, ^"radius": 2"#, Fault::Duplicate, "twice");
    assert_refused(r#""color": { "from": "^red", "to": "123456" }"#, Fault::Syntax, "not a colour");
    assert_refused(r#""emitters": [^{ "flow": 1 }]"#, Fault::Missing, "one of static, random");
    assert_refused(r#""emitters": [{ "type": "straight", "direction": ^[0, 0, 0] }]"#, Fault::OutOfRange, "direction");
    assert_refused(
        r#""emitters": [{ "type": "straight", "direction": ^[0, 1] }]"#,
        Fault::WrongType,
        "expected 3 items",
    );
    assert_refused(
        r#""scale": { "keys": [{ "at": 1, "value": 0 }, { "at": ^0, "value": 1 }] }"#,
        Fault::OutOfRange,
        "rising order",
    );
    assert_refused(r#""name": "a" }, { "name": ^"a""#, Fault::Duplicate, "also called");
}

#[test]
fn deep_nesting_vast_programs_and_newer_formats_are_refused() {
    assert_eq!(read(&"[".repeat(10_000)).unwrap_err().fault, Fault::Syntax);
    assert_eq!(read(&format!("{}{}", "[".repeat(300), "]".repeat(300))).unwrap_err().fault, Fault::TooLarge);
    assert_eq!(read(r#"{ "version": 2, "scenes": [] }"#).unwrap_err().fault, Fault::Unsupported);
    let [emitters, obstacles] = [r#"{ "type": "static" },"#, r#"{ "type": "obstacle", "zone": { "type": "ring" } },"#]
        .map(|item| item.repeat(100));
    let vast = format!(r#"{{ "groups": [{{ "emitters": [{emitters}], "modifiers": [{obstacles}] }}] }}"#);
    assert_eq!(read(&vast).unwrap_err().fault, Fault::TooLarge);
}

#[test]
fn effects_built_in_code_are_checked_too() {
    let groups = [
        Group { scale: Some(Interpolator::constant(f32::NAN)), ..Group::default() },
        Group { modifiers: vec![Friction { rate: f32::INFINITY }.into()], ..Group::default() },
    ];
    let paths = groups.map(|group| World::default().add_effect(&Effect::new([group])).unwrap_err().path);
    assert_eq!(paths, ["groups/0/scale", "groups/0/modifiers/0/rate"]);
}

#[test]
fn a_saved_effect_opens_the_same() {
    for effect in EXAMPLES.map(|text| read(text).unwrap()) {
        assert_eq!(read(&effect.to_json()).unwrap().to_json(), effect.to_json());
    }
    assert_eq!(read(r#"{ "groups": [{ "capacity": 1e3, }, ], }"#).unwrap().groups[0].capacity, 1000);
}

#[test]
fn an_unknown_module_survives_loading_and_saving() {
    let modifier: Modifier = serde_json::from_str(r#"{ "type": "magnet", "poles": [1, 2] }"#).unwrap();
    let saved = Effect::new([Group { modifiers: vec![modifier], ..Group::default() }]).to_value();
    assert_eq!(saved["groups"][0]["modifiers"][0]["poles"], serde_json::json!([1, 2]));
}

proptest! {
    #![proptest_config(seeded(150))]

    #[test]
    fn a_cut_off_or_corrupted_file_opens_or_gets_a_located_error(example in 0..4usize, at in 0..2000usize, byte in 32..127u8) {
        prop_assert!(read(&EXAMPLES[example][..at]).unwrap_err().place.is_some());
        let mut text = EXAMPLES[example].to_owned();
        text.replace_range(at..=at, &char::from(byte).to_string());
        prop_assert!(read(&text).err().is_none_or(|error| error.place.is_some()));
    }
}
