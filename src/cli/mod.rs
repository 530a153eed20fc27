//! The commands. Each sends the front actor the request that a tool would, and prints its answer.
//!
//! Invariants: stdout is for data; a closed pipe is a quiet success; no text from a page or from Xcode
//! reaches the terminal with its control characters.

mod arguments;
mod logging;
mod progress;
mod register;

mod terminal;

use std::{
    ffi::OsString,
    io::{self, IsTerminal, Read},
    path::{Path, PathBuf},
    sync::Arc,
};

use clap::{CommandFactory, Parser};
use tokio::signal::unix::{SignalKind, signal};

use self::arguments::{Arguments, Command};
use crate::{
    actors::{
        Lifetime, Running, System,
        front::{
            request::{Answer, Request},
            status::Probing,
        },
    },
    config::Config,
    error::{Code, Error, OnDisk, Result},
    files, protocol,
    query::{list_members::MembersRequest, read_page::PageRequest, search::Query},
    render::{Markdown, Reader},
    text::split_list,
};

const CHECK_FAILED: u8 = 8;
const INTERRUPTED: u8 = 130;
const MAX_STDIN_BYTES: usize = 1 << 20;

/// Returns the exit code.
pub fn run(arguments: impl IntoIterator<Item = OsString>) -> u8 {
    let arguments = match Arguments::try_parse_from(arguments) {
        Ok(arguments) => arguments,
        Err(refusal) => {
            let _ = refusal.print();
            return if refusal.use_stderr() { Code::Usage.exit_code() } else { 0 };
        }
    };
    logging::start(arguments.verbose).and_then(|()| execute(arguments)).unwrap_or_else(|error| {
        terminal::print_error(&error);
        error.code.exit_code()
    })
}

fn execute(Arguments { command, json, sample, .. }: Arguments) -> Result<u8> {
    let config = Config::from_env(sample);
    let is_setup = matches!(command, Command::Setup);
    let request = match command {
        Command::Serve { http } => return serve(config, http),
        Command::Register { client, print, remove } => {
            return terminal::print_message(&register::run(client, print, remove, sample)?, json).map(|()| 0);
        }
        Command::Completions { shell } => {
            let mut script = Vec::new();
            clap_complete::generate(shell, &mut Arguments::command(), "apple-docs", &mut script);
            return terminal::print(&String::from_utf8_lossy(&script)).map(|()| 0);
        }
        Command::Setup => Request::Build { force: false },
        Command::Search { query, framework, kind, limit, mode, full, target, explain } => Request::Search(Query {
            text: query.join(" "),
            frameworks: split_list(&framework.join("\n")),
            kinds: split_list(&kind.join("\n")),
            limit,
            mode,
            full_text: full,
            full_text_chars: None,
            explain,
            target: config.target_or_default(target)?,
        }),
        Command::Get { address, max_chars, offset, section, find } => {
            Request::Page(PageRequest { address: address.join(" "), max_chars, offset, section, find })
        }
        Command::Members { type_name, filter, inherited, target, limit, offset } => Request::Members(MembersRequest {
            type_name: type_name.join(" "),
            filter: filter.unwrap_or_default(),
            inherited,
            target: config.target_or_default(target)?,
            limit,
            offset,
            max_bytes: None,
        }),
        Command::Check { names, target } => {
            Request::Check { target: config.target_or_default(target)?, names: names_to_check(names)? }
        }
        Command::Frameworks => Request::Frameworks,
        Command::Playbook { topic } => Request::Playbook { topic },
        Command::Status { report: true, .. } => Request::BugReport,
        Command::Status { bridge, .. } => Request::Status(if bridge { Probing::Always } else { Probing::WhereUnknown }),
        Command::Index { rebuild } => Request::Build { force: rebuild },
        Command::Approve { project } => {
            let project = project_to_approve(&project)?;
            let folder = project.parent().unwrap_or(&project).display();
            terminal::print_aside(&format!(
                "Xcode's approval will cover apple-docs and the folder {folder}. If Xcode asks, answer it there."
            ));
            Request::Approve(project)
        }
    };
    let code = with_actors(config, Lifetime::Command, false, async |system| {
        let stop = stop_signal()?;
        tokio::select! {
            code = answer(system, request, json) => code,
            () = stop => Ok(INTERRUPTED),
        }
    })?;
    if is_setup && code == 0 {
        terminal::print_aside(&register::next_steps());
    }
    Ok(code)
}

