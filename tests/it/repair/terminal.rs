//! `--interactive`, on a pseudo-terminal.

use std::fs::File;
use std::io::{Read, Write};

use rustix::fs::{Mode, OFlags};
use rustix::pty::{OpenptFlags, grantpt, openpt, ptsname, unlockpt};

use super::*;
use crate::support::BINARY;

const INTERACTIVE: &[&str] = &["fix", "--interactive", "--allow-existing"];
const GUESSES: &str =
    "# Setting up\n\n[One](#seting-up)\n\n# Testing it\n\n[Two](#testin-it)\n\n# Shipping it\n\n[Three](#shiping-it)\n";

impl TestRepo {
    /// Runs trueup on a pseudo-terminal. Types each answer once its question is on the
    /// screen, and gives all that was shown.
    pub fn converse(&self, arguments: &[&str], answers: &[&str]) -> String {
        let master = openpt(OpenptFlags::RDWR | OpenptFlags::NOCTTY).unwrap();
        grantpt(&master).and_then(|()| unlockpt(&master)).unwrap();
        let flags = OFlags::RDWR | OFlags::NOCTTY | OFlags::CLOEXEC;
        let slave = rustix::fs::open(ptsname(&master, Vec::new()).unwrap(), flags, Mode::empty()).unwrap();
        let end = || slave.try_clone().unwrap();
        let mut child = self.command(BINARY).args(arguments).stdin(end()).stdout(end()).stderr(end()).spawn().unwrap();
        drop(slave);
        let (mut terminal, mut screen, mut answered) = (File::from(master), String::new(), 0);
        let mut chunk = [0; 4096];
        while let Ok(len @ 1..) = terminal.read(&mut chunk) {
            screen += &String::from_utf8_lossy(&chunk[..len]);
            if screen.matches("[y/N").count() > answered {
                writeln!(terminal, "{}", answers.get(answered).unwrap_or(&"q")).unwrap();
                answered += 1;
            }
        }
        child.wait().unwrap();
        assert_eq!(answered, answers.len(), "{screen}");
        screen
    }
}

#[test]
fn each_guess_is_shown_old_against_new_and_only_a_yes_applies_it() {
    let repo = renamed(&[("CLAUDE.md", GUESSES)]);
    let screen = repo.converse(INTERACTIVE, &["y", "what?", "", "YES"]);
    assert!(screen.contains("-[Two](#testin-it)") && screen.contains("+[Two](#testing-it)"), "{screen}");
    assert_eq!(repo.read("CLAUDE.md"), GUESSES.replace("#seting", "#setting").replace("#shiping", "#shipping"));
    assert_eq!(repo.read("AGENTS.md"), MENDED);
}

#[test]
fn quitting_declines_the_rest() {
    let repo = renamed(&[("CLAUDE.md", GUESSES)]);
    repo.converse(INTERACTIVE, &["y", "q"]);
    assert_eq!(repo.read("CLAUDE.md"), GUESSES.replace("#seting", "#setting"));
}

#[test]
fn without_a_terminal_nothing_is_assumed() {
    let repo = renamed(&[("CLAUDE.md", GUESSES)]);
    let before = State::of(&repo);
    repo.trueup(&["fix", "--interactive"]).exits(2).says("not a terminal");
    before.still_holds(&repo);
}

#[test]
fn where_only_earlier_failures_stand_in_the_way_it_asks() {
    let repo = renamed(&[("CLAUDE.md", "See [the plan](plan.md).\n")]);
    assert!(repo.converse(&["fix"], &["n"]).contains("`trueup fix --allow-existing`"));
    assert_eq!(repo.read("AGENTS.md"), STALE);
    assert!(repo.converse(&["fix"], &["y"]).contains("would still fail on 1 earlier finding"));
    assert_eq!(repo.read("AGENTS.md"), MENDED);
}
