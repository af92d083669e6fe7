// Executes and checks the variants of a sum at one size.
#pragma once

#include <vector>

#include "engine/host/mapping.hpp"
#include "engine/sampling/sampler.hpp"
#include "engine/workloads/sum/sum_plan.hpp"
#include "engine/workloads/sum/team.hpp"

namespace counters::engine {

/// One thread's part of the input, in elements.
struct Portion {
  std::size_t first = 0, count = 0;
};

/// Splits the input into one equal portion for each thread. Portions start on page boundaries or,
/// for small sizes, on cache lines. Some may be empty.
std::vector<Portion> split_input(std::uint64_t bytes, std::size_t element, std::size_t threads);

class SumExecutor : public Executor {
 public:
  /// Allocates and fills the input. `traced` has the instructions of one call of each variant.
  SumExecutor(const SumPlan& plan, std::uint64_t bytes, std::vector<analysis::Figure> traced,
              Team& team);

  /// Whether each thread's portion is larger than any cache, so that warming up would change
  /// nothing.
  bool is_large() const;
  /// Finds for each variant how many calls take `length`.
  void calibrate(Nanoseconds length);
  /// Throws a WORKLOAD Failure if the sum is wrong.
  Measurement sample(std::size_t index) override;
  /// Sets the result and the set-up figures of the variant's case.
  void describe(std::size_t index, v1::Case& described) const;

 private:
  struct alignas(128) Part {
    Portion portion;
    const std::byte* data = nullptr;
    std::size_t stride = 0;  ///< Bytes from one call's input to the next call's.
    Mapping fresh;
    kernels::Sum sum;
  };

  void allocate();
  void map_untouched(Part& part, std::uint32_t calls) const;
  void check(std::size_t index);

  const SumPlan& plan_;
  Team& team_;
  std::uint64_t bytes_;
  std::size_t element_;
  std::vector<analysis::Figure> traced_, setup_;
  kernels::Reference reference_;
  Mapping filled_;
  std::vector<Part> parts_;
  std::vector<std::uint32_t> calls_;
  std::vector<kernels::Sum> results_;
};

}  // namespace counters::engine
