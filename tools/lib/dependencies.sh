# shellcheck shell=bash disable=SC2154
# Installs what the project needs from Debian, CRAN and conda-forge. Sourced by common.sh.

build_programs=(
  r-base-dev zlib1g-dev cmake ninja-build ccache catch2 libjemalloc2 libtcmalloc-minimal4 strace
)
# coro has no Debian package. The second line is for the tests, the third for luz.
build_r_packages=(
  bit64 cli curl filelock globals jsonlite magrittr ps R6 Rcpp rlang withr
  callr codetools future knitr Matrix pkgload processx testthat waldo
  dplyr fs generics glue prettyunits progress purrr zeallot
)
lint_programs=(clang-format shellcheck)
lint_r_packages=(lintr roxygen2)

if [[ $(uname -m) == x86_64 ]]; then
  conda_platform=linux-64
  libtorch_specs=('libtorch=2.6.0=cpu_mkl_hf6ddc5a_104')
  pytorch_specs=('pytorch=2.6.0=cpu_mkl_py311_he84fd7d_104' 'onnxruntime=1.26.0=*cpu')
else
  conda_platform=linux-$(uname -m)
  libtorch_specs=('libtorch=2.6.0=cpu_generic*')
  pytorch_specs=('pytorch=2.6.0=cpu_generic_py311*' 'onnxruntime=*=*cpu')
fi
pytorch_specs+=("${libtorch_specs[@]}" numpy onnx safetensors)
default_libtorch=$dev_home/libtorch-$(hash_text "${libtorch_specs[@]}")
pytorch_prefix=$dev_home/pytorch-$(hash_text "${pytorch_specs[@]}")

missing_debian_packages() {
  local installed package
  installed=$(dpkg-query -W -f '${Package}=${db:Status-Status} ' "$@" 2>/dev/null || true)
  for package; do
    [[ " $installed" == *" $package=installed "* ]] || printf '%s\n' "$package"
  done
}

install_debian_packages() {
  local missing as_root=()
  mapfile -t missing < <(missing_debian_packages "$@")
  ((${#missing[@]})) || return 0
  say "Installing Debian packages: ${missing[*]}"
  if ((EUID != 0)); then
    if ! command -v sudo >/dev/null || ! sudo true; then
      die "Installing needs root. Ask an administrator to run: apt-get install ${missing[*]}"
    fi
    as_root=(sudo)
  fi
  # One unreachable source fails the update, though the others may have all that is needed.
  "${as_root[@]}" apt-get update -qq >&2 </dev/null || true
  logged apt "${as_root[@]}" env DEBIAN_FRONTEND=noninteractive \
    apt-get install -y --no-install-recommends -o DPkg::Lock::Timeout=600 "${missing[@]}"
}

# Other systems bring their own programs, and get every R package from CRAN.
need_debian_packages() {
  command -v apt-get >/dev/null || return 0
  [[ -z $(missing_debian_packages "$@") ]] ||
    locked "$dev_home/locks/apt" install_debian_packages "$@"
}

cran() {
  locked "$dev_home/locks/cran" \
    logged cran Rscript "$root/tools/lib/cran.R" "$library" "$dev_home/cran" "$@"
}

# need_r_packages STAMP PACKAGE...
need_r_packages() {
  local stamp=$1$r_suffix
  shift
  when_stale "$stamp" "$(hash_text "$@" "$(r_identity)")" cran install "$@"
}

r_identity() {
  command -v R >/dev/null || die "R is not installed. Install R 4.2 or later."
  stat -L -c '%n %Y' "$(command -v R)"
}

need_build_tools() {
  local lower=("${build_r_packages[@],,}")
  need_debian_packages "${build_programs[@]}" "${lower[@]/#/r-cran-}"
  need_r_packages build-packages "${build_r_packages[@]}" coro
}

need_windows_tools() {
  need_debian_packages g++-mingw-w64-x86-64-posix libz-mingw-w64-dev llvm wine64 zip
}

need_lint_tools() {
  need_build_tools
  need_debian_packages "${lint_programs[@]}" "${lint_r_packages[@]/#/r-cran-}"
  need_r_packages lint-packages "${lint_r_packages[@]}"
}

download_micromamba() {
  local releases=https://github.com/mamba-org/micromamba-releases/releases/latest/download
  local url=${TORCH_DEV_MICROMAMBA_URL:-$releases/micromamba-$conda_platform}
  local file=$dev_home/micromamba expected
  need_debian_packages curl ca-certificates
  say "Downloading micromamba from $url"
  if ! curl -fsSL -o "$file.part" "$url" || ! expected=$(curl -fsSL "$url.sha256"); then
    die "No conda client is installed, and micromamba could not be downloaded." \
      "Put micromamba, mamba or conda on PATH, or name a libtorch folder with" \
      "'tools/setup --libtorch PREFIX' (the reference PyTorch still needs a client)."
  fi
  [[ $(sha256sum <"$file.part") == "${expected:0:64} "* ]] ||
    die "The download of micromamba does not match its SHA-256. Run the command again."
  chmod +x "$file.part"
  mv "$file.part" "$file"
}

find_conda_client() {
  local client
  for client in micromamba mamba conda "$dev_home/micromamba"; do
    command -v "$client" && return
  done
  return 1
}

create_conda_environment() {
  local prefix=$1 client
  shift
  [[ -f $prefix/.complete ]] && return
  find_conda_client >/dev/null || download_micromamba
  client=$(find_conda_client)
  say "Installing from conda-forge into $prefix: $*"
  rm -rf "$prefix"
  # One package cache beside the environments lets them share files by hard links.
  CONDA_PKGS_DIRS=$dev_home/conda-packages logged conda \
    "$client" create --yes --prefix "$prefix" --override-channels -c conda-forge "$@"
  touch "$prefix/.complete"
}

need_conda_environment() {
  [[ -f $1/.complete ]] || locked "$dev_home/locks/conda" create_conda_environment "$@"
}

# Sets $libtorch: TORCH_LIBTORCH, else what `tools/setup --libtorch` recorded, else conda-forge's.
need_libtorch() {
  libtorch=${TORCH_LIBTORCH:-}
  [[ -n $libtorch || ! -f $build/libtorch-prefix ]] || libtorch=$(<"$build/libtorch-prefix")
  if [[ -z $libtorch ]]; then
    libtorch=$default_libtorch
    need_conda_environment "$libtorch" "${libtorch_specs[@]}"
  fi
  check_libtorch "$libtorch"
  libtorch=$(realpath "$libtorch")
}

check_libtorch() {
  [[ -e $1/lib/libtorch_cpu.so ]] ||
    die "'$1' is not a libtorch folder: it has no lib/libtorch_cpu.so." \
      "Name the folder that holds lib/ and include/, or go back to the default by" \
      "unsetting TORCH_LIBTORCH and running 'tools/setup --libtorch default'."
}

# Exports TORCH_TEST_PYTHON, the reference interpreter.
need_pytorch() {
  need_conda_environment "$pytorch_prefix" "${pytorch_specs[@]}"
  export TORCH_TEST_PYTHON=$pytorch_prefix/bin/python
}

# Exports TORCH_BENCH_JAX, the interpreter of the benchmark's second peer.
need_jax() {
  local specs=('jax=0.10.2' 'jaxlib=0.10.2=cpu*' 'python=3.12') prefix
  prefix=$dev_home/jax-$(hash_text "${specs[@]}")
  need_conda_environment "$prefix" "${specs[@]}"
  export TORCH_BENCH_JAX=$prefix/bin/python
}
