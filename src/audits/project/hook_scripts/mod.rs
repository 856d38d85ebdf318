//! The scripts that Claude Code's settings and plugins run as hooks.

mod calls;

use std::collections::BTreeSet;

use anyhow::Result;

use self::calls::ScriptCall;
use super::inspection::{Inspection, SYNTAX};
use super::part::Part;
use crate::audits::kit::Presence;
use crate::audits::kit::lookup::subdirectories;
use crate::audits::kit::read::SourceFile;
use crate::base::repo_path;
use crate::base::repo_path::child;
use crate::finding::{Edit, Finding, Fix, Rule, Safety};
use crate::formats::shell::KnownDirectories;
use crate::formats::yaml::Node;
use crate::formats::{Span, json};
use crate::snapshot::{EntryKind, Located, Snapshot};

const SETTINGS: &str = ".claude/settings.json";
const PLUGIN_HOOKS: &str = "hooks/hooks.json";
const PLUGIN_METADATA: &str = ".claude-plugin";
const MARKETPLACE: &str = ".claude-plugin/marketplace.json";

static MISSING: Rule = Rule {
    id: "project/missing-hook-script",
    summary: "An agent hook runs a script that does not exist.",
    explanation: "The hook in `.claude/settings.json` or a plugin's `hooks/hooks.json` fails each time, and whatever it \
        guarded goes unguarded. Restore the script or correct the command. If this change renamed the script, the fix \
        follows it.",
    example: "\"command\": \"$CLAUDE_PROJECT_DIR/hooks/lint.sh\", after `git rm hooks/lint.sh`",
    ..Rule::DEFAULTS
};

static NOT_EXECUTABLE: Rule = Rule {
    id: "project/hook-not-executable",
    summary: "An agent hook runs a script that is not executable.",
    explanation: "Git records the script without its executable bit, so the hook fails in every fresh clone. The fix \
        sets the bit. A script that is handed to an interpreter needs none.",
    example: "\"command\": \"./hooks/lint.sh\", with the mode 100644",
    ..Rule::DEFAULTS
};

pub(super) static PART: Part = Part {
    rules: &[&MISSING, &NOT_EXECUTABLE, &SYNTAX],
    presence: |snapshot, _| {
        let settings = snapshot.file_at(SETTINGS);
        match settings.or_else(|| plugins(snapshot).first().map(|plugin| child(plugin, PLUGIN_HOOKS))) {
            Some(path) => Presence::On(format!("`{path}` exists")),
            None => Presence::Off(format!("there is no `{SETTINGS}`, and no plugin with hooks")),
        }
    },
    is_affected_by: |watch| {
        let touches_hooks = |plugin: &String| watch.touches(&child(plugin, PLUGIN_HOOKS));
        watch.changes_paths
            || [SETTINGS, MARKETPLACE].iter().any(|path| watch.touches(path))
            || plugins(watch.cx.snapshot).iter().any(touches_hooks)
    },
    check,
};

/// The plugins that have hooks: at the root, one level down, in `plugins/` or listed in the marketplace.
fn plugins(snapshot: &Snapshot) -> BTreeSet<String> {
    let mut candidates = vec![String::new()];
    for directory in ["", "plugins"] {
        candidates.extend(subdirectories(snapshot, directory).map(|name| child(directory, name)));
    }
    if let Some(marketplace) = snapshot.text(MARKETPLACE).ok().and_then(|text| json::parse(text.as_str()).ok()) {
        let listed = marketplace.get("plugins").map_or(&[][..], Node::items);
        candidates.extend(listed.iter().filter_map(|plugin| repo_path::join("", plugin.get("source")?.as_str()?)));
    }
    candidates.into_iter().filter(|plugin| snapshot.entry(&child(plugin, PLUGIN_HOOKS)).is_some()).collect()
}

