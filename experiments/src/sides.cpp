#include "experiments/sides.hpp"

#include <algorithm>
#include <boost/algorithm/string/predicate.hpp>
#include <filesystem>
#include <map>
#include <set>

#include "exchange/result_files.hpp"
#include "proto/failure.hpp"
#include "proto/quantities.hpp"
#include "proto/runs.hpp"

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
  throw Failure(v1::Error::INVALID, "run {0} has not ended; see counterctl wait {0}",
                short_id(run.id()));
}

/// A whole label beats a few digits of an id, or the label `a` would name any run that starts so.
v1::RunSet by_id_or_label(const std::string& name, const Ask& ask,
                          const std::function<v1::RunSet(const std::string&)>& labelled) {
  const bool is_marked = name.starts_with(kLabelMark);
  const std::string text = printable(is_marked ? name.substr(kLabelMark.size()) : name);
  v1::RunSet found;
  const auto try_id = [&] {
    try {
      if (!is_marked) *found.add_runs() = fetch_run(text, ask);
    } catch (const Failure& failure) {
      found.Clear();
      if (failure.code() != v1::Error::NOT_FOUND || text == "last") throw;
    }
  };
  if (text.empty()) throw Failure(v1::Error::INVALID, "the name of a result is empty");
  if (text == "last" || text.size() >= 12) try_id();
  if (found.runs().empty()) found = labelled(text);
  if (found.runs().empty()) try_id();
  return found;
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

v1::RunSet all_listed(const v1::ListRequest& filter, const Ask& ask) {
  v1::Request request;
  *request.mutable_list() = filter;
  request.mutable_list()->set_limit(1000);
  v1::RunSet found;
  std::size_t bytes = 0;
  do {
    const v1::RunList page = ask(request).runs();
    for (const v1::RunSummary& listed : page.runs()) {
      if (!is_finished(listed.state())) continue;
      bytes += (*found.add_runs() = fetch_run(listed.id(), ask)).ByteSizeLong();
      if (bytes <= exchange::kLargestFileBytes) continue;
      throw Failure(v1::Error::INVALID,
                    "these runs are past the limit of {} for one file; take "
                    "fewer with --since and --until",
                    format_size(exchange::kLargestFileBytes));
    }
    request.mutable_list()->set_page(page.next_page());
  } while (!request.list().page().empty());
  std::reverse(found.mutable_runs()->pointer_begin(), found.mutable_runs()->pointer_end());
  return found;
}

void mark_higher_as_better(const std::vector<std::string>& metrics, v1::Run& run) {
  for (v1::Case& each : *run.mutable_cases()) {
    for (auto& [name, metric] : *each.mutable_metrics()) {
      if (std::ranges::count(metrics, name) > 0) metric.set_higher_is_better(true);
    }
  }
}

void split_by(const std::string& parameter, const analysis::Side& whole, bool names_source,
              std::vector<analysis::Side>& sides) {
  std::vector<std::string> values;
  for (const v1::Run& run : whole.runs.runs()) {
    for (const v1::Case& each : run.cases()) {
      const std::string value = parameter_of(each, parameter);
      if (std::ranges::count(values, value) == 0) values.push_back(value);
    }
  }
  if (values == std::vector<std::string>(1)) {
    throw Failure(v1::Error::INVALID, "no benchmark in {} has a '{}'", whole.name, parameter);
  }
  for (const std::string& value : values) {
    analysis::Side& side = sides.emplace_back(whole);
    side.name = fmt::format("{}{}={}", names_source ? whole.name + " " : "", parameter, value);
    for (v1::Run& run : *side.runs.mutable_runs()) {
      keep_cases(run, [&](const v1::Case& each) { return parameter_of(each, parameter) == value; });
    }
  }
}

}  // namespace

v1::RunSet find_results(const std::string& name, const Ask& ask) {
  std::error_code error;
  const auto file = std::filesystem::status(name, error);
  const bool is_file = name == "-" || (exists(file) && !is_directory(file));
  const auto labelled = [&](const std::string& label) { return newest_labelled(label, ask); };
  if (!is_file) {
    v1::RunSet found = by_id_or_label(name, ask, labelled);
    if (!found.runs().empty()) return found;
    throw Failure(v1::Error::NOT_FOUND, "'{}' is no file, and no id or label of a finished run",
                  name);
  }
  try {
    v1::RunSet found;
    for (v1::Run& run : exchange::read_results(name)) *found.add_runs() = std::move(run);
    return found;
  } catch (const Failure& failure) {
    if (labelled(printable(name)).runs().empty()) throw;
    throw Failure(failure.code(), "{}; for the label of that name, write {}{}", failure.what(),
                  kLabelMark, name);
  }
}

v1::RunSet find_stored(const std::optional<std::string>& name, v1::ListRequest filter,
                       const Ask& ask) {
  if (!name) return all_listed(filter, ask);
  v1::RunSet found = by_id_or_label(*name, ask, [&](const std::string& label) {
    filter.set_label(label);
    return all_listed(filter, ask);
  });
  if (!found.runs().empty()) return found;
  throw Failure(v1::Error::NOT_FOUND, "'{}' is no id or label of a finished run", *name);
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

void refuse_mixed_configurations(const std::string& name, const v1::RunSet& runs) {
  std::map<std::string, const v1::Case*> seen;
  for (const v1::Run& run : runs.runs()) {
    if (!run.version().empty() || !run.spec().has_imported())
      return;  // It was stored, and of stored runs the newest counts.
    for (const v1::Case& each : run.cases()) {
      const v1::Case& first = *seen.emplace(each.key(), &each).first->second;
      for (const auto& [key, value] : each.parameters()) {
        if (parameter_of(first, key) == value) continue;
        throw Failure(v1::Error::INVALID,
                      "{} has {} under both '{}: {}' and '{}'; split the file, or compare its "
                      "parts with diff --by {}",
                      name, each.name(), key, parameter_of(first, key), value, key);
      }
    }
  }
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
      split_by(options.by, side, options.names.size() > 1, sides);
    }
  }
  if (!has_case && !options.cases.empty()) {
    throw Failure(v1::Error::INVALID, "no benchmark has '{}' in its name", options.cases.front());
  }
  if (sides.size() < 2) {
    throw Failure(v1::Error::INVALID, "give two or more results; the first is the baseline");
  }
  for (analysis::Side& side : sides) {
    refuse_mixed_configurations(side.name, side.runs);
    side.superseded = keep_newest_cases(side.runs);
  }
  return sides;
}

analysis::HistoryOf stored_history(Ask ask) {
  return [ask = std::move(ask),
          known = std::map<std::string, v1::CaseSummaries>()](const std::string& key) mutable {
    const auto [entry, is_new] = known.try_emplace(key);
    v1::Request request;
    request.mutable_history()->set_name(key);
    request.mutable_history()->set_only_key(true);
    request.mutable_history()->set_limit(1000);
    try {
      if (is_new) entry->second = ask(request).history();
    } catch (const Failure& failure) {
      if (failure.code() != v1::Error::STORE) throw;
    }
    return entry->second;
  };
}

}  // namespace counters::experiments
