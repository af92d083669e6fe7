// /proc/self/exe leads to the translator. These make it seem to lead to the program.
#pragma once

#include "translator/runtime/process.hpp"

namespace counters::translator {

/// Whether the program's string at `path` is that link, in any of its spellings.
bool names_own_executable(Address path);
/// Whether an open or openat would let the program change its code unseen, through /proc/self/mem.
bool opens_own_memory(const SystemCall& call);
/// Replaces /proc/self/exe in a call that opens, examines or executes a file.
void redirect_paths(const Thread& thread, SystemCall& call);
/// For readlink and readlinkat. `arguments` starts with the path.
long do_readlink(Thread& thread, const SystemCall& call, std::span<const Address> arguments);

}  // namespace counters::translator
