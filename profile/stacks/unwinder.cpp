#include "profile/stacks/unwinder.hpp"

namespace counters::profile {
namespace {

constexpr std::size_t kMostFrames = 4096;
constexpr std::uint64_t kWordBytes = 8;

/// The registers of one frame after another. Each step returns false if it finds no caller.
class Walk {
 public:
  explicit Walk(const Snapshot& snapshot) : snapshot_(snapshot), registers_(snapshot.registers) {}

  /// An address within the frame's current instruction.
  std::uint64_t address() const { return registers_[kProgramCounter] - (has_called_ ? 1 : 0); }
  std::uint64_t frame_pointer() const { return registers_[kFramePointer]; }
  std::uint64_t stack_pointer() const { return registers_[kStackPointer]; }

  bool step_by(const FrameRule& rule) {
    const std::optional<std::uint64_t> frame = frame_address(rule);
    if (!frame || (has_called_ && !rule.is_signal && *frame <= stack_pointer())) return false;
    Registers caller = registers_;
    for (const auto& [number, expression] : rule.saved) {
      const std::optional<std::uint64_t> value = expression.evaluate(registers_, *frame, snapshot_);
      // A register that an epilogue has popped lies below the copy, and has its value back already.
      if (value) caller[number] = *value;
      if (!value && number == rule.return_register) return false;
    }
    registers_ = caller;
    enter(*frame, caller[rule.return_register]);
    has_called_ = !rule.is_signal;
    is_stack_pointer_known_ = true;
    return true;
  }

  bool step_by_frame_pointer() {
    const std::uint64_t frame = frame_pointer();
    const auto outer = snapshot_.word_at(frame);
    const auto return_address = snapshot_.word_at(frame + kWordBytes);
    if (frame < stack_pointer() || frame % kWordBytes != 0 || !outer || !return_address)
      return false;
    registers_[kFramePointer] = *outer;
    enter(frame + 2 * kWordBytes, *return_address);
    is_stack_pointer_known_ = !kIsArm;  // There, a frame may reach above its record.
    return true;
  }

  /// For a frame of known size, whose last word is its return address.
  bool step_over(std::uint64_t words) {
    const std::uint64_t end = stack_pointer() + words * kWordBytes;
    const auto return_address = snapshot_.word_at(end - kWordBytes);
    if (return_address) enter(end, *return_address);
    return return_address.has_value();
  }

 private:
  void enter(std::uint64_t stack, std::uint64_t return_address) {
    registers_[kStackPointer] = stack;
    registers_[kProgramCounter] = return_address & kAddressBits;
    has_called_ = true;
  }

  std::optional<std::uint64_t> frame_address(const FrameRule& rule) const {
    if (is_stack_pointer_known_) return rule.frame_address.evaluate(registers_, 0, snapshot_);
    // The frame pointer points to where the function saved its caller's, and the rule says how far
    // that is from the frame's address.
    for (const auto& [number, expression] : rule.saved) {
      if (number == kFramePointer && expression.operations.size() == 3)
        return frame_pointer() - expression.operations[1].first;
    }
    return std::nullopt;
  }

  const Snapshot& snapshot_;
  Registers registers_;
  bool has_called_ = false, is_stack_pointer_known_ = true;
};

/// For code without a table. The dynamic loader's entry has none, nor has a stripped Go program.
bool is_root(const Location& location, const Walk& walk) {
  constexpr std::uint64_t kEntryBytes = 96;
  const ElfFile* file = location.module != nullptr ? location.module->file() : nullptr;
  if (file == nullptr) return false;
  return (file->entry() != 0 && location.address - file->entry() < kEntryBytes) ||
         (file->is_go() && walk.frame_pointer() == 0);
}

/// CPython calls each Python function through a generated stub that is named after the function.
/// On x86-64 the stub's frame is two words, and most versions set no frame pointer in it.
bool is_python_stub(const std::vector<Location>& frames, const Walk& walk) {
  if (kIsArm || frames.size() < 2 || frames.back().module != nullptr) return false;
  const Module* callee = frames[frames.size() - 2].module;
  return callee != nullptr && callee->name().find("python") != std::string::npos &&
         walk.frame_pointer() != walk.stack_pointer();
}

}  // namespace

const FrameRule* Unwinder::rule_at(const Location& location) {
  if (location.module == nullptr || location.module->file() == nullptr) return nullptr;
  return rules_.try_emplace(location.module, *location.module->file())
      .first->second.at(location.address);
}

Unwinder::Stack Unwinder::unwind(const Snapshot& snapshot, const Locate& locate) {
  Stack stack;
  for (Walk walk(snapshot); stack.frames.size() < kMostFrames;) {
    const std::optional<Location> location = locate(walk.address());
    if (!location) break;
    stack.frames.push_back(*location);
    const FrameRule* rule = rule_at(*location);
    stack.is_whole = rule != nullptr ? rule->is_root : is_root(*location, walk);
    if (stack.is_whole) break;
    const bool has_caller = rule != nullptr                      ? walk.step_by(*rule)
                            : is_python_stub(stack.frames, walk) ? walk.step_over(2)
                                                                 : walk.step_by_frame_pointer();
    if (!has_caller) break;
  }
  return stack;
}

}  // namespace counters::profile
