//! Checking that each edited claim refers to what its fix named. That its finding went away proves
//! little, since a claim that cannot be judged gives no finding either.

use std::collections::BTreeMap;

use super::candidates::CandidateId;
use super::edits::TextShift;
use crate::engine::Run;
use crate::finding::{Edit, Fix, Remedy, ResolvedClaim};
use crate::formats::{Span, overlap};
use crate::snapshot::Snapshot;

/// The claims that a trial has edited, by doc, at the places that they have now.
#[derive(Default)]
pub(super) struct EditedClaims(BTreeMap<String, Vec<EditedClaim>>);

struct EditedClaim {
    id: CandidateId,
    referent: String,
    /// All that the fix wrote. The claim is at one of these; another may be the text of its link.
    places: Vec<Span>,
}

/// A fix whose claim does not refer to what it named.
pub(super) struct MisleadingFix {
    pub id: CandidateId,
    pub cause: String,
}

impl EditedClaims {
    /// For a fix that is about to be applied. [`Self::follow_edits`] must then be given its edits.
    pub fn add(&mut self, id: CandidateId, fix: &Fix) {
        let (Some(referent), Remedy::Edits(edits)) = (&fix.referent, &fix.remedy) else { return };
        let mut places_by_doc = BTreeMap::<&String, Vec<Span>>::new();
        for edit in edits {
            if let Edit::Replace { path, span, .. } = edit {
                places_by_doc.entry(path).or_default().push(span.clone());
            }
        }
        for (path, places) in places_by_doc {
            self.0.entry(path.clone()).or_default().push(EditedClaim { id, referent: referent.clone(), places });
        }
    }

    /// `shifts_in` gives all the replacements that one pass makes in a file, in order.
    pub fn follow_edits(&mut self, shifts_in: impl Fn(&str) -> Vec<TextShift>) {
        for (path, claims) in &mut self.0 {
            let shifts = shifts_in(path);
            for place in claims.iter_mut().flat_map(|claim| &mut claim.places) {
                *place = after_shifts(place, &shifts);
            }
        }
    }

