//! The order of hits under a deployment target.

/// A hit that must stay in sight, such as the best that the target rules out, is kept among this many.
pub const KEPT_WITHIN: usize = 5;

#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub enum Standing {
    /// The query asks for it by name, so nothing moves it down.
    Named,
    Usable,
    RuledOut,
}

impl Standing {
    pub fn of(is_named: bool, is_ruled_out: bool) -> Self {
        match (is_named, is_ruled_out) {
            (true, _) => Self::Named,
            (false, false) => Self::Usable,
            (false, true) => Self::RuledOut,
        }
    }
}

/// Moves what the target rules out to the end. The best of that stays near the top, behind the best that is usable:
/// it may be the real answer, and a reason to raise the target.
pub fn sink_ruled_out<T>(hits: &mut [T], standing: impl Fn(&T) -> Standing) {
    let best_ruled_out = hits.iter().take(KEPT_WITHIN).position(|hit| standing(hit) == Standing::RuledOut);
    hits.sort_by_key(&standing);
    let count_before = |wanted: Standing| hits.partition_point(|hit| standing(hit) < wanted);
    let (first_usable, sunk_to) = (count_before(Standing::Usable), count_before(Standing::RuledOut));
    if let Some(place) = best_ruled_out {
        let place = place.max((first_usable + 1).min(KEPT_WITHIN - 1)).min(sunk_to);
        hits[place..=sunk_to].rotate_right(1);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    /// A capital is named, a small letter usable, and a digit ruled out.
    #[track_caller]
    fn check(ranked: &str, expected: &str) {
        let mut hits: Vec<char> = ranked.chars().collect();
        sink_ruled_out(&mut hits, |hit| match hit {
            'A'..='Z' => Standing::Named,
            'a'..='z' => Standing::Usable,
            _ => Standing::RuledOut,
        });
        assert_eq!(String::from_iter(hits), expected);
    }

    #[test]
    fn the_best_that_is_ruled_out_stays_beside_the_best_that_is_not() {
        check("123abcdef", "a1bcdef23");
        check("abc1d2e", "abc1de2");
        check("N12ab", "Na1b2");
        check("abcde1f", "abcdef1");
        check("12", "12");
        check("", "");
    }
}
