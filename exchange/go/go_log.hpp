// Picks results and failures out of what `go test` prints. read_go makes runs of them.
#pragma once

#include <deque>
#include <map>
#include <memory>
#include <optional>
#include <set>
#include <string>
#include <unordered_set>

#include "exchange/go/go_line.hpp"
#include "exchange/importing/lines.hpp"
#include "exchange/importing/value_budget.hpp"

namespace counters::exchange {

using GoSettings = std::map<std::string, std::string>;

/// One result or failure. Its name and units are views of strings that its GoLog owns.
struct GoRecord {
  std::size_t line = 0;
  std::string_view name;  ///< Including the `Benchmark` prefix.
  std::shared_ptr<const GoSettings> settings;
  GoNumbers numbers;
  std::string failure;
};

struct GoUnit {
  std::optional<bool> higher_is_better, exact;
};

struct GoLog {
  GoLog() = default;
  GoLog(GoLog&&) = default;  // Not copyable: a copy's views would point into the original.

  std::deque<GoRecord> records;
  std::unordered_set<std::string> names;
  /// The usual units, and every unit seen in a result so far.
  std::set<std::string, std::less<>> known_units = {"ns/op", "sec/op", "MB/s", "B/op", "allocs/op"};
  std::map<std::string, GoUnit> units;
  std::string date;  ///< Only `go test -json` has one.
};

class GoLogReader {
 public:
  /// Both throw Malformed.
  void read(const Line& line);
  GoLog finish();

 private:
  /// A name whose numbers are still to come, after whatever the benchmark prints.
  struct Awaited {
    std::size_t line = 0;
    std::string name, rest;
    bool is_ended = true;
  };

  void read_named(const GoName& named, const Line& line);
  bool read_numbers(std::string_view text, const Line& line);
  bool read_verdict(std::string_view text, std::size_t line);
  bool read_crash(std::string_view text, std::size_t line);
  bool read_trailer(std::string_view text, std::size_t line);
  void read_setting(const GoSetting& setting, std::size_t line);
  void read_unit(std::string_view text, std::size_t line);
  void read_other(const Line& line);

  bool mentions_unit(std::string_view text) const;
  void stop_waiting(bool is_at_end);
  void add_result(std::string_view name, GoNumbers numbers, const Line& line);
  void add_failure(std::string_view name, std::string_view failure, std::size_t line);
  void settle();

  GoLog log_;
  ValueBudget budget_;
  GoSettings settings_;
  /// The settings from before the package's header, which apply again after the package.
  GoSettings outer_settings_;
  GoSettings printed_;  ///< What looked like settings while a benchmark ran.
  std::shared_ptr<const GoSettings> shared_settings_;
  /// The number of records that have their settings. The rest wait for their package's header.
  std::size_t settled_ = 0;
  bool is_in_package_ = false;
  std::optional<Awaited> awaited_;
  std::string announced_;       ///< The running benchmark, as announced by `go test -v`.
  std::string logged_;          ///< The last message that it logged.
  std::string crash_;           ///< A panic whose benchmark is yet to be found in the stack trace.
  bool wants_message_ = false;  ///< The last record is a failure whose message is still to come.
};

}  // namespace counters::exchange
