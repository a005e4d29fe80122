#include "services/api-server/journal/store_guard.h"

#include <algorithm>
#include <optional>
#include <system_error>
#include <utility>

#include <absl/strings/str_cat.h>

#include "libs/api/store_mark.h"
#include "libs/base/log.h"
#include "libs/base/random.h"
#include "services/api-server/journal/store_verdict.h"

namespace pinnace {
namespace {

absl::StatusOr<Revision> MarkIn(const std::filesystem::path& file) {
  const absl::StatusOr<std::optional<Revision>> mark = ReadStoreMark(file);
  if (!mark.ok()) return mark.status();
  return mark->value_or(0);
}

}  // namespace

StoreGuard::StoreGuard(GuardOptions options, const std::string& mark_name)
    : options_(std::move(options)), mark_file_(options_.folder / mark_name) {
  if (!options_.folder.empty()) mark_ = MarkIn(mark_file_);
}

absl::StatusOr<JournalState> StoreGuard::Load(Storage& storage, const std::stop_token& stop) {
  absl::StatusOr<StoredState> stored = storage.Read(stop);
  absl::StatusOr<JournalState> state =
      stored.ok() ? Admit(storage, *std::move(stored)) : stored.status();
  if (state.ok()) {
    has_loaded_ = true;
    RaiseMark(state->revision);
    DropConsent();
    return state;
  }
  // A disk that has served may recover, and so may the network to a shared store.
  const bool may_pass = has_loaded_ || storage.shared();
  if (may_pass && !absl::IsFailedPrecondition(state.status())) return state;
  options_.on_refusal(state.status());
  return state;
}

absl::StatusOr<JournalState> StoreGuard::Admit(Storage& storage, StoredState stored) {
  const absl::StatusOr<Revision> known = mark();
  if (!known.ok()) return known.status();
  const std::string fault = StoreFault(storage.name(), stored, *known);
  if (!fault.empty()) return Overrule(storage, std::move(stored), *known, fault);

  if (stored.needs_rebuild) {
    stored.state = Flattened(std::move(stored.state));
    absl::Status status = storage.Rebuild(stored.state, Storage::Former::kDiscard);
    if (!status.ok()) return status;
    if (stored.state.revision > 0) {
      Log(LogLevel::kInfo, "migrated ", storage.name(), " to the present format");
    }
  }
  if (absl::Status status = storage.Adopt(); !status.ok()) return status;
  return std::move(stored.state);
}

absl::StatusOr<JournalState> StoreGuard::Overrule(Storage& storage, StoredState stored,
                                                  Revision mark, const std::string& fault) {
  const bool afresh = HasConsent(kStartAfreshFile);
  if (!afresh && !HasConsent(kAcceptStoreFile)) {
    return absl::FailedPreconditionError(
        absl::StrCat(fault, "\n", StoreAdvice(stored, options_.folder)));
  }

  JournalState state = Flattened(std::move(stored.state));
  if (afresh) state.rows.clear();
  state.cluster_id = Random::Unpredictable().Uuid();
  state.revision = std::max(state.revision, mark) + kRevisionLeap;
  absl::Status status = storage.Rebuild(state, Storage::Former::kSetAside);
  if (status.ok()) status = storage.Adopt();
  if (!status.ok()) return status;
  Log(LogLevel::kWarning, fault, "; going on with ", state.rows.size(), " objects, as was asked");
  return state;
}

absl::StatusOr<Revision> StoreGuard::mark() const {
  const std::lock_guard lock(mutex_);
  return mark_;
}

void StoreGuard::RaiseMark(Revision revision) {
  const std::lock_guard lock(mutex_);
  if (options_.folder.empty() || !mark_.ok() || revision <= *mark_) return;
  mark_ = revision;
  const absl::Status written = WriteStoreMark(mark_file_, revision);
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

}  // namespace pinnace
