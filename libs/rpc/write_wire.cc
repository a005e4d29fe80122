#include "libs/rpc/write_wire.h"

#include <algorithm>
#include <optional>
#include <string>
#include <utility>
#include <variant>

#include <absl/strings/str_cat.h>

#include "libs/object/errors.h"
#include "libs/object/wire.h"
#include "libs/rpc/cluster_wire.h"
#include "libs/rpc/error_encoding.h"
#include "pinnace/v1/meta.pb.h"

namespace pinnace {
namespace {

// Each table gives the meanings of an enum's values on the wire, in order from 0.
constexpr Subresource kSubresources[] = {Subresource::kNone, Subresource::kStatus,
                                         Subresource::kScale, Subresource::kFinalize};
constexpr Propagation kPropagations[] = {Propagation::kDefault, Propagation::kBackground,
                                         Propagation::kForeground, Propagation::kOrphan};
constexpr FieldValidation kValidations[] = {FieldValidation::kWarn, FieldValidation::kWarn,
                                            FieldValidation::kStrict, FieldValidation::kIgnore};
constexpr Write::Patch::Type kPatchTypes[] = {Write::Patch::Type::kStrategicMerge,
                                              Write::Patch::Type::kJson, Write::Patch::Type::kMerge,
                                              Write::Patch::Type::kStrategicMerge};
constexpr WriteResult::Effect kEffects[] = {
    WriteResult::Effect::kNone, WriteResult::Effect::kCreated, WriteResult::Effect::kUpdated,
    WriteResult::Effect::kRemoved};

template <typename OnWire, typename T, size_t N>
OnWire NumberOf(T value, const T (&table)[N]) {
  return static_cast<OnWire>(std::find(table, table + N, value) - table);
}

template <typename T, size_t N>
std::optional<T> MeaningOf(int number, const T (&table)[N]) {
  if (number < 0 || static_cast<size_t>(number) >= N) return std::nullopt;
  return table[number];
}

absl::Status UnknownValue(absl::string_view field) {
  return BadRequestError(absl::StrCat(field, ": not one of the enum's values"));
}

// A DeleteRequest and an EvictRequest have the same options for the deletion.
template <typename Request>
void SetDeletion(const Write::Delete& deletion, Request& request) {
  if (deletion.grace_seconds) request.set_grace_seconds(*deletion.grace_seconds);
  request.set_propagation(
      NumberOf<twin::DeleteRequest::Propagation>(deletion.propagation, kPropagations));
}

template <typename Request>
absl::StatusOr<Write::Delete> DeletionIn(const Request& request) {
  const auto propagation = MeaningOf(request.propagation(), kPropagations);
  if (!propagation) return UnknownValue("propagation");
  Write::Delete deletion{.propagation = *propagation};
  if (request.has_grace_seconds()) deletion.grace_seconds = request.grace_seconds();
  return deletion;
}

// Fills in the request for a write's action.
class RequestWriter {
 public:
  RequestWriter(const Write& write, twin::Write& out) : write_(write), out_(out) {}

  void operator()(const Write::Create& create) {
    Common(out_.mutable_create()).set_object(WrapObject(*write_.kind, create.bytes));
  }
  void operator()(const Write::Update& update) {
    if (update.subresource == Subresource::kScale) {
      return WithKind(out_.mutable_scale()).set_scale(update.bytes);
    }
    twin::UpdateRequest& request = Common(out_.mutable_update());
    request.set_object(WrapObject(*write_.kind, update.bytes));
    request.set_subresource(NumberOf<twin::Subresource>(update.subresource, kSubresources));
  }
  void operator()(const Write::Patch& patch) {
    Patch(patch.json, patch.subresource)
        .set_type(NumberOf<twin::PatchRequest::Type>(patch.type, kPatchTypes));
  }
  void operator()(const Write::Apply& apply) {
    twin::PatchRequest& request = Patch(apply.json, apply.subresource);
    request.set_type(twin::PatchRequest::TYPE_APPLY);
    request.set_force(apply.force);
  }
  void operator()(const Write::Delete& options) {
    SetDeletion(options, WithKind(out_.mutable_delete_()));
  }
  void operator()(const Write::Scale& scale) {
    WithKind(out_.mutable_scale()).set_replicas(scale.replicas);
  }
  void operator()(const Write::Bind& bind) { Common(out_.mutable_bind()).set_node(bind.node); }
  void operator()(const Write::Evict& evict) {
    SetDeletion(evict.deletion, Common(out_.mutable_evict()));
  }

