#include "experiments/sides.hpp"

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <filesystem>
#include <map>
#include <set>

#include "base/failure.hpp"
#include "base/quantities.hpp"
#include "exchange/result_files.hpp"
#include "proto/runs.hpp"
#include "proto/times.hpp"

namespace counters::experiments {
namespace {

constexpr std::string_view kLabelMark = "label:";

void keep_cases(v1::Run& run, const std::function<bool(const v1::Case&)>& keeps) {
  auto& cases = *run.mutable_cases();
  cases.erase(std::stable_partition(cases.begin(), cases.end(), keeps), cases.end());
}

v1::Run fetch_run(const std::string& name, const Ask& ask) {
  v1::Request request;
  request.mutable_get()->set_name(name);
  v1::Run run = std::move(*ask(request).mutable_run());
  if (is_finished(run.state())) return run;
  throw Failure(Failure::kInvalid, "run {0} has not ended; see counterctl wait {0}",
                short_id(run.id()));
}

/// Looks `name` up as a run's id and as a label, and returns whether either matched. If there is no
/// match, `by_id` throws NOT_FOUND and `by_label` returns false. A short name is tried as a label
/// first; otherwise the label `a` would select any run whose id starts with that digit.
bool by_id_or_label(const std::string& name, const std::function<void(const std::string&)>& by_id,
                    const std::function<bool(const std::string&)>& by_label) {
  const bool is_marked = name.starts_with(kLabelMark);
  const std::string text = printable(is_marked ? name.substr(kLabelMark.size()) : name);
  const auto try_id = [&] {
    try {
      if (!is_marked) by_id(text);
      return !is_marked;
    } catch (const Failure& failure) {
      if (failure.code() != Failure::kNotFound || text == "last") throw;
      return false;
    }
  };
  if (text.empty()) throw Failure(Failure::kInvalid, "the name of a result is empty");
  if (text == "last" || text.size() >= 12) return try_id() || by_label(text);
  return by_label(text) || try_id();
}

v1::RunSet newest_labelled(const std::string& label, const Ask& ask) {
  v1::Request request;
  request.set_labelled(label);
  const v1::Selection selection = ask(request).selection();
  v1::RunSet found;
  for (const v1::Selection::Entry& entry : selection.entries()) {
    const std::set<std::string> keys(entry.keys().begin(), entry.keys().end());
    keep_cases(*found.add_runs() = fetch_run(entry.run(), ask),
               [&](const v1::Case& each) { return keys.contains(each.key()); });
  }
  return found;
}

bool has_stored_runs(const Ask& ask) {
  v1::Request request;
  request.mutable_list()->set_limit(1);
  return !ask(request).runs().runs().empty();
}

/// Oldest first.
std::vector<std::string> finished_ids(const v1::ListRequest& filter, const Ask& ask) {
  v1::Request request;
  *request.mutable_list() = filter;
  request.mutable_list()->set_limit(1000);
  std::vector<std::string> ids;
  do {
    const v1::Response response = ask(request);
    for (const v1::RunSummary& listed : response.runs().runs()) {
      if (is_finished(listed.state())) ids.push_back(listed.id());
    }
    request.mutable_list()->set_page(response.runs().next_page());
  } while (!request.list().page().empty());
  std::ranges::reverse(ids);
  return ids;
}

class StoredRuns {
 public:
  StoredRuns(const Ask& ask, const StoredRunVisitor& visitor) : ask_(ask), visitor_(visitor) {}

  /// Throws NOT_FOUND.
  void visit_one(const std::string& name) {
    if (seen_.contains(name)) return;
    try {
      v1::Run run = fetch_run(name, ask_);
      if (run.id().empty()) throw Failure(Failure::kStore, "its record is empty");
      if (!seen_.insert(run.id()).second) return;
      count_bytes(run);
      visitor_.visit(std::move(run));
    } catch (const Failure& failure) {
      // A stored record that does not parse makes the service's whole response unparsable, which is
      // reported as INTERNAL.
      if (failure.code() != Failure::kStore && failure.code() != Failure::kInternal) throw;
      has_stored_runs(ask_);  // Throws if the whole store is at fault, and not this run.
      seen_.insert(name);
      visitor_.skip(name, failure.what());
    }
  }

