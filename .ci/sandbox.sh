# shellcheck shell=bash
# A temporary directory, and git cut off from the user's config, for the scripts in checks/.

sandbox=$(mktemp -d)
trap 'rm -rf "$sandbox"' EXIT
export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
export GIT_AUTHOR_NAME=Test GIT_AUTHOR_EMAIL=test@example.com GIT_COMMITTER_NAME=Test GIT_COMMITTER_EMAIL=test@example.com

# Makes and enters a repository whose AGENTS.md names src/login.ts.
new_repository() {
  git init --quiet --initial-branch main "$sandbox/$1"
  cd "$sandbox/$1" || return
  mkdir src
  echo "export function login() {}" >src/login.ts
  echo "Login lives in \`src/login.ts\`." >AGENTS.md
  git add --all
  git commit --quiet --message start
}

# All that the last command under `exits` printed.
said=$sandbox/said

fail() {
  cat "$said"
  echo "${PWD##*/}: $1"
  exit 1
}

exits() {
  local expected=$1 status=0
  shift
  "$@" >"$said" 2>&1 </dev/null || status=$?
  [ "$status" = "$expected" ] || fail "\`$*\` ended with $status, not $expected"
}

says() { grep --quiet --fixed-strings "$1" "$said" || fail "expected: $1"; }

# documented PAGE HEADING: the first block of code under that heading.
documented() {
  awk -v heading="$2" '$0 == heading { found = 1 } found && /^```/ { if (inside++) exit; next } inside' "$1"
}

# In a repository from `new_repository`, a good commit must pass and a bad one must not.
stops_a_bad_commit() {
  git add --all
  exits 0 git commit --allow-empty --message "set up"
  git mv src/login.ts src/session.ts
  exits 1 git commit --message rename
  says AGENTS.md:1
  says src/session.ts
}

# Leaves on PATH only git, the named programs and the system's own, without any of Rust's.
path_without_rust() {
  local name
  mkdir "$sandbox/tools" "$sandbox/system"
  for name in git "$@"; do ln -s "$(command -v "$name")" "$sandbox/tools"; done
  ln -s /usr/bin/* "$sandbox/system"
  rm -f "$sandbox"/system/{cargo*,rust*,trueup}
  PATH=$sandbox/tools:$sandbox/system
}
