name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  wheels:
    runs-on: ubuntu-latest
    steps:
      - uses: actions/checkout@v6
      - uses: actions/setup-python@v6
        with:
          python-version: "3.11"
      - name: Build and install the core
        run: |
          pip wheel --no-deps --wheel-dir dist .
          pip install dist/dmf_core-*.whl
      - run: dmf effects index --check
      - name: Check and build every trained effect
        run: |
          for adapter in effects/*/*/compact.safetensors; do
            project="$(dirname "$(dirname "$adapter")")/"
            dmf effects build "$project"
            cp "$project"dist/*.whl dist/
          done
      - name: Install the effects from their wheels
        run: |
          dmf effects install dist/dmf_effect_*.whl
          dmf effects list
      - uses: actions/upload-artifact@v6
        with:
          name: wheels
          path: dist/*.whl

  publish:
    if: github.ref_type == 'tag'
    needs: wheels
    runs-on: ubuntu-latest
    permissions:
      contents: write
    steps:
      - uses: actions/download-artifact@v7
        with:
          name: wheels
          path: dist
      - name: Attach the wheels to a release
        env:
          GH_TOKEN: ${{ github.token }}
          GH_REPO: ${{ github.repository }}
        run: gh release create "$GITHUB_REF_NAME" dist/*.whl --generate-notes
