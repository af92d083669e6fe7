// A temporary folder, also for fixture /proc and /sys trees.
#pragma once

#include <gmock/gmock.h>

#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <string>

#include "base/failure.hpp"

namespace counters {

class Scratch {
 public:
  Scratch() {
    std::string pattern = std::filesystem::temp_directory_path() / "counters-XXXXXX";
    if (mkdtemp(pattern.data()) == nullptr) throw std::runtime_error(errno_text());
    path_ = pattern;
  }
  Scratch(const Scratch&) = delete;
  ~Scratch() { remove_all(path_); }

  const std::filesystem::path& path() const { return path_; }
  void write(const std::string& file, const std::string& text) const {
    create_directories((path_ / file).parent_path());
    std::ofstream(path_ / file) << text << '\n';
  }

 private:
  std::filesystem::path path_;
};

/// The message of the Failure with `code` that `action` throws, or words that say it threw none.
template <typename Action>
std::string failure_of(Failure::Code code, const Action& action) {
  try {
    action();
  } catch (const Failure& failure) {
    return failure.code() == code ? failure.what() : "a failure with another code";
  }
  return "no failure";
}

template <typename Action>
std::string refusal_of(const Action& action) {
  return failure_of(Failure::kInvalid, action);
}

}  // namespace counters
