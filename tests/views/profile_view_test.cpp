#include <gmock/gmock.h>

#include <bit>

#include "tests/support/text_format.hpp"
#include "views/profile/cells.hpp"
#include "views/text/views.hpp"

namespace counters::views {
namespace {

TEST(ProfileTable, FitsItsNamesWhicheverColumnsAreEmpty) {
  constexpr std::size_t kColumns = 4;
  for (std::size_t names = 0; names < kColumns; ++names) {
    for (unsigned filled = 0; filled < 1U << kColumns; ++filled) {
      Grid grid{{{"a"}, {"b"}, {"c"}, {"d"}}, {{"", "", "", ""}}};
      for (std::size_t column = 0; column < kColumns; ++column) {
        if ((filled >> column & 1) != 0)
          grid.rows[0][column].assign(column == names ? 200 : 9, 'x');
      }
      const Grid result = fitted(grid, names);
      EXPECT_EQ(result.columns.size(), std::popcount(filled | 1));
      const std::string text = to_text({result});
      const std::size_t row_width = text.size() - text.find('\n') - 2;
      if ((filled >> names & 1) != 0) {
        EXPECT_EQ(row_width, kPageColumns) << text;
      }
    }
  }
}

TEST(ProfileTable, ListsAThreadThatOnlySlept) {
  const auto profile = from_text<v1::Profile>(R"(
      source: ESTIMATED unit: 'ns' total { costs { value: 1e8 } }
      sides { name: 'sleep 0.1' idle: 1e8 threads { process: 'sleep' sleeping: 1e8 } })");
  EXPECT_THAT(to_text(describe(profile, {})),
              testing::ContainsRegex("waiting for a core\nsleep +0 ns +100 ms +0 ns\n"));
}

}  // namespace
}  // namespace counters::views
