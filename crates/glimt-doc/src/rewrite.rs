//! Writes data over an earlier text of it, keeping all of that text that still holds.

use std::cell::RefCell;
use std::rc::Rc;

use jsonc_parser::ast;
use jsonc_parser::common::{Range, Ranged};
use rustc_hash::FxHashMap;
use serde_json::Value;

use crate::json::canonical;
use crate::{Id, path, pretty};

/// An object in a list of the earlier text.
#[derive(Clone, Copy)]
pub(crate) struct Element<'a> {
    pub list: &'a ast::Array<'a>,
    pub index: usize,
}

/// The items of a list, each with its earlier text if it has one.
type Items<'a> = &'a dyn Fn(Id, &str) -> Vec<(Id, Option<Element<'a>>)>;

/// What stands round a part of a list or an object, and goes wherever that goes.
#[derive(Clone, Default)]
struct Margins {
    /// From the end of the previous part's line.
    before: String,
    /// Between it and its comma.
    before_comma: String,
    /// The rest of its line.
    after: String,
}

/// All of a list or an object but its parts.
#[derive(Default)]
struct Frame {
    opening: String,
    margins: Vec<Margins>,
    closing: String,
    has_last_comma: bool,
}

/// The first of some characters that is outside the comments of a gap between values.
fn find_outside_comments(gap: &str, wanted: &[char]) -> Option<usize> {
    let mut at = 0;
    while let Some(next) = gap[at..].chars().next() {
        at += match &gap[at..] {
            _ if wanted.contains(&next) => return Some(at),
            rest if rest.starts_with("//") => rest.find(['\r', '\n']).unwrap_or(rest.len()),
            rest if rest.starts_with("/*") => rest[2..].find("*/").map_or(rest.len(), |end| end + 4),
            _ => next.len_utf8(),
        };
    }
    None
}

/// The rest of the line that a gap starts in, and what follows. A gap within one line all belongs to what follows.
fn split_line(gap: &str) -> (String, String) {
    let (rest, next) = gap.split_at(find_outside_comments(gap, &['\r', '\n']).unwrap_or(0));
    (rest.into(), next.into())
}

impl Frame {
    fn new(text: &str, whole: Range, parts: impl Iterator<Item = Range>) -> Self {
        let (mut frame, mut end) = (Self::default(), whole.start + 1);
        for next in parts.map(Some).chain([None]) {
            let gap = &text[end..next.map_or(whole.end - 1, |part| part.start)];
            let comma = find_outside_comments(gap, &[',']);
            let (rest, before) = split_line(&gap[comma.map_or(0, |comma| comma + 1)..]);
            match frame.margins.last_mut() {
                Some(last) => (last.before_comma, last.after) = (gap[..comma.unwrap_or(0)].into(), rest),
                None => frame.opening = rest,
            }
            match next {
                Some(part) => (end, ()) = (part.end, frame.margins.push(Margins { before, ..Margins::default() })),
                None => (frame.closing, frame.has_last_comma) = (before, comma.is_some()),
            }
        }
        frame
    }

    /// The white space that starts each part's line, if they have lines of their own.
    fn indent(&self) -> Option<&str> {
        let line = self.margins.iter().find_map(|margins| margins.before.rsplit_once('\n'))?.1;
        Some(&line[..line.len() - line.trim_start().len()])
    }
}

/// A part as it is to be written.
struct Part {
    text: String,
    margins: Option<Margins>,
}

pub(crate) struct Rewriter<'a> {
    text: &'a str,
    newline: &'static str,
    items: Items<'a>,
    /// Those of the lists that items have been taken from, by where they start.
    frames: RefCell<FxHashMap<usize, Rc<Frame>>>,
}

impl<'a> Rewriter<'a> {
    pub fn new(text: &'a str, items: Items<'a>) -> Self {
        Self { text, newline: if text.contains("\r\n") { "\r\n" } else { "\n" }, items, frames: RefCell::default() }
    }

    pub fn whole(&self, old: &ast::Value, new: &Value) -> String {
        [&self.text[..old.start()], &self.value(Some(old), new, (Id::ROOT, ""), ""), &self.text[old.end()..]].concat()
    }

    fn frame_of(&self, list: &ast::Array) -> Rc<Frame> {
        let new = || Rc::new(Frame::new(self.text, list.range, list.elements.iter().map(Ranged::range)));
        self.frames.borrow_mut().entry(list.start()).or_insert_with(new).clone()
    }

    /// `indent` is that of the line that it starts in.
    fn value(&self, old: Option<&ast::Value>, new: &Value, at: (Id, &str), indent: &str) -> String {
        match (old, new) {
            (Some(ast::Value::Object(old)), Value::Object(_)) => self.object(Some(old), new, at, indent),
            (Some(ast::Value::Array(old)), Value::Array(new)) if !(old.elements.is_empty() || new.is_empty()) => {
                self.list(Some(old), new, at, indent)
            }
            (Some(old), _) if canonical(old.clone().into()) == *new => old.text(self.text).into(),
            (_, Value::Object(_)) if self.has_earlier_items(new, at) => self.object(None, new, at, indent),
            (_, Value::Array(items)) if self.has_earlier_items(new, at) => self.list(None, items, at, indent),
            (Some(ast::Value::Array(old)), Value::Array(new)) if self.frame_of(old).closing.contains('/') => {
                self.list(Some(old), new, at, indent)
            }
            _ => pretty::to_part(new, indent.len()).replace('\n', &format!("{}{indent}", self.newline)),
        }
    }

