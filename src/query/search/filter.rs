//! Which pages a search may return, and which its target cannot use.

use std::collections::BTreeSet;

use crate::{
    error::{Error, Result},
    index::library::{FrameworkId, LabelId, Library, PageId},
    model::target::Target,
    text::{closest, fold, one_line},
};

#[derive(Clone, Debug, Default)]
pub struct Filter {
    pub frameworks: Vec<FrameworkId>,
    /// `None` allows all.
    labels: Option<Vec<LabelId>>,
    pub target: Target,
}

/// Kinds that Xcode's asset has, so that asking for one is never an error.
const KINDS: [&str; 5] = ["symbol", "article", "tutorial", "guide", "topic"];

impl Filter {
    pub fn new(library: &Library, frameworks: &[String], kinds: &[String], target: Target) -> Result<Self> {
        let mut filter = Self { target, ..Self::default() };
        for name in frameworks {
            filter.add_framework(library, name)?;
        }
        for kind in kinds {
            filter.add_kind(library, kind)?;
        }
        Ok(filter)
    }

    fn add_framework(&mut self, library: &Library, name: &str) -> Result<()> {
        let found = library.frameworks_named(&fold(name));
        if found.is_empty() {
            let known = library.frameworks().map(|(_, framework)| framework.name.as_str());
            let hint = "`list_frameworks` or `apple-docs frameworks` lists all.";
            return Err(unknown("framework", name, closest(name, known, 4), hint));
        }
        self.frameworks.extend(found);
        Ok(())
    }

    fn add_kind(&mut self, library: &Library, kind: &str) -> Result<()> {
        let meant = library.labels().filter(|(_, label)| is_kind(kind, &label.kind, &label.role));
        let meant: Vec<LabelId> = meant.map(|(id, _)| id).collect();
        if !meant.is_empty() || KINDS.iter().any(|known| is_kind(kind, known, "")) {
            self.labels.get_or_insert_default().extend(meant);
            return Ok(());
        }
        let known: BTreeSet<&str> =
            library.labels().flat_map(|(_, label)| [label.kind.as_str(), &label.role]).collect();
        let hint = "A kind is symbol, article, tutorial, guide, or a role such as class.";
        Err(unknown("kind", kind, closest(kind, known, 3), hint))
    }

    pub fn narrows(&self) -> bool {
        !self.frameworks.is_empty() || self.labels.is_some()
    }

    pub fn allows(&self, library: &Library, id: PageId) -> bool {
        (self.frameworks.is_empty() || self.frameworks.contains(&library.framework_id(id)))
            && self.labels.as_ref().is_none_or(|labels| labels.contains(&library.label_id(id)))
    }

    pub fn rules_out(&self, library: &Library, id: PageId) -> bool {
        !self.target.is_none() && self.target.usability(library.availability(id)).is_unavailable()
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
