# shellcheck shell=dash
# The tests are told a wrong answer, and a later command must not hide their failure.
# programs: test-bin/known_answers_test
# expect: a command failed
# shellcheck source=tests/guest/lib/scenario.sh
. /usr/lib/scenario.sh || exit

KNOWN_ANSWERS_EXACT_IPC=0.4999 known_answers_test --gtest_filter='Loop.*'
true
