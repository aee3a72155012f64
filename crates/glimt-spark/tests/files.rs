//! Hand-written, broken and absurd SPARK files.

use glimt_doc::{Error, Fault};
use glimt_sim::effect::{Blend, BuiltinSprite, Range, Shape};
use glimt_spark::Import;

fn import(text: &str) -> Result<Import, Error> {
    glimt_spark::import(text.as_bytes())
}

fn with_group(attributes: &str, others: &str) -> String {
    format!(
        "<SPARK><System><attrib id='groups'>\n<Group ref='1'>{attributes}</Group></attrib></System>{others}</SPARK>"
    )
}

#[test]
fn values_and_references_may_be_element_text() {
    let attributes = "<attrib id='capacity'> 7 </attrib><attrib id='life time'>2; 3</attrib><attrib id='emitters'><Ref>5</Ref></attrib>";
    let others = "<StaticEmitter ref='5'><attrib id='zone'>6</attrib></StaticEmitter><Sphere ref='6'/>";
    let import = import(&with_group(attributes, others)).unwrap();
    let group = &import.effect.groups[0];
    assert_eq!((group.capacity, group.lifetime), (7, Range::Between([2.0, 3.0])));
    assert_eq!((group.emitters[0].launch.zone.shape.clone(), import.warnings), (Shape::Sphere { radius: 1.0 }, vec![]));
}

#[test]
fn whatever_is_skipped_is_named() {
    let attributes = "<attrib id='colour' value='1'/><attrib id='radius' value='1;2;3'/><attrib id='modifiers'><Magnet/><Ref ref='9'/></attrib>";
    let warnings = import(&with_group(attributes, "")).unwrap().warnings;
    assert_eq!(warnings.len(), 4);
    for name in ["colour", "radius", "Magnet", "\"9\""] {
        assert!(
            warnings.iter().any(|warning| warning.message.contains(name) && warning.place.unwrap().line == 2),
            "{warnings:?}"
        );
    }
}

#[test]
fn a_material_and_a_texture_name_choose_the_look() {
    let renderer = "<attrib id='renderer'><Urho3DQuadRenderer><attrib id='material' value='Add/SparkParticleAlpha.xml'/>\
                    <attrib id='texture' value='Fire\\Fog.png'/></Urho3DQuadRenderer></attrib>";
    let look = import(&with_group(renderer, "")).unwrap().effect.groups.remove(0).renderer;
    assert_eq!((look.blend, look.sprite), (Blend::Alpha, BuiltinSprite::Smoke));
}

#[test]
fn absurd_files_are_refused_at_their_line() {
    let cases = [
        ("<attrib id='life time' value='nan'/>", Fault::WrongType),
        ("<attrib id='life time' value='0,5'/>", Fault::WrongType),
        ("<attrib id='life time' value='-1'/>", Fault::OutOfRange),
        ("<attrib id='capacity' value='4000000000'/>", Fault::OutOfRange),
        (
            "<attrib id='emitters'><StaticEmitter><attrib id='flow' value='-1'/></StaticEmitter></attrib>",
            Fault::OutOfRange,
        ),
        (
            "<attrib id='death action'><ActionSet ref='2'><attrib id='actions'><Ref ref='2'/><Ref ref='2'/></attrib></ActionSet></attrib>",
            Fault::TooLarge,
        ),
        ("<attrib id='emitters'><StaticEmitter ref='1'/></attrib>", Fault::Duplicate),
        (&"<attrib><Group>".repeat(10_000), Fault::TooLarge),
    ];
    for (attributes, fault) in cases {
        let error = import(&with_group(attributes, "")).unwrap_err();
        assert_eq!((error.fault, error.place.unwrap().line), (fault, 2), "{error}");
    }
    for text in ["<svg/>", "<SPARK version='3'/>", "SPK\x02"] {
        assert_eq!(import(text).unwrap_err().fault, Fault::Unsupported);
    }
}

#[test]
fn every_truncation_is_an_error_and_no_corruption_panics() {
    for text in [include_str!("corpus/attached_trails.xml"), include_str!("corpus/v1/controllers_orbit.xml")] {
        let text = text.trim_end();
        for at in 0..text.len() {
            assert!(import(&text[..at]).unwrap_err().place.is_some());
        }
        for (at, byte) in (0..text.len()).step_by(5).zip("-9e;<\"(".chars().cycle()) {
            let corrupted = format!("{}{byte}{}", &text[..at], &text[at + 1..]);
            assert!(import(&corrupted).err().is_none_or(|error| error.place.is_some()), "{at}");
        }
    }
}

#[test]
fn a_signature_that_matches_nothing_names_its_class() {
    for sample in [&include_bytes!("corpus/fountain.spk")[..], include_bytes!("corpus/v0-early/fountain.spk")] {
        let mut bytes = sample.to_vec();
        let name = bytes.windows(8).position(|window| window == b"Gravity\0").unwrap();
        bytes[name + 12] ^= 1;
        let error = glimt_spark::import(&bytes).unwrap_err();
        assert!(error.fault == Fault::Unsupported && error.message.contains("Gravity"), "{error}");
    }
}
