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
