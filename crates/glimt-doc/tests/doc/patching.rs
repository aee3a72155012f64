//! Saves that keep a file's text.

use glimt_doc::{Id, Jsonc, Transaction};
use serde_json::json;

use crate::support::*;

const TEXT: &str = r#"// About the file.
{
  "title": "camp", // beside the title
  "children": [
    // Above the tent.
    {
      "name": "tent", /* before, a comma */
      "size": 1.0, // spelt out
      "children": [
        // Above the pole.
        { "name": "pole", "size": 2 } // beside the pole
      ]
    },
    { "size": 3e0, "lamp": {"power":5} }, // beside the lamp
    // At the end.
  ],
}
"#;

fn saved(text: &str, edit: impl FnOnce(&mut Transaction) -> Result<(), glimt_doc::Error>) -> String {
    let (mut document, parsed) = (empty(), Jsonc::parse(text).unwrap());
    document.edit("", |edit| edit.replace(Id::ROOT, parsed.value()?, &[])).unwrap();
    document.edit("", edit).unwrap();
    parsed.patched(document.schema().clone(), document.to_value(Id::ROOT).unwrap()).unwrap()
}

#[test]
fn one_value_changes_only_itself() {
    for text in [TEXT.to_owned(), TEXT.replace('\n', "\r\n"), TEXT.replace("  ", "\t")] {
        assert_eq!(saved(&text, |_| Ok(())), text);
        assert_eq!(saved(&text, |edit| edit.set(Id::ROOT, "children/1/lamp/power", 7.5)), text.replace(":5}", ":7.5}"));
        assert_eq!(
            saved(&text, |edit| edit.set(Id::ROOT, "children/tent/name", "hut")),
            text.replace("\"tent\"", "\"hut\"")
        );
    }
}

#[test]
fn new_fields_and_items_follow_the_layout() {
    for newline in ["\n", "\r\n"] {
        let text = saved(&TEXT.replace('\n', newline), |edit| {
            edit.set(Id::ROOT, "children/tent/children/pole/owner", "tent")?;
            let tent = edit.find("children/tent").unwrap();
            edit.insert(tent, "children", None, json!({ "name": "peg" })).map(drop)
        });
        let line = r#"{ "name": "pole", "size": 2, "owner": "tent" }, // beside the pole
        { "name": "peg" }"#;
        let expected = TEXT.replace(r#"{ "name": "pole", "size": 2 } // beside the pole"#, line);
        assert_eq!(text, expected.replace('\n', newline));
    }
}

#[test]
fn an_item_takes_its_comments_wherever_it_goes() {
    let text = saved(TEXT, |edit| {
        edit.move_to(edit.find("children/tent/children/pole").unwrap(), Id::ROOT, "children", Some(0))
    });
    let start = "\"children\": [\n    // Above the pole.\n    { \"name\": \"pole\", \"size\": 2 }, // beside the pole\n    // Above the tent.\n";
    assert!(text.contains(start), "{text}");

    let text = saved(TEXT, |edit| edit.remove(edit.find("children/tent").unwrap()));
    assert!(
        !text.contains("tent") && ["About", "beside the lamp", "At the end"].iter().all(|kept| text.contains(kept)),
        "{text}"
    );
}
