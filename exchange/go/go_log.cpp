#include "exchange/go/go_log.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace counters::exchange {
namespace {

constexpr std::size_t kMostGoSettings = 32;
constexpr std::size_t kLongestGoText = 256;
constexpr std::array kGoHeaderKeys = {"goos", "goarch", "pkg", "cpu"};
constexpr std::string_view kUntimed = "skipped before it was timed";

Malformed damaged_result(std::size_t line, std::string_view name, std::string_view numbers) {
  std::string words;
  for (numbers = numbers.substr(0, 1000); !trimmed(numbers).empty();) {
    words += fmt::format("{}{}", words.empty() ? "" : " ", take_word(numbers));
  }
  return {line,
          "the result of {} is damaged or cut short: expected iterations, then each value with its "
          "unit, but found \"{}\"",
          excerpt(name), excerpt(words)};
}

/// Whether `text` is an iteration count, followed by nothing or by something that looks like a
/// value.
bool starts_like_result(std::string_view text) {
  if (!is_digits(take_word(text))) return false;
  const std::string_view value = take_word(text);
  return value.empty() || is_digit(value.front()) || to_number(value);
}

}  // namespace

void GoLogReader::read(const Line& line) {
  const std::string_view text = trimmed(line.text);
  if (text.empty() || (!awaited_ && (text.starts_with('#') || text.starts_with("//")))) return;
  if (const std::optional<GoName> named = find_go_name(line.text)) return read_named(*named, line);
  if (awaited_ && read_numbers(line.text, line)) return;
  if (read_crash(line.text, line.number) || read_trailer(line.text, line.number)) return;
  if (const std::optional<GoSetting> setting = parse_go_setting(line.text)) {
    return read_setting(*setting, line.number);
  }
  if (line.text.starts_with("Unit ")) return read_unit(line.text, line.number);
  read_other(line);
}

GoLog GoLogReader::finish() {
  stop_waiting(true);
  settle();
  return std::move(log_);
}

void GoLogReader::read_named(const GoName& named, const Line& line) {
  std::optional<GoNumbers> numbers = parse_go_numbers(named.rest);
  if (numbers && !numbers->values.empty()) {
    stop_waiting(false);
    return add_result(named.name, std::move(*numbers), line);
  }
  if (named.is_padded) {
    stop_waiting(false);
    awaited_ = {line.number, std::string(named.name), std::string(named.rest), line.is_ended};
    if (!read_numbers(named.rest, line) && !read_verdict(named.rest, line.number)) {
      read_crash(trimmed(named.rest), line.number);
    }
  } else if (named.name == kGoPrefix || named.name.ends_with(':')) {
    return;  // Just the word "Benchmark" in a sentence.
  } else if (trimmed(named.rest).empty() && line.is_ended) {
    if (awaited_ && parse_go_numbers(awaited_->rest)) stop_waiting(false);
    if (!awaited_) announced_ = named.name;
    logged_.clear();
    wants_message_ = false;
  } else if (trimmed(named.rest).empty() || starts_like_result(named.rest) ||
             mentions_unit(named.rest)) {
    throw damaged_result(line.number, named.name, named.rest);
  } else {
    read_verdict(named.rest, line.number);
  }
}

bool GoLogReader::read_numbers(std::string_view text, const Line& line) {
  std::optional<GoNumbers> numbers = find_go_numbers(text);
  if (!numbers && mentions_unit(text)) {
    numbers = parse_go_numbers(text);
    if (!numbers && contains(text, "\t")) throw damaged_result(line.number, awaited_->name, text);
  }
  if (!numbers) return false;
  add_result(std::exchange(awaited_, std::nullopt)->name, std::move(*numbers), line);
  return true;
}

bool GoLogReader::read_verdict(std::string_view text, std::size_t line) {
  const std::size_t failed_at = text.find("--- FAIL: ");
  const std::size_t at = std::min(failed_at, text.find("--- SKIP: "));
  if (at == text.npos) return false;
  text.remove_prefix(text.find(':', at) + 1);
  std::string name(take_word(text));
  if (!is_go_name(name)) return false;
  // Prefer the name printed before the verdict, which has the -N suffix even if the verdict's has
  // not.
  if (awaited_ && (awaited_->name == name || awaited_->name.starts_with(name + "-"))) {
    name = std::exchange(awaited_, std::nullopt)->name;
  }
  stop_waiting(false);
  const std::string word = at == failed_at ? "failed" : "skipped";
  const bool is_explained = !announced_.empty() && !logged_.empty();
  add_failure(name, is_explained ? word + ": " + logged_ : word, line);
  wants_message_ = announced_.empty();
  return true;
}

