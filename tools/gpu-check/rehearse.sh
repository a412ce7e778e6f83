# shellcheck shell=bash disable=SC2154
# Runs the archive in a bare root, on the stand-in for CUDA. Sourced by tools/check-gpu.

# shellcheck source=tools/gpu-check/machine.sh
source "$root/tools/gpu-check/machine.sh"

# Each archive unpacks into another folder, so the cache sees paths from /root.
machine_compiler=(
  CMAKE_CXX_COMPILER_LAUNCHER=ccache CCACHE_DIR=/var/cache/ccache CCACHE_BASEDIR=/root
  CCACHE_NOHASHDIR=1 TORCH_DEV_JOBS="$jobs"
)

build_machine_stand_in() {
  local torch=("$machine$venv"/lib/python3*/site-packages/torch)
  say "Building the stand-in in the bare root"
  rm -rf "$machine/opt/stand-in"
  mkdir -p "$machine/opt/stand-in" "$machine/usr/local/nvidia/lib64"
  cp -R "$root/lantern" "$machine/opt/stand-in"
  logged rehearsal-cmake in_machine "${machine_compiler[@]}" cmake -G Ninja \
    -S /opt/stand-in/lantern/tests/simulated-cuda -B /opt/stand-in/build \
    -DLIBTORCH_PREFIX="${torch[0]#"$machine"}" -DLANTERN_CUDA_INCLUDE=/usr/local/cuda/include
  logged rehearsal-stand-in in_machine "${machine_compiler[@]}" \
    cmake --build /opt/stand-in/build --parallel "$jobs"
  ln -sf /opt/stand-in/build/lib{cuda,nvidia-ml}.so.1 "$machine/usr/local/nvidia/lib64"
}

# on_stand_in [VARIABLE=VALUE...] COMMAND...: the stand-ins take the places of pip's files, so the
# command finds them as it would NVIDIA's, and takes them for one large GPU.
on_stand_in() {
  # shellcheck disable=SC2016
  in_machine "${machine_compiler[@]}" \
    LD_LIBRARY_PATH=/usr/local/nvidia/lib64:/usr/local/cuda/lib64 \
    SIMULATED_CUDA_DRIVER=/opt/stand-in/build/libsimulated_driver.so.1 \
    SIMULATED_CUDA_DEVICES=1 SIMULATED_CUDA_MEMORY=$((80 << 30)) bash -ec '
    for file in "$0"/lib/python3*/site-packages/nvidia/*/lib/*; do
      stand_in=/opt/stand-in/build/${file##*/}
      [[ ! -e $stand_in ]] || mount --bind "$stand_in" "$file"
    done
    exec env "$@"
  ' "$venv" "$@"
}

# One command for each part. A few cores do a GPU's arithmetic here, so the parts get more time.
rehearse_parts() {
  local part mode status=0 logs=$build/gpu-rehearsal
  create_machine
  build_machine_stand_in
  rm -rf "$machine"/root/gpu-check* "$machine/root/logs" "$logs"
  pack "$machine/root/gpu-check.run"
  for part; do
    mode=()
    [[ $part != benchmark ]] || mode=(SIMULATED_CUDA_VALUES=false TORCH_CUDA_CHECK=false)
    on_stand_in "${mode[@]}" bash gpu-check.run --logs logs --limit 1800 "$part" || status=1
  done
  cp -R "$machine/root/logs" "$logs"
  ((status == 0)) || die "The rehearsal failed after $SECONDS s. Its logs are in $logs."
  say "The rehearsal passed in $SECONDS s. Its logs are in $logs."
}

rehearse() {
  ((EUID == 0)) || die "The rehearsal needs root, for chroot and its namespaces."
  can_simulate_cuda || die "The rehearsal needs x86-64."
  (($#)) || set -- build first-use jobs benchmark tests features sweep
  say "A rehearsal on the stand-in: it shows nothing about a GPU, and its timings mean nothing."
  need_debian_packages debootstrap iproute2 patchelf
  CONDA_OVERRIDE_CUDA=12.9 need_conda_environment "$machine_pytorch" "${machine_specs[@]}"
  locked "$dev_home/locks/gpu-machine" rehearse_parts "$@"
}
