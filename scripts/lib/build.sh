# shellcheck shell=bash
# Configures builds for the scripts beside this folder. Source it.

# configure DIRECTORY [CMAKE_OPTION...]
configure() {
  local directory=$1 options=()
  shift
  [[ -f $directory/CMakeCache.txt ]] || options+=(-G Ninja)
  if command -v ccache >/dev/null; then
    options+=(-DCMAKE_CXX_COMPILER_LAUNCHER=ccache)
  fi
  cmake -S . -B "$directory" --log-level=WARNING "${options[@]}" "$@"
}

# configure_checked DIRECTORY [CMAKE_OPTION...]: for our own checks, with warnings as errors.
configure_checked() { configure "$@" -DCOUNTERS_WERROR=ON; }

# configure_sanitized DIRECTORY [COMPILER_FLAG...]: for ASan and UBSan. Needs packages.sh.
# Clang compiles for them in half of GCC's time, and its programs start sooner.
configure_sanitized() {
  local directory=$1
  shift
  install_packages clang libclang-rt-dev llvm
  configure_checked "$directory" -DCMAKE_C_COMPILER=clang -DCMAKE_CXX_COMPILER=clang++ \
    -DCOUNTERS_BUILD_TESTS=ON -DCOUNTERS_SANITIZE=ON -DCMAKE_BUILD_TYPE=Debug \
    -DCMAKE_CXX_FLAGS_DEBUG="-gline-tables-only -D_GLIBCXX_ASSERTIONS $*"
}

# build DIRECTORY [TARGET...]: one job for each core, as a job may take a gigabyte.
build() {
  local directory=$1
  shift
  cmake --build "$directory" --parallel "$(nproc)" --target "${@:-all}"
}
