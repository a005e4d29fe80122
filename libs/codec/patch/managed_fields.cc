#include "libs/codec/patch/managed_fields.h"

#include <memory>
#include <optional>
#include <utility>
#include <vector>

#include <absl/strings/str_cat.h>
#include <boost/json.hpp>

#include "libs/codec/custom_object_json.h"
#include "libs/codec/object_json.h"
#include "libs/codec/patch/field_manager.h"
#include "libs/codec/patch/ownership.h"
#include "libs/object/encode.h"
#include "libs/schema/message_schema.h"
#include "pinnace/v1/subresources.pb.h"

namespace pinnace {
namespace {

std::optional<Json> AsStored(const KindVersion& served, const Json& json) {
  const std::unique_ptr<Message> object = served.kind.NewMessage();
  if (!FromJson(json, *object).ok()) return std::nullopt;
  Normalize(*object);
  if (!served.rules.PruneApplied(*object).ok()) return std::nullopt;
  served.rules.SetDefaults(*object);
  return ToJson(*object);
}

ManagedKind ManagedKindOf(const KindVersion& served) {
  return {.schema = served.schema(),
          .api_version = served.ApiVersion(),
          .other_api_versions = served.other_api_versions,
          .empty_object = JsonOfEmptyMessage(served.kind.prototype()),
          .is_custom = served.kind.custom(),
          .has_status_subresource = served.HasStatusSubresource(),
          .replicas_path = served.scale_paths.spec_replicas,
          .status_reset_metadata = served.status_reset_metadata,
          .as_stored = [&served](const Json& json) { return AsStored(served, json); }};
}

// Returns the entries of `live`, or none if it is null or they are malformed.
Ownership OwnershipOf(const ManagedKind& kind, const Message* live) {
  if (live == nullptr) return {};
  return Ownership::Read(kind, MetadataOf(*live)).value_or(Ownership());
}

// Returns the entries from which an ordinary write starts. `sent` is the writer's metadata.
Ownership StartingOwnership(const ManagedKind& kind, const Message* live,
                            const v1::ObjectMeta& sent, const ManagedWrite& write) {
  if (!write.subresource.empty()) return OwnershipOf(kind, live);
  const bool clears = sent.managed_fields_size() == 1 && sent.managed_fields(0).ByteSizeLong() == 0;
  if (clears) return {};
  std::optional<Ownership> given = Ownership::Read(kind, sent);
  if (given.has_value() && !given->entries().empty()) return *std::move(given);
  return OwnershipOf(kind, live);
}

Json JsonWithoutManagedFields(const Message& object) {
  Json json = ToJson(object);
  if (Json* metadata = json.get_object().if_contains("metadata")) {
    metadata->get_object().erase("managedFields");
  }
  return json;
}

void SetManagedFields(const Ownership& ownership, Json& object) {
  v1::ObjectMeta metadata;
  ownership.Write(metadata);
  if (metadata.managed_fields().empty()) return;
  Json& target = object.get_object()["metadata"];
  if (!target.is_object()) target.emplace_object();
  target.get_object()["managedFields"] = std::move(ToJson(metadata).at("managedFields"));
}

// Fails if `configuration` has a field or a value that messages like `prototype` cannot hold.
absl::Status CheckFitsMessage(const Message& prototype, const Json& configuration) {
  const std::unique_ptr<Message> message(prototype.New());
  std::vector<FieldProblem> problems;
  absl::Status status = FromJson(configuration, *message, &problems);
  if (!status.ok() || problems.empty()) return status;
  const FieldProblem& unknown = problems.front();
  return absl::InvalidArgumentError(absl::StrCat(".", unknown.path,
                                                 ": field not declared in schema",
                                                 unknown.fix.empty() ? "" : "; ", unknown.fix));
}

}  // namespace

void RecordUpdate(const KindVersion& served, const Message* live, Message& object,
                  const ManagedWrite& write) {
  const ManagedKind kind = ManagedKindOf(served);
  v1::ObjectMeta& metadata = MutableMetadataOf(object);
  Ownership ownership = StartingOwnership(kind, live, metadata, write);
  metadata.clear_managed_fields();
  if (live == nullptr) {
    TrackUpdate(kind, kind.empty_object, ToJson(object), write, ownership);
  } else if (!ownership.entries().empty()) {
    TrackUpdate(kind, JsonWithoutManagedFields(*live), ToJson(object), write, ownership);
  }
  ownership.Write(metadata);
}

absl::StatusOr<Json> ServerSideApply(const KindVersion& served, const Message* live,
                                     const Json& configuration, const ManagedWrite& write,
                                     const ApplyOptions& options) {
  if (served.kind.custom()) {
    if (absl::Status status = CheckCustomNesting(configuration); !status.ok()) return status;
  }
  const Message& body = write.IsToScale() ? v1::Scale::default_instance() : served.kind.prototype();
  const Schema& schema = write.IsToScale() ? SchemaOf(body) : served.schema();
  const auto check_values = [&] {
    const bool is_custom = served.kind.custom() && !write.IsToScale();
    return is_custom ? served.check_configuration(configuration)
                     : CheckFitsMessage(body, configuration);
  };
  absl::Status status = CheckConfiguration(schema, configuration, check_values);
  if (!status.ok()) return status;

  const ManagedKind kind = ManagedKindOf(served);
  const Json before = live != nullptr ? JsonWithoutManagedFields(*live) : kind.empty_object;
  Ownership ownership = OwnershipOf(kind, live);
  absl::StatusOr<Json> merged =
      ApplyConfiguration(kind, before, configuration, write, options, ownership);
  if (merged.ok()) SetManagedFields(ownership, *merged);
  return merged;
}

}  // namespace pinnace
