//! A symbol's title taken apart: `data(from:delegate:)`, `String.Encoding`, `==(_:_:)`.

#[derive(Clone, Copy, Debug)]
pub struct Signature<'a> {
    /// The name without its owners and labels.
    pub base: &'a str,
    /// What stands between the parentheses.
    pub labels: Option<&'a str>,
}

impl<'a> Signature<'a> {
    /// A `qualified` title starts with its owners' names.
    pub fn of(title: &'a str, qualified: bool) -> Self {
        let (head, labels) = match title.strip_suffix(')').and_then(|open| open.split_once('(')) {
            Some((head, labels)) if !head.is_empty() && !head.ends_with(' ') => (head, Some(labels)),
            _ => (title, None),
        };
        Self { base: if qualified { head.rsplit('.').next().unwrap_or(head) } else { head }, labels }
    }

    pub fn labels(&self) -> impl Iterator<Item = &'a str> + Clone + use<'a> {
        self.labels.unwrap_or("").split_terminator(':')
    }
}
