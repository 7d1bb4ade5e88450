#!/usr/bin/env bash
# Renders a scene as a job array, and then merges the parts.
#
#   array=$(sbatch --parsable --array=0-15 scripts/slurm/render_array.sh scene.json -o frames)
#   sbatch --dependency=afterany:"$array" scripts/slurm/render_array.sh scene.json -o frames
#
# The array must count from 0. The second job is no array: it renders what a failed task left out, and writes the
# tables of the whole. Add your site's options, such as --gpus=1. DIFFDVR names the executable if it is not on PATH.
#SBATCH --job-name=diffdvr-render
#SBATCH --requeue
#SBATCH --open-mode=append
set -euo pipefail

shard=()
if [[ -n ${SLURM_ARRAY_TASK_ID-} ]]; then shard=(--shard "$SLURM_ARRAY_TASK_ID/$SLURM_ARRAY_TASK_COUNT"); fi
exec "${DIFFDVR:-diffdvr}" render "$@" --resume "${shard[@]}"
