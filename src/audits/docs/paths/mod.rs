//! Paths, links and imports: where each leads, and what became of those that lead nowhere.

mod claims;
mod fate;
mod finding;
mod names;
mod resolve;
mod setting;
mod trees;
mod verdict;

pub use self::resolve::{Resolver, Standing};
pub use self::verdict::{Case, Evidence};
