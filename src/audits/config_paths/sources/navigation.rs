//! The pages that documentation sites list.

use super::ConfigSource;
use crate::audits::config_paths::DEAD_PAGE;
use crate::audits::config_paths::dialect::{PathDialect, PathPattern};
use crate::audits::config_paths::entry::ConfigEntry;
use crate::audits::docs::sites::{self, NavigationEntry, Site, Sites};
use crate::finding::Outcome;
use crate::snapshot::Snapshot;

pub const SOURCE: ConfigSource = ConfigSource { reads: sites::may_configure_a_site, entries };

fn entries(snapshot: &Snapshot, _: &mut Outcome) -> Vec<ConfigEntry> {
    let entry = |NavigationEntry { file, span, written, folder }| {
        let pattern = PathPattern::new(PathDialect::Page, &folder, &written)?;
        Some(ConfigEntry { rule: &DEAD_PAGE, file, span, written, pattern, list: String::new() })
    };
    Sites::of(snapshot).known().iter().flat_map(Site::navigation).filter_map(entry).collect()
}