bool GoLogReader::read_crash(std::string_view text, std::size_t line) {
  const auto starts = [&](const char* word) { return text.starts_with(word); };
  if (std::ranges::none_of(std::array{"panic: ", "fatal error: ", "signal: ", "*** Test killed"},
                           starts)) {
    return false;
  }
  const std::string failure = "failed: " + excerpt(text, kLongestGoText);
  // A panic races with the printing of its benchmark's result line, so the benchmark may just have
  // been recorded as skipped.
  if (!log_.records.empty() && log_.records.back().failure == kUntimed &&
      line <= log_.records.back().line + 1) {
    log_.records.back().failure = failure;
    awaited_.reset();
  } else if (awaited_) {
    add_failure(std::exchange(awaited_, std::nullopt)->name, failure, line);
  } else if (!announced_.empty()) {
    add_failure(announced_, failure, line);
  } else {
    crash_ = failure;
  }
  announced_.clear();
  return true;
}

bool GoLogReader::read_trailer(std::string_view text, std::size_t line) {
  std::string_view rest = text;
  const std::string_view word = take_word(rest);
  const bool names_package = text.starts_with("ok  \t") || text.starts_with("FAIL\t");
  const bool is_exit = text.starts_with("exit status ");
  if (!names_package && !is_exit && trimmed(text) != "PASS" && trimmed(text) != "FAIL") {
    return false;
  }
  if (awaited_ && (is_exit || word == "FAIL") && !parse_go_numbers(awaited_->rest)) {
    const Awaited ended = *std::exchange(awaited_, std::nullopt);
    add_failure(ended.name, is_exit ? "failed: " + excerpt(text) : "failed", ended.line);
  } else if (is_exit && !announced_.empty()) {
    add_failure(announced_, "failed: " + excerpt(text), line);
  }
  stop_waiting(true);
  if (is_in_package_) {
    for (const char* key : kGoHeaderKeys) {
      if (settings_.contains(key)) outer_settings_[key] = settings_[key];
    }
    settings_ = outer_settings_;
    shared_settings_.reset();
  } else if (names_package && settled_ < log_.records.size()) {
    // Go prints no header if every benchmark fails at once, so take the package from this trailer.
    settings_["pkg"] = excerpt(take_word(rest), kLongestGoText);
    shared_settings_.reset();
    settle();
  }
  is_in_package_ = wants_message_ = false;
  announced_.clear();
  crash_.clear();
  printed_.clear();
  return true;
}

void GoLogReader::read_setting(const GoSetting& setting, std::size_t line) {
  const std::string key = excerpt(setting.key);
  const bool is_header = std::ranges::count(kGoHeaderKeys, key) > 0;
  if (awaited_ && parse_go_numbers(awaited_->rest) && is_header) stop_waiting(false);
  // While a benchmark runs, a `key: value` line is the benchmark's own output and not a setting,
  // unless the next package's header follows it. The same goes for a new key right after a result,
  // because that is when Go makes the trial run of the next benchmark.
  const bool is_trial = is_in_package_ && !settings_.contains(key) && !log_.records.empty() &&
                        line <= log_.records.back().line + 1 + printed_.size();
  if (!is_header && (awaited_ || !announced_.empty() || is_trial)) {
    if (printed_.size() < kMostGoSettings) printed_[key] = excerpt(setting.value, kLongestGoText);
    return;
  }
  if (key == "goos") {
    announced_.clear();
    for (const auto& [other, value] : std::exchange(printed_, {})) settings_[other] = value;
  }
  if (is_header && !std::exchange(is_in_package_, true)) outer_settings_ = settings_;
  if (setting.value.empty()) {
    settings_.erase(key);
  } else if (is_header || settings_.contains(key) || settings_.size() < kMostGoSettings) {
    settings_[key] = excerpt(setting.value, kLongestGoText);
  }
  if (shared_settings_) budget_.spend(settings_.size(), line);
  shared_settings_.reset();
}

void GoLogReader::read_unit(std::string_view text, std::size_t line) {
  take_word(text);
  const std::string unit(take_word(text));
  for (std::string_view word = take_word(text); !word.empty(); word = take_word(text)) {
    const auto read_choice = [&](std::string_view yes, std::string_view no, auto member) {
      if (!word.starts_with(yes.substr(0, yes.find('=') + 1))) return;
      if (word != yes && word != no) {
        throw Malformed(line, "expected {} or {}, not {}", yes, no, excerpt(word));
      }
      budget_.spend(1, line);
      std::optional<bool>& choice = log_.units[unit].*member;
      if (choice && *choice != (word == yes)) {
        throw Malformed(line, "{} contradicts an earlier line for {}", word, excerpt(unit));
      }
      choice = word == yes;
    };
    read_choice("better=higher", "better=lower", &GoUnit::higher_is_better);
    read_choice("assume=exact", "assume=nothing", &GoUnit::exact);
  }
}

