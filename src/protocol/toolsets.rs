//! Which groups of tools a connection sees.

use std::collections::BTreeSet;

use schemars::JsonSchema;
use serde::Serialize;

use crate::{
    error::{Error, Result},
    text::{one_line, split_list},
};

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize, JsonSchema, clap::ValueEnum)]
#[serde(rename_all = "lowercase")]
pub enum Toolset {
    Docs,
    Playbook,
    Admin,
    Manage,
    Xcode,
}

#[derive(Clone, Debug, PartialEq, Serialize, JsonSchema)]
pub struct Toolsets {
    pub enabled: BTreeSet<Toolset>,
}

impl Toolsets {
    pub fn parse(list: &str) -> Result<Self> {
        Ok(Self { enabled: named(&split_list(&list.replace(' ', ",")))? })
    }

    /// `manage` stays on, or nothing could turn anything on again.
    pub fn changed(&self, enable: &[String], disable: &[String]) -> Result<Self> {
        let disabled = named(disable)?;
        if disabled.contains(&Toolset::Manage) {
            return Err(Error::usage(
                "the `manage` toolset cannot turn itself off",
                "Leave it out of APPLE_DOCS_TOOLSETS.",
            ));
        }
        Ok(Self { enabled: &(&self.enabled | &named(enable)?) - &disabled })
    }

    pub fn describe(&self) -> String {
        let names: Vec<String> = self.enabled.iter().map(|toolset| format!("{toolset:?}").to_lowercase()).collect();
        format!("Enabled toolsets: {}", names.join(", "))
    }
}

fn named(names: &[String]) -> Result<BTreeSet<Toolset>> {
    let unknown = |name: &str| {
        Error::usage(
            format!("no toolset is named `{}`", one_line(name, 60)),
            "The toolsets are docs, playbook, admin, manage and xcode.",
        )
    };
    names.iter().map(|name| clap::ValueEnum::from_str(name.trim(), true).map_err(|_| unknown(name))).collect()
}
