// Maps an ElementType to its C++ type.
#pragma once

#include <cstdint>

#include "kernels/kernel.hpp"

namespace counters::kernels {

/// Calls `visitor` with a zero of the C++ type that `type` names.
template <typename Visitor>
auto visit_element(ElementType type, Visitor visitor) {
  switch (type) {
    case ElementType::kU8:
      return visitor(std::uint8_t{});
    case ElementType::kU32:
      return visitor(std::uint32_t{});
    case ElementType::kU64:
      return visitor(std::uint64_t{});
    case ElementType::kF32:
      return visitor(float{});
    case ElementType::kF64:
      break;
  }
  return visitor(double{});
}

}  // namespace counters::kernels
