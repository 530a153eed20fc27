//! Adds this server to a client's configuration, or removes it. Only our entry ever changes.

use std::{
    env, fs,
    io::{ErrorKind, Write},
    path::{Path, PathBuf},
    process::{Command, Stdio},
};

use clap::ValueEnum;
use jsonc_parser::cst::{CstInputValue, CstRootNode};
use serde_json::json;

use crate::{
    config,
    error::{Code, Error, OnDisk, Result},
    text::{one_line, shell_quote},
};

const NAME: &str = "apple-docs";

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
            super::terminal::print_aside(&format!(
                "To {} {}:",
                if remove { "remove from" } else { "add to" },
                file.display()
            ));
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
    fn command(&self, remove: bool) -> Vec<&str> {
        let mut words = vec!["mcp", if remove { "remove" } else { "add" }];
        words.extend(if self.client == Client::ClaudeCode { &["--scope", "user", NAME][..] } else { &[NAME] });
        if !remove {
            words.extend(["--", &self.program].into_iter().chain(self.arguments.iter().copied()));
        }
        words
    }

    fn command_line(&self) -> String {
        self.client
            .program()
            .into_iter()
            .chain(self.command(self.remove))
            .map(shell_quote)
            .collect::<Vec<_>>()
            .join(" ")
    }

    fn run_command(&self, program: &Path) -> Result<String> {
        let run = |remove: bool| {
            Command::new(program).args(self.command(remove)).stdin(Stdio::null()).output().on_disk("run", program)
        };
        let output = run(self.remove)?;
        let said = String::from_utf8_lossy(&[output.stdout, output.stderr].concat()).into_owned();
        match output.status.success() {
            true => Ok(format!("Ran: {}", self.command_line())),
            // The entry may hold the user's own settings, so it is not replaced unasked.
            false if said.contains("already exists") => {
                Ok(format!("{NAME} is already registered. To register it anew, run this with --remove first."))
            }
            false => Err(Error::new(
                Code::Local,
                format!("`{}` failed: {}", self.command_line(), one_line(&said, 400)),
                "Run it yourself to see all that it says.",
            )),
        }
    }

    fn servers_key(&self) -> &'static str {
        match self.client {
            Client::Vscode => "servers",
            Client::Codex => "mcp_servers",
            _ => "mcpServers",
        }
    }

    fn snippet(&self) -> String {
        if self.client == Client::Codex {
            return self.edited_toml("", false).unwrap_or_default();
        }
        let mut entry = json!({"command": self.program, "args": self.arguments});
        if self.client == Client::Vscode {
            entry["type"] = "stdio".into();
        }
        format!("{:#}", json!({self.servers_key(): {NAME: entry}}))
    }

    fn edit(&self, file: &Path) -> Result<String> {
        // A link into a dotfiles folder stays a link.
        let file = &file.canonicalize().unwrap_or_else(|_| file.into());
        let old = match fs::read_to_string(file) {
            Err(cause) if cause.kind() == ErrorKind::NotFound => Ok(String::new()),
            read => read.map_err(|cause| cause.to_string()),
        };
        let edit = |old: String| {
            let (mark, text) = old.split_at(old.len() - old.trim_start_matches('\u{feff}').len());
            let new = if self.client == Client::Codex {
                self.edited_toml(text, self.remove)
            } else {
                self.edited_json(text)
            }?;
            Ok(Some(format!("{mark}{new}")).filter(|new| *new != old))
        };
        let new = old.and_then(edit).map_err(|cause: String| {
            let remedy = format!(
                "Mend the file, or {} this yourself:\n{}",
                if self.remove { "remove" } else { "add" },
                self.snippet()
            );
            Error::new(
                Code::Local,
                format!("{} was left alone, because it cannot be read: {}", file.display(), one_line(&cause, 200)),
                remedy,
            )
        })?;
        let Some(new) = new else { return Ok(format!("{} needs no change.", file.display())) };
        write_atomically(file, &new).on_disk("write", file)?;
        Ok(format!(
            "{} {NAME} in {}. Restart the client.",
            if self.remove { "Removed" } else { "Registered" },
            file.display()
        ))
    }

    /// Keys of our entry that the user added, such as `env`, stay.
    fn edited_json(&self, text: &str) -> Result<String, String> {
        let strict = jsonc_parser::ParseOptions {
            allow_loose_object_property_names: false,
            allow_missing_commas: false,
            allow_single_quoted_strings: false,
            ..Default::default()
        };
        let root = CstRootNode::parse(text, &strict).map_err(|cause| cause.to_string())?;
        if self.remove {
            if let Some(entry) = root.object_value().and_then(|top| top.object_value(self.servers_key())?.get(NAME)) {
                entry.remove();
            }
            return Ok(root.to_string());
        }
        let servers = root.object_value_or_create().and_then(|top| top.object_value_or_create(self.servers_key()));
        let entry = servers
            .and_then(|servers| servers.object_value_or_create(NAME))
            .ok_or("it has another value where an object belongs")?;
        let arguments = CstInputValue::Array(self.arguments.iter().map(|&word| word.into()).collect());
        let transport = (self.client == Client::Vscode).then(|| ("type", "stdio".into()));
        for (key, value) in
            transport.into_iter().chain([("command", self.program.as_str().into()), ("args", arguments)])
        {
            match entry.get(key) {
                Some(old) => old.set_value(value),
                None => {
                    entry.append(key, value);
                }
            }
        }
        Ok(root.to_string())
    }

    fn edited_toml(&self, text: &str, remove: bool) -> Result<String, String> {
        let mut document: toml_edit::DocumentMut =
            text.parse().map_err(|cause: toml_edit::TomlError| cause.message().to_owned())?;
        if remove {
            let removed =
                document.get_mut(self.servers_key()).and_then(|servers| servers.as_table_like_mut()?.remove(NAME));
            return Ok(removed.map_or(text.into(), |_| document.to_string()));
        }
        let mut headless = toml_edit::Table::new();
        headless.set_implicit(true);
        let servers = document.entry(self.servers_key()).or_insert(headless.into()).as_table_like_mut();
        let entry = servers
            .and_then(|servers| servers.entry(NAME).or_insert(toml_edit::table()).as_table_like_mut())
            .ok_or("it has another value where a table belongs")?;
        entry.insert("command", toml_edit::value(&self.program));
        entry.insert("args", toml_edit::value(self.arguments.iter().copied().collect::<toml_edit::Array>()));
        Ok(document.to_string())
    }
}

/// Keeps the file's permissions; a new one is private, since such files come to hold secrets.
fn write_atomically(file: &Path, text: &str) -> std::io::Result<()> {
    let folder = file.parent().unwrap_or(Path::new("."));
    fs::create_dir_all(folder)?;
    let mut draft = tempfile::NamedTempFile::new_in(folder)?;
    draft.write_all(text.as_bytes())?;
    if let Ok(old) = fs::metadata(file) {
        draft.as_file().set_permissions(old.permissions())?;
    }
    draft.as_file().sync_all()?;
    Ok(draft.persist(file).map(drop)?)
}
