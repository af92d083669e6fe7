// The verdicts on builds, through compare_run(), which makes the rows that the parts for builds
// need.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cmath>
#include <map>

#include "analysis/compare/parts.hpp"
#include "analysis/evidence/recorder.hpp"
#include "tests/support/text_format.hpp"

namespace counters::analysis {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class JudgingBuilds : public testing::Test {
 protected:
  JudgingBuilds() {
    *spec().mutable_compare() = from_text<v1::CompareSpec>("metric: 'wall-time' margin: 0.01");
  }

  v1::CommandSpec& spec() { return *run_.mutable_spec()->mutable_command(); }
  v1::Build& build(int index) { return *spec().mutable_builds()->mutable_builds(index); }

  /// Adds a command and its case, of 100 rounds with 0.01% of noise. Returns its side.
  std::uint32_t measure(const std::string& name, double milliseconds) {
    const int side = run_.cases_size();
    spec().add_commands()->set_name(name);
    v1::Case& measured = *run_.add_cases();
    measured.set_name(name);
    measured.set_side(side);
    Recorder recorder(measured);
    for (int round = 0; round < 100; ++round) {
      const double ns = milliseconds * 1e6 * (1 + 1e-4 * std::sin(round * (1 + side) + side));
      recorder.add({{"wall-time", "ns", ns, v1::SOFTWARE}}).set_round(round);
    }
    recorder.summarize();
    return side;
  }

  /// Without a time, the build failed. Builds with equal times have the same code.
  void add_build(const std::string& name, std::optional<double> milliseconds) {
    v1::Build& added = *spec().mutable_builds()->add_builds();
    added.set_name(name);
    if (!milliseconds) return added.set_failure("the build exited with status 1");
    const v1::Build& first = *first_builds_.try_emplace(*milliseconds, &added).first->second;
    added.set_side(&first == &added ? measure(name, *milliseconds) : first.side());
    if (&first != &added) added.set_same_code_as(first.name());
    added.set_output(0);
  }

  /// The times of gcc -O2, gcc -O3, clang -O2 and clang -O3.
  void add_matrix(const std::vector<std::optional<double>>& milliseconds) {
    *spec().mutable_builds() = from_text<v1::BuildSpec>(
        "settings { name: 'cc' values: ['gcc', 'clang'] } "
        "settings { name: 'opt' values: ['2', '3'] }");
    for (int index = 0; index < 4; ++index) {
      const std::string compiler = index < 2 ? "gcc" : "clang";
      const std::string level = index % 2 == 0 ? "2" : "3";
      add_build(fmt::format("cc={} opt={}", compiler, level), milliseconds[index]);
      (*build(index).mutable_settings())["cc"] = compiler;
      (*build(index).mutable_settings())["opt"] = level;
    }
  }

  /// The fresh comparison after a search which found that one of two flags makes it faster.
  v1::FlagSearch confirm_flags(double none_ms, double minimal_ms, double all_ms) {
    *spec().mutable_builds()->mutable_flags() = from_text<v1::FlagSearch>(
        "tried: ['-funroll-loops', '-ftree-vectorize'] effect: BETTER minimal: '-ftree-vectorize'");
    add_build("no flag", none_ms);
    add_build("minimal flags", minimal_ms);
    add_build("all flags", all_ms);
    return compare_run(run_).flags();
  }

  v1::Comparison::Effect effect_of(const std::string& setting) const {
    const v1::Comparison comparison = compare_run(run_);
    for (const v1::Comparison::Effect& effect : comparison.effects()) {
      if (effect.setting() == setting) return effect;
    }
    ADD_FAILURE() << "no effect of " << setting;
    return {};
  }

  std::vector<std::string> warning_codes() const {
    const v1::Comparison comparison = compare_run(run_);
    std::vector<std::string> codes;
    for (const v1::Warning& warning : comparison.warnings()) codes.push_back(warning.code());
    return codes;
  }

