use super::{SyntaxError, TaskFile};
use crate::formats::yaml;
use crate::formats::yaml::Node;

pub fn parse(source: &str) -> Result<TaskFile, SyntaxError> {
    let root = yaml::parse(source)?;
    let mut file = TaskFile::default();
    for (name, task) in named(&root, "tasks") {
        if name.contains('*') {
            file.patterns.push(name.replace('*', "%"));
        } else {
            file.tasks.insert(name.to_owned(), source[task.span.clone()].to_owned());
        }
    }
    for (namespace, include) in named(&root, "includes") {
        let is_flat = include.get("flatten").and_then(Node::as_str) == Some("true");
        file.patterns.push(if is_flat { "%".to_owned() } else { format!("{namespace}:%") });
        file.tasks.insert(namespace.to_owned(), String::new());
    }
    Ok(file)
}

/// The entries of a section, each under its own name and under its aliases.
fn named<'a>(root: &'a Node, section: &str) -> impl Iterator<Item = (&'a str, &'a Node)> {
    root.get(section).map(Node::pairs).unwrap_or_default().iter().flat_map(|(name, entry)| {
        let aliases = entry.get("aliases").map(Node::items).unwrap_or_default();
        std::iter::once(name).chain(aliases).filter_map(move |name| Some((name.as_str()?, entry)))
    })
}
