#!/usr/bin/env bash
# usage: run_page.sh PAGE BUILD_FOLDER [WORKING_FOLDER]
#
# Runs the page's `sh` blocks as a reader would in the checkout, with that build's diffdvr on PATH. What they write goes
# to the working folder, by default a temporary one. The status is 77 if the page needs a program that is missing.
set -euo pipefail
root=$(cd "$(dirname "$0")/../.." && pwd -P)
build=$(cd "$2" && pwd -P)
# shellcheck disable=SC2016 # the marks are Markdown's
commands=$(sed -n '/^```sh$/,/^```$/{/^```/!p;}' "$1")
[[ -n $commands ]] || { echo "$1 shows no commands" && exit 1; }

lacks() { [[ $commands == *"$1 "* ]] && ! command -v "$1" >/dev/null; }
if lacks ffmpeg || lacks mpirun || [[ $commands == *--mpi* && ! -f $build/libdiffdvr_mpi.so ]]; then exit 77; fi

work=${3:-$(mktemp -d)}
(($# > 2)) || trap 'rm -rf "$work"' EXIT
mkdir -p "$work/scripts"
cd "$work"
cp -R "$root/configs" .
ln -s "$root/volumes" .
# These two build before they run. The build is there, and its tests are what is running.
ln -s "$build/diffdvr" scripts/run
ln -s "$(type -P true)" scripts/test

export PATH=$build:$PATH OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1 OMPI_MCA_rmaps_base_oversubscribe=1
bash -euxo pipefail -c "$commands" </dev/null
