#include "tools/local/cluster/foreign_nodes.h"

#include <memory>

#include <absl/strings/str_cat.h>

#include "libs/object/well_known.h"
#include "tools/local/cluster/readiness.h"
#include "tools/local/connection.h"
#include "tools/local/fault_calls.h"

namespace pinnace::local {
namespace {

constexpr absl::Duration kNodeReturnTimeout = absl::Seconds(30);

// Waits until each node has been heard from after the revision `start`, and is Ready.
absl::Status AwaitReturn(Connection& cluster, const std::vector<std::string>& names,
                         Revision start) {
  Readiness readiness(start);
  for (const std::string& name : names) {
    readiness.ExpectNode(name);
    readiness.ExpectProcess(name, /*leases=*/{{kNodeLeaseNamespace, name}});
  }
  const auto on_batch = [&](const WatchBatch& batch) {
    for (const WatchEvent& event : batch.events) readiness.Observe(event);
    return readiness.outstanding() == 0 ? Connection::Next::kStop : Connection::Next::kContinue;
  };
  const absl::Status status =
      cluster.Watch({.selections = {{.kind = &kinds::kNode}, {.kind = &kinds::kLease}}}, on_batch,
                    kNodeReturnTimeout);
  if (!absl::IsDeadlineExceeded(status) || readiness.outstanding() == 0) return status;
  if (readiness.silent_processes().empty()) {
    const std::string& name = *readiness.unready_nodes().begin();
    return absl::DeadlineExceededError(
        absl::StrCat(name, " has not become Ready; `describe node ", name, "` says why"));
  }
  return absl::DeadlineExceededError(absl::StrCat(
      *readiness.silent_processes().begin(),
      " has no fault, but is silent; if its machine or container is down, start that"));
}

}  // namespace

absl::Status StopForeignNodes(const std::filesystem::path& folder,
                              const std::vector<std::string>& names) {
  const absl::StatusOr<std::unique_ptr<Connection>> cluster = Connection::Open(folder);
  if (!cluster.ok()) return cluster.status();
  for (const std::string& name : names) {
    const v1::Fault stop = MakeFault(NodeTarget(name), v1::Fault::STOP);
    absl::Status status = InjectFault(**cluster, stop).status();
    if (!status.ok()) return status;
  }
  return absl::OkStatus();
}

absl::Status StartForeignNodes(const std::filesystem::path& folder,
                               const std::vector<std::string>& names) {
  const absl::StatusOr<std::unique_ptr<Connection>> cluster = Connection::Open(folder);
  if (!cluster.ok()) return cluster.status();
  const absl::StatusOr<ListPage> before = (*cluster)->List({.kind = &kinds::kNode, .nodes = names});
  if (!before.ok()) return before.status();
  for (const std::string& name : names) {
    absl::Status status = HealFault(**cluster, NodeTarget(name)).status();
    if (!status.ok()) return status;
  }
  return AwaitReturn(**cluster, names, before->revision);
}

}  // namespace pinnace::local
