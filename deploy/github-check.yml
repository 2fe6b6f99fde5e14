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
          # With the history, it follows a file that was renamed and edited at once.
          fetch-depth: 0
      - run: pipx install "$HIPPOCAMPUS_PACKAGE"
      - run: hippocampus check --format github
        env:
          HIPPOCAMPUS_TOKEN: ${{ secrets.HIPPOCAMPUS_TOKEN }}
        # On the default branch it marks the memories stale, which is no reason to fail the build.
        continue-on-error: ${{ github.event_name == 'push' }}
