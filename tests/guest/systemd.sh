# shellcheck shell=dash
# The Debian package and its units under real systemd, from installation to purge.
# programs: bin/counterctl bin/countersd libexec/counters/counters-worker
# programs: libexec/counters/counters-launcher
# packaged: yes
# packages: dpkg init-system-helpers jq perl-base systemd
# timeout: 600
# shellcheck source=tests/guest/lib/scenario.sh
. /usr/lib/scenario.sh || exit
# shellcheck source=tests/guest/lib/systemd.sh
. /usr/lib/systemd.sh

socket=/run/counters/countersd.sock
counted='.state == "DONE" and (.cases[0].metrics
  | .cycles.source == "HARDWARE" and .instructions.source == "HARDWARE"
    and (.ipc.median - 0.5 | fabs) < 0.001)'

# The image has no package database, so dpkg cannot see that the dependencies are there.
package() { prints '^(Setting up|Purging)' /usr/bin/dpkg --force-depends,bad-path "$@"; }
property() { systemctl show countersd.service --value --property="$1"; }
journal() { journalctl --sync && journalctl --output=cat "$@"; }

# sum USER [OPTION...]
sum() {
  local user=$1
  shift
  as "$user" counterctl run sum --variant scalar --size 4K --repeat 3 "$@"
}

# Leaves a run on the only core, which sleeps so as to cost the emulator nothing.
occupy_core() {
  as member counterctl run sum --variant scalar --size 4K --budget 10m --detach >/dev/null
  eventually pidof counters-worker >/dev/null
  kill -STOP "$(pidof counters-worker)"
}

check_activation_at_level_3() {
  prints '^3$' cat /proc/sys/kernel/perf_event_paranoid
  prints '^660 root counters$' stat -c '%a %U %G' $socket
  prints '^inactive$' property ActiveState
  prints 'sysctl kernel.perf_event_paranoid=2' sum member
  cat /run/output
  gives '.state == "DONE" and (.cases[0].metrics
    | .instructions.source == "TRACED" and .cycles.source == "ESTIMATED" and .ipc.median > 0)' \
    as member counterctl show last --json
  prints '^notify$' property Type
  prints '^running$' property SubState
}

check_hardware_counts() {
  set_kernel perf_event_paranoid 2
  # At this level, only CAP_PERFMON can have counted the kernel.
  gives "$counted"' and .cases[0].metrics.cycles.scope == "ALL"' sum member --json
  gives '["hardware counters", "kernel counting", "tracing", "CPU quota"]
      - [.checks[] | select(.outcome == "OK") | .name] == []
    and any(.checks[]; .name == "load" and .outcome != "UNKNOWN")
    and any(.checks[]; .name == "clock") and .host.memory_bytes != null' \
    as member counterctl doctor --json
  gives '["multiplexing", "child process", "command"]
      - [.checks[] | select(.outcome == "OK") | .name] == []' \
    as member counterctl doctor --verify --json
}

check_confinement() {
  prints "^Uid:(.$(id -u counters)){4}$" cat "/proc/$(property MainPID)/status"
  also '^CapBnd:.0000004000000000$' # CAP_PERFMON alone.
  also '^Seccomp:.2$'
  prints '^700 counters$' stat -c '%a %U' /var/lib/counters
  refused 'Permission denied' as member ls /var/lib/counters
  prints 'Overall exposure' systemd-analyze security --threshold=25 countersd.service
  grep 'Overall exposure' /run/output
}

check_users_and_stores() {
  gives "$counted"' and .cases[0].metrics.cycles.scope == "USER"' sum stranger --json
  also "going on without the daemon at $socket.*join the group counters"
  gives '.embedded' as stranger counterctl status --json
  gives '.runs | length == 2 and all(.uid == 1001)' as member counterctl list --json
  gives '.runs == []' as colleague counterctl list --json

  # A command runs as its user, outside the service's sandbox, or not at all.
  gives '.state == "DONE"' \
    as colleague counterctl run --repeat 1 --json -- touch /home/colleague/own
  prints '^colleague$' stat -c %U /home/colleague/own
  refused 'detaches only' as colleague counterctl run --detach -- true

  systemd-sysusers --inline 'm stranger counters'
  for command in list status; do
    prints /var/lib/counters as stranger counterctl $command
    also 'store of your own: --state-dir /home/stranger/.local/state/counters'
  done
}

