//! Proof that the source bore a claim out at some moment of its life.
//!
//! No table says which commits changed a name. So it tries the bases, the latest commits, and the commits that end
//! the periods around the birth, which many claims share. Only the files that differ from the checked snapshot are
//! read, since the others do not bear the claim out.

use std::cmp::Reverse;

use rayon::prelude::*;
use rustc_hash::{FxHashMap, FxHashSet};

use super::earlier_files::{self, EarlierFile};
use super::files::{FileRole, SourceVersion};
use super::question::{QuestionWords, Sighting, SourceQuestion};
use super::word_index::WordIndex;
use crate::audits::docs::Doc;
use crate::audits::docs::life::Life;
use crate::audits::docs::view::View;
use crate::audits::kit::Context;
use crate::cache::Cache;
use crate::git::{History, ObjectId, PastCommit};
use crate::snapshot::Base;

/// Before each of this many commits a claim is tried, so that what a hook found is still found once committed.
pub const LATEST_COMMITS: usize = 32;
const PERIOD_SECONDS: i64 = 20 * 24 * 60 * 60;
/// Counted from the start of the period of the birth. A doc may come before its code, or be copied from an older one.
const PERIODS_TRIED: [i64; 4] = [3, 1, 0, -2];

/// Over several commits a name can be defined, cited and removed again, and a rebase can put a citation
/// after the removal of its name. The change shows neither.
pub fn hides_some_history(cx: &Context, base: &Base) -> bool {
    let is_one_step_away = |tip: &ObjectId| {
        *tip == base.commit || (cx.past.first_parent(*tip) == Some(base.commit) && cx.past.rebase_of(*tip).is_none())
    };
    cx.past.bases().len() != 1 || !cx.past.tips().iter().all(is_one_step_away)
}

pub struct SourceProof<A> {
    pub commit: ObjectId,
    pub sighting: Sighting<A>,
    pub time: ProofTime,
}

#[derive(Clone, Copy, PartialEq)]
pub enum ProofTime {
    InItsLife,
    /// It proves nothing, but shows that the name was ours.
    BeforeItsBirth,
}

/// Whether a claim could have been about what a file said.
pub type SightingTest<'c, A> = Box<dyn Fn(&Sighting<A>) -> bool + Sync + Send + 'c>;

/// The files that a claim could have been about. Tests and samples are most of a repository, and seldom are.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum SearchedRoles {
    Product,
    ProductAndTests,
    All,
}

impl SearchedRoles {
    fn includes(self, role: FileRole) -> bool {
        match role {
            FileRole::Product => true,
            FileRole::Test => self != Self::Product,
            FileRole::Sample => self == Self::All,
        }
    }
}

/// A claim that fails, and the proof that has been found for it so far.
pub struct SourceInquiry<'c, Q: SourceQuestion> {
    pub question: &'c Q,
    pub doc: &'c Doc,
    pub life: Life<'c>,
    /// The weakest that is of any use.
    pub wanted: ProofTime,
    pub is_meant: SightingTest<'c, Q::Answer>,
    /// `is_meant` says no to every other file.
    pub searched: SearchedRoles,
    pub proof: Option<SourceProof<Q::Answer>>,
}

impl<Q: SourceQuestion> SourceInquiry<'_, Q> {
    fn is_open(&self) -> bool {
        self.proof.as_ref().is_none_or(|proof| proof.time == ProofTime::BeforeItsBirth)
    }

    fn needs_history(&self) -> bool {
        self.is_open() && (self.life.is_committed() || self.wanted == ProofTime::BeforeItsBirth)
    }
}

/// A commit to search.
#[derive(Clone, Copy)]
struct Probe {
    commit: ObjectId,
    time: i64,
    condition: ProbeCondition,
}

/// When the claim counts as alive in a probe's commit.
#[derive(Clone, Copy)]
enum ProbeCondition {
    Always,
    /// For a last commit. Were the claim alive in it, it would have been tried as a base.
    Never,
    AliveBefore(PastCommit),
    /// It was written against the commit, and the one that it was rebased onto lacks what it says.
    GoneIn(ObjectId),
}

