# shellcheck shell=bash
# What the scripts share: the lists of packages, and how to install them.

root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd -P)

# The Debian packages for a job. The CUDA toolkit is large and must suit the driver, so that is left to the user.
packages_for() {
  case $1 in
    build)
      echo g++ cmake ninja-build ccache pkg-config libcli11-dev nlohmann-json3-dev libspdlog-dev libfmt-dev \
        libstb-dev liblz4-dev libopenexr-dev libhwy-dev libtbb-dev zlib1g-dev libdeflate-dev libtiff-dev \
        libpng-dev libpugixml-dev libbz2-dev liblzma-dev nettle-dev libutfcpp-dev libeigen3-dev \
        libfreetype-dev fonts-dejavu-core libblosc-dev libzstd-dev libgtest-dev libgmock-dev
      ;;
    optional)
      echo libinsighttoolkit5-dev libopenjp2-7-dev libcharls-dev libhdf5-dev libnetcdf-dev libmatio-dev \
        libopenvdb-dev libboost-dev libassimp-dev libtinyobjloader-dev libcpp-httplib-dev libopenmpi-dev openmpi-bin
      ;;
    clang) echo clang-19 ;;
    sanitize) echo clang-19 libclang-rt-19-dev llvm-19 ;;
    video) echo ffmpeg ;;
    browser) echo chromium chromium-driver ;;
    pictures) echo imagemagick ;;
    lint) echo clang-format-19 clang-tidy-22 clang-tools-19 shellcheck eslint node-typescript git ;;
    package) echo binutils patchelf ;;
    python) echo python3-venv ;;
  esac
}

say() { echo "$*" >&2; }

die() {
  say "error: $*"
  exit 2
}

# Prints the comment at the head of the running script.
usage() { sed -n '2,/^[^#]/s/^# \?//p' "$0"; }

# install_packages JOB...: installs what is missing as root, or through sudo if that needs no password. Otherwise it
# lists the packages and goes on, as conda or a cluster's modules may provide the same.
install_packages() {
  local job package missing=() as_root=()
  for job in "$@"; do
    for package in $(packages_for "$job"); do
      [[ $(dpkg-query -W -f '${db:Status-Status}\n' "$package" 2>/dev/null) =~ (^|$'\n')installed ]] ||
        missing+=("$package")
    done
  done
  ((${#missing[@]})) || return 0

  ((EUID == 0)) || as_root=(sudo -n)
  if "${as_root[@]}" apt-get --version &>/dev/null; then
    say "Installing ${missing[*]}"
    local apt=("${as_root[@]}" env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=120)
    # One unreachable source fails the update, though the others may serve.
    "${apt[@]}" update </dev/null >&2 || true
    "${apt[@]}" install --no-install-recommends "${missing[@]}" </dev/null >/dev/null && return 0
  fi
  say "These packages, or your system's equivalents, are needed (see docs/building.md). On Debian:"
  say "  sudo apt-get install ${missing[*]}"
}

# install_for PRESET: the packages that it builds with.
install_for() {
  case $1 in
    conda) ;;
    minimal) install_packages build ;;
    *) install_packages build optional "$1" ;;
  esac
}

# configure PRESET [CMAKE_OPTION...]: shows only the CUDA toolkit in use, warnings and errors.
configure() { cmake -S "$root" --preset "$@" >/dev/null; }

# Left alone, pip's build takes the compiler that Python was built with. With CMake's own choice, ccache serves it too.
use_default_compilers() { export CC=${CC:-cc} CXX=${CXX:-c++}; }

# Brings build/python-tests up to date. With micromamba, mamba or conda it has PyTorch too, whose build from conda-forge
# is a tenth of PyPI's size. Without them it borrows the PyTorch of the Python on PATH, if that has one.
install_python_tests() {
  local prefix=$root/build/python-tests requirements=$root/tests/python/requirements.txt conda
  cmp -s "$requirements" "$prefix/requirements.txt" && [[ -x $prefix/bin/python ]] && return 0
  say "Installing the Python tests' packages in $prefix"
  rm -rf "$prefix"
  conda=$(type -P micromamba || type -P mamba || type -P conda || true)
  if [[ -n $conda ]]; then
    "$conda" create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge \
      python=3.12 pip pytorch-cpu timm >/dev/null
  else
    install_packages python
    python3 -m venv --system-site-packages "$prefix"
  fi
  "$prefix/bin/python" -m pip install --quiet --disable-pip-version-check --root-user-action=ignore \
    --requirement "$requirements" >&2
  cp "$requirements" "$prefix/requirements.txt"
}

# Brings build/venv up to date with scripts/requirements.txt.
install_python_tools() {
  local venv=$root/build/venv requirements=$root/scripts/requirements.txt
  install_packages python
  cmp -s "$requirements" "$venv/requirements.txt" && [[ -x $venv/bin/python ]] && return 0
  say "Installing Python tools in $venv"
  python3 -m venv --clear "$venv"
  "$venv/bin/pip" install --quiet --disable-pip-version-check --requirement "$requirements" >&2
  cp "$requirements" "$venv/requirements.txt"
}
