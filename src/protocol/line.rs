//! One line of a stdio client's input: a message, or the refusal that it gets.

use rmcp::{
    ErrorData,
    model::{ClientJsonRpcMessage, ClientRequest, JsonRpcMessage, RequestId},
};
use serde::Deserialize;

use super::MAX_REQUEST_BYTES;

pub enum Parsed {
    Blank,
    Message(Box<ClientJsonRpcMessage>),
    Refused(ErrorData, Option<RequestId>),
}

/// What can be learned of a message that does not parse as a whole.
#[derive(Deserialize)]
struct Head<'a> {
    id: Option<RequestId>,
    method: Option<std::borrow::Cow<'a, str>>,
}

/// A line over the limit may have been cut.
pub fn parse(line: &[u8]) -> Parsed {
    if line.len() > MAX_REQUEST_BYTES {
        // The id usually stands before the arguments.
        let id = memchr::memmem::find(&line[..200], b"\"id\":")
            .and_then(|at| RequestId::deserialize(&mut serde_json::Deserializer::from_slice(&line[at + 5..])).ok());
        let message = format!("a message may have {MAX_REQUEST_BYTES} bytes; send less in one call");
        return Parsed::Refused(ErrorData::invalid_request(message, None), id);
    }
    let line = line.strip_prefix("\u{feff}".as_bytes()).unwrap_or(line).trim_ascii();
    if line.is_empty() {
        return Parsed::Blank;
    }
    let head = serde_json::from_slice::<Head>(line).ok().filter(|_| line.starts_with(b"{"));
    // rmcp would try each kind of request in turn.
    if let Some(Head { id: Some(id), method: Some(method) }) = &head
        && method == "tools/call"
    {
        return match serde_json::from_slice(line) {
            Ok(call) => {
                Parsed::Message(Box::new(JsonRpcMessage::request(ClientRequest::CallToolRequest(call), id.clone())))
            }
            Err(cause) => {
                Parsed::Refused(ErrorData::invalid_params(format!("bad tool call: {cause}"), None), Some(id.clone()))
            }
        };
    }
    match serde_json::from_slice(line) {
        Ok(message) => Parsed::Message(message),
        Err(cause) if cause.is_data() => Parsed::Refused(
            ErrorData::invalid_request("this is no JSON-RPC request of MCP", None),
            head.and_then(|head| head.id),
        ),
        Err(cause) => Parsed::Refused(ErrorData::parse_error(format!("this line is not JSON: {cause}"), None), None),
    }
}
