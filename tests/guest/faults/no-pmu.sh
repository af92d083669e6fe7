# shellcheck shell=dash
# Without a PMU the tests skip and exit with 0, having shown nothing.
# programs: test-bin/known_answers_test
# cpu: cortex-a57,pmu=off
# expect: tests were skipped
# shellcheck source=tests/guest/lib/scenario.sh
. /usr/lib/scenario.sh || exit

known_answers_test --gtest_filter='Loop.*'
