#!/bin/sh
# Sets the output `binary`: a ready one, a released one, or the place for a build, with its `cache-key`.
set -eu
# shellcheck source=.github/action/common.sh
. "$GITHUB_ACTION_PATH/.github/action/common.sh"

if [ -n "$INPUT_BINARY" ]; then
  if [ -f "$INPUT_BINARY" ]; then
    case $INPUT_BINARY in /* | [A-Za-z]:*) ready=$INPUT_BINARY ;; *) ready=$PWD/$INPUT_BINARY ;; esac
  else
    ready=$(command -v -- "$INPUT_BINARY") || ready=
  fi
  if [ ! -f "$ready" ] || [ ! -x "$ready" ]; then fail "the input \`binary\` names no executable file"; fi
  set_output binary "$ready"
  exit
fi

# The runner unpacks an action into _actions/OWNER/NAME/REF. Its `github.action_repository` and `github.action_ref`
# would name the outer action where one composite action uses another.
unpacked=$(printf %s "$GITHUB_ACTION_PATH" | tr '\134' / | sed -n 's|/*$||; s|.*/_actions/||p')
repository=$(echo "$unpacked" | cut -d / -f 1-2)
reference=$(echo "$unpacked" | cut -s -d / -f 3-)

cd "$GITHUB_ACTION_PATH"
digest=$(source_digest)
own_tag=v$(source_version)
target=$(release_target)
archive=trueup-$target.tar.gz
directory=$RUNNER_TEMP/trueup-$digest
binary=$directory/$(binary_name)
mkdir -p "$directory"
cd "$directory"
set_output binary "$binary"

# download TAG FILE
download() {
  url=$GITHUB_SERVER_URL/$repository/releases/download/$1/$2
  why=$(curl --fail --silent --show-error --location --retry 2 --connect-timeout 20 --max-time 300 \
    --output "$2" "$url" 2>&1) && return
  echo "Could not download $url: $why"
  return 1
}

# A commit or a moving tag has no release of its own, but may hold the very source of one.
is_same_source_as() {
  download "$1" source.sha256 && [ "$(cut -c 1-64 source.sha256)" = "$digest" ]
}

install_from() {
  download "$1" "$archive.sha256" && download "$1" "$archive" || return 1
  [ "$(sha256 <"$archive")" = "$(cut -c 1-64 "$archive.sha256")" ] ||
    fail "$archive does not match the checksum in release $1, so it was not run"
  tar -xzf "$archive" "$(binary_name)" && "$binary" --version
}

has_releases() {
  case $repository/$reference in /* | */ | *[!A-Za-z0-9._/+-]* | *..*) return 1 ;; esac
  [ -n "$target" ]
}

if has_releases && { install_from "$reference" || { is_same_source_as "$own_tag" && install_from "$own_tag"; }; }; then
  exit
fi
rm -f "$binary"
echo "No release of this version runs on this platform, so trueup is built from the action's source."
set_output cache-key "trueup-$RUNNER_OS-$RUNNER_ARCH-${ImageOS:-other}-$digest"
