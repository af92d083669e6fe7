// Carries the translator across an exec. It executes itself in place of the program, with the
// program's own arguments and environment, and one more variable that says what to load.
#pragma once

#include <optional>
#include <vector>

#include "translator/program/loader.hpp"

namespace counters::translator {

struct Handover {
  std::string translator, ledger;  ///< Paths.
  std::size_t tally = 0;           ///< The index of the one that the thread goes on with.
  int program = -1;                ///< A descriptor of the ELF file to load.
  std::string name;                ///< The path that was given to exec.
};

/// Takes the handover out of the environment, and restores the variables that were disguised.
/// Nothing if this process was not started by one.
std::optional<Handover> receive_handover(StartingStack& stack);

/// The arguments of execveat.
struct ExecRequest {
  int folder;
  std::string path;
  std::vector<std::string> arguments, environment;
  int flags = 0;
  std::optional<std::string> real_path;  ///< To open in place of `path`.
};

/// An execve of the translator, ready to be called.
class PreparedExec {
 public:
  /// Returns false if the program cannot be followed, or if the exec would fail.
  bool prepare(ExecRequest request, Handover handover);
  SystemCall call() const;
  /// After an exec that failed. A child of vfork shares this object with its parent, but not its
  /// descriptors, so no destructor closes anything.
  void close_program() const;

 private:
  std::string translator_;
  int program_ = -1;
  std::vector<std::string> strings_;
  std::vector<const char*> pointers_;  ///< The arguments, a null, the environment, a null.
  std::size_t argument_count_ = 0;
};

}  // namespace counters::translator
