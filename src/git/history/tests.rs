use std::collections::BTreeMap;
use std::sync::Mutex;

use jiff::Timestamp;
use proptest::prelude::*;

use super::*;
use crate::git::memory_store::{CommitDates, MemoryStore};
use crate::git::{Entry, EntryKind};

const PATHS: [&str; 4] = ["a", "dir/b", "dir/c", "dir/deep/d"];

#[derive(Clone, Default)]
struct Kept(Arc<Mutex<Arc<KnownHistory>>>);

impl HistoryListener for Kept {
    fn keep(&self, known: KnownHistory) {
        assert!(known.is_consistent());
        *self.0.lock().unwrap() = Arc::new(known);
    }

    fn note_failure(&self, cause: &str) {
        panic!("{cause}");
    }
}

impl Kept {
    fn history(&self, repo: &Repo, tip: ObjectId, batch_size: usize) -> History {
        let known = self.0.lock().unwrap().clone();
        History::with_batches_of(batch_size, repo, &[tip], known, Box::new(self.clone())).unwrap()
    }
}

/// `versions` has one for each of `PATHS`, and 0 stands for no file.
fn commit(store: &MemoryStore, versions: [u8; 4], parents: &[ObjectId], time: i64) -> ObjectId {
    let entry = |version| Entry { kind: EntryKind::File, id: Some(store.add_blob(&[version])) };
    let files = PATHS.iter().zip(versions).filter(|(_, version)| *version > 0);
    let files: BTreeMap<_, _> = files.map(|(path, version)| (path.to_string(), entry(version))).collect();
    let date = Timestamp::from_second(time).unwrap();
    store.add_commit(&files, parents, CommitDates { author: date, committer: date })
}

/// A line of commits that each edit `a`, oldest first.
fn line_of(store: &MemoryStore, start: Option<ObjectId>, count: u8, first_version: u8) -> Vec<ObjectId> {
    let mut commits: Vec<ObjectId> = Vec::new();
    for step in 0..count {
        let parents = Vec::from_iter(commits.last().copied().or(start));
        commits.push(commit(store, [first_version + step, 1, 1, 1], &parents, 0));
    }
    commits
}

fn listed<'h>(touches: impl Iterator<Item = Touch<'h>>) -> Vec<(&'h str, PastCommit, TouchKind)> {
    touches.map(|touch| (touch.path, *touch.commit, touch.kind)).collect()
}

fn unread(history: &History) -> usize {
    history.batches.iter().filter(|batch| batch.table.get().is_none()).map(|batch| batch.commits.len()).sum()
}

#[test]
fn it_reads_only_as_far_back_as_it_is_asked_and_keeps_each_batch() {
    let (store, kept) = (Arc::<MemoryStore>::default(), Kept::default());
    let commits = line_of(&store, None, 100, 1);
    let history = kept.history(&store.repo(), commits[99], 20);
    assert_eq!(history.touches("a").nth(25).unwrap().commit.id, commits[74]);
    assert_eq!(unread(&history), 60);

    let next_run = kept.history(&store.repo(), commits[99], 20);
    assert_eq!(unread(&next_run), 60);
    assert_eq!(next_run.back_to(Some(next_run.commits()[50])).touches("a").count(), 51);
    assert_eq!(unread(&next_run), 40);
}

#[test]
fn branches_far_apart_are_each_read_once() {
    let (store, kept) = (Arc::<MemoryStore>::default(), Kept::default());
    let root = line_of(&store, None, 1, 1)[0];
    let tips = [10, 100].map(|first_version| line_of(&store, Some(root), 50, first_version)[49]);
    for tip in tips {
        assert_eq!(kept.history(&store.repo(), tip, BATCH).touches("a").count(), 51);
    }
    for tip in tips {
        let history = kept.history(&store.repo(), tip, BATCH);
        assert_eq!((unread(&history), history.touches("a").count()), (0, 51));
    }
}

proptest! {
    #![proptest_config(ProptestConfig { cases: 40, ..crate::base::property::repeatable() })]

    #[test]
    fn what_was_read_before_changes_no_answer(
        steps in prop::collection::vec((any::<[u8; 4]>(), any::<[prop::sample::Index; 2]>(), any::<bool>(), 0..50i64), 2..70),
        visits in prop::collection::vec((any::<prop::sample::Index>(), 1..30usize, 0..20usize), 1..5),
    ) {
        let (store, kept) = (Arc::<MemoryStore>::default(), Kept::default());
        let mut commits: Vec<ObjectId> = Vec::new();
        for (versions, [first, second], is_merge, time) in steps {
            let recent = &commits[commits.len().saturating_sub(3)..];
            let mut parents = if commits.is_empty() { Vec::new() } else { vec![*first.get(recent), *second.get(&commits)] };
            parents.dedup();
            parents.truncate(if is_merge { 2 } else { 1 });
            commits.push(commit(&store, versions.map(|version| version % 3), &parents, time));
        }
        for (tip, batch_size, depth) in visits {
            let (repo, tip) = (store.repo(), *tip.get(&commits));
            let whole = Kept::default().history(&repo, tip, BATCH);
            let history = kept.history(&repo, tip, batch_size);
            prop_assert_eq!(history.commits(), whole.commits());
            prop_assert_eq!(history.last_removal("dir"), whole.removals_below("dir").map(|it| *it.commit).max());
            prop_assert_eq!(listed(history.touches("a").take(depth)), listed(whole.touches("a").take(depth)));
            let oldest = whole.commits().get(depth).copied();
            let expected = whole.touches_below("").filter(|it| oldest.is_none_or(|oldest| *it.commit >= oldest));
            prop_assert_eq!(listed(history.back_to(oldest).touches_below("")), listed(expected));
        }
    }
}
