// Builds programs from a template, and keeps them for as long as it lives.
#pragma once

#include <optional>

#include "engine/process/temporary_folder.hpp"
#include "engine/workloads/command/command_plan.hpp"
#include "experiments/templates.hpp"

namespace counters::experiments {

struct Recipe {
  CommandTemplate build, command;
  std::optional<CommandTemplate> prepare, cleanup;
  v1::RunSpec spec;  ///< How to measure: with a `command` that has `compare` and no commands.
  std::string name;  ///< The start of its cases' keys.
};

/// What an exclusive lease lends. Builds take all the CPUs of the calling thread.
struct Workshop {
  engine::HeldCores& cores;
  const engine::CommandSetting& setting;
  const engine::ProgressSink& progress;
};

struct Product {
  v1::Build build;
  engine::Path file;
  v1::Command command;
  std::string library_path;  ///< The LD_LIBRARY_PATH that it runs with.
  std::string digest;        ///< Of its machine code, just after its build.
  std::string identity;      ///< Equal where that and the command are.
};

class Builder {
 public:
  /// `settings` are all but {out}. Throws an INVALID Failure unless they and the templates fit.
  Builder(Recipe recipe, const std::set<std::string>& settings);

  const Recipe& recipe() const { return recipe_; }

  /// A build that fails gives a product with a `failure`. Throws if the lease ends.
  Product build(const std::string& name, const Values& values, const Workshop& workshop);

  /// The run that compares them with the first, each identity once. It executes each beforehand,
  /// to see that it works and what it prints. Throws a WORKLOAD Failure if none works.
  v1::RunSpec plan_run(std::vector<Product>& products, const Workshop& workshop) const;

 private:
  std::size_t try_out(const Product& product, const Workshop& workshop) const;

  Recipe recipe_;
  engine::TemporaryFolder folder_;
  std::map<std::string, Product> built_;  ///< By the build's command.
};

/// Gives it a `failure` if a later build has changed a file that it is made of.
void check_unchanged(Product& product);

/// Copies each product into `folder`, under its build's name.
void keep_products(const std::vector<Product>& products, const engine::Path& folder);

}  // namespace counters::experiments
