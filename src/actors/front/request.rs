//! What the fronts ask, and what they get.

use std::path::PathBuf;

use schemars::JsonSchema;
use serde::Serialize;

use super::{
    bug_report::BugReport,
    status::{Probing, Status},
};
use crate::{
    model::target::Target,
    playbook::Playbook,
    query::{
        check::Checks,
        list_frameworks::Frameworks,
        list_members::{Members, MembersRequest},
        read_page::{Document, PageRequest},
        search::{Query, fusion::Fragment, hit::Results},
    },
};

#[derive(Clone, Debug)]
pub enum Request {
    Search(Query),
    Page(PageRequest),
    Members(MembersRequest),
    Check {
        names: Vec<String>,
        target: Target,
    },
    Frameworks,
    Status(Probing),
    BugReport,
    Build {
        force: bool,
    },
    Playbook {
        topic: Option<String>,
    },
    /// The page paths that continue a typed one.
    CompletePath(String),
    /// Xcode's own search, in its own shape.
    XcodeSearch {
        query: String,
        frameworks: Vec<String>,
    },
    Approve(PathBuf),
}

impl Request {
    /// Its tool and mode, as metrics name them.
    pub fn labels(&self) -> (&'static str, Option<&'static str>) {
        let tool = match self {
            Self::Search(query) => return ("search_docs", Some(query.mode.name())),
            Self::Page(_) => "get_document",
            Self::Members(_) => "list_members",
            Self::Check { .. } => "check_availability",
            Self::Frameworks => "list_frameworks",
            Self::Status(_) => "doc_status",
            Self::BugReport => "report",
            Self::Build { .. } => "build_index",
            Self::Playbook { .. } => "swift_playbook",
            Self::CompletePath(_) => "completion",
            Self::XcodeSearch { .. } => "DocumentationSearch",
            Self::Approve(_) => "approve",
        };
        (tool, None)
    }
}

#[derive(Debug, Serialize)]
#[serde(untagged)]
pub enum Answer {
    Search(Results),
    Page(Box<Document>),
    Members(Members),
    Check(Checks),
    Frameworks(Frameworks),
    Status(Box<Status>),
    BugReport(Box<BugReport>),
    Built(Built),
    Playbook(Playbook),
    Paths { paths: Vec<String> },
    Xcode(XcodeDocuments),
    Message { message: String },
}

#[derive(Debug, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Built {
    pub path: String,
    pub documents: u64,
    pub rebuilt: bool,
    pub seconds: f64,
    pub size_bytes: u64,
    /// How many passages can be found by their meaning.
    pub vectors: usize,
    /// How many of them this call embedded.
    pub embedded: usize,
}

#[derive(Debug, Serialize, JsonSchema)]
pub struct XcodeDocuments {
    pub documents: Vec<Fragment>,
}

/// Data that says so when it comes from the sample.
#[derive(Debug, Serialize, JsonSchema)]
pub struct Marked<T> {
    #[serde(skip_serializing_if = "Option::is_none")]
    pub sample: Option<&'static str>,
    #[serde(flatten)]
    pub data: T,
}

impl<T> Marked<T> {
    pub fn new(data: T, is_sample: bool) -> Self {
        Self { sample: is_sample.then_some("From the built-in sample pages, not Apple's documentation."), data }
    }
}
