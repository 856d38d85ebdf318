//! Writing a link to another page in the form that its site takes, and that it had before.

use crate::audits::docs::references::Reference;
use crate::audits::docs::resolver::{PageLinks, Reading, is_a_route};
use crate::audits::docs::sites::{Site, UrlStyle, is_an_index};
use crate::base::repo_path;
use crate::formats::markdown::is_markdown;

/// A link that its site read as a route, and the file that it led to.
pub struct RouteText<'r, 'a> {
    pub links: &'r PageLinks<'r, 'a>,
    pub link: &'r Reference,
    pub then: &'r Reading,
    /// Where its page was then, and is now.
    pub old_doc_path: &'r str,
    pub doc_path: &'r str,
}

impl RouteText<'_, '_> {
    /// Whether it took a site to find the file, so that the file's path cannot stand in the link.
    pub fn is_needed(&self) -> bool {
        let is_from_the_root = self.link.path.starts_with('/');
        let start = if is_from_the_root { "" } else { repo_path::parent(self.old_doc_path) };
        let is_a_plain_path = repo_path::join(start, &self.link.path).is_some_and(|path| path == self.then.path);
        let is_on_the_site =
            is_from_the_root && self.links.site().is_known() && self.links.site().section_of(&self.then.path).is_some();
        self.link.variable.is_none() && (!is_a_plain_path || is_on_the_site)
    }

    /// `None` if the site does not serve the target.
    pub fn leading_to(&self, target: &str) -> Option<String> {
        let written = self.link.path.as_str();
        let is_a_path_from_its_start = repo_path::join(&self.then.base, written).is_some_and(|it| it == self.then.path);
        if is_markdown(written)
            && is_a_path_from_its_start
            && let Some(below) = repo_path::strip_directory(target, &self.then.base)
            && self.links.site().second_start_for(self.doc_path) == Some(&self.then.base)
        {
            return Some(if written.starts_with('/') { format!("/{below}") } else { below.to_owned() });
        }
        let mut text =
            if written.starts_with('/') { format!("/{}", self.absolute(target)?) } else { self.relative(target)? };
        if !is_a_route(written) {
            return Some(text);
        }
        let is_a_folder =
            text.ends_with(['/', '.']) || (is_an_index(target) && self.links.site().urls() == UrlStyle::File);
        if written.ends_with(".html") && !is_a_folder {
            text.push_str(".html");
        } else if written.ends_with(".html") {
            text = format!("{}/index.html", text.trim_end_matches('/'));
        } else if (is_a_folder || (written.ends_with('/') && self.may_end_in_a_slash())) && !text.ends_with('/') {
            text.push('/');
        }
        Some(text)
    }

    fn may_end_in_a_slash(&self) -> bool {
        self.links.site().urls() != UrlStyle::File
    }

    fn absolute(&self, target: &str) -> Option<String> {
        let site = self.links.site();
        let written = Site::without_page_ending(self.link.path.trim_matches('/'));
        if site.is_known() {
            // A base path may have the name of a folder of pages.
            let had_a_base = self.routes_of(&self.then.path).iter().all(|route| route != written);
            let base = site.bases().find(|base| had_a_base && repo_path::is_within(written, base)).unwrap_or_default();
            return repo_path::join(base, self.routes_of(target).first()?);
        }
        // The spelling of the old page's route that the link had is the one to use for the new page.
        let roots = self.routes_of_folder(&self.then.base);
        let spellings = self.routes_of(&self.then.path).into_iter().zip(self.routes_of(target));
        spellings.zip(roots).find_map(|((old, new), root)| {
            let base = written.strip_suffix(repo_path::strip_directory(&old, &root)?)?;
            repo_path::join(base.trim_end_matches('/'), repo_path::strip_directory(&new, &root)?)
        })
    }

    fn relative(&self, target: &str) -> Option<String> {
        let start = if self.then.base == self.old_doc_path { self.doc_path } else { repo_path::parent(self.doc_path) };
        let starts = self.links.relative_starts();
        let mut starts: Vec<_> = starts.iter().filter(|it| it.start == start || starts.len() == 1).collect();
        let mut routes = self.routes_of(target);
        if !self.links.site().is_known() && !self.has_the_number_prefixes() && routes.len() > 1 {
            routes.remove(0);
            starts.reverse();
        }
        let text = repo_path::relative_to(routes.first()?, &starts.first()?.route);
        Some(if self.link.path.starts_with("./") && !text.starts_with('.') { format!("./{text}") } else { text })
    }

    /// Whether the link spelt its page's name as the file does.
    fn has_the_number_prefixes(&self) -> bool {
        let routes = self.routes_of(&self.then.path);
        let name = repo_path::file_name(Site::without_page_ending(self.link.path.trim_end_matches('/')));
        routes.first() != routes.get(1)
            && routes.first().is_some_and(|route| repo_path::file_name(route) == name)
            && name.starts_with(|first: char| first.is_ascii_digit())
    }

    /// For an unknown site there are several, in a fixed order.
    fn routes_of(&self, file: &str) -> Vec<String> {
        let site = self.links.site();
        if is_a_route(&self.link.path) && (is_markdown(file) || site.route_of_asset(file).is_none()) {
            site.routes_of(file)
        } else if !site.is_known() {
            vec![file.to_owned()]
        } else if is_markdown(file) {
            Vec::from_iter(site.source_path_of(file))
        } else {
            Vec::from_iter(site.route_of_asset(file))
        }
    }

    fn routes_of_folder(&self, folder: &str) -> Vec<String> {
        let mut routes = self.links.site().routes_by_path(&repo_path::child(folder, "index.md"));
        routes.truncate(2);
        routes.push(folder.to_owned());
        routes
    }
}
