#!/bin/sh
# package.sh BINARY DIRECTORY [TARGET]: writes a platform's release files, which find.sh downloads.
# Run it in the root of the source, with a runner's variables.
set -eu
# shellcheck source=.github/action/common.sh
. .github/action/common.sh

[ "$GITHUB_REF_TYPE" != tag ] || [ "$GITHUB_REF_NAME" = "v$(source_version)" ] ||
  fail "the tag must be v$(source_version), the version in Cargo.toml"

archive=trueup-${3:-$(release_target)}.tar.gz
content=$(mktemp -d)
trap 'rm -rf "$content"' EXIT
cp "$1" "$content/$(binary_name)"
chmod 755 "$content/$(binary_name)"
cp LICENSE "$content"
mkdir -p "$2"
(cd "$content" && tar -czf - "$(binary_name)" LICENSE) >"$2/$archive"
echo "$(sha256 <"$2/$archive")  $archive" >"$2/$archive.sha256"
source_digest >"$2/source.sha256"
