#!/bin/sh
# Builds the action's own source into $TRUEUP.
set -eu
# shellcheck source=.github/action/common.sh
. "$GITHUB_ACTION_PATH/.github/action/common.sh"

command -v cargo >/dev/null || fail "building trueup needs Rust; install it first, or give the input \`binary\`"
# Away from the checked repository, whose toolchain file and cargo config are not meant for this.
cd "$GITHUB_ACTION_PATH"
cargo build --release --locked --target-dir "$RUNNER_TEMP/trueup-target"
cp "$RUNNER_TEMP/trueup-target/release/$(binary_name)" "$TRUEUP"
