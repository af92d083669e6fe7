# shellcheck shell=dash
# `counterctl explain` samples cycles on a PMU.
# programs: bin/counterctl libexec/counters/counters-worker libexec/counters/counters-launcher
# packages: jq
# shellcheck source=tests/guest/lib/scenario.sh
. /usr/lib/scenario.sh || exit

work='awk "BEGIN { for (i = 0; i < 200000; i++) s += i }"'

# expect FILTER: of the profile on standard input.
expect() {
  tee /tmp/profile.json | jq --exit-status "$1" >/dev/null || {
    cat /tmp/profile.json
    echo "Not true: $1"
    return 1
  }
}
in_awk='.metric == "cycles" and (.functions[0].costs[0].modules[0] | test("awk|busybox|libc"))'

export COUNTERS_STATE_DIR=/tmp/state
counterctl explain --json -r 1 "$work" | expect "$in_awk"' and .scope == "ALL"'

export COUNTERS_STATE_DIR=/tmp/tester
set_kernel perf_event_paranoid 2
unprivileged counterctl explain --json -r 1 "$work" | expect "$in_awk"' and .scope == "USER"'

set_kernel perf_event_paranoid 3
unprivileged counterctl explain true 2>&1 | grep -e --simulate
