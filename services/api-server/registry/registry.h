#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include <absl/status/statusor.h>

#include "libs/base/environment.h"
#include "libs/catalog/catalog.h"
#include "libs/client/client.h"
#include "libs/client/identity.h"
#include "services/api-server/journal/journal.h"
#include "services/api-server/registry/options.h"
#include "services/api-server/store/reading.h"

namespace pinnace::api_server {

class FaultControl;

// The api-server's core, and the only way in for every front. It serves the contract of Client to
// a caller whose identity the front has established:
//
//   authorise → decode → default → admit → validate → check preconditions → store
//
// A write is answered, and shown to readers, only once the journal has made it durable. Call it
// only from its executor. Destroying it is a crash: no reply or handler runs afterwards.
//
// Where a namespaced object's key and body name no namespace, it is "default".
class Registry {
 public:
  // Starts loading from `journal`, which must outlive it.
  Registry(Environment env, Journal& journal, const RegistryOptions& options = {});
  ~Registry();

  // Returns the kinds that are served. Unlike the other methods, any thread may call this one.
  const Catalog& catalog() const { return catalog_; }

  // False until the state is loaded, while it is loaded again after a failed commit, and while
  // another api-server is or may be the active one. Calls then fail with Unavailable. A load that
  // fails is logged and tried again.
  bool ready() const;
  // Called whenever the state has been loaded or unloaded.
  void OnReadyChange(Task handler);

  // Both are valid once it has been ready.
  const ClusterInfo& cluster() const;
  Revision revision() const;

  absl::StatusOr<ObjectPtr> Get(const Identity& caller, const Kind& kind, const ObjectKey& key);

  // A page ends at the request's limit or at `max_bytes`, which may be kUnboundedPage. A continue
  // token is good for the same caller and selection, for five minutes; after that, or when many
  // newer lists have pushed it out, it is "too old".
  //
  // Unless `at` is 0, the list shows that revision, which is "too old" if a watch from it would be.
  absl::StatusOr<CountedPage> List(const Identity& caller, const ListRequest& request,
                                   size_t max_bytes = kMaxBatchBytes, Revision at = 0);

  // `reply` runs once, never from inside this call. The whole batch fails with Fenced, with
  // ResourceExhausted (507) if the disk is full and nothing was written, or with Unavailable if
  // its outcome is unknown.
  void Commit(const Identity& caller, WriteBatch batch, Reply<std::vector<WriteResult>> reply);

  // A request that is refused gets on_end and no batch. A caller's "own" watches, which
  // `advance_watches` moves on, are those with the same role and name. Any watch is told about
  // every ten seconds, in an empty batch, if the revision has moved.
  [[nodiscard]] std::unique_ptr<WatchStream> Watch(const Identity& caller, WatchRequest request,
                                                   WatchHandler handler);

  // These two are for administrators.
  struct Contents {
    Revision revision = 0;
    std::vector<ObjectPtr> objects;
  };
  absl::StatusOr<Contents> Export(const Identity& caller);
  // Makes `state` the whole cluster, under a new id. Objects keep their revisions, and the next is
  // far beyond any that was given out, so that no watch can resume.
  void Restore(const Identity& caller, JournalState state,
               absl::AnyInvocable<void(const absl::Status&)> done);

  // For use at once. Fails unless faults are enabled and the caller is an administrator.
  absl::StatusOr<FaultControl*> Faults(const Identity& caller);

 private:
  struct Parts;
  const Catalog& catalog_;
  std::unique_ptr<Parts> parts_;
};

}  // namespace pinnace::api_server
