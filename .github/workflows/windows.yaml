# The Windows job of the CPU and GPU workflows. The runner needs Visual Studio, CMake and Git Bash.
name: Windows

on:
  workflow_call:
    inputs:
      runner:
        type: string
        required: true
      kind:
        description: The official libtorch to build against, such as cpu or cu124
        type: string
        required: true

permissions:
  contents: read

jobs:
  test:
    runs-on: ${{ inputs.runner }}
    timeout-minutes: 90
    defaults:
      run:
        shell: bash
    env:
      LIBTORCH: ${{ github.workspace }}/build/libtorch
      NOT_CRAN: "true"
    steps:
      - uses: actions/checkout@v4
      - uses: actions/checkout@v4
        with:
          repository: catchorg/Catch2
          ref: v2.13.10
          path: build/catch2-source
      - uses: r-lib/actions/setup-r@v2
        with:
          # Else bash and cmake would be Rtools' own. R finds Rtools by itself.
          windows-path-include-rtools: false
      - uses: actions/setup-python@v5
        id: python
        with:
          python-version: "3.11"

      - name: Download libtorch
        env:
          URL: https://download.pytorch.org/libtorch/${{ inputs.kind }}/libtorch-win-shared-with-deps-2.6.0%2B${{ inputs.kind }}.zip
        run: |
          curl --fail --location --retry 3 --output build/libtorch.zip "$URL"
          unzip -q build/libtorch.zip -d build
          rm build/libtorch.zip
      - name: Install Catch2, the R packages and the reference PyTorch
        run: |
          cmake -S build/catch2-source -B build/catch2-build -A x64 -DBUILD_TESTING=OFF
          cmake --install build/catch2-build --prefix build/catch2
          tools/prepare-runner
          python -m pip install torch==2.6.0 numpy onnx onnxruntime safetensors

      - name: Build lantern with MSVC and run its tests
        run: |
          cmake -S . -B build/cmake -A x64 -DLIBTORCH_PREFIX="$LIBTORCH" -DLANTERN_BUILD_TESTS=ON \
            -DCMAKE_PREFIX_PATH="$GITHUB_WORKSPACE/build/catch2"
          cmake --build build/cmake --config Release --parallel
          PATH="$PWD/build/libtorch/lib:$PATH" build/cmake/lantern/Release/lantern_tests.exe
      # From here libtorch is not on PATH: the package's loader has to find it.
      - name: Install the package through configure.win, then luz
        run: |
          TORCH_LIBTORCH=$LIBTORCH R CMD INSTALL --library="$R_LIBS_USER" .
          Rscript tools/lib/cran.R "$R_LIBS_USER" build/cran reinstall luz
      - name: Check that the GPU works
        if: inputs.kind != 'cpu'
        run: |
          Rscript -e 'torch::torch_sitrep(); stopifnot(torch::cuda_is_available())'
      - name: Run the R tests
        env:
          TORCH_TEST_GPU: ${{ inputs.kind != 'cpu' && 'real' || '' }}
          TORCH_TEST_PYTHON: ${{ steps.python.outputs.python-path }}
        run: |
          Rscript tools/lib/testthat.R build/counts
          read -r passed failed < <(tr -d '\r' <build/counts)
          echo "$passed passed, $failed failed"
          ((passed > 0 && failed == 0))
