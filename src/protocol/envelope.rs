//! The envelope of every tool's result, and its schema.

use rmcp::model::{CallToolResult, ContentBlock};
use schemars::{JsonSchema, Schema, generate::SchemaSettings, transform::RecursiveTransform};
use serde::Serialize;
use serde_json::{Map, Value};

use crate::error::{Error, Result};

#[derive(Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
struct Envelope<T> {
    schema: String,
    schema_version: &'static str,
    did_error: bool,
    error: Option<Error>,
    data: Option<T>,
}

/// `outcome` is the data with its Markdown.
pub fn result(schema: &str, outcome: Result<(impl Serialize, String)>) -> CallToolResult {
    let (data, error, text) = match outcome {
        Ok((data, text)) => (Some(data), None, text),
        Err(error) => (None, Some(error.clone()), error_text(&error)),
    };
    let envelope = Envelope {
        schema: format!("apple-docs.output.{schema}"),
        schema_version: "1",
        did_error: error.is_some(),
        error,
        data,
    };
    let content = vec![ContentBlock::text(text)];
    let mut result = if envelope.did_error { CallToolResult::error(content) } else { CallToolResult::success(content) };
    result.structured_content = serde_json::to_value(envelope).ok();
    result
}

/// Complete by itself: on an error, some clients pass on only the text.
pub fn error_text(error: &Error) -> String {
    let code = serde_json::to_value(error.code).unwrap_or_default();
    format!("Error ({}): {}\n{}", code.as_str().unwrap_or_default(), error.message, error.remedy)
}

pub fn schema<T: JsonSchema>() -> Map<String, Value> {
    bare_schema::<Envelope<T>>()
}

/// Self-contained, and without the number formats that clients' validators refuse.
pub fn bare_schema<T: JsonSchema>() -> Map<String, Value> {
    let mut settings = SchemaSettings::draft2020_12().for_serialize();
    (settings.inline_subschemas, settings.meta_schema) = (true, None);
    let settings = settings.with_transform(RecursiveTransform(|schema: &mut Schema| {
        schema.remove("format");
    }));
    let mut schema = settings.into_generator().into_root_schema_for::<T>();
    schema.remove("title");
    std::mem::take(schema.ensure_object())
}
