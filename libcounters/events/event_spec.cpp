#include "libcounters/events/event_spec.hpp"

#include <linux/perf_event.h>

#include <algorithm>

#include "counters/error.hpp"
#include "libcounters/events/native_events.hpp"
#include "libcounters/events/text.hpp"

namespace counters::detail {
namespace {

constexpr std::size_t kMaxEvents = 256;
constexpr std::size_t kMaxNameLength = 256;

struct ListedEvent {
  std::string_view name, label;
  int bundle = 0;
};

[[noreturn]] void refuse_braces() {
  throw Error(ErrorCode::kUnknownEvent,
              "braces go around events, as in {a:u,b:u} or label{a,b}; they do not nest, and take "
              "no modifier");
}

/// Splits at commas, except those between the slashes of `pmu/a,b/`.
std::vector<ListedEvent> split_list(std::string_view list) {
  std::vector<ListedEvent> names;
  ListedEvent braces;  // Those that are open.
  bool in_terms = false, is_after_braces = false;
  for (std::size_t begin = 0, at = 0; at <= list.size(); ++at) {
    const char sign = at < list.size() ? list[at] : ',';
    if (sign == '/') in_terms = !in_terms;
    if (at < list.size() && (in_terms || (sign != ',' && sign != '{' && sign != '}'))) continue;
    const std::string_view name = trim(list.substr(begin, at - begin));
    begin = at + 1;
    if ((is_after_braces && !name.empty()) || sign == (braces.bundle == 0 ? '}' : '{'))
      refuse_braces();
    is_after_braces = sign == '}';
    if (sign == '{') braces = {"", name, static_cast<int>(names.size()) + 1};
    if (sign != '{' && !name.empty()) names.push_back({name, braces.label, braces.bundle});
    if (sign == '}') braces = {};
    if (name.size() > kMaxNameLength || names.size() > kMaxEvents) {
      throw Error(ErrorCode::kInvalidArgument,
                  "a group takes at most 256 events, with names of at most 256 bytes");
    }
  }
  if (braces.bundle != 0) refuse_braces();
  if (names.empty()) throw Error(ErrorCode::kInvalidArgument, "the list of events is empty");
  return names;
}

/// Modifiers add up: `:u:k`, as libpfm4 spells it, is `:uk`.
std::optional<Scope> combine(std::optional<Scope> a, std::optional<Scope> b) {
  if (a && b && a != b) return Scope::kAll;
  return a ? a : b;
}

/// Removes each trailing `:u`, `:k` or `:uk`; after `pmu/terms/` the colon is optional.
std::optional<Scope> take_scope(std::string_view& name) {
  const std::size_t mark = name.find_last_of(":/");
  if (mark == std::string_view::npos) return std::nullopt;
  const std::string_view letters = name.substr(mark + 1);
  if (letters != "u" && letters != "k" && letters != "uk" && letters != "ku") return std::nullopt;
  name = name.substr(0, name[mark] == '/' ? mark + 1 : mark);
  const Scope scope = letters == "u" ? Scope::kUser : Scope::kKernel;
  return combine(letters.size() == 2 ? Scope::kAll : scope, take_scope(name));
}

class Resolver {
 public:
  explicit Resolver(const std::vector<Pmu>& pmus) : pmus_(pmus) {
    for (const Pmu& pmu : pmus) {
      if (pmu.is_core) cores_.push_back(&pmu);
    }
  }

  EventSpec resolve(std::string_view spelled) const {
    std::string_view name = spelled;
    EventSpec spec{.name = std::string(spelled), .scope = take_scope(name)};
    spec.event = name;
    if (const GenericEvent* generic = find_generic_event(name)) {
      set_generic(*generic, spec);
    } else if (name.find('/') != std::string_view::npos) {
      set_terms(name, spec);
    } else if (!set_raw(name, spec) && !set_alias(name, spec) && !set_native(name, spec)) {
      refuse(name);
    }
    return spec;
  }

 private:
  bool is_hybrid() const { return cores_.size() > 1; }

  void set_generic(const GenericEvent& generic, EventSpec& spec) const {
    spec.event = generic.name;
    spec.fallback = generic.fallback;
    spec.in_kernel = generic.in_kernel;
    if (generic.fallback == Fallback::kCpuTime) spec.unit = "ns";
    const Encoding plain{generic.type, {generic.config}};
    if (generic.type == PERF_TYPE_SOFTWARE) {
      spec.counted = Counted::kBySoftware;
      spec.targets = {{plain}};
    } else if (!is_hybrid()) {
      spec.targets = {{plain, cores_.empty() ? nullptr : cores_.front()}};
    } else {
      for (const Pmu* pmu : cores_) {
        // Arm's driver accepts a PMU type in the upper half of config only since Linux 6.6, so
        // prefer its sysfs alias.
        const Encoding extended{generic.type, {generic.config | std::uint64_t{pmu->type} << 32}};
        const auto alias = pmu->find_alias(generic.arm_alias);
        spec.targets.push_back({alias ? encode_terms(*pmu, *alias).encoding : extended, pmu});
      }
    }
  }

  bool set_raw(std::string_view name, EventSpec& spec) const {
    const auto code = name.starts_with('r') ? parse_number(name.substr(1), 16) : std::nullopt;
    if (!code) return false;
    for (const Pmu* pmu : cores_) spec.targets.push_back({{pmu->type, {*code}}, pmu});
    if (cores_.empty()) spec.targets = {{{PERF_TYPE_RAW, {*code}}}};
    return true;
  }

