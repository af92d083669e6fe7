// What a run that was made elsewhere has to meet before it is compared or stored.
#pragma once

#include "counters/v1/run.pb.h"

namespace counters {

inline constexpr int kMostImportedCases = 20'000;
inline constexpr std::size_t kLongestCaseName = 512;
inline constexpr std::size_t kLongestLabel = 256;

// Each throws an INVALID Failure that says what is wrong.
void check_label(const std::string& label);
void check_revision(const v1::Revision& revision);
void check_foreign_run(const v1::Run& run);

/// An id that depends on nothing but `text`.
std::string id_from(const std::string& text);

}  // namespace counters
