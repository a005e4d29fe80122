#include "tools/local/cluster/node_calls.h"

#include <utility>

#include "libs/object/well_known.h"
#include "tools/local/cluster/disk_space.h"

namespace pinnace::local {

absl::Status CheckNewNode(Connection& connection, v1::Node node) {
  node.mutable_metadata()->mutable_labels()->insert({kHostnameLabel, node.metadata().name()});
  Write trial = Write::ToCreate(node);
  trial.dry_run = true;
  return connection.Commit(std::move(trial)).status();
}

absl::Status AwaitNodes(Launcher& launcher, const std::vector<std::string>& nodes) {
  if (absl::Status room = CheckStoreHasRoom(launcher.connection()); !room.ok()) return room;
  absl::Status ready = launcher.AwaitReady(nodes);
  if (ready.ok()) return ready;
  const absl::Status room = CheckStoreHasRoom(launcher.connection());
  return room.ok() ? ready : room;
}

absl::Status DeleteNodes(Connection& connection, const std::vector<std::string>& names) {
  if (names.empty()) return absl::OkStatus();
  WriteBatch batch{.return_objects = false};
  for (const std::string& name : names) {
    batch.writes.push_back({&kinds::kNode, {"", name}, Write::Delete()});
    batch.writes.push_back({&kinds::kLease, {kNodeLeaseNamespace, name}, Write::Delete()});
  }
  absl::StatusOr<std::vector<WriteResult>> results = connection.Commit(std::move(batch));
  if (!results.ok()) return results.status();
  for (const WriteResult& result : *results) {
    if (!result.status.ok() && !absl::IsNotFound(result.status)) return result.status;
  }
  return absl::OkStatus();
}

}  // namespace pinnace::local
