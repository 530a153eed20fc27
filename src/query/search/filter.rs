//! Which pages a search may return, and which its target cannot use.

use std::collections::BTreeSet;

use crate::{
    error::{Error, Result},
    index::{Index, catalog::entry::Id, store::manifest::Class},
    model::target::Target,
    text::{closest, fold, one_line},
};

#[derive(Clone, Debug, Default)]
pub struct Filter {
    pub frameworks: Vec<u16>,
    /// By class; empty allows all.
    classes: Vec<bool>,
    pub target: Target,
}

/// Kinds that Xcode's asset has, so that asking for one is never an error.
const KINDS: [&str; 5] = ["symbol", "article", "tutorial", "guide", "topic"];

impl Filter {
    pub fn new(index: &Index, frameworks: &[String], kinds: &[String], target: Target) -> Result<Self> {
        let mut filter = Self { target, ..Self::default() };
        for name in frameworks {
            filter.add_framework(index, name)?;
        }
        for kind in kinds {
            filter.add_kind(&index.manifest.classes, kind)?;
        }
        Ok(filter)
    }

    fn add_framework(&mut self, index: &Index, name: &str) -> Result<()> {
        let found = index.frameworks_named(&fold(name));
        if found.is_empty() {
            let known = index.manifest.frameworks.iter().map(|framework| framework.name.as_str());
            let hint = "`list_frameworks` or `apple-docs frameworks` lists all.";
            return Err(unknown("framework", name, closest(name, known, 4), hint));
        }
        self.frameworks.extend(found);
        Ok(())
    }

    fn add_kind(&mut self, classes: &[Class], kind: &str) -> Result<()> {
        self.classes.resize(classes.len(), false);
        let mut is_known = KINDS.iter().any(|known| is_kind(kind, known, ""));
        for (allowed, class) in self.classes.iter_mut().zip(classes) {
            let is_meant = is_kind(kind, &class.kind, &class.role);
            *allowed |= is_meant;
            is_known |= is_meant;
        }
        if is_known {
            return Ok(());
        }
        let known: BTreeSet<&str> = classes.iter().flat_map(|class| [class.kind.as_str(), &class.role]).collect();
        let hint = "A kind is symbol, article, tutorial, guide, or a role such as class.";
        Err(unknown("kind", kind, closest(kind, known, 3), hint))
    }

    pub fn narrows(&self) -> bool {
        !self.frameworks.is_empty() || !self.classes.is_empty()
    }

    pub fn allows(&self, index: &Index, id: Id) -> bool {
        let entry = index.catalog.entry(id);
        (self.frameworks.is_empty() || self.frameworks.contains(&entry.framework))
            && self.classes.get(usize::from(entry.class)).is_none_or(|&allowed| allowed)
    }

    pub fn rules_out(&self, index: &Index, id: Id) -> bool {
        !self.target.is_none() && self.target.fit(index.catalog.support(id)).is_unavailable()
    }
}

/// Whether `typed`, singular or plural, is the kind, the role, or the role's noun: `method` for `Instance Method`.
pub fn is_kind(typed: &str, kind: &str, role: &str) -> bool {
    let typed = fold(typed);
    let typed = match typed.as_str() {
        "struct" | "structs" => "structure",
        "enum" | "enums" => "enumeration",
        "properties" => "property",
        "classes" => "class",
        "sample" | "samples" => "samplecode",
        other => other,
    };
    let noun = role.rsplit(' ').next().unwrap_or(role);
    [kind, role, noun]
        .iter()
        .map(|name| fold(name))
        .any(|name| !name.is_empty() && (name == typed || Some(name.as_str()) == typed.strip_suffix('s')))
}

fn unknown(what: &str, typed: &str, near: Vec<&str>, hint: &str) -> Error {
    Error::usage(
        format!("no {what} is named `{}`", one_line(typed, 100)),
        format!("Did you mean {}? {hint}", near.join(", ")),
    )
}
