#include "proto/foreign_runs.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>
#include <google/protobuf/util/time_util.h>

#include <boost/uuid/detail/sha1.hpp>
#include <cmath>
#include <random>
#include <set>
#include <utility>

#include "base/failure.hpp"
#include "proto/runs.hpp"

namespace counters {
namespace {

void require(bool holds, std::string_view what) {
  if (!holds) throw Failure(Failure::kInvalid, "{}", what);
}

void check_time(const google::protobuf::Timestamp& time) {
  using google::protobuf::util::TimeUtil;
  require(time.seconds() >= TimeUtil::kTimestampMinSeconds &&
              time.seconds() <= TimeUtil::kTimestampMaxSeconds && time.nanos() >= 0 &&
              time.nanos() < 1'000'000'000,
          "a time lies outside the years 1 to 9999");
}

void check_commands(const v1::CommandSpec& spec) {
  require(!spec.commands().empty(), "the run's spec has no commands");
  for (const v1::Command& command : spec.commands()) {
    require(!command.arguments().empty() && !command.display().empty(),
            "a command of the run's spec lacks its arguments or its display");
  }
}

void check_workload(const v1::RunSpec& spec) {
  switch (spec.workload_case()) {
    case v1::RunSpec::kSum:
      return require(!spec.sum().type().empty() && !spec.sum().fill().empty() &&
                         !spec.sum().sizes().empty() && !spec.sum().variants().empty(),
                     "the sum of the run's spec lacks its type, fill, sizes or variants");
    case v1::RunSpec::kCommand:
      return check_commands(spec.command());
    case v1::RunSpec::kSuite:
      require(!spec.suite().benchmarks().empty(), "the suite of the run's spec has no benchmarks");
      for (const v1::RunSpec& each : spec.suite().benchmarks()) check_commands(each.command());
      return;
    case v1::RunSpec::kImported:
      return require(!spec.imported().tool().empty() && !spec.imported().file().empty(),
                     "the run's spec lacks the tool or the file that it was imported from");
    case v1::RunSpec::kObserved:
      return require(spec.observed().pid() > 0,
                     "the run's spec lacks the process that it observed");
    case v1::RunSpec::WORKLOAD_NOT_SET:
      break;
  }
  require(false, "the run has no spec with a workload: a sum, command, suite or imported file");
}

/// Checks one case, and names the case and the metric in what it throws.
class CaseCheck {
 public:
  CaseCheck(const v1::Run& run, const v1::Case& checked) : run_(run), case_(checked) {}

  void check() const {
    for (const auto& [name, metric] : case_.metrics()) check_metric(name, metric);
    for (const auto& [name, metric] : case_.setup()) check_metric(name, metric);
    for (const v1::Sample& sample : case_.samples()) {
      for (const auto& [name, value] : sample.values()) check_number(name, value);
    }
    double end_ns = 0;
    for (const v1::Interval& interval : case_.intervals()) {
      expect(std::exchange(end_ns, interval.end_ns()) < interval.end_ns() && std::isfinite(end_ns),
             "has intervals that are out of order");
      for (const auto& [name, count] : interval.counts()) check_number(name, count);
    }
    if (case_.metrics().empty()) {
      return expect(case_.samples().empty() || case_.has_failure() || run_.state() != v1::DONE,
                    "has samples but no metrics");
    }
    check_metric_order();
    if (!run_.spec().has_imported()) check_measured();
    if (run_.spec().has_sum()) check_sum();
  }

 private:
  void expect(bool holds, std::string_view fault) const {
    if (!holds) throw Failure(Failure::kInvalid, "the case {} {}", case_.name(), fault);
  }
  void expect(bool holds, const std::string& metric, std::string_view fault) const {
    if (!holds) throw Failure(Failure::kInvalid, "{} of {} {}", metric, case_.name(), fault);
  }
  void check_number(const std::string& metric, double value) const {
    expect(std::isfinite(value), metric, "is not a finite number");
  }

  void check_metric(const std::string& name, const v1::Metric& metric) const {
    for (const double value : metric.passes()) check_number(name, value);
    for (const double value : metric.values()) check_number(name, value);
    for (const double value : {metric.median(), metric.low(), metric.high(), metric.mean(),
                               metric.tail().share(), metric.tail().factor()}) {
      check_number(name, value);
    }
    if (!metric.has_median()) {
      return expect(!metric.reason().empty(), name, "has neither a median nor a reason");
    }
    expect(v1::Source_IsValid(metric.source()) && metric.source() != v1::SOURCE_UNSPECIFIED &&
               metric.source() != v1::UNAVAILABLE,
           name, "has a median but no source");
    expect(!metric.has_low() || !metric.has_high() || metric.low() <= metric.high(), name,
           "has a low that is above its high");
    if (metric.values().empty()) return;
    expect(case_.samples().empty() && metric.passes().empty(), name,
           "has values beside samples or passes, which would count twice");
    expect(std::cmp_equal(metric.values_size(), metric.samples()), name,
           "has more or fewer values than its number of samples");
  }

  void check_metric_order() const {
    std::set<std::string_view> listed;
    for (const std::string& name : case_.metric_order()) {
      expect(case_.metrics().contains(name), name, "is in metric_order but not in metrics");
      expect(listed.insert(name).second, name, "is in metric_order twice");
    }
    for (const auto& [name, metric] : case_.metrics()) {
      expect(listed.contains(name), name, "is in metrics but not in metric_order");
    }
  }

