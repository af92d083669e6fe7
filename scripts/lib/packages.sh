# shellcheck shell=bash
# Installs Debian packages for the scripts beside this folder. Source it.

# shellcheck disable=SC2034  # Used by the scripts that source this file.
BUILD_PACKAGES=(
  cmake g++ libboost-dev libcli11-dev libdw-dev libelf-dev libfmt-dev libhwloc-dev libhwy-dev
  libiberty-dev libjs-chart.js libpfm4-dev libprotobuf-dev libspdlog-dev libsqlite3-dev
  libsystemd-dev libtomlplusplus-dev libzycore-dev libzydis-dev ninja-build nlohmann-json3-dev
  pkg-config protobuf-compiler
)
# shellcheck disable=SC2034
TEST_PACKAGES=(
  cargo ccache chromium chromium-driver chromium-sandbox dpkg-dev file fonts-dejavu-core gccgo git
  golang-go groff-base hyperfine libbenchmark-dev libeigen3-dev libgmock-dev libgtest-dev
  librust-criterion-dev linux-perf make python3-protobuf python3-pytest python3-pytest-benchmark
  python3-selenium rustc valgrind
)

# Runs a command line as root, asking for a password only where someone can type it.
as_root() {
  if [[ $EUID -eq 0 ]]; then
    sh -c "$1"
  elif command -v sudo >/dev/null && { sudo -n true 2>/dev/null || { [[ -t 0 ]] && sudo -v; }; }; then
    sudo sh -c "$1"
  elif [[ -t 0 ]]; then
    echo "Installing needs the password of root." >&2
    su -c "$1"
  else
    return 1
  fi
}

is_installed() {
  [[ $(dpkg-query --show --showformat='${db:Status-Status}\n' "$1" 2>/dev/null) == installed* ]]
}

# Installs those of the named packages that are missing. If none is, it needs no privilege.
install_packages() {
  if ! command -v apt-get >/dev/null; then
    echo "This system has no apt. Install its own packages for these, by the names in" \
      "docs/install.md; the build then lists what is still missing: $*" >&2
    return
  fi
  local package missing=()
  for package in "$@"; do
    is_installed "$package" || missing+=("$package")
  done
  [[ ${#missing[@]} -gt 0 ]] || return 0
  local install="apt-get install -y -qq --no-install-recommends ${missing[*]}"
  echo "Installing ${missing[*]}" >&2
  if ! as_root "apt-get update -qq; DEBIAN_FRONTEND=noninteractive $install" >&2; then
    echo "Could not install the packages. Run this as root, then try again:" >&2
    echo "  apt-get update && $install" >&2
    return 1
  fi
}

# Installing these would start them, and have them listen. So they are only unpacked, and the tests
# lay them over /usr in namespaces of their own.
unpack_servers() {
  local folder=build/servers archive program
  if [[ -d $folder/usr ]] || ! command -v apt-get >/dev/null; then return; fi
  install_packages iproute2 openssh-client slurm-client
  rm -rf $folder
  mkdir -p $folder/draft
  download() { (cd $folder && apt-get download -qq -o APT::Sandbox::User=root openssh-server slurmctld slurmd); }
  download || { as_root "apt-get update -qq" && download; }
  for archive in "$folder"/*.deb; do dpkg-deb --extract "$archive" $folder/draft; done
  # shellcheck disable=SC2046  # Package names have no blanks.
  install_packages $(for archive in "$folder"/*.deb; do dpkg-deb --field "$archive" Depends; done |
    tr , '\n' | awk '$1 ~ /^lib/ { print $1 }' | sort -u)
  # Debian's install scripts would give Slurm's programs their usual names.
  for program in "$folder"/draft/usr/sbin/*-wlm; do mv "$program" "${program%-wlm}"; done
  mv $folder/draft/usr $folder/usr
}

# All that running the tests needs. The package of CPython's own tests has its version in its name.
install_test_packages() {
  install_packages "${BUILD_PACKAGES[@]}" "${TEST_PACKAGES[@]}"
  install_packages "lib$(readlink /usr/bin/python3)-testsuite"
  # Profiles name Python's functions from version 3.12 on. Debian 12 has 3.11.
  if [[ ! -d build/python ]] && command -v micromamba >/dev/null &&
    /usr/bin/python3 -c 'import sys; sys.exit(sys.version_info >= (3, 12))'; then
    micromamba create -y -q -p "$PWD/build/python" -c conda-forge 'python>=3.12'
  fi
  unpack_servers
  command -v node >/dev/null || install_packages nodejs
  command -v javac >/dev/null || install_packages default-jdk-headless
}
