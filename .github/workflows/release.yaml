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
        system: [ubuntu-22.04, windows-2022, macos-15]
        r: ["4.2", "4.3", "4.4", "4.5", "4.6"]
        kind: [cpu, cu124, cu128]
        exclude:
          - { system: macos-15, kind: cu124 }
          - { system: macos-15, kind: cu128 }
        include:
          - { kind: cpu, pytorch: 2.6.0 }
          # Binaries run on the Linux that built them and on later ones. So this is an old one,
          # in a container, as GitHub retires its runners sooner.
          - { system: ubuntu-22.04, runner: ubuntu-latest, image: "ubuntu:22.04" }
    runs-on: ${{ matrix.runner || matrix.system }}
    container:
      image: ${{ matrix.image || '' }}
      volumes: ["/usr/local/lib/android:/unused/android", "/usr/share/dotnet:/unused/dotnet"]
    timeout-minutes: 150
    defaults:
      run:
        shell: bash
    env:
      KIND: ${{ matrix.kind }}
      PLACE: ${{ matrix.system }}/R-${{ matrix.r }}/${{ matrix.kind }}
      HOST: ${{ vars.REPOSITORY_URL }}
      PYTORCH: ${{ matrix.pytorch }}
      DEBIAN_FRONTEND: noninteractive
    steps:
      - name: Make room for CUDA, and install what the actions need
        if: runner.os == 'Linux'
        run: |
          find /unused -mindepth 2 -delete
          apt-get update
          apt-get install -y --no-install-recommends ca-certificates cmake curl git \
            libcurl4-openssl-dev sudo tzdata
      - uses: actions/checkout@v4
      - uses: r-lib/actions/setup-r@v2
        with:
          r-version: ${{ matrix.r }}
          # Else bash and cmake would be Rtools' own. R finds Rtools by itself.
          windows-path-include-rtools: false
      - uses: actions/setup-python@v5
        if: runner.os != 'Linux'
        with:
          python-version: "3.11"
      - uses: r-lib/actions/setup-pandoc@v2
        if: runner.os != 'Linux'
      - run: tools/prepare-runner

      # CRAN's binaries of luz hold copies of another torch's classes.
      - name: Build luz on this package
        run: |
          R CMD INSTALL --clean --library="$R_LIBS_USER" .
          Rscript tools/lib/cran.R "$R_LIBS_USER" build/cran unpack luz build
          R CMD INSTALL --library="$R_LIBS_USER" build/luz
      # Deleting the downloads makes room, and shows in the next step that nothing needs them.
      - name: Build the repository
        run: |
          export TORCH_DEV_HOME=$PWD/build/downloads
          tools/build-repo --kind "$KIND" --with luz --out "build/site/$PLACE" \
            ${PYTORCH:+--pytorch "$PYTORCH"} ${HOST:+--url "$HOST/$PLACE"}
          rm -rf "$TORCH_DEV_HOME"
      - name: Install from it into an empty library, and fit an LSTM
        run: |
          mkdir build/trial
          export R_LIBS_USER=$PWD/build/trial
          Rscript tools/lib/installed.R install_folder "build/site/$PLACE"
          Rscript tools/lib/installed.R backend_in build/trial/torch
          Rscript examples/sunspots/train.R build/model
          Rscript examples/sunspots/forecast.R build/model

      - uses: actions/upload-artifact@v4
        with:
          name: ${{ matrix.system }}-R-${{ matrix.r }}-${{ matrix.kind }}
          path: build/site
          compression-level: 0
