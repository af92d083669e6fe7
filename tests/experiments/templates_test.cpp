#include "experiments/templates.hpp"

#include <gmock/gmock.h>

#include <random>

#include "base/failure.hpp"
#include "engine/process/tool.hpp"

namespace counters::experiments {
namespace {

using testing::ElementsAre;

std::vector<std::string> expanded(const std::string& line, const Values& values,
                                  bool shell = false) {
  const v1::Command command = CommandTemplate(line, shell).expand(values);
  return {command.arguments().begin(), command.arguments().end()};
}

TEST(Templates, AValueStaysOneArgumentUnlessAskedOtherwise) {
  const Values values{{"a", "x 'y z' {a}"}, {"flags", "A=1 -Wl,-z,now"}, {"none", ""}};
  EXPECT_THAT(expanded("cc {a} -o{a}", values), ElementsAre("cc", "x 'y z' {a}", "-ox 'y z' {a}"));
  EXPECT_THAT(expanded("cc {a...} {none} {flags}", values),
              ElementsAre("cc", "x", "y z", "{a}", "A=1", "-Wl,-z,now"));
}

TEST(Templates, OtherBracesAreText) {
  EXPECT_THAT(expanded("awk '{print $1}' {} {{print}} '${HOME}' {1,2} {", {}),
              ElementsAre("awk", "{print $1}", "{}", "{print}", "${HOME}", "{1,2}", "{"));
  EXPECT_THROW(expanded("awk {print}", {}), Failure);
}

TEST(Templates, AShellGetsAnyValueAsItIsWithinAnyQuotes) {
  constexpr std::string_view kAlphabet = "a '\"\\$`;*\n#{}~";
  std::mt19937 random(1);
  for (int trial = 0; trial < 30; ++trial) {
    std::string value(1 + random() % 8, ' ');
    for (char& c : value) c = kAlphabet[random() % kAlphabet.size()];
    const auto answer = engine::ask_tool(
        expanded("# don't\n"
                 R"-(printf '<%s>' {v} "it's {v}" '"{v}' \'{v} "$(printf %s. {v})")-",
                 {{"v", value}}, true));
    EXPECT_EQ(answer.value().output, fmt::format("<{0}><it's {0}><\"{0}><'{0}><{0}.>", value));
  }
}

TEST(Templates, SettingsRepeatAndCombine) {
  Settings settings;
  for (const char* text : {"cc=gcc", "ld=,-Wl\\,-z\\,now", "cc=clang -m32", "n=1"})
    add_setting(settings, text);
  std::vector<std::string> described;
  for (const Values& values : combinations(settings, 4))
    described.push_back(describe_values(settings, values));
  EXPECT_THAT(described, ElementsAre("cc=gcc ld=''", "cc=gcc ld=-Wl,-z,now",
                                     "cc='clang -m32' ld=''", "cc='clang -m32' ld=-Wl,-z,now"));
  EXPECT_THROW(combinations(settings, 3), Failure);
  for (const char* wrong : {"cc", "=1", "a b=1", "n=1"})
    EXPECT_THROW(add_setting(settings, wrong), Failure);
}

}  // namespace
}  // namespace counters::experiments
