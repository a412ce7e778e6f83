# The job of the CPU workflow for macOS on Arm.
name: macOS

on:
  workflow_call:

permissions:
  contents: read

jobs:
  test:
    runs-on: macos-15
    timeout-minutes: 90
    env:
      NOT_CRAN: "true"
    steps:
      - uses: actions/checkout@v4
      - uses: r-lib/actions/setup-r@v2
      - uses: actions/setup-python@v5
        id: python
        with:
          python-version: "3.11"
      - run: tools/prepare-runner

      - name: Install the package, luz and the reference PyTorch
        run: |
          R CMD INSTALL --library="$R_LIBS_USER" .
          Rscript tools/lib/cran.R "$R_LIBS_USER" build/cran reinstall luz
          python -m pip install torch==2.6.0 numpy onnx onnxruntime safetensors
      # The installer tries a backend in one folder, and then moves it to another.
      - name: Install the official libtorch, and compile lantern
        run: |
          Rscript -e 'torch::install_torch_backend("cpu", source = "official")'
          Rscript tools/lib/installed.R has_parts gloo
          Rscript tools/lib/installed.R shares_openmp
      - name: Run the R tests
        env:
          TORCH_TEST_PYTHON: ${{ steps.python.outputs.python-path }}
        run: |
          Rscript tools/lib/testthat.R build/counts
          read -r passed failed <build/counts
          echo "$passed passed, $failed failed"
          ((passed > 0 && failed == 0))
