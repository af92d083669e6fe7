#include "exchange/catch2/catch2.hpp"

#include <algorithm>
#include <boost/property_tree/xml_parser.hpp>
#include <cmath>
#include <sstream>

#include "exchange/importing/lines.hpp"

namespace counters::exchange {
namespace {

using XmlElement = boost::property_tree::ptree;

constexpr int kDeepestXml = 200;
constexpr std::string_view kBenchmarkTag = "<BenchmarkResults";

/// The parser recurses, so this is checked beforehand.
void check_xml_depth(std::string_view xml, std::size_t line) {
  int depth = 0;
  for (std::size_t at = 0; at + 1 < xml.size(); ++at) {
    const std::string_view pair = xml.substr(at, 2);
    if (pair == "</" || pair == "/>") {
      depth = std::max(depth - 1, 0);
    } else if (pair[0] == '<' && pair != "<!" && pair != "<?" && ++depth > kDeepestXml) {
      throw Malformed(line, "the XML is nested more than {} deep", kDeepestXml);
    }
  }
}

XmlElement parse_report(std::string_view xml, std::size_t line) {
  check_xml_depth(xml, line);
  std::istringstream stream{std::string(xml)};
  XmlElement document;
  try {
    read_xml(stream, document, boost::property_tree::xml_parser::no_comments);
  } catch (const boost::property_tree::xml_parser_error& error) {
    throw Malformed(line + std::max<std::size_t>(error.line(), 1) - 1,
                    "Catch2's XML is damaged: {}; its option --out FILE keeps other output apart",
                    error.message());
  }
  return document;
}

std::string attribute_of(const XmlElement& element, const std::string& name) {
  return element.get("<xmlattr>." + name, "");
}

/// Adds the benchmarks of one report to a run. The parser keeps no line numbers, so errors name the
/// report's first line and the benchmark.
class ReportReader {
 public:
  ReportReader(PooledRun& run, std::size_t line) : run_(&run), line_(line) {}

  /// `path` has the names of the test case and the sections around `parent`.
  void read_children(const XmlElement& parent, const std::string& path) {
    for (const auto& [tag, child] : parent) {
      if (tag == "BenchmarkResults") {
        read_benchmark(child, path);
      } else if (tag == "TestCase" || tag == "Section") {
        read_children(child, path + attribute_of(child, "name") + "/");
      } else {
        read_children(child, path);
      }
    }
  }

 private:
  void read_benchmark(const XmlElement& results, const std::string& path) {
    const std::string name = attribute_of(results, "name");
    // A name recurs within a report for each value of a generator, which is another benchmark.
    const std::string key = keys_.claim(path + name);
    ImportedCase& benchmark = run_->case_for(name, key, line_);
    if (const auto failed = results.get_child_optional("failed")) {
      return benchmark.fail("failed: " + attribute_of(*failed, "message"));
    }
    const auto amount = [&](const char* where, const char* what) {
      const std::string text = results.get(where, "");
      const double value = to_number(text).value_or(NAN);
      if (std::isfinite(value) && value >= 0) return value;
      throw Malformed(line_,
                      "in this report, the {} of {} must be a number of 0 or more, not \"{}\"",
                      what, excerpt(key), excerpt(text));
    };
    analysis::Figure time =
        imported_figure(kWallTime, "ns", amount("mean.<xmlattr>.value", "mean"));
    time.note = "each sample is Catch2's mean of one run";
    benchmark.add_sample(
        amount("<xmlattr>.samples", "samples") * amount("<xmlattr>.iterations", "iterations"),
        {time}, line_);
  }

  PooledRun* run_;
  std::size_t line_;
  UniqueNames keys_;
};

/// The tag that ends a report, if `line` starts one.
std::optional<std::string_view> end_of_report(std::string_view line) {
  if (contains(line, "<Catch2TestRun")) return "</Catch2TestRun>";
  if (contains(line, "<Catch ") || contains(line, "<Catch>")) return "</Catch>";
  return std::nullopt;
}

}  // namespace

std::optional<v1::Run> read_catch2(std::string_view text, ValueBudget& budget) {
  if (!contains(text, kBenchmarkTag)) return std::nullopt;
  PooledRun run("catch2", budget);
  std::size_t read_up_to = 0;
  for (Lines lines(text); const std::optional<Line> line = lines.next();) {
    const std::size_t line_start = line->text.data() - text.data();
    const auto end_tag = line_start < read_up_to ? std::nullopt : end_of_report(line->text);
    if (!end_tag) continue;
    const std::size_t start = text.find("<Catch", line_start);
    const std::size_t end = text.find(*end_tag, start);
    read_up_to = end == text.npos ? text.size() : end + end_tag->size();
    const std::string_view xml = text.substr(start, read_up_to - start);
    if (!contains(xml, kBenchmarkTag)) continue;
    if (end == text.npos) {
      throw Malformed(line->number, "Catch2's XML is cut short: it has no {}", *end_tag);
    }
    ReportReader(run, line->number).read_children(parse_report(xml, line->number), "");
  }
  if (run.is_empty()) return std::nullopt;
  run.expect_few_samples("Catch2 writes one mean for each benchmark, and not its samples");
  return run.finish();
}

}  // namespace counters::exchange
