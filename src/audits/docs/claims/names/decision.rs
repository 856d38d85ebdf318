//! Whether a claim that fails is worth a finding, and that finding.

use super::claim::{NameClaim, Setting};
use super::question::{NameAnswer, NameQuestion};
use super::rules::{DEAD_FLAG, DEAD_NAME, STALE_DEFAULT};
use crate::audits::docs::claims::confidence::{CitedCode, CodeEvidence, CodeRemoval, is_recent};
use crate::audits::docs::claims::symbols::{audience, remit};
use crate::audits::docs::claims::{self, AN_EXAMPLE, AN_OUTPUT, Claim, READERS_OWN, Silence, past_tense, renaming};
use crate::audits::docs::mention::Mention;
use crate::audits::docs::source::departure::Departure;
use crate::audits::docs::source::files::{FileRole, SourceVersion};
use crate::audits::docs::source::programs::OwnNames;
use crate::audits::docs::source::proof::{ProofTime, SourceProof};
use crate::audits::docs::source::question::Sighting;
use crate::audits::docs::source::search::SourceSearch;
use crate::audits::docs::view::View;
use crate::audits::docs::{Doc, vocabulary};
use crate::base::repo_path;
use crate::finding::{Finding, Fix, Reason, Rule, Safety, Severity};
use crate::formats::languages::declaring::{Declaration, declaration_at};
use crate::formats::languages::literals::{GivenLiteral, LiteralForm, number};
use crate::formats::languages::place::WordPlace;
use crate::formats::languages::words::{count_parts, is_capitalised, is_upper_snake, parts, spellings};
use crate::formats::languages::{Language, command_line, is_code};
use crate::formats::markdown::{Block, BlockKind};
use crate::git;

static NEVER_IN_THE_SOURCE: Reason = Reason::new(
    "never-in-the-source",
    "this repository's own source is not known to have borne it out since it was written",
);
static A_SYMBOL: Reason = Reason::new("a-symbol", "it is cited as a function or a type, and is judged as one");
static A_PLATFORMS_VARIABLE: Reason =
    Reason::new("platform-variable", "a platform or a library reads a variable of this kind, whether or not we do");
static MAY_BE_DERIVED: Reason =
    Reason::new("may-be-derived", "the source has it in another spelling, or has the parts to build it from");
static ANOTHER_COMMAND: Reason =
    Reason::new("another-command", "the subcommand that went belonged to another command, so this may be an argument");
static NO_ONE_VALUE: Reason =
    Reason::new("no-one-value", "the source gives the name several literal values, or none that is of the same kind");

/// Two numbers in one of these ratios may be one amount in two units.
const UNIT_RATIOS: [f64; 8] = [60.0, 100.0, 1000.0, 1024.0, 3600.0, 60_000.0, 86_400.0, 1_048_576.0];

/// A claim that the source does not bear out.
pub struct FailedName<'c, 'a> {
    pub view: &'c View<'a>,
    /// It has been asked the follow-ups of every claim with a proof.
    pub search: &'c SourceSearch<'a, NameQuestion>,
    pub doc: &'c Doc,
    pub claim: &'c NameClaim,
    pub sightings: &'c [Sighting<NameAnswer>],
    pub proof: Option<&'c SourceProof<NameAnswer>>,
}

/// Whether a doc could be describing what this file said.
pub fn is_meant(doc: &Doc, claim: &NameClaim, seen: &Sighting<NameAnswer>) -> bool {
    let is_a_definition = seen.answer == NameAnswer::Declared(Declaration::Definition);
    // A project such as `Kiln.TestProject` may be part of the product, so it keeps names alive and proves none.
    let is_for_testing = parts(repo_path::parent(&seen.path)).iter().any(|part| part == "test");
    match FileRole::of(&seen.path) {
        FileRole::Product => !is_for_testing || doc.is_for_agents(),
        FileRole::Test if doc.is_for_agents() && claim.setting == Setting::Prose && is_a_definition => true,
        // Otherwise a test or a sample is described only by a doc in its own folder.
        role => repo_path::is_within(&seen.path, doc.directory()) && FileRole::of(&doc.path) == role,
    }
}