pub fn find_proofs<Q: SourceQuestion>(view: &View, cache: &Cache, inquiries: &mut [SourceInquiry<Q>]) {
    let cx = &view.cx;
    let search = EarlierSearch { cx, index: &view.words, cache };
    let of_base = |base: &Base| Probe { commit: base.commit, time: 0, condition: ProbeCondition::Always };
    search.try_probes(inquiries, |one| one.life.bases().map(|(base, _)| of_base(base)).collect());
    if !inquiries.iter().any(SourceInquiry::needs_history) {
        return;
    }
    if let Some(history) = cx.past.history() {
        let latest: Vec<_> = history.commits().iter().take(LATEST_COMMITS).filter_map(|it| search.before(it)).collect();
        let last = cx.past.last_commits().map(|base| Probe { condition: ProbeCondition::Never, ..of_base(base) });
        let latest: Vec<_> = last.chain(latest).collect();
        search.try_probes(inquiries, |one| if one.needs_history() { latest.clone() } else { Vec::new() });
        search.try_probes(inquiries, |one| search.around_the_birth(history, one));
    }
    if inquiries.iter().any(SourceInquiry::needs_history)
        && let Some(gap) = cx.past.history_gap()
    {
        cx.snapshot.read_log().note_reason(gap);
    }
}

/// What was seen, each with the position of the probe that saw it.
type ProbeSightings<A> = Vec<(usize, Sighting<A>)>;

struct Asked<'q, Q> {
    question: &'q Q,
    roles: SearchedRoles,
    probes: &'q [Probe],
}

struct EarlierSearch<'s, 'a> {
    cx: &'s Context<'a>,
    index: &'s WordIndex,
    cache: &'s Cache,
}

impl EarlierSearch<'_, '_> {
    fn before(&self, child: &PastCommit) -> Option<Probe> {
        let commit = self.cx.past.first_parent(child.id)?;
        Some(Probe { commit, time: child.time, condition: ProbeCondition::AliveBefore(*child) })
    }

    fn around_the_birth<Q: SourceQuestion>(&self, history: &History, one: &SourceInquiry<Q>) -> Vec<Probe> {
        let (true, Some(newest)) = (one.needs_history(), history.commits().first()) else { return Vec::new() };
        let birth = one.life.birth();
        let time = birth.map_or(newest.time, |birth| birth.commit.time);
        let start_of = |period: i64| (time / PERIOD_SECONDS + period).saturating_mul(PERIOD_SECONDS);
        let first_commit_of = |period: &i64| {
            let since = history.commits().partition_point(|commit| commit.time >= start_of(*period));
            history.commits()[..since].last()
        };
        let periods = PERIODS_TRIED.iter().filter(|period| **period >= 0 || one.wanted == ProofTime::BeforeItsBirth);
        let mut probes: Vec<_> = periods.filter_map(first_commit_of).filter_map(|first| self.before(first)).collect();
        // Each further commit costs a search, which the few agent docs are worth, and a recent one costs little.
        if let Some(birth) = birth
            && (one.doc.is_for_agents() || newest.time < start_of(1))
        {
            probes.push(Probe { commit: birth.commit.id, time, condition: ProbeCondition::Always });
            if let Some(rebase) = one.life.rebase() {
                let condition = ProbeCondition::GoneIn(rebase.onto.commit);
                probes.push(Probe { commit: rebase.from.commit, time, condition });
            }
        }
        probes
    }

    fn try_probes<Q: SourceQuestion>(
        &self,
        inquiries: &mut [SourceInquiry<Q>],
        probes_of: impl Fn(&SourceInquiry<Q>) -> Vec<Probe> + Sync,
    ) {
        let mut open: Vec<_> = inquiries.iter_mut().filter(|one| one.is_open()).collect();
        // The claims of one doc share the reading of its past.
        let by_doc = open.par_chunk_by(|a, b| a.doc.path == b.doc.path);
        let probes: Vec<_> = by_doc.flat_map_iter(|of_one_doc| of_one_doc.iter().map(|one| probes_of(one))).collect();
        let asked: Vec<_> = open
            .iter()
            .zip(&probes)
            .map(|(one, probes)| Asked { question: one.question, roles: one.searched, probes })
            .collect();
        let seen = self.remembered_or_new(&asked);
        for ((one, probes), sightings) in open.iter_mut().zip(&probes).zip(seen) {
            for (position, sighting) in sightings {
                if !one.is_open() || !(one.is_meant)(&sighting) {
                    continue;
                }
                let proof = self.proof_from(one, &probes[position], sighting);
                if proof.time == ProofTime::InItsLife || (proof.time == one.wanted && one.proof.is_none()) {
                    one.proof = Some(proof);
                }
            }
        }
    }

