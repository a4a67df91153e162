# shellcheck shell=bash
# Starts ranks, and stands between them and the signals that would end them before they could save.

# holding SIGNALS: sets `hold` to the words that start a command with those signals blocked, where env can.
holding() {
  hold=(env "--block-signal=$1")
  "${hold[@]}" true 2>/dev/null || hold=()
}

# supervise COMMAND...: runs a command that saves on SIGUSR1. Launchers end their ranks on SIGTERM or SIGINT, so it has
# a session of its own, out of the terminal's reach, and gets SIGUSR1 for all three.
supervise() {
  local child='' asked=0 interrupts=0 asker=
  trap 'asked=1' USR1 TERM
  # The trap itself kills, because the loop below misses a signal that comes between its test and its wait.
  trap 'asked=1
    if ((++interrupts == 1)); then
      say "Saving, then stopping. Press Ctrl-C again to stop at once."
    elif [[ -n $child ]]; then
      kill -KILL "$child" 2>/dev/null || true
    fi' INT
  setsid setpriv --pdeathsig KILL "$@" </dev/null &
  child=$!
  # A trapped signal ends a wait early.
  while kill -0 "$child" 2>/dev/null; do
    if ((interrupts > 1)); then
      kill -KILL "$child"
    elif ((asked)) && [[ -z $asker ]]; then
      # Again and again, since a launcher drops a signal that comes before it has started its ranks.
      (while kill -USR1 "$child"; do sleep 0.5; done) &>/dev/null &
      asker=$!
    fi
    wait "$child" 2>/dev/null || true
  done
  local status=0
  wait "$child" 2>/dev/null || status=$?
  [[ -z $asker ]] || kill -KILL "$asker" 2>/dev/null || true
  [[ -z $asker ]] || wait "$asker" 2>/dev/null || true
  ((interrupts < 2)) || return 130
  # What SIGUSR1 ended was still loading, and had nothing to save.
  if ((asked && status == 128 + $(kill -l USR1))); then status=75; fi
  return "$status"
}

# Copies a launcher's messages, less those that only repeat what a rank has said. It still names a rank that was killed.
without_banners() {
  trap '' INT TERM USR1
  local line banner='' patience=() rule=----------------------------------------
  # A progress line has no end.
  if [[ -t 1 ]]; then patience=(-t 0.1); fi
  while true; do
    IFS= read -r "${patience[@]}" line || {
      (($? > 128)) || break
      printf '%s' "$line"
      continue
    }
    if [[ -n $banner ]]; then
      banner+=$line$'\n'
      [[ $line == "$rule"* ]] || continue
      case $banner in
        *"MPI_ABORT was invoked"* | *'"abort". This may'* | *"exited with non-zero status"* | *"User defined signal 1"*) ;;
        *) printf '%s' "$banner" ;;
      esac
      banner=
    elif [[ $line == "$rule"* ]]; then
      banner=$line$'\n'
    elif [[ $line != *"run: Forwarding signal"* && $line != "srun: error: "*": Exited with exit code"* ]]; then
      printf '%s\n' "$line"
    fi
  done
  printf '%s' "$banner$line"
}

# name_last_step ARGS...: for a `polymath train` that was killed, since srun leaves no rank the time to say it.
name_last_step() {
  local word previous='' run='' step
  for word; do
    if [[ $previous == --run ]]; then run=$word; elif [[ $word == --run=* ]]; then run=${word#*=}; fi
    previous=$word
  done
  step=$(sed -n 's/^{"event": "step", "step": \([0-9]*\),.*/\1/p' -- "$run/metrics.jsonl" 2>/dev/null | tail -n 1) || true
  say "Training was killed${step:+ after step $step, the last that it logged}. The same command resumes it."
}

# start_ranks RANKS PROGRAM COMMAND ARGS...: under mpirun, or with POLYMATH_LAUNCHER=srun under srun.
start_ranks() {
  local ranks=$1 word starter
  shift
  for word; do
    [[ $word != : ]] || { say "An argument ':' would start a second program under a launcher; write './:'"; return 2; }
  done
  if [[ -t 2 ]]; then export POLYMATH_TERMINAL=1; fi
  # On one host, not probing for networks saves a second.
  if [[ ${SLURM_JOB_NUM_NODES:-1} == 1 && -z ${PRTE_MCA_prte_default_hostfile:-}${PBS_NODEFILE:-} ]]; then
    export OMPI_MCA_pml=${OMPI_MCA_pml:-ob1} OMPI_MCA_btl=${OMPI_MCA_btl:-self,sm}
  fi
  # Unbound, since a launcher would hold each rank to one core. The ranks divide the cores among themselves.
  case ${POLYMATH_LAUNCHER:-mpirun} in
    mpirun)
      # Open MPI fails without a HOME, which a service or a bare container may lack.
      export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 HOME=${HOME:-~}
      starter=(mpirun -n "$ranks" --oversubscribe --bind-to none)
      # A scheduler may send SIGTERM to every process of a job, and mpirun would leave its ranks 0.2 s.
      if [[ ${2:-} == train ]]; then holding TERM && starter=("${hold[@]}" "${starter[@]}"); fi
      ;;
    srun)
      # Killing on a bad exit would turn a 75 into the 137 of the rank that left last.
      starter=(srun --mpi=pmix -n "$ranks" --cpu-bind=none --kill-on-bad-exit=0 --wait=15
        ${SLURM_CPUS_PER_TASK:+"--cpus-per-task=$SLURM_CPUS_PER_TASK"})
      ;;
    *) say "The launcher must be mpirun or srun, not '$POLYMATH_LAUNCHER'"; return 2 ;;
  esac

  for word in "${POLYMATH_LAUNCHER:-mpirun}" setsid setpriv; do
    type -P "$word" >/dev/null || { say "Starting ranks needs $word, which is not on PATH. See docs/install.md."; return 1; }
  done

  local messages filter status=0
  exec {messages}> >(without_banners >&2)
  filter=$!
  # shellcheck disable=SC2016
  starter=(bash -c 'exec "$@" 2>&"$0"' "$messages" "${starter[@]}")
  if [[ ${2:-} == train ]]; then
    supervise "${starter[@]}" "$@" || status=$?
  else
    setpriv --pdeathsig TERM "${starter[@]}" "$@" || status=$?
  fi
  exec {messages}>&-
  wait "$filter" || true
  if [[ ${2:-} == train ]] && ((status > 128 && status != 130)); then name_last_step "$@"; fi
  return "$status"
}
