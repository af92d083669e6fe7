#include "base/quantities.hpp"

#include <random>

#include "proto/times.hpp"
#include "tests/support/scratch.hpp"

namespace counters {
namespace {

using namespace std::chrono_literals;
using testing::ElementsAre;
using testing::HasSubstr;

TEST(Sizes, UnitsArePowersOf1024) {
  EXPECT_EQ(parse_size("1000"), 1000);
  EXPECT_EQ(parse_size("16K"), 16384);
  EXPECT_EQ(parse_size("16k"), 16384);
  EXPECT_EQ(parse_size(" 8 MiB "), 8388608);
  EXPECT_EQ(parse_size("1.5G"), 1610612736);
  EXPECT_EQ(parse_size("18446744073709551615"), UINT64_MAX);
}

TEST(Sizes, AnythingElseIsRefusedWithTheRightForm) {
  for (const char* text : {"", "K", "-1", "1e9", "0x10", "16KB", "1 000", "1K2"}) {
    EXPECT_THAT(refusal_of([&] { parse_size(text); }), HasSubstr("powers of 1024")) << text;
  }
  EXPECT_THAT(refusal_of([] { parse_size("18446744073709551616"); }), HasSubstr("64 bits"));
  EXPECT_THAT(refusal_of([] { parse_size("17179869184G"); }), HasSubstr("64 bits"));
  EXPECT_THAT(refusal_of([] { parse_size("0.3K"); }), HasSubstr("whole number"));
  EXPECT_THAT(refusal_of([] { parse_size(std::string(1 << 20, '1')); }), HasSubstr("not a size"));
}

TEST(Sizes, AreSpelledAsTheyWereLikelyTyped) {
  for (const char* text : {"1", "1000", "256K", "1000K", "8M", "1G", "16411", "10000000000"}) {
    EXPECT_EQ(format_size(parse_size(text)), text);
  }
}

TEST(Sizes, ReadBackExactly) {
  std::mt19937_64 random(1);
  for (int trial = 0; trial < 500; ++trial) {
    const std::uint64_t size = random() >> (random() % 64) << (random() % 32);
    EXPECT_EQ(parse_size(format_size(size)), size);
  }
}

TEST(Durations, NeedAUnit) {
  EXPECT_EQ(parse_duration("500ms"), 500ms);
  EXPECT_EQ(parse_duration("1.5s"), 1500ms);
  EXPECT_EQ(parse_duration("2m"), 2min);
  EXPECT_EQ(format_duration(90s), "90s");
  EXPECT_THAT(refusal_of([] { parse_duration("5"); }), HasSubstr("500ms"));
  EXPECT_THAT(refusal_of([] { parse_duration("999999999999d"); }), HasSubstr("century"));
}

TEST(Durations, FromAnyMessageDoNotOverflow) {
  google::protobuf::Duration huge;
  huge.set_seconds(INT64_MAX);
  EXPECT_GT(from_proto(huge), 24h * 365 * 99);
}

TEST(CpuLists, AreSortedSets) {
  EXPECT_THAT(parse_cpu_list("5,0,2-3,3\n"), ElementsAre(0, 2, 3, 5));
  EXPECT_EQ(format_cpu_list({0, 2, 3, 4, 7}), "0,2-4,7");
  for (const char* text : {"", "3-1", "1,", "a", "-1", "0-9999"}) {
    EXPECT_THAT(refusal_of([&] { parse_cpu_list(text); }), HasSubstr("list of CPUs")) << text;
  }
}

TEST(Printable, EscapesControlsAndBrokenBytesOnly) {
  EXPECT_EQ(printable("größe 世界"), "größe 世界");
  EXPECT_EQ(printable("a\n\x1b[2J\xff\xc2\x9b"), R"(a\x0a\x1b[2J\xff\xc2\x9b)");
  EXPECT_FALSE(is_utf8("\xed\xa0\x80"));
  EXPECT_TRUE(is_utf8("\n"));
}

}  // namespace
}  // namespace counters
