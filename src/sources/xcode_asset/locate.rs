//! Finding Xcode's documentation asset. Those of several Xcodes lie side by side, and `Info.plist` tells them apart.

use std::{
    cmp::Reverse,
    path::{Path, PathBuf},
};

use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    error::{Code, Error, Result},
    files::{self, Stamp, StampedFile},
    model::availability::Version,
};

const DATABASE: &str = "documentation-db/index.sql";
const DOWNLOAD: &str = "Download it in Xcode ▸ Settings ▸ Components ▸ Developer Documentation, or set \
                        APPLE_DOCS_ASSET_ROOT. To try apple-docs without Xcode, add --sample.";

#[derive(Clone, Debug, PartialEq)]
pub struct Candidate {
    pub database: StampedFile,
    pub release: Release,
    pub is_for_selected_xcode: bool,
}

/// What an asset's `Info.plist` says of it.
#[derive(Clone, Debug, Default, PartialEq, Serialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Release {
    pub xcode_version: Option<String>,
    pub documentation_release: Option<String>,
    pub os_version: Option<String>,
}

impl Release {
    fn read(asset: &Path) -> Self {
        let info = dictionary(&asset.join("Info.plist"));
        let text = |key: &str| {
            let value = info.as_ref()?.get("MobileAssetProperties")?.as_dictionary()?.get(key)?;
            value.as_string().map(str::to_owned).or_else(|| Some(value.as_unsigned_integer()?.to_string()))
        };
        Self {
            xcode_version: text("XcodeVersion"),
            documentation_release: text("DocumentationRelease"),
            os_version: text("OSVersion"),
        }
    }
}

impl Candidate {
    /// Why it ranks where it does.
    pub fn merit(&self) -> &'static str {
        if self.is_for_selected_xcode {
            "it is the selected Xcode's"
        } else if self.release == Release::default() {
            "it has no Info.plist, and is the latest such"
        } else {
            "it is the highest release"
        }
    }

    /// An immutable connection ignores one, and so misses the changes in it.
    pub fn has_write_ahead_log(&self) -> bool {
        Stamp::of(&self.database.path.with_extension("sql-wal")).is_some_and(|log| log.size > 0)
    }
}

/// Every asset under `root`: the selected Xcode's first, then by release. File times only break ties.
pub fn candidates(root: &Path, developer_dir: &Path) -> Result<Vec<Candidate>> {
    let selected = selected_xcode_version(developer_dir);
    let candidate = |asset: &Path, data: PathBuf| {
        let database = StampedFile::of(&data.join(DATABASE))?;
        let release = Release::read(asset);
        let made_for = release.xcode_version.as_deref().and_then(Version::parse);
        Some(Candidate { database, is_for_selected_xcode: selected.is_some() && made_for == selected, release })
    };
    let assets = files::entries(root).filter(|path| files::has_extension(path, "asset"));
    let mut found: Vec<Candidate> = assets.filter_map(|asset| candidate(&asset, asset.join("AssetData"))).collect();
    found.extend(candidate(root, root.into()));
    found.sort_by_cached_key(|Candidate { database, release, is_for_selected_xcode }| {
        let recency = (numbers(&release.documentation_release), numbers(&release.xcode_version));
        (Reverse((*is_for_selected_xcode, recency, database.stamp.modified)), database.path.clone())
    });
    if !found.is_empty() {
        return Ok(found);
    }
    let message = if files::entries(root).any(|path| files::has_extension(&path, "purged")) {
        format!("macOS has purged Xcode's documentation from {}", root.display())
    } else {
        format!("Xcode's documentation is not installed in {}", root.display())
    };
    Err(Error::new(Code::AssetMissing, message, DOWNLOAD))
}

fn selected_xcode_version(developer_dir: &Path) -> Option<Version> {
    // The first is a few lines, and the second many.
    ["../version.plist", "../Info.plist"].iter().find_map(|name| {
        Version::parse(dictionary(&developer_dir.join(name))?.get("CFBundleShortVersionString")?.as_string()?)
    })
}

fn dictionary(path: &Path) -> Option<plist::Dictionary> {
    Stamp::of(path)?;
    let value = plist::Value::from_file(path);
    value.inspect_err(|cause| tracing::debug!(?path, %cause, "cannot read a property list")).ok()?.into_dictionary()
}

/// So that 26.10 sorts after 26.9.
fn numbers(text: &Option<String>) -> Vec<u64> {
    text.iter().flat_map(|text| text.split(|c: char| !c.is_ascii_digit())).filter_map(|run| run.parse().ok()).collect()
}

pub fn unreadable(path: &Path, cause: impl std::fmt::Display) -> Error {
    Error::new(Code::AssetMissing, format!("cannot read the documentation in {}: {cause}", path.display()), DOWNLOAD)
}
