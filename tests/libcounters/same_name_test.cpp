#include "libcounters/counting/same_name.hpp"

#include <gtest/gtest.h>

#include <string>

namespace counters::test {
namespace {

TEST(SameName, SeesADifferenceInEachByteAtEachLength) {
  for (std::size_t size = 0; size <= 40; ++size) {
    const std::string name(size, 'a');
    EXPECT_TRUE(detail::is_same_name(name, std::string(size, 'a')));
    EXPECT_FALSE(detail::is_same_name(name, name + 'a'));
    for (std::size_t at = 0; at < size; ++at) {
      EXPECT_FALSE(detail::is_same_name(name, std::string(name).replace(at, 1, "b")))
          << size << " " << at;
    }
  }
}

}  // namespace
}  // namespace counters::test
