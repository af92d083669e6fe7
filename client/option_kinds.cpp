#include "option_kinds.hpp"

#include "option_values.hpp"
#include "proto/failure.hpp"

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

}  // namespace counters::client