void GoLogReader::read_other(const Line& line) {
  const std::string_view text = trimmed(line.text);
  const bool is_indented = line.text.starts_with(' ') || line.text.starts_with('\t');
  if ((!is_indented || text.starts_with("---")) && read_verdict(text, line.number)) return;
  if (!awaited_ && !log_.records.empty() && contains(text, "\t") && mentions_unit(text) &&
      parse_go_numbers(text).value_or(GoNumbers()).iterations > 0) {
    throw Malformed(line.number, "this result has no benchmark's name before it");
  }
  if (is_indented) {
    logged_ = excerpt(text, kLongestGoText);
    if (wants_message_) log_.records.back().failure += ": " + logged_;
  } else if (const std::size_t at = text.find(".Benchmark"); at != text.npos && !crash_.empty()) {
    const std::string_view function = text.substr(at + 1);
    add_failure(function.substr(0, function.find_first_of(".( ")), std::exchange(crash_, ""),
                line.number);
  }
  wants_message_ = false;
}

bool GoLogReader::mentions_unit(std::string_view text) const {
  for (std::string_view word = take_word(text); !word.empty(); word = take_word(text)) {
    if (word.ends_with("ns/op") || (contains(word, "/") && log_.known_units.contains(word)))
      return true;
  }
  return false;
}

void GoLogReader::stop_waiting(bool is_at_end) {
  if (!awaited_) return;
  const Awaited ended = *std::exchange(awaited_, std::nullopt);
  const std::string_view rest = trimmed(ended.rest);
  // Go omits a time of 0, so the iteration count alone may be a complete result.
  std::optional<GoNumbers> numbers = parse_go_numbers(rest);
  if (numbers && ended.is_ended && ended.rest.size() - ended.rest.rfind('\t') > kGoCountWidth) {
    return add_result(ended.name, std::move(*numbers), {ended.rest, ended.line});
  }
  if (is_at_end || rest.empty() || is_digit(rest.front())) {
    throw damaged_result(ended.line, ended.name, rest);
  }
}

void GoLogReader::add_result(std::string_view name, GoNumbers numbers, const Line& line) {
  // A benchmark that panics or skips itself is printed with 0 iterations and a value of NaN, or of
  // 0 in older versions of Go.
  if (numbers.iterations == 0 && std::ranges::any_of(numbers.values, [](const auto& each) {
        return std::isnan(each.value) || each.value == 0;
      })) {
    return add_failure(name, kUntimed, line.number);
  }
  if (numbers.iterations == 0) throw Malformed(line.number, "a result needs 1 iteration or more");
  if (!line.is_ended && !log_.known_units.contains(numbers.values.back().unit)) {
    const std::string_view unit = numbers.values.back().unit;
    const auto longer = log_.known_units.lower_bound(unit);
    if (longer != log_.known_units.end() && longer->starts_with(unit)) {
      throw Malformed(line.number, "the file is cut short in the unit \"{}\"", excerpt(unit));
    }
  }
  budget_.spend(numbers.values.size() + 1, line.number);
  for (GoNumbers::Value& each : numbers.values) {
    const auto known = log_.known_units.find(each.unit);
    each.unit =
        known != log_.known_units.end() ? *known : *log_.known_units.emplace(each.unit).first;
  }
  numbers.values.shrink_to_fit();
  log_.records.push_back(
      {line.number, *log_.names.emplace(name).first, nullptr, std::move(numbers)});
  wants_message_ = false;
  logged_.clear();
  printed_.clear();
  settle();
}

void GoLogReader::add_failure(std::string_view name, std::string_view failure, std::size_t line) {
  budget_.spend(1, line);
  log_.records.push_back(
      {.line = line, .name = *log_.names.emplace(name).first, .failure = std::string(failure)});
  wants_message_ = false;
  logged_.clear();
  // The first benchmark may fail in its trial run, before Go prints the header. Such a failure
  // waits for the header's settings.
  if (is_in_package_ || (settled_ > 0 && !settings_.contains("pkg"))) settle();
}

void GoLogReader::settle() {
  if (!shared_settings_) shared_settings_ = std::make_shared<GoSettings>(settings_);
  while (settled_ < log_.records.size()) log_.records[settled_++].settings = shared_settings_;
}

}  // namespace counters::exchange
