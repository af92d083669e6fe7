// The commits between two others, as a bisection walks them.
#pragma once

#include <string>
#include <vector>

#include "experiments/revisions/repository.hpp"

namespace counters::experiments {

/// The questions that a search has about a history. Commits are full ids.
class Ancestry {
 public:
  virtual ~Ancestry() = default;

  /// From `first` to its descendant `last`, both included. Each is a parent of the next, and the
  /// first parent wherever that leads to `first`.
  virtual std::vector<std::string> chain(const std::string& first,
                                         const std::string& last) const = 0;
  virtual std::vector<std::string> parents(const std::string& commit) const = 0;
  /// Empty if they have no common ancestor.
  virtual std::string merge_base(const std::string& one, const std::string& other) const = 0;
};

class GitAncestry final : public Ancestry {
 public:
  explicit GitAncestry(engine::Path top) : top_(std::move(top)) {}

  std::vector<std::string> chain(const std::string& first, const std::string& last) const override;
  std::vector<std::string> parents(const std::string& commit) const override;
  std::string merge_base(const std::string& one, const std::string& other) const override;

  /// The commits that `last` has and `first` has not.
  std::uint32_t count(const std::string& first, const std::string& last) const;
  std::string subject(const std::string& commit) const;

 private:
  engine::Path top_;
};

}  // namespace counters::experiments
