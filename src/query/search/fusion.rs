//! Turns the fragments that Xcode's search returns into hits, and fuses them with local ones.

use serde::{Deserialize, Serialize};

use super::{
    Query,
    filter::{Filter, is_kind},
    hit::{self, Engine, Hit},
    snippet::{self, Snipper},
    target_order::{self, KEPT_WITHIN, Standing},
};
use crate::{
    error::Result,
    index::library::Library,
    model::uri::{self, Uri},
    sources::xcode_asset,
    text::{fold, one_line},
};

/// Reciprocal rank fusion's constant: small, because both lists are short.
const RANK_DAMPING: f64 = 10.0;
/// A fragment shorter than this is a stub, and no snippet.
const STUB_BYTES: usize = 100;

#[derive(Clone, Debug, Default, Serialize, Deserialize, schemars::JsonSchema)]
#[serde(default)]
pub struct Fragment {
    pub title: String,
    pub uri: String,
    pub contents: String,
    pub score: f64,
    #[serde(skip_serializing_if = "Option::is_none")]
    pub kind: Option<String>,
}

/// One hit for each page, in Xcode's order. `local` supplies what the corpus knows of them.
pub fn bridge_hits(fragments: &[Fragment], query: &Query, local: Option<(&Library, &Filter)>) -> Result<Vec<Hit>> {
    let mut hits: Vec<Hit> = Vec::new();
    let page_of = |fragment: &Fragment| {
        Uri::parse(&fragment.uri).map_or_else(|| fragment.uri.clone(), |uri| uri.path().to_owned())
    };
    let pages: Vec<String> = fragments.iter().map(page_of).collect();
    for (at, (fragment, page)) in fragments.iter().zip(&pages).enumerate() {
        if page.is_empty() || pages[..at].iter().any(|earlier| earlier.eq_ignore_ascii_case(page)) {
            continue;
        }
        let texts: Vec<String> = fragments
            .iter()
            .zip(&pages)
            .filter(|(_, other)| *other == page)
            .map(|(one, _)| xcode_asset::fragment_text(&one.contents, &one.title))
            .collect();
        let known = match local.zip(Uri::parse(&fragment.uri)) {
            Some(((library, filter), uri)) => library.locate(&uri)?.map(|id| (library, filter, id)),
            None => None,
        };
        let mut hit = match known {
            Some((library, filter, id)) if !filter.allows(library, id) => continue,
            Some((library, _, id)) => hit::hit(library, id, &Snipper::default(), &query.target, query.full_text)?,
            None if passes_filters(fragment, page, query, local) => unknown_page(fragment, page, &texts, query),
            None => continue,
        };
        if let Some(text) = texts
            .iter()
            .find(|text| text.len() >= STUB_BYTES)
            .filter(|_| hit.snippet.trim().is_empty() || fragment.uri.contains('#'))
        {
            hit.snippet = format!("{} {}", hit.snippet, one_line(&snippet::opening(text), 400));
        }
        hits.push(Hit { score: fragment.score, source: Engine::Bridge, ..hit });
    }
    target_order::sink_ruled_out(&mut hits, Hit::standing);
    Ok(hits)
}

fn passes_filters(fragment: &Fragment, page: &str, query: &Query, local: Option<(&Library, &Filter)>) -> bool {
    let module = fold(uri::module(page));
    let in_framework = query.frameworks.iter().any(|name| fold(name) == module)
        || local.is_some_and(|(library, filter)| {
            library.frameworks_named(&module).iter().any(|at| filter.frameworks.contains(at))
        });
    // Xcode before 26.6 gives no kind, and a hit is not dropped on a guess.
    let of_kind = fragment.kind.as_ref().is_none_or(|kind| query.kinds.iter().any(|wanted| is_kind(wanted, kind, "")));
    (query.frameworks.is_empty() || in_framework) && (query.kinds.is_empty() || of_kind)
}

fn unknown_page(fragment: &Fragment, page: &str, texts: &[String], query: &Query) -> Hit {
    let is_section = fragment.uri.contains('#');
    let title =
        fragment.title.rsplit_once(": ").filter(|_| is_section).map_or(fragment.title.as_str(), |(page, _)| page);
    Hit {
        title: one_line(title, 300),
        uri: page.to_owned(),
        framework: uri::module(page).to_owned(),
        kind: fragment.kind.clone().unwrap_or_default(),
        snippet: if texts.iter().all(|text| text.len() < STUB_BYTES) {
            snippet::opening(&texts[0])
        } else {
            String::new()
        },
        contents: query.full_text.then(|| texts.join("\n\n")),
        ..Hit::default()
    }
}

/// Fuses by reciprocal rank. Named pages stay first, and each engine's first hit stays among the first five.
pub fn fuse(local: Vec<Hit>, bridge: Vec<Hit>) -> Vec<Hit> {
    let ruled_out = local.iter().take(KEPT_WITHIN).find(|hit| hit.standing() == Standing::RuledOut);
    let leaders: Vec<String> =
        [local.first(), bridge.first(), ruled_out].into_iter().flatten().map(|hit| hit.uri.clone()).collect();
    let share = |place: usize| (RANK_DAMPING + 1.0) / (RANK_DAMPING + 1.0 + place as f64) / 2.0;
    let mut fused: Vec<Hit> =
        local.into_iter().enumerate().map(|(place, hit)| Hit { score: share(place), ..hit }).collect();
    for (place, hit) in bridge.into_iter().enumerate() {
        match fused.iter_mut().find(|same| same.uri == hit.uri) {
            Some(same) => {
                same.score += share(place);
                same.source = Engine::Hybrid;
            }
            None => fused.push(Hit { score: share(place), ..hit }),
        }
    }
    let key = |hit: &Hit| if hit.is_named { f64::MAX } else { hit.score };
    fused.sort_by(|a, b| key(b).total_cmp(&key(a)));
    let is_leader = |hit: &Hit| leaders.contains(&hit.uri);
    while let Some(late) = fused.iter().rposition(is_leader).filter(|&late| late >= KEPT_WITHIN) {
        let Some(displaced) = fused[..KEPT_WITHIN].iter().rposition(|hit| !is_leader(hit)) else { break };
        fused[displaced..=late].rotate_right(1);
    }
    target_order::sink_ruled_out(&mut fused, Hit::standing);
    let mut ceiling = 1.0f64;
    for hit in &mut fused {
        ceiling = ceiling.min(if hit.is_named { 1.0 } else { hit.score });
        hit.score = (ceiling * 1000.0).round() / 1000.0;
    }
    fused
}

#[cfg(test)]
mod tests {
    use super::*;

    fn hits(uris: &str) -> Vec<Hit> {
        uris.split(' ').map(|uri| Hit { uri: uri.into(), ..Hit::default() }).collect()
    }

    #[test]
    fn agreement_lower_down_never_buries_a_first_hit() {
        let fused = fuse(hits("mine a b c d e f"), hits("theirs a b c d e f"));
        let first_five: Vec<&str> = fused[..5].iter().map(|hit| hit.uri.as_str()).collect();
        assert_eq!(first_five, ["a", "b", "c", "mine", "theirs"]);
        assert_eq!(fused[0].source, Engine::Hybrid);
    }
}