 private:
  template <typename Request>
  Request& Common(Request* request) {
    request->set_namespace_(write_.key.ns);
    request->set_name(write_.key.name);
    twin::WriteOptions& options = *request->mutable_options();
    options.set_dry_run(write_.dry_run);
    options.set_if_uid(write_.if_uid);
    options.set_if_revision(write_.if_revision);
    options.set_field_manager(write_.field_manager);
    options.set_no_default_manager(true);
    options.set_field_validation(
        NumberOf<twin::FieldValidation>(write_.field_validation, kValidations));
    return *request;
  }

  template <typename Request>
  Request& WithKind(Request* request) {
    request->set_kind(write_.kind->QualifiedPlural());
    return Common(request);
  }

  twin::PatchRequest& Patch(const std::string& json, Subresource subresource) {
    twin::PatchRequest& request = WithKind(out_.mutable_patch());
    request.set_patch(json);
    request.set_subresource(NumberOf<twin::Subresource>(subresource, kSubresources));
    return request;
  }

  const Write& write_;
  twin::Write& out_;
};

// For a request that names its object.
template <typename Request>
absl::StatusOr<Write> NamedWrite(const Request& request, const absl::StatusOr<const Kind*>& kind,
                                 Write::Action action, absl::string_view default_manager) {
  if (!kind.ok()) return kind.status();
  if (request.name().empty()) return BadRequestError("name: required");
  absl::StatusOr<Write> write = FromTwin(request.options(), default_manager);
  if (!write.ok()) return write;
  write->kind = *kind;
  write->key = KeyFor(**kind, request.namespace_(), request.name());
  write->action = std::move(action);
  return write;
}

// For a request that carries its object. No subresource means a creation.
template <typename Request>
absl::StatusOr<Write> WholeWrite(const Request& request, std::optional<Subresource> subresource,
                                 absl::string_view default_manager) {
  const absl::StatusOr<UnwrappedObject> object = UnwrapObject(request.object());
  if (!object.ok()) return object.status();
  absl::StatusOr<Write> write = FromTwin(request.options(), default_manager);
  if (!write.ok()) return write;

  const auto or_metadata = [&](absl::string_view given, int field) {
    return given.empty() ? wire::Bytes(object->bytes, {1, field}) : given;
  };
  write->kind = object->kind;
  write->key = KeyFor(*object->kind,
                      or_metadata(request.namespace_(), v1::ObjectMeta::kNamespaceFieldNumber),
                      or_metadata(request.name(), v1::ObjectMeta::kNameFieldNumber));
  if (subresource) {
    write->action = Write::Update{std::string(object->bytes), *subresource};
  } else {
    write->action = Write::Create{std::string(object->bytes)};
  }
  return write;
}

absl::StatusOr<Write> AnyWrite(const twin::Write& write, absl::string_view default_manager) {
  if (write.has_create()) return FromTwin(write.create(), default_manager);
  if (write.has_update()) return FromTwin(write.update(), default_manager);
  if (write.has_patch()) return FromTwin(write.patch(), default_manager);
  if (write.has_delete_()) return FromTwin(write.delete_(), default_manager);
  if (write.has_scale()) return FromTwin(write.scale(), default_manager);
  if (write.has_bind()) return FromTwin(write.bind(), default_manager);
  if (write.has_evict()) return FromTwin(write.evict(), default_manager);
  return BadRequestError("action: set one of create, update, patch, delete, scale, bind or evict");
}

}  // namespace

void ToTwin(const Write& write, twin::Write& out) {
  std::visit(RequestWriter(write, out), write.action);
}

absl::StatusOr<Write> FromTwin(const twin::WriteOptions& options,
                               absl::string_view default_manager) {
  const auto validation = MeaningOf(options.field_validation(), kValidations);
  if (!validation) return UnknownValue("options.field_validation");
  const bool use_default = options.field_manager().empty() && !options.no_default_manager();
  return Write{
      .if_uid = options.if_uid(),
      .if_revision = options.if_revision(),
      .dry_run = options.dry_run(),
      .field_manager = use_default ? std::string(default_manager) : options.field_manager(),
      .field_validation = *validation};
}

absl::StatusOr<Write> FromTwin(const twin::CreateRequest& request,
                               absl::string_view default_manager) {
  return WholeWrite(request, std::nullopt, default_manager);
}

absl::StatusOr<Write> FromTwin(const twin::UpdateRequest& request,
                               absl::string_view default_manager) {
  const auto subresource = MeaningOf(request.subresource(), kSubresources);
  if (!subresource) return UnknownValue("subresource");
  if (subresource == Subresource::kScale) {
    return BadRequestError("subresource: to update a scale, call Scale");
  }
  return WholeWrite(request, subresource, default_manager);
}

absl::StatusOr<Write> FromTwin(const twin::UpdateStatusRequest& request,
                               absl::string_view default_manager) {
  return WholeWrite(request, Subresource::kStatus, default_manager);
}

absl::StatusOr<Write> FromTwin(const twin::PatchRequest& request,
                               absl::string_view default_manager) {
  const auto subresource = MeaningOf(request.subresource(), kSubresources);
  if (!subresource) return UnknownValue("subresource");
  Write::Action action;
  if (request.type() == twin::PatchRequest::TYPE_APPLY) {
    action = Write::Apply{request.patch(), request.force(), *subresource};
  } else if (request.force()) {
    return BadRequestError("force: only for TYPE_APPLY");
  } else if (const auto type = MeaningOf(request.type(), kPatchTypes)) {
    action = Write::Patch{*type, request.patch(), *subresource};
  } else {
    return UnknownValue("type");
  }
  return NamedWrite(request, KindNamed(request.kind()), std::move(action), default_manager);
}

absl::StatusOr<Write> FromTwin(const twin::DeleteRequest& request,
                               absl::string_view default_manager) {
  const absl::StatusOr<Write::Delete> deletion = DeletionIn(request);
  if (!deletion.ok()) return deletion.status();
  return NamedWrite(request, KindNamed(request.kind()), *deletion, default_manager);
}

absl::StatusOr<Write> FromTwin(const twin::ScaleRequest& request,
                               absl::string_view default_manager) {
  Write::Action action;
  if (request.has_replicas()) {
    action = Write::Scale{request.replicas()};
  } else if (request.has_scale()) {
    action = Write::Update{request.scale(), Subresource::kScale};
  } else {
    return BadRequestError("replicas: required");
  }
  return NamedWrite(request, KindNamed(request.kind()), std::move(action), default_manager);
}

absl::StatusOr<Write> FromTwin(const twin::BindRequest& request,
                               absl::string_view default_manager) {
  return NamedWrite(request, &kinds::kPod, Write::Bind{request.node()}, default_manager);
}

absl::StatusOr<Write> FromTwin(const twin::EvictRequest& request,
                               absl::string_view default_manager) {
  const absl::StatusOr<Write::Delete> deletion = DeletionIn(request);
  if (!deletion.ok()) return deletion.status();
  return NamedWrite(request, &kinds::kPod, Write::Evict{*deletion}, default_manager);
}

absl::StatusOr<WriteBatch> FromTwin(const twin::BatchRequest& request,
                                    absl::string_view default_manager) {
  if (request.writes_size() > kMaxWritesPerBatch) {
    return TooLargeError(absl::StrCat("a batch may hold ", kMaxWritesPerBatch, " writes, not ",
                                      request.writes_size(), ": send several"));
  }
  WriteBatch batch{.return_objects = request.return_objects(),
                   .advance_watches = request.advance_watches()};
  if (request.has_fence()) batch.fence = {request.fence().lease(), request.fence().epoch()};
  batch.writes.reserve(request.writes_size());
  for (const twin::Write& each : request.writes()) {
    absl::StatusOr<Write> write = AnyWrite(each, default_manager);
    if (!write.ok()) {
      return BadRequestError(
          absl::StrCat("writes[", batch.writes.size(), "]: ", write.status().message()));
    }
    batch.writes.push_back(*std::move(write));
  }
  return batch;
}

twin::BatchResponse ToTwin(const std::vector<WriteResult>& results) {
  twin::BatchResponse response;
  for (const WriteResult& result : results) {
    twin::WriteResult& out = *response.add_results();
    out.set_name(result.name);
    out.set_effect(NumberOf<twin::WriteResult::Effect>(result.effect, kEffects));
    out.set_revision(result.revision);
    if (result.object) out.set_object(WrapObject(*result.object));
    out.mutable_warnings()->Add(result.warnings.begin(), result.warnings.end());
    if (!result.status.ok()) ToTwin(result.status, *out.mutable_error());
  }
  return response;
}

absl::StatusOr<std::vector<WriteResult>> FromTwin(const twin::BatchResponse& response) {
  std::vector<WriteResult> results;
  results.reserve(response.results_size());
  for (const twin::WriteResult& in : response.results()) {
    WriteResult& result = results.emplace_back();
    if (in.has_error()) result.status = FromTwin(in.error());
    result.revision = in.revision();
    result.name = in.name();
    result.effect = MeaningOf(in.effect(), kEffects).value_or(WriteResult::Effect::kUpdated);
    result.warnings.assign(in.warnings().begin(), in.warnings().end());
    if (in.object().empty()) continue;
    absl::StatusOr<ObjectPtr> object = ReadObject(in.object());
    if (!object.ok()) return object.status();
    result.object = *std::move(object);
  }
  return results;
}

}  // namespace pinnace
