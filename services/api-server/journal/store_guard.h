#pragma once

#include <filesystem>
#include <functional>
#include <mutex>
#include <stop_token>
#include <string>

#include <absl/status/statusor.h>

#include "libs/contracts/store_mark.h"
#include "services/api-server/journal/storage.h"

namespace pinnace::api_server {

struct GuardOptions {
  // Where the files of libs/contracts/store_mark.h are. If this path is empty, only damage is
  // detected.
  std::filesystem::path folder;
  // This callback runs on any thread, with the reason why the store cannot be served until the user
  // has done something.
  std::function<void(const absl::Status&)> on_refusal = [](const absl::Status&) {};
};

// Keeps an api-server from serving a store that is damaged, lost, older than it has been, or
// another cluster's. Agents would trust such a store, and remove the pods that it does
// not name.
//
// The user overrules a refusal with a file, which counts for one load. The cluster then goes on
// under a new id and far beyond any revision that it has had, as it does after a restore.
class StoreGuard {
 public:
  // `mark_name` is kSqliteMarkFile or kEtcdMarkFile.
  StoreGuard(GuardOptions options, const std::string& mark_name);

  // Reads `storage`, judges it, and brings it to the present format.
  absl::StatusOr<JournalState> Load(Storage& storage, const std::stop_token& stop);

  // Any thread may call RaiseMark(), RaiseMarkIfOwn() and DropConsent().

  // Notes that `reached` is durable, by raising the mark: the highest revision that the store is
  // known to have had. The mark never goes down.
  void RaiseMark(const StoreMark& reached);
  // Raises the mark from a store that no api-server may have judged yet, and so ignores the store
  // of another cluster.
  void RaiseMarkIfOwn(const StoreMark& seen);
  // Deletes the user's files of consent, so that they cannot apply to some later loss.
  void DropConsent() const;

 private:
  bool HasConsent(const char* file) const;
  absl::StatusOr<StoreMark> mark() const;
  absl::StatusOr<JournalState> Accept(Storage& storage, StoredState stored);
  absl::StatusOr<JournalState> Overrule(Storage& storage, StoredState stored, Revision mark,
                                        const std::string& fault);

  const GuardOptions options_;
  const std::filesystem::path mark_file_;
  bool has_loaded_ = false;  // Only the journal's thread uses this.

  mutable std::mutex mutex_;
  absl::StatusOr<StoreMark> mark_ = StoreMark();  // An error if a newer Pinnace wrote the file.
  bool mark_is_stale_ = false;                    // Whether the last write of the file failed.
};

}  // namespace pinnace::api_server
