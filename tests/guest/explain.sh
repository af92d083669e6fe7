# shellcheck shell=dash
# `counterctl explain` unwinds arm64 stacks, and `--pid` and `--metrics` count on a PMU.
# programs: bin/counterctl libexec/counters/counters-worker libexec/counters/counters-launcher test-bin/stacks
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
in_awk='.unit == "ns" and ([.functions[].costs[0].modules[]] | first | test("awk|busybox|libc"))'

export COUNTERS_STATE_DIR=/tmp/state
counterctl explain --json -r 1 "$work" | expect "$in_awk"' and .scope == "ALL"'
for mode in deep signal; do
  counterctl explain --json -r 1 --warmup 0 --callers --function spin "stacks $mode 100000000 160" |
    expect '.functions[0].callers[0].path | .[0] == "_start" and index("main") and .[-1] == "spin"'
done

stacks callers 100000000000 &
counterctl run --json --pid $! --budget 500ms --interval 100ms | expect '.cases[0]
  | .metrics.instructions.source == "HARDWARE" and .metrics.ipc.median > 0
  and ([.intervals[].counts.instructions] | add) == .metrics.instructions.median'
kill $!

# This PMU counts little besides cycles and instructions.
counterctl run --json -r 2 --metrics topdown,branch -- true | expect '.cases[0].metrics
  | .ipc.median > 0 and (.retiring.reason | test("no top-down formula"))
  and (.["branch-mpki"] | has("reason") != has("median"))'

export COUNTERS_STATE_DIR=/tmp/tester
set_kernel perf_event_paranoid 2
unprivileged counterctl explain --json -r 1 "$work" | expect "$in_awk"' and .scope == "USER"'

set_kernel perf_event_paranoid 3
unprivileged counterctl explain true 2>&1 | grep -e --simulate
