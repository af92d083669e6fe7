#include <random>

#include "engine/host/affinity.hpp"
#include "engine/plan_workload.hpp"
#include "engine/simulation/trace.hpp"
#include "engine/workloads/sum/sum_executor.hpp"
#include "tests/support/scratch.hpp"
#include "tests/support/text_format.hpp"

namespace counters::engine {
namespace {

using testing::HasSubstr;

SumPlan plan_of(const std::string& spec) { return SumPlan(from_text<v1::RunSpec>(spec)); }

TEST(SumPlan, SpellsOutTheDefaults) {
  const SumPlan plan = plan_of("sum {}");
  EXPECT_EQ(plan.cases().at(2).name(), "sum/scalar/u8/256K");
  EXPECT_EQ(plan.cases().at(2).key(), "sum/scalar/u8/256K/fill=random/threads=1");
  EXPECT_THAT(plan.cases().back().aliases(), testing::ElementsAre("simd"));
  EXPECT_EQ(SumPlan(plan.spec).spec.DebugString(), plan.spec.DebugString());
}

TEST(SumPlan, MeasuresWhatIsNamedTwiceOnce) {
  const std::string best(kernels::best_variant());
  EXPECT_THAT(plan_of("sum { variants: ['simd', '" + best + "'] sizes: [64, 64] }").cases(),
              testing::SizeIs(1));
}

TEST(SumPlan, RefusalsNameTheChoices) {
  for (const auto& [spec, words] : std::vector<std::pair<std::string, std::string>>{
           {"", "no workload"},
           {"imported {}", "no workload"},
           {"sum { variants: 'avx3' }", "choose from unoptimized, checked, scalar, auto"},
           {"sum { variants: 'checked' type: 'f32' }", "needs integers"},
           {"sum { type: 'i8' }", "u8, u32, u64, f32, f64"},
           {"sum { fill: 'twos' }", "random, ones, zero"},
           {"sum { sizes: 0 }", "the least is 1"},
           {"sum { type: 'u64' sizes: 100 }", "the nearest are 96 and 104"},
           {"sum { threads: 3 } placement { cpus: [0, 1] }", "3 threads need a CPU each"},
           {"sum {} events: 'cylces'", "nearest: cycles"},
           {"sum {} repeat: 0", "from 1 to 100000"},
           {"sum {} repeat: 100000", "past the limit of 200000"},
           {"sum {} repeat: 3 budget { seconds: 1 }", "either repeat or budget"},
           {"sum {} timeout { seconds: -1 }", "longer than zero"}}) {
    const std::string& text = spec;
    EXPECT_THAT(refusal_of([&] { plan_workload(from_text<v1::RunSpec>(text)); }), HasSubstr(words))
        << spec;
  }
}

TEST(SumPlan, OnlyResidentMemoryHasToFit) {
  const MemoryRoom room{1 << 30, "the test"};
  EXPECT_NO_THROW(plan_of("sum { sizes: 10000000000 fill: 'zero' }").check_memory(room));
  for (const char* spec :
       {"sum { sizes: [16, 10000000000] }", "sum { sizes: 18446744073709551615 }",
        "sum { sizes: 1000000000000 fill: 'zero' }"}) {
    EXPECT_THAT(refusal_of([&] { plan_of(spec).check_memory(room); }), HasSubstr("given the test"));
  }
}

TEST(SplitInput, CoversTheInputInAlignedAndEvenPortions) {
  std::mt19937_64 random(5);
  for (int trial = 0; trial < 2000; ++trial) {
    const std::size_t element = std::size_t{1} << random() % 4;
    const std::size_t count = 1 + (random() >> (30 + random() % 34));
    const std::size_t threads = 1 + random() % 70;
    std::size_t next = 0;
    for (const Portion& portion : split_input(count * element, element, threads)) {
      ASSERT_EQ(portion.first, next);
      ASSERT_TRUE(portion.count == 0 || portion.first * element % 64 == 0);
      ASSERT_LE(portion.count, count / threads * 17 / 16 + 128);
      next += portion.count;
    }
    ASSERT_EQ(next, count);
  }
}

void sum_all_but_one(const void* data, std::size_t count, kernels::Sum* result) {
  kernels::available_kernels(kernels::ElementType::kU64)[2].function(data, count - (count > 0),
                                                                     result);
}

TEST(SumExecutor, AWrongSumFailsTheRun) {
  SumPlan plan = plan_of("sum { type: 'u64' variants: 'scalar' }");
  plan.variants[0].function = sum_all_but_one;
  const std::vector<int> cpus = thread_cpus();
  {
    Team team({cpus.front()}, plan.events);
    SumExecutor executor(plan, 4096, {{}}, team);
    EXPECT_THAT(failure_of(Failure::kWorkload, [&] { executor.sample(0); }),
                HasSubstr("scalar is wrong at size 4K"));
  }
  move_thread(cpus);
}

TEST(Team, ACpuThatCannotBeHadIsAnErrorAndLeavesNoThread) {
  const std::vector<int> cpus = thread_cpus();
  EXPECT_THAT(failure_of(Failure::kWorkload,
                         [&] {
                           Team({cpus.front(), 8000}, "task-clock");
                         }),
              HasSubstr("CPU 8000"));
  move_thread(cpus);
}

TEST(Tracer, AnExtendedTraceEqualsAWholeOne) {
  Tracer tracer;
  for (kernels::Kernel kernel : kernels::available_kernels(kernels::ElementType::kU8)) {
    const std::size_t count = 6 * kernel.period + kernel.period / 3 + 61;
    const std::uint64_t extended = tracer.instructions(kernel, count);
    kernel.period = count;
    EXPECT_EQ(extended, tracer.instructions(kernel, count)) << kernel.variant;
  }
}

TEST(Tracer, BothWaysOfSteppingAgree) {
  if (kNativeStepping == Stepping::kPtrace) GTEST_SKIP() << "this architecture has one way";
  Tracer by_flag(Stepping::kTrapFlag);
  Tracer by_ptrace(Stepping::kPtrace);
  for (const kernels::Kernel& kernel : kernels::available_kernels(kernels::ElementType::kU32)) {
    EXPECT_EQ(by_flag.instructions(kernel, 100'003), by_ptrace.instructions(kernel, 100'003));
  }
}

void take_quadratic_time(const void*, std::size_t count, kernels::Sum*) {
  for (std::size_t step = 0; step < count * count; ++step) do_not_optimize(std::as_const(step));
}

void take_four_at_a_time(const void*, std::size_t count, kernels::Sum*) {
  for (do_not_optimize(count); count >= 4; count -= 4) do_not_optimize(count);
  for (; count > 0; --count) do_not_optimize(count);
}

TEST(Tracer, RefusesToExtendALoopThatWasUnrolled) {
  const kernels::Kernel kernel{"unrolled", take_four_at_a_time, 1};
  EXPECT_THAT(failure_of(Failure::kInternal, [&] { Tracer().instructions(kernel, 1000); }),
              HasSubstr("does not repeat"));
}

TEST(Tracer, RefusesToExtendWhatDoesNotRepeat) {
  const kernels::Kernel kernel{"quadratic", take_quadratic_time, 4};
  EXPECT_THAT(failure_of(Failure::kInternal, [&] { Tracer().instructions(kernel, 1000); }),
              HasSubstr("does not repeat"));
}

}  // namespace
}  // namespace counters::engine
