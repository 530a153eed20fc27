//! The command line.

use std::path::PathBuf;

use clap::{Parser, Subcommand};

use super::register::Client;
use crate::query::{
    list_members,
    search::hit::{self, Mode},
};

const EXAMPLES: &str = "\
Examples:
  apple-docs setup
  apple-docs register claude-code
  apple-docs search NavigationStack
  apple-docs search run async code when a view appears
  apple-docs get 'View.task(priority:_:)'
  apple-docs members URLSession --filter upload
  apple-docs check NavigationStack UIButton.isEnabled --target 'iOS 15'";

/// Apple's documentation, from the copy that Xcode keeps on disk
#[derive(Parser)]
#[command(name = "apple-docs", version, after_help = EXAMPLES)]
pub struct Arguments {
    #[command(subcommand)]
    pub command: Command,
    /// Print the result as JSON
    #[arg(long, global = true)]
    pub json: bool,
    /// Use the built-in sample pages in place of Xcode's documentation
    #[arg(long, global = true)]
    pub sample: bool,
    /// Log each call, build and choice to stderr
    #[arg(short, long, global = true)]
    pub verbose: bool,
}

#[derive(Subcommand)]
pub enum Command {
    /// Find pages by an API's name or a plain question
    #[command(
        after_help = "Examples:\n  apple-docs search '@State'\n  apple-docs search pull to refresh --framework swiftui --target 'iOS 15'\n  apple-docs search -- '-[UIView hitTest:withEvent:]'"
    )]
    Search {
        #[arg(required = true)]
        query: Vec<String>,
        /// Only this framework; may be repeated
        #[arg(long, value_name = "NAME")]
        framework: Vec<String>,
        /// Only this kind: symbol, article, tutorial, guide, or a role such as class; may be repeated
        #[arg(long)]
        kind: Vec<String>,
        /// How many hits, at most 100
        #[arg(long, default_value_t = hit::DEFAULT_LIMIT)]
        limit: usize,
        /// Who answers
        #[arg(long, value_enum, default_value_t, ignore_case = true)]
        mode: Mode,
        /// Print each hit's whole text
        #[arg(long)]
        full: bool,
        /// Rank what this deployment target cannot use lower, such as 'iOS 16'
        #[arg(long)]
        target: Option<String>,
        /// Show the signals by which each hit was ranked
        #[arg(long)]
        explain: bool,
    },
    /// Print a page, by its URI, its URL or its name
    #[command(
        after_help = "Examples:\n  apple-docs get /documentation/SwiftUI/View --section Overview\n  apple-docs get URLSession --find background"
    )]
    Get {
        #[arg(value_name = "URI_OR_NAME", required = true)]
        address: Vec<String>,
        /// Print at most this many characters; 0 is all
        #[arg(long, value_name = "N", default_value_t = 0)]
        max_chars: usize,
        /// Start at this character
        #[arg(long, value_name = "N", default_value_t = 0)]
        offset: usize,
        /// Only the section under this heading
        #[arg(long)]
        section: Option<String>,
        /// Only the paragraphs that contain this text
        #[arg(long, value_name = "TEXT", allow_hyphen_values = true)]
        find: Option<String>,
    },
    /// List a type's members, or a framework's top-level pages
    #[command(after_help = "Example:\n  apple-docs members UIButton --inherited --filter title")]
    Members {
        #[arg(value_name = "TYPE", required = true)]
        type_name: Vec<String>,
        /// Only members whose names contain these words
        #[arg(long)]
        filter: Option<String>,
        /// Add those of its superclasses and protocols
        #[arg(long)]
        inherited: bool,
        /// Leave out what this deployment target cannot use
        #[arg(long)]
        target: Option<String>,
        /// How many members
        #[arg(long, default_value_t = list_members::DEFAULT_LIMIT)]
        limit: usize,
        /// Skip this many
        #[arg(long, default_value_t = 0)]
        offset: usize,
    },
    /// Check that names exist and run on a target; exits 8 if any is missing or unavailable
    #[command(
        after_help = "Examples:\n  apple-docs check NavigationStack Text.padding --target 'iOS 15'\n  apple-docs check --target 'macOS 13, iOS 16' < names.txt"
    )]
    Check {
        /// Read from stdin, one a line, where none is given or one is `-`
        #[arg(value_name = "NAME")]
        names: Vec<String>,
        /// The deployment target, such as 'iOS 16' or 'macOS 13, iOS 16'
        #[arg(long)]
        target: Option<String>,
    },
    /// List the frameworks, the largest first
    Frameworks,
    /// Print the Swift playbook, or one of its topics
    Playbook { topic: Option<String> },
    /// Show the state of each part, and what to do next
    Status {
        /// Try Xcode's bridge now, and exit with its code
        #[arg(long)]
        bridge: bool,
        /// Print what a bug report needs, with none of your paths and no page's text
        #[arg(long, conflicts_with = "bridge")]
        report: bool,
    },
    /// Build the index
    Index {
        /// Build the index even if it is fresh
        #[arg(long)]
        rebuild: bool,
    },
    /// Build the index, and name the MCP clients that can be registered
    Setup,
    /// Add this server to an MCP client's configuration
    Register {
        #[arg(value_enum, ignore_case = true)]
        client: Client,
        /// Print what would be run or added, and change nothing
        #[arg(long)]
        print: bool,
        /// Remove it instead
        #[arg(long)]
        remove: bool,
    },
    /// Ask Xcode 27 to approve apple-docs, for Xcode's own search
    Approve {
        /// An .xcodeproj or .xcworkspace, or the folder that holds one
        project: PathBuf,
    },
    /// Print a shell's completion script
    Completions { shell: clap_complete::Shell },
    /// Serve MCP on stdin and stdout
    Serve {
        /// Serve Streamable HTTP at this address instead, such as 127.0.0.1:8765
        #[arg(long, value_name = "ADDRESS")]
        http: Option<String>,
    },
}
