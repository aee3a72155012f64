//! JSON with comments and trailing commas.

use jsonc_parser::common::Ranged;
use jsonc_parser::{CollectOptions, ParseOptions, ast, parse_to_ast};
use serde_json::{Map, Value};

use crate::json::canonical;
use crate::{Error, Fault, MAX_DEPTH, Place, path};

/// A parsed text, which remembers where each value stands.
#[derive(Debug)]
pub struct Jsonc<'a> {
    text: &'a str,
    tree: ast::Value<'a>,
}

impl<'a> Jsonc<'a> {
    /// Parses `text`.
    pub fn parse(text: &'a str) -> Result<Self, Error> {
        // Without its commas, `[1 000]` would pass as two numbers.
        let options = ParseOptions { allow_missing_commas: false, ..ParseOptions::default() };
        let parsed = parse_to_ast(text, &CollectOptions::default(), &options).map_err(|error| {
            Error::new(Fault::Syntax, "", error.kind().to_string()).at(Place::of(text, error.range().start))
        })?;
        let empty = || Error::new(Fault::Syntax, "", "the file is empty").at(Place::of(text, 0));
        Ok(Self { text, tree: parsed.value.ok_or_else(empty)? })
    }

    pub(crate) fn text(&self) -> &str {
        self.text
    }

    pub(crate) fn tree(&self) -> &ast::Value<'_> {
        &self.tree
    }

    /// The data. Whole numbers become integers however they are spelt.
    pub fn value(&self) -> Result<Value, Error> {
        self.convert(&self.tree, 0)
    }

    fn convert(&self, node: &ast::Value, depth: usize) -> Result<Value, Error> {
        let fail = |fault, start, message: String| Err(Error::new(fault, "", message).at(Place::of(self.text, start)));
        if depth > MAX_DEPTH {
            return fail(Fault::TooLarge, node.start(), format!("values nest more than {MAX_DEPTH} deep"));
        }
        match node {
            ast::Value::Array(array) => array.elements.iter().map(|item| self.convert(item, depth + 1)).collect(),
            ast::Value::Object(object) => {
                let mut fields = Map::new();
                for property in &object.properties {
                    let name = property.name.as_str();
                    if fields.insert(name.to_owned(), self.convert(&property.value, depth + 1)?).is_some() {
                        return fail(Fault::Duplicate, property.start(), format!("{name:?} is given twice"));
                    }
                }
                Ok(Value::Object(fields))
            }
            ast::Value::NumberLit(literal) => match Value::from(node.clone()) {
                number @ Value::Number(_) => Ok(canonical(number)),
                _ => fail(Fault::OutOfRange, node.start(), format!("{:.40} is not a finite number", literal.value)),
            },
            other => Ok(other.clone().into()),
        }
    }

    /// Gives an error the place of its path, or of the nearest part of the path that is in the text.
    pub fn locate(&self, error: Error) -> Error {
        let (mut node, mut start) = (&self.tree, self.tree.start());
        for step in path::steps(&error.path) {
            let step = &*step;
            let is_named = |item: &&ast::Value| {
                item.as_object().and_then(|object| object.get_string("name")).is_some_and(|name| name.value == step)
            };
            let child = match (node, step.parse::<usize>()) {
                (ast::Value::Array(array), Ok(index)) => array.elements.get(index),
                (ast::Value::Array(array), _) => array.elements.iter().find(is_named),
                (ast::Value::Object(object), _) => object.get(step).map(|property| &property.value),
                _ => None,
            };
            let Some(child) = child else { break };
            start = child.start();
            // An unknown field is at fault itself, not its value.
            if let (ast::Value::Object(object), true) = (node, error.fault == Fault::UnknownField) {
                start = object.get(step).map_or(start, Ranged::start);
            }
            node = child;
        }
        if let (ast::Value::StringLit(_), Some(within)) = (node, error.within) {
            start += 1 + spelt_len(&self.text[node.start() + 1..node.end()], within.into());
        }
        error.at(Place::of(self.text, start))
    }
}

/// The bytes that the first characters of a string take up with their escapes.
fn spelt_len(spelt: &str, characters: usize) -> usize {
    (0..characters).fold(0, |at, _| match spelt.get(at..).unwrap_or_default() {
        rest if rest.starts_with("\\u") => at + 6,
        rest if rest.starts_with('\\') => at + 2,
        rest => at + rest.chars().next().map_or(0, char::len_utf8),
    })
}
