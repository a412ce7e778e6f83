# shellcheck shell=bash disable=SC2154
# The steps of tools/check-libtorch. They run in the repository's root.

pinned_version=2.6
cpu_builds='cpu_mkl*'
[[ $conda_platform == linux-64 ]] || cpu_builds='cpu_generic*'

# newest_on_conda SPEC: prints the major and minor version.
newest_on_conda() {
  local version
  find_conda_client >/dev/null || download_micromamba
  version=$(
    CONDA_PKGS_DIRS=$dev_home/conda-packages "$(find_conda_client)" search --json \
      --override-channels -c conda-forge "$1" |
      grep -oP '"version": *"\K\d+\.\d+(?=[.\d]*")' | sort --version-sort | tail -n 1
  ) || die "conda-forge did not list any '$1'. Name a version in place of 'newest'."
  printf '%s\n' "$version"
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
