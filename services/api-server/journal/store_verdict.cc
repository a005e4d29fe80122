#include "services/api-server/journal/store_verdict.h"

#include <algorithm>
#include <tuple>
#include <utility>

#include <absl/container/btree_map.h>
#include <absl/strings/str_cat.h>

#include "libs/base/text.h"
#include "services/api-server/journal/integrity.h"

namespace pinnace::api_server {
namespace {

constexpr size_t kMaxDamageNamed = 10;

}  // namespace

bool IsAnotherCluster(const StoreMark& found, const StoreMark& mark) {
  if (mark.cluster_id.empty() || found.cluster_id == mark.cluster_id) return false;
  // The bound is half of kRevisionJump, because the api-server that made the jump may have had a
  // lower mark than this one.
  return found.revision >= mark.revision && found.revision - mark.revision < kRevisionJump / 2;
}

bool HasObjectsLeft(const StoredState& stored) {
  return !stored.state.rows.empty() || !stored.state.recent.empty();
}

std::string StoreFault(const std::string& name, const StoredState& stored, const StoreMark& mark) {
  if (!stored.damage.empty()) {
    return absl::StrCat(name,
                        " cannot be trusted: ", JoinFirstNames(stored.damage, kMaxDamageNamed));
  }
  const Revision revision = stored.state.revision;
  if (IsAnotherCluster({revision, stored.state.cluster_id}, mark)) {
    return absl::StrCat(name, " holds another cluster: its id is ",
                        Printable(stored.state.cluster_id), ", but this cluster's is ",
                        mark.cluster_id);
  }
  if (revision >= mark.revision) return "";
  if (revision == 0) return absl::StrCat(name, " is missing or empty, but it has held a cluster");
  return absl::StrCat(name, " has gone back in time: it is at revision ", revision,
                      ", but it has reached ", mark.revision, " before");
}

std::string StoreAdvice(const StoredState& stored, const std::filesystem::path& folder) {
  std::string advice = absl::StrCat(
      "The store was left as it is. If you have the right one, put it back.\n"
      "To start afresh with an empty cluster, run this and start the api-server again:\n  touch ",
      (folder / kStartAfreshFile).string(),
      "\nUnder compose, that is:\n"
      "  docker compose run --rm --no-deps api-server touch /credentials/",
      kStartAfreshFile,
      "\nTo restore a snapshot, start afresh and then run `pinnace snapshot restore FILE`.");
  if (HasObjectsLeft(stored)) {
    absl::StrAppend(&advice, "\nTo go on with the sound objects that are left, touch ",
                    (folder / kAcceptStoreFile).string(), " instead.");
  }
  return advice;
}

JournalState Flattened(JournalState state) {
  absl::btree_map<std::tuple<std::string, std::string, std::string>, JournalRow> latest;
  // Only a damaged store has two rows for one object.
  for (JournalRow& row : state.rows) {
    JournalRow& kept = latest[{row.kind, row.key.ns, row.key.name}];
    if (RevisionIn(row.bytes) >= RevisionIn(kept.bytes)) kept = std::move(row);
  }
  for (JournalRow& row : state.recent) {
    JournalRow& kept = latest[{row.kind, row.key.ns, row.key.name}];
    kept = std::move(row);
  }

  JournalState flat{.cluster_id = state.cluster_id, .revision = state.revision};
  for (auto& [key, row] : latest) {
    flat.revision = std::max(flat.revision, RevisionIn(row.bytes));
    if (!row.removed) flat.rows.push_back(std::move(row));
  }
  return flat;
}

}  // namespace pinnace::api_server
