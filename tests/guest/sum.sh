# shellcheck shell=dash
# `counterctl run sum` through countersd. What the PMU counts must agree with what single-stepping
# finds for a user who is refused perf events.
# programs: bin/counterctl bin/countersd libexec/counters/counters-worker
# packages: jq
# shellcheck source=tests/guest/lib/scenario.sh
. /usr/lib/scenario.sh || exit

# measure NAME [unprivileged]: leaves the run in /tmp/NAME.json.
measure() {
  local name=$1 socket=/tmp/$1.socket
  shift
  "$@" countersd --socket "$socket" --state-dir "/tmp/$name" &
  # shellcheck disable=SC2016  # The inner shell expands it.
  timeout 10 sh -c 'until [ -S "$0" ]; do sleep 0.05; done' "$socket"
  "$@" counterctl run sum --socket "$socket" --variant scalar,neon --size 16K --json \
    >"/tmp/$name.json"
  kill "$(pidof countersd)"
  wait $!
}

# expect_agreement NAME SCOPE SHARE: a call may count SHARE of the traced instructions on top, a
# dozen for the loop that repeats it, and its part of the 100 that the sample's span may cost.
expect_agreement() {
  jq --null-input --raw-output --arg scope "$2" --argjson share "$3" '
    def need(condition; what): if condition then . else error("\(what): \(tojson)") end;
    def cases: need(.state == "DONE"; "not done") | .cases | sort_by(.name)
      | need(map(.parameters.variant) == ["neon", "scalar"]; "wrong variants");
    [(input | cases), (input | cases)] | transpose[]
    | need(.[0].result == .[1].result; "the sums differ")
    | (12 + 100 / (.[0].samples | map(.calls) | min)) as $harness
    | (.[0].metrics | {cycles, instructions, ipc}) as $counted
    | {name: .[0].name, traced: .[1].metrics.instructions} + $counted
    | need(.traced.source == "TRACED"; "not traced")
    | need(all($counted[]; .source == "HARDWARE" and .scope == $scope); "not counted by the PMU")
    | (.instructions.median - .traced.median) as $excess
    | need($excess >= 0 and $excess <= $harness + $share * .traced.median; "the counts disagree")
    | need((.ipc.median - 0.5 | fabs) < 0.0001; "wrong IPC")
    | need((.cycles.median / .instructions.median - 2 | fabs) < 0.001; "wrong cycles")
    | "\(.name), \($scope): \(.instructions.median) counted, \(.traced.median) traced"
  ' "/tmp/$1.json" /tmp/traced.json
}

set_kernel perf_user_access 1
set_kernel perf_event_paranoid 3
measure traced unprivileged

# Root also counts the kernel's timer interrupts.
measure root
expect_agreement root ALL 0.01

set_kernel perf_event_paranoid 2
measure user unprivileged
expect_agreement user USER 0
