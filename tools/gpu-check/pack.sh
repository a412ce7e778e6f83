# shellcheck shell=bash disable=SC2154
# Makes the archive of tools/check-gpu --pack. Sourced by it.

archive_limit=$((55 << 20))
archive_sources=(
  CMakeLists.txt DESCRIPTION lantern examples tests/testthat tools/benchmark tools/gpu-check
)
# The C library must be the machine's own. The others come with its compiler, and libtorch may need
# them in later versions than R was built with.
machine_libraries='^(ld-linux.*|lib(c|m|mvec|dl|rt|util|pthread|resolv|stdc\+\+|gcc_s|gomp))\.so'

r_home() {
  Rscript -e "cat(R.home('${1:-}'))"
}

copy_r() {
  local r=$1 home packages
  home=$(r_home)
  mapfile -t packages < <(Rscript "$root/tools/gpu-check/packages.R")
  ((${#packages[@]})) || die "R could not list the packages to carry."
  mkdir -p "$r"/{doc,library,modules}
  cp -RL "$home"/{bin,etc,lib} "$r"
  cp -RL "$(r_home share)" "$r/share"
  cp -L "$home/modules/lapack.so" "$r/modules"
  cp -RL "${packages[@]}" "$r/library"
  rm -rf "$r"/library/*/{doc,help,html,include,examples,tinytest} "$r"/library/translations/*/ \
    "$r/library/torch/lantern" "$r/library/grDevices/libs/cairo.so" "$r"/etc/*.site
}

# R's front ends have their folder written into them.
# shellcheck disable=SC2016
make_r_movable() {
  local r=$1
  sed -i -E -e 's|^R_HOME_DIR=.*|R_HOME_DIR=$(dirname "$(dirname "$(realpath "$0")")")|' \
    -e 's|^R_(SHARE)_DIR=.*|R_\1_DIR=$R_HOME/share|' -e 's|^R_(DOC)_DIR=.*|R_\1_DIR=$R_HOME/doc|' \
    -e 's|^R_(INCLUDE)_DIR=.*|R_\1_DIR=$R_HOME/include|' "$r/bin/R"
  mv "$r/bin/Rscript" "$r/bin/exec/Rscript"
  printf '%s\n' '#!/bin/sh' 'export RHOME="$(dirname "$(dirname "$(realpath "$0")")")"' \
    'exec "$RHOME/bin/exec/Rscript" "$@"' >"$r/bin/Rscript"
  chmod +x "$r/bin/Rscript"
  sed -i '/^R_LIBS_SITE=/d' "$r/etc/Renviron"
  : >"$r/etc/ldpaths"
}

elf_files() {
  find "$1" -type f \( -name '*.so' -o -name '*.so.*' -o -perm -u+x \) \
    -exec env LC_ALL=C grep -lPz -m1 '\A\x7fELF' {} +
}

# They are found through run paths. On LD_LIBRARY_PATH they would also reach R's children, such as
# PyTorch and the machine's own programs.
carry_system_libraries() {
  local r=$1 files file name path
  mapfile -t files < <(elf_files "$r")
  strip --strip-debug "${files[@]}"
  while read -r name path; do
    [[ $name =~ $machine_libraries || -e $r/lib/$name ]] || cp -L "$path" "$r/lib/$name"
  done < <(LD_LIBRARY_PATH=$r/lib ldd "${files[@]}" | awk '$2 == "=>" { print $1, $3 }' | sort -u)
  mapfile -t files < <(elf_files "$r")
  for file in "${files[@]}"; do
    path=$(realpath --relative-to="$(dirname "$file")" "$r/lib")
    patchelf --set-rpath "\$ORIGIN/$path" "$file"
  done
}

pack() {
  local file=$1 stage=$build/gpu-archive header=$root/tools/gpu-check/unpack.sh size
  [[ -z ${TORCH_DEV_R:-} ]] || die "The archive carries the system's R. Unset TORCH_DEV_R."
  [[ -w $(dirname "$file") && ! -d $file ]] || die "'$file' cannot be written. Name another file."
  # The benchmark needs the package byte-compiled.
  unset TORCH_DEV_QUICK
  need_build
  need_debian_packages patchelf
  say "Packing $file"
  rm -rf "$stage" "$file"
  mkdir -p "$stage/torch"
  (cd "$root" && cp -R --parents "${archive_sources[@]}" "$stage/torch")
  copy_r "$stage/R"
  make_r_movable "$stage/R"
  carry_system_libraries "$stage/R"

  tar --create --gzip --file "$stage.tar.gz" --directory "$stage" R torch
  size=$(($(stat -c %s "$stage.tar.gz") + $(stat -c %s "$header")))
  ((size < archive_limit)) ||
    die "The archive would have $((size >> 20)) MiB, and must have under $((archive_limit >> 20))." \
      "Its contents are in $stage."
  sed -e "s/@CHECKSUM@/$(sha1sum <"$stage.tar.gz" | cut -c1-12)/" \
    -e "s/@FIRST_LINE@/$(($(wc -l <"$header") + 1))/" "$header" | cat - "$stage.tar.gz" >"$file"
  rm -rf "$stage" "$stage.tar.gz"
  say "It has $((size >> 20)) MiB. On the GPU machine: bash $(basename "$file") --logs FOLDER"
}
