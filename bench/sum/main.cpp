// bench-sum [TYPE...]: the throughput of `simd` beside its peers and a loads-only loop.
// Exits with 1 if it misses a target, and with 2 if it cannot measure.
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstdio>
#include <cstdlib>
#include <memory>
#include <stdexcept>
#include <string_view>
#include <vector>

#include "kernels/input.hpp"
#include "peers.hpp"
#include "timing.hpp"

namespace counters::bench {
namespace {

using kernels::ElementType;

struct Type {
  std::string_view name;
  ElementType element;
};
constexpr std::array<Type, 5> kTypes{{{"u8", ElementType::kU8},
                                      {"u32", ElementType::kU32},
                                      {"u64", ElementType::kU64},
                                      {"f32", ElementType::kF32},
                                      {"f64", ElementType::kF64}}};

struct Size {
  std::string_view name;
  std::size_t bytes;
  std::size_t repeats;
  std::size_t rounds;
  double peer_target = 0;  ///< For u8: the least speed-up over the faster peer.
};
constexpr std::array<Size, 4> kSizes{{{"16K", 16 << 10, 8192, 201, 2.0},
                                      {"256K", 256 << 10, 256, 201},
                                      {"8M", 8 << 20, 16, 101},
                                      {"1G", 1 << 30, 1, 41}}};

/// The least share of the loads-only loop's throughput, aligned or not.
constexpr double kLoadsTarget = 0.95;

/// `misaligned` is `simd` starting one element into the buffer.
struct Timings {
  Seconds simd, misaligned, accumulate, eigen, loads_only;
};

void check(ElementType type, const Call& call, const kernels::Reference& expected) {
  kernels::Sum result;
  call.function(call.data, call.count, &result);
  if (auto error = kernels::find_error(type, result, expected, false)) {
    throw std::runtime_error(*error);
  }
}

Timings measure(ElementType type, const Size& size) {
  constexpr std::size_t kPage = 4096;
  const std::unique_ptr<char, void (*)(void*)> buffer(
      static_cast<char*>(std::aligned_alloc(kPage, size.bytes + kPage)), std::free);
  if (!buffer) throw std::runtime_error(fmt::format("cannot allocate {}", size.name));
  const std::size_t width = kernels::element_bytes(type);
  const std::size_t count = size.bytes / width;
  kernels::fill(type, kernels::Fill::kRandom, 0, count + 1, buffer.get());

  const kernels::KernelFunction simd = kernels::available_kernels(type).back().function;
  const Peers others = peers(type);
  const std::array<Call, 5> calls{{{simd, buffer.get(), count},
                                   {simd, buffer.get() + width, count},
                                   {others.accumulate, buffer.get(), count},
                                   {others.eigen, buffer.get(), count},
                                   {others.loads_only, buffer.get(), count}}};
  const kernels::Reference expected = kernels::reference(type, kernels::Fill::kRandom, count);
  check(type, calls[0], expected);
  // The peers add f32 in f32, which the kernels' error bound does not cover.
  if (type != ElementType::kF32) {
    check(type, calls[2], expected);
    check(type, calls[3], expected);
  }

  const std::vector<Seconds> seconds = time_rounds(calls, size.repeats, size.rounds);
  return {seconds[0], seconds[1], seconds[2], seconds[3], seconds[4]};
}

/// Prints one row, and returns false if it misses a target.
bool report(const Type& type, const Size& size, const Timings& times) {
  const auto rate = [&](const Seconds& seconds) {
    return static_cast<double>(size.bytes) / median(seconds) / 1e9;
  };
  const double of_loads = speed_ratio(times.simd, times.loads_only);
  const double misaligned_of_loads = speed_ratio(times.misaligned, times.loads_only);
  const double of_peer =
      std::min(speed_ratio(times.simd, times.accumulate), speed_ratio(times.simd, times.eigen));
  const bool met = std::min(of_loads, misaligned_of_loads) >= kLoadsTarget &&
                   (type.element != ElementType::kU8 || of_peer >= size.peer_target);
  fmt::print("{:<4} {:>4} {:6.1f} {:10.1f} {:10.1f} {:6.1f} {:6.1f} {:10.2f} {:16.2f} {:9.2f}{}\n",
             type.name, size.name, rate(times.simd), rate(times.misaligned), rate(times.accumulate),
             rate(times.eigen), rate(times.loads_only), of_loads, misaligned_of_loads, of_peer,
             met ? "" : "  MISSED");
  return met;
}

Type parse_type(std::string_view name) {
  for (const Type& type : kTypes) {
    if (type.name == name) return type;
  }
  throw std::runtime_error(fmt::format("unknown type '{}'; use u8, u32, u64, f32 or f64", name));
}

bool run(const std::vector<std::string_view>& names) {
  std::vector<Type> types(names.size());
  std::transform(names.begin(), names.end(), types.begin(), parse_type);
  if (types.empty()) types.assign(kTypes.begin(), kTypes.end());
  pin_to_current_core();
  fmt::print("Median GB/s on one core; simd is {}\n", kernels::best_variant());
  fmt::print(
      "type size   simd misaligned accumulate  Eigen  loads simd/loads misaligned/loads "
      "simd/peer\n");
  bool met = true;
  for (const Type& type : types) {
    for (const Size& size : kSizes) met &= report(type, size, measure(type.element, size));
  }
  return met;
}

}  // namespace
}  // namespace counters::bench

int main(int argc, char** argv) {
  try {
    return counters::bench::run({argv + 1, argv + argc}) ? 0 : 1;
  } catch (const std::exception& error) {
    fmt::print(stderr, "bench-sum: {}\n", error.what());
    return 2;
  }
}
