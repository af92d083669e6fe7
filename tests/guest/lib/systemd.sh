# shellcheck shell=dash
# For scenarios under systemd: booting it, acting as users, and checks that say what they found.

# boot_systemd: from process 1. The scenario starts again from its top, as a unit.
boot_systemd() {
  # Without an id this would be a first boot, which enables every unit.
  systemd-machine-id-setup
  printf '%s\n' '[Unit]' 'Requires=basic.target' '[Service]' 'ExecStart=/bin/busybox sh /scenario' \
    'StandardOutput=tty' >/etc/systemd/system/scenario.service
  exec /lib/systemd/systemd --unit=scenario.service --show-status=no
}

# add_user NAME UID
add_user() {
  systemd-sysusers --inline "u $1 $2 - /home/$1 /bin/sh" 2>/dev/null
  mkdir -p "/home/$1"
  chown "$1:$1" "/home/$1"
}

# as USER COMMAND [ARGUMENT...]: with the groups and folders that a login would give.
as() {
  local user=$1
  shift
  # shellcheck disable=SC2016  # The user's shell expands these.
  XDG_RUNTIME_DIR=/run/user/$(id -u "$user") su "$user" -c 'exec "$0" "$@"' -- "$@"
}

# start_user_manager USER: as user@.service does, which needs PAM, D-Bus and logind.
start_user_manager() {
  local folder
  folder=user/$(id -u "$1")
  systemd-run --quiet --uid="$1" --service-type=notify -p Delegate=yes \
    -p RuntimeDirectory="$folder" --setenv=XDG_RUNTIME_DIR="/run/$folder" \
    /lib/systemd/systemd --user
}

fail() {
  echo "FAILED: $*" >&2
  journalctl --no-pager --lines=30 >&2
  exit 1
}

# prints PATTERN COMMAND...: the command succeeds, and a line of its output or errors matches.
prints() {
  local pattern=$1
  shift
  "$@" >/run/output 2>&1 || fail "$*: $(cat /run/output)"
  grep -Eq -- "$pattern" /run/output || fail "no '$pattern' from $*: $(cat /run/output)"
}

# refused PATTERN COMMAND...: the command fails, and a line of its output or errors matches.
refused() {
  local pattern=$1
  shift
  if "$@" >/run/output 2>&1; then fail "$* succeeded"; fi
  grep -Eq -- "$pattern" /run/output || fail "no '$pattern' from $*: $(cat /run/output)"
}

# also PATTERN: what the last check searched, or the errors of `gives`, match this too.
also() {
  grep -Eq -- "$1" /run/output || fail "no '$1' in: $(cat /run/output)"
}

# gives FILTER COMMAND...: the command succeeds, and jq's filter holds for its output.
gives() {
  local filter=$1
  shift
  "$@" >/run/result 2>/run/output || fail "$*: $(cat /run/output)"
  jq --exit-status --null-input "input | $filter" /run/result >/dev/null ||
    fail "not $filter from $*: $(jq -c 'del(.cases[]?.samples)' /run/result)"
}

# eventually COMMAND...: it succeeds within some seconds.
eventually() {
  for _ in $(seq 50); do
    if "$@"; then return; fi
    sleep 0.1
  done
  fail "never succeeded: $*"
}
