//! Where the binary comes from: a release on a loopback server, a build, or the cache.

use std::io::{BufRead, BufReader, Write};
use std::net::TcpListener;
use std::path::PathBuf;

use super::push_that_breaks_login;
use super::runner::{Job, SOURCE};
use crate::support::{BINARY, Ran};

const TAG: &str = concat!("v", env!("CARGO_PKG_VERSION"));
const ARCHIVE: &str = "trueup-x86_64-unknown-linux-gnu.tar.gz";

/// Serves the files below a directory until the tests end.
fn serve(directory: PathBuf) -> String {
    let listener = TcpListener::bind("127.0.0.1:0").unwrap();
    let address = format!("http://{}", listener.local_addr().unwrap());
    std::thread::spawn(move || {
        for mut stream in listener.incoming().flatten() {
            let head: Vec<_> =
                BufReader::new(&stream).lines().map_while(Result::ok).take_while(|line| !line.is_empty()).collect();
            let file = head[0].split(' ').nth(1).map(|path| directory.join(&path[1..]));
            let (status, body) = std::fs::read(file.unwrap()).map_or((404, Vec::new()), |body| (200, body));
            write!(stream, "HTTP/1.0 {status} -\r\nContent-Length: {}\r\n\r\n", body.len()).unwrap();
            stream.write_all(&body).unwrap();
        }
    });
    address
}

/// A job that uses the action at `reference`, and the directory of the one release, made as the
/// release workflow makes it. Its binary and that of a stand-in cargo each leave a mark when run.
#[allow(clippy::print_stderr)]
fn job_at(reference: &str) -> Option<(Job, PathBuf)> {
    if which::which("curl").is_err() {
        eprintln!("skipped: this test needs curl");
        return None;
    }
    let mut job = push_that_breaks_login().input("binary", "");
    let repo = &job.checkout;
    for mark in ["released", "built"] {
        let script = format!("#!/bin/sh\ntouch '{}'\nexec '{BINARY}' \"$@\"\n", repo.beside(mark).display());
        repo.write_executable(repo.beside(&format!("{mark}.sh")), &script);
    }
    let cargo = format!(
        "#!/bin/sh\n[ -f action.yml ] && [ \"$1 $2 $3 $4\" = 'build --release --locked --target-dir' ] || exit 9\n\
         echo Compiling; mkdir -p \"$5/release\"; cp '{}' \"$5/release/trueup\"\n",
        repo.beside("built.sh").display()
    );
    repo.write_executable(repo.beside("bin/cargo"), &cargo);

    let release = repo.beside(&format!("server/acme/trueup/releases/download/{TAG}"));
    let mut package = repo.command("sh");
    package.current_dir(SOURCE).envs(&job.variables).envs([("GITHUB_REF_TYPE", "tag"), ("GITHUB_REF_NAME", TAG)]);
    Ran::of(package.arg(".github/action/package.sh").args([&repo.beside("released.sh"), &release])).exits(0);

    let path = format!("{}:{}", repo.beside("bin").display(), std::env::var("PATH").unwrap());
    let server = serve(repo.beside("server"));
    if !reference.is_empty() {
        let unpacked = format!("_actions/acme/trueup/{reference}");
        repo.symlink(&format!("../../{unpacked}"), SOURCE);
        job.variables.insert("GITHUB_ACTION_PATH", repo.beside(&unpacked).display().to_string());
    }
    // As inside another composite action.
    job.context.insert("github.action_repository".to_owned(), "acme/outer".to_owned());
    job.context.insert("github.action_ref".to_owned(), "v9".to_owned());
    Some((job.variable("PATH", &path).variable("GITHUB_SERVER_URL", &server), release))
}

fn marks(job: &Job) -> Vec<&'static str> {
    ["released", "built"].into_iter().filter(|mark| job.checkout.beside(mark).exists()).collect()
}

#[track_caller]
fn checks_with(job: &Job, mark: &str) {
    let finished = job.run();
    assert_eq!(finished.annotated(), ["AGENTS.md:1"], "{}", finished.ran.stdout);
    assert_eq!(marks(job), [mark]);
}

#[test]
fn the_release_of_the_action_s_own_ref_is_downloaded() {
    let Some((job, release)) = job_at(TAG) else { return };
    std::fs::remove_file(release.join("source.sha256")).unwrap();
    checks_with(&job, "released");
}

#[test]
fn an_archive_with_a_bad_checksum_is_never_run() {
    let Some((job, release)) = job_at(TAG) else { return };
    job.checkout.write(release.join(format!("{ARCHIVE}.sha256")), format!("{}  {ARCHIVE}\n", "0".repeat(64)));
    job.run().ran.exits(2).says("does not match the checksum");
    assert!(marks(&job).is_empty());
}

#[test]
fn an_archive_without_a_checksum_is_not_used() {
    let Some((job, release)) = job_at(TAG) else { return };
    std::fs::remove_file(release.join(format!("{ARCHIVE}.sha256"))).unwrap();
    checks_with(&job, "built");
    job.run().ran.says(&format!("{TAG}/{ARCHIVE}.sha256: curl: (22)")).says("404");
}

#[test]
fn a_pinned_commit_uses_a_release_only_if_their_sources_are_the_same() {
    let Some((job, release)) = job_at(&"a".repeat(40)) else { return };
    checks_with(&job, "released");
    std::fs::remove_file(job.checkout.beside("released")).unwrap();
    job.checkout.write(release.join("source.sha256"), "0".repeat(64));
    checks_with(&job, "built");
}

#[test]
fn a_build_is_cached_even_when_the_check_fails() {
    let Some((job, _)) = job_at("") else { return };
    job.run().ran.exits(1).says("Compiling");
    job.run().ran.exits(1).never_says("Compiling").says("src/session.ts");
    assert_eq!(marks(&job), ["built"]);
}
