// The store's index of the cases of finished runs. It answers requests for histories and labels
// without reading any run. Each `uid` is a result of stored_uid().
#pragma once

#include "counters/v1/service.pb.h"
#include "daemon/store/database.hpp"

namespace counters::service {

/// Call these two within a transaction. `number` is the run's key in the table `runs`.
void index_cases(Database& database, const v1::Run& run, std::int64_t number, std::int64_t uid);
void forget_cases(Database& database, std::int64_t number);

/// Throws NOT_FOUND, or INVALID if the name is ambiguous.
v1::CaseSummaries read_history(const Database& database, const v1::HistoryRequest& request,
                               std::int64_t uid);
v1::Conditions read_automatic_conditions(const Database& database, const std::string& key,
                                         std::int64_t uid);

v1::Selection select_labelled(const Database& database, const std::string& label, std::int64_t uid);

}  // namespace counters::service
