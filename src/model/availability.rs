//! Where an API exists: a page's platforms, and their compact form for comparing with a target.

use std::fmt;

use bytemuck::{Pod, Zeroable};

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
pub struct Availability {
    introduced: [Version; Os::ALL.len()],
    listed: u8,
    deprecated: u8,
}

impl Availability {
    pub fn of(platforms: &[Platform]) -> Self {
        let mut availability = Self::default();
        for platform in platforms {
            let Some(os) = platform.os else { continue };
            availability.introduced[os as usize] = platform.introduced.unwrap_or_default();
            availability.listed |= 1 << os as u8;
            availability.deprecated |= u8::from(platform.deprecated) << os as u8;
        }
        availability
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
