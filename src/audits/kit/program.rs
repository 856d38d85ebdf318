//! A program that a repository names. An audit may start one only if
//! `Environment::objection_to_starting` has none.

/// Something that a repository asks us to start. A change to any field withdraws the trust.
#[derive(Debug, Clone, PartialEq)]
pub struct Program {
    /// Such as "command `lint`".
    pub name: String,
    /// What decides what is run, by the name of its setting.
    pub settings: Vec<(&'static str, Vec<String>)>,
    /// More of the same that is never shown, such as the values of environment variables.
    pub hidden: Vec<String>,
}
