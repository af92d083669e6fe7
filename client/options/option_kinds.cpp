#include "client/options/option_kinds.hpp"

#include "base/failure.hpp"
#include "client/options/option_values.hpp"

namespace counters::client {

CLI::Option* add_value(CLI::App& app, const std::string& names, const char* type, const char* help,
                       const Setter& set) {
  const std::string name = names.substr(names.rfind(',') + 1);
  const auto set_each = [name, set](const CLI::results_t& values) {
    try {
      for (const std::string& value : values) set(value);
    } catch (const Failure& failure) {
      throw CLI::ValidationError(name, failure.what());
    }
    return true;
  };
  return app.add_option(names, set_each, help)->type_name(type);
}

void add_list(CLI::App& app, const std::string& names, const char* type, const char* help,
              const Setter& add) {
  add_value(app, names, type, help, [add](const std::string& list) {
    for (const std::string& item : split_items(list)) add(item);
  })->take_all();
}

CLI::Option* add_operands(CLI::App& app, const std::string& name, const char* help,
                          std::vector<std::string>& operands) {
  return add_value(app, name, "", help, [&](const std::string& each) { operands.push_back(each); })
      ->expected(1, -1)
      ->allow_extra_args()
      ->take_all();
}

void add_time_options(CLI::App& app, v1::ListRequest& list) {
  add_value(
      app, "--since", "WHEN", "Submitted from then on: 2026-01-31, 2026-01-31T14:00, or 2h",
      [&](const std::string& when) { *list.mutable_since() = parse_time(when, Day::kStart); });
  add_value(app, "--until", "WHEN", "Submitted before then; a date alone includes that whole day",
            [&](const std::string& when) { *list.mutable_until() = parse_time(when, Day::kEnd); });
}

void refuse_options(const CLI::App& app, std::initializer_list<const char*> options,
                    const char* what) {
  for (const char* option : options) {
    if (app.count(option) == 0) continue;
    throw Failure(Failure::kInvalid, "{} does not apply to {}", option, what);
  }
}

}  // namespace counters::client
