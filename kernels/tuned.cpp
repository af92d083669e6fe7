// Compiles tuned_loop.hpp once for each instruction set, and picks the ones that the CPU has.
#include "kernels/tuned.hpp"

#if defined(__x86_64__)
#define HWY_COMPILE_ALL_ATTAINABLE
#define HWY_DISABLED_TARGETS (HWY_SSSE3 | HWY_AVX3_DL)
// A sum needs neither extension, so do not let a CPU that lacks them lose its tuned kernels.
#define HWY_DISABLE_PCLMUL_AES
#define HWY_DISABLE_F16C
#else
#define HWY_COMPILE_ONLY_STATIC
#define HWY_DISABLED_TARGETS (HWY_SVE | HWY_SVE2 | HWY_SVE_256 | HWY_SVE2_128)
#endif

#define HWY_TARGET_INCLUDE "kernels/tuned_loop.hpp"
#include <hwy/foreach_target.h>

// foreach_target.h does not compile the baseline target, so include the file once more for that.
#include "kernels/tuned_loop.hpp"

#include "kernels/element.hpp"

namespace counters::kernels {
namespace {

template <typename T>
std::vector<Kernel> supported_kernels() {
  std::vector<Kernel> kernels;
#if defined(__x86_64__)
  // Each test covers what Highway lets the compiler use for that target. The built-in also checks
  // that the operating system saves the wide registers.
  __builtin_cpu_init();
  const bool sse4 = __builtin_cpu_supports("ssse3") && __builtin_cpu_supports("sse4.1") &&
                    __builtin_cpu_supports("sse4.2");
  const bool avx2 = sse4 && __builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi") &&
                    __builtin_cpu_supports("bmi2") && __builtin_cpu_supports("fma");
  const bool avx512 = avx2 && __builtin_cpu_supports("avx512f") &&
                      __builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq") &&
                      __builtin_cpu_supports("avx512bw");
  if (sse4) kernels.push_back({"sse4", N_SSE4::sum_tuned<T>, N_SSE4::kPeriod<T>});
  if (avx2) kernels.push_back({"avx2", N_AVX2::sum_tuned<T>, N_AVX2::kPeriod<T>});
  if (avx512) kernels.push_back({"avx512", N_AVX3::sum_tuned<T>, N_AVX3::kPeriod<T>});
#elif defined(__aarch64__)
  // NEON is part of the arm64 baseline. Highway's name for that target differs between versions.
  kernels.push_back({"neon", HWY_NAMESPACE::sum_tuned<T>, HWY_NAMESPACE::kPeriod<T>});
#endif
  return kernels;
}

}  // namespace

std::vector<Kernel> tuned_kernels(ElementType type) {
  return visit_element(type, []<typename T>(T) { return supported_kernels<T>(); });
}

}  // namespace counters::kernels
