//! A setting that says how long a program may take.

use std::time::Duration;

use schemars::JsonSchema;
use serde::Deserialize;

#[derive(Debug, Clone, Copy, PartialEq, Deserialize, JsonSchema)]
#[serde(try_from = "String")]
pub struct Timeout(pub Duration);

impl Default for Timeout {
    fn default() -> Self {
        Self(Duration::from_secs(600))
    }
}

impl TryFrom<String> for Timeout {
    type Error = String;

    fn try_from(written: String) -> Result<Self, Self::Error> {
        match written.parse::<jiff::SignedDuration>() {
            Ok(duration) if duration.is_positive() => Ok(Self(duration.unsigned_abs())),
            _ => Err(format!("`{written}` is not a length of time; write one such as `90s`, `5m` or `1h 30m`")),
        }
    }
}

impl std::fmt::Display for Timeout {
    fn fmt(&self, formatter: &mut std::fmt::Formatter<'_>) -> std::fmt::Result {
        write!(formatter, "{:#}", jiff::SignedDuration::try_from(self.0).unwrap_or(jiff::SignedDuration::MAX))
    }
}
