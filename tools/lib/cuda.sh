# shellcheck shell=bash disable=SC2154
# The steps of tools/test for CUDA. Neither needs a GPU.

# Later NCCLs need a newer libstdc++ than Debian's. The second line is headers, which only lantern's
# file for NCCL is shown: the rest builds without, as it must on the official zips.
cuda_libtorch_specs=(
  'libtorch=2.6.0=cuda126_generic_he2678a1_201' 'cuda-version=12.6' 'cudnn=9.10' 'nccl=2.26'
  cuda-cudart-dev cuda-crt-dev_linux-64 libcublas-dev libcusolver-dev libcusparse-dev
)
cuda_libtorch=$dev_home/libtorch-cuda-$(hash_text "${cuda_libtorch_specs[@]}")

need_cuda_libtorch() {
  CONDA_OVERRIDE_CUDA=12.6 need_conda_environment "$cuda_libtorch" "${cuda_libtorch_specs[@]}"
}

# Unoptimized, which halves the time: this backend is only tested. Installs into build/cuda/home.
build_cuda_backend() {
  local prefix=$cuda_libtorch
  need_cuda_libtorch
  use_ccache
  when_stale cuda-cmake-cache "$root $prefix" rm -rf "$build/cuda"
  logged cuda-cmake cmake -S "$root" -B "$build/cuda" -G Ninja -DCMAKE_BUILD_TYPE=None \
    -DLIBTORCH_PREFIX="$prefix" -DLANTERN_WERROR=ON -DCMAKE_CXX_COMPILER_LAUNCHER="$launcher"
  logged cuda-lantern cmake --build "$build/cuda" --parallel "$jobs"
  logged cuda-install cmake --install "$build/cuda" --prefix "$build/cuda/home"
}

check_cuda_backend() {
  build_cuda_backend
  TORCH_HOME=$build/cuda/home TORCH_TEST_CUDA_BUILD=1 \
    run_testthat '^(cuda-build|backend-load-cudnn)$'
}

# Keeps the programs of tools/check-gpu working between runs on real hardware.
rehearse_gpu_tests() {
  locked "$build/lock" compile_target lantern_gpu_tests
  LD_PRELOAD=$TORCH_TEST_SIMULATED_CUDA/lib/liblantern.so "$build/cmake/gpu/lantern_gpu_tests"
}