check_watchdog() {
  local pid
  pid=$(property MainPID)
  prints '^1min$' property WatchdogUSec
  sleep 150
  prints "^$pid$" property MainPID
  kill -STOP "$pid"
  sleep 70
  prints 'Watchdog timeout' journal --unit=countersd.service
  prints '^1$' property NRestarts
  prints '^running$' property SubState
}

check_core_lock_and_restart() {
  local running queued waiting
  occupy_core
  running=$(as member counterctl show last --json | jq -r .id)
  queued=$(sum member --detach --json | jq -r .id)
  sum colleague --state-dir /home/colleague/store --json >/run/waiting.json 2>/run/waiting.log &
  waiting=$!
  sleep 5
  gives '.runs | map(.state) == ["QUEUED"]' \
    as colleague counterctl list --state-dir /home/colleague/store --json

  systemctl --quiet stop countersd.service
  prints '^success$' property Result
  wait $waiting
  gives "$counted" cat /run/waiting.json
  gives "$counted" as member counterctl wait "$queued" --json
  gives '.state == "INTERRUPTED" and .error.code == "STOPPED"' \
    as member counterctl show "$running" --json
  prints "^listening on $socket" journal --unit=countersd.service --priority=6..6 _TRANSPORT=journal
  also "^run $running is INTERRUPTED"
  also '^stopped$'
}

check_user_service() {
  start_user_manager member
  as member systemctl --user --quiet --no-reload enable --now countersd.socket
  prints '^600 member$' stat -c '%a %U' /run/user/1001/counters/countersd.sock
  sum member --detach >/dev/null
  gives "$counted" as member counterctl wait last --json
  as member counterctl run --repeat 1 --detach -- touch /home/member/touched >/dev/null
  gives '.state == "DONE" and .cases[0].metrics.instructions.source == "HARDWARE"' \
    as member counterctl wait last --json
  prints '^member$' stat -c %U /home/member/touched
  gives '.socket == "/run/user/1001/counters/countersd.sock"
    and .store == "/home/member/.local/state/counters"' as member counterctl status --json
  also "the system daemon has another store: --socket $socket"
  prints '^Seccomp:.0$' cat "/proc/$(jq .pid /run/result)/status"
  as member systemctl --user --quiet --no-reload disable --now countersd.socket countersd.service
}

check_upgrade_and_removal() {
  local pid
  pid=$(property MainPID)
  mkdir /etc/systemd/system/countersd.service.d
  printf '%s\n' '[Service]' 'Environment="COUNTERSD_OPTIONS=--max-queued 7"' \
    >/etc/systemd/system/countersd.service.d/override.conf
  package --install /counters.deb
  gives ".pid != $pid and .limits.queued_per_user == 7" as member counterctl status --json

  systemctl --quiet --no-reload enable countersd.service
  package --purge counters
  prints '^inactive$' property ActiveState
  refused 'No such file' stat $socket
  refused 'No such file' stat /etc/systemd/system/sockets.target.wants/countersd.socket
  refused 'No such file' stat /etc/systemd/system/multi-user.target.wants/countersd.service
  package --install /counters.deb
  gives '.runs | length == 4' as member counterctl list --json

  systemctl --quiet --no-reload disable --now countersd.socket countersd.service
  package --install /counters.deb
  refused '^disabled$' systemctl is-enabled countersd.socket
  refused '^inactive$' systemctl is-active countersd.socket
}

if [ $$ -eq 1 ]; then
  echo "-- installing into another root, and without a running systemd"
  mkdir -p /other/etc /other/var/lib/dpkg
  package --root=/other --force-script-chrootless --install /counters.deb
  prints '^counters:' cat /other/etc/passwd
  prints 'symbolic link' stat /other/etc/systemd/system/sockets.target.wants/countersd.socket
  refused 'unknown user' id counters
  package --install /counters.deb
  add_user member 1001
  add_user colleague 1002
  add_user stranger 1003
  systemd-sysusers --inline 'm member counters' 'm colleague counters'
  boot_systemd
fi
for check in activation_at_level_3 hardware_counts confinement users_and_stores watchdog \
  core_lock_and_restart user_service upgrade_and_removal; do
  echo "-- $check"
  "check_$check"
done
