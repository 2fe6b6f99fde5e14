# Copy this to .github/workflows/ in a repository whose code your memories cite. See docs/upkeep.md.
# Set the variables HIPPOCAMPUS_URL and HIPPOCAMPUS_PACKAGE (the address of a wheel, or git+https://… of
# Hippocampus), and the secret HIPPOCAMPUS_TOKEN (a service account's, with the scopes read and write).
name: Cited code

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

jobs:
  check:
    # A pull request from a fork is given no secrets.
    if: ${{ !github.event.pull_request.head.repo.fork }}
    runs-on: ubuntu-latest
    env:
      HIPPOCAMPUS_URL: ${{ vars.HIPPOCAMPUS_URL }}
      HIPPOCAMPUS_PACKAGE: ${{ vars.HIPPOCAMPUS_PACKAGE }}
      CI_DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
    steps:
      - uses: actions/checkout@v4
        with:
          # With the history, it finds where the pull request began, and follows renamed files.
          fetch-depth: 0
      - run: pipx install "$HIPPOCAMPUS_PACKAGE"
      - name: Check what the pull request changes
        if: ${{ github.event_name == 'pull_request' }}
        # GitHub shows ten annotations of each kind. The summary has them all.
        run: |
          hippocampus check --since "origin/$GITHUB_BASE_REF" --format markdown >> "$GITHUB_STEP_SUMMARY" || true
          hippocampus check --since "origin/$GITHUB_BASE_REF" --format github
        env:
          HIPPOCAMPUS_TOKEN: ${{ secrets.HIPPOCAMPUS_TOKEN }}
      - name: Mark memories stale
        if: ${{ github.event_name == 'push' }}
        run: hippocampus check --format github
        env:
          HIPPOCAMPUS_TOKEN: ${{ secrets.HIPPOCAMPUS_TOKEN }}
        # A stale memory is no reason to fail the default branch's build.
        continue-on-error: true
