# shellcheck shell=dash
# libcounters against loops of known length, under each kernel setting that changes its path.
# programs: test-bin/known_answers_test
# shellcheck source=tests/guest/lib/scenario.sh
. /usr/lib/scenario.sh || exit

export KNOWN_ANSWERS_EXACT_IPC=0.5

set_kernel perf_user_access 1
known_answers_test --gtest_filter='-Paranoid*'
known_answers_test --gtest_filter='Loop.TheFirstSpan*'

set_kernel perf_event_paranoid 2
unprivileged known_answers_test --gtest_filter='Paranoid2.*:Loop.*:Children.*:Regions.*'

set_kernel perf_event_paranoid 3
unprivileged known_answers_test --gtest_filter='Paranoid3.*'

set_kernel perf_user_access 0
known_answers_test --gtest_filter='Loop.*:Spans.*:Regions.*'
