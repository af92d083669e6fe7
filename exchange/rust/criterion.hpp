// Makes a run from the folder or the console text of criterion. Throws Malformed.
#pragma once

#include <filesystem>
#include <optional>

#include "exchange/importing/pooled_run.hpp"

namespace counters::exchange {

/// Reads `target`, `target/criterion`, or a folder below it down to one baseline of one benchmark.
/// The run's time is that of the newest samples. Empty if there is no benchmark.
std::optional<v1::Run> read_criterion_folder(const std::filesystem::path& folder,
                                             ValueBudget& budget);

/// Reads what `cargo bench` printed, without its colours. Empty if no line is a result.
std::optional<v1::Run> read_criterion_text(std::string_view text, ValueBudget& budget);

}  // namespace counters::exchange
