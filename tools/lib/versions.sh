# shellcheck shell=bash disable=SC2154,SC2034
# The steps of tools/check-libtorch. They run in the repository's root.

pinned_version=2.6
cpu_builds='cpu_mkl*'
[[ $conda_platform == linux-64 ]] || cpu_builds='cpu_generic*'

# highest_on_conda SPEC PATTERN: prints the highest match of PATTERN in the listing of SPEC.
highest_on_conda() {
  find_conda_client >/dev/null || download_micromamba
  CONDA_PKGS_DIRS=$dev_home/conda-packages "$(find_conda_client)" search --json \
    --override-channels -c conda-forge "$1" | grep -oP "$2" | sort --version-sort | tail -n 1 ||
    die "conda-forge did not list any '$1'. Name a version that it has."
}

# newest_on_conda SPEC: prints the major and minor version.
newest_on_conda() {
  highest_on_conda "$1" '"version": *"\K\d+\.\d+(?=[.\d]*")'
}

# Unoptimized, which halves the time: this backend is only tested.
build_other_lantern() {
  local prefix=$1 folder=$2
  say "Building lantern against $prefix"
  use_ccache
  when_stale "$(basename "$folder")" "$root $prefix" rm -rf "$folder"
  logged versions-cmake cmake -S "$root" -B "$folder/cmake" -G Ninja -DCMAKE_BUILD_TYPE=None \
    -DLIBTORCH_PREFIX="$prefix" -DCMAKE_CXX_COMPILER_LAUNCHER="$launcher"
  logged versions-lantern cmake --build "$folder/cmake" --parallel "$jobs" -- -k 0
}

# Puts first on the library path a copy of the installed package, with nothing changed but its
# lantern, and makes the PyTorch of the same libtorch the reference.
use_other_libtorch() {
  local specs=("pytorch=$1=$cpu_builds" numpy safetensors packaging) folder=$build/libtorch-$1
  local copy=$folder/library$r_suffix
  libtorch=$dev_home/pytorch-$(hash_text "${specs[@]}")
  need_conda_environment "$libtorch" "${specs[@]}"
  locked "$build/lock" build_other_lantern "$libtorch" "$folder"
  rm -rf "$copy"
  mkdir -p "$copy"
  cp -R "$library/torch" "$copy"
  rm -rf "$copy/torch/lantern"
  logged versions-install cmake --install "$folder/cmake" --prefix "$copy/torch/lantern"
  export R_LIBS=$copy:$R_LIBS TORCH_TEST_PYTHON=$libtorch/bin/python
}

# Has need_simulated_cuda take this version's build for the latest CUDA.
choose_cuda_libtorch() {
  local cuda
  cuda=$(highest_on_conda "libtorch=$1=cuda*" '"build": *"cuda\K\d+')
  cuda_driver_version=${cuda%?}.${cuda: -1}
  cuda_libtorch_specs=(
    "libtorch=$1=cuda${cuda}_*" "cuda-version=$cuda_driver_version" "${cuda_header_specs[@]}"
    libcudnn-dev
  )
  cuda_libtorch=$dev_home/libtorch-cuda-$(hash_text "${cuda_libtorch_specs[@]}")
  cuda_build=$build/cuda-$1 cuda_build_type=None
}

# Asks the two sides what they are, so that a pass on the wrong libtorch cannot count.
describe_setup() {
  local reference
  reference=$("$TORCH_TEST_PYTHON" -c 'import torch; print(torch.__version__)')
  Rscript tools/lib/versions.R "$1" "$reference"
}

# check_version LIBTORCH RESULTS_FILE [FILTER]
check_version() {
  local version=$1 results=$2 setup backend good bad passed=0 failed=0
  shift 2
  scratch=$(mktemp -d)
  counts=$scratch/counts
  trap 'rm -rf "$scratch"' EXIT
  export TORCH_LIBTORCH=$default_libtorch
  need_conda_environment "$default_libtorch" "${libtorch_specs[@]}"
  need_build
  unset TORCH_LIBTORCH
  if [[ $version == "$pinned_version" ]]; then
    libtorch=$default_libtorch
    need_simulated_cuda
    need_pytorch
  else
    use_other_libtorch "$version"
  fi
  setup=$(describe_setup "$version")

  # Catch2's program is a host too, and one binary of it serves every lantern.
  if (($# == 0)); then
    locked "$build/lock" compile_target lantern_tests
    backend=$(Rscript -e 'cat(torch::torch_install_path())')
    LD_PRELOAD="$libtorch/lib/libstdc++.so.6 $backend/lib/liblantern.so" run_catch2 || failed=1
    read -r passed bad <"$counts"
    failed=$((bad > 0 ? bad : failed))
  fi
  run_testthat "$@"
  read -r good bad <"$counts"
  echo "$setup: $((passed + good)) passed, $((failed + bad)) failed" >>"$results"
  ((failed + bad == 0))
}

# check_cuda_version LIBTORCH RESULTS_FILE [FILTER]. Only the processes that have the device run
# on that libtorch. The others, and the reference PyTorch, stay on the pinned one.
check_cuda_version() {
  local version=$1 results=$2 setup passed failed
  shift 2
  scratch=$(mktemp -d)
  counts=$scratch/counts
  trap 'rm -rf "$scratch"' EXIT
  [[ $version == "$pinned_version" ]] || choose_cuda_libtorch "$version"
  need_build
  need_pytorch
  need_simulated_cuda
  setup=$(use_simulated_cuda && Rscript tools/lib/versions.R "$version")

  run_testthat "${1:-^($(device_test_names | paste -sd '|'))$}"
  read -r passed failed <"$counts"
  if (($# == 0)); then
    count_outcome rehearse_gpu_tests
    count_outcome run_sweep 20000 2 . cuda
  fi
  echo "$setup, on the simulated device: $passed passed, $failed failed" >>"$results"
  ((failed == 0))
}

count_outcome() {
  if ("$@"); then ((++passed)); else ((++failed)); fi
}
