#include "services/api-server/grpc/request_decoder.h"

#include <cstddef>
#include <optional>
#include <string>
#include <utility>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_join.h>
#include <absl/strings/str_replace.h>

#include "libs/base/text.h"
#include "libs/object/blank_selector.h"
#include "libs/object/errors.h"
#include "libs/object/well_known.h"
#include "libs/rpc/cluster_wire.h"
#include "libs/rpc/wire_enums.h"
#include "services/api-server/write/precondition.h"

namespace pinnace::api_server {
namespace {

// How much of an unknown kind's name an error quotes.
constexpr size_t kMaxQuotedKindBytes = 64;

constexpr absl::Duration kDefaultWaitTimeout = absl::Seconds(30);

absl::Status UnknownEnumValueError(absl::string_view field) {
  return BadRequestError(absl::StrCat(field, ": not one of the enum's values"));
}

// Whether the request sets the fields that describe a single selection, outside `selections`.
bool HasOwnSelection(const twin::WatchRequest& request) {
  return !request.kind().empty() || !request.namespace_().empty() ||
         !request.label_selector().empty() || !request.field_selector().empty() ||
         !request.nodes().empty();
}

// `Request` is a DeleteRequest, a DeleteCollectionRequest or an EvictRequest, which have the same
// options for the deletion.
template <typename Request>
absl::StatusOr<Write::Delete> DecodeDeletion(const Request& request) {
  const std::optional<Propagation> propagation =
      FromWireEnum(request.propagation(), kWirePropagations);
  if (!propagation) return UnknownEnumValueError("propagation");
  Write::Delete deletion{.propagation = *propagation};
  if (request.has_grace_seconds()) deletion.grace_seconds = request.grace_seconds();
  return deletion;
}

absl::StatusOr<Write::Action> DecodePatchAction(const twin::PatchRequest& request) {
  const auto subresource = FromWireEnum(request.subresource(), kWireSubresources);
  if (!subresource) return UnknownEnumValueError("subresource");
  if (request.type() == twin::PatchRequest::TYPE_APPLY) {
    return Write::Action(Write::Apply{request.patch(), request.force(), *subresource});
  }
  if (request.force()) return BadRequestError("force: only for TYPE_APPLY");
  const std::optional<Write::Patch::Type> type = FromWireEnum(request.type(), kWirePatchTypes);
  if (!type) return UnknownEnumValueError("type");
  return Write::Action(Write::Patch{*type, request.patch(), *subresource});
}

// Whether a WaitRequest or a DeleteCollectionRequest selects objects, and does not name one.
template <typename Request>
bool HasSelectorOrAll(const Request& request) {
  return !IsBlankSelector(request.label_selector()) || !IsBlankSelector(request.field_selector()) ||
         request.all();
}

absl::Status CheckNameOrSelection(const twin::WaitRequest& request) {
  if (request.name().empty()) {
    if (HasSelectorOrAll(request)) return absl::OkStatus();
    return BadRequestError("name: required, unless a selector or all is given");
  }
  if (HasSelectorOrAll(request) || request.all_namespaces()) {
    return BadRequestError("name: it cannot go with a selector, all or all_namespaces");
  }
  // No object has such a name, so a wait for its deletion would succeed at once.
  if (absl::StrContains(request.name(), '/')) {
    return BadRequestError("name: may not contain '/'; give the kind and the namespace separately");
  }
  return absl::OkStatus();
}

std::string FieldSelectorForName(absl::string_view name) {
  return "metadata.name=" + absl::StrReplaceAll(name, {{"\\", "\\\\"}, {",", "\\,"}, {"=", "\\="}});
}

absl::StatusOr<Goal> DecodeGoal(const twin::WaitRequest& request) {
  if (request.has_condition()) return Goal::Condition(request.condition());
  if (request.rollout()) return Goal{.type = Goal::Type::kRollout};
  if (request.deletion()) return Goal{.type = Goal::Type::kDeletion};
  return BadRequestError("goal: set one of condition, rollout or deletion");
}

absl::StatusOr<Revision> DecodeRevisionPrecondition(const twin::WriteOptions& options) {
  if (options.if_resource_version().empty()) return options.if_revision();
  if (options.if_revision() != 0) {
    return BadRequestError("options: give either if_revision or if_resource_version, not both");
  }
  return RevisionPrecondition(options.if_resource_version());
}

}  // namespace

ObjectKey KeyFor(const Kind& kind, absl::string_view ns, absl::string_view name) {
  if (!kind.namespaced) return {.name = std::string(name)};
  return {.ns = std::string(ns.empty() ? kDefaultNamespace : ns), .name = std::string(name)};
}

absl::StatusOr<const Kind*> RequestDecoder::FindKind(absl::string_view spelling) const {
  if (const Kind* kind = catalog_.FindBySpelling(spelling)) return kind;
  const std::string known =
      absl::StrJoin(catalog_.built_in_kinds(), ", ",
                    [](std::string* out, const Kind* kind) { absl::StrAppend(out, kind->name); });
  if (spelling.empty()) return BadRequestError(absl::StrCat("kind: required; use one of ", known));
  const std::string quoted = Printable(Truncate(spelling, kMaxQuotedKindBytes));
  return BadRequestError(absl::StrCat("kind: there is no \"", quoted, "\"; use one of ", known));
}

template <typename Request>
absl::StatusOr<Selection> RequestDecoder::DecodeSelection(const Request& request) const {
  const absl::StatusOr<const Kind*> kind = FindKind(request.kind());
  if (!kind.ok()) return kind.status();
  return Selection{.kind = *kind,
                   .ns = (*kind)->namespaced ? request.namespace_() : "",
                   .label_selector = request.label_selector(),
                   .field_selector = request.field_selector(),
                   .nodes = {request.nodes().begin(), request.nodes().end()}};
}

template <typename Request>
absl::StatusOr<Write> RequestDecoder::DecodeNamedWrite(const Request& request,
                                                       const absl::StatusOr<const Kind*>& kind,
                                                       Write::Action action) const {
  if (!kind.ok()) return kind.status();
  if (request.name().empty()) return BadRequestError("name: required");
  absl::StatusOr<Write> write = Decode(request.options());
  if (!write.ok()) return write;
  write->kind = *kind;
  write->key = KeyFor(**kind, request.namespace_(), request.name());
  write->action = std::move(action);
  return write;
}

template <typename Request, typename Action>
absl::StatusOr<Write> RequestDecoder::DecodeObjectWrite(const Request& request,
                                                        Action action) const {
  const absl::StatusOr<UnwrappedObject> object =
      UnwrapObject(request.object(), catalog_.built_in_kinds());
  if (!object.ok()) return object.status();
  absl::StatusOr<Write> write = Decode(request.options());
  if (!write.ok()) return write;

  action.bytes = std::string(object->bytes);
  write->kind = object->kind;
  // The registry takes a namespace or name that the request leaves out from the object's metadata.
  write->key = {request.namespace_(), request.name()};
  write->action = std::move(action);
  return write;
}

template <typename Request>
absl::StatusOr<RequestDecoder::ObjectName> RequestDecoder::DecodeObjectName(
    const Request& request) const {
  const absl::StatusOr<const Kind*> kind = FindKind(request.kind());
  if (!kind.ok()) return kind.status();
  if (request.name().empty()) return BadRequestError("name: required");
  return ObjectName{.kind = *kind, .key = KeyFor(**kind, request.namespace_(), request.name())};
}

template <typename Request>
absl::StatusOr<Selection> RequestDecoder::DecodeExplicitSelection(const Request& request) const {
  const absl::StatusOr<const Kind*> kind = FindKind(request.kind());
  if (!kind.ok()) return kind.status();
  if (request.all_namespaces() && !request.namespace_().empty()) {
    return BadRequestError("namespace: give either this or all_namespaces, not both");
  }
  Selection selection{.kind = *kind,
                      .label_selector = request.label_selector(),
                      .field_selector = request.field_selector()};
  if (!request.all_namespaces()) selection.ns = KeyFor(**kind, request.namespace_(), "").ns;
  return selection;
}

absl::StatusOr<RequestDecoder::ObjectName> RequestDecoder::Decode(
    const twin::GetRequest& request) const {
  return DecodeObjectName(request);
}

absl::StatusOr<RequestDecoder::ObjectName> RequestDecoder::Decode(
    const twin::ExplainWorkloadRequest& request) const {
  return DecodeObjectName(request);
}

absl::StatusOr<RequestDecoder::Wait> RequestDecoder::Decode(
    const twin::WaitRequest& request) const {
  absl::StatusOr<Selection> selection = DecodeExplicitSelection(request);
  if (!selection.ok()) return selection.status();
  if (absl::Status status = CheckNameOrSelection(request); !status.ok()) return status;
  if (!request.name().empty()) selection->field_selector = FieldSelectorForName(request.name());

  absl::StatusOr<Goal> goal = DecodeGoal(request);
  if (!goal.ok()) return goal.status();
  if (absl::Status status = CheckGoalSuitsKind(*goal, *selection->kind); !status.ok()) {
    return status;
  }
  const absl::Duration timeout =
      request.has_timeout() ? FromProto(request.timeout()) : kDefaultWaitTimeout;
  if (timeout < absl::ZeroDuration()) return BadRequestError("timeout: must not be negative");
  return Wait{.selection = *std::move(selection),
              .name = request.name(),
              .goal = *std::move(goal),
              .timeout = timeout};
}

absl::StatusOr<ListRequest> RequestDecoder::Decode(const twin::ListRequest& request) const {
  absl::StatusOr<Selection> selection = DecodeSelection(request);
  if (!selection.ok()) return selection.status();
  return ListRequest{.selection = *std::move(selection),
                     .limit = request.limit(),
                     .continue_token = request.continue_token()};
}

absl::StatusOr<WatchRequest> RequestDecoder::Decode(const twin::WatchRequest& request) const {
  WatchRequest watch{.cluster_id = request.cluster_id()};
  if (request.has_after_revision()) watch.after = request.after_revision();

  if (request.selections().empty()) {
    absl::StatusOr<Selection> selection = DecodeSelection(request);
    if (!selection.ok()) return selection.status();
    watch.selections.push_back(*std::move(selection));
    return watch;
  }
  if (HasOwnSelection(request)) {
    return BadRequestError("selections: with these, set the kind and filters inside each one");
  }
  if (static_cast<size_t>(request.selections_size()) > catalog_.built_in_kinds().size()) {
    return BadRequestError("selections: give at most one for each kind");
  }
  for (const twin::Selection& encoded : request.selections()) {
    absl::StatusOr<Selection> selection = DecodeSelection(encoded);
    if (!selection.ok()) return selection.status();
    watch.selections.push_back(*std::move(selection));
  }
  return watch;
}

absl::StatusOr<Write> RequestDecoder::Decode(const twin::WriteOptions& options) const {
  const std::optional<FieldValidation> validation =
      FromWireEnum(options.field_validation(), kWireFieldValidations);
  if (!validation) return UnknownEnumValueError("options.field_validation");
  const absl::StatusOr<Revision> if_revision = DecodeRevisionPrecondition(options);
  if (!if_revision.ok()) return if_revision.status();
  const bool use_default = options.field_manager().empty() && !options.no_default_manager();
  return Write{
      .if_uid = options.if_uid(),
      .if_revision = *if_revision,
      .dry_run = options.dry_run(),
      .field_manager = use_default ? std::string(default_manager_) : options.field_manager(),
      .field_validation = *validation};
}

absl::StatusOr<Write> RequestDecoder::Decode(const twin::CreateRequest& request) const {
  return DecodeObjectWrite(request, Write::Create{});
}

absl::StatusOr<Write> RequestDecoder::Decode(const twin::UpdateRequest& request) const {
  const auto subresource = FromWireEnum(request.subresource(), kWireSubresources);
  if (!subresource) return UnknownEnumValueError("subresource");
  if (subresource == Subresource::kScale) {
    return BadRequestError("subresource: to update a scale, call Scale");
  }
  return DecodeObjectWrite(request, Write::Update{.subresource = *subresource});
}

absl::StatusOr<Write> RequestDecoder::Decode(const twin::UpdateStatusRequest& request) const {
  return DecodeObjectWrite(request, Write::Update{.subresource = Subresource::kStatus});
}

absl::StatusOr<Write> RequestDecoder::Decode(const twin::PatchRequest& request) const {
  absl::StatusOr<Write::Action> action = DecodePatchAction(request);
  if (!action.ok()) return action.status();
  return DecodeNamedWrite(request, FindKind(request.kind()), *std::move(action));
}

absl::StatusOr<Write> RequestDecoder::Decode(const twin::DeleteRequest& request) const {
  const absl::StatusOr<Write::Delete> deletion = DecodeDeletion(request);
  if (!deletion.ok()) return deletion.status();
  return DecodeNamedWrite(request, FindKind(request.kind()), *deletion);
}

absl::StatusOr<RequestDecoder::CollectionDeletion> RequestDecoder::Decode(
    const twin::DeleteCollectionRequest& request) const {
  absl::StatusOr<Selection> selection = DecodeExplicitSelection(request);
  if (!selection.ok()) return selection.status();
  if (selection->kind == &kinds::kNamespace) {
    return BadRequestError(
        "kind: as in Kubernetes, namespaces are deleted one at a time; call Delete");
  }
  // A selector that was left out by mistake must not come to mean every object.
  if (!HasSelectorOrAll(request)) {
    return BadRequestError("label_selector: give a selector, or set all to delete every object");
  }
  const absl::StatusOr<Write::Delete> action = DecodeDeletion(request);
  if (!action.ok()) return action.status();
  absl::StatusOr<Write> deletion = Decode(request.options());
  if (!deletion.ok()) return deletion.status();
  if (!deletion->if_uid.empty() || deletion->if_revision != 0) {
    return BadRequestError("options: a precondition is about one object, so call Delete");
  }
  deletion->kind = selection->kind;
  deletion->action = *action;
  return CollectionDeletion{.selection = *std::move(selection), .deletion = *std::move(deletion)};
}

absl::StatusOr<Write> RequestDecoder::Decode(const twin::ScaleRequest& request) const {
  Write::Action action;
  if (request.has_replicas()) {
    action = Write::Scale{request.replicas()};
  } else if (request.has_scale()) {
    action = Write::Update{request.scale(), Subresource::kScale};
  } else {
    return BadRequestError("replicas: required");
  }
  return DecodeNamedWrite(request, FindKind(request.kind()), std::move(action));
}

absl::StatusOr<Write> RequestDecoder::Decode(const twin::BindRequest& request) const {
  return DecodeNamedWrite(request, &kinds::kPod, Write::Bind{request.node()});
}

absl::StatusOr<Write> RequestDecoder::Decode(const twin::EvictRequest& request) const {
  const absl::StatusOr<Write::Delete> deletion = DecodeDeletion(request);
  if (!deletion.ok()) return deletion.status();
  return DecodeNamedWrite(request, &kinds::kPod, Write::Evict{*deletion});
}

absl::StatusOr<Write> RequestDecoder::DecodeBatchItem(const twin::Write& write) const {
  if (write.has_create()) return Decode(write.create());
  if (write.has_update()) return Decode(write.update());
  if (write.has_patch()) return Decode(write.patch());
  if (write.has_delete_()) return Decode(write.delete_());
  if (write.has_scale()) return Decode(write.scale());
  if (write.has_bind()) return Decode(write.bind());
  if (write.has_evict()) return Decode(write.evict());
  return BadRequestError("action: set one of create, update, patch, delete, scale, bind or evict");
}

absl::StatusOr<WriteBatch> RequestDecoder::Decode(const twin::BatchRequest& request) const {
  if (request.writes_size() > kMaxWritesPerBatch) {
    return TooLargeError(absl::StrCat("a batch may hold ", kMaxWritesPerBatch, " writes, not ",
                                      request.writes_size(), ": send several"));
  }
  WriteBatch batch{.return_objects = request.return_objects(),
                   .advance_watches = request.advance_watches()};
  if (request.has_fence()) batch.fence = {request.fence().lease(), request.fence().epoch()};
  batch.writes.reserve(request.writes_size());
  for (int i = 0; i < request.writes_size(); ++i) {
    absl::StatusOr<Write> write = DecodeBatchItem(request.writes(i));
    if (!write.ok()) {
      return BadRequestError(absl::StrCat("writes[", i, "]: ", write.status().message()));
    }
    batch.writes.push_back(*std::move(write));
  }
  return batch;
}

}  // namespace pinnace::api_server
