// Follows the code of each process, and turns a thread's snapshot into a stack.
#pragma once

#include <set>

#include "engine/process/observed_process.hpp"
#include "profile/runtimes/perf_map.hpp"
#include "profile/stacks/unwinder.hpp"
#include "profile/symbols/modules.hpp"
#include "profile/tracking/execution.hpp"
#include "profile/tracking/record.hpp"

namespace counters::profile {

/// What lasts from one execution to the next.
struct CodeReader {
  Modules modules;
  Unwinder unwinder;
  RuntimeSwitches switches;
  std::string folder;                  ///< The commands' working folder.
  std::set<std::string> refused_maps;  ///< A sentence for each.
};

class Processes {
 public:
  /// No process is older than `started`. `reader` must outlive this.
  Processes(CodeReader& reader, std::chrono::system_clock::time_point started);
  Processes(const Processes&) = delete;
  /// Removes the perf maps that are left.
  ~Processes();

  /// For a process that is running already. Its files are opened at once, before any is replaced.
  void adopt(engine::Task task);
  void fork(pid_t parent, pid_t child);
  void exec(pid_t process);
  /// `time` is that of its record, or 0 if that is not known.
  void map(pid_t process, Mapping mapping, std::uint64_t time);
  void end(pid_t process);

  /// Adds the stack of a sample to `stacks`. It starts with kStackCut if its root was not found.
  StackId stack_of(const Record& sample, StackTable& stacks);
  /// Ends all processes, and names the generated code in the execution's stacks.
  void finish(Execution& execution);

 private:
  struct Process {
    std::uint32_t number = 0;  ///< Unlike its id, this changes with an exec and is never reused.
    AddressSpace space;
    std::optional<PerfMap> perf_map;
    PerfMap::Names generated;  ///< The addresses in generated code that stacks have had.
  };

  Process& process_of(pid_t id);
  Module& module_of(pid_t thread, const Mapping& mapping);
  std::optional<Location> locate(engine::Task task, Process& process, std::uint64_t address);

  CodeReader& reader_;
  std::chrono::system_clock::time_point started_;
  std::unordered_map<pid_t, Process> live_;
  std::uint32_t numbered_ = 0;
  std::map<std::pair<std::uint64_t, std::string>, Module*> opened_;  ///< By inode and path.
  /// For code that a process has inherited: the number of the process that generated it.
  std::map<std::pair<std::uint32_t, std::uint64_t>, std::uint32_t> generators_;
  std::map<std::pair<std::uint32_t, std::uint64_t>, Location> named_;  ///< By owner and address.
};

}  // namespace counters::profile
