# GPU runners have no fixed labels. Each job is skipped until its repository variable names one.
# Pull requests do not start them, so a stranger's code never runs on a self-hosted machine.
name: GPU

on:
  push:
    branches: [main]
  workflow_dispatch:

permissions:
  contents: read

concurrency:
  group: gpu-${{ github.ref }}
  cancel-in-progress: true

jobs:
  linux:
    if: vars.LINUX_GPU_RUNNER != ''
    runs-on: ${{ vars.LINUX_GPU_RUNNER }}
    # A bare image: only the driver comes from the host, as on a user's machine with no toolkit.
    container:
      image: debian:12
      options: --gpus all --shm-size 4g
    timeout-minutes: 90
    steps:
      - run: |
          apt-get update
          apt-get install -y --no-install-recommends ca-certificates curl python3-venv unzip
      - uses: actions/checkout@v4
      - name: Download libtorch
        env:
          URL: https://download.pytorch.org/libtorch/cu124/libtorch-cxx11-abi-shared-with-deps-2.6.0%2Bcu124.zip
        run: |
          curl --fail --location --retry 3 --output /tmp/libtorch.zip "$URL"
          unzip -q /tmp/libtorch.zip -d /opt
      - name: Install PyTorch, the benchmark's peer
        run: |
          python3 -m venv /opt/pytorch
          /opt/pytorch/bin/pip install torch==2.6.0 numpy onnx onnxruntime safetensors
      - run: tools/setup --libtorch /opt/libtorch
      - run: tools/check-gpu --libtorch /opt/libtorch --limit 1200
        env:
          TORCH_TEST_PYTHON: /opt/pytorch/bin/python
      - uses: actions/upload-artifact@v4
        if: ${{ !cancelled() }}
        with:
          name: gpu-check-logs
          path: build/gpu/logs

  windows:
    if: vars.WINDOWS_GPU_RUNNER != ''
    uses: ./.github/workflows/windows.yaml
    with:
      runner: ${{ vars.WINDOWS_GPU_RUNNER }}
      kind: cu124
