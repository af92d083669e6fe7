#include "daemon/store/store.hpp"

#include "engine/host/system_files.hpp"
#include "tests/support/scratch.hpp"
#include "tests/support/text_format.hpp"

namespace counters::service {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr User kAda = 70001;
constexpr User kBo = 70002;

class Stored : public testing::Test {
 protected:
  void save(const std::string& id, User owner, const std::string& fields = "") {
    v1::Run run = from_text<v1::Run>("state: DONE id: '" + id + "'");
    run.mutable_submitted()->set_seconds(++seconds_);
    run.MergeFrom(from_text<v1::Run>(fields));
    store_.save({&run, 1}, owner, true);
  }

  std::vector<std::string> ids(const std::string& filter, User viewer = kAda) {
    auto request = from_text<v1::ListRequest>(filter);
    std::vector<std::string> found;
    do {
      const v1::RunList page = store_.list(request, viewer);
      for (const v1::RunSummary& run : page.runs()) found.push_back(run.id());
      request.set_page(page.next_page());
    } while (!request.page().empty());
    return found;
  }

  Scratch scratch_;
  const std::filesystem::path directory_ = scratch_.path() / "odd ?#% name";
  Store store_{directory_};
  std::int64_t seconds_ = 0;
};

TEST_F(Stored, FiltersCombine) {
  save("a", kAda, "label: 'old' cases { name: 'sum/avx2/u8/1K' }");
  save("b", kAda, "label: 'new' state: FAILED cases { name: 'sum/scalar/u8/1K' }");
  save("c", kAda,
       "label: 'new' cases { name: 'sum/avx2/f32/1K' } cases { name: 'sum/avx2/f32/2K' }");
  save("d", kAda);
  EXPECT_THAT(ids(""), ElementsAre("d", "c", "b", "a"));
  EXPECT_THAT(ids("label: 'new'"), ElementsAre("c", "b"));
  EXPECT_THAT(ids("label: ''"), ElementsAre("d"));
  EXPECT_THAT(ids("case_name: 'avx2' limit: 1"), ElementsAre("c", "a"));
  EXPECT_THAT(ids("label: 'new' states: [DONE, QUEUED]"), ElementsAre("c"));
  EXPECT_THAT(ids("since { seconds: 2 } until { seconds: 4 } limit: 1"), ElementsAre("c", "b"));
}

TEST_F(Stored, UsersTextStaysText) {
  save("a", kAda, R"(label: "x' OR '1'='1" cases { name: '100%' })");
  save("b", kAda, "cases { name: '100 or so' }");
  EXPECT_THAT(ids(R"(label: "x' OR '1'='1")"), ElementsAre("a"));
  EXPECT_THAT(ids("case_name: '0%'"), ElementsAre("a"));
  EXPECT_THAT(refusal_of([&] { ids("page: '1.1 OR 1'"); }), HasSubstr("next_page"));
}

TEST_F(Stored, PagesNeitherSkipNorRepeatRunsOfOneInstant) {
  std::vector<v1::Run> runs(700, from_text<v1::Run>("state: DONE cases { name: 'common' }"));
  std::vector<std::string> expected;
  for (v1::Run& run : runs) {
    run.set_id(std::to_string(expected.size()));
    run.mutable_submitted()->set_seconds(std::ssize(expected) / 100);
    expected.insert(expected.begin(), run.id());
  }
  store_.save(runs, kAda, false);
  EXPECT_EQ(ids("limit: 33"), expected);
  EXPECT_EQ(ids("limit: 70 case_name: 'common'"), expected);
}

TEST_F(Stored, AUserFindsOnlyTheirOwnRunsAndRootAll) {
  save("ab1", kAda);
  save("ab2", kBo);
  EXPECT_THAT(ids("", kBo), ElementsAre("ab2"));
  EXPECT_THAT(ids("", kRoot), ElementsAre("ab2", "ab1"));
  EXPECT_EQ(store_.find("AB", kAda).summary.id(), "ab1");
  EXPECT_EQ(store_.find("last", kAda).summary.id(), "ab1");
  EXPECT_EQ(store_.find("ab2", kRoot).summary.uid(), kBo);
  EXPECT_THAT(failure_of(Failure::kNotFound, [&] { store_.find("ab2", kAda); }), HasSubstr("ab2"));
  EXPECT_THAT(refusal_of([&] { store_.find("ab", kRoot); }), HasSubstr("ab1 and ab2"));
}

TEST_F(Stored, RemovingARunLeavesNothingOfIt) {
  save("a", kAda, "cases { name: 'own' } cases { name: 'shared' }");
  save("b", kAda, "cases { name: 'shared' }");
  store_.remove(store_.find("a", kAda));
  const Database database(directory_ / "runs.db", Database::Access::kWrite);
  for (const std::string table : {"runs", "run_data", "cases", "case_names"}) {
    EXPECT_EQ(database.query_integer("SELECT count(*) FROM " + table), 1) << table;
  }
}

TEST_F(Stored, ARunIsAnOrphanOnlyOnceItsHolderIsGone) {
  const auto run = from_text<v1::Run>("id: 'a' state: RUNNING");
  std::optional<Store> holder(directory_);
  holder->save({&run, 1}, kAda, false);
  const Store::Row row = store_.held_elsewhere().at(0);
  EXPECT_FALSE(store_.is_orphan(row));
  holder.reset();
  EXPECT_TRUE(store_.is_orphan(row));
  EXPECT_TRUE(store_.adopt(row));
  EXPECT_FALSE(Store(directory_).adopt(row));
}

TEST_F(Stored, AnImportIsUnseenUntilItIsWhole) {
  std::vector runs{
      from_text<v1::Run>("id: 'a' label: 'l' state: DONE cases { name: 'x' key: 'x' }")};
  const auto history = from_text<v1::HistoryRequest>("name: 'x' only_key: true");
  v1::Imported imported;
  store_.stage(runs, kAda, imported);
  EXPECT_THAT(ids("", kRoot), testing::IsEmpty());
  EXPECT_EQ(store_.history(history, kAda).key(), "");
  EXPECT_EQ(store_.labelled("l", kAda).entries_size(), 0);
  EXPECT_THAT(failure_of(Failure::kNotFound, [&] { store_.find("~", kRoot); }),
              HasSubstr("no run"));
  EXPECT_FALSE(Store(directory_).remove_one_staged()) << "its importer is alive";
  store_.publish(kAda, imported);
  EXPECT_THAT(ids(""), ElementsAre("a"));
  EXPECT_EQ(store_.history(history, kAda).summaries_size(), 1);
}

TEST_F(Stored, OfTwoEqualImportsAtOnceOneAddsTheRunsAndNeitherLeavesAnything) {
  std::vector runs{from_text<v1::Run>("id: 'a' state: DONE cases { name: 'x' key: 'x' }")};
  v1::Imported first, second;
  {
    Store other(directory_);
    store_.stage(runs, kAda, first);
    other.stage(runs, kAda, second);
    store_.publish(kAda, first);
    other.publish(kAda, second);
  }
  EXPECT_EQ(std::pair(first.added_size(), second.known_size()), std::pair(1, 1));
  EXPECT_TRUE(store_.remove_one_staged());
  EXPECT_FALSE(store_.remove_one_staged());
  const Database database(directory_ / "runs.db", Database::Access::kWrite);
  for (const std::string table : {"runs", "run_data", "cases", "case_summaries"}) {
    EXPECT_EQ(database.query_integer("SELECT count(*) FROM " + table), 1) << table;
  }
}

TEST_F(Stored, IsPrivateToItsOwner) {
  using std::filesystem::perms;
  save("a", kAda);
  EXPECT_EQ(status(directory_).permissions(), perms::owner_all);
  for (const auto& file : std::filesystem::directory_iterator(directory_)) {
    EXPECT_EQ(file.status().permissions(), perms::owner_read | perms::owner_write) << file;
  }
}

TEST_F(Stored, AFileThatIsNotOursToChangeIsRefusedUntouched) {
  const std::filesystem::path file = directory_ / "runs.db";
  ASSERT_EQ(Store(directory_).find_write_error(), std::nullopt);
  const auto expect_refusal = [&](const std::string& words) {
    const auto before = engine::read_text(file);
    EXPECT_THAT(failure_of(Failure::kStore, [&] { ids(""); }), HasSubstr(words));
    EXPECT_THAT(failure_of(Failure::kStore, [&] { save("a", kAda); }), HasSubstr(words));
    EXPECT_EQ(engine::read_text(file), before);
    EXPECT_EQ(std::distance(std::filesystem::directory_iterator(directory_), {}), 1);
  };
  Database(file, Database::Access::kWrite).execute_script("PRAGMA user_version = 99");
  expect_refusal("format 99, which is newer");
  Database(file, Database::Access::kWrite).execute_script("PRAGMA application_id = 7");
  expect_refusal("another program's database");
  std::ofstream(file) << std::string(5000, 'x');
  expect_refusal("not a database");
}

}  // namespace
}  // namespace counters::service
