//! Reading the config and the baseline from a snapshot.

use anyhow::{Context, Result};

use super::baseline::{self, Baseline};
use crate::base::text::Text;
use crate::config::{self, Config};
use crate::snapshot::{Snapshot, Unreadable};

/// The config and the baseline. A base is checked under the new side's policy, not its own.
pub struct Policy {
    pub config: Config,
    pub baseline: Baseline,
}

impl Policy {
    pub fn load(snapshot: &Snapshot) -> Result<Self> {
        let config = read_if_present(snapshot, config::FILE)?.map(Config::parse).transpose()?.unwrap_or_default();
        super::validate(&config)?;
        let baseline = read_if_present(snapshot, baseline::FILE)?.map(|text| Baseline::parse(&text)).transpose()?;
        Ok(Self { config, baseline: baseline.unwrap_or_default() })
    }
}

fn read_if_present(snapshot: &Snapshot, path: &str) -> Result<Option<Text>> {
    let read = match snapshot.text(path) {
        // Such a filter more often reformats than encrypts, so the stored bytes are tried. If it encrypts, parsing fails.
        Err(Unreadable::Filtered(_)) => snapshot.raw_bytes(path).map(Text::decode),
        read => read,
    };
    match read {
        Err(Unreadable::Absent) => Ok(None),
        read => read.map(Some).with_context(|| format!("cannot read {path}")),
    }
}
