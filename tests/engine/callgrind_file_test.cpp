// The fixtures follow "Callgrind Format Specification" in Valgrind's manual, for the options that
// simulate() gives: --dump-instr=yes --dump-line=no --compress-pos=no.
#include "engine/simulation/callgrind_file.hpp"

#include <fmt/format.h>
#include <gmock/gmock.h>

#include <sstream>

namespace counters::engine {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

class CallgrindFile : public testing::Test {
 protected:
  using Counts = std::map<std::uint64_t, std::uint64_t>;

  static std::string dump_text(const std::string& body, std::uint64_t instructions,
                               const std::string& trigger = "Program termination") {
    return fmt::format(R"(# callgrind format
version: 1
creator: callgrind-3.19.0
pid: 4711
cmd:  ./parse big.json
part: 2

desc: I1 cache:
desc: D1 cache:
desc: LL cache:

desc: Timerange: Basic block 31662 - 5000000000
desc: Trigger: {2}

positions: instr
events: Ir
summary: {1}
{0}
totals: {1}
)",
                       body, instructions, trigger);
  }

  std::optional<Dump> read(const std::string& text, bool by_address = true) {
    std::istringstream file(text);
    return read_dump(file, by_address, total_);
  }

  /// main executes 3 instructions itself, and calls strlen, which executes 40.
  const std::string calls_strlen_ = R"(
ob=(1) /opt/parse
fl=(1) parse.c
fn=(1) main
0x1130 1
0x1134 1
cob=(2) /usr/lib/libc.so.6
cfi=(2) strlen.S
cfn=(2) strlen
calls=1 0x9a0c0
0x1134 40
0x1139 1

ob=(2)
fl=(2)
fn=(2)
0x9a0c0 20
0x9a0c4 20
)";
  Simulation total_;
};

TEST_F(CallgrindFile, ReadsTheTriggerAndTheRangeOfBlocks) {
  const std::optional<Dump> dump = read(dump_text(calls_strlen_, 43, "--dump-before=fork"));
  ASSERT_TRUE(dump);
  EXPECT_EQ(dump->trigger, "--dump-before=fork");
  EXPECT_EQ(dump->first_block, 31'662U);
  EXPECT_EQ(dump->last_block, 5'000'000'000U);
}

TEST_F(CallgrindFile, KeepsNoAddressesUnlessAsked) {
  ASSERT_TRUE(read(dump_text(calls_strlen_, 43), false));
  EXPECT_EQ(total_.instructions, 43U);
  EXPECT_THAT(total_.by_address, IsEmpty());
  EXPECT_EQ(total_.obstacle, std::nullopt);
}

TEST_F(CallgrindFile, TheCostOfACallIsNotTheCallers) {
  ASSERT_TRUE(read(dump_text(calls_strlen_, 43)));
  EXPECT_EQ(total_.by_address["/opt/parse"], (Counts{{0x1130, 1}, {0x1134, 1}, {0x1139, 1}}));
}

TEST_F(CallgrindFile, AnObjectFirstNamedInACallIsKnownByItsNumber) {
  ASSERT_TRUE(read(dump_text(calls_strlen_, 43)));
  EXPECT_EQ(total_.by_address["/usr/lib/libc.so.6"], (Counts{{0x9a0c0, 20}, {0x9a0c4, 20}}));
}

TEST_F(CallgrindFile, DumpsAddUpThoughTheyNumberTheirObjectsDifferently) {
  ASSERT_TRUE(read(dump_text(calls_strlen_, 43)));
  ASSERT_TRUE(read(dump_text("\nob=(1) /usr/lib/libc.so.6\nfn=(1) strlen\n0x9a0c0 5\n", 5)));
  EXPECT_EQ(total_.instructions, 48U);
  EXPECT_EQ(total_.by_address["/usr/lib/libc.so.6"], (Counts{{0x9a0c0, 25}, {0x9a0c4, 20}}));
}

TEST_F(CallgrindFile, CodeInNoFileHasTheEmptyPathAndMayPass32Bits) {
  ASSERT_TRUE(read(dump_text("\nob=(1) ???\nfn=(1) 0x0000001002c4e000\n0x1002c4e000 6000000000\n",
                             6'000'000'000)));
  EXPECT_EQ(total_.instructions, 6'000'000'000U);
  EXPECT_EQ(total_.by_address[""], (Counts{{0x1002c4e000, 6'000'000'000}}));
}

TEST_F(CallgrindFile, APathMayHoldSpacesAndParentheses) {
  ASSERT_TRUE(read(dump_text("\nob=(12) /opt/parse (old)/a.out\nfn=(1) main\n0x1130 1\n", 1)));
  EXPECT_THAT(total_.by_address, ElementsAre(testing::Key("/opt/parse (old)/a.out")));
}

TEST_F(CallgrindFile, AFileThatEndsBeforeItsTotalsIsNoDump) {
  const std::string whole = dump_text(calls_strlen_, 43);
  EXPECT_FALSE(read(whole.substr(0, whole.find("totals:"))));
  EXPECT_FALSE(read(""));
  EXPECT_EQ(total_.instructions, 0U);
}

TEST_F(CallgrindFile, ASanitizersRuntimeIsAnObstacle) {
  for (const std::string names :
       {"ob=(1) /usr/lib/libasan.so.8.0.0\nfn=(1) malloc", "ob=(1) /opt/parse\nfn=(1) __asan_init",
        "ob=(1) /opt/parse\nfn=(1) __tsan_init", "ob=(1) /opt/parse\nfn=(1) __msan_init"}) {
    total_ = {};
    read(dump_text("\n" + names + "\n0x1130 1\n", 1), false);
    EXPECT_THAT(total_.obstacle, testing::Optional(HasSubstr("sanitizer"))) << names;
  }
}

}  // namespace
}  // namespace counters::engine
