// The `matrix` and `flags` subcommands.
#include <unistd.h>

#include "analysis/compare/comparison.hpp"
#include "base/command_line.hpp"
#include "base/failure.hpp"
#include "client/commands/commands.hpp"
#include "client/commands/submission.hpp"
#include "client/connection/leased_work.hpp"
#include "client/options/option_values.hpp"
#include "client/options/shared_options.hpp"
#include "engine/process/spawn.hpp"
#include "engine/workloads/command/command_plan.hpp"
#include "engine/workloads/command/counting_passes.hpp"
#include "experiments/builds/build_searches.hpp"
#include "proto/foreign_runs.hpp"
#include "proto/runs.hpp"

namespace counters::client {
namespace {

constexpr std::size_t kMostFlags = 1000;

struct BuildRequest {
  std::string build, keep;
  experiments::Settings settings;
  std::vector<std::string> flags;
  CommandOptions command;
  v1::CompareSpec verdicts;
  v1::SubmitRequest submit;
};

using Search =
    std::function<experiments::Candidates(experiments::Builder&, const experiments::Workshop&)>;

void add_build_options(CLI::App& app, BuildRequest& request, const char* help_of_set) {
  app.allow_extras();
  add_value(app, "--build", "TEMPLATE", "The command that builds {out}",
            [&](const std::string& line) { request.build = line; })
      ->required();
  add_value(app, "--set", "NAME=A,B", help_of_set, [&](const std::string& text) {
    experiments::add_setting(request.settings, text);
  })->take_all();
  add_value(app, "--keep", "DIR", "Copy the built programs to this folder, to use with explain",
            [&](const std::string& path) { request.keep = as_path(path); });
  add_verdict_options(app, request.verdicts);
  app.option_defaults()->group(kForCommands);
  add_command_options(app, request.command);
  app.get_option("--name")->description("The name under which the program's results are stored");
  app.get_option("--prepare")
      ->description("Run before every execution, unmeasured; may have placeholders");
  app.get_option("--cleanup")->description("Run after the last execution");
  add_harness_options(app, request.command.harness);
  app.option_defaults()->group("Measuring");
  add_measuring_options(app, *request.submit.mutable_spec());
  app.get_option("--budget")->description("Time for sampling (default: at most 3s for each build)");
  add_value(app, "--label", "TEXT", "A name to find the run by",
            [&](const std::string& label) { request.submit.set_label(as_text(label)); });
}

experiments::Recipe make_recipe(const CLI::App& app, BuildRequest& request, Arguments& arguments) {
  const std::vector<std::string> lines = positionals_of(app);
  CommandOptions options = request.command;
  if (lines.size() != 1 || options.names.size() > 1 || options.prepares.size() > 1 ||
      options.cleanups.size() > 1) {
    throw Failure(Failure::kInvalid,
                  "give one command in quotes, such as '{{out}} input', and at "
                  "most one --name, --prepare and --cleanup");
  }
  const std::vector<std::string> names = std::exchange(options.names, {});
  const std::vector<std::string> prepares = std::exchange(options.prepares, {});
  const std::vector<std::string> cleanups = std::exchange(options.cleanups, {});
  refuse_unexpanded(options, request.settings);
  describe_commands(options, {}, request.submit, arguments);
  experiments::Recipe recipe{{request.build, options.shell}, {lines.front(), options.shell}};
  if (!prepares.empty() && !prepares.front().empty())
    recipe.prepare.emplace(prepares.front(), options.shell);
  if (!cleanups.empty() && !cleanups.front().empty())
    recipe.cleanup.emplace(cleanups.front(), options.shell);
  recipe.spec = request.submit.spec();
  *recipe.spec.mutable_command()->mutable_compare() = request.verdicts;
  recipe.name = !names.empty()
                    ? names.front()
                    : printable(fmt::format("{} of {} in {}", lines.front(), request.build,
                                            quote_argument(recipe.spec.command().directory())));
  return recipe;
}

void make_folder(const std::string& folder) {
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (!error && access(folder.c_str(), W_OK) == 0) return;
  throw Failure(Failure::kInvalid, "cannot keep products in {}: {}", folder,
                error ? error.message() : errno_text());
}

void refuse_too_few_pairs(const BuildRequest& request) {
  const v1::RunSpec& spec = request.submit.spec();
  const std::size_t fewest = analysis::fewest_pairs(3, request.verdicts);
  const bool is_exact =
      engine::comes_from_passes(request.verdicts.metric(), spec, engine::own_environment());
  if (is_exact || !spec.has_repeat() || spec.repeat() >= fewest) return;
  throw Failure(Failure::kInvalid,
                "the search needs verdicts, which need a --repeat of at least {}", fewest);
}

int build_and_compare(const CLI::App& app, BuildRequest& request, Arguments arguments, Link& link,
                      const Search& search) {
  std::set<std::string> names;
  for (const experiments::Setting& setting : request.settings) names.insert(setting.name);
  if (!request.flags.empty()) names.insert("flags");
  check_label(request.submit.label());
  experiments::Builder builder(make_recipe(app, request, arguments), names);
  if (!request.keep.empty()) make_folder(request.keep);
  experiments::Candidates candidates;
  work_under_lease(exclusively(builder.recipe().spec), arguments, link,
                   [&](auto& cores, const auto& setting, const auto& progress) {
                     candidates = search(builder, {cores, setting, progress});
                   });
  if (!request.keep.empty()) experiments::keep_products(candidates.products, request.keep);
  *request.submit.mutable_spec() = candidates.spec;
  return submit(request.submit, arguments, link, Printed::kComparison);
}

void add_flags_to_try(const std::string& line, std::vector<std::string>& flags) {
  for (const std::string& flag : split_command("_ " + line)) {
    if (std::ranges::count(flags, flag) > 0)
      throw Failure(Failure::kInvalid, "{} is there twice", flag);
    // Expanding {flags} splits the flag again, so report a syntax error here, before any build.
    split_command("_ " + flag);
    if (flag != "_") flags.push_back(flag);
  }
  if (flags.empty() || flags.size() > kMostFlags) {
    throw Failure(Failure::kInvalid, "give 1 to {} flags", kMostFlags);
  }
}

}  // namespace

Command define_matrix(CLI::App& app, Arguments&) {
  const auto request = std::make_shared<BuildRequest>();
  add_build_options(app, *request,
                    "Values for {NAME}; may be repeated. Write a comma in one as \\,");
  return [request, &app](const Arguments& arguments, Link& link) {
    if (experiments::combinations(request->settings, engine::kMaxCommands).size() < 2) {
      throw Failure(Failure::kInvalid, "give a setting with several values, as in --set opt=1,2,3");
    }
    return build_and_compare(
        app, *request, arguments, link, [&](auto& builder, const auto& workshop) {
          return experiments::build_matrix(builder, request->settings, workshop);
        });
  };
}

Command define_flags(CLI::App& app, Arguments&) {
  const auto request = std::make_shared<BuildRequest>();
  add_value(app, "--try", "FLAGS",
            "For {flags}, separated by spaces; may be repeated. Quote one that has a space",
            [request](const std::string& line) { add_flags_to_try(line, request->flags); })
      ->take_all()
      ->required();
  add_build_options(app, *request, "A value for {NAME}; may be repeated");
  app.get_option("--set")->type_name("NAME=VALUE");
  remove_options(app, {"--fail-above"});
  return [request, &app](const Arguments& arguments, Link& link) {
    refuse_too_few_pairs(*request);
    const auto fixed = experiments::combinations(request->settings, engine::kMaxCommands);
    if (fixed.size() > 1 || fixed.front().contains("flags")) {
      throw Failure(
          Failure::kInvalid,
          "with flags, only --try varies: give each --set one value, and do not set {{flags}}");
    }
    return build_and_compare(
        app, *request, arguments, link, [&](auto& builder, const auto& workshop) {
          return experiments::search_flags(builder, fixed.front(), request->flags, workshop);
        });
  };
}

}  // namespace counters::client
