//! Adding to and removing from JSON text, keeping every other byte and following its layout.

use serde::Serialize;
use serde::de::IgnoredAny;
use serde_json::Value;

use super::{Span, span_of};

/// A member of an object, or an element of an array.
pub struct Item {
    pub key: Option<String>,
    /// From the start of its key, if it has one.
    pub whole: Span,
    pub value: Span,
}

/// The span of the one value that valid JSON text holds.
pub fn root(source: &str) -> Span {
    span_of(source.trim(), source)
}

/// What is directly in the object or array at `container`.
pub fn items(source: &str, container: &Span) -> Vec<Item> {
    let is_object = source[container.clone()].starts_with('{');
    let value_after = |offset: usize| {
        let rest = source.get(offset..container.end - 1)?.trim_start_matches([' ', '\t', '\r', '\n', ',', ':']);
        let start = span_of(rest, source).start;
        let mut values = serde_json::Deserializer::from_str(&source[start..container.end]).into_iter::<IgnoredAny>();
        values.next()?.ok()?;
        Some(start..start + values.byte_offset())
    };
    let item_after = |offset| {
        let first = value_after(offset)?;
        let value = if is_object { value_after(first.end)? } else { first.clone() };
        let key = is_object.then(|| serde_json::from_str(&source[first.clone()]).ok()).flatten();
        Some(Item { key, whole: first.start..value.end, value })
    };
    std::iter::successors(item_after(container.start + 1), |item| item_after(item.value.end)).collect()
}

/// The replacement that puts `value` last in a container, under `key` if that is an object.
pub fn append(source: &str, container: &Span, key: Option<&str>, value: &Value) -> serde_json::Result<(Span, String)> {
    let label = key.map(|key| format!("{}: ", Value::from(key))).unwrap_or_default();
    let present = items(source, container);
    if let Some(last) = present.last().filter(|_| !source[container.clone()].contains('\n')) {
        return Ok((last.whole.end..last.whole.end, format!(", {label}{value}")));
    }
    let newline = if source.contains("\r\n") { "\r\n" } else { "\n" };
    let first_indent = items(source, &root(source)).first().map(|item| indent_at(source, item.whole.start));
    let step = first_indent.filter(|indent| !indent.is_empty()).unwrap_or("  ");
    let mut pretty = Vec::new();
    let formatter = serde_json::ser::PrettyFormatter::with_indent(step.as_bytes());
    value.serialize(&mut serde_json::Serializer::with_formatter(&mut pretty, formatter))?;
    let laid_out = |indent: &str| {
        format!("\n{label}{}", String::from_utf8_lossy(&pretty)).replace('\n', &format!("{newline}{indent}"))
    };
    Ok(match present.last() {
        Some(last) => (last.whole.end..last.whole.end, format!(",{}", laid_out(indent_at(source, last.whole.start)))),
        None => {
            let outer = indent_at(source, container.start);
            (container.start + 1..container.end - 1, format!("{}{newline}{outer}", laid_out(&format!("{outer}{step}"))))
        }
    })
}

/// What to delete to take the item at `index` out of a container, its comma included.
pub fn removal(container: &Span, items: &[Item], index: usize) -> Span {
    match (index.checked_sub(1), items.get(index + 1)) {
        (Some(before), _) => items[before].whole.end..items[index].whole.end,
        (None, Some(next)) => items[index].whole.start..next.whole.start,
        (None, None) => container.start + 1..container.end - 1,
    }
}

fn indent_at(source: &str, offset: usize) -> &str {
    let line = source[..offset].rsplit('\n').next().unwrap_or_default();
    &line[..line.len() - line.trim_start().len()]
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;
    use serde_json::json;

    use super::*;

    fn any_value() -> impl Strategy<Value = Value> {
        let leaf = prop_oneof![
            Just(Value::Null),
            any::<i16>().prop_map(Value::from),
            r#"[é",:{}\[\]\\ ]{0,5}"#.prop_map(Value::from)
        ];
        leaf.prop_recursive(3, 12, 3, |inner| {
            prop_oneof![
                prop::collection::vec(inner.clone(), 0..3).prop_map(Value::from),
                prop::collection::vec((r#"[ab":]{0,2}"#, inner), 0..3).prop_map(Value::from_iter),
            ]
        })
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn appending_and_removing_gives_back_every_byte(members in prop::collection::vec(("[ab]{0,2}", any_value()), 0..4), pretty: bool) {
            let mut object = Value::from_iter(members);
            let original = if pretty { format!("{object:#}\n") } else { object.to_string() };
            let mut source = original.clone();
            let (span, text) = append(&source, &root(&source), Some("new"), &json!({"x": [1]})).unwrap();
            source.replace_range(span, &text);
            object["new"] = json!({"x": [1]});
            prop_assert_eq!(serde_json::from_str::<Value>(&source).unwrap(), object);

            let present = items(&source, &root(&source));
            source.replace_range(removal(&root(&source), &present, present.len() - 1), "");
            prop_assert_eq!(source, original);
        }
    }
}
