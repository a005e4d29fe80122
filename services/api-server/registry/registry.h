#pragma once

#include <cstddef>
#include <memory>
#include <vector>

#include <absl/functional/any_invocable.h>
#include <absl/status/statusor.h>
#include <absl/strings/string_view.h>

#include "libs/base/environment.h"
#include "libs/catalog/catalog.h"
#include "libs/client/client.h"
#include "libs/client/identity.h"
#include "services/api-server/journal/journal.h"
#include "services/api-server/registry/options.h"
#include "services/api-server/store/reading.h"

namespace pinnace::api_server {

class FaultControl;
struct VersionedSelection;

// The api-server's core, and the only way in for its fronts, GrpcFront and RestFront. It serves the
// contract of Client to a caller that a front has authenticated. write_pipeline.h explains what
// happens to a write.
//
// A write is answered, and shown to readers, only once the journal has made it durable. Where the
// key and the body of a namespaced object name no namespace, the namespace is "default".
//
// Call the registry only from its executor. Destroying it is like a crash: no reply or handler runs
// afterwards.
class Registry {
 public:
  // Starts loading from `journal`, which must outlive the registry.
  Registry(Environment env, Journal& journal, const RegistryOptions& options = {});
  ~Registry();

  // Returns the kinds that are served now. A write to a CustomResourceDefinition is answered only
  // once this shows it. Unlike most methods, any thread may call this one.
  SharedCatalog catalog() const;
  // Whether the state is loaded. Until it is, catalog() may lack custom kinds, so a front must not
  // say that a kind is unknown. Any thread may call this too.
  bool loaded() const;

  // Whether calls are served; otherwise they fail with Unavailable. The registry is not ready until
  // the state is loaded, while it is loaded again after a failed commit, and while another
  // api-server is or may be the active one. A load that fails is logged and tried again.
  bool ready() const;
  // Adds a handler that is called whenever the state has been loaded or unloaded.
  void OnReadyChange(Task handler);

  // The cluster's identity and its latest durable revision. Both are valid once the registry has
  // been ready.
  const ClusterInfo& cluster() const;
  Revision revision() const;

  // Get() and List() return custom objects as they are stored. To answer a user, call
  // GetInVersion() and ListInVersion(), which prune, default and convert them.
  absl::StatusOr<ObjectPtr> Get(const Identity& caller, const Kind& kind, const ObjectKey& key);

  // Returns one page of a list. A page ends at the request's limit or at `max_bytes`, which may be
  // kUnboundedPage. A continue token is good for the same caller and selection, for five minutes;
  // after that, or when many newer lists have pushed it out, the token is "too old".
  //
  // Unless `at` is 0, the list shows that revision, which is "too old" if a watch from it would be.
  absl::StatusOr<CountedPage> List(const Identity& caller, const ListRequest& request,
                                   size_t max_bytes = kMaxBatchBytes, Revision at = 0);

  // These are Get() and List() in the version that the caller asks for, where an empty `version`
  // means the preferred one. `reply` runs from inside the call unless an object must be converted.
  void GetInVersion(const Identity& caller, const Kind& kind, absl::string_view version,
                    const ObjectKey& key, Reply<ObjectPtr> reply);
  void ListInVersion(const Identity& caller, ListRequest request, size_t max_bytes, Revision at,
                     Reply<CountedPage> reply);

  // Carries out the writes of `batch`. `reply` runs once, never from inside this call. The whole
  // batch fails with Fenced, with ResourceExhausted (507) if the disk is full and nothing was
  // written, or with Unavailable if its outcome is unknown. batch_runner.h says how a batch that
  // waits for rules or webhooks differs.
  void Commit(const Identity& caller, WriteBatch batch, Reply<std::vector<WriteResult>> reply);

  // Opens a watch. A request that is refused gets on_end and no batch. If the revision has moved,
  // every watch is told so about every ten seconds, in an empty batch. A WriteBatch with
  // `advance_watches` has that sent at once to the watches of callers with the same role and name.
  //
  // When a version of a custom kind stops being served, a watch of it gets its remaining events and
  // then ends with NotFound.
  [[nodiscard]] std::unique_ptr<WatchStream> Watch(const Identity& caller, WatchRequest request,
                                                   WatchHandler handler);

  // The whole cluster at one revision.
  struct Contents {
    Revision revision = 0;
    std::vector<ObjectPtr> objects;
  };
  // Returns the whole cluster. Only an administrator may ask.
  absl::StatusOr<Contents> Export(const Identity& caller);
  // Makes `state` the whole cluster, under a new id. Objects keep their revisions, and the next
  // revision is far beyond any that was given out, so that no watch can resume. Only an
  // administrator may ask.
  void Restore(const Identity& caller, JournalState state,
               absl::AnyInvocable<void(const absl::Status&)> done);

  // Returns the calls of the Faults service, for use within the present task. Fails unless faults
  // are enabled and the caller is an administrator.
  absl::StatusOr<FaultControl*> Faults(const Identity& caller);

 private:
  struct Parts;

  // Refuses a call if the caller is anonymous or the registry is not ready.
  absl::Status CheckServing(const Identity& caller) const;
  // Like CheckServing(), and also refuses anyone but an administrator the use of `service`.
  absl::Status CheckAdministrator(const Identity& caller, absl::string_view service) const;
  // Like CheckServing(), and also refuses a caller whom a fault has cut off.
  absl::Status CheckMayRead(const Identity& caller) const;
  // Returns the part of a watch that the caller may see, or why the watch is refused. Adds to
  // `versioned` an entry for each selection whose events must be converted.
  absl::StatusOr<WatchRequest> PrepareWatch(const Identity& caller, WatchRequest request,
                                            std::vector<VersionedSelection>& versioned) const;
  // Commits a batch that the fault gate has let through.
  void CommitPastGate(const Identity& caller, WriteBatch batch,
                      Reply<std::vector<WriteResult>> reply);

  std::unique_ptr<Parts> parts_;
};

}  // namespace pinnace::api_server
