//! Dimension 6: Kiloforge's own configuration.

use super::note_if;
use crate::audits::tracks::model::TracksModel;
use crate::audits::tracks::model::settings::{DEFAULT_PRIMARY_BRANCH, FILE, KiloforgeConfig, PRIMARY_BRANCH};
use crate::finding::{Finding, Location, Outcome, Rule, Severity};

pub static MISSING_CONFIG: Rule = Rule {
    id: "tracks/missing-config",
    number: Some("6.1"),
    severity: Severity::Medium,
    summary: "The state directory has no `config.yaml`.",
    explanation: "Kiloforge's commands stop without it. The audit goes on with the default primary branch, `main`. \
        `/kf-setup` writes the file.",
    example: ".agent/kf/tracks/    (and no .agent/kf/config.yaml)",
    ..Rule::DEFAULTS
};

pub static MISSING_SETTING: Rule = Rule {
    id: "tracks/missing-setting",
    number: Some("6.3"),
    severity: Severity::Medium,
    summary: "`config.yaml` does not set `primary_branch` or `project_name`.",
    explanation: "Without `primary_branch`, tracks are merged into `main`, whatever the project uses. The installer \
        leaves `project_name` empty and nothing needs it, so that is a note.",
    example: "project_name: ''\nmax_workers: 4",
    ..Rule::DEFAULTS
};

pub fn check(model: &TracksModel, outcome: &mut Outcome) {
    match &model.settings {
        KiloforgeConfig::Absent => {
            let path = model.path(FILE);
            let finding =
                Finding::new(&MISSING_CONFIG, model.project_location(), FILE, format!("there is no `{path}`"));
            let help = format!("run `/kf-setup`, or create it with `{PRIMARY_BRANCH}: {DEFAULT_PRIMARY_BRANCH}`");
            outcome.report(finding.with_help(help).caused_by(path));
        }
        KiloforgeConfig::Unreadable => outcome.skip(&MISSING_SETTING, format!("`{FILE}` could not be read")),
        KiloforgeConfig::Read(fields) => {
            for name in [PRIMARY_BRANCH, "project_name"].into_iter().filter(|name| fields.text(name).is_none()) {
                let location = fields.key_location(name).unwrap_or_else(|| Location::file(&fields.file.path));
                let finding = Finding::new(&MISSING_SETTING, location, name, format!("`{FILE}` does not set `{name}`"));
                outcome.report(note_if(name != PRIMARY_BRANCH, finding.with_help(format!("give `{name}` a value"))));
            }
        }
    }
}
