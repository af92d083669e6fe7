#include "profile/runtimes/runtimes.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <cstring>

#include "base/text.hpp"
#include "engine/process/tool.hpp"

namespace counters::profile {

struct Runtime {
  const char* variable;
  const char* options;
  bool takes_list;
  std::array<std::string_view, 2> switches;       ///< By which a user asks for the map.
  std::array<std::string_view, 2> typical_names;  ///< Each map has one that starts like these.
};

namespace {

constexpr char kGeneratedCode[] = "[generated code]";

constexpr Runtime kRuntimes[] = {
    {"NODE_OPTIONS",
     "--perf-basic-prof --interpreted-frames-native-stack",
     true,
     {"--perf-basic-prof", "--perf_basic_prof"},
     {"Builtin:", "BytecodeHandler:"}},
    // A JVM before version 17 has no such map, and would refuse the option.
    {"JAVA_TOOL_OPTIONS",
     "-XX:+IgnoreUnrecognizedVMOptions -XX:+UnlockDiagnosticVMOptions -XX:+DumpPerfMapAtExit "
     "-XX:+PreserveFramePointer",
     true,
     {"+DumpPerfMapAtExit", "Compiler.perfmap"},
     {"Interpreter", "StubRoutines"}},
    {"PYTHONPERFSUPPORT", "1", false, {"-X perf", "-Xperf"}, {"py::", "py::"}}};

std::string file_name(std::string_view path) {
  const std::string_view name = path.substr(path.rfind('/') + 1);
  return name.empty() ? kGeneratedCode : printable(name);
}

/// V8 writes `JS:*name /folder/script.js:12:3`, where the sign tells the tier.
GeneratedName parse_javascript(std::string_view rest) {
  if (rest.find_first_of("*~^+") == 0) rest.remove_prefix(rest.substr(1).starts_with('\'') ? 2 : 1);
  // A name may have blanks, as in `get size`, and so may a path.
  std::size_t blank = std::min({rest.find(" /"), rest.find(" file:"), rest.find(" node:")});
  if (blank == std::string_view::npos) blank = rest.rfind(' ');
  if (blank == std::string_view::npos) return {"js::" + printable(rest), kGeneratedCode};
  const std::string_view place = rest.substr(blank + 1, rest.rfind(':') - blank - 1);
  const std::size_t colon = place.rfind(':');
  const std::string function = blank > 0
                                   ? std::string(rest.substr(0, blank))
                                   : fmt::format("(anonymous, line {})", place.substr(colon + 1));
  return {"js::" + printable(function), file_name(place.substr(0, colon))};
}

}  // namespace

const Runtime* runtime_that_names(std::string_view name) {
  for (const Runtime& runtime : kRuntimes) {
    for (const std::string_view typical : runtime.typical_names) {
      if (name.starts_with(typical)) return &runtime;
    }
  }
  return nullptr;
}

RuntimeSwitches::RuntimeSwitches(std::vector<std::string> environment, std::string words)
    : environment_(std::move(environment)), words_(std::move(words)) {
  for (const Runtime& runtime : kRuntimes) {
    const std::string own = engine::find_variable(environment_, runtime.variable).value_or("");
    if (!runtime.takes_list && !own.empty()) continue;
    variables_.push_back(
        fmt::format("{}={}{}{}", runtime.variable, runtime.options, own.empty() ? "" : " ", own));
    engine::set_variable(environment_, variables_.back());
  }
}

bool RuntimeSwitches::have_caused(const Runtime& runtime, const std::string& words,
                                  const std::vector<std::string>& environment) const {
  if (!engine::find_variable(variables_, runtime.variable)) return false;
  std::string asked =
      engine::find_variable(environment.empty() ? environment_ : environment, runtime.variable)
          .value_or("");
  const std::size_t ours = asked.find(runtime.options);
  if (ours == std::string::npos) return false;
  asked.erase(ours, strlen(runtime.options)) += " " + (words.empty() ? words_ : words);
  return std::ranges::none_of(
      runtime.switches, [&](std::string_view text) { return asked.find(text) != asked.npos; });
}

GeneratedName parse_generated_name(std::string_view name) {
  for (const std::string_view kind :
       {"JS:", "LazyCompile:", "Function:", "InterpretedFunction:", "Script:", "Eval:"}) {
    if (name.starts_with(kind)) return parse_javascript(name.substr(kind.size()));
  }
  if (const std::size_t colon = name.find(':', 4); name.starts_with("py::") && colon != name.npos)
    return {printable(name.substr(0, colon)), file_name(name.substr(colon + 1))};
  // A JVM writes `int Class.method(long)`.
  const std::size_t blank = name.find(' ');
  if (name.ends_with(')') && name.find('.', blank) < name.find('(')) name.remove_prefix(blank + 1);
  return {printable(name), kGeneratedCode};
}

}  // namespace counters::profile
