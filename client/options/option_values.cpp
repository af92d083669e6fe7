#include "client/options/option_values.hpp"

#include <google/protobuf/util/time_util.h>

#include <boost/algorithm/string.hpp>
#include <charconv>
#include <ctime>

#include "base/failure.hpp"
#include "base/quantities.hpp"
#include "proto/times.hpp"

namespace counters::client {
namespace {

using google::protobuf::util::TimeUtil;

std::optional<std::time_t> parse_local_time(const std::string& text, Day day) {
  // Require a four-digit year: two digits at the start could be a year, a month or a day.
  if (text.find('-') != 4) return std::nullopt;
  for (const std::string_view form : {"%F", "%FT%R", "%FT%T", "%F %R", "%F %T"}) {
    std::tm parts{.tm_isdst = -1};
    const char* end = strptime(text.c_str(), form.data(), &parts);
    if (end == nullptr || *end != '\0') continue;
    const std::chrono::year_month_day date(std::chrono::year(parts.tm_year + 1900),
                                           std::chrono::month(parts.tm_mon + 1),
                                           std::chrono::day(parts.tm_mday));
    if (!date.ok()) return std::nullopt;
    if (form == "%F" && day == Day::kEnd) ++parts.tm_mday;
    return mktime(&parts);
  }
  return std::nullopt;
}

}  // namespace

const std::string& as_text(const std::string& bytes) {
  if (!is_utf8(bytes)) throw Failure(Failure::kInvalid, "'{}' is not UTF-8", printable(bytes));
  return bytes;
}

const std::string& as_path(const std::string& bytes) {
  if (bytes.empty()) throw Failure(Failure::kInvalid, "the path is empty");
  return bytes;
}

std::vector<std::string> split_items(const std::string& list) {
  std::vector<std::string> items;
  boost::split(items, list, [](char c) { return c == ','; });
  for (std::string& item : items) boost::trim(item);
  std::erase(items, "");
  if (items.empty()) throw Failure(Failure::kInvalid, "the list is empty");
  return items;
}

std::uint32_t parse_count(const std::string& text, std::uint32_t least) {
  std::uint32_t count = 0;
  const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), count);
  if (error == std::errc::result_out_of_range) {
    throw Failure(Failure::kInvalid, "{} is too large", text);
  }
  if (error != std::errc() || end != text.data() + text.size() || count < least) {
    throw Failure(Failure::kInvalid, "'{}' is not a whole number of at least {}", text, least);
  }
  return count;
}

Format parse_format(const std::string& name) {
  if (boost::iequals(name, "table")) return Format::kTable;
  if (boost::iequals(name, "json")) return Format::kJson;
  if (boost::iequals(name, "csv")) return Format::kCsv;
  if (boost::iequals(name, "markdown")) return Format::kMarkdown;
  if (boost::iequals(name, "go")) return Format::kGo;
  throw Failure(Failure::kInvalid, "unknown format '{}'; choose from table, json, csv, markdown",
                name);
}

v1::State parse_state(const std::string& name) {
  v1::State state = v1::STATE_UNSPECIFIED;
  if (v1::State_Parse(boost::to_upper_copy(name), &state) && state != v1::STATE_UNSPECIFIED) {
    return state;
  }
  throw Failure(Failure::kInvalid,
                "unknown state '{}'; choose from queued, running, done, failed, cancelled, "
                "interrupted",
                name);
}

google::protobuf::Timestamp parse_time(const std::string& text, Day day) {
  if (const auto local = parse_local_time(text, day)) return TimeUtil::TimeTToTimestamp(*local);
  google::protobuf::Timestamp with_zone;
  if (TimeUtil::FromString(text, &with_zone)) return with_zone;
  try {
    return current_time() - to_proto(parse_duration(text));
  } catch (const Failure&) {
    throw Failure(Failure::kInvalid,
                  "'{}' is not a time; give a date (2026-01-31), a local time (2026-01-31T14:00), "
                  "one with a zone (2026-01-31T14:00:00Z) or a time ago (2h, 7d)",
                  text);
  }
}

}  // namespace counters::client
