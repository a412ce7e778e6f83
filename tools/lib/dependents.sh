# shellcheck shell=bash disable=SC2154,SC2034
# The test suites of packages that depend on torch, for tools/check-dependents and tools/test.

# What they and their tests need besides torch. None of it depends on torch.
dependents_r_packages=(
  abind backports bh bitops checkmate coro corrplot curl data.table data.tree dials doparallel
  entropy fancova fastdummies foreach forecast furrr ggally ggplot2 ggraph ggtext ggthemes glmnet
  gridextra gsl hardhat httr httr2 igraph jpeg leafgl leaflet lgr lme4 lubridate magick matrixstats
  mclust metrics mlbench mlr3 mlr3misc mlr3pipelines mlr3tuning modeldata neuralnet nloptr
  palmerpenguins paradox parsnip patchwork plotly plyr png r6p randomforest ranger rappdirs
  rcppannoy rcpparmadillo rcppeigen rcppparallel readr recipes reshape2 rhpcblasctl rlist rpart
  rsample s7 sf signal slider stringr survival svglite terra tibble tictoc tidyr tiff tinytest tmap
  tune units uwot vdiffr vip viridis whisker workflows xml2 yardstick zip
  "${build_r_packages[@],,}"
)
dependents_specs=('r-base=4.5' "${dependents_r_packages[@]/#/r-}")
dependents_r=$dev_home/dependents-$(hash_text "${dependents_specs[@]}")
dependents_folder=$build/dependents
dependent_time_limit=1h

unpack_dependent() {
  rm -rf "${dependents_folder:?}/$1"
  mkdir -p "$dependents_folder"
  cran unpack "$1" "$dependents_folder"
}

# dependent_field PACKAGE COLUMN: a cell of tools/dependents.tsv.
dependent_field() {
  awk -F '\t' -v package="$1" -v column="$2" '$1 == package { print $column }' \
    "$root/tools/dependents.tsv"
}

install_dependent() {
  local options=(--no-test-load --no-docs)
  say "Installing $1 into ${library#"$root"/}"
  [[ -z ${TORCH_DEV_QUICK:-} ]] || options+=(--no-byte-compile)
  unpack_dependent "$1"
  logged "$1" R CMD INSTALL --library="$library" "${options[@]}" "$dependents_folder/$1"
}

# Their own C++ is not what is tested, and optimizing it would take longer than the tests. Without
# optimization, libstdc++ would turn on assertions that word2vec fails.
compile_dependents_quickly() {
  use_ccache
  export R_MAKEVARS_USER=$build/Makevars-dependents
  {
    write_makevars
    printf '%s += -O0 -g0 -D_GLIBCXX_NO_ASSERTIONS\n' CXX{,11,14,17,20}FLAGS
  } >"$R_MAKEVARS_USER"
}

# Call after need_build, which installs luz and safetensors. The rest follow luz's rule.
need_dependent() {
  local needed
  [[ $1 != luz && $1 != safetensors ]] || return 0
  for needed in $(dependent_field "$1" 3); do
    if [[ -n $(dependent_field "$needed" 2) ]]; then
      need_dependent "$needed"
    else
      need_r_packages "$needed" "$needed"
    fi
  done
  locked "$build/lock" when_stale "$1$r_suffix" \
    "$(hash_text "$(<"$build/stamps/luz$r_suffix")" "$(dependent_field "$1" 2)")" \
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
    # conda-forge's R knows of neither program.
    export R_ZIPCMD=zip R_UNZIPCMD=unzip
    without_network timeout --foreground "$dependent_time_limit" \
      Rscript tools/lib/dependents.R "$dependents_folder/$1" "${@:2}" </dev/null
  )
}

compare_compiled() {
  OMP_NUM_THREADS=1 without_network Rscript "$root/tools/lib/dependents-compiled.R" "$1" </dev/null
}

compare_exported() (
  cd "$root" && OMP_NUM_THREADS=1 without_network Rscript tools/lib/dependents-onnx.R "$1" </dev/null
)

# luz's snapshots hold losses to four decimals, so the kernels are those that every CPU runs alike.
check_luz() {
  need_debian_packages iproute2 r-cran-ggplot2 r-cran-metrics
  need_r_packages luz-test-packages ggplot2 Metrics
  ATEN_CPU_CAPABILITY=default MKL_CBWR=COMPATIBLE ONEDNN_MAX_CPU_ISA=SSE41 \
    TORCH_TEST_TESTED_RELEASE_ONLY=1 run_dependent luz "$counts"
}
