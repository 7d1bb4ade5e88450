#!/usr/bin/env bash
# usage: run.sh BUILD_FOLDER PYTEST_ARGUMENT...
#
# Runs pytest on that build's package. The status is 77 if there is no Python for it, or if the whole file is skipped.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd -P)
python=$root/build/python-tests/bin/python
[[ -x $python ]] || { echo "$python is missing; scripts/test installs it" && exit 77; }
export PYTHONDONTWRITEBYTECODE=1 PYTHONPATH
PYTHONPATH=$(realpath "$1")/python
status=0
"$python" -m pytest --quiet --rootdir "$root" "${@:2}" || status=$?
exit $((status == 5 ? 77 : status))
