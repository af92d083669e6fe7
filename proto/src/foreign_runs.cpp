#include "proto/foreign_runs.hpp"

#include <fmt/format.h>
#include <google/protobuf/util/time_util.h>

#include <algorithm>
#include <boost/uuid/name_generator_sha1.hpp>
#include <cmath>

#include "proto/failure.hpp"
#include "proto/runs.hpp"

namespace counters {
namespace {

void require(bool holds, std::string_view what) {
  if (!holds) throw Failure(v1::Error::INVALID, "{}", what);
}

void check_time(const google::protobuf::Timestamp& time) {
  using google::protobuf::util::TimeUtil;
  require(time.seconds() >= TimeUtil::kTimestampMinSeconds &&
              time.seconds() <= TimeUtil::kTimestampMaxSeconds && time.nanos() >= 0 &&
              time.nanos() < 1'000'000'000,
          "a time lies outside the years 1 to 9999");
}

void check_case(const v1::Case& each) {
  if (each.name().empty() || each.name().size() > kLongestCaseName || each.key().empty()) {
    throw Failure(v1::Error::INVALID, "a case needs a key, and a name of 1 to {} bytes",
                  kLongestCaseName);
  }
  check_revision(each.revision());
  const auto check_number = [&](const std::string& metric, double value) {
    if (std::isfinite(value)) return;
    throw Failure(v1::Error::INVALID, "{} of {} is not a finite number", metric, each.name());
  };
  for (const auto& [name, metric] : each.metrics()) {
    for (const double value : metric.passes()) check_number(name, value);
    for (const double value : {metric.median(), metric.low(), metric.high()}) {
      check_number(name, value);
    }
  }
  for (const v1::Sample& sample : each.samples()) {
    for (const auto& [name, value] : sample.values()) check_number(name, value);
  }
}

}  // namespace

void check_label(const std::string& label) {
  if (label.size() <= kLongestLabel && is_plain_text(label)) return;
  throw Failure(v1::Error::INVALID, "a label has at most {} bytes, and no control characters",
                kLongestLabel);
}

void check_revision(const v1::Revision& revision) {
  require(revision.commit().size() <= kLongestLabel, "the commit's name is too long");
  check_time(revision.committed());
}

void check_foreign_run(const v1::Run& run) {
  require(
      run.id().size() == 32 && run.id().find_first_not_of("0123456789abcdef") == std::string::npos,
      "a run's id is 32 hexadecimal digits");
  require(v1::State_IsValid(run.state()) && run.state() != v1::STATE_UNSPECIFIED &&
              is_finished(run.state()),
          "the run has not ended");
  check_label(run.label());
  check_revision(run.revision());
  if (run.cases_size() > kMostImportedCases) {
    throw Failure(v1::Error::INVALID, "{} benchmarks are past the limit of {} for one run",
                  run.cases_size(), kMostImportedCases);
  }
  for (const auto* time : {&run.submitted(), &run.started(), &run.finished()}) {
    check_time(*time);
  }
  std::ranges::for_each(run.cases(), check_case);
}

std::string id_from(const std::string& text) {
  const boost::uuids::uuid id = boost::uuids::name_generator_sha1(boost::uuids::uuid{})(text);
  return fmt::format("{:02x}", fmt::join(id.data, ""));
}

}  // namespace counters
