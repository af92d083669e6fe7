# shellcheck shell=dash
# The sum kernels on arm64, which checks their NEON code on any host.
# programs: test-bin/kernels_test
# shellcheck source=tests/guest/lib/scenario.sh
. /usr/lib/scenario.sh || exit

kernels_test --gtest_brief=1
