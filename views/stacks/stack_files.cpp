#include "views/stacks/stack_files.hpp"

#include <fmt/format.h>
#include <google/protobuf/io/gzip_stream.h>
#include <google/protobuf/io/zero_copy_stream_impl_lite.h>

#include <algorithm>
#include <cmath>
#include <map>
#include <nlohmann/json.hpp>

#include "counters/pprof/pprof.pb.h"

namespace counters::views {
namespace {

class PprofWriter {
 public:
  PprofWriter(const v1::Profile& profile, const CallGraph& graph) {
    index_of("");
    for (int side = 0; side < profile.sides_size(); ++side) {
      pprof::Profile::ValueType& type = *file_.add_value_types();
      const char* only = profile.unit() == "ns" ? "time" : "instructions";
      type.set_type(index_of(profile.sides_size() == 1 ? only : side == 0 ? "base" : "new"));
      type.set_unit(index_of(profile.unit() == "ns" ? "nanoseconds" : "count"));
      file_.add_comments(index_of(profile.sides(side).name()));
    }
    for (const CallGraph::Frame& frame : graph.frames) {
      pprof::Profile::Function& function = *file_.add_functions();
      function.set_id(file_.functions_size());
      function.set_name(index_of(frame.name));
      function.set_file(index_of(frame.file));
    }
    for (const CallGraph::Stack& stack : graph.stacks) {
      pprof::Profile::Sample& sample = *file_.add_samples();
      for (std::size_t at = stack.frames.size(); at-- > 0;)
        sample.add_locations(location_of(stack.frames[at], stack.lines[at], graph));
      for (const double value : stack.values) sample.add_values(std::llround(value));
    }
  }

  std::string gzipped() const {
    std::string bytes;
    google::protobuf::io::StringOutputStream plain(&bytes);
    google::protobuf::io::GzipOutputStream packed(&plain);
    file_.SerializeToZeroCopyStream(&packed);
    packed.Close();
    return bytes;
  }

 private:
  std::int64_t index_of(const std::string& text) {
    const auto [known, is_new] = strings_.try_emplace(text, file_.strings_size());
    if (is_new) file_.add_strings(text);
    return known->second;
  }

  std::uint64_t mapping_of(const std::string& module) {
    const auto [known, is_new] = mappings_.try_emplace(module, mappings_.size() + 1);
    if (!is_new) return known->second;
    pprof::Profile::Mapping& mapping = *file_.add_mappings();
    mapping.set_id(known->second);
    mapping.set_file(index_of(module));
    mapping.set_has_functions(true);
    mapping.set_has_files(true);
    mapping.set_has_lines(true);
    return known->second;
  }

  std::uint64_t location_of(std::uint32_t frame, std::uint32_t line, const CallGraph& graph) {
    const auto [known, is_new] = locations_.try_emplace({frame, line}, locations_.size() + 1);
    if (!is_new) return known->second;
    pprof::Profile::Location& location = *file_.add_locations();
    location.set_id(known->second);
    location.set_mapping(mapping_of(graph.frames[frame].module));
    pprof::Profile::Line& place = *location.add_lines();
    place.set_function(frame + 1);
    place.set_line(line);
    return known->second;
  }

  pprof::Profile file_;
  std::map<std::string, std::int64_t> strings_;
  std::map<std::string, std::uint64_t> mappings_;
  std::map<std::pair<std::uint32_t, std::uint32_t>, std::uint64_t> locations_;
};

}  // namespace

std::vector<CallGraph::Stack> stacks_without_lines(const CallGraph& graph) {
  std::vector<CallGraph::Stack> stacks;
  for (const CallGraph::Stack& stack : graph.stacks) {
    if (stacks.empty() || stacks.back().frames != stack.frames) {
      stacks.push_back({stack.frames, {}, stack.values});
    } else {
      std::ranges::transform(stack.values, stacks.back().values, stacks.back().values.begin(),
                             std::plus());
    }
  }
  return stacks;
}

std::string to_folded(const v1::Profile&, const CallGraph& graph) {
  std::vector<std::string> names;
  for (const CallGraph::Frame& frame : graph.frames)
    std::ranges::replace(names.emplace_back(frame.name), ';', ':');  // As in Rust's `[u8; 4]`.
  std::string text;
  for (const CallGraph::Stack& stack : stacks_without_lines(graph)) {
    for (const std::uint32_t frame : stack.frames) (text += names[frame]) += ';';
    text.pop_back();
    for (const double value : stack.values) text += fmt::format(" {:.0f}", value);
    text += '\n';
  }
  return text;
}

std::string to_pprof(const v1::Profile& profile, const CallGraph& graph) {
  return PprofWriter(profile, graph).gzipped();
}

std::string to_speedscope(const v1::Profile& profile, const CallGraph& graph) {
  using nlohmann::json;
  json file{{"$schema", "https://www.speedscope.app/file-format-schema.json"},
            {"exporter", "counterctl " COUNTERS_VERSION},
            {"name", profile.sides(0).name()},
            {"shared", {{"frames", json::array()}}}};
  for (const CallGraph::Frame& frame : graph.frames) {
    json& added = file["shared"]["frames"].emplace_back(json{{"name", frame.name}});
    if (!frame.file.empty()) added["file"] = frame.file;
  }
  const std::vector<CallGraph::Stack> stacks = stacks_without_lines(graph);
  for (int side = 0; side < profile.sides_size(); ++side) {
    json samples = json::array(), weights = json::array();
    double sum = 0;
    for (const CallGraph::Stack& stack : stacks) {
      if (stack.values[side] <= 0) continue;
      samples.push_back(stack.frames);
      weights.push_back(stack.values[side]);
      sum += stack.values[side];
    }
    file["profiles"].push_back({{"type", "sampled"},
                                {"name", profile.sides(side).name()},
                                {"unit", profile.unit() == "ns" ? "nanoseconds" : "none"},
                                {"startValue", 0},
                                {"endValue", sum},
                                {"samples", std::move(samples)},
                                {"weights", std::move(weights)}});
  }
  return file.dump() + "\n";
}

}  // namespace counters::views
