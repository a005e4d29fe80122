#include "libs/apply/dry_run.h"

#include <memory>
#include <utility>

#include <absl/algorithm/container.h>

#include "libs/kinds/core/pod_admission.h"
#include "libs/object/encode.h"
#include "libs/object/errors.h"
#include "libs/object/well_known.h"
#include "pinnace/v1/meta.pb.h"
#include "pinnace/v1/pod.pb.h"

namespace pinnace {
namespace {

bool AnyWriteIsTo(absl::Span<const Write> writes, const Kind& kind, absl::string_view name) {
  return absl::c_any_of(
      writes, [&](const Write& write) { return write.kind == &kind && write.key.name == name; });
}

}  // namespace

bool IsPrerequisiteKind(const Kind& kind) {
  return &kind == &kinds::kNamespace || &kind == &kinds::kPriorityClass ||
         &kind == &kinds::kCustomResourceDefinition;
}

size_t CountWritesOfFirstBatch(absl::Span<const Write> writes) {
  bool has_definition = false;
  for (size_t i = 0; i < writes.size(); ++i) {
    if (has_definition && writes[i].kind->custom()) return i;
    if (writes[i].kind == &kinds::kCustomResourceDefinition) has_definition = true;
  }
  return 0;
}

WriteBatch DryRunOf(absl::Span<const Write> writes) {
  WriteBatch batch{.writes = {writes.begin(), writes.end()}, .return_objects = false};
  for (Write& write : batch.writes) write.dry_run = true;
  return batch;
}

bool LacksNamespace(const absl::Status& refusal) {
  return absl::IsNotFound(refusal) && DetailsOf(refusal).kind == kinds::kNamespace.plural;
}

bool AwaitsPrerequisite(absl::Span<const Write> writes, size_t index, const absl::Status& refusal) {
  if (refusal.ok()) return false;
  const absl::Span<const Write> earlier = writes.first(index);
  if (LacksNamespace(refusal)) {
    return AnyWriteIsTo(earlier, kinds::kNamespace, writes[index].key.ns);
  }
  return absl::c_any_of(earlier, [&](const Write& write) {
    return write.kind == &kinds::kPriorityClass && LacksPriorityClass(refusal, write.key.name);
  });
}

Write StandInFor(absl::Span<const Write> writes, size_t index, const Message& object) {
  const std::unique_ptr<Message> stand_in = writes[index].kind->NewMessage();
  stand_in->CopyFrom(object);
  if (auto* pod = dynamic_cast<v1::Pod*>(stand_in.get())) {
    v1::PodSpec& spec = *pod->mutable_spec();
    if (AnyWriteIsTo(writes.first(index), kinds::kPriorityClass, spec.priority_class_name())) {
      spec.clear_priority_class_name();
      spec.clear_priority();
      spec.clear_preemption_policy();
    }
  }
  v1::ObjectMeta& metadata = MutableMetadataOf(*stand_in);
  metadata.set_namespace_(kDefaultNamespace);
  metadata.clear_resource_version();
  Write write = Write::ToCreate(*stand_in);
  write.dry_run = true;
  write.version = writes[index].version;
  return write;
}

WriteResult ResultOfStandIn(absl::Status status) {
  // An object of the same name in "default" does not conflict with the object that the stand-in
  // represents.
  if (absl::IsAlreadyExists(status)) status = absl::OkStatus();
  return {.status = std::move(status), .effect = WriteResult::Effect::kCreated};
}

}  // namespace pinnace