  /// Returns false if no finished run passes `filter`.
  bool visit_listed(const v1::ListRequest& filter) {
    const std::vector<std::string> ids = finished_ids(filter, ask_);
    for (const std::string& id : ids) {
      try {
        visit_one(id);
      } catch (const Failure& failure) {
        // NOT_FOUND means that the run was deleted after it was listed.
        if (failure.code() != Failure::kNotFound) throw;
      }
    }
    return !ids.empty();
  }

 private:
  void count_bytes(const v1::Run& run) {
    bytes_ += run.ByteSizeLong();
    if (bytes_ <= exchange::kLargestFileBytes) return;
    throw Failure(Failure::kInvalid,
                  "these runs are past the limit of {} for one file; take fewer with --since and "
                  "--until",
                  format_size(exchange::kLargestFileBytes));
  }

  const Ask& ask_;
  const StoredRunVisitor& visitor_;
  std::set<std::string> seen_;
  std::size_t bytes_ = 0;
};

void mark_higher_as_better(const std::vector<std::string>& metrics, v1::Run& run) {
  for (v1::Case& each : *run.mutable_cases()) {
    for (auto& [name, metric] : *each.mutable_metrics()) {
      if (std::ranges::count(metrics, name) > 0) metric.set_higher_is_better(true);
    }
  }
}

/// Appends to `sides` one side for each value of `parameter`, in order of first appearance. Each
/// side gets the runs of `whole` that have cases with that value, reduced to those cases.
void split_by(const std::string& parameter, analysis::Side whole, bool names_source,
              std::vector<analysis::Side>& sides) {
  std::map<std::string, std::size_t> side_of_value;
  for (v1::Run& run : *whole.runs.mutable_runs()) {
    google::protobuf::RepeatedPtrField<v1::Case> cases;
    cases.Swap(run.mutable_cases());
    std::map<std::size_t, v1::Run*> part_in_side;
    for (v1::Case& each : cases) {
      const std::string value = parameter_of(each, parameter);
      const auto [side, is_new] = side_of_value.emplace(value, sides.size());
      if (is_new) {
        sides.push_back(
            {fmt::format("{}{}={}", names_source ? whole.name + " " : "", parameter, value)});
      }
      v1::Run*& part = part_in_side[side->second];
      if (part == nullptr) *(part = sides[side->second].runs.add_runs()) = run;
      *part->add_cases() = std::move(each);
    }
  }
  if (side_of_value.size() == 1 && side_of_value.contains("")) {
    throw Failure(Failure::kInvalid, "no benchmark in {} has a '{}'", whole.name, parameter);
  }
}

}  // namespace

v1::RunSet find_results(const std::string& name, const Ask& ask) {
  std::error_code error;
  const auto file = std::filesystem::status(name, error);
  const bool is_file = name == "-" || (exists(file) && !is_directory(file));
  v1::RunSet found;
  if (!is_file) {
    const auto by_id = [&](const std::string& id) {
      v1::Run run = fetch_run(id, ask);
      *found.add_runs() = std::move(run);
    };
    const auto by_label = [&](const std::string& label) {
      found = newest_labelled(label, ask);
      return !found.runs().empty();
    };
    if (by_id_or_label(name, by_id, by_label)) return found;
    // A folder is tried last, since a label such as `main` or `release` is often a folder's name
    // too.
    if (!is_directory(file)) {
      throw Failure(Failure::kNotFound,
                    "'{}' names no file, and is not the id or label of a finished run", name);
    }
  }
  try {
    exchange::read_results(name, [&](v1::Run run) { *found.add_runs() = std::move(run); });
    return found;
  } catch (const Failure& failure) {
    if (newest_labelled(printable(name), ask).runs().empty()) throw;
    throw Failure(failure.code(), "{}; for the label of that name, write {}{}", failure.what(),
                  kLabelMark, name);
  }
}

void visit_stored(const std::vector<std::string>& names, const v1::ListRequest& filter,
                  const Ask& ask, const StoredRunVisitor& visitor) {
  StoredRuns runs(ask, visitor);
  if (names.empty()) runs.visit_listed(filter);
  const auto by_id = [&](const std::string& id) { runs.visit_one(id); };
  const auto by_label = [&](const std::string& label) {
    v1::ListRequest labelled = filter;
    labelled.set_label(label);
    return runs.visit_listed(labelled);
  };
  for (const std::string& name : names) {
    if (by_id_or_label(name, by_id, by_label)) continue;
    throw Failure(Failure::kNotFound, "'{}' is not the id or label of a finished run", name);
  }
}

std::size_t keep_newest_cases(v1::RunSet& side) {
  auto& runs = *side.mutable_runs();
  std::stable_sort(runs.pointer_begin(), runs.pointer_end(), [](const auto* a, const auto* b) {
    return to_microseconds(a->submitted()) < to_microseconds(b->submitted());
  });
  std::set<std::string> keys;
  std::map<std::string, int> names;
  std::size_t all = 0;
  for (auto run = runs.rbegin(); run != runs.rend(); ++run) {
    all += run->cases_size();
    keep_cases(*run, [&](const v1::Case& each) { return keys.insert(each.key()).second; });
    for (const v1::Case& each : run->cases()) ++names[each.name()];
  }
  for (v1::Run& run : runs) {
    for (v1::Case& each : *run.mutable_cases()) {
      if (names[each.name()] > 1) each.set_name(each.key());
    }
  }
  return all - keys.size();
}

void ConfigurationCheck::add(const v1::Run& run) {
  // Runs that come from a store are not checked: the newest is used, whatever its configuration.
  was_stored_ = was_stored_ || !run.version().empty() || !run.spec().has_imported();
  if (was_stored_) return;
  for (const v1::Case& each : run.cases()) {
    const auto& parameters = each.parameters();
    auto& first =
        parameters_.try_emplace(each.key(), parameters.begin(), parameters.end()).first->second;
    for (const auto& [key, value] : parameters) {
      if (first[key] == value) continue;
      throw Failure(Failure::kInvalid,
                    "{} has {} under both '{}: {}' and '{}'; split the file, or compare its "
                    "parts with diff --by {}",
                    file_, each.name(), key, first[key], value, key);
    }
  }
}

void refuse_mixed_configurations(const std::string& name, const v1::RunSet& runs) {
  if (runs.runs_size() < 2) return;
  ConfigurationCheck check(name);
  for (const v1::Run& run : runs.runs()) check.add(run);
}

std::vector<analysis::Side> load_sides(const SideOptions& options, const Ask& ask) {
  std::vector<analysis::Side> sides;
  bool has_case = false;
  for (const std::string& name : options.names) {
    analysis::Side side{printable(name), find_results(name, ask)};
    for (v1::Run& run : *side.runs.mutable_runs()) {
      keep_cases(run, [&](const v1::Case& each) {
        return options.cases.empty() || std::ranges::any_of(options.cases, [&](const auto& part) {
                 return boost::icontains(each.name(), part);
               });
      });
      has_case = has_case || !run.cases().empty();
      mark_higher_as_better(options.higher, run);
    }
    if (options.by.empty()) {
      sides.push_back(std::move(side));
    } else {
      split_by(options.by, std::move(side), options.names.size() > 1, sides);
    }
  }
  if (!has_case && !options.cases.empty()) {
    throw Failure(Failure::kInvalid, "no benchmark has '{}' in its name", options.cases.front());
  }
  if (sides.size() < 2) {
    throw Failure(Failure::kInvalid, "give two or more results; the first is the baseline");
  }
  for (analysis::Side& side : sides) {
    refuse_mixed_configurations(side.name, side.runs);
    side.superseded = keep_newest_cases(side.runs);
  }
  return sides;
}

analysis::HistoryOf stored_history(Ask ask) {
  return [ask = std::move(ask), has_runs = std::optional<bool>()](const std::string& key) mutable {
    v1::Request request;
    request.mutable_history()->set_name(key);
    request.mutable_history()->set_only_key(true);
    request.mutable_history()->set_limit(1000);
    try {
      // Ask once whether the store has any runs. Files are often compared with an empty store, and
      // a request for each key would then take most of the time.
      if (!has_runs) has_runs = has_stored_runs(ask);
      if (*has_runs) return v1::CaseSummaries(std::move(*ask(request).mutable_history()));
    } catch (const Failure& failure) {
      if (failure.code() != Failure::kStore) throw;
    }
    return v1::CaseSummaries();
  };
}

}  // namespace counters::experiments
