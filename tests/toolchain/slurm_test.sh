#!/usr/bin/env bash
# Runs the Slurm scripts in the environments that sbatch gives them, with programs that only note their arguments.
set -euo pipefail
scripts=$(cd "$(dirname "$0")/../../scripts/slurm" && pwd -P)
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

cat >srun <<'END'
#!/bin/sh
echo "srun[$SLURM_MPI_TYPE] $*" >>calls
if [ -n "$CANCEL" ]; then kill -TERM $PPID; fi
exit "${STATUS:-0}"
END
cat >scontrol <<'END'
#!/bin/sh
if [ "$1" = show ]; then echo "MpiDefault    = ${SITE_MPI:-none}"; else echo "scontrol $*" >>calls; fi
END
cat >diffdvr <<'END'
#!/bin/sh
echo "diffdvr $*" >>calls
END
chmod +x srun scontrol diffdvr

# expect SCRIPT PATTERN VARIABLE=VALUE...: the calls and then the exit status, on one line, must match the pattern.
expect() {
  local script=$1 pattern=$2 status=0 found
  shift 2
  : >calls
  env -i PATH="$PWD:$PATH" SLURM_JOB_ID=7 "$@" bash "$scripts/$script.sh" a.json 2>/dev/null || status=$?
  found="$(tr '\n' ';' <calls) $status"
  # shellcheck disable=SC2053 # it is a pattern
  [[ $found == $pattern ]] && return 0
  echo "with $*: expected $pattern, found $found"
  return 1
}

expect reconstruct "srun?? --ntasks=1 --export=ALL diffdvr optimize-volume a.json --resume; 0"
expect reconstruct "*--ntasks=3 *--cpus-per-task=5 *--mpi; 0" SLURM_NTASKS=3 SLURM_CPUS_PER_TASK=5
expect reconstruct "*--ntasks=2 *--mpi; 0" SLURM_JOB_NUM_NODES=2 "SLURM_TASKS_PER_NODE=64(x2)"
expect reconstruct "*--ntasks=8 *--mpi; 0" SLURM_JOB_NUM_NODES=2 SLURM_NTASKS_PER_NODE=4
expect reconstruct "srun?pmix? *" SLURM_NTASKS=2
expect reconstruct "srun?? *" SLURM_NTASKS=2 SITE_MPI=cray_shasta
expect reconstruct "srun?pmi2? *" SLURM_NTASKS=2 SLURM_MPI_TYPE=pmi2
expect reconstruct "*;scontrol requeue 7; 75" STATUS=75
expect reconstruct "*;scontrol requeue 7_3; 75" STATUS=75 SLURM_ARRAY_JOB_ID=7 SLURM_ARRAY_TASK_ID=3
expect reconstruct "*--resume; 2" STATUS=2
expect reconstruct "*--resume; 75" STATUS=75 CANCEL=1
expect reconstruct "*--resume; 75" STATUS=75 SLURM_RESTART_COUNT=4 DIFFDVR_REQUEUES=4

# expect_shard SHARD ID MIN MAX STEP
expect_shard() {
  expect render_array "diffdvr render a.json --resume --shard $1; 0" \
    SLURM_ARRAY_TASK_ID="$2" SLURM_ARRAY_TASK_MIN="$3" SLURM_ARRAY_TASK_MAX="$4" SLURM_ARRAY_TASK_STEP="$5"
}

expect render_array "diffdvr render a.json --resume; 0"
expect_shard 3/16 3 0 15 1
expect_shard 15/16 16 1 16 1
expect_shard 2/4 20 10 25 5
expect_shard 0/1 7 7 7 1
