// The terminal's words, so that a page names a metric, a change or a run as its tables do.
#pragma once

#include "change_cells.hpp"
#include "formats/views.hpp"
#include "metric_cells.hpp"
