//! Following a line from one version of a file to another.

use rustc_hash::FxHashMap;

/// How far to look, on each side, for a line that both versions have once.
const REACH: usize = 12;
/// How much of a changed line is compared with what it was.
const COMPARED_BYTES: usize = 200;

/// Lines are counted from 0.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum LineFate {
    /// Each version has its text once.
    Unique(usize),
    /// Its text is common, and is found beside the same neighbour.
    Likely(usize),
    /// Its text has changed, and a new line stands in its place.
    Rewritten(usize),
    Gone,
}

/// Indentation does not count.
pub(super) struct OldAndNewLines<'t> {
    pub old: Vec<&'t str>,
    pub new: Vec<&'t str>,
    /// For each text, its lines in the old version and in the new.
    places: FxHashMap<&'t str, [Vec<usize>; 2]>,
}

impl<'t> OldAndNewLines<'t> {
    pub fn new(old: &'t str, new: &'t str) -> Self {
        let [old, new] = [old, new].map(|text| Vec::from_iter(text.lines().map(str::trim)));
        let mut places = FxHashMap::<_, [Vec<usize>; 2]>::default();
        for (side, lines) in [&old, &new].into_iter().enumerate() {
            for (number, line) in lines.iter().enumerate() {
                places.entry(*line).or_default()[side].push(number);
            }
        }
        Self { old, new, places }
    }

    pub fn follow(&self, line: usize) -> LineFate {
        if let Some(now) = self.unique_place(line) {
            return LineFate::Unique(now);
        }
        let neighbours = (1..=REACH).flat_map(|distance| [line.checked_sub(distance), Some(line + distance)]).flatten();
        let guess = |neighbour: usize| (self.unique_place(neighbour)? + line).checked_sub(neighbour);
        let guesses: Vec<_> = neighbours.filter_map(guess).collect();
        if let Some(same) = guesses.iter().find(|guess| self.new.get(**guess) == self.old.get(line)) {
            return LineFate::Likely(*same);
        }
        let is_new_text = |at: &usize| self.new.get(*at).is_some_and(|text| self.places[text][0].is_empty());
        let start_of = |text: &'t str| &text[..text.floor_char_boundary(COMPARED_BYTES)];
        let old = start_of(self.old.get(line).copied().unwrap_or_default());
        let rewritten = guesses.into_iter().take(2).chain([line]).filter(is_new_text);
        let likeliest = rewritten.min_by_key(|at| strsim::levenshtein(old, start_of(self.new[*at])));
        likeliest.map_or(LineFate::Gone, LineFate::Rewritten)
    }

    fn unique_place(&self, line: usize) -> Option<usize> {
        let text = self.old.get(line)?;
        match self.places.get(text)? {
            [old, new] if old.len() == 1 && new.len() == 1 && text.contains(char::is_alphanumeric) => Some(new[0]),
            _ => None,
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn a_line_is_followed_by_its_text_or_its_neighbours() {
        let cases = [
            ("a\nb\nc", "x\na\n  b\nc", LineFate::Unique(2)),
            ("a\n}\nc\n}", "x\na\n}\nc\n}", LineFate::Likely(2)),
            ("a\nb\nc", "a\nB\nc", LineFate::Rewritten(1)),
            ("a\nb\nc", "x\na\nB\nc", LineFate::Rewritten(2)),
            ("a\nb = 1\nc", "a\nb = 2\nnew\nc", LineFate::Rewritten(1)),
            ("a\nb\nc", "a\nc", LineFate::Gone),
            ("a\nb", "", LineFate::Gone),
        ];
        for (old, new, expected) in cases {
            assert_eq!(OldAndNewLines::new(old, new).follow(1), expected, "{old:?} to {new:?}");
        }
    }
}
