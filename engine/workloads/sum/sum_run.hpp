// Measures a sum from start to end. It pins the calling thread, starts others and may map
// gigabytes, so it belongs in a process of its own.
#pragma once

#include "engine/affinity.hpp"
#include "engine/sampler.hpp"

namespace counters::engine {

/// A run with its state, host, cases and warnings. Throws Failure if nothing can be reported.
/// `on_part` gets each size but the last as it ends.
v1::Run measure_sum(const v1::RunSpec& spec, Place place, const ProgressSink& progress,
                    const PartSink& on_part = {});

}  // namespace counters::engine
