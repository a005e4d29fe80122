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

// The callback that gets the answer to a call.
template <typename T>
using Reply = absl::AnyInvocable<void(absl::StatusOr<T>)>;

// Which objects of one kind a list or a watch is about. A member that is empty sets no limit.
struct Selection {
  // In a watch, null stands for every kind that no other selection names, present or future. Such a
  // selection takes only a namespace and a label selector, and shows objects as they are stored.
  const Kind* kind = nullptr;
  std::string ns;
  std::string label_selector;
  std::string field_selector;
  // Selects only the Nodes with these names, or the Pods that are bound to them.
  std::vector<std::string> nodes;
  // The version in which to show a custom kind, such as "v1beta1". Empty means the preferred one.
  // Components are shown objects as they are stored, so that they depend on no conversion webhook.
  std::string version;
};

struct ListRequest {
  Selection selection;
  int64_t limit = 0;  // The server may return fewer, with a token, to keep a page small.
  std::string continue_token;
};

// One page of a list. All pages of one list show the cluster at the same revision.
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
  // The watch reports the changes after this revision. Without a revision, the watch begins with
  // the current state, as kAdded events.
  std::optional<Revision> after;
  // The id of the cluster that `after` came from, or empty if it need not be checked.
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
  // The revision up to which everything has now been sent, or 0 while more of the current state is
  // to come.
  Revision revision = 0;
  // The cluster's settings. Only the first batch has them, and that batch is sent at once even if
  // it has no events.
  std::optional<ClusterInfo> cluster;
  // Used only inside the api-server, by a watch that must convert a custom object before it can
  // tell whether the object is selected: the version that each such kModified event replaces, in
  // order.
  std::vector<ObjectPtr> replaced;
};

struct WatchHandler {
  absl::AnyInvocable<void(WatchBatch)> on_batch;
  // Called last, when the watch ends. OutOfRange means that the request's `after` cannot be served,
  // and that the caller must start again from the current state.
  absl::AnyInvocable<void(absl::Status)> on_end;
};

// The api-server, as a core sees it: over gRPC in a process, over a simulated network in a
// simulation. Calls never block and never retry. Each reply comes exactly once, as a task on the
// caller's executor; if the server cannot be reached, it is an error, after a bounded time.
class Client {
 public:
  virtual ~Client() = default;

  virtual void Get(const Kind& kind, ObjectKey key, Reply<ObjectPtr> reply) = 0;
  virtual void List(ListRequest request, Reply<ListPage> reply) = 0;
  // Replies with one result for each write. An error, of the whole batch or of one write, does not
  // always mean that nothing was written: see IsOutcomeUnknown().
  virtual void Commit(WriteBatch batch, Reply<std::vector<WriteResult>> reply) = 0;
  virtual Handle Watch(WatchRequest request, WatchHandler handler) = 0;
};

}  // namespace pinnace
