#include "services/api-server/registry/write_pipeline.h"

#include <string>
#include <utility>

#include "libs/base/log.h"
#include "libs/kinds/custom/conversion.h"
#include "libs/object/errors.h"
#include "services/api-server/admission/full_disk.h"
#include "services/api-server/auth/authorizer.h"
#include "services/api-server/auth/redaction.h"
#include "services/api-server/registry/request_checks.h"
#include "services/api-server/registry/write_versions.h"

namespace pinnace::api_server {
namespace {

using Step = WriteProgress::Step;

WriteResult::Effect EffectOf(const ObjectPtr& current, const WritePlan& plan) {
  using Effect = WriteResult::Effect;
  if (!current) return Effect::kCreated;
  if (plan.step != WritePlan::Step::kStore) return Effect::kRemoved;
  return plan.bytes == current->bytes() ? Effect::kNone : Effect::kUpdated;
}

// Takes in the outcome of the wait that a write has just come back from, if there was one.
absl::Status EndWait(const WriteRequest& request, const KindHooks& hooks, WriteProgress& progress) {
  if (progress.next == Step::kAuthorise) return absl::OkStatus();
  if (!progress.outcome_of_wait.ok()) return progress.outcome_of_wait;
  if (progress.conversion) TakeConverted(progress);
  if (progress.next == Step::kBuild) return absl::OkStatus();
  return hooks.admission.Precheck(request, progress.draft.operation);
}

}  // namespace

WritePipeline::WritePipeline(Environment env, Store& store, const Catalog& catalog,
                             const WriteIndex& index, const RegistryOptions& options)
    : env_(env),
      store_(store),
      catalog_(catalog),
      plugins_(BuiltInAdmissionPlugins(index, options.eviction_delay)) {}

absl::StatusOr<WritePipeline::Outcome> WritePipeline::Run(const WriteRequest& request,
                                                          WriteProgress& progress,
                                                          WriteResult& result) {
  const KindHooks& hooks = HooksOf(request.kind);
  Draft& draft = progress.draft;
  if (absl::Status status = EndWait(request, hooks, progress); !status.ok()) return status;

  if (progress.next == Step::kAuthorise) {
    if (absl::Status status = AuthorizeWrite(request); !status.ok()) return status;
    progress.next = Step::kBuild;
    ConvertCurrent(request, progress);
    if (progress.conversion) return Outcome::kWaits;
  }
  if (progress.next == Step::kBuild) {
    if (absl::Status status = Build(request, hooks, draft); !status.ok()) return status;
    if (absl::Status status = Mutate(request, hooks, draft); !status.ok()) return status;
    progress.next = Step::kValidateInCluster;
    if (!request.served.rules.ValidationMayBeSlow()) {
      if (absl::Status status = ValidateByRules(request, draft); !status.ok()) return status;
    } else if (draft.object != nullptr && !IsComponent(request.caller)) {
      return Outcome::kWaits;
    }
  }
  if (progress.next == Step::kValidateInCluster) {
    if (absl::Status status = ValidateInCluster(request, hooks, draft); !status.ok()) return status;
    FinishPlan(request, hooks, draft);
    progress.next = Step::kSettle;
    ConvertPlan(request, progress);
    if (progress.conversion) return Outcome::kWaits;
  }
  if (absl::Status status = Settle(request, hooks, draft, result); !status.ok()) return status;
  return Outcome::kDone;
}

void WritePipeline::BeginTask() {
  now_ = env_.clock.Now();
  room_ = store_.CheckRoom();
}

bool WritePipeline::Advance(const Identity& caller, Write& write, WriteProgress& progress,
                            WriteResult& result) {
  if (progress.next != Step::kAuthorise && MustStartAgain(write, progress)) {
    progress = {};
    result = {};
  }
  if (progress.next == Step::kAuthorise) {
    result.name = write.key.name;
    result.status = Start(caller, write, progress);
  }
  if (result.status.ok()) {
    const WriteRequest request = RequestFor(caller, write, progress, result);
    const absl::StatusOr<Outcome> outcome = Run(request, progress, result);
    if (outcome.ok() && *outcome == Outcome::kWaits) {
      if (!progress.arena) progress.arena = std::exchange(arena_, std::make_unique<WriteArena>());
      return false;
    }
    result.status = outcome.status();
  }
  result.revision = store_.latest_revision();
  arena_->arena.Reset();
  return true;
}

absl::AnyInvocable<absl::Status()> WritePipeline::ValidationOf(const Identity& caller,
                                                               const Write& write,
                                                               const WriteProgress& progress,
                                                               WriteResult& result) {
  return [request = RequestFor(caller, write, progress, result), &draft = progress.draft] {
    return ValidateByRules(request, draft);
  };
}

absl::Status WritePipeline::StageOwn(std::vector<Write> writes) {
  const Identity self = {.role = Identity::Role::kApiServer};
  BeginTask();
  absl::Status first_error;
  for (Write& write : writes) {
    CompleteKey(write);
    WriteProgress progress;
    WriteResult result;
    if (!Advance(self, write, progress, result)) Die("a component's write must never wait");
    first_error.Update(result.status);
  }
  return first_error;
}

absl::Status WritePipeline::Start(const Identity& caller, Write& write, WriteProgress& progress) {
  if (write.kind == nullptr) return BadRequestError("the kind is required");
  const Kind& kind = *write.kind;
  progress.current = store_.Latest(kind, write.key.ns, write.key.name);
  progress.live = progress.current;
  progress.served = VersionOfWrite(catalog_, caller, write);
  if (progress.served == nullptr) return KindNotServedError(kind, write.version);
  if (kind.custom()) progress.custom = progress.served->custom->shared_from_this();
  if (!ChangesOnlyOwnersAndFinalizers(caller, kind)) return absl::OkStatus();
  if (progress.custom && progress.current) {
    progress.live = Refresh(*progress.custom, progress.current);
  }
  return RestoreRedactedFields(write, progress.live);
}

bool WritePipeline::MustStartAgain(const Write& write, const WriteProgress& progress) const {
  const Kind& kind = *write.kind;
  if (kind.custom() && catalog_.FindCustom(kind.QualifiedPlural()) != progress.custom.get()) {
    return true;
  }
  const Message* object = progress.draft.object;
  const bool is_name_generated = write.key.name.empty() && object != nullptr;
  const std::string& name = is_name_generated ? MetadataOf(*object).name() : write.key.name;
  return store_.Latest(kind, write.key.ns, name) != progress.current;
}

WriteRequest WritePipeline::RequestFor(const Identity& caller, const Write& write,
                                       const WriteProgress& progress, WriteResult& result) {
  const bool wants_warnings = caller.role == Identity::Role::kAdmin;
  const Subresource subresource = SubresourceOf(write);
  return {
      .caller = caller,
      .write = write,
      .kind = *write.kind,
      .served = *progress.served,
      .key = write.key,
      .subresource = subresource,
      .subresource_row = progress.served->FindSubresource(subresource.name()),
      .current = progress.current,
      .live = progress.live,
      .keeps_content = ChangesOnlyOwnersAndFinalizers(caller, *write.kind),
      .catalog = catalog_,
      .store = store_,
      .now = now_,
      .random = env_.random,
      .arena = progress.arena ? progress.arena->arena : arena_->arena,
      .warnings = wants_warnings ? &result.warnings : nullptr,
  };
}

const KindHooks& WritePipeline::HooksOf(const Kind& kind) {
  KindHooks& hooks = hooks_[kind];
  if (hooks.strategy == nullptr) {
    hooks = {.strategy = &StrategyOf(kind), .admission = AdmissionChain(kind, plugins_)};
  }
  return hooks;
}

absl::Status WritePipeline::Settle(const WriteRequest& request, const KindHooks& hooks,
                                   Draft& draft, WriteResult& result) {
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
