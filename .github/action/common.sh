# shellcheck shell=sh
# What the action's steps and the release share.

newline='
'

# Never give this an input's value: the runner reads the line as a command.
fail() {
  echo "::error title=trueup::$1"
  exit 2
}

set_output() {
  case $2 in *"$newline"*) fail "the path for the output \`$1\` has a line break in it" ;; esac
  printf '%s=%s\n' "$1" "$2" >>"$GITHUB_OUTPUT"
}

# Runs a command while the runner obeys nothing that is printed.
without_workflow_commands() {
  token=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
  echo "::stop-commands::$token"
  result=0
  ("$@") 2>&1 || result=$?
  printf '\n::%s::\n' "$token"
  return "$result"
}

# The SHA-256 of standard input.
sha256() {
  if command -v sha256sum >/dev/null; then sha256sum; else shasum -a 256; fi | cut -c 1-64
}

# One hash of all that the binary is built from, in the current directory.
source_digest() {
  find Cargo.toml Cargo.lock hooks src -type f | LC_ALL=C sort | while IFS= read -r file; do
    echo "$file"
    cat "$file"
  done | tr -d '\r' | sha256
}

source_version() {
  sed -n '/^version = /{s/.*"\(.*\)".*/\1/p;q;}' Cargo.toml
}

# The runner's platform as the release names it, or nothing if it has no build.
release_target() {
  case $RUNNER_OS-$RUNNER_ARCH in
    Linux-X64) echo x86_64-unknown-linux-gnu ;;
    Linux-ARM64) echo aarch64-unknown-linux-gnu ;;
    macOS-X64) echo x86_64-apple-darwin ;;
    macOS-ARM64) echo aarch64-apple-darwin ;;
    Windows-X64) echo x86_64-pc-windows-msvc ;;
  esac
}

binary_name() {
  if [ "$RUNNER_OS" = Windows ]; then echo trueup.exe; else echo trueup; fi
}
