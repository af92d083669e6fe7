// Includes the terminal views' wording, so that a page names a metric, a change or a run as the
// tables do.
#pragma once

#include "views/text/change_cells.hpp"
#include "views/text/metric_cells.hpp"
#include "views/text/views.hpp"
