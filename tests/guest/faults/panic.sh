# shellcheck shell=dash
# A kernel that crashes under the tests.
# expect: the kernel panicked
# shellcheck source=tests/guest/lib/scenario.sh
. /usr/lib/scenario.sh || exit

echo c >/proc/sysrq-trigger
