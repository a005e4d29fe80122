#pragma once

#include <unistd.h>

#include <filesystem>
#include <map>
#include <memory>
#include <optional>
#include <string>
#include <vector>

#include <absl/strings/str_cat.h>
#include <gtest/gtest.h>

#include "libs/base/address.h"
#include "libs/base/event_loop.h"
#include "libs/base/log.h"
#include "libs/base/subprocess.h"
#include "services/api-server/journal/etcd/etcd_journal.h"
#include "services/api-server/journal/sqlite/sqlite_journal.h"
#include "tests/support/builders.h"

// Drives a SQLite or an etcd journal from a test, with calls that block.
namespace pinnace::api_server {

using Outcome = CommitResult::Outcome;

template <typename M>
ObjectPtr At(Revision revision, M message, size_t padding = 0) {
  message.mutable_metadata()->set_resource_version(absl::StrCat(revision));
  (*message.mutable_metadata()->mutable_annotations())["padding"] = std::string(padding, 'x');
  return Object::From(message);
}

inline ObjectPtr Pod(const std::string& name, Revision revision, size_t padding = 0) {
  return At(revision, test::MakePod(name), padding);
}

class JournalFixture : public testing::Test {
 protected:
  ~JournalFixture() override {
    journal_.reset();
    etcd_.Cancel();
    std::error_code ignored;
    std::filesystem::remove_all(folder_, ignored);
  }

  void OpenSqlite(const SqliteOptions& options = {}) {
    journal_.reset();
    journal_ = OpenSqliteJournal(loop_, folder_, options).value();
    Load();
  }

  // Starts a real etcd of one member, which `make test` puts on the PATH.
  void StartEtcd(const std::string& flag = "--quota-backend-bytes=0") {
    if (etcd_ports_.empty()) etcd_ports_ = FreePorts(2);
    const std::string client = absl::StrCat("http://127.0.0.1:", etcd_ports_[0]);
    const std::string peer = absl::StrCat("http://127.0.0.1:", etcd_ports_[1]);
    etcd_ = RunProgram(loop_,
                       {"etcd", "--data-dir", folder_, "--listen-client-urls", client,
                        "--advertise-client-urls", client, "--listen-peer-urls", peer,
                        "--heartbeat-interval=10", "--election-timeout=100", flag},
                       "", [](const absl::StatusOr<std::string>& output) {
                         Die("etcd ended: " + output.status().ToString());
                       });
  }

  std::string EtcdAddress() const { return absl::StrCat("127.0.0.1:", etcd_ports_[0]); }

  std::unique_ptr<Journal> NewEtcdJournal(EtcdOptions options = {}) {
    if (etcd_ports_.empty()) StartEtcd();
    options.url.addresses += EtcdAddress();
    return OpenEtcdJournal(loop_, std::move(options));
  }

  void OpenEtcd(EtcdOptions options = {}) {
    if (journal_) journal_->Resign();
    journal_ = NewEtcdJournal(std::move(options));
    Load();
  }

  absl::StatusOr<JournalState> TryLoad() {
    absl::StatusOr<JournalState> state;
    journal_->Load([&](absl::StatusOr<JournalState> loaded) {
      state = std::move(loaded);
      loop_.Stop();
    });
    loop_.Run();
    return state;
  }

  JournalState Load() { return TryLoad().value(); }

  Outcome Commit(std::vector<JournalChange> changes) {
    const Revision revision = changes.back().object->revision();
    Outcome outcome = Outcome::kUnknown;
    journal_->Commit({"cluster-1", revision, std::move(changes)}, [&](const CommitResult& result) {
      outcome = result.outcome;
      loop_.Stop();
    });
    loop_.Run();
    return outcome;
  }

  Outcome Replace(const std::vector<ObjectPtr>& pods, Revision revision) {
    JournalState state{"cluster-2", revision};
    for (const ObjectPtr& pod : pods) state.rows.push_back({"pods", pod->key(), pod->bytes()});
    Outcome outcome = Outcome::kUnknown;
    journal_->Replace(std::move(state), [&](const CommitResult& result) {
      outcome = result.outcome;
      loop_.Stop();
    });
    loop_.Run();
    return outcome;
  }

  // Returns the bytes of each stored object, under a name such as "pods default/a".
  std::map<std::string, std::string> Objects() {
    JournalState state = Load();
    std::map<std::string, std::string> objects;
    for (const auto* rows : {&state.rows, &state.recent}) {
      for (const JournalRow& row : *rows) {
        const std::string key = absl::StrCat(row.kind, " ", row.key.ToString());
        objects[key] = row.bytes;
        if (row.removed) objects.erase(key);
      }
    }
    return objects;
  }

  // Returns each stored object as "pods default/a@1", sorted.
  std::vector<std::string> Rows() {
    std::vector<std::string> rows;
    for (const auto& [key, bytes] : Objects()) {
      rows.push_back(absl::StrCat(key, "@", Object(kinds::kNode, bytes).revision()));
    }
    return rows;
  }

  const std::filesystem::path folder_ =
      std::filesystem::path(testing::TempDir()) / absl::StrCat("pinnace-journal-", getpid());
  EventLoop loop_;
  std::vector<int> etcd_ports_;
  Handle etcd_;
  std::unique_ptr<Journal> journal_;
};

}  // namespace pinnace::api_server
