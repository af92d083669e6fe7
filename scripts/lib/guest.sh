# shellcheck shell=bash
# Boots a scenario of tests/guest in the emulated guest and judges its console output. Source it.

scenario_name() {
  local name=${1#tests/guest/}
  echo "${name%.sh}"
}

# setting SCENARIO KEY [DEFAULT]: the value of the scenario's line `# KEY: VALUE`.
setting() {
  local value
  value=$(sed -n "s/^# $2: //p" "$1" | paste -sd ' ')
  echo "${value:-${3:-}}"
}

# boot SCENARIO IMAGE: prints the console. One CPU and -icount make every count exact: each
# instruction takes two cycles of 1 ns.
boot() {
  timeout --foreground --kill-after=5 "$(setting "$1" timeout 300)" \
    qemu-system-aarch64 -M virt -cpu "$(setting "$1" cpu cortex-a57)" -smp 1 -m 1024 \
    -icount shift=1,sleep=off -display none -monitor none -serial stdio -nic none -no-reboot \
    -kernel "$GUEST_DIR/kernel/vmlinuz" -initrd "$2" \
    -append 'console=ttyAMA0 quiet panic=-1 cryptomgr.notests' </dev/null 2>&1 |
    sed -u 's/\r$//'
}

# verdict LOG EMULATOR_STATUS: prints `passed`, or what went wrong.
verdict() {
  local log=$1 status=$2 end
  end=$(sed -n 's/.*scenario ended with status \([0-9]*\)$/\1/p' "$log")
  if [[ $status -eq 124 || $status -eq 137 ]]; then
    echo "timed out"
  elif [[ $status -ne 0 ]]; then
    echo "the emulator failed"
  elif grep -q 'Kernel panic' "$log"; then
    echo "the kernel panicked"
  elif [[ -z $end ]]; then
    echo "stopped before its end"
  elif [[ $end != 0 ]]; then
    echo "a command failed"
  elif grep -qF '[  SKIPPED ]' "$log"; then
    echo "tests were skipped"
  elif grep -qF '[  PASSED  ] 0 tests' "$log"; then
    echo "a filter matched no test"
  else
    echo passed
  fi
}

# Succeeds if the verdict is the one that the scenario expects. The console of a scenario that is
# meant to fail is shown only if it does something else.
run_scenario() {
  local scenario=$1 name work expected found status=0 began=$SECONDS
  name=$(scenario_name "$scenario")
  work=$GUEST_DIR/scenarios/$name
  expected=$(setting "$scenario" expect passed)
  make_image "$scenario" "$work"
  if [[ $expected == passed ]]; then
    echo "== $name"
    boot "$scenario" "$work/image.cpio" | tee "$work/console.log" || status=$?
  else
    boot "$scenario" "$work/image.cpio" >"$work/console.log" || status=$?
  fi
  found=$(verdict "$work/console.log" "$status")
  if [[ $found == "$expected" ]]; then
    [[ $found == passed ]] || found="failed as it must: $found"
    echo "== $name: $found ($((SECONDS - began)) s)"
    return
  fi
  [[ $expected == passed ]] || cat "$work/console.log"
  echo "== $name: FAILED: $found (expected: $expected); see $work/console.log" >&2
  return 1
}
