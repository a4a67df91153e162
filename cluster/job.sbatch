#!/usr/bin/env bash
# Runs `polymath ARGS...` on the job's tasks, and requeues the job when that exits with 75. cluster/submit adds the
# site's settings; plain `sbatch cluster/job.sbatch ARGS...` works from a built checkout.
#SBATCH --job-name=polymath
#SBATCH --nodes=1
#SBATCH --output=polymath-%j.log
#SBATCH --open-mode=append
#SBATCH --export=ALL
#SBATCH --requeue
#SBATCH --signal=B:USR1@120
status=0
trap 'status=75' USR1 TERM INT
set -euo pipefail

# Slurm runs a copy of this script, so its own path says nothing.
export POLYMATH_ROOT=${POLYMATH_ROOT:-$SLURM_SUBMIT_DIR}
if [[ ! -e $POLYMATH_ROOT/cluster/load.sh ]]; then
  echo "$POLYMATH_ROOT is no Polymath checkout, nor an installed share/polymath: use cluster/submit, or set POLYMATH_ROOT" >&2
  exit 2
fi
# shellcheck source=cluster/load.sh
source "$POLYMATH_ROOT/cluster/load.sh"
export POLYMATH_BUILT=1 POLYMATH_LAUNCHER=$launcher
export SLURM_NTASKS=${SLURM_NTASKS:-$((SLURM_JOB_NUM_NODES * ${SLURM_NTASKS_PER_NODE:-1}))}

run=("$root/launch/run")
# A sweep's trial starts its own ranks.
if ((SLURM_NTASKS > 1)) && [[ ${1:-} =~ ^(train|generate|evaluate)$ ]]; then run+=(-n "$SLURM_NTASKS"); fi
# Other commands have nothing to save, so they run on to the limit.
[[ ${1:-} =~ ^(train|sweep)$ ]] || { trap '' USR1 && exec "${run[@]}" "$@"; }
((status == 75)) || supervise "${run[@]}" "$@" || status=$?
((status == 75)) || exit "$status"

# The last task of an array has the id of the whole array.
job=$SLURM_JOB_ID
if [[ -n ${SLURM_ARRAY_JOB_ID:-} ]]; then job=${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID; fi
for pause in 1 5 20 0; do
  if state=$(squeue --noheader --jobs="$job" --format=%T); then
    # Otherwise it was cancelled, and must stay so, or Slurm has requeued it already.
    [[ $state == RUNNING ]] || break
    say "Requeueing job $job"
    if scontrol requeue "$job"; then break; fi
  fi
  sleep "$pause"
done
exit 75
