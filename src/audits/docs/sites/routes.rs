//! The steps by which generators turn a page's path into its route.

use crate::base::repo_path;
use crate::formats::markdown::{is_markdown, split_front_matter};
use crate::formats::yaml::Node;

/// The keys of front matter that some generator takes a route from.
const ROUTE_KEYS: [&str; 5] = ["slug", "id", "url", "aliases", "parse_number_prefixes"];

/// Such a page has no headings that we could read, but it has a route.
const OTHER_PAGES: [&str; 9] = ["tsx", "jsx", "js", "astro", "html", "rst", "ipynb", "mdoc", "adoc"];

pub struct SourcePage<'p> {
    /// Below its section's folder, without the extension.
    pub stem: &'p str,
    pub front_matter: Option<&'p Node>,
}

impl SourcePage<'_> {
    pub fn field(&self, key: &str) -> Option<&str> {
        self.front_matter?.get(key)?.as_str()
    }

    /// Its stem, or for a page with one of these names its folder.
    pub fn without_index(&self, names: &[&str]) -> &str {
        let name = repo_path::file_name(self.stem);
        if names.iter().any(|index| name.eq_ignore_ascii_case(index)) {
            repo_path::parent(self.stem)
        } else {
            self.stem
        }
    }
}

/// The names that some generator gives to the page of a folder.
pub const INDEX_NAMES: [&str; 5] = ["index", "readme", "_index", "page", "+page"];

pub fn is_a_page(path: &str) -> bool {
    is_markdown(path) || repo_path::extension(path).is_some_and(|extension| OTHER_PAGES.contains(&extension))
}

pub fn without_extension(path: &str) -> &str {
    repo_path::extension(path).map_or(path, |extension| &path[..path.len() - extension.len() - 1])
}

pub fn is_an_index(path: &str) -> bool {
    let name = repo_path::file_name(without_extension(path));
    INDEX_NAMES.iter().any(|index| name.eq_ignore_ascii_case(index))
}

/// The last segment of a page's route, as most generators make it.
pub fn page_name(path: &str) -> &str {
    let page = if is_an_index(path) { repo_path::parent(path) } else { without_extension(path) };
    without_number_prefix(repo_path::file_name(page))
}

/// `02-setup` is `setup`, but `1.2-notes` and `2031-05` keep their numbers.
pub fn without_number_prefix(name: &str) -> &str {
    let after_number = name.trim_start_matches(|character: char| character.is_ascii_digit());
    let rest = after_number.trim_start().trim_start_matches(['-', '_', '.']).trim_start();
    let is_a_prefix = after_number.len() < name.len() && rest.len() < after_number.trim_start().len();
    let is_a_date_or_version = rest.len() + 1 == after_number.len() && rest.starts_with(|it: char| it.is_ascii_digit());
    if is_a_prefix && !is_a_date_or_version && !rest.is_empty() { rest } else { name }
}

/// Such as `de`, `zh-CN` and `pt_BR`.
pub fn is_a_language_code(name: &str) -> bool {
    let (language, region) = name.split_once(['-', '_']).unwrap_or((name, ""));
    language.len() == 2 && language.bytes().all(|byte| byte.is_ascii_lowercase()) && region.len() <= 4
}

pub fn map_segments(route: &str, map: impl Fn(&str) -> String) -> String {
    route.split('/').map(map).filter(|segment| !segment.is_empty()).collect::<Vec<_>>().join("/")
}

pub fn without_number_prefixes(route: &str) -> String {
    map_segments(route, |segment| without_number_prefix(segment).to_owned())
}

/// A folder in round brackets only groups pages.
pub fn without_groups(route: &str) -> String {
    map_segments(route, |name| if name.starts_with('(') && name.ends_with(')') { String::new() } else { name.into() })
}

/// The lines of a page's front matter that may give it a route. None in most pages.
pub fn route_declarations(source: &str) -> Vec<&str> {
    let front_matter = split_front_matter(source).map_or("", |(span, _)| &source[span]);
    let has_a_route_key = |line: &str| line.split_once(':').is_some_and(|(key, _)| ROUTE_KEYS.contains(&key));
    let mut is_in_one = false;
    let lines = front_matter.lines().filter(|line| {
        is_in_one = has_a_route_key(line) || (is_in_one && line.starts_with([' ', '-']));
        is_in_one
    });
    lines.collect()
}
