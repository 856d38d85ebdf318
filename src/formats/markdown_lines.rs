//! Markdown line by line, as the planning tools themselves read it. Every line is a slice of the source.

/// The lines that are not fenced code, without trailing space.
pub fn outside_fences(source: &str) -> impl Iterator<Item = &str> {
    let mut open_fence: Option<&str> = None;
    source.lines().map(str::trim_end).filter(move |line| {
        let fence = fence_of(line);
        let Some(opening) = open_fence else {
            open_fence = fence;
            return fence.is_none();
        };
        if fence.is_some_and(|fence| fence.starts_with(opening) && fence == line.trim_start()) {
            open_fence = None;
        }
        false
    })
}

/// The lines that are neither fenced code nor a block of HTML comment.
pub fn prose(source: &str) -> impl Iterator<Item = &str> {
    let mut is_in_comment = false;
    outside_fences(source).filter(move |line| {
        if !is_in_comment && !line.trim_start().starts_with("<!--") {
            return true;
        }
        is_in_comment = !line.contains("-->");
        false
    })
}

/// The three or more backticks or tildes that start a line.
fn fence_of(line: &str) -> Option<&str> {
    let line = line.trim_start();
    let mark = line.chars().next().filter(|first| matches!(first, '`' | '~'))?;
    let length = line.len() - line.trim_start_matches(mark).len();
    if length >= 3 { Some(&line[..length]) } else { None }
}

/// The title, if the line is a heading with exactly this many `#`.
pub fn heading(line: &str, level: usize) -> Option<&str> {
    let rest = line.trim_start_matches('#');
    let is_heading = line.len() - rest.len() == level && rest.starts_with([' ', '\t']);
    if is_heading { Some(rest.trim()) } else { None }
}

/// The text after a file's front matter.
pub fn body(source: &str) -> &str {
    &source[super::markdown::split_front_matter(source).map_or(0, |(_, start)| start)..]
}

/// The first heading, whatever its level.
pub fn title(source: &str) -> Option<&str> {
    prose(body(source)).find_map(|line| (1..=6).find_map(|level| heading(line.trim_start(), level)))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_fence_ends_only_at_a_bare_one_of_its_own_kind_and_length() {
        let source = "a\r\n````md\n```\n~~~~\n```` x\nhidden\n  `````\nb \n<!-- c\nd -->\ne <!--\nf";
        assert_eq!(prose(source).collect::<Vec<_>>(), ["a", "b", "e <!--", "f"]);
    }
}