  v1::Run run_;
  std::map<double, const v1::Build*> first_builds_;  ///< By time.
};

TEST_F(JudgingBuilds, RanksFromFastestToSlowestWithFailuresLast) {
  add_matrix({100, std::nullopt, 120, 80});
  const v1::Comparison comparison = compare_run(run_);
  std::vector<std::string> names;
  for (const v1::Build& each : comparison.builds()) names.push_back(each.name());
  EXPECT_THAT(names,
              ElementsAre("cc=clang opt=3", "cc=gcc opt=2", "cc=clang opt=2", "cc=gcc opt=3"));
}

TEST_F(JudgingBuilds, IndependentSettingsDivideTheVarianceBetweenThem) {
  add_matrix({100, 25, 200, 50});  // In powers of two, cc adds 1 and opt takes 2: squares 1 and 4.
  EXPECT_EQ(effect_of("cc").change().verdict(), v1::WORSE);
  EXPECT_NEAR(effect_of("cc").change().ratio(), 2, 1e-3);
  EXPECT_NEAR(effect_of("cc").share(), 0.2, 1e-3);
  EXPECT_EQ(effect_of("opt").change().verdict(), v1::BETTER);
  EXPECT_NEAR(effect_of("opt").change().ratio(), 0.25, 1e-3);
  EXPECT_NEAR(effect_of("opt").share(), 0.8, 1e-3);
  EXPECT_THAT(warning_codes(), IsEmpty());
}

TEST_F(JudgingBuilds, SettingsThatInteractGiveAGeometricMeanAndARange) {
  add_matrix({100, 90, 200, 80});
  const v1::Comparison::Effect effect = effect_of("opt");
  EXPECT_NEAR(effect.change().ratio(), 0.6, 1e-3);  // The root of 0.9 times 0.4.
  EXPECT_NEAR(effect.least(), 0.4, 1e-3);
  EXPECT_NEAR(effect.most(), 0.9, 1e-3);
}

TEST_F(JudgingBuilds, ASettingThatChangesNoCodeIsTheSame) {
  add_matrix({100, 100, 80, 80});
  EXPECT_EQ(effect_of("opt").change().verdict(), v1::SAME);
  EXPECT_NEAR(effect_of("cc").share(), 1, 1e-3);
}

TEST_F(JudgingBuilds, BuildsThatAllHaveOneCodePassTheGate) {
  spec().mutable_compare()->set_fail_above(0.05);
  add_matrix({100, 100, 100, 100});
  EXPECT_EQ(compare_run(run_).verdict(), v1::SAME);
  EXPECT_EQ(compare_run(run_).gate(), v1::Comparison::PASSED);
}

TEST_F(JudgingBuilds, AFailedBuildIsInNoPairAndKeepsTheGateFromPassing) {
  spec().mutable_compare()->set_fail_above(0.05);
  add_matrix({100, 90, 70, std::nullopt});
  EXPECT_NEAR(effect_of("opt").change().ratio(), 0.9, 1e-3);
  EXPECT_NEAR(effect_of("cc").change().ratio(), 0.7, 1e-3);
  EXPECT_EQ(compare_run(run_).gate(), v1::Comparison::UNDECIDED);
  EXPECT_THAT(warning_codes(), ElementsAre("build-failed"));
}

TEST_F(JudgingBuilds, AFailedBuildDoesNotHideAnExceededGate) {
  spec().mutable_compare()->set_fail_above(0.05);
  add_matrix({100, 90, 130, std::nullopt});
  EXPECT_EQ(compare_run(run_).gate(), v1::Comparison::EXCEEDED);
}

TEST_F(JudgingBuilds, NamesTheSettingThatChangesTheOutput) {
  add_matrix({100, 90, 110, 95});
  build(1).set_output(1);
  build(3).set_output(1);
  ASSERT_THAT(warning_codes(), ElementsAre("output-differs"));
  const std::string message = compare_run(run_).warnings(0).message();
  EXPECT_THAT(message, HasSubstr("opt=3"));
  EXPECT_THAT(message, testing::Not(HasSubstr("cc=")));
}

TEST_F(JudgingBuilds, BlamesNoSettingForOutputThatVariesByItself) {
  add_matrix({100, 90, 110, 95});
  for (int index = 0; index < 4; ++index) build(index).set_output(index);
  spec().mutable_builds()->set_output_varies(true);
  EXPECT_THAT(warning_codes(), ElementsAre("output-unchecked"));
}

TEST_F(JudgingBuilds, ConfirmsFlagsWithOverFourFifthsOfTheEffectInLogarithms) {
  const v1::FlagSearch search = confirm_flags(640, 20, 10);  // Five of six halvings.
  EXPECT_TRUE(search.confirmed());
  EXPECT_NEAR(search.share(), 5.0 / 6, 1e-3);
}

TEST_F(JudgingBuilds, DoesNotConfirmFlagsWithLessOfTheEffect) {
  const v1::FlagSearch search = confirm_flags(160, 20, 10);  // Three of four halvings.
  EXPECT_FALSE(search.confirmed());
  EXPECT_NEAR(search.share(), 0.75, 1e-3);
}

TEST_F(JudgingBuilds, ConfirmsFlagsThatGiveTheSameCodeAsAll) {
  EXPECT_TRUE(confirm_flags(100, 50, 50).confirmed());
}

TEST_F(JudgingBuilds, DoesNotConfirmFlagsWhenTheFreshVerdictIsAnother) {
  EXPECT_FALSE(confirm_flags(100, 120, 121).confirmed());
}

}  // namespace
}  // namespace counters::analysis