fn serve(config: Config, http: Option<String>) -> Result<u8> {
    with_actors(config, Lifetime::Server, http.is_some(), async |system| {
        match &http {
            Some(address) => protocol::http::serve(system.clone(), address, stop_signal()?).await?,
            None => protocol::stdio::serve(system.clone(), stop_signal()?).await?,
        }
        Ok(0)
    })
}

/// One client is served faster from one thread, since a message then passes the actors without waking another.
fn with_actors(
    config: Config,
    lifetime: Lifetime,
    many_clients: bool,
    work: impl AsyncFnOnce(&Arc<System>) -> Result<u8>,
) -> Result<u8> {
    let mut builder = if many_clients {
        tokio::runtime::Builder::new_multi_thread()
    } else {
        tokio::runtime::Builder::new_current_thread()
    };
    let runtime = builder.enable_all().build().map_err(Error::internal)?;
    let code = runtime.block_on(async {
        let running = Running::start(config, lifetime).await?;
        let code = work(&running.system).await;
        running.shut_down().await;
        code
    });
    // A read of a terminal's stdin cannot be cancelled, and must not hold up the exit.
    runtime.shutdown_background();
    code
}

fn stop_signal() -> Result<impl Future<Output = ()>> {
    let listen = |kind| signal(kind).map_err(Error::internal);
    let (mut terminate, mut interrupt) = (listen(SignalKind::terminate())?, listen(SignalKind::interrupt())?);
    Ok(async move {
        tokio::select! {
            _ = terminate.recv() => {}
            _ = interrupt.recv() => {}
        }
    })
}

async fn answer(system: &System, request: Request, json: bool) -> Result<u8> {
    let (highlights, wants_bridge_code) = match &request {
        Request::Search(query) => (query.text.clone(), false),
        Request::Page(page) => (page.find.clone().unwrap_or_default(), false),
        other => (String::new(), matches!(other, Request::Status(Probing::Always))),
    };
    let answer = progress::shown(|sink| system.call(request, sink)).await?;
    if json {
        terminal::print_json(&answer)?;
    } else {
        terminal::print_markdown(&Markdown(&answer, Reader::Person).to_string(), &highlights)?;
    }
    Ok(match &answer.data {
        Answer::Check(checks) if checks.has_failures() => CHECK_FAILED,
        Answer::BugReport(report) => report.failure.map_or(0, Code::exit_code),
        Answer::Status(status) if wants_bridge_code => {
            status.bridge.problem().map_or(0, |error| error.code.exit_code())
        }
        Answer::Status(status) if !status.searchable => Code::AssetMissing.exit_code(),
        _ => 0,
    })
}

fn names_to_check(mut names: Vec<String>) -> Result<Vec<String>> {
    if names.iter().any(|name| name == "-") || names.is_empty() && !io::stdin().is_terminal() {
        names.retain(|name| name != "-");
        let mut bytes = Vec::new();
        io::stdin().take(MAX_STDIN_BYTES as u64 + 1).read_to_end(&mut bytes).on_disk("read", Path::new("stdin"))?;
        Error::check_limit("bytes on stdin", bytes.len(), MAX_STDIN_BYTES)?;
        names.push(encoding_rs::UTF_8.decode(&bytes).0.into_owned());
    }
    Ok(split_list(&names.join("\n")))
}

fn project_to_approve(typed: &Path) -> Result<PathBuf> {
    let refuse = |why: &str| {
        Error::usage(format!("{} {why}", typed.display()), "Give the path of one .xcodeproj or .xcworkspace.")
    };
    let path = typed.canonicalize().map_err(|_| refuse("does not exist"))?;
    let endings = ["xcworkspace", "xcodeproj"];
    if endings.iter().any(|ending| files::has_extension(&path, ending)) {
        return Ok(path);
    }
    let inside =
        |ending: &str| files::entries(&path).filter(|entry| files::has_extension(entry, ending)).collect::<Vec<_>>();
    match endings.into_iter().map(inside).find(|found| !found.is_empty()).as_deref() {
        Some([only]) => Ok(only.clone()),
        Some(_) => Err(refuse("holds several projects")),
        None => Err(refuse("is no Xcode project")),
    }
}
