//! The schema as a page for people.

use std::fmt::Write;

use glimt::scene::Format;
use serde_json::Value;

const INTRODUCTION: &str = "# Reference

Every field of [effect](effects.md) and [scene](scenes.md) files. `glimt schema --markdown` makes this page from the schema.
A field marked * must be given, and one marked = can be an [expression](expressions.md).
";

fn prose(schema: &Value) -> String {
    schema["description"].as_str().unwrap_or_default().replace('\n', " ").replace('|', "\\|")
}

fn choices(schema: &Value) -> impl Iterator<Item = &Value> {
    ["oneOf", "anyOf"].into_iter().filter_map(|key| schema[key].as_array()).flatten()
}

fn title(name: &str) -> &str {
    match name {
        "Interpolator_float" => "Interpolator",
        "Graph_float" => "Graph",
        "Key_float" => "Key",
        name => name,
    }
}

struct Page<'a> {
    definitions: &'a Value,
    /// The definitions that have a section, in the order in which they are first named.
    named: Vec<&'a str>,
    text: String,
}

impl<'a> Page<'a> {
    fn target(&self, schema: &'a Value) -> Option<(&'a str, &'a Value)> {
        let name = schema["$ref"].as_str()?.strip_prefix("#/$defs/")?;
        Some((name, &self.definitions[name]))
    }

    fn takes_expression(&self, schema: &'a Value) -> bool {
        schema["x-expression"] == true
            || self.target(schema).is_some_and(|(_, target)| self.takes_expression(target))
            || choices(schema).any(|choice| self.takes_expression(choice))
    }

    fn kind(&mut self, schema: &'a Value) -> String {
        match self.target(schema) {
            Some(("Interpolator_Color", _)) => return "[Interpolator](#interpolator) of colours".into(),
            Some((name, target)) if target["format"] == "color" || name.starts_with("Range_") => {
                return self.kind(target);
            }
            Some((name, _)) => {
                self.named.extend((!self.named.contains(&name)).then_some(name));
                return format!("[{}](#{})", title(name), title(name).to_lowercase());
            }
            None => {}
        }
        let kind = schema["type"].as_str().or(schema["type"][0].as_str());
        match (kind, schema["maxItems"].as_u64().filter(|&most| schema["minItems"] == most)) {
            _ if schema["format"] == "color" => "colour".into(),
            (Some("array"), Some(count)) => format!("{count} of {}", self.kind(&schema["items"])),
            (Some("array"), None) => format!("list of {}", self.kind(&schema["items"])),
            (Some("object"), _) if schema["additionalProperties"].is_object() => {
                format!("names for {}", self.kind(&schema["additionalProperties"]))
            }
            (Some("boolean"), _) => "true or false".into(),
            (Some("integer"), _) => "whole number".into(),
            (Some("string"), _) => "text".into(),
            (Some(kind), _) => kind.into(),
            (None, _) if choices(schema).next().is_none() => "anything".into(),
            (None, _) => choices(schema).map(|choice| self.kind(choice)).collect::<Vec<_>>().join(", or "),
        }
    }

    fn fields(&mut self, schema: &'a Value, is_listed: impl Fn(&str) -> bool) -> std::fmt::Result {
        let mut fields =
            schema["properties"].as_object().into_iter().flatten().filter(|(name, _)| is_listed(name)).peekable();
        if fields.peek().is_some() {
            writeln!(self.text, "\n| Field | Type | Default | Meaning |\n| --- | --- | --- | --- |")?;
        }
        for (name, field) in fields {
            let is_required =
                schema["required"].as_array().is_some_and(|required| required.contains(&name.as_str().into()));
            let marks = [(is_required, " *"), (self.takes_expression(field), " =")]
                .map(|(holds, mark)| if holds { mark } else { "" });
            let limit = |key: &str, words: &str| {
                field[key]
                    .as_f64()
                    .or(field["items"][key].as_f64())
                    .map_or(String::new(), |limit| format!(" {words} {limit}"))
            };
            let kind = format!("{}{}{}", self.kind(field), limit("minimum", "from"), limit("maximum", "up to"));
            let default = match field.get("default") {
                Some(Value::Object(fields)) => fields.get("type").map(|tag| format!("`{tag}`")),
                default => default.map(|default| {
                    format!("`{}`", default.to_string().replace(".0,", ",").replace(".0]", "]").trim_end_matches(".0"))
                }),
            };
            writeln!(
                self.text,
                "| `{name}`{} | {kind} | {} | {} |",
                marks.concat(),
                default.unwrap_or_default(),
                prose(field)
            )?;
        }
        Ok(())
    }

    fn section(&mut self, name: &str, schema: &'a Value) -> std::fmt::Result {
        writeln!(self.text, "\n## {}\n\n{}", title(name), prose(schema))?;
        let (tagged, others): (Vec<_>, Vec<_>) =
            choices(schema).partition(|choice| choice["properties"]["type"]["const"].is_string());
        let is_shared = |field: &str| {
            field != "type" && tagged.iter().all(|choice| choice["properties"][field] == tagged[0]["properties"][field])
        };
        self.fields(tagged.first().copied().unwrap_or(schema), is_shared)?;
        for choice in &tagged {
            writeln!(
                self.text,
                "\n### {name} `{}`\n\n{}",
                choice["properties"]["type"]["const"].as_str().unwrap_or_default(),
                prose(choice)
            )?;
            self.fields(choice, |field| field != "type" && !is_shared(field))?;
        }
        if !others.is_empty() {
            writeln!(self.text, "\n| Value | Meaning |\n| --- | --- |")?;
        }
        for choice in others {
            let keys = choice["properties"]
                .as_object()
                .map(|fields| fields.keys().map(|key| format!("`{key}`")).collect::<Vec<_>>());
            let word = choice["const"].as_str().map(|word| format!("`{word}`")).or(keys.map(|keys| keys.join(" and ")));
            let value = word.unwrap_or_else(|| self.kind(choice));
            writeln!(self.text, "| {value} | {} |", prose(choice))?;
        }
        Ok(())
    }
}

pub fn markdown() -> String {
    let schema = Format::default().json_schema();
    let (mut page, mut written) =
        (Page { definitions: &schema["$defs"], named: Vec::new(), text: INTRODUCTION.into() }, 0);
    for root in ["Effect", "Scene"] {
        page.named.push(root);
        while let Some(&name) = page.named.get(written) {
            page.section(name, &schema["$defs"][name]).expect("a string takes any text");
            written += 1;
        }
    }
    page.text
}
