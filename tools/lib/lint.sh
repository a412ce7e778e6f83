# shellcheck shell=bash disable=SC2154,SC2034
# The linters. Each reads the lists that select_files makes, and fails if it finds anything.

linters=(lintr clang-format clang-tidy shellcheck actionlint)

select_files() {
  local file files=()
  for file; do
    [[ -f $file ]] || die "'$file' is not a file."
    files+=("$(realpath --relative-to="$root" "$file")")
  done
  cd "$root" || exit
  (($#)) || mapfile -t files < <(
    find .ci .github R examples inst/include lantern src tests tools vignettes cleanup* configure* \
      -type f 2>/dev/null | sort
  )
  r_files=() cpp_files=() shell_files=() workflow_files=()
  for file in "${files[@]}"; do
    case $file in
      *.R | *.Rmd) r_files+=("$file") ;;
      *.c | *.cpp | *.h | *.hpp) cpp_files+=("$file") ;;
      *.sh) shell_files+=("$file") ;;
      .github/workflows/*) workflow_files+=("$file") ;;
      *)
        case $(head -n 1 "$file" | tr -d '\0') in
          '#!'*Rscript*) r_files+=("$file") ;;
          '#!'*sh) shell_files+=("$file") ;;
        esac
        ;;
    esac
  done
}

# Runs a command on each line of standard input, on all cores.
in_parallel() {
  xargs --no-run-if-empty --delimiter='\n' --max-procs="$jobs" "$@"
}

# unchecked KEY FILE...: prints those that differ from the copy kept when they last passed.
unchecked() {
  local folder=$build/linted/$1 file
  shift
  mkdir -p "$folder"
  for file; do
    cmp --silent "$file" "$folder/${file//\//%}" || printf '%s\n' "$file"
  done
}

run_lintr() {
  local key
  key=lintr-$(hash_text "$(r_identity)" "$(hash_files .lintr tools/lib/lint.R)")
  unchecked "$key" "${r_files[@]}" |
    in_parallel --max-args=20 Rscript tools/lib/lint.R "$build/linted/$key"
}

run_clang_format() {
  ((${#cpp_files[@]} == 0)) || clang-format --dry-run --Werror "${cpp_files[@]}"
}

binding_system_includes() {
  Rscript -e 'folders <- c(R.home("include"), system.file("include", package = "Rcpp"))' \
    -e 'writeLines(paste0("-isystem", folders))'
}

# From version 22 it passes over libtorch's headers, and so takes a third of the time.
need_clang_tidy() {
  local specs=('clang-tools=22.1' 'clang-22=22.1') prefix
  prefix=$dev_home/clang-tidy-$(hash_text "${specs[@]}")
  need_conda_environment "$prefix" "${specs[@]}"
  export CLANG_TIDY=$prefix/bin/clang-tidy
}

# Most of clang-tidy's time on lantern would go into parsing these again for each file.
precompile_libtorch_headers() {
  local flags
  mapfile -t flags < <(grep -m 1 '"command".*/api\.cpp' "$build/cmake/compile_commands.json" |
    grep -oE -- ' -(std=|D|f)\S+' | tr -d ' ')
  printf '#include <%s>\n' ATen/core/Tensor.h ATen/core/dispatch/Dispatcher.h \
    torch/csrc/autograd/function.h torch/csrc/jit/api/module.h >"$build/tidy-headers.h"
  logged tidy-headers "${CLANG_TIDY%/*}/clang-22" -x c++-header "${flags[@]}" -w \
    -isystem "$build/cmake/headers" -fpch-instantiate-templates -Xclang -fno-pch-timestamp \
    "$build/tidy-headers.h" -o "$build/tidy-headers.pch"
}

# Headers are checked through the files that include them, so any header's change counts for all.
run_clang_tidy() {
  local file key headers sources=()
  for file in "${cpp_files[@]}"; do
    [[ $file != *simulated-cuda/* ]] || can_simulate_cuda || continue
    [[ $file == *.h || $file == *.hpp ]] || sources+=("$file")
  done
  ((${#sources[@]})) || return 0
  need_clang_tidy
  need_libtorch
  locked "$build/lock" configure_lantern
  if [[ ${sources[*]} == *simulated-cuda/* ]]; then
    need_cuda_libtorch
    locked "$build/cuda-lock" configure_stand_in "$cuda_libtorch" "$build/tidy-stand-in"
  fi
  mapfile -t headers < <(find inst/include lantern src tests -name '*.h' -o -name '*.hpp')
  key=clang-tidy-$(hash_text "$libtorch" "$("$CLANG_TIDY" --version)" \
    "$(hash_files .clang-tidy CMakeLists.txt lantern/CMakeLists.txt src/Makevars "${headers[@]}")")
  locked "$build/lock" when_stale tidy-headers \
    "$root $libtorch $CLANG_TIDY $(hash_files tools/lib/lint.sh)" precompile_libtorch_headers
  export -f tidy_file
  BINDING_FLAGS=$(binding_system_includes && grep -oE -- '-D\w+\S*' src/Makevars)
  # For the tests' libraries of operators.
  BINDING_FLAGS+=$'\n'-idirafter$libtorch/include
  export BINDING_FLAGS
  # shellcheck disable=SC2016
  unchecked "$key" "${sources[@]}" |
    in_parallel --max-args=1 bash -c 'tidy_file "$@"' tidy "$build" "$build/linted/$key"
}

# tidy_file BUILD PASSED_FOLDER FILE. CMake knows lantern's flags; the rest is compiled by R.
tidy_file() {
  local file=$3 flags=(-p "$1/cmake") binding_flags output
  if [[ $file == *simulated-cuda/* ]]; then
    flags=(-p "$1/tidy-stand-in")
  elif [[ $file == lantern/src/* ]]; then
    # The options that differ between files must be those of the precompiled header.
    flags+=(--extra-arg={-O0,-fmath-errno,-include-pch,"$1/tidy-headers.pch"})
  elif ! grep -qF "\"$PWD/$file\"" "$1/cmake/compile_commands.json"; then
    mapfile -t binding_flags <<<"$BINDING_FLAGS"
    flags=(-- -Iinst/include -Ilantern/include -iquote src "${binding_flags[@]}")
    [[ $file == *.c ]] || flags+=(-std=c++17)
  fi
  # libstdc++ 12 calls a function that it has deprecated. The compiler's step reports our own.
  flags=(--extra-arg=-Wno-deprecated-declarations "${flags[@]}")
  if output=$("$CLANG_TIDY" --quiet "$file" "${flags[@]}" 2>&1); then
    cp "$file" "$2/${file//\//%}"
  else
    printf '%s\n' "$output"
    return 1
  fi
}

run_shellcheck() {
  ((${#shell_files[@]} == 0)) || shellcheck --external-sources "${shell_files[@]}"
}

run_actionlint() {
  ((${#workflow_files[@]})) || return 0
  local prefix
  prefix=$dev_home/actionlint-$(hash_text actionlint)
  need_conda_environment "$prefix" actionlint
  "$prefix/bin/actionlint" "${workflow_files[@]}"
}
