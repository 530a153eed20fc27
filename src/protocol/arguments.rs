//! A tool's parameters: their flat schema, and their values as models really send them.

use serde_json::{Map, Value, json};

use crate::{
    error::{Error, Result},
    text::{fold, one_line, split_list},
};

#[derive(Clone, Copy)]
pub enum Kind {
    Text,
    Count,
    Flag,
    List,
    Choice(&'static [&'static str]),
}

pub struct Parameter {
    pub name: &'static str,
    pub kind: Kind,
    pub is_required: bool,
    pub description: &'static str,
}

pub const fn required(name: &'static str, kind: Kind, description: &'static str) -> Parameter {
    Parameter { name, kind, is_required: true, description }
}

pub const fn optional(name: &'static str, kind: Kind, description: &'static str) -> Parameter {
    Parameter { name, kind, is_required: false, description }
}

/// No `$schema`, `$ref`, `anyOf`, type lists or formats: some clients reject each of them.
pub fn schema(parameters: &[Parameter]) -> Map<String, Value> {
    let property = |parameter: &Parameter| {
        let mut property = match parameter.kind {
            Kind::Text => json!({"type": "string"}),
            Kind::Count => json!({"type": "integer"}),
            Kind::Flag => json!({"type": "boolean"}),
            Kind::List => json!({"type": "array", "items": {"type": "string"}}),
            Kind::Choice(choices) => json!({"type": "string", "enum": choices}),
        };
        property["description"] = parameter.description.into();
        (parameter.name.to_owned(), property)
    };
    let mut schema = Map::from_iter([
        ("type".into(), "object".into()),
        ("properties".into(), parameters.iter().map(property).collect()),
    ]);
    let required: Vec<&str> =
        parameters.iter().filter(|parameter| parameter.is_required).map(|parameter| parameter.name).collect();
    schema.extend((!required.is_empty()).then(|| ("required".into(), required.into())));
    schema
}

/// Values by parameter name, each of its parameter's kind.
pub struct Arguments(Vec<(&'static str, Value)>);

impl Arguments {
    pub fn read(parameters: &[Parameter], given: Map<String, Value>) -> Result<Self> {
        let usage = |message: String| {
            let names: Vec<&str> = parameters.iter().map(|parameter| parameter.name).collect();
            match &names[..] {
                [] => Error::usage(message, "This tool takes no arguments."),
                names => Error::usage(message, format!("The arguments are: {}.", names.join(", "))),
            }
        };
        let mut values: Vec<(&str, Value)> = Vec::new();
        for (key, value) in given.into_iter().filter(|(_, value)| !value.is_null()) {
            // `framework` for `frameworks`, `maxChars` for `max_chars`.
            let is_meant = |parameter: &&Parameter| {
                parameter.name == key || fold(parameter.name).trim_end_matches('s') == fold(&key).trim_end_matches('s')
            };
            let parameter = parameters
                .iter()
                .find(is_meant)
                .ok_or_else(|| usage(format!("unknown argument `{}`", one_line(&key, 60))))?;
            if !parameter.is_required && value.as_str().is_some_and(|text| matches!(text.trim(), "" | "null")) {
                continue;
            }
            let value = coerce(parameter.kind, value).map_err(|wanted| usage(format!("`{key}` must be {wanted}")))?;
            match (values.iter_mut().find(|(name, _)| *name == parameter.name), value) {
                (Some((_, Value::Array(list))), Value::Array(more)) => list.extend(more),
                (Some(_), _) => return Err(usage(format!("`{}` is given twice", parameter.name))),
                (None, value) => values.push((parameter.name, value)),
            }
        }
        match parameters
            .iter()
            .find(|parameter| parameter.is_required && values.iter().all(|(name, _)| *name != parameter.name))
        {
            Some(missing) => Err(usage(format!("`{}` is required", missing.name))),
            None => Ok(Self(values)),
        }
    }

    pub fn text(&self, name: &str) -> Option<String> {
        self.get(name).as_str().map(str::to_owned)
    }

    pub fn count(&self, name: &str) -> Option<usize> {
        self.get(name).as_u64().map(|count| count as usize)
    }

    pub fn flag(&self, name: &str) -> bool {
        self.get(name) == true
    }

    pub fn list(&self, name: &str) -> Vec<String> {
        self.get(name).as_array().into_iter().flatten().filter_map(|item| Some(item.as_str()?.to_owned())).collect()
    }

    fn get(&self, wanted: &str) -> &Value {
        self.0.iter().find(|(name, _)| *name == wanted).map_or(&Value::Null, |(_, value)| value)
    }
}

/// The value in its kind's form, or what it should have been.
fn coerce(kind: Kind, value: Value) -> Result<Value, String> {
    let scalar = |value: &Value| match value {
        Value::String(text) => Some(text.clone()),
        Value::Number(_) | Value::Bool(_) => Some(value.to_string()),
        _ => None,
    };
    let word = || scalar(&value).map(|text| text.trim().to_lowercase());
    match kind {
        Kind::Text => scalar(&value).map(Value::from).ok_or("a string".into()),
        Kind::Count => {
            let number = word()
                .and_then(|text| text.parse::<f64>().ok())
                .filter(|number| *number >= 0.0 && number.fract() == 0.0);
            number.map(|number| (number as u64).into()).ok_or("a whole number, 0 or more".into())
        }
        Kind::Flag => match word().as_deref() {
            Some("true" | "1") => Ok(true.into()),
            Some("false" | "0") => Ok(false.into()),
            _ => Err("true or false".into()),
        },
        Kind::Choice(choices) => word()
            .filter(|word| choices.contains(&word.as_str()))
            .map(Value::from)
            .ok_or_else(|| format!("one of {}", choices.join(", "))),
        Kind::List => {
            let items: Option<Vec<String>> = match &value {
                Value::String(text) => serde_json::from_str(text).ok().or_else(|| Some(split_list(text))),
                Value::Array(items) => items.iter().filter(|item| !item.is_null()).map(scalar).collect(),
                _ => None,
            };
            items
                .map(|items| items.into_iter().filter(|item| !item.trim().is_empty()).collect())
                .ok_or("a list of strings".into())
        }
    }
}
