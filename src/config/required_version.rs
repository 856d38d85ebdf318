//! `required-version`: which releases of trueup may read a config.

use semver::{Prerelease, Version, VersionReq};
use serde::Deserialize;
use toml::Spanned;

const OWN_VERSION: &str = env!("CARGO_PKG_VERSION");

/// Read apart from the other keys, since a config for a later release may have some that this one does not know.
#[derive(Deserialize)]
#[serde(rename_all = "kebab-case")]
struct RequiredVersion {
    required_version: Spanned<String>,
}

/// Why this release may not use the config, with the offset of the setting.
pub(super) fn objection(config: &str) -> Option<(usize, String)> {
    let setting = toml::from_str::<RequiredVersion>(config).ok()?.required_version;
    let wanted = setting.get_ref();
    let problem = match VersionReq::parse(wanted) {
        Ok(requirement) if is_met(&requirement) => return None,
        Ok(_) => {
            format!("this repository needs trueup `{wanted}`, and this is {OWN_VERSION}; install a version that fits")
        }
        Err(error) => format!("`{wanted}` is not a requirement such as `>=1.2`: {error}"),
    };
    Some((setting.span().start, problem))
}

/// A release candidate counts as its release too.
fn is_met(requirement: &VersionReq) -> bool {
    Version::parse(OWN_VERSION)
        .is_ok_and(|own| requirement.matches(&own) || requirement.matches(&Version { pre: Prerelease::EMPTY, ..own }))
}
