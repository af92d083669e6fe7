# shellcheck shell=dash
# GoogleTest exits with 0 when a filter names tests that no longer exist.
# programs: test-bin/known_answers_test
# expect: a filter matched no test
# shellcheck source=tests/guest/lib/scenario.sh
. /usr/lib/scenario.sh || exit

known_answers_test --gtest_filter='Absent.*'
