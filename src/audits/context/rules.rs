//! The rules of the context audit.

use crate::finding::{Rule, RuleInput, Severity};

pub const ALL: &[&Rule] = &[&OUTDATED_DOCS, &MISSING_SPEC, &MISPLACED_FILE, &UNMAPPED_DIRECTORY, &STACK_VERSION];

pub static OUTDATED_DOCS: Rule = Rule {
    id: "context/outdated-docs",
    severity: Severity::Medium,
    input: RuleInput::Age,
    summary: "A subsystem's code changed in the last 30 days, and its doc did not.",
    explanation: "A subsystem's doc is the spec that the map names for it or, with no such file, the map. Review the \
        doc against the changed files. This is about age, so it never stops a commit.",
    example: "src/billing/ has a commit from last week; specs/billing.md has none since spring",
    ..Rule::DEFAULTS
};

pub static MISSING_SPEC: Rule = Rule {
    id: "context/missing-spec",
    severity: Severity::Medium,
    summary: "The context documents name a spec that does not exist.",
    explanation: "A generated map names a spec for every subsystem before anyone writes it, so this is thin coverage \
        and not a dead path. Write the spec, or stop naming it.",
    example: "| `src/billing/**` | Billing | `specs/billing.md` |    there is no such spec",
    ..Rule::DEFAULTS
};

pub static MISPLACED_FILE: Rule = Rule {
    id: "context/misplaced-file",
    severity: Severity::Medium,
    summary: "A section with a Root or Owner lists a file that exists only outside that directory.",
    explanation: "An agent looks for the file in the subsystem's directory and does not find it. Write its whole path, \
        or list it under the subsystem that holds it.",
    example: "**Owner**: `scripts/` lists `release.sh`    the file is tools/release.sh",
    ..Rule::DEFAULTS
};

pub static UNMAPPED_DIRECTORY: Rule = Rule {
    id: "context/unmapped-directory",
    severity: Severity::Medium,
    summary: "The subsystem map never mentions a top-level directory.",
    explanation: "An agent that finds its way by the map cannot find this code. Add an entry. Hidden, vendored and \
        excluded directories need none.",
    example: "a commit adds worker/; subsystem-map.md does not name it",
    ..Rule::DEFAULTS
};

pub static STACK_VERSION: Rule = Rule {
    id: "context/stack-version",
    severity: Severity::Medium,
    summary: "The constitution's stack table gives a version that no manifest allows.",
    explanation: "An agent writes code for the version that it is told. The finding is medium when the major version \
        differs, and low otherwise. The fix writes the manifest's version, and is unsafe because the \
        manifest may be the mistake.",
    example: "| Framework | React | 18.x |    package.json has ^19.1.0",
    ..Rule::DEFAULTS
};
