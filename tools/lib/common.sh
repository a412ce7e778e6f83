# shellcheck shell=bash
# Paths, locks and stamps for the commands in tools/. Sourced, never run.

set -euo pipefail

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/../.." && pwd -P)
build=$root/build
# Packages built for one R do not load in another, so each has its library and its stamps.
r_suffix=${TORCH_DEV_R:+-r-$(basename "$TORCH_DEV_R")}
library=$build/library$r_suffix
dev_home=${TORCH_DEV_HOME:-${XDG_CACHE_HOME:-$HOME/.cache}/r-torch-dev}
jobs=${TORCH_DEV_JOBS:-$(nproc)}
mkdir -p "$library" "$build/stamps" "$build/logs" "$dev_home/locks"

export R_LIBS=$library${R_LIBS:+:$R_LIBS}
# A CUDA backend in the user's data folder would be preferred to this checkout's.
export R_USER_DATA_DIR=$build/user-data

say() {
  printf '%s\n' "$*" >&2
}

die() {
  say "Error: $*"
  exit 1
}

# logged NAME COMMAND...: shows the command's output only if it fails, and then exits.
logged() {
  local step=$1 log=$build/logs/$1.log
  shift
  "$@" >"$log" 2>&1 </dev/null && return
  tail -n 40 "$log" >&2
  die "The step '$step' failed. Its whole output is in $log."
}

# locked FILE COMMAND...: one at a time among all the processes that name FILE.
locked() {
  local file=$1
  shift
  (
    flock 9
    "$@" 9>&-
  ) 9>"$file"
}

hash_text() {
  printf '%s\n' "$@" | sha1sum | cut -c1-16
}

# Hashes the names and contents of files under the repository's root. Absent paths are skipped.
hash_files() {
  (
    cd "$root"
    find "$@" -type f ! -name '*.o' ! -name '*.so' -print0 2>/dev/null || true
  ) | LC_ALL=C sort -z | (cd "$root" && xargs -0 -r sha1sum) | sha1sum | cut -c1-16
}

# when_stale NAME KEY COMMAND...: runs the command unless it last succeeded with the same key.
when_stale() {
  local stamp=$build/stamps/$1 key=$2
  shift 2
  [[ -f $stamp && $(<"$stamp") == "$key" ]] && return
  rm -f "$stamp"
  "$@"
  printf '%s\n' "$key" >"$stamp"
}

# shellcheck source=tools/lib/dependencies.sh
source "$root/tools/lib/dependencies.sh"
# shellcheck source=tools/lib/build.sh
source "$root/tools/lib/build.sh"
# shellcheck source=tools/lib/cuda.sh
source "$root/tools/lib/cuda.sh"
# shellcheck source=tools/lib/conda-r.sh
source "$root/tools/lib/conda-r.sh"

[[ -z ${TORCH_DEV_R:-} ]] || use_conda_r "$TORCH_DEV_R"
