#include "services/api-server/grpc/request_decoder.h"

#include <cstddef>
#include <optional>
#include <string>
#include <utility>

#include <absl/strings/match.h>
#include <absl/strings/str_cat.h>
#include <absl/strings/str_replace.h>

#include "libs/object/blank_selector.h"
#include "libs/object/errors.h"
#include "libs/object/well_known.h"
#include "libs/rpc/cluster_wire.h"
#include "libs/rpc/wire_enums.h"
#include "services/api-server/write/precondition.h"

namespace pinnace::api_server {
namespace {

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

absl::StatusOr<Write::Action> DecodePatchAction(const twin::PatchRequest& request,
                                                const Kind& kind) {
  const auto subresource = FromWireEnum(request.subresource(), kWireSubresources);
  if (!subresource) return UnknownEnumValueError("subresource");
  if (request.type() == twin::PatchRequest::TYPE_APPLY) {
    return Write::Action(Write::Apply{request.patch(), request.force(), *subresource});
  }
  if (request.force()) return BadRequestError("force: only for TYPE_APPLY");
  // A custom kind has no strategic merge patch.
  if (kind.custom() && request.type() == twin::PatchRequest::TYPE_UNSPECIFIED) {
    return Write::Action(Write::Patch{Write::Patch::Type::kMerge, request.patch(), *subresource});
  }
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

template <typename Request>
absl::StatusOr<Selection> RequestDecoder::DecodeSelection(const Request& request) const {
  const absl::StatusOr<RequestedKind> requested = FindRequestedKind(catalog_, request.kind());
  if (!requested.ok()) return requested.status();
  const Kind& kind = *requested->kind;
  return Selection{.kind = &kind,
                   .ns = kind.namespaced ? request.namespace_() : "",
                   .label_selector = request.label_selector(),
                   .field_selector = request.field_selector(),
                   .nodes = {request.nodes().begin(), request.nodes().end()},
                   .version = requested->version};
}

template <typename Request>
absl::StatusOr<Selection> RequestDecoder::DecodeWatchedSelection(const Request& request) const {
  if (request.kind() != kAllOtherKinds) return DecodeSelection(request);
  if (!request.field_selector().empty() || !request.nodes().empty()) {
    return BadRequestError(R"(kind: "*" takes only a namespace and a label_selector)");
  }
  return Selection{.ns = request.namespace_(), .label_selector = request.label_selector()};
}

template <typename Request>
absl::StatusOr<Write> RequestDecoder::DecodeNamedWrite(const Request& request,
                                                       const absl::StatusOr<RequestedKind>& kind,
                                                       Write::Action action) const {
  if (!kind.ok()) return kind.status();
  if (request.name().empty()) return BadRequestError("name: required");
  absl::StatusOr<Write> write = Decode(request.options());
  if (!write.ok()) return write;
  write->kind = kind->kind;
  write->version = kind->version;
  write->key = KeyFor(*kind->kind, request.namespace_(), request.name());
  write->action = std::move(action);
  return write;
}

template <typename Request, typename Action>
absl::StatusOr<Write> RequestDecoder::DecodeObjectWrite(const Request& request,
                                                        Action action) const {
  const absl::StatusOr<UnwrappedObject> object =
      UnwrapObject(request.object(), catalog_.built_in_kinds());
  if (!object.ok()) return object.status();
  absl::StatusOr<RequestedKind> kind = RequestedKind{.kind = object->kind};
  if (object->kind == nullptr) kind = FindKindOfRequestedObject(catalog_, object->bytes);
  if (!kind.ok()) return kind.status();
  absl::StatusOr<Write> write = Decode(request.options());
  if (!write.ok()) return write;

  action.bytes = std::string(object->bytes);
  write->kind = kind->kind;
  write->version = kind->version;
  // The registry takes a namespace or name that the request leaves out from the object's metadata.
  write->key = {request.namespace_(), request.name()};
  write->action = std::move(action);
  return write;
}

template <typename Request>
absl::StatusOr<RequestDecoder::ObjectName> RequestDecoder::DecodeObjectName(
    const Request& request) const {
  const absl::StatusOr<RequestedKind> requested = FindRequestedKind(catalog_, request.kind());
  if (!requested.ok()) return requested.status();
  const Kind& kind = *requested->kind;
  if (request.name().empty()) return BadRequestError("name: required");
  return ObjectName{.kind = &kind,
                    .version = requested->version,
                    .key = KeyFor(kind, request.namespace_(), request.name())};
}

template <typename Request>
absl::StatusOr<Selection> RequestDecoder::DecodeExplicitSelection(const Request& request) const {
  const absl::StatusOr<RequestedKind> requested = FindRequestedKind(catalog_, request.kind());
  if (!requested.ok()) return requested.status();
  const Kind& kind = *requested->kind;
  if (request.all_namespaces() && !request.namespace_().empty()) {
    return BadRequestError("namespace: give either this or all_namespaces, not both");
  }
  Selection selection{.kind = &kind,
                      .label_selector = request.label_selector(),
                      .field_selector = request.field_selector(),
                      .version = requested->version};
  if (!request.all_namespaces()) selection.ns = KeyFor(kind, request.namespace_(), "").ns;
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
    absl::StatusOr<Selection> selection = DecodeWatchedSelection(request);
    if (!selection.ok()) return selection.status();
    watch.selections.push_back(*std::move(selection));
    return watch;
  }
  if (HasOwnSelection(request)) {
    return BadRequestError("selections: with these, set the kind and filters inside each one");
  }
  const size_t kind_count = catalog_.built_in_kinds().size() + catalog_.custom_kinds().size();
  if (static_cast<size_t>(request.selections_size()) > kind_count + 1) {  // One more is for "*".
    return BadRequestError("selections: give at most one for each kind");
  }
  for (const twin::Selection& encoded : request.selections()) {
    absl::StatusOr<Selection> selection = DecodeWatchedSelection(encoded);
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

absl::StatusOr<Write> RequestDecoder::Decode(const twin::PatchRequest& request) const {
  absl::StatusOr<RequestedKind> requested = FindRequestedKind(catalog_, request.kind());
  if (!requested.ok()) return requested.status();
  const Kind& kind = *requested->kind;
  absl::StatusOr<Write::Action> action = DecodePatchAction(request, kind);
  if (!action.ok()) return action.status();
  const bool is_apply = request.type() == twin::PatchRequest::TYPE_APPLY;
  if (is_apply && kind.custom() && requested->version.empty()) {
    requested->version = VersionStatedIn(request.patch(), kind);
  }
  return DecodeNamedWrite(request, requested, *std::move(action));
}

absl::StatusOr<Write> RequestDecoder::Decode(const twin::DeleteRequest& request) const {
  const absl::StatusOr<Write::Delete> deletion = DecodeDeletion(request);
  if (!deletion.ok()) return deletion.status();
  return DecodeNamedWrite(request, FindRequestedKind(catalog_, request.kind()), *deletion);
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
  deletion->version = selection->version;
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
  return DecodeNamedWrite(request, FindRequestedKind(catalog_, request.kind()), std::move(action));
}

absl::StatusOr<Write> RequestDecoder::Decode(const twin::BindRequest& request) const {
  return DecodeNamedWrite(request, RequestedKind{.kind = &kinds::kPod},
                          Write::Bind{request.node()});
}

absl::StatusOr<Write> RequestDecoder::Decode(const twin::EvictRequest& request) const {
  const absl::StatusOr<Write::Delete> deletion = DecodeDeletion(request);
  if (!deletion.ok()) return deletion.status();
  return DecodeNamedWrite(request, RequestedKind{.kind = &kinds::kPod}, Write::Evict{*deletion});
}

}  // namespace pinnace::api_server
