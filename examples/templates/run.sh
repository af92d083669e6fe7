#!/usr/bin/env bash
# What each instantiation of a C++ template costs, in instructions and in code.
# Usage: run.sh [ELEMENTS]
set -euo pipefail
# shellcheck source=examples/prelude.sh
source "$(dirname "${BASH_SOURCE[0]}")/../prelude.sh"

c++ -std=c++17 -O2 sort.cpp -o "$scratch/sort"
cd "$scratch"
show counterctl explain --simulate --limit 4 "./sort ${1:-2000}"
show counterctl explain --simulate --instances --function insertion_sort "./sort ${1:-2000}"
