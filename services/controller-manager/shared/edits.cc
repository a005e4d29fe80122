#include "services/controller-manager/shared/edits.h"

#include <algorithm>
#include <utility>

#include <absl/algorithm/container.h>
#include <absl/functional/function_ref.h>
#include <absl/strings/str_cat.h>

#include "libs/object/encode.h"
#include "libs/views/metadata.h"
#include "libs/views/workloads.h"

namespace pinnace::controller_manager {
namespace {

constexpr size_t kMaxNameLength = 253;

void DropOwners(v1::ObjectMeta& metadata, absl::Span<const absl::string_view> uids) {
  auto& references = *metadata.mutable_owner_references();
  const auto dropped = [&](const v1::OwnerReference& reference) {
    return absl::c_linear_search(uids, reference.uid());
  };
  references.erase(std::remove_if(references.begin(), references.end(), dropped), references.end());
}

void DropFinalizer(v1::ObjectMeta& metadata, absl::string_view finalizer) {
  auto& finalizers = *metadata.mutable_finalizers();
  finalizers.erase(std::remove(finalizers.begin(), finalizers.end(), finalizer), finalizers.end());
}

}  // namespace

Write ToEditMetadata(const Object& object, absl::FunctionRef<void(v1::ObjectMeta&)> edit) {
  auto metadata = Object::Parsed<v1::ObjectMeta>(object.metadata_bytes());
  edit(metadata);
  return {.kind = &object.kind(),
          .key = object.key(),
          .action = Write::Update{WithMetadata(object, metadata)},
          .if_uid = std::string(object.uid()),
          .if_revision = object.revision()};
}

Write ToSetLabel(const Object& object, const char* key, absl::string_view value) {
  return ToEditMetadata(object, [&](v1::ObjectMeta& metadata) {
    (*metadata.mutable_labels())[key] = std::string(value);
  });
}

void AddController(v1::ObjectMeta& metadata, const Object& controller) {
  v1::OwnerReference& reference = *metadata.add_owner_references();
  reference.set_api_version(controller.kind().ApiVersion());
  reference.set_kind(std::string(controller.kind().name));
  reference.set_name(std::string(controller.name()));
  reference.set_uid(std::string(controller.uid()));
  reference.set_controller(true);
  reference.set_block_owner_deletion(true);
}

v1::ObjectMeta MetadataOfNewPod(v1::ObjectMeta template_metadata, const Object& controller) {
  v1::ObjectMeta metadata;
  const bool has_room_for_dash = controller.name().size() < kMaxNameLength;
  metadata.set_generate_name(absl::StrCat(controller.name(), has_room_for_dash ? "-" : ""));
  metadata.set_namespace_(std::string(controller.ns()));
  metadata.mutable_labels()->swap(*template_metadata.mutable_labels());
  metadata.mutable_annotations()->swap(*template_metadata.mutable_annotations());
  metadata.mutable_finalizers()->Swap(template_metadata.mutable_finalizers());
  AddController(metadata, controller);
  return metadata;
}

Write ToCreatePod(const Object& controller, absl::string_view pod_template) {
  const v1::ObjectMeta metadata = MetadataOfNewPod(MetadataInTemplate(pod_template), controller);
  Write::Create create{PodFromTemplate(metadata, pod_template)};
  return {.kind = &kinds::kPod, .key = {metadata.namespace_(), ""}, .action = std::move(create)};
}

Write ToAdopt(const Object& object, const Object& controller, const char* finalizer) {
  return ToEditMetadata(object, [&](v1::ObjectMeta& metadata) {
    DropOwners(metadata, {controller.uid()});
    AddController(metadata, controller);
    if (finalizer != nullptr && !object.HasFinalizer(finalizer)) metadata.add_finalizers(finalizer);
  });
}

Write ToRelease(const Object& object, const Object& controller, const char* finalizer) {
  return ToEditMetadata(object, [&](v1::ObjectMeta& metadata) {
    DropOwners(metadata, {controller.uid()});
    if (finalizer != nullptr) DropFinalizer(metadata, finalizer);
  });
}

Write ToDropOwners(const Object& object, absl::Span<const absl::string_view> owner_uids) {
  return ToEditMetadata(object,
                        [&](v1::ObjectMeta& metadata) { DropOwners(metadata, owner_uids); });
}

Write ToUnblockOwners(const Object& object) {
  return ToEditMetadata(object, [](v1::ObjectMeta& metadata) {
    for (v1::OwnerReference& reference : *metadata.mutable_owner_references()) {
      if (reference.block_owner_deletion()) reference.set_block_owner_deletion(false);
    }
  });
}

Write ToDropFinalizer(const Object& object, absl::string_view finalizer) {
  return ToEditMetadata(object,
                        [&](v1::ObjectMeta& metadata) { DropFinalizer(metadata, finalizer); });
}

void SetPodCondition(const Object& pod, v1::PodStatus& status, const ConditionState& state,
                     absl::Time now) {
  SetCondition(*status.mutable_conditions(), state, now).set_observed_generation(pod.generation());
}

Write ToSetPodCondition(const Object& pod, const ConditionState& state, absl::Time now) {
  auto status = Object::Parsed<v1::PodStatus>(pod.status_bytes());
  SetPodCondition(pod, status, state, now);
  return Write::ToSetStatus(pod, status);
}

}  // namespace pinnace::controller_manager
