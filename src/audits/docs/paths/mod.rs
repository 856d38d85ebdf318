//! Paths, links and imports: where each leads, and what became of those that lead nowhere.

mod fate;
mod finding;
mod names;
mod resolve;
mod trees;
mod verdict;

pub use self::resolve::{Place, Resolver, Standing};
pub use self::verdict::{Case, Evidence};
