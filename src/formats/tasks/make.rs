use rustc_hash::FxHashMap;

use super::{TaskFile, indented_body};

pub fn parse(source: &str) -> TaskFile {
    let source = source.replace("\\\r\n", " ").replace("\\\n", " ");
    let mut file = TaskFile::default();
    let mut variables = FxHashMap::<&str, String>::default();
    let mut lines = source.lines();
    while let Some(line) = lines.next() {
        if line.starts_with('\t') {
            continue;
        }
        let line = line.split('#').next().unwrap_or_default().trim();
        let (keyword, rest) = line.split_once([' ', '\t']).unwrap_or((line, ""));
        match keyword {
            "define" => drop(lines.find(|line| line.trim_start().starts_with("endef"))),
            "include" | "-include" | "sinclude" => {
                let settings_only = |path: &&str| path.contains(".env") || path.ends_with(".d");
                file.includes.extend(
                    expand(rest, &variables).split_whitespace().filter(|path| !settings_only(path)).map(str::to_owned),
                );
            }
            "ifeq" | "ifneq" | "ifdef" | "ifndef" | "else" => {}
            _ if line.starts_with("$(") && line.contains("$(eval") => file.patterns.push("%".to_owned()),
            _ => match outside_calls(line).find(|(_, character)| matches!(character, ':' | '=')) {
                Some((at, _)) if line[at..].trim_start_matches(':').starts_with('=') => {
                    let (name, value) = (
                        line[..at].trim_end_matches(['?', '+', '!', ' ', '\t']),
                        line[at..].trim_start_matches([':', '=']),
                    );
                    let earlier =
                        variables.get(name).filter(|_| line[..at].ends_with('+')).cloned().unwrap_or_default();
                    let value = format!("{earlier} {}", expand(value.trim(), &variables));
                    // Variables that double each other could otherwise grow without bound.
                    variables
                        .insert(name, if value.len() > 1 << 14 { "%".to_owned() } else { value.trim().to_owned() });
                }
                Some((at, _)) => add_targets(
                    &mut file,
                    &expand(&line[..at], &variables),
                    &format!("{}\n{}", line[at + 1..].trim(), indented_body(lines.clone())),
                ),
                None => {}
            },
        }
    }
    file
}

fn add_targets(file: &mut TaskFile, targets: &str, body: &str) {
    for target in targets.split_whitespace() {
        match target {
            ".DEFAULT" => file.patterns.push("%".to_owned()),
            _ if target.starts_with('.') && !target.contains(char::is_lowercase) => {}
            _ if target.contains('%') => file.patterns.push(target.to_owned()),
            _ => drop(file.tasks.insert(target.to_owned(), body.trim().chars().take(4096).collect())),
        }
    }
}

/// Replaces each `$(…)` with the variable's value, or with `%` where only make could tell.
fn expand(text: &str, variables: &FxHashMap<&str, String>) -> String {
    let mut expanded = String::new();
    let mut next = 0;
    for (at, character) in outside_calls(text).chain([(text.len(), ' ')]) {
        if at > next {
            let name = text[next..at].trim_matches(['$', '(', ')', '{', '}']);
            expanded.push_str(variables.get(name).filter(|_| expanded.len() < 1 << 16).map_or("%", String::as_str));
        }
        expanded.push(character);
        next = at + character.len_utf8();
    }
    expanded.trim_end().to_owned()
}

/// The characters that are not part of a `$(…)` or `${…}`.
fn outside_calls(text: &str) -> impl Iterator<Item = (usize, char)> {
    let mut depth = 0_usize;
    text.char_indices().filter(move |(_, character)| {
        let was_inside = depth > 0;
        match character {
            '(' | '{' => depth += 1,
            ')' | '}' => depth = depth.saturating_sub(1),
            _ => {}
        }
        !was_inside && depth == 0 && *character != '$'
    })
}
