# Builds one repository for each system, version of R and kind, and keeps each as an artifact.
# Nothing is published: docs/hosting.md says how to serve them.
name: Release

on:
  push:
    tags: ["v*"]
  workflow_dispatch:

permissions:
  contents: read

jobs:
  repository:
    strategy:
      fail-fast: false
      matrix:
        # Binaries run on the Linux that built them and on later ones, so this is an old one.
        system: [ubuntu-22.04, windows-2022]
        r: ["4.2", "4.3", "4.4", "4.5"]
        kind: [cpu, cu124, cu128]
    runs-on: ${{ matrix.system }}
    timeout-minutes: 120
    defaults:
      run:
        shell: bash
    env:
      KIND: ${{ matrix.kind }}
      PLACE: ${{ matrix.system }}/R-${{ matrix.r }}/${{ matrix.kind }}
      HOST: ${{ vars.REPOSITORY_URL }}
    steps:
      - uses: actions/checkout@v4
      - uses: r-lib/actions/setup-r@v2
        with:
          r-version: ${{ matrix.r }}
      - uses: actions/setup-python@v5
        with:
          python-version: "3.11"

      - name: Make room for CUDA
        if: runner.os == 'Linux'
        run: sudo rm -rf /usr/local/lib/android /usr/share/dotnet
      - name: Install the imported packages
        if: runner.os == 'Windows'
        run: |
          source tools/lib/common.sh
          mkdir -p "$R_LIBS_USER"
          Rscript tools/lib/cran.R "$R_LIBS_USER" build/cran install "${build_r_packages[@]}" coro
      - name: Build the repository
        run: tools/build-repo --kind "$KIND" --out "build/site/$PLACE" ${HOST:+--url "$HOST/$PLACE"}
      - name: Install from it and compute
        run: |
          mkdir build/trial
          export R_LIBS=$PWD/build/trial
          Rscript -e 'folder <- sub("^/", "", normalizePath(commandArgs(TRUE), "/"))' \
            -e 'install.packages("torch", repos = paste0("file:///", folder))' "build/site/$PLACE"
          Rscript tools/lib/installed.R backend_in build/trial/torch

      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.system }}-R-${{ matrix.r }}-${{ matrix.kind }}
          path: build/site
          compression-level: 0
