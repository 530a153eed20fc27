//! What a build understood of its source. Apple may change the asset's form, and these show when it has.

use schemars::JsonSchema;
use serde::{Deserialize, Serialize};

use crate::model::page::Page;

/// Shares say little of fewer pages than this.
const ENOUGH_PAGES: u64 = 20;

#[derive(Clone, Debug, Default, Serialize, Deserialize, JsonSchema)]
#[serde(rename_all = "camelCase")]
pub struct Counts {
    pub pages: u64,
    /// Sections of prose.
    pub sections: u64,
    pub link_lists: u64,
    pub unreadable_rows: u64,
    /// Of the pages.
    pub symbols: u64,
    pub types: u64,
    pub summaries: u64,
    pub declarations: u64,
    pub with_platforms: u64,
    /// Types whose supertypes are listed.
    pub supertypes: u64,
    /// Copies of inherited members.
    pub copies: u64,
}

impl Counts {
    pub(super) fn add(&mut self, page: &Page) {
        if page.section.is_some() {
            *if page.is_searched() { &mut self.sections } else { &mut self.link_lists } += 1;
            return;
        }
        self.pages += 1;
        self.symbols += u64::from(page.symbol.is_some());
        self.types += u64::from(page.kind.is_type());
        self.summaries += u64::from(page.summary.is_some());
        self.declarations += u64::from(page.declaration().is_some());
        self.with_platforms += u64::from(page.platforms.is_some());
    }

    pub fn documents(&self) -> u64 {
        self.pages + self.sections + self.link_lists
    }

    /// Each way in which these are unlike Apple's documentation.
    pub fn oddities(&self) -> Vec<String> {
        let rows = self.documents() + self.unreadable_rows;
        let floors = [
            (self.documents(), rows, 0.98, "rows can be read"),
            (self.symbols, self.pages, 0.25, "pages are symbols"),
            (self.summaries, self.pages, 0.25, "pages have a summary"),
            (self.declarations, self.symbols, 0.4, "symbols have a declaration"),
            (self.with_platforms, self.symbols, 0.25, "symbols list their platforms"),
            (self.types, self.symbols, 0.02, "symbols are types"),
            (self.supertypes, self.types, 0.25, "types list their supertypes"),
        ];
        let is_odd =
            |&(count, of, floor, _): &(u64, u64, f64, &str)| of >= ENOUGH_PAGES && (count as f64) < floor * of as f64;
        floors.into_iter().filter(is_odd).map(|(count, of, _, what)| format!("only {count} of {of} {what}")).collect()
    }
}
