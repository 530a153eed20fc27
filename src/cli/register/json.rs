//! Our entry in a JSON file that may have comments.

use jsonc_parser::{
    ParseOptions,
    cst::{CstInputValue, CstRootNode},
};
use serde_json::json;

use super::{Client, Edit, NAME, Registration};

fn servers_key(client: Client) -> &'static str {
    if client == Client::Vscode { "servers" } else { "mcpServers" }
}

pub fn snippet(ours: &Registration) -> String {
    let mut entry = json!({"command": ours.program, "args": ours.arguments});
    if ours.client == Client::Vscode {
        entry["type"] = "stdio".into();
    }
    format!("{:#}", json!({servers_key(ours.client): {NAME: entry}}))
}

/// Keys of our entry that the user added, such as `env`, stay.
pub fn edit(ours: &Registration, text: &str) -> Result<Edit, String> {
    let strict = ParseOptions {
        allow_loose_object_property_names: false,
        allow_missing_commas: false,
        allow_single_quoted_strings: false,
        ..Default::default()
    };
    let root = CstRootNode::parse(text, &strict).map_err(|cause| cause.to_string())?;
    let key = servers_key(ours.client);
    if ours.remove {
        if let Some(entry) = root.object_value().and_then(|top| top.object_value(key)?.get(NAME)) {
            entry.remove();
        }
        return Ok(Edit::Text(root.to_string()));
    }
    let entry = root
        .object_value_or_create()
        .and_then(|top| top.object_value_or_create(key)?.object_value_or_create(NAME))
        .ok_or("it has another value where an object belongs")?;
    if entry.get("url").is_some() {
        return Ok(Edit::HasUrl);
    }
    let set = |key: &str, value: CstInputValue| match entry.get(key) {
        Some(old) => old.set_value(value),
        None => {
            entry.append(key, value);
        }
    };
    if ours.client == Client::Vscode {
        set("type", "stdio".into());
    }
    set("command", ours.program.as_str().into());
    set("args", CstInputValue::Array(ours.arguments.iter().map(|&word| word.into()).collect()));
    Ok(Edit::Text(root.to_string()))
}
