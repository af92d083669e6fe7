# shellcheck shell=bash
# What the investigations share: it enters the script's folder, finds counterctl and makes $scratch.

cd "$(dirname "$0")" || exit
PATH=$PATH:$(cd ../.. && pwd)/build/bin
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT

# Prints a command, then runs it.
show() {
  local word line=
  for word in "$@"; do
    [[ $word =~ ^[[:alnum:]_./=,%:+-]+$ ]] || word="'$word'"
    line+=" $word"
  done
  printf '\n$%s\n' "$line"
  "$@"
}
