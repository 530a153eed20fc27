//! The tools: what each is called, takes and returns, and the request that it becomes.

use std::sync::Arc;

use rmcp::model::{Tool, ToolAnnotations};
use serde_json::{Map, Value};

use super::{
    arguments::{self, Arguments, Kind, Parameter, optional, required},
    envelope,
    toolsets::{Toolset, Toolsets},
};
use crate::{
    actors::front::{
        request::{Built, Marked, Request, XcodeDocuments},
        status::{Probing, Status},
    },
    config::Config,
    error::Result,
    playbook::Playbook,
    query::{
        check::Checks,
        list_frameworks::Frameworks,
        list_members::{self, Members, MembersRequest},
        read_page::{self, Document, PageRequest},
        search::{
            Query,
            hit::{self, Results},
        },
    },
};

pub struct Spec {
    pub name: &'static str,
    title: &'static str,
    description: &'static str,
    pub toolset: Toolset,
    pub parameters: &'static [Parameter],
    /// The last word of the envelope's `schema`.
    pub output: &'static str,
    pub output_schema: fn() -> Map<String, Value>,
    /// `None` for the tool that the server answers by itself.
    pub request: Option<fn(&Arguments, &Config) -> Result<Request>>,
}

const TARGET: Parameter =
    optional("target", Kind::Text, "Deployment target, such as \"iOS 16\" or \"macOS 13, iOS 16\"");
const FRAMEWORKS: Parameter = optional("frameworks", Kind::List, "Only these frameworks, such as [\"SwiftUI\"]");

