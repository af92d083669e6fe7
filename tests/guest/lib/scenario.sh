# shellcheck shell=dash
# Every scenario sources this first. From then on a failing command ends it, and its end prints the
# line that the host looks for and powers the guest off.

# Scenarios change kernel settings and power off, which must never happen to a real machine.
if [ "$0" != /scenario ]; then
  echo "Scenarios run only in the guest; use scripts/test-pmu." >&2
  exit 2
fi

set -eu
trap 'echo "scenario ended with status $?"; poweroff -f' EXIT
export PATH=/usr/bin:/usr/sbin:/usr/test-bin:/usr/bench-bin GTEST_COLOR=no NO_COLOR=1 TERM=dumb

# set_kernel NAME VALUE
set_kernel() {
  echo "-- kernel.$1=$2"
  echo "$2" >"/proc/sys/kernel/$1"
}

# unprivileged COMMAND [ARGUMENT...]
unprivileged() {
  # shellcheck disable=SC2016  # The user's shell expands these.
  su -p tester -s /bin/sh -c 'exec "$0" "$@"' -- "$@"
}
