#include <google/protobuf/util/json_util.h>

#include <algorithm>
#include <regex>

#include "base/failure.hpp"
#include "exchange/importing/lines.hpp"
#include "exchange/json/own_export.hpp"
#include "exchange/json/readers.hpp"
#include "proto/foreign_runs.hpp"
#include "proto/runs.hpp"

namespace counters::exchange {
namespace {

constexpr int kExportVersion = 1;

Malformed unknown_field(std::size_t line, std::string_view name) {
  return {line, "\"{}\" is no field that this version knows; a newer counterctl may read it",
          excerpt(name)};
}

/// protobuf 22 and later say "near 2:10 (offset 66): no such field: 'x'", with spaces that vary.
std::optional<Malformed> explain_by_position(const JsonValue& run, const std::string& message) {
  static const std::regex kPosition(
      R"(near +(\d{1,9}):\d+ +\(offset +\d+\): +(no +such +field: +')?)");
  std::smatch found;
  if (!std::regex_search(message, found, kPosition)) return std::nullopt;
  const std::size_t line = run.line + std::stoul(found[1]) - 1;
  const std::string rest = found.suffix();
  if (found[2].matched) return unknown_field(line, rest.substr(0, rest.rfind('\'')));
  return Malformed(line, "this is not a run: {}", excerpt(rest, 200));
}

/// Earlier versions give no position but name the field or the value, so this blames the line on
/// which that first occurs.
Malformed explain_by_name(const JsonValue& run, std::string_view message) {
  const auto line_of = [&](std::string_view part) {
    const std::size_t at = run.json.find(part);
    return run.line + (at == part.npos ? 0 : std::ranges::count(run.json.substr(0, at), '\n'));
  };
  if (const std::size_t end = message.find(": Cannot find field"); end != message.npos) {
    const std::size_t start = message.find_last_of(" )", end) + 1;
    const std::string_view name = message.substr(start, end - start);
    return unknown_field(line_of(fmt::format("\"{}\"", name)), name);
  }
  constexpr std::string_view kInvalid = "invalid value ";
  const std::size_t start = message.find(kInvalid);
  std::size_t line = run.line;
  if (start != message.npos) {
    const std::string_view value = message.substr(start + kInvalid.size());
    line = line_of(fmt::format(": {}", value.substr(0, value.rfind(" for type"))));
  }
  return {line, "this is not a run: {}", excerpt(trimmed(message), 200)};
}

class ExportWriter : public RunWriter {
 public:
  void write(v1::Run run) override {
    google::protobuf::util::JsonPrintOptions options;
    options.preserve_proto_field_names = true;
    std::string json;
    const auto status = google::protobuf::util::MessageToJsonString(run, &json, options);
    if (!status.ok()) {
      throw Failure(Failure::kInternal, "cannot write run {} as JSON: {}", short_id(run.id()),
                    status.ToString());
    }
    const std::string_view separator = text_.ends_with('[') ? "\n" : ",\n";
    const std::size_t size = text_.size() + separator.size() + json.size() + kEnd.size();
    if (size > kLargestFileBytes) {
      throw Failure(Failure::kInvalid,
                    "the export would be past the {} MiB that import reads; export fewer runs at a "
                    "time, by label or with --since and --until",
                    kLargestFileBytes >> 20);
    }
    if (size > text_.capacity()) text_.reserve(std::max(size, 2 * text_.size()));
    text_.append(separator).append(json);
  }

  std::string finish() override { return std::move(text_.append(kEnd)); }

 private:
  static constexpr std::string_view kEnd = "\n]}\n";
  std::string text_ = fmt::format("{{\"counters_export\": {}, \"runs\": [", kExportVersion);
};

}  // namespace

v1::Run read_own_run(const JsonValue& run) {
  if (!run.is_object()) throw Malformed(run.line, "a run must be an object");
  v1::Run read;
  const auto status =
      google::protobuf::util::JsonStringToMessage({run.json.data(), run.json.size()}, &read);
  if (!status.ok()) {
    const std::string message(status.message());
    throw explain_by_position(run, message).value_or(explain_by_name(run, message));
  }
  try {
    check_foreign_run(read);
  } catch (const Failure& failure) {
    throw Malformed(run.line, "{}", failure.what());
  }
  return read;
}

void read_export(const JsonObject& document, const RunSink& sink) {
  const JsonValue& version = document.at("counters_export");
  if (version.number() != kExportVersion) {
    throw Malformed(version.line, "the export has version {}, and this counterctl reads only {}",
                    excerpt(version.json), kExportVersion);
  }
  const JsonValue& listed = document.at("runs");
  for (const JsonValue& field : document.fields()) {
    if (&field == &version || &field == &listed) continue;
    if (field.name != version.name && field.name != listed.name) {
      throw unknown_field(field.line, field.name);
    }
    throw Malformed(field.line, "\"{}\" is given twice", field.name);
  }
  for (JsonElements runs(listed); const JsonValue* run = runs.next();) sink(read_own_run(*run));
}

std::unique_ptr<RunWriter> make_export_writer() { return std::make_unique<ExportWriter>(); }

}  // namespace counters::exchange
