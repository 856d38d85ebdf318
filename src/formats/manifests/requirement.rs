//! Version requirements, as docs and the common package managers write them.

use std::ops::Range;

use serde::{Deserialize, Serialize};

use super::BareVersion;

pub type VersionNumber = [u64; 3];

/// A larger number is a year, as in an edition.
pub const HIGHEST_MAJOR: u64 = 999;

const UNBOUNDED: VersionNumber = [u64::MAX; 3];
const OPERATOR: [char; 7] = ['^', '~', '>', '<', '=', '≥', '!'];

/// The versions that some text allows.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub struct Requirement(Vec<Range<VersionNumber>>);

impl Requirement {
    /// `None` for anything else, such as `latest`, a URL or `workspace:*`.
    pub fn parse(text: &str, bare: BareVersion) -> Option<Self> {
        let alternatives = text.split('|').filter(|alternative| !alternative.trim().is_empty());
        let ranges: Vec<_> = alternatives.map(|alternative| range(alternative, bare)).collect::<Option<_>>()?;
        if ranges.is_empty() { None } else { Some(Self(ranges)) }
    }

    pub fn overlaps(&self, other: &Self) -> bool {
        self.0.iter().any(|one| other.0.iter().any(|another| one.start.max(another.start) < one.end.min(another.end)))
    }

    /// Whether it gives only a minimum, as `>=20` does.
    pub fn is_open_ended(&self) -> bool {
        self.0.iter().any(|range| range.end == UNBOUNDED)
    }

    pub fn lowest(&self) -> VersionNumber {
        self.0.iter().map(|range| range.start).min().unwrap_or_default()
    }
}

/// Conditions that must all hold, or `1.2 - 1.5`.
fn range(text: &str, bare: BareVersion) -> Option<Range<VersionNumber>> {
    let span = text.split_once(" - ").or_else(|| text.split_once('–'));
    if let Some((from, to)) = span {
        return Some(
            condition("", from.trim(), BareVersion::Prefix)?.start..condition("", to.trim(), BareVersion::Prefix)?.end,
        );
    }
    let mut allowed = None::<Range<VersionNumber>>;
    let mut rest = text.trim();
    while !rest.is_empty() {
        let operand = rest.trim_start_matches(OPERATOR);
        let operator = &rest[..rest.len() - operand.len()];
        let (number, after) = operand.trim_start().split_once([' ', ',']).unwrap_or((operand.trim_start(), ""));
        let next = condition(operator, number, bare)?;
        allowed = Some(allowed.map_or(next.clone(), |so_far| so_far.start.max(next.start)..so_far.end.min(next.end)));
        rest = after.trim_start_matches([' ', ',']);
    }
    allowed.filter(|range| !range.is_empty())
}

fn condition(operator: &str, number: &str, bare: BareVersion) -> Option<Range<VersionNumber>> {
    let (lowest, given) = numbers(number)?;
    let above = |place: usize| {
        std::array::from_fn(|at| if at > place { 0 } else { lowest[at].saturating_add(u64::from(at == place)) })
    };
    let first_nonzero = lowest.iter().position(|part| *part > 0).unwrap_or(given).min(given - 1);
    Some(match (operator, bare) {
        ("", _) if number.ends_with('+') => lowest..UNBOUNDED,
        (">=" | ">" | "≥", _) | ("", BareVersion::Minimum) => lowest..UNBOUNDED,
        ("^", _) | ("", BareVersion::Compatible) => lowest..above(first_nonzero),
        // npm stops `~1.2` at 1.3 and Composer at 2; the wider reading raises no false alarm.
        ("~" | "~=" | "~>", _) => lowest..above(given.saturating_sub(2)),
        ("" | "=" | "==" | "===", _) => lowest..above(given - 1),
        ("<", _) => [0; 3]..lowest,
        ("<=", _) => [0; 3]..above(given - 1),
        ("!=", _) => [0; 3]..UNBOUNDED,
        _ => return None,
    })
}

/// The leading numbers of `v1.2.x` or `1.2.3-rc.1`, and how many there are.
fn numbers(text: &str) -> Option<(VersionNumber, usize)> {
    let (mut version, mut given) = ([0; 3], 0);
    for (place, part) in version.iter_mut().zip(leading_number(text.trim_start_matches(['v', 'V'])).split('.')) {
        *place = part.parse().ok()?;
        given += 1;
    }
    Some((version, given))
}

/// The `1.2` of `1.2.x`.
pub fn leading_number(text: &str) -> &str {
    let end = text.find(|next: char| !next.is_ascii_digit() && next != '.').unwrap_or(text.len());
    text[..end].trim_end_matches('.')
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_claim_agrees_when_some_version_fits_both() {
        let cases = [
            ("5.x", "^5.9.3", BareVersion::Prefix, true),
            ("5.9", "^5.3", BareVersion::Prefix, true),
            ("5.3", "^5.9.3", BareVersion::Prefix, false),
            ("v18", "19.0.0-rc.1", BareVersion::Prefix, false),
            ("18+", "^19", BareVersion::Prefix, true),
            ("22", ">= 18", BareVersion::Prefix, true),
            ("19", "^18 || ^20", BareVersion::Prefix, false),
            ("3.13", ">=3.9, <3.13, !=3.10.1", BareVersion::Prefix, false),
            ("2.9", "~=2.4", BareVersion::Prefix, true),
            ("2.9", "~> 2.4.1", BareVersion::Prefix, false),
            ("3.9–3.12", "3.12.*", BareVersion::Prefix, true),
            ("1.40", "1.2", BareVersion::Compatible, true),
            ("0.8", "0.7", BareVersion::Compatible, false),
            ("1.23", "1.22.0", BareVersion::Minimum, true),
            ("1.21", "1.22.0", BareVersion::Minimum, false),
        ];
        for (claim, declared, bare, expected) in cases {
            let agrees = Requirement::parse(claim, BareVersion::Prefix)
                .unwrap()
                .overlaps(&Requirement::parse(declared, bare).unwrap());
            assert_eq!(agrees, expected, "{claim} against {declared}");
        }
        for text in ["", "*", "latest", "workspace:^1", "lts/iron", "github:a/b", ">="] {
            assert_eq!(Requirement::parse(text, BareVersion::Prefix), None, "{text}");
        }
    }

    proptest! {
        #![proptest_config(crate::base::property::repeatable())]

        #[test]
        fn any_text_is_read_or_refused(text in r"([0-9]{1,21}|[.^~<>=≥!,|+vx –-]){0,12}") {
            if let Some(requirement) = Requirement::parse(&text, BareVersion::Compatible) {
                prop_assert!(requirement.0.iter().all(|range| range.start >= requirement.lowest()));
            }
        }
    }
}
