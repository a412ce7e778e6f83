# shellcheck shell=bash disable=SC2154
# A root folder that imitates a rented GPU machine: a compiler, CMake and PyTorch, and no R.
# Sourced by rehearse.sh.

# Not the release that R is packed on, so that a system library left out of the archive shows.
machine_release=trixie
machine_specs=(
  'pytorch=2.10.0=cuda129*' numpy libcudnn-dev
  cuda-cudart-dev cuda-crt-dev_linux-64 libcublas-dev libcusolver-dev libcusparse-dev
)
machine_pytorch=$dev_home/pytorch-cuda-$(hash_text "${machine_specs[@]}")
machine=$dev_home/gpu-machine-$(hash_text "$machine_release" "${machine_specs[@]}")
venv=/opt/torch/.venv

# in_machine [VARIABLE=VALUE...] COMMAND...: with loopback as its only network.
in_machine() {
  # shellcheck disable=SC2016
  unshare --mount --net --pid --fork --kill-child bash -ec '
    ip link set lo up
    mount --bind --options ro "$2" "$1/opt/python"
    mount --types proc proc "$1/proc"
    mount --rbind /dev "$1/dev"
    mount --rbind /sys "$1/sys"
    exec env --ignore-environment "$(command -v chroot)" "$1" /usr/bin/env --chdir=/root "${@:3}"
  ' in_machine "$machine" "$machine_pytorch" HOME=/root PATH="$venv/bin:/usr/bin" "$@"
}

# link_files FOLDER PATH...: by hard links, so the files in FOLDER must never be changed in place.
link_files() {
  mkdir -p "$1"
  cp --archive --link --force --target-directory="$1" "${@:2}"
}

# pip's files have no fuller name than the one that programs ask for.
link_libraries() {
  local folder=$1 file name
  shift
  mkdir -p "$folder"
  for file; do
    name=$(objdump --private-headers "$file" | awk '$1 == "SONAME" { print $2 }')
    ln --logical --force "$file" "$folder/${name:-$(basename "$file")}"
  done
}

# As pip's packages for CUDA 13 are laid out. They lack the compiler's headers.
lay_out_nvidia() {
  local nvidia=$1 lib=$machine_pytorch/lib toolkit=$machine_pytorch/targets/x86_64-linux
  link_libraries "$nvidia/cu12/lib" "$toolkit"/lib/lib*.so.*
  link_files "$nvidia/cu12/include" "$toolkit"/include/*.h*
  link_libraries "$nvidia/cudnn/lib" "$lib"/libcudnn*.so.9
  link_files "$nvidia/cudnn/include" "$machine_pytorch"/include/cudnn*
  link_libraries "$nvidia/nccl/lib" "$lib/libnccl.so.2"
  link_files "$nvidia/nccl/include" "$machine_pytorch"/include/nccl*
}

# shellcheck disable=SC2016
lay_out_torch() {
  local torch=$1 lib=$machine_pytorch/lib file own others path
  path=$(printf '$ORIGIN/../../nvidia/%s/lib:' cudnn nccl cu12)'$ORIGIN'
  link_files "$(dirname "$torch")" "$lib/$python/site-packages/torch"
  rm -r "${torch:?}"/{bin,lib,share} "$torch"/_C.*.so
  link_files "$torch/bin" "$machine_pytorch/bin/torch_shm_manager"
  link_files "$torch/include" "$machine_pytorch"/include/{ATen,c10,caffe2,fmt,pybind11,torch}
  link_files "$torch/share/cmake" "$machine_pytorch/share/cmake/Torch"
  own=("$lib"/lib{torch*,c10*,caffe2_nvrtc,shm}.so)
  # pip's libtorch has most of these linked in.
  mapfile -t others < <(
    ldd "${own[@]}" | awk -v lib="$lib/" 'index($3, lib) == 1 { print $3 }' | sort -u |
      grep -vE '/lib(torch|c10|shm|stdc|gcc_s|nccl|nv|cu(blas|dart|dnn|fft|file|pti|rand|s))'
  )
  mkdir "$torch/lib"
  for file in "${others[@]}" "$lib"/libmkl_*.so.*; do
    ln --logical --force "$file" "$torch/lib"
  done
  for file in "${own[@]}"; do
    patchelf --force-rpath --set-rpath "$path" --output "$torch/lib/$(basename "$file")" "$file"
  done
  for file in "$lib/$python/site-packages/torch"/_C.*.so; do
    patchelf --force-rpath --set-rpath '$ORIGIN/lib' --output "$torch/$(basename "$file")" "$file"
  done
}

create_machine() {
  [[ -f $machine/.complete ]] && return
  local python packages
  say "Making a bare root in $machine"
  rm -rf "$machine"
  logged debootstrap unshare --mount debootstrap --variant=minbase \
    --include=g++,cmake,ninja-build,ccache "$machine_release" "$machine"
  rm "$machine"/var/cache/apt/archives/*.deb
  mkdir -p "$machine/opt/python"
  in_machine /opt/python/bin/python3 -m venv --without-pip --system-site-packages "$venv"
  python=$(basename "$machine$venv"/lib/python3*)
  packages=$machine$venv/lib/$python/site-packages
  lay_out_nvidia "$packages/nvidia"
  lay_out_torch "$packages/torch"
  # A toolkit, whose libraries are rivals to PyTorch's own.
  link_files "$machine/usr/local/cuda" "$machine_pytorch/targets/x86_64-linux/include"
  link_libraries "$machine/usr/local/cuda/lib64" \
    "$machine_pytorch"/targets/x86_64-linux/lib/lib{cudart,cublas,cublasLt}.so.12
  touch "$machine/.complete"
}
