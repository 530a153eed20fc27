//! Becomes `apple-docs serve`. Xcode approves an executable, and one approval must cover both.

use std::{
    env, io,
    os::unix::process::CommandExt,
    process::{Command, ExitCode},
};

fn main() -> ExitCode {
    let cause: io::Error = match env::current_exe().and_then(|path| path.canonicalize()) {
        Ok(own) => Command::new(own.with_file_name("apple-docs")).arg("serve").args(env::args_os().skip(1)).exec(),
        Err(cause) => cause,
    };
    eprintln!("error: cannot run apple-docs: {cause}\nInstall apple-docs in the same folder as apple-docs-mcp.");
    ExitCode::from(9)
}
