//! Asking the source about names, with no grammar: what it says of one now, and what it said earlier.
//!
//! The source is every file that is text and no doc. A kind of claim puts a [`question::SourceQuestion`] to each file
//! that holds one of its words.

pub mod departure;
pub mod earlier_files;
pub mod edits;
pub mod files;
pub mod memory;
pub mod name_search;
pub mod programs;
pub mod proof;
pub mod question;
pub mod search;
pub mod spelled_files;
pub mod word_hashes;
pub mod word_index;
