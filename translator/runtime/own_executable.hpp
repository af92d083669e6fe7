// /proc/self/exe leads to the translator. These make it seem to lead to the program.
#pragma once

#include "translator/runtime/process.hpp"

namespace counters::translator {

/// Whether the program's string at `path` is that link, in any of its spellings.
bool names_own_executable(Address path);
/// Replaces that path in a call that opens or examines a file.
void redirect_paths(const Thread& thread, SystemCall& call);
/// For readlink and readlinkat. `arguments` starts with the path.
long do_readlink(Thread& thread, const SystemCall& call, std::span<const Address> arguments);

}  // namespace counters::translator