  /// What counterctl always records, and another tool may not.
  void check_measured() const {
    expect(!case_.cpus().empty(), "has figures but no cpus");
    expect(!run_.host().architecture().empty(), "has figures, but its run has no host");
    const v1::Metric& time = metric_of(case_, kWallTime);
    expect(!time.has_median() || time.unit() == "ns", kWallTime, "lacks its unit, ns");
  }

  void check_sum() const {
    expect(!case_.result().empty(), "of a sum has no result");
    expect(case_.metrics().contains(kWallTime), "of a sum has no wall-time");
    expect(!case_.setup().empty(), "of a sum has no setup");
    for (const char* name : {"variant", "type", "size", "fill", "threads"}) {
      expect(!parameter_of(case_, name).empty(), fmt::format("of a sum has no parameter {}", name));
    }
  }

  const v1::Run& run_;
  const v1::Case& case_;
};

void check_case(const v1::Run& run, const v1::Case& each) {
  if (each.name().empty() || each.name().size() > kLongestCaseName || each.key().empty()) {
    throw Failure(Failure::kInvalid, "a case needs a key, and a name of 1 to {} bytes",
                  kLongestCaseName);
  }
  check_revision(each.revision());
  CaseCheck(run, each).check();
}

bool is_verdict(v1::Verdict verdict) {
  return v1::Verdict_IsValid(verdict) && verdict != v1::VERDICT_UNSPECIFIED;
}

void check_comparison(const v1::Run& run) {
  const v1::Comparison& comparison = run.comparison();
  require(executes_commands(run.spec()), "the run has a comparison but no commands");
  require(is_verdict(comparison.verdict()) && !comparison.metric().empty(),
          "the run's comparison lacks its verdict or its metric");
  std::set<std::string_view> names;
  for (const v1::Case& each : run.cases()) names.insert(each.name());
  for (const v1::Comparison::Row& row : comparison.rows()) {
    require(is_verdict(row.verdict()) && !row.metric().empty(),
            "a row of the run's comparison lacks its verdict or its metric");
    // A suite keeps the rows of regions for whose cases it had no room.
    require(row.region() || (names.contains(row.base_case()) && names.contains(row.new_case())),
            "a row of the run's comparison names a case that the run does not have");
    require(!compares_benchmarks(run) || std::cmp_less(row.side(), comparison.sides_size()),
            "a row of the run's comparison is of none of its sides");
  }
}

}  // namespace

void check_label(const std::string& label) {
  if (label.size() <= kLongestLabel && is_plain_text(label)) return;
  throw Failure(Failure::kInvalid, "a label has at most {} bytes, and no control characters",
                kLongestLabel);
}

void check_revision(const v1::Revision& revision) {
  require(revision.commit().size() <= kLongestLabel, "the commit's name is too long");
  check_time(revision.committed());
  check_time(revision.ordered());
}

void check_foreign_run(const v1::Run& run) {
  require(is_run_id(run.id()), "a run's id is 32 hexadecimal digits");
  require(v1::State_IsValid(run.state()) && run.state() != v1::STATE_UNSPECIFIED &&
              is_finished(run.state()),
          "the run has not ended");
  check_label(run.label());
  check_revision(run.revision());
  if (run.cases_size() > kMostImportedCases) {
    throw Failure(Failure::kInvalid, "{} benchmarks are past the limit of {} for one run",
                  run.cases_size(), kMostImportedCases);
  }
  check_workload(run.spec());
  require(run.has_submitted(), "the run has no time at which it was submitted");
  require(run.state() != v1::DONE || !run.cases().empty(), "the run is DONE but has no cases");
  require(!run.has_error() || !run.error().message().empty(), "the run's error has no message");
  for (const v1::Warning& warning : run.warnings()) {
    require(!warning.message().empty(), "a warning of the run has no message");
  }
  for (const auto* time : {&run.submitted(), &run.started(), &run.finished()}) {
    check_time(*time);
  }
  for (const v1::Case& each : run.cases()) check_case(run, each);
  if (run.has_comparison()) check_comparison(run);
}

bool is_run_id(std::string_view text) {
  return text.size() == 32 && text.find_first_not_of("0123456789abcdef") == std::string_view::npos;
}

std::string random_id() {
  std::random_device random;
  return fmt::format("{:08x}{:08x}{:08x}{:08x}", random(), random(), random(), random());
}

std::string id_from(const std::string& text) {
  return id_from_pieces([&](const TextSink& sink) { sink(text); });
}

// A version 5 UUID in the nil namespace. Boost's own generator takes its text only as a whole.
std::string id_from_pieces(const std::function<void(const TextSink&)>& write) {
  constexpr std::size_t kIdBytes = 16;
  boost::uuids::detail::sha1 hash;
  const TextSink sink = [&](std::string_view piece) {
    hash.process_bytes(piece.data(), piece.size());
  };
  sink(std::string(kIdBytes, '\0'));
  write(sink);
  boost::uuids::detail::sha1::digest_type digest;
  hash.get_digest(digest);
  // The digest is made of words or of bytes, by Boost's version.
  std::vector<std::uint8_t> bytes;
  for (const auto word : digest) {
    for (std::size_t left = sizeof word; left-- > 0;) bytes.push_back((word >> (8 * left)) & 0xff);
  }
  bytes.resize(kIdBytes);
  bytes[6] = (bytes[6] & 0x0f) | 0x50;
  bytes[8] = (bytes[8] & 0x3f) | 0x80;
  return fmt::format("{:02x}", fmt::join(bytes, ""));
}

}  // namespace counters
