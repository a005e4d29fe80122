#include "libs/rpc/write_wire.h"

#include <string>
#include <utility>
#include <variant>

#include "libs/rpc/cluster_wire.h"
#include "libs/rpc/error_encoding.h"
#include "libs/rpc/wire_enums.h"

namespace pinnace {
namespace {

// `Request` is a DeleteRequest or an EvictRequest, which have the same options for the deletion.
template <typename Request>
void SetDeletion(const Write::Delete& deletion, Request& request) {
  if (deletion.grace_seconds) request.set_grace_seconds(*deletion.grace_seconds);
  request.set_propagation(
      ToWireEnum<twin::DeleteRequest::Propagation>(deletion.propagation, kWirePropagations));
}

// Visits a write's action, and fills in the request of that type.
class RequestWriter {
 public:
  RequestWriter(const Write& write, twin::Write& out) : write_(write), out_(out) {}

  void operator()(const Write::Create& create) {
    WithKeyAndOptions(out_.mutable_create()).set_object(WrapObject(*write_.kind, create.bytes));
  }
  void operator()(const Write::Update& update) {
    if (update.subresource == Subresource::kScale) {
      WithKindKeyAndOptions(out_.mutable_scale()).set_scale(update.bytes);
      return;
    }
    twin::UpdateRequest& request = WithKeyAndOptions(out_.mutable_update());
    request.set_object(WrapObject(*write_.kind, update.bytes));
    request.set_subresource(ToWireEnum<twin::Subresource>(update.subresource, kWireSubresources));
  }
  void operator()(const Write::Patch& patch) {
    twin::PatchRequest& request = PatchRequestFor(patch.json, patch.subresource);
    request.set_type(ToWireEnum<twin::PatchRequest::Type>(patch.type, kWirePatchTypes));
  }
  void operator()(const Write::Apply& apply) {
    twin::PatchRequest& request = PatchRequestFor(apply.json, apply.subresource);
    request.set_type(twin::PatchRequest::TYPE_APPLY);
    request.set_force(apply.force);
  }
  void operator()(const Write::Delete& deletion) {
    SetDeletion(deletion, WithKindKeyAndOptions(out_.mutable_delete_()));
  }
  void operator()(const Write::Scale& scale) {
    WithKindKeyAndOptions(out_.mutable_scale()).set_replicas(scale.replicas);
  }
  void operator()(const Write::Bind& bind) {
    WithKeyAndOptions(out_.mutable_bind()).set_node(bind.node);
  }
  void operator()(const Write::Evict& evict) {
    SetDeletion(evict.deletion, WithKeyAndOptions(out_.mutable_evict()));
  }

 private:
  template <typename Request>
  Request& WithKeyAndOptions(Request* request) {
    request->set_namespace_(write_.key.ns);
    request->set_name(write_.key.name);
    twin::WriteOptions& options = *request->mutable_options();
    options.set_dry_run(write_.dry_run);
    options.set_if_uid(write_.if_uid);
    options.set_if_revision(write_.if_revision);
    options.set_field_manager(write_.field_manager);
    options.set_no_default_manager(true);
    options.set_field_validation(
        ToWireEnum<twin::FieldValidation>(write_.field_validation, kWireFieldValidations));
    return *request;
  }

  template <typename Request>
  Request& WithKindKeyAndOptions(Request* request) {
    request->set_kind(SpellKind(*write_.kind, write_.version));
    return WithKeyAndOptions(request);
  }

  twin::PatchRequest& PatchRequestFor(const std::string& json, Subresource subresource) {
    twin::PatchRequest& request = WithKindKeyAndOptions(out_.mutable_patch());
    request.set_patch(json);
    request.set_subresource(ToWireEnum<twin::Subresource>(subresource, kWireSubresources));
    return request;
  }

  const Write& write_;
  twin::Write& out_;
};

}  // namespace

void ToTwin(const Write& write, twin::Write& out) {
  std::visit(RequestWriter(write, out), write.action);
}

twin::BatchResponse ToTwin(const std::vector<WriteResult>& results) {
  twin::BatchResponse response;
  for (const WriteResult& result : results) {
    twin::WriteResult& out = *response.add_results();
    out.set_name(result.name);
    out.set_effect(ToWireEnum<twin::WriteResult::Effect>(result.effect, kWireEffects));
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
    result.effect = FromWireEnum(in.effect(), kWireEffects).value_or(WriteResult::Effect::kUpdated);
    result.warnings.assign(in.warnings().begin(), in.warnings().end());
    if (in.object().empty()) continue;
    absl::StatusOr<ObjectPtr> object = ReadObject(in.object());
    if (!object.ok()) return object.status();
    result.object = *std::move(object);
  }
  return results;
}

}  // namespace pinnace