fn check(inspection: &mut Inspection) -> Result<()> {
    if let Some(source) = inspection.read(SETTINGS, PART.rules) {
        check_file(inspection, &source, KnownDirectories { project: Some(""), plugin: None });
    }
    for plugin in plugins(inspection.snapshot) {
        let Some(source) = inspection.read(&child(&plugin, PLUGIN_HOOKS), PART.rules) else { continue };
        let is_declared = inspection.snapshot.contains(&child(&plugin, PLUGIN_METADATA));
        if is_declared || source.text.as_str().contains("\"command\"") {
            // A plugin's hooks run in its user's project, which is known only if that is this repository.
            let project = if plugin.is_empty() { Some("") } else { None };
            check_file(inspection, &source, KnownDirectories { project, plugin: Some(&plugin) });
        }
    }
    Ok(())
}

fn check_file(inspection: &mut Inspection, source: &SourceFile, directories: KnownDirectories) {
    if source.text.as_str().trim().is_empty() {
        return;
    }
    let Some(root) = inspection.parse(source, json::parse, PART.rules) else { return };
    let mut nodes = vec![&root];
    while let Some(node) = nodes.pop() {
        let text_of = |key| node.get(key).and_then(Node::as_str);
        let (Some("command"), Some(command)) = (text_of("type"), text_of("command")) else {
            nodes.extend(node.items().iter().chain(node.pairs().iter().map(|(_, value)| value)));
            continue;
        };
        let calls = match node.get("args").map(Node::items).filter(|arguments| !arguments.is_empty()) {
            Some(arguments) => {
                let words = [command].into_iter().chain(arguments.iter().filter_map(Node::as_str));
                calls::in_arguments(&words.collect::<Vec<_>>(), directories)
            }
            None => calls::in_shell_line(command, directories),
        };
        let needs_bit = text_of("shell") != Some("powershell");
        for call in calls {
            check_call(
                inspection,
                source,
                node,
                &ScriptCall { needs_run_bit: call.needs_run_bit && needs_bit, ..call },
            );
        }
    }
}

fn check_call(inspection: &mut Inspection, source: &SourceFile, hook: &Node, call: &ScriptCall) {
    let rules = [&MISSING, &NOT_EXECUTABLE];
    let Some(path) = call.path() else {
        let reason = format!("`{}` in `{}` depends on where the hook runs", call.written, source.path);
        return inspection.skip(&rules, &reason);
    };
    let values = ["command", "args"].into_iter().filter_map(|key| hook.get(key));
    let written = values.clone().find_map(|value| source.find(&value.span, &call.word.relative));
    let location = source.at(written.clone().or(values.map(|value| value.span.clone()).next()).unwrap_or_default());
    let snapshot = inspection.snapshot;
    match snapshot.locate(&path) {
        Located::File(real)
            if call.needs_run_bit && snapshot.entry(&real).is_some_and(|entry| entry.kind == EntryKind::File) =>
        {
            let message = format!("the hook runs `{path}`, which is not executable");
            let edit = Edit::SetExecutable { path: real.clone() };
            let fix = Fix::edits(Safety::Safe, format!("make `{real}` executable"), vec![edit]);
            inspection
                .report(Finding::new(&NOT_EXECUTABLE, location, &call.written, message).with_fix(fix).caused_by(real));
        }
        // Node finds a module without its extension.
        Located::Missing if !call.needs_run_bit && snapshot.contains(&format!("{path}.js")) => {}
        Located::Missing => {
            if !inspection.is_missing(&path, &MISSING) {
                return;
            }
            let finding = |message: String| Finding::new(&MISSING, location, &call.written, message).caused_by(&path);
            inspection.report(match inspection.renamed_to(&path) {
                Some(new_path) => finding(format!("the hook runs `{path}`, which was renamed to `{new_path}`"))
                    .with_fix(written.and_then(|span| follow_rename(source, hook, span, call, new_path))),
                None => finding(format!("the hook runs `{path}`, which does not exist")),
            });
        }
        Located::File(_) | Located::Directory(_) | Located::Elsewhere => {}
    }
}

/// `written` is where the hook names the script. If it does so twice, there is no telling which is meant.
fn follow_rename(source: &SourceFile, hook: &Node, written: Span, call: &ScriptCall, new_path: &str) -> Option<Fix> {
    let text = source.text.as_str();
    if text[hook.span.clone()].matches(&text[written.clone()]).count() != 1 {
        return None;
    }
    let summary = format!("point it at `{new_path}`");
    Some(Fix::replace(Safety::Safe, summary, &source.path, written, call.relative_for(new_path)?))
}
