//! A deployment target, such as `macOS 13, iOS 16`, and whether an API runs on it.

use std::fmt;

use super::availability::{Availability, Os, Version};
use crate::error::{Error, Result};

#[derive(Clone, Debug, Default, PartialEq)]
pub struct Target(Vec<(Os, Option<Version>)>);

/// Whether a target can use an API.
#[derive(Clone, Debug, PartialEq)]
pub enum Usability {
    Available,
    Deprecated,
    /// The platforms that are too old, each with the version that it needs, or `None` where the API is absent.
    Unavailable(Vec<(Os, Option<Version>)>),
    Unknown,
}

impl Target {
    /// Blank text is no target. Takes `iOS 16`, `ios16.4`, `iOS 16+`, `.iOS(.v16)` and lists of them.
    pub fn parse(text: &str) -> Result<Self> {
        let refuse = |why: String| {
            let known = Os::ALL.map(Os::name).join(", ");
            Error::usage(
                format!("bad target: {why}"),
                format!("Write it as `iOS 16` or `macOS 13, iOS 16`, with {known}."),
            )
        };
        Error::check_limit("bytes in the target", text.len(), 500)?;
        let lower = text.to_lowercase().replace('_', ".").replace(" or later", ",").replace(" and ", ",");
        let mut platforms: Vec<(Os, Option<Version>)> = Vec::new();
        for mut rest in lower.split([',', ';', '/', '&']) {
            while rest.contains(char::is_alphanumeric) {
                let (name, tail) = rest.split_at(rest.find(|c: char| c.is_ascii_digit()).unwrap_or(rest.len()));
                let (number, tail) =
                    tail.split_at(tail.find(|c: char| !c.is_ascii_digit() && c != '.').unwrap_or(tail.len()));
                let name = name.trim_matches(|c: char| !c.is_alphabetic()).trim_end_matches('v');
                let os = Os::parse(name).ok_or_else(|| match name {
                    "" => refuse(format!("`{number}` has no platform")),
                    _ => refuse(format!("`{name}` is no platform")),
                })?;
                let version = Version::parse(number.trim_end_matches('.'));
                if version.is_none() && !number.is_empty() {
                    return Err(refuse(format!("`{number}` is no version")));
                }
                if platforms.iter().any(|&(listed, other)| listed == os && other != version) {
                    return Err(refuse(format!("{} has two versions", os.name())));
                }
                platforms.push((os, version));
                rest = tail;
            }
        }
        platforms.dedup();
        Ok(Self(platforms))
    }

    pub fn is_none(&self) -> bool {
        self.0.is_empty()
    }

    pub fn usability(&self, availability: &Availability) -> Usability {
        if self.is_none() {
            return if availability.deprecated_everywhere() { Usability::Deprecated } else { Usability::Available };
        }
        if availability.lists_no_os() {
            return Usability::Unknown;
        }
        let (mut lacking, mut deprecated) = (Vec::new(), false);
        for &(os, version) in &self.0 {
            match availability.on(os) {
                None => lacking.push((os, None)),
                Some((since, _)) if version.is_some_and(|version| version < since) => lacking.push((os, Some(since))),
                Some((_, deprecated_here)) => deprecated |= deprecated_here,
            }
        }
        match (lacking.is_empty(), deprecated) {
            (false, _) => Usability::Unavailable(lacking),
            (true, true) => Usability::Deprecated,
            (true, false) => Usability::Available,
        }
    }
}

impl fmt::Display for Target {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let one = |&(os, version): &(Os, Option<Version>)| match version {
            Some(version) => format!("{} {version}", os.name()),
            None => os.name().to_owned(),
        };
        f.write_str(&self.0.iter().map(one).collect::<Vec<_>>().join(", "))
    }
}

impl Usability {
    pub fn is_unavailable(&self) -> bool {
        matches!(self, Self::Unavailable(_))
    }

    /// `needs iOS 16, not on tvOS`
    pub fn shortfall(&self) -> Option<String> {
        let Self::Unavailable(lacking) = self else { return None };
        let one = |&(os, since): &(Os, Option<Version>)| match since {
            Some(since) => format!("needs {} {since}", os.name()),
            None => format!("not on {}", os.name()),
        };
        Some(lacking.iter().map(one).collect::<Vec<_>>().join(", "))
    }

    /// The runtime check that guards the platforms which are only too old.
    pub fn guard(&self) -> Option<String> {
        let Self::Unavailable(lacking) = self else { return None };
        let mut checks: Vec<(Os, Version)> = Vec::new();
        for (os, since) in lacking.iter().filter_map(|&(os, since)| Some((os, since?))) {
            // Swift has no iPadOS in `#available`.
            let os = if os == Os::IpadOs { Os::Ios } else { os };
            if checks.iter().all(|(checked, _)| *checked != os) {
                checks.push((os, since));
            }
        }
        let list: Vec<String> = checks.iter().map(|(os, since)| format!("{} {since}, ", os.name())).collect();
        (!list.is_empty()).then(|| format!("if #available({}*)", list.concat()))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn targets_as_people_write_them() {
        for (typed, meant) in [
            ("ios16.4", "iOS 16.4"),
            ("macOS 13, iOS 16", "macOS 13, iOS 16"),
            ("iOS 16+ macOS 10.15.4", "iOS 16, macOS 10.15"),
            ("[.iOS(.v16), .macOS(.v10_15)]", "iOS 16, macOS 10.15"),
            ("Mac Catalyst 14 and watchOS", "macCatalyst 14, watchOS"),
            ("iOS\u{a0}17.0 or later", "iOS 17"),
            (" ", ""),
        ] {
            assert_eq!(Target::parse(typed).unwrap().to_string(), meant);
        }
    }

    #[test]
    fn unclear_targets_name_their_cause() {
        for (typed, cause) in [("16", "no platform"), ("Android 9", "`android`"), ("iOS 15, iOS 16", "two versions")] {
            assert!(Target::parse(typed).unwrap_err().message.contains(cause), "{typed}");
        }
    }
}
