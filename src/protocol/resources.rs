//! Resources, their templates, the prompt, and completion for both.

use percent_encoding::{NON_ALPHANUMERIC, percent_decode_str, utf8_percent_encode};
use rmcp::{
    ErrorData,
    model::{
        CompleteRequestParams, CompletionInfo, GetPromptResult, Prompt, PromptArgument, PromptMessage, Reference,
        Resource, ResourceContents, ResourceTemplate, Role,
    },
};

use crate::{
    actors::{
        System,
        front::{
            request::{Answer, Request},
            status::Probing,
        },
    },
    error::{Code, Error, Result},
    playbook::Playbook,
    query::read_page::PageRequest,
    render::{Markdown, Reader},
};

pub const STATUS: &str = "apple-docs://status";
pub const FRAMEWORKS: &str = "apple-docs://frameworks";
pub const PLAYBOOK: &str = "swift://playbook";
pub const PROMPT: &str = "swift-playbook";
const REFERENCE: &str = "swift://reference/";
const PAGE: &str = "apple-docs://page/";
const MARKDOWN: &str = "text/markdown";
const JSON: &str = "application/json";

pub fn reference_uri(topic: &str) -> String {
    const RESERVED: &percent_encoding::AsciiSet = &NON_ALPHANUMERIC.remove(b'-').remove(b'_').remove(b'.');
    format!("{REFERENCE}{}", utf8_percent_encode(topic, RESERVED))
}

pub fn is_ours(uri: &str) -> bool {
    request_for(uri).is_some()
}

fn request_for(uri: &str) -> Option<Request> {
    Some(match uri {
        STATUS => Request::Status(Probing::Never),
        FRAMEWORKS => Request::Frameworks,
        PLAYBOOK => Request::Playbook { topic: None },
        _ => match uri.strip_prefix(REFERENCE) {
            Some(topic) => Request::Playbook { topic: Some(percent_decode_str(topic).decode_utf8_lossy().into()) },
            None => Request::Page(PageRequest {
                address: format!("/{}", uri.strip_prefix(PAGE)?),
                ..PageRequest::default()
            }),
        },
    })
}

fn refusal(error: Error) -> ErrorData {
    let (message, data) = (format!("{}. {}", error.message, error.remedy), serde_json::to_value(&error).ok());
    match error.code {
        Code::NotFound => ErrorData::resource_not_found(message, data),
        Code::Usage => ErrorData::invalid_params(message, data),
        _ => ErrorData::internal_error(message, data),
    }
}

async fn playbook(system: &System, topic: Option<String>) -> Result<Playbook, Error> {
    match system.call(Request::Playbook { topic }, None).await?.data {
        Answer::Playbook(playbook) => Ok(playbook),
        _ => Err(Error::internal("the playbook answered with something else")),
    }
}

pub async fn list(system: &System) -> Vec<Resource> {
    let resource = |uri: &str, name: &str, description: &str, mime: &str| {
        Resource::new(uri, name).with_description(description).with_mime_type(mime)
    };
    let mut resources = vec![
        resource(STATUS, "status", "The state of the documentation, index and Xcode bridge", JSON),
        resource(FRAMEWORKS, "frameworks", "The documented frameworks, the largest first", JSON),
    ];
    if let Ok(playbook) = playbook(system, None).await {
        resources.push(resource(PLAYBOOK, "swift-playbook", "What to do and what never to do in Swift", MARKDOWN));
        let reference = |topic: &String| {
            resource(&reference_uri(topic), topic, &format!("The playbook's reference on {topic}"), MARKDOWN)
        };
        resources.extend(playbook.references.iter().map(reference));
    }
    resources
}

pub fn templates() -> Vec<ResourceTemplate> {
    let template = |uri: String, name: &str, description: &str| {
        ResourceTemplate::new(uri, name).with_description(description).with_mime_type(MARKDOWN)
    };
    vec![
        template(format!("{REFERENCE}{{topic}}"), "swift-reference", "One topic of the Swift playbook"),
        template(format!("{PAGE}{{+path}}"), "page", "A whole documentation page, such as documentation/SwiftUI/View"),
    ]
}

pub async fn read(system: &System, uri: &str) -> Result<ResourceContents, ErrorData> {
    let with_uri = |error: ErrorData| ErrorData::new(error.code, error.message, Some(serde_json::json!({"uri": uri})));
    let unknown = || Error::not_found("there is no such resource", "List the resources and their templates.");
    let request = request_for(uri).ok_or_else(unknown).map_err(refusal).map_err(with_uri)?;
    let answer = system.call(request, None).await.map_err(refusal).map_err(with_uri)?;
    let (text, mime) = match &answer.data {
        Answer::Playbook(playbook) => (playbook.text.clone(), MARKDOWN),
        Answer::Page(_) => (Markdown(&answer, Reader::Agent).to_string(), MARKDOWN),
        _ => (serde_json::to_string(&answer).unwrap_or_default(), JSON),
    };
    Ok(ResourceContents::text(text, uri).with_mime_type(mime))
}

pub fn prompt() -> Prompt {
    let topic = PromptArgument::new("topic")
        .with_description("A reference to load in place of the main rules")
        .with_required(false);
    Prompt::new(PROMPT, Some("Load the Swift playbook before writing or reviewing Swift"), Some(vec![topic]))
        .with_title("Swift playbook")
}

pub async fn get_prompt(system: &System, name: &str, topic: Option<String>) -> Result<GetPromptResult, ErrorData> {
    if name != PROMPT {
        return Err(ErrorData::invalid_params(format!("the only prompt is {PROMPT}"), None));
    }
    let playbook = playbook(system, topic).await.map_err(|error| refusal(Error { code: Code::Usage, ..error }))?;
    Ok(GetPromptResult::new(vec![PromptMessage::new_text(Role::User, playbook.text)])
        .with_description(playbook.description))
}

pub async fn complete(system: &System, request: CompleteRequestParams) -> CompletionInfo {
    let typed = request.argument.value;
    let mut values = match (&request.r#ref, request.argument.name.as_str()) {
        (Reference::Resource(_), "path") => {
            match system.call(Request::CompletePath(typed), None).await.map(|answer| answer.data) {
                Ok(Answer::Paths { paths }) => paths,
                _ => Vec::new(),
            }
        }
        (_, "topic") => {
            let topics = playbook(system, None).await.map(|playbook| playbook.references).unwrap_or_default();
            topics.into_iter().filter(|topic| topic.to_lowercase().starts_with(&typed.to_lowercase())).collect()
        }
        _ => Vec::new(),
    };
    let has_more = values.len() > CompletionInfo::MAX_VALUES;
    values.truncate(CompletionInfo::MAX_VALUES);
    CompletionInfo::with_pagination(values, None, has_more).unwrap_or_default()
}
