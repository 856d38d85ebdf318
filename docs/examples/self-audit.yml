name: Self-audit

on:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions:
  contents: read
  actions: read # to download the last run's history

jobs:
  self-audit:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0 # history is the evidence for most fixes
          persist-credentials: false

      # Earlier runs give the trend, and show which findings recur. A cache would expire between weekly runs.
      - name: Restore the history
        env:
          GH_TOKEN: ${{ github.token }}
        run: |
          last=$(gh api "repos/$GITHUB_REPOSITORY/actions/artifacts?name=trueup-history" --jq '
            [.artifacts[] | select(.expired | not) | .workflow_run | select(.head_repository_id == .repository_id)]
            | max_by(.id).id // empty')
          [ -z "$last" ] || gh run download "$last" --name trueup-history --dir .git/trueup

      - id: trueup
        uses: OWNER/trueup@v0.1.0 # zizmor: ignore[unpinned-uses] pin this to a commit
        with:
          self-audit: true
          allow-existing: true
          run-commands: true

      - if: ${{ !cancelled() && steps.trueup.outputs.report != '' }}
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: trueup-history
          path: .git/trueup/state.sqlite
          include-hidden-files: true

      - if: ${{ !cancelled() && steps.trueup.outputs.report != '' }}
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: self-audit
          path: |
            ${{ steps.trueup.outputs.report }}
            ${{ steps.trueup.outputs.patch }}
