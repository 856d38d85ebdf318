//! The record of past self-audits, in SQLite.

use std::cmp::Ordering;
use std::path::{Path, PathBuf};
use std::time::Duration;

use anyhow::{Context, Result, bail, ensure};
use rusqlite::{Connection, ErrorCode, TransactionBehavior, params};

use super::record::{Direction, FindingRecord, PastRun, Trend};
use crate::git::Repo;

const SCHEMA_VERSION: i64 = 1;
const SCHEMA: &str = "
    CREATE TABLE runs (
        id INTEGER PRIMARY KEY AUTOINCREMENT,
        run_id TEXT NOT NULL UNIQUE,
        date TEXT NOT NULL,
        commit_id TEXT NOT NULL,
        branch TEXT,
        verdict TEXT NOT NULL,
        finding_count INTEGER NOT NULL,
        fix_count INTEGER NOT NULL,
        manual_count INTEGER NOT NULL,
        score_before REAL,
        score_after REAL
    );
    CREATE TABLE findings (
        run_id TEXT NOT NULL REFERENCES runs (run_id),
        fingerprint TEXT NOT NULL,
        rule TEXT NOT NULL,
        severity TEXT NOT NULL,
        path TEXT NOT NULL,
        subject TEXT NOT NULL,
        message TEXT NOT NULL,
        status TEXT NOT NULL,
        manual INTEGER NOT NULL
    );
    CREATE INDEX findings_by_fingerprint ON findings (fingerprint);";

/// How many runs a trend covers.
pub const TREND_RUNS: u32 = 5;
const WAIT_FOR_OTHER_RUNS: Duration = Duration::from_secs(30);

/// In how many runs a finding was seen, and in how many it was left to a person.
#[derive(Debug, Default, Clone, Copy)]
pub(super) struct Sightings {
    pub runs: u32,
    pub manual: u32,
}

pub struct RunHistory {
    connection: Connection,
    file: PathBuf,
}

impl RunHistory {
    /// Opens the database for a run. A damaged one is set aside, never deleted.
    pub(super) fn open(repo: &Repo, run_id: &str, on_warning: &dyn Fn(&str)) -> Result<Self> {
        let file = file(repo);
        // Else two runs could both find it damaged, and the second set aside the first one's new file.
        let _lock = repo.lock("history")?;
        if !file.exists() {
            create(repo, &file)?;
        }
        if let Some(history) = Self::connect(&file)? {
            return Ok(history);
        }
        let aside = file.with_extension(format!("damaged-{run_id}.sqlite"));
        std::fs::rename(&file, &aside).with_context(|| format!("cannot set aside the damaged {}", file.display()))?;
        on_warning(&format!(
            "{} is damaged; it is kept as {}, and history starts anew",
            file.display(),
            aside.display()
        ));
        create(repo, &file)?;
        Self::connect(&file)?.with_context(|| format!("cannot create {}", file.display()))
    }

    /// `None` if no run was ever recorded.
    pub fn open_existing(repo: &Repo) -> Result<Option<Self>> {
        let file = file(repo);
        if !file.exists() {
            return Ok(None);
        }
        let damaged =
            || format!("{} is damaged; restore it, or let the next `trueup self-audit` set it aside", file.display());
        Self::connect(&file)?.with_context(damaged).map(Some)
    }

    pub(super) fn sightings(&self, fingerprint: &str) -> Result<Sightings> {
        let query = "SELECT count(DISTINCT run_id), count(DISTINCT CASE WHEN manual THEN run_id END) FROM findings WHERE fingerprint = ?";
        let read = || {
            let mut statement = self.connection.prepare(query)?;
            statement.query_row([fingerprint], |row| Ok(Sightings { runs: row.get(0)?, manual: row.get(1)? }))
        };
        read().with_context(|| format!("cannot read {}", self.file.display()))
    }

