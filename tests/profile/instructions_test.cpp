#include <fmt/format.h>
#include <google/protobuf/text_format.h>
#include <gtest/gtest.h>

#include "profile/assembly/loops.hpp"

namespace counters::profile {
namespace {

/// The lines are at the addresses 0, 1, 2 and so on.
std::vector<Instruction> code_of(Architecture architecture, const std::vector<std::string>& lines) {
  std::string listing = "a:     file format elf64\n\n0000000000000000 <f>:\n";
  for (std::size_t index = 0; index < lines.size(); ++index)
    listing += fmt::format("{:>4x}:\t{}\n", index, lines[index]);
  std::vector<Instruction> code = parse_listing(listing);
  classify(code, architecture);
  return code;
}

std::string text_of(const google::protobuf::Message& message) {
  google::protobuf::TextFormat::Printer printer;
  printer.SetSingleLineMode(true);
  std::string text;
  EXPECT_TRUE(printer.PrintToString(message, &text));
  return text.substr(0, text.size() - 1);
}

std::string mix_text(Architecture architecture, const std::vector<std::string>& lines) {
  return text_of(mix_of(code_of(architecture, lines)));
}

TEST(Instructions, ScalarSseIsNoVector) {
  EXPECT_EQ(
      mix_text(Architecture::kX86,
               {"addsd  xmm0,QWORD PTR [rax]", "vfmadd231ss xmm0,xmm1,xmm2", "pxor   xmm0,xmm0",
                "cvtsi2sd xmm0,eax", "movapd xmm1,xmm0", "movq   rax,xmm0"}),
      "instructions: 6");
  EXPECT_EQ(mix_text(Architecture::kX86,
                     {"pminsd xmm0,xmm1", "pxor xmm0,xmm1", "vaddps ymm0,ymm0,YMMWORD PTR [rax]"}),
            "instructions: 3 vector_instructions: 3 vector_bits: 256");
}

TEST(Instructions, BitwiseSseIsVectorOnlyAmongPackedArithmetic) {
  std::vector<std::string> lines{"movapd xmm1,XMMWORD PTR [rip+0x10]", "andpd  xmm0,xmm1",
                                 "vblendvpd xmm0,xmm1,xmm2,xmm3", "addsd  xmm2,xmm0"};
  EXPECT_EQ(mix_text(Architecture::kX86, lines), "instructions: 4");
  lines.back() = "addpd  xmm2,xmm0";
  EXPECT_EQ(mix_text(Architecture::kX86, lines),
            "instructions: 4 vector_instructions: 4 vector_bits: 128");
}

TEST(Instructions, TheFramePointerIsStackOnlyWhereItIsSetUp) {
  std::vector<std::string> lines{"mov    eax,DWORD PTR [rbp-0x4]", "add    DWORD PTR [rbp-0x4],0x1",
                                 "cmp    DWORD PTR [rsp],0x1",     "mov    QWORD PTR [rsp+0x8],rax",
                                 "lea    rax,[rsp+0x8]",           "call   10 <g(int, int)>"};
  EXPECT_EQ(mix_text(Architecture::kX86, lines),
            "instructions: 6 stack_loads: 1 stack_stores: 1 calls: 1");
  lines.emplace_back("mov    rbp,rsp");
  EXPECT_EQ(mix_text(Architecture::kX86, lines),
            "instructions: 7 stack_loads: 3 stack_stores: 2 calls: 1");
}

TEST(Instructions, Arm64HasTheSameMix) {
  const std::vector<std::string> lines{"stp\tx29, x30, [sp, #-32]!",
                                       "mov\tx29, sp",
                                       "ldr\tq1, [x0], #16",
                                       "add\tv0.4s, v0.4s, v1.4s",
                                       "fadd\td0, d0, d1",
                                       "ldr\tw1, [x29, #28]",
                                       "bl\t40 <g>",
                                       "tbz\tw0, #31, 9 <f+0x9>",
                                       "b.ne\t2 <f+0x2>  // b.any",
                                       "ret"};
  const Loop loop = hottest_loop(code_of(Architecture::kArm64, lines), {{3, 1}});
  EXPECT_EQ(text_of(mix_of(loop.body)),
            "instructions: 7 vector_instructions: 2 vector_bits: 128 stack_loads: 1 branches: 2 "
            "calls: 1");
  EXPECT_EQ(mix_text(Architecture::kArm64, {"ld1w\t{z0.s}, p0/z, [x0]", "mov\tv0.16b, v1.16b"}),
            "instructions: 2 vector_instructions: 1");
}

TEST(Loops, AnOuterLoopDoesNotWinByItsInnerOne) {
  const auto code =
      code_of(Architecture::kX86, {"inc rax", "inc rbx", "jne 1 <f+0x1>", "jne 0 <f>", "ret"});
  EXPECT_EQ(hottest_loop(code, {{0, 5}, {1, 10}}).body.size(), 2);
  EXPECT_EQ(hottest_loop(code, {{0, 50}, {1, 10}}).body.size(), 4);
  EXPECT_TRUE(hottest_loop(code, {{4, 1}}).body.empty());
}

TEST(Loops, AJumpBackToTheExitIsNoLoop) {
  const auto code = code_of(Architecture::kX86, {"je 3", "pop rbx", "ret", "inc rax", "jmp 1"});
  EXPECT_TRUE(hottest_loop(code, {{1, 1}, {3, 1}}).body.empty());
}

TEST(Loops, BlocksOutOfLineBelongToTheirLoop) {
  const auto code = code_of(Architecture::kX86,
                            {"xor eax,eax", "je 5", "inc rax", "jne 1", "ret", "inc rbx", "jmp 2"});
  const Loop loop = hottest_loop(code, {{1, 1}, {5, 10}});
  EXPECT_EQ(loop.body.size(), 5);
  EXPECT_EQ(loop.own_cost, 11);
}

TEST(Loops, ALoopThatIsEnteredInItsMiddleIsOne) {
  const auto code = code_of(Architecture::kX86, {"jmp 4", "inc rbx", "inc rax", "je 7", "je 1",
                                                 "inc rcx", "jmp 2", "ret"});
  EXPECT_EQ(hottest_loop(code, {{1, 1}, {5, 10}}).own_cost, 11);
}

TEST(Loops, PaddingIsNoEntryToAnInnerLoop) {
  const auto code = code_of(Architecture::kX86, {"inc rax", "jmp 3", "nop DWORD PTR [rax]",
                                                 "inc rbx", "jne 3", "jne 0", "ret"});
  EXPECT_EQ(hottest_loop(code, {{3, 1}}).body.size(), 2);
}

TEST(Loops, NothingFallsOutOfColdCodeOrAFatalCall) {
  auto cold_first = code_of(Architecture::kX86, {"call 40 <fail>", "inc rax", "je 0", "ret"});
  cold_first[1].starts_part = true;
  EXPECT_TRUE(hottest_loop(cold_first, {{1, 1}}).body.empty());
  const auto go =
      code_of(Architecture::kX86, {"jbe 4", "jae 3", "ret", "call 40 <runtime.panicIndex>",
                                   "call 50 <runtime.morestack_noctxt.abi0>", "jmp 0"});
  EXPECT_TRUE(hottest_loop(go, {{0, 1}, {1, 1}}).body.empty());
}

TEST(Loops, ASwitchLeadsToAllItsCases) {
  const auto code = code_of(Architecture::kX86,
                            {"notrack jmp rax", "inc rax", "jmp 0", "ret", "inc rbx", "jmp 0"});
  EXPECT_EQ(hottest_loop(code, {{1, 1}}).body.size(), 5);
}

}  // namespace
}  // namespace counters::profile
