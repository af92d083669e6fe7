// Checks in the disassembled library that each variant is what its name says.
#include <gmock/gmock.h>

#include <array>
#include <cstdio>
#include <map>
#include <memory>
#include <string>

namespace counters::kernels {
namespace {

using testing::ContainsRegex;
using testing::Not;
using testing::Pair;

// As GNU objdump prints them.
#if defined(__x86_64__)
constexpr const char* kPackedAdd = "\tv?(padd[bwdq]|psadbw|h?addp[sd]) ";
constexpr const char* kCall = "\tcall|R_X86_64_PLT32";
#else
constexpr const char* kPackedAdd = "\t[a-z]*add[a-z0-9]*\t[^\n]*v[0-9]+\\.";
constexpr const char* kCall = "\tblr?\t|R_AARCH64_JUMP26";
#endif

/// The listing of each function whose name contains `name`, by signature.
std::map<std::string, std::string> disassemble(const std::string& name) {
  const std::unique_ptr<FILE, int (*)(FILE*)> objdump(
      popen("objdump -drC --no-show-raw-insn '" KERNELS_LIBRARY "'", "r"), pclose);
  std::map<std::string, std::string> listings;
  std::string* listing = nullptr;
  std::array<char, 4096> buffer{};
  while (objdump && std::fgets(buffer.data(), buffer.size(), objdump.get()) != nullptr) {
    const std::string line = buffer.data();
    if (line.ends_with(">:\n")) {
      listing = line.find(name) == std::string::npos ? nullptr : &listings[line];
    } else if (listing != nullptr) {
      *listing += line;
    }
  }
  return listings;
}

/// Matches `functions` listings that each match `listing`.
template <typename Matcher>
auto all(std::size_t functions, Matcher listing) {
  return testing::AllOf(testing::SizeIs(functions), testing::Each(Pair(testing::_, listing)));
}

TEST(MachineCodeTest, ScalarHasNoPackedArithmetic) {
  EXPECT_THAT(disassemble("::sum_scalar<"), all(5, Not(ContainsRegex(kPackedAdd))));
}

TEST(MachineCodeTest, AutoHasPackedArithmeticForEveryType) {
  EXPECT_THAT(disassemble("::sum_auto<"), all(5, ContainsRegex(kPackedAdd)));
}

TEST(MachineCodeTest, KernelsCallNothing) {
  const auto listings = disassemble("::sum_");
  EXPECT_GE(listings.size(), 23U);
  EXPECT_THAT(listings, testing::Each(Pair(testing::_, Not(ContainsRegex(kCall)))));
  // The same pattern does find the calls in ordinary code.
  EXPECT_THAT(disassemble("::find_kernel_error"),
              testing::Contains(Pair(testing::_, ContainsRegex(kCall))));
}

}  // namespace
}  // namespace counters::kernels
