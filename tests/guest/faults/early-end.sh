# shellcheck shell=dash
# A guest that powers off in good order, but too early.
# expect: stopped before its end
# shellcheck source=tests/guest/lib/scenario.sh
. /usr/lib/scenario.sh || exit

poweroff -f
