//! The `tracks` audit. Fixture paths are relative to `.agent/kf/`.

mod clone;
mod content;
mod hooks;
mod input;
mod repairs;
mod report;

use serde_json::Value;

use crate::support::TestRepo;

const ROOT: &str = ".agent/kf";
const CONFIG: &str = "project_name: shop\nprimary_branch: main\n";
const DEPS: &str = "tracks/deps.yaml";
const CONFLICTS: &str = "tracks/conflicts.yaml";

/// A repository with a valid `config.yaml`, and no commit yet.
struct Project {
    repo: TestRepo,
}

fn meta(status: &str, rest: &str) -> String {
    format!("title: A track\nstatus: {status}\ntype: feature\ncreated: '2031-05-02'\nupdated: '2031-05-04'\n{rest}")
}

fn track_file(id: &str, status: &str) -> String {
    format!("id: {id}\ntitle: About {id}\nstatus: {status}\nspec:\n  summary: Do {id}\nplan:\n- phase: Build {id}\n")
}

/// A line of `tracks.yaml`.
fn line(id: &str, status: &str) -> String {
    format!("{id}: {{\"title\":\"A track\",\"status\":\"{status}\",\"type\":\"bug\",\"created\":\"2031-05-02\"}}\n")
}

impl Project {
    fn new() -> Self {
        let project = Self { repo: TestRepo::new() };
        project.put("config.yaml", CONFIG);
        project
    }

    /// In the per-track layout, with these ids and statuses.
    fn per_track(tracks: &[(&str, &str)]) -> Self {
        let project = Self::new();
        tracks.iter().fold(&project, |project, (id, status)| project.track(id, status, ""));
        project
    }

    /// In the central layout. Only active tracks get a directory.
    fn central(tracks: &[(&str, &str)]) -> Self {
        let project = Self::new();
        project.put("tracks.yaml", tracks.iter().map(|(id, status)| line(id, status)).collect::<String>());
        for (id, _) in tracks.iter().filter(|(_, status)| ["pending", "in-progress"].contains(status)) {
            project.directory(id);
        }
        project
    }

    fn put(&self, path: &str, content: impl AsRef<[u8]>) -> &Self {
        self.repo.write(format!("{ROOT}/{path}"), content);
        self
    }

    fn get(&self, path: &str) -> String {
        self.repo.read(format!("{ROOT}/{path}"))
    }

    fn has(&self, path: &str) -> bool {
        self.repo.path(format!("{ROOT}/{path}")).exists()
    }

    fn delete(&self, path: &str) -> &Self {
        std::fs::remove_file(self.repo.path(format!("{ROOT}/{path}"))).unwrap();
        self
    }

    #[track_caller]
    fn replace(&self, path: &str, old: &str, new: &str) -> &Self {
        let content = self.get(path);
        assert!(content.contains(old), "{path} lacks {old:?}");
        self.put(path, content.replacen(old, new, 1))
    }

    fn directory(&self, id: &str) -> &Self {
        self.put(&format!("tracks/{id}/track.yaml"), track_file(id, "pending"))
    }

    /// `rest` starts on line 6 of its `meta.yaml`.
    fn track(&self, id: &str, status: &str, rest: &str) -> &Self {
        self.directory(id).put(&format!("tracks/{id}/meta.yaml"), meta(status, rest))
    }

    /// Asserts every finding, notes included, as `check severity path:line fix`. The note that the
    /// layout is the central one is left out.
    #[track_caller]
    fn finds(&self, expected: &[&str]) -> &Self {
        let mut found = described(&self.repo.check(&["--select", "tracks"]));
        found.retain(|finding| !finding.starts_with("2.5 note"));
        assert_eq!(found, expected);
        self
    }
}

fn described(report: &Value) -> Vec<String> {
    let describe = |finding: &Value| {
        let text = |field: &str| finding[field].as_str().unwrap();
        let path = text("path").trim_start_matches(".agent/kf/").trim_start_matches("tracks/");
        let fix = finding["fix"]["safety"].as_str().unwrap_or("manual");
        format!("{} {} {path}:{} {fix}", text("check"), text("severity"), finding["line"])
    };
    report["findings"].as_array().unwrap().iter().map(describe).collect()
}

/// Why a rule was skipped.
fn skip_reason(report: &Value, rule: &str) -> Option<String> {
    let check = report["checks"].as_array().unwrap().iter().find(|check| check["rule"] == rule)?;
    check["reason"].as_str().map(str::to_owned)
}

/// A compaction's tarball, which holds each track's `meta.yaml`.
fn tarball(tracks: &[(&str, &str)]) -> Vec<u8> {
    let mut archive = tar::Builder::new(flate2::write::GzEncoder::new(Vec::new(), flate2::Compression::fast()));
    for (id, status) in tracks {
        let (content, mut header) = (meta(status, ""), tar::Header::new_gnu());
        header.set_size(content.len() as u64);
        archive.append_data(&mut header, format!("{id}/meta.yaml"), content.as_bytes()).unwrap();
    }
    archive.into_inner().unwrap().finish().unwrap()
}
