#include "profile/costs/rows.hpp"

#include <algorithm>

namespace counters::profile {
namespace {

bool has_wanted_name(const Name& name, const Options& options) {
  return name.full.find(options.function) != std::string::npos ||
         name.family.find(options.function) != std::string::npos;
}

}  // namespace

std::vector<FunctionCost> find_function_costs(const Recording& recording,
                                              const RecordedSide& side) {
  std::vector<FunctionCost> function_costs;
  std::unordered_map<const Function*, std::size_t> indices;
  const auto function_cost_at = [&](const Location& location) -> FunctionCost& {
    const Function* function = &location.module->function_at(location.address);
    const auto [known, is_new] = indices.try_emplace(function, function_costs.size());
    return is_new ? function_costs.emplace_back(FunctionCost{location.module, function})
                  : function_costs[known->second];
  };
  const auto add_cost = [&](const Location& location, const CostSamples& samples) {
    FunctionCost& function_cost = function_cost_at(location);
    const double cost = samples.sum() / static_cast<double>(recording.rounds());
    function_cost.cost_samples.add(samples);
    function_cost.by_address[location.address] += cost;
    function_cost.cost += cost;
  };
  const StackTable& stacks = recording.stacks;
  std::vector<bool> is_seen(stacks.size());
  for (const RecordedThread& thread : side.threads) {
    for (const auto& [leaf, samples] : thread.costs) {
      add_cost(stacks.locations()[stacks.innermost(leaf)], samples);
      for (StackId at = stacks.caller(leaf); at != kEmptyStack && !is_seen[at];
           at = stacks.caller(at)) {
        is_seen[at] = true;
        function_cost_at(stacks.locations()[stacks.innermost(at)]);
      }
    }
  }
  if (!side.not_sampled.is_empty())
    add_cost({&recording.reader->modules.named(kNotSampled)}, side.not_sampled);
  std::ranges::stable_sort(function_costs, std::greater(), &FunctionCost::cost);
  return function_costs;
}

RowTable::RowTable(const std::vector<std::vector<FunctionCost>>& sides, const Options& options)
    : options_(options), modules_(sides.size()) {
  std::map<std::string, std::set<std::size_t>> users;
  for (std::size_t side = 0; side < sides.size(); ++side) {
    for (const FunctionCost& function_cost : sides[side]) {
      modules_[side].insert(function_cost.module);
      users[function_cost.module->name()].insert(side);
      families_.insert(function_cost.function->names.front().family);
    }
  }
  for (const auto& [name, used_by] : users) {
    if (used_by.size() == sides.size()) shared_modules_.insert(name);
  }
  for (const std::set<const Module*>& modules : modules_) {
    for (const Module* module : modules) find_namesakes(*module);
  }
  for (std::size_t side = 0; side < sides.size(); ++side) {
    for (const FunctionCost& function_cost : sides[side]) add_cost(side, function_cost);
  }
}

void RowTable::find_namesakes(const Module& module) {
  std::set<std::string_view> hashed;
  for (const Function& function : module.functions()) {
    if (function.has_namesake) namesakes_.emplace(function.names.front().full, place_of(module));
    for (const Name& name : function.names) {
      if (!name.hash.empty() && !hashed.insert(name.full).second) need_hash_.insert(name.full);
    }
  }
}

// It is empty for modules that some side lacks, which are taken to be different builds of the same
// code, so that their functions share rows.
std::string RowTable::place_of(const Module& module) const {
  return shared_modules_.contains(module.name()) && !module.name().starts_with('[') ? module.name()
                                                                                    : "";
}

std::string RowTable::single_name(const Name& name) const {
  return need_hash_.contains(name.full) ? name.full + "::h" + name.hash : name.full;
}

RowTable::Key RowTable::key_of(const Module& module, const std::string& source,
                               const Name& name) const {
  Key key{options_.lists_instances ? single_name(name) : name.family, place_of(module)};
  if (!source.empty() && namesakes_.contains({name.full, key.second}))
    key.first += " (" + source + ")";
  return key;
}

RowId RowTable::row_at(const Key& key) {
  const auto [known, is_new] = ids_.try_emplace(key, static_cast<RowId>(rows_.size()));
  if (is_new) rows_.push_back({key.first, std::vector<Row::Side>(modules_.size())});
  return known->second;
}

RowId RowTable::row_of(const Module& module, const Function& function) {
  return row_at(key_of(module, function.source, function.names.front()));
}

RowId RowTable::row_of_inlined(const Module& module, const Name& name) {
  const std::size_t known = rows_.size();
  const RowId id = row_at(key_of(module, "", name));
  Row& row = rows_[id];
  row.is_wanted = row.is_wanted || has_wanted_name(name, options_);
  if (id < known) return id;
  row.is_inlined = true;
  for (std::size_t side = 0; side < modules_.size(); ++side) {
    if (modules_[side].contains(&module)) row.sides[side].modules.insert(module.name());
  }
  return id;
}

RowId RowTable::row_of_label(const std::string& label) { return row_at({label, ""}); }

void RowTable::add_cost(std::size_t index, const FunctionCost& function_cost) {
  const Function& function = *function_cost.function;
  const Module& module = *function_cost.module;
  Row& row = rows_[row_of(module, function)];
  row.is_wanted = row.is_wanted || (is_wanted(function, options_) && module.name() != kStackCut);
  Row::Side& side = row.sides[index];
  side.function_costs.push_back(&function_cost);
  side.cost_samples.add(function_cost.cost_samples);
  if (module.is_file() || !module.name().starts_with('[')) side.modules.insert(module.name());
  for (std::size_t other = 1; other < function.names.size(); ++other)
    side.merged.insert(single_name(function.names[other]));
}

void RowTable::add_sizes() {
  for (std::size_t side = 0; side < modules_.size(); ++side) {
    for (const Module* module : modules_[side]) {
      for (const Function& function : module->functions()) {
        if (function.has_symbol) add_size(side, *module, function);
      }
    }
  }
}

void RowTable::add_size(std::size_t index, const Module& module, const Function& function) {
  const Name& first = function.names.front();
  const bool is_instance = first.family != first.full || need_hash_.contains(first.full);
  // An instantiation that was never executed still takes up space, so it gets a row.
  if (options_.lists_instances && is_instance && families_.contains(first.family))
    rows_[row_of(module, function)].is_wanted |= is_wanted(function, options_);
  std::set<RowId> sized;
  for (const Name& name : function.names) {
    const auto id = ids_.find(key_of(module, function.source, name));
    if (id == ids_.end()) continue;
    Row::Side& side = rows_[id->second].sides[index];
    ++side.instances;
    side.modules.insert(module.name());
    if (sized.insert(id->second).second) side.bytes += function.bytes();
  }
}

bool is_wanted(const Function& function, const Options& options) {
  return std::ranges::any_of(function.names,
                             [&](const Name& name) { return has_wanted_name(name, options); });
}

}  // namespace counters::profile
