# shellcheck shell=bash
# Cross-builds the programs that scenarios name, and packs a scenario's initramfs. Source it.

# cross_build SCENARIO...
cross_build() {
  local build=$GUEST_DIR/build scenario programs=() named
  for scenario in "$@"; do
    read -ra named <<<"$(setting "$scenario" programs)"
    programs+=("${named[@]}")
  done
  [[ ${#programs[@]} -gt 0 ]] || return 0
  # -O1 halves the time to compile. libcounters and the sum kernels stay as users build them.
  if [[ ! -f $build/build.ninja ]]; then
    cmake -S . -B "$build" -G Ninja --log-level=WARNING -DCOUNTERS_WERROR=ON \
      -DCMAKE_TOOLCHAIN_FILE="$PWD/cmake/Arm64Guest.cmake" -DCOUNTERS_SYSROOT="$GUEST_DIR/sysroot" \
      -DCMAKE_CXX_COMPILER_LAUNCHER="$(command -v ccache || true)" \
      -DCOUNTERS_INTERNAL_FLAGS=-O1 -DCOUNTERS_BUILD_TESTS=ON -DCOUNTERS_BUILD_BENCHMARKS=ON
  fi
  cmake --build "$build" --parallel "${CMAKE_BUILD_PARALLEL_LEVEL:-$(nproc)}" \
    --target "${programs[@]}"
}

# copy_libraries FILE ROOT: the shared libraries that FILE needs, and theirs. The emulator unpacks
# the image slowly, so it holds no others.
copy_libraries() {
  local file=$1 root=$2 name from libraries=usr/lib/aarch64-linux-gnu
  for name in $(aarch64-linux-gnu-objdump -p "$file" | awk '$1 == "NEEDED" { print $2 }'); do
    [[ ! -e $root/$libraries/$name ]] || continue
    from=$GUEST_DIR/build/libcounters/$name
    [[ -e $from ]] || from=$GUEST_DIR/sysroot/$libraries/$name
    cp "$from" "$root/$libraries/$name"
    copy_libraries "$from" "$root"
  done
}

# add_own_package SCENARIO DIRECTORY: leaves /counters.deb in the image in place of the programs.
add_own_package() {
  local work=$2 name
  cpack --config "$GUEST_DIR/build/CPackConfig.cmake" -B "$work/cpack" \
    -D CPACK_COMPONENTS_ALL='programs;proto' >"$work/cpack.log"
  mv "$work"/cpack/counters_*.deb "$work/root/counters.deb"
  rm -rf "$work/cpack"
  for name in $(setting "$1" programs); do rm "$work/root/usr/$name"; done
}

# make_image SCENARIO DIRECTORY: writes DIRECTORY/image.cpio.
make_image() {
  local scenario=$1 work=$2 root=$2/root name packages
  rm -rf "$work"
  mkdir -p "$root"/{dev,etc,proc,run,sys,tmp,usr/{bin,sbin,lib/aarch64-linux-gnu}}
  for name in bin lib sbin; do ln -s "usr/$name" "$root/$name"; done
  ln -s aarch64-linux-gnu/ld-linux-aarch64.so.1 "$root/usr/lib/"
  read -ra packages <<<"$(setting "$scenario" packages)"
  if [[ ${#packages[@]} -gt 0 ]]; then
    unpack_packages "$work.packages" "${packages[@]}"
    cp -a "$work.packages/." "$root"
  fi
  for name in $(setting "$scenario" programs); do
    install -D "$GUEST_DIR/build/$name" "$root/usr/$name"
    aarch64-linux-gnu-strip --strip-debug "$root/usr/$name" # Profiles need the symbols.
    copy_libraries "$root/usr/$name" "$root"
  done
  if [[ $(setting "$scenario" packaged) == yes ]]; then add_own_package "$scenario" "$work"; fi
  cp "$GUEST_DIR/sysroot/bin/busybox" "$root/usr/bin/"
  install tests/guest/lib/init "$root/init"
  install tests/guest/lib/*.sh "$root/usr/lib/"
  install "$scenario" "$root/scenario"
  # The guest's unprivileged user must get in, whatever the host's umask.
  chmod -R a+rX "$root"
  (cd "$root" && find . | cpio --create --format=newc --owner=0:0 --quiet) >"$work/image.cpio"
  rm -rf "$root"
}