pub const TOOLS: &[Spec] = &[
    Spec {
        name: "search_docs",
        title: "Search Apple's documentation",
        description: "Find Apple documentation by API name (View, URLSession.data(from:), @State, a selector, a line of code, a \
                      compiler error) or by a plain question. Each hit has its declaration, availability and summary, which is \
                      often enough; get_document reads the whole page. `note` says when no page has the name.",
        toolset: Toolset::Docs,
        parameters: &[
            required("query", Kind::Text, "An API name, or one task or symptom in plain words"),
            FRAMEWORKS,
            optional(
                "kinds",
                Kind::List,
                "Only these kinds: symbol, article, tutorial, guide, or a role such as class or sample code",
            ),
            optional("limit", Kind::Count, "Hits to return: 10 by default, at most 100"),
            optional(
                "mode",
                Kind::Choice(&["auto", "offline", "semantic", "hybrid"]),
                "auto by default. offline: the local index; semantic: a running Xcode; hybrid: both",
            ),
            optional("include_full_text", Kind::Flag, "Add each page's text, 48,000 characters in all"),
            TARGET,
        ],
        output: "search",
        output_schema: envelope::schema::<Marked<Results>>,
        request: Some(|given, config| {
            Ok(Request::Search(Query {
                explain: false,
                text: given.text("query").unwrap_or_default(),
                frameworks: given.list("frameworks"),
                kinds: given.list("kinds"),
                limit: given.count("limit").unwrap_or(hit::DEFAULT_LIMIT),
                mode: given
                    .text("mode")
                    .and_then(|mode| clap::ValueEnum::from_str(&mode, true).ok())
                    .unwrap_or_default(),
                full_text: given.flag("include_full_text"),
                full_text_chars: Some(hit::FULL_TEXT_CHARS),
                target: config.target_or_default(given.text("target"))?,
            }))
        }),
    },
    Spec {
        name: "get_document",
        title: "Read a documentation page",
        description: "Read one page by its URI, its developer.apple.com URL or its API name; no search is needed first. For a long \
                      page, ask for a `section` or text to `find`. For a type's members, list_members is shorter.",
        toolset: Toolset::Docs,
        parameters: &[
            required("uri", Kind::Text, "A URI from a hit, a URL, or a name such as UIButton.isEnabled"),
            optional("max_chars", Kind::Count, "24,000 by default; 0 is all"),
            optional("offset", Kind::Count, "The nextOffset of a truncated reply"),
            optional("section", Kind::Text, "Only the section under this heading, such as Overview"),
            optional("find", Kind::Text, "Only the paragraphs that contain this text"),
        ],
        output: "document",
        output_schema: envelope::schema::<Marked<Document>>,
        request: Some(|given, _| {
            Ok(Request::Page(PageRequest {
                address: given.text("uri").unwrap_or_default(),
                max_chars: given.count("max_chars").unwrap_or(read_page::DEFAULT_MAX_CHARS),
                offset: given.count("offset").unwrap_or(0),
                section: given.text("section"),
                find: given.text("find"),
            }))
        }),
    },
    Spec {
        name: "check_availability",
        title: "Check that APIs exist and run on a target",
        description: "Before you write or finish code, check in one call that each Apple API in it exists, runs on the deployment \
                      target and is not deprecated. Gives the `if #available` to write, the replacement for a deprecated API, and \
                      the nearest real names for one that is not in the documentation.",
        toolset: Toolset::Docs,
        parameters: &[
            required("names", Kind::List, "Up to 200 names, such as NavigationStack or Text.padding"),
            TARGET,
        ],
        output: "availability",
        output_schema: envelope::schema::<Marked<Checks>>,
        request: Some(|given, config| {
            Ok(Request::Check { names: given.list("names"), target: config.target_or_default(given.text("target"))? })
        }),
    },
    Spec {
        name: "list_members",
        title: "List a type's members",
        description: "List a type's real initializers, properties and methods with their declarations and availability, instead of \
                      guessing one. For a framework, lists its top-level types and articles.",
        toolset: Toolset::Docs,
        parameters: &[
            required("type", Kind::Text, "A type's or framework's name or URI"),
            optional("filter", Kind::Text, "Only members whose names contain these words"),
            optional("inherited", Kind::Flag, "Add those of its superclasses and protocols"),
            TARGET,
            optional("limit", Kind::Count, "50 by default"),
            optional("offset", Kind::Count, "The nextOffset of the last reply"),
        ],
        output: "members",
        output_schema: envelope::schema::<Marked<Members>>,
        request: Some(|given, config| {
            Ok(Request::Members(MembersRequest {
                type_name: given.text("type").unwrap_or_default(),
                filter: given.text("filter").unwrap_or_default(),
                inherited: given.flag("inherited"),
                target: config.target_or_default(given.text("target"))?,
                limit: given.count("limit").unwrap_or(list_members::DEFAULT_LIMIT),
                offset: given.count("offset").unwrap_or(0),
                max_bytes: Some(list_members::REPLY_BYTES),
            }))
        }),
    },
    Spec {
        name: "list_frameworks",
        title: "List frameworks",
        description: "List the documented frameworks, the largest first. Rarely needed: filters take a framework's name in any spelling.",
        toolset: Toolset::Docs,
        parameters: &[],
        output: "frameworks",
        output_schema: envelope::schema::<Marked<Frameworks>>,
        request: Some(|_, _| Ok(Request::Frameworks)),
    },
    Spec {
        name: "swift_playbook",
        title: "Read the Swift playbook",
        description: "Read what to do and what never to do in Swift before you design or review code. With no topic: the main rules \
                      and the list of topics.",
        toolset: Toolset::Playbook,
        parameters: &[optional("topic", Kind::Text, "A reference to read, such as concurrency")],
        output: "playbook",
        output_schema: envelope::schema::<Marked<Playbook>>,
        request: Some(|given, _| Ok(Request::Playbook { topic: given.text("topic") })),
    },
    Spec {
        name: "doc_status",
        title: "Diagnose this server",
        description: "Show the state of the documentation, index and Xcode bridge, with what to do about each, and call \
                      metrics. Call it after another tool fails.",
        toolset: Toolset::Admin,
        parameters: &[],
        output: "status",
        output_schema: envelope::schema::<Marked<Status>>,
        request: Some(|_, _| Ok(Request::Status(Probing::WhereUnknown))),
    },
    Spec {
        name: "build_index",
        title: "Build the search index",
        description: "Check the local index and build it where needed, which takes seconds. Searches do this by themselves.",
        toolset: Toolset::Admin,
        parameters: &[optional("force", Kind::Flag, "Build it even if it is fresh")],
        output: "index",
        output_schema: envelope::schema::<Marked<Built>>,
        request: Some(|given, _| Ok(Request::Build { force: given.flag("force") })),
    },
    Spec {
        name: "manage_toolsets",
        title: "Choose toolsets",
        description: "Turn the toolsets docs, playbook, admin and xcode on or off. With no arguments, shows which are on.",
        toolset: Toolset::Manage,
        parameters: &[
            optional("enable", Kind::List, "Toolsets to turn on"),
            optional("disable", Kind::List, "Toolsets to turn off"),
        ],
        output: "toolsets",
        output_schema: envelope::schema::<Toolsets>,
        request: None,
    },
    Spec {
        name: "DocumentationSearch",
        title: "Search with Xcode",
        description: "Xcode's own documentation search, in Xcode's output shape. Prefer search_docs, which adds declarations and availability.",
        toolset: Toolset::Xcode,
        parameters: &[required("query", Kind::Text, "What to search for"), FRAMEWORKS],
        output: "xcode",
        output_schema: envelope::bare_schema::<XcodeDocuments>,
        request: Some(|given, _| {
            Ok(Request::XcodeSearch {
                query: given.text("query").unwrap_or_default(),
                frameworks: given.list("frameworks"),
            })
        }),
    },
];

impl Spec {
    pub fn describe(&self) -> Tool {
        // Only these two change anything that a client can see. None deletes a user's data or leaves the machine.
        let is_read_only = !matches!(self.name, "build_index" | "manage_toolsets");
        let annotations = ToolAnnotations::with_title(self.title)
            .read_only(is_read_only)
            .destructive(false)
            .idempotent(true)
            .open_world(false);
        Tool::new(self.name, self.description, arguments::schema(self.parameters))
            .with_title(self.title)
            .with_annotations(annotations)
            .with_raw_output_schema(Arc::new((self.output_schema)()))
    }
}
