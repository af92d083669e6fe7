#include "engine/host/core_designs.hpp"

#include <algorithm>

namespace counters::engine {
namespace {

struct IntelFamily {
  std::vector<long> models;
  std::string_view design, small_design;
};

// The models are those of arch/x86/include/asm/intel-family.h in Linux.
std::vector<CoreDesign> intel_designs(long model, bool is_hybrid) {
  static const IntelFamily kFamilies[] = {
      {{0x4e, 0x5e, 0x55, 0x8e, 0x9e, 0xa5, 0xa6}, "skylake"},
      {{0x6a, 0x6c, 0x7d, 0x7e, 0x8c, 0x8d, 0xa7}, "ice-lake"},
      {{0x8f, 0xcf, 0xad, 0xae}, "golden-cove"},
      {{0x97, 0x9a, 0xb7, 0xba, 0xbf}, "golden-cove", "gracemont"},
      {{0xaa, 0xac, 0xb5}, "golden-cove", "crestmont"},
      {{0xbd, 0xc5, 0xc6}, "lion-cove", "skymont"},
      {{0xbe}, "gracemont"},
      {{0xaf, 0xb6}, "crestmont"}};
  for (const IntelFamily& family : kFamilies) {
    if (std::ranges::count(family.models, model) == 0) continue;
    if (!is_hybrid || family.small_design.empty()) return {{family.design}};
    return {{family.design, "cpu_core"}, {family.small_design, "cpu_atom"}};
  }
  return {};
}

// As in bsp_init_amd of arch/x86/kernel/cpu/amd.c. Family 19h also has Zen 3, which lacks the
// events.
std::vector<CoreDesign> amd_designs(long family, long model) {
  const auto is_in = [&](long first, long last) { return first <= model && model <= last; };
  if (family == 0x19 && (is_in(0x10, 0x1f) || is_in(0x60, 0xaf))) return {{"zen4"}};
  if (family == 0x1a &&
      (is_in(0, 0x2f) || is_in(0x40, 0x4f) || is_in(0x60, 0x7f) || is_in(0xd0, 0xd7)))
    return {{"zen5"}};
  return {};
}

std::vector<CoreDesign> arm_designs(long part, bool is_up_to_r0p2) {
  switch (part) {
    case 0xd40:
      return {{"neoverse-v1"}};
    case 0xd49:
      return {{is_up_to_r0p2 ? "neoverse-early-n2" : "neoverse-n2"}};
    case 0xd4f:
      return {{"neoverse-v2"}};
    case 0xd8e:
      return {{"neoverse-n3"}};
    case 0xd84:
      return {{"neoverse-v3"}};
    default:
      return {};
  }
}

}  // namespace

std::vector<CoreDesign> read_core_designs(const Path& root) {
  constexpr long kArm = 0x41;
  const std::string facts = read_text(root / "proc/cpuinfo").value_or("");
  const auto number = [&](std::string_view key) {
    return strtol(find_field(facts, key).value_or("-1").c_str(), nullptr, 0);
  };
  const std::optional<std::string> vendor = find_field(facts, "vendor_id");
  std::error_code missing;
  if (vendor == "GenuineIntel" && number("cpu family") == 6) {
    return intel_designs(number("model"),
                         exists(root / "sys/bus/event_source/devices/cpu_core", missing));
  }
  if (vendor == "AuthenticAMD") return amd_designs(number("cpu family"), number("model"));
  if (number("CPU implementer") != kArm) return {};
  return arm_designs(number("CPU part"), number("CPU variant") == 0 && number("CPU revision") <= 2);
}

}  // namespace counters::engine
