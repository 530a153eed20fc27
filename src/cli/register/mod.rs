//! Adds this server to a client's configuration, or removes it. Only our entry ever changes.

mod file;
mod json;
mod toml;

use std::{
    env, fs,
    io::ErrorKind,
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use clap::ValueEnum;

use super::terminal;
use crate::{
    config,
    error::{Code, Error, OnDisk, Result},
    text::{one_line, shell_quote},
};

const NAME: &str = "apple-docs";
const REGISTER_ANEW: &str = "To register it anew, run this with --remove first.";

#[derive(Clone, Copy, Debug, PartialEq, ValueEnum)]
pub enum Client {
    #[value(alias = "claude")]
    ClaudeCode,
    Codex,
    Cursor,
    ClaudeDesktop,
    #[value(alias = "vs-code", alias = "code")]
    Vscode,
    /// Xcode's Claude agent
    #[value(alias = "xcode-claude")]
    Xcode,
}

impl Client {
    /// The client's own program, where it can register servers.
    fn program(self) -> Option<&'static str> {
        match self {
            Self::ClaudeCode => Some("claude"),
            Self::Codex => Some("codex"),
            _ => None,
        }
    }

    /// Claude Code rewrites its file as it runs, so only its own command may change that.
    fn file(self) -> Option<PathBuf> {
        let path = match self {
            Self::ClaudeCode => return None,
            Self::Codex => {
                return Some(
                    config::path("CODEX_HOME").unwrap_or_else(|| config::home().join(".codex")).join("config.toml"),
                );
            }
            Self::Cursor => ".cursor/mcp.json",
            Self::ClaudeDesktop => "Library/Application Support/Claude/claude_desktop_config.json",
            Self::Vscode => "Library/Application Support/Code/User/mcp.json",
            Self::Xcode => "Library/Developer/Xcode/CodingAssistant/ClaudeAgentConfig/.claude.json",
        };
        Some(config::home().join(path))
    }

    fn installed_program(self) -> Option<PathBuf> {
        let program = self.program()?;
        env::split_paths(&env::var_os("PATH")?).map(|folder| folder.join(program)).find(|path| path.is_file())
    }
}

/// What `setup` ends with.
pub fn next_steps() -> String {
    let is_found = |client: &&Client| {
        client.installed_program().is_some()
            || client.file().is_some_and(|file| file.parent().is_some_and(Path::is_dir))
    };
    let command = |client: &Client| Some(format!("  apple-docs register {}", client.to_possible_value()?.get_name()));
    let commands: Vec<String> = Client::value_variants().iter().filter(is_found).filter_map(command).collect();
    match commands.is_empty() {
        true => "No MCP client was found. `apple-docs register --help` lists those that it knows.".into(),
        false => format!("To add apple-docs to the MCP clients on this machine:\n{}", commands.join("\n")),
    }
}

struct Registration {
    client: Client,
    /// Absolute, because desktop clients have no shell's `PATH`.
    program: String,
    arguments: Vec<&'static str>,
    remove: bool,
}

/// What an edit makes of a file's text.
enum Edit {
    Text(String),
    /// Our entry is the user's own, for `serve --http`.
    HasUrl,
}

pub fn run(client: Client, print: bool, remove: bool, sample: bool) -> Result<String> {
    let program = env::current_exe().on_disk("find", Path::new(NAME))?.to_string_lossy().into_owned();
    let registration = Registration {
        client,
        program,
        arguments: ["serve"].into_iter().chain(sample.then_some("--sample")).collect(),
        remove,
    };
    match (client.installed_program(), client.file()) {
        (Some(_), _) | (_, None) if print => Ok(registration.command_line()),
        (Some(program), _) => registration.run_command(&program),
        (None, Some(file)) if print => {
            let action = if remove { "remove from" } else { "add to" };
            terminal::print_aside(&format!("To {action} {}:", file.display()));
            Ok(registration.snippet())
        }
        (None, Some(file)) => registration.edit(&file),
        (None, None) => Err(Error::new(
            Code::Local,
            "Claude Code's `claude` command is not on the PATH",
            format!("Install it, then run: {}", registration.command_line()),
        )),
    }
}

impl Registration {
    fn command(&self) -> Vec<&str> {
        let mut words = vec!["mcp", if self.remove { "remove" } else { "add" }];
        words.extend(if self.client == Client::ClaudeCode { &["--scope", "user", NAME][..] } else { &[NAME] });
        if !self.remove {
            words.extend(["--", &self.program].into_iter().chain(self.arguments.iter().copied()));
        }
        words
    }

    fn command_line(&self) -> String {
        self.client.program().into_iter().chain(self.command()).map(shell_quote).collect::<Vec<_>>().join(" ")
    }

    fn run_command(&self, program: &Path) -> Result<String> {
        let output =
            Command::new(program).args(self.command()).stdin(Stdio::null()).output().on_disk("run", program)?;
        let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        match output.status.success() {
            true => Ok(format!("Ran: {}", self.command_line())),
            // The entry may hold the user's own settings, so it is not replaced unasked.
            false if said.contains("already exists") => Ok(format!("{NAME} is already registered. {REGISTER_ANEW}")),
            false if self.remove && said.contains("MCP server found") => Ok(format!("{NAME} is not registered.")),
            false => Err(Error::new(
                Code::Local,
                format!("`{}` failed: {}", self.command_line(), one_line(&said, 400)),
                "Run it yourself to see all that it says.",
            )),
        }
    }

    fn snippet(&self) -> String {
        if self.client == Client::Codex { toml::snippet(self) } else { json::snippet(self) }
    }

    fn edit(&self, file: &Path) -> Result<String> {
        let left_alone = |cause: String| {
            let message = format!("{} was left alone: {}", file.display(), one_line(&cause, 200));
            let action = if self.remove { "remove" } else { "add" };
            Error::new(Code::Local, message, format!("Mend that, or {action} this yourself:\n{}", self.snippet()))
        };
        let old = match fs::read_to_string(file) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => String::new(),
            read => read.map_err(|cause| left_alone(cause.to_string()))?,
        };
        let text = old.trim_start_matches('\u{feff}');
        let edited = if self.client == Client::Codex { toml::edit(self, text) } else { json::edit(self, text) };
        let new = match edited.map_err(left_alone)? {
            Edit::HasUrl => return Ok(format!("{NAME} is already registered by URL. {REGISTER_ANEW}")),
            Edit::Text(new) if new == text => return Ok(format!("{} needs no change.", file.display())),
            Edit::Text(new) => format!("{}{new}", &old[..old.len() - text.len()]),
        };
        file::replace(file, &new).map_err(|cause| left_alone(cause.to_string()))?;
        let done = if self.remove { "Removed" } else { "Registered" };
        Ok(format!("{done} {NAME} in {}. Restart the client.", file.display()))
    }
}
