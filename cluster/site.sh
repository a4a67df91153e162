# shellcheck shell=bash disable=SC2034
# All that differs from one cluster to the next. Edit it, or name a copy in POLYMATH_SITE.

partition=          # empty is the cluster's default
account=
time=04:00:00       # of one start; a longer run requeues itself
warning_seconds=120 # before that limit; enough for a step and a checkpoint
ranks_per_node=1
cores_per_rank=4
gpu=                # empty for CPUs; for one rank a GPU, the resource's name, such as gpu or gpu:a100
launcher=mpirun     # or srun, where `srun --mpi=list` shows pmix
sbatch_options=()   # such as (--qos=preemptible --mem=16G)

# Runs before the build and at the start of each job.
load_modules() {
  : # module load gcc openmpi; export POLYMATH_ENV=system
}
