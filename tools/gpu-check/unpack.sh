#!/usr/bin/env bash
# The GPU check of torch for R, with R inside. A gzipped tar file follows this script.
# Usage: bash THIS_FILE [--logs FOLDER] [--libtorch PREFIX] [--limit SECONDS] [PART...]

set -euo pipefail

archive=$(realpath "$0")
# Named after the contents, so that a second command finds the first one's build.
folder=$(dirname "$archive")/gpu-check-@CHECKSUM@
if [[ ! -f $folder/unpacked ]]; then
  mkdir -p "$folder"
  tail -n +@FIRST_LINE@ "$archive" | tar --extract --gzip --no-same-owner --directory "$folder"
  touch "$folder/unpacked"
fi

# The machine may have no other locale and no time zones, or an R of its own.
unset R_HOME R_LIBS R_LIBS_SITE
export PATH=$folder/R/bin:$PATH LC_ALL=C.UTF-8 TZ=UTC R_LIBS_USER=$folder/R/library
export R_PROFILE_USER=/dev/null R_ENVIRON_USER=/dev/null
exec "$folder/torch/tools/gpu-check/run" "$@"
