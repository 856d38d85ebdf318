//! The markers that an unfinished merge leaves in a file.

use super::{Span, span_of};

/// The opening line of the first conflict, or a closing line whose opening was deleted. A line of
/// `=` alone proves nothing, since it also underlines a Markdown heading.
pub fn first_marker(source: &str) -> Option<Span> {
    markers(source).next()
}

/// Every line that opens or closes a conflict.
pub(super) fn markers(source: &str) -> impl Iterator<Item = Span> {
    let is_marker = |line: &&str| {
        let label = line.strip_prefix("<<<<<<<").or_else(|| line.strip_prefix(">>>>>>>"));
        label.is_some_and(|label| label.is_empty() || label.starts_with(' '))
    };
    source.lines().filter(is_marker).map(|line| span_of(line, source))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_marker_at_the_start_of_a_line_counts() {
        assert_eq!(first_marker("a\r\n<<<<<<< HEAD\r\nb\r\n=======\r\n>>>>>>> topic\r\n"), Some(3..15));
        assert_eq!(first_marker("Title\n=======\n<<<<<<<<<< rule\nsee <<<<<<< HEAD\n"), None);
    }
}
