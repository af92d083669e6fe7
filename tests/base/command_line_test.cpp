#include "base/command_line.hpp"

#include <random>

#include "tests/support/scratch.hpp"

namespace counters {
namespace {

TEST(CommandLine, QuotesAndBackslashesAreAShells) {
  EXPECT_THAT(split_command(" ./a  'b c'\td\\ e \"f\\\"\\g\" '' x=1 a#b~ '$|*'\r\n"),
              testing::ElementsAre("./a", "b c", "d e", "f\"\\g", "", "x=1", "a#b~", "$|*"));
  EXPECT_THAT(split_command("a \\\n b"), testing::ElementsAre("a", "b"));
}

TEST(CommandLine, WhatOnlyAShellCouldDoIsRefused) {
  for (const char* line : {"a | b", "a>f", "a && b", "a; b", "a $X", "a \"$X\"", "a `b`", "a *.c",
                           "a ~/f", "X=1 a", "a # b", "(a)", "a\nb", "[ -f x ]"}) {
    EXPECT_THAT(refusal_of([&] { split_command(line); }), testing::HasSubstr("--shell")) << line;
  }
  EXPECT_THAT(refusal_of([] { split_command("a 'b"); }), testing::HasSubstr("closing quote"));
  EXPECT_THAT(refusal_of([] { split_command(" "); }), testing::HasSubstr("empty"));
}

TEST(CommandLine, QuotedArgumentsReadBack) {
  constexpr std::string_view kAlphabet = "ab '\"\\$|*~#=";
  std::mt19937 random(9);
  for (int trial = 0; trial < 1000; ++trial) {
    std::string argument(random() % 6, ' ');
    for (char& c : argument) c = kAlphabet[random() % kAlphabet.size()];
    EXPECT_THAT(split_command("a " + quote_argument(argument)),
                testing::ElementsAre("a", argument));
  }
  EXPECT_EQ(quote_argument("größe"), "größe");
  EXPECT_EQ(quote_argument("\xff'\\\n"), R"($'\xff\'\\\x0a')");
}

TEST(Shortened, CutsBetweenCharacters) {
  EXPECT_EQ(shortened("ääääääää", 10), "ä...ää");
  EXPECT_EQ(shortened("short", 10), "short");
}

}  // namespace
}  // namespace counters
