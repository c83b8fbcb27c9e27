name: Install goldseed
description: Python, and this checkout at its pinned versions.
runs:
  using: composite
  steps:
    - uses: actions/setup-python@v5
      with:
        python-version: "3.11"
        cache: pip
        cache-dependency-path: constraints.txt
    - run: python -m pip install --constraint constraints.txt --editable .
      shell: bash
