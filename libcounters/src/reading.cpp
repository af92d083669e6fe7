#include "counters/reading.hpp"

#include <algorithm>
#include <cassert>
#include <cmath>

#include "access.hpp"
#include "counters/error.hpp"
#include "event_spec.hpp"

namespace counters {
namespace {

Source weaker(Source a, Source b) {
  if (a == Source::kUnavailable || b == Source::kUnavailable) return Source::kUnavailable;
  if (a == Source::kEstimated || b == Source::kEstimated) return Source::kEstimated;
  if (a == Source::kScaled || b == Source::kScaled) return Source::kScaled;
  return std::max(a, b);
}

Value ratio(const Value& instructions, const Value& cycles) {
  constexpr double kMostInstructionsPerCycle = 20;
  constexpr std::uint64_t kFewestToJudge =
      1000;  // A few cycles may be lost to the overhead's subtraction.
  Value ipc{.name = std::string(detail::kIpc), .event = std::string(detail::kIpc)};
  if (!instructions.value || !cycles.value) {
    ipc.reason = instructions.value ? cycles.reason : instructions.reason;
  } else if (instructions.scope != cycles.scope) {
    ipc.reason = "cycles and instructions have different scopes; give both the same modifier";
  } else if (*cycles.value == 0) {
    ipc.reason = "no cycles were counted";
  } else if (*instructions.value > kMostInstructionsPerCycle * *cycles.value &&
             instructions.raw > kFewestToJudge) {
    ipc.reason = "no processor executes so many instructions in a cycle, so a counter is wrong";
  } else {
    ipc.value = *instructions.value / *cycles.value;
    ipc.source = weaker(instructions.source, cycles.source);
    ipc.scope = cycles.scope;
  }
  return ipc;
}

/// From the first pair that gives a value, else from the first pair.
std::optional<Value> derive_ipc(const std::vector<Value>& values) {
  std::optional<Value> first;
  for (const Value& cycles : values) {
    for (const Value& instructions : values) {
      if (cycles.event != "cycles" || instructions.event != "instructions") continue;
      Value ipc = ratio(instructions, cycles);
      if (ipc.value) return ipc;
      if (!first) first = std::move(ipc);
    }
  }
  return first;
}

Value sum(const Value& a, const Value& b) {
  if (!a.value) return a;
  if (!b.value) return b;
  Value total = a;
  total.raw += b.raw;
  total.enabled += b.enabled;
  total.running += b.running;
  if (total.note.empty()) total.note = b.note;
  if (a.scope == b.scope) {
    total.value = *a.value + *b.value;
    total.source = weaker(a.source, b.source);
  } else {
    total.value.reset();
    total.source = Source::kUnavailable;
    total.reason = "its parts were counted in different scopes; ask for " + a.event + ":u";
  }
  return total;
}

}  // namespace

Error::Error(ErrorCode code, const std::string& message) : runtime_error(message), code_(code) {}
Error::~Error() = default;

Reading::Reading(std::shared_ptr<const Impl> impl) noexcept : impl_(std::move(impl)) {}
Reading::Reading(const Reading&) noexcept = default;
Reading& Reading::operator=(const Reading&) noexcept = default;
Reading::~Reading() = default;

Reading detail::Access::make_reading(std::vector<Value> values, std::uint64_t spans,
                                     bool overhead_subtracted) {
  const std::size_t measured = values.size();
  if (std::optional<Value> ipc = derive_ipc(values)) values.push_back(std::move(*ipc));
  return Reading(std::make_shared<const Reading::Impl>(
      Reading::Impl{std::move(values), measured, spans, overhead_subtracted}));
}

std::size_t Reading::size() const noexcept { return impl_->values.size(); }
std::uint64_t Reading::spans() const noexcept { return impl_->spans; }

const Value& Reading::operator[](std::size_t index) const noexcept {
  assert(index < size());
  return impl_->values[index];
}

const Value* Reading::find(std::string_view name) const noexcept {
  for (const Value& value : impl_->values) {
    if (value.name == name) return &value;
  }
  if (const detail::GenericEvent* generic = detail::find_generic_event(name)) name = generic->name;
  for (const Value& value : impl_->values) {
    if (value.event == name) return &value;
  }
  return nullptr;
}

std::optional<double> Reading::value(std::string_view name) const noexcept {
  const Value* found = find(name);
  return found != nullptr ? found->value : std::nullopt;
}

Source Reading::source(std::string_view name) const noexcept {
  const Value* found = find(name);
  return found != nullptr ? found->source : Source::kUnavailable;
}

const char* Reading::reason(std::string_view name) const noexcept {
  const Value* found = find(name);
  return found != nullptr ? found->reason.c_str() : "it is not among the events that were opened";
}

Reading Reading::per(double items) const {
  if (!std::isfinite(items) || items <= 0) {
    throw Error(ErrorCode::kInvalidArgument, "the number of items must be positive and finite");
  }
  Impl divided = *impl_;
  divided.items = divided.items.value_or(1) * items;
  for (std::size_t index = 0; index < divided.measured; ++index) {
    if (std::optional<double>& value = divided.values[index].value) *value /= items;
  }
  return Reading(std::make_shared<const Impl>(std::move(divided)));
}

Reading Reading::operator+(const Reading& other) const {
  const Impl& a = *impl_;
  const Impl& b = *other.impl_;
  const auto same_name = [](const Value& x, const Value& y) { return x.name == y.name; };
  if (!std::equal(a.values.begin(), a.values.end(), b.values.begin(), b.values.end(), same_name) ||
      a.items || b.items || a.overhead_subtracted != b.overhead_subtracted) {
    throw Error(ErrorCode::kInvalidArgument,
                "only undivided readings of the same events and flags can be added");
  }
  std::vector<Value> values;
  for (std::size_t i = 0; i < a.measured; ++i) values.push_back(sum(a.values[i], b.values[i]));
  return detail::Access::make_reading(std::move(values), a.spans + b.spans, a.overhead_subtracted);
}

const char* to_string(Source source) noexcept {
  constexpr const char* kNames[] = {"UNAVAILABLE", "HARDWARE", "SCALED", "SOFTWARE", "ESTIMATED"};
  const auto index = static_cast<std::size_t>(source);
  return kNames[index < std::size(kNames) ? index : 0];
}

const char* to_string(Scope scope) noexcept {
  if (scope == Scope::kAll) return "ALL";
  return scope == Scope::kUser ? "USER" : "KERNEL";
}

}  // namespace counters
