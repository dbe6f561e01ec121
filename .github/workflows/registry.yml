name: Registry

on:
  pull_request:
    paths: ["registry.toml", "effects/**"]

permissions:
  contents: read

jobs:
  validate:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - run: pip install .
      - run: dmf effects index --check
      - name: Install every entry, which verifies its wheel
        shell: bash
        run: dmf effects search --json | jq -r '.[].name' | xargs -r dmf effects install
