# shellcheck shell=bash disable=SC2154
# The parts of the GPU check. Sourced by run, in the repository's root.

describe_machine() {
  echo "libtorch: $libtorch"
  grep PRETTY_NAME /etc/os-release
  echo "$(uname -rm), $(nproc) cores, $(getconf GNU_LIBC_VERSION)"
  echo "LD_LIBRARY_PATH=${LD_LIBRARY_PATH:-}"
  timeout 20 nvidia-smi
  readelf --dynamic "$libtorch/lib/libtorch_cuda.so" | grep -E 'NEEDED|PATH'
  ls -d "$libtorch"/../nvidia/*/*
}

configure() {
  local generator=()
  ! command -v ninja >/dev/null || generator=(-G Ninja)
  step "configure $*" 120 cmake -S . -B "$folder/cmake" "${generator[@]}" \
    -DCMAKE_BUILD_TYPE=Release -DLIBTORCH_PREFIX="$libtorch" -DLANTERN_BUILD_GPU_CHECK=ON "$@"
}

# Goes on past an error, so that one run shows them all.
compile() {
  local keep_going=(-k)
  [[ ! -f $folder/cmake/build.ninja ]] || keep_going+=(0)
  step "compile $*" "$limit" cmake --build "$folder/cmake" \
    --parallel "${TORCH_DEV_JOBS:-$(nproc)}" --target "$@" -- "${keep_going[@]}"
}

# Only lantern itself must build. NCCL's file is the likeliest not to, as it alone needs NVIDIA's
# headers, and its failure should not cost the whole run.
part_build() {
  describe_machine >>"$log" 2>&1
  if ! grep -qsxF "LIBTORCH_PREFIX:PATH=$libtorch" "$folder/cmake/CMakeCache.txt"; then
    rm -rf "${folder:?}"/{cmake,home}
  fi
  configure -DLANTERN_NCCL=ON || return
  step_output | grep -E 'No (NCCL|distributed)'
  if ! compile lantern lantern_gpu_tests; then
    configure -DLANTERN_NCCL=OFF || return
    compile lantern lantern_gpu_tests || compile lantern || return
  fi
  step install 60 cmake --install "$folder/cmake" --prefix "$folder/home"
}

part_first_use() {
  step "R's check before the first use" 180 \
    Rscript -e 'torch::torch_sitrep(recheck = TRUE); stopifnot(torch::cuda_is_available())'
  # NVRTC opens its built-ins by name. R's loader sees to that, but this program has none.
  step "tests through the C interface" 180 \
    LD_LIBRARY_PATH="$(printf '%s:' "$libtorch"/../nvidia/*/lib)${LD_LIBRARY_PATH:-$libtorch/lib}" \
    "$folder/cmake/gpu/lantern_gpu_tests"
}

# Each in its own process, so that a crash or a ruined context loses one file alone.
run_test_files() {
  local name seconds=$limit
  (($# == 1)) || seconds=$((limit / 2))
  for name; do
    step "$name" "$seconds" Rscript tools/gpu-check/test-file.R "$name"
  done
}

part_jobs() {
  run_test_files device-jobs
}

part_benchmark() {
  step "R beside PyTorch" "$limit" OMP_NUM_THREADS=2 MKL_NUM_THREADS=2 Rscript \
    tools/benchmark/gpu/compare.R tools/benchmark/gpu cuda 2 "$logs/benchmark.tsv" &&
    step_output | sed -n '/^For one step/,$p'
}

test_names() {
  sed -E 's|.*/test-(.*)\.R|\1|'
}

part_tests() {
  local names
  mapfile -t names < <(
    printf '%s\n' tests/testthat/test-{device,cuda}-*.R | test_names |
      grep -vxE 'device-(jobs|sweep)|cuda-build'
  )
  run_test_files "${names[@]}"
}

part_features() {
  local names
  mapfile -t names < <(
    grep -lE 'on_gpu|gpu_variables' tests/testthat/test-*.R | test_names |
      grep -vxE '(device|cuda)-.*|sweep'
  )
  run_test_files "${names[@]}" backend-load-cudnn
}

part_sweep() {
  run_test_files device-sweep sweep
}
