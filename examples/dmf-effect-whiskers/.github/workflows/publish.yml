name: Publish

on:
  push:
    tags: ["v*"]

permissions:
  contents: read

jobs:
  build:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.12"
      - name: Install dmf
        # From where you say, because a package of that name on an index may be a stranger's.
        env:
          DMF_CORE: ${{ vars.DMF_CORE }}
        run: pip install pytest "${DMF_CORE:?Set the repository variable DMF_CORE; see the README}"
      - run: pytest
      - run: dmf effects build .
      - uses: actions/upload-artifact@v6
        with:
          name: wheel
          path: dist/*.whl

  publish:
    needs: build
    runs-on: ubuntu-latest
    environment: pypi
    permissions:
      id-token: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          name: wheel
          path: dist
      - uses: pypa/gh-action-pypi-publish@release/v1
