#!/usr/bin/env bash
# Reconstructs a volume in a job that may be pre-empted or run out of time, and then goes on where it stopped.
#
#   sbatch --time=30 scripts/slurm/reconstruct.sh scan.json -o result
#
# With --ntasks above 1 the ranks share the work. Add your site's options, such as --gpus-per-task=1. DIFFDVR names the
# executable if it is not on PATH.
#SBATCH --job-name=diffdvr-reconstruct
#SBATCH --requeue
#SBATCH --open-mode=append
#SBATCH --signal=USR1@60
set -euo pipefail

ranks=()
if ((${SLURM_NTASKS:-1} > 1)); then ranks=(--mpi); fi

# Slurm's warning signal reaches job steps, so diffdvr runs as one. It saves a checkpoint, and exits with 75.
status=0
srun "${DIFFDVR:-diffdvr}" optimize-volume "$@" --resume "${ranks[@]}" || status=$?
if ((status == 75)); then scontrol requeue "$SLURM_JOB_ID"; fi
exit "$status"
