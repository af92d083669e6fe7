#include "profile/costs/rows.hpp"

#include <algorithm>

namespace counters::profile {
namespace {

class RowTable {
 public:
  RowTable(const std::vector<std::vector<FunctionCost>>& sides, const Options& options)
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
  }

  void add_cost(std::size_t index, const FunctionCost& function_cost) {
    const Function& function = *function_cost.function;
    Row& row = row_at(key_of(*function_cost.module, function, function.names.front()));
    row.is_wanted = row.is_wanted || is_wanted(function, options_);
    Row::Side& side = row.sides[index];
    side.function_costs.push_back(&function_cost);
    side.cost_samples.add(function_cost.cost_samples);
    if (function_cost.module->is_file()) side.modules.insert(function_cost.module->name());
    for (std::size_t other = 1; other < function.names.size(); ++other)
      side.merged.insert(single_name(function.names[other]));
  }

  /// Call it after all add_cost() calls.
  void add_sizes(std::size_t index) {
    for (const Module* module : modules_[index]) {
      for (const Function& function : module->functions()) {
        if (function.has_symbol) add_size(index, *module, function);
      }
    }
  }

  std::vector<Row> rows() && {
    std::vector<Row> all;
    all.reserve(rows_.size());
    for (auto& [key, row] : rows_) all.push_back(std::move(row));
    return all;
  }

 private:
  /// The function's name, and its module's name if every side has that module.
  using Key = std::pair<std::string, std::string>;

  void find_namesakes(const Module& module) {
    std::set<std::string_view> hashed;
    for (const Function& function : module.functions()) {
      if (function.has_namesake) namesakes_.emplace(function.names.front().full, place_of(module));
      for (const Name& name : function.names) {
        if (!name.hash.empty() && !hashed.insert(name.full).second) need_hash_.insert(name.full);
      }
    }
  }

  /// The module's part of a Key. It is empty for modules that some side lacks, which are taken to
  /// be different builds of the same code, so that their functions share rows.
  std::string place_of(const Module& module) const {
    return shared_modules_.contains(module.name()) ? module.name() : "";
  }

  std::string single_name(const Name& name) const {
    return need_hash_.contains(name.full) ? name.full + "::h" + name.hash : name.full;
  }

  Key key_of(const Module& module, const Function& function, const Name& name) const {
    Key key{options_.lists_instances ? single_name(name) : name.family, place_of(module)};
    if (!function.source.empty() && namesakes_.contains({name.full, key.second}))
      key.first += " (" + function.source + ")";
    return key;
  }

  Row& row_at(const Key& key) {
    return rows_.try_emplace(key, Row{key.first, std::vector<Row::Side>(modules_.size())})
        .first->second;
  }

  void add_size(std::size_t index, const Module& module, const Function& function) {
    const Name& first = function.names.front();
    const bool is_instance = first.family != first.full || need_hash_.contains(first.full);
    // An instantiation that was never executed still takes up space, so it gets a row.
    if (options_.lists_instances && is_instance && families_.contains(first.family))
      row_at(key_of(module, function, first)).is_wanted |= is_wanted(function, options_);
    std::set<const Row*> sized;
    for (const Name& name : function.names) {
      const auto row = rows_.find(key_of(module, function, name));
      if (row == rows_.end()) continue;
      Row::Side& side = row->second.sides[index];
      ++side.instances;
      side.modules.insert(module.name());
      if (sized.insert(&row->second).second) side.bytes += function.bytes();
    }
  }

  const Options& options_;
  std::vector<std::set<const Module*>> modules_;  ///< Of each side.
  std::set<std::string> shared_modules_, families_, need_hash_;
  std::set<Key> namesakes_;
  std::map<Key, Row> rows_;
};

}  // namespace

std::vector<FunctionCost> find_function_costs(const std::vector<Execution>& executions,
                                              bool is_exact, Modules& modules) {
  std::vector<FunctionCost> function_costs;
  std::map<const Function*, std::size_t> indices;
  for (std::size_t round = 0; round < executions.size(); ++round) {
    const double weight = executions[round].weight;
    for (const auto& [path, counts] : executions[round].tally) {
      Module& module = modules.try_emplace(path, path).first->second;
      for (const auto& [position, count] : counts) {
        const std::uint64_t address = is_exact ? position : module.address_at_offset(position);
        const Function* function = &module.function_at(address);
        const auto [known, is_new] = indices.try_emplace(function, function_costs.size());
        FunctionCost& function_cost =
            is_new ? function_costs.emplace_back(FunctionCost{&module, function})
                   : function_costs[known->second];
        const double cost =
            static_cast<double>(count) * weight / static_cast<double>(executions.size());
        function_cost.cost_samples.add(round, count, weight);
        function_cost.by_address[address] += cost;
        function_cost.cost += cost;
      }
    }
  }
  std::ranges::stable_sort(function_costs, std::greater(), &FunctionCost::cost);
  return function_costs;
}

std::vector<Row> make_rows(const std::vector<std::vector<FunctionCost>>& sides,
                           const Options& options) {
  RowTable table(sides, options);
  for (std::size_t side = 0; side < sides.size(); ++side) {
    for (const FunctionCost& function_cost : sides[side]) table.add_cost(side, function_cost);
  }
  for (std::size_t side = 0; side < sides.size(); ++side) table.add_sizes(side);
  return std::move(table).rows();
}

bool is_wanted(const Function& function, const Options& options) {
  return std::ranges::any_of(function.names, [&](const Name& name) {
    return name.full.find(options.function) != std::string::npos ||
           name.family.find(options.function) != std::string::npos;
  });
}

}  // namespace counters::profile
