#include "experiments/builds/builder.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <boost/algorithm/string/replace.hpp>
#include <fstream>

#include "base/command_line.hpp"
#include "engine/harnesses/recognition.hpp"
#include "engine/process/launcher.hpp"
#include "engine/process/redaction.hpp"
#include "engine/process/tool.hpp"
#include "engine/workloads/command/command_plan.hpp"
#include "experiments/builds/machine_code.hpp"
#include "proto/errors.hpp"

namespace counters::experiments {
namespace {

constexpr char kOut[] = "out";

v1::Command with_display(v1::Command command) {
  command.set_display(quote_command(command.arguments()));
  return command;
}

engine::CommandSetting capturing_to(const Descriptor& file, engine::CommandSetting setting) {
  if (!file) throw Failure(Failure::kInternal, "cannot make a temporary file: {}", errno_text());
  setting.capture = file.get();
  return setting;
}

/// Executes commands on `place` with their standard output in a file.
class Capturing {
 public:
  Capturing(const engine::Path& file, const engine::Place& place, engine::CommandSetting setting)
      : file_(open(file.c_str(), O_WRONLY | O_CREAT | O_TRUNC | O_APPEND | O_CLOEXEC, 0600)),
        launcher_(place, capturing_to(file_, std::move(setting))) {}

  engine::Launcher& launcher() { return launcher_; }
  void clear() const { std::ignore = ftruncate(file_.get(), 0); }