    pub(super) fn add(&mut self, run: &PastRun, findings: &[FindingRecord]) -> Result<()> {
        let mut write = || {
            let transaction = self.connection.transaction_with_behavior(TransactionBehavior::Immediate)?;
            transaction.execute(
                "INSERT INTO runs VALUES (NULL, ?, ?, ?, ?, ?, ?, ?, ?, ?, ?)",
                params![
                    run.run_id,
                    run.date,
                    run.commit,
                    run.branch,
                    run.verdict,
                    run.finding_count,
                    run.fix_count,
                    run.manual_count,
                    run.score_before,
                    run.score_after
                ],
            )?;
            let mut insert = transaction.prepare("INSERT INTO findings VALUES (?, ?, ?, ?, ?, ?, ?, ?, ?)")?;
            for FindingRecord { finding, status, .. } in findings {
                insert.execute(params![
                    run.run_id,
                    finding.fingerprint(),
                    finding.rule.id,
                    finding.severity.name(),
                    finding.location.path,
                    finding.subject,
                    finding.message,
                    status.name(),
                    status.needs_a_person(),
                ])?;
            }
            drop(insert);
            transaction.commit()
        };
        write().with_context(|| format!("cannot record the run in {}", self.file.display()))
    }

    pub fn trend(&self, last: u32) -> Result<Trend> {
        let read = || -> rusqlite::Result<Vec<PastRun>> {
            let mut statement = self.connection.prepare("SELECT * FROM runs ORDER BY id DESC LIMIT ?")?;
            let rows = statement.query_map([last], |row| {
                Ok(PastRun {
                    run_id: row.get("run_id")?,
                    date: row.get("date")?,
                    commit: row.get("commit_id")?,
                    branch: row.get("branch")?,
                    verdict: row.get("verdict")?,
                    finding_count: row.get("finding_count")?,
                    fix_count: row.get("fix_count")?,
                    manual_count: row.get("manual_count")?,
                    score_before: row.get("score_before")?,
                    score_after: row.get("score_after")?,
                })
            })?;
            rows.collect()
        };
        let runs = read().with_context(|| format!("cannot read {}", self.file.display()))?;
        let [newest, .., oldest] = &runs[..] else { return Ok(Trend { runs, ..Trend::default() }) };
        let findings = Some(newest.finding_count.cmp(&oldest.finding_count).into());
        let score = newest.score_after.zip(oldest.score_after).map(|(new, old)| new.total_cmp(&old).into());
        Ok(Trend { runs, findings, score })
    }

    /// `None` if the file is damaged.
    fn connect(file: &Path) -> Result<Option<Self>> {
        let open = || -> rusqlite::Result<(Connection, i64, String)> {
            let connection = Connection::open(file)?;
            connection.busy_timeout(WAIT_FOR_OTHER_RUNS)?;
            let version = connection.query_row("PRAGMA user_version", [], |row| row.get(0))?;
            let health = connection.query_row("PRAGMA quick_check", [], |row| row.get(0))?;
            Ok((connection, version, health))
        };
        let (connection, version, health) = match open() {
            Ok(opened) => opened,
            Err(error) if is_damage(&error) => return Ok(None),
            Err(error) => bail!("cannot open {}: {error}", file.display()),
        };
        ensure!(
            version <= SCHEMA_VERSION,
            "{} has schema version {version}, and this trueup reads version {SCHEMA_VERSION}; upgrade trueup",
            file.display()
        );
        let has_tables = ["runs", "findings"].iter().all(|table| connection.table_exists(None, *table) == Ok(true));
        if health != "ok" || !has_tables {
            return Ok(None);
        }
        Ok(Some(Self { connection, file: file.to_owned() }))
    }
}

fn is_damage(error: &rusqlite::Error) -> bool {
    matches!(error.sqlite_error_code(), Some(ErrorCode::DatabaseCorrupt | ErrorCode::NotADatabase))
}

/// The database gets its name only once it has its tables, so a file without them is known to be damaged.
fn create(repo: &Repo, file: &Path) -> Result<()> {
    let attempt = || -> Result<()> {
        let draft = repo.draft_state_file(file, b"")?;
        let schema =
            format!("PRAGMA journal_mode = OFF; BEGIN; {SCHEMA} PRAGMA user_version = {SCHEMA_VERSION}; COMMIT;");
        Connection::open(draft.path())?.execute_batch(&schema)?;
        Ok(draft.persist()?)
    };
    attempt().with_context(|| format!("cannot create {}", file.display()))
}

fn file(repo: &Repo) -> PathBuf {
    repo.state_dir().join("state.sqlite")
}

impl From<Ordering> for Direction {
    fn from(new_against_old: Ordering) -> Self {
        match new_against_old {
            Ordering::Greater => Self::Up,
            Ordering::Less => Self::Down,
            Ordering::Equal => Self::Flat,
        }
    }
}
