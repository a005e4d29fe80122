#include "services/api-server/registry/plan_write.h"

#include <utility>

#include <absl/strings/str_cat.h>

#include "libs/catalog/kind_rules.h"
#include "libs/kinds/built_in.h"
#include "libs/object/errors.h"
#include "libs/object/well_known.h"
#include "libs/object/wire.h"
#include "libs/views/scale.h"
#include "services/api-server/registry/creation.h"
#include "services/api-server/registry/deletion.h"
#include "services/api-server/registry/eviction.h"
#include "services/api-server/registry/kind_policy.h"
#include "services/api-server/registry/lease_renewal.h"
#include "services/api-server/registry/patching.h"
#include "services/api-server/registry/pods.h"
#include "services/api-server/registry/scale.h"
#include "services/api-server/registry/update.h"

namespace pinnace::api_server {
namespace {

using Plan = absl::StatusOr<WritePlan>;

constexpr size_t kMaxFieldManagerBytes = 128;

template <typename... Actions>
bool IsOneOf(const Write& write) {
  return (std::holds_alternative<Actions>(write.action) || ...);
}

// Empty unless the write brings a serialised message.
absl::string_view BodyOf(const Write& write) {
  if (const auto* create = std::get_if<Write::Create>(&write.action)) return create->bytes;
  if (const auto* update = std::get_if<Write::Update>(&write.action)) return update->bytes;
  return {};
}

// The subresource that the write asks for and its kind lacks, if any.
absl::string_view MissingSubresource(const Write& write) {
  const Kind& kind = *write.kind;
  const Subresource subresource = SubresourceOf(write);
  if (subresource == Subresource::kStatus &&
      !BuiltInCatalog().StorageVersionOf(kind).HasStatusSubresource()) {
    return "status";
  }
  if (subresource == Subresource::kScale && !IsScalable(kind)) return "scale";
  if (subresource == Subresource::kFinalize && &kind != &kinds::kNamespace) return "finalize";
  if (IsOneOf<Write::Bind>(write) && &kind != &kinds::kPod) return "binding";
  if (IsOneOf<Write::Evict>(write) && &kind != &kinds::kPod) return "eviction";
  return {};
}

absl::Status ObjectTooLargeError(size_t bytes) {
  return TooLargeError(absl::StrCat("the object takes ", bytes, " bytes, and the limit is ",
                                    kMaxObjectBytes, " (1.5 MiB)"));
}

absl::Status CheckRequest(const WriteContext& context) {
  const Write& write = context.write;
  if (const absl::string_view missing = MissingSubresource(write); !missing.empty()) {
    return BadRequestError(absl::StrCat(context.kind.plural, " have no ", missing, " subresource"));
  }
  if (context.key.name.empty() && !IsOneOf<Write::Create>(write)) {
    return BadRequestError("the name of the object is required");
  }
  // Spares decoding what cannot fit, with room for the parts of a body that are dropped.
  if (BodyOf(write).size() > 2 * kMaxObjectBytes) return ObjectTooLargeError(BodyOf(write).size());
  if (write.field_manager.size() > kMaxFieldManagerBytes) {
    FieldErrors errors;
    errors.TooLong(FieldPath("fieldManager"), kMaxFieldManagerBytes);
    return InvalidError(context.kind, context.key.name, errors);
  }
  return absl::OkStatus();
}

bool MayCreate(const Write& write) {
  if (IsOneOf<Write::Create>(write)) return true;
  if (SubresourceOf(write) != Subresource::kNone) return false;
  if (!write.if_uid.empty() || write.if_revision != 0) return false;
  return IsOneOf<Write::Apply>(write) ||
         (IsOneOf<Write::Update>(write) && BuiltInRulesOf(*write.kind).CreatesOnUpdate());
}

absl::Status CheckPreconditions(const WriteContext& context) {
  const Write& write = context.write;
  if (!context.current) {
    return MayCreate(write) ? absl::OkStatus() : NotFoundError(context.kind, context.key.name);
  }
  if (absl::Status status = CheckUid(context, write.if_uid); !status.ok()) return status;
  const Revision stored = context.current->revision();
  if (write.if_revision == 0 || write.if_revision == stored) return absl::OkStatus();
  if (!IsOneOf<Write::Delete, Write::Evict>(write)) return StaleVersionError(context);
  return ConflictError(
      context.kind, context.key.name,
      absl::StrCat("Precondition failed: ResourceVersion in precondition: ", write.if_revision,
                   ", ResourceVersion in object meta: ", stored));
}

// The body of a status write without its spec, which would be decoded only to be dropped.
absl::StatusOr<Message*> DecodeAllButSpec(const WriteContext& context, absl::string_view body) {
  std::string rest;
  rest.reserve(body.size());
  wire::Reader reader(body);
  for (wire::Field field; reader.Next(field);) {
    if (field.number != kSpecField) rest.append(field.whole.data(), field.whole.size());
  }
  return context.DecodeBody(reader.malformed() ? body : rest);
}

Plan PlanAction(const WriteContext& context, const Write::Create& create) {
  const absl::StatusOr<Message*> object = context.DecodeBody(create.bytes);
  if (!object.ok()) return object.status();
  return PlanCreation(context, **object);
}

Plan PlanAction(const WriteContext& context, const Write::Update& update) {
  if (update.subresource == Subresource::kScale) {
    v1::Scale scale;
    if (absl::Status status = Decode(update.bytes, scale); !status.ok()) return status;
    return PlanScale(context, std::move(scale));
  }
  if (&context.kind == &kinds::kLease && context.current && context.write.field_manager.empty()) {
    if (auto renewed = RenewedLease(*context.current, update.bytes)) {
      return WritePlan{*std::move(renewed)};
    }
  }
  const absl::StatusOr<Message*> object = update.subresource == Subresource::kStatus
                                              ? DecodeAllButSpec(context, update.bytes)
                                              : context.DecodeBody(update.bytes);
  if (!object.ok()) return object.status();
  if (context.current) return PlanUpdate(context, **object, update.subresource);
  if (absl::Status status = CheckUid(context, MetadataOf(**object).uid()); !status.ok()) {
    return status;
  }
  return PlanCreation(context, **object);
}

Plan PlanAction(const WriteContext& context, const Write::Patch& patch) {
  return PlanPatch(context, patch);
}

Plan PlanAction(const WriteContext& context, const Write::Apply& apply) {
  return PlanApply(context, apply);
}

Plan PlanAction(const WriteContext& context, const Write::Delete& options) {
  WarnOfOrphanedPods(context, options);
  return PolicyOf(context.kind).PlanDelete(*context.current, options, context.now);
}

Plan PlanAction(const WriteContext& context, const Write::Scale& to) {
  v1::Scale scale;
  scale.mutable_spec()->set_replicas(to.replicas);
  return PlanScale(context, std::move(scale));
}

Plan PlanAction(const WriteContext& context, const Write::Bind& bind) {
  return PlanBind(*context.current, bind, context.now);
}

Plan PlanAction(const WriteContext& context, const Write::Evict& evict) {
  return PlanEvict(context, evict);
}

// What the server adds when it binds or deletes may take an object past the limit. Such an object
// can still be changed, as long as it does not grow.
bool IsTooLarge(const WriteContext& context, const WritePlan& plan) {
  if (IsOneOf<Write::Delete, Write::Evict, Write::Bind>(context.write)) return false;
  return plan.bytes.size() > kMaxObjectBytes &&
         (!context.current || plan.bytes.size() > context.current->bytes().size());
}

}  // namespace

ObjectKey TargetOf(const Write& write) {
  const absl::string_view metadata = wire::Bytes(BodyOf(write), {kMetadataField});
  ObjectKey key = write.key;
  if (key.name.empty()) {
    key.name = std::string(wire::Bytes(metadata, {v1::ObjectMeta::kNameFieldNumber}));
  }
  if (key.ns.empty()) {
    key.ns = std::string(wire::Bytes(metadata, {v1::ObjectMeta::kNamespaceFieldNumber}));
  }
  if (key.ns.empty()) key.ns = kDefaultNamespace;
  if (!write.kind->namespaced) key.ns.clear();
  return key;
}

Subresource SubresourceOf(const Write& write) {
  if (const auto* update = std::get_if<Write::Update>(&write.action)) return update->subresource;
  if (const auto* patch = std::get_if<Write::Patch>(&write.action)) return patch->subresource;
  if (const auto* apply = std::get_if<Write::Apply>(&write.action)) return apply->subresource;
  return IsOneOf<Write::Scale>(write) ? Subresource::kScale : Subresource::kNone;
}

Plan PlanWrite(const WriteContext& context) {
  if (absl::Status status = CheckRequest(context); !status.ok()) return status;
  if (absl::Status status = CheckPreconditions(context); !status.ok()) return status;
  Plan plan = std::visit([&context](const auto& action) { return PlanAction(context, action); },
                         context.write.action);
  if (plan.ok() && IsTooLarge(context, *plan)) return ObjectTooLargeError(plan->bytes.size());
  return plan;
}

}  // namespace pinnace::api_server
