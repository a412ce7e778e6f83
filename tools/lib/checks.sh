# shellcheck shell=bash disable=SC2154
# The steps of tools/test other than the linters. They run in the repository's root.

run_catch2() {
  local log=$build/logs/catch2.log status=0
  "$build/cmake/lantern/lantern_tests" 2>&1 | tee "$log" || status=$?
  awk '
    /^All tests passed/ { print $7, 0 }
    /^test cases:/ {
      for (i = 4; i <= NF; i++) if ($i == "passed") good = $(i - 1)
      print good + 0, $3 - good
    }
  ' "$log" >"$counts"
  return "$status"
}

run_testthat() {
  use_ccache
  NOT_CRAN=true Rscript tools/lib/testthat.R "$counts" "$@" </dev/null
}

# run_sweep CALLS SEED PATTERN DEVICE
run_sweep() (
  [[ $4 == cpu ]] || use_simulated_cuda
  cd "$root/tests/testthat" && Rscript "$root/tools/lib/check-sweep.R" "$@" "$build/sweep.tsv"
)

# This is the first build of a run, so that lantern is compiled once. After a warning the option is
# turned off again and the other steps still have a library to test.
check_lantern_warnings() {
  configure_lantern -DLANTERN_WERROR=ON
  (compile_target all) && return
  configure_lantern -DLANTERN_WERROR=OFF
  compile_target all
  return 1
}

# Headers of R and Rcpp are not ours to fix, and R's routine table needs the function casts.
check_binding_warnings() {
  local stage=$build/stage/warnings flags
  flags="-g0 -Wall -Wextra -Werror -Wno-cast-function-type $(binding_system_includes | tr '\n' ' ')"
  use_ccache
  stage_package "$stage"
  {
    write_makevars
    printf '%s\n' "CFLAGS += $flags" "CXXFLAGS += $flags" "CXX17FLAGS += $flags"
  } >"$scratch/Makevars"
  R_MAKEVARS_USER=$scratch/Makevars MAKEFLAGS="-s -k -j$jobs" \
    logged warnings R CMD INSTALL --libs-only --no-test-load --library="$scratch" "$stage"
}

# With only base attached, a function of stats or utils that lacks its `pkg::` is reported.
check_usage() {
  Rscript --default-packages=NULL tools/lib/usage.R
}

check_help_pages() {
  cd "$scratch" && Rscript "$root/tools/lib/help-pages.R" cpu
}

# The examples and the guides that do more when there is a GPU.
check_manual_on_device() {
  local guide
  need_simulated_cuda
  use_simulated_cuda
  cp -R vignettes "$scratch"
  cd "$scratch/vignettes" || return
  Rscript "$root/tools/lib/help-pages.R" gpu
  while read -r guide; do
    logged guide-on-device Rscript -e 'rmarkdown::render(commandArgs(TRUE))' "$guide"
  done < <(grep --files-with-matches cuda_is_available ./*.Rmd)
}

check_generated_files() {
  local copy=$scratch/torch path status=0
  stage_package "$copy"
  logged document Rscript tools/lib/document.R "$copy"
  for path in DESCRIPTION NAMESPACE man; do
    diff --recursive --new-file --brief "$path" "$copy/$path" || status=1
  done
  ((status == 0)) || die "These files are out of date. Run tools/document and commit the result."
}
