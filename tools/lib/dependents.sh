# shellcheck shell=bash disable=SC2154,SC2034
# The test suites of packages that depend on torch, for tools/check-dependents and tools/test.

# What they and their tests need besides torch. None of it depends on torch.
dependents_r_packages=(
  abind backports checkmate coro curl data.table data.tree dials ggplot2 hardhat igraph jpeg lgr
  lubridate magick metrics mlr3 mlr3misc mlr3pipelines mlr3tuning modeldata paradox parsnip
  patchwork png rappdirs recipes rpart rsample stringr tibble tidyr tiff tune vdiffr vip workflows
  xml2 yardstick "${build_r_packages[@],,}"
)
dependents_specs=('r-base=4.5' "${dependents_r_packages[@]/#/r-}")
dependents_r=$dev_home/dependents-$(hash_text "${dependents_specs[@]}")
dependents_folder=$build/dependents

unpack_dependent() {
  rm -rf "${dependents_folder:?}/$1"
  mkdir -p "$dependents_folder"
  cran unpack "$1" "$dependents_folder"
}

install_dependent() {
  local options=(--no-test-load)
  say "Installing $1 into ${library#"$root"/}"
  [[ -z ${TORCH_DEV_QUICK:-} ]] || options+=(--no-byte-compile)
  unpack_dependent "$1"
  logged "$1" R CMD INSTALL --library="$library" "${options[@]}" "$dependents_folder/$1"
}

# Call after need_build, which installs luz and safetensors. The rest follow luz's rule.
need_dependent() {
  [[ $1 != luz && $1 != safetensors ]] || return 0
  [[ $1 != mlr3torch ]] || need_dependent torchvision
  locked "$build/lock" when_stale "$1$r_suffix" \
    "$(hash_text "$(<"$build/stamps/luz$r_suffix")" "$(hash_files tools/dependents.tsv)")" \
    install_dependent "$1"
}

# Runs a command where only loopback exists, if this system lets a user make such a place.
without_network() {
  local isolated=(unshare --net --map-root-user sh -c 'ip link set lo up && exec "$@"' sh)
  if "${isolated[@]}" true 2>/dev/null; then
    "${isolated[@]}" "$@"
  else
    say "No network namespace can be made here. Only R's and curl's download functions are blocked."
    "$@"
  fi
}

# run_dependent PACKAGE COUNTS_FILE [FILTER]. Caches go to a folder that starts empty.
run_dependent() {
  local cache=$dependents_folder/$1/cache
  unpack_dependent "$1"
  (
    cd "$root" || exit
    unset CI
    export TORCH_TEST=1 NOT_CRAN=true OMP_NUM_THREADS=1 MKL_NUM_THREADS=1 OPENBLAS_NUM_THREADS=1
    export XDG_CACHE_HOME=$cache R_USER_CACHE_DIR=$cache
    without_network Rscript tools/lib/dependents.R "$dependents_folder/$1" "${@:2}" </dev/null
  )
}

# luz's snapshots hold losses to four decimals, so the kernels are those that every CPU runs alike.
check_luz() {
  need_debian_packages iproute2 r-cran-ggplot2 r-cran-metrics
  need_r_packages luz-test-packages ggplot2 Metrics
  ATEN_CPU_CAPABILITY=default MKL_CBWR=COMPATIBLE ONEDNN_MAX_CPU_ISA=SSE41 \
    TORCH_TEST_TESTED_RELEASE_ONLY=1 run_dependent luz "$counts"
}
