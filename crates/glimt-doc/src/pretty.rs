//! Values as text for people.

use serde_json::Value;

const WIDTH: usize = 120;

/// Those of a list or an object, each with what comes before it.
type Parts<'a> = Vec<(String, &'a Value)>;

fn parts(value: &Value) -> Option<([char; 2], Parts<'_>)> {
    match value {
        Value::Array(items) => Some((['[', ']'], items.iter().map(|item| (String::new(), item)).collect())),
        Value::Object(fields) => Some((
            ['{', '}'],
            fields.iter().map(|(name, field)| (format!("{}: ", Value::from(&**name)), field)).collect(),
        )),
        _ => None,
    }
}

/// Nothing if it would take more than `room` bytes.
fn on_one_line(value: &Value, room: usize) -> Option<String> {
    let Some(([open, close], parts)) = parts(value) else {
        return Some(value.to_string()).filter(|text| text.len() <= room);
    };
    let (mut line, pad) = (String::from(open), if open == '{' && !parts.is_empty() { " " } else { "" });
    for (index, (label, part)) in parts.iter().enumerate() {
        line.extend([if index == 0 { pad } else { ", " }, label]);
        line += &on_one_line(part, room.checked_sub(line.len() + 2)?)?;
    }
    Some(format!("{line}{pad}{close}"))
}

fn write(value: &Value, (indent, used): (usize, usize), width: usize, text: &mut String) {
    match (on_one_line(value, width.saturating_sub(indent + used + 1)), parts(value)) {
        (None, Some(([open, close], parts))) => {
            text.push(open);
            for (index, (label, part)) in parts.iter().enumerate() {
                *text += &format!("{}\n{:2$}{label}", if index == 0 { "" } else { "," }, "", indent + 2);
                write(part, (indent + 2, label.len()), width, text);
            }
            *text += &format!("\n{:indent$}{close}", "");
        }
        (line, _) => *text += &line.unwrap_or_else(|| value.to_string()),
    }
}

/// The text of a file, with whatever fits a line on one.
pub fn to_text(value: &Value) -> String {
    let mut text = String::new();
    write(&crate::json::canonical(value.clone()), (0, WIDTH), WIDTH, &mut text);
    text + "\n"
}

/// The text of a value inside a file, whose lines are still to be indented.
pub(crate) fn to_part(value: &Value, indent: usize) -> String {
    let mut text = String::new();
    write(value, (0, 0), WIDTH.saturating_sub(indent), &mut text);
    text
}
