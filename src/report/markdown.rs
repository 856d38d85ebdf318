pub fn render(report: &crate::finding::Report, _notes: bool) -> String {
    super::tally(report)
}