/// The one value that the source gives in place of the doc's.
pub fn only_literal<'s>(
    stated: &str,
    sightings: &'s [Sighting<NameAnswer>],
) -> Result<(&'s str, &'s GivenLiteral), Silence> {
    let mut literals = Vec::new();
    for Sighting { path, answer } in sightings {
        if let NameAnswer::Literals(given) = answer {
            literals.extend(given.iter().map(|literal| (path.as_str(), literal)));
        }
    }
    let (path, best) =
        *literals.iter().max_by_key(|(path, literal)| (literal.form, is_code(path))).ok_or(&NO_ONE_VALUE)?;
    let kind = |value: &str| (number(value).is_some(), matches!(value, "true" | "false"));
    let is_the_only_one = literals.iter().all(|(_, literal)| literal.value == best.value);
    if is_the_only_one && kind(stated) == kind(&best.value) { Ok((path, best)) } else { Err(&NO_ONE_VALUE) }
}

impl FailedName<'_, '_> {
    pub fn finding<'o>(&self, own: impl Fn() -> &'o OwnNames) -> Result<Finding, Silence> {
        match (&self.claim.question, self.proof) {
            (NameQuestion::Default { key, value }, _) => self.stale_default(key, value),
            (NameQuestion::Name(name), Some(proof)) => self.dead_name(name, proof, own),
            (NameQuestion::Flag(name) | NameQuestion::Subcommand(name), Some(proof)) => self.dead_flag(name, proof),
            _ => Err(&NEVER_IN_THE_SOURCE),
        }
    }

    fn dead_name<'o>(
        &self,
        name: &str,
        proof: &SourceProof<NameAnswer>,
        own: impl Fn() -> &'o OwnNames,
    ) -> Result<Finding, Silence> {
        let (doc, path) = (self.doc, &proof.sighting.path);
        let NameAnswer::Declared(declaration) = proof.sighting.answer else { return Err(&NEVER_IN_THE_SOURCE) };
        self.is_not_the_readers(name, path)?;
        self.is_not_derived(name, declaration)?;
        if is_upper_snake(name) && is_a_platforms(name, &own) {
            return Err(&A_PLATFORMS_VARIABLE);
        }
        // Nested settings spell no key out. Only one that starts with the project's name is surely written whole.
        if let Some((first, rest)) = name.split_once('.')
            && self.search.is_settled(&NameQuestion::spelled(rest))
            && !own().packages.contains(first)
        {
            return Err(&MAY_BE_DERIVED);
        }
        let departure = Departure::of(&self.view.cx, &self.claim.question, proof);
        // A use in a test keeps a symbol alive, and no name.
        let is_in_parsed_code = self.sightings.iter().any(|seen| Language::of_file(&seen.path).is_some());
        if !is_in_parsed_code && remit::covers(doc, &self.claim.span, &departure.before) {
            return Err(&A_SYMBOL);
        }
        let finding = self.gone(&DEAD_NAME, "is no longer in the source", name, proof, &departure)?;
        let has_a_successor = finding.fix.is_some();
        let removal = CodeRemoval { cited_at: &self.claim.span, commit: departure.commit };
        let removal = if has_a_successor { None } else { Some(removal) };
        let code = CitedCode { held_in: proof.commit, path: &departure.before.path, removal };
        let is_certain = self.is_surely_meant(name, declaration) && !self.is_long_used_by_tests(proof);
        Ok(finding.with_label("not in the source").with_severity(self.severity(is_certain, &code)))
    }

    fn severity(&self, is_certain: bool, code: &CitedCode) -> Severity {
        if is_certain { CodeEvidence::LostWord.severity(self.view, self.doc, code) } else { Severity::Low }
    }

    /// Whether the doc states, in its own words, that this definition or variable of ours is there.
    fn is_surely_meant(&self, name: &str, declaration: Declaration) -> bool {
        let is_ours = declaration == Declaration::Definition
            || (declaration == Declaration::Variable && !is_read_by_a_sample(self.doc, name));
        is_ours && self.claim.setting == Setting::Prose && self.is_asserted().is_ok()
    }

    /// Tests that have long gone on using a name get it from somewhere, such as a dependency that it moved to.
    fn is_long_used_by_tests(&self, proof: &SourceProof<NameAnswer>) -> bool {
        self.sightings.iter().any(|seen| seen.answer == NameAnswer::UsedByATest) && !is_recent(self.view, proof.commit)
    }

    /// A published doc cites the reader's code, unless the name comes with the doc or no other project would have it.
    fn is_not_the_readers(&self, name: &str, path: &str) -> Result<(), Silence> {
        let classifier = &self.view.classifier;
        let Some(folder) = classifier.published_folder(&self.doc.path) else { return Ok(()) };
        let is_particular =
            count_parts(name) >= audience::PARTS_OF_A_PARTICULAR_NAME && classifier.published_folder(path).is_none();
        if is_particular || repo_path::is_within(path, folder) { Ok(()) } else { Err(&READERS_OWN) }
    }

    fn is_not_derived(&self, name: &str, declaration: Declaration) -> Result<(), Silence> {
        let is_there = |question: &NameQuestion| self.search.is_settled(question);
        // Libraries derive the name of a setting from that of a field. Nothing derives that of a class.
        // Sample code may call a binding that is generated from a schema.
        let is_a_setting = declaration != Declaration::Definition || self.claim.setting == Setting::SampleCode;
        let is_derived = (is_a_setting && is_there(&NameQuestion::spelled(name)))
            || NameQuestion::without_a_verb(name).is_some_and(|property| is_there(&property))
            || NameQuestion::splits(name).iter().any(|pieces| pieces.iter().all(is_there));
        if is_derived { Err(&MAY_BE_DERIVED) } else { Ok(()) }
    }

    fn dead_flag(&self, name: &str, proof: &SourceProof<NameAnswer>) -> Result<Finding, Silence> {
        let departure = Departure::of(&self.view.cx, &self.claim.question, proof);
        match (&self.claim.setting, &self.claim.question) {
            (Setting::Command { parent: Some(parent), .. }, NameQuestion::Subcommand(_)) => {
                belongs_to(parent, &departure.before)?;
            }
            (Setting::Command { .. }, _) => {}
            (Setting::Prose | Setting::SampleCode, _) => self.is_not_the_readers(name, &proof.sighting.path)?,
        }
        if proof.time == ProofTime::BeforeItsBirth {
            self.is_asserted()?;
        }
        let finding = self.gone(&DEAD_FLAG, "is no longer registered", name, proof, &departure)?;
        let (before, after) = (departure.before.source(), departure.after.source());
        let may_have_a_new_form = !after.is_empty() && command_line::leaves_its_library(before, after);
        let is_certain = proof.time == ProofTime::InItsLife && self.claim.program().is_some() && !may_have_a_new_form;
        let code = CitedCode { held_in: proof.commit, path: &departure.before.path, removal: None };
        Ok(finding.with_label("not on the command line").with_severity(self.severity(is_certain, &code)))
    }

    /// `name` is the end of the claim's text.
    fn gone(
        &self,
        rule: &'static Rule,
        what_happened: &str,
        name: &str,
        proof: &SourceProof<NameAnswer>,
        departure: &Departure,
    ) -> Result<Finding, Silence> {
        let (doc, span, path) = (self.doc, &self.claim.span, &proof.sighting.path);
        audience::is_not_imported_anew(self.view, doc, span.start, departure.commit)?;
        if self.claim.setting == Setting::Prose {
            past_tense::was_not_reworded_with(self.view, doc, span, departure.commit)?;
        }
        let (written, when) = (doc.at(span), self.when(departure));
        let message = format!("`{written}` {what_happened}; it was removed from `{}` {when}", departure.before.path);
        let finding = |message: String| Finding::new(rule, doc.location(span), written, message).caused_by(path);
        let Some(successor) = successor(&self.claim.question, name, departure) else {
            audience::did_not_leave_with_its_package(self.view, doc, proof.commit, path)?;
            return Ok(finding(message).with_help("update the doc, or say there that it was removed"));
        };
        let new_text = format!("{}{successor}", &written[..written.len() - name.len()]);
        audience::does_not_name_the_successor(doc, span.start, &new_text)?;
        let fix = renaming::throughout(doc, span.clone(), &new_text);
        Ok(finding(format!("{message}, and seems to be `{new_text}` now")).with_fix(fix))
    }

    /// The commit cannot always be found, as across merges, and then the proof's commit is all that is known.
    fn when(&self, departure: &Departure) -> String {
        match (departure.commit, self.proof) {
            (None, Some(proof)) if !self.view.cx.past.is_a_base(proof.commit) => {
                format!("after {}", git::short(proof.commit))
            }
            (commit, _) => claims::when(commit),
        }
    }

    fn is_asserted(&self) -> Result<(), Silence> {
        match Mention::of(self.doc, &self.claim.span) {
            Mention::Example if self.claim.program().is_none() => Err(&AN_EXAMPLE),
            Mention::Output if self.claim.program().is_none() => Err(&AN_OUTPUT),
            _ => Ok(()),
        }
    }

    fn stale_default(&self, key: &str, stated: &str) -> Result<Finding, Silence> {
        let (path, literal) = only_literal(stated, self.sightings)?;
        let is_marked = literal.form == LiteralForm::Fallback || (path.contains(".env.") && number(stated).is_some());
        self.is_not_the_readers(key, path)?;
        let (doc, span, live) = (self.doc, &self.claim.span, &literal.value);
        let departure = self.proof.map(|proof| Departure::of(&self.view.cx, &self.claim.question, proof));
        // An unmarked value in another file may only override the default, which is now computed.
        let cause = match departure.filter(|departure| is_marked || departure.after.path == path) {
            Some(departure) => format!("; the earlier value was replaced {}", self.when(&departure)),
            None if is_marked && is_upper_snake(key) && are_comparable(stated, live) => String::new(),
            None => return Err(&NEVER_IN_THE_SOURCE),
        };
        let written = doc.at(span);
        let live = if is_capitalised(written) && matches!(stated, "true" | "false") {
            live[..1].to_uppercase() + &live[1..]
        } else {
            live.clone()
        };
        let message = format!("the default of `{key}` is `{live}` in `{path}`, and not `{written}`{cause}");
        let can_be_written = !live.contains(['`', '|', '<']);
        let fix = Fix::replace(Safety::Unsafe, format!("write `{live}`"), &doc.path, span.clone(), &live);
        let finding = Finding::new(&STALE_DEFAULT, doc.location(span), self.claim.subject(doc), message);
        Ok(finding
            .with_label(format!("the source has `{live}`"))
            .with_fix(Some(fix).filter(|_| can_be_written))
            .caused_by(path))
    }
}

