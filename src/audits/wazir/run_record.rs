//! The latest Wazir run. `.wazir/` is ignored by git, so it is on disk and in no snapshot.

use std::path::Path;

use anyhow::{Context, Result, ensure};

use crate::audits::kit::environment::Environment;
use crate::base::repo_path;
use crate::base::text::Text;
use crate::snapshot::{EntryKind, read_from_disk};

const RUNS: &str = ".wazir/runs";
const INPUT: &str = ".wazir/input";

pub struct WazirRun {
    pub id: String,
    /// The path and text of each input file.
    pub inputs: Vec<(String, Text)>,
    pub plan: Option<Text>,
}

/// Whether a file in an input folder is work to do, and not a description of the folder.
pub fn is_input(name: &str) -> bool {
    let name = name.to_lowercase();
    name.ends_with(".md") && name != "readme.md"
}

impl Environment {
    /// The run of this work tree or, in a linked one that has none, of the main checkout.
    pub fn wazir_run(&self) -> Result<Option<WazirRun>> {
        let Some(here) = self.repo.work_tree() else { return Ok(None) };
        let common = self.repo.common_dir();
        let main_checkout = if common.ends_with(".git") { common.parent() } else { None };
        let mut roots = [here].into_iter().chain(main_checkout);
        let Some((root, id)) = roots.find_map(|root| Some((root, latest_run(root)?))) else { return Ok(None) };
        let mut inputs = Vec::new();
        for name in names_in(&root.join(INPUT)).into_iter().filter(|name| is_input(name)) {
            let path = repo_path::child(INPUT, &name);
            if let Some(text) = read(root, &path)? {
                inputs.push((path, text));
            }
        }
        let plan = read(root, &format!("{RUNS}/{id}/clarified/execution-plan.md"))?;
        Ok(Some(WazirRun { id, inputs, plan }))
    }
}

/// The run that `latest` names, or else the last by id, since ids sort by time.
fn latest_run(root: &Path) -> Option<String> {
    let directory = root.join(RUNS);
    let mut runs = names_in(&directory);
    runs.retain(|name| directory.join(repo_path::to_os(name)).is_dir());
    if let Some(id) = run_named_by_latest(root)
        && runs.contains(&id)
    {
        return Some(id);
    }
    runs.into_iter().rfind(|id| id.starts_with("run-") || id == "latest")
}

/// `latest` is a link to a run's folder, or a file that holds its name.
fn run_named_by_latest(root: &Path) -> Option<String> {
    let path = format!("{RUNS}/latest");
    let target = if let Ok(target) = root.join(&path).read_link() {
        repo_path::from_os(&target)
    } else if let Ok(Some(text)) = read(root, &path) {
        text.as_str().trim().to_owned()
    } else {
        return None;
    };
    Some(repo_path::file_name(target.trim_end_matches('/')).to_owned())
}

fn names_in(directory: &Path) -> Vec<String> {
    let entries = directory.read_dir().into_iter().flatten().flatten();
    let mut names: Vec<_> = entries.map(|entry| repo_path::from_os(Path::new(&entry.file_name()))).collect();
    names.sort();
    names
}

fn read(root: &Path, path: &str) -> Result<Option<Text>> {
    let file = root.join(repo_path::to_os(path));
    if !file.is_file() {
        return Ok(None);
    }
    let bytes = || {
        let real = file.canonicalize()?;
        ensure!(real.starts_with(root.canonicalize()?), "it lies outside this repository");
        Ok(read_from_disk(&real, EntryKind::File)?)
    };
    Ok(Some(Text::decode(bytes().with_context(|| format!("`{path}` was not read"))?)))
}
