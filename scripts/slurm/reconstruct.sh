#!/usr/bin/env bash
# Reconstructs a volume in a job that may be pre-empted or run out of time, and then goes on where it stopped.
#
#   sbatch --time=30 --cpus-per-task=16 scripts/slurm/reconstruct.sh scan.json -o result
#
# With several tasks or nodes the ranks share the work. Add your site's options, such as --gpus-per-task=1.
#
#   DIFFDVR            the executable, if it is not on PATH
#   DIFFDVR_REQUEUES   how often the job may queue itself again (100)
#   SLURM_MPI_TYPE     how srun starts MPI; by default the site's choice, or pmix if it has made none
#SBATCH --job-name=diffdvr-reconstruct
#SBATCH --requeue
#SBATCH --open-mode=append
#SBATCH --signal=USR1@60
set -euo pipefail

# sbatch --nodes alone sets no SLURM_NTASKS. srun is told the count, so that it cannot disagree with --mpi.
tasks=${SLURM_NTASKS:-$((${SLURM_JOB_NUM_NODES:-${SLURM_NNODES:-1}} * ${SLURM_NTASKS_PER_NODE:-1}))}
step=(srun --ntasks="$tasks" --export=ALL)
run=("${DIFFDVR:-diffdvr}" optimize-volume "$@" --resume)

# In Slurm 22.05 and 23.02, srun does not inherit this.
if [[ -n ${SLURM_CPUS_PER_TASK-} ]]; then step+=(--cpus-per-task="$SLURM_CPUS_PER_TASK"); fi

if ((tasks > 1)); then
  run+=(--mpi)
  # Killing the other ranks when the first exits with 75 would hide that status.
  step+=(--kill-on-bad-exit=0 --wait=60)
  if [[ -z ${SLURM_MPI_TYPE-} && $(scontrol show config 2>/dev/null) =~ MpiDefault\ *=\ *(none|\(null\)) ]]; then
    export SLURM_MPI_TYPE=pmix
  fi
fi

# scancel and pre-emption send SIGTERM. The script waits for the checkpoint, and leaves the job's fate to Slurm.
terminated=false
trap 'terminated=true' TERM

# Slurm's warning signal reaches job steps, so diffdvr runs as one. It saves a checkpoint, and exits with 75.
status=0
"${step[@]}" "${run[@]}" || status=$?
if ((status != 75)) || $terminated; then exit "$status"; fi

# A time limit that is used up before the first update would otherwise queue the job for ever.
if ((${SLURM_RESTART_COUNT:-0} >= ${DIFFDVR_REQUEUES:-100})); then
  echo "error: not finished after ${SLURM_RESTART_COUNT:-0} restarts; submit it again with a longer --time" >&2
  exit "$status"
fi
# One task of an array has the array's own number, which would stand for all of them.
job=$SLURM_JOB_ID
if [[ -n ${SLURM_ARRAY_TASK_ID-} ]]; then job=${SLURM_ARRAY_JOB_ID}_$SLURM_ARRAY_TASK_ID; fi
scontrol requeue "$job"
exit "$status"
