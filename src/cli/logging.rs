//! Logs, on stderr.

use std::io;

use tracing::level_filters::LevelFilter;
use tracing_subscriber::{filter::Targets, fmt::format::FmtSpan, layer::SubscriberExt};

use crate::{
    config,
    error::{Error, Result},
    text::one_line,
};

pub fn start(is_verbose: bool) -> Result<()> {
    let setting =
        if is_verbose { "debug".into() } else { config::text("APPLE_DOCS_LOG").unwrap_or_else(|| "warn".into()) };
    let filter = filter_of(&setting).ok_or_else(|| {
        let message = format!("APPLE_DOCS_LOG is no filter: `{}`", one_line(&setting, 100));
        Error::usage(message, "Set it to a level such as debug, or to a list such as apple_docs=debug,rmcp=info.")
    })?;
    let subscriber = tracing_subscriber::fmt()
        .with_writer(io::stderr)
        .with_max_level(LevelFilter::TRACE)
        .with_span_events(FmtSpan::CLOSE)
        .log_internal_errors(false)
        .finish();
    let _ = tracing::subscriber::set_global_default(subscriber.with(filter));
    std::panic::set_hook(Box::new(|panic| tracing::error!("{panic}")));
    Ok(())
}

/// A bare level is for our own logs, since the libraries' are many and may hold a client's messages.
fn filter_of(setting: &str) -> Option<Targets> {
    match setting.parse::<LevelFilter>() {
        Ok(level) => Some(Targets::new().with_target("apple_docs", level)),
        Err(_) => setting.replace(' ', "").parse().ok(),
    }
}
