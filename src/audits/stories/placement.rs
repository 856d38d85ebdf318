//! Rules about where a story's directories lie.

use super::layout::{Epic, Story, Unstaged};
use crate::audits::kit::{FindingRef, Moves};
use crate::base::repo_path;
use crate::finding::{Finding, Location, Rule, Severity};

pub static DUPLICATE: Rule = Rule {
    id: "stories/duplicate",
    summary: "A story has a directory in more than one stage.",
    explanation: "A story's stage is the directory that holds it, so a story that was copied instead of moved is in two \
        stages at once, and an agent may pick up work that is already done. The copy that is furthest along is \
        canonical and the others are stale. There is no fix, because a stale copy may hold files that the canonical one \
        lacks: merge those into it, then delete the stale copy.",
    example: "plans/future/platform/backlog/CART-12/CART-12.md\nplans/future/platform/in-progress/CART-12/CART-12.md",
    ..Rule::DEFAULTS
};

pub static UNSTAGED: Rule = Rule {
    id: "stories/unstaged",
    severity: Severity::Note,
    summary: "A story's directory is in no stage.",
    explanation: "The directory has no rank and stands for no state, so it is never compared with other copies or with \
        the knowledge base. Move it into a stage, or name its parent in `[stories.aliases]`.",
    example: "plans/future/platform/checkout/CART-12/CART-12.md",
    ..Rule::DEFAULTS
};

pub fn duplicate(story: &Story, epic: &Epic) -> Option<Finding> {
    if story.stale.is_empty() {
        return None;
    }
    let (id, canonical) = (&story.id, epic.shorten(&story.canonical.path));
    let stale: Vec<_> = story.stale.iter().map(|copy| format!("`{}`", epic.shorten(&copy.path))).collect();
    let position = if story.is_tied() { "ties for furthest along" } else { "is furthest along" };
    let verb = if stale.len() == 1 { "is" } else { "are" };
    let message =
        format!("{id} has {} copies: `{canonical}` {position}, and {} {verb} stale", stale.len() + 1, stale.join(", "));
    let finding = Finding::new(&DUPLICATE, Location::file(&story.main_file), id, message)
        .with_help(format!("keep one: move what is still needed into `{canonical}`, and delete the rest"));
    Some(finding.caused_by_all(story.stale.iter().chain([&story.canonical]).map(|copy| &copy.path)))
}

/// A story that has gained no copy is the same duplicate as before, whichever file stands for it now.
/// One that has gained a copy is a new finding, even at the same file.
pub fn moves(before: &Epic, after: &Epic) -> Moves {
    let moved = |story: &Story| {
        let earlier = &before.stories[before.stories.binary_search_by(|other| other.id.cmp(&story.id)).ok()?];
        if story.stale.is_empty() {
            return None;
        }
        let key = |of: &Story| FindingRef { rule: DUPLICATE.id, path: of.main_file.clone(), subject: of.id.clone() };
        let has_gained_a_copy = story.stale.len() > earlier.stale.len();
        Some((key(story), if has_gained_a_copy { None } else { Some(key(earlier)) }))
    };
    after.stories.iter().filter_map(moved).collect()
}

pub fn unstaged(story: &Unstaged) -> Finding {
    let parent = repo_path::file_name(repo_path::parent(&story.path));
    let message = format!("{} is unstaged: `{parent}` is not a stage, so its state was not checked", story.id);
    Finding::new(&UNSTAGED, Location::file(&story.main_file), &story.id, message)
        .with_help("move it into a stage, or name its parent in `[stories.aliases]`")
}
