//! The scripts that agents' settings, plugins, skills and subagents start, as hooks or as MCP servers.

mod calls;
mod launches;
mod places;

use std::collections::BTreeSet;

use anyhow::Result;

use self::calls::ScriptCall;
use self::launches::Launch;
pub(super) use self::places::SETTINGS;
use self::places::{MARKETPLACE, PLUGIN_HOOKS, PLUGIN_MANIFESTS, PLUGIN_METADATA, PLUGIN_SERVERS};
use super::inspection::{Inspection, SYNTAX};
use super::part::Part;
use crate::audits::kit::read::SourceFile;
use crate::audits::kit::watch::Watch;
use crate::audits::kit::{Presence, hosts};
use crate::base::repo_path;
use crate::base::repo_path::child;
use crate::finding::{Edit, Finding, Fix, Rule, Safety};
use crate::formats::shell::KnownDirectories;
use crate::formats::yaml::Node;
use crate::formats::{Span, json, markdown, toml, yaml};
use crate::snapshot::{EntryKind, Located, Snapshot};

static MISSING: Rule = Rule {
    id: "project/missing-hook-script",
    summary: "An agent's hook or MCP server runs a script that does not exist.",
    explanation: "The hook or server, in an agent's settings, in `.mcp.json`, in a plugin, or in the front matter of a \
        skill or an agent, fails each time, and whatever it guarded goes unguarded. Restore the script or correct the command. If this change \
        renamed the script, the fix follows it.",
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
    presence: |snapshot, _| match a_file_for_hooks(snapshot) {
        Some(path) => Presence::On(format!("`{path}` exists")),
        None => Presence::Off(format!("there is no `{SETTINGS}`, no other agent's settings, and no plugin with hooks")),
    },
    is_affected_by,
    check,
};

const SCRIPT_RULES: &[&Rule] = &[&MISSING, &NOT_EXECUTABLE];

fn a_file_for_hooks(snapshot: &Snapshot) -> Option<String> {
    let in_plugins = || places::plugins(snapshot).iter().find_map(|plugin| places::plugin_file(snapshot, plugin));
    let settings = places::settings_files(snapshot).into_iter().next();
    settings.or_else(in_plugins).or_else(|| places::own_docs(snapshot).into_iter().next())
}

fn is_affected_by(watch: &Watch) -> bool {
    if watch.changes_paths || hosts::settings().chain([MARKETPLACE]).any(|path| watch.touches(path)) {
        return true;
    }
    let snapshot = watch.cx.snapshot;
    let edits_a_doc = watch.change.files().iter().any(|file| markdown::is_markdown(&file.path));
    let touches_any = |files: BTreeSet<String>| files.iter().any(|file| watch.touches(file));
    let touches_plugin = |plugin: &String| {
        PLUGIN_MANIFESTS.iter().chain(&[PLUGIN_HOOKS, PLUGIN_SERVERS]).any(|file| watch.touches(&child(plugin, file)))
            || (edits_json_in(watch, plugin) && touches_any(places::listed_files(snapshot, plugin)))
            || (edits_a_doc && touches_any(places::skills_and_commands(snapshot, plugin)))
    };
    (edits_a_doc && touches_any(places::own_docs(snapshot))) || places::plugins(snapshot).iter().any(touches_plugin)
}

/// It spares most commits the reading of every plugin's manifest.
fn edits_json_in(watch: &Watch, plugin: &str) -> bool {
    watch.change.files_below(plugin).iter().any(|file| repo_path::extension(&file.path) == Some("json"))
}

fn check(inspection: &mut Inspection) -> Result<()> {
    let in_the_project = KnownDirectories { project: Some(""), plugin: None };
    let plugins = places::plugins(inspection.snapshot);
    for file in places::settings_files(inspection.snapshot) {
        if file != PLUGIN_SERVERS || !plugins.contains("") {
            check_settings(inspection, &file, in_the_project);
        }
    }
    let own_docs = places::own_docs(inspection.snapshot);
    for doc in &own_docs {
        check_front_matter(inspection, doc, in_the_project);
    }
    for plugin in plugins {
        check_plugin(inspection, &plugin);
        for doc in places::skills_and_commands(inspection.snapshot, &plugin).difference(&own_docs) {
            check_front_matter(inspection, doc, KnownDirectories { project: None, plugin: Some(&plugin) });
        }
    }
    Ok(())
}

fn check_plugin(inspection: &mut Inspection, plugin: &str) {
    // A plugin's hooks run in its user's project, which is known only if that is this repository.
    let project = if plugin.is_empty() { Some("") } else { None };
    let directories = KnownDirectories { project, plugin: Some(plugin) };
    let is_declared = inspection.snapshot.contains(&child(plugin, PLUGIN_METADATA));
    let mut files = places::listed_files(inspection.snapshot, plugin);
    files.extend([PLUGIN_HOOKS, PLUGIN_SERVERS].map(|file| child(plugin, file)));
    for file in files {
        if let Some(source) = inspection.read(&file, PART.rules)
            && (is_declared || source.text.as_str().contains("\"command\""))
        {
            check_json(inspection, &source, directories);
        }
    }
    for manifest in PLUGIN_MANIFESTS {
        if let Some(source) = inspection.read(&child(plugin, manifest), PART.rules)
            && ["\"hooks\"", "\"mcpServers\""].iter().any(|key| source.text.as_str().contains(key))
        {
            check_json(inspection, &source, KnownDirectories { project: None, ..directories });
        }
    }
}

