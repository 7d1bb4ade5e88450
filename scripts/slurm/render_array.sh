#!/usr/bin/env bash
# Renders a scene as a job array, and then merges the parts.
#
#   array=$(sbatch --parsable --array=0-15 --cpus-per-task=8 scripts/slurm/render_array.sh scene.json -o frames)
#   sbatch --dependency=afterany:"${array%;*}" --cpus-per-task=8 scripts/slurm/render_array.sh scene.json -o frames
#
# The second job is no array: it renders what a task left out, through a failure or its time limit, and writes the
# tables of the whole. Add your site's options, such as --gpus=1. DIFFDVR names the executable if it is not on PATH.
#SBATCH --job-name=diffdvr-render
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail

if ((${SLURM_NTASKS:-1} > 1 || ${SLURM_JOB_NUM_NODES:-1} > 1)); then
  echo "warning: this job is one process, so its other tasks and nodes idle; use --cpus-per-task or a longer --array" >&2
fi

run=("${DIFFDVR:-diffdvr}" render "$@" --resume)
if [[ -n ${SLURM_ARRAY_TASK_ID-} ]]; then
  # Shards count from 0 in steps of 1, and an array need not. The second job renders what a list like 0,3,7 leaves out.
  first=${SLURM_ARRAY_TASK_MIN:-0} step=${SLURM_ARRAY_TASK_STEP:-1}
  last=${SLURM_ARRAY_TASK_MAX:-$((first + (SLURM_ARRAY_TASK_COUNT - 1) * step))}
  run+=(--shard "$(((SLURM_ARRAY_TASK_ID - first) / step))/$(((last - first) / step + 1))")
fi
exec "${run[@]}"
