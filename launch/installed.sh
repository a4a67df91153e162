# shellcheck shell=bash disable=SC2034
# Installed in the place of setup.sh. The scripts get the same names from it, but nothing is fetched or built.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)
prefix=${root%/share/polymath}
build=$prefix/bin

say() { printf '%s\n' "$*" >&2; }

use_environment() {
  local cuda mpi bundle=$prefix/lib/polymath
  { read -r cuda && read -r mpi; } <"$root/launch/built-with" || return
  if ((BASH_VERSINFO[0] * 100 + BASH_VERSINFO[1] < 501)); then
    say "Starting ranks or jobs needs bash 5.1 or later, and this is $BASH_VERSION."
    return 1
  fi
  if [[ ${POLYMATH_CUDA:-0} == 1 && $cuda == 0 ]]; then
    say "GPUs were asked for, but $build/polymath was built for CPUs. Install one built with POLYMATH_CUDA=1."
    return 1
  fi
  if [[ $mpi != bundled ]]; then
    export PATH=${mpi:+$mpi:}$PATH
  elif [[ -x $bundle/bin/mpirun ]]; then
    # Open MPI would look for its parts where it was first installed.
    export PATH=$bundle/bin:$PATH OPAL_PREFIX=$bundle PRTE_PREFIX=$bundle PMIX_PREFIX=$bundle
  else
    say "$bundle/bin/mpirun is missing. Unpack or install Polymath again, and keep its folders together."
    return 1
  fi
}

build_targets() { :; }
