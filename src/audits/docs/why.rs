//! How one doc is treated, and what became of each claim in it.

use anyhow::{Result, anyhow, bail};

use super::driver::KindEntry;
use super::{Doc, DocKind, classify, driver};
use crate::audits::kit::Context;
use crate::finding::{DocExplanation, DocTreatment};

pub fn explain<'a>(cx: &Context<'a>, path: &str, kinds: &[KindEntry<'a>]) -> Result<DocExplanation> {
    // A symlinked doc is checked at its target.
    let Some(file) = cx.snapshot.file_at(path) else { bail!("there is no file `{path}` in this repository") };
    let all = classify::all(cx.snapshot, cx.config);
    let Some((_, classification)) = all.iter().find(|(doc, _)| *doc == file) else {
        bail!("`{path}` is not Markdown, so the docs audit does not read it")
    };
    let treatment = match classification.kind {
        Some(DocKind::Agent) => DocTreatment::Agent,
        Some(DocKind::Other) => DocTreatment::Other,
        None => DocTreatment::LeftOut,
    };
    let (mut claims, mut unchecked) = (Vec::new(), Vec::new());
    if let Some(kind) = classification.kind {
        let doc = Doc::load(cx.snapshot, &file, kind).map_err(|cause| anyhow!(cause.about(&file)))?;
        claims = driver::explain(cx, &doc, kinds, &mut unchecked);
    }
    unchecked.sort();
    unchecked.dedup();
    Ok(DocExplanation { path: file, treatment, reason: classification.reason, claims, unchecked })
}