    /// A command does not say what it changed, so each place is found again by its text.
    pub fn follow_rewrite(&mut self, before: &Snapshot, after: &Snapshot) {
        self.0.retain(|path, _| after.contains(path));
        for (path, claims) in &mut self.0 {
            let (Ok(old), Ok(new)) = (before.text(path), after.text(path)) else { continue };
            if old.as_str() == new.as_str() {
                continue;
            }
            for claim in claims {
                claim.places =
                    claim.places.iter().flat_map(|place| after_rewrite(place, old.as_str(), new.as_str())).collect();
            }
        }
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// `run` is over the snapshot that has all the edits.
    pub fn misleading_fixes(&self, run: &Run) -> Vec<MisleadingFix> {
        let places_of = |claims: &[EditedClaim]| claims.iter().flat_map(|claim| claim.places.clone()).collect();
        let places = self.0.iter().map(|(path, claims)| (path.as_str(), places_of(claims))).collect();
        let resolved = run.resolve_claims_at(&places);
        let mut misleading = Vec::new();
        for (path, claims) in &self.0 {
            let in_doc = resolved.get(path).map(Vec::as_slice).unwrap_or_default();
            for claim in claims {
                misleading.extend(claim.objection(in_doc).map(|cause| MisleadingFix { id: claim.id, cause }));
            }
        }
        misleading
    }
}

impl EditedClaim {
    fn objection(&self, in_doc: &[ResolvedClaim]) -> Option<String> {
        let here = in_doc.iter().filter(|claim| self.places.iter().any(|place| overlap(place, &claim.span)));
        // A link with a fragment is two claims, and its fix speaks for one of them.
        let referents: Vec<_> = here.filter_map(|claim| claim.referent.as_ref()).collect();
        let wanted = &self.referent;
        if referents.contains(&wanted) {
            return None;
        }
        Some(match referents.first() {
            Some(other) => format!("the new text would refer to {other}, and not to {wanted}"),
            None => format!("the new text would not be read as a reference to {wanted}"),
        })
    }
}

/// A place takes in each replacement that overlaps it.
fn after_shifts(place: &Span, shifts: &[TextShift]) -> Span {
    let (mut start, mut end) = (place.start, place.end);
    for TextShift { span, new_length } in shifts.iter().rev() {
        if span == place || overlap(span, place) {
            (start, end) = (start.min(span.start), end.max(span.end) - span.len() + new_length);
        } else if span.end <= place.start {
            (start, end) = (start - span.len() + new_length, end - span.len() + new_length);
        }
    }
    start..end
}

/// A formatter keeps the occurrences of a text in their order. If their number has changed, it may be any of them.
fn after_rewrite(place: &Span, old: &str, new: &str) -> Vec<Span> {
    let Some(text) = old.get(place.clone()) else { return Vec::new() };
    let occurrences = |source: &str| -> Vec<Span> {
        source.match_indices(text).map(|(start, found)| start..start + found.len()).collect()
    };
    let (before, after) = (occurrences(old), occurrences(new));
    match before.iter().position(|occurrence| occurrence == place) {
        Some(index) if before.len() == after.len() => vec![after[index].clone()],
        Some(_) | None => after,
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::engine::Options;
    use crate::engine::in_memory::with_run_in_memory;
    use crate::finding::Safety;
    use crate::repair::edits::EditBatch;
    use crate::snapshot::memory::MemoryRepo;

    /// Makes each replacement `(old, new, referent)` in a pass of its own, and gives the objections.
    fn objections(doc: &str, replacements: &[(&str, &str, &str)]) -> Vec<(CandidateId, String)> {
        let mut repo = MemoryRepo::default();
        repo.write("docs/AGENTS.md", doc).write("docs/b.md", "# Near\n").write("b.md", "# Far\n").commit();
        let (mut snapshot, mut claims) = (repo.staged(), EditedClaims::default());
        for (id, (old, new, referent)) in replacements.iter().enumerate() {
            let start = snapshot.text("docs/AGENTS.md").unwrap().as_str().find(old).unwrap();
            let fix = Fix::replace(Safety::Safe, "", "docs/AGENTS.md", start..start + old.len(), *new);
            let fix = fix.leading_to(referent);
            let Remedy::Edits(edits) = &fix.remedy else { unreachable!() };
            let mut batch = EditBatch::new(&snapshot);
            assert!(batch.try_add(edits).unwrap());
            claims.add(id, &fix);
            claims.follow_edits(|path| batch.shifts_in(path));
            snapshot = snapshot.overlaid(&batch.finish().unwrap());
        }
        let misleading = with_run_in_memory(&snapshot, &[], &Options::default(), |run| claims.misleading_fixes(run));
        misleading.unwrap().into_iter().map(|fix| (fix.id, fix.cause)).collect()
    }

    #[test]
    fn a_right_claim_nearby_does_not_vouch_for_a_wrong_one() {
        let doc = "[one](a-very-long-old-name.md) [two](x.md) [three](y.md)\n";
        let replacements = [
            ("y.md", "../b.md", "`b.md`"),
            ("x.md", "b.md", "`b.md`"),
            ("a-very-long-old-name.md", "../b.md", "`b.md`"),
        ];
        let cause = "the new text would refer to `docs/b.md`, and not to `b.md`".to_owned();
        assert_eq!(objections(doc, &replacements), [(1, cause)]);
    }

    #[test]
    fn a_link_and_its_fragment_are_checked_apart() {
        let replacements = [("old", "far", "`#far` in `b.md`"), ("x.md", "../b.md", "`b.md`")];
        assert_eq!(objections("[one](x.md#old)\n", &replacements), []);
        assert_eq!(objections("[one](x.md#old)\n", &replacements[1..]), []);
    }

    #[test]
    fn text_that_is_no_claim_any_more_fails() {
        let cause = "the new text would not be read as a reference to `b.md`".to_owned();
        assert_eq!(objections("[one](x.md)\n", &[("x.md", "www.b.md", "`b.md`")]), [(0, cause)]);
    }

    #[test]
    fn a_later_edit_of_the_same_text_does_not_excuse_the_first() {
        let replacements = [("x.md", "../b.md", "`b.md`"), ("../b.md", "b.md", "`docs/b.md`")];
        assert_eq!(objections("[one](x.md)\n", &replacements).iter().map(|(id, _)| *id).collect::<Vec<_>>(), [0]);
    }

    #[test]
    fn a_place_is_found_again_after_a_formatter() {
        assert_eq!(after_rewrite(&(7..11), "b.md   b.md", "- b.md\n- b.md"), vec![Span { start: 9, end: 13 }]);
        assert_eq!(after_rewrite(&(0..4), "b.md", "b.md b.md"), [0..4, 5..9]);
        assert!(after_rewrite(&(0..4), "b.md", "gone").is_empty());
    }
}
