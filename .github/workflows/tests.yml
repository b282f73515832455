name: Tests

on:
  push:
    branches: [main]
  pull_request:

permissions:
  contents: read

jobs:
  tests:
    strategy:
      fail-fast: false
      matrix:
        os: [ubuntu-latest, ubuntu-24.04-arm, macos-latest, windows-latest]
        # Box2D has wheels for the first, and none for the second.
        python: ["3.11", "3.14"]
    runs-on: ${{ matrix.os }}
    timeout-minutes: 40
    steps:
      - uses: actions/checkout@v4
      - uses: actions/setup-python@v5
        with:
          python-version: ${{ matrix.python }}
      - run: python run.py pytest -n auto
      - if: matrix.os == 'ubuntu-latest' && matrix.python == '3.11'
        run: |
          python run.py ruff check .
          python run.py ruff format --check .
          python run.py mypy
          python run.py lint-imports
