//! A home of its own for each test: an asset, a cache, a fake bridge, and none of the developer's settings.

use std::{
    env, fs,
    io::Write,
    path::{Path, PathBuf},
    process::{Command, Output, Stdio},
    time::{Duration, Instant},
};

use apple_docs::text::shell_quote;
use rusqlite::Connection;
use serde_json::{Value, json};
use tempfile::TempDir;

use crate::client::Client;

pub const PROGRAM: &str = env!("CARGO_BIN_EXE_apple-docs");

pub struct Home {
    folder: TempDir,
    variables: Vec<(String, PathBuf)>,
}

#[derive(Debug)]
pub struct Ran {
    pub code: i32,
    pub out: String,
    pub err: String,
}

impl From<Output> for Ran {
    fn from(output: Output) -> Self {
        let text = |bytes| String::from_utf8(bytes).unwrap();
        Self { code: output.status.code().unwrap_or(-1), out: text(output.stdout), err: text(output.stderr) }
    }
}

impl Ran {
    #[track_caller]
    pub fn fails(&self, code: i32, saying: &str) {
        assert!(self.code == code && self.err.starts_with("error: ") | self.err.contains("\nerror: "), "{self:?}");
        assert!(self.err.contains(saying) && self.out.is_empty(), "{self:?}");
    }

    #[track_caller]
    pub fn prints(&self, code: i32, saying: &str) {
        assert!(self.code == code && self.out.contains(saying), "{self:?}");
    }
}

impl Home {
    /// With no asset. Its path has the characters that break a careless URI or command line.
    pub fn empty() -> Self {
        let folder = tempfile::Builder::new().prefix("a b?c#d%41 ").tempdir().unwrap();
        let mut home = Self { folder, variables: Vec::new() };
        for name in ["ASSET_ROOT", "CACHE_DIR", "GUIDES_DIR"] {
            let path = home.path(&name.split('_').next().unwrap().to_lowercase());
            home = home.with(&format!("APPLE_DOCS_{name}"), path);
        }
        let xcode = home.path("Xcode.app");
        home = home.with("DEVELOPER_DIR", xcode);
        fs::create_dir(home.path("bridge")).unwrap();
        let fake = Path::new(PROGRAM).with_file_name("examples/fake-bridge");
        assert!(fake.exists(), "run `cargo build --examples` first; a plain `cargo test` does that");
        let words = [fake, home.path("bridge"), "mcpbridge".into()].map(|path| shell_quote(path.to_str().unwrap()));
        home.with("APPLE_DOCS_BRIDGE_COMMAND", words.join(" "))
    }

    /// With the sample pages laid out as Xcode's asset.
    pub fn new() -> Self {
        let home = Self::empty();
        home.write_asset("a", &sample_rows());
        home
    }

    pub fn with_rows(rows: &[Value]) -> Self {
        let home = Self::empty();
        home.write_asset("a", rows);
        home
    }

    pub fn with(mut self, name: &str, value: impl Into<PathBuf>) -> Self {
        self.variables.push((name.into(), value.into()));
        self
    }

    pub fn path(&self, name: &str) -> PathBuf {
        self.folder.path().join(name)
    }

