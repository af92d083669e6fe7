#include "counters/reading.hpp"

#include <algorithm>
#include <cassert>
#include <cmath>

#include "counters/error.hpp"
#include "libcounters/counting/access.hpp"
#include "libcounters/counting/same_name.hpp"
#include "libcounters/events/event_spec.hpp"

namespace counters {
namespace {

Source weaker(Source a, Source b) {
  if (a == b) return a;
  if (a == Source::kUnavailable || b == Source::kUnavailable) return Source::kUnavailable;
  if (a == Source::kEstimated || b == Source::kEstimated) return Source::kEstimated;
  if (a == Source::kScaled || b == Source::kScaled) return Source::kScaled;
  return std::max(a, b);
}

/// Why IPC cannot be computed from these two values, or null if it can.
const char* ipc_obstacle(const Value& instructions, const Value& cycles) {
  constexpr double kMostInstructionsPerCycle = 20;
  // Small counts are not checked for an impossible IPC, as subtracting the overhead may have
  // removed a few cycles too many.
  constexpr std::uint64_t kFewestToJudge = 1000;
  if (!instructions.value) return instructions.reason.c_str();
  if (!cycles.value) return cycles.reason.c_str();
  if (instructions.scope != cycles.scope) {
    return "cycles and instructions have different scopes; give both the same modifier";
  }
  if (*cycles.value == 0) return "no cycles were counted";
  if (*instructions.value > kMostInstructionsPerCycle * *cycles.value &&
      instructions.raw > kFewestToJudge) {
    return "no processor executes so many instructions in a cycle, so a counter is wrong";
  }
  return nullptr;
}

[[gnu::noinline]] const Value* find_event(const std::vector<Value>& values, std::string_view name) {
  if (const detail::GenericEvent* generic = detail::find_generic_event(name)) name = generic->name;
  const auto found = std::ranges::find(values, name, &Value::event);
  return found != values.end() ? &*found : nullptr;
}

Value sum(const Value& a, const Value& b) {
  if (!a.value && b.value) return sum(b, a);
  if (!a.value) return a.is_doubtful_zero ? b : a;
  // The event counted in `a`, so it is not dead, and a doubtful 0 in `b` is a true 0.
  if (!b.value && !b.is_doubtful_zero) return b;
  Value total = a;
  total.raw += b.raw;
  total.enabled += b.enabled;
  total.running += b.running;
  if (total.note.empty()) total.note = b.note;
  if (a.scope == b.scope) {
    total.value = *a.value + b.value.value_or(0);
    if (b.value) total.source = weaker(a.source, b.source);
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

void Reading::Impl::derive_ipc() {
  if (ipc_inputs.empty()) return;
  Value& ipc = values.back();
  for (const IpcInputs& inputs : ipc_inputs) {
    const Value& instructions = values[inputs.instructions];
    const Value& cycles = values[inputs.cycles];
    if (ipc_obstacle(instructions, cycles) != nullptr) continue;
    ipc.value = *instructions.value / *cycles.value;
    ipc.source = weaker(instructions.source, cycles.source);
    ipc.scope = cycles.scope;
    return ipc.reason.clear();
  }
  ipc.value.reset();
  ipc.source = Source::kUnavailable;
  ipc.scope = Scope::kAll;
  const IpcInputs& first = ipc_inputs.front();
  ipc.reason = ipc_obstacle(values[first.instructions], values[first.cycles]);
}

Reading detail::Access::make_reading(std::vector<Value> values, std::uint64_t spans,
                                     bool overhead_subtracted) {
  Reading::Impl made{
      .measured = values.size(), .spans = spans, .overhead_subtracted = overhead_subtracted};
  for (std::size_t cycles = 0; cycles < values.size(); ++cycles) {
    if (values[cycles].event != "cycles") continue;
    for (std::size_t other = 0; other < values.size(); ++other) {
      if (values[other].event == "instructions") made.ipc_inputs.push_back({other, cycles});
    }
  }
  if (!made.ipc_inputs.empty())
    values.push_back({.name = std::string(kIpc), .event = std::string(kIpc)});
  made.values = std::move(values);
  made.derive_ipc();
  return Reading(std::make_shared<Reading::Impl>(std::move(made)));
}

std::size_t Reading::size() const noexcept { return impl_->values.size(); }
std::uint64_t Reading::spans() const noexcept { return impl_->spans; }

const Value& Reading::operator[](std::size_t index) const noexcept {
  assert(index < size());
  return impl_->values[index];
}

const Value* Reading::find(std::string_view name) const noexcept {
  for (const Value& value : impl_->values) {
    if (detail::is_same_name(value.name, name)) return &value;
  }
  return find_event(impl_->values, name);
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
  constexpr const char* kNames[] = {"UNAVAILABLE", "HARDWARE",  "SCALED",
                                    "SOFTWARE",    "ESTIMATED", "SIMULATED"};
  const auto index = static_cast<std::size_t>(source);
  return kNames[index < std::size(kNames) ? index : 0];
}

const char* to_string(Scope scope) noexcept {
  if (scope == Scope::kAll) return "ALL";
  return scope == Scope::kUser ? "USER" : "KERNEL";
}

}  // namespace counters
