# shellcheck shell=dash
# --simulate on arm64, with the PMU as the oracle.
# programs: bin/counterctl libexec/counters/counters-worker libexec/counters/counters-launcher libexec/counters/counters-reexec test-bin/regions_program
# packages: jq valgrind
# default: no
# shellcheck source=tests/guest/lib/scenario.sh
. /usr/lib/scenario.sh || exit

export COUNTERS_STATE_DIR=/tmp/state
set_kernel perf_event_paranoid 2

counterctl run --simulate -r 1 -e cycles,instructions:u -- /usr/test-bin/regions_program nest
counterctl show last --json | jq --exit-status '
  (.cases[0].metrics | .instructions.median / .["instructions:u"].median - 1 | fabs) < 0.1 and
  (.cases | map(.metrics.instructions.median) | .[0] > .[1] and .[1] > .[2] and .[2] > 0)'

counterctl run --simulate -r 1 -- /usr/test-bin/regions_program none
counterctl show last --json | jq --exit-status '.cases[0].metrics |
  .instructions.source == "SIMULATED" and .["counted-instructions"].source == "HARDWARE" and
  .ipc.source == "HARDWARE"'