/// Only Claude Code's settings are known to be strict JSON, so another host's that do not parse are skipped.
fn check_settings(inspection: &mut Inspection, path: &str, directories: KnownDirectories) {
    let Some(source) = inspection.read(path, PART.rules) else { return };
    let text = source.text.as_str();
    if path == SETTINGS || text.trim().is_empty() {
        return check_json(inspection, &source, directories);
    }
    match if path.ends_with(".toml") { toml::parse(text) } else { json::parse_relaxed(text) } {
        Ok(root) => check_hooks(inspection, &source, &root, directories),
        Err(error) => inspection.skip(SCRIPT_RULES, &format!("`{path}` does not parse: {error}")),
    }
}

fn check_json(inspection: &mut Inspection, source: &SourceFile, directories: KnownDirectories) {
    if source.text.as_str().trim().is_empty() {
        return;
    }
    if let Some(root) = inspection.parse(source, json::parse, PART.rules) {
        check_hooks(inspection, source, &root, directories);
    }
}

fn check_front_matter(inspection: &mut Inspection, path: &str, directories: KnownDirectories) {
    let Some(source) = inspection.read(path, SCRIPT_RULES) else { return };
    let text = source.text.as_str();
    let Some((span, _)) = markdown::split_front_matter(text) else { return };
    if !text[span.clone()].lines().any(|line| line.starts_with("hooks:")) {
        return;
    }
    let Ok(fields) = yaml::parse_part(text, span) else {
        return inspection.skip(SCRIPT_RULES, &format!("the front matter of `{path}` does not parse"));
    };
    if let Some(hooks) = fields.get("hooks") {
        check_hooks(inspection, &source, hooks, directories);
    }
}

/// Checks each command anywhere below a node.
fn check_hooks(inspection: &mut Inspection, source: &SourceFile, root: &Node, directories: KnownDirectories) {
    let lists_only_servers = repo_path::file_name(&source.path).ends_with("mcp.json");
    for launch in launches::below(root, lists_only_servers, directories) {
        check_call(inspection, source, &launch);
    }
}

fn check_call(inspection: &mut Inspection, source: &SourceFile, launch: &Launch) {
    let Launch { starter, values, call } = launch;
    let Some(path) = call.path() else {
        let reason = format!("`{}` in `{}` depends on where the {starter} runs", call.written, source.path);
        return inspection.skip(SCRIPT_RULES, &reason);
    };
    let written = values.iter().find_map(|value| source.find(&value.span, &call.word.relative));
    let location = source.at(written.clone().or(values.first().map(|value| value.span.clone())).unwrap_or_default());
    let snapshot = inspection.snapshot;
    match snapshot.locate(&path) {
        Located::File(real)
            if call.needs_run_bit && snapshot.entry(&real).is_some_and(|entry| entry.kind == EntryKind::File) =>
        {
            let message = format!("the {starter} runs `{path}`, which is not executable");
            let edit = Edit::SetExecutable { path: real.clone() };
            let fix = Fix::edits(Safety::Safe, format!("make `{real}` executable"), vec![edit]);
            inspection
                .report(Finding::new(&NOT_EXECUTABLE, location, &call.written, message).with_fix(fix).caused_by(real));
        }
        // Node finds a module without its extension.
        Located::Missing if !call.needs_run_bit && snapshot.contains(&format!("{path}.js")) => {}
        Located::Missing if is_beside_its_file(snapshot, source, call) => {
            let owner = if source.path.ends_with("/SKILL.md") { "skill" } else { "file" };
            let reason = format!("`{}` in `{}` is found only from the {owner}'s folder", call.written, source.path);
            inspection.skip(SCRIPT_RULES, &reason);
        }
        Located::Missing => {
            if !inspection.is_missing(&path, &MISSING) {
                return;
            }
            let finding = |message: String| Finding::new(&MISSING, location, &call.written, message).caused_by(&path);
            inspection.report(match inspection.renamed_to(&path) {
                Some(new_path) => finding(format!("the {starter} runs `{path}`, which was renamed to `{new_path}`"))
                    .with_fix(written.and_then(|span| follow_rename(source, launch, span, new_path))),
                None => finding(format!("the {starter} runs `{path}`, which does not exist")),
            });
        }
        Located::File(_) | Located::Directory(_) | Located::Elsewhere => {}
    }
}

/// Such a script is there, so all that is in doubt is where the hook runs.
fn is_beside_its_file(snapshot: &Snapshot, source: &SourceFile, call: &ScriptCall) -> bool {
    let is_relative = call.written == call.word.relative;
    let beside = repo_path::join(repo_path::parent(&source.path), &call.word.relative);
    let may_run_there = source.path.ends_with("/SKILL.md") || source.path == ".cursor/hooks.json";
    is_relative && may_run_there && beside.is_some_and(|path| snapshot.contains(&path))
}

/// `written` is where the hook names the script. If it does so twice, there is no telling which is meant.
fn follow_rename(source: &SourceFile, launch: &Launch, written: Span, new_path: &str) -> Option<Fix> {
    let text = source.text.as_str();
    let mentions = launch.values.iter().flat_map(|value| text[value.span.clone()].matches(&text[written.clone()]));
    if mentions.count() != 1 {
        return None;
    }
    let summary = format!("point it at `{new_path}`");
    Some(Fix::replace(Safety::Safe, summary, &source.path, written, launch.call.relative_for(new_path)?))
}
