//! Finding the items that share an id, a name or any other key.

use std::collections::BTreeMap;

/// The items by key. Each group keeps its items' order, and a group of two or more is a set of duplicates.
pub fn group_by_key<T, K: Ord>(items: impl IntoIterator<Item = T>, key_of: impl Fn(&T) -> K) -> BTreeMap<K, Vec<T>> {
    let mut groups = BTreeMap::<K, Vec<T>>::new();
    for item in items {
        groups.entry(key_of(&item)).or_default().push(item);
    }
    groups
}

/// An item, and the nearest one before it that has the same key.
#[derive(Debug, PartialEq)]
pub struct Repeat<'a, T> {
    pub earlier: &'a T,
    pub later: &'a T,
}

/// Every item that repeats a key, in the items' order: for a rule that reports each repeat where it is written.
pub fn repeats<'a, T, K: Ord>(items: &'a [T], key_of: impl Fn(&'a T) -> K) -> Vec<Repeat<'a, T>> {
    let mut latest = BTreeMap::new();
    let mut repeats = Vec::new();
    for later in items {
        if let Some(earlier) = latest.insert(key_of(later), later) {
            repeats.push(Repeat { earlier, later });
        }
    }
    repeats
}

#[cfg(test)]
mod tests {
    use super::*;

    const ITEMS: [&str; 5] = ["b1", "a1", "b2", "c1", "b3"];

    #[test]
    fn a_group_keeps_the_order_of_its_items() {
        let groups: Vec<_> = group_by_key(ITEMS, |item| item.chars().next()).into_values().collect();
        assert_eq!(groups, [vec!["a1"], vec!["b1", "b2", "b3"], vec!["c1"]]);
    }

    #[test]
    fn a_repeat_is_paired_with_the_nearest_item_before_it() {
        let found = repeats(&ITEMS, |item| item.chars().next());
        assert_eq!(found, [Repeat { earlier: &"b1", later: &"b2" }, Repeat { earlier: &"b2", later: &"b3" }]);
    }
}
