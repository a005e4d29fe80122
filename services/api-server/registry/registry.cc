#include "services/api-server/registry/registry.h"

#include <functional>
#include <string>
#include <utility>

#include <absl/strings/str_cat.h>

#include "libs/object/errors.h"
#include "services/api-server/auth/authorizer.h"
#include "services/api-server/auth/redaction.h"
#include "services/api-server/conversion/converted_list.h"
#include "services/api-server/conversion/converted_results.h"
#include "services/api-server/conversion/converted_watch.h"
#include "services/api-server/registry/registry_parts.h"
#include "services/api-server/registry/snapshots.h"

namespace pinnace::api_server {
namespace {

// Returns the name under which the caller owns its watches and continue tokens.
std::string OwnerName(const Identity& caller) {
  return absl::StrCat(static_cast<int>(caller.role), ":", caller.name);
}

bool IsConvertedFor(const Identity& caller, const Kind* kind) {
  return kind != nullptr && kind->custom() && !IsComponent(caller);
}

}  // namespace

Registry::Registry(Environment env, Journal& journal, const RegistryOptions& options)
    : parts_(std::make_unique<Parts>(env, journal, options,
                                     std::bind_front(&Registry::CommitPastGate, this))) {}

Registry::~Registry() = default;

SharedCatalog Registry::catalog() const { return parts_->catalogs.Published(); }

bool Registry::loaded() const { return parts_->ready; }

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
  if (parts_->catalogs.durable().Find(kind) == nullptr) return KindNotServedError(kind);
  if (!object) return NotFoundError(kind, key.name);
  RedactFor(caller, object);
  return object;
}

absl::StatusOr<CountedPage> Registry::List(const Identity& caller, const ListRequest& request,
                                           size_t max_bytes, Revision at) {
  if (absl::Status status = CheckMayRead(caller); !status.ok()) return status;
  if (request.selection.kind == nullptr) return BadRequestError("a list must name one kind");
  ListRequest allowed = request;
  if (absl::Status status = parts_->read_access.CheckSelection(caller, allowed.selection);
      !status.ok()) {
    return status;
  }
  const History& history = parts_->watches.history(*allowed.selection.kind);
  absl::StatusOr<CountedPage> page =
      parts_->pager.List(OwnerName(caller), allowed, max_bytes, history, at == 0 ? revision() : at);
  if (page.ok()) {
    for (ObjectPtr& object : page->objects) RedactFor(caller, object);
  }
  return page;
}

void Registry::GetInVersion(const Identity& caller, const Kind& kind, absl::string_view version,
                            const ObjectKey& key, Reply<ObjectPtr> reply) {
  absl::StatusOr<ObjectPtr> stored = Get(caller, kind, key);
  if (!stored.ok() || !IsConvertedFor(caller, &kind)) {
    reply(std::move(stored));
    return;
  }
  const KindVersion* wanted = parts_->catalogs.durable().Find(kind, version);
  if (wanted == nullptr || !wanted->served) {
    reply(KindNotServedError(kind, version));
    return;
  }
  auto on_converted = [reply = std::move(reply)](auto converted) mutable {
    reply(converted.ok() ? absl::StatusOr<ObjectPtr>(converted->front()) : converted.status());
  };
  parts_->converter.Convert({{*wanted, *std::move(stored)}}, std::move(on_converted));
}

void Registry::ListInVersion(const Identity& caller, ListRequest request, size_t max_bytes,
                             Revision at, Reply<CountedPage> reply) {
  if (!IsConvertedFor(caller, request.selection.kind) || !CheckMayRead(caller).ok()) {
    reply(List(caller, request, max_bytes, at));
    return;
  }
  absl::StatusOr<VersionedSelection> selection =
      VersionedSelection::Resolve(parts_->catalogs.durable(), request.selection);
  if (!selection.ok()) {
    reply(selection.status());
    return;
  }
  const auto list_stored = [this, caller, max_bytes, at](const ListRequest& page) {
    return List(caller, page, max_bytes, at);
  };
  ListConverted(parts_->converter, parts_->worker, *std::move(selection), std::move(request),
                list_stored, std::move(reply));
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
  std::vector<ResultVersion> versions;
  if (!IsComponent(caller)) versions = ResultVersionsOf(batch);
  auto on_durable =
      [this, owner_to_advance = std::move(owner_to_advance), versions = std::move(versions),
       reply = std::move(reply)](absl::StatusOr<std::vector<WriteResult>> results) mutable {
        parts_->watches.ReportProgress(owner_to_advance);
        if (!results.ok() || versions.empty()) {
          reply(std::move(results));
          return;
        }
        ConvertResults(parts_->converter, parts_->catalogs.durable(), versions, *std::move(results),
                       std::move(reply));
      };
  parts_->batches.Commit(caller, std::move(batch), std::move(on_durable));
}

std::unique_ptr<WatchStream> Registry::Watch(const Identity& caller, WatchRequest request,
                                             WatchHandler handler) {
  std::vector<VersionedSelection> versioned;
  const absl::StatusOr<WatchRequest> allowed = PrepareWatch(caller, std::move(request), versioned);
  const auto open_stored = [&](WatchHandler stored_handler) {
    return parts_->watches.Open(OwnerName(caller), allowed, std::move(stored_handler));
  };
  const auto open = [&](WatchHandler gated_handler) {
    if (versioned.empty()) return open_stored(std::move(gated_handler));
    return WatchConverted(parts_->converter, parts_->worker, parts_->catalogs.durable(),
                          std::move(versioned), std::move(gated_handler), open_stored);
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

absl::StatusOr<WatchRequest> Registry::PrepareWatch(
    const Identity& caller, WatchRequest request,
    std::vector<VersionedSelection>& versioned) const {
  if (absl::Status status = CheckMayRead(caller); !status.ok()) return status;
  for (Selection& selection : request.selections) {
    const absl::Status status = parts_->read_access.CheckSelection(caller, selection);
    if (!status.ok()) return status;
    if (!IsConvertedFor(caller, selection.kind)) continue;
    absl::StatusOr<VersionedSelection> resolved =
        VersionedSelection::Resolve(parts_->catalogs.durable(), selection);
    if (!resolved.ok()) return resolved.status();
    versioned.push_back(*std::move(resolved));
  }
  return request;
}

}  // namespace pinnace::api_server
