name: book

on:
  push:
    branches: [main]
  pull_request:
  workflow_dispatch:
    inputs:
      publish:
        description: Publish the book to GitHub Pages
        type: boolean
        default: false

permissions:
  contents: read

jobs:
  check:
    runs-on: ubuntu-latest
    timeout-minutes: 45
    steps:
      - uses: actions/checkout@v6
        with:
          fetch-depth: 0  # the tests open what the last release stored
      - uses: actions/setup-python@v6
        with:
          python-version-file: .python-version
      - uses: actions/cache@v5
        with:
          path: ~/.cache/affectlib/open-data
          key: open-data-${{ hashFiles('data_manifest/*.toml') }}
          restore-keys: open-data-
      - run: bash .ci/run
      - if: inputs.publish
        run: make book
      - if: inputs.publish
        uses: actions/upload-pages-artifact@v5
        with:
          path: _build/html

  publish:
    if: inputs.publish
    needs: check
    runs-on: ubuntu-latest
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.pages.outputs.page_url }}
    steps:
      - id: pages
        uses: actions/deploy-pages@v5
