//! Laying a fix over a file that has other edits too.

use similar::{MergeResolution, TextMerge};

/// `theirs` with the changes that turn `base` into `fixed`. `None` if they touch the same line.
pub(super) fn three_way(base: &[u8], fixed: &[u8], theirs: &[u8]) -> Option<Vec<u8>> {
    if theirs == base || theirs == fixed {
        return Some(fixed.to_vec());
    }
    // One character for each byte, so that any encoding comes back as it went in.
    let [base, fixed, theirs] =
        [base, fixed, theirs].map(|bytes| bytes.iter().copied().map(char::from).collect::<String>());
    let merge = TextMerge::from_lines(base.as_str(), fixed.as_str(), theirs.as_str());
    let mut merged = String::new();
    for region in merge.regions() {
        let fixed: Vec<_> = region.ours_range().filter_map(|line| merge.ours_line(line)).collect();
        let theirs: Vec<_> = region.theirs_range().filter_map(|line| merge.theirs_line(line)).collect();
        merged.extend(match region.resolution() {
            MergeResolution::Ours => fixed,
            MergeResolution::Conflict => {
                let base: Vec<_> = region.base_range().filter_map(|line| merge.base_line(line)).collect();
                line_by_line(&base, &fixed, theirs)?
            }
            _ => theirs,
        });
    }
    merged.chars().map(|character| u8::try_from(character).ok()).collect()
}

/// The library takes changes to neighbouring lines for a conflict. This resolves one if the fix only
/// rewrites lines, and each of them is in `theirs` exactly once, or is already rewritten there.
fn line_by_line<'a>(base: &[&str], fixed: &[&'a str], mut theirs: Vec<&'a str>) -> Option<Vec<&'a str>> {
    if base.len() != fixed.len() {
        return None;
    }
    let places = |lines: &[&str], line: &str| (0..lines.len()).filter(|at| lines[*at] == line).collect::<Vec<_>>();
    let mut rewrites = Vec::new();
    for (old, new) in base.iter().zip(fixed).filter(|(old, new)| old != new) {
        match places(&theirs, old)[..] {
            [at] if places(base, old).len() == 1 => rewrites.push((at, *new)),
            [] if theirs.contains(new) && !base.contains(new) => {}
            _ => return None,
        }
    }
    for (at, new) in rewrites {
        theirs[at] = new;
    }
    Some(theirs)
}

/// As an editor on Windows would save it.
pub(super) fn with_crlf(bytes: &[u8]) -> Vec<u8> {
    let mut converted = Vec::with_capacity(bytes.len());
    for byte in bytes {
        if *byte == b'\n' && converted.last() != Some(&b'\r') {
            converted.push(b'\r');
        }
        converted.push(*byte);
    }
    converted
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_edits_to_the_same_line_conflict() {
        let merged = |theirs: &[u8]| three_way(b"a\nold\nc\n", b"a\nnew\nc\n", theirs);
        assert_eq!(merged(b"a\nold\nc\nd\xE9\n").unwrap(), b"a\nnew\nc\nd\xE9\n");
        assert_eq!(merged(b"A\nold\nmore\nc\n").unwrap(), b"A\nnew\nmore\nc\n");
        assert_eq!(merged(b"A\nnew\nmore\nc\n").unwrap(), b"A\nnew\nmore\nc\n");
        assert_eq!(merged(b"a\nold!\nc\n"), None);
        assert_eq!(merged(b"a\nc\n"), None);
    }
}
