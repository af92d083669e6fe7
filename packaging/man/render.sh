#!/usr/bin/env bash
# Usage: render.sh PROGRAM TEMPLATE PAGE.gz
# Fills in a man page's @VERSION@, and its lines @OPTIONS@ and @COMMANDS@, from PROGRAM's own help.
set -euo pipefail
shopt -s inherit_errexit
program=$1 template=$2 page=$3
general_help=$("$program" --help)

# from_help PART [COMMAND...]: see help.awk.
from_help() {
  local part=$1 known=
  shift
  [[ $# -eq 0 ]] || known=$general_help
  "$program" "$@" --help |
    KNOWN=$known awk -v part="$part" -f "$(dirname "${BASH_SOURCE[0]}")/help.awk"
}

# describe_commands [COMMAND...]: those below it, at any depth.
describe_commands() {
  local names name
  names=$(from_help commands "$@")
  for name in $names; do
    echo ".SS \"${*:+$* }$name\""
    from_help usage "$@" "$name"
    from_help options "$@" "$name"
    describe_commands "$@" "$name"
  done
}

version=$("$program" --version)
while IFS= read -r line; do
  case $line in
    @OPTIONS@) from_help options ;;
    @COMMANDS@) describe_commands ;;
    *) printf '%s\n' "${line//@VERSION@/${version##* }}" ;;
  esac
done <"$template" | gzip -9n >"$page.new"
mv "$page.new" "$page"
