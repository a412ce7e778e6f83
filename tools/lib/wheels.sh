# shellcheck shell=bash disable=SC2154,SC2034
# libtorch from PyTorch's official wheels, which unlike its zips come with their licences.

# pip_install FOLDER ARGUMENT...
pip_install() {
  local folder python=python3
  folder=$(full_path "$1")
  shift
  ! is_windows || python=python
  logged wheels "$python" -m pip install --target "$folder" --no-compile --no-cache-dir \
    --only-binary :all: "$@"
}

# Debian's pip rejects a wheel on PyTorch's index whose name has a `_` or a capital.
with_recent_pip() {
  [[ -d $scratch/pip ]] || pip_install "$scratch/pip" 'pip>=24'
  PYTHONPATH=$(full_path "$scratch/pip") "$@"
}

# need_wheels FOLDER ARGUMENT...: pip cannot add to a folder's nvidia/, so each set has its own.
need_wheels() {
  local folder=$1
  shift
  [[ ! -f $folder/.complete ]] || return 0
  say "Downloading $1"
  rm -rf "$folder"
  with_recent_pip pip_install "$folder" --python-version 3.11 "$@"
  touch "$folder/.complete"
}

# use_wheels KIND VERSION: sets $libtorch.
use_wheels() {
  local kind=$1 target=$dev_home/wheels-$1-$2
  need_wheels "$target" "torch==$2" \
    --index-url "${TORCH_DEV_WHEELS_URL:-https://download.pytorch.org/whl}/$kind"
  libtorch=$target/torch
  [[ $kind != cpu ]] || return 0
  if is_windows; then
    # Its wheel has NVIDIA's libraries, but not their licences.
    need_wheels "$target/extra" nvidia-cuda-runtime-cu12 nvidia-cudnn-cu12 --no-deps
    cp -R "$target"/extra/*.dist-info "$target"
  else
    use_compiler_headers "$kind" "$target/extra"
  fi
}

# lantern's file for NCCL needs nv/target and crt/, which PyTorch does not depend on.
use_compiler_headers() {
  local major=${1:2:2} release="==${1:2:2}.${1:4}.*" folder=$2 headers
  if ((major < 13)); then
    need_wheels "$folder" nvidia-cuda-{cccl,nvcc}-"cu$major$release" --no-deps
  else
    need_wheels "$folder" nvidia-cuda-{cccl,crt}"$release" --no-deps
  fi
  for headers in "$folder"/nvidia/*/include; do
    export CMAKE_INCLUDE_PATH=$headers${CMAKE_INCLUDE_PATH:+:$CMAKE_INCLUDE_PATH}
  done
}
