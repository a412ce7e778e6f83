# shellcheck shell=bash disable=SC2154
# CUDA builds of libtorch, and the stand-in that runs them with no GPU. Sourced by common.sh.

# Only the stand-in and lantern's file for NCCL are shown these. The rest builds without, as on the
# official zips.
cuda_header_specs=(cuda-cudart-dev cuda-crt-dev_linux-64 libcublas-dev libcusolver-dev libcusparse-dev)
# Later NCCLs need a newer libstdc++ than Debian's.
cuda_libtorch_specs=(
  'libtorch=2.6.0=cuda126_generic_he2678a1_201' 'cuda-version=12.6' 'cudnn=9.10' 'nccl=2.26'
  "${cuda_header_specs[@]}"
)
cuda_libtorch=$dev_home/libtorch-cuda-$(hash_text "${cuda_libtorch_specs[@]}")
cuda_driver_version=12.6
# lantern is installed in home/ under this folder, and the stand-in is built in stand-in/.
cuda_build=$build/cuda
# Optimized, as the benchmark uses it too.
cuda_build_type=Release

# conda-forge has no PyTorch 2.6 for CUDA.
cuda_pytorch_specs=(
  'pytorch=2.5.1=cuda126_generic_py311_hd78962e_213' 'cuda-version=12.6' 'cudnn=9.10' 'nccl=2.26'
  numpy
)
cuda_pytorch=$dev_home/pytorch-cuda-$(hash_text "${cuda_pytorch_specs[@]}")
cuda_pytorch_stand_in=$build/cuda-pytorch

can_simulate_cuda() {
  [[ $conda_platform == linux-64 ]]
}

need_cuda_libtorch() {
  can_simulate_cuda || die "The CUDA builds of libtorch that are tested need x86-64."
  CONDA_OVERRIDE_CUDA=$cuda_driver_version \
    need_conda_environment "$cuda_libtorch" "${cuda_libtorch_specs[@]}"
}

build_cuda_backend() {
  say "Building lantern for CUDA"
  use_ccache
  logged cuda-cmake cmake -S "$root" -B "$cuda_build" -G Ninja \
    -DCMAKE_BUILD_TYPE="$cuda_build_type" -DLIBTORCH_PREFIX="$cuda_libtorch" -DLANTERN_WERROR=ON \
    -DLANTERN_BUILD_GPU_CHECK=ON -DLANTERN_LINK_HEADERS=ON -DCMAKE_CXX_COMPILER_LAUNCHER="$launcher"
  logged cuda-lantern cmake --build "$cuda_build" --parallel "$jobs"
  logged cuda-install cmake --install "$cuda_build" --prefix "$cuda_build/home"
}

# configure_stand_in LIBTORCH FOLDER
configure_stand_in() {
  use_ccache
  logged stand-in-cmake cmake -S "$root/lantern/tests/simulated-cuda" -B "$2" -G Ninja \
    -DLIBTORCH_PREFIX="$1" -DLANTERN_CUDA_INCLUDE="$cuda_libtorch/targets/x86_64-linux/include" \
    -DLANTERN_WERROR=ON -DCMAKE_CXX_COMPILER_LAUNCHER="$launcher"
}

# build_stand_in LIBTORCH FOLDER
build_stand_in() {
  say "Building the simulated device"
  configure_stand_in "$@"
  logged stand-in cmake --build "$2" --parallel "$jobs"
}

build_stale_cuda_parts() {
  local name=${cuda_build##*/}
  when_stale "$name-cmake-cache" "$root $cuda_libtorch" rm -rf "$cuda_build" "$build/stamps/$name"
  when_stale "$name" "$(hash_files "${lantern_sources[@]}")" build_cuda_parts
}

build_cuda_parts() {
  build_cuda_backend
  build_stand_in "$cuda_libtorch" "$cuda_build/stand-in"
}

# Exports TORCH_TEST_SIMULATED_CUDA, from which the tests start processes on the simulated device.
need_simulated_cuda() {
  need_cuda_libtorch >&2
  locked "$build/cuda-lock" build_stale_cuda_parts >&2
  export TORCH_TEST_SIMULATED_CUDA=$cuda_build
}

# use_stand_in FOLDER: every later command runs on the stand-in that was built there.
use_stand_in() {
  local variables
  mapfile -t variables <"$1/environment"
  export "${variables[@]}"
}

# Every later R runs on the simulated device. Call after need_simulated_cuda.
use_simulated_cuda() {
  use_stand_in "$cuda_build/stand-in"
  export TORCH_HOME=$cuda_build/home
  # Its verdicts do not belong in the user's cache.
  export R_USER_CACHE_DIR=${R_USER_CACHE_DIR:-$build/cache}
}

# The peer of the benchmark, with a stand-in for its own libtorch.
need_cuda_pytorch() {
  local key
  key=$(hash_text "$root" "$cuda_pytorch" "$(hash_files lantern/cmake lantern/tests/simulated-cuda)")
  {
    need_build_tools
    need_cuda_libtorch
    CONDA_OVERRIDE_CUDA=12.6 need_conda_environment "$cuda_pytorch" "${cuda_pytorch_specs[@]}"
    locked "$build/cuda-lock" when_stale cuda-pytorch "$key" \
      build_stand_in "$cuda_pytorch" "$cuda_pytorch_stand_in"
  } >&2
}

# The names of the test files that use the device, as tools/test's filter sees them.
device_test_names() {
  grep -lE 'on_gpu|gpu_variables|in_probe_process' "$root"/tests/testthat/test-*.R |
    sed 's/.*\/test-//; s/\.R$//'
}

# With NVIDIA's real libraries, and no driver.
check_cuda_backend() {
  need_simulated_cuda
  TORCH_HOME=$cuda_build/home TORCH_TEST_CUDA_BUILD=1 \
    run_testthat '^(cuda-build|backend-load-cudnn)$'
}

# Keeps the programs of tools/check-gpu working between runs on real hardware.
rehearse_gpu_tests() {
  use_ccache
  locked "$build/cuda-lock" logged cuda-tests \
    cmake --build "$cuda_build" --parallel "$jobs" --target lantern_gpu_tests
  use_stand_in "$cuda_build/stand-in"
  "$cuda_build/gpu/lantern_gpu_tests"
}
