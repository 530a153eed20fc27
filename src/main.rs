use std::process::ExitCode;

fn main() -> ExitCode {
    ExitCode::from(apple_docs::cli::run(std::env::args_os()))
}
