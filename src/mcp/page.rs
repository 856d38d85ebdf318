//! Keeping an answer small. All of it goes into a model's context, and hosts cut off a long one.

use anyhow::Result;
use serde::Serialize;
use serde_json::Value;

use crate::base::limits;
use crate::base::repo_path::to_lossy;

const MOST_SENTENCES: usize = 10;

/// As many items of a list as fit.
pub(super) struct ListPage {
    pub items: Vec<Value>,
    pub total: usize,
    pub next_offset: Option<usize>,
}

impl ListPage {
    pub fn of<T: Serialize>(all: impl IntoIterator<Item = T>, offset: usize) -> Result<Self> {
        let all: Vec<_> = all.into_iter().collect();
        let (mut items, mut bytes) = (Vec::new(), 0);
        for item in all.iter().skip(offset).take(limits::TOOL_ITEMS) {
            let mut item = serde_json::to_value(item)?;
            shorten(&mut item);
            bytes += item.to_string().len();
            if bytes > limits::TOOL_LIST_BYTES && !items.is_empty() {
                break;
            }
            items.push(item);
        }
        let end = offset + items.len();
        Ok(Self { items, total: all.len(), next_offset: if end < all.len() { Some(end) } else { None } })
    }
}

/// The first few, and a count of the rest.
pub(super) fn sentences(all: impl IntoIterator<Item = String>) -> Vec<String> {
    let mut all = all.into_iter();
    let mut first: Vec<_> = all.by_ref().take(MOST_SENTENCES).map(|text| cut(&text, limits::TOOL_TEXT_BYTES)).collect();
    let rest = all.count();
    if rest > 0 {
        first.push(format!("and {rest} more"));
    }
    first
}

pub(super) fn cut(text: &str, bytes: usize) -> String {
    let kept = to_lossy(&text[..text.floor_char_boundary(bytes)]);
    if text.len() > bytes { kept + "…" } else { kept }
}

fn shorten(value: &mut Value) {
    match value {
        Value::String(text) => *text = cut(text, limits::TOOL_TEXT_BYTES),
        Value::Array(items) => {
            items.truncate(MOST_SENTENCES);
            items.iter_mut().for_each(shorten);
        }
        Value::Object(fields) => fields.values_mut().for_each(shorten),
        Value::Null | Value::Bool(_) | Value::Number(_) => {}
    }
}
