name: Self-audit

on:
  schedule:
    - cron: "17 5 * * 1"
  workflow_dispatch:

permissions:
  contents: read

jobs:
  self-audit:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@3d3c42e5aac5ba805825da76410c181273ba90b1 # v7.0.1
        with:
          fetch-depth: 0 # history is the evidence for most fixes
          persist-credentials: false

      # Earlier runs give the trend, and show which findings recur.
      - uses: actions/cache/restore@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
        with:
          path: .git/trueup/state.sqlite
          key: trueup-history-${{ github.run_id }}
          restore-keys: trueup-history-

      - id: trueup
        uses: OWNER/trueup@v0.1.0 # zizmor: ignore[unpinned-uses] pin this to a commit
        with:
          self-audit: true
          allow-existing: true
          run-commands: true

      - if: ${{ !cancelled() && steps.trueup.outputs.report != '' }}
        uses: actions/cache/save@27d5ce7f107fe9357f9df03efb73ab90386fccae # v5.0.5
        with:
          path: .git/trueup/state.sqlite
          key: trueup-history-${{ github.run_id }}

      - if: ${{ !cancelled() && steps.trueup.outputs.report != '' }}
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: self-audit
          path: |
            ${{ steps.trueup.outputs.report }}
            ${{ steps.trueup.outputs.patch }}
