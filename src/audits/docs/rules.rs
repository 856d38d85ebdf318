use crate::finding::Rule;

pub static DEAD_PATH: Rule = Rule {
    id: "docs/dead-path",
    summary: "A doc names a file or directory that is not there.",
    explanation: "\
Reads paths and globs in code spans, prose, shell blocks and directory trees, `@path` imports, and the `paths:`, `globs:` and `applyTo:` \
front matter of rule files. An agent that follows a dead path wastes its time, or makes the file anew.

The finding is high when the path once resolved or differs from a real one only by letter case, and for a dead import. It is medium, \
and only in agent docs, when the path never resolved but reads as a claim, such as one that starts in a real directory. A path that the \
doc forbids, calls removed or optional, or that git ignores, is never reported.

Correct the reference or remove it. The safe fix follows git's renames and mends letter case.",
    example: "Login lives in `src/auth/login.ts`.    (after `git mv src/auth/login.ts src/auth/session.ts`)",
    ..Rule::DEFAULTS
};

pub static DEAD_LINK: Rule = Rule {
    id: "docs/dead-link",
    summary: "A link or image points at a file that is not there.",
    explanation: "\
Reads Markdown links, images and link definitions, and `href` and `src` in HTML. A link is relative to its file, or with a leading `/` \
to the repository's root. URLs are not fetched.

In an agent doc every dead link is reported. Elsewhere a link may be a website's route, so it is reported only if it once resolved or \
has the wrong letter case.

The safe fix follows git's renames, mends letter case, and repoints the relative links of a doc that moved.",
    example: "See the [setup guide](docs/setup.md).    (after `git mv docs/setup.md docs/install.md`)",
    ..Rule::DEFAULTS
};

pub static DEAD_ANCHOR: Rule = Rule {
    id: "docs/dead-anchor",
    summary: "A link's `#fragment` names no heading, id or line of its file.",
    explanation: "\
A fragment may be a heading's slug as GitHub makes it, a `{#id}`, an HTML `id` or `name`, or a line such as `#L10`.

In an agent doc every dead fragment is reported; one that differs from a slug only in punctuation is medium. Elsewhere it is reported \
only if it once resolved, since site generators make slugs of their own.

Point the link at the heading's new name. The nearest one is offered as an unsafe fix.",
    example: "See [testing](CONTRIBUTING.md#tests).    (after that heading became \"Running the tests\")",
    ..Rule::DEFAULTS
};

pub static DEAD_COMMAND: Rule = Rule {
    id: "docs/dead-command",
    summary: "A documented command asks for a script, target, recipe or crate that is not there.",
    explanation: "\
Reads npm, pnpm, yarn and bun scripts (with workspaces and `cd`), make targets (with includes and pattern rules), just and Task \
recipes, `cargo -p` and `--bin`, and scripts run by their path, which must exist and be executable. No command is ever run.

The finding is high when the task was once defined. It is medium, and only in agent docs, when no manifest ever defined it.

Correct the command or restore the task. The safe fix follows a task that was renamed with its body unchanged, and sets a missing run bit.",
    example: "Run `npm run test:unit` before you push.    (after package.json renamed it to `test:fast`)",
    ..Rule::DEFAULTS
};

pub static ON_REFERENCES: [&Rule; 4] = [&DEAD_PATH, &DEAD_LINK, &DEAD_ANCHOR, &DEAD_COMMAND];
