// Gathers costs by function, and matches the functions of two sides.
#pragma once

#include <set>

#include "profile/options.hpp"
#include "profile/recording/recording.hpp"

namespace counters::profile {

/// The own cost of a function that is in a stack of one side.
struct FunctionCost {
  Module* module = nullptr;
  const Function* function = nullptr;
  CostSamples cost_samples;
  std::map<std::uint64_t, double> by_address;  ///< Cost per execution, as is `cost`.
  double cost = 0;
};

/// Highest first. Those that only called others cost nothing.
std::vector<FunctionCost> find_function_costs(const Recording& recording, const RecordedSide& side);

struct Row {
  struct Side {
    std::vector<const FunctionCost*> function_costs;
    CostSamples cost_samples, inclusive;
    std::uint32_t instances = 0;
    std::uint64_t bytes = 0;
    std::set<std::string> merged, modules;
  };
  std::string name;
  std::vector<Side> sides;
  bool is_wanted = false;   ///< Whether it matches Options::function.
  bool is_inlined = false;  ///< No stack has it as a function of its own.
};

using RowId = std::uint32_t;

class RowTable {
 public:
  /// The rows point into `sides`. `options` must outlive this.
  RowTable(const std::vector<std::vector<FunctionCost>>& sides, const Options& options);

  RowId row_of(const Module& module, const Function& function);
  RowId row_of_inlined(const Module& module, const Name& name);
  /// For a frame that is no function, such as a thread's name.
  RowId row_of_label(const std::string& label);
  /// Call it once no more rows are added.
  void add_sizes();

  std::deque<Row>& rows() { return rows_; }

 private:
  /// The function's name, and its module's name if every side has that module.
  using Key = std::pair<std::string, std::string>;

  void find_namesakes(const Module& module);
  std::string place_of(const Module& module) const;
  std::string single_name(const Name& name) const;
  Key key_of(const Module& module, const std::string& source, const Name& name) const;
  RowId row_at(const Key& key);
  void add_cost(std::size_t index, const FunctionCost& function_cost);
  void add_size(std::size_t index, const Module& module, const Function& function);

  const Options& options_;
  std::vector<std::set<const Module*>> modules_;  ///< Of each side.
  std::set<std::string> shared_modules_, families_, need_hash_;
  std::set<Key> namesakes_;
  std::map<Key, RowId> ids_;
  std::deque<Row> rows_;
};

/// Whether one of the function's names contains Options::function.
bool is_wanted(const Function& function, const Options& options);

}  // namespace counters::profile
