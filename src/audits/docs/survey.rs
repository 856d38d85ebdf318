//! The references of a doc that hold, which the `context` audit scores.

use super::Doc;
use super::claims::ClaimKind;
use super::claims::paths::Paths;
use super::claims::tasks::Tasks;
use super::references::PathForm;
use super::resolver::PathMatch;
use super::view::View;
use crate::audits::kit::Context;
use crate::formats::Span;

#[derive(Debug, Default)]
pub struct DocSurvey {
    /// Each with the path that it resolves to.
    pub live_paths: Vec<(Span, String)>,
    pub live_commands: Vec<Span>,
    /// Those of the live paths that are not where their section says.
    pub strays: Vec<Stray>,
}

/// A file named in a section about one directory, and found only outside it.
#[derive(Debug)]
pub struct Stray {
    pub span: Span,
    pub owner: String,
    pub found: String,
}

pub fn survey(cx: &Context, docs: &[&Doc]) -> Vec<DocSurvey> {
    let view = View::new(cx);
    let (paths, tasks) = (Paths::new(view.clone()), Tasks::new(view.clone()));
    docs.iter().map(|doc| survey_one(&view, &paths, &tasks, doc)).collect()
}

fn survey_one(view: &View, paths: &Paths, tasks: &Tasks, doc: &Doc) -> DocSurvey {
    let references = paths.paths_and_links(doc);
    let matches = view.paths.match_all(doc, &doc.path, &references);
    let mut survey = DocSurvey::default();
    for (reference, found) in references.iter().zip(&matches).filter(|(reference, _)| !reference.path.is_empty()) {
        let span = reference.subject.clone();
        if let PathMatch::Approximate { reading, outside_of: Some(owner), .. } = found {
            survey.strays.push(Stray { span: span.clone(), owner: owner.clone(), found: reading.path.clone() });
        }
        match found.reading() {
            Some(_) if reference.form == PathForm::Program => survey.live_commands.push(span),
            Some(reading) => survey.live_paths.push((span, reading.path.clone())),
            None => {}
        }
    }
    survey.live_commands.extend(tasks.defined_in(doc));
    survey
}
