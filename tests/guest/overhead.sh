# shellcheck shell=dash
# What a measurement costs in instructions, beside PAPI. Fails if a target is missed.
# programs: bench-bin/bench-overhead-papi
# default: no
# shellcheck source=tests/guest/lib/scenario.sh
. /usr/lib/scenario.sh || exit

set_kernel perf_user_access 1
set_kernel perf_event_paranoid 2
bench-overhead-papi
