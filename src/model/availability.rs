//! Where an API exists: the platforms of a row, and their compact form for comparing with a target.

use std::fmt;

use bytemuck::{Pod, Zeroable};
use serde::Deserialize;
use serde_json::Value;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord, Hash, Pod, Zeroable)]
#[repr(C)]
pub struct Version {
    pub major: u16,
    pub minor: u16,
}

impl Version {
    /// Patch numbers are dropped: the asset has none.
    pub fn parse(text: &str) -> Option<Self> {
        let numbers: Vec<u16> = text.split('.').map(|part| part.parse().ok()).collect::<Option<_>>()?;
        (numbers.len() <= 3).then(|| Self { major: numbers[0], minor: numbers.get(1).copied().unwrap_or(0) })
    }

    /// The asset stores noisy floats, in which macOS 10.10 and 10.1 are one number.
    fn from_float(number: f64, os: Option<Os>) -> Option<Self> {
        let hundredths = (number * 100.0).round() as u32;
        let (major, fraction) = (u16::try_from(hundredths / 100).ok()?, (hundredths % 100) as u16);
        let is_yosemite = os == Some(Os::MacOs) && hundredths == 1010;
        Some(Self { major, minor: if fraction % 10 == 0 && !is_yosemite { fraction / 10 } else { fraction } })
    }
}

impl fmt::Display for Version {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.minor {
            0 => write!(f, "{}", self.major),
            minor => write!(f, "{}.{minor}", self.major),
        }
    }
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Os {
    Ios,
    IpadOs,
    MacCatalyst,
    MacOs,
    TvOs,
    VisionOs,
    WatchOs,
    DriverKit,
}

impl Os {
    pub const ALL: [Self; 8] = [
        Self::Ios,
        Self::IpadOs,
        Self::MacCatalyst,
        Self::MacOs,
        Self::TvOs,
        Self::VisionOs,
        Self::WatchOs,
        Self::DriverKit,
    ];

    pub fn name(self) -> &'static str {
        ["iOS", "iPadOS", "macCatalyst", "macOS", "tvOS", "visionOS", "watchOS", "DriverKit"][self as usize]
    }

    pub fn parse(text: &str) -> Option<Self> {
        let folded: String = text.chars().filter(char::is_ascii_alphabetic).map(|c| c.to_ascii_lowercase()).collect();
        match folded.as_str() {
            "catalyst" => Some(Self::MacCatalyst),
            "osx" | "macosx" | "mac" => Some(Self::MacOs),
            "iphoneos" => Some(Self::Ios),
            "xros" => Some(Self::VisionOs),
            name => Self::ALL.into_iter().find(|os| os.name().eq_ignore_ascii_case(name)),
        }
    }
}

#[derive(Clone, Debug, PartialEq)]
pub struct Platform {
    pub name: String,
    pub os: Option<Os>,
    pub introduced: Option<Version>,
    pub deprecated: bool,
}

impl Platform {
    /// Reads a row's `platforms`. A list that cannot be read says nothing.
    pub fn list(json: &str) -> Vec<Self> {
        #[derive(Deserialize)]
        struct Stored {
            #[serde(alias = "name")]
            platform: String,
            #[serde(default)]
            introduced: Value,
            #[serde(default)]
            deprecated: Value,
        }
        let stored: Vec<Stored> = crate::sources::xcode_asset::row::nested(json).unwrap_or_default();
        let read = |Stored { platform, introduced, deprecated }| {
            let os = Os::parse(&platform);
            let introduced = match introduced {
                Value::String(text) => Version::parse(&text),
                other => other.as_f64().and_then(|number| Version::from_float(number, os)),
            };
            Self {
                name: platform,
                os,
                introduced: introduced.filter(|version| *version != Version::default()),
                deprecated: deprecated == true || deprecated.as_f64().is_some_and(|since| since > 0.0),
            }
        };
        stored.into_iter().map(read).collect()
    }
}

impl fmt::Display for Platform {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.name)?;
        if let Some(version) = self.introduced {
            write!(f, " {version}+")?;
        }
        f.write_str(if self.deprecated { " (deprecated)" } else { "" })
    }
}

/// The operating systems of a platform list, in a form that the index maps.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash, Pod, Zeroable)]
#[repr(C)]
pub struct Support {
    introduced: [Version; Os::ALL.len()],
    listed: u8,
    deprecated: u8,
}

impl Support {
    pub fn of(platforms: &[Platform]) -> Self {
        let mut support = Self::default();
        for platform in platforms {
            let Some(os) = platform.os else { continue };
            support.introduced[os as usize] = platform.introduced.unwrap_or_default();
            support.listed |= 1 << os as u8;
            support.deprecated |= u8::from(platform.deprecated) << os as u8;
        }
        support
    }

    pub fn lists_no_os(&self) -> bool {
        self.listed == 0
    }

    pub fn deprecated_everywhere(&self) -> bool {
        self.listed != 0 && self.deprecated == self.listed
    }

    /// The first version on `os` (zero where unstated) and whether it is deprecated there. iPadOS falls back to iOS.
    pub fn on(&self, os: Os) -> Option<(Version, bool)> {
        let bit = 1 << os as u8;
        match os {
            _ if self.listed & bit != 0 => Some((self.introduced[os as usize], self.deprecated & bit != 0)),
            Os::IpadOs => self.on(Os::Ios),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn noisy_floats_print_as_versions() {
        let json = r#"[{"platform":"iOS","introduced":17.199999999999999},{"platform":"iOS","introduced":10.1},
            {"platform":"macOS","introduced":10.109999999999999},{"platform":"macOS","introduced":10.1,"deprecated":true},
            {"platform":"tvOS"},{"platform":"Swift","introduced":6.0}]"#;
        let printed: Vec<_> = Platform::list(json).iter().map(ToString::to_string).collect();
        assert_eq!(
            printed,
            ["iOS 17.2+", "iOS 10.1+", "macOS 10.11+", "macOS 10.10+ (deprecated)", "tvOS", "Swift 6+"]
        );
    }

    #[test]
    fn versions_compare_as_numbers_apart() {
        assert!(Version::from_float(10.9, Some(Os::MacOs)) < Version::from_float(10.15, Some(Os::MacOs)));
    }
}
