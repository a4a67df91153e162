# shellcheck shell=bash
# Starts ranks, and stands between them and the signals that would end them before they could save.

# supervise COMMAND...: runs a launcher of `polymath train`. Its ranks live only 0.2 s after it gets SIGTERM or SIGINT,
# so it has a session of its own, out of the terminal's reach, and gets SIGUSR1, which it passes on, for all three.
supervise() {
  local child status asked=0 interrupts=0
  setsid setpriv --pdeathsig KILL "$@" </dev/null &
  child=$!
  trap 'asked=1; kill -USR1 "$child" 2>/dev/null || true' USR1 TERM
  trap 'asked=1; if ((++interrupts > 1)); then kill -KILL "$child"; exit 130; fi
    echo "Saving, then stopping. Press Ctrl-C again to stop at once." >&2; kill -USR1 "$child" 2>/dev/null || true' INT
  # A trapped signal ends a wait early, and leaves the variable unset.
  local ended=
  until [[ -n ${ended:-} ]]; do
    status=0
    wait -p ended "$child" || status=$?
  done
  # A rank that SIGUSR1 ended was still loading, and had nothing to save.
  if ((asked && status == 128 + $(kill -l USR1))); then status=75; fi
  return "$status"
}

# under_mpirun RANKS PROGRAM COMMAND ARGS...
under_mpirun() {
  local ranks=$1
  shift
  export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
  if [[ -t 2 ]]; then export POLYMATH_TERMINAL=1; fi
  # On one host, not probing for networks saves a second.
  if [[ ${SLURM_JOB_NUM_NODES:-1} == 1 && -z ${PRTE_MCA_prte_default_hostfile:-}${PBS_NODEFILE:-} ]]; then
    export OMPI_MCA_pml=${OMPI_MCA_pml:-ob1} OMPI_MCA_btl=${OMPI_MCA_btl:-self,sm}
  fi
  # Unbound, since mpirun would hold each rank to one core. The ranks divide the cores among themselves.
  local mpirun=(mpirun -n "$ranks" --oversubscribe --bind-to none)
  [[ ${2:-} == train ]] || exec "${mpirun[@]}" "$@"
  supervise "${mpirun[@]}" "$@"
}
