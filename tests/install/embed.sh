#!/bin/bash
# Uses libcounters as another project would, in a temporary folder. The argument names the way;
# CMakeLists.txt sets the environment.
set -euo pipefail
: "${CC:?}" "${CXX:?}" "${CMAKE:?}" "${SOURCE_DIR:?}" "${BUILD_DIR:?}" "${VERSION:?}"

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cd "$work"
unset DESTDIR COUNTERS_REGIONS_FD "${!GIT_@}"
export LC_ALL=C
strict=(-Wall -Wextra -Wpedantic -Werror)

if command -v ninja >/dev/null; then export CMAKE_GENERATOR=Ninja; fi
if command -v ccache >/dev/null; then
  # With relative paths, one temporary folder can use what another compiled.
  export CMAKE_CXX_COMPILER_LAUNCHER=ccache CCACHE_BASEDIR=$work
fi

fail() {
  echo "FAILED: $*" >&2
  exit 1
}

# expect PATTERN COMMAND...: the command succeeds and prints a line that matches.
expect() {
  local output
  output=$("${@:2}") || fail "${*:2}"
  grep -Eq -- "$1" <<<"$output" || fail "no '$1' from ${*:2}:"$'\n'"$output"
}

# reject PATTERN COMMAND...: the command succeeds and prints no line that matches.
reject() {
  local output
  output=$("${@:2}") || fail "${*:2}"
  if grep -E -- "$1" <<<"$output"; then fail "'$1' from ${*:2}"; fi
}

# build SOURCE BUILD [OPTION...]: as on a machine without the packages that the programs need.
# An unoptimised unity build is the quickest.
build() {
  local package hidden=()
  for package in Protobuf Boost spdlog fmt GTest SQLite3 hwy; do
    hidden+=("-DCMAKE_DISABLE_FIND_PACKAGE_$package=ON")
  done
  "$CMAKE" -S "$1" -B "$2" --no-warn-unused-cli -DCMAKE_BUILD_TYPE=None \
    -DCMAKE_UNITY_BUILD=ON -DCMAKE_UNITY_BUILD_BATCH_SIZE=0 "${hidden[@]}" "${@:3}"
  "$CMAKE" --build "$2" --parallel 2
}

# install_from BUILD: installs to one place and moves the result to ./prefix. Sets libdir.
install_from() {
  "$CMAKE" --install "$1" --component library --prefix "$work/elsewhere"
  mv elsewhere prefix
  libdir=$(dirname "$(find "$work/prefix" -name libcounters.a)")
}

counts_faults() { expect '^page-faults +[1-9][0-9,]* +software' "$@"; }

output_and_status() {
  local output status=0
  output=$("$@" 2>&1) || status=$?
  echo "$output $status"
}

run_examples() {
  counts_faults "$1/measure_c"
  counts_faults "$1/measure_cpp"
  # The library's exception is caught by type on the other side of its boundary.
  expect 'nearest: cycles.* 2$' output_and_status "$1/measure_cpp" cylces
  expect '^job/sort: 3 calls on 2 threads' env COUNTERS_REGIONS_FD=3 "$1/regions" 3>regions.json
  expect '^\{"format":"counters-regions","version":1,.*"job/sort"' cat regions.json
  expect '^sum.* page-faults=' "$1/google_benchmark" --benchmark_min_time=0.01
}

exported_names() { nm -D --defined-only --demangle "$1" | cut -d' ' -f3-; }
foreign_names() {
  exported_names "$1" | sed -E '/^(COUNTERS_0$|counters_|((vtable|typeinfo.*) for )?counters::)/d'
}
needed_libraries() { readelf -d "$1" | sed -n 's/.*(NEEDED).*\[\(.*\)\]/\1/p'; }
foreign_libraries() {
  needed_libraries "$1" | sed -E '/^(lib(pfm|stdc\+\+|m|gcc_s|c|pthread)\.so|ld-linux)/d'
}