    fn has_earlier_items(&self, value: &Value, (item, field): (Id, &str)) -> bool {
        match value {
            Value::Object(fields) => fields
                .iter()
                .any(|(name, inner)| self.has_earlier_items(inner, (item, &path::join(field, path::escape(name))))),
            Value::Array(values) => (self.items)(item, field)
                .into_iter()
                .zip(values)
                .any(|((inner, text), value)| text.is_some() || self.has_earlier_items(value, (inner, ""))),
            _ => false,
        }
    }

    /// A frame with a line for each part.
    fn open_frame(&self, indent: &str) -> Frame {
        let first = Margins { before: format!("{}{indent}  ", self.newline), ..Margins::default() };
        Frame { margins: vec![first], closing: format!("{}{indent}", self.newline), ..Frame::default() }
    }

    fn object(&self, old: Option<&ast::Object>, new: &Value, (item, field): (Id, &str), indent: &str) -> String {
        let properties = old.map_or(&[][..], |old| &old.properties);
        let mut frame = old.map_or_else(
            || self.open_frame(indent),
            |old| Frame::new(self.text, old.range, properties.iter().map(Ranged::range)),
        );
        if properties.is_empty() && frame.closing.is_empty() && new.as_object().is_some_and(|new| !new.is_empty()) {
            frame.closing = " ".into();
            frame.margins.push(Margins { before: " ".into(), ..Margins::default() });
        }
        let inner = frame.indent().unwrap_or(indent);
        let write = |name: &str, old, new| self.value(old, new, (item, &path::join(field, path::escape(name))), inner);
        let kept = properties.iter().zip(&frame.margins).filter_map(|(property, margins)| {
            let (name, label) = (property.name.as_str(), &self.text[property.start()..property.value.start()]);
            let text = format!("{label}{}", write(name, Some(&property.value), new.get(name)?));
            Some(Part { text, margins: Some(margins.clone()) })
        });
        let known: rustc_hash::FxHashSet<_> = properties.iter().map(|property| property.name.as_str()).collect();
        let added = new.as_object().into_iter().flatten().filter(|(name, _)| !known.contains(name.as_str()));
        let added = added.map(|(name, value)| Part {
            text: format!("{}: {}", Value::from(&**name), write(name, None, value)),
            margins: None,
        });
        self.join(['{', '}'], &frame, kept.chain(added).collect(), indent)
    }

    fn list(&self, old: Option<&ast::Array>, new: &[Value], (item, field): (Id, &str), indent: &str) -> String {
        let frame = old.map_or_else(|| Rc::new(self.open_frame(indent)), |old| self.frame_of(old));
        let (inner, items) = (frame.indent().unwrap_or(indent), (self.items)(item, field));
        let part = |(index, value)| match items.get(index) {
            Some(&(item, Some(Element { list, index }))) => {
                let (own, object) = (self.frame_of(list), &list.elements[index]);
                let mut margins = own.margins[index].clone();
                if old.is_some_and(|old| old.range == list.range) {
                    return Part { text: self.value(Some(object), value, (item, ""), inner), margins: Some(margins) };
                }
                let line = &self.text[self.text[..object.start()].rfind('\n').map_or(0, |line| line + 1)..];
                let earlier = &line[..line.len() - line.trim_start().len()];
                let shift = |text: &str| text.replace(&format!("\n{earlier}"), &format!("\n{inner}"));
                margins.before = shift(&margins.before);
                Part { text: shift(&self.value(Some(object), value, (item, ""), earlier)), margins: Some(margins) }
            }
            Some(&(item, None)) => Part { text: self.value(None, value, (item, ""), inner), margins: None },
            None => {
                // No list has this key, so nothing inside is taken for an item.
                let text = self.value(old.and_then(|old| old.elements.get(index)), value, (item, "/"), inner);
                Part { text, margins: frame.margins.get(index).filter(|_| old.is_some()).cloned() }
            }
        };
        self.join(['[', ']'], &frame, new.iter().enumerate().map(part).collect(), indent)
    }

    fn join(&self, [open, close]: [char; 2], frame: &Frame, parts: Vec<Part>, indent: &str) -> String {
        let (mut text, count) = (format!("{open}{}", frame.opening), parts.len());
        let is_plain = |margin: &&String| margin.bytes().all(|byte| byte == b' ');
        let first = frame.margins.first().map(|first| &first.before).filter(is_plain).map_or("", String::as_str);
        // A comment that runs to the end of its line must not swallow what comes next.
        let mut is_in_comment = frame.opening.contains("//");
        let mut go_on = |text: &mut String, next: &str, rest_of_line: &str| {
            if std::mem::replace(&mut is_in_comment, rest_of_line.contains("//")) && !next.starts_with(['\r', '\n']) {
                *text += &format!("{}{indent}", self.newline);
            }
            *text += next;
        };
        for (index, Part { text: part, margins }) in parts.into_iter().enumerate() {
            let is_in_place =
                |margins: &Margins| frame.margins.get(index).is_some_and(|own| own.before == margins.before);
            let usual = || match frame.indent() {
                Some(indent) => format!("{}{indent}", self.newline),
                None => if index == 0 { first } else { " " }.into(),
            };
            let before = margins.as_ref().filter(|own| is_in_place(own) || !is_plain(&&own.before));
            let before = before.map_or_else(usual, |own| own.before.clone());
            let Margins { before_comma, after, .. } = margins.unwrap_or_default();
            go_on(&mut text, &before, &after);
            let comma = if index + 1 < count || frame.has_last_comma { "," } else { "" };
            text.extend([&part, &before_comma, comma, &after]);
        }
        go_on(&mut text, &frame.closing, "");
        text.push(close);
        text
    }
}
