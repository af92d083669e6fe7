# shellcheck shell=dash
# `counterctl run -- COMMAND` and `compare` on a PMU, with perf stat as the oracle.
# programs: bin/counterctl libexec/counters/counters-worker libexec/counters/counters-launcher
# packages: jq linux-perf
# shellcheck source=tests/guest/lib/scenario.sh
. /usr/lib/scenario.sh || exit

export COUNTERS_STATE_DIR=/tmp/state
work='awk "BEGIN { for (i = 0; i < 1000; i++) s += i }"'

# expect FILTER [JQ_OPTION...]: of the last run.
expect() {
  local filter=$1
  shift
  counterctl show last --json | jq --exit-status "$@" "$filter" >/dev/null || {
    counterctl show last
    echo "Not true: $filter $*"
    return 1
  }
}

# agrees_with_perf EVENT, for a shell and its two children. A run always counts page faults and CPU
# time too, which costs the kernel instructions, so perf counts the same.
agrees_with_perf() {
  perf stat -x, -r 9 -e "$1,page-faults,task-clock" -o /tmp/perf.csv sh -c "$work; $work; true"
  theirs=$(grep -F ",$1," /tmp/perf.csv | cut -d, -f1)
  counterctl run -r 9 -e "$1" -- sh -c "$work; $work; true" | grep "^$1"
  echo "perf stat: $theirs"
  # shellcheck disable=SC2016  # jq expands these.
  expect '.cases[0].metrics[$event] | .source == "HARDWARE" and (.median / $theirs - 1 | fabs) < 0.01' \
    --arg event "$1" --argjson theirs "$theirs"
}

set_kernel perf_event_paranoid 2
agrees_with_perf instructions:u
agrees_with_perf instructions

echo "-- more events than counters"
events=$(for name in a b c d e f g h i; do printf 'armv8_pmuv3/inst_retired,name=%s/u,' $name; done)
counterctl run -r 1 -e "${events}instructions:u" --shell -- "$work" >/dev/null
# shellcheck disable=SC2016
expect '.cases[0].metrics | .["instructions:u"].median as $all | [.a, .e, .i]
  | all(.source == "HARDWARE" and (.median / $all - 1 | fabs) < 0.001)'

echo "-- what moved"
counterctl compare "$work" "$(echo "$work" | sed s/1000/1500/)"
expect '.comparison | .verdict == "WORSE" and .rows[0].causes[0].factor == "instructions"'

echo "-- counts per iteration, of a script that answers as a Go test binary does"
cat >/tmp/harness <<'END'
#!/bin/sh
n=1
for word in "$@"; do
  case $word in
    -test.list=*) exec echo BenchmarkLoop ;;
    -test.benchtime=*x) n=${word#*=} n=${n%x} ;;
  esac
done
awk "BEGIN { for (i = 0; i < 3000 + $n * $1; i++) s += i }"
printf 'BenchmarkLoop\t%8d\t9000000 ns/op\n' "$n"
END
chmod +x /tmp/harness
counterctl compare -r 1 --harness go --slice 1ms -e cycles:u,instructions:u '/tmp/harness 500' \
  '/tmp/harness 1000'
expect '[.comparison.rows[] | select(.metric == "instructions:u")][0]
  | .source == "HARDWARE" and (.ratio - 2 | fabs) < 0.05'
expect '.cases[0].metrics.ipc.source == "HARDWARE"'

echo "-- without permission to count"
set_kernel perf_event_paranoid 3
export COUNTERS_STATE_DIR=/tmp/tester
unprivileged counterctl run -r 3 -- true >/dev/null
expect '.cases[0].metrics | .["page-faults"].median > 5 and (.instructions.reason | test("paranoid"))'
