// Does the kernel's part of an exec: maps a program and its dynamic linker, and lays out its stack.
#pragma once

#include <vector>

#include "translator/program/address_space.hpp"

namespace counters::translator {

/// What the kernel put on the stack for the translator. The program gets the same strings.
struct StartingStack {
  std::vector<Address> arguments, environment;
  std::vector<Elf64_auxv_t> auxiliary;  ///< With the AT_NULL at its end.
  Address top = 0;                      ///< Just above the vectors, which the program's replace.
};

/// `arguments` is main's argv.
StartingStack read_starting_stack(char** arguments);

struct LoadedProgram {
  Address entry, stack_pointer;
  Address stack_floor;  ///< The lowest address to which the stack may grow.
  bool is_static;
};

/// Overwrites the stack below `stack.top`, so the caller must run on another. `name` is the path
/// that was given to exec. Nothing if the program cannot be mapped.
std::optional<LoadedProgram> load_program(int descriptor, const std::string& name,
                                          StartingStack stack, AddressSpace& space);

}  // namespace counters::translator