    pub fn write(&self, name: &str, contents: impl AsRef<[u8]>) {
        let path = self.path(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(path, contents).unwrap();
    }

    pub fn database(&self, asset: &str) -> PathBuf {
        self.path(&format!("asset/{asset}.asset/AssetData/documentation-db/index.sql"))
    }

    /// Written aside and moved into place, as macOS does.
    pub fn write_asset(&self, asset: &str, rows: &[Value]) {
        let (draft, path) = (self.path("draft.sql"), self.database(asset));
        let connection = Connection::open(&draft).unwrap();
        let schema =
            "PRAGMA synchronous = OFF; BEGIN; CREATE TABLE documents (asset_id TEXT PRIMARY KEY, document BLOB);
                      CREATE TABLE attributes (asset_id, vector_id, chunk_index, type, framework, title, content);";
        connection.execute_batch(schema).unwrap();
        for row in rows {
            connection
                .execute("INSERT INTO documents VALUES (?, ?)", (row["uri"].as_str(), row.to_string().into_bytes()))
                .unwrap();
        }
        connection.execute_batch("COMMIT").unwrap();
        drop(connection);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::rename(draft, path).unwrap();
    }

    pub fn change_asset(&self, sql: &str) {
        Connection::open(self.database("a")).unwrap().execute_batch(sql).unwrap();
    }

    pub fn program(&self, program: impl AsRef<Path>) -> Command {
        let mut command = Command::new(program.as_ref());
        command.env_clear().env("HOME", self.folder.path()).env("PATH", self.path("bin")).stdin(Stdio::null());
        command.envs(self.variables.iter().map(|(name, value)| (name, value)));
        command
    }

    pub fn command(&self, arguments: &[&str]) -> Command {
        // An unoptimised build takes minutes over a whole corpus.
        let mut command = self.program(env::var_os("APPLE_DOCS_TEST_PROGRAM").unwrap_or(PROGRAM.into()));
        command.args(arguments);
        command
    }

    pub fn run(&self, arguments: &[&str]) -> Ran {
        self.command(arguments).output().unwrap().into()
    }

    pub fn run_with_input(&self, arguments: &[&str], input: &[u8]) -> Ran {
        let mut child = self
            .command(arguments)
            .stdin(Stdio::piped())
            .stdout(Stdio::piped())
            .stderr(Stdio::piped())
            .spawn()
            .unwrap();
        let mut stdin = child.stdin.take().unwrap();
        std::thread::scope(|scope| {
            scope.spawn(move || stdin.write_all(input));
            child.wait_with_output().unwrap().into()
        })
    }

    #[track_caller]
    pub fn json(&self, arguments: &[&str]) -> Value {
        let ran = self.run(&[&["--json"], arguments].concat());
        serde_json::from_str(&ran.out).unwrap_or_else(|_| panic!("{ran:?}"))
    }

    pub fn serve(&self) -> Client {
        Client::start(&mut self.command(&["serve"]))
    }

    /// The folder of the asset's index, which is built if it was not.
    pub fn shelf(&self) -> PathBuf {
        self.json(&["index"])["path"].as_str().unwrap().into()
    }

    /// Takes the build lock of an index that is not built, as a builder would.
    pub fn hold_first_build(&self) -> fs::File {
        let shelf = self.shelf();
        fs::remove_file(shelf.join("manifest")).unwrap();
        let lock = fs::File::open(shelf.join("lock")).unwrap();
        lock.lock().unwrap();
        lock
    }

    pub fn set_bridge(&self, mode: &str) {
        self.write("bridge/mode", mode);
    }

    /// The rest of each line of the fake bridge's log that starts with the word.
    pub fn bridge_log(&self, word: &str) -> Vec<String> {
        let log = fs::read_to_string(self.path("bridge/log")).unwrap_or_default();
        log.lines().filter_map(|line| Some(line.strip_prefix(word)?.trim().to_owned())).collect()
    }
}

pub fn sample_rows() -> Vec<Value> {
    apple_docs::sources::sample::Sample::default().rows()
}

/// A symbol's row. Its framework is the path's first segment, and its title the last.
pub fn symbol(path: &str, role: &str, content: &str) -> Value {
    let title = path.rsplit('/').next().unwrap().split('-').next().unwrap();
    json!({"uri": format!("/documentation/{path}"), "title": title, "framework": path.split('/').next(), "kind": "symbol",
        "roleHeading": role, "content": content})
}

/// The sample, and enough other pages that a build takes a while.
pub fn many_rows(count: usize) -> Vec<Value> {
    let filler = |n: usize| {
        symbol(&format!("Filler/Type{n}"), "Structure", &format!("Holds item{n}. {}", "Some more words. ".repeat(20)))
    };
    sample_rows().into_iter().chain((0..count).map(filler)).collect()
}

#[track_caller]
pub fn eventually(what: &str, mut holds: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(60);
    while !holds() {
        assert!(Instant::now() < deadline, "it never happened that {what}");
        std::thread::sleep(Duration::from_millis(20));
    }
}

/// For an ignored test, which fails without it.
#[track_caller]
pub fn needs(variable: &str) -> PathBuf {
    env::var_os(variable).filter(|value| !value.is_empty()).unwrap_or_else(|| panic!("set {variable}")).into()
}

/// Whether the process exists, as a zombie too.
pub fn is_alive(pid: &str) -> bool {
    rustix::process::test_kill_process(rustix::process::Pid::from_raw(pid.parse().unwrap()).unwrap()).is_ok()
}
