//! The flags that `check` and `fix` share, so that the advice of one can name the other with the same scope.

use std::path::PathBuf;

use anyhow::Result;

use super::common::{ChangeArgs, EnvironmentArgs, SelectionArgs};
use crate::base::repo_path;
use crate::engine::{Scope, Selection};
use crate::finding::Severity;

#[derive(clap::Args)]
pub(super) struct TargetArgs {
    /// Only the findings in, or caused by, these files or directories
    #[arg(value_name = "PATH")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    pub change: ChangeArgs,
    #[command(flatten)]
    selection: SelectionArgs,
    /// The lowest severity that fails [default: high]
    #[arg(long, value_name = "SEVERITY")]
    pub fail_on: Option<Severity>,
    #[command(flatten)]
    pub environment: EnvironmentArgs,
}

impl TargetArgs {
    pub fn selection(&self) -> Selection {
        self.selection.clone().into()
    }

    /// The paths, relative to the root.
    pub fn paths(&self, scope: &Scope) -> Result<Vec<String>> {
        self.paths.iter().map(|path| scope.known_path(path)).collect()
    }

    /// `trueup fix` with these flags, as it would be typed where this command was.
    pub fn fix_command(&self) -> String {
        let mut words = vec!["trueup".to_owned(), "fix".to_owned()];
        for path in self.paths.iter().map(|path| repo_path::from_os(path)) {
            words.push(if path.starts_with('-') { format!("./{path}") } else { path });
        }
        if self.change.staged {
            words.push("--staged".to_owned());
        }
        let Selection { select, ignore } = self.selection();
        let with_values = [
            ("--since", self.change.since.clone().unwrap_or_default()),
            ("--select", select.join(",")),
            ("--ignore", ignore.join(",")),
            ("--fail-on", self.fail_on.map(|severity| severity.to_string()).unwrap_or_default()),
        ];
        for (flag, value) in with_values.into_iter().filter(|(_, value)| !value.is_empty()) {
            words.extend([flag.to_owned(), value]);
        }
        words.extend(self.environment.as_typed());
        // Only a NUL cannot be quoted, and no argument holds one.
        shlex::try_join(words.iter().map(String::as_str)).unwrap_or_else(|_| words.join(" "))
    }
}
