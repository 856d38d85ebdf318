use super::{TaskFile, indented_body};

pub fn parse(source: &str) -> TaskFile {
    let mut file = TaskFile::default();
    let mut lines = source.lines();
    while let Some(line) = lines.next() {
        let line = line.strip_prefix('@').unwrap_or(line);
        let (first, rest) = split_name(line);
        let operand = rest.trim_start_matches(['?', ' ']);
        let is_recipe = rest.split_once(':').is_some_and(|(_, after)| !after.starts_with('='));
        match first {
            "" => {}
            "import" if operand.starts_with(['\'', '"']) => {
                file.includes.extend(operand.split(['\'', '"']).nth(1).map(str::to_owned))
            }
            "alias" | "mod" if !is_recipe => {
                let name = split_name(operand).0;
                file.tasks.insert(name.to_owned(), String::new());
                file.patterns.extend((first == "mod").then(|| format!("{name}::%")));
            }
            name if is_recipe => drop(file.tasks.insert(name.to_owned(), indented_body(lines.clone()))),
            _ => {}
        }
    }
    file
}

fn split_name(text: &str) -> (&str, &str) {
    text.split_at(
        text.find(|character: char| !character.is_alphanumeric() && !matches!(character, '-' | '_'))
            .unwrap_or(text.len()),
    )
}
