// Turns a list request into SQL whose cost depends on the size of the page, not of the store.
#pragma once

#include <optional>

#include "counters/v1/service.pb.h"
#include "daemon/store/database.hpp"

namespace counters::service {

struct ListQuery {
  std::string clauses;  ///< What follows WHERE. It selects one row more than `limit`.
  std::vector<Parameter> parameters;
  std::size_t limit = 0;
};

/// The parameters point into `request`. Throws an INVALID Failure for a wrong limit or page.
ListQuery make_list_query(const Database& database, const v1::ListRequest& request,
                          std::optional<std::int64_t> uid);

std::string page_after(std::int64_t submitted_us, std::int64_t number);

}  // namespace counters::service
