#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

#include <absl/functional/any_invocable.h>
#include <absl/status/statusor.h>
#include <absl/time/time.h>

#include "libs/base/executor.h"
#include "libs/client/write.h"
#include "libs/object/object.h"

namespace pinnace {

template <typename T>
using Reply = absl::AnyInvocable<void(absl::StatusOr<T>)>;

// Some objects of one kind. An empty member does not narrow it.
struct Selection {
  const Kind* kind = nullptr;
  std::string ns;
  std::string label_selector;
  std::string field_selector;
  // Only the Nodes with these names, or the Pods bound to them.
  std::vector<std::string> nodes;
};

struct ListRequest {
  Selection selection;
  int64_t limit = 0;  // The server may return fewer, with a token, to keep a page small.
  std::string continue_token;
};

// All pages of one list show the cluster at the same revision.
struct ListPage {
  std::vector<ObjectPtr> objects;
  Revision revision = 0;
  std::string continue_token;  // Empty on the last page.
};

// What every component must agree on, and so learns from the api-server.
struct ClusterInfo {
  std::string id;
  absl::Duration node_grace;  // A node that is silent for this long is unreachable.
};

struct WatchRequest {
  std::vector<Selection> selections;  // At most one for each kind.
  // Reports the changes after this revision. Without it, begins with the current state, as kAdded.
  std::optional<Revision> after;
  // If not empty, the cluster that `after` came from.
  std::string cluster_id;
};

// An object that enters the selection is kAdded, and one that leaves it is kDeleted. A deleted
// object is shown as it last was, with the revision of its deletion.
struct WatchEvent {
  enum class Type { kAdded, kModified, kDeleted };
  Type type = Type::kAdded;
  ObjectPtr object;
};

struct WatchBatch {
  std::vector<WatchEvent> events;  // Changes come in revision order, across kinds.
  // Everything up to here has now been sent. It is 0 while more of the current state is to come.
  Revision revision = 0;
  // In the first batch, which is sent at once even if it has no events.
  std::optional<ClusterInfo> cluster;
};

struct WatchHandler {
  absl::AnyInvocable<void(WatchBatch)> on_batch;
  // The last call. OutOfRange means that `after` cannot be served: start from the current state.
  absl::AnyInvocable<void(absl::Status)> on_end;
};

// The api-server, as a core sees it: over gRPC in a process, over a pretend network in a
// simulation. Calls never block and never retry. Each reply comes exactly once, as a task on the
// caller's executor; if the server cannot be reached, it is an error, after a bounded time.
class Client {
 public:
  virtual ~Client() = default;

  virtual void Get(const Kind& kind, ObjectKey key, Reply<ObjectPtr> reply) = 0;
  virtual void List(ListRequest request, Reply<ListPage> reply) = 0;
  // Gives one result for each write. See IsOutcomeUnknown() for what an error of the whole batch
  // or of one write may hide.
  virtual void Commit(WriteBatch batch, Reply<std::vector<WriteResult>> reply) = 0;
  virtual Handle Watch(WatchRequest request, WatchHandler handler) = 0;
};

}  // namespace pinnace
