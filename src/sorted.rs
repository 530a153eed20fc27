//! Searching sorted slices.

/// The run of a sorted slice whose key is `wanted`.
pub fn equal_range<T, K: Ord>(sorted: &[T], wanted: K, key: impl Fn(&T) -> K) -> &[T] {
    let rest = &sorted[sorted.partition_point(|item| key(item) < wanted)..];
    &rest[..rest.iter().take_while(|item| key(item) == wanted).count()]
}
