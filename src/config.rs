//! The environment, read once. An empty value counts as unset.

use std::{
    env,
    path::{Path, PathBuf},
};

use crate::{
    error::{Error, Result},
    model::target::Target,
};

const ASSET_ROOT: &str = "/System/Library/AssetsV2/com_apple_MobileAsset_AppleDeveloperDocumentation";
const GUIDES_IN_XCODE: &str = "../PlugIns/IDEIntelligenceChat.framework/Versions/A/Resources/AdditionalDocumentation";

#[derive(Clone, Debug)]
pub struct Config {
    /// Answer from the built-in sample pages in place of the asset.
    pub sample: bool,
    pub asset_root: PathBuf,
    /// The selected Xcode's `Contents/Developer`.
    pub developer_dir: PathBuf,
    pub guides_dir: PathBuf,
    pub cache_dir: PathBuf,

    pub playbook_dir: PathBuf,
    /// The user named the playbook folder, so its absence is an error.
    pub playbook_required: bool,
    pub bridge_command: String,
    pub bridge_timeout: Option<String>,
    pub target: Option<String>,
    pub toolsets: String,
    pub http_token: Option<String>,
}

impl Config {
    pub fn from_env(sample: bool) -> Self {
        let usual_cache = || dirs::cache_dir().unwrap_or_else(env::temp_dir).join("apple-docs-mcp");
        let cache_dir = path("APPLE_DOCS_CACHE_DIR").unwrap_or_else(usual_cache);
        let developer_dir = developer_dir();
        let playbook_dir = path("APPLE_DOCS_SWIFT_SKILL");
        Self {
            sample,
            asset_root: path("APPLE_DOCS_ASSET_ROOT").unwrap_or_else(|| ASSET_ROOT.into()),
            guides_dir: path("APPLE_DOCS_GUIDES_DIR").unwrap_or_else(|| developer_dir.join(GUIDES_IN_XCODE)),
            developer_dir,
            cache_dir,

            playbook_required: playbook_dir.is_some(),
            playbook_dir: playbook_dir.unwrap_or_else(|| home().join("Desktop/tools/claude-skills/swift")),
            bridge_command: text("APPLE_DOCS_BRIDGE_COMMAND").unwrap_or_else(|| "/usr/bin/xcrun mcpbridge".into()),
            bridge_timeout: text("APPLE_DOCS_BRIDGE_TIMEOUT"),
            target: text("APPLE_DOCS_TARGET"),
            toolsets: text("APPLE_DOCS_TOOLSETS").unwrap_or_else(|| "docs,playbook,admin".into()),
            http_token: text("APPLE_DOCS_HTTP_TOKEN"),
        }
    }

    /// A call's own target, or the project's where it gives none.
    pub fn target_or_default(&self, given: Option<String>) -> Result<Target> {
        let from_variable = |text: &String| {
            Target::parse(text).map_err(|error| Error { message: format!("APPLE_DOCS_TARGET is a {error}"), ..error })
        };
        match given {
            Some(text) if text.trim().eq_ignore_ascii_case("none") => Ok(Target::default()),
            Some(text) if !text.trim().is_empty() => Target::parse(&text),
            _ => self.target.as_ref().map_or(Ok(Target::default()), from_variable),
        }
    }
}

pub fn home() -> PathBuf {
    dirs::home_dir().unwrap_or_default()
}

pub fn text(name: &str) -> Option<String> {
    env::var(name).ok().map(|value| value.trim().to_owned()).filter(|value| !value.is_empty())
}

/// Clients start us without a shell, so a leading `~` arrives unexpanded.
pub fn path(name: &str) -> Option<PathBuf> {
    let path = PathBuf::from(env::var_os(name).filter(|value| !value.is_empty())?);
    Some(path.strip_prefix("~").map(|rest| home().join(rest)).unwrap_or(path))
}

/// The selected Xcode's `Contents/Developer`. The link is left unresolved, so that `xcode-select` moves us too.
fn developer_dir() -> PathBuf {
    let selected = Path::new("/var/db/xcode_select_link");
    match path("DEVELOPER_DIR") {
        Some(app) if app.extension().is_some_and(|extension| extension == "app") => app.join("Contents/Developer"),
        Some(folder) => folder,
        None if selected.exists() => selected.into(),
        None => "/Applications/Xcode.app/Contents/Developer".into(),
    }
}
