# shellcheck shell=bash disable=SC2154,SC2034
# The package as its users get it, outside the checkout.

is_linux() {
  [[ $OSTYPE == linux* ]]
}

is_macos() {
  [[ $OSTYPE == darwin* ]]
}

is_windows() {
  [[ $OSTYPE == msys* || $OSTYPE == cygwin* ]]
}

# Windows programs do not know Git Bash's paths.
full_path() {
  if is_windows; then cygpath --mixed --absolute "$1"; else realpath -m "$1"; fi
}

# make_scratch PARENT: sets $scratch, a folder that is deleted when the command ends.
make_scratch() {
  scratch=$(mktemp -d --tmpdir="$1" torch.XXXXXX)
  trap 'rm -rf "$scratch"' EXIT
}

# copy_checkout FOLDER. Uncommitted work is included.
copy_checkout() {
  mkdir -p "$1"
  tar -C "$root" -c --anchored --exclude=./build --exclude=./.git --exclude=./shared . |
    tar -C "$1" -x --no-same-owner
}

# build_tarball [OPTION...]: sets $tarball, in $scratch.
# R copies all of a folder before it reads .Rbuildignore, build/ too.
build_tarball() {
  copy_checkout "$scratch/source"
  (cd "$scratch" && logged tarball R CMD build "$@" source)
  rm -rf "$scratch/source"
  tarball=$(echo "$scratch"/torch_*.tar.gz)
}

# From here on, installing from source happens in $scratch and finds the checkout's cached objects.
compile_in_scratch() {
  export CMAKE_BUILD_PARALLEL_LEVEL=$jobs
  is_linux || return 0
  use_ccache
  mkdir -p "$scratch/tmp"
  write_makevars >"$scratch/Makevars"
  export TMPDIR=$scratch/tmp CCACHE_BASEDIR=$scratch R_MAKEVARS_USER=$scratch/Makevars
  export MAKEFLAGS=-j$jobs CMAKE_GENERATOR=Ninja CMAKE_CXX_COMPILER_LAUNCHER=$launcher
}

# use_library_without_torch FOLDER: from here on, R sees all that the checkout has but its torch.
use_library_without_torch() {
  mkdir -p "$1"
  find "$library" -mindepth 1 -maxdepth 1 ! -name torch -exec cp -R {} "$1" \;
  export R_LIBS=$1${R_LIBS#"$library"} R_USER_DATA_DIR=$scratch/user-data
  unset TORCH_HOME
}
