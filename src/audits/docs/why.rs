//! How one doc is treated, and what became of each claim in it.

use anyhow::{Result, anyhow, bail};

use super::classify::Classification;
use super::driver::KindEntry;
use super::view::View;
use super::{Doc, DocKind, driver};
use crate::audits::kit::Context;
use crate::finding::{DocExplanation, DocTreatment};

pub fn explain<'a>(cx: &Context<'a>, path: &str, kinds: &[KindEntry<'a>]) -> Result<DocExplanation> {
    // A symlinked doc is checked at its target.
    let Some(file) = cx.snapshot.file_at(path) else { bail!("there is no file `{path}` in this repository") };
    let view = View::new(cx);
    let Some((_, mut classification)) = view.classifier.classify(cx.snapshot, |doc| doc == file).pop() else {
        bail!("`{path}` is not Markdown, so the docs audit does not read it")
    };
    let (mut claims, mut unchecked) = (Vec::new(), Vec::new());
    if let Some(kind) = classification.kind {
        let doc = Doc::load(cx.snapshot, &file, kind).map_err(|cause| anyhow!(cause.about(&file)))?;
        match view.classifier.notice_in(&doc) {
            Some(reason) => classification = Classification { kind: None, reason },
            None => claims = driver::explain(view, &doc, kinds, &mut unchecked),
        }
    }
    let treatment = match classification.kind {
        Some(DocKind::Agent) => DocTreatment::Agent,
        Some(DocKind::Other) => DocTreatment::Other,
        None => DocTreatment::LeftOut,
    };
    unchecked.sort();
    unchecked.dedup();
    Ok(DocExplanation { path: file, treatment, reason: classification.reason, claims, unchecked })
}
