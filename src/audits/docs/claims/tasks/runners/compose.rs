//! Compose: the services of `docker compose up SERVICE…` and `docker compose exec SERVICE COMMAND`.

use crate::audits::docs::claims::tasks::arguments::Flags;
use crate::audits::docs::claims::tasks::listed::{ListedTask, TaskLookup};
use crate::audits::docs::claims::tasks::runner::{NamedTask, Runner, TaskEvidence, TaskScope};
use crate::formats::manifests::compose_file;
use crate::formats::shell::Word;

pub(super) static RUNNER: Runner = Runner {
    programs: &["docker", "docker-compose", "podman", "podman-compose"],
    format: &compose_file::FORMAT,
    is_task_file: |_| false,
    commands_in_prose: |_| Vec::new(),
    read_arguments: |program, arguments, scope| read(program, arguments, scope).unwrap_or_default(),
};

/// A local override file, which git ignores, may add services.
static SERVICE: ListedTask = ListedTask {
    noun: "service",
    format: &compose_file::FORMAT,
    evidence: TaskEvidence::OnlyProof,
    lookup: TaskLookup::WorkingDirectory,
    has_another_source: |_, _| false,
};

const TAKE_SERVICES: [&str; 12] =
    ["build", "create", "down", "kill", "logs", "ps", "pull", "restart", "rm", "start", "stop", "up"];
const TAKE_A_SERVICE_AND_A_COMMAND: [&str; 2] = ["exec", "run"];

static FLAGS_BEFORE_THE_SUBCOMMAND: Flags = Flags {
    file: &["-f", "--file"],
    with_a_value: &["-p", "--env-file", "--profile", "--project-name"],
    ..Flags::NONE
};

#[rustfmt::skip]
static FLAGS_OF_A_SUBCOMMAND: Flags = Flags {
    with_a_value: &["-e", "-n", "-u", "-w", "--env", "--name", "--scale", "--since", "--tail", "--user", "--workdir"],
    switches: &[
        "-T", "-d", "-f", "-i", "--build", "--detach", "--follow", "--force-recreate", "--no-cache", "--no-deps",
        "--remove-orphans", "--rm", "--service-ports", "--wait",
    ],
    ..Flags::NONE
};

fn read(program: &str, arguments: &[Word], scope: &mut TaskScope) -> Option<Vec<NamedTask>> {
    let arguments = match arguments {
        _ if program.ends_with("-compose") => arguments,
        [first, rest @ ..] if first.text == "compose" => rest,
        _ => return None,
    };
    let takes_a_command = |word: &Word| TAKE_A_SERVICE_AND_A_COMMAND.contains(&word.as_str());
    let at = arguments.iter().position(|word| takes_a_command(word) || TAKE_SERVICES.contains(&word.as_str()))?;
    if !FLAGS_BEFORE_THE_SUBCOMMAND.operands(&arguments[..at], scope)?.is_empty() {
        return None;
    }
    let mut services = FLAGS_OF_A_SUBCOMMAND.operands(&arguments[at + 1..], scope)?;
    if takes_a_command(&arguments[at]) {
        services.truncate(1);
    }
    Some(services.into_iter().map(|service| NamedTask::new(&SERVICE, service.clone())).collect())
}
