#!/bin/sh
# Turns the action's inputs into one call of $TRUEUP.
set -eu
# shellcheck source=.github/action/common.sh
. "$GITHUB_ACTION_PATH/.github/action/common.sh"

# is_on NAME VALUE
is_on() {
  case $2 in
    true | True | TRUE) return 0 ;;
    false | False | FALSE | "") return 1 ;;
    *) fail "the input \`$1\` must be true or false" ;;
  esac
}

with_commas() {
  printf %s "$1" | tr -s '[:space:]' ,
}

# trueup OUTPUT_FILE ARGUMENT...
# shellcheck disable=SC2317,SC2329 # called through without_workflow_commands
trueup() {
  output_file=$1
  shift
  cd -- "${INPUT_WORKING_DIRECTORY:-.}" && "$TRUEUP" "$@" >"$output_file"
}

check() {
  set -- "$@" --sarif="$results/trueup.sarif" --category="${INPUT_CATEGORY:-trueup}"
  case $INPUT_SCOPE in
    changed | "") ;;
    all) set -- "$@" --all ;;
    *) fail "the input \`scope\` must be changed or all" ;;
  esac
  if is_on upload-sarif "$INPUT_UPLOAD_SARIF"; then set -- "$@" --for-upload; fi
  [ -z "$INPUT_FAIL_ON" ] || set -- "$@" --fail-on="$INPUT_FAIL_ON"

  # Only the annotations, which trueup escapes, reach the runner as commands.
  without_workflow_commands trueup "$results/annotations" check --ci "$@" || status=$?
  [ ! -f "$results/annotations" ] || cat "$results/annotations"
}

self_audit() {
  # It writes to the checkout, which in a container job belongs to the runner's user.
  setting=${GIT_CONFIG_COUNT:-0}
  export "GIT_CONFIG_KEY_$setting=safe.directory" "GIT_CONFIG_VALUE_$setting=*" "GIT_CONFIG_COUNT=$((setting + 1))"
  set -- "$@" --report="$results/report.md" --patch="$results/fixes.patch"
  if is_on allow-existing "$INPUT_ALLOW_EXISTING"; then set -- "$@" --allow-existing; fi
  [ -z "$INPUT_LOOPS" ] || set -- "$@" --loops="$INPUT_LOOPS"

  without_workflow_commands trueup /dev/null self-audit "$@" || status=$?
  [ -f "$results/report.md" ] || return 0
  without_workflow_commands cat "$results/report.md"
  # The runner drops a summary of over 1 MiB whole.
  head -c 1000000 "$results/report.md" >>"$GITHUB_STEP_SUMMARY"
  set_output report "$results/report.md"
  set_output patch "$results/fixes.patch"
}

results=$(mktemp -d "$RUNNER_TEMP/trueup-results.XXXXXX")
status=0
set --
if is_on run-commands "$INPUT_RUN_COMMANDS"; then set -- --trust; fi
[ -z "$INPUT_SELECT" ] || set -- "$@" --select="$(with_commas "$INPUT_SELECT")"
[ -z "$INPUT_IGNORE" ] || set -- "$@" --ignore="$(with_commas "$INPUT_IGNORE")"
if is_on self-audit "$INPUT_SELF_AUDIT"; then self_audit "$@"; else check "$@"; fi
[ "$status" -le 1 ] || fail "trueup could not do the job; the log of this step has the cause"
exit "$status"
