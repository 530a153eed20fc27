//! Which pages a search may return, and which its target cannot use.

use crate::{
    corpus::target::Target,
    error::{Error, Result},
    index::{Id, Index},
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
            let found = index.frameworks_named(&fold(name));
            if found.is_empty() {
                let known = index.manifest.frameworks.iter().map(|framework| framework.name.as_str());
                return Err(unknown(
                    "framework",
                    name,
                    closest(name, known, 4),
                    "`list_frameworks` or `apple-docs frameworks` lists all.",
                ));
            }
            filter.frameworks.extend(found);
        }
        let classes = &index.manifest.classes;
        for kind in kinds {
            filter.classes.resize(classes.len(), false);
            let mut is_known = KINDS.iter().any(|known| is_kind(kind, known, ""));
            for (allowed, _) in
                filter.classes.iter_mut().zip(classes).filter(|(_, class)| is_kind(kind, &class.kind, &class.role))
            {
                (*allowed, is_known) = (true, true);
            }
            if !is_known {
                let mut known: Vec<&str> =
                    classes.iter().flat_map(|class| [&class.kind, &class.role]).map(String::as_str).collect();
                known.sort_unstable();
                known.dedup();
                return Err(unknown(
                    "kind",
                    kind,
                    closest(kind, known, 3),
                    "A kind is symbol, article, tutorial, guide, or a role such as class.",
                ));
            }
        }
        Ok(filter)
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
