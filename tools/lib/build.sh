# shellcheck shell=bash disable=SC2154
# Builds lantern and installs the package and luz into build/library. Sourced by common.sh.

lantern_sources=(CMakeLists.txt lantern)
package_sources=(DESCRIPTION NAMESPACE LICENSE R man src inst)

# Paths are hashed relative to the checkout, so that checkouts share their objects.
use_ccache() {
  launcher=$(command -v ccache || true)
  export CCACHE_DIR=${CCACHE_DIR:-$dev_home/ccache} CCACHE_BASEDIR=$root CCACHE_NOHASHDIR=1
  export CCACHE_SLOPPINESS=pch_defines,time_macros,include_file_mtime,include_file_ctime
}

# configure_lantern [CMAKE OPTION...]. CMake remembers the options until libtorch changes.
configure_lantern() {
  use_ccache
  when_stale cmake-cache "$root $libtorch" rm -rf "$build/cmake"
  logged cmake cmake -S "$root" -B "$build/cmake" -G Ninja -DCMAKE_BUILD_TYPE=Release \
    -DLIBTORCH_PREFIX="$libtorch" -DLANTERN_BUILD_TESTS=ON -DCMAKE_EXPORT_COMPILE_COMMANDS=ON \
    -DLANTERN_LINK_HEADERS=ON -DCMAKE_{C,CXX}_COMPILER_LAUNCHER="$launcher" "$@"
}

compile_target() {
  use_ccache
  logged "$1" cmake --build "$build/cmake" --parallel "$jobs" --target "$1"
}

# build_lantern [CMAKE OPTION...]
build_lantern() {
  say "Building lantern"
  configure_lantern "$@"
  compile_target lantern
  rm -rf "$build/lantern"
  logged lantern-install cmake --install "$build/cmake" --prefix "$build/lantern"
}

# A fresh copy has no objects for make to trust after a header changed; ccache makes that cheap.
stage_package() {
  local stage=$1 path
  rm -rf "$stage"
  mkdir -p "$stage/lantern" "$stage/inst"
  for path in "${package_sources[@]}"; do
    [[ ! -e $root/$path ]] || cp -R "$root/$path" "$stage"
  done
  cp "$root/CMakeLists.txt" "$stage"
  cp -R "$root"/lantern/{CMakeLists.txt,cmake,include,src} "$stage/lantern"
  rm -rf "$stage/inst/lantern"
  find "$stage" \( -name '*.o' -o -name '*.so' \) -delete
}

write_makevars() {
  local compiler personal=${R_MAKEVARS_USER:-$HOME/.R/Makevars}
  [[ ! -f $personal ]] || cat "$personal"
  for compiler in CC CXX CXX17; do
    printf '\n%s\n' "$compiler := $launcher \$($compiler)"
  done
}

install_package() {
  local stage=$build/stage/torch options=()
  say "Installing torch into ${library#"$root"/}"
  [[ -z ${TORCH_DEV_QUICK:-} ]] || options=(--no-byte-compile --no-docs --no-test-load)
  use_ccache
  stage_package "$stage"
  cp -R "$build/lantern" "$stage/inst/lantern"
  write_makevars >"$build/Makevars"
  # The checkout's lock is held, so a lock of R's was left by an interrupted run.
  rm -rf "$library"/00LOCK*
  R_MAKEVARS_USER=$build/Makevars MAKEFLAGS="-s -j$jobs" \
    logged package R CMD INSTALL --library="$library" "${options[@]}" "$stage"
}

install_luz() {
  say "Installing luz into ${library#"$root"/}"
  cran reinstall luz
}

build_stale_parts() {
  local lantern_key package_key
  need_build_tools
  need_libtorch
  lantern_key=$(hash_text "$libtorch" "$(hash_files "${lantern_sources[@]}")")
  package_key=$(hash_text "$lantern_key" "$(r_identity)" "${TORCH_DEV_QUICK:+quick}" \
    "$(hash_files "${package_sources[@]}" tools/lib/build.sh)")
  when_stale lantern "$lantern_key" build_lantern
  when_stale "package$r_suffix" "$package_key" install_package
  # luz keeps copies of the classes that it makes from ours while it installs.
  when_stale "luz$r_suffix" "${TORCH_DEV_QUICK:-$package_key}" install_luz
  when_stale "safetensors$r_suffix" "$(r_identity)" cran reinstall safetensors
}

need_build() {
  locked "$build/lock" build_stale_parts >&2
}
