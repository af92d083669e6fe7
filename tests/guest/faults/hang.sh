# shellcheck shell=dash
# A test that never ends.
# expect: timed out
# timeout: 3
# shellcheck source=tests/guest/lib/scenario.sh
. /usr/lib/scenario.sh || exit

while true; do sleep 1; done
