// SQLite, with owners for its handles and a STORE Failure for its errors.
#pragma once

#include <cstdint>
#include <filesystem>
#include <map>
#include <memory>
#include <string>
#include <string_view>
#include <variant>
#include <vector>

#include "base/failure.hpp"

struct sqlite3;
struct sqlite3_stmt;

namespace counters::service {

/// Another connection kept the write lock for too long. Trying again later may succeed.
struct StoreBusy : Failure {
  using Failure::Failure;
};

/// A page of the file is not what SQLite wrote.
struct StoreDamaged : Failure {
  using Failure::Failure;
};

struct Blob {
  std::string_view bytes;
};

/// Text and blobs are not copied, so they must outlive the statement.
using Parameter = std::variant<std::int64_t, std::string_view, Blob>;

class Database {
 public:
  enum class Access {
    kWrite,
    kEmpty,     ///< In memory; the file's name is only for messages.
    kSnapshot,  ///< Reads the main file as it is, without locks or files beside it.
  };

  class Statement {
   public:
    /// False after the last row.
    bool step();
    std::int64_t integer(int column) const;
    /// Valid until the next step.
    std::string_view bytes(int column) const;

   private:
    friend class Database;
    struct Finalize {
      void operator()(sqlite3_stmt* statement) const;
    };
    const Database* database_ = nullptr;
    std::unique_ptr<sqlite3_stmt, Finalize> handle_;
  };

  /// Rolls back unless committed.
  class Transaction {
   public:
    explicit Transaction(Database& database);
    Transaction(const Transaction&) = delete;
    ~Transaction();
    void commit();

   private:
    Database& database_;
  };

  Database(std::filesystem::path file, Access access);

  /// Any number of statements without parameters.
  void execute_script(const std::string& sql);
  /// Returns how many rows it changed.
  int execute(const std::string& sql, const std::vector<Parameter>& parameters);
  Statement query(const std::string& sql, const std::vector<Parameter>& parameters = {}) const;
  /// The first column of the first row; requires one.
  std::int64_t query_integer(const std::string& sql,
                             const std::vector<Parameter>& parameters = {}) const;
  /// Whether the file was removed or replaced since it was opened.
  bool has_moved() const;
  /// Skips the checkpoint on closing, which would fold the write-ahead log into the main file.
  void leave_untouched_on_close();

 private:
  struct Close {
    void operator()(sqlite3* handle) const;
  };
  void check(int status) const;
  void bind(const Statement& statement, const std::vector<Parameter>& parameters) const;

  std::filesystem::path file_;
  std::unique_ptr<sqlite3, Close> handle_;
  std::map<std::string, Statement> prepared_;  ///< Cached for execute(), by their SQL.
};

template <typename Message>
Message parse_stored(std::string_view bytes) {
  Message message;
  if (!message.ParseFromArray(bytes.data(), static_cast<int>(bytes.size()))) {
    throw Failure(Failure::kStore, "a stored run is damaged; restore the store from a backup");
  }
  return message;
}

}  // namespace counters::service
