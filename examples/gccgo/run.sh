#!/usr/bin/env bash
# The same Go benchmarks under both compilers. Needs go and gccgo.
# Usage: run.sh [OPTION_OF_GO_TEST...]
set -euo pipefail
# shellcheck source=examples/prelude.sh
source "$(dirname "${BASH_SOURCE[0]}")/../prelude.sh"

options=(-vet=off -bench . -count 8 -benchtime 200ms "$@")
go test "${options[@]}" >"$scratch/go.txt"
# Without -O2, gccgo does not optimise at all.
go test -compiler gccgo -gccgoflags -O2 "${options[@]}" >"$scratch/gccgo.txt"

cd "$scratch"
show counterctl diff go.txt gccgo.txt
