name: Tests

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

defaults:
  run:
    shell: bash

jobs:
  tests:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, macos-latest, windows-latest]
        python: ["3.11", "3.14"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 45
    steps:
      - name: Check out as Git for Windows does by default
        if: runner.os == 'Windows'
        run: git config --global core.symlinks false && git config --global core.autocrlf true
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
      - uses: actions/setup-node@v5
        with:
          node-version: 22

      # Elsewhere, the tests that drive a terminal skip.
      - name: Install tmux and the shells
        if: runner.os == 'Linux'
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq --no-install-recommends fish shellcheck tmux zsh
          echo COCKPIT_TEST_REQUIRE=1 >>"$GITHUB_ENV"

      - name: Install Cockpit, a claude for tests, and the embedding model
        run: |
          tools=${RUNNER_TEMP//\\//}
          python scripts/dev.py setup
          npm install --no-audit --no-fund --prefix "$tools/npm" "@anthropic-ai/claude-code@$(cat .ci/claude-version)"
          mkdir "$tools/empty"
          CLAUDE_CONFIG_DIR="$tools/empty" COCKPIT_HOME="$tools/cockpit" \
            python scripts/dev.py run -m cockpit memory index --root "$tools/empty" --semantic --yes
          echo "COCKPIT_TEST_CLAUDE=$tools/npm/node_modules/.bin/claude" >>"$GITHUB_ENV"
          echo "COCKPIT_TEST_MODEL=$tools/cockpit/cache/models/all-MiniLM-L6-v2" >>"$GITHUB_ENV"

      # mypy finds widgets/ and styles/ through symlinks, so it checks the other systems' branches from here.
      - name: Lint
        if: runner.os == 'Linux'
        run: |
          .venv/bin/ruff check .
          .venv/bin/ruff format --check .
          for system in linux darwin win32; do .venv/bin/mypy --strict --platform "$system"; done
          .venv/bin/lint-imports --no-cache

      # A short folder: a transcript's path holds its project's, and git on Windows stops at 260 characters.
      - name: Test
        run: python scripts/dev.py test -q --basetemp "$RUNNER_TEMP/t"

  lowest:
    runs-on: ubuntu-latest
    timeout-minutes: 30
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - uses: actions/setup-node@v5
        with:
          node-version: 22
      - name: Test with the lowest versions that pyproject.toml allows
        run: |
          sudo apt-get update -qq
          sudo apt-get install -y -qq --no-install-recommends tmux
          python -m pip install --quiet uv
          npm install --no-audit --no-fund --prefix "$RUNNER_TEMP/npm" "@anthropic-ai/claude-code@$(cat .ci/claude-version)"
          COCKPIT_TEST_CLAUDE="$RUNNER_TEMP/npm/node_modules/.bin/claude" bash .ci/versions "$RUNNER_TEMP/lowest" lowest
