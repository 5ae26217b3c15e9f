# Copy to .github/workflows/ in a project whose ortbuild.toml has a [matrix], and set the
# repository variable ORTBUILD_URL to where you keep ortbuild's linux-amd64 archive.
name: build
on: [push, pull_request]

permissions:
  contents: read

env:
  ORTBUILD_URL: ${{ vars.ORTBUILD_URL }}
  ORTBUILD_CACHE_SIZE: 2GB

jobs:
  check:
    runs-on: ubuntu-latest
    outputs:
      cells: ${{ steps.list.outputs.cells }}
    steps:
      - uses: actions/checkout@v4
      - run: curl -fsSL "$ORTBUILD_URL" | sudo tar -xz -C /usr/local --strip-components 1
      - run: ortbuild matrix --check
      - id: list
        run: |
          cells=$(ortbuild matrix --list --pairwise --format github)
          echo "cells=$cells" >>"$GITHUB_OUTPUT"

  build:
    needs: check
    name: ${{ matrix.name }}
    runs-on: ubuntu-latest
    strategy:
      fail-fast: false
      matrix: ${{ fromJSON(needs.check.outputs.cells) }}
    steps:
      - uses: actions/checkout@v4
      - run: curl -fsSL "$ORTBUILD_URL" | sudo tar -xz -C /usr/local --strip-components 1
      - uses: actions/cache@v4
        with:
          path: ~/.cache/ortbuild
          key: ortbuild-${{ strategy.job-index }}-${{ github.sha }}
          restore-keys: |
            ortbuild-${{ strategy.job-index }}-
            ortbuild-
      - env:
          CELL: ${{ matrix.args }}
        run: eval "ortbuild test $CELL"