/// Whether two values surely differ, with no history to show that the doc ever wrote them as the source does.
fn are_comparable(stated: &str, live: &str) -> bool {
    match (number(stated), number(live)) {
        // Zero and less often stand for "not set".
        (Some(one), Some(other)) => other > 0.0 && !UNIT_RATIOS.contains(&(one.max(other) / one.min(other))),
        _ => !stated.eq_ignore_ascii_case(live) && !live.contains(stated) && !stated.contains(live),
    }
}

/// The reader's own code then gives the variable its meaning, whatever ours does.
fn is_read_by_a_sample(doc: &Doc, variable: &str) -> bool {
    let reads_it = |place: WordPlace| declaration_at(&place) == Some(Declaration::Variable);
    let is_source_code =
        |block: &&Block| matches!(&block.kind, BlockKind::Code { language } if !language.ends_with("sh"));
    let mut samples = doc.markdown.blocks.iter().filter(is_source_code).filter_map(|block| doc.code_of(block));
    samples.any(|sample| WordPlace::find_all(sample, variable).any(reads_it))
}

fn is_a_platforms<'o>(name: &str, own: impl Fn() -> &'o OwnNames) -> bool {
    let words = parts(name);
    let Some(first) = words.first() else { return false };
    let own_names = || own().packages.iter().chain(&own().programs).map(|name| parts(name));
    if vocabulary::PLATFORM_PREFIXES.contains(first) {
        return !own_names().any(|own_name| words.starts_with(&own_name));
    }
    // A credential that is named for someone else is read by their tool too.
    let is_a_credential = name.ends_with("_API_KEY") || (name.ends_with("_TOKEN") && words.len() == 2);
    is_a_credential && own_names().next().is_some() && !own_names().any(|own_name| own_name.contains(first))
}

fn belongs_to(parent: &str, file: &SourceVersion) -> Result<(), Silence> {
    let text = format!("{} {}", file.path, file.source()).to_lowercase();
    if parts(parent).iter().all(|part| text.contains(part)) { Ok(()) } else { Err(&ANOTHER_COMMAND) }
}

/// A flag or a subcommand may be named after a field or a variant, and then so is its successor.
fn successor(question: &NameQuestion, name: &str, departure: &Departure) -> Option<String> {
    if matches!(question, NameQuestion::Name(_)) {
        return departure.successor_of(name).map(str::to_owned);
    }
    let mut forms = [name.to_owned()].into_iter().chain(spellings(name));
    let new_name = forms.find_map(|form| departure.successor_of(&form))?;
    Some(if name.contains('_') { new_name.to_owned() } else { parts(new_name).join("-") })
}
