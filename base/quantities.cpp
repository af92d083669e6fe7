#include "base/quantities.hpp"

#include <algorithm>
#include <regex>
#include <set>

#include "base/failure.hpp"

namespace counters {
namespace {

struct Unit {
  std::string_view name;
  std::uint64_t factor;
};

constexpr Unit kSizeUnits[] = {
    {"T", 1ULL << 40}, {"G", 1ULL << 30}, {"M", 1ULL << 20}, {"K", 1ULL << 10}, {"", 1}};
constexpr std::uint64_t kSecond = 1'000'000'000;
constexpr Unit kDurationUnits[] = {{"d", 86400 * kSecond},
                                   {"h", 3600 * kSecond},
                                   {"m", 60 * kSecond},
                                   {"s", kSecond},
                                   {"ms", 1'000'000},
                                   {"us", 1000},
                                   {"ns", 1}};

/// A decimal number times a unit, as an exact fraction.
struct Product {
  __uint128_t numerator = 0, denominator = 1;
};

Product multiply(const std::string& whole, const std::string& fraction, std::uint64_t factor) {
  Product product;
  for (const char digit : whole + fraction)
    product.numerator = product.numerator * 10 + digit - '0';
  for (std::size_t i = 0; i < fraction.size(); ++i) product.denominator *= 10;
  const __uint128_t saturated = ~__uint128_t{0} / factor;
  product.numerator = std::min(product.numerator, saturated) * factor;
  return product;
}

template <std::size_t N>
std::string format_exactly(std::uint64_t amount, const Unit (&units)[N]) {
  const Unit& unit = *std::find_if(units, units + N - 1, [&](const Unit& candidate) {
    return amount != 0 && amount % candidate.factor == 0;
  });
  return fmt::format("{}{}", amount / unit.factor, unit.name);
}

template <std::size_t N>
std::uint64_t factor_of(std::string_view name, const Unit (&units)[N]) {
  return std::find_if(units, units + N, [&](const Unit& unit) { return unit.name == name; })
      ->factor;
}

/// std::regex_match, but false for long text, on which its recursion could overflow the stack.
bool matches(const std::string& text, std::smatch& parts, const std::regex& form) {
  return text.size() <= 64 && std::regex_match(text, parts, form);
}

}  // namespace

std::uint64_t parse_size(std::string_view text) {
  static const std::regex form(R"( *(\d{1,24})(?:\.(\d{1,12}))? *(?:([KMGT])(?:iB)?|B)? *)",
                               std::regex::icase);
  const std::string subject(text);
  std::smatch parts;
  if (!matches(subject, parts, form)) {
    throw Failure(
        Failure::kInvalid,
        "'{}' is not a size; give bytes, or K, M, G or T as powers of 1024: 1000, 16K, 1G", text);
  }
  std::string unit = parts[3];
  if (!unit.empty()) unit[0] = static_cast<char>(std::toupper(unit[0]));
  const Product bytes = multiply(parts[1], parts[2], factor_of(unit, kSizeUnits));
  if (bytes.numerator / bytes.denominator > UINT64_MAX) {
    throw Failure(Failure::kInvalid, "size '{}' does not fit in 64 bits", text);
  }
  if (bytes.numerator % bytes.denominator != 0) {
    throw Failure(Failure::kInvalid, "size '{}' is not a whole number of bytes", text);
  }
  return static_cast<std::uint64_t>(bytes.numerator / bytes.denominator);
}

std::string format_size(std::uint64_t bytes) {
  const std::string plain = std::to_string(bytes);
  const std::string with_unit = format_exactly(bytes, kSizeUnits);
  // Prefer the rounder spelling, as the one that the user typed: 10000000000, not 9765625K.
  return plain.find_last_not_of('0') < with_unit.find_last_not_of("0KMGT") ? plain : with_unit;
}

std::string approximate_size(double bytes) {
  for (const Unit& unit : kSizeUnits) {
    const double amount = bytes / static_cast<double>(unit.factor);
    if (amount >= 1 && unit.factor > 1) return fmt::format("{:.1f}{}", amount, unit.name);
  }
  return fmt::format("{:.0f} bytes", bytes);
}

Nanoseconds parse_duration(std::string_view text) {
  static const std::regex form(R"( *(\d{1,24})(?:\.(\d{1,12}))? *(ns|us|ms|s|m|h|d) *)");
  const std::string subject(text);
  std::smatch parts;
  if (!matches(subject, parts, form)) {
    throw Failure(Failure::kInvalid,
                  "'{}' is not a duration; give a number and ns, us, ms, s, m, h or d: 500ms, 2m",
                  text);
  }
  const Product time = multiply(parts[1], parts[2], factor_of(parts.str(3), kDurationUnits));
  if (time.numerator / time.denominator > kCenturySeconds * kSecond) {
    throw Failure(Failure::kInvalid, "duration '{}' is longer than a century", text);
  }
  return Nanoseconds(static_cast<std::int64_t>(time.numerator / time.denominator));
}

std::string format_duration(Nanoseconds duration) {
  return format_exactly(duration.count(), kDurationUnits);
}

double parse_percent(std::string_view text) {
  static const std::regex form(R"( *\+?(\d{1,6}(?:\.\d{1,12})?|\.\d{1,12}) *% *)");
  const std::string subject(text);
  std::smatch parts;
  if (!matches(subject, parts, form)) {
    throw Failure(Failure::kInvalid, "'{}' is not a percentage with its sign, such as 2% or 0.5%",
                  text);
  }
  return std::stod(parts[1]) / 100;
}

std::vector<int> parse_cpu_list(std::string_view text) {
  constexpr int kMaxCpus = 8192;
  static const std::regex form(R"(\s*(\d{1,4})(?:-(\d{1,4}))?\s*)");
  std::set<int> cpus;
  for (std::size_t begin = 0; begin <= text.size();) {
    const std::size_t end = std::min(text.find(',', begin), text.size());
    const std::string range(text.substr(begin, end - begin));
    std::smatch parts;
    const bool is_range = matches(range, parts, form);
    const int first = is_range ? std::stoi(parts[1]) : 0;
    const int last = is_range && parts[2].matched ? std::stoi(parts[2]) : first;
    if (!is_range || last < first || last >= kMaxCpus) {
      throw Failure(Failure::kInvalid, "'{}' is not a list of CPUs such as 3 or 0,2-5", text);
    }
    for (int cpu = first; cpu <= last; ++cpu) cpus.insert(cpu);
    begin = end + 1;
  }
  return {cpus.begin(), cpus.end()};
}

std::string format_cpu_list(const std::vector<int>& cpus) {
  std::string text;
  for (std::size_t first = 0, last = 0; first < cpus.size(); first = ++last) {
    while (last + 1 < cpus.size() && cpus[last + 1] - 1 == cpus[last]) ++last;
    text += fmt::format("{}{}", first > 0 ? "," : "", cpus[first]);
    if (last > first) text += fmt::format("-{}", cpus[last]);
  }
  return text;
}

}  // namespace counters
