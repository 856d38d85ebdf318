use crate::finding::{Rule, Severity};

pub static DEAD_NAME: Rule = Rule {
    id: "docs/dead-name",
    summary: "A doc cites a name, or imports one, that the source no longer has.",
    explanation: "The source defined, read or registered the name while the doc cited it, and now holds it nowhere \
        outside comments and tests. The name joins several words, and may be a class, a function, a constant, an \
        environment variable or a key of the settings, in any language. In a fence, an import of one of the \
        repository's own packages must also resolve: the module, and each name.\n\n\
        It is high for a definition, an environment variable or an import, in agent docs, READMEs and docs for \
        contributors. In a skill, a command or the README at the root, that lasts for 20 commits. \
        Otherwise an import is `medium`, and a name is `low`.\n\n\
        Update the doc, or say there that the name was removed. Where another name took its place, \
        `trueup fix --unsafe` renames every mention in the doc.",
    example: "AGENTS.md says \"Orders sync in `SyncOrdersJob`\", and a commit renames the Ruby class to `PullOrdersJob`.",
    ..Rule::DEFAULTS
};

pub static DEAD_FLAG: Rule = Rule {
    id: "docs/dead-flag",
    summary: "A doc runs one of the repository's programs with a subcommand or a flag that is no longer registered.",
    explanation: "The source registered it while the doc showed it, in a form of clap, cobra, argparse, click, typer, \
        commander, yargs or Swift's ArgumentParser, and no code that reads a command line has it now.\n\n\
        It is high after the program's name, in agent docs, READMEs and docs for contributors. In a skill, a command \
        or the README at the root, that lasts for 20 commits. Otherwise it is `low`, as it is for \
        a flag that stands alone and for one that had gone before the doc showed it.\n\n\
        Update the doc. Where another name took its place, `trueup fix --unsafe` writes that.",
    example: "A README shows `kiln fire --slow-cool`, and a commit renames the flag to `--anneal`.",
    ..Rule::DEFAULTS
};

pub static STALE_DEFAULT: Rule = Rule {
    id: "docs/stale-default",
    severity: Severity::Low,
    summary: "A doc gives a default that is not the one in the source.",
    explanation: "The doc states a default beside a key, a variable or a flag, in a sentence or in a table's \
        \"Default\" column. The source gives that name one literal value, which is another. Either the two once agreed, \
        or the source plainly marks its value as the default, as `getenv(\"PORT\", 80)` does. A name \
        with several values, or with a computed one, is left alone.\n\n\
        Update the doc. `trueup fix --unsafe` writes the source's value.",
    example: "A README says \"`IDLE_TIMEOUT` (default: `180`)\", and a commit changes the constant to 600.",
    ..Rule::DEFAULTS
};
