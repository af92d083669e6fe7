#!/usr/bin/env bash
# What opt-level, debug info and overflow checks each cost in Rust. Needs rustc, and on arm64 Valgrind.
# Usage: run.sh [ELEMENTS [OPTION_OF_MATRIX...]]
set -euo pipefail
# shellcheck source=examples/prelude.sh
source "$(dirname "${BASH_SOURCE[0]}")/../prelude.sh"
elements=${1:-4000000}

# Bare rustc turns the checks on at opt-level 0 alone, so every option is spelled out.
show counterctl matrix --simulate --metric instructions --keep "$scratch" "${@:2}" \
  --set opt=0,3 --set debug=0,2 --set checks=off,on \
  --build 'rustc -C opt-level={opt} -C debuginfo={debug} -C overflow-checks={checks} sum.rs -o {out}' \
  "{out} $elements"

if [[ $(uname -m) == x86_64 ]]; then # Valgrind does not measure the stack.
  show counterctl matrix --metric max-stack "${@:2}" --set debug=0,2 \
    --build 'rustc -C opt-level=0 -C debuginfo={debug} depth.rs -o {out}' '{out} 10000'
fi

cd "$scratch"
show counterctl explain --simulate --asm --limit 4 \
  "./opt=0,debug=0,checks=off $elements" "./opt=0,debug=2,checks=off $elements"
show counterctl explain --simulate --asm --limit 1 \
  "./opt=3,debug=0,checks=on $elements" "./opt=3,debug=0,checks=off $elements"
