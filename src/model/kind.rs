//! What a page is, in the few kinds that lookup and ranking tell apart.

use bytemuck::Contiguous;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Contiguous)]
#[repr(u8)]
pub enum Kind {
    Framework,
    #[default]
    Article,
    Sample,
    /// A page that only gathers others.
    Collection,
    Class,
    Protocol,
    /// A structure, an enumeration or a union.
    Type,
    Alias,
    Initializer,
    Function,
    /// A property, a variable, a case or a key.
    Value,
    Operator,
    Macro,
    OtherSymbol,
    Section,
    /// Stands in for a type or a framework whose members have pages while it has none. Only an index has these.
    MissingOwner,
}

impl Kind {
    /// From a role such as `Instance Method`, or a symbol kind such as `swift.method`.
    pub fn of_symbol(role: &str) -> Self {
        let noun = role.rsplit([' ', '.']).next().unwrap_or(role);
        match noun.to_ascii_lowercase().as_str() {
            "class" | "actor" => Self::Class,
            "protocol" => Self::Protocol,
            "structure" | "struct" | "enumeration" | "enum" | "union" => Self::Type,
            "alias" | "typealias" | "associatedtype" | "type" => Self::Alias,
            "initializer" | "init" | "constructor" => Self::Initializer,
            "method" | "function" | "func" | "subscript" => Self::Function,
            "property" | "variable" | "var" | "case" | "key" => Self::Value,
            "operator" | "op" => Self::Operator,
            "macro" => Self::Macro,
            _ => Self::OtherSymbol,
        }
    }

    pub fn is_type(self) -> bool {
        matches!(self, Self::Class | Self::Protocol | Self::Type)
    }

    pub fn is_prose(self) -> bool {
        matches!(self, Self::Framework | Self::Article | Self::Sample | Self::Collection)
    }

    pub fn is_page(self) -> bool {
        !matches!(self, Self::Section | Self::MissingOwner)
    }
}
