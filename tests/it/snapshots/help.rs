//! What trueup says about itself.

use super::Transcript;
use crate::support::TestRepo;

/// Records the help of a command, and of each subcommand that it lists.
fn record_help(transcript: &mut Transcript, command: &str) {
    let help = transcript.trueup(format!("{command} --help").trim_start()).exits(0).stdout.clone();
    let listed = help.lines().skip_while(|line| *line != "Commands:").skip(1).take_while(|line| !line.is_empty());
    for line in listed {
        let is_wrapped_description = line.starts_with("   ");
        let name = line.split_whitespace().next().unwrap();
        if !is_wrapped_description && name != "help" {
            record_help(transcript, &format!("{command} {name}"));
        }
    }
}

#[test]
fn every_command() {
    let mut transcript = Transcript::new(&TestRepo::new());
    record_help(&mut transcript, "");
    transcript.assert_matches("help");
}

#[test]
fn explain() {
    let mut transcript = Transcript::new(&TestRepo::new());
    for arguments in ["explain", "explain docs/dead-path", "explain tracks/dependency-cycle", "explain docs/dead-pth"] {
        transcript.trueup(arguments);
    }
    transcript.assert_matches("explain");
}
