//! The command that starts a server, with `${VAR}` expanded, and what must never be shown of it.

use std::cmp::Reverse;
use std::collections::BTreeMap;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result};

use crate::os::child;

/// A shorter value, such as `1`, is no secret, and hiding it would garble any text.
const SHORTEST_GIVEN_SECRET: usize = 4;
/// The inherited environment is mostly ordinary words, such as `root` and `xterm`.
const SHORTEST_INHERITED_SECRET: usize = 8;

/// A variable's name and value.
type Variable = (String, String);

/// The server's environment, which its log and its error messages may quote.
pub(super) struct Secrets(Vec<Variable>);

pub(super) fn command(run: &[String], env: &BTreeMap<String, String>, directory: &Path) -> Result<(Command, Secrets)> {
    let mut given = Vec::new();
    let words = run.iter().map(|word| expand(word, &mut given)).collect::<Result<Vec<_>>>()?;
    let (program, arguments) = words.split_first().context("it has no program")?;
    let program = child::find_program(program, directory).context("its program was not found")?;
    let mut command = child::command(&program, directory);
    command.args(arguments);
    let passwords = arguments.iter().filter_map(|argument| password_in(argument));
    given.extend(passwords.map(|password| ("PASSWORD".to_owned(), password.to_owned())));
    for (name, value) in env {
        let value = expand(value, &mut given)?;
        command.env(name, &value);
        given.push((name.clone(), value));
    }
    let inherited =
        std::env::vars_os().filter_map(|(name, value)| Some((name.into_string().ok()?, value.into_string().ok()?)));
    Ok((command, Secrets::new(given, inherited)))
}

/// Replaces `${NAME}` and `${NAME:-default}`, adding each variable that it reads to `read`.
pub(super) fn expand(text: &str, read: &mut Vec<Variable>) -> Result<String> {
    let (mut expanded, mut rest) = (String::new(), text);
    while let Some((before, opened)) = rest.split_once("${")
        && let Some((inner, after)) = opened.split_once('}')
    {
        let (name, default) = match inner.split_once(":-") {
            Some((name, default)) => (name, Some(default)),
            None => (inner, None),
        };
        let set = match std::env::var(name) {
            // As in a shell, the default also stands in for an empty value.
            Ok(value) if value.is_empty() && default.is_some() => None,
            value => value.ok(),
        };
        let value = set.or(default.map(str::to_owned)).with_context(|| format!("the variable `{name}` is not set"))?;
        expanded.extend([before, &value]);
        read.push((name.to_owned(), value));
        rest = after;
    }
    Ok(expanded + rest)
}

impl Secrets {
    fn new(given: Vec<Variable>, inherited: impl Iterator<Item = Variable>) -> Self {
        let given = given.into_iter().map(|variable| (variable, SHORTEST_GIVEN_SECRET));
        let mut secrets = Vec::new();
        for ((name, value), shortest) in given.chain(inherited.map(|variable| (variable, SHORTEST_INHERITED_SECRET))) {
            let lines = value.lines().map(str::trim).filter(|line| line.len() >= shortest);
            let password = password_in(&value).filter(|password| password.len() >= SHORTEST_GIVEN_SECRET);
            for part in lines.chain(password) {
                let as_json = serde_json::Value::from(part).to_string();
                secrets.extend([part, &as_json[1..as_json.len() - 1]].map(|form| (name.clone(), form.to_owned())));
            }
        }
        secrets.sort_by_key(|(_, value)| Reverse(value.len()));
        Self(secrets)
    }

    /// The text with `${NAME}` in place of each value.
    pub fn hide_in(&self, text: &str) -> String {
        let (mut hidden, mut rest) = (String::new(), text);
        while let Some(character) = rest.chars().next() {
            let secret = self.0.iter().find(|(_, value)| rest.starts_with(value));
            match secret {
                Some((name, _)) => hidden.extend(["${", name, "}"]),
                None => hidden.push(character),
            }
            rest = &rest[secret.map_or(character.len_utf8(), |(_, value)| value.len())..];
        }
        hidden
    }
}

fn password_in(url: &str) -> Option<&str> {
    let (credentials, _) = url.split_once("://")?.1.rsplit_once('@')?;
    Some(credentials.split_once(':')?.1)
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;

    use super::*;

    #[test]
    fn a_value_is_hidden_whole_in_part_and_as_json() {
        let variable = |name: &str, value: &str| (name.to_owned(), value.to_owned());
        let given = vec![variable("URL", "db://me:hunter2@host"), variable("KEY", "a\"bcd\nefgh"), variable("N", "1")];
        let secrets = Secrets::new(given, [variable("USER", "root"), variable("TOKEN", "0123456789")].into_iter());
        assert_eq!(
            secrets.hide_in(r#"1 root db://me:hunter2@host hunter2 "a\"bcd\nefgh" 0123456789"#),
            r#"1 root ${URL} ${URL} "${KEY}\n${KEY}" ${TOKEN}"#
        );
    }

    proptest! {
        #![proptest_config(crate::base::property::repeatable())]

        #[test]
        fn a_default_stands_in_for_an_unset_variable(before in "[$é}:-]{0,6}", default in "[${é:-]{0,6}", after in "[${é:-]{0,6}") {
            let expanded = expand(&format!("{before}${{TRUEUP_NEVER_SET:-{default}}}{after}"), &mut Vec::new());
            prop_assert_eq!(expanded.unwrap(), format!("{before}{default}{after}"));
        }
    }
}
