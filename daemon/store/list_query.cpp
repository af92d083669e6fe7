#include "daemon/store/list_query.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>
#include <sstream>

#include "base/failure.hpp"
#include "base/quantities.hpp"
#include "proto/times.hpp"

namespace counters::service {
namespace {

constexpr std::size_t kDefaultPage = 20;
constexpr std::size_t kLargestPage = 1000;
constexpr char kMatchingNames[] =
    "(SELECT number FROM case_names WHERE instr(lower(name), lower(?)) > 0)";

void add_clause(ListQuery& query, const std::string& clause, const std::vector<Parameter>& values) {
  query.clauses += " AND " + clause;
  query.parameters.insert(query.parameters.end(), values.begin(), values.end());
}

/// A rare case is found through the index of cases. For a common case that index would gather every
/// run that has it, while scanning the runs from the newest soon fills a page.
bool is_rare_case(const Database& database, const std::string& part) {
  constexpr int kRare = 500;
  return database.query_integer(
             fmt::format("SELECT count(*) FROM (SELECT 1 FROM cases WHERE name IN {} LIMIT {})",
                         kMatchingNames, kRare),
             {part}) < kRare;
}

void add_page(ListQuery& query, const std::string& page, const char* time) {
  std::istringstream text(page);
  std::int64_t submitted_us = 0;
  std::int64_t number = 0;
  char separator = 0;
  if (!(text >> submitted_us >> separator >> number) || page_after(submitted_us, number) != page) {
    throw Failure(Failure::kInvalid, "'{}' is not the next_page of an earlier list", page);
  }
  add_clause(query, fmt::format("{} <= ? AND (+submitted_us < ? OR +number < ?)", time),
             {submitted_us, submitted_us, number});
}

}  // namespace

std::string page_after(std::int64_t submitted_us, std::int64_t number) {
  return fmt::format("{}.{}", submitted_us, number);
}

// A plus sign keeps SQLite from using that column's index, so that it uses the index of the
// narrowest filter. The state 0 is that of a run which an import has only staged.
ListQuery make_list_query(const Database& database, const v1::ListRequest& request,
                          std::optional<std::int64_t> uid) {
  if (request.limit() > kLargestPage) {
    throw Failure(Failure::kInvalid, "a page holds at most {} runs", kLargestPage);
  }
  ListQuery query{"+state != 0", {}, request.limit() == 0 ? kDefaultPage : request.limit()};
  const bool case_leads = request.has_case_name() && is_rare_case(database, request.case_name());
  bool has_leader = case_leads;
  const auto column = [&](const char* name) {
    return std::string(std::exchange(has_leader, true) ? "+" : "") + name;
  };
  if (case_leads) {
    add_clause(query,
               fmt::format("number IN (SELECT run FROM cases WHERE name IN {})", kMatchingNames),
               {request.case_name()});
  } else if (request.has_case_name()) {
    add_clause(query,
               fmt::format("EXISTS (SELECT 1 FROM cases WHERE run = runs.number AND +name IN {})",
                           kMatchingNames),
               {request.case_name()});
  }
  if (request.has_label()) add_clause(query, column("label") + " = ?", {request.label()});
  if (!request.states().empty()) {
    const std::set<int> states(request.states().begin(), request.states().end());
    add_clause(query, fmt::format("{} IN ({})", column("state"), fmt::join(states, ",")), {});
  }
  if (uid) add_clause(query, column("uid") + " = ?", {*uid});
  const char* time = case_leads ? "+submitted_us" : "submitted_us";
  // Add the page's bound first: given two upper bounds, SQLite seeks to the first.
  if (!request.page().empty()) add_page(query, request.page(), time);
  if (request.has_since()) {
    add_clause(query, fmt::format("{} >= ?", time), {to_microseconds(request.since())});
  }
  if (request.has_until()) {
    add_clause(query, fmt::format("{} < ?", time), {to_microseconds(request.until())});
  }
  query.clauses += fmt::format(" ORDER BY {} DESC, number DESC LIMIT {}", time, query.limit + 1);
  return query;
}

}  // namespace counters::service
