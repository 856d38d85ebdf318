//! An edited claim must lead to what its fix named.

use super::{command, shell};
use crate::support::TestRepo;

const STALE: &str = "# Guide\n\nIt starts in `app/boot.ts`. See [app/old.ts](app/old.ts#L1).\n\n## `web/`\n\nIt reads `app/config.ts`.\n";
const CAUSE: &str = "the new text would refer to `web/lib/config.ts`, and not to `lib/config.ts`";

/// Under the heading `web/`, the new name of one of the three files is read as that of a namesake.
fn moved_behind_a_namesake() -> TestRepo {
    let repo = TestRepo::with(&[
        ("AGENTS.md", STALE),
        ("web/lib/config.ts", "export const web = 1;\n"),
        ("app/boot.ts", "export const boot = 1;\n"),
        ("app/old.ts", "export const old = 1;\n"),
        ("app/config.ts", "export const root = 1;\n"),
    ]);
    repo.rename("app/boot.ts", "app/start-the-server.ts").rename("app/old.ts", "app/a.ts");
    repo.rename("app/config.ts", "lib/config.ts");
    repo
}

fn with_the_others_mended() -> String {
    STALE.replace("app/boot.ts", "app/start-the-server.ts").replace("app/old.ts", "app/a.ts")
}

#[test]
fn a_fix_that_leads_elsewhere_is_reverted_and_the_others_are_kept() {
    let staged = ["fix", "--staged", "--unsafe", "--allow-existing"];
    for flags in [&["fix", "--allow-existing"][..], &staged, &["audit", "context", "--fix"]] {
        let repo = moved_behind_a_namesake();
        repo.trueup(flags).exits(1).says("reverted").says(CAUSE);
        assert_eq!(repo.read("AGENTS.md"), with_the_others_mended());
    }
}

#[test]
fn the_hook_does_not_commit_it() {
    let repo = moved_behind_a_namesake();
    repo.write("trueup.toml", "[hooks]\nfix = true\n").stage_all().trueup(&["install"]).exits(0);
    repo.try_git(&["commit", "-m", "move"]).exits(1).says(CAUSE);
    assert_eq!(repo.read("AGENTS.md"), STALE);
}

#[test]
fn a_self_audit_does_not_commit_it() {
    let repo = moved_behind_a_namesake();
    repo.commit("move").trueup(&["self-audit", "--allow-existing"]);
    let versions = repo.git(&["log", "--all", "-p", "--format=", "--", "AGENTS.md"]);
    assert!(versions.contains("start-the-server") && !versions.contains("`lib/config.ts`"), "{versions}");
}

#[test]
fn an_edit_is_found_again_after_a_formatter_has_moved_it() {
    let repo = moved_behind_a_namesake();
    let add_a_title = "{ printf '# Tidy\\n\\n'; cat AGENTS.md; } > tidy && mv tidy AGENTS.md";
    let fix = format!("fix = {}\nfiles = [\"*.md\"]", shell(add_a_title));
    repo.write("trueup.toml", command("tidy", "grep -q Tidy AGENTS.md", &fix));
    repo.trueup(&["fix", "--trust", "--allow-existing"]).exits(1).says(CAUSE);
    assert_eq!(repo.read("AGENTS.md"), format!("# Tidy\n\n{}", with_the_others_mended()));
}
