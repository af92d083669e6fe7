#include "client/options/option_values.hpp"

#include <gmock/gmock.h>

#include <chrono>
#include <cstdlib>
#include <ctime>

#include "tests/support/scratch.hpp"

namespace counters::client {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST(OptionValues, TextMustBeUtf8) {
  EXPECT_EQ(as_text("café"), "café");
  EXPECT_THAT(refusal_of([] { as_text("caf\xE9"); }), HasSubstr("UTF-8"));
}

TEST(OptionValues, APathMayHaveAnyEncodingButMayNotBeEmpty) {
  EXPECT_EQ(as_path("caf\xE9.json"), "caf\xE9.json");
  EXPECT_THAT(refusal_of([] { as_path(""); }), HasSubstr("empty"));
}

TEST(OptionValues, AListLosesItsSpacesAndEmptyItems) {
  EXPECT_THAT(split_items(" u8, u16 ,,u32,"), ElementsAre("u8", "u16", "u32"));
}

TEST(OptionValues, AListNeedsAnItem) {
  EXPECT_THAT(refusal_of([] { split_items(""); }), HasSubstr("empty"));
  EXPECT_THAT(refusal_of([] { split_items(" , "); }), HasSubstr("empty"));
}

TEST(OptionValues, ACountLiesBetweenItsLeastAndTheLargestOf32Bits) {
  EXPECT_EQ(parse_count("0", 0), 0U);
  EXPECT_EQ(parse_count("1", 1), 1U);
  EXPECT_EQ(parse_count("4294967295", 1), 4'294'967'295U);
  EXPECT_THAT(refusal_of([] { parse_count("0", 1); }), HasSubstr("at least 1"));
  EXPECT_THAT(refusal_of([] { parse_count("4294967296", 1); }), HasSubstr("large"));
}

TEST(OptionValues, ACountIsDecimalDigitsAlone) {
  EXPECT_EQ(parse_count("010", 0), 10U);
  for (const char* text : {"", "-1", "2.5", "1e3", "10k", "1,000", "0x10", "ten"}) {
    EXPECT_THAT(refusal_of([&] { parse_count(text, 0); }), HasSubstr("whole number")) << text;
  }
}

TEST(OptionValues, FormatsAreKnownInAnyCase) {
  EXPECT_EQ(parse_format("table"), Format::kTable);
  EXPECT_EQ(parse_format("JSON"), Format::kJson);
  EXPECT_EQ(parse_format("csv"), Format::kCsv);
  EXPECT_EQ(parse_format("Markdown"), Format::kMarkdown);
  EXPECT_EQ(parse_format("go"), Format::kGo);
}

TEST(OptionValues, AnUnknownFormatIsRefusedWithTheChoices) {
  EXPECT_THAT(refusal_of([] { parse_format("yaml"); }),
              testing::AllOf(HasSubstr("yaml"), HasSubstr("json")));
}

TEST(OptionValues, StatesAreKnownInAnyCase) {
  EXPECT_EQ(parse_state("queued"), v1::QUEUED);
  EXPECT_EQ(parse_state("DONE"), v1::DONE);
  EXPECT_EQ(parse_state("Cancelled"), v1::CANCELLED);
}

TEST(OptionValues, AnUnknownStateIsRefusedWithTheChoices) {
  for (const char* name : {"finished", "state_unspecified", ""}) {
    EXPECT_THAT(refusal_of([&] { parse_state(name); }), HasSubstr("queued")) << name;
  }
}

/// In Central European time, given as a rule so that no database of zones is needed.
class TimeOptions : public testing::Test {
 protected:
  TimeOptions() {
    if (const char* zone = std::getenv("TZ")) former_zone_ = zone;
    setenv("TZ", "CET-1CEST,M3.5.0,M10.5.0/3", 1);
    tzset();
  }
  void TearDown() override {
    former_zone_ ? setenv("TZ", former_zone_->c_str(), 1) : unsetenv("TZ");
    tzset();
  }

  static std::int64_t seconds_of(const std::string& text, Day day = Day::kStart) {
    return parse_time(text, day).seconds();
  }

  static constexpr std::int64_t kHour = 3600;
  static constexpr std::int64_t kJanuary31 = 1'769'817'600;  ///< 2026-01-31T00:00:00Z.
  std::optional<std::string> former_zone_;
};

TEST_F(TimeOptions, ADateSpansTheWholeLocalDay) {
  EXPECT_EQ(seconds_of("2026-01-31", Day::kStart), kJanuary31 - kHour);
  EXPECT_EQ(seconds_of("2026-01-31", Day::kEnd), kJanuary31 + 23 * kHour);
}

TEST_F(TimeOptions, DaysOnWhichTheClocksChangeHave23And25Hours) {
  EXPECT_EQ(seconds_of("2026-03-29", Day::kEnd) - seconds_of("2026-03-29"), 23 * kHour);
  EXPECT_EQ(seconds_of("2026-10-25", Day::kEnd) - seconds_of("2026-10-25"), 25 * kHour);
}

TEST_F(TimeOptions, ATimeWithoutAZoneIsLocalAndTheSameAtEitherEnd) {
  for (const char* text :
       {"2026-01-31T14:00", "2026-01-31 14:00", "2026-01-31T14:00:00", "2026-01-31 14:00:00"}) {
    EXPECT_EQ(seconds_of(text, Day::kStart), kJanuary31 + 13 * kHour) << text;
    EXPECT_EQ(seconds_of(text, Day::kEnd), kJanuary31 + 13 * kHour) << text;
  }
}

TEST_F(TimeOptions, AZoneTakesThePlaceOfTheLocalOne) {
  EXPECT_EQ(seconds_of("2026-01-31T14:00:00Z"), kJanuary31 + 14 * kHour);
  EXPECT_EQ(seconds_of("2026-01-31T14:00:00-05:00"), kJanuary31 + 19 * kHour);
}

TEST_F(TimeOptions, ADurationCountsBackFromNow) {
  const auto now = [] {
    return std::chrono::system_clock::to_time_t(std::chrono::system_clock::now());
  };
  const std::int64_t before = now();
  const std::int64_t parsed = seconds_of("7d");
  EXPECT_GE(parsed, before - 168 * kHour);
  EXPECT_LE(parsed, now() - 168 * kHour);
}

TEST_F(TimeOptions, February29ExistsOnlyInALeapYear) {
  EXPECT_EQ(seconds_of("2028-03-01") - seconds_of("2028-02-29"), 24 * kHour);
  EXPECT_THAT(refusal_of([] { seconds_of("2026-02-29"); }), HasSubstr("2026-02-29"));
}

TEST_F(TimeOptions, AnAmbiguousOrImpossibleTimeIsRefusedAndQuoted) {
  for (const char* text : {"26-01-31", "31.01.2026", "2026-13-01", "2026-04-31", "2026-01-31T25:00",
                           "2026-02-30T14:00:00Z", "yesterday", "90"}) {
    EXPECT_THAT(refusal_of([&] { seconds_of(text); }), HasSubstr(text));
  }
}

}  // namespace
}  // namespace counters::client
