//! Turns what `schemars` derives into a schema that allows nothing else.

use serde_json::{Map, Value};

/// Rewrites a schema in place so that objects have no fields but those listed, absent values are left
/// out instead of `null`, and each variant of a tagged union lists the fields that the variants share.
pub fn close(schema: &mut Value) {
    let Value::Object(schema) = schema else { return };
    drop_null(schema);
    share_fields(schema);
    if schema.contains_key("properties") {
        schema.entry("additionalProperties").or_insert(false.into());
    }
    if let Some(default) = schema.get_mut("default") {
        shorten_floats(default);
    }
    for (key, child) in schema {
        match (key.as_str(), child) {
            ("properties" | "$defs", Value::Object(children)) => children.values_mut().for_each(close),
            ("oneOf" | "anyOf", Value::Array(children)) => children.iter_mut().for_each(close),
            ("items" | "additionalProperties", child) => close(child),
            _ => {}
        }
    }
}

/// Gives numbers that came from an `f32` their shortest spelling: 0.1, not 0.10000000149011612.
pub fn shorten_floats(value: &mut Value) {
    match value {
        Value::Array(items) => items.iter_mut().for_each(shorten_floats),
        Value::Object(fields) => fields.values_mut().for_each(shorten_floats),
        Value::Number(number) if number.is_f64() => {
            let single = number.as_f64().filter(|&double| f64::from(double as f32) == double);
            if let Some(short) = single.and_then(|double| (double as f32).to_string().parse::<f64>().ok()) {
                *value = short.into();
            }
        }
        _ => {}
    }
}

fn drop_null(schema: &mut Map<String, Value>) {
    schema.retain(|key, value| key != "default" || !value.is_null());
    if let Some(Value::Array(types)) = schema.get_mut("type") {
        types.retain(|ty| ty != "null");
        if let [only] = &types[..] {
            schema["type"] = only.clone();
        }
    }
    if let Some(Value::Array(choices)) = schema.get_mut("anyOf") {
        choices.retain(|choice| choice["type"] != "null");
        if let [Value::Object(only)] = &choices[..] {
            let only = only.clone();
            schema.shift_remove("anyOf");
            schema.extend(only);
        }
    }
}

fn share_fields(schema: &mut Map<String, Value>) {
    if !schema.contains_key("oneOf") {
        return;
    }
    let Some(Value::Object(shared)) = schema.shift_remove("properties") else { return };
    for variant in schema["oneOf"].as_array_mut().into_iter().flatten() {
        if let Some(Value::Object(own)) = variant.get_mut("properties") {
            for (name, field) in &shared {
                own.entry(name).or_insert_with(|| field.clone());
            }
        }
    }
}