exports_only_the_api() {
  install_from "$BUILD_DIR"
  local library=$libdir/libcounters.so.$VERSION name names
  expect "SONAME.*\[libcounters\.so\.${VERSION%%.*}\]" readelf -d "$library"
  [[ $libdir/libcounters.so -ef $library ]] || fail "libcounters.so does not lead to $library"
  reject . foreign_names "$library"
  reject '^counters::(detail::|[A-Za-z]+::Impl::)' exported_names "$library"
  names=$(grep COUNTERS_API prefix/include/counters/counters.h | grep -Eo 'counters_\w+\(')
  for name in $names; do expect "^${name%(}@" exported_names "$library"; done
  reject . foreign_libraries "$library"
  reject 'protobuf|boost|spdlog' nm --demangle "$libdir/libcounters.a"
  reject '#include.*(protobuf|boost|spdlog|nlohmann|perfmon)' cat prefix/include/counters/*
  reject ' (sigaction|signal|_?exit|syslog|perror|puts|printf|stdout|stderr|std::c(out|err|log))@' \
    nm -D --undefined-only --demangle "$library"
}

is_found_by_cmake() {
  install_from "$BUILD_DIR"
  cp -R "$SOURCE_DIR/examples/embedding" examples
  build examples out -DCMAKE_PREFIX_PATH="$work/prefix" -DCMAKE_NO_SYSTEM_FROM_IMPORTED=ON \
    -DCMAKE_C_FLAGS="${strict[*]}" -DCMAKE_CXX_FLAGS="${strict[*]}"
  expect libcounters needed_libraries out/measure_c
  run_examples out
  build examples out -DEXAMPLES_LINK=counters::static
  reject libcounters needed_libraries out/measure_c
  run_examples out
}

is_found_by_pkg_config() {
  install_from "$BUILD_DIR"
  cp "$SOURCE_DIR"/examples/embedding/measure.* .
  export PKG_CONFIG_PATH=$libdir/pkgconfig
  expect "^$VERSION\$" pkg-config --modversion counters
  local flags
  read -ra flags <<<"$(pkg-config --cflags --libs counters)"
  "$CC" -std=c99 -O2 "${strict[@]}" measure.c "${flags[@]}" -o measure_c
  "$CXX" -std=c++17 -O2 "${strict[@]}" measure.cpp "${flags[@]}" -o measure_cpp
  LD_LIBRARY_PATH=$libdir counts_faults ./measure_c
  LD_LIBRARY_PATH=$libdir counts_faults ./measure_cpp
  rm "$libdir"/libcounters.so*
  read -ra flags <<<"$(pkg-config --static --cflags --libs counters)"
  "$CC" -std=c99 measure.c "${flags[@]}" -o measure_static
  counts_faults ./measure_static
}

# Runs every shell command of the page, with nothing else in the environment to find the library by.
is_used_as_its_page_says() {
  cp -R "$SOURCE_DIR"/{cmake,examples,libcounters} .
  unset CMAKE_PREFIX_PATH LD_LIBRARY_PATH PKG_CONFIG_PATH
  # shellcheck disable=SC2016  # These are the page's own backquotes and variable.
  sed -n '/^```sh$/,/^```$/{/^```/d; s|\$HOME|$PWD|; s/ && /\n/; p}' \
    "$SOURCE_DIR/docs/embedding.md" >page.sh
  bash -eu page.sh >page.log
  expect '^2$' grep -Ec '^page-faults +[1-9][0-9,]* +software' page.log
  expect '^2$' grep -Ec '^page-faults in fill: [1-9]' page.log

  export LD_LIBRARY_PATH=$work/.local/lib
  runs_from_another_language ./measure-rust
  runs_from_another_language python3 examples/embedding/measure.py
}

runs_from_another_language() {
  expect '^page-faults: [1-9][0-9]*$' "$@"
  expect '^cs:u: [0-9]+$' "$@" cs:u
  expect '^migrations:u: none, as it happens in the kernel' "$@" migrations:u
  expect 'nearest: cycles.* 2$' output_and_status "$@" cylces
  expect '^ *"name": ".*sort"' "$BUILD_DIR/bin/counterctl" run --state-dir state -r 1 --json -- "$@"
}

builds_as_a_subdirectory() {
  cp -R "$SOURCE_DIR/tests/install/subdirectory" project
  build project out -DCOUNTERS_SOURCE="$SOURCE_DIR"
  counts_faults out/measure_shared
  counts_faults out/measure_static
  "$CMAKE" --install out --prefix "$work/prefix"
  [[ ! -e prefix ]] || fail "libcounters added itself to its parent's install"
}

names_all_that_is_missing() {
  local said
  said=$(output_and_status "$CMAKE" -S "$SOURCE_DIR" -B out -DCMAKE_DISABLE_FIND_PACKAGE_CLI11=ON \
    -DCMAKE_DISABLE_FIND_PACKAGE_spdlog=ON -DCMAKE_DISABLE_FIND_PACKAGE_Protobuf=ON)
  expect 'missing.*CLI11.*spdlog.*protobuf.*docs/install.md.* 1$' tr -d '\n' <<<"$said"
}

is_fetched_from_git() {
  export GIT_CONFIG_GLOBAL=/dev/null GIT_CONFIG_NOSYSTEM=1
  mkdir -p source/examples
  cp -R "$SOURCE_DIR"/{CMakeLists.txt,cmake,libcounters} source
  cp -R "$SOURCE_DIR/examples/embedding" source/examples
  git -C source init --quiet --initial-branch=main
  git -C source add .
  git -C source -c user.name=test -c user.email=test@example.invalid commit --quiet -m Sources
  cp -R "$SOURCE_DIR/tests/install/fetch" project
  build project out -DCOUNTERS_URL="file://$work/source"
  run_examples out/examples
  counts_faults out/from_cxx14
}

"$1"
