#include "engine/workloads/sum/sum_plan.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <sys/resource.h>

#include <algorithm>
#include <boost/algorithm/string/case_conv.hpp>

#include "base/failure.hpp"
#include "base/quantities.hpp"
#include "engine/workloads/spec_checks.hpp"

namespace counters::engine {
namespace {

using kernels::ElementType;
using kernels::Fill;

template <typename T>
using Choices = std::vector<std::pair<std::string_view, T>>;

/// Returns the value of the choice that matches `name`, ignoring case, and sets `name` to that
/// choice's spelling. An empty `name` selects the first choice.
template <typename T>
T choose(std::string_view what, std::string& name, const Choices<T>& choices) {
  std::vector<std::string_view> names;
  for (const auto& [choice, value] : choices) {
    names.push_back(choice);
    if (!name.empty() && boost::to_lower_copy(name) != choice) continue;
    name = choice;
    return value;
  }
  throw Failure(Failure::kInvalid, "unknown {} '{}'; choose from {}", what, name,
                fmt::join(names, ", "));
}

[[noreturn]] void refuse_variant(const std::string& name, const std::string& type,
                                 const std::vector<kernels::Kernel>& available) {
  std::string problem = fmt::format("unknown variant '{}'", name);
  if (name == "checked") problem = fmt::format("variant 'checked' needs integers, not {}", type);
  if (name == "sse4" || name == "avx2" || name == "avx512" || name == "neon") {
    problem = fmt::format("this CPU cannot run variant '{}'", name);
  }
  std::vector<std::string_view> names(available.size());
  std::ranges::transform(available, names.begin(), &kernels::Kernel::variant);
  throw Failure(Failure::kInvalid, "{}; choose from {}, simd", problem, fmt::join(names, ", "));
}

std::vector<kernels::Kernel> choose_variants(v1::SumSpec& sum, ElementType type) {
  const std::vector<kernels::Kernel> available = kernels::available_kernels(type);
  std::vector<kernels::Kernel> chosen;
  for (const std::string& spelled : sum.variants()) {
    std::string name = boost::to_lower_copy(spelled);
    if (name == "simd") name = kernels::best_variant();
    const auto is_named = [&](const kernels::Kernel& kernel) { return kernel.variant == name; };
    const auto found = std::ranges::find_if(available, is_named);
    if (found == available.end()) refuse_variant(name, sum.type(), available);
    if (std::ranges::none_of(chosen, is_named)) chosen.push_back(*found);
  }
  if (chosen.empty()) chosen = available;
  sum.clear_variants();
  for (const kernels::Kernel& kernel : chosen) sum.add_variants(std::string(kernel.variant));
  return chosen;
}

void complete_sizes(v1::SumSpec& sum, std::size_t element) {
  if (sum.sizes().empty()) sum.add_sizes(256 << 10);
  const std::uint64_t least = sum.threads() > 1 ? std::uint64_t{64} * sum.threads() : element;
  std::vector<std::uint64_t> sizes;
  for (const std::uint64_t size : sum.sizes()) {
    if (size < least) {
      throw Failure(Failure::kInvalid, "size {} is too small; the least is {}, {}", size, least,
                    sum.threads() > 1 ? "a cache line for each thread" : "one " + sum.type());
    }
    if (size % element != 0) {
      throw Failure(Failure::kInvalid,
                    "size {} is not a whole number of {} elements; the nearest are {} and {}", size,
                    sum.type(), size - size % element, size - size % element + element);
    }
    if (std::ranges::count(sizes, size) == 0) sizes.push_back(size);
    if (sizes.size() > kMaxSizes) {
      throw Failure(Failure::kInvalid, "a run takes at most {} sizes", kMaxSizes);
    }
  }
  sum.mutable_sizes()->Assign(sizes.begin(), sizes.end());
}

void complete_placement(v1::Placement& placement, std::uint32_t threads) {
  if (placement.cpus().empty() && placement.cores() == 0) placement.set_cores(threads);
  const std::uint32_t given = placement.cpus().empty() ? placement.cores() : placement.cpus_size();
  if (given < threads) {
    throw Failure(Failure::kInvalid, "{} threads need a CPU each, but the run is given {}", threads,
                  given);
  }
}

}  // namespace

SumPlan::SumPlan(v1::RunSpec request) : Workload(std::move(request)) {
  if (spec.simulate()) {
    throw Failure(Failure::kInvalid,
                  "--simulate is for commands; the sums' instructions are traced without it");
  }
  v1::SumSpec& sum = *spec.mutable_sum();
  type = choose<ElementType>("type", *sum.mutable_type(),
                             {{"u8", ElementType::kU8},
                              {"u32", ElementType::kU32},
                              {"u64", ElementType::kU64},
                              {"f32", ElementType::kF32},
                              {"f64", ElementType::kF64}});
  fill = choose<Fill>("fill", *sum.mutable_fill(),
                      {{"random", Fill::kRandom}, {"ones", Fill::kOnes}, {"zero", Fill::kZero}});
  variants = choose_variants(sum, type);
  if (sum.threads() == 0) sum.set_threads(1);
  complete_sizes(sum, kernels::element_bytes(type));
  complete_placement(*spec.mutable_placement(), sum.threads());
  events = complete_events(spec);
  check_repetitions(spec, events, sum.sizes().size() * variants.size());
}

std::vector<v1::Case> SumPlan::cases() const {
  const v1::SumSpec& sum = spec.sum();
  std::vector<v1::Case> named;
  for (const std::uint64_t size : sum.sizes()) {
    for (const std::string& variant : sum.variants()) {
      v1::Case& each = named.emplace_back();
      each.set_name(fmt::format("sum/{}/{}/{}", variant, sum.type(), format_size(size)));
      each.set_key(fmt::format("{}/fill={}/threads={}", each.name(), sum.fill(), sum.threads()));
      auto& parameters = *each.mutable_parameters();
      parameters["variant"] = variant;
      parameters["type"] = sum.type();
      parameters["size"] = std::to_string(size);
      parameters["fill"] = sum.fill();
      parameters["threads"] = std::to_string(sum.threads());
      if (variant == kernels::best_variant()) each.add_aliases("simd");
    }
  }
  return named;
}

std::uint64_t SumPlan::resident_bytes() const {
  constexpr std::uint64_t kBytesPerTableByte = 512;  // An entry of 8 bytes maps 4 KiB.
  const std::uint64_t size = std::ranges::max(spec.sum().sizes());
  const std::uint64_t tables = size / kBytesPerTableByte;
  return fill == Fill::kZero ? tables : std::max(size, size + tables);
}

void SumPlan::check_memory(const MemoryRoom& room) const {
  const std::uint64_t size = std::ranges::max(spec.sum().sizes());
  if (resident_bytes() > room.bytes) {
    throw Failure(
        Failure::kInvalid,
        "size {} needs {} of resident memory, but a run may take {} here, given {}; choose "
        "a smaller size{}",
        format_size(size), approximate_size(static_cast<double>(resident_bytes())),
        approximate_size(static_cast<double>(room.bytes)), room.bound,
        fill == Fill::kZero ? "" : ", or --fill zero, which leaves the pages untouched");
  }
  rlimit space{};
  if (getrlimit(RLIMIT_AS, &space) == 0 && size > space.rlim_cur) {
    throw Failure(Failure::kInvalid,
                  "size {} is past the {} of address space that ulimit -v allows; choose a smaller "
                  "size",
                  format_size(size), approximate_size(static_cast<double>(space.rlim_cur)));
  }
}

}  // namespace counters::engine
