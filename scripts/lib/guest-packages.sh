# shellcheck shell=bash
# Fetches and unpacks arm64 packages below $GUEST_DIR. It uses the host's apt sources with a state
# of its own, so it needs no privilege and leaves the host's packages alone. Source it.

guest_apt() {
  local program=$1
  shift
  "$program" -c "$GUEST_DIR/apt/apt.conf" "$@"
}

# Reads the package lists, once a run.
update_guest_apt() {
  local state=$GUEST_DIR/apt
  [[ -z ${guest_apt_is_current:-} ]] || return 0
  mkdir -p "$state/lists/partial"
  cat >"$state/apt.conf" <<CONF
#clear APT::Architectures;
#clear APT::Update::Post-Invoke;
#clear APT::Update::Post-Invoke-Success;
APT::Architecture "arm64";
APT::Architectures { "arm64"; };
APT::Install-Recommends "false";
Acquire::Languages "none";
Acquire::Retries "3";
Debug::NoLocking "true";
Dir::Cache "$state";
Dir::Cache::pkgcache "pkgcache.bin";
Dir::State::Lists "$state/lists";
Dir::State::extended_states "$state/extended_states";
Dir::State::status "/dev/null";
CONF
  # A source without arm64 packages does no harm; a package that is missing fails further on.
  guest_apt apt-get update -qq || echo "Some package sources did not answer; going on." >&2
  guest_apt_is_current=1
}

# is_unpacked DIRECTORY WORD...: whether DIRECTORY was completed from the same words.
is_unpacked() {
  [[ -f $1.contents && $(<"$1.contents") == "${*:2}" ]]
}

# unpack_packages DIRECTORY PACKAGE...: makes a root of the packages and all that they depend on.
unpack_packages() {
  local root=$1 archives=$1.archives name link
  shift
  if is_unpacked "$root" "$@"; then return; fi
  echo "Fetching for arm64: $*" >&2
  update_guest_apt
  rm -rf "$root" "$root.contents" "$archives"
  mkdir -p "$archives/partial"
  guest_apt apt-get install -qq --download-only -o "Dir::Cache::Archives=$archives" "$@" >&2
  for name in bin lib sbin; do
    mkdir -p "$root/usr/$name"
    ln -s "usr/$name" "$root/$name"
  done
  for name in "$archives"/*.deb; do
    dpkg-deb --fsys-tarfile "$name" | tar -x -C "$root" --keep-directory-symlink --no-same-owner \
      --exclude=./usr/share/{doc,info,locale,man}
  done
  # An absolute link would lead the compiler to the host's files.
  while IFS= read -r -d '' link; do
    ln -sfnr "$root$(readlink "$link")" "$link"
  done < <(find "$root/usr/lib" -type l -lname '/*' -name '*.so*' -print0)
  rm -rf "$archives"
  echo "$*" >"$root.contents"
}

# The libraries of BUILD_PACKAGES, those of the tests and benchmarks, and a shell.
fetch_sysroot() {
  local package packages=(
    busybox-static libbenchmark-dev libc6-dev libeigen3-dev libgmock-dev libpapi-dev libstdc++6
  )
  for package in "${BUILD_PACKAGES[@]}"; do
    if [[ $package == *-dev && $package != libboost-dev ]]; then packages+=("$package"); fi
  done
  # Unpacked files keep their old dates, so a build would not notice that they changed.
  is_unpacked "$GUEST_DIR/sysroot" "${packages[@]}" || rm -rf "$GUEST_DIR/build"
  unpack_packages "$GUEST_DIR/sysroot" "${packages[@]}"
  # Boost's headers are large, and the same on every architecture.
  ln -sfn /usr/include/boost "$GUEST_DIR/sysroot/usr/include/boost"
}

fetch_kernel() {
  local directory=$GUEST_DIR/kernel flavour=linux-image-cloud-arm64 package
  if is_unpacked "$directory" "$flavour"; then return; fi
  update_guest_apt
  package=$(guest_apt apt-cache depends "$flavour" | awk '/Depends: linux-image/ { print $2 }')
  if [[ -z $package ]]; then
    echo "apt's sources do not offer $flavour; the guest needs Debian's arm64 packages." >&2
    return 1
  fi
  echo "Fetching for arm64: $package" >&2
  rm -rf "$directory"
  mkdir -p "$directory"
  (cd "$directory" && guest_apt apt-get download -qq "$package")
  dpkg-deb --fsys-tarfile "$directory"/*.deb |
    tar -xO --wildcards './boot/vmlinuz-*' >"$directory/vmlinuz"
  rm "$directory"/*.deb
  echo "$flavour" >"$directory.contents"
}