  void add_pmu_event(const Pmu& pmu, std::string_view terms, EventSpec& spec) const {
    const GenericEvent* generic = pmu.is_core ? find_generic_event(terms) : nullptr;
    if (generic != nullptr && generic->type != PERF_TYPE_SOFTWARE) {  // As in cpu_core/cycles/.
      set_generic(*generic, spec);
      std::erase_if(spec.targets, [&](const Target& target) { return target.pmu != &pmu; });
      return;
    }
    const PmuEvent event = encode_terms(pmu, terms);
    spec.unit = event.unit;
    spec.scale = event.scale;
    set_encoding(event.encoding, &pmu, spec);
    if (event.label.empty()) return;
    if (event.label == kWallTime || event.label == kIpc ||
        find_generic_event(event.label) != nullptr) {
      throw Error(
          ErrorCode::kInvalidArgument,
          "name=" + event.label + " would pass for another value; choose a name of your own");
    }
    spec.name = event.label;
  }

  /// A software event gets its generic unit, fallback and scope rules however it was spelled.
  void set_encoding(const Encoding& encoding, const Pmu* pmu, EventSpec& spec) const {
    if (const GenericEvent* generic = find_generic_event(encoding.type, encoding.config[0])) {
      set_generic(*generic, spec);
    } else if (encoding.type == PERF_TYPE_SOFTWARE || encoding.type == PERF_TYPE_TRACEPOINT) {
      spec.counted = Counted::kBySoftware;
      spec.in_kernel = encoding.type == PERF_TYPE_TRACEPOINT;
      spec.targets = {{encoding}};
    } else {
      if (pmu != nullptr && !pmu->is_core) spec.counted = Counted::kByOtherPmu;
      spec.targets.push_back({encoding, pmu});
    }
  }

  void set_terms(std::string_view name, EventSpec& spec) const {
    if (std::count(name.begin(), name.end(), '/') != 2 || !name.ends_with('/')) {
      throw Error(
          ErrorCode::kUnknownEvent,
          "event '" + spec.name + "' is not of the form pmu/terms/, as in cpu/event=0xc0/u");
    }
    const std::string_view pmu_name = name.substr(0, name.find('/'));
    const std::string_view terms =
        name.substr(pmu_name.size() + 1, name.size() - pmu_name.size() - 2);
    std::string known;
    for (const Pmu& pmu : pmus_) {
      if (pmu.name == pmu_name) return add_pmu_event(pmu, terms, spec);
      known += (known.empty() ? "" : ", ") + pmu.name;
    }
    const std::string problem = "this machine has no PMU named '" + std::string(pmu_name) +
                                "' (it has: " + (known.empty() ? "none" : known) + ")";
    const bool is_core_elsewhere = pmu_name == "cpu" || pmu_name == "cpu_core" ||
                                   pmu_name == "cpu_atom" || pmu_name.starts_with("armv");
    if (!is_core_elsewhere) throw Error(ErrorCode::kUnknownEvent, problem);
    spec.reason = cores_.empty() ? std::string(kNoPmu) : problem;
  }

  bool set_alias(std::string_view name, EventSpec& spec) const {
    for (const Pmu* pmu : cores_) {
      if (const auto alias = pmu->find_alias(name)) add_pmu_event(*pmu, *alias, spec);
    }
    return !spec.targets.empty();
  }

  bool set_native(std::string_view name, EventSpec& spec) const {
    auto native = encode_native_event(name);
    if (!native) {
      if (!is_event_of_some_cpu(name)) return false;
      spec.reason = cores_.empty() ? std::string(kNoPmu) : explain_foreign_event();
      return true;
    }
    spec.scope = combine(spec.scope, native->scope);
    const Pmu* pmu = nullptr;
    if (native->encoding.type == PERF_TYPE_RAW && !cores_.empty()) {
      // libpfm4 knows only one kind of core, that of the first CPU, and does not set a PMU type. So
      // use the first CPU's PMU.
      pmu = *std::min_element(cores_.begin(), cores_.end(),
                              [](const Pmu* a, const Pmu* b) { return a->cpus < b->cpus; });
      native->encoding.type = pmu->type;
    } else {
      for (const Pmu& other : pmus_) {
        if (other.type == native->encoding.type) pmu = &other;
      }
    }
    set_encoding(native->encoding, pmu, spec);
    return true;
  }

  [[noreturn]] void refuse(std::string_view name) const {
    std::vector<std::string> choices;
    for (const GenericEvent& generic : generic_events()) choices.push_back(generic.name);
    for (const Pmu* pmu : cores_) {
      for (std::string& alias : pmu->aliases()) choices.push_back(std::move(alias));
    }
    for (NativeName& native : native_event_names()) choices.push_back(std::move(native.name));
    const std::string near = nearest(name, choices);
    std::string advice = "nearest: " + near;
    if (near.empty()) advice = "try cycles, instructions, page-faults, rNNNN or pmu/terms/";
    if (near.empty() && !cores_.empty() && !has_native_table()) advice = explain_foreign_event();
    if (name == kIpc) advice = "ipc comes with cycles,instructions";
    throw Error(ErrorCode::kUnknownEvent, "unknown event '" + std::string(name) + "'; " + advice);
  }

  const std::vector<Pmu>& pmus_;
  std::vector<const Pmu*> cores_;
};

}  // namespace

std::vector<EventSpec> resolve_events(std::string_view list, const std::vector<Pmu>& pmus) {
  const Resolver resolver(pmus);
  std::vector<EventSpec> specs;
  for (const auto& [name, label, bundle] : split_list(list)) {
    if (name == kWallTime) continue;
    EventSpec& spec = specs.emplace_back(resolver.resolve(name));
    spec.bundle = bundle;
    if (!label.empty()) spec.name = std::string(label) + "." + spec.name;
  }
  return specs;
}

}  // namespace counters::detail
