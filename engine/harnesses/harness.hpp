// What measuring needs of a program that times its own benchmarks: to list them, to execute a short
// slice of some, and to read its figures. docs/harnesses.md says how each kind does that.
#pragma once

#include <functional>
#include <map>
#include <optional>
#include <span>
#include <string>
#include <vector>

#include "analysis/evidence/figure.hpp"
#include "engine/host/system_files.hpp"
#include "engine/process/launcher.hpp"

namespace counters::engine {

/// One of the programs that a build tool has made for a harness.
struct TestProgram {
  Launch launch;
  std::string package;   ///< Tells its benchmarks from those of the command's other programs.
  bool is_known = true;  ///< False for a program of some other harness, which cannot be measured.
};

struct Benchmark {
  std::string name;
  std::string
      full_name;  ///< With its package or file, for where `name` is not unique. May be empty.
  std::size_t program = 0;             ///< Which of the harness's programs has it.
  std::string reported_name;           ///< What the results call it.
  std::vector<std::string> selection;  ///< The arguments that leave out all others.
  std::optional<std::string> failure;  ///< Set if listing it showed that it fails or is skipped.
  bool may_be_other_output =
      false;  ///< The program prints a like line without being asked to list.
};
using Benchmarks = std::span<const Benchmark* const>;

/// How long each benchmark of a slice is timed.
struct SliceLength {
  Nanoseconds time{};
  std::optional<std::uint64_t> iterations;  ///< In place of `time`, if the harness can fix them.
};

/// What a slice gave for one benchmark.
struct SliceResult {
  enum State {
    kEnded,       ///< With figures or a failure.
    kNotReached,  ///< Another benchmark of the slice ended the process first.
    kUnknown,     ///< The program has no such benchmark: what was listed was other output.
  };
  State state = kEnded;
  std::optional<std::string> failure;  ///< It starts with "skipped" for a benchmark that was.
  double iterations = 0;
  std::vector<analysis::Figure> figures;         ///< Per iteration.
  std::map<std::string, bool> higher_is_better;  ///< For the figures of which the results say so.
};

/// How a harness executes what is not measured. Each keeps the standard output.
struct HarnessTools {
  using Execute = std::function<Launcher::Execution(const Launch&)>;
  Execute ask;      ///< For the harness's own program. It is killed if it hangs.
  Execute compile;  ///< For a build tool. It has all cores, and no limit on its time.
  Path folder;      ///< Private to this harness.
};

class Harness {
 public:
  virtual ~Harness() = default;

  virtual v1::Harness kind() const = 0;
  /// Those that pass the user's filter. Empty if the command turns out to be no such harness, or to
  /// have no benchmarks. Throws Failure if it fails.
  virtual std::vector<Benchmark> list() = 0;
  /// After list(): whether the command is meant to execute benchmarks, so that having none is a
  /// mistake, such as a filter that matches nothing.
  virtual bool expects_benchmarks() const { return false; }
  /// Whether a slice takes several benchmarks, as starting takes much longer than they do.
  virtual bool is_batched() const { return false; }
  /// Why a slice cannot be given a number of iterations. Null if it can.
  virtual const char* why_not_fixed() const { return "this harness picks its own iterations"; }
  /// The iterations that the user's command asks for.
  virtual std::optional<std::uint64_t> users_iterations() const { return std::nullopt; }

  virtual Launch slice(Benchmarks benchmarks, const SliceLength& length) const = 0;
  /// One result for each of `benchmarks`, from the execution of slice().
  virtual std::vector<SliceResult> read(Benchmarks benchmarks,
                                        const Launcher::Execution& execution) const = 0;
  /// Arguments for the user's own command that execute this benchmark alone.
  virtual std::vector<std::string> alone(const Benchmark& benchmark,
                                         std::uint64_t /*iterations*/) const {
    return benchmark.selection;
  }
};

}  // namespace counters::engine
