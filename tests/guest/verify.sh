# shellcheck shell=dash
# `counterctl doctor --verify`, and an event that the emulated PMU accepts but never counts.
# programs: bin/counterctl libexec/counters/counters-worker libexec/counters/counters-launcher
# packages: jq
# shellcheck source=tests/guest/lib/scenario.sh
. /usr/lib/scenario.sh || exit

export COUNTERS_STATE_DIR=/tmp/tester

# expect_skipped NAMES: those checks are skipped, and all others hold.
expect_skipped() {
  unprivileged counterctl doctor --verify --json >/tmp/verified.json
  # shellcheck disable=SC2016  # jq expands it.
  jq --exit-status --arg skipped "$1" '[.checks[] | select(.outcome != "OK")]
    | all(.outcome == "SKIPPED") and (map(.name | split(",")[0]) | unique | join(",")) == $skipped
  ' /tmp/verified.json
}

set_kernel perf_event_paranoid 2
set_kernel perf_user_access 1
unprivileged counterctl doctor --verify
expect_skipped branches

set_kernel perf_user_access 0
expect_skipped 'branches,register reads'

echo "-- a dead event"
unprivileged counterctl compare -r 12 -e cycles,instructions,r03 true /bin/true
counterctl show last --json >/tmp/dead.json
jq --exit-status '(.cases[0].metrics.r03 | .source == "UNAVAILABLE" and (.reason | test("dead")))
  and [.comparison.rows[] | select(.metric == "r03") | .verdict] == ["INCOMPARABLE"]' /tmp/dead.json

echo "-- the clock speed of a command that is counted in user space"
jq --exit-status '.cases[0].metrics | .cycles.scope == "USER" and .frequency.source == "ESTIMATED"
' /tmp/dead.json
