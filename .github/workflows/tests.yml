name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: true

jobs:
  tests:
    name: ${{ matrix.os }}, Python ${{ matrix.python }}, ${{ matrix.versions }} libraries
    runs-on: ${{ matrix.os }}
    timeout-minutes: 60
    strategy:
      fail-fast: false
      matrix:
        include:
          - {os: ubuntu-latest, python: "3.11", versions: pinned}
          - {os: windows-latest, python: "3.11", versions: pinned}
          - {os: macos-latest, python: "3.11", versions: pinned}
          - {os: ubuntu-latest, python: "3.13", versions: newest}
    env:
      PIP_CONSTRAINT: ${{ matrix.versions == 'pinned' && 'constraints.txt' || '' }}
    defaults:
      run:
        shell: bash
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - uses: actions/setup-python@v6
        with:
          python-version: ${{ matrix.python }}
          cache: pip
      - name: Install torch without CUDA
        if: runner.os == 'Linux'
        run: pip install --no-deps torch torchvision --index-url https://download.pytorch.org/whl/cpu
      - name: Install
        run: pip install -e ".[dev]"
      - name: Check style, types and layering
        if: runner.os == 'Linux' && matrix.versions == 'pinned'
        run: ruff check . && ruff format --check . && mypy && lint-imports
      - name: Test
        run: pytest -n auto
      - name: Install the wheel and a git URL, and train on a folder
        run: bash .ci/installs
