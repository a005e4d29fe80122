#include "services/api-server/journal/store_guard.h"

#include <algorithm>
#include <system_error>
#include <utility>

#include <absl/strings/str_cat.h>
#include <absl/time/clock.h>

#include "libs/base/log.h"
#include "libs/base/random.h"
#include "services/api-server/journal/salvage.h"
#include "services/api-server/journal/store_verdict.h"

namespace pinnace::api_server {

StoreGuard::StoreGuard(GuardOptions options, const std::string& mark_name)
    : options_(std::move(options)), mark_file_(options_.folder / mark_name) {
  if (!options_.folder.empty()) mark_ = ReadStoreMark(mark_file_);
  if (mark_.ok() && mark_->damaged) Log(LogLevel::kWarning, DamagedMarkWarning(mark_file_));
}

absl::StatusOr<JournalState> StoreGuard::Load(Storage& storage, const std::stop_token& stop) {
  absl::StatusOr<StoredState> stored = storage.Read(stop);
  absl::StatusOr<JournalState> state =
      stored.ok() ? Accept(storage, *std::move(stored)) : stored.status();
  if (state.ok()) {
    has_loaded_ = true;
    RaiseMark({state->revision, state->cluster_id});
    DropConsent();
    return state;
  }
  // A disk that has served may recover, and so may the network to a shared store.
  const bool may_recover = has_loaded_ || storage.shared();
  if (!may_recover || absl::IsFailedPrecondition(state.status())) {
    options_.on_refusal(state.status());
  }
  return state;
}

// Returns the state to serve, after migrating the store or overruling its fault, or else the
// refusal.
absl::StatusOr<JournalState> StoreGuard::Accept(Storage& storage, StoredState stored) {
  const absl::StatusOr<StoreMark> known = mark();
  if (!known.ok()) return known.status();
  const std::string fault = StoreFault(storage.name(), stored, *known);
  if (!fault.empty()) return Overrule(storage, std::move(stored), known->revision, fault);

  if (stored.needs_rebuild) {
    stored.state = Flattened(std::move(stored.state));
    absl::Status status = storage.Rebuild(stored.state, Storage::Former::kDiscard);
    if (!status.ok()) return status;
    if (stored.state.revision > 0) {
      Log(LogLevel::kInfo, "migrated ", storage.name(), " to the present format");
    }
  }
  if (absl::Status status = storage.BeginServing(); !status.ok()) return status;
  return std::move(stored.state);
}

// Rebuilds a faulty store as the user has consented to, or refuses it if there is no consent.
absl::StatusOr<JournalState> StoreGuard::Overrule(Storage& storage, StoredState stored,
                                                  Revision mark, const std::string& fault) {
  const bool afresh = HasConsent(kStartAfreshFile);
  const bool accepted = HasConsent(kAcceptStoreFile) && HasObjectsLeft(stored);
  if (!afresh && !accepted) {
    return absl::FailedPreconditionError(
        absl::StrCat(fault, "\n", StoreAdvice(stored, options_.folder)));
  }

  JournalState state = Flattened(std::move(stored.state));
  if (afresh) state.rows.clear();
  Random random = Random::Unpredictable();
  state.cluster_id = random.Uuid();
  state.revision = std::max(state.revision, mark) + kRevisionJump;
  Salvage(state, random, absl::Now());
  absl::Status status = storage.Rebuild(state, Storage::Former::kSetAside);
  if (status.ok()) status = storage.BeginServing();
  if (!status.ok()) return status;
  Log(LogLevel::kWarning, fault, "; going on with ", state.rows.size(), " objects, as was asked");
  return state;
}

absl::StatusOr<StoreMark> StoreGuard::mark() const {
  const std::lock_guard lock(mutex_);
  return mark_;
}

void StoreGuard::RaiseMarkIfOwn(const StoreMark& seen) {
  const absl::StatusOr<StoreMark> known = mark();
  if (known.ok() && !IsAnotherCluster(seen, *known)) RaiseMark(seen);
}

void StoreGuard::RaiseMark(const StoreMark& reached) {
  const std::lock_guard lock(mutex_);
  if (options_.folder.empty() || !mark_.ok() || reached.revision < mark_->revision) return;
  if (reached.revision == mark_->revision && reached.cluster_id == mark_->cluster_id) return;
  mark_ = reached;
  const absl::Status written = WriteStoreMark(mark_file_, reached);
  if (!written.ok() && !mark_is_stale_) {
    Log(LogLevel::kWarning, written.message(),
        "; until it can be written, a lost store may go unnoticed");
  }
  mark_is_stale_ = !written.ok();
}

bool StoreGuard::HasConsent(const char* file) const {
  std::error_code ignored;
  return !options_.folder.empty() && std::filesystem::exists(options_.folder / file, ignored);
}

void StoreGuard::DropConsent() const {
  for (const char* file : {kStartAfreshFile, kAcceptStoreFile}) {
    if (!HasConsent(file)) continue;
    const std::filesystem::path path = options_.folder / file;
    std::error_code error;
    std::filesystem::remove(path, error);
    if (error) {
      Log(LogLevel::kWarning, "cannot delete ", path.string(), ": ", error.message(),
          "; delete it, or it will overrule the next refusal too");
    }
  }
}

}  // namespace pinnace::api_server
