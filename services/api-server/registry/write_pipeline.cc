#include "services/api-server/registry/write_path.h"

#include <utility>

#include <absl/strings/str_cat.h>

#include "libs/object/errors.h"
#include "libs/object/well_known.h"
#include "libs/object/wire.h"
#include "pinnace/v1/lease.pb.h"
#include "services/api-server/registry/full_disk.h"
#include "services/api-server/registry/outlines.h"
#include "services/api-server/registry/plan_write.h"
#include "services/api-server/registry/roles.h"

namespace pinnace::api_server {
namespace {

using Effect = WriteResult::Effect;
using Step = WritePlan::Step;

// Holds the old and the new version of an ordinary object.
constexpr size_t kArenaBlockBytes = size_t{64} << 10;

Effect EffectOf(const ObjectPtr& current, const WritePlan& plan) {
  if (!current) return Effect::kCreated;
  if (plan.step != Step::kStore) return Effect::kRemoved;
  return plan.bytes == current->bytes() ? Effect::kNone : Effect::kUpdated;
}

}  // namespace

WritePath::WritePath(Environment env, Store& store, const WriteIndex& index,
                     const RegistryOptions& options)
    : env_(env),
      store_(store),
      index_(index),
      options_(options),
      arena_block_(kArenaBlockBytes),
      arena_(arena_block_.data(), arena_block_.size()) {}

absl::StatusOr<std::vector<WriteResult>> WritePath::Stage(const Identity& caller,
                                                          const WriteBatch& batch) {
  if (batch.fence) {
    if (absl::Status status = CheckFence(*batch.fence); !status.ok()) return status;
  }
  room_ = store_.CheckRoom();
  const absl::Time now = env_.clock.Now();
  std::vector<WriteResult> results;
  results.reserve(batch.writes.size());
  for (const Write& write : batch.writes) {
    WriteResult& result = results.emplace_back();
    const bool outline = write.kind != nullptr && SeesOnlyOutline(caller, *write.kind);
    result.status =
        outline ? StageOutline(caller, write, now, result) : StageOne(caller, write, now, result);
    result.revision = store_.latest_revision();
    if (!batch.return_objects) result.object = nullptr;
    arena_.Reset();
  }
  return results;
}

absl::Status WritePath::CheckFence(const Fence& fence) const {
  const ObjectPtr lease = store_.Latest(kinds::kLease, kSystemNamespace, fence.lease);
  if (!lease) return FencedError(absl::StrCat("the lease \"", fence.lease, "\" does not exist"));
  const auto epoch = static_cast<int32_t>(
      wire::Find(lease->spec_bytes(), {v1::LeaseSpec::kLeaseTransitionsFieldNumber}).varint);
  if (epoch == fence.epoch) return absl::OkStatus();
  return FencedError(absl::StrCat("these writes are of epoch ", fence.epoch, ", but the lease \"",
                                  fence.lease, "\" is at epoch ", epoch));
}

absl::Status WritePath::StageOutline(const Identity& caller, const Write& write, absl::Time now,
                                     WriteResult& result) {
  const ObjectKey key = TargetOf(write);
  const absl::StatusOr<Write> whole =
      WriteOfWholeObject(write, store_.Latest(*write.kind, key.ns, key.name));
  if (!whole.ok()) return whole.status();
  absl::Status status = StageOne(caller, *whole, now, result);
  ReduceToOutline(caller, result.object);
  return status;
}

absl::Status WritePath::StageOne(const Identity& caller, const Write& write, absl::Time now,
                                 WriteResult& result) {
  if (write.kind == nullptr) return BadRequestError("the kind is required");
  const ObjectKey key = TargetOf(write);
  const ObjectPtr current = store_.Latest(*write.kind, key.ns, key.name);
  const WriteContext context{
      .caller = caller,
      .write = write,
      .kind = *write.kind,
      .key = key,
      .current = current,
      .store = store_,
      .index = index_,
      .options = options_,
      .now = now,
      .random = env_.random,
      .arena = arena_,
      .warnings = caller.role == Identity::Role::kAdmin ? &result.warnings : nullptr};
  result.name = key.name;

  if (absl::Status status = AuthorizeWrite(caller, context); !status.ok()) return status;
  absl::StatusOr<WritePlan> plan = PlanWrite(context);
  if (!plan.ok()) return plan.status();
  if (absl::Status status = AuthorizePlan(caller, context, *plan); !status.ok()) return status;

  const Effect effect = EffectOf(current, *plan);
  const bool needs_room =
      !room_.ok() && effect != Effect::kNone && !MayUseLastRoom(caller.role, write, current, *plan);
  if (needs_room) return room_;

  result.effect = effect;
  if (result.effect == Effect::kNone) {
    result.object = current;
  } else if (write.dry_run) {
    result.object = Object::FromBytes(context.kind, std::move(plan->bytes));
  } else {
    result.object = CarryOut(context, *plan);
    // It comes second, so that whoever sees it has seen its cause.
    if (const auto& other = plan->companion) {
      store_.Put(other->before->kind(), other->bytes, other->before);
    }
  }
  if (key.name.empty()) result.name = std::string(result.object->name());
  return plan->answer;
}

ObjectPtr WritePath::CarryOut(const WriteContext& context, const WritePlan& plan) {
  if (plan.step == Step::kRemove) {
    // Watchers see the object as it was last stored, and the caller as its write left it.
    return AtRevision(context.kind, plan.bytes, store_.Remove(context.current)->revision());
  }
  ObjectPtr stored = store_.Put(context.kind, plan.bytes, context.current);
  return plan.step == Step::kStore ? stored : store_.Remove(stored);
}

}  // namespace pinnace::api_server
