#include "services/api-server/registry/creation.h"

#include <absl/strings/numbers.h>
#include <absl/strings/str_cat.h>

#include "libs/base/text.h"
#include "libs/catalog/kind_rules.h"
#include "libs/kinds/built_in.h"
#include "libs/object/errors.h"
#include "libs/object/times.h"
#include "pinnace/v1/meta.pb.h"
#include "services/api-server/registry/field_ownership.h"
#include "services/api-server/registry/kind_policy.h"
#include "services/api-server/registry/namespaces.h"
#include "services/api-server/registry/repeated_owners.h"

namespace pinnace::api_server {
namespace {

// No vowels, nor digits that look like them, so that a suffix never spells a word.
constexpr absl::string_view kSuffixAlphabet = "bcdfghjklmnpqrstvwxz2456789";
constexpr size_t kSuffixLength = 5;
constexpr size_t kMaxGeneratedLength = 63;
constexpr int kNameAttempts = 8;

// A free name, unless every attempt collides.
std::string GenerateName(const WriteContext& context, absl::string_view prefix) {
  std::string name;
  for (int attempt = 0; attempt < kNameAttempts; ++attempt) {
    name = std::string(Truncate(prefix, kMaxGeneratedLength - kSuffixLength));
    for (size_t i = 0; i < kSuffixLength; ++i) {
      name += kSuffixAlphabet[context.random.Below(kSuffixAlphabet.size())];
    }
    if (!context.store.Latest(context.kind, context.key.ns, name)) break;
  }
  return name;
}

void SetServerMetadata(const WriteContext& context, v1::ObjectMeta& metadata) {
  if (metadata.name().empty() && !metadata.generate_name().empty()) {
    metadata.set_name(GenerateName(context, metadata.generate_name()));
  }
  metadata.set_uid(context.random.Uuid());
  *metadata.mutable_creation_timestamp() = ToTimestamp(context.now);
  metadata.clear_resource_version();
  metadata.clear_self_link();
  metadata.clear_deletion_timestamp();
  metadata.clear_deletion_grace_period_seconds();
}

absl::Status CheckNameIsFree(const WriteContext& context, absl::string_view name) {
  const ObjectPtr existing = context.store.Latest(context.kind, context.key.ns, name);
  if (!existing) return absl::OkStatus();
  absl::Status taken = AlreadyExistsError(context.kind, name);
  if (!existing->terminating()) return taken;
  return ApiError(taken.code(), absl::StrCat("object is being deleted: ", taken.message()),
                  DetailsOf(taken));
}

// Whether a plain create names a version of the object, which cannot have had one.
bool StatesVersion(const WriteContext& context, const std::string& version) {
  uint64_t number = 0;
  return std::holds_alternative<Write::Create>(context.write.action) &&
         absl::SimpleAtoi(version, &number) && number != 0;
}

}  // namespace

absl::StatusOr<WritePlan> PlanCreation(const WriteContext& context, Message& object) {
  v1::ObjectMeta& metadata = MutableMetadataOf(object);
  if (absl::Status status = context.AdoptKey(metadata); !status.ok()) return status;
  if (absl::Status status = CheckNamespaceIsOpen(context); !status.ok()) return status;
  const std::string stated_version = metadata.resource_version();
  SetServerMetadata(context, metadata);
  DropRepeatedOwners(context, metadata);

  const KindRules& rules = BuiltInRulesOf(context.kind);
  rules.SetDefaults(object);
  RecordOwnership(context, Subresource::kNone, nullptr, object);
  if (absl::Status status = PolicyOf(context.kind).AdmitCreate(context, object); !status.ok()) {
    return status;
  }
  const std::vector<std::string> ignored_fields = context.IgnoredFieldsOf(object);
  rules.PrepareForCreate(object);

  FieldErrors errors;
  rules.Validate(object, errors);
  if (!errors.empty()) return InvalidError(context.kind, metadata.name(), errors);
  // Kubernetes finds this only as it stores the object, so a dry run passes and repeats the
  // version.
  const bool states_version = StatesVersion(context, stated_version);
  if (states_version && !context.write.dry_run) {
    return BadRequestError("resourceVersion should not be set on objects to be created");
  }
  if (absl::Status status = CheckNameIsFree(context, metadata.name()); !status.ok()) return status;
  context.Warn(object, ignored_fields);
  if (states_version) metadata.set_resource_version(stated_version);
  return WritePlan{Encode(object)};
}

}  // namespace pinnace::api_server
