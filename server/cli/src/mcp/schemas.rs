//! The tools' JSON Schemas. A model reads them at the start of every conversation, so they say nothing that it does not need.

use rmcp::model::JsonObject;
use schemars::generate::SchemaSettings;
use schemars::transform::RecursiveTransform;
use schemars::{JsonSchema, Schema};
use serde_json::Value;

/// What the types' names and the descriptions say already.
const NEEDLESS: [&str; 4] = ["title", "format", "minimum", "default"];

/// `without` are the arguments that this server refuses.
pub fn of_arguments<T: JsonSchema>(without: &[&str]) -> JsonObject {
    let mut schema = generate::<T>(&[], single_type);
    if let Some(Value::Object(properties)) = schema.get_mut("properties") {
        properties.retain(|name, _| !without.contains(&name.as_str()));
    }
    schema
}

/// Every field of a result is always there.
pub fn of_result<T: JsonSchema>() -> JsonObject {
    generate::<T>(&["required", "description"], |_| {})
}

/// Gemini refuses every request if one tool's argument has a list of types. A null is taken all the same.
fn single_type(schema: &mut Schema) {
    if let Some(types) = schema.get_mut("type")
        && let Some(only) = types.as_array().and_then(|types| types.iter().find(|name| *name != "null"))
    {
        *types = only.clone();
    }
}

fn generate<T: JsonSchema>(also_needless: &'static [&'static str], adjust: fn(&mut Schema)) -> JsonObject {
    let trim = RecursiveTransform(move |schema: &mut Schema| {
        adjust(schema);
        for keyword in NEEDLESS.iter().chain(also_needless) {
            schema.remove(*keyword);
        }
    });
    let settings = SchemaSettings::draft2020_12().with_transform(trim).with(|settings| {
        settings.meta_schema = None;
        settings.inline_subschemas = true;
    });
    match settings.into_generator().into_root_schema_for::<T>().to_value() {
        Value::Object(schema) => schema,
        _ => JsonObject::new(),
    }
}
