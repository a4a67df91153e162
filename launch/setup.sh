# shellcheck shell=bash
# Sourced by the other scripts: gives them the environment and an up-to-date build.
#   POLYMATH_CUDA=1     build for GPUs, from environment-cuda.yml
#   POLYMATH_ENV=system use the compiler and libraries on PATH, such as a cluster's modules
#   POLYMATH_CACHE      where environments are kept; ~/.cache/polymath by default
#   POLYMATH_BUILD      the build folder; build/cpu or build/cuda by default

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
cache=${POLYMATH_CACHE:-${XDG_CACHE_HOME:-$HOME/.cache}/polymath}
if [[ ${POLYMATH_CUDA:-0} == 1 ]]; then
  specification=$root/environment-cuda.yml cuda=ON build=${POLYMATH_BUILD:-$root/build/cuda}
else
  specification=$root/environment.yml cuda=OFF build=${POLYMATH_BUILD:-$root/build/cpu}
fi

cmake_options=("-DPOLYMATH_CUDA=$cuda")

say() { printf '%s\n' "$*" >&2; }

# quietly LOG COMMAND...: shows a command's output only if it fails.
quietly() {
  local log=$1
  shift
  "$@" >"$log" 2>&1 && return
  cat "$log" >&2
  return 1
}

# Runs a command while no other job runs one under the same lock, where the file system has locks.
alone() {
  local lock=$1
  shift
  mkdir -p "$(dirname "$lock")"
  (
    flock 9 2>/dev/null || true
    "$@" 9>&-
  ) 9>"$lock"
}

find_installer() {
  local candidate
  for candidate in micromamba mamba conda "${MAMBA_EXE:-}" "${CONDA_EXE:-}" "$cache/bin/micromamba"; do
    if type -P "$candidate"; then return; fi
  done
  say "Fetching micromamba into $cache/bin"
  mkdir -p "$cache"
  if curl -fsSL https://micro.mamba.pm/api/micromamba/linux-64/latest | tar -xj -C "$cache" bin/micromamba; then
    printf '%s\n' "$cache/bin/micromamba"
    return
  fi
  say "Could not fetch micromamba, which takes curl, tar, bzip2 and a network. Put micromamba, mamba or"
  say "conda on PATH and run this again: https://mamba.readthedocs.io/en/latest/installation/micromamba-installation.html"
  return 1
}

create_environment() {
  local file=$1 prefix=$2 installer
  [[ -e $prefix/.complete ]] && return
  installer=$(find_installer) || return
  say "Creating the environment of ${file##*/} in $prefix"
  rm -rf "$prefix"
  # The override lets a login node without a driver install the CUDA packages.
  CONDA_OVERRIDE_CUDA=13.0 CONDA_ALWAYS_YES=true MAMBA_ALWAYS_YES=true \
    quietly "$prefix.log" "$installer" env create --prefix "$prefix" --file "$file" </dev/null || return
  touch "$prefix/.complete"
}

# Prints the prefix of the environment that a file specifies, creating it if need be.
environment_of() {
  local prefix
  prefix=$cache/env-$(sha256sum <"$1" | cut -c1-12)
  [[ -e $prefix/.complete ]] || alone "$prefix.lock" create_environment "$1" "$prefix" || return
  printf '%s\n' "$prefix"
}

use_environment() {
  [[ ${POLYMATH_ENV:-} == system ]] && return
  if [[ -d $root/offline ]]; then
    # shellcheck source=launch/offline.sh
    source "$root/launch/offline.sh"
    return
  fi
  prefix=$(environment_of "$specification") || return
  export PATH=$prefix/bin:$PATH CMAKE_PREFIX_PATH=$prefix
  export CC=$prefix/bin/x86_64-conda-linux-gnu-gcc CXX=$prefix/bin/x86_64-conda-linux-gnu-g++
  if [[ $cuda == ON ]]; then
    export CUDACXX=$prefix/bin/nvcc CUDAHOSTCXX=$CXX CMAKE_PREFIX_PATH=$prefix:$prefix/targets/x86_64-linux
  fi
  # Flags and Python paths of another active environment would mix its libraries with ours.
  unset CFLAGS CXXFLAGS CPPFLAGS LDFLAGS PYTHONPATH PYTHONHOME
}

install_peers() {
  local peers=$1
  [[ -e $peers/.complete ]] && return
  say "Installing bench/requirements.txt in $peers"
  quietly "$peers.log" python -m venv --clear --system-site-packages "$peers" || return
  quietly "$peers.log" "$peers/bin/pip" install --requirement "$root/bench/requirements.txt" || return
  touch "$peers/.complete"
}

# Puts first on PATH a Python that has transformers and TRL too, over the environment's own PyTorch.
use_peers() {
  local peers
  peers=$cache/peers-$(cat "$root/bench/requirements.txt" <(type -P python) | sha256sum | cut -c1-12)
  alone "$peers.lock" install_peers "$peers" || return
  export PATH=$peers/bin:$PATH
}

build_unlocked() {
  local toolchain="${prefix:-system} $root $cuda"
  if [[ $(cat "$build/toolchain" 2>/dev/null) != "$toolchain" ]]; then
    say "Configuring $build"
    quietly "$build/configure.log" cmake --fresh -S "$root" -B "$build" -G Ninja "${cmake_options[@]}" || return
    printf '%s\n' "$toolchain" >"$build/toolchain"
  fi
  if [[ $(ninja -C "$build" -n "$@") != *"no work to do"* ]]; then
    ninja -C "$build" -j "$(nproc)" "$@" >&2
  fi
}

build_targets() { alone "$build/.lock" build_unlocked "$@"; }
