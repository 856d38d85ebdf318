pub fn render(report: &crate::finding::Report, _notes: bool) -> anyhow::Result<String> {
    Ok(super::tally(report))
}
