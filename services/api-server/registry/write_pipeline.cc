#include "services/api-server/registry/write_pipeline.h"

#include <string>
#include <utility>

#include "libs/object/errors.h"
#include "services/api-server/admission/full_disk.h"
#include "services/api-server/auth/authorizer.h"
#include "services/api-server/auth/redaction.h"
#include "services/api-server/registry/request_checks.h"
#include "services/api-server/write/fence.h"

namespace pinnace::api_server {
namespace {

// The arena's first block holds the old and the new version of an ordinary object.
constexpr size_t kArenaBlockBytes = size_t{64} << 10;

WriteResult::Effect EffectOf(const ObjectPtr& current, const WritePlan& plan) {
  using Effect = WriteResult::Effect;
  if (!current) return Effect::kCreated;
  if (plan.step != WritePlan::Step::kStore) return Effect::kRemoved;
  return plan.bytes == current->bytes() ? Effect::kNone : Effect::kUpdated;
}

}  // namespace

WritePipeline::WritePipeline(Environment env, Store& store, const WriteIndex& index,
                             const RegistryOptions& options)
    : env_(env),
      store_(store),
      catalog_(*options.catalog),
      plugins_(BuiltInAdmissionPlugins(index, options.eviction_delay)),
      arena_block_(kArenaBlockBytes),
      arena_(arena_block_.data(), arena_block_.size()) {
  for (const Kind* kind : catalog_.built_in_kinds()) {
    hooks_[*kind] = {.served = &catalog_.StorageVersionOf(*kind),
                     .strategy = &StrategyOf(*kind),
                     .admission = AdmissionChain(*kind, plugins_)};
  }
}

absl::Status WritePipeline::Run(const WriteRequest& request, const KindHooks& hooks,
                                WriteResult& result) {
  Draft draft;
  if (absl::Status status = AuthorizeWrite(request); !status.ok()) return status;
  if (absl::Status status = Build(request, hooks, draft); !status.ok()) return status;
  if (absl::Status status = Mutate(request, hooks, draft); !status.ok()) return status;
  if (absl::Status status = Validate(request, hooks, draft); !status.ok()) return status;
  return Settle(request, hooks, draft, result);
}

absl::StatusOr<std::vector<WriteResult>> WritePipeline::Stage(const Identity& caller,
                                                              WriteBatch batch) {
  if (batch.fence) {
    if (absl::Status status = CheckFence(*batch.fence, store_); !status.ok()) return status;
  }
  room_ = store_.CheckRoom();
  const absl::Time now = env_.clock.Now();
  std::vector<WriteResult> results;
  results.reserve(batch.writes.size());
  for (Write& write : batch.writes) {
    WriteResult& result = results.emplace_back();
    result.status = StageOne(caller, write, now, result);
    result.revision = store_.latest_revision();
    if (!batch.return_objects) result.object = nullptr;
    RedactFor(caller, result.object);
    arena_.Reset();
  }
  return results;
}

absl::Status WritePipeline::StageOwn(std::vector<Write> writes) {
  for (Write& write : writes) CompleteKey(write);
  const absl::StatusOr<std::vector<WriteResult>> results =
      Stage({.role = Identity::Role::kApiServer}, {.writes = std::move(writes)});
  if (!results.ok()) return results.status();
  for (const WriteResult& result : *results) {
    if (!result.status.ok()) return result.status;
  }
  return absl::OkStatus();
}

absl::Status WritePipeline::StageOne(const Identity& caller, Write& write, absl::Time now,
                                     WriteResult& result) {
  if (write.kind == nullptr) return BadRequestError("the kind is required");
  const Kind& kind = *write.kind;
  const KindHooks* hooks = hooks_.Find(kind);
  if (hooks == nullptr) return KindNotServedError(kind);

  const ObjectPtr current = store_.Latest(kind, write.key.ns, write.key.name);
  if (IsRedactedFor(caller, kind)) {
    if (absl::Status status = RestoreRedactedFields(write, current); !status.ok()) return status;
  }
  const Subresource subresource = SubresourceOf(write);
  const bool wants_warnings = caller.role == Identity::Role::kAdmin;
  const WriteRequest request{
      .caller = caller,
      .write = write,
      .kind = kind,
      .served = *hooks->served,
      .key = write.key,
      .subresource = subresource,
      .subresource_row = hooks->served->FindSubresource(subresource.name()),
      .current = current,
      .catalog = catalog_,
      .store = store_,
      .now = now,
      .random = env_.random,
      .arena = arena_,
      .warnings = wants_warnings ? &result.warnings : nullptr,
  };
  result.name = write.key.name;
  return Run(request, *hooks, result);
}

absl::Status WritePipeline::Settle(const WriteRequest& request, const KindHooks& hooks,
                                   Draft& draft, WriteResult& result) {
  FinishPlan(request, hooks, draft);
  if (absl::Status status = hooks.admission.Settle(request, draft); !status.ok()) return status;
  WritePlan& plan = draft.plan;
  if (absl::Status status = CheckPlannedSize(request, plan); !status.ok()) return status;
  if (absl::Status status = AuthorizePlan(request, plan); !status.ok()) return status;

  const WriteResult::Effect effect = EffectOf(request.current, plan);
  const bool changes_store = effect != WriteResult::Effect::kNone;
  if (!room_.ok() && changes_store &&
      !MayUseLastRoom(request.caller.role, request.write, request.current, plan)) {
    return room_;
  }

  result.effect = effect;
  if (!changes_store) {
    result.object = request.current;
  } else if (request.write.dry_run) {
    result.object = Object::FromBytes(request.kind, std::move(plan.bytes));
  } else {
    result.object = CarryOut(request, plan);
  }
  if (result.name.empty()) result.name = std::string(result.object->name());
  return plan.answer;
}

ObjectPtr WritePipeline::CarryOut(const WriteRequest& request, const WritePlan& plan) {
  ObjectPtr object;
  if (plan.step == WritePlan::Step::kRemove) {
    // Watchers see the object as it was last stored, and the caller sees it as its write left it.
    const ObjectPtr removed = store_.Remove(request.current);
    object = AtRevision(request.kind, plan.bytes, removed->revision());
  } else {
    object = store_.Put(request.kind, plan.bytes, request.current);
    if (plan.step == WritePlan::Step::kStoreThenRemove) object = store_.Remove(object);
  }
  // The companion comes second, so that whoever sees it has seen its cause.
  if (plan.companion) {
    const auto& [before, bytes] = *plan.companion;
    store_.Put(before->kind(), bytes, before);
  }
  return object;
}

}  // namespace pinnace::api_server