 private:
  Descriptor file_;
  engine::Launcher launcher_;
};

/// Calls `work`. If it throws a WORKLOAD Failure, records the failure in `build` and returns false.
bool attempt(v1::Build& build, const std::function<void()>& work) {
  try {
    work();
    return true;
  } catch (const Failure& failure) {
    if (failure.code() != Failure::kWorkload) throw;
    const v1::Error error = to_error(failure);
    build.set_failure(error.message());
    if (error.has_cause()) build.set_failure_cause(error.cause());
    return false;
  }
}

std::string end_of(const engine::Path& file, const engine::Launch& writer) {
  const auto bytes = static_cast<std::streamoff>(engine::bytes_for_redaction(writer.environment));
  std::ifstream stream(file, std::ios::ate);
  std::string end(std::clamp<std::streamoff>(stream.tellg(), 0, bytes), '\0');
  stream.seekg(-std::ssize(end), std::ios::end).read(end.data(), std::ssize(end));
  return engine::redacted_tail(end, writer.environment, writer.chosen_variables);
}

}  // namespace

Nanoseconds execute_build(v1::Command build, const v1::CommandSpec& spec,
                          const engine::Path& folder, const engine::Path& log,
                          const engine::CommandSetting& setting) {
  build = with_display(std::move(build));
  build.set_directory(folder);
  v1::CommandSpec where;
  *where.mutable_variables() = spec.variables();
  Capturing capturing(log, {engine::thread_cpus()}, setting);
  const engine::Launch launch(where, build, build, setting);
  engine::Launcher::Execution execution = capturing.launcher().execute(launch, [](pid_t) {});
  if (execution.error_tail.empty()) execution.error_tail = end_of(log, launch);
  if (execution.outcome.status != 0) engine::report_bad_end("the build", execution, "");
  return Nanoseconds(execution.outcome.wall_ns);
}

Builder::Builder(Recipe recipe, const std::set<std::string>& settings)
    : recipe_(std::move(recipe)) {
  std::set<std::string> used = recipe_.build.placeholders();
  if (!used.contains(kOut)) {
    throw Failure(Failure::kInvalid,
                  "--build has to write to {{out}}, as in 'cc main.c -o {{out}}'");
  }
  if (!recipe_.command.placeholders().contains(kOut)) {
    throw Failure(Failure::kInvalid, "the command has to use {{out}}, which is what was built");
  }
  used.merge(recipe_.command.placeholders());
  if (recipe_.prepare) used.merge(recipe_.prepare->placeholders());
  if (recipe_.cleanup) used.merge(recipe_.cleanup->placeholders());
  Values any{{kOut, kOut}};
  for (const std::string& name : settings) {
    if (name == kOut) throw Failure(Failure::kInvalid, "{{out}} is the product, and cannot be set");
    if (!used.contains(name)) {
      throw Failure(Failure::kInvalid, "neither --build nor the command has {{{}}}", name);
    }
    any[name] = "any";
  }
  // Expand each template and plan a run with dummy values, so that any mistake is reported before
  // the first build.
  recipe_.build.expand(any);
  if (recipe_.prepare) recipe_.prepare->expand(any);
  if (recipe_.cleanup) recipe_.cleanup->expand(any);
  v1::RunSpec trial = recipe_.spec;
  for (int side = 0; side < 2; ++side)
    *trial.mutable_command()->add_commands() = recipe_.command.expand(any);
  const engine::CommandPlan checked(trial);
}

Product Builder::build(const std::string& name, const Values& values, const Workshop& workshop) {
  Values all = values;
  all[kOut] = kOut;
  const std::string measured =
      quote_command(recipe_.command.expand(all).arguments()) +
      (recipe_.prepare ? quote_command(recipe_.prepare->expand(all).arguments()) : "");
  const auto [entry, is_new] =
      built_.try_emplace(quote_command(recipe_.build.expand(all).arguments()));
  Product& made = entry->second;
  // All products get paths of the same length, because the length of its path shifts a program's
  // stack.
  if (is_new) made.file = folder_.path() / fmt::format("{:04}", built_.size()) / "program";
  all[kOut] = made.file;
  const auto make = [&] {
    create_directory(made.file.parent_path());
    const Nanoseconds took = execute_build(recipe_.build.expand(all), recipe_.spec.command(),
                                           recipe_.spec.command().directory(),
                                           folder_.path() / "output", workshop.setting);
    if (!exists(made.file))
      throw Failure(Failure::kWorkload, "the build succeeded, but made no {{out}}");
    made.library_path =
        engine::find_variable(workshop.setting.environment, "LD_LIBRARY_PATH").value_or("");
    const MachineCode code = read_machine_code(made.file, made.library_path);
    made.identity = made.digest = code.digest;
    made.build.set_build_ns(static_cast<double>(took.count()));
    made.build.set_file_bytes(code.file_bytes);
    if (code.code_bytes) made.build.set_code_bytes(*code.code_bytes);
  };
  if (is_new) attempt(made.build, make);

  Product product = made;
  product.identity += measured;
  product.build.set_name(shortened(printable(name), 150));
  product.command = with_display(recipe_.command.expand(all));
  if (recipe_.prepare)
    *product.command.mutable_prepare() = with_display(recipe_.prepare->expand(all));
  if (recipe_.cleanup)
    *product.command.mutable_cleanup() = with_display(recipe_.cleanup->expand(all));
  product.command.set_name(product.build.name());
  product.command.set_key(fmt::format("{} [{}]", recipe_.name, printable(name)));
  for (const auto& [key, value] : values)
    (*product.build.mutable_settings())[key] = printable(value);
  *product.command.mutable_settings() = product.build.settings();
  return product;
}

/// Executes the product once, and returns a hash of its standard output and exit status.
std::size_t Builder::try_out(const Product& product, const Workshop& workshop) const {
  const v1::CommandSpec& spec = recipe_.spec.command();
  const v1::Command& command = product.command;
  Capturing capturing(folder_.path() / "output", workshop.cores.narrow(), workshop.setting);
  if (command.has_prepare()) {
    capturing.launcher().execute_step("--prepare",
                                      {spec, command, command.prepare(), workshop.setting});
    capturing.clear();
  }
  const auto execution =
      capturing.launcher().execute({spec, command, command, workshop.setting}, [](pid_t) {});
  if (execution.outcome.status != 0 && !spec.ignore_failure()) {
    engine::report_bad_end("the program", execution, "");
  }
  auto hash = static_cast<std::size_t>(execution.outcome.status);
  std::ifstream output(folder_.path() / "output", std::ios::binary);
  for (std::string line; std::getline(output, line);) {
    boost::replace_all(line, product.file.string(), kOut);  // A program may print its own name.
    hash = std::hash<std::string>()(fmt::format("{} {} {}", hash, output.eof(), line));
  }
  return hash;
}

bool Builder::is_harness(const Product& product, const Workshop& workshop) const {
  v1::CommandSpec spec = recipe_.spec.command();
  *spec.add_commands() = product.command;
  return engine::may_be_harness(spec, workshop.setting);
}

v1::RunSpec Builder::plan_run(std::vector<Product>& products, const Workshop& workshop) const {
  v1::RunSpec spec = recipe_.spec;
  v1::CommandSpec& workload = *spec.mutable_command();
  v1::BuildSpec& builds = *workload.mutable_builds();
  builds.set_command(printable(recipe_.build.text()));
  std::map<std::string, const v1::Build*> first_of;
  std::map<std::size_t, std::uint32_t> outputs;
  // Check all products before executing any, because a program may write files into its own folder.
  std::ranges::for_each(products, check_unchanged);
  for (Product& product : products) {
    v1::Build& build = product.build;
    if (build.has_failure()) continue;
    workshop.progress("trying out " + build.name(), 1);
    const bool has_run = attempt(build, [&] {
      // A harness would take long, and never prints the same twice.
      if (is_harness(product, workshop)) return;
      const std::size_t hash = try_out(product, workshop);
      if (outputs.empty()) builds.set_output_varies(try_out(product, workshop) != hash);
      build.set_output(outputs.emplace(hash, outputs.size()).first->second);
    });
    if (!has_run) continue;
    const std::string output = builds.output_varies() ? "" : std::to_string(build.output());
    const auto [first, is_new] = first_of.emplace(product.identity + ' ' + output, &build);
    build.set_side(is_new ? workload.commands_size() : first->second->side());
    if (is_new) *workload.add_commands() = product.command;
    if (!is_new) build.set_same_code_as(first->second->name());
  }
  for (const Product& product : products) *builds.add_builds() = product.build;
  if (!workload.commands().empty()) return spec;
  throw Failure(Failure::kWorkload, "no build works. With {}, {}", products.front().build.name(),
                products.front().build.failure());
}

void check_unchanged(Product& product) {
  if (product.build.has_failure() ||
      read_machine_code(product.file, product.library_path).digest == product.digest)
    return;
  product.build.set_failure(
      "a later build changed a file that this program links to; have the build copy the program "
      "to {out}, or make {out} a folder with all that the program needs");
}

void keep_products(const std::vector<Product>& products, const engine::Path& folder) {
  namespace fs = std::filesystem;
  std::set<std::string> taken;
  for (const Product& product : products) {
    std::error_code error;
    if (!exists(product.file, error)) continue;
    std::string name = product.build.name();
    std::erase(name, '\'');
    std::ranges::replace(name, ' ', ',');
    std::ranges::replace(name, '/', '_');
    while (!taken.insert(name).second) name += '+';
    fs::copy(product.file, folder / name,
             fs::copy_options::overwrite_existing | fs::copy_options::recursive, error);
    if (error)
      throw Failure(Failure::kInternal, "cannot keep {}: {}", (folder / name).string(),
                    error.message());
  }
}

}  // namespace counters::experiments