    fn proof_from<Q: SourceQuestion>(
        &self,
        one: &SourceInquiry<Q>,
        probe: &Probe,
        sighting: Sighting<Q::Answer>,
    ) -> SourceProof<Q::Answer> {
        let is_there_in =
            |commit| one.question.is_proven_in(&SourceVersion::in_commit(self.cx.past, commit, &sighting.path));
        let alive_in = match probe.condition {
            ProbeCondition::Always => Some(probe.commit),
            ProbeCondition::Never => None,
            ProbeCondition::AliveBefore(child) if one.life.moment_before(&child).is_some() => Some(probe.commit),
            ProbeCondition::AliveBefore(_) => {
                one.life.birth().map(|birth| birth.commit.id).filter(|it| is_there_in(*it))
            }
            ProbeCondition::GoneIn(onto) if is_there_in(onto) => None,
            ProbeCondition::GoneIn(_) => Some(probe.commit),
        };
        match alive_in {
            Some(commit) => SourceProof { commit, sighting, time: ProofTime::InItsLife },
            None => SourceProof { commit: probe.commit, sighting, time: ProofTime::BeforeItsBirth },
        }
    }

    fn remembered_or_new<Q: SourceQuestion>(&self, asked: &[Asked<Q>]) -> Vec<ProbeSightings<Q::Answer>> {
        let key = |index: usize| {
            let Asked { question, roles, probes } = asked[index];
            ("earlier", question, roles, probes.iter().map(|probe| probe.commit).collect::<Vec<_>>())
        };
        let remembered =
            |index: usize| if asked[index].probes.is_empty() { Some(Vec::new()) } else { self.cache.get(key(index)) };
        let mut answers: Vec<_> = (0..asked.len()).map(remembered).collect();
        let unknown: Vec<_> = (0..asked.len()).filter(|index| answers[*index].is_none()).collect();
        let failures_before = self.cx.snapshot.read_log().count();
        let found = self.search(&unknown.iter().map(|index| Asked { ..asked[*index] }).collect::<Vec<_>>());
        for (index, sightings) in unknown.into_iter().zip(found) {
            if self.cx.snapshot.read_log().count() == failures_before {
                self.cache.put(key(index), &sightings);
            }
            answers[index] = Some(sightings);
        }
        answers.into_iter().flatten().collect()
    }

    fn search<Q: SourceQuestion>(&self, asked: &[Asked<Q>]) -> Vec<ProbeSightings<Q::Answer>> {
        if asked.is_empty() {
            return Vec::new();
        }
        let times: FxHashMap<_, _> = asked.iter().flat_map(|one| one.probes).map(|it| (it.commit, it.time)).collect();
        let mut commits: Vec<_> = times.keys().copied().collect();
        commits.sort_by_key(|commit| Reverse((times[commit], *commit)));
        let positions: FxHashMap<_, usize> = commits.iter().copied().zip(0..).collect();
        let mut files = earlier_files::in_commits(self.cx, &commits, Q::may_be_proven_in);
        let wanted: FxHashSet<_> =
            asked.iter().flat_map(|one| one.probes.iter().map(|probe| (one.roles, positions[&probe.commit]))).collect();
        files.retain(|file| {
            let role = FileRole::of(&file.path);
            wanted.iter().any(|(roles, position)| roles.includes(role) && file.is_in(*position))
        });

        let words = QuestionWords::of(asked.iter().map(|one| one.question));
        let finder = words.finder();
        let search_file = |earlier: &EarlierFile| {
            let mut seen = Vec::new();
            let asked_of_it = finder.questions_for(self.index, earlier.to_search(), || earlier.read(self.cx));
            let Ok(Some((file, indices))) = asked_of_it else { return seen };
            for index in indices {
                let Asked { question, roles, probes } = asked[index];
                if !roles.includes(file.role) {
                    continue;
                }
                let has_the_file = |probe: &usize| earlier.is_in(positions[&probes[*probe].commit]);
                let probes: Vec<_> = (0..probes.len()).filter(has_the_file).collect();
                if !probes.is_empty()
                    && let Some(answer) = question.answer_in(&file)
                    && question.is_proven_by(&answer)
                {
                    let sighting = Sighting { path: earlier.path.clone(), answer };
                    seen.extend(probes.into_iter().map(|probe| (index, probe, sighting.clone())));
                }
            }
            seen
        };
        let mut found = vec![Vec::new(); asked.len()];
        // The versions of one file are stored as differences from each other, so one thread reads them all.
        for (index, probe, sighting) in files
            .par_chunk_by(|a, b| a.path == b.path)
            .flat_map_iter(|versions| versions.iter().flat_map(&search_file))
            .collect::<Vec<_>>()
        {
            found[index].push((probe, sighting));
        }
        found.iter_mut().for_each(|sightings| sightings.sort_by_key(|(probe, _)| *probe));
        found
    }
}
