# shellcheck shell=bash disable=SC2154,SC2034
# The linters. Each reads the lists that select_files makes, and fails if it finds anything.

linters=(lint_r lint_format lint_shell)

select_files() {
  local file files=()
  for file; do
    [[ -f $file ]] || die "'$file' is not a file."
    files+=("$(realpath --relative-to="$root" "$file")")
  done
  cd "$root" || exit
  (($#)) || mapfile -t files < <(
    find .ci R examples lantern src tests tools cleanup configure -type f 2>/dev/null | sort
  )
  r_files=() cpp_files=() shell_files=()
  for file in "${files[@]}"; do
    case $file in
      */RcppExports.*) ;;
      *.R) r_files+=("$file") ;;
      *.c | *.cpp | *.h | *.hpp) cpp_files+=("$file") ;;
      *.sh) shell_files+=("$file") ;;
      *)
        case $(head -n 1 "$file" | tr -d '\0') in
          '#!'*Rscript*) r_files+=("$file") ;;
          '#!'*sh) shell_files+=("$file") ;;
        esac
        ;;
    esac
  done
}

lint_r() {
  ((${#r_files[@]} == 0)) || Rscript tools/lib/lint.R "${r_files[@]}"
}

lint_format() {
  ((${#cpp_files[@]} == 0)) || clang-format --dry-run --Werror "${cpp_files[@]}"
}

lint_shell() {
  ((${#shell_files[@]} == 0)) || shellcheck --external-sources "${shell_files[@]}"
}
