// How far a figure may move between separate runs of the same code. docs/diff.md gives the reasons.
// An allowance is the logarithm of a ratio.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "counters/v1/run.pb.h"

namespace counters::analysis {

/// The chance that any row of one metric raises a false alarm.
inline constexpr double kDiffAlpha = 0.05;
inline constexpr std::size_t kFewestRunsForDrift = 10;

enum class Nature {
  kExact,     ///< One sample is enough.
  kSteady,    ///< It varies, but with the program rather than the machine.
  kDrifting,  ///< Times, and whatever is not known to be steady.
};

Nature nature_of(const std::string& name, const v1::Metric& metric);

/// The values' robust deviation over their median; 0 if that is 0. Requires a value.
double relative_spread(const std::vector<double>& values);

/// Another run of the case, on the same host.
struct PastRun {
  double seconds = 0;  ///< When it was measured.
  double value = 0;
  int program = 0;       ///< Equal for runs that seem to have had the same executable and inputs.
  bool is_sure = false;  ///< Its program runs no code that its fingerprint leaves out.
};

struct LearnedDrift {
  double allowance = 0;
  bool covers_distance = false;  ///< If not, the machine may drift by more over so long a time.
};

/// For one of `rows`, whose sides were measured `distance` seconds apart. `runs` are in order of
/// time. Empty if they are too few.
std::optional<LearnedDrift> learned_drift(const std::vector<PastRun>& runs, double distance,
                                          std::size_t rows);

/// From the samples alone: their relative spread, and the time that they cover.
double assumed_drift(double spread, double seconds, std::size_t rows);

double seconds_covered(const v1::Case& of);

/// How much longer `changed` would take for its clock speed and its waits for a CPU alone.
double slowdown_by_evidence(const v1::Case& base, const v1::Case& changed);

}  // namespace counters::analysis
