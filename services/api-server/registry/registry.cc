#include "services/api-server/registry/registry.h"

#include <functional>
#include <string>
#include <utility>

#include <absl/algorithm/container.h>
#include <absl/strings/str_cat.h>

#include "libs/object/errors.h"
#include "services/api-server/auth/authorizer.h"
#include "services/api-server/auth/redaction.h"
#include "services/api-server/registry/registry_parts.h"
#include "services/api-server/registry/request_checks.h"
#include "services/api-server/registry/snapshots.h"

namespace pinnace::api_server {
namespace {

// Returns the name under which the caller owns its watches and continue tokens.
std::string OwnerName(const Identity& caller) {
  return absl::StrCat(static_cast<int>(caller.role), ":", caller.name);
}

}  // namespace

Registry::Registry(Environment env, Journal& journal, const RegistryOptions& options)
    : catalog_(*options.catalog),
      parts_(std::make_unique<Parts>(env, journal, options,
                                     std::bind_front(&Registry::CommitPastGate, this))) {}

Registry::~Registry() = default;

bool Registry::ready() const { return parts_->ready && parts_->store.CheckCurrent().ok(); }

void Registry::OnReadyChange(Task handler) { parts_->ready_handlers.push_back(std::move(handler)); }

const ClusterInfo& Registry::cluster() const { return parts_->cluster; }

Revision Registry::revision() const { return parts_->store.revision(); }

absl::StatusOr<ObjectPtr> Registry::Get(const Identity& caller, const Kind& kind,
                                        const ObjectKey& key) {
  if (absl::Status status = CheckMayRead(caller); !status.ok()) return status;
  ObjectKey target = key;
  DefaultNamespaceOf(kind, target);
  ObjectPtr object = parts_->store.objects(kind).Find(target);
  if (absl::Status status = parts_->read_access.CheckGet(caller, kind, target, object);
      !status.ok()) {
    return status;
  }
  if (!object) return NotFoundError(kind, key.name);
  RedactFor(caller, object);
  return object;
}

absl::StatusOr<CountedPage> Registry::List(const Identity& caller, const ListRequest& request,
                                           size_t max_bytes, Revision at) {
  if (absl::Status status = CheckMayRead(caller); !status.ok()) return status;
  ListRequest allowed = request;
  if (absl::Status status = CheckSelection(caller, allowed.selection); !status.ok()) return status;
  const History& history = parts_->watches.history(*allowed.selection.kind);
  absl::StatusOr<CountedPage> page =
      parts_->pager.List(OwnerName(caller), allowed, max_bytes, history, at == 0 ? revision() : at);
  if (page.ok()) {
    for (ObjectPtr& object : page->objects) RedactFor(caller, object);
  }
  return page;
}

void Registry::Commit(const Identity& caller, WriteBatch batch,
                      Reply<std::vector<WriteResult>> reply) {
  for (Write& write : batch.writes) CompleteKey(write);
  parts_->fault_gate.Commit(caller, std::move(batch), std::move(reply));
}

void Registry::CommitPastGate(const Identity& caller, WriteBatch batch,
                              Reply<std::vector<WriteResult>> reply) {
  if (absl::Status status = CheckServing(caller); !status.ok()) {
    parts_->env.executor.Post(
        parts_->lifetime.Guard([status, reply = std::move(reply)]() mutable { reply(status); }));
    return;
  }
  // No watch has the empty owner.
  std::string owner_to_advance = batch.advance_watches ? OwnerName(caller) : "";
  absl::StatusOr<std::vector<WriteResult>> results =
      parts_->pipeline.Stage(caller, std::move(batch));
  parts_->store.WhenDurable([this, results = std::move(results),
                             owner_to_advance = std::move(owner_to_advance),
                             reply = std::move(reply)](const absl::Status& durable) mutable {
    if (!durable.ok()) {
      reply(durable);
      return;
    }
    parts_->watches.ReportProgress(owner_to_advance);
    reply(std::move(results));
  });
}

std::unique_ptr<WatchStream> Registry::Watch(const Identity& caller, WatchRequest request,
                                             WatchHandler handler) {
  const auto open = [&](WatchHandler gated_handler) {
    return parts_->watches.Open(OwnerName(caller), AuthorizeWatch(caller, std::move(request)),
                                std::move(gated_handler));
  };
  WatchHandler guarded_handler = parts_->read_access.GuardWatch(caller, std::move(handler));
  return parts_->fault_gate.Watch(caller, std::move(guarded_handler), open);
}

absl::StatusOr<Registry::Contents> Registry::Export(const Identity& caller) {
  if (absl::Status status = CheckAdministrator(caller, "Snapshots"); !status.ok()) return status;
  return Contents{.revision = revision(), .objects = AllObjectsOf(parts_->store)};
}

void Registry::Restore(const Identity& caller, JournalState state,
                       absl::AnyInvocable<void(const absl::Status&)> done) {
  if (absl::Status status = CheckAdministrator(caller, "Snapshots"); !status.ok()) {
    done(status);
    return;
  }
  RestoreStore(std::move(state), parts_->env.random, parts_->store, std::move(done));
}

absl::StatusOr<FaultControl*> Registry::Faults(const Identity& caller) {
  if (absl::Status status = CheckAdministrator(caller, "Faults"); !status.ok()) return status;
  if (!parts_->faults_enabled) {
    return absl::UnimplementedError("faults are off; start the api-server with --enable-faults");
  }
  return &parts_->fault_control;
}

absl::Status Registry::CheckServing(const Identity& caller) const {
  if (absl::Status status = CheckAuthenticated(caller); !status.ok()) return status;
  if (absl::Status status = parts_->store.CheckCurrent(); !status.ok()) return status;
  return parts_->ready ? absl::OkStatus() : NotServingError("the api-server is loading its state");
}

absl::Status Registry::CheckAdministrator(const Identity& caller, absl::string_view service) const {
  if (absl::Status status = CheckServing(caller); !status.ok()) return status;
  if (caller.role == Identity::Role::kAdmin) return absl::OkStatus();
  return absl::PermissionDeniedError(
      absl::StrCat("only an administrator may use the ", service, " service"));
}

absl::Status Registry::CheckMayRead(const Identity& caller) const {
  if (absl::Status status = CheckServing(caller); !status.ok()) return status;
  return parts_->fault_gate.CheckRead(caller);
}

absl::Status Registry::CheckSelection(const Identity& caller, Selection& selection) const {
  if (selection.kind != nullptr &&
      !absl::c_linear_search(catalog_.built_in_kinds(), selection.kind)) {
    return KindNotServedError(*selection.kind);
  }
  return parts_->read_access.CheckSelection(caller, selection);
}

absl::StatusOr<WatchRequest> Registry::AuthorizeWatch(const Identity& caller,
                                                      WatchRequest request) const {
  if (absl::Status status = CheckMayRead(caller); !status.ok()) return status;
  for (Selection& selection : request.selections) {
    if (absl::Status status = CheckSelection(caller, selection); !status.ok()) return status;
  }
  return request;
}

}  // namespace pinnace::api_server
