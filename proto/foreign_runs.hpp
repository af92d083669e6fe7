// What a run that was made elsewhere has to meet before it is compared or stored.
#pragma once

#include <functional>
#include <string>
#include <string_view>

#include "counters/v1/run.pb.h"

namespace counters {

inline constexpr int kMostImportedCases = 20'000;
inline constexpr std::size_t kLongestCaseName = 512;
inline constexpr std::size_t kLongestLabel = 256;

// Each throws an INVALID Failure that says what is wrong.
void check_label(const std::string& label);
void check_revision(const v1::Revision& revision);
/// Also refuses a run that lacks what every run of its kind has, and so cannot be shown.
void check_foreign_run(const v1::Run& run);

bool is_run_id(std::string_view text);
std::string random_id();
/// An id that depends on nothing but `text`.
std::string id_from(const std::string& text);
/// The same for a text that is too long to hold. `write` passes its pieces to the sink, in order.
using TextSink = std::function<void(std::string_view)>;
std::string id_from_pieces(const std::function<void(const TextSink&)>& write);

}  // namespace counters
