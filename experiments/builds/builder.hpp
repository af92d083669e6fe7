// Builds programs from a command template. The built files last as long as the Builder.
#pragma once

#include <optional>

#include "engine/process/temporary_folder.hpp"
#include "engine/workloads/command/command_plan.hpp"
#include "experiments/templates.hpp"

namespace counters::experiments {

struct Recipe {
  CommandTemplate build, command;
  std::optional<CommandTemplate> prepare, cleanup;
  /// How to measure the builds. Its `command` has `compare` set, but lists no commands yet.
  v1::RunSpec spec;
  std::string name;  ///< The prefix of the cases' keys.
};

/// What building and measuring get from an exclusive lease. A build may use all the CPUs of the
/// calling thread.
struct Workshop {
  engine::HeldCores& cores;
  const engine::CommandSetting& setting;
  const engine::ProgressSink& progress;
};

/// Executes `build` in `folder`, on all CPUs of the calling thread, with its standard output in the
/// file `log`. Returns how long it took. Throws a WORKLOAD Failure that quotes its errors.
Nanoseconds execute_build(v1::Command build, const v1::CommandSpec& spec,
                          const engine::Path& folder, const engine::Path& log,
                          const engine::CommandSetting& setting);

struct Product {
  v1::Build build;
  engine::Path file;
  v1::Command command;
  std::string library_path;  ///< The LD_LIBRARY_PATH that it runs with.
  std::string digest;        ///< The digest of the machine code, taken just after the build.
  std::string identity;      ///< The same for products with equal digests and equal commands.
};

class Builder {
 public:
  /// `settings` names every placeholder except {out}. Throws an INVALID Failure if a setting is
  /// unused or a placeholder has no setting.
  Builder(Recipe recipe, const std::set<std::string>& settings);

  const Recipe& recipe() const { return recipe_; }
  /// From now on, only this benchmark of the harness is measured.
  void follow_benchmark(const std::string& name) {
    recipe_.spec.mutable_command()->mutable_harness()->set_only(name);
  }

  /// A build that fails gives a product with a `failure`. Throws if the lease ends.
  Product build(const std::string& name, const Values& values, const Workshop& workshop);

  /// Returns the spec of a run that compares the products with the first. Products with the same
  /// identity and output are measured only once. Executes each product beforehand, to check that it
  /// works and to see what it prints. Throws a WORKLOAD Failure if none works.
  v1::RunSpec plan_run(std::vector<Product>& products, const Workshop& workshop) const;

 private:
  bool is_harness(const Product& product, const Workshop& workshop) const;
  std::size_t try_out(const Product& product, const Workshop& workshop) const;

  Recipe recipe_;
  engine::TemporaryFolder folder_;
  std::map<std::string, Product> built_;  ///< Keyed by the build command.
};

/// Sets a `failure` on `product` if a later build has changed one of its files or libraries.
void check_unchanged(Product& product);

/// Copies each product into `folder`, under its build's name.
void keep_products(const std::vector<Product>& products, const engine::Path& folder);

}  // namespace counters::experiments
