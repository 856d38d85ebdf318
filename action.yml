name: trueup
description: Fail a change that makes what the repository says about itself false
branding:
  icon: check-square
  color: green

inputs:
  scope:
    description: "`changed` reports what the pull request, push or merge group broke; `all` reports everything"
    default: changed
  fail-on:
    description: The lowest severity that fails the step. The default is the config's, or `high`
    default: ""
  select:
    description: Run only these audits or rules, separated by commas or white space
    default: ""
  ignore:
    description: Leave out these audits or rules, separated by commas or white space
    default: ""
  working-directory:
    description: A directory of the repository to check
    default: "."
  run-commands:
    description: Whether to run the programs that the checked commit's trueup.toml names
    default: "false"
  upload-sarif:
    description: "Whether to upload a full scan to code scanning. Needs `security-events: write`"
    default: "false"
  category:
    description: The code scanning category. Give each use of the action on one commit its own
    default: trueup
  self-audit:
    description: Whether to run `trueup self-audit` in place of the check, leaving a report and a patch
    default: "false"
  loops:
    description: The most rounds of a self-audit
    default: ""
  allow-existing:
    description: Whether a self-audit keeps its fixes beside failures that were there before
    default: "false"
  binary:
    description: A ready trueup, as a path or a name on PATH. Nothing is then downloaded or built
    default: ""

outputs:
  findings:
    description: The number of findings in scope, notes aside
    value: ${{ steps.run.outputs.findings }}
  failing:
    description: The number of findings at or above `fail-on`
    value: ${{ steps.run.outputs.failing }}
  critical:
    description: The number of critical findings
    value: ${{ steps.run.outputs.critical }}
  high:
    description: The number of high findings
    value: ${{ steps.run.outputs.high }}
  medium:
    description: The number of medium findings
    value: ${{ steps.run.outputs.medium }}
  low:
    description: The number of low findings
    value: ${{ steps.run.outputs.low }}
  base:
    description: The commit that was compared with. Empty if everything was checked
    value: ${{ steps.run.outputs.base }}
  sarif:
    description: The path of the SARIF file, which is always a full scan
    value: ${{ steps.run.outputs.sarif }}
  report:
    description: The path of a self-audit's Markdown report
    value: ${{ steps.run.outputs.report }}
  patch:
    description: The path of a self-audit's fixes, for `git am`. The file is empty if nothing was fixed
    value: ${{ steps.run.outputs.patch }}

runs:
  using: composite
  steps:
    - id: find
      name: Find or download trueup
      shell: bash
      env:
        INPUT_BINARY: ${{ inputs.binary }}
      run: sh "$GITHUB_ACTION_PATH/.github/action/find.sh"

    - id: cache
      name: Restore an earlier build
      if: steps.find.outputs.cache-key != ''
      uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.find.outputs.binary }}
        key: ${{ steps.find.outputs.cache-key }}

    - id: build
      name: Build trueup
      if: steps.find.outputs.cache-key != '' && steps.cache.outputs.cache-hit != 'true'
      shell: bash
      env:
        TRUEUP: ${{ steps.find.outputs.binary }}
      run: sh "$GITHUB_ACTION_PATH/.github/action/build.sh"

    # Saved now, since the cache action's own saving is skipped when the check fails.
    - name: Keep the build
      if: steps.build.outcome == 'success'
      uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
      with:
        path: ${{ steps.find.outputs.binary }}
        key: ${{ steps.find.outputs.cache-key }}

    - id: run
      name: Run trueup
      shell: bash
      env:
        TRUEUP: ${{ steps.find.outputs.binary }}
        INPUT_SCOPE: ${{ inputs.scope }}
        INPUT_FAIL_ON: ${{ inputs.fail-on }}
        INPUT_SELECT: ${{ inputs.select }}
        INPUT_IGNORE: ${{ inputs.ignore }}
        INPUT_WORKING_DIRECTORY: ${{ inputs.working-directory }}
        INPUT_RUN_COMMANDS: ${{ inputs.run-commands }}
        INPUT_UPLOAD_SARIF: ${{ inputs.upload-sarif }}
        INPUT_CATEGORY: ${{ inputs.category }}
        INPUT_SELF_AUDIT: ${{ inputs.self-audit }}
        INPUT_LOOPS: ${{ inputs.loops }}
        INPUT_ALLOW_EXISTING: ${{ inputs.allow-existing }}
      run: sh "$GITHUB_ACTION_PATH/.github/action/run.sh"

    - name: Upload to code scanning
      if: ${{ !cancelled() && steps.run.outputs.upload == 'true' }}
      uses: github/codeql-action/upload-sarif@8aad20d150bbac5944a9f9d289da16a4b0d87c1e # v4.36.2
      with:
        sarif_file: ${{ steps.run.outputs.sarif }}
        checkout_path: ${{ steps.run.outputs.root }}
