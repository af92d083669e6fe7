#include "engine/workloads/sum/sum_executor.hpp"

#include <unistd.h>

#include <algorithm>
#include <cmath>

#include "analysis/evidence/recorder.hpp"
#include "proto/runs.hpp"

namespace counters::engine {
namespace {

constexpr std::uint64_t kLargeSliceBytes = 256 << 20;
constexpr double kMaxCalls = 1 << 30;
/// Limits the untouched memory that one sample maps, and so the size of its page tables.
constexpr double kMaxUntouchedBytes = 1 << 30;

std::size_t round_up(std::size_t amount, std::size_t unit) {
  return (amount + unit - 1) / unit * unit;
}

}  // namespace

std::vector<Portion> split_input(std::uint64_t bytes, std::size_t element, std::size_t threads) {
  constexpr std::size_t kCacheLine = 64;
  constexpr std::size_t kPagesForBalance = 16;
  const std::size_t page = getpagesize();
  const std::size_t unit = bytes / threads >= kPagesForBalance * page ? page : kCacheLine;
  const std::size_t units = round_up(bytes, unit) / unit;
  const auto boundary = [&](std::size_t thread) {
    return std::min<std::size_t>((units * thread + threads - 1) / threads * unit, bytes) / element;
  };
  std::vector<Portion> portions;
  for (std::size_t thread = 0; thread < threads; ++thread) {
    portions.push_back({boundary(thread), boundary(thread + 1) - boundary(thread)});
  }
  return portions;
}

SumExecutor::SumExecutor(const SumPlan& plan, std::uint64_t bytes,
                         std::vector<analysis::Figure> traced, Team& team)
    : plan_(plan),
      team_(team),
      bytes_(bytes),
      element_(kernels::element_bytes(plan.type)),
      traced_(std::move(traced)),
      reference_(kernels::reference(plan.type, plan.fill, bytes / element_)),
      calls_(plan.variants.size(), 1),
      results_(plan.variants.size()) {
  for (const Portion& portion : split_input(bytes, element_, team.size())) {
    parts_.push_back({.portion = portion});
  }
  allocate();
}

void SumExecutor::allocate() {
  const bool is_untouched = plan_.fill == kernels::Fill::kZero;
  // Each thread fills its own portion, which puts the pages near its core.
  std::exception_ptr failure;
  SpanTotals totals =
      team_
          .measure(
              [](std::size_t) {},
              [&](std::size_t member) {
                try {
                  if (member == 0)
                    filled_ = is_untouched ? Mapping::untouched(bytes_) : Mapping::writable(bytes_);
                } catch (const Failure&) {
                  failure = std::current_exception();
                }
                team_.meet();
                if (failure || is_untouched) return;
                Part& part = parts_[member];
                std::byte* const data = filled_.data() + part.portion.first * element_;
                kernels::fill(plan_.type, plan_.fill, part.portion.first, part.portion.count, data);
                part.data = data;
              })
          .totals;
  if (failure) std::rethrow_exception(failure);
  if (is_untouched) filled_ = {};
  setup_ = span_figures(
      totals, team_.roles(),
      {.bytes = is_untouched ? 0 : bytes_, .traced = {.reason = "only the sum is traced"}});
}

void SumExecutor::map_untouched(Part& part, std::uint32_t calls) const {
  part.stride = round_up(std::max<std::size_t>(part.portion.count * element_, 1), getpagesize());
  part.fresh = Mapping::untouched(part.stride * calls);
  part.data = part.fresh.data();
}

bool SumExecutor::is_large() const { return bytes_ / parts_.size() >= kLargeSliceBytes; }

void SumExecutor::calibrate(Nanoseconds length) {
  const auto length_ns = static_cast<double>(length.count());
  const bool is_untouched = plan_.fill == kernels::Fill::kZero;
  const double stride = static_cast<double>(round_up(bytes_, getpagesize()));
  const double most = is_untouched ? std::max(1.0, kMaxUntouchedBytes / stride) : kMaxCalls;
  if (is_large()) return;
  for (std::size_t index = 0; index < calls_.size(); ++index) {
    // A disturbance can only lengthen a call, so plan with the fastest call so far.
    double call_ns = INFINITY;
    for (int confirmations = 0; confirmations < 2;) {
      call_ns = std::min(
          call_ns, std::max(figure_named(sample(index).figures, kWallTime).value.value(), 0.1));
      const double needed = std::min(std::ceil(length_ns / call_ns), most);
      confirmations += needed <= 1.1 * calls_[index] ? 1 : 0;
      calls_[index] = static_cast<std::uint32_t>(needed);
    }
  }
}

Measurement SumExecutor::sample(std::size_t index) {
  const kernels::KernelFunction function = plan_.variants[index].function;
  const std::uint32_t calls = calls_[index];
  const bool is_untouched = plan_.fill == kernels::Fill::kZero;
  if (is_untouched) team_.run([&](std::size_t member) { map_untouched(parts_[member], calls); });
  const Team::Span span = team_.measure(
      [&](std::size_t member) {
        // Reload the caches with the code and data that the work between samples evicted.
        Part& part = parts_[member];
        const bool sums = !is_untouched && calls > 1;
        function(part.data, sums ? part.portion.count : 0, &part.sum);
      },
      [&](std::size_t member) {
        Part& part = parts_[member];
        const std::byte* data = part.data;
        const std::size_t count = part.portion.count;
        const std::size_t stride = part.stride;
        for (std::uint32_t left = calls; left > 0; --left, data += stride) {
          function(data, count, &part.sum);
        }
      });
  for (Part& part : parts_) part.fresh = {};
  check(index);
  return {calls,
          span_figures(span.totals, team_.roles(), {calls, bytes_, traced_[index], !is_untouched}),
          span.evidence};
}

void SumExecutor::check(std::size_t index) {
  const std::string_view variant = plan_.variants[index].variant;
  const bool counts_overflows = variant == "checked";
  std::vector<kernels::Sum> sums;
  for (Part& part : parts_) sums.push_back(std::exchange(part.sum, {}));
  results_[index] = kernels::combine(plan_.type, sums, counts_overflows);
  if (auto error = kernels::find_error(plan_.type, results_[index], reference_, counts_overflows)) {
    throw Failure(Failure::kWorkload, "variant {} is wrong at size {}: {}", variant,
                  format_size(bytes_), *error);
  }
}

void SumExecutor::describe(std::size_t index, v1::Case& described) const {
  described.set_result(kernels::to_string(plan_.type, results_[index]));
  if (plan_.variants[index].variant == "checked")
    described.set_overflows(results_[index].overflows);
  for (const analysis::Figure& figure : setup_) {
    (*described.mutable_setup())[figure.name] = analysis::single_metric(figure);
  }
}

}  // namespace counters::engine
